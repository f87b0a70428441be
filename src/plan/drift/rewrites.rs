//! Differences that writing did not remove, because the API server or another tool's hook puts them
//! back.
//!
//! Such a hook may change the pod template at each write, so that every further write would restart
//! the pods. Fingerprints of the differences are kept in the parent's status, so that usher does
//! not write again after its own restart either.

use super::change::{TemplateUpdate, changed};
use crate::{
    json::Json,
    object::{Kind, names},
    plan::observed::Observed,
};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// The prefix of the keys in `status.annotations`. A child's resource and name follow it.
const PREFIX: &str = "kserve-usher/rewritten/";

/// The fingerprint, for each child, of the last difference that writing the child did not remove.
#[derive(Default, PartialEq)]
pub struct Rewrites(BTreeMap<String, String>);

fn key(kind: Kind, name: &str) -> String {
    format!("{PREFIX}{}/{name}", kind.resource())
}

/// Returns a hash of what a write would change: each place, with its value before and after. What
/// others do to the rest of the child leaves the hash the same.
fn fingerprint(live: &Value, changed: &Value) -> String {
    let both_ways = [
        json_patch::diff(live, changed),
        json_patch::diff(changed, live),
    ];
    names::short_hash(
        &Sha256::digest(serde_json::to_vec(&both_ways).unwrap_or_default()),
        8,
    )
}

impl Rewrites {
    /// Adds the fingerprints that a status records, for the children that have none yet.
    pub fn recall(&mut self, status: &Value) {
        for (key, fingerprint) in status["annotations"]
            .entries()
            .filter(|(key, _)| key.starts_with(PREFIX))
        {
            self.0
                .entry(key.to_owned())
                .or_insert_with(|| fingerprint.text().to_owned());
        }
    }

    /// Returns the child as it should be written, or `None` if nothing differs, or if writing is
    /// known not to remove the difference.
    pub fn change(
        &self,
        kind: Kind,
        live: &Value,
        wanted: &Value,
        template: TemplateUpdate,
    ) -> Option<Value> {
        let changed = changed(kind, live, wanted, template)?;
        let is_futile = self
            .0
            .get(&key(kind, wanted.name()))
            .is_some_and(|known| *known == fingerprint(live, &changed));
        (!is_futile).then_some(changed)
    }

    /// Notes the difference that remains in `stored`, the API server's answer to a write, or that
    /// none remains.
    pub fn learn(&mut self, kind: Kind, stored: &Value, wanted: &Value, template: TemplateUpdate) {
        let key = key(kind, wanted.name());
        match changed(kind, stored, wanted, template) {
            Some(changed) => self.0.insert(key, fingerprint(stored, &changed)),
            None => self.0.remove(&key),
        };
    }

    /// Forgets the children that are gone, and writes the other fingerprints into a status.
    pub fn store(&mut self, status: &mut Value, observed: &Observed) {
        self.0.retain(|known, _| {
            observed
                .children
                .keys()
                .any(|(kind, name)| key(*kind, name) == *known)
        });
        let before = status.unset("annotations").unwrap_or_default();
        for (key, value) in before.entries().filter(|(key, _)| !key.starts_with(PREFIX)) {
            status.at("annotations").set(key, value.clone());
        }
        for (key, fingerprint) in &self.0 {
            status.at("annotations").set(key, fingerprint.as_str());
        }
    }
}
