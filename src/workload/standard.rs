//! A workload in Standard mode: its Services and Deployments.

use super::{collector, pods::Workload, scaling};
use crate::{
    json::Json,
    object::{
        Kind, Mode, Obstacle,
        container::ContainerJson,
        keys, names,
        options::{Options, PROGRESS_DEADLINE},
        view::{Container, ContainerPort, PodSpec, Strategy},
    },
    plan::{Context, Observed, child, marks},
};
use serde_json::{Value, json};

const ROLLING: &str = "RollingUpdate";

pub fn children(
    workload: &Workload,
    options: Options<'_>,
    observed: &Observed,
    cx: Context<'_>,
) -> Result<Vec<(Kind, Value)>, Obstacle> {
    let owner = options.object();
    let labels = with_app(&workload.labels, &workload.name);
    let scaler = scaling::scaler(workload)?;
    let mut children = vec![(Kind::Service, service(workload, &labels, owner, cx)?)];
    let fixed = scaling::replicas(workload, scaler, observed);
    let mut deployments = vec![deployment(
        workload,
        &labels,
        fixed,
        strategy(workload, cx)?,
        owner,
    )];
    if let Some(workers) = &workload.workers {
        let worker_labels = with_app(&workers.labels, &names::worker(&workload.name));
        let replicas = workers.settings().min_replicas().get();
        let mut strategy = strategy(workers, cx)?;
        let own = workers.settings().deployment_strategy();
        if own.is_missing() || own.r#type() == ROLLING {
            // A new head needs all of its workers at once.
            strategy.set(
                "rollingUpdate",
                json!({"maxUnavailable": "0%", "maxSurge": "100%"}),
            );
        }
        deployments.push(deployment(
            workers,
            &worker_labels,
            replicas,
            strategy,
            owner,
        ));
        for (part, role, selected) in [
            ("head", "head", &labels),
            ("workers", "worker", &worker_labels),
        ] {
            children.push((
                Kind::Service,
                node_service(workload, &labels, part, role, &selected[keys::APP], owner),
            ));
        }
    }
    children.extend(collector::child_for(workload, owner, cx)?);
    children.extend(
        deployments
            .into_iter()
            .map(|deployment| (Kind::Deployment, deployment)),
    );
    children.extend(scaling::autoscaler(workload, scaler, &labels, options, cx)?);
    set_deadline(&mut children, options)?;
    Ok(children)
}

/// Sets `progressDeadlineSeconds` on every Deployment in `children`, if an annotation gives a
/// value.
fn set_deadline(children: &mut [(Kind, Value)], options: Options<'_>) -> Result<(), Obstacle> {
    let seconds = options.get(&PROGRESS_DEADLINE)?;
    for (_, deployment) in children
        .iter_mut()
        .filter(|(kind, _)| *kind == Kind::Deployment)
    {
        deployment
            .at("spec")
            .set_some("progressDeadlineSeconds", seconds);
    }
    Ok(())
}

fn with_app(labels: &Value, workload: &str) -> Value {
    let mut labels = labels.clone();
    labels.set(keys::APP, names::app(workload));
    labels
}

fn deployment(
    workload: &Workload,
    labels: &Value,
    replicas: Option<i64>,
    strategy: Value,
    owner: &Value,
) -> Value {
    let mut metadata = json!({"name": workload.name, "namespace": owner.namespace()});
    marks(&mut metadata, labels, &workload.annotations);
    let mut deployment = child(
        Kind::Deployment,
        &workload.name,
        owner,
        labels,
        &workload.annotations,
    );
    let spec = deployment.at("spec");
    spec.set_some("replicas", replicas);
    spec.at("selector")
        .at("matchLabels")
        .set(keys::APP, labels[keys::APP].clone());
    spec.set("strategy", strategy);
    spec.at("template").set("metadata", metadata);
    spec.at("template").set("spec", pod(workload.pod.clone()));
    deployment
}

