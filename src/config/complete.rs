//! The step between parsing a section and using it.

use serde::de::DeserializeOwned;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The ConfigMap has the section.
    Written,
    Defaulted,
}

/// A config section, with the checks and derived values that follow its parsing.
pub trait Complete: DeserializeOwned + Default {
    fn complete(&mut self, _: Origin) -> Result<(), String> {
        Ok(())
    }
}

/// Fills in a field that the section leaves empty.
pub fn or_default(field: &mut String, default: &str) {
    if field.is_empty() {
        *field = default.to_owned();
    }
}
