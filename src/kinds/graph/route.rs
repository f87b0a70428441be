//! The route of a graph in Standard mode, which has one only if it asks.

use super::view::Graph;
use crate::{
    json::{Json, without},
    kinds::service::routes::{
        entrance,
        gateway::DEFAULT_TIMEOUT_SECONDS,
        hosts::{self, Search},
    },
    object::{
        Kind, Obstacle, keys,
        options::{EXPOSE, Options},
        reasons,
        view::ServingStatus,
    },
    plan::{Context, Observed, State, Verdict, child, readiness},
    text::quoted,
    workload::{
        Workload,
        exposure::{self, Rule},
        host,
    },
};
use serde_json::{Value, json};

pub struct Route {
    pub child: Option<(Kind, Value)>,
    pub verdict: Verdict,
    /// The router's own address, until a route answers.
    pub url: String,
}

pub fn plan(
    graph: &Value,
    router: &Workload,
    observed: &Observed,
    cx: Context<'_>,
) -> Result<Route, Obstacle> {
    let (name, namespace) = (graph.name(), graph.namespace());
    let config = cx.config.ingress.get()?;
    let options = Options::of(graph);
    let mut route = Route {
        child: None,
        verdict: Verdict::yes(),
        url: exposure::address(name, namespace, observed, cx),
    };
    let is_exposed = options.get(&EXPOSE)? == Some(true);
    let Some(kind) = exposure::route_kind(&router.labels, config).filter(|_| is_exposed) else {
        return Ok(route);
    };
    let annotations = Graph::of(graph).annotations().json();
    let host = host::valid_host(name, namespace, &router.labels, annotations, config)?;
    let live = observed.get(kind, name);
    // Whoever had the host first keeps it.
    let is_own = live.is_some_and(|live| exposure::serves(live, &host));
    if !is_own && hosts::is_anothers(&host, name, graph, Search::Stored, cx) {
        let message = format!(
            "Serving inside the cluster only, since the host {} is taken; use another name",
            quoted(&host)
        );
        route.verdict = Verdict::new(State::True, reasons::HOST_SHARED, &message);
        return Ok(route);
    }
    let mut all = vec![host.clone()];
    all.extend(hosts::additional(&host, [&*config.ingress_domain], config));
    let annotations = without(annotations, &[keys::LAST_APPLIED.to_owned()]);
    let (wanted, verdict) = if kind == Kind::Ingress {
        let rules = all.into_iter().map(|host| Rule {
            host,
            path: "/".to_owned(),
            backend: name.to_owned(),
        });
        let ingress = exposure::ingress(&Vec::from_iter(rules), &annotations, options, config)?;
        (ingress, Verdict::yes())
    } else {
        let mut wanted = child(kind, name, graph, &router.labels, &annotations);
        let parents = exposure::parents(options, config)?;
        let rules = [rule(Graph::of(graph), cx)?];
        wanted.set(
            "spec",
            json!({"parentRefs": parents, "hostnames": all, "rules": rules}),
        );
        (wanted, readiness::http_route(name, live))
    };
    route.child = Some((kind, wanted));
    route.verdict = entrance::explained(verdict, options, config, cx);
    if route.verdict.is_true() {
        route.url = match exposure::has_tls(Some(kind), options) {
            true => format!("https://{host}"),
            false => format!("{}://{host}", config.url_scheme),
        };
    }
    Ok(route)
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

/// The host that it has claimed, by its status.
pub fn published_host(graph: &Value) -> Option<&str> {
    let url = Graph::of(graph).status().view::<ServingStatus<'_>>().url();
    let (_, host) = url.text().split_once("://")?;
    Options::of(graph).is_on(&EXPOSE).then_some(host)
}
