//! Which templates are held, and when each is released.

use super::exceptions;
use crate::{
    json::Json,
    object::{Kind, keys, names, reasons},
    plan::{
        child_kinds::{ChildKind, Purpose},
        drift::{self, Rewrites, TemplateUpdate},
        observed::Observed,
        wanted::Plan,
    },
};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};

/// The pod templates and autoscaler behaviours of one parent that stay as another manager or
/// version made them.
#[derive(Debug, Default, PartialEq)]
pub struct Holds {
    /// The fingerprint of what usher rendered when each hold began, by the name of the workload.
    pub(super) renders: BTreeMap<String, String>,
    /// The workloads whose new template is waiting to be written. They keep their fingerprints, in
    /// case the change is reverted. A later version of usher does not hold these workloads.
    pub(super) due: BTreeSet<String>,
    /// The fingerprints of the autoscalers whose behaviour is held, by name.
    pub(super) behaviors: BTreeMap<String, String>,
    pub(super) made_by: MadeBy,
    /// When KServe's manager last wrote the status, so that each such write is noticed once.
    pub(super) taken_over: Option<String>,
}

/// Who made a parent's live pod templates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum MadeBy {
    /// This version of usher made the templates, or else they are held already.
    #[default]
    ThisVersion,
    /// Another manager, or another version of usher, made the templates.
    Another,
    /// The parent has no status that could say who made the templates. A template that usher has
    /// written counts as made by this version.
    Unrecorded,
    /// The status cannot say who made the templates, as in ModelMesh mode. A template counts as
    /// another manager's only if KServe has written it since usher did.
    Either,
}

/// The reasons of temporary obstacles, which clear up without any change to the parent, its runtime
/// or the config.
const PASSING: [&str; 2] = [reasons::CLUSTER_UNREADABLE, reasons::SERVICE_NOT_READY];

/// A workload that a plan wants.
#[derive(Clone, Copy)]
struct Workload<'a> {
    kind: Kind,
    wanted: &'a Value,
    live: Option<&'a Value>,
}

impl Holds {
    /// Whether another manager or version wrote the stored status, so that its `observedGeneration`
    /// tells nothing.
    pub fn is_first_sight(&self) -> bool {
        self.made_by == MadeBy::Another
    }

    /// Returns whether a child's pod template is kept as it runs, or follows the plan.
    pub fn template(&self, kind: Kind, name: &str) -> TemplateUpdate {
        if is_workload(kind) && self.renders.contains_key(name) && !self.due.contains(name) {
            TemplateUpdate::Keep
        } else {
            TemplateUpdate::Follow
        }
    }

    /// Decides which templates to hold and which to release for a new plan, before any of that plan
    /// is written.
    pub fn review(&mut self, plan: &Plan, observed: &Observed, rewrites: &Rewrites) {
        let waited = std::mem::take(&mut self.due);
        if self.made_by == MadeBy::ThisVersion && self.renders.is_empty() {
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
                let is_new = !waited.contains(name) && self.is_inherited(one);
                let old = before.remove(name);
                let noted = if is_new { Some(render.clone()) } else { old };
                if let Some(noted) = noted
                    && one.differs(rewrites)
                {
                    self.due
                        .extend((!may_hold || noted != render).then(|| name.to_owned()));
                    self.renders.insert(name.to_owned(), noted);
                }
            }
        }
        // Nothing was rendered for the workloads that the plan leaves alone, so their holds stay.
        before.retain(|name, _| left_alone(plan, observed).any(|held| held == name));
        self.renders.extend(before);

        let obstacle = plan.obstacle.as_ref();
        if self.made_by == MadeBy::Either
            || !obstacle.is_some_and(|obstacle| PASSING.contains(&obstacle.reason))
        {
            self.made_by = MadeBy::ThisVersion;
        }
    }

    /// Adds to `due` each workload whose pods a plan would restart. Call it while the plan's
    /// restarts wait for their turn.
    pub fn note_waiting(&mut self, plan: &Plan, observed: &Observed, rewrites: &Rewrites) {
        for one in groups(plan, observed).into_iter().flatten() {
            let name = one.wanted.name();
            if !self.renders.contains_key(name) && one.differs(rewrites) {
                self.due.insert(name.to_owned());
            }
        }
    }

    /// Ends the hold on a child that usher has just created.
    pub fn forget(&mut self, kind: Kind, name: &str) {
        if is_workload(kind) {
            self.renders.remove(name);
        }
    }

    fn is_inherited(&self, workload: &Workload<'_>) -> bool {
        match (self.made_by, workload.live) {
            (MadeBy::ThisVersion, _) | (MadeBy::Unrecorded | MadeBy::Either, None) => false,
            // The workload may exist all the same, since its watch may be late.
            (MadeBy::Another, None) => true,
            (MadeBy::Unrecorded, Some(live)) if drift::is_claimed(live) => false,
            (MadeBy::Either, Some(live)) if !drift::was_given_back(live, workload.wanted) => false,
            (_, Some(live)) => !exceptions::is_outdated(live, workload.wanted),
        }
    }
}

impl Workload<'_> {
    /// Whether writing the wanted workload would restart its pods. A workload that is not seen yet
    /// counts, since it may still turn out to differ.
    fn differs(&self, rewrites: &Rewrites) -> bool {
        self.live.is_none_or(|live| {
            let changed = rewrites.change(self.kind, live, self.wanted, TemplateUpdate::Follow);
            changed.is_some_and(|changed| drift::restarts_pods(self.kind, live, &changed))
        })
    }
}

pub(super) fn is_workload(kind: Kind) -> bool {
    ChildKind::of(kind).purpose == Purpose::Workload
}

/// Returns the names of the live workloads that a plan neither writes nor prunes.
pub(super) fn left_alone<'a>(
    plan: &'a Plan,
    observed: &Observed,
) -> impl Iterator<Item = &'a String> {
    let held = plan.held.iter();
    let live = held.filter(|id| is_workload(id.0) && observed.children.contains_key(id));
    live.map(|(_, name)| name)
}

/// Returns the wanted workloads in the groups that are released together. A head and its workers
/// can only run together, and any other workload is alone in its group.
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
        let template = ChildKind::of(one.kind).template_of(one.wanted);
        hash.update(drift::essence(template).to_string());
    }
    names::short_hash(&hash.finalize(), 8)
}
