//! The plan for an InferenceGraph: the children that run its router, and its status.

use super::{route, router, view::Graph};
use crate::{
    json::Json,
    object::{
        FieldPath, Kind, Mode, Obstacle, is_stopped, keys,
        options::Options,
        outline, reasons,
        view::{Object, ServingStatus},
    },
    plan::{
        Conditions, Context, Observed, Plan, State, Verdict,
        event::{self, events},
        missing_api, readiness,
        rollout::{self, LATEST, Rollout},
    },
    workload::{knative, standard},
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
    let outcome = if is_stopped(Graph::of(graph).annotations().json()) {
        plan.status.unset("url");
        conditions.set("Stopped", Verdict::yes());
        Outcome {
            ready: Verdict::stopped(),
            latest: Verdict::stopped(),
            is_hindered: false,
        }
    } else {
        run(graph, &mut plan, &mut conditions, observed, cx)
    };
    let remark = observed.remark();
    let remark = remark.map(|stuck| stuck.with_state(outcome.ready.state));
    let ready = remark.unwrap_or(outcome.ready);
    let before = Verdict::of(graph);
    plan.events = events("InferenceGraph", &before, &ready, outcome.is_hindered);
    conditions.set("Ready", ready);
    conditions.set(LATEST, outcome.latest);
    conditions.write(&mut plan.status, &observed.now);
    let stored = Graph::of(graph).status().json();
    event::add_failure(&mut plan.events, stored, &plan.status);
    plan.acknowledge(graph, observed);
    plan
}

struct Outcome {
    ready: Verdict,
    /// Whether this generation serves.
    latest: Verdict,
    /// There is something that usher could not do.
    is_hindered: bool,
}

fn run(
    graph: &Value,
    plan: &mut Plan,
    conditions: &mut Conditions,
    observed: &Observed,
    cx: Context<'_>,
) -> Outcome {
    let mode = mode(graph, observed, cx);
    let assumed = mode.clone().unwrap_or(Mode::Standard);
    let running = running(graph, assumed, observed, &mut plan.status, conditions);
    let rollout = match assumed {
        Mode::Standard => Rollout::of_deployment(graph.name(), observed),
        Mode::Knative | Mode::ModelMesh => Rollout::of_knative_service(graph.name(), observed),
    };
    let latest = rollout.verdict;
    let wanted =
        mode.and_then(|mode| children(graph, mode, &running, &mut plan.status, observed, cx));
    let wanted = wanted.map(|(children, route)| (plan.want(children, observed, cx), route));
    let (ready, latest) = match wanted {
        Ok((None, route)) if running.is_true() && route != Verdict::yes() => {
            let latest = match route.state {
                State::True => latest,
                _ if route.reason == reasons::PARENT_STATUS_NOT_AVAILABLE => {
                    route.with_state(State::Unknown)
                }
                _ => route.clone(),
            };
            return Outcome {
                ready: route,
                latest,
                is_hindered: false,
            };
        }
        Ok((None, _)) => {
            let is_behind = running.is_true() && !latest.is_true();
            let meanwhile = is_behind.then(|| rollout::serving_meanwhile(&latest));
            return Outcome {
                ready: meanwhile.unwrap_or(running),
                latest,
                is_hindered: false,
            };
        }
        Ok((Some(failure), _)) => (failure.clone(), failure),
        Err(obstacle) => {
            plan.hold_all(observed);
            let obstacle = &*plan.obstacle.insert(obstacle);
            let has_served = latest.is_true() && rollout::has_served(Object::of(graph));
            let state = match running.is_true() {
                true => State::True,
                false => State::False,
            };
            let latest = match obstacle.reason {
                _ if has_served => latest,
                // Its services are often made at the same time.
                reasons::SERVICE_NOT_READY => Verdict::from(obstacle).with_state(State::Unknown),
                _ => rollout::hindered(obstacle),
            };
            (Verdict::from(obstacle).with_state(state), latest)
        }
    };
    Outcome {
        ready,
        latest,
        is_hindered: true,
    }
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

/// With the verdict of its route.
fn children(
    graph: &Value,
    mode: Mode,
    running: &Verdict,
    status: &mut Value,
    observed: &Observed,
    cx: Context<'_>,
) -> Result<(Vec<(Kind, Value)>, Verdict), Obstacle> {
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
        let route = route::plan(graph, &router, observed, cx)?;
        status.set_some("url", running.is_true().then_some(route.url));
        let mut children = standard::children(&router, Options::of(graph), observed, cx)?;
        children.extend(route.child);
        return Ok((children, route.verdict));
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
    Ok((vec![(Kind::KnativeService, service)], Verdict::yes()))
}

/// Other tools, such as those for DNS, read their annotations on the Knative Service and not on its
/// revisions. By Kubernetes' convention their keys have a prefix.
fn is_for_a_tool(key: &str) -> bool {
    let is_foreign =
        |(prefix, _): (&str, &str)| !prefix.ends_with("kserve.io") && !prefix.contains("knative.");
    key != keys::LAST_APPLIED && key.split_once('/').is_some_and(is_foreign)
}
