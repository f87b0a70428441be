//! The rules that ModelMesh mode adds, for models and for multi-model runtimes.

mod model;
pub mod runtime;

use super::model::is_model_of;
use crate::{
    object::{Findings, Kind, Rule, rule::described},
    rules::{Request, apply},
};

pub fn all() -> Vec<Rule> {
    [
        described(model::RULES),
        described(runtime::SCALING),
        described(runtime::SPEC),
        described(runtime::OTHERS),
    ]
    .concat()
}

pub fn validate(request: Request<'_>, out: &mut Findings) {
    match request.kind {
        Kind::ServingRuntime | Kind::ClusterServingRuntime => runtime::validate(request, out),
        kind if is_model_of(kind, request.object) => apply(model::RULES, &request, out),
        _ => {}
    }
}
