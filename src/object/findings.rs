//! What is wrong or doubtful in an object, each with the path of its field.

use super::path::FieldPath;
use std::fmt;

/// More than anyone reads, and a bound on the size of an answer.
const MOST_FINDINGS: usize = 200;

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
pub struct Findings(Vec<Finding>);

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
        // Each severity has its own allowance, so that no number of warnings can crowd out a
        // refusal.
        if self.of(finding.severity).count() < MOST_FINDINGS && !self.0.contains(&finding) {
            self.0.push(finding);
        }
    }

    /// Refuses for something that may have been a warning so far.
    pub fn escalate(&mut self, path: FieldPath, message: String) {
        self.0
            .retain(|finding| finding.path != path || finding.severity == Severity::Refusal);
        self.deny(path, message);
    }

    pub fn append(&mut self, other: Findings) {
        other.0.into_iter().for_each(|finding| self.add(finding));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter()
    }

    pub fn of(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.0
            .iter()
            .filter(move |finding| finding.severity == severity)
    }

    pub fn refuses(&self) -> bool {
        self.of(Severity::Refusal).next().is_some()
    }
}
