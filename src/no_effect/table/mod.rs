//! The table of the conditions under which each field, annotation, label and config key acts. The
//! reference pages are generated from this table.
//!
//! In Knative mode, `trial::knative::fields` also checks which pod fields Knative accepts.

mod config;
mod fields;
mod marks;

pub use config::CONFIG;

use super::setting::{
    Place::{self, Annotation, Label},
    Setting,
};
use fields::{COMPONENT, GRAPH, OTHER, RUNTIME};
use marks::MARKS;
use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

pub fn all() -> impl Iterator<Item = &'static Setting> {
    [COMPONENT, GRAPH, RUNTIME, OTHER, MARKS, CONFIG]
        .into_iter()
        .flatten()
}

/// Returns the table's row for a key, or else the wildcard row for its prefix: `a.*` for `a.b`, or
/// `a/*` for the annotation or label `a/b`.
pub fn find(place: Place, key: &str) -> Option<&'static Setting> {
    static INDEX: LazyLock<BTreeMap<Place, HashMap<&str, &Setting>>> = LazyLock::new(|| {
        let mut index = BTreeMap::<_, HashMap<_, _>>::new();
        for row in all() {
            let keys = row.keys.iter().map(|key| (key.trim_end_matches('*'), row));
            index.entry(row.place).or_default().extend(keys);
        }
        index
    });
    let rows = INDEX.get(&place)?;
    let separator = if matches!(place, Annotation | Label) {
        '/'
    } else {
        '.'
    };
    let stem = || key.rfind(separator).map_or("", |at| &key[..=at]);
    rows.get(key).or_else(|| rows.get(stem())).copied()
}
