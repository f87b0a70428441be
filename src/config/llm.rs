//! What only LLMInferenceServices read: some keys of the ConfigMap, and the environment.

use super::complete::{Complete, Origin};
use serde::Deserialize;

pub const PREFIX_VARIABLE: &str = "LLM_INFERENCE_SERVICE_CONFIG_PREFIX";

/// The settings that come from the environment variables of KServe's LLMInferenceService
/// controller.
#[derive(Clone, Debug)]
pub(crate) struct LlmSite {
    pub preset_prefix: String,
    /// Whether an LLMInferenceService keeps using the presets (the built-in
    /// LLMInferenceServiceConfigs) that it started with.
    pub pins_presets: bool,
    pub guards_presets: bool,
    /// The DNS label that replaces the `*` of a Gateway listener's host in a service's address.
    pub wildcard_host: String,
}

impl Default for LlmSite {
    fn default() -> LlmSite {
        LlmSite {
            preset_prefix: "kserve-".into(),
            pins_presets: true,
            guards_presets: true,
            wildcard_host: "inference".into(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LlmCertificates {
    /// The annotations in which a Secret says when to renew its certificate. usher writes the
    /// first, and the list is never empty.
    pub(crate) expiration_annotations: Vec<String>,
}

impl Complete for LlmCertificates {
    fn complete(&mut self, _: Origin) -> Result<(), String> {
        if self.expiration_annotations.is_empty() {
            self.expiration_annotations = vec!["certificates.kserve.io/expiration".into()];
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct LlmScaling {
    pub(crate) prometheus: Prometheus,
}

/// The Prometheus server from which KEDA reads the replica count that the Workload Variant
/// Autoscaler has chosen.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Prometheus {
    pub url: String,
    pub tls_insecure_skip_verify: bool,
    pub auth_modes: String,
    pub trigger_auth_name: String,
    pub trigger_auth_kind: String,
}

impl Complete for LlmScaling {}
