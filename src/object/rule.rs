//! A rule: the name under which findings are reported, and how strict it is.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The fault is refused, as KServe or the API server would refuse it too.
    Refusal,
    /// The fault is refused, though KServe admits it and then cannot run the object. A stored
    /// object may have the fault, so an update that keeps it is only warned.
    Ratcheted,
    Warning,
}

/// The name of a rule. Programs match on it, so it never changes.
pub type RuleId = &'static str;

/// A named rule, with its strictness and its check. If the check is `()`, other code reports the
/// rule's findings in the course of its own work, such as reading a file.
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

    /// Returns this rule with another check, so that several kinds can each check it in their own
    /// way.
    pub const fn checked_by<Other>(&self, check: Other) -> Rule<Other> {
        Rule {
            id: self.id,
            class: self.class,
            summary: self.summary,
            check,
        }
    }
}

/// Returns the rules without their checks, so that the rules of all kinds fit one list.
pub fn described<Check>(rules: &[Rule<Check>]) -> Vec<Rule> {
    rules.iter().map(|rule| rule.checked_by(())).collect()
}
