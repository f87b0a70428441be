//! A rule: the name under which findings are reported, and how strict it is.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// What KServe, or the API server, refuses too.
    Refusal,
    /// What KServe admits and then cannot run. A stored object may have the fault, so an update
    /// that keeps it is only warned.
    Ratcheted,
    Warning,
}

/// The name of a rule. Programs match on it, so it never changes.
pub type RuleId = &'static str;

/// One with no check is reported by code that has more to do, such as reading a file.
#[derive(Clone, Copy, Debug)]
pub struct Rule<Check = ()> {
    pub id: RuleId,
    pub class: Class,
    pub summary: &'static str,
    pub check: Check,
}

impl<Check> Rule<Check> {
    pub const fn refusal(id: &'static str, summary: &'static str, check: Check) -> Self {
        Rule {
            id,
            class: Class::Refusal,
            summary,
            check,
        }
    }

    pub const fn ratcheted(id: &'static str, summary: &'static str, check: Check) -> Self {
        Rule {
            id,
            class: Class::Ratcheted,
            summary,
            check,
        }
    }

    pub const fn warning(id: &'static str, summary: &'static str, check: Check) -> Self {
        Rule {
            id,
            class: Class::Warning,
            summary,
            check,
        }
    }

    /// For a rule that several kinds have, each with its own way to check it.
    pub const fn checked_by<Other>(&self, check: Other) -> Rule<Other> {
        Rule {
            id: self.id,
            class: self.class,
            summary: self.summary,
            check,
        }
    }
}

/// Some rules without their checks, so that those of all kinds fit one list.
pub fn described<Check>(rules: &[Rule<Check>]) -> Vec<Rule> {
    rules.iter().map(|rule| rule.checked_by(())).collect()
}
