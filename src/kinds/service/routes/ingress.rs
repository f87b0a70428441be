//! The Ingress of a service in Standard mode.

use super::{hosts, routing::Routing};
use crate::{
    json::Json,
    object::{
        FieldPath, Kind, Obstacle, keys,
        options::Options,
        reasons,
        service::Role::{Explainer, Predictor, Transformer},
        view::Object,
    },
    workload::exposure::{self, Rule},
};
use serde_json::Value;

pub fn ingress(routing: &Routing<'_>) -> Result<Value, Obstacle> {
    // Each rule is a host (a component's, or the service's own) and a backend. With a transformer,
    // KServe sends the transformer's host to the explainer and the predictor; callers may depend on
    // it, so it stays.
    let rules: &[_] = match (routing.has(Transformer), routing.has(Explainer)) {
        (true, true) => &[
            (Some(Transformer), Explainer),
            (None, Transformer),
            (Some(Transformer), Predictor),
        ],
        (true, false) => &[(None, Transformer), (Some(Transformer), Predictor)],
        (false, true) => &[(None, Predictor), (Some(Explainer), Explainer)],
        (false, false) => &[(None, Predictor)],
    };
    let service = routing.service;
    let config = routing.config()?;
    let mut all = Vec::new();
    // People patch a rule by its index, so those for the additional domains come last.
    let mut later = Vec::new();
    for (role, backend) in rules.iter().chain([&(Some(Predictor), Predictor)]) {
        let name = role.map_or_else(|| service.name().to_owned(), |role| routing.backend(role));
        let host = routing.host(&name)?;
        let domains = role.is_none().then_some(config.ingress_domain.as_str());
        let further = hosts::additional(&host, domains, config);
        let rule = |host| Rule {
            host,
            path: "/".to_owned(),
            backend: routing.backend(*backend),
        };
        all.push(rule(host));
        later.extend(further.into_iter().map(rule));
    }
    all.extend(later);
    all.extend(hosts::ingress_path(service, routing.cx)?.map(|path| Rule {
        host: config.ingress_domain.clone(),
        path,
        backend: routing.backend(routing.entry()),
    }));
    let annotations = Object::of(service).annotations().json();
    exposure::ingress(&all, annotations, Options::of_entry(service), config)
}

/// A controller would serve the certificate for another tenant's host too. One that is in place
/// stays, so a latecomer cannot take it away.
pub fn check_certificate(wanted: &Value, routing: &Routing<'_>) -> Result<(), Obstacle> {
    const HOSTS: &str = "/spec/tls/0/hosts";
    let live = routing.observed.get(Kind::Ingress, wanted.name());
    let hosts = wanted.pointer(HOSTS);
    if hosts.is_none() || hosts == live.and_then(|live| live.pointer(HOSTS)) {
        return Ok(());
    }
    match hosts::contested_host(routing.service, hosts::Search::Stored, routing.cx) {
        Some(message) => {
            let at = FieldPath::annotation(keys::TLS_SECRET);
            Err(Obstacle::new(reasons::HOST_SHARED, at, message))
        }
        None => Ok(()),
    }
}
