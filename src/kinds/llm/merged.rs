//! A service's spec once its presets and configs have gone into it.

use crate::json::size::{Budget, Size};
use serde_json::Value;
use std::cell::Cell;

pub struct Merged {
    pub spec: Value,
    /// For the status: the configs that went into it, the weakest first.
    pub applied: Vec<Value>,
    /// Whether only a config of the service's own namespace asks for its scheduler.
    pub has_local_scheduler: bool,
    /// What the merge has left of the service's one budget.
    pub budget: Cell<Budget>,
}

impl Merged {
    /// For a spec that could be merged only in part.
    pub fn partly(spec: Value) -> Merged {
        Merged {
            spec,
            applied: Vec::new(),
            has_local_scheduler: false,
            budget: Cell::new(Budget::new(Size::RENDERED)),
        }
    }
}
