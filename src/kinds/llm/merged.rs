//! A service's spec once its presets and configs have gone into it.

use crate::json::size::{Budget, Size};
use serde_json::Value;
use std::cell::Cell;

pub struct Merged {
    pub spec: Value,
    /// The configs that went into the spec, the weakest first, as `status.appliedConfigs` lists
    /// them.
    pub applied: Vec<Value>,
    /// Whether the scheduler is requested only by a config in the service's namespace, and neither
    /// by the service's own spec nor by a config in usher's namespace.
    pub has_local_scheduler: bool,
    /// What the merge has left of the size budget, which the rest of the service's plan shares.
    pub budget: Cell<Budget>,
}

impl Merged {
    /// Wraps a spec that could be merged only in part, with no applied configs and a full budget.
    pub fn partly(spec: Value) -> Merged {
        Merged {
            spec,
            applied: Vec::new(),
            has_local_scheduler: false,
            budget: Cell::new(Budget::new(Size::RENDERED)),
        }
    }
}
