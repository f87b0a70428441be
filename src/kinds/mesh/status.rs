//! Works out a model's status from the mesh's reply: first in a Predictor's form, which is then
//! converted for an InferenceService.
//!
//! In an InferenceService, `modelStatus`, `components.predictor` and `PredictorReady` come from the
//! mesh, and `url` and `Ready` follow from them. With a transformer, requests enter through the
//! transformer, so the ordinary InferenceService plan sets `url` and `Ready`.

use super::{
    constraints::NO_RUNTIME,
    model::Model,
    overview::Overview,
    runtime::nothing_takes,
    view::MeshStatus,
    wire::{AliasStatus, Load, ModelCopy, ModelStatus, Transition},
};
use crate::{
    json::{Json, only},
    kinds::service,
    object::{
        Kind, Mode, reasons,
        view::{FailureInfo, InferenceService, InferenceStatus, Object},
    },
    plan::{
        Conditions, Context, Observed, Plan, State, Verdict,
        event::{self, events},
        rollout,
    },
};
use serde_json::{Value, json};
use std::time::Duration;

/// How the mesh begins the error for a model that it has no pod for.
const NOWHERE: &str = "There are no running instances";
const STATES: [&str; 2] = ["activeModelState", "targetModelState"];
const COPIES: [&str; 2] = ["totalCopies", "failedCopies"];

pub enum Outcome {
    Reply(Box<AliasStatus>),
    NoPods,
    /// A model of the other kind, Predictor or InferenceService, already has this name.
    NameTaken,
    Failed(String),
}

/// What one reconcile knows of a model and its namespace, from which the model's status follows.
pub struct Reading<'a> {
    pub model: &'a Model,
    pub view: &'a Overview,
    /// Why usher cannot follow the mesh's records in etcd, so that changes there go unnoticed.
    pub blind: Option<&'a str>,
    pub now: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Version {
    /// The version of the model that the spec describes.
    Wanted,
    Other,
}

struct Failure {
    reason: &'static str,
    message: String,
}

/// Returns the stored status of a Predictor or an InferenceService, in a Predictor's form.
pub fn stored(object: &Value) -> Value {
    let status = InferenceService::of(object).status();
    let mut stored = json!({
        "available": false,
        "transitionStatus": "UpToDate",
        STATES[0]: "Pending",
        STATES[1]: "",
        COPIES[0]: 0,
        COPIES[1]: 0,
    });
    if Object::of(object).is(Kind::Predictor) {
        stored.extend_with(status.json());
        return stored;
    }
    let model = status.model_status();
    [
        model.states().json(),
        model.copies().json(),
        &only(model.json(), &["transitionStatus", "lastFailureInfo"]),
    ]
    .iter()
    .for_each(|part| stored.extend_with(part));
    rename(
        stored.get_mut("lastFailureInfo"),
        "modelRevisionName",
        "modelId",
    );
    stored.set(
        "available",
        Verdict::find(status.json(), "PredictorReady").is_some_and(|verdict| verdict.is_true()),
    );
    let predictor = status.components().get("predictor");
    stored.set("grpcEndpoint", predictor.grpc_url().text());
    stored.set("httpEndpoint", predictor.rest_url().text());
    stored
}

fn rename(object: Option<&mut Value>, from: &str, to: &str) {
    if let Some(object) = object {
        let value = object.unset(from);
        object.set_some(to, value);
    }
}

/// Whether the mesh is to load the model without waiting for a request. A model that the mesh has
/// put on standby stays there.
pub fn wants_loading(status: &Value) -> bool {
    let status = MeshStatus::of(status);
    ["", "Pending", "FailedToLoad"].contains(&status.active_model_state().text())
        || status.target_model_state() != ""
        || status.last_failure_info().reason() == reasons::RUNTIME_UNHEALTHY
}

