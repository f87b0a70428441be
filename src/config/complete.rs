//! The step between parsing a section and using it.

use serde::de::DeserializeOwned;

/// The checks and derived values that follow parsing.
pub trait Complete: DeserializeOwned + Default {
    fn complete(&mut self, _present: bool) -> Result<(), String> {
        Ok(())
    }
}
