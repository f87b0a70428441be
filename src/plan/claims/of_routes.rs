//! Reads the claims of each kind of route, and takes out the parts that have been lost.

use crate::{
    json::Json,
    object::{
        Kind, ParentKind,
        claim::{Claim, Claims, Sort},
        view::{
            HttpRoute, HttpRouteRule, IngressRule, Node, RouteMatch, VirtualMatch, VirtualService,
        },
    },
    plan::drift::controller_of,
};
use serde_json::Value;

/// The most claims that are read from one route. A route can make one claim for each combination of
/// a Gateway, a host and a match.
pub const MOST_CLAIMS: usize = 1024;

/// The suffix of the name of the HTTPRoute for a service's path on the shared host. No service's
/// name has a dot, so the name cannot clash.
pub const PATH_ROUTE_SUFFIX: &str = ".path";

/// Returns the claims that a route makes, or none for an object that is no route. For an
/// LLMInferenceService's route, whose every match makes claims, it returns at most [`MOST_CLAIMS`].
pub fn of_route(kind: Kind, route: &Value) -> Claims {
    let view = HttpRoute::of(route);
    match kind {
        Kind::Ingress => view
            .spec()
            .rules()
            .iter()
            .map(|rule| of_ingress_rule(rule.view()))
            .collect(),
        Kind::VirtualService => {
            let route = VirtualService::of(route);
            let all = route.spec().http().iter().flat_map(|rule| rule.matches());
            all.filter_map(|one| of_virtual_match(one, route)).collect()
        }
        Kind::HttpRoute if claims_by_match(route) => {
            let scopes = scopes(view);
            let mut all = of_llm_hosts(view);
            let matches = view.spec().rules().iter().flat_map(HttpRouteRule::matches);
            for claim in matches.flat_map(|one| of_llm_match(one, &scopes)) {
                if all.len() >= MOST_CLAIMS {
                    break;
                }
                all.insert(claim);
            }
            all
        }
        Kind::HttpRoute => view
            .spec()
            .hostnames()
            .texts()
            .map(|host| of_hostname(host, view))
            .collect(),
        _ => Claims::new(),
    }
}

/// Returns the route without what is `lost`, or `None` if nothing is left of it.
pub fn restricted(kind: Kind, route: &Value, lost: &Claims) -> Option<Value> {
    let mut rest = route.clone();
    let spec = rest.at("spec");
    let view = HttpRoute::of(route);
    let decisive = match kind {
        Kind::Ingress => {
            spec.list("rules")
                .retain(|rule| !lost.contains(&of_ingress_rule(IngressRule::of(rule))));
            for tls in spec.each("tls") {
                tls.list("hosts")
                    .retain(|host| !lost.contains(&Claim::host(host.text())));
            }
            // An entry with no hosts would offer its certificate for all of them.
            if spec
                .each("tls")
                .iter_mut()
                .any(|tls| tls.list("hosts").is_empty())
            {
                spec.unset("tls");
            }
            "rules"
        }
        Kind::VirtualService => {
            restrict_virtual_service(spec, VirtualService::of(route), lost);
            "http"
        }
        _ if claims_by_match(route) => {
            // A route with no hosts is for all of them, so it goes once it has lost its last.
            if !view.spec().hostnames().is_empty() {
                let hosts = spec.list("hostnames");
                hosts.retain(|host| !lost.contains(&Claim(Sort::PartOfHost, host.text().into())));
                hosts.first()?;
            }
            let scopes = scopes(view);
            let is_lost = |one: &Value| {
                of_llm_match(RouteMatch::of(one), &scopes).any(|it| lost.contains(&it))
            };
            retain_matches(spec.list("rules"), "matches", |one| !is_lost(one));
            "rules"
        }
        _ => {
            spec.list("hostnames")
                .retain(|host| !lost.contains(&of_hostname(host.text(), view)));
            "hostnames"
        }
    };
    spec.list(decisive).first()?;
    Some(rest)
}

/// Keeps only the matches that `stays` accepts. A rule that loses its last match goes too, since it
/// would then match everything.
fn retain_matches(rules: &mut Vec<Value>, key: &str, stays: impl Fn(&Value) -> bool) {
    rules.retain_mut(|rule| {
        if rule.each(key).is_empty() {
            return true;
        }
        rule.list(key).retain(&stays);
        !rule.each(key).is_empty()
    });
}

