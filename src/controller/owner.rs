//! One reconcile of an InferenceService or an InferenceGraph.

use super::{
    Controller, Memory, Next,
    apply::ApplyError,
    locked, now,
    queue::{Job, Priority},
};
use crate::{
    api::{Json, Kind, findings::Obstacle, keys},
    cluster::{Cluster, client::ApiError, entry::Link, store::Health},
    render::{self, ChildId, Context, Observed, Plan, drift},
    status::Verdict,
};
use serde_json::{Value, json};
use std::{collections::BTreeSet, time::Duration};
use tokio::time::Instant;

/// For an object that rests on Secrets or ConfigMaps, which no watch reports changes of.
const RECHECK: Duration = Duration::from_secs(300);
/// A workload's children, then the routes that read them, then the status that reads those.
const MOST_ROUNDS: usize = 4;

/// Spaces out the roll-outs that one change of config or runtime causes, so that not every model reloads at once.
#[derive(Default)]
pub struct Pacer {
    booked_until: Option<Instant>,
}

impl Pacer {
    const BURST: u32 = 20;
    const INTERVAL: Duration = Duration::from_millis(500);

    fn book(&mut self, now: Instant) -> Instant {
        let start = self.booked_until.map_or(now, |until| until.max(now));
        self.booked_until = Some(start + Pacer::INTERVAL);
        now + (start - now).saturating_sub(Pacer::INTERVAL * (Pacer::BURST - 1))
    }
}

/// An object's children and pods, from the caches.
pub fn observe(cluster: &Cluster, kind: Kind, object: &Value) -> Observed {
    let (namespace, name) = (object.namespace(), object.name().into());
    let link = if kind == Kind::InferenceGraph { Link::Graph(name) } else { Link::Service(name) };
    let mut observed = Observed { now: now(), ..Observed::default() };
    for child in Kind::CHILDREN {
        let owned = cluster.linked(*child, &link, namespace);
        observed.children.extend(owned.iter().map(|entry| ((*child, entry.key.1.to_string()), entry.value())));
    }
    if cluster.health(Kind::Pod, namespace) == Health::Synced {
        observed.pods = Some(cluster.linked(Kind::Pod, &link, namespace).iter().map(|pod| pod.value()).collect());
    }
    observed
}

fn has_finalizer(object: &Value) -> bool {
    object["metadata"]["finalizers"].items().iter().any(|finalizer| finalizer == keys::SERVICE_FINALIZER)
}

/// One reconcile under way.
struct Run<'a> {
    memory: &'a mut Memory,
    observed: Observed,
    /// The ConfigMaps that have been seen to.
    settled: BTreeSet<String>,
    next: Next,
}

