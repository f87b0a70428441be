//! Limits the hosts, paths and models that a route may match on a Gateway that namespaces share.
//!
//! A namespace owns the paths `/publishers/NAMESPACE/…` and the models `publishers/NAMESPACE/…`. It
//! also owns `/NAMESPACE/…`, unless it is named `publishers` or `v1`. Anything else could be
//! another tenant's. So unless the route already has it, it must come from a user who may create
//! HTTPRoutes, or from a config in usher's own namespace.

use super::route;
use crate::{
    kinds::llm::{input::PlanInput, merge, names, rights::Rights, view::Spec},
    object::{
        FieldPath, Kind, Obstacle, keys,
        names::short_hash,
        reasons,
        view::{HttpRoute, Matcher, RouteMatch},
    },
    text::quoted,
};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;

/// The key in a service's `status.annotations` for the digest of what its route has been allowed to
/// match beyond what its namespace owns. Stopping a service deletes its route. This record lets the
/// same route be made again, even if admission never recorded a right to it.
pub const GRANTED: &str = "kserve-usher/route-granted";

/// The first path segments that the routes of all namespaces use. A namespace with one of these
/// names does not own `/NAMESPACE/…`.
const COMMON_ROOTS: [&str; 2] = ["publishers", "v1"];

/// The hosts, paths and models that a route matches beyond those that its namespace owns. Each
/// entry is a description of one match, with a digest of the route's shared Gateways and its hosts.
pub type Taken = BTreeSet<(String, String)>;

fn is_exact(matcher: Matcher<'_>) -> bool {
    matcher.r#type().filled().is_none_or(|it| it == "Exact")
}

fn is_own(one: RouteMatch<'_>, namespace: &str, header: &str) -> bool {
    let published = format!("publishers/{namespace}/");
    // A Gateway reads only the first of several matches on one header.
    let model = one
        .headers()
        .iter()
        .find(|it| it.name().text().eq_ignore_ascii_case(header));
    if model.is_some_and(|it| is_exact(it) && it.value().text().starts_with(&published)) {
        return true;
    }
    let path = one.path();
    let folder = format!("{}/", path.value().text());
    let is_literal = is_exact(path) || path.r#type() == "PathPrefix";
    let is_under_own =
        folder.starts_with(&format!("/{namespace}/")) && !COMMON_ROOTS.contains(&namespace);
    is_literal
        && !folder.contains("/../")
        && (is_under_own || folder.starts_with(&format!("/{published}")))
}

fn describe(one: RouteMatch<'_>) -> String {
    let path = one.path();
    let kind = path.r#type().filled().unwrap_or("PathPrefix");
    let mut text = format!("the {kind} path {:?}", path.value().filled().unwrap_or("/"));
    for header in one.headers() {
        let sign = if is_exact(header) { "is" } else { "matches" };
        text += &format!(
            " where {:?} {sign} {:?}",
            header.name().text(),
            header.value().text()
        );
    }
    text
}

/// Returns the hosts, paths and models that a route matches on shared Gateways, beyond those that
/// its namespace owns. `header` is the HTTP header that names a request's model.
fn taken_by(route: &Value, header: &str) -> Taken {
    let route = HttpRoute::of(route);
    let (namespace, spec) = (route.namespace(), route.spec());
    let parents = BTreeSet::from_iter(route.shared_parents().map(|it| it.place(namespace)));
    if parents.is_empty() {
        return Taken::new();
    }
    let hosts = BTreeSet::from_iter(spec.hostnames().texts());
    let mut all = Vec::from_iter(hosts.iter().map(|host| format!("the host {host:?}")));
    // A route with no rules, and a rule with no matches, take every request.
    let everything = RouteMatch::of(&Value::Null);
    all.extend(spec.rules().is_empty().then(|| describe(everything)));
    for matches in spec.rules().iter().map(|rule| rule.matches()) {
        let each = matches
            .iter()
            .chain(matches.is_empty().then_some(everything));
        all.extend(
            each.filter(|one| !is_own(*one, namespace, header))
                .map(describe),
        );
    }
    let scope = short_hash(&Sha256::digest(format!("{parents:?} {hosts:?}")), 16);
    all.into_iter().map(|what| (what, scope.clone())).collect()
}

fn taken(route: &Value, input: PlanInput<'_>) -> Taken {
    let config = input.cx.config.ingress.get();
    taken_by(route, config.map_or("", |it| &it.model_header))
}

/// Returns what the merged spec's route would match beyond what its namespace owns. The Gateways
/// are not read, so an annotation that turns off model-based routing on a Gateway is ignored.
pub fn asked(input: PlanInput<'_>) -> Taken {
    let is_described = input.spec.router().route().http().spec().is_set();
    let route = is_described
        .then(|| route::wanted(&[], input).ok())
        .flatten();
    route.map(|route| taken(&route, input)).unwrap_or_default()
}

