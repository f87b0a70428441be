//! Runs all the rules for an LLMInferenceService. It also defines the rules that apply only to the
//! object as the user wrote it, and not to the merged spec.

use super::{
    merged::{self, WithConfigs},
    rendered, written,
};
use crate::{
    kinds::llm::{
        names, templates,
        view::{Llm, StageSpec},
    },
    object::{
        Findings, Mode, Rule, keys,
        names::{LABEL_LIMIT, is_service_name},
        reasons,
        rule::described,
        view::StringMap,
    },
    rules::{Report, Request, RequestCheck, apply},
    text::quoted,
    trial::{self, Trial},
};

const RULES: &[Rule<RequestCheck>] = &[
    Rule::ratcheted(
        "llm-name",
        "The name cannot start that of a Service, or is over 63 characters.",
        name,
    ),
    Rule::ratcheted(
        "llm-template-syntax",
        "A string of the spec is no Go template. Every string is run as one.",
        template_syntax,
    ),
    OTHER_VERSION,
    Rule::warning(
        "llm-own-label",
        "A label takes the place of one by which the service's pods are found.",
        own_label,
    ),
    Rule::warning(
        "llm-replaces-pods",
        "An update changes a label that a Deployment selects by, so all its pods end at once.",
        replaces_pods,
    ),
];

pub const OTHER_VERSION: Rule<RequestCheck> = Rule::refusal(
    "llm-other-version",
    "A field belongs to the other version of the API.",
    other_version,
);

pub fn all() -> Vec<Rule> {
    let tables = written::TABLES.into_iter().chain([RULES]);
    tables
        .flat_map(described)
        .chain(described(merged::RULES))
        .chain(trial::POD_RULES)
        .collect()
}

pub fn validate(request: Request<'_>, out: &mut Findings) {
    apply(RULES, &request, out);
    written::judge(&request, out);
    let mut trial = Trial::new(request, Mode::Standard, rendered::render);
    if out.refuses() {
        // The merged spec could only repeat the faults of the service's own.
        let obstacles = &mut trial.rendered.obstacles;
        obstacles.retain(|it| it.reason != reasons::COMBINE_BASE_ERROR);
    }
    let mut found = Findings::default();
    apply(merged::RULES, &WithConfigs::new(request), &mut found);
    out.append_unless_refused(found);
    trial::judge(trial, out);
}

fn name(request: &Request<'_>, out: &mut Report<'_>) {
    let name = Llm::of(request.object).metadata().name();
    if !is_service_name(name.text()) || name.text().len() > LABEL_LIMIT {
        let message = format!(
            "{} cannot start the name of a Service; use at most {LABEL_LIMIT} lower-case letters, \
             digits and hyphens, the first a letter, and put the model's name in spec.model.name",
            quoted(name.text())
        );
        out.add(name, message);
    }
}

fn template_syntax(request: &Request<'_>, out: &mut Report<'_>) {
    let spec = Llm::of(request.object).spec().json();
    for fault in templates::expand("spec", spec, None)
        .err()
        .into_iter()
        .flatten()
    {
        out.add_as(fault.message(), fault.path.clone(), fault.message());
    }
}

/// Reports the fields that only the other API version has. Behind an API server, the CRD's schema
/// has dropped them already.
fn other_version(request: &Request<'_>, out: &mut Report<'_>) {
    let service = Llm::of(request.object);
    let model = service.spec().model();
    let all_weights = [*model].into_iter().chain(model.lora().adapters());
    let (strays, version): (Vec<_>, _) = if service.is_v1alpha1() {
        let caches = service.spec().stages().map(|stage| *stage.cache());
        (
            caches
                .chain(all_weights.map(|it| **it.confidential()))
                .collect(),
            "v1alpha2",
        )
    } else {
        (
            all_weights.map(|it| *it.criticality()).collect(),
            "v1alpha1",
        )
    };
    for field in strays.into_iter().filter(|field| field.is_set()) {
        out.add(
            field,
            format!("exists only in {version}; remove it, or use that apiVersion"),
        );
    }
}

fn own_label(request: &Request<'_>, out: &mut Report<'_>) {
    let service = Llm::of(request.object);
    let own = names::serving(service.name());
    let scheduler = service.spec().scheduler().labels();
    for labels in service
        .spec()
        .stages()
        .map(StageSpec::labels)
        .chain([scheduler])
    {
        for key in [keys::APP_NAME, keys::APP_PART_OF, names::SERVING] {
            let given = labels.get(key);
            if given.is_set() && *given.json() != own[key] {
                out.add(
                    given,
                    "is a label that requests find the pods by; remove it",
                );
            }
        }
    }
}

fn replaces_pods(request: &Request<'_>, out: &mut Report<'_>) {
    const EFFECT: &str = "is replaced, since its selector cannot change, and serves nothing until \
                          its new pods have loaded";
    let Some(before) = request.old.map(|old| Llm::of(old).spec()) else {
        return;
    };
    let after = Llm::of(request.object).spec();
    let loses_any = |old: StringMap<'_>, new: StringMap<'_>| {
        old.iter()
            .any(|(key, value)| new.json()[key] != *value.json())
    };
    let is_deployment = |stage: StageSpec<'_>| stage.worker().is_missing();
    for (old, new) in before.stages().zip(after.stages()) {
        if is_deployment(old) && is_deployment(new) && loses_any(old.labels(), new.labels()) {
            out.add(
                new.labels(),
                format!("changes, so the stage's Deployment {EFFECT}"),
            );
        }
    }
    let changes_role = before.prefill().is_set() != after.prefill().is_set();
    if changes_role && is_deployment(*before) && is_deployment(*after) {
        let message = format!("changes the main pods' role, so their Deployment {EFFECT}");
        out.add(after.prefill(), message);
    }
}
