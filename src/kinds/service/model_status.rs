//! `status.modelStatus`, from the pods of the predictor's newest version.

use crate::{
    json::Json,
    object::{
        Obstacle, keys, reasons,
        view::{ModelProgress, Pod},
    },
    plan::{
        Verdict,
        trouble::{Trouble, has_ended, is_ready},
    },
};
use serde_json::{Value, json};

/// The reasons of an obstacle that the CRD allows in `lastFailureInfo.reason`.
const SPEC_FAILURES: &[&str] = &[
    reasons::INVALID_PREDICTOR_SPEC,
    reasons::NO_SUPPORTING_RUNTIME,
    reasons::RUNTIME_DISABLED,
    reasons::RUNTIME_NOT_RECOGNIZED,
];

/// The state of the predictor, from which `status.modelStatus` is derived.
pub struct Predictor<'a> {
    /// The predictor's pods, oldest first, or `None` if they cannot be read.
    pub pods: Option<Vec<&'a Value>>,
    /// Whether the service is ready, on its newest version.
    pub serving: bool,
    /// Whether the predictor scales to zero, so that having no pod is normal.
    pub may_idle: bool,
    /// Whether the predictor's Knative Service reports a failure.
    pub failed: bool,
}

fn set_target(model: &mut Value, target: &str) {
    let transition = match target {
        "Loaded" => "UpToDate",
        "FailedToLoad" => "BlockedByFailedLoad",
        _ => "InProgress",
    };
    model.set("transitionStatus", transition);
    model.unset("lastFailureInfo");
    let states = model.at("states");
    states.set("targetModelState", target);
    if target == "Loaded" {
        states.set("activeModelState", target);
    }
    states.set_default("activeModelState", "");
}

/// Records in `modelStatus` that the spec cannot be rendered, if the spec or its runtime is at
/// fault.
pub fn invalid(model: &mut Value, obstacle: &Obstacle) {
    if SPEC_FAILURES.contains(&obstacle.reason) {
        set_target(model, "FailedToLoad");
        model.set("transitionStatus", "InvalidSpec");
        model.set(
            "lastFailureInfo",
            json!({"reason": obstacle.reason, "message": obstacle.to_string()}),
        );
    }
}

fn failed(model: &mut Value, trouble: &Trouble) {
    set_target(model, "FailedToLoad");
    // The CRD allows few reasons here, so the message has the cause.
    let reason = match trouble.exit_code {
        Some(_) => reasons::MODEL_LOAD_FAILED,
        None => reasons::RUNTIME_UNHEALTHY,
    };
    let mut failure = json!({"reason": reason, "message": trouble.verdict.message});
    failure.set_some("exitCode", trouble.exit_code.filter(|code| *code != 0));
    model.set("lastFailureInfo", failure);
}

/// Updates `modelStatus` from the predictor's pods. `newest` is the newest pod of the newest
/// version, and `trouble` is what keeps that version from serving.
pub fn follow(
    model: &mut Value,
    predictor: &Predictor<'_>,
    newest: Option<&Value>,
    trouble: Option<&Trouble>,
) {
    if let Some(pods) = &predictor.pods {
        let ready = pods.iter().filter(|pod| is_ready(pod)).count();
        model.set("copies", json!({"failedCopies": 0}));
        model
            .at("copies")
            .set_some("totalCopies", (ready > 0).then_some(ready));
    }
    if let Some(trouble) = trouble {
        return failed(model, trouble);
    }
    let Some(newest) = newest.filter(|pod| !has_ended(pod)) else {
        let needs_no_pod = predictor.may_idle || predictor.pods.is_none();
        return if predictor.failed {
            set_target(model, "FailedToLoad")
        } else if predictor.serving && needs_no_pod {
            set_target(model, "Loaded")
        } else {
            set_target(model, "Pending")
        };
    };
    let status = Pod::of(newest).status();
    let first = status.init_container_statuses();
    let download = first.named(keys::INITIALIZER_CONTAINER);
    let has_server = status.container_statuses().named(keys::MODEL_CONTAINER);
    let was_loading = ModelProgress::of(model).states().target_model_state() == "Loading";
    if download.is_some_and(|it| it.state().running().is_set()) {
        set_target(model, "Loading");
    } else if predictor.serving {
        set_target(model, "Loaded");
    } else if has_server.is_some() || !was_loading {
        set_target(model, "Pending");
    }
}

/// Returns what keeps a pod from serving, unless the pod only needs more time.
pub fn trouble(pod: &Value) -> Option<Verdict> {
    Trouble::of(pod).map(|trouble| trouble.verdict)
}
