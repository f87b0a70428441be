//! The rules of an InferenceService.

mod advice;
mod canary;
mod candidate;
mod components;
mod identity;
mod idle;
mod metrics;
mod multi_node;
mod rendered;
mod routing;
mod storage;

use super::{defaults::LEGACY_FRAMEWORK, pods::oddities};
use crate::{
    object::{Findings, Mode, Rule, rule::described},
    rules::{Request, apply},
};
use candidate::{Candidate, Check};

const ALWAYS: &[&[Rule<Check>]] = &[
    identity::RULES,
    components::RULES,
    metrics::RULES,
    storage::RULES,
    multi_node::RULES,
    canary::RULES,
];

/// Warnings about the service's own pods and routes. ModelMesh has its own.
const OUTSIDE_THE_MESH: &[&[Rule<Check>]] = &[advice::RULES, idle::RULES, routing::RULES];

pub fn all() -> Vec<Rule> {
    let tables = ALWAYS.iter().chain(OUTSIDE_THE_MESH);
    let mut all: Vec<Rule> = tables.flat_map(|table| described(table)).collect();
    all.extend(described(rendered::RULES));
    all.extend(oddities::ALL);
    all.push(LEGACY_FRAMEWORK);
    all
}

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let service = Candidate::new(request);
    for table in ALWAYS {
        apply(table, &service, out);
    }
    let Some(mode @ (Mode::Standard | Mode::Knative)) = service.mode() else {
        return;
    };
    for table in OUTSIDE_THE_MESH {
        apply(table, &service, out);
    }
    // Rendering what is refused anyway would only say the same in other words.
    if !out.refuses() {
        rendered::validate(request, mode, out);
    }
}
