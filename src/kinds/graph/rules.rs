//! The rules of an InferenceGraph.

use crate::{
    json::Json,
    object::{FieldPath, Findings, Kind, Mode},
    rules::{Ratchet, Request, common},
    text::{nearest, quoted},
};
use serde_json::Value;
use std::collections::{BTreeMap, HashSet};

fn step_path(node: &str, index: usize) -> FieldPath {
    FieldPath::new("spec.nodes")
        .field(node)
        .field("steps")
        .index(index)
}

fn steps(graph: &Value) -> impl Iterator<Item = (&str, usize, &Value)> {
    let nodes = graph["spec"]["nodes"].entries();
    nodes.flat_map(|(name, node)| {
        node["steps"]
            .items()
            .iter()
            .enumerate()
            .map(move |(index, step)| (name, index, step))
    })
}

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let graph = request.object;
    common::service_name(graph, out);
    wiring(graph, out);
    Ratchet::run(request, |graph, out| runnable(graph, request, out), out);

    common::near_misses(request, out);
    match request.config.graph_mode_of(graph) {
        Ok(mode) => common::doubt_knative(mode, request, out),
        Err(obstacle) => out.deny(obstacle.path, obstacle.message),
    }
    if let Err(obstacle) = request.config.router.get() {
        out.warn(obstacle.path, obstacle.message);
    }
    for (node, index, step) in steps(graph) {
        let missing = |name: &&str| {
            request
                .facts
                .is_absent(Kind::InferenceService, graph.namespace(), name)
        };
        if let Some(name) = step["serviceName"].filled().filter(missing) {
            let message = format!(
                "there is no InferenceService {} yet; the graph waits for it",
                quoted(name)
            );
            out.warn(step_path(node, index).field("serviceName"), message);
        }
    }
}

pub fn wiring(graph: &Value, out: &mut Findings) {
    if graph["spec"]["nodes"]["root"].is_null() {
        out.deny(
            FieldPath::new("spec.nodes"),
            "has no node named root, where requests enter; add one",
        );
    }
    graph["spec"]["nodes"]
        .entries()
        .for_each(|(name, node)| self::node(name, node, out));
}

fn node(name: &str, node: &Value, out: &mut Findings) {
    let splits = node["routerType"] == "Splitter";
    let mut names = HashSet::new();
    let mut total = Some(0_i128);
    for (index, step) in node["steps"].items().iter().enumerate() {
        if let Some(taken) = step["name"].filled().filter(|name| !names.insert(*name)) {
            out.deny(
                step_path(name, index).field("name"),
                format!(
                    "{} is another step's name in this node; choose a new one",
                    quoted(taken)
                ),
            );
        }
        match ["nodeName", "serviceName", "serviceUrl"]
            .iter()
            .filter(|key| step[**key].filled().is_some())
            .count()
        {
            0 => out.deny(
                step_path(name, index),
                "leads nowhere; set one of nodeName, serviceName and serviceUrl",
            ),
            1 => {}
            _ => out.deny(
                step_path(name, index),
                "has several targets; keep one of nodeName, serviceName and serviceUrl",
            ),
        }
        total = total
            .zip(step["weight"].as_i64())
            .map(|(sum, weight)| sum + i128::from(weight));
        if splits && step["weight"].is_null() {
            out.deny(
                step_path(name, index).field("weight"),
                "is needed in a Splitter; add it",
            );
        }
    }
    if let Some(total) = total.filter(|total| splits && *total != 100) {
        out.deny(
            FieldPath::new("spec.nodes").field(name).field("steps"),
            format!("the weights add up to {total}; make them add up to 100"),
        );
    }
}

/// What KServe admits and then cannot run.
fn runnable(graph: &Value, request: Request<'_>, out: &mut Ratchet) {
    let nodes = &graph["spec"]["nodes"];
    let mode = request.config.graph_mode_of(graph).ok();
    common::runnable_mode(graph, mode, request, out);
    common::names_fit(
        graph,
        &common::derived_names(
            graph.name().to_owned(),
            graph,
            mode.unwrap_or(Mode::Knative),
            request,
        ),
        out,
    );
    common::limits_cover_requests(
        &graph["spec"]["resources"],
        || FieldPath::new("spec"),
        || "router".to_owned(),
        out,
    );
    let mut certain: BTreeMap<&str, Vec<(usize, &str)>> = BTreeMap::new();
    for (node, index, step) in steps(graph) {
        let Some(target) = step["nodeName"].filled() else {
            continue;
        };
        if nodes[target].is_null() {
            let guess = nearest(
                target,
                nodes
                    .entries()
                    .map(|(name, _)| name)
                    .take(50)
                    .filter(|_| out.0.len() < 20),
            );
            let way_out = guess.map_or("add it, or name another".to_owned(), |name| {
                format!("did you mean {}?", quoted(name))
            });
            out.deny(
                (node, target),
                step_path(node, index).field("nodeName"),
                format!("there is no node {}; {way_out}", quoted(target)),
            );
        } else if step["condition"].filled().is_none() {
            certain.entry(node).or_default().push((index, target));
        }
    }
    for Cycle {
        node,
        index,
        target,
        least,
    } in cycles(&certain)
    {
        let message = format!(
            "leads back to {} with no condition on the way, so a request would never end; add a \
             condition or break the cycle",
            quoted(target)
        );
        out.deny(
            ("cycle", least, ()),
            step_path(node, index).field("nodeName"),
            message,
        );
    }
}

/// The step that closes a cycle.
struct Cycle<'a> {
    node: &'a str,
    index: usize,
    target: &'a str,
    /// The first of its nodes by name, which is the same wherever the walk enters it.
    least: &'a str,
}

/// Up to a hundred of them. The walk keeps its own stack, since a graph may be a very long chain.
fn cycles<'a>(edges: &BTreeMap<&'a str, Vec<(usize, &'a str)>>) -> Vec<Cycle<'a>> {
    let mut closing = Vec::new();
    let mut seen = HashSet::new();
    let mut open = HashSet::new();
    for start in ["root"].into_iter().chain(edges.keys().copied()) {
        let mut stack = Vec::from_iter(seen.insert(start).then_some((start, 0)));
        while let Some((node, next)) = stack.pop() {
            open.insert(node);
            let Some(&(index, target)) = edges.get(node).and_then(|edges| edges.get(next)) else {
                open.remove(node);
                continue;
            };
            stack.push((node, next + 1));
            if open.contains(target) && closing.len() < 100 {
                let others = stack
                    .iter()
                    .rev()
                    .map(|(node, _)| *node)
                    .take_while(|node| *node != target);
                closing.push(Cycle {
                    node,
                    index,
                    target,
                    least: others.fold(target, Ord::min),
                });
            } else if seen.insert(target) {
                stack.push((target, 0));
            }
        }
    }
    closing
}
