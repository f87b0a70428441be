//! The changes to a service's route that do not wait for the rest of its plan: taking it away, and
//! moving it to other Gateways.

use super::{route, territory};
use crate::{
    json::Json,
    kinds::llm::{input::PlanInput, names},
    object::Kind,
    plan::{Plan, exposure::as_it_runs, notes::annotate},
};

/// The key in `status.annotations` which records that the route was requested by the service's own
/// spec, and not just by one of its configs.
const IN_SPEC: &str = "kserve-usher/route-in-spec";

/// How much is known of a service's spec.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Knowledge {
    Merged,
    /// The spec has its configs but not its presets, and its templates have not been run.
    Asked,
    /// The spec lacks its presets, and also a config that it names, which might ask for a route.
    Partial,
}

pub fn follow(plan: &mut Plan, input: PlanInput<'_>, knowledge: Knowledge) {
    let is_in_spec = input.service.spec().router().route().is_set();
    let was_in_spec = input.service.status().annotations().get(IN_SPEC).is_set();
    let id = (Kind::HttpRoute, names::route(input.name()));
    let live = input.observed.children.get(&id);
    let note = is_in_spec || (was_in_spec && live.is_some() && knowledge == Knowledge::Partial);
    annotate(&mut plan.status, IN_SPEC, note.then(|| "true".to_owned()));
    if plan.wanted(&id).is_some() {
        return;
    }
    let Some(live) = live else {
        return;
    };
    let router = input.spec.router();
    if router.route().is_missing() || !router.route().http().refs().is_empty() {
        if knowledge != Knowledge::Partial || was_in_spec || router.route().is_set() {
            plan.withdraw(id);
        }
        return;
    }
    let parents = route::parents(input);
    let is_known = knowledge == Knowledge::Merged
        || !(router.gateway().refs().is_empty() || parents.to_string().contains("{{"));
    if is_known && parents.is_set() && plan.held.contains(&id) {
        let mut moved = as_it_runs(live);
        moved.at("spec").set("parentRefs", parents);
        if territory::check(&moved, input).is_ok() {
            plan.children.push((Kind::HttpRoute, moved));
        }
    }
}
