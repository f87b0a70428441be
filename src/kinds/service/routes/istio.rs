//! Routes a service's top-level host in Knative mode: a VirtualService hands requests to Knative's
//! gateway, and an ExternalName Service makes the name resolve inside the cluster.

use super::{
    hosts,
    routing::{EXPLAIN_PATH, EXPLAIN_SUFFIX, Routing},
};
use crate::{
    config::Ingress,
    facts::Fact,
    json::Json,
    object::{Kind, Obstacle, service::Role, view::KeyValues},
    plan::child,
};
use serde_json::{Value, json};

/// Returns the ExternalName Service that makes the service's name resolve inside the cluster.
pub fn alias(service: &Value, config: &Ingress) -> Value {
    let mut alias = child(
        Kind::Service,
        service.name(),
        service,
        &Value::Null,
        &Value::Null,
    );
    alias.set(
        "spec",
        json!({"type": "ExternalName", "externalName": config.local_gateway_service}),
    );
    alias
}

fn authority(host: &str) -> Value {
    json!({"regex": format!(r"^{}(?::\d{{1,5}})?$", host.replace('.', r"\."))})
}

/// Returns `host` moved under each of the config's additional domains. Knative's `config-domain`
/// tells which part of the host is the domain to replace.
fn additional_hosts(routing: &Routing<'_>, host: &str) -> Result<Vec<String>, Obstacle> {
    let config = routing.config()?;
    if config.additional_ingress_domains.is_empty() {
        return Ok(Vec::new());
    }
    let domains = match routing.cx.facts.object(
        Kind::ConfigMap,
        &routing.cx.config.site.knative_namespace,
        "config-domain",
    ) {
        Fact::Forbidden(_) => {
            return Ok(hosts::additional(
                host,
                [config.ingress_domain.as_str()],
                config,
            ));
        }
        domains => domains,
    };
    let listed = domains
        .certain()?
        .into_iter()
        .flat_map(|map| KeyValues::of(map).data().keys());
    Ok(hosts::additional(host, listed, config))
}

fn matcher(host: &str, gateways: &[&str], uri: Value) -> Value {
    let mut matcher = json!({"authority": authority(host), "gateways": gateways});
    matcher.set_some("uri", uri);
    matcher
}

/// Returns a rule that hands the matching requests to Knative's local gateway, under the host of a
/// component.
fn rule(routing: &Routing<'_>, role: Role, matchers: Vec<Value>) -> Result<Value, Obstacle> {
    let service = routing.service;
    let site = &routing.cx.config.site;
    let headers = json!({
        "Host": site.service_host(&routing.backend(role), service.namespace()),
        "KServe-Isvc-Name": service.name(),
        "KServe-Isvc-Namespace": service.namespace(),
    });
    let gateway = &routing.config()?.knative_local_gateway_service;
    Ok(json!({
        "match": matchers,
        "route": [{"destination": {"host": gateway, "port": {"number": 80}}, "weight": 100}],
        "headers": {"request": {"set": headers}},
    }))
}

/// The components that requests from outside the cluster may reach. The VirtualService goes through
/// Knative's local gateway, which would forward such requests to a private component too.
#[derive(Clone, Copy)]
pub struct Public {
    pub entry: bool,
    pub explainer: bool,
}

/// Returns the VirtualService's rules for the service's path on the shared host.
fn path_rules(routing: &Routing<'_>, path: &str, public: Public) -> Result<Vec<Value>, Obstacle> {
    let config = routing.config()?;
    let path = path.strip_suffix('/').unwrap_or(path);
    let shared = |uri| matcher(&config.ingress_domain, &[&config.ingress_gateway], uri);
    let mut rules = Vec::new();
    if public.explainer {
        let pattern = format!("{path}{EXPLAIN_SUFFIX}");
        let matchers = vec![shared(json!({"regex": pattern}))];
        let mut explain = rule(routing, Role::Explainer, matchers)?;
        explain.set(
            "rewrite",
            json!({"uriRegexRewrite": {"match": pattern, "rewrite": r"\1"}}),
        );
        rules.push(explain);
    }
    let matchers = vec![
        shared(json!({"prefix": format!("{path}/")})),
        shared(json!({"exact": path})),
    ];
    let mut predict = rule(routing, routing.entry(), matchers)?;
    predict.set("rewrite", json!({"uri": "/"}));
    rules.push(predict);
    Ok(rules)
}

pub fn virtual_service(
    routing: &Routing<'_>,
    host: &str,
    reach: Public,
) -> Result<Value, Obstacle> {
    let service = routing.service;
    let config = routing.config()?;
    let site = &routing.cx.config.site;
    let internal = site.service_host(service.name(), service.namespace());
    let private = !reach.entry || host == internal;
    let mut public = Vec::new();
    if !private {
        public.push(host.to_owned());
        public.extend(additional_hosts(routing, host)?);
    }
    let mut gateways = vec![config.local_gateway.as_str(), "mesh"];
    let everywhere = |uri: Value| {
        let inside = matcher(&internal, &gateways, uri.clone());
        let outside = |host: &String| matcher(host, &[&config.ingress_gateway], uri.clone());
        [inside]
            .into_iter()
            .chain(public.iter().map(outside))
            .collect()
    };

    let mut rules = Vec::new();
    if routing.has(Role::Explainer) {
        let mut matchers: Vec<Value> = everywhere(json!({"regex": EXPLAIN_PATH}));
        if !reach.explainer {
            matchers.truncate(1);
        }
        rules.push(rule(routing, Role::Explainer, matchers)?);
    }
    rules.push(rule(routing, routing.entry(), everywhere(Value::Null))?);
    let mut all_hosts = vec![&internal];
    all_hosts.extend(public.first());
    if reach.entry
        && let Some(path) = hosts::path(service, config)?
    {
        rules.extend(path_rules(routing, &path, reach)?);
        all_hosts.push(&config.ingress_domain);
    }
    all_hosts.extend(public.iter().skip(1));
    gateways.extend((!private).then_some(config.ingress_gateway.as_str()));

    let mut object = child(
        Kind::VirtualService,
        service.name(),
        service,
        routing.labels,
        &routing.annotations()?,
    );
    object.set(
        "spec",
        json!({"hosts": all_hosts, "gateways": gateways, "http": rules}),
    );
    Ok(object)
}
