//! The core of ModelMesh mode, which packs many models into shared runtime pods. `controller::mesh`
//! is its shell.
//!
//! The mesh, its adapters and its REST proxy are upstream's images. Pod templates, model ids and
//! keys are equal to those of upstream's controller, so that a takeover restarts no pod and reloads
//! no model.

pub mod constraints;
mod descriptions;
pub mod endpoints;
pub mod etcd;
pub mod model;
pub mod namespace;
pub mod overview;
pub mod pod;
pub mod rules;
pub mod runtime;
pub mod served;
pub mod status;
pub mod stock;
pub mod view;
pub mod wire;

use super::{
    chart::Chart,
    link::Link,
    row::{Admission, Column, Definition, Hook, HookPurpose, Row, Work, column},
};
use crate::{
    config::features::Feature,
    json::Json,
    object::{Kind, Mode, view::View},
};
use serde_json::{Value, json};
use view::MeshPredictor;

pub const PREDICTOR_HOOK: Hook = Hook::new(
    "/validate-serving-modelmesh-io-v1alpha1-predictor",
    Kind::Predictor,
    HookPurpose::ValidateForMesh,
);

/// The runtime hook that the webhook registration of ModelMesh's own controller calls. usher's
/// registration does not need it, since its runtime hooks apply these rules too.
pub const MESH_RUNTIME_HOOK: Hook = Hook {
    also_takes: Some(Kind::ClusterServingRuntime),
    ..Hook::new(
        "/validate-serving-modelmesh-io-v1alpha1-servingruntime",
        Kind::ServingRuntime,
        HookPurpose::ValidateForMesh,
    )
};

pub const ROW: Row = Row {
    kind: Kind::Predictor,
    feature: Feature::Mesh,
    shape: MeshPredictor::shape,
    definition: Some(Definition {
        short_name: None,
        has_status: true,
        columns: COLUMNS,
        descriptions: descriptions::ALL,
    }),
    admission: Admission {
        hooks: &[PREDICTOR_HOOK],
        mutate: None,
        validate: Some(rules::validate),
        rules: rules::all,
        also_judges: &[
            Kind::InferenceService,
            Kind::ServingRuntime,
            Kind::ClusterServingRuntime,
        ],
        validate_deletion: None,
        validate_elsewhere: None,
        is_used_while_terminating: false,
        probe: Some(probe),
    },
    verbs: &["list", "watch"],
    work: Work::MeshModel,
    depends_on: |_| vec![Link::Mesh],
    draw: Some(draw),
};

const COLUMNS: &[Column] = &[
    column("Type", "string", ".spec.modelType.name"),
    column("Available", "boolean", ".status.available"),
    column("ActiveModel", "string", ".status.activeModelState"),
    column("TargetModel", "string", ".status.targetModelState"),
    column("Transition", "string", ".status.transitionStatus"),
];

fn probe() -> Value {
    json!({"spec": {"modelType": {"name": "none"}, "path": "a", "storage": {"path": "b"}}})
}

fn draw(predictor: &Value, chart: &mut Chart) {
    let entrance = chart.entrance(Kind::Predictor, predictor.namespace(), predictor.name());
    let mesh = chart.workload(predictor.namespace(), Mode::ModelMesh.as_str());
    chart.edge(entrance, mesh, "");
}
