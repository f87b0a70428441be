//! The health of an LLMInferenceService's workloads. It is read from the live children and pods, so
//! it is known even when the service cannot be rendered.

use super::{
    conditions::{MAIN, MAIN_GROUP, PREFILL, PREFILL_GROUP, SCHEDULER},
    input::PlanInput,
    names,
    stage::Stage,
    view::LeaderWorkerSet,
};
use crate::{
    json::Json,
    object::{Kind, keys, view::Deployment},
    plan::{
        ChildId, Observed, Verdict, readiness,
        rollout::{self, Rollout},
        trouble::Trouble,
    },
};
use serde_json::{Value, json};

/// One of the workloads that a service may have.
pub struct Slot {
    pub id: ChildId,
    pub condition: &'static str,
    /// The workload's key in `status.workloads`.
    field: &'static str,
    /// The values of the `component` label on the workload's pods.
    components: Vec<String>,
}

pub struct WorkloadHealth {
    /// Whether any version of the workload serves.
    pub ready: Verdict,
    /// Whether the newest version of the workload serves.
    pub latest: Verdict,
}

pub fn slots(service: &str) -> Vec<Slot> {
    let mut all = Vec::new();
    let stages = [
        (Stage::Main, "primary", MAIN, MAIN_GROUP),
        (Stage::Prefill, "prefill", PREFILL, PREFILL_GROUP),
    ];
    for (stage, field, alone, grouped) in stages {
        all.push(Slot {
            id: (Kind::Deployment, stage.deployment(service)),
            condition: alone,
            field,
            components: vec![stage.component("")],
        });
        all.push(Slot {
            id: (Kind::LeaderWorkerSet, stage.group(service)),
            condition: grouped,
            field,
            components: vec![stage.component("-leader"), stage.component("-worker")],
        });
    }
    all.push(Slot {
        id: (Kind::Deployment, names::scheduler(service)),
        condition: SCHEDULER,
        field: "scheduler",
        components: vec![names::SCHEDULER.to_owned()],
    });
    all
}

impl Slot {
    pub fn is_wanted(&self, input: PlanInput<'_>) -> bool {
        let mut stages = Stage::all_in(input.spec);
        match self.condition {
            SCHEDULER => input.spec.scheduler().is_own(),
            _ => stages.any(|(stage, spec)| stage.workload(input.name(), spec) == self.id),
        }
    }

    pub fn health(&self, observed: &Observed) -> WorkloadHealth {
        let (kind, name) = &self.id;
        let live = observed.children.get(&self.id);
        let of = |component: &String| rollout::labelled(observed, keys::APP_COMPONENT, component);
        let pods = Vec::from_iter(self.components.iter().flat_map(of));
        let (mut ready, latest) = match kind {
            Kind::Deployment => (
                readiness::deployment(name, live),
                Rollout::of_deployment_with(name, pods, observed).verdict,
            ),
            _ => {
                let ready = readiness::leader_worker_set(name, live);
                let trouble = if ready.is_true() {
                    None
                } else {
                    Trouble::among(&pods, &observed.now)
                };
                (
                    ready.clone(),
                    trouble.map_or_else(|| group_rollout(ready, live), |it| it.verdict),
                )
            }
        };
        // Only the elected one of several schedulers is ever ready.
        let has_leader = self.condition == SCHEDULER && self.ready_replicas(observed) > 0;
        let is_replaced = live.is_some_and(|it| !Deployment::of(it).has_earlier_pods());
        let latest = if has_leader && is_replaced {
            Verdict::yes()
        } else {
            latest
        };
        if ready.is_true() || has_leader {
            ready = Verdict::yes();
        } else if latest.is_false() {
            ready = latest.clone();
        }
        WorkloadHealth { ready, latest }
    }

    fn ready_replicas(&self, observed: &Observed) -> i64 {
        let live = observed.children.get(&self.id).unwrap_or(&Value::Null);
        match self.id.0 {
            Kind::Deployment => Deployment::of(live).available(),
            _ => LeaderWorkerSet::of(live)
                .status()
                .ready()
                .get()
                .unwrap_or(0),
        }
    }

    pub fn add_to(&self, workloads: &mut Value, observed: &Observed) {
        let (kind, name) = &self.id;
        let mut entry = json!({"apiGroup": kind.group(), "kind": kind.name(), "name": name});
        entry.set("readyReplicas", self.ready_replicas(observed));
        workloads.set(self.field, entry);
    }
}

/// Returns how the roll-out of a LeaderWorkerSet stands, given that none of its pods is in trouble.
fn group_rollout(ready: Verdict, live: Option<&Value>) -> Verdict {
    let group = LeaderWorkerSet::of(live.unwrap_or(&Value::Null));
    let updating = Verdict::find(group.status().json(), "UpdateInProgress");
    if group.is_unseen() || updating.is_some_and(|it| it.is_true()) {
        let name = group.name();
        return rollout::under_way(&format!("the LeaderWorkerSet {name} to replace its groups"));
    }
    ready
}
