//! Carries out a plan: writes the children, plans again from what the API server stored, and prunes
//! the children that are no longer wanted.

use super::{
    apply::ApplyError,
    lock::locked,
    memory_budget::Permit,
    next::Next,
    rate::Rate,
    state::{Controller, Memory},
};
use crate::{
    json::{Json, size::Size},
    object::{Kind, reasons},
    plan::{
        ChildId, ChildKind, Failure, Observed, Plan, Verdict, child_kinds::Purpose, drift,
        exposure::keep_inside,
    },
};
use serde_json::Value;
use std::{cmp::Reverse, collections::BTreeSet, time::Duration};
use tokio::time::Instant;

/// The most rounds of writing and planning again in one reconcile. A workload's children come
/// first, then the routes that read them, then the status that reads the routes.
const MOST_ROUNDS: usize = 4;
/// The rate of the roll-outs that one change of config or runtime causes, so that not every model
/// reloads at once.
const ROLL_OUTS: Rate = Rate {
    burst: 20,
    interval: Duration::from_millis(500),
};

/// When a change that restarts pods is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// The change is written at once, because the object's user asked for it.
    AtOnce,
    InTurn,
}

/// One reconcile under way.
pub struct Run<'a> {
    pub(super) memory: &'a mut Memory,
    pub observed: Observed,

    config_maps_done: BTreeSet<String>,
    pub next: Next,
    /// Whether the parent was ready when the run began.
    pub serving: bool,
    pub permit: Permit<'a>,
}

