//! One reconcile of an InferenceService or an InferenceGraph.

use super::{
    converge::Run,
    next::Next,
    queue::{Job, Priority},
    room::Space,
    state::{Controller, INPUTS, Memory, now},
};
use crate::{
    cluster::{ApiError, Cluster, entry::Link, jitter, store::Health},
    json::Json,
    kinds::{mesh, planner, service},
    object::{Kind, Obstacle, keys},
    plan::{Context, Observed, Plan, Verdict},
};
use serde_json::{Value, json};
use std::time::Duration;

/// For an object that rests on Secrets or ConfigMaps, which no watch reports changes of.
const RECHECK: Duration = Duration::from_secs(300);

pub fn children(cluster: &Cluster, kinds: &[Kind], link: &Link, namespace: &str) -> Observed {
    let mut observed = Observed {
        now: now(),
        ..Observed::default()
    };
    for kind in kinds {
        let owned = cluster.linked(*kind, link, namespace);
        observed.children.extend(
            owned
                .iter()
                .map(|entry| ((*kind, entry.key.1.to_string()), entry.value())),
        );
    }
    observed
}

fn link_to(kind: Kind, name: &str) -> Link {
    if kind == Kind::InferenceGraph {
        Link::Graph(name.into())
    } else {
        Link::Service(name.into())
    }
}

/// An object's children and pods, from the caches.
pub fn observe(cluster: &Cluster, kind: Kind, object: &Value) -> Observed {
    let namespace = object.namespace();
    let link = link_to(kind, object.name());
    let mut observed = children(cluster, Kind::CHILDREN, &link, namespace);
    if cluster.health(Kind::Pod, namespace) == Health::Synced {
        observed.pods = Some(
            cluster
                .linked(Kind::Pod, &link, namespace)
                .iter()
                .map(|pod| pod.value())
                .collect(),
        );
    }
    observed
}

fn has_finalizer(object: &Value) -> bool {
    object["metadata"]["finalizers"]
        .items()
        .iter()
        .any(|finalizer| finalizer == keys::SERVICE_FINALIZER)
}

impl Controller<'_> {
    pub(super) async fn owner(
        &self,
        job: &Job,
        priority: Priority,
        memory: &mut Memory,
    ) -> Result<Next, ApiError> {
        let namespace = &*job.key.0;
        let name = &*job.key.1;
        let Some(entry) = self.cluster.get(job.kind, namespace, name) else {
            *memory = Memory::default();
            return Ok(self.unload_model(job).await);
        };
        let link = link_to(job.kind, name);
        let children = Kind::CHILDREN
            .iter()
            .flat_map(|kind| self.cluster.linked(*kind, &link, namespace));
        let size = entry.size() + memory.planned + children.map(|child| child.size()).sum();
        let mut space = Space::default();
        if let Err(later) = self.room.take(&mut space, size) {
            return Ok(later);
        }
        let mut object = entry.value();
        if object.is_terminating() {
            return self
                .finalize(job.kind, &mut object)
                .await
                .map(|()| Next::Rest);
        }
        // With no config every object would be reported as broken, though nothing has changed for
        // it.
        if !self.cluster.has_config() {
            return Ok(Next::Rest);
        }
        if self.is_in_doubt(INPUTS, namespace)
            || self.is_in_doubt(&[Kind::InferenceService], namespace)
        {
            return Ok(Next::once_current());
        }
        if job.kind == Kind::InferenceService {
            self.hold_deletion(&mut object).await?;
        }
        let (model, poll) = self.load_model(job, &object).await;
        if model.is_none() && self.cluster.runs_mesh() && mesh::model::is_model(&object) {
            // Its namespace has not been looked at yet, and will wake it.
            return Ok(Next::Rest);
        }
        memory.rewrites.recall(&object["status"]);
        let mut run = Run::new(memory, observe(self.cluster, job.kind, &object));
        run.serving = Verdict::ready(&object["status"]).is_true();
        run.space = space;
        let edited = priority == Priority::Edit
            || object["status"]["observedGeneration"] != object["metadata"]["generation"];
        let replan =
            async |run: &mut Run<'_>| self.plan(job.kind, &object, model.as_ref(), run).await;
        let mut plan = match self
            .converge(edited && object["status"].is_set(), &mut run, replan)
            .await
        {
            Ok(plan) => plan,
            Err(later) => return Ok(later),
        };
        run.memory.rewrites.store(&mut plan.status, &run.observed);
        if self
            .write_status(job.kind, &mut object, plan.status)
            .await?
        {
            for event in &plan.events {
                self.publish(&object, event, run.memory).await;
            }
        }
        Ok(run.next.or_sooner(poll))
    }

    /// `model` is the status of its predictor, if the mesh runs that.
    async fn plan(
        &self,
        kind: Kind,
        object: &Value,
        model: Option<&Value>,
        run: &mut Run<'_>,
    ) -> Plan {
        let plan = |cx: Context<'_>| match model {
            Some(model) => mesh::status::plan(object, model, &run.observed, cx),
            None => planner(kind)(object, &run.observed, cx),
        };
        let settled = self
            .settle(|facts| {
                plan(Context {
                    config: &self.cluster.config.load(),
                    facts,
                })
            })
            .await;
        let plan = settled.value;
        let waits_on_unwatched = |obstacle: &Obstacle| {
            settled.unwatched
                && [Obstacle::UNKNOWN_FACT, "CredentialsUnavailable"].contains(&obstacle.reason)
        };
        if plan.obstacle.as_ref().is_some_and(waits_on_unwatched) {
            run.next = Next::Retry;
        } else if run.next == Next::Rest && (settled.unwatched || !plan.config_maps.is_empty()) {
            run.next = Next::After(jitter::up_to(RECHECK));
        }
        plan
    }

    /// Adds the finalizer by which a service takes its TrainedModels with it. A service runs as
    /// well without.
    async fn hold_deletion(&self, service: &mut Value) -> Result<(), ApiError> {
        let meshed = self
            .cluster
            .config
            .load()
            .mode_of(service)
            .is_ok_and(|mode| service::plan::is_left_to_mesh(service, mode));
        if meshed || has_finalizer(service) {
            return Ok(());
        }
        let finalizers = [
            service["metadata"]["finalizers"].items(),
            &[keys::SERVICE_FINALIZER.into()],
        ]
        .concat();
        match self
            .patch_metadata(
                Kind::InferenceService,
                service,
                json!({"finalizers": finalizers}),
            )
            .await
        {
            Err(error) if [0, 404, 409, 429].contains(&error.code()) => Err(error),
            _ => Ok(()),
        }
    }

    /// Needs no config, and no permission but the one to release the finalizer.
    async fn finalize(&self, kind: Kind, object: &mut Value) -> Result<(), ApiError> {
        if !has_finalizer(object) {
            return Ok(());
        }
        if self.is_in_doubt(&[Kind::TrainedModel], object.namespace()) {
            return Ok(());
        }
        for entry in self.cluster.linked(
            Kind::TrainedModel,
            &Link::Service(object.name().into()),
            object.namespace(),
        ) {
            let model = entry.value();
            if model["spec"]["inferenceService"] == object.name() && !model.is_terminating() {
                match self.client.delete(Kind::TrainedModel, &model).await {
                    Err(error) if error.is_passing() => return Err(error),
                    _ => {}
                }
            }
        }
        let others: Vec<_> = object["metadata"]["finalizers"]
            .items()
            .iter()
            .filter(|finalizer| *finalizer != keys::SERVICE_FINALIZER)
            .collect();
        let patch = json!({"finalizers": others});
        self.patch_metadata(kind, object, patch).await
    }
}
