//! The row for Pods, whose hook injects storage, credentials and the agent into a model's pod.

use super::row::{Admission, Hook, HookPurpose, Row, Work};
use crate::{
    config::features::Feature,
    inject,
    json::Json,
    object::{
        Findings, Kind, Obstacle, Rule, keys,
        view::{Pod, View},
    },
    rules::{Request, containers::refused_container, mode::CONFIG_UNUSABLE},
};
use serde_json::{Value, json};

pub const INJECTION: Hook = Hook::new("/mutate-pods", Kind::Pod, HookPurpose::Mutate);

pub const CANNOT_INJECT: Rule = Rule::refusal(
    "cannot-inject",
    "A pod cannot be given its storage, its credentials or its agent.",
    (),
);

pub const ROW: Row = Row {
    kind: Kind::Pod,
    feature: Feature::Main,
    shape: Pod::shape,
    definition: None,
    admission: Admission {
        hooks: &[INJECTION],
        mutate: Some(inject),
        validate: None,
        rules: || vec![CANNOT_INJECT, CONFIG_UNUSABLE],
        also_judges: &[],
        validate_deletion: None,
        validate_elsewhere: None,
        is_used_while_terminating: false,
        probe: Some(probe),
    },
    verbs: &["list", "watch"],
    work: Work::None,
    depends_on: |_| Vec::new(),
    draw: None,
};

fn inject(pod: &mut Value, request: Request<'_>, _: &mut Findings) -> Result<(), Obstacle> {
    inject::pod(
        pod,
        request.object.namespace(),
        request.config,
        request.facts,
    )
}

/// Returns a pod that the hook refuses: it has a model, and no server container to give it to.
fn probe() -> Value {
    json!({
        "metadata": {
            "labels": {keys::SERVICE: "none"},
            "annotations": {keys::SOURCE_URI: "pvc://none"},
        },
        "spec": {"containers": [refused_container()]},
    })
}