/// Returns the pod spec with KServe's defaults filled in where they differ from Kubernetes' own:
/// the image pull policy and a TCP readiness probe.
fn pod(mut pod: Value) -> Value {
    for container in pod.each("containers") {
        container.set_default("imagePullPolicy", "IfNotPresent");
        if [keys::MODEL_CONTAINER, keys::TRANSFORMER_CONTAINER]
            .contains(&Container::of(container).name().text())
        {
            let port = container.first_port().unwrap_or(keys::HTTP_PORT);
            container.set_default("readinessProbe", json!({"tcpSocket": {"port": port}}));
        }
    }
    pod
}

pub fn strategy(workload: &Workload, cx: Context<'_>) -> Result<Value, Obstacle> {
    let mut strategy = workload.settings().deployment_strategy().json().clone();
    if strategy.is_null() {
        strategy.set("type", ROLLING);
        let deploy = cx.config.deploy.get()?;
        let rollout = &deploy.deployment_rollout_strategy.default_rollout;
        for (key, amount) in [
            ("maxSurge", &rollout.max_surge),
            ("maxUnavailable", &rollout.max_unavailable),
        ] {
            if deploy.mode == Some(Mode::Standard) && !amount.is_empty() {
                strategy.at("rollingUpdate").set(
                    key,
                    amount
                        .parse::<i64>()
                        .map_or_else(|_| amount.as_str().into(), Value::from),
                );
            }
        }
    }
    strategy.set_default("type", ROLLING);
    if Strategy::of(&strategy).r#type() == ROLLING {
        ["maxSurge", "maxUnavailable"]
            .into_iter()
            .for_each(|key| strategy.at("rollingUpdate").set_default(key, "25%"));
    }
    Ok(strategy)
}

fn service(
    workload: &Workload,
    labels: &Value,
    owner: &Value,
    cx: Context<'_>,
) -> Result<Value, Obstacle> {
    let mut ports: Vec<Value> = front(workload.pod())
        .ports()
        .iter()
        .map(service_port)
        .collect();
    if ports.is_empty() {
        ports
            .push(json!({"name": workload.name, "protocol": "TCP", "targetPort": keys::HTTP_PORT}));
    }
    ports[0].set("port", 80);
    if workload.settings().logger().is_set() || workload.settings().batcher().is_set() {
        ports[0].set("targetPort", keys::AGENT_PORT);
    }
    let mut service = child(
        Kind::Service,
        &workload.name,
        owner,
        labels,
        &workload.annotations,
    );
    let spec = service.at("spec");
    spec.at("selector")
        .set(keys::APP, labels[keys::APP].clone());
    spec.set("ports", ports);
    spec.set_some(
        "clusterIP",
        cx.config
            .service
            .get()?
            .service_cluster_ip_none
            .then_some("None"),
    );
    Ok(service)
}

/// Returns the container whose ports the workload's Service exposes.
pub fn front(pod: PodSpec<'_>) -> Container<'_> {
    let containers = pod.containers();
    let transformer = containers.named(keys::TRANSFORMER_CONTAINER);
    transformer
        .or(containers.named(keys::MODEL_CONTAINER))
        .unwrap_or(containers.first())
}

fn service_port(port: ContainerPort<'_>) -> Value {
    let name = port.name().text();
    let number = port.container_port().get();
    let mut exposed = json!({
        "port": number,
        "targetPort": number,
        "protocol": port.transport(),
    });
    exposed.set_some("name", port.name().get());
    exposed.set_some(
        "appProtocol",
        (name.contains("grpc") || name.contains("h2c")).then_some("kubernetes.io/h2c"),
    );
    exposed
}

/// Returns a headless Service by which the head and the workers of one generation find each other
/// before they are ready.
fn node_service(
    head: &Workload,
    labels: &Value,
    part: &str,
    role: &str,
    app: &Value,
    owner: &Value,
) -> Value {
    let generation = &labels[keys::GENERATION];
    let name = names::node_service(&head.name, part, generation.text().parse().unwrap_or(1));
    let mut service = child(Kind::Service, &name, owner, labels, &head.annotations);
    service
        .at("metadata")
        .at("labels")
        .set(keys::NODE_ROLE, role);
    let selector = json!({keys::APP: app, keys::GENERATION: generation});
    service.set(
        "spec",
        json!({"selector": selector, "clusterIP": "None", "publishNotReadyAddresses": true}),
    );
    service
}
