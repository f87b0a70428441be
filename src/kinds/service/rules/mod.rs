//! The rules of an InferenceService.

mod advice;
mod agent;
mod canary;
mod candidate;
mod components;
mod hops;
mod identity;
mod idle;
mod metrics;
mod multi_node;
mod protection;
mod rendered;
mod rollouts;
mod routing;
mod storage;

use super::{defaults::LEGACY_FRAMEWORK, pods::oddities};
use crate::{
    object::{Findings, Mode, Rule, rule::described},
    rules::{Request, apply},
    trial::{self, Trial},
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

/// The rules about a service's own pods and routes. They are skipped in ModelMesh mode, which has
/// rules of its own.
const OUTSIDE_THE_MESH: &[&[Rule<Check>]] = &[
    advice::RULES,
    rollouts::RULES,
    routing::RULES,
    hops::RULES,
    agent::RULES,
];

pub fn all() -> Vec<Rule> {
    let tables = ALWAYS
        .iter()
        .chain([&protection::RULES, &idle::RULES])
        .chain(OUTSIDE_THE_MESH);
    let mut all: Vec<Rule> = tables.flat_map(|table| described(table)).collect();
    all.extend(trial::all());
    all.extend(oddities::ALL);
    all.push(LEGACY_FRAMEWORK);
    all
}

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let service = Candidate::new(request);
    for table in ALWAYS {
        apply(table, &service, out);
    }
    let mode = service.mode().filter(|mode| *mode != Mode::ModelMesh);
    let trial = mode.map(|mode| Trial::new(request, mode, rendered::render));
    let sets = trial.as_ref().map_or(&[][..], |trial| &trial.rendered.sets);
    let mut doubts = Findings::default();
    let service = Candidate { sets, ..service };
    apply(protection::RULES, &service, out);
    apply(idle::RULES, &service, &mut doubts);
    if mode.is_some() {
        for table in OUTSIDE_THE_MESH {
            apply(table, &service, &mut doubts);
        }
    }
    out.append_unless_refused(doubts);
    if let Some(trial) = trial {
        trial::judge(trial, out);
    }
}
