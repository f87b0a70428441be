//! Draws a service's components in the flowchart of how requests flow.

use crate::{
    json::Json,
    kinds::chart::Chart,
    object::{
        Kind, Mode,
        service::{self, Component, Role},
        view::InferenceService,
    },
};
use serde_json::Value;

pub fn draw(object: &Value, chart: &mut Chart) {
    let entrance = chart.entrance(Kind::InferenceService, object.namespace(), object.name());
    let is_meshed = Mode::annotated(object) == Some(Mode::ModelMesh);
    let mut workload = |component: Component<'_>| {
        let name = match component.role {
            Role::Predictor if is_meshed => Mode::ModelMesh.to_string(),
            _ => component.workload_name(object.name()),
        };
        chart.workload(object.namespace(), &name)
    };
    let predictor = workload(service::predictor(object));
    let transformer = service::component(object, Role::Transformer).map(&mut workload);
    let explainer = service::component(object, Role::Explainer).map(&mut workload);
    let canaries: Vec<usize> = service::canaries(object).map(workload).collect();
    let shares: Vec<i64> = InferenceService::of(object)
        .spec()
        .canary()
        .iter()
        .map(|canary| canary.traffic_percent().get().unwrap_or(0))
        .collect();

    if let Some(transformer) = transformer {
        chart.edge(entrance, transformer, "");
        chart.edge(transformer, predictor, "");
    } else if shares.is_empty() {
        chart.edge(entrance, predictor, "");
    } else {
        let rest = 100 - shares.iter().sum::<i64>();
        chart.edge(entrance, predictor, &format!("{rest}%"));
        for (canary, share) in canaries.into_iter().zip(shares) {
            chart.edge(entrance, canary, &format!("{share}%"));
        }
    }
    if let Some(explainer) = explainer {
        chart.edge(entrance, explainer, ":explain");
        chart.edge(explainer, predictor, "");
    }
}
