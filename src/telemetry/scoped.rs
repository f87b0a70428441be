//! The gauges that have a value for each namespace. A scraper without a verified token gets only
//! the values combined over all namespaces.

use super::metrics::Named;
use prometheus_client::metrics::{family::Family, gauge::Gauge};
use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

/// The labels whose values name a namespace.
const PRIVATE: [&str; 2] = ["namespace", "scope"];

/// Who asks for the metrics.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Anybody,
    /// A caller whose token has been checked.
    Checked,
}

/// The values of a gauge that is kept by namespace. They stay until they are set again or removed.
pub struct Series(Mutex<BTreeMap<Named, i64>>);

pub static WATCHING: Series = Series(Mutex::new(BTreeMap::new()));
pub static FORBIDDEN: Series = Series(Mutex::new(BTreeMap::new()));

impl Series {
    pub fn set(&self, labels: Named, value: i64) {
        self.values().insert(labels, value);
    }

    pub fn remove(&self, labels: &Named) {
        self.values().remove(labels);
    }

    pub(super) fn values(&self) -> MutexGuard<'_, BTreeMap<Named, i64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Fills a gauge for one scrape. Labels that name a namespace are dropped unless the audience is
/// `Checked`, and `combine` merges the values whose remaining labels are equal.
pub(super) fn show(
    gauge: &Family<Named, Gauge>,
    values: impl IntoIterator<Item = (Named, i64)>,
    combine: fn(i64, i64) -> i64,
    audience: Audience,
) {
    let mut shown = BTreeMap::new();
    for (mut labels, value) in values {
        labels.retain(|(key, _)| audience == Audience::Checked || !PRIVATE.contains(key));
        let total = shown.entry(labels);
        total
            .and_modify(|it| *it = combine(*it, value))
            .or_insert(value);
    }
    gauge.clear();
    for (labels, value) in shown {
        gauge.get_or_create(&labels).set(value);
    }
}
