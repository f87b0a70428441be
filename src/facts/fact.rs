//! One thing that is known of the cluster, or the reason why it is not known.

use crate::object::{FieldPath, Obstacle, reasons};
use std::{collections::BTreeMap, sync::Arc};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Fact<T> {
    Is(T),
    #[default]
    Absent,
    /// usher's role does not allow reading the object. The text names the rule to add.
    Forbidden(Arc<str>),
    /// The object has not been read yet, or reading it failed. The text says which.
    Unknown(Arc<str>),
}

impl<T> Fact<T> {
    pub fn known(&self) -> Option<&T> {
        match self {
            Fact::Is(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Fact::Absent)
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Fact<U>) -> Fact<U> {
        match self {
            Fact::Is(value) => next(value),
            Fact::Absent => Fact::Absent,
            Fact::Forbidden(why) => Fact::Forbidden(why),
            Fact::Unknown(why) => Fact::Unknown(why),
        }
    }

    /// Returns the value, or `None` if it is absent. A forbidden or unknown fact is an obstacle, so
    /// that the caller never guesses.
    pub fn certain(&self) -> Result<Option<&T>, Obstacle> {
        match self {
            Fact::Is(value) => Ok(Some(value)),
            Fact::Absent => Ok(None),
            Fact::Forbidden(why) | Fact::Unknown(why) => Err(Obstacle::new(
                reasons::CLUSTER_UNREADABLE,
                FieldPath::new("spec"),
                &**why,
            )),
        }
    }
}

impl<T> From<Option<T>> for Fact<T> {
    fn from(value: Option<T>) -> Fact<T> {
        value.map_or(Fact::Absent, Fact::Is)
    }
}

/// Objects of one kind by namespace (empty for cluster-scoped ones), each list in order of name.
pub type Shelf<T> = Fact<Arc<BTreeMap<String, Vec<Arc<T>>>>>;

/// Returns the items that a shelf is known to hold in one namespace.
pub fn shelved<'a, T>(shelf: &'a Shelf<T>, namespace: &str) -> &'a [Arc<T>] {
    shelf
        .known()
        .and_then(|all| all.get(namespace))
        .map_or(&[], Vec::as_slice)
}

pub fn shelve<T>(items: impl IntoIterator<Item = (String, Arc<T>)>) -> Shelf<T> {
    let mut all: BTreeMap<String, Vec<Arc<T>>> = BTreeMap::new();
    for (namespace, item) in items {
        all.entry(namespace).or_default().push(item);
    }
    Fact::Is(Arc::new(all))
}
