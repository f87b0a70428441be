//! The rules of an InferenceGraph.

use super::{
    cycles, route, router,
    view::{Graph, GraphStep, ROOT},
};
use crate::{
    no_effect::{self, Holder, NO_EFFECT, Situation},
    object::{
        Findings, Kind, Mode, Rule,
        rule::described,
        view::{Object, Text},
    },
    rules::{
        Report, Request, RequestCheck, Subject,
        annotations::{self, MISSPELT_ANNOTATION},
        apply,
        containers::{self, LIMIT_BELOW_REQUEST},
        general::PROTECTION_IGNORED,
        mode::{self, CONFIG_UNUSABLE, KNATIVE_MISSING, UNKNOWN_MODE},
        names::{self, INVALID_NAME, NAME_TOO_LONG},
        options::{self, INVALID_OPTION, OPTION_RESTARTS},
    },
    text::{nearest, quoted},
    trial::{self, Trial},
};
use serde_json::Value;
use std::collections::HashSet;

type WiringCheck = fn(&Graph<'_>, &mut Report<'_>);

/// The rules for a graph's nodes and steps that need no config or fact. No manager accepts a graph
/// that breaks them.
const WIRING: &[Rule<WiringCheck>] = &[
    Rule::refusal(
        "graph-without-root",
        "A graph has no node named `root`.",
        graph_without_root,
    ),
    Rule::refusal(
        "step-name-taken",
        "Two steps of one node have the same name.",
        step_name_taken,
    ),
    Rule::refusal(
        "step-target",
        "A step has no target, or several.",
        step_target,
    ),
    Rule::refusal(
        "splitter-weights",
        "The weights of a Splitter are missing, or do not add up to 100.",
        splitter_weights,
    ),
];

const RULES: &[Rule<RequestCheck>] = &[
    INVALID_NAME.checked_by(names::invalid_name),
    UNKNOWN_MODE.checked_by(mode::unknown_mode),
    KNATIVE_MISSING.checked_by(knative_missing),
    NAME_TOO_LONG.checked_by(name_too_long),
    LIMIT_BELOW_REQUEST.checked_by(limit_below_request),
    Rule::ratcheted(
        "unknown-node",
        "A step names a node that the graph lacks.",
        unknown_node,
    ),
    Rule::ratcheted(
        "endless-cycle",
        "A cycle of steps has no condition on it.",
        endless_cycle,
    ),
    INVALID_OPTION.checked_by(|request, out| options::invalid_option(request, [], out)),
    OPTION_RESTARTS.checked_by(|request, out| options::option_restarts(request, [], out)),
    PROTECTION_IGNORED.checked_by(protection_ignored),
    CONFIG_UNUSABLE.checked_by(config_unusable),
    MISSPELT_ANNOTATION.checked_by(misspelt_annotation),
    Rule::warning(
        "step-service-missing",
        "A step names a service that does not exist yet.",
        step_service_missing,
    ),
];

/// The rules whose warnings are dropped if another rule refuses the same field.
const DOUBTS: &[Rule<RequestCheck>] = &[NO_EFFECT.checked_by(no_effect)];

pub fn all() -> Vec<Rule> {
    [
        described(WIRING),
        described(RULES),
        described(DOUBTS),
        trial::all(),
    ]
    .concat()
}

pub fn validate(request: Request<'_>, out: &mut Findings) {
    wiring(request.object, out);
    apply(RULES, &request, out);
    let mut doubts = Findings::default();
    apply(DOUBTS, &request, &mut doubts);
    out.append_unless_refused(doubts);
    if let Some(mode) = mode_of(&request) {
        trial::judge(Trial::new(request, mode, router::on_trial), out);
    }
}

pub fn wiring(graph: &Value, out: &mut Findings) {
    apply(WIRING, &Graph::of(graph), out);
}

impl Subject for Graph<'_> {
    fn object(&self) -> &Value {
        self.json()
    }
}

fn graph_without_root(graph: &Graph<'_>, out: &mut Report<'_>) {
    let nodes = graph.spec().nodes();
    if nodes.get(ROOT).is_missing() {
        out.add(
            nodes,
            "has no node named root, where requests enter; add one",
        );
    }
}

fn step_name_taken(graph: &Graph<'_>, out: &mut Report<'_>) {
    for (_, node) in graph.spec().nodes().iter() {
        let mut names = HashSet::new();
        for step in node.steps() {
            if let Some(taken) = step.name().filled().filter(|name| !names.insert(*name)) {
                out.add(
                    step.name(),
                    format!(
                        "{} is another step's name in this node; choose a new one",
                        quoted(taken)
                    ),
                );
            }
        }
    }
}

fn step_target(graph: &Graph<'_>, out: &mut Report<'_>) {
    const TARGETS: &str = "one of nodeName, serviceName and serviceUrl";
    for (_, step) in graph.steps() {
        let targets = [step.node_name(), step.service_name(), step.service_url()];
        match targets.into_iter().filter_map(Text::filled).count() {
            0 => out.add(step, format!("leads nowhere; set {TARGETS}")),
            1 => {}
            _ => out.add(step, format!("has several targets; keep {TARGETS}")),
        }
    }
}

