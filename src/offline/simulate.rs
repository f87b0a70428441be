//! Runs the controller's plans against a make-believe cluster in which everything becomes ready.

use crate::{
    config::Config,
    inject,
    json::Json,
    kinds::{
        llm::view::LeaderWorkerSet,
        mesh::{
            self,
            model::Model,
            namespace::{self, Demand, NamespacePlan},
        },
        planner,
        row::Row,
        row_of,
        trained_model::plan,
    },
    object::{
        Kind, Obstacle, keys, names,
        view::{ComponentSpec, Deployment, HttpRoute, KeyValues, Object, Pod},
    },
    plan::{Context, Observed, Plan},
};
use serde_json::{Value, json};
use std::{collections::BTreeSet, sync::Arc};

/// How many times a parent is planned: once each for its workloads, the workloads' URLs, the routes
/// to those URLs, and the routes' status.
const ROUNDS: usize = 4;

/// Plans a parent repeatedly, marking its children ready after each round, and then sets the
/// parent's status. Returns the last plan and the ready children.
pub fn until_ready(kind: Kind, object: &mut Value, cx: Context<'_>) -> (Plan, Observed) {
    let plan = planner(kind);
    let declared = row_of(kind)
        .and_then(Row::parent)
        .map_or(&[][..], |parent| parent.children);
    // Knative's default domain is the entry of `config-domain` that has no selector.
    let domains = cx.facts.object(
        Kind::ConfigMap,
        &cx.config.site.knative_namespace,
        "config-domain",
    );
    let unselective = domains.known().and_then(|map| {
        KeyValues::of(map)
            .data()
            .iter()
            .find(|(_, selector)| selector.text().trim().is_empty())
    });
    let domain = unselective.map_or("example.com", |(domain, _)| domain);
    let mut observed = Observed {
        pods: Some(Vec::new()),
        ..Observed::default()
    };
    let mut last = Plan::default();
    for _ in 0..ROUNDS {
        last = plan(object, &observed, cx);
        for (kind, child) in &last.children {
            debug_assert!(
                declared.contains(kind),
                "add {kind} to the children in the row"
            );
            let mut live = child.clone();
            live.set(
                "status",
                ready_status(*kind, child, &last, domain, cx.config),
            );
            observed
                .children
                .insert((*kind, child.name().to_owned()), live);
        }
    }
    object.set("status", last.status.clone());
    (last, observed)
}

/// Returns the objects that ModelMesh mode makes in a namespace with these models. Each model gets
/// the status, with its address, that it would have once loaded.
pub fn mesh(namespace: &str, mut objects: Vec<&mut Value>, cx: Context<'_>) -> Vec<Value> {
    let models: Vec<_> = objects
        .iter()
        .map(|object| Arc::new(Model::new(object)))
        .collect();
    let demand = Demand {
        models: &models,
        expired: &BTreeSet::new(),
    };
    let mut observed = Observed::default();
    // The ServiceMonitor is planned only once the Service exists, so this plans twice.
    let first = namespace::plan(namespace, &demand, &observed, cx)
        .plan
        .children;
    observed.children.extend(
        first
            .into_iter()
            .filter(|(kind, _)| *kind == Kind::Service)
            .map(|(kind, child)| ((kind, child.name().to_owned()), child)),
    );
    let NamespacePlan {
        plan,
        view,
        constraints,
    } = namespace::plan(namespace, &demand, &observed, cx);
    let loaded =
        json!({"available": true, "grpcEndpoint": view.urls.0, "httpEndpoint": view.urls.1});
    for object in &mut objects {
        let status = mesh::status::plan(object, &loaded, &Observed::default(), cx).status;
        object.set("status", status);
    }
    let mut all = self::objects(plan, &Value::Null, &[]);
    all.retain(|child| !Deployment::of(child).is_scaled_to_zero());
    constraints.into_iter().chain(all).collect()
}

/// Returns how many pods a Deployment has when idle: its HPA's minimum, or else `spec.replicas`.
fn replicas(deployment: &Value, plan: &Plan) -> i64 {
    let scaler = plan.wanted(&(Kind::Hpa, deployment.name().to_owned()));
    let least = scaler.and_then(|hpa| {
        ComponentSpec::of(Object::of(hpa).any_spec().json())
            .min_replicas()
            .get()
    });
    least.unwrap_or(Deployment::of(deployment).wanted())
}

