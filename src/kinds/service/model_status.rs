//! `status.modelStatus`, from the state of the predictor's newest pod.

use crate::{
    json::Json,
    object::{
        Obstacle, keys, reasons,
        view::{ContainerStatus, ModelProgress, Pod, StateDetails},
    },
    plan::{State, Verdict},
};
use serde_json::{Value, json};

/// The values that the CRD allows in `lastFailureInfo.reason`, of those that an obstacle can have.
const SPEC_FAILURES: &[&str] = &[
    reasons::INVALID_PREDICTOR_SPEC,
    reasons::NO_SUPPORTING_RUNTIME,
    reasons::RUNTIME_DISABLED,
    reasons::RUNTIME_NOT_RECOGNIZED,
];

/// What the predictor's pods are judged against.
pub struct Predictor<'a> {
    /// Oldest first, or `None` if they cannot be read.
    pub pods: Option<Vec<&'a Value>>,
    /// The service is ready, on its latest revision.
    pub serving: bool,
    /// Having no pod is normal: it scales to zero.
    pub may_idle: bool,
    /// Knative reports a failure.
    pub failed: bool,
}

fn set_target(model: &mut Value, target: &str) {
    let transition = match target {
        "Loaded" => "UpToDate",
        "FailedToLoad" => "BlockedByFailedLoad",
        _ => "InProgress",
    };
    model.set("transitionStatus", transition);
    let states = model.at("states");
    states.set("targetModelState", target);
    if target == "Loaded" {
        states.set("activeModelState", target);
    }
    states.set_default("activeModelState", "");
}

/// Records that the spec cannot be rendered, if that is the spec's or its runtime's fault.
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

/// The exit of a container that has failed or keeps failing.
fn crash(container: ContainerStatus<'_>) -> Option<StateDetails<'_>> {
    let state = container.state();
    if state.terminated().reason() == "Error" {
        return Some(state.terminated());
    }
    (state.waiting().reason() == "CrashLoopBackOff").then_some(container.last_state().terminated())
}

fn failed(model: &mut Value, exit: StateDetails<'_>) {
    set_target(model, "FailedToLoad");
    let mut failure = json!({"reason": reasons::MODEL_LOAD_FAILED});
    failure.set_some("message", exit.message().filled());
    failure.set_some("exitCode", exit.exit_code().get().filter(|code| *code != 0));
    model.set("lastFailureInfo", failure);
}

pub fn follow(model: &mut Value, predictor: &Predictor<'_>) {
    let Some(pods) = &predictor.pods else {
        return set_target(
            model,
            if predictor.serving {
                "Loaded"
            } else {
                "Pending"
            },
        );
    };
    let is_ready =
        |pod: &Value| Pod::of(pod).status().phase() == "Running" && Verdict::of(pod).is_true();
    let ready = pods.iter().filter(|pod| is_ready(pod)).count();
    model.set("copies", json!({"failedCopies": 0}));
    model
        .at("copies")
        .set_some("totalCopies", (ready > 0).then_some(ready));
    let Some(newest) = pods.last().map(|pod| Pod::of(pod).status()) else {
        let idle = predictor.may_idle
            && predictor.serving
            && ModelProgress::of(model).states().target_model_state() == "Loaded";
        return match () {
            () if predictor.failed => set_target(model, "FailedToLoad"),
            () if idle => set_target(model, "Loaded"),
            () => set_target(model, "Pending"),
        };
    };
    let download = newest
        .init_container_statuses()
        .named(keys::INITIALIZER_CONTAINER)
        .unwrap_or(ContainerStatus::of(&Value::Null));
    let server = newest.container_statuses().named(keys::MODEL_CONTAINER);
    let undecided =
        ["", "InvalidSpec"].contains(&ModelProgress::of(model).transition_status().text());
    if download.state().running().is_set() {
        // A second attempt is no news: the failure stands until the download ends.
        if download.last_state().terminated().is_missing() || undecided {
            set_target(model, "Loading");
        }
    } else if let Some(exit) = crash(download) {
        failed(model, exit);
    } else if predictor.serving {
        set_target(model, "Loaded");
    } else if let Some(exit) = server.and_then(crash) {
        failed(model, exit);
    } else if server.is_some() || undecided {
        set_target(model, "Pending");
    }
}

/// What keeps a pod from serving, if it is more than time.
pub fn trouble(pod: &Value) -> Option<Verdict> {
    let name = pod.name();
    let status = Pod::of(pod).status();
    let scheduled = Verdict::find(status.json(), "PodScheduled");
    if let Some(unplaced) = scheduled.filter(|scheduled| scheduled.state == State::False) {
        let message = format!("The pod {name} has no node: {}", unplaced.message);
        return Some(Verdict::no(reasons::UNSCHEDULABLE, &message));
    }
    let mut containers = status
        .init_container_statuses()
        .iter()
        .chain(status.container_statuses());
    containers.find_map(|container| container_trouble(container, name))
}

fn container_trouble(container: ContainerStatus<'_>, pod: &str) -> Option<Verdict> {
    let place = format!("The container {} of the pod {pod}", container.name().text());
    let is_retrying =
        container.name() == keys::INITIALIZER_CONTAINER && container.state().running().is_set();
    let earlier = container
        .last_state()
        .terminated()
        .if_set()
        .filter(|_| is_retrying);
    if let Some(exit) = crash(container).or(earlier) {
        let code = exit.exit_code().json();
        let words = exit.message().filled().unwrap_or("see its log");
        return Some(Verdict::no(
            reasons::MODEL_LOAD_FAILED,
            &format!("{place} exited with code {code}: {words}"),
        ));
    }
    let waiting = container.state().waiting();
    let reason = waiting
        .reason()
        .filled()
        .filter(|reason| !["PodInitializing", "ContainerCreating"].contains(reason))?;
    Some(Verdict::no(
        reason,
        &format!("{place} cannot start: {}", waiting.message().text()),
    ))
}
