//! The section `usher`, which KServe passes over.

use super::complete::Complete;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usher {
    /// `None` if nobody has decided.
    pub safe_rollouts: Option<bool>,
}

impl Complete for Usher {}
