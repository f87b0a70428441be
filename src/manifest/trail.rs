//! The path to a value, as a hash. Keeping whole paths would cost their depth for every value.

use crate::object::FieldPath;
use std::hash::{DefaultHasher, Hasher};

/// The path to a value, hashed as its [`FieldPath`] is spelled.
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
