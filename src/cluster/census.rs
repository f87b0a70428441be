//! Counts the InferenceServices and the held pod templates for the metrics.

use super::cache::Cluster;
use crate::{kinds, object::Kind, telemetry::Census};
use std::collections::BTreeMap;

impl Cluster {
    /// Adds the counts of services and of held pod templates to a scrape's census. Only the leader
    /// counts, so that the sum over all replicas is right.
    pub fn count_into(&self, census: &mut Census) {
        if self.listener.load().is_none() {
            return;
        }
        let all = Vec::from_iter(self.all(Kind::InferenceService));
        let mut counts = BTreeMap::<_, i64>::new();
        for (entry, tally) in all.iter().filter_map(|it| Some((it, it.tally.as_ref()?))) {
            *counts.entry((&entry.key.0, tally)).or_default() += 1;
        }
        for ((namespace, tally), count) in counts {
            census.services.push((tally.labels(namespace), count));
        }
        let parents = kinds::parents(self.features).flat_map(|(kind, _)| self.all(kind));
        for entry in parents.filter(|entry| entry.held > 0) {
            *census.held.entry(entry.key.0.to_string()).or_default() += entry.held as i64;
        }
    }
}
