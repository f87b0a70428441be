//! The Ingress of a service in Standard mode.

use super::{hosts, routing::Routing};
use crate::{
    json::Json,
    object::{
        Obstacle,
        service::Role::{Explainer, Predictor, Transformer},
    },
    workload::exposure::{self, HostRule},
};
use serde_json::Value;

/// Returns the service's Ingress without its annotations, class and certificate, which
/// `exposure::guard` adds.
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
        let rule = |host| HostRule {
            host,
            path: "/".to_owned(),
            backend: routing.backend(*backend),
        };
        all.push(rule(host));
        later.extend(further.into_iter().map(rule));
    }
    all.extend(later);
    all.extend(
        hosts::ingress_path(service, routing.cx)?.map(|path| HostRule {
            host: config.ingress_domain.clone(),
            path,
            backend: routing.backend(routing.entry()),
        }),
    );
    Ok(exposure::ingress(&all, service))
}
