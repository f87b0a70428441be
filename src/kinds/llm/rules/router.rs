//! The rules for a service's route, its group and its scheduler.

use crate::{
    json::Json,
    kinds::llm::view::{Llm, Router},
    object::{
        Rule,
        view::{List, RouteTarget},
    },
    rules::{Report, Request, RequestCheck},
};

pub const RULES: &[Rule<RequestCheck>] = &[
    Rule::refusal(
        "llm-route-conflict",
        "A route is both named and described, or its Gateways are given twice.",
        route_conflict,
    ),
    Rule::refusal(
        "llm-group",
        "A routing group lacks its weight, or has a route that usher does not write.",
        group,
    ),
    SCHEDULER_REPLICAS,
    Rule::refusal(
        "llm-scheduler-config",
        "A scheduler's config is empty, or is given both inline and by reference.",
        scheduler_config,
    ),
    Rule::warning(
        "llm-no-route",
        "`router.ingress` is set, which has no effect.",
        ingress,
    ),
];

pub const SCHEDULER_REPLICAS: Rule<RequestCheck> = Rule::refusal(
    "llm-scheduler-replicas",
    "A scheduler has no replicas.",
    scheduler_replicas,
);

fn router<'a>(request: &Request<'a>) -> Router<'a> {
    Llm::of(request.object).spec().router()
}

fn sorted<'a>(targets: List<'a, RouteTarget<'a>>) -> Vec<[&'a str; 3]> {
    let parts = |it: RouteTarget<'a>| [it.namespace(), it.name(), it.section_name()];
    let mut all = Vec::from_iter(targets.iter().map(|it| parts(it).map(|part| part.text())));
    all.sort();
    all
}

fn route_conflict(request: &Request<'_>, out: &mut Report<'_>) {
    let (http, gateway) = (router(request).route().http(), router(request).gateway());
    if !http.refs().is_empty() && http.spec().is_set() {
        out.add(http, "has both refs and a spec; keep one");
    }
    if !http.refs().is_empty() && gateway.is_set() && gateway.refs().is_empty() {
        let message = "names routes of your own, which choose their own Gateway; remove \
                       router.gateway, or give it refs";
        out.add(http.refs(), message);
    }
    let parents = http.spec().parent_refs();
    if !parents.is_empty() && !gateway.refs().is_empty() {
        let message = "is made from router.gateway.refs; remove one of the two";
        if sorted(parents) == sorted(gateway.refs()) && !Llm::of(request.object).is_v1alpha1() {
            out.tolerate(parents, message)
        } else {
            out.add(parents, message)
        }
    }
}

fn group(request: &Request<'_>, out: &mut Report<'_>) {
    let route = router(request).route();
    match (route.group().is_set(), route.weight().is_set()) {
        (false, false) => return,
        (false, true) => out.add(route.group(), "is required with a weight; name the group"),
        (true, false) => out.add(route.weight(), "is required in a group; give this member's"),
        (true, true) => {}
    }
    if router(request).ingress().is_set() {
        let message = "splits requests by HTTPRoutes, and an Ingress cannot; remove router.ingress";
        out.add(route.group(), message);
    }
    if !route.http().refs().is_empty() {
        let message = "needs a route that usher writes; remove http.refs, or leave the group";
        out.add(route.group(), message);
    }
}

fn scheduler_replicas(request: &Request<'_>, out: &mut Report<'_>) {
    let replicas = router(request).scheduler().replicas();
    if replicas.get().is_some_and(|count| count < 1) {
        out.add(
            replicas,
            "must be at least 1; to have none, remove the scheduler",
        );
    }
}

fn scheduler_config(request: &Request<'_>, out: &mut Report<'_>) {
    let config = router(request).scheduler().config();
    let (inline, map) = (config.inline(), config.map());
    if config.is_set() && inline.is_set() == map.is_set() {
        out.add(config, "needs either inline or ref; give one of them");
    }
    if inline.json().is_object() && inline.json().entries().next().is_none() {
        out.add(
            inline,
            "is empty; write the plugins, or remove config for the default ones",
        );
    }
    if map.is_set() && map.name().filled().is_none() {
        out.add(map.name(), "is required; name the ConfigMap");
    }
}

fn ingress(request: &Request<'_>, out: &mut Report<'_>) {
    if let Some(ingress) = router(request).ingress().if_set() {
        out.add(
            ingress,
            "has no effect, since no Ingress is ever made; use router.route",
        );
    }
}
