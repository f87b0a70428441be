//! The plan for an InferenceGraph: the children that run its router, and its status.

use super::{router, view::Graph};
use crate::{
    json::Json,
    object::{
        FieldPath, Kind, Mode, Obstacle, is_stopped, keys, outline, reasons,
        view::{Object, ServingStatus},
    },
    plan::{
        Conditions, Context, Observed, Plan, State, Verdict, event::events, missing_api, readiness,
    },
    workload::{host, knative, standard},
};
use serde_json::Value;

pub fn plan(graph: &Value, observed: &Observed, cx: Context<'_>) -> Plan {
    if let Some(obstacle) = outline::obstacle(graph) {
        return Plan::unread(graph, obstacle, observed);
    }
    let mut plan = Plan {
        status: Graph::of(graph).status().json().clone(),
        ..Plan::default()
    };
    let mut conditions = Conditions::default();
    let mut hindered = false;
    let ready = if is_stopped(Graph::of(graph).annotations().json()) {
        plan.status.unset("url");
        conditions.set("Stopped", Verdict::yes());
        Verdict::stopped()
    } else {
        let mode = mode(graph, observed, cx);
        let running = running(
            graph,
            mode.clone().unwrap_or(Mode::Standard),
            observed,
            &mut plan.status,
            &mut conditions,
        );
        let outcome =
            mode.and_then(|mode| children(graph, mode, &running, &mut plan.status, observed, cx));
        let failure = match outcome {
            Ok(children) => plan.want(children, observed, cx),
            Err(obstacle) => {
                plan.hold_all(observed);
                let state = if running.is_true() {
                    State::True
                } else {
                    State::False
                };
                Some(Verdict {
                    state,
                    ..Verdict::from(&*plan.obstacle.insert(obstacle))
                })
            }
        };
        hindered = failure.is_some();
        failure.unwrap_or(running)
    };
    let ready = observed.remark().map_or(ready.clone(), |stuck| Verdict {
        state: ready.state,
        ..stuck.clone()
    });
    plan.events = events("InferenceGraph", &Verdict::of(graph), &ready, hindered);
    conditions.set("Ready", ready);
    conditions.write(&mut plan.status, &observed.now);
    plan.acknowledge(graph, observed);
    plan
}

/// A graph's status records no mode, so its router does: a change of the cluster's default moves no
/// running graph.
fn mode(graph: &Value, observed: &Observed, cx: Context<'_>) -> Result<Mode, Obstacle> {
    let has = |kind| Mode::annotated(graph).is_none() && observed.get(kind, graph.name()).is_some();
    match (has(Kind::Deployment), has(Kind::KnativeService)) {
        (true, false) => Ok(Mode::Standard),
        (false, true) => Ok(Mode::Knative),
        _ => cx.config.graph_mode_of(graph),
    }
}

fn running(
    graph: &Value,
    mode: Mode,
    observed: &Observed,
    status: &mut Value,
    conditions: &mut Conditions,
) -> Verdict {
    let name = graph.name();
    if mode == Mode::Standard {
        let verdict = readiness::deployment(name, observed.get(Kind::Deployment, name));
        return if verdict.is_true() {
            Verdict::yes()
        } else {
            verdict
        };
    }
    let live = observed.get(Kind::KnativeService, name);
    for kind in ["ConfigurationsReady", "RoutesReady"] {
        conditions.set(kind, readiness::knative(name, live, kind));
    }
    let verdict = readiness::knative(name, live, "Ready");
    status.unset("url");
    status.set_some(
        "url",
        live.filter(|_| verdict.is_true()).map(|live| {
            Object::of(live)
                .status()
                .view::<ServingStatus<'_>>()
                .url()
                .json()
                .clone()
        }),
    );
    verdict
}

fn children(
    graph: &Value,
    mode: Mode,
    running: &Verdict,
    status: &mut Value,
    observed: &Observed,
    cx: Context<'_>,
) -> Result<Vec<(Kind, Value)>, Obstacle> {
    if mode == Mode::Knative && cx.facts.catalog().lacks(Kind::KnativeService) {
        let message = missing_api(Kind::KnativeService).message;
        return Err(Obstacle::new(
            reasons::SERVERLESS_MODE_REJECTED,
            FieldPath::annotation(keys::DEPLOYMENT_MODE),
            message,
        ));
    }
    let mut router = router::workload(graph, cx)?;
    router::dress(&mut router, mode, cx)?;
    if mode == Mode::Standard {
        let host = host::valid_host(
            graph.name(),
            graph.namespace(),
            &router.labels,
            &router.annotations,
            cx.config.ingress.get()?,
        )?;
        status.set_some("url", running.is_true().then(|| format!("http://{host}")));
        return standard::children(&router, graph, observed, cx);
    }

    let mut service = knative::service(
        &router,
        &[keys::KNATIVE_PASSTHROUGH],
        &[keys::KNATIVE_VISIBILITY],
        graph,
    );
    for (key, value) in Graph::of(graph)
        .annotations()
        .iter()
        .filter(|(key, _)| is_for_a_tool(key))
    {
        service
            .at("metadata")
            .at("annotations")
            .set(key, value.text());
    }
    let labels = service
        .at("spec")
        .at("template")
        .at("metadata")
        .at("labels");
    labels.set(keys::GRAPH, graph.name());
    labels.set(keys::WORKLOAD_KIND, "InferenceGraph");
    Ok(vec![(Kind::KnativeService, service)])
}

/// Other tools, such as those for DNS, read their annotations on the Knative Service and not on its
/// revisions. By Kubernetes' convention their keys have a prefix.
fn is_for_a_tool(key: &str) -> bool {
    let is_foreign =
        |(prefix, _): (&str, &str)| !prefix.ends_with("kserve.io") && !prefix.contains("knative.");
    key != keys::LAST_APPLIED && key.split_once('/').is_some_and(is_foreign)
}
