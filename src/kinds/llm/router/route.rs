//! Builds a service's own HTTPRoute from the merged spec, and fills in the Gateways, the backends
//! and the matches on model names.

use super::acceptance;
use crate::{
    config::ModelRouting,
    json::{Json, only},
    kinds::llm::{input::PlanInput, names, view::Gateway},
    object::{
        Kind, Obstacle, keys,
        view::{HttpRoute, HttpRouteRule, HttpRouteSpec, Matcher, RouteMatch, RouteTarget},
    },
    plan::Verdict,
};
use serde_json::{Value, json};

/// The annotation which records that a route refers to its InferencePool in the v1 API group. Such
/// a route never goes back to the alpha API group.
const MIGRATED: &str = "serving.kserve.io/inference-pool-migrated";

/// Returns the route's `parentRefs`: the Gateways in `gateway.refs`, or else
/// `route.http.spec.parentRefs`.
pub fn parents(input: PlanInput<'_>) -> Value {
    let router = input.spec.router();
    if router.gateway().refs().is_empty() {
        return router.route().http().spec().parent_refs().json().clone();
    }
    let parent = |target: RouteTarget<'_>| {
        let mut parent = only(target.json(), &["name", "sectionName"]);
        parent.set_some("namespace", target.namespace().filled());
        parent.set("group", Kind::Gateway.group());
        parent.set("kind", Kind::Gateway.name());
        parent
    };
    router.gateway().refs().iter().map(parent).collect()
}

/// Builds the HTTPRoute that the merged spec describes. `named` are the Gateways in `gateway.refs`.
pub fn wanted(named: &[Gateway<'_>], input: PlanInput<'_>) -> Result<Value, Obstacle> {
    let name = names::route(input.name());
    let route = input.spec.router().route();
    let mut spec = route.http().spec().json().clone();
    spec.set_some("parentRefs", parents(input));

    let ingress = input.cx.config.ingress.get()?;
    let declines = |it: &Gateway<'_>| it.annotations().get(names::MODEL_ROUTING) == "false";
    let is_by_model = input.spec.annotations().get(names::MODEL_ROUTING) == "true"
        && match ingress.model_routing() {
            ModelRouting::Enabled => !named.iter().any(declines),
            ModelRouting::Forced => true,
            ModelRouting::Disabled => false,
        };
    if is_by_model {
        match_adapters(&mut spec, &ingress.model_header, input)
    } else {
        drop_model_matches(&mut spec, &ingress.model_header)
    }

    let scheduler = input.spec.scheduler();
    let has_own_pool = scheduler.is_set() && scheduler.foreign_pool().is_none();
    let is_migrated =
        has_own_pool && is_migrated(HttpRoute::of(input.live(Kind::HttpRoute, &name)));
    let backend = if scheduler.is_missing() {
        json!({"group": "", "kind": "Service", "name": names::service(input.name())})
    } else if !has_own_pool {
        json!({"name": input.pool()})
    } else if is_migrated {
        json!({"group": Kind::InferencePool.group()})
    } else {
        json!({"group": Kind::AlphaInferencePool.group()})
    };
    let usual_pool = names::pool(input.name());
    for given in spec
        .each("rules")
        .iter_mut()
        .flat_map(|it| it.each("backendRefs"))
    {
        if is_pool(RouteTarget::of(given)) && RouteTarget::of(given).name() == &usual_pool {
            given.extend_with(&backend);
        }
    }
    let mut labels = names::labels(input.name(), names::ROUTER);
    labels.set_some(keys::ROUTING_GROUP, route.group().get());
    let annotations = Value::from(is_migrated.then(|| json!({MIGRATED: "v1"})));
    Ok(input
        .marked(Kind::HttpRoute, &name, [&labels, &annotations], spec)
        .1)
}

pub fn is_pool(backend: RouteTarget<'_>) -> bool {
    backend.kind() == Kind::InferencePool.name()
}

/// Whether the route is to name its InferencePool in the v1 API group. A route starts with the
/// alpha API group. It moves once the Gateways refuse the alpha kind, or a Gateway accepts the v1
/// kind.
fn is_migrated(live: HttpRoute<'_>) -> bool {
    let names = |kind: Kind| {
        let rules = live.spec().rules().iter();
        let mut backends = rules.flat_map(HttpRouteRule::backend_refs);
        backends.any(|backend| is_pool(backend) && backend.group() == kind.group())
    };
    let targets = live.spec().parent_refs().iter();
    let answers = targets.flat_map(|target| acceptance::answers(live, target));
    let resolved = answers.filter_map(|answer| Verdict::find(answer.json(), "ResolvedRefs"));
    let (refusals, others): (Vec<_>, Vec<_>) =
        resolved.partition(|it| it.is_false() && it.reason == "InvalidKind");
    live.annotations().get(MIGRATED) == "v1"
        || (names(Kind::InferencePool) && !others.is_empty())
        || (names(Kind::AlphaInferencePool) && others.is_empty() && !refusals.is_empty())
}

pub fn is_by_model(one: RouteMatch<'_>, header: &str) -> bool {
    one.headers().named(header).is_some()
}

/// Copies each match on the model's header once for each adapter, with the adapter's published
/// name.
fn match_adapters(spec: &mut Value, header: &str, input: PlanInput<'_>) {
    let adapters = input.spec.model().adapters_by_name();
    for rule in spec.each("rules") {
        let all = HttpRouteRule::of(rule).matches().iter();
        let mut copies = Vec::new();
        for one in all.filter(|one| is_by_model(*one, header)) {
            for adapter in &adapters {
                let mut copy = one.json().clone();
                let name = names::published(input.namespace(), adapter.name().text());
                let headers = copy.each("headers").iter_mut();
                for matcher in headers.filter(|it| Matcher::of(it).name() == header) {
                    matcher.set("value", &*name);
                }
                copies.push(copy);
            }
        }
        copies
            .into_iter()
            .for_each(|it| rule.list("matches").push(it));
    }
}

/// Removes the matches on the model's header, and each rule that is left with no match.
fn drop_model_matches(spec: &mut Value, header: &str) {
    if HttpRouteSpec::of(spec).rules().is_empty() {
        return;
    }
    spec.list("rules").retain_mut(|rule| {
        let matches = rule.list("matches");
        matches.retain(|one| !is_by_model(RouteMatch::of(one), header));
        !matches.is_empty()
    });
}