/// Returns how soon to ask the mesh again, if it must be polled. The end of a load leaves no trace
/// in etcd, and neither does a pod that has started.
pub fn poll(status: &Value) -> Option<Duration> {
    let status = MeshStatus::of(status);
    if status.last_failure_info().reason() == reasons::RUNTIME_UNHEALTHY {
        return Some(Duration::from_secs(3));
    }
    let is_loading =
        status.active_model_state() == "Loading" || status.target_model_state() == "Loading";
    is_loading.then_some(Duration::from_secs(1))
}

impl Reading<'_> {
    /// Returns the model's status that follows `before`. `outcome` is `None` if the mesh was not
    /// asked.
    pub fn status(&self, before: &Value, outcome: Option<&Outcome>) -> Value {
        let mut status = before.clone();
        let mut failure = match (outcome, &self.view.obstacle) {
            (Some(Outcome::Reply(reply)), _) => self.follow(reply, &mut status),
            (None, Some(obstacle)) if obstacle.reason != reasons::NAMESPACE_NOT_SERVED => {
                // The model may well be serving, so only the doubt is recorded.
                status.set("lastFailureInfo", json!({"message": obstacle.to_string()}));
                return status;
            }
            (outcome, _) => Some(self.unanswered(outcome, &mut status)),
        };
        if let Some(fault) = self.model.faults.first() {
            status.set("transitionStatus", "InvalidSpec");
            failure = Some(self.describe(Failure {
                reason: reasons::INVALID_PREDICTOR_SPEC,
                message: fault.to_string(),
            }));
        }
        if let Some(failure) = &mut failure {
            let earlier = MeshStatus::of(before).last_failure_info();
            let current = FailureInfo::of(failure);
            let is_same = earlier.reason().matches(current.reason())
                && earlier.message().matches(current.message());
            let since = if is_same {
                earlier.time().filled()
            } else {
                None
            };
            failure.set_default("time", since.unwrap_or(self.now));
        }
        status.unset("lastFailureInfo");
        status.set_some(
            "lastFailureInfo",
            failure.or(self.blind.map(|why| json!({"message": why}))),
        );
        status.extend_with(
            &json!({"grpcEndpoint": self.view.urls.0, "httpEndpoint": self.view.urls.1}),
        );
        status
    }

    fn describe(&self, Failure { reason, message }: Failure) -> Value {
        json!({
            "reason": reason,
            "message": Verdict::no(reason, &message).message,
            "modelId": self.model.id(),
        })
    }

    fn unanswered(&self, outcome: Option<&Outcome>, status: &mut Value) -> Value {
        let failure = match outcome {
            Some(Outcome::NameTaken) => {
                let message =
                    "A Predictor and an InferenceService have this name, and the other was \
                     first; rename one"
                        .into();
                Failure {
                    reason: reasons::INVALID_PREDICTOR_SPEC,
                    message,
                }
            }
            Some(Outcome::Failed(why)) => Failure {
                reason: reasons::RUNTIME_UNHEALTHY,
                message: format!("ModelMesh cannot be asked: {why}"),
            },
            _ => self.homeless(),
        };
        if ![reasons::INVALID_PREDICTOR_SPEC, reasons::RUNTIME_UNHEALTHY].contains(&failure.reason)
        {
            status.set(STATES[0], "FailedToLoad");
        }
        status.set("available", false);
        self.describe(failure)
    }

    /// Returns why no pod can load the model. The answer comes from usher's overview of the
    /// namespace, since usher knows of a runtime long before the mesh's pods do.
    fn homeless(&self) -> Failure {
        if let Some(obstacle) = &self.view.obstacle {
            return Failure {
                reason: reasons::RUNTIME_UNHEALTHY,
                message: obstacle.message.clone(),
            };
        }
        let Some(first) = self.view.takers(self.model).next() else {
            let (reason, message) = nothing_takes(&self.model.model_type);
            return Failure {
                reason,
                message: format!("{}: {message}", self.model.at),
            };
        };
        let trouble = self.view.trouble.clone().or(self
            .view
            .takers(self.model)
            .find_map(|offer| offer.trouble.clone()));
        let waiting = || format!("Waiting for a pod of the Deployment {}", first.deployment);
        Failure {
            reason: reasons::RUNTIME_UNHEALTHY,
            message: trouble
                .or(self.blind.map(|why| format!("{}. {why}", waiting())))
                .unwrap_or_else(waiting),
        }
    }

    /// Returns the state of one version of the model, and its failure if it has one. There is no
    /// state if the mesh does not know the version.
    fn decode(
        &self,
        version: Option<&ModelStatus>,
        which: Version,
    ) -> (Option<&'static str>, Option<Failure>) {
        let Some(version) = version else {
            return (Some("Pending"), None);
        };
        let error = version.errors.first().map_or("", String::as_str);
        let failure = || Failure {
            reason: reasons::MODEL_LOAD_FAILED,
            message: Some(error)
                .filter(|error| !error.is_empty())
                .unwrap_or("The load failed")
                .into(),
        };
        let nowhere = version.load() == Load::Failed && error.starts_with(NOWHERE);
        if which == Version::Wanted && (nowhere || self.view.takers(self.model).next().is_none()) {
            let failure = self.homeless();
            return (
                Some(if failure.reason == reasons::RUNTIME_UNHEALTHY {
                    "Loading"
                } else {
                    "FailedToLoad"
                }),
                Some(failure),
            );
        }
        match version.load() {
            Load::Failed if nowhere && !error.contains(NO_RUNTIME) => (
                Some("Loading"),
                Some(Failure {
                    reason: reasons::RUNTIME_UNHEALTHY,
                    ..failure()
                }),
            ),
            Load::Failed => (Some("FailedToLoad"), Some(failure())),
            Load::Loaded => (Some("Loaded"), None),
            Load::Loading => (Some("Loading"), (!error.is_empty()).then(failure)),
            Load::NotLoaded => (Some("Standby"), (!error.is_empty()).then(failure)),
            Load::NotFound => (None, None),
        }
    }

    /// Writes the mesh's reply into `status`, and returns the failure of the target version.
    fn follow(&self, reply: &AliasStatus, status: &mut Value) -> Option<Value> {
        let is_switched = reply.active_id == reply.target_id;
        let target_is = if self.model.faults.is_empty() {
            Version::Wanted
        } else {
            Version::Other
        };
        let target = if is_switched {
            reply.active.as_ref()
        } else {
            reply.target.as_ref()
        };
        let (active_state, active_failure) = self.decode(
            reply.active.as_ref(),
            if is_switched {
                target_is
            } else {
                Version::Other
            },
        );
        let (target_state, failure) = self.decode(target, target_is);
        status.set_some(STATES[0], active_state);
        status.set(
            STATES[1],
            if is_switched {
                ""
            } else {
                target_state.unwrap_or_default()
            },
        );
        let is_placed = |failure: &Option<Failure>| {
            failure
                .as_ref()
                .is_none_or(|failure| failure.reason == reasons::MODEL_LOAD_FAILED)
        };
        status.set(
            "available",
            is_placed(&active_failure)
                && ["Standby", "Loading", "Loaded"].contains(&status[STATES[0]].text()),
        );
        status.set(
            "transitionStatus",
            match reply.transition() {
                Transition::Failed if target_state != Some("Loading") => "BlockedByFailedLoad",
                Transition::Failed | Transition::Underway => "InProgress",
                Transition::Defined | Transition::NotFound => "UpToDate",
            },
        );
        let mut counted = Vec::new();
        if is_placed(&active_failure) {
            counted.extend(&reply.active);
        }
        if !is_switched && is_placed(&failure) {
            counted.extend(target);
        }
        count_copies(&counted, status);

        let is_load_failure = failure.as_ref()?.reason == reasons::MODEL_LOAD_FAILED;
        let mut failure = self.describe(failure?);
        let failed_copy = target?
            .copies
            .iter()
            .find(|copy| copy.load() == Load::Failed);
        if let Some(copy) = failed_copy
            && is_load_failure
        {
            locate(&mut failure, copy);
        }
        Some(failure)
    }
}

