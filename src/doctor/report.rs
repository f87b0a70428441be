//! What the checks have found.

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    Warn,
    Fail,
}

#[derive(Serialize)]
pub struct Check {
    pub check: &'static str,
    pub status: Outcome,
    pub message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub fix: String,
}

#[derive(Default)]
pub struct Report(pub Vec<Check>);

impl Report {
    pub fn note(
        &mut self,
        check: &'static str,
        status: Outcome,
        message: String,
        fix: impl Into<String>,
    ) {
        self.0.push(Check {
            check,
            status,
            message,
            fix: fix.into(),
        });
    }

    /// Reports that a check passed, unless the report already has an entry for that check.
    pub fn conclude(&mut self, check: &'static str, message: String) {
        if self.0.iter().all(|earlier| earlier.check != check) {
            self.note(check, Outcome::Ok, message, "");
        }
    }
}
