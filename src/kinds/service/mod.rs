//! InferenceService: a predictor, with a transformer, an explainer and canaries around it.

mod budget;
pub mod defaults;
mod descriptions;
mod draw;
pub mod model_status;
pub mod plan;
pub mod pods;
pub mod routes;
pub mod rules;
mod split;
mod stages;

use super::{
    link::Link,
    row::{
        Admission, Column, Definition, Finalizer, Hook, HookPurpose, Parent, READY, REASON, Row,
        URL, Work, column,
    },
    trained_model::view::TrainedModel,
};
use crate::{
    config::features::Feature,
    object::{
        Kind, Mode, keys, service,
        view::{InferenceService, View},
    },
    rules::containers::refused_container,
};
use serde_json::{Value, json};

pub const DEFAULTING: Hook = Hook::new(
    "/mutate-serving-kserve-io-v1beta1-inferenceservice",
    Kind::InferenceService,
    HookPurpose::Mutate,
);

pub const VALIDATION: Hook = Hook::new(
    "/validate-serving-kserve-io-v1beta1-inferenceservice",
    Kind::InferenceService,
    HookPurpose::Validate,
);

pub const ROW: Row = Row {
    kind: Kind::InferenceService,
    feature: Feature::Main,
    shape: InferenceService::shape,
    definition: Some(Definition {
        short_name: Some("isvc"),
        has_status: true,
        columns: COLUMNS,
        descriptions: descriptions::ALL,
    }),
    admission: Admission {
        hooks: &[DEFAULTING, VALIDATION],
        mutate: Some(defaults::service),
        validate: Some(rules::validate),
        rules: rules::all,
        also_judges: &[],
        validate_deletion: None,
        validate_elsewhere: None,
        is_used_while_terminating: false,
        probe: Some(probe),
    },
    verbs: &["get", "list", "watch", "patch"],
    work: Work::Parent(&Parent {
        children: Kind::CHILDREN,
        follows_pods: true,
        finalizer: Some(FINALIZER),
        plan: plan::plan,
    }),
    depends_on,
    draw: Some(draw::draw),
};

const FINALIZER: Finalizer = Finalizer {
    name: keys::SERVICE_FINALIZER,
    is_needed: |service, config| {
        !config
            .mode_of(service)
            .is_ok_and(|mode| plan::is_left_to_mesh(service, mode))
    },
    dependants: Kind::TrainedModel,
    waits: None,
    parent_of: |model| TrainedModel::of(model).spec().inference_service().text(),
};

const COLUMNS: &[Column] = &[
    URL,
    READY,
    column(
        "Prev",
        "integer",
        ".status.components.predictor.traffic[?(@.tag=='prev')].percent",
    ),
    column(
        "Latest",
        "integer",
        ".status.components.predictor.traffic[?(@.latestRevision==true)].percent",
    ),
    column(
        "PrevRolledoutRevision",
        "string",
        ".status.components.predictor.traffic[?(@.tag=='prev')].revisionName",
    ),
    column(
        "LatestReadyRevision",
        "string",
        ".status.components.predictor.traffic[?(@.latestRevision==true)].revisionName",
    ),
    REASON,
    // The status has only one of these two fields.
    column(
        "Runtime",
        "string",
        ".status['servingRuntimeName','clusterServingRuntimeName']",
    ),
];

fn probe() -> Value {
    json!({"spec": {"predictor": {"containers": [refused_container()]}}})
}

fn depends_on(object: &Value) -> Vec<Link> {
    let mut links = Vec::new();
    for predictor in [service::predictor(object)]
        .into_iter()
        .chain(service::canaries(object))
    {
        let model = predictor.view().model();
        let legacy = predictor.legacy_keys().next().map(|legacy| legacy.key);
        let format = model.model_format().name().filled().or(legacy);
        links.extend(
            model
                .runtime()
                .filled()
                .map(|name| Link::Runtime(name.into())),
        );
        links.extend(format.map(|name| Link::Format(name.into())));
    }
    links.extend((Mode::annotated(object) == Some(Mode::ModelMesh)).then_some(Link::Mesh));
    links
}

#[cfg(test)]
mod tests;
