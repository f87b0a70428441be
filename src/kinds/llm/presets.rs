//! Chooses a service's presets, which are KServe's well-known LLMInferenceServiceConfigs. usher
//! does not ship any presets itself.

use super::view::{Llm, Spec, StageSpec};
use crate::{config::llm::LlmSite, json::Json};
use serde_json::Value;

/// The prefix of the keys in `status.annotations` that pin presets. Each key ends in the suffix of
/// a preset's name, as in `serving.kserve.io/config-llm-scheduler`.
pub const PIN: &str = "serving.kserve.io/config-llm-";

/// The presets that KServe ships. Each entry is the part of a name after `config-llm-`.
const SHIPPED: [&str; 10] = [
    "decode-template",
    "decode-worker-data-parallel",
    "prefill-template",
    "prefill-worker-data-parallel",
    "router-route",
    "scheduler",
    "scheduler-latency-predictor",
    "template",
    "tracing",
    "worker-data-parallel",
];

fn name(end: &str, site: &LlmSite) -> String {
    format!("{}config-llm-{end}", site.preset_prefix)
}

pub fn shipped(site: &LlmSite) -> impl Iterator<Item = String> {
    SHIPPED.iter().map(|end| name(end, site))
}

pub fn is_shipped(config: &str, site: &LlmSite) -> bool {
    shipped(site).any(|name| name == config)
}

/// Whether a config is named like a preset, even if KServe ships none of that name.
pub fn is_preset(config: &str, site: &LlmSite) -> bool {
    config.starts_with(&name("", site))
}

/// Records the names of the current presets in a service's status, so that the presets of a later
/// release do not reach its pods.
pub fn pin(status: &mut Value, site: &LlmSite) {
    if !site.pins_presets {
        return;
    }
    for end in SHIPPED {
        let pinned = status.at("annotations").at(&format!("{PIN}{end}"));
        if pinned.filled().is_none() {
            *pinned = name(end, site).into();
        }
    }
}

/// Returns the names of the presets that a service needs, the weakest first. `spec` says what the
/// service asks for.
pub fn chosen(service: Llm<'_>, spec: Spec<'_>, site: &LlmSite) -> Vec<String> {
    let pinned = |end: &str| {
        let pins = service.status().annotations().json();
        match pins[format!("{PIN}{end}")].filled() {
            Some(pin) if site.pins_presets => pin.to_owned(),
            _ => name(end, site),
        }
    };
    let scheduler = spec.scheduler();
    let route = spec.router().route();
    let mut all = Vec::new();
    if scheduler.is_set() && scheduler.foreign_pool().is_none() {
        all.push(pinned("scheduler"));
    }
    if scheduler
        .config()
        .inline()
        .has("predicted-latency-producer")
    {
        all.push(pinned("scheduler-latency-predictor"));
    }
    // The route's preset makes no pod, so it ignores the pin and always follows the release.
    if route.is_set() && route.http().refs().is_empty() {
        all.push(name("router-route", site));
    }
    if spec.tracing().is_set() {
        all.push(pinned("tracing"));
    }
    let stages = match spec.prefill().if_set() {
        Some(prefill) => vec![("prefill-", prefill), ("decode-", *spec)],
        None => vec![("", *spec)],
    };
    for (role, stage) in stages {
        all.extend(layout(stage).map(|layout| pinned(&[role, layout].concat())));
    }
    all
}

fn layout(stage: StageSpec<'_>) -> Option<&'static str> {
    if stage.worker().is_missing() {
        Some("template")
    } else if stage.parallelism().is_of_data() {
        Some("worker-data-parallel")
    } else if stage.parallelism().is_of_pipeline() {
        Some("worker-pipeline-parallel")
    } else {
        None
    }
}
