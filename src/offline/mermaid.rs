//! The path of a request through graphs and services, as a Mermaid flowchart.

use crate::{
    json::Json,
    kinds::mesh::model::is_model,
    object::{
        Kind,
        service::{self, Role},
    },
};
use serde_json::Value;
use std::{collections::BTreeMap, fmt::Write};

const MESH: &str = "ModelMesh";

/// Nodes are numbered, so that no name from a manifest is ever Mermaid syntax.
#[derive(Default)]
struct Chart {
    ids: BTreeMap<Vec<String>, usize>,
    text: String,
}

fn label(text: &str) -> String {
    let escaped = text.chars().map(|c| {
        if c.is_alphanumeric() || " -_./:%=".contains(c) {
            c.to_string()
        } else {
            format!("#{};", c as u32)
        }
    });
    format!("\"{}\"", escaped.collect::<String>())
}

impl Chart {
    fn node(&mut self, identity: &[&str], text: &str, (open, close): (&str, &str)) -> usize {
        let next = self.ids.len();
        let id = *self
            .ids
            .entry(identity.iter().map(|part| (*part).to_owned()).collect())
            .or_insert(next);
        if id == next {
            let _ = writeln!(self.text, "  n{id}{open}{}{close}", label(text));
        }
        id
    }

    fn edge(&mut self, from: usize, to: usize, text: &str) {
        let text = if text.is_empty() {
            String::new()
        } else {
            format!("|{}|", label(text))
        };
        let _ = writeln!(self.text, "  n{from} -->{text} n{to}");
    }

    fn entrance(&mut self, kind: Kind, namespace: &str, name: &str) -> usize {
        self.node(
            &[kind.name(), namespace, name],
            &format!("{kind} {name}"),
            ("([", "])"),
        )
    }

    fn service(&mut self, object: &Value) {
        let entrance = self.entrance(Kind::InferenceService, object.namespace(), object.name());
        let mut workload = |component: service::Component<'_>| {
            let meshed = component.role == Role::Predictor && is_model(object);
            let name = if meshed {
                MESH.to_owned()
            } else {
                component.workload_name(object.name())
            };
            self.node(&["workload", object.namespace(), &name], &name, ("[", "]"))
        };
        let predictor = workload(service::predictor(object));
        let [transformer, explainer] = [Role::Transformer, Role::Explainer]
            .map(|role| service::component(object, role).map(&mut workload));
        let canaries: Vec<usize> = service::canaries(object).map(workload).collect();
        let shares: Vec<i64> = object["spec"]["canary"]
            .items()
            .iter()
            .map(|canary| canary["trafficPercent"].as_i64().unwrap_or(0))
            .collect();
        let stable = if shares.is_empty() {
            String::new()
        } else {
            format!("{}%", 100 - shares.iter().sum::<i64>())
        };
        match transformer {
            Some(transformer) => [(entrance, transformer), (transformer, predictor)]
                .into_iter()
                .for_each(|(from, to)| self.edge(from, to, "")),
            None => {
                self.edge(entrance, predictor, &stable);
                canaries
                    .iter()
                    .zip(shares)
                    .for_each(|(canary, share)| self.edge(entrance, *canary, &format!("{share}%")));
            }
        }
        if let Some(explainer) = explainer {
            self.edge(entrance, explainer, ":explain");
            self.edge(explainer, predictor, "");
        }
    }

    fn router(&mut self, graph: &Value, name: &str) -> usize {
        let text = format!(
            "{name}: {}",
            graph["spec"]["nodes"][name]["routerType"].text()
        );
        self.node(
            &["node", graph.namespace(), graph.name(), name],
            &text,
            ("{{", "}}"),
        )
    }

    fn graph(&mut self, graph: &Value) {
        let entrance = self.entrance(Kind::InferenceGraph, graph.namespace(), graph.name());
        let root = self.router(graph, "root");
        self.edge(entrance, root, "");
        for (name, node) in graph["spec"]["nodes"].entries() {
            let from = self.router(graph, name);
            for (index, step) in node["steps"].items().iter().enumerate() {
                let to = match (
                    step["nodeName"].filled(),
                    step["serviceName"].filled(),
                    step["serviceUrl"].text(),
                ) {
                    (Some(node), _, _) => self.router(graph, node),
                    (_, Some(service), _) => {
                        self.entrance(Kind::InferenceService, graph.namespace(), service)
                    }
                    (_, _, url) => self.node(&["url", url], url, ("[", "]")),
                };
                let words = [
                    (node["routerType"] == "Sequence").then(|| format!("step {}", index + 1)),
                    step["name"].filled().map(str::to_owned),
                    step["weight"].as_i64().map(|weight| format!("{weight}%")),
                    step["condition"]
                        .filled()
                        .map(|condition| format!("if {condition}")),
                ];
                self.edge(
                    from,
                    to,
                    &words.into_iter().flatten().collect::<Vec<_>>().join(" "),
                );
            }
        }
    }
}

pub fn chart<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    let mut chart = Chart {
        text: "flowchart LR\n".into(),
        ..Chart::default()
    };
    for object in objects {
        match Kind::of(object) {
            Some(Kind::InferenceService) => chart.service(object),
            Some(Kind::InferenceGraph) => chart.graph(object),
            Some(Kind::Predictor) => {
                let entrance = chart.entrance(Kind::Predictor, object.namespace(), object.name());
                let mesh = chart.node(&["workload", object.namespace(), MESH], MESH, ("[", "]"));
                chart.edge(entrance, mesh, "");
            }
            _ => {}
        }
    }
    chart.text
}
