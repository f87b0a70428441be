//! The table of kinds. The code that is particular to a kind is in that kind's module, and the rest
//! of usher reaches it through the kind's [`Row`].

mod cached_model;
pub mod chart;
pub mod graph;
pub mod link;
pub mod llm;
pub mod local_cache;
pub mod mesh;
pub mod pod;
pub mod row;
pub mod runtime;
pub mod service;
pub mod storage_container;
pub mod trained_model;

use crate::{
    config::features::Features,
    object::{Finding, Findings, Kind, Severity, schema::Shape},
    plan::{Context, Observed, Plan},
};
use row::{Parent, Row, Work};
use serde_json::Value;
use std::{collections::BTreeMap, sync::LazyLock};

pub use link::Link;

/// The row of every kind. A kind comes after the kinds that it builds on.
pub const ROWS: &[Row] = &[
    service::ROW,
    graph::ROW,
    trained_model::ROW,
    runtime::ROW,
    runtime::CLUSTER_ROW,
    storage_container::ROW,
    mesh::ROW,
    llm::CONFIG_ROW,
    llm::ROW,
    pod::ROW,
];

pub fn row_of(kind: Kind) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.kind == kind)
}

pub fn work_of(kind: Kind) -> Work {
    row_of(kind).map_or(Work::None, |row| row.work)
}

pub fn enabled(features: Features) -> impl DoubleEndedIterator<Item = &'static Row> {
    ROWS.iter().filter(move |row| features.has(row.feature))
}

/// Returns the kinds that usher has a CRD for.
pub fn defined(features: Features) -> impl Iterator<Item = Kind> {
    enabled(features)
        .filter(|row| row.definition.is_some())
        .map(|row| row.kind)
}

/// Returns KServe's custom kinds, which users write.
pub fn written(features: Features) -> impl Iterator<Item = Kind> {
    let all = enabled(features).map(|row| row.kind);
    all.filter(|kind| kind.is_custom())
}

pub fn reconciled(features: Features) -> impl DoubleEndedIterator<Item = Kind> {
    enabled(features)
        .filter(|row| row.is_reconciled())
        .map(|row| row.kind)
}

pub fn parents(features: Features) -> impl Iterator<Item = (Kind, &'static Parent)> {
    enabled(features).filter_map(|row| Some((row.kind, row.parent()?)))
}

/// Returns each kind that a parent may own, without repeats.
pub fn children(features: Features) -> Vec<Kind> {
    let mut all = Vec::new();
    for kind in parents(features).flat_map(|(_, parent)| parent.children) {
        if !all.contains(kind) {
            all.push(*kind);
        }
    }
    all
}

/// Whether any parent kind that `features` enables may own children of `kind`.
pub fn is_child(kind: Kind, features: Features) -> bool {
    parents(features).any(|(_, parent)| parent.children.contains(&kind))
}

/// Returns the shape of a whole object of this kind. A kind that usher does not admit may hold
/// anything.
pub fn shape_of(kind: Kind) -> &'static Shape {
    static SHAPES: LazyLock<BTreeMap<Kind, Shape>> =
        LazyLock::new(|| ROWS.iter().map(|row| (row.kind, (row.shape)())).collect());
    SHAPES.get(&kind).unwrap_or(&Shape::Any)
}

/// Returns a warning for each field of a stored object that usher does not know, and so does not
/// act on.
pub fn unknown_fields(kind: Kind, object: &Value) -> Vec<Finding> {
    let mut all = Findings::default();
    shape_of(kind).check_admitted(object, &mut all);
    all.of(Severity::Warning).cloned().collect()
}

/// Returns the function that plans a parent of this kind. If the kind is no parent, that function's
/// plan changes nothing.
pub fn planner(kind: Kind) -> fn(&Value, &Observed, Context<'_>) -> Plan {
    match row_of(kind).and_then(Row::parent) {
        Some(parent) => parent.plan,
        None => |object, observed, _| Plan::unchanged(object, observed),
    }
}

#[cfg(test)]
mod tests;
