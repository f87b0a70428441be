//! Whether the newest version of a workload serves. `readiness` says whether any version does.

use super::{
    conditions::{State, Verdict},
    observed::Observed,
    readiness,
    trouble::{Trouble, has_ended},
};
use crate::{
    json::Json,
    object::{
        Kind, Obstacle, keys, names, reasons,
        view::{Deployment, KnativeStatus, ModelProgress, Object},
    },
};
use serde_json::Value;

/// The condition that means "this generation serves".
pub const LATEST: &str = "LatestDeploymentReady";

/// The progress of one workload towards its newest version.
pub struct Rollout<'a> {
    /// Whether the newest version serves. It is unknown while the roll-out is under way, and false
    /// if that is stuck or has failed.
    pub verdict: Verdict,
    /// The pods of every version that are not being deleted, oldest first.
    pub pods: Vec<&'a Value>,
    /// The pods of the newest version.
    pub newest: Vec<&'a Value>,
    pub trouble: Option<Trouble>,
}

impl<'a> Rollout<'a> {
    pub fn without_pods(verdict: Verdict) -> Rollout<'a> {
        Rollout {
            verdict,
            pods: Vec::new(),
            newest: Vec::new(),
            trouble: None,
        }
    }

    /// Returns the roll-out of a Deployment whose pods are found by their `app` label.
    pub fn of_deployment(name: &str, observed: &'a Observed) -> Rollout<'a> {
        let pods = labelled(observed, keys::APP, &names::app(name));
        Rollout::of_deployment_with(name, pods, observed)
    }

    /// Returns the roll-out of a Deployment whose pods are `all`, oldest first.
    pub fn of_deployment_with(name: &str, all: Vec<&'a Value>, observed: &Observed) -> Rollout<'a> {
        let live = observed.get(Kind::Deployment, name);
        let (leaving, pods): (Vec<_>, _) = all.into_iter().partition(|pod| pod.is_terminating());
        let newest = of_newest_template(Deployment::of(live.unwrap_or(&Value::Null)), &pods);
        let mut rollout = Rollout::new(deployment(name, live), pods, newest, observed);
        // An unschedulable pod is no trouble while another is terminating, which may make room for
        // it.
        rollout
            .trouble
            .take_if(|it| it.verdict.reason == reasons::UNSCHEDULABLE && !leaving.is_empty());
        rollout.explained()
    }

    pub fn of_knative_service(name: &str, observed: &'a Observed) -> Rollout<'a> {
        let live = observed.get(Kind::KnativeService, name);
        let service = Object::of(live.unwrap_or(&Value::Null));
        let revision = KnativeStatus::of(service.status().json()).latest_created_revision_name();
        let mut pods = labelled(observed, keys::KNATIVE_REVISION, revision.text());
        pods.retain(|pod| !pod.is_terminating());
        if service.is_unseen() {
            let verdict = under_way(&format!("Knative to see the new version of {name}"));
            return Rollout::new(verdict, pods, Vec::new(), observed);
        }
        let conditions = ["ConfigurationsReady", "Ready"];
        let verdict = Verdict::worst(conditions.map(|kind| readiness::knative(name, live, kind)));
        Rollout::new(verdict, pods.clone(), pods, observed).explained()
    }

    fn new(
        verdict: Verdict,
        pods: Vec<&'a Value>,
        mut newest: Vec<&'a Value>,
        observed: &Observed,
    ) -> Rollout<'a> {
        // Once a version serves, only the trouble of its newest pod is reported.
        let trouble = if verdict.is_true() {
            newest.retain(|pod| !has_ended(pod));
            newest.last().and_then(|pod| Trouble::of(pod))
        } else {
            Trouble::among(&newest, &observed.now)
        };
        Rollout {
            verdict,
            pods,
            newest,
            trouble,
        }
    }

    /// Replaces a verdict that is not true with a pod's trouble, which says more than the
    /// workload's status can.
    fn explained(mut self) -> Rollout<'a> {
        if let Some(trouble) = self.trouble.as_ref()
            && !self.verdict.is_true()
        {
            self.verdict = trouble.verdict.clone();
        }
        self
    }
}

/// Returns the verdict of a roll-out that is still waiting for `awaited`.
pub fn under_way(awaited: &str) -> Verdict {
    Verdict::waiting(reasons::ROLLING_OUT, &format!("Waiting for {awaited}"))
}

/// Returns the observed pods that have this label, oldest first.
pub fn labelled<'a>(observed: &'a Observed, key: &str, value: &str) -> Vec<&'a Value> {
    let all = observed.pods.iter().flatten();
    let mut pods = Vec::from_iter(all.filter(|pod| pod.label(key) == Some(value)));
    pods.sort_by_key(|pod| {
        let created = Object::of(pod).metadata().creation_timestamp();
        (created.text(), pod.name())
    });
    pods
}