fn count_copies(versions: &[&ModelStatus], status: &mut Value) {
    let copies = || versions.iter().flat_map(|version| &version.copies);
    let failed = copies().filter(|copy| copy.load() == Load::Failed);
    status.set(COPIES[0], copies().count());
    status.set(COPIES[1], failed.count());
}

/// Adds to `failure` the pod in which a copy of the model failed to load, and the time.
fn locate(failure: &mut Value, copy: &ModelCopy) {
    let seconds = i64::try_from(copy.milliseconds / 1000).ok();
    let time = seconds.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
    failure.set("location", copy.location.as_str());
    if let Some(time) = time
        && copy.milliseconds > 0
    {
        failure.set("time", time.to_string());
    }
}

/// Returns a model's status as the verdict of a readiness condition.
pub fn verdict(status: &Value) -> Verdict {
    let status = MeshStatus::of(status);
    let failure = status.last_failure_info();
    let message = failure.message().text();
    let reason = failure.reason().filled().unwrap_or(reasons::STATUS_MAY_LAG);
    match (status.available().is_on(), failure.is_set()) {
        (true, false) => Verdict::yes(),
        (true, true) => Verdict::new(State::True, reason, message),
        (false, true) => Verdict::no(reason, message),
        (false, false) => {
            Verdict::waiting(reasons::PENDING, "Waiting for ModelMesh to take the model")
        }
    }
}