fn of_ingress_rule(rule: IngressRule<'_>) -> Claim {
    match rule.http().paths().first().path().text() {
        "" | "/" => Claim::host(rule.host().text()),
        path => Claim::path(rule.host().text(), path),
    }
}

/// Returns the claim that one hostname makes in the HTTPRoute of an InferenceService or a graph.
fn of_hostname(host: &str, route: HttpRoute<'_>) -> Claim {
    let last_rule = route.spec().rules().iter().next_back();
    match last_rule {
        Some(rule) if route.name().ends_with(PATH_ROUTE_SUFFIX) => {
            Claim::path(host, rule.matches().first().path().value().text())
        }
        _ => Claim::host(host),
    }
}

/// Returns the host that a VirtualService's match is for. The match's regular expression is that
/// host, with any port.
fn host_of(one: VirtualMatch<'_>) -> String {
    let pattern = one.authority().regex().text().trim_start_matches('^');
    pattern
        .split('(')
        .next()
        .unwrap_or_default()
        .replace('\\', "")
}

/// Returns the claim that a VirtualService's match makes, if any. The first host is the service's
/// name in the cluster, which nobody contests.
fn of_virtual_match(one: VirtualMatch<'_>, route: VirtualService<'_>) -> Option<Claim> {
    let host = host_of(one);
    match one.uri().exact().get() {
        _ if route.spec().hosts().first() == &host => None,
        Some(path) => Some(Claim::path(&host, path)),
        None => one.uri().is_missing().then(|| Claim::host(&host)),
    }
}

/// Takes the `lost` claims out of a VirtualService's spec. A service has either the whole of a host
/// or one path on it, so a loss ends all its matches for that host.
fn restrict_virtual_service(spec: &mut Value, route: VirtualService<'_>, lost: &Claims) {
    let all = || route.spec().http().iter().flat_map(|rule| rule.matches());
    let is_lost =
        |one: &VirtualMatch<'_>| of_virtual_match(*one, route).is_some_and(|it| lost.contains(&it));
    let gone = Vec::from_iter(all().filter(is_lost).map(host_of));
    let stays = |one: VirtualMatch<'_>| !gone.contains(&host_of(one));
    retain_matches(spec.list("http"), "match", |one| {
        stays(VirtualMatch::of(one))
    });
    spec.list("hosts")
        .retain(|host| gone.iter().all(|it| host != it));
    spec.list("gateways")
        .retain(|gateway| all().any(|one| stays(one) && one.gateways().contains(gateway.text())));
}

fn claims_by_match(route: &Value) -> bool {
    controller_of(route)
        .and_then(ParentKind::of)
        .is_some_and(|parent| parent.claims_by_match)
}

/// Returns the claims on the hosts of an LLMInferenceService's route. A route that uses only
/// Gateways of its own namespace claims no host: on such a Gateway a tenant may use any host
/// without taking it from another tenant.
fn of_llm_hosts(route: HttpRoute<'_>) -> Claims {
    if route.shared_parents().next().is_none() {
        return Claims::new();
    }
    let hosts = route.spec().hostnames().texts().take(MOST_CLAIMS);
    hosts
        .map(|host| Claim(Sort::PartOfHost, host.into()))
        .collect()
}

/// Returns each pair of a Gateway and a host under which the route's matches count.
fn scopes(route: HttpRoute<'_>) -> Vec<String> {
    let hosts = route.spec().hostnames();
    let hosts = hosts.texts().chain(hosts.is_empty().then_some("*"));
    let gateways = route
        .spec()
        .parent_refs()
        .iter()
        .map(|it| it.place(route.namespace()));
    let pairs = gateways.flat_map(|(namespace, name)| {
        hosts
            .clone()
            .map(move |host| format!("{namespace}/{name} {host}"))
    });
    pairs.take(MOST_CLAIMS).collect()
}

/// Returns the claims of one match of an LLMInferenceService's route: its model or its path, in
/// each scope. A path with further conditions takes only some requests, and is not claimed.
fn of_llm_match<'a>(one: RouteMatch<'a>, scopes: &'a [String]) -> impl Iterator<Item = Claim> + 'a {
    let mut values = one.headers().iter().map(|header| header.value().text());
    let model = values.find(|value| value.starts_with("publishers/"));
    let is_plain = Node::fields(*one).all(|(key, _)| key == "path");
    scopes.iter().filter_map(move |scope| match model {
        Some(model) => Some(Claim(Sort::Model, format!("{scope} {model}").into())),
        None => is_plain.then(|| Claim::path(scope, one.path().value().text())),
    })
}
