//! Refusals that spare the objects which were stored before them.

use super::request::Request;
use crate::object::{FieldPath, Finding, Findings, Severity};
use serde_json::Value;
use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
};

/// Faults that KServe admits, so that stored objects may have them. Each has an identity that
/// survives unrelated edits.
#[derive(Default)]
pub struct Ratchet(pub Vec<(u64, Finding)>);

impl Ratchet {
    pub fn deny(&mut self, identity: impl Hash, path: FieldPath, message: impl Into<String>) {
        let identity = BuildHasherDefault::<DefaultHasher>::default().hash_one(identity);
        self.0.push((
            identity,
            Finding {
                severity: Severity::Refusal,
                path,
                message: message.into(),
            },
        ));
    }

    /// Refuses what `rules` find in the object, but only warns of what they find in the old one
    /// too.
    pub fn run(request: Request<'_>, rules: impl Fn(&Value, &mut Ratchet), out: &mut Findings) {
        let mut now = Ratchet::default();
        let mut before = Ratchet::default();
        rules(request.object, &mut now);
        if let Some(old) = request.old.filter(|_| !now.0.is_empty()) {
            rules(old, &mut before);
        }
        let inherited: HashSet<_> = before.0.iter().map(|(identity, _)| identity).collect();
        for (identity, finding) in now.0 {
            out.add(if inherited.contains(&identity) {
                Finding {
                    severity: Severity::Warning,
                    ..finding
                }
            } else {
                finding
            });
        }
    }
}
