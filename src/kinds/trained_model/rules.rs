//! The rules of a TrainedModel.

use super::{marks, view::TrainedModel};
use crate::{
    facts::Fact,
    object::{Kind, Rule, service, uri::scheme},
    rules::{Report, Request, RequestCheck, general::PROTECTION_IGNORED, names::INVALID_NAME},
    text::{Uri, quoted},
};

pub const RULES: &[Rule<RequestCheck>] = &[
    INVALID_NAME.checked_by(invalid_name),
    Rule::refusal("model-uri", "The agent cannot download the URI.", model_uri),
    Rule::refusal(
        "model-memory-changed",
        "A TrainedModel's memory cannot be changed.",
        model_memory_changed,
    ),
    PROTECTION_IGNORED.checked_by(protection_ignored),
    Rule::warning(
        "model-service",
        "A TrainedModel's service does not exist yet, or loads no such models.",
        model_service,
    ),
];

/// The URI schemes that the agent can download from.
const SCHEMES: [&str; 4] = ["s3", "gs", "https", "http"];

fn invalid_name(request: &Request<'_>, out: &mut Report<'_>) {
    let name = TrainedModel::of(request.object).metadata().name();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    if !name
        .filled()
        .is_some_and(|name| name.bytes().all(is_allowed))
    {
        out.add(
            name,
            format!(
                "{} cannot name a model; use letters, digits, hyphens and underscores",
                quoted(name.text())
            ),
        );
    }
}

fn model_uri(request: &Request<'_>, out: &mut Report<'_>) {
    let uri = TrainedModel::of(request.object)
        .spec()
        .model()
        .storage_uri();
    if !scheme(uri.text()).is_some_and(|scheme| SCHEMES.contains(&scheme)) {
        out.add(
            uri,
            format!(
                "the agent cannot download {}; use one of {}",
                Uri(uri.text()),
                SCHEMES.join(", ")
            ),
        );
    }
}

fn model_memory_changed(request: &Request<'_>, out: &mut Report<'_>) {
    let Some(old) = request.old else { return };
    let model = TrainedModel::of(request.object);
    let before = TrainedModel::of(old).memory();
    let after = model.memory();
    if before != after {
        out.add(
            model.spec().model().memory(),
            format!("cannot change from {before} to {after}; delete the model and create it anew"),
        );
    }
}

fn protection_ignored(request: &Request<'_>, out: &mut Report<'_>) {
    let model = TrainedModel::of(request.object);
    let parent = model.spec().inference_service().text();
    let service = request
        .facts
        .object(Kind::InferenceService, model.namespace(), parent);
    for mark in marks::ignored(request.object, service.known().map(|it| &**it)) {
        // A model and its service are often applied together, so a service that is not known only
        // warns. The controller still does not load the model into a public service.
        match service {
            Fact::Is(_) => out.obstacle(&mark),
            _ => out.tolerate(mark.path, mark.message),
        }
    }
}

fn model_service(request: &Request<'_>, out: &mut Report<'_>) {
    let model = TrainedModel::of(request.object);
    let parent = model.spec().inference_service();
    let name = quoted(parent.text());
    match request
        .facts
        .object(Kind::InferenceService, model.namespace(), parent.text())
    {
        Fact::Absent => out.add(
            parent,
            format!("there is no InferenceService {name} yet; the model waits for it"),
        ),
        Fact::Is(service) if !service::predictor(&service).is_multi_model() => {
            out.add(
                parent,
                format!(
                    "{name} serves one model of its own; remove its storage settings, or name \
                     another"
                ),
            );
        }
        _ => {}
    }
}
