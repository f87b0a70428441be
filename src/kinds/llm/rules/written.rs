//! The rules that hold for a service's own spec, and again for the merged one.

use super::{devices, model, router, scaling, stages};
use crate::{
    json::Json,
    kinds::llm::{devices::class, view::Llm},
    object::{Finding, Findings, Kind, Obstacle, Rule, Severity, reasons},
    plan::Context,
    rules::{Request, RequestCheck, apply, writer::Administrator},
};
use serde_json::{Value, json};

pub const TABLES: [&[Rule<RequestCheck>]; 5] = [
    router::RULES,
    stages::RULES,
    scaling::RULES,
    model::RULES,
    devices::RULES,
];

pub fn judge(request: &Request<'_>, out: &mut Findings) {
    TABLES.iter().for_each(|table| apply(table, request, out));
}

pub fn faults_of_merged(service: Llm<'_>, spec: &Value, cx: Context<'_>) -> Vec<Obstacle> {
    let mut merged = json!({"metadata": {"name": service.name()}, "spec": spec});
    if class(service).is_some() {
        let annotations = service.annotations().json().clone();
        merged.at("metadata").set("annotations", annotations);
    }
    // The Gateways that the service names replace the `parentRefs` of a preset's route.
    if !Llm::of(&merged).spec().router().gateway().refs().is_empty()
        && let Some(route) = merged.pointer_mut("/spec/router/route/http/spec")
    {
        route.unset("parentRefs");
    }
    let request = Request {
        writer: &Administrator,
        kind: Kind::LlmService,
        object: &merged,
        old: None,
        config: cx.config,
        facts: cx.facts,
    };
    let mut found = Findings::default();
    judge(&request, &mut found);
    let obstacle = |fault: &Finding| {
        let message = format!("once merged with its configs, {}", fault.message);
        Obstacle::new(reasons::COMBINE_BASE_ERROR, fault.path.clone(), message)
    };
    found.of(Severity::Refusal).map(obstacle).collect()
}
