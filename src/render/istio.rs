//! The service's own host in Knative mode: a VirtualService that hands requests to Knative's
//! gateway, and a name for it.

use super::{
    child, hosts,
    routing::{EXPLAIN_PATH, EXPLAIN_SUFFIX, Routing},
};
use crate::{
    api::{Fact, Json, Kind, findings::Obstacle, keys, service::Role},
    config::Ingress,
};
use serde_json::{Value, json};

/// The ExternalName Service that makes the service's name resolve inside the cluster.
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

/// The host under the additional domains. Knative's own domain tells where the part to replace
/// begins.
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
        .flat_map(|map| map["data"].entries())
        .map(|(domain, _)| domain);
    Ok(hosts::additional(host, listed, config))
}

pub fn virtual_service(routing: &Routing<'_>, host: &str) -> Result<Value, Obstacle> {
    let service = routing.service;
    let config = routing.config()?;
    let site = &routing.cx.config.site;
    let internal = site.service_host(service.name(), service.namespace());
    let private =
        routing.labels[keys::KNATIVE_VISIBILITY] == keys::CLUSTER_LOCAL || host == internal;
    let additional = if private {
        Vec::new()
    } else {
        additional_hosts(routing, host)?
    };
    let public: Vec<&str> = (!private)
        .then_some(host)
        .into_iter()
        .chain(additional.iter().map(String::as_str))
        .collect();
    let local_gateways = [config.local_gateway.as_str(), "mesh"];

    let outside = |host: &str, uri: Value| {
        let mut matcher =
            json!({"authority": authority(host), "gateways": [config.ingress_gateway]});
        matcher.set_some("uri", uri);
        matcher
    };
    let everywhere = |uri: Value| {
        let mut inside = outside(&internal, uri.clone());
        inside.set("gateways", local_gateways);
        [inside]
            .into_iter()
            .chain(public.iter().map(|host| outside(host, uri.clone())))
            .collect()
    };
    let rule = |role: Role, matchers: Vec<Value>, rewrite: Value| {
        let headers = json!({
            "Host": site.service_host(&routing.backend(role), service.namespace()),
            "KServe-Isvc-Name": service.name(),
            "KServe-Isvc-Namespace": service.namespace(),
        });
        let destination =
            json!({"host": config.knative_local_gateway_service, "port": {"number": 80}});
        let mut rule = json!({
            "match": matchers,
            "route": [{"destination": destination, "weight": 100}],
            "headers": {"request": {"set": headers}},
        });
        rule.set_some("rewrite", rewrite);
        rule
    };

    let explains = routing.has(Role::Explainer);
    let mut rules = Vec::from_iter(explains.then(|| {
        rule(
            Role::Explainer,
            everywhere(json!({"regex": EXPLAIN_PATH})),
            Value::Null,
        )
    }));
    rules.push(rule(routing.entry(), everywhere(Value::Null), Value::Null));
    let mut all_hosts = vec![internal.as_str()];
    all_hosts.extend(public.first());
    if let Some(path) = hosts::path(service, config)? {
        let path = path.strip_suffix('/').unwrap_or(&path);
        let shared = &config.ingress_domain;
        if explains {
            let pattern = format!("{path}{EXPLAIN_SUFFIX}");
            let rewrite = json!({"uriRegexRewrite": {"match": pattern, "rewrite": r"\1"}});
            rules.push(rule(
                Role::Explainer,
                vec![outside(shared, json!({"regex": pattern}))],
                rewrite,
            ));
        }
        let matchers = vec![
            outside(shared, json!({"prefix": format!("{path}/")})),
            outside(shared, json!({"exact": path})),
        ];
        rules.push(rule(routing.entry(), matchers, json!({"uri": "/"})));
        all_hosts.push(shared);
    }
    all_hosts.extend(public.iter().skip(1));
    let gateways: Vec<_> = local_gateways
        .into_iter()
        .chain((!private).then_some(config.ingress_gateway.as_str()))
        .collect();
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