pub fn digest(taken: &Taken) -> String {
    short_hash(&Sha256::digest(format!("{taken:?}")), 16)
}

/// Returns the hosts, paths and models in `wanted` that the service's route may not match. It may
/// match what admission or [`GRANTED`] has recorded as allowed, what the live route already
/// matches, and what the presets and configs in usher's own namespace ask for.
pub fn ungranted(mut wanted: Taken, input: PlanInput<'_>) -> Taken {
    if wanted.is_empty() {
        return wanted;
    }
    let service = input.service;
    let granted = Rights::of(service).route;
    let is_granted = |all: &Taken| {
        let digest = digest(all);
        service.status().annotations().get(GRANTED) == &*digest || granted.as_ref() == Some(&digest)
    };
    if is_granted(&wanted) {
        return Taken::new();
    }
    let mut allowed = Some(asked(input)).filter(is_granted).unwrap_or_default();
    allowed.extend(taken(
        input.live(Kind::HttpRoute, &names::route(input.name())),
        input,
    ));
    if let Some(spec) = merge::of_administrators(service, input.cx) {
        allowed.extend(asked(PlanInput {
            spec: Spec::of(&spec),
            ..input
        }));
    }
    wanted.retain(|one| !allowed.contains(one));
    wanted
}

/// Fails if the route matches a host, a path or a model that its namespace does not own and that
/// nobody has allowed. Otherwise returns the value for [`GRANTED`].
pub fn check(route: &Value, input: PlanInput<'_>) -> Result<Option<String>, Obstacle> {
    let all = taken(route, input);
    match ungranted(all.clone(), input).first() {
        Some((what, _)) => Err(forbidden(what, input.namespace())),
        None => Ok((!all.is_empty()).then(|| digest(&all))),
    }
}

pub fn forbidden(what: &str, namespace: &str) -> Obstacle {
    const LONGEST: usize = 300;
    let what = &what[..what.floor_char_boundary(LONGEST)];
    let message = format!(
        "takes {what} on a Gateway that other namespaces use; keep to paths under {}, use a Gateway of this namespace, or have someone who may create HTTPRoutes here set the annotation {} to \"renew\"",
        quoted(&format!("/{namespace}/")),
        keys::RIGHTS
    );
    Obstacle::new(
        reasons::ROUTE_FORBIDDEN,
        FieldPath::new("spec.router.route"),
        message,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn is_foreign(namespace: &str, gateway: &str, mut spec: Value) -> bool {
        spec["parentRefs"] = json!([{"name": "door", "namespace": gateway}]);
        let route = json!({"metadata": {"namespace": namespace}, "spec": spec});
        !taken_by(&route, "Model").is_empty()
    }

    #[test]
    fn a_namespace_owns_its_own_paths_and_models_and_no_more() {
        let path = |kind: &str, value: &str| json!({"path": {"type": kind, "value": value}});
        let model =
            |kind: &str, value: &str| json!({"name": "model", "type": kind, "value": value});
        let own = model("Exact", "publishers/team/models/chat");
        let theirs = model("Exact", "publishers/other/models/chat");
        for (one, expected) in [
            (path("PathPrefix", "/team"), false),
            (path("Exact", "/team/chat/v1"), false),
            (path("PathPrefix", "/publishers/team/models/chat"), false),
            (
                json!({"path": {"value": "/v1/completions"}, "headers": [own]}),
                false,
            ),
            (path("Exact", "/other/chat/v1"), true),
            (path("PathPrefix", "/teams"), true),
            (path("PathPrefix", "/publishers"), true),
            (path("PathPrefix", "/team/../other"), true),
            (path("RegularExpression", "/team/|.*"), true),
            (json!({"headers": [theirs, own]}), true),
            (
                json!({"headers": [model("RegularExpression", "publishers/team/|.*")]}),
                true,
            ),
            (json!({}), true),
        ] {
            let spec = json!({"rules": [{"matches": [one]}]});
            assert_eq!(is_foreign("team", "edge", spec.clone()), expected, "{one}");
            assert!(!is_foreign("team", "team", spec), "{one}");
        }
        let with = |value| json!([{"matches": [path("Exact", value)]}]);
        assert!(is_foreign(
            "team",
            "edge",
            json!({"rules": with("/team/a"), "hostnames": ["a.example.com"]})
        ));
        assert!(is_foreign("team", "edge", json!({"rules": [{}]})));
        assert!(is_foreign("team", "edge", json!({})));
        assert!(is_foreign(
            "publishers",
            "edge",
            json!({"rules": with("/publishers/other/models/chat")})
        ));
        assert!(is_foreign(
            "v1",
            "edge",
            json!({"rules": with("/v1/completions")})
        ));
    }
}
