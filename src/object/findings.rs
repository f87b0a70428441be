//! What is wrong or doubtful in an object, each with the path of its field.

use super::{
    path::FieldPath,
    rule::{Class, Rule},
};
use crate::text::redact_uris;
use std::fmt;

/// More than anyone reads, and a bound on the size of an answer.
pub const MOST_FINDINGS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Refusal,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    pub path: FieldPath,
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings(Vec<(RuleId, Finding)>);

/// Empty for a finding that a program outside this crate added.
pub(crate) type RuleId = &'static str;

impl Findings {
    pub fn deny(&mut self, path: FieldPath, message: impl Into<String>) {
        self.add(Finding {
            severity: Severity::Refusal,
            path,
            message: message.into(),
        });
    }

    pub fn warn(&mut self, path: FieldPath, message: impl Into<String>) {
        self.add(Finding {
            severity: Severity::Warning,
            path,
            message: message.into(),
        });
    }

    pub fn add(&mut self, finding: Finding) {
        self.add_as("", finding);
    }

    pub(crate) fn report(&mut self, rule: Rule, path: FieldPath, message: impl Into<String>) {
        let severity = match rule.class {
            Class::Refusal | Class::Ratcheted => Severity::Refusal,
            Class::Warning => Severity::Warning,
        };
        self.add_as(
            rule.id,
            Finding {
                severity,
                path,
                message: message.into(),
            },
        );
    }

    pub(crate) fn add_as(&mut self, rule: RuleId, mut finding: Finding) {
        finding.message = redact_uris(&finding.message).into_owned();
        if self.has_room_for(finding.severity) && self.iter().all(|known| *known != finding) {
            self.0.push((rule, finding));
        }
    }

    /// Each severity has its own allowance, so that no number of warnings can crowd out a refusal.
    pub(crate) fn has_room_for(&self, severity: Severity) -> bool {
        self.of(severity).count() < MOST_FINDINGS
    }

    pub(crate) fn by_rule(&self) -> impl Iterator<Item = (RuleId, &Finding)> {
        self.0.iter().map(|(rule, finding)| (*rule, finding))
    }

    /// Refuses for something that may have been a warning so far.
    pub fn escalate(&mut self, path: FieldPath, message: String) {
        self.0
            .retain(|(_, finding)| finding.path != path || finding.severity == Severity::Refusal);
        self.deny(path, message);
    }

    pub fn append(&mut self, other: Findings) {
        for (rule, finding) in other.0 {
            self.add_as(rule, finding);
        }
    }

    /// Leaves out what is said of a field that is refused already, or of a part of that. It would
    /// only be the same in other words.
    pub(crate) fn append_unless_refused(&mut self, mut other: Findings) {
        other.0.retain(|(_, new)| {
            !self
                .of(Severity::Refusal)
                .any(|old| new.path.is_within(&old.path))
        });
        self.append(other);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter().map(|(_, finding)| finding)
    }

    pub fn of(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.iter()
            .filter(move |finding| finding.severity == severity)
    }

    pub fn refuses(&self) -> bool {
        self.of(Severity::Refusal).next().is_some()
    }
}
