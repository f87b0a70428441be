//! TrainedModel: one of the many models that a multi-model service loads.

mod descriptions;
mod marks;
pub mod plan;
pub mod rules;
pub mod view;

use super::{
    link::Link,
    row::{Admission, Definition, Hook, HookPurpose, READY, Row, URL, Work},
};
use crate::{
    config::features::Feature,
    object::{Kind, rule::described, view::View},
    rules::apply,
};
use serde_json::{Value, json};
use view::TrainedModel;

pub const VALIDATION: Hook = Hook::new(
    "/validate-serving-kserve-io-v1alpha1-trainedmodel",
    Kind::TrainedModel,
    HookPurpose::Validate,
);

pub const ROW: Row = Row {
    kind: Kind::TrainedModel,
    feature: Feature::Main,
    shape: TrainedModel::shape,
    definition: Some(Definition {
        short_name: Some("tm"),
        has_status: true,
        columns: &[URL, READY],
        descriptions: descriptions::ALL,
    }),
    admission: Admission {
        hooks: &[VALIDATION],
        mutate: None,
        validate: Some(|request, out| apply(rules::RULES, &request, out)),
        rules: || described(rules::RULES),
        also_judges: &[],
        validate_deletion: None,
        validate_elsewhere: None,
        is_used_while_terminating: false,
        probe: Some(probe),
    },
    verbs: &["list", "watch", "patch", "delete"],
    work: Work::TrainedModels,
    depends_on: |model| vec![Link::service(plan::holder(model))],
    draw: None,
};

fn probe() -> Value {
    let model = json!({"framework": "none", "memory": "1", "storageUri": "none"});
    json!({"spec": {"inferenceService": "none", "model": model}})
}
