//! The HTTPRoutes of a service: one for each component, one for the service as a whole, and one for
//! its path on the shared host. `exposure::guard` adds their annotations and Gateways later.

use super::{
    hosts,
    routing::{EXPLAIN_PATH, EXPLAIN_SUFFIX, Routing},
};
use crate::{
    json::{Json, without},
    object::{
        Kind, Obstacle,
        service::{self, Role},
        view::{HttpRoute, Service},
    },
    plan::{child, claims::PATH_ROUTE_SUFFIX},
};
use serde_json::{Value, json};

pub const DEFAULT_TIMEOUT_SECONDS: i64 = 60;

/// Returns the name of a component's HTTPRoute, which is also the start of its host.
///
/// After v0.20 KServe leaves `predictor.name` out of the route's name and host. No field records
/// which naming was used, so usher leaves `predictor.name` out only where the live route does.
pub fn name(routing: &Routing<'_>, role: Role) -> String {
    let plain = format!("{}-{role}", routing.service.name());
    let live = routing.observed.get(Kind::HttpRoute, &plain);
    let rules = live.map(|live| HttpRoute::of(live).spec().rules());
    let backend = rules.and_then(|rules| rules.first().backend_refs().first().name().filled());
    match backend {
        Some(backend) if backend != plain => plain,
        _ => routing.backend(role),
    }
}

/// Returns the HTTPRoute of one component, or of the whole service if `role` is `None`.
pub fn route(routing: &Routing<'_>, name: &str, role: Option<Role>) -> Result<Value, Obstacle> {
    let service = routing.service;
    let config = routing.config()?;
    let mut hostnames = vec![routing.host(name)?];
    let target = role.unwrap_or(routing.entry());
    let explains = role.is_none() && routing.explains();
    let style = Style::of(routing)?;
    let mut rules = Vec::new();
    if explains {
        let calls = style.matcher(EXPLAIN_PATH, exact(&explain_path(routing)));
        rules.push(rule(routing, Role::Explainer, calls, 80)?);
    }
    rules.extend(rules_by_protocol(routing, target, style)?);
    if role.is_none() {
        hostnames.extend(hosts::additional(
            &hostnames[0],
            [config.ingress_domain.as_str()],
            config,
        ));
        if let Some(path) = hosts::path(service, config)? {
            rules.extend(rules_under(&path, style, routing)?);
        }
    }
    with_rules(routing, name, hostnames, rules)
}

/// Returns a separate HTTPRoute for the service's path on the shared host, if the config has a
/// `pathTemplate`. A route's rules apply to all its hosts, so putting the shared host on the
/// service's main route would capture every other path on that host too.
pub fn path_route(routing: &Routing<'_>) -> Result<Option<Value>, Obstacle> {
    let config = routing.config()?;
    let Some(path) = hosts::path(routing.service, config)? else {
        return Ok(None);
    };
    let name = [routing.service.name(), PATH_ROUTE_SUFFIX].concat();
    // Some gateways find a regular expression anywhere in a path, and so in other services' too.
    let rules = rules_under(&path, Style::Prefixes, routing)?;
    with_rules(routing, &name, vec![config.ingress_domain.clone()], rules).map(Some)
}

fn with_rules(
    routing: &Routing<'_>,
    name: &str,
    hostnames: Vec<String>,
    rules: Vec<Value>,
) -> Result<Value, Obstacle> {
    let labels = without(
        routing.labels,
        &routing
            .cx
            .config
            .inference_service
            .get()?
            .service_label_disallowed_list,
    );
    let mut route = child(
        Kind::HttpRoute,
        name,
        routing.service,
        &labels,
        &Value::Null,
    );
    route.set("spec", json!({"hostnames": hostnames, "rules": rules}));
    Ok(route)
}

/// Returns the HTTPRoute rules for the service's path on the shared host.
fn rules_under(path: &str, style: Style, routing: &Routing<'_>) -> Result<Vec<Value>, Obstacle> {
    let stem = path.strip_suffix('/').unwrap_or(path);
    let rewrite = routing.cx.config.ingress.get()?.rewrite();
    let rewritten = |mut rule: Value, path: Option<Value>| {
        let filter = path.map(|path| json!({"type": "URLRewrite", "urlRewrite": {"path": path}}));
        rule.list("filters").extend(filter);
        rule
    };
    let mut rules = Vec::new();
    if routing.explains() {
        let end = explain_path(routing);
        let pattern = format!("{stem}{EXPLAIN_SUFFIX}");
        let calls = style.matcher(&pattern, exact(&format!("{stem}{end}")));
        let whole = rewrite.map(|target| {
            let path = format!("{}{end}", target.trim_end_matches('/'));
            json!({"type": "ReplaceFullPath", "replaceFullPath": path})
        });
        rules.push(rewritten(rule(routing, Role::Explainer, calls, 80)?, whole));
    }
    let calls = style.matcher(&format!("{stem}/"), prefix(stem));
    let start = rewrite.map(|it| json!({"type": "ReplacePrefixMatch", "replacePrefixMatch": it}));
    rules.push(rewritten(rule(routing, routing.entry(), calls, 80)?, start));
    Ok(rules)
}

