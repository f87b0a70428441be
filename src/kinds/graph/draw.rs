//! A graph's part in the path of a request.

use crate::{
    json::Json,
    kinds::chart::{BOX, Chart, HEXAGON},
    object::Kind,
};
use serde_json::Value;

pub fn draw(graph: &Value, chart: &mut Chart) {
    let entrance = chart.entrance(Kind::InferenceGraph, graph.namespace(), graph.name());
    let root = router(chart, graph, "root");
    chart.edge(entrance, root, "");
    for (name, node) in graph["spec"]["nodes"].entries() {
        let from = router(chart, graph, name);
        for (index, step) in node["steps"].items().iter().enumerate() {
            let to = match (
                step["nodeName"].filled(),
                step["serviceName"].filled(),
                step["serviceUrl"].text(),
            ) {
                (Some(node), _, _) => router(chart, graph, node),
                (_, Some(service), _) => {
                    chart.entrance(Kind::InferenceService, graph.namespace(), service)
                }
                (_, _, url) => chart.node(&["url", url], url, BOX),
            };
            let words = [
                (node["routerType"] == "Sequence").then(|| format!("step {}", index + 1)),
                step["name"].filled().map(str::to_owned),
                step["weight"].as_i64().map(|weight| format!("{weight}%")),
                step["condition"]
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
        graph["spec"]["nodes"][name]["routerType"].text()
    );
    chart.node(
        &["node", graph.namespace(), graph.name(), name],
        &text,
        HEXAGON,
    )
}
