//! Runs a table of rules over an object.

use super::{
    report::{Report, Sink},
    request::Request,
};
use crate::object::{Findings, Rule};
use serde_json::Value;
use std::{cell::LazyCell, collections::HashSet};

/// The input of every check in one table of rules: the object, and any values that are derived from
/// it once so that the checks can share them.
pub trait Subject: Sized {
    fn object(&self) -> &Value;

    /// Returns the subject for the stored version of the object, on an update. It is asked for only
    /// when a ratcheted rule finds a fault.
    fn stored(&self) -> Option<Self> {
        None
    }
}

impl Subject for Request<'_> {
    fn object(&self) -> &Value {
        self.object
    }

    fn stored(&self) -> Option<Self> {
        Some(Request {
            object: self.old?,
            old: None,
            ..*self
        })
    }
}

/// The check of a rule that needs only the request.
pub type RequestCheck = fn(&Request<'_>, &mut Report<'_>);

pub fn apply<S: Subject>(
    rules: &[Rule<impl Fn(&S, &mut Report<'_>)>],
    subject: &S,
    findings: &mut Findings,
) {
    let stored = LazyCell::new(|| subject.stored());
    for rule in rules {
        let inherited = LazyCell::new(|| {
            let mut identities = HashSet::new();
            if let Some(stored) = &*stored {
                run(rule, stored, Sink::Identities(&mut identities));
            }
            identities
        });
        let is_inherited = &|identity| inherited.contains(&identity);
        run(
            rule,
            subject,
            Sink::Findings {
                findings,
                is_inherited,
            },
        );
    }
}

fn run<'a, S: Subject>(rule: &Rule<impl Fn(&S, &mut Report<'_>)>, subject: &'a S, sink: Sink<'a>) {
    let mut report = Report::new(rule.checked_by(()), subject.object(), sink);
    (rule.check)(subject, &mut report);
}
