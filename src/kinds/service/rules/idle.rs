//! Warnings about settings that do nothing.

use super::candidate::{Candidate, Check};
use crate::{
    no_effect::{self, Holder, NO_EFFECT, Situation},
    object::{Kind, Mode, Rule},
    rules::Report,
};

pub const RULES: &[Rule<Check>] = &[
    NO_EFFECT.checked_by(no_effect),
    Rule::warning(
        "transformer-needs-knative",
        "In ModelMesh mode a transformer runs on Knative, whatever the cluster's default is.",
        transformer_needs_knative,
    ),
];

fn no_effect(service: &Candidate<'_>, out: &mut Report<'_>) {
    let Some(mode) = service.mode() else {
        return;
    };
    let situations = service.parts.iter().map(|part| Situation {
        object: *service.view,
        holder: Holder::Component(**part),
        rendered: service.workload(**part),
        mode,
        cx: service.request.context(),
    });
    no_effect::judge::settings(&Vec::from_iter(situations), out);
    let spec = service.view.spec();
    if mode == Mode::ModelMesh && spec.transformer().is_missing() && spec.explainer().is_set() {
        out.add(
            spec.explainer(),
            "has no effect in ModelMesh mode without a transformer; remove it",
        );
    }
}

fn transformer_needs_knative(service: &Candidate<'_>, out: &mut Report<'_>) {
    let transformer = service.view.spec().transformer();
    let request = service.request;
    let is_standard_cluster = request
        .config
        .deploy
        .get()
        .is_ok_and(|it| it.mode == Some(Mode::Standard));
    if service.mode() == Some(Mode::ModelMesh)
        && transformer.is_set()
        && (is_standard_cluster || request.facts.catalog().lacks(Kind::KnativeService))
    {
        out.add(
            transformer,
            "in ModelMesh mode it runs as a Knative Service; have Knative Serving installed, or \
             make it a service of its own in Standard mode",
        );
    }
}
