//! Records holds in a parent's status, and reads them back. No child gets a label or an annotation
//! for a hold, since that could restart its pods.

use super::holds::{Holds, MadeBy, is_workload, left_alone};
use crate::{
    json::Json,
    object::{
        Mode, ParentKind, reasons,
        view::{Object, Status},
    },
    plan::{
        conditions::{Conditions, State, Verdict},
        drift::{TemplateUpdate, Writer},
        observed::Observed,
        wanted::Plan,
    },
};
use serde_json::Value;
use std::collections::BTreeSet;

const VERSION: &str = env!("CARGO_PKG_VERSION");

const CONDITION: &str = "TemplateHeld";
const BEHAVIOR_CONDITION: &str = "BehaviorHeld";
// These are keys, or prefixes of keys, in `status.annotations`.
pub const SEEN_BY: &str = "kserve-usher/version";
const TAKEN_OVER: &str = "kserve-usher/taken-over";
const HELD: &str = "kserve-usher/held.";
const HELD_BEHAVIOR: &str = "kserve-usher/held-behavior.";
const DUE: &str = "kserve-usher/due";

/// Returns the names of the workloads whose templates a parent's status says are held.
pub fn held_in(parent: &Value) -> impl Iterator<Item = &str> {
    let status = Object::of(parent).status();
    let holds_any = status.condition(CONDITION).is_some();
    let names = renders(status, HELD).map(|(name, _)| name);
    names.filter(move |name| holds_any && due(status).all(|due| due != *name))
}

fn due(status: Status<'_>) -> impl Iterator<Item = &str> {
    status.annotations().get(DUE).text().split_terminator(',')
}

fn renders<'a>(status: Status<'a>, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let all = status.annotations().iter();
    all.filter_map(move |(key, render)| Some((key.strip_prefix(prefix)?, render.text())))
}

impl Holds {
    /// Reads the holds from a parent's status, and works out who made its templates. `writer` is
    /// the last to have written that status.
    pub fn recall(parent: &Value, writer: &Writer) -> Holds {
        let stored = Object::of(parent);
        let marks = stored.status().annotations();
        let noticed = marks.get(TAKEN_OVER).get();
        let by_kserve = match writer {
            Writer::KServe(time) => Some(&**time),
            Writer::Usher | Writer::Unknown => None,
        };
        // ModelMesh's controller writes under the same name, and at any time.
        let is_shared = Mode::recorded(parent) == Some(Mode::ModelMesh);
        let by_kserve = if is_shared { None } else { by_kserve };
        let is_taken_over = by_kserve.is_some() && by_kserve != noticed;
        let is_ushers = *writer == Writer::Usher || by_kserve.is_some();
        let is_edited =
            ParentKind::of(parent).is_some_and(|it| it.tells_generation) && stored.is_unseen();
        let made_by = if is_edited {
            MadeBy::ThisVersion
        } else if is_taken_over {
            MadeBy::Another
        } else if marks.get(SEEN_BY) == VERSION && is_shared {
            MadeBy::Either
        } else if marks.get(SEEN_BY) == VERSION {
            MadeBy::ThisVersion
        } else if stored.status().is_missing() {
            MadeBy::Unrecorded
        } else if is_ushers && stored.is_unseen() {
            // An edit is waiting, and must not be lost in a hold.
            MadeBy::ThisVersion
        } else {
            MadeBy::Another
        };
        let mut waiting = BTreeSet::new();
        if !is_taken_over {
            waiting.extend(due(stored.status()).map(str::to_owned));
        }
        let own = |(name, render): (&str, &str)| (name.to_owned(), render.to_owned());
        Holds {
            renders: renders(stored.status(), HELD).map(own).collect(),
            behaviors: renders(stored.status(), HELD_BEHAVIOR).map(own).collect(),
            due: waiting,
            made_by,
            taken_over: by_kserve.or(noticed).map(str::to_owned),
        }
    }

    /// Returns the names of the live workloads whose templates are held.
    pub fn names<'a>(&self, observed: &'a Observed) -> Vec<&'a str> {
        let live = observed.children.keys();
        let held = live.filter(|(kind, name)| self.template(*kind, name) == TemplateUpdate::Keep);
        held.map(|(_, name)| name.as_str()).collect()
    }

    /// Writes the holds and their conditions into the status of `plan`, which must be the plan that
    /// was reviewed last.
    pub fn store(&self, plan: &mut Plan, parent: &Value, observed: &Observed) {
        let has_workloads = plan.children.iter().any(|(kind, _)| is_workload(*kind))
            || left_alone(plan, observed).next().is_some();
        let status = &mut plan.status;
        let before = status.unset("annotations").unwrap_or_default();
        let is_own = |key: &str| {
            key.starts_with(HELD)
                || key.starts_with(HELD_BEHAVIOR)
                || [SEEN_BY, TAKEN_OVER, DUE].contains(&key)
        };
        for (key, value) in before.entries().filter(|(key, _)| !is_own(key)) {
            status.at("annotations").set(key, value.clone());
        }
        // The status of a parent with no pods of its own may be another controller's to write.
        if has_workloads {
            let version = (self.made_by == MadeBy::ThisVersion).then_some(VERSION);
            for (key, value) in [(SEEN_BY, version), (TAKEN_OVER, self.taken_over.as_deref())] {
                if let Some(value) = value {
                    status.at("annotations").set(key, value);
                }
            }
        }
        for (prefix, all) in [(HELD, &self.renders), (HELD_BEHAVIOR, &self.behaviors)] {
            for (name, render) in all {
                let key = format!("{prefix}{name}");
                status.at("annotations").set(&key, render.as_str());
            }
        }
        if !self.due.is_empty() {
            let names = Vec::from_iter(self.due.iter().map(String::as_str));
            status.at("annotations").set(DUE, names.join(","));
        }
        let pods = self.names(observed).join(", ");
        let message = (!pods.is_empty()).then(|| {
            format!(
                "The pods of {pods} run as another manager or version made them, until the next \
             change that reaches them; usher diff --released shows what differs"
            )
        });
        tell(CONDITION, message, status, parent, &observed.now);
        let scalers = Vec::from_iter(self.behaviors.keys().map(String::as_str)).join(", ");
        let message = (!scalers.is_empty()).then(|| {
            format!(
                "The autoscaler of {scalers} keeps the behavior that it had, until the next change \
             that reaches it; usher diff --released shows what differs"
            )
        });
        tell(BEHAVIOR_CONDITION, message, status, parent, &observed.now);
    }
}

/// Sets a condition in a status, or removes it if there is no message.
fn tell(
    condition: &'static str,
    message: Option<String>,
    status: &mut Value,
    parent: &Value,
    now: &str,
) {
    if Status::of(status).condition(condition).is_some() {
        let all = status.list("conditions");
        all.retain(|one| one["type"] != condition);
    }
    let Some(message) = message else { return };
    let mut conditions = Conditions::stored(status);
    let verdict = Verdict::new(State::True, reasons::MADE_BY_ANOTHER_VERSION, &message);
    conditions.set(condition, verdict);
    // The stored condition is put back first, so that the new one keeps its transition time.
    let earlier = Object::of(parent).status().condition(condition);
    let all = status.list("conditions");
    all.extend(earlier.map(|condition| condition.json().clone()));
    conditions.write(status, now);
}
