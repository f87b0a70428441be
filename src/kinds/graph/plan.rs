//! The plan for an InferenceGraph: the children that run its router, and its status.

use super::{route, router, view::Graph};
use crate::{
    json::Json,
    object::{
        FieldPath, Kind, Mode, Obstacle, is_private, is_stopped, keys,
        options::Options,
        outline, reasons,
        view::{Object, ServingStatus},
    },
    plan::{
        Conditions, Context, Observed, Plan, State, Verdict,
        claims::Contest,
        event::{self, events},
        exposure::keep_inside,
        missing_api, readiness,
        rollout::{self, LATEST, Rollout},
    },
    workload::{
        exposure::{Exposure, note_inherited},
        knative, standard,
    },
};
use serde_json::Value;

pub fn plan(graph: &Value, observed: &Observed, cx: Context<'_>) -> Plan {
    if let Some(obstacle) = outline::obstacle(graph) {
        let mut plan = Plan::unread(graph, obstacle, observed);
        if is_private(Graph::of(graph).labels().json()) {
            plan.withdraw_all(observed);
        }
        return plan;
    }
    let mode = mode(graph, observed, cx).unwrap_or(Mode::Standard);
    let exposure = route::exposure_of(graph, mode, observed, cx);
    let mut plan = with_status(graph, &exposure, observed, cx);
    let has_no_route = mode == Mode::Standard && route::kind(graph, &exposure, cx) == Ok(None);
    if !exposure.is_wanted || has_no_route {
        plan.withdraw_all(observed);
        Contest::default().write(&mut plan.status);
    }
    plan
}

fn with_status(graph: &Value, exposure: &Exposure, observed: &Observed, cx: Context<'_>) -> Plan {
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
        run(graph, exposure, &mut plan, &mut conditions, observed, cx)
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
    note_inherited(&mut plan.status, graph, observed);
    plan.acknowledge(graph, observed);
    plan
}

struct Outcome {
    ready: Verdict,
    /// Whether the graph's current generation serves.
    latest: Verdict,
    /// Whether there is a child that usher could not render or write.
    is_hindered: bool,
}

fn run(
    graph: &Value,
    exposure: &Exposure,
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
        mode.and_then(|mode| want_children(graph, mode, exposure, &running, plan, observed, cx));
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
            route::guard_what_is_held(plan, graph, observed, cx);
            let obstacle = &*plan.obstacle.insert(obstacle);
            let has_served = latest.is_true() && rollout::has_served(Object::of(graph));
            let state = if running.is_true() {
                State::True
            } else {
                State::False
            };
            let latest = match obstacle.reason {
                _ if has_served => latest,
                // A graph's services are often created together with it, so this is no failure yet.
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

/// Returns the mode that a graph runs in. A graph's status records no mode, so without an
/// annotation the live router decides, by being a Deployment or a Knative Service. A change of the
/// cluster's default mode therefore moves no running graph.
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
    if let Some(live) = live
        && verdict.is_true()
    {
        let served = Object::of(live).status().view::<ServingStatus<'_>>();
        status.set_some("url", served.url().json().clone());
    }
    verdict
}

/// Adds the graph's children to the plan. Returns the failure of the first child that cannot be
/// written, if any, and the verdict of the route.
fn want_children(
    graph: &Value,
    mode: Mode,
    exposure: &Exposure,
    running: &Verdict,
    plan: &mut Plan,
    observed: &Observed,
    cx: Context<'_>,
) -> Result<(Option<Verdict>, Verdict), Obstacle> {
    if mode != Mode::Standard {
        let kind = Kind::KnativeService;
        let mut service = knative_service(graph, mode, cx)?;
        if !exposure.allows(kind, observed.get(kind, graph.name())) {
            keep_inside(&mut service);
        }
        let failure = plan.want(vec![(kind, service)], observed, cx);
        return Ok((failure, exposure.remark().unwrap_or_else(Verdict::yes)));
    }
    let route = route::plan(graph, exposure, observed, cx)?;
    route.contest.write(&mut plan.status);
    let mut children = standard_children(graph, observed, cx)?;
    if route.child.is_none() && exposure.ignored.is_some() {
        // An Ingress from before the switch to the Gateway API may be the one with the guard.
        plan.held.push((Kind::Ingress, graph.name().to_owned()));
        route::guard_what_is_held(plan, graph, observed, cx);
    }
    children.extend(route.child);
    plan.status
        .set_some("url", running.is_true().then_some(route.url));
    let verdict = match exposure.remark().or(route.contest.remark()) {
        Some(remark) if route.verdict.is_true() => remark,
        _ => route.verdict,
    };
    Ok((plan.want(children, observed, cx), verdict))
}

fn standard_children(
    graph: &Value,
    observed: &Observed,
    cx: Context<'_>,
) -> Result<Vec<(Kind, Value)>, Obstacle> {
    let mut router = router::workload(graph, cx)?;
    router::add_metadata(&mut router, Mode::Standard, cx)?;
    standard::children(&router, Options::of(graph), observed, cx)
}

fn knative_service(graph: &Value, mode: Mode, cx: Context<'_>) -> Result<Value, Obstacle> {
    if mode == Mode::Knative && cx.facts.catalog().lacks(Kind::KnativeService) {
        let message = missing_api(Kind::KnativeService).message;
        return Err(Obstacle::new(
            reasons::SERVERLESS_MODE_REJECTED,
            FieldPath::annotation(keys::DEPLOYMENT_MODE),
            message,
        ));
    }
    let mut router = router::workload(graph, cx)?;
    router::add_metadata(&mut router, mode, cx)?;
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
    Ok(service)
}

/// Whether an annotation is meant for another tool, such as one for DNS. Such tools read the
/// Knative Service and not its revisions, and by Kubernetes' convention their keys have a prefix.
fn is_for_a_tool(key: &str) -> bool {
    let is_foreign =
        |(prefix, _): (&str, &str)| !prefix.ends_with("kserve.io") && !prefix.contains("knative.");
    key != keys::LAST_APPLIED && key.split_once('/').is_some_and(is_foreign)
}
