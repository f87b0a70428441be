//! The section `usher`, which KServe passes over.

use super::complete::Complete;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usher {
    /// `None` if nobody has decided.
    pub safe_rollouts: Option<bool>,
    /// Whether every scheduler gets its cluster-wide binding, whatever its writer may do.
    pub scheduler_auth_delegation: bool,
}

impl Complete for Usher {}
