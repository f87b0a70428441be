//! The table of kinds. All that is particular to one is in its folder, and reaches the rest of
//! usher through its [`Row`].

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

/// A kind comes after those that it builds on.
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

/// The kinds that usher has a CRD for.
pub fn defined(features: Features) -> impl Iterator<Item = Kind> {
    enabled(features)
        .filter(|row| row.definition.is_some())
        .map(|row| row.kind)
}

/// The kinds of KServe's that users write.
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

/// Each kind that a parent may own, once.
pub fn children(features: Features) -> Vec<Kind> {
    let mut all = Vec::new();
    for kind in parents(features).flat_map(|(_, parent)| parent.children) {
        if !all.contains(kind) {
            all.push(*kind);
        }
    }
    all
}

/// Whether any of these parents may own this kind.
pub fn is_child(kind: Kind, features: Features) -> bool {
    parents(features).any(|(_, parent)| parent.children.contains(&kind))
}

/// The shape of a whole object. A kind that usher does not admit may hold anything.
pub fn shape_of(kind: Kind) -> &'static Shape {
    static SHAPES: LazyLock<BTreeMap<Kind, Shape>> =
        LazyLock::new(|| ROWS.iter().map(|row| (row.kind, (row.shape)())).collect());
    SHAPES.get(&kind).unwrap_or(&Shape::Any)
}

/// The fields of a stored object that usher does not know, and so does not act on.
pub fn unknown_fields(kind: Kind, object: &Value) -> Vec<Finding> {
    let mut all = Findings::default();
    shape_of(kind).check_admitted(object, &mut all);
    all.of(Severity::Warning).cloned().collect()
}

/// The function that plans a parent. For any other kind it changes nothing.
pub fn planner(kind: Kind) -> fn(&Value, &Observed, Context<'_>) -> Plan {
    match row_of(kind).and_then(Row::parent) {
        Some(parent) => parent.plan,
        None => |object, observed, _| Plan::unchanged(object, observed),
    }
}

#[cfg(test)]
mod tests;
