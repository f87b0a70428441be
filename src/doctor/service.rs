//! One service or graph as a tree of its children and pods, with the reason why it is not ready.

use crate::{
    cluster::{ApiError, Client, Target, target::escaped},
    install::{InstallError, Step},
    json::Json,
    kinds::{
        mesh::{
            self,
            model::{Model, is_model},
            runtime::{Labels, MESH_CONTAINER},
        },
        service::model_status,
    },
    object::{Kind, container::Container, keys},
    plan::{Verdict, drift::controller_of, readiness},
};
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Node {
    pub kind: String,
    pub name: String,
    /// Left out for a kind that has no notion of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Node>,
}

fn node(kind: Kind, name: &str, verdict: Option<Verdict>, children: Vec<Node>) -> Node {
    let ready = verdict.as_ref().map(Verdict::is_true);
    let Verdict {
        reason, message, ..
    } = verdict
        .filter(|verdict| !verdict.is_true() || !verdict.message.is_empty())
        .unwrap_or_default();
    Node {
        kind: kind.to_string(),
        name: name.to_owned(),
        ready,
        reason,
        message,
        children,
    }
}

pub async fn examine(client: &Client, namespace: &str, name: &str) -> Result<Node, InstallError> {
    for kind in [
        Kind::InferenceService,
        Kind::InferenceGraph,
        Kind::Predictor,
    ] {
        if let Some(object) = client
            .get(Target::new(kind, namespace, name))
            .await
            .to(format!("read the {kind}"))?
        {
            let mut children = children(client, kind, &object).await?;
            if kind != Kind::InferenceGraph && is_model(&object) {
                children.extend(runtimes(client, &object).await?);
            }
            return Ok(node(kind, name, Some(verdict(&object)), children));
        }
    }
    Err(InstallError::Stopped(format!(
        "there is no InferenceService, InferenceGraph or Predictor {name:?} in the namespace \
         {namespace}; --namespace names another"
    )))
}

fn verdict(object: &Value) -> Verdict {
    let unseen = || {
        Verdict::waiting(
            "NotReconciled",
            "No manager has written its status; run usher doctor with no name",
        )
    };
    match Verdict::find(&object["status"], "Ready") {
        _ if object.is_terminating() => Verdict::no(
            "Terminating",
            &format!(
                "It is being deleted, and waits for {}",
                object["metadata"]["finalizers"]
            ),
        ),
        _ if object["status"]["available"].is_set() => mesh::status::verdict(&object["status"]),
        ready => ready.unwrap_or_else(unseen),
    }
}

/// What the user may not list is left out, since the rest may still say why.
async fn visible(
    client: &Client,
    kind: Kind,
    namespace: &str,
    query: &str,
) -> Result<Vec<Value>, InstallError> {
    match client.all(kind, namespace, query).await {
        Err(ApiError::Forbidden(_)) => Ok(Vec::new()),
        outcome => outcome.to(format!("list {}", kind.resource())),
    }
}

async fn children(client: &Client, kind: Kind, owner: &Value) -> Result<Vec<Node>, InstallError> {
    let label = if kind == Kind::InferenceGraph {
        keys::GRAPH
    } else {
        keys::SERVICE
    };
    let pods = visible(
        client,
        Kind::Pod,
        owner.namespace(),
        &format!("labelSelector={label}%3D{}", escaped(owner.name())),
    )
    .await?;
    let pods_with = |key: &str, value: &str| pod_nodes(&pods, key, value);
    let mut nodes = Vec::new();
    for kind in Kind::CHILDREN.iter().copied() {
        let all = visible(client, kind, owner.namespace(), "").await?;
        for child in all.iter().filter(|child| {
            controller_of(child)
                .is_some_and(|reference| reference["uid"] == owner["metadata"]["uid"])
        }) {
            let name = child.name();
            let (verdict, pods) = match kind {
                Kind::Deployment => (
                    Some(readiness::deployment(name, Some(child))),
                    pods_with(keys::APP, child.label(keys::APP).unwrap_or_default()),
                ),
                Kind::KnativeService => (
                    Some(readiness::knative(name, Some(child), "Ready")),
                    pods_with("serving.knative.dev/service", name),
                ),
                Kind::HttpRoute => (Some(readiness::http_route(name, Some(child))), Vec::new()),
                _ => (None, Vec::new()),
            };
            nodes.push(node(kind, name, verdict, pods));
        }
    }
    Ok(nodes)
}

fn pod_nodes(pods: &[Value], key: &str, value: &str) -> Vec<Node> {
    let verdict = |pod: &Value| {
        let phase = pod["status"]["phase"].filled().unwrap_or("Pending");
        Some(Verdict::ready(&pod["status"]))
            .filter(Verdict::is_true)
            .or_else(|| model_status::trouble(pod))
            .unwrap_or_else(|| Verdict::waiting(phase, ""))
    };
    pods.iter()
        .filter(|pod| pod.label(key) == Some(value))
        .map(|pod| node(Kind::Pod, pod.name(), Some(verdict(pod)), Vec::new()))
        .collect()
}

/// The mesh's Deployments whose pods may take a model.
async fn runtimes(client: &Client, object: &Value) -> Result<Vec<Node>, InstallError> {
    let namespace = object.namespace();
    let query = format!("labelSelector={}", keys::MESH_SERVICE);
    let model = Model::new(object);
    let pods = visible(client, Kind::Pod, namespace, &query).await?;
    let takes = |deployment: &&Value| {
        let labels = deployment["spec"]["template"]["spec"]["containers"]
            .named(MESH_CONTAINER)
            .and_then(|mesh| mesh.env("MM_LABELS"));
        Labels(
            labels
                .unwrap_or_default()
                .split(',')
                .map(str::to_owned)
                .collect(),
        )
        .take(&model.model_type)
    };
    let tree = |live: &Value| {
        node(
            Kind::Deployment,
            live.name(),
            Some(readiness::deployment(live.name(), Some(live))),
            pod_nodes(&pods, "name", live.name()),
        )
    };
    Ok(visible(client, Kind::Deployment, namespace, &query)
        .await?
        .iter()
        .filter(takes)
        .map(tree)
        .collect())
}
