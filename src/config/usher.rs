//! The section `usher` of the ConfigMap, which KServe ignores.

use super::complete::Complete;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usher {
    /// Whether safe roll-outs are on by default, or `None` if nobody has decided.
    pub safe_rollouts: Option<bool>,
    /// Whether every LLMInferenceService's scheduler is bound to `system:auth-delegator`, even if
    /// the user who wrote the LLMInferenceService may not create that ClusterRoleBinding.
    pub scheduler_auth_delegation: bool,
}

impl Complete for Usher {}