impl Controller<'_> {
    pub(super) async fn owner(&self, job: &Job, priority: Priority, memory: &mut Memory) -> Result<Next, ApiError> {
        let Some(mut object) = self.cluster.get(job.kind, &job.key.0, &job.key.1).map(|entry| entry.value()) else {
            *memory = Memory::default();
            return Ok(Next::Rest);
        };
        if object.is_terminating() {
            return self.finalize(job.kind, &mut object).await.map(|()| Next::Rest);
        }
        // With no config every object would be reported as broken, though nothing has changed for it.
        if !self.cluster.has_config() {
            return Ok(Next::Rest);
        }
        if job.kind == Kind::InferenceService {
            self.hold_deletion(&mut object).await?;
        }
        let mut run = Run {
            memory,
            observed: observe(self.cluster, job.kind, &object),
            settled: BTreeSet::new(),
            next: Next::Rest,
        };
        let mut plan = self.plan(job.kind, &object, &mut run).await;
        let edited =
            priority == Priority::Edit || object["status"]["observedGeneration"] != object["metadata"]["generation"];
        match self.wait_for_turn(&plan, edited && object["status"].is_set(), &mut run) {
            Some(wait) => run.next = Next::After(wait),
            None => {
                for _ in 0..MOST_ROUNDS {
                    match self.apply_all(&plan, &mut run).await {
                        None => return Ok(Next::Retry),
                        Some(false) => break,
                        Some(true) => plan = self.plan(job.kind, &object, &mut run).await,
                    }
                }
                if self.prune(&plan, &mut run).await {
                    plan = self.plan(job.kind, &object, &mut run).await;
                }
            }
        }
        run.memory.contested &= !run.observed.failures.is_empty();
        if self.write_status(job.kind, &mut object, plan.status).await? {
            for event in &plan.events {
                self.publish(&object, event).await;
            }
        }
        Ok(run.next)
    }

    async fn plan(&self, kind: Kind, object: &Value, run: &mut Run<'_>) -> Plan {
        let plan = render::planner(kind);
        let settled = self
            .cluster
            .settle(|facts| plan(object, &run.observed, Context { config: &self.cluster.config.load(), facts }))
            .await;
        let plan = settled.value;
        let waits_on_unwatched = |obstacle: &Obstacle| {
            settled.unwatched && [Obstacle::UNKNOWN_FACT, "CredentialsUnavailable"].contains(&obstacle.reason)
        };
        if plan.obstacle.as_ref().is_some_and(waits_on_unwatched) {
            run.next = Next::Retry;
        } else if run.next == Next::Rest && (settled.unwatched || !plan.config_maps.is_empty()) {
            run.next = Next::After(RECHECK);
        }
        plan
    }

    /// How long to wait before restarting pods for a change that the object's user did not make.
    fn wait_for_turn(&self, plan: &Plan, edited: bool, run: &mut Run<'_>) -> Option<Duration> {
        let restarts = |(kind, wanted): &(Kind, Value)| {
            let live = run
                .observed
                .children
                .get(&(*kind, wanted.name().to_owned()))
                .filter(|_| matches!(kind, Kind::Deployment | Kind::KnativeService));
            live.is_some_and(|live| {
                run.memory
                    .change(*kind, live, wanted)
                    .is_some_and(|changed| drift::restarts_pods(*kind, live, &changed))
            })
        };
        let (paced, now) = (!edited && plan.children.iter().any(restarts), Instant::now());
        let booked = run.memory.turn.take();
        run.memory.turn =
            paced.then(|| booked.unwrap_or_else(|| locked(&self.pacer).book(now))).filter(|turn| *turn > now);
        run.memory.turn.map(|turn| turn - now)
    }

    /// Returns whether anything changed, or `None` if the attempt must be given up for now.
    async fn apply_all(&self, plan: &Plan, run: &mut Run<'_>) -> Option<bool> {
        let mut changed = false;
        for map in &plan.config_maps {
            if run.settled.insert(map.object.name().to_owned()) {
                let outcome = self.apply_config_map(map).await.map(|()| None);
                changed |= run.note((Kind::ConfigMap, map.object.name().to_owned()), outcome)?;
            }
        }
        for (kind, wanted) in &plan.children {
            let id = (*kind, wanted.name().to_owned());
            if !run.observed.failures.contains_key(&id) {
                let outcome = self.apply(*kind, wanted, run.observed.children.get(&id), run.memory).await;
                changed |= run.note(id, outcome)?;
            }
        }
        Some(changed)
    }

    /// Returns whether a child could not be deleted, for a reason that belongs in the status.
    async fn prune(&self, plan: &Plan, run: &mut Run<'_>) -> bool {
        let mut stuck = Vec::new();
        for (id @ (kind, name), child) in plan.unwanted(&run.observed) {
            match self.client.delete(*kind, child).await {
                Ok(()) => tracing::info!(%kind, namespace = child.namespace(), name, "deleted"),
                Err(error) => {
                    run.next = Next::Retry;
                    if [400, 403, 422].contains(&error.code()) {
                        let message = format!("The {kind} {name} is no longer wanted, but cannot be deleted: {error}");
                        stuck.push((id.clone(), Verdict::no(Observed::NOT_DELETED, &message)));
                    }
                }
            }
        }
        let any = !stuck.is_empty();
        run.observed.failures.extend(stuck);
        any
    }

    /// Adds the finalizer by which a service takes its TrainedModels with it. A service runs as well without.
    async fn hold_deletion(&self, service: &mut Value) -> Result<(), ApiError> {
        let meshed = self
            .cluster
            .config
            .load()
            .mode_of(service)
            .is_ok_and(|mode| render::service::is_left_to_mesh(service, mode));
        if meshed || has_finalizer(service) {
            return Ok(());
        }
        let finalizers = [service["metadata"]["finalizers"].items(), &[keys::SERVICE_FINALIZER.into()]].concat();
        match self.patch_metadata(Kind::InferenceService, service, json!({"finalizers": finalizers})).await {
            Err(error) if [0, 404, 409].contains(&error.code()) => Err(error),
            _ => Ok(()),
        }
    }

    /// Needs no config, and no permission but the one to release the finalizer.
    async fn finalize(&self, kind: Kind, object: &mut Value) -> Result<(), ApiError> {
        if !has_finalizer(object) {
            return Ok(());
        }
        for entry in self.cluster.linked(Kind::TrainedModel, &Link::Service(object.name().into()), object.namespace()) {
            let model = entry.value();
            if model["spec"]["inferenceService"] == object.name() && !model.is_terminating() {
                match self.client.delete(Kind::TrainedModel, &model).await {
                    Err(error) if !(400..500).contains(&error.code()) => return Err(error),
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

impl Run<'_> {
    fn note(&mut self, id: ChildId, outcome: Result<Option<Value>, ApplyError>) -> Option<bool> {
        match outcome {
            Ok(None) => return Some(false),
            Ok(Some(live)) => drop(self.observed.children.insert(id, live)),
            Err(ApplyError::Later) => return None,
            Err(ApplyError::Blocked(verdict)) => {
                self.observed.failures.insert(id, verdict);
                self.next = Next::Retry;
            }
        }
        Some(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_starts_at_once_and_the_rest_is_spaced() {
        let (mut pacer, now) = (Pacer::default(), Instant::now());
        let waits: Vec<_> = (0..22).map(|_| pacer.book(now) - now).collect();
        assert_eq!(waits[..20], [Duration::ZERO; 20]);
        assert_eq!(waits[20..], [Pacer::INTERVAL, Pacer::INTERVAL * 2]);
        let later = now + Duration::from_secs(60);
        assert_eq!(pacer.book(later), later);
    }
}
