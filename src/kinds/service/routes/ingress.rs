//! The Ingress of a service in Standard mode.

use super::{hosts, routing::Routing};
use crate::{
    json::Json,
    object::{
        Kind, Obstacle,
        service::Role::{Explainer, Predictor, Transformer},
        view::Object,
    },
    plan::child,
};
use serde_json::{Value, json};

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
        let backend =
            json!({"service": {"name": routing.backend(*backend), "port": {"number": 80}}});
        let http = json!({"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]});
        all.push(json!({"host": host, "http": http}));
        later.extend(
            further
                .iter()
                .map(|host| json!({"host": host, "http": http})),
        );
    }
    all.extend(later);
    let mut ingress = child(
        Kind::Ingress,
        service.name(),
        service,
        &Value::Null,
        Object::of(service).annotations().json(),
    );
    ingress.at("spec").set("rules", all);
    ingress
        .at("spec")
        .set_some("ingressClassName", config.ingress_class_name.clone());
    Ok(ingress)
}
