//! The default EndpointPickerConfig, for a scheduler whose spec gives no config. It has KServe's
//! default plugins, and its text is formatted as KServe formats it.

use crate::kinds::llm::view::Spec;

pub const ALWAYS_SPLIT: &str = "always-disagg-pd-decider";
pub const SPLIT_HANDLER: &str = "disagg-profile-handler";
pub const HEADERS_HANDLER: &str = "disagg-headers-handler";
pub const PREFIX: &str = "prefix-cache-scorer";

const ACTIVE: &str = "active-request-scorer";
const ADAPTER: &str = "lora-affinity-scorer";
const CACHE: &str = "kv-cache-utilization-scorer";
const COLD: &str = "no-hit-lru-scorer";
const DECODE: &str = "decode-filter";
const PICKER: &str = "max-score-picker";
const PREFILL: &str = "prefill-filter";
const QUEUE: &str = "queue-scorer";

struct Profile {
    name: &'static str,
    filter: Option<&'static str>,
    /// The scorer plugins, each with its weight.
    scorers: &'static [(&'static str, u8)],
}

const ONE_STAGE: (&[&str], &[Profile]) = (
    &["single-profile-handler", QUEUE, CACHE, PREFIX, COLD, PICKER],
    &[Profile {
        name: "default",
        filter: None,
        scorers: &[(QUEUE, 2), (CACHE, 2), (PREFIX, 3), (COLD, 2)],
    }],
);

const TWO_STAGES: (&[&str], &[Profile]) = (
    &[
        HEADERS_HANDLER,
        PREFILL,
        DECODE,
        QUEUE,
        CACHE,
        ACTIVE,
        PREFIX,
        PICKER,
        ALWAYS_SPLIT,
        SPLIT_HANDLER,
    ],
    &[
        Profile {
            name: "prefill",
            filter: Some(PREFILL),
            scorers: &[(PREFIX, 3), (QUEUE, 2), (CACHE, 2)],
        },
        Profile {
            name: "decode",
            filter: Some(DECODE),
            scorers: &[(ACTIVE, 2), (PREFIX, 3)],
        },
    ],
);

pub fn default_text(spec: Spec<'_>) -> String {
    let (plugins, profiles) = if spec.prefill().is_set() {
        TWO_STAGES
    } else {
        ONE_STAGE
    };
    let adapter = (!spec.model().lora().adapters().is_empty()).then_some((ADAPTER, 4));
    let mut text = "\napiVersion: inference.networking.x-k8s.io/v1alpha1\n".to_owned();
    text += "kind: EndpointPickerConfig\nplugins:\n";
    for plugin in plugins.iter().copied().chain(adapter.map(|it| it.0)) {
        text += &format!("- type: {plugin}\n");
        if plugin == SPLIT_HANDLER {
            text += &format!("  parameters:\n    deciders:\n      prefill: {ALWAYS_SPLIT}\n");
        }
    }
    text += "schedulingProfiles:\n";
    let step = |plugin: &str| format!("  - pluginRef: {plugin}\n");
    for profile in profiles {
        text += &format!("- name: {}\n  plugins:\n", profile.name);
        text.extend(profile.filter.map(step));
        for (scorer, weight) in adapter.iter().chain(profile.scorers) {
            text += &format!("{}    weight: {weight}\n", step(scorer));
        }
        text += &step(PICKER);
    }
    text
}
