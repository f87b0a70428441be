//! The rules of a TrainedModel.

use crate::{
    facts::Fact,
    go::Quantity,
    json::Json,
    object::{FieldPath, Findings, Kind, service, uri::scheme},
    rules::Request,
    text::quoted,
};
use serde_json::Value;

/// What the agent can download.
const SCHEMES: [&str; 4] = ["s3", "gs", "https", "http"];

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let model = request.object;
    let name = request.object.name();
    if name.is_empty()
        || !name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    {
        out.deny(
            FieldPath::new("metadata.name"),
            format!(
                "{} cannot name a model; use letters, digits, hyphens and underscores",
                quoted(name)
            ),
        );
    }
    let uri = model["spec"]["model"]["storageUri"].text();
    if !scheme(uri).is_some_and(|scheme| SCHEMES.contains(&scheme)) {
        out.deny(
            FieldPath::new("spec.model.storageUri"),
            format!(
                "the agent cannot download {}; use one of {}",
                quoted(uri),
                SCHEMES.join(", ")
            ),
        );
    }
    let memory =
        |model: &Value| Quantity::of(&model["spec"]["model"]["memory"]).unwrap_or_default();
    if let Some(before) = request
        .old
        .map(memory)
        .filter(|before| *before != memory(model))
    {
        out.deny(
            FieldPath::new("spec.model.memory"),
            format!(
                "cannot change from {before} to {}; delete the model and create it anew",
                memory(model)
            ),
        );
    }
    let parent = model["spec"]["inferenceService"].text();
    let at = FieldPath::new("spec.inferenceService");
    match request
        .facts
        .object(Kind::InferenceService, model.namespace(), parent)
    {
        Fact::Absent => out.warn(
            at,
            format!(
                "there is no InferenceService {} yet; the model waits for it",
                quoted(parent)
            ),
        ),
        Fact::Is(service) if !service::predictor(&service).is_multi_model() => {
            out.warn(
                at,
                format!(
                    "{} serves one model of its own; remove its storage settings, or name another",
                    quoted(parent)
                ),
            );
        }
        _ => {}
    }
}