fn of_newest_template<'a>(deployment: Deployment<'_>, pods: &[&'a Value]) -> Vec<&'a Value> {
    let is_mixed = deployment.has_earlier_pods();
    if deployment.is_unseen() || (is_mixed && deployment.updated() == 0) {
        return Vec::new();
    }
    let hash_of = |pod: &'a Value| pod.label(keys::POD_TEMPLATE_HASH);
    let named = if is_mixed {
        progressing_hash(deployment)
    } else {
        None
    };
    let hash = named.or_else(|| hash_of(pods.last()?));
    let all = pods.iter().copied();
    all.filter(|pod| hash_of(pod) == hash).collect()
}

/// Returns the template hash of a Deployment's newest ReplicaSet, from the name that the
/// `Progressing` condition quotes. KServe's role does not allow reading ReplicaSets, and the newest
/// pod is no guide, since an older ReplicaSet may have made it to replace a lost pod.
fn progressing_hash(deployment: Deployment<'_>) -> Option<&str> {
    let message = deployment.status().condition("Progressing")?.message();
    let quoted = message.text().split('"').nth(1)?;
    quoted.strip_prefix(deployment.name())?.strip_prefix('-')
}

/// Returns the verdict on whether a Deployment's newest version serves, by its own status alone.
pub fn deployment(name: &str, live: Option<&Value>) -> Verdict {
    let Some(deployment) = live.map(Deployment::of) else {
        return readiness::deployment(name, None);
    };
    if deployment.is_unseen() {
        return under_way(&format!("the Deployment {name} to start its roll-out"));
    }
    // Pods that are added after a roll-out has ended do not start another.
    let progress = deployment.status().condition("Progressing");
    let was_complete = progress.is_some_and(|it| it.reason() == readiness::ROLLED_OUT)
        && !deployment.has_earlier_pods()
        && deployment.available() > 0;
    let is_done = was_complete || deployment.is_complete();
    if is_done && readiness::deployment(name, live).is_true() {
        return Verdict::yes();
    }
    readiness::stall(name, deployment).unwrap_or_else(|| {
        let (updated, wanted) = (deployment.updated(), deployment.wanted());
        let earlier = if deployment.has_earlier_pods() {
            ", and earlier ones still run"
        } else {
            ""
        };
        under_way(&format!(
            "the Deployment {name}: {updated} of {wanted} pods are of the new version{earlier}"
        ))
    })
}

/// Returns the verdict on whether the newest version of a model serves, by its `modelStatus`. This
/// is for a model with no pods of its own. `ready` says whether any version serves.
pub fn model(progress: ModelProgress<'_>, ready: &Verdict) -> Verdict {
    let transition = progress.transition_status().text();
    let failure = progress.last_failure_info();
    let has_failed = ["BlockedByFailedLoad", "InvalidSpec"].contains(&transition)
        || (transition != "InProgress" && progress.states().active_model_state() == "FailedToLoad");
    if has_failed {
        let reason = failure.reason().filled();
        let reason = reason.unwrap_or(reasons::MODEL_LOAD_FAILED);
        Verdict::no(reason, failure.message().text())
    } else if !ready.is_true() {
        ready.with_state(State::Unknown)
    } else if transition == "InProgress" {
        under_way("the new version of the model to load")
    } else {
        Verdict::yes()
    }
}

/// Returns the verdict for a generation that cannot be rendered. It is false, unless the obstacle
/// is a fact that usher has yet to read: that may arrive at any moment, so the verdict is unknown.
pub fn hindered(obstacle: &Obstacle) -> Verdict {
    let state = match obstacle.reason {
        reasons::CLUSTER_UNREADABLE => State::Unknown,
        _ => State::False,
    };
    Verdict::from(obstacle).with_state(state)
}

/// Returns the `Ready` verdict for an object that serves, though its newest version does not.
pub fn serving_meanwhile(latest: &Verdict) -> Verdict {
    let lead = match latest.state {
        State::False => "Serving, but the newest version has failed.",
        State::Unknown | State::True => "Serving.",
    };
    let message = format!("{lead} {}", latest.message);
    Verdict::new(State::True, &latest.reason, &message)
}

/// Whether the stored status says that this generation served, or is silent about that since
/// another manager wrote it.
pub fn has_served(object: Object<'_>) -> bool {
    let stored = Verdict::find(object.status().json(), LATEST);
    stored.is_none_or(|latest| latest.is_true() && !object.is_unseen())
}
