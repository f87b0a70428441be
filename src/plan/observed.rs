//! An object's children and pods, as last seen.

use super::{child_kinds::ChildKind, conditions::Verdict, new_child::ChildId};
use crate::object::Kind;
use serde_json::Value;
use std::collections::BTreeMap;

/// Why a child is not as the plan wants it.
#[derive(Debug)]
pub enum Failure {
    /// The child cannot be written, and the parent's status reports that as a failure.
    Blocked(Verdict),
    /// A transient fault of the cluster kept the child from being written. What served goes on
    /// serving, so nothing becomes unready.
    Setback(Verdict),
    /// The child is no longer wanted, and cannot be deleted.
    NotDeleted(Verdict),
}

/// A parent's live children and pods as last seen, and the writes to them that failed.
#[derive(Debug, Default)]
pub struct Observed {
    pub children: BTreeMap<ChildId, Value>,
    /// The service's pods, or `None` if they cannot be read.
    pub pods: Option<Vec<Value>>,
    pub failures: BTreeMap<ChildId, Failure>,
    /// The present time, in RFC 3339 form.
    pub now: String,
}

impl Observed {
    /// Returns the reason why a child cannot be as wanted, unless that is only a transient fault.
    pub(crate) fn failure(&self, kind: Kind, name: &str) -> Option<&Verdict> {
        match self.failures.get(&(kind, name.to_owned()))? {
            Failure::Blocked(verdict) | Failure::NotDeleted(verdict) => Some(verdict),
            Failure::Setback(_) => None,
        }
    }

    /// Whether a transient fault kept any child from being written.
    pub(super) fn is_set_back(&self) -> bool {
        self.failures
            .values()
            .any(|failure| matches!(failure, Failure::Setback(_)))
    }

    /// Returns a fault that `Ready` should mention, though it does not decide that condition's
    /// state.
    pub(crate) fn remark(&self) -> Option<&Verdict> {
        self.failures.values().find_map(|failure| match failure {
            Failure::Setback(verdict) | Failure::NotDeleted(verdict) => Some(verdict),
            Failure::Blocked(_) => None,
        })
    }

    /// Whether a child refers by name to a sibling that could not be created. An object with that
    /// name may be a stranger, which the child would then act on.
    pub(crate) fn is_astray(&self, kind: Kind, child: &Value) -> bool {
        let is_missing =
            |id: &ChildId| self.failures.contains_key(id) && !self.children.contains_key(id);
        !self.failures.is_empty() && ChildKind::of(kind).targets(child).iter().any(is_missing)
    }

    pub fn routes(&self) -> impl Iterator<Item = (&ChildId, &Value)> {
        self.children
            .iter()
            .filter(|((kind, _), _)| ChildKind::of(*kind).is_route())
    }

    pub fn get(&self, kind: Kind, name: &str) -> Option<&Value> {
        self.children.get(&(kind, name.to_owned()))
    }
}