/// Returns the plan for an InferenceService whose predictor has the status `model`.
pub fn plan(service: &Value, model: &Value, observed: &Observed, cx: Context<'_>) -> Plan {
    let mut seen = service.clone();
    let ready = verdict(model);
    let status = seen.at("status");
    let mut own = only(model, &["transitionStatus", "lastFailureInfo"]);
    rename(
        own.get_mut("lastFailureInfo"),
        "modelId",
        "modelRevisionName",
    );
    own.extend_with(&json!({"states": only(model, &STATES), "copies": only(model, &COPIES)}));
    status.set("modelStatus", own);
    status.at("components").unset("predictor");
    let url = if ready.is_true() {
        MeshStatus::of(model).grpc_endpoint().filled()
    } else {
        None
    };
    let mut urls = json!({});
    for (key, url) in [
        ("url", url),
        ("grpcUrl", url),
        (
            "restUrl",
            url.and(MeshStatus::of(model).http_endpoint().filled()),
        ),
    ] {
        urls.set_some(key, url);
    }
    status.at("components").set("predictor", urls);

    if !service::plan::is_left_to_mesh(service, Mode::ModelMesh) {
        let mut conditions = Conditions::stored(status);
        conditions.set("PredictorReady", ready);
        conditions.write(status, &observed.now);
        return service::plan::plan(&seen, observed, cx);
    }
    *status = only(status, &["modelStatus", "conditions", "components"]);
    status.set(
        "components",
        only(
            InferenceStatus::of(status).components().json(),
            &["predictor"],
        ),
    );
    status.extend_with(&json!({
        "deploymentMode": Mode::ModelMesh.as_str(),
        "observedGeneration": Object::of(service).generation(),
    }));
    status.set_some("url", url);
    let mut conditions = Conditions::default();
    let mut events = events("InferenceService", &Verdict::ready(status), &ready, false);
    let latest = rollout::model(InferenceStatus::of(status).model_status(), &ready);
    conditions.set(rollout::LATEST, latest);
    ["PredictorReady", "Ready"]
        .iter()
        .for_each(|kind| conditions.set(kind, ready.clone()));
    conditions.write(status, &observed.now);
    event::add_failure(&mut events, Object::of(service).status().json(), status);
    Plan {
        status: status.take(),
        events,
        ..Plan::default()
    }
}

#[cfg(test)]
mod tests;