impl Controller<'_> {
    /// Writes the planned children and plans again until nothing differs, then prunes. Returns the
    /// last plan, or when to try again if the attempt must be given up for now.
    pub(super) async fn converge<'a>(
        &'a self,
        pace: Pace,
        run: &mut Run<'a>,
        mut replan: impl AsyncFnMut(&mut Run<'_>) -> Plan,
    ) -> Result<Plan, Next> {
        let mut plan = replan(run).await;
        self.withdraw(&plan, run).await;
        run.memory.planned = plan.children.iter().map(|(_, child)| Size::of(child)).sum();
        self.memory_budget
            .take(&mut run.permit, run.memory.planned)?;
        run.memory.planned = Size::default();
        if let Some(wait) = self.wait_for_turn(&plan, pace, run) {
            let routes = plan.routes_only(&run.observed);
            if self
                .apply_all(&routes, &Plan::default(), run)
                .await
                .ok_or(Next::Retry)?
            {
                plan = replan(run).await;
            }
            run.next = run.next.or_sooner(Next::After(wait));
            return Ok(plan);
        }
        let mut applied = Plan::default();
        let mut rounds = 0;
        while self
            .apply_all(&plan, &applied, run)
            .await
            .ok_or(Next::Retry)?
        {
            applied = std::mem::replace(&mut plan, replan(run).await);
            rounds += 1;
            // A plan that has not been written is no safe basis for pruning.
            if rounds == MOST_ROUNDS {
                run.next = Next::Retry;
                return Ok(plan);
            }
        }
        if self.prune(&plan, run).await {
            plan = replan(run).await;
        }
        run.memory.contested &= !run.observed.failures.is_empty();
        Ok(plan)
    }

    /// Deletes the plan's withdrawn routes, and makes its withdrawn Knative Services cluster-local.
    /// A failure is left to the rest of the run, which tries again and says why.
    async fn withdraw(&self, plan: &Plan, run: &mut Run<'_>) {
        for id @ (kind, name) in &plan.withdrawn {
            let Some(live) = run.observed.children.get(id) else {
                continue;
            };
            let namespace = live.namespace().to_owned();
            let outcome = if ChildKind::of(*kind).is_route() {
                let deleted = self.client.delete(*kind, live).await;
                deleted.map(|()| run.observed.children.remove(id))
            } else {
                let mut private = live.clone();
                keep_inside(&mut private);
                self.client
                    .replace(*kind, &private)
                    .await
                    .map(|mut stored| {
                        self.cluster.record(*kind, &mut stored);
                        run.observed.children.insert(id.clone(), stored)
                    })
            };
            match outcome {
                Ok(_) => tracing::info!(%kind, namespace, name, "withdrawn"),
                Err(_) => run.next = Next::Retry,
            }
        }
    }

    /// Returns how long to wait before restarting pods for a change that the object's user did not
    /// make, and books a turn for that roll-out.
    fn wait_for_turn(&self, plan: &Plan, pace: Pace, run: &mut Run<'_>) -> Option<Duration> {
        let restarts = |(kind, wanted): &(Kind, Value)| {
            let live = run.observed.get(*kind, wanted.name());
            ChildKind::of(*kind).purpose == Purpose::Workload
                && live.is_some_and(|live| {
                    run.memory
                        .change(*kind, live, wanted)
                        .is_some_and(|changed| drift::restarts_pods(*kind, live, &changed))
                })
        };
        let paced = pace == Pace::InTurn && plan.children.iter().any(restarts);
        let now = Instant::now();
        let booked = run.memory.turn.take();
        run.memory.turn = paced
            .then(|| booked.unwrap_or_else(|| locked(&self.roll_outs).book(ROLL_OUTS, now)))
            .filter(|turn| *turn > now);
        run.memory.turn.map(|turn| turn - now)
    }

    /// Writes the plan's ConfigMaps and children. Returns whether anything changed, or `None` if
    /// the attempt must be given up for now. `applied` is the plan of the round before.
    async fn apply_all(&self, plan: &Plan, applied: &Plan, run: &mut Run<'_>) -> Option<bool> {
        let mut changed = false;
        for map in &plan.config_maps {
            if run.config_maps_done.insert(map.object.name().to_owned()) {
                let outcome = self.apply_config_map(map, run.memory).await.map(|()| None);
                changed |= run.note((Kind::ConfigMap, map.object.name().to_owned()), outcome)?;
            }
        }
        for child @ (kind, wanted) in plan.in_writing_order() {
            let order = plan.order_for(*kind, wanted);
            if applied.children.contains(child) && applied.order_for(*kind, wanted) == order {
                continue;
            }
            let id = (*kind, wanted.name().to_owned());
            if !run.observed.failures.contains_key(&id) && !run.observed.is_astray(*kind, wanted) {
                let outcome = self
                    .apply(
                        *kind,
                        wanted,
                        order,
                        run.observed.children.get(&id),
                        run.memory,
                    )
                    .await;
                changed |= run.note(id, outcome)?;
            }
        }
        Some(changed)
    }

    /// Deletes the children that the plan does not want. Returns whether a deletion failed for a
    /// reason that belongs in the status.
    async fn prune(&self, plan: &Plan, run: &mut Run<'_>) -> bool {
        let mut stuck = Vec::new();
        let mut unwanted: Vec<_> = plan.unwanted(&run.observed).collect();
        unwanted.sort_by_key(|((kind, _), _)| Reverse(ChildKind::of(*kind).rank()));
        let mut has_route = false;
        for (id @ (kind, name), child) in unwanted {
            if ChildKind::routes().any(|kind| self.is_in_doubt(&[kind], child.namespace())) {
                run.next = Next::Retry;
                break;
            }
            if has_route && !ChildKind::of(*kind).is_route() {
                break;
            }
            match self.client.delete(*kind, child).await {
                Ok(()) => tracing::info!(%kind, namespace = child.namespace(), name, "deleted"),
                Err(error) => {
                    run.next = Next::Retry;
                    has_route |= ChildKind::of(*kind).is_route();
                    if error.is_invalid() || error.is_forbidden() {
                        let message = format!(
                            "The {kind} {name} is no longer wanted, but cannot be deleted: {error}"
                        );
                        stuck.push((
                            id.clone(),
                            Failure::NotDeleted(Verdict::no(reasons::CHILD_NOT_DELETED, &message)),
                        ));
                    }
                }
            }
        }
        let any = !stuck.is_empty();
        run.observed.failures.extend(stuck);
        any
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(memory: &'a mut Memory, observed: Observed) -> Run<'a> {
        Run {
            memory,
            observed,
            config_maps_done: BTreeSet::new(),
            next: Next::Rest,
            serving: false,
            permit: Permit::default(),
        }
    }

    fn note(&mut self, id: ChildId, outcome: Result<Option<Value>, ApplyError>) -> Option<bool> {
        match outcome {
            Ok(None) => return Some(false),
            Ok(Some(live)) => drop(self.observed.children.insert(id, live)),
            Err(ApplyError::Retry) => return None,
            Err(ApplyError::Blocked(verdict)) => self.fail(id, Failure::Blocked(verdict)),
            // A ready parent stays ready, but no route may count on a Service that does not exist.
            Err(ApplyError::Transient(verdict)) => {
                let is_harmless = self.serving
                    && (id.0 != Kind::Service || self.observed.children.contains_key(&id));
                let failure = if is_harmless {
                    Failure::Setback
                } else {
                    Failure::Blocked
                };
                self.fail(id, failure(verdict));
            }
        }
        Some(true)
    }

    fn fail(&mut self, id: ChildId, failure: Failure) {
        self.observed.failures.insert(id, failure);
        self.next = Next::Retry;
    }
}
