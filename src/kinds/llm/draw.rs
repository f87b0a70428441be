//! Draws an LLMInferenceService and its workloads in the chart of how requests flow.

use super::{
    names,
    stage::Stage,
    view::{Llm, Replicas},
};
use crate::{kinds::chart::Chart, object::Kind};
use serde_json::Value;

/// Adds a service and its workloads to the chart. Workloads are taken from the service's status if
/// they are listed there, since the status also has the workloads that its configs add.
pub fn draw(service: &Value, chart: &mut Chart) {
    let service = Llm::of(service);
    let (namespace, name) = (service.namespace(), service.name());
    let (spec, reported) = (service.spec(), service.status().workloads());
    let mut workload = |reported: Replicas<'_>, written: Option<String>| {
        let name = reported.name().get().map(str::to_owned).or(written)?;
        Some(chart.workload(namespace, &name))
    };
    let stage = |stage: Stage, spec| stage.workload(name, spec).1;
    let main = workload(reported.primary(), Some(stage(Stage::Main, *spec)));
    let prefill = spec.prefill().if_set().map(|it| stage(Stage::Prefill, it));
    let prefill = workload(reported.prefill(), prefill);
    let scheduler = spec.scheduler().if_set().map(|_| names::scheduler(name));
    let scheduler = workload(reported.scheduler(), scheduler);
    let entrance = Some(chart.entrance(Kind::LlmService, namespace, name));
    for (from, to, text) in [
        (entrance, scheduler, "asks"),
        (entrance, main, ""),
        (main, prefill, "prefill"),
    ] {
        if let Some((from, to)) = from.zip(to) {
            chart.edge(from, to, text);
        }
    }
}
