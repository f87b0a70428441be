//! The section `usher`, which KServe passes over.

use super::complete::Complete;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usher {
    /// Whether safe roll-outs are on by default, or `None` if nobody has decided.
    pub safe_rollouts: Option<bool>,
    /// Whether every LLMInferenceService's scheduler gets its ClusterRoleBinding, whatever the user
    /// who wrote the service is allowed to do.
    pub scheduler_auth_delegation: bool,
}

impl Complete for Usher {}
