//! The report to which a rule's check adds the faults that it finds. The rule's class, not the
//! check, decides whether a fault is a refusal or a warning.

use crate::object::{
    FieldPath, Finding, Findings, Obstacle, Rule, Severity, findings::MOST_FINDINGS, reasons,
    rule::Class, view::View,
};
use serde_json::Value;
use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
};

/// A field of the object under review: a view of it, or its path.
pub trait At {
    fn path_within(self, object: &Value) -> FieldPath;
}

impl At for FieldPath {
    fn path_within(self, _: &Value) -> FieldPath {
        self
    }
}

impl<'a, V: View<'a>> At for V {
    fn path_within(self, object: &Value) -> FieldPath {
        self.node().path_within(object)
    }
}

/// A hash that identifies one fault of a rule, so that the same fault can be recognized in the
/// stored and the new version of an object.
pub type Identity = u64;

pub struct Report<'a> {
    rule: Rule,
    object: &'a Value,
    sink: Sink<'a>,
    /// How many paths have been looked up. Each takes a walk of the object, so the count is
    /// limited.
    placed: usize,
}

pub enum Sink<'a> {
    Findings {
        findings: &'a mut Findings,
        /// Whether the stored object has this fault too.
        is_inherited: &'a dyn Fn(Identity) -> bool,
    },
    /// Collects only the identities of the ratcheted faults, when the stored object is checked.
    Identities(&'a mut HashSet<Identity>),
}

impl<'a> Report<'a> {
    pub fn new(rule: Rule, object: &'a Value, sink: Sink<'a>) -> Report<'a> {
        Report {
            rule,
            object,
            sink,
            placed: 0,
        }
    }

    /// Reports a fault, as a refusal or a warning by the rule's class. The message says what is
    /// wrong with the field, and how to fix it.
    pub fn add(&mut self, at: impl At, message: impl Into<String>) {
        match self.rule.class {
            Class::Refusal => self.keep(Severity::Refusal, at, message),
            Class::Warning => self.keep(Severity::Warning, at, message),
            Class::Ratcheted if self.placed < MOST_FINDINGS => {
                self.placed += 1;
                let path = at.path_within(self.object);
                let message = message.into();
                self.add_ratcheted(identify((&path, &message)), path, message);
            }
            Class::Ratcheted => {}
        }
    }

    /// Reports a ratcheted fault under an identity of the caller's choice. Use it where an edit may
    /// change the path or the message, yet leave the fault as it is.
    pub fn add_as(&mut self, identity: impl Hash, at: impl At, message: impl Into<String>) {
        self.add_ratcheted(identify(identity), at, message);
    }

    /// Reports a warning whatever the rule's class, for a case that the check knows to be
    /// tolerable.
    pub fn tolerate(&mut self, at: impl At, message: impl Into<String>) {
        self.keep(Severity::Warning, at, message);
    }

    /// Reports an obstacle as a fault, unless the obstacle is only that usher could not read
    /// something from the cluster.
    pub fn obstacle(&mut self, obstacle: &Obstacle) {
        if obstacle.reason != reasons::CLUSTER_UNREADABLE {
            self.add(obstacle.path.clone(), &obstacle.message);
        }
    }

    fn add_ratcheted(&mut self, identity: Identity, at: impl At, message: impl Into<String>) {
        match &mut self.sink {
            Sink::Identities(all) => drop(all.insert(identity)),
            Sink::Findings { is_inherited, .. } if is_inherited(identity) => {
                self.keep(Severity::Warning, at, message)
            }
            Sink::Findings { .. } => self.keep(Severity::Refusal, at, message),
        }
    }

    fn keep(&mut self, severity: Severity, at: impl At, message: impl Into<String>) {
        if let Sink::Findings { findings, .. } = &mut self.sink
            && findings.has_room_for(severity)
        {
            let finding = Finding {
                rule: self.rule.id,
                severity,
                path: at.path_within(self.object),
                message: message.into(),
            };
            findings.add(finding);
        }
    }
}

fn identify(fault: impl Hash) -> Identity {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(fault)
}
