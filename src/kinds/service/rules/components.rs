//! The rules for each component: what it runs, its replica counts and its logger.

use super::candidate::{Candidate, Check, Part};
use crate::{
    object::{Mode, Rule, keys, service::Role, view::Container},
    rules::{
        Report,
        containers::{self, LIMIT_BELOW_REQUEST, PYTHON_PATH},
    },
    text::quoted,
};

pub const RULES: &[Rule<Check>] = &[
    Rule::refusal(
        "implementation",
        "A component has nothing to run, or more than one thing.",
        implementation,
    ),
    Rule::ratcheted(
        "server-unnamed",
        "A predictor has several containers, and none is named `kserve-container`.",
        server_unnamed,
    ),
    Rule::refusal(
        "model-name-set",
        "A model has a container name, which is its runtime's to give.",
        model_name_set,
    ),
    Rule::refusal(
        "unknown-protocol",
        "A custom predictor's `PROTOCOL` is neither v1 nor v2.",
        unknown_protocol,
    ),
    PYTHON_PATH.checked_by(python_path),
    Rule::refusal(
        "replica-bounds",
        "A number of replicas, or the concurrency, is negative, or the minimum is above the \
         maximum.",
        replica_bounds,
    ),
    Rule::refusal(
        "logger-incomplete",
        "A logger has no valid mode, or its storage lacks a field.",
        logger_incomplete,
    ),
    LIMIT_BELOW_REQUEST.checked_by(limit_below_request),
];

fn implementation(service: &Candidate<'_>, out: &mut Report<'_>) {
    for part in &service.parts {
        let choices = match part.role {
            Role::Predictor => "model or containers",
            Role::Transformer => "containers",
            Role::Explainer => "art or containers",
        };
        match &part.implemented_by[..] {
            [] => out.add(part.path(), format!("has nothing to run; add {choices}")),
            [_] => {}
            several => out.add(
                part.path(),
                format!(
                    "has more than one thing to run ({}); keep one",
                    several.join(", ")
                ),
            ),
        }
    }
}

fn server_unnamed(service: &Candidate<'_>, out: &mut Report<'_>) {
    for part in service.with_pods().filter(|part| part.is_custom()) {
        let containers = part.view().containers();
        let inherits_model =
            part.canary.is_some() && service.view.spec().predictor().model().is_set();
        if containers.len() > 1 && part.custom_index().is_none() && !inherits_model {
            let message = format!(
                "none of these is named {}; give that name to the one that serves the model",
                keys::MODEL_CONTAINER
            );
            out.add_as(part.workload_name(""), containers, message);
        }
    }
}

fn model_name_set(service: &Candidate<'_>, out: &mut Report<'_>) {
    let predictor = service.predictor();
    for key in predictor.server_keys() {
        let name = predictor.view().field::<Container<'_>>(key).name();
        if name.filled().is_some() {
            out.add(name, "is set by the runtime; remove it");
        }
    }
}

fn unknown_protocol(service: &Candidate<'_>, out: &mut Report<'_>) {
    let is_custom_predictor = |part: &&Part<'_>| part.role == Role::Predictor && part.is_custom();
    for part in service.parts.iter().filter(is_custom_predictor) {
        let first = part.view().containers().first();
        if let Some(protocol) = first.variable("PROTOCOL")
            && !["v1", "v2"].contains(&protocol)
        {
            out.add(
                first.env(),
                format!(
                    "PROTOCOL is {}; a custom predictor speaks v1 or v2",
                    quoted(protocol)
                ),
            );
        }
    }
}

fn python_path(service: &Candidate<'_>, out: &mut Report<'_>) {
    for (_, container) in service.stable().flat_map(|part| part.containers()) {
        containers::python_path(Container::of(container), out);
    }
    if service.mode().is_none_or(|mode| mode == Mode::ModelMesh) {
        return;
    }
    for canary in service.canaries() {
        let mut all = canary.containers().map(|(_, one)| Container::of(one));
        if let Some(container) = all.find(|one| one.variable("PYTHONPATH").is_some()) {
            out.tolerate(
                container.env(),
                "PYTHONPATH is refused in a stable predictor, so this canary cannot be promoted; \
                 remove it",
            );
        }
    }
}

fn limit_below_request(service: &Candidate<'_>, out: &mut Report<'_>) {
    for part in &service.parts {
        for (place, container) in part.containers() {
            let container = Container::of(container);
            let holder = || {
                let is_listed = place.is_listed;
                (
                    part.workload_name(""),
                    place.in_worker,
                    is_listed,
                    container.name().text(),
                )
            };
            containers::limit_below_request(container.resources(), holder, out);
        }
    }
}

fn replica_bounds(service: &Candidate<'_>, out: &mut Report<'_>) {
    for spec in service.parts.iter().map(|part| part.view()) {
        let min = spec.min_replicas();
        let max = spec.max_replicas();
        for field in [min, max, spec.container_concurrency().view()] {
            if let Some(negative @ ..0) = field.get() {
                out.add(field, format!("{negative} is negative; use 0 or more"));
            }
        }
        if let (least, Some(most @ 1..)) = (min.get().unwrap_or(1), max.get())
            && least > most
        {
            out.add(
                min,
                format!("{least} is above maxReplicas ({most}); lower it or raise maxReplicas"),
            );
        }
    }
}

fn logger_incomplete(service: &Candidate<'_>, out: &mut Report<'_>) {
    for logger in service
        .parts
        .iter()
        .filter_map(|part| part.view().logger().if_set())
    {
        if !["all", "request", "response"].contains(&logger.mode().text()) {
            out.add(logger.mode(), "must be all, request or response");
        }
        let Some(storage) = logger.storage().if_set() else {
            continue;
        };
        for field in [*storage.path(), *storage.parameters(), *storage.key()] {
            if field.is_missing() {
                out.add(field, "is needed to store logs; add it");
            }
        }
    }
}