fn ready_status(kind: Kind, child: &Value, plan: &Plan, domain: &str, config: &Config) -> Value {
    let all_true = |kinds: &[&str]| {
        kinds
            .iter()
            .map(|kind| json!({"type": kind, "status": "True"}))
            .collect::<Value>()
    };
    match kind {
        Kind::Deployment => {
            let count = replicas(child, plan);
            json!({
                "replicas": count,
                "updatedReplicas": count,
                "readyReplicas": count,
                "availableReplicas": count,
                "conditions": all_true(&["Available"]),
            })
        }
        Kind::HttpRoute => {
            json!({
                "parents": [
                    {
                        "parentRef": HttpRoute::of(child).spec().parent_refs().first().json(),
                        "conditions": all_true(&["Accepted", "ResolvedRefs"]),
                    },
                ],
            })
        }
        Kind::KnativeService => {
            let private = child.label(keys::KNATIVE_VISIBILITY) == Some(keys::CLUSTER_LOCAL);
            let name = child.name();
            let namespace = child.namespace();
            let host = if private {
                config.site.service_host(name, namespace)
            } else {
                format!("{name}.{namespace}.{domain}")
            };
            // Knative names the revision. The first revision takes all the traffic, whatever share
            // is asked for later ones.
            let revision = format!("{name}-00001");
            json!({
                "url": format!("http://{host}"),
                "conditions": all_true(&["ConfigurationsReady", "Ready", "RoutesReady"]),
                "latestCreatedRevisionName": revision,
                "latestReadyRevisionName": revision,
                "traffic": [{"revisionName": revision, "latestRevision": true, "percent": 100}],
            })
        }
        _ => json!({}),
    }
}

/// Returns the objects that a plan writes, ready for `kubectl apply`. They have no owner
/// references, since an owner that was never stored has no uid.
pub fn objects(mut plan: Plan, owner: &Value, models: &[Value]) -> Vec<Value> {
    // Only the controller generates private keys, so the certificate's Secret is left out.
    let mut children = std::mem::take(&mut plan.children);
    children.retain(|(kind, child)| plan.order_for(*kind, child).is_none());
    let mut all: Vec<Value> = plan
        .config_maps
        .into_iter()
        .map(|map| map.object)
        .chain(children.into_iter().map(|(_, child)| child))
        .collect();
    for object in &mut all {
        object.at("metadata").unset("ownerReferences");
        if object.name() == names::model_config(owner.name())
            && Kind::of(object) == Some(Kind::ConfigMap)
        {
            let plans = plan::plan(models, Some(owner), None, "");
            object
                .at("data")
                .set_some("models.json", plan::listing("[]", models, &plans));
        }
    }
    all
}

/// Returns one pod for each of a workload's templates, as the pod hook would leave it. The queue
/// proxy, which Knative adds before admission, is not shown.
pub fn pods(workload: &Value, cx: Context<'_>) -> Result<Vec<Value>, Obstacle> {
    let group = LeaderWorkerSet::of(workload).spec().templates();
    let templates = [
        ("-leader", group.leader()),
        ("-worker", group.worker()),
        ("", Deployment::of(workload).spec().template()),
    ];
    let present = templates.into_iter().filter(|(_, it)| it.is_set());
    present
        .map(|(suffix, template)| {
            admitted(template, &[workload.name(), suffix].concat(), workload, cx)
        })
        .collect()
}

fn admitted(
    template: Pod<'_>,
    name: &str,
    workload: &Value,
    cx: Context<'_>,
) -> Result<Value, Obstacle> {
    let mut pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": template.metadata().json(),
        "spec": template.spec().json(),
    });
    pod.at("metadata")
        .extend_with(&json!({"name": name, "namespace": workload.namespace()}));
    for key in [
        "containerConcurrency",
        "responseStartTimeoutSeconds",
        "timeoutSeconds",
    ] {
        pod.at("spec").unset(key);
    }
    pod.at("spec")
        .each("containers")
        .iter_mut()
        .for_each(|container| container.set_default("name", "user-container"));
    inject::pod(&mut pod, workload.namespace(), cx.config, cx.facts).map(|()| pod)
}
