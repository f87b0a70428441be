//! Draws a graph's nodes and steps in the flowchart of how requests flow.

use super::view::{Graph, ROOT};
use crate::{
    json::Json,
    kinds::chart::{BOX, Chart, HEXAGON},
    object::Kind,
    text::Uri,
};
use serde_json::Value;

pub fn draw(graph: &Value, chart: &mut Chart) {
    let entrance = chart.entrance(Kind::InferenceGraph, graph.namespace(), graph.name());
    let root = router(chart, graph, ROOT);
    chart.edge(entrance, root, "");
    for (name, node) in Graph::of(graph).spec().nodes().iter() {
        let from = router(chart, graph, name);
        for (index, step) in node.steps().iter().enumerate() {
            let to = match (
                step.node_name().filled(),
                step.service_name().filled(),
                step.service_url().text(),
            ) {
                (Some(node), _, _) => router(chart, graph, node),
                (_, Some(service), _) => {
                    chart.entrance(Kind::InferenceService, graph.namespace(), service)
                }
                (_, _, url) => chart.node(&["url", url], &Uri(url).redacted(), BOX),
            };
            let words = [
                (node.router_type() == "Sequence").then(|| format!("step {}", index + 1)),
                step.name().filled().map(str::to_owned),
                step.weight().get().map(|weight| format!("{weight}%")),
                step.condition()
                    .filled()
                    .map(|condition| format!("if {condition}")),
            ];
            chart.edge(
                from,
                to,
                &words.into_iter().flatten().collect::<Vec<_>>().join(" "),
            );
        }
    }
}

fn router(chart: &mut Chart, graph: &Value, name: &str) -> usize {
    let text = format!(
        "{name}: {}",
        Graph::of(graph)
            .spec()
            .nodes()
            .get(name)
            .router_type()
            .text()
    );
    chart.node(
        &["node", graph.namespace(), graph.name(), name],
        &text,
        HEXAGON,
    )
}
