//! `status.modelStatus`, from the state of the predictor's newest pod.

use crate::{
    json::Json,
    object::{Obstacle, keys},
    plan::{State, Verdict},
};
use serde_json::{Value, json};

/// The values that the CRD allows in `lastFailureInfo.reason`, of those that an obstacle can have.
const SPEC_FAILURES: &[&str] = &[
    "InvalidPredictorSpec",
    "NoSupportingRuntime",
    "RuntimeDisabled",
    "RuntimeNotRecognized",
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

fn aim(model: &mut Value, target: &str) {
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
        aim(model, "FailedToLoad");
        model.set("transitionStatus", "InvalidSpec");
        model.set(
            "lastFailureInfo",
            json!({"reason": obstacle.reason, "message": obstacle.to_string()}),
        );
    }
}

/// The exit of a container that has failed or keeps failing.
fn crash(container: &Value) -> Option<&Value> {
    let state = &container["state"];
    if state["terminated"]["reason"] == "Error" {
        return Some(&state["terminated"]);
    }
    (state["waiting"]["reason"] == "CrashLoopBackOff")
        .then_some(&container["lastState"]["terminated"])
}

fn failed(model: &mut Value, exit: &Value) {
    aim(model, "FailedToLoad");
    let mut failure = json!({"reason": "ModelLoadFailed"});
    failure.set_some("message", exit["message"].filled());
    failure.set_some(
        "exitCode",
        exit["exitCode"].as_i64().filter(|code| *code != 0),
    );
    model.set("lastFailureInfo", failure);
}

pub fn follow(model: &mut Value, predictor: &Predictor<'_>) {
    let Some(pods) = &predictor.pods else {
        return aim(
            model,
            if predictor.serving {
                "Loaded"
            } else {
                "Pending"
            },
        );
    };
    let is_ready = |pod: &Value| {
        pod["status"]["phase"] == "Running" && Verdict::ready(&pod["status"]).is_true()
    };
    let ready = pods.iter().filter(|pod| is_ready(pod)).count();
    model.set("copies", json!({"failedCopies": 0}));
    model
        .at("copies")
        .set_some("totalCopies", (ready > 0).then_some(ready));
    let Some(newest) = pods.last().map(|pod| &pod["status"]) else {
        let idle = predictor.may_idle
            && predictor.serving
            && model["states"]["targetModelState"] == "Loaded";
        return match () {
            () if predictor.failed => aim(model, "FailedToLoad"),
            () if idle => aim(model, "Loaded"),
            () => aim(model, "Pending"),
        };
    };
    let download = newest["initContainerStatuses"]
        .named(keys::INITIALIZER_CONTAINER)
        .unwrap_or(&Value::Null);
    let server = newest["containerStatuses"].named(keys::MODEL_CONTAINER);
    let undecided = ["", "InvalidSpec"].contains(&model["transitionStatus"].text());
    if download["state"]["running"].is_set() {
        // A second attempt is no news: the failure stands until the download ends.
        if download["lastState"]["terminated"].is_null() || undecided {
            aim(model, "Loading");
        }
    } else if let Some(exit) = crash(download) {
        failed(model, exit);
    } else if predictor.serving {
        aim(model, "Loaded");
    } else if let Some(exit) = server.and_then(crash) {
        failed(model, exit);
    } else if server.is_some() || undecided {
        aim(model, "Pending");
    }
}

/// What keeps a pod from serving, if it is more than time.
pub fn trouble(pod: &Value) -> Option<Verdict> {
    let name = pod.name();
    let status = &pod["status"];
    if let Some(unplaced) =
        Verdict::find(status, "PodScheduled").filter(|scheduled| scheduled.state == State::False)
    {
        return Some(Verdict::no(
            "Unschedulable",
            &format!("The pod {name} has no node: {}", unplaced.message),
        ));
    }
    status["initContainerStatuses"]
        .items()
        .iter()
        .chain(status["containerStatuses"].items())
        .find_map(|container| {
            let place = format!(
                "The container {} of the pod {name}",
                container["name"].text()
            );
            let retrying = container["name"] == keys::INITIALIZER_CONTAINER
                && container["state"]["running"].is_set();
            if let Some(exit) = crash(container).or(Some(&container["lastState"]["terminated"])
                .filter(|exit| retrying && exit.is_set()))
            {
                let message = format!(
                    "{place} exited with code {}: {}",
                    exit["exitCode"],
                    exit["message"].filled().unwrap_or("see its log")
                );
                return Some(Verdict::no("ModelLoadFailed", &message));
            }
            let waiting = &container["state"]["waiting"];
            let reason = waiting["reason"]
                .filled()
                .filter(|reason| !["PodInitializing", "ContainerCreating"].contains(reason))?;
            Some(Verdict::no(
                reason,
                &format!("{place} cannot start: {}", waiting["message"].text()),
            ))
        })
}
