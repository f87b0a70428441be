//! The path to a value, kept as a hash. A whole path for every value would take memory in
//! proportion to the depth of nesting.

use crate::object::FieldPath;
use std::hash::{DefaultHasher, Hasher};

/// A hash of the path to a value. It is built step by step, and equals the hash of the whole
/// [`FieldPath`] as text, such as `spec.containers[0].name`.
#[derive(Clone, Default)]
pub(super) struct Trail {
    pub(super) hasher: DefaultHasher,
    pub(super) begun: bool,
}

impl Trail {
    pub fn field(&self, key: &str) -> Trail {
        let step = FieldPath::default().field(key);
        let joint = if self.begun && !step.as_str().starts_with('[') {
            "."
        } else {
            ""
        };
        self.then(joint).then(step.as_str())
    }

    pub fn index(&self, index: usize) -> Trail {
        self.then(FieldPath::default().index(index).as_str())
    }

    pub(super) fn then(&self, text: &str) -> Trail {
        let mut hasher = self.hasher.clone();
        text.bytes().for_each(|byte| hasher.write_u8(byte));
        Trail {
            hasher,
            begun: true,
        }
    }
}