fn splitter_weights(graph: &Graph<'_>, out: &mut Report<'_>) {
    for (_, node) in graph.spec().nodes().iter() {
        if node.router_type() != "Splitter" {
            continue;
        }
        let weights = node.steps().iter().map(GraphStep::weight);
        for missing in weights.clone().filter(|weight| weight.is_missing()) {
            out.add(missing, "is needed in a Splitter; add it");
        }
        let total: Option<i128> = weights.map(|weight| weight.get().map(i128::from)).sum();
        if let Some(total) = total.filter(|total| *total != 100) {
            out.add(
                node.steps(),
                format!("the weights add up to {total}; make them add up to 100"),
            );
        }
    }
}

fn mode_of(request: &Request<'_>) -> Option<Mode> {
    request.config.graph_mode_of(request.object).ok()
}

fn knative_missing(request: &Request<'_>, out: &mut Report<'_>) {
    mode::knative_missing(request, mode_of(request), out);
}

fn name_too_long(request: &Request<'_>, out: &mut Report<'_>) {
    let graph = Object::of(request.object);
    let derived = names::derived_names(graph.name().to_owned(), mode_of(request), request);
    names::name_too_long(graph, &derived, out);
}

fn limit_below_request(request: &Request<'_>, out: &mut Report<'_>) {
    let resources = Graph::of(request.object).spec().resources();
    containers::limit_below_request(resources, || "router", out);
}

fn unknown_node(request: &Request<'_>, out: &mut Report<'_>) {
    /// How many unknown nodes get a "did you mean". Each guess compares a name with many others.
    const MOST_GUESSES: usize = 20;
    let graph = Graph::of(request.object);
    let nodes = graph.spec().nodes();
    let targets = graph
        .steps()
        .filter_map(|(node, step)| Some((node, step, step.node_name().filled()?)));
    let unknown = targets.filter(|(_, _, target)| nodes.get(target).is_missing());
    for (count, (node, step, target)) in unknown.enumerate() {
        let guess = (count < MOST_GUESSES).then(|| nearest(target, nodes.keys().take(50)));
        let way_out = match guess.flatten() {
            Some(name) => format!("did you mean {}?", quoted(name)),
            None => "add it, or name another".to_owned(),
        };
        let message = format!("there is no node {}; {way_out}", quoted(target));
        out.add_as((node, target), step.node_name(), message);
    }
}

fn endless_cycle(request: &Request<'_>, out: &mut Report<'_>) {
    for cycle in cycles::find(Graph::of(request.object)) {
        let target = cycle.step.node_name();
        let message = format!(
            "leads back to {} with no condition on the way, so a request would never end; add a \
             condition or break the cycle",
            quoted(target.text())
        );
        out.add_as(cycle.least, target, message);
    }
}

fn config_unusable(request: &Request<'_>, out: &mut Report<'_>) {
    if let Err(obstacle) = request.config.graph_mode_of(request.object) {
        out.obstacle(&obstacle);
    }
}

fn misspelt_annotation(request: &Request<'_>, out: &mut Report<'_>) {
    annotations::misspelt_annotation(request, [], out);
}

fn step_service_missing(request: &Request<'_>, out: &mut Report<'_>) {
    let graph = Graph::of(request.object);
    for (_, step) in graph.steps() {
        if let Some(name) = step.service_name().filled()
            && request
                .facts
                .is_absent(Kind::InferenceService, graph.namespace(), name)
        {
            out.add(
                step.service_name(),
                format!(
                    "there is no InferenceService {} yet; create it, as the graph waits for it",
                    quoted(name)
                ),
            );
        }
    }
}

fn no_effect(request: &Request<'_>, out: &mut Report<'_>) {
    if let Some(mode) = mode_of(request) {
        let situation = Situation {
            object: Object::of(request.object),
            holder: Holder::Graph,
            rendered: None,
            mode,
            cx: request.context(),
        };
        no_effect::judge::settings(&[situation], out);
    }
    for (_, node) in Graph::of(request.object).spec().nodes().iter() {
        let router = node.router_type().text();
        for step in node.steps() {
            if step.weight().is_set() && router != "Splitter" {
                out.add(step.weight(), "has no effect outside a Splitter; remove it");
            }
            match (router, step.condition().filled()) {
                ("Ensemble" | "Splitter", Some(_)) => out.add(
                    step.condition(),
                    "has no effect outside a Sequence or a Switch; remove it",
                ),
                ("Switch", None) => out.add(
                    step,
                    "a Switch never takes a step that has no condition; add one",
                ),
                _ => {}
            }
        }
    }
}

fn protection_ignored(request: &Request<'_>, out: &mut Report<'_>) {
    if let Some(mode) = mode_of(request) {
        let all = route::ignored_marks(request.object, mode, request.config);
        all.iter().for_each(|mark| out.obstacle(mark));
    }
}
