//! Writing a plan: apply, plan again with the answers, and prune.

use super::{Controller, Memory, Next, apply::ApplyError, locked};
use crate::{
    api::{Json, Kind},
    render::{ChildId, Observed, Plan, drift},
    status::Verdict,
};
use serde_json::Value;
use std::{collections::BTreeSet, time::Duration};
use tokio::time::Instant;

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

/// One reconcile under way.
pub struct Run<'a> {
    memory: &'a mut Memory,
    pub observed: Observed,
    /// The ConfigMaps that have been seen to.
    settled: BTreeSet<String>,
    pub next: Next,
}

impl Controller<'_> {
    /// Returns the last plan, or `None` if the attempt must be given up for now. `edited` exempts it from pacing.
    pub(super) async fn converge(
        &self,
        edited: bool,
        run: &mut Run<'_>,
        mut replan: impl AsyncFnMut(&mut Run<'_>) -> Plan,
    ) -> Option<Plan> {
        let mut plan = replan(run).await;
        if let Some(wait) = self.wait_for_turn(&plan, edited, run) {
            run.next = Next::After(wait);
            return Some(plan);
        }
        let mut applied = Vec::new();
        for _ in 0..MOST_ROUNDS {
            if !self.apply_all(&plan, &applied, run).await? {
                break;
            }
            applied = std::mem::replace(&mut plan, replan(run).await).children;
        }
        if self.prune(&plan, run).await {
            plan = replan(run).await;
        }
        run.memory.contested &= !run.observed.failures.is_empty();
        Some(plan)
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
    /// `applied` are the children of the round before.
    async fn apply_all(&self, plan: &Plan, applied: &[(Kind, Value)], run: &mut Run<'_>) -> Option<bool> {
        let mut changed = false;
        for map in &plan.config_maps {
            if run.settled.insert(map.object.name().to_owned()) {
                let outcome = self.apply_config_map(map).await.map(|()| None);
                changed |= run.note((Kind::ConfigMap, map.object.name().to_owned()), outcome)?;
            }
        }
        for (kind, wanted) in plan.children.iter().filter(|child| !applied.contains(child)) {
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
}

impl<'a> Run<'a> {
    pub(super) fn new(memory: &'a mut Memory, observed: Observed) -> Run<'a> {
        Run { memory, observed, settled: BTreeSet::new(), next: Next::Rest }
    }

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
