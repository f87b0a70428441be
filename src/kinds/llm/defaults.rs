//! The defaults that the mutating hook sets on an LLMInferenceService, in either API version.

use super::{grants, view::Llm};
use crate::{
    json::Json,
    kinds::cached_model,
    object::{Findings, Obstacle, keys},
    rules::Request,
};
use serde_json::Value;

pub fn apply(object: &mut Value, request: Request<'_>, _: &mut Findings) -> Result<(), Obstacle> {
    let given = Llm::of(request.object);
    let model = object.at("spec").at("model");
    // The schema requires `uri`, though a config may give the real one.
    model.set_default("uri", "");
    if given.spec().model().name().filled().is_none() {
        model.set("name", given.name());
    }
    let metadata = object.at("metadata");
    match (given.group(), metadata.get_mut("labels")) {
        (Some(group), _) => metadata.at("labels").set(keys::ROUTING_GROUP, group),
        (None, Some(labels)) => drop(labels.unset(keys::ROUTING_GROUP)),
        (None, None) => {}
    }
    cached_model::mark(object, given.spec().model().uri().text(), request);
    grants::record(object, request);
    Ok(())
}
