//! The rules for a service's names, its mode and its annotations.

use super::candidate::{Candidate, Check};
use crate::{
    json::Json,
    object::{
        Mode, Rule, Scaler, keys,
        names::{app, is_service_name, worker},
        service::predictor,
    },
    rules::{
        Report,
        annotations::{self, MISSPELT_ANNOTATION},
        mode::{self, CONFIG_UNUSABLE, KNATIVE_MISSING, UNKNOWN_MODE},
        names::{self, Derived, INVALID_NAME, NAME_TOO_LONG},
    },
    text::quoted,
};

pub const RULES: &[Rule<Check>] = &[
    INVALID_NAME.checked_by(invalid_name),
    NAME_TOO_LONG.checked_by(name_too_long),
    Rule::ratcheted(
        "invalid-predictor-name",
        "A predictor's or a canary's name cannot be part of a Service's.",
        invalid_predictor_name,
    ),
    Rule::refusal(
        "predictor-renamed",
        "A predictor's name changes while its model stays.",
        predictor_renamed,
    ),
    UNKNOWN_MODE.checked_by(unknown_mode),
    Rule::refusal(
        "mode-changed",
        "A running service cannot change its mode.",
        mode_changed,
    ),
    KNATIVE_MISSING.checked_by(knative_missing),
    CONFIG_UNUSABLE.checked_by(config_unusable),
    Rule::refusal(
        "unknown-autoscaler",
        "The `autoscalerClass` annotation names no autoscaler.",
        unknown_autoscaler,
    ),
    MISSPELT_ANNOTATION.checked_by(misspelt_annotation),
];

fn invalid_name(service: &Candidate<'_>, out: &mut Report<'_>) {
    names::invalid_name(&service.request, out);
}

fn name_too_long(service: &Candidate<'_>, out: &mut Report<'_>) {
    let mode = service.mode();
    let mut derived = Vec::new();
    for part in service.with_pods() {
        let name = part.workload_name(service.view.name());
        if mode == Some(Mode::Standard) && part.view().worker_spec().is_set() {
            derived.push(Derived {
                purpose: "label value",
                name: app(&worker(&name)),
            });
        }
        derived.extend(names::derived_names(name, mode, &service.request));
    }
    names::name_too_long(*service.view, &derived, out);
}

fn invalid_predictor_name(service: &Candidate<'_>, out: &mut Report<'_>) {
    for part in service.with_pods() {
        let name = part.view().name();
        if name.filled().is_some_and(|own| !is_service_name(own)) {
            let message =
                "cannot be part of a Service's name; use lower-case letters, digits and hyphens";
            out.add_as(part.workload_name(service.view.name()), name, message);
        }
    }
}

fn predictor_renamed(service: &Candidate<'_>, out: &mut Report<'_>) {
    let Some(before) = service.request.old.map(predictor) else {
        return;
    };
    let after = service.predictor();
    let name = after.view().name();
    let is_same_model =
        before.storage_uri().unwrap_or_default() == after.storage_uri().unwrap_or_default();
    if is_same_model && before.view().name().text() != name.text() {
        out.add(
            after.path().field("name"),
            "changes only together with the model; change storageUri too, or keep the name",
        );
    }
}

fn unknown_mode(service: &Candidate<'_>, out: &mut Report<'_>) {
    mode::unknown_mode(&service.request, out);
}

fn mode_changed(service: &Candidate<'_>, out: &mut Report<'_>) {
    let Some(old) = service.request.old else {
        return;
    };
    let annotation = service.view.annotations().get(keys::DEPLOYMENT_MODE);
    let Some((running, written)) = Mode::recorded(old).zip(annotation.get()) else {
        return;
    };
    let is_change = match Mode::parse(written) {
        Some(mode) => mode != running,
        None => old.annotation(keys::DEPLOYMENT_MODE) != Some(written),
    };
    if is_change {
        out.add(
            annotation,
            format!(
                "cannot change from {running} to {}; set it back, or delete the service and \
                 create it anew",
                quoted(written)
            ),
        );
    }
}

fn knative_missing(service: &Candidate<'_>, out: &mut Report<'_>) {
    mode::knative_missing(&service.request, service.mode(), out);
}

fn config_unusable(service: &Candidate<'_>, out: &mut Report<'_>) {
    if let Err(obstacle) = &service.effective_mode {
        out.obstacle(obstacle);
    }
}

fn unknown_autoscaler(service: &Candidate<'_>, out: &mut Report<'_>) {
    let annotations = service.view.annotations();
    if let Err(class) = Scaler::of(annotations.json()) {
        out.add(
            annotations.get(keys::AUTOSCALER_CLASS),
            format!("{} is not {}", quoted(class), Scaler::CHOICES),
        );
    }
}

fn misspelt_annotation(service: &Candidate<'_>, out: &mut Report<'_>) {
    if service.mode().is_some() {
        let parts = service.parts.iter().map(|part| part.view().annotations());
        annotations::misspelt_annotation(&service.request, parts, out);
    }
}
