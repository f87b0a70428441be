//! LLMInferenceService and its configs: the work of KServe's second controller.
//!
//! A service is merged with presets and configs (`merge`), and its children are made from the
//! result (`plan`). KServe defines both kinds and ships the presets.

mod accounts;
pub mod certificate;
mod conditions;
pub mod convert;
mod defaults;
mod devices;
mod draw;
mod finder;
mod go_types;
mod grants;
mod health;
mod input;
mod layer;
mod merge;
mod merged;
mod names;
mod plan;
mod pods;
pub mod presets;
mod rights;
mod router;
mod rules;
mod scaling;
mod scheduler;
mod stage;
mod templates;
pub mod usage;
pub mod view;
mod workloads;

use super::row::{Admission, Finalizer, Hook, HookPurpose, Parent, Row, Work};
use crate::{
    config::features::Feature,
    object::{Kind, view::View},
    plan::drift::holder_of,
};
use serde_json::json;
use view::Llm;

const fn hook(path: &'static str, kind: Kind) -> Hook {
    Hook::new(path, kind, HookPurpose::Validate)
}

const fn defaulting(path: &'static str) -> Hook {
    Hook::new(path, Kind::LlmService, HookPurpose::Mutate)
}

pub const DEFAULTING: Hook = defaulting("/mutate-serving-kserve-io-v1alpha2-llminferenceservice");
pub const VALIDATION: Hook = hook(
    "/validate-serving-kserve-io-v1alpha2-llminferenceservice",
    Kind::LlmService,
);

const CHILDREN: &[Kind] = &[
    Kind::Service,
    Kind::Deployment,
    Kind::LeaderWorkerSet,
    Kind::Secret,
    Kind::ServiceAccount,
    Kind::Role,
    Kind::RoleBinding,
    Kind::ClusterRoleBinding,
    Kind::DeviceClaimTemplate,
    Kind::InferencePool,
    Kind::AlphaInferencePool,
    Kind::HttpRoute,
    Kind::VariantAutoscaling,
    Kind::Hpa,
    Kind::ScaledObject,
];

pub const ROW: Row = Row {
    kind: Kind::LlmService,
    feature: Feature::Llm,
    shape: Llm::shape,
    definition: None,
    admission: Admission {
        hooks: &[
            defaulting("/mutate-serving-kserve-io-v1alpha1-llminferenceservice"),
            DEFAULTING,
            hook(
                "/validate-serving-kserve-io-v1alpha1-llminferenceservice",
                Kind::LlmService,
            ),
            VALIDATION,
        ],
        mutate: Some(defaults::apply),
        validate: Some(rules::service::validate),
        validate_deletion: None,
        rules: rules::service::all,
        also_judges: &[],
        validate_elsewhere: None,
        is_used_while_terminating: false,
        probe: Some(|| json!({"spec": {"worker": {"containers": []}}})),
    },
    verbs: &["list", "watch", "patch"],
    work: Work::Parent(&Parent {
        children: CHILDREN,
        follows_pods: true,
        finalizer: Some(Finalizer {
            name: "serving.kserve.io/llmisvc-finalizer",
            is_needed: |_, _| true,
            dependants: Kind::ClusterRoleBinding,
            parent_of: |binding| holder_of(binding).map_or("", |(_, name)| name),
            waits: Some(router::group::deletion_blocker),
        }),
        plan: plan::plan,
    }),
    depends_on: usage::links,
    draw: Some(draw::draw),
};

pub const CONFIG_ROW: Row = Row {
    kind: Kind::LlmConfig,
    feature: Feature::Llm,
    shape: Llm::shape,
    definition: None,
    admission: Admission {
        hooks: &[
            hook(
                "/validate-serving-kserve-io-v1alpha1-llminferenceserviceconfig",
                Kind::LlmConfig,
            ),
            hook(
                "/validate-serving-kserve-io-v1alpha2-llminferenceserviceconfig",
                Kind::LlmConfig,
            ),
        ],
        mutate: None,
        validate: Some(rules::config::validate),
        validate_deletion: Some(rules::config::validate_deletion),
        rules: rules::config::all,
        also_judges: &[],
        validate_elsewhere: None,
        is_used_while_terminating: false,
        probe: Some(|| json!({"spec": {"baseRefs": [{"name": "none"}]}})),
    },
    verbs: &["list", "watch", "patch"],
    work: Work::LlmConfig,
    depends_on: |_| Vec::new(),
    draw: None,
};
