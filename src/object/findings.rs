//! Findings: the refusals and warnings about an object, each with the path of its field.

use super::{
    path::FieldPath,
    rule::{Class, Rule, RuleId},
};
use crate::text::redact_uris;
use std::fmt;

/// The most findings that are kept of each severity. This is more than anyone reads, and bounds the
/// size of an answer.
pub const MOST_FINDINGS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Refusal,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: RuleId,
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
pub struct Findings(Vec<Finding>);

impl Findings {
    /// Adds a finding with the severity that its rule has for a new object.
    pub fn report(&mut self, rule: Rule, path: FieldPath, message: impl Into<String>) {
        let severity = match rule.class {
            Class::Refusal | Class::Ratcheted => Severity::Refusal,
            Class::Warning => Severity::Warning,
        };
        self.add(Finding {
            rule: rule.id,
            severity,
            path,
            message: message.into(),
        });
    }

    /// Adds a finding, unless any rule has said the same of that field already.
    pub fn add(&mut self, mut new: Finding) {
        new.message = redact_uris(&new.message).into_owned();
        let is_repeated = |old: &Finding| {
            (old.severity, &old.path, &old.message) == (new.severity, &new.path, &new.message)
        };
        if self.has_room_for(new.severity) && !self.iter().any(is_repeated) {
            self.0.push(new);
        }
    }

    /// Whether another finding of this severity fits. Each severity has its own allowance, so that
    /// no number of warnings can crowd out a refusal.
    pub(crate) fn has_room_for(&self, severity: Severity) -> bool {
        self.of(severity).count() < MOST_FINDINGS
    }

    /// Refuses a field, in place of the warnings that it has drawn so far.
    pub fn escalate(&mut self, rule: RuleId, path: FieldPath, message: String) {
        self.0
            .retain(|finding| finding.path != path || finding.severity == Severity::Refusal);
        self.add(Finding {
            rule,
            severity: Severity::Refusal,
            path,
            message,
        });
    }

    pub fn append(&mut self, other: Findings) {
        other.0.into_iter().for_each(|finding| self.add(finding));
    }

    /// Appends the findings of `other`, except those about a field that is refused already, or
    /// about a part of such a field. They would only repeat the refusal in other words.
    pub(crate) fn append_unless_refused(&mut self, mut other: Findings) {
        other.0.retain(|new| {
            !self
                .of(Severity::Refusal)
                .any(|old| new.path.is_within(&old.path))
        });
        self.append(other);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter()
    }

    pub fn of(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.iter()
            .filter(move |finding| finding.severity == severity)
    }

    pub fn refuses(&self) -> bool {
        self.of(Severity::Refusal).next().is_some()
    }
}
