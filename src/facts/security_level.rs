//! The Pod Security level that a namespace enforces.

use super::source::Facts;
use crate::{
    json::Json,
    object::{Kind, keys},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SecurityLevel {
    Baseline,
    Restricted,
}

impl SecurityLevel {
    /// Returns the level that a namespace enforces, or `None` if its labels ask for neither level
    /// or are not known.
    pub fn of(namespace: &str, facts: &dyn Facts) -> Option<SecurityLevel> {
        let found = facts.object(Kind::Namespace, "", namespace);
        match found.known()?.label(keys::POD_SECURITY)? {
            "baseline" => Some(SecurityLevel::Baseline),
            "restricted" => Some(SecurityLevel::Restricted),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            SecurityLevel::Baseline => "baseline",
            SecurityLevel::Restricted => "restricted",
        }
    }
}
