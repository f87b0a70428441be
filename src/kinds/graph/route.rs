//! The route that publishes a graph. In Standard mode a graph has a route only if an annotation
//! asks for one. The route depends only on the graph itself, so it does not wait for the services
//! that the steps call.

use super::view::Graph;
use crate::{
    config::Config,
    json::{Json, without},
    kinds::service::routes::{entrance, gateway::DEFAULT_TIMEOUT_SECONDS, hosts},
    object::{
        Kind, Mode, Obstacle,
        claim::Claim,
        is_private, keys,
        options::{EXPOSE, Options},
    },
    plan::{
        Context, Observed, Plan, Verdict, child,
        claims::{self, Contest},
        exposure::as_it_runs,
        readiness,
    },
    workload::{
        exposure::{self, Exposure, HostRule},
        host,
        protection::{self, Bearer},
    },
};
use serde_json::{Value, json};

pub struct Route {
    pub child: Option<(Kind, Value)>,
    pub verdict: Verdict,
    /// The graph's URL. This is the router's address inside the cluster until a route answers.
    pub url: String,
    pub contest: Contest,
}

/// Returns an obstacle for each label or annotation of the graph that asks for protection, such as
/// authentication, which the graph's route would not give.
pub fn ignored_marks(graph: &Value, mode: Mode, config: &Config) -> Vec<Obstacle> {
    let is_routed = mode != Mode::Standard || Options::of(graph).is_on(&EXPOSE);
    if !is_routed {
        return Vec::new();
    }
    let Some(way) = exposure::way_in(graph, mode, config) else {
        return Vec::new();
    };
    let view = Graph::of(graph);
    let all = protection::ignored(view.labels(), view.annotations(), Bearer::Object, way);
    all.map(|mark| mark.within(graph)).collect()
}

pub fn exposure_of(graph: &Value, mode: Mode, observed: &Observed, cx: Context<'_>) -> Exposure {
    let options = Options::of(graph);
    let is_asked = match mode {
        Mode::Standard => options.is_on(&EXPOSE),
        Mode::Knative | Mode::ModelMesh => exposure::is_asked(options, observed, cx.config),
    };
    Exposure {
        is_wanted: is_asked && !is_private(Graph::of(graph).labels().json()),
        ignored: ignored_marks(graph, mode, cx.config).into_iter().next(),
    }
}

/// Returns the kind of route that a graph in Standard mode is to have.
pub fn kind(graph: &Value, exposure: &Exposure, cx: Context<'_>) -> Result<Option<Kind>, Obstacle> {
    if !exposure.is_wanted {
        return Ok(None);
    }
    Ok(exposure::route_kind(
        Graph::of(graph).labels().json(),
        cx.config.ingress.get()?,
    ))
}

pub fn plan(
    graph: &Value,
    exposure: &Exposure,
    observed: &Observed,
    cx: Context<'_>,
) -> Result<Route, Obstacle> {
    let (name, namespace) = (graph.name(), graph.namespace());
    let config = cx.config.ingress.get()?;
    let options = Options::of(graph);
    options.get(&EXPOSE)?;
    let mut route = Route {
        child: None,
        verdict: Verdict::yes(),
        url: exposure::address(name, namespace, observed, cx),
        contest: Contest::default(),
    };
    let Some(kind) = kind(graph, exposure, cx)? else {
        return Ok(route);
    };
    let live = observed.get(kind, name);
    if !exposure.allows(kind, live) {
        return Ok(route);
    }
    let mut labels = Graph::of(graph).labels().json().clone();
    labels.set(keys::GRAPH, name);
    let annotations = Graph::of(graph).annotations().json();
    let host = host::valid_host(name, namespace, &labels, annotations, config)?;
    let mut all = vec![host.clone()];
    all.extend(hosts::additional(&host, [&*config.ingress_domain], config));
    let (mut wanted, verdict) = if kind == Kind::Ingress {
        let rules = all.into_iter().map(|host| HostRule {
            host,
            path: "/".to_owned(),
            backend: name.to_owned(),
        });
        (
            exposure::ingress(&Vec::from_iter(rules), graph),
            Verdict::yes(),
        )
    } else {
        let mut wanted = child(kind, name, graph, &labels, &Value::Null);
        wanted.set(
            "spec",
            json!({"hostnames": all, "rules": [rule(Graph::of(graph), cx)?]}),
        );
        (wanted, readiness::http_route(name, live))
    };
    guard(&mut wanted, graph, cx)?;
    route.contest = Contest::new(graph, [(kind, &wanted)], observed, cx);
    let lost = &route.contest.lost;
    if let Some(rest) = claims::restricted(kind, &wanted, lost) {
        route.child = Some((kind, rest));
        route.verdict = entrance::explained(verdict, options, config, cx);
    }
    if route.verdict.is_true() && !lost.contains(&Claim::host(&host)) {
        let has_tls = exposure::has_tls(Some(kind), options);
        let scheme = if has_tls { "https" } else { &config.url_scheme };
        route.url = format!("{scheme}://{host}");
    }
    Ok(route)
}

fn guard(route: &mut Value, graph: &Value, cx: Context<'_>) -> Result<(), Obstacle> {
    let annotations = without(Graph::of(graph).annotations().json(), &[keys::LAST_APPLIED]);
    exposure::guard(
        route,
        &annotations,
        Options::of(graph),
        cx.config.ingress.get()?,
    )
}

/// Adds each held route to the plan with its live backends but up-to-date annotations, class,
/// certificate and Gateways, so that a change of who may reach the graph still takes effect.
pub fn guard_what_is_held(plan: &mut Plan, graph: &Value, observed: &Observed, cx: Context<'_>) {
    for (id, live) in observed.routes() {
        let mut route = as_it_runs(live);
        if plan.held.contains(id) && !live.is_terminating() && guard(&mut route, graph, cx).is_ok()
        {
            plan.children.push((id.0, route));
        }
    }
}

fn rule(graph: Graph<'_>, cx: Context<'_>) -> Result<Value, Obstacle> {
    let backend =
        json!({"group": "", "kind": "Service", "name": graph.name(), "port": 80, "weight": 1});
    let mut rule = json!({
        "matches": [{"path": {"type": "PathPrefix", "value": "/"}}],
        "backendRefs": [backend],
    });
    if !cx.config.ingress.get()?.disable_http_route_timeout {
        let seconds = graph
            .spec()
            .timeout()
            .get()
            .unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        rule.set("timeouts", json!({"request": format!("{seconds}s")}));
    }
    Ok(rule)
}