/// Returns the rules that send all requests to one component. gRPC calls go to a port of their own,
/// if the component has one.
fn rules_by_protocol(
    routing: &Routing<'_>,
    role: Role,
    style: Style,
) -> Result<Vec<Value>, Obstacle> {
    let any = style.matcher("^/.*$", prefix(""));
    let Some((rest, grpc)) = rest_and_grpc_ports(routing, role) else {
        return Ok(vec![rule(routing, role, any, 80)?]);
    };
    let header = json!({
        "type": "RegularExpression",
        "name": "content-type",
        "value": "^application/grpc.*",
    });
    let pattern = r"^/inference\.GRPCInferenceService/.*$";
    let mut calls = style.matcher(pattern, prefix("/inference.GRPCInferenceService"));
    calls.set("headers", [header]);
    Ok(vec![
        rule(routing, role, calls, grpc)?,
        rule(routing, role, any, rest)?,
    ])
}

/// How the rules of one HTTPRoute match paths. All its rules use the same style, since gateways
/// differ in whether a regular expression ranks above a prefix.
#[derive(Clone, Copy)]
enum Style {
    Patterns,
    Prefixes,
}

impl Style {
    fn of(routing: &Routing<'_>) -> Result<Style, Obstacle> {
        let by_prefixes = routing.cx.config.ingress.get()?.matches_prefixes();
        Ok(if by_prefixes {
            Style::Prefixes
        } else {
            Style::Patterns
        })
    }

    fn matcher(self, pattern: &str, plain: Value) -> Value {
        match self {
            Style::Patterns => json!({"path": {"type": "RegularExpression", "value": pattern}}),
            Style::Prefixes => json!({"path": plain}),
        }
    }
}

/// Returns a `PathPrefix` match for `stem`, which has no slash at its end.
fn prefix(stem: &str) -> Value {
    json!({"type": "PathPrefix", "value": if stem.is_empty() { "/" } else { stem }})
}

fn exact(path: &str) -> Value {
    json!({"type": "Exact", "value": path})
}

fn explain_path(routing: &Routing<'_>) -> String {
    format!("/v1/models/{}:explain", routing.service.name())
}

/// Returns the REST port and the gRPC port of a component's live Service, if it has both.
fn rest_and_grpc_ports(routing: &Routing<'_>, role: Role) -> Option<(i64, i64)> {
    let live = routing
        .observed
        .get(Kind::Service, &routing.backend(role))?;
    let ports = Service::of(live).spec().ports();
    let rest = ports.iter().find(|port| !port.is_grpc())?;
    let grpc = ports.iter().find(|port| port.is_grpc())?;
    rest.port().get().zip(grpc.port().get())
}

fn rule(routing: &Routing<'_>, role: Role, matcher: Value, port: i64) -> Result<Value, Obstacle> {
    let name = routing.service.name();
    let namespace = routing.service.namespace();
    let backend = |name: &str, weight: i64| {
        json!({
            "group": "",
            "kind": "Service",
            "name": name,
            "namespace": namespace,
            "port": port,
            "weight": weight,
        })
    };
    let exposes_port = |canary: &str| {
        let live = routing.observed.get(Kind::Service, canary);
        live.is_some_and(|service| {
            Service::of(service)
                .spec()
                .ports()
                .iter()
                .any(|exposed| exposed.port().get() == Some(port))
        })
    };
    let canaries: Vec<_> = routing
        .canaries
        .iter()
        .filter(|(canary, _)| role == Role::Predictor && exposes_port(canary))
        .collect();
    let rest = if canaries.is_empty() {
        1
    } else {
        100 - canaries.iter().map(|(_, share)| share).sum::<i64>()
    };
    let mut backends = vec![backend(&routing.backend(role), rest.max(0))];
    backends.extend(
        canaries
            .iter()
            .map(|(canary, share)| backend(canary, *share)),
    );
    let headers = json!([
        {"name": "KServe-Isvc-Name", "value": name},
        {"name": "KServe-Isvc-Namespace", "value": namespace},
    ]);
    let mut rule = json!({
        "matches": [matcher],
        "filters": [{"type": "RequestHeaderModifier", "requestHeaderModifier": {"set": headers}}],
        "backendRefs": backends,
    });
    if !routing.config()?.disable_http_route_timeout {
        let component = service::component(routing.service, role);
        let seconds = component
            .and_then(|component| component.view().timeout().get())
            .unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        rule.set("timeouts", json!({"request": format!("{seconds}s")}));
    }
    Ok(rule)
}
