//! ServingRuntime and ClusterServingRuntime: the servers that models run on.

mod descriptions;
mod restarts;
pub mod rules;

use super::{
    link::Link,
    row::{Admission, Column, Definition, Hook, HookPurpose, Row, Work, column},
};
use crate::{
    config::features::Feature,
    json::Json,
    object::{
        Kind,
        rule::described,
        view::{ServingRuntime, View},
    },
    rules::containers::refused_container,
};
use serde_json::{Value, json};

pub const VALIDATION: Hook = Hook::new(
    "/validate-serving-kserve-io-v1alpha1-servingruntime",
    Kind::ServingRuntime,
    HookPurpose::Validate,
);

pub const CLUSTER_VALIDATION: Hook = Hook::new(
    "/validate-serving-kserve-io-v1alpha1-clusterservingruntime",
    Kind::ClusterServingRuntime,
    HookPurpose::Validate,
);

pub const ROW: Row = Row {
    kind: Kind::ServingRuntime,
    feature: Feature::Main,
    shape: ServingRuntime::shape,
    definition: Some(Definition {
        short_name: None,
        has_status: false,
        columns: COLUMNS,
        descriptions: descriptions::ALL,
    }),
    admission: Admission {
        hooks: &[VALIDATION],
        mutate: None,
        validate: Some(rules::validate),
        rules: || [described(rules::RULES), described(restarts::RULES)].concat(),
        also_judges: &[],
        validate_deletion: None,
        validate_elsewhere: None,
        is_used_while_terminating: true,
        probe: Some(|| json!({"spec": {"containers": [refused_container()]}})),
    },
    verbs: &["list", "watch"],
    work: Work::None,
    depends_on: offers,
    draw: None,
};

pub const CLUSTER_ROW: Row = Row {
    kind: Kind::ClusterServingRuntime,
    admission: Admission {
        hooks: &[CLUSTER_VALIDATION],
        ..ROW.admission
    },
    ..ROW
};

const COLUMNS: &[Column] = &[
    column("Disabled", "boolean", ".spec.disabled"),
    column("ModelType", "string", ".spec.supportedModelFormats[*].name"),
    column("Containers", "string", ".spec.containers[*].name"),
];

/// Returns the links that a runtime shares with the services that may run on it: its formats and
/// its name.
fn offers(runtime: &Value) -> Vec<Link> {
    let formats = ServingRuntime::of(runtime).spec().offered();
    formats
        .map(|format| Link::Format(format.name().text().into()))
        .chain([Link::Runtime(runtime.name().into())])
        .collect()
}
