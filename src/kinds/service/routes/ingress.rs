//! The Ingress of a service in Standard mode.

use super::routing::Routing;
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
    let rules = rules
        .iter()
        .chain([&(Some(Predictor), Predictor)])
        .map(|(host, backend)| {
            let host = routing.host(
                &host.map_or_else(|| service.name().to_owned(), |role| routing.backend(role)),
            )?;
            let backend = json!({
                "service": {"name": routing.backend(*backend), "port": {"number": 80}},
            });
            Ok(json!({
                "host": host,
                "http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]},
            }))
        });
    let mut ingress = child(
        Kind::Ingress,
        service.name(),
        service,
        &Value::Null,
        Object::of(service).annotations().json(),
    );
    ingress
        .at("spec")
        .set("rules", rules.collect::<Result<Value, Obstacle>>()?);
    ingress.at("spec").set_some(
        "ingressClassName",
        routing.config()?.ingress_class_name.clone(),
    );
    Ok(ingress)
}
