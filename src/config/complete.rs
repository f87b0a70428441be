//! The step between parsing a section and using it.

use serde::de::DeserializeOwned;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The ConfigMap has the section.
    Written,
    Defaulted,
}

/// The checks and derived values that follow parsing.
pub trait Complete: DeserializeOwned + Default {
    fn complete(&mut self, _: Origin) -> Result<(), String> {
        Ok(())
    }
}
