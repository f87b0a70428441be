//! Which templates are held, and when each is released.

use super::exceptions;
use crate::{
    json::Json,
    object::{Kind, keys, names, reasons, view::Deployment},
    plan::{
        child_kinds::{ChildKind, Purpose},
        drift::{self, Rewrites, Template},
        observed::Observed,
        wanted::Plan,
    },
};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// What is held of one parent.
#[derive(Debug, Default, PartialEq)]
pub struct Holds {
    /// The fingerprints, by the name of the workload.
    pub(super) renders: BTreeMap<String, String>,
    pub(super) sight: Sight,
    /// When KServe's manager last wrote the status, so that each such write is noticed once.
    pub(super) taken_over: Option<String>,
}

/// Whose work the live templates are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Sight {
    /// This version's, or else they are held already.
    #[default]
    Known,
    /// Another manager's, or another version's.
    First,
    /// No status tells. Those that usher has written are taken for this version's.
    Blank,
}

/// Obstacles that end with no change to the service, its runtime or the config.
const PASSING: [&str; 2] = [reasons::CLUSTER_UNREADABLE, reasons::SERVICE_NOT_READY];

/// A workload that a plan wants.
#[derive(Clone, Copy)]
struct Workload<'a> {
    kind: Kind,
    wanted: &'a Value,
    live: Option<&'a Value>,
}

impl Holds {
    /// Whether the stored status is another's, so that its `observedGeneration` tells nothing.
    pub fn is_first_sight(&self) -> bool {
        self.sight == Sight::First
    }

    pub fn template(&self, kind: Kind, name: &str) -> Template {
        match is_workload(kind) && self.renders.contains_key(name) {
            true => Template::Keep,
            false => Template::Follow,
        }
    }

    /// Holds and releases by a new plan, before any of that is written.
    pub fn review(&mut self, plan: &Plan, observed: &Observed, rewrites: &Rewrites) {
        if self.sight == Sight::Known && self.renders.is_empty() {
            return;
        }
        let mut before = std::mem::take(&mut self.renders);
        for group in groups(plan, observed) {
            let render = fingerprint(&group);
            let is_broken = |one: &Workload<'_>| {
                let live = one.live;
                live.is_some_and(|live| {
                    exceptions::is_broken(one.kind, live, one.wanted, plan, observed)
                })
            };
            let may_hold = !group.iter().any(is_broken);
            for one in &group {
                let name = one.wanted.name();
                let is_unchanged = before.remove(name).is_some_and(|old| old == render);
                if may_hold && (is_unchanged || self.is_inherited(one)) && one.differs(rewrites) {
                    self.renders.insert(name.to_owned(), render.clone());
                }
            }
        }
        // Nothing was rendered for these, so nothing has changed for them.
        before.retain(|name, _| left_alone(plan, observed).any(|held| held == name));
        self.renders.extend(before);

        let obstacle = plan.obstacle.as_ref();
        if !obstacle.is_some_and(|obstacle| PASSING.contains(&obstacle.reason)) {
            self.sight = Sight::Known;
        }
    }

    fn is_inherited(&self, workload: &Workload<'_>) -> bool {
        match (self.sight, workload.live) {
            (Sight::Known, _) | (Sight::Blank, None) => false,
            // Its watch may be late.
            (Sight::First, None) => true,
            (Sight::Blank, Some(live)) if drift::is_claimed(live) => false,
            (Sight::First | Sight::Blank, Some(live)) => {
                !exceptions::is_outdated(live, workload.wanted)
            }
        }
    }
}

impl Workload<'_> {
    /// One that is not there yet may still turn out to.
    fn differs(&self, rewrites: &Rewrites) -> bool {
        self.live.is_none_or(|live| {
            let changed = rewrites.change(self.kind, live, self.wanted, Template::Follow);
            changed.is_some_and(|changed| drift::restarts_pods(self.kind, live, &changed))
        })
    }
}

pub(super) fn is_workload(kind: Kind) -> bool {
    ChildKind::of(kind).purpose == Purpose::Workload
}

/// The names of the live workloads that a plan neither writes nor prunes.
pub(super) fn left_alone<'a>(
    plan: &'a Plan,
    observed: &Observed,
) -> impl Iterator<Item = &'a String> {
    let held = plan.held.iter();
    let live = held.filter(|id| is_workload(id.0) && observed.children.contains_key(id));
    live.map(|(_, name)| name)
}

/// A head and its workers can only run together. Any other workload is alone in its group.
fn groups<'a>(plan: &'a Plan, observed: &'a Observed) -> Vec<Vec<Workload<'a>>> {
    let children = plan.children.iter().filter(|(kind, _)| is_workload(*kind));
    let all = children.map(|(kind, wanted)| Workload {
        kind: *kind,
        wanted,
        live: observed.get(*kind, wanted.name()),
    });
    let (nodes, others): (Vec<_>, Vec<_>) =
        all.partition(|one| one.wanted.label(keys::GENERATION).is_some());
    let singles = others.into_iter().map(|one| vec![one]);
    singles.chain([nodes]).collect()
}

fn fingerprint(group: &[Workload<'_>]) -> String {
    let mut hash = Sha256::new();
    for one in group {
        let template = Deployment::of(one.wanted).spec().template();
        hash.update(drift::essence(template.json()).to_string());
    }
    names::short_hash(&hash.finalize(), 8)
}
