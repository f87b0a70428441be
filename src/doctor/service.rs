//! One service or graph as a tree of its children and pods, with the reason why it is not ready.

use crate::{
    cluster::{ApiError, Client, Target, discovery, target::escaped},
    config::features::Feature,
    install::{InstallError, Step, session::stopped},
    json::Json,
    kinds::{
        self,
        llm::view::Llm,
        mesh::{
            self,
            model::{Model, is_model_of},
            runtime::{Labels, MESH_CONTAINER},
            view::MeshPredictor,
        },
        row::{Parent, Row, Work},
        service::model_status,
    },
    object::{
        Kind, keys,
        view::{Deployment, Object, Pod},
    },
    plan::{
        ChildKind, Verdict, readiness, rollout,
        standing::{Stage, Standing},
    },
};
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Node {
    pub kind: String,
    pub name: String,
    /// Whether the object is ready. It is left out for a kind that has no notion of readiness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    /// The stage of the roll-out, which only the root of the tree has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollout: Option<Stage>,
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
        rollout: None,
        reason,
        message,
        children,
    }
}

/// Returns the first object of this name among the kinds that run pods, or else an
/// LLMInferenceServiceConfig, with the row of its kind.
pub async fn find(
    client: &Client,
    namespace: &str,
    name: &str,
) -> Result<(&'static Row, Value), InstallError> {
    let features = discovery::features(client, true).await;
    let mut rows = Vec::from_iter(kinds::enabled(features));
    rows.retain(|row| !matches!(row.work, Work::None | Work::TrainedModels));
    rows.sort_by_key(|row| matches!(row.work, Work::LlmConfig));
    let mut tried = Vec::new();
    for row in rows {
        let kind = row.kind;
        match client.get(Target::new(kind, namespace, name)).await {
            // A team's role may cover the kinds of only one of KServe's controllers.
            Err(ApiError::Forbidden(_)) if features.has(Feature::Llm) => continue,
            found => match found.to(format!("read the {kind}"))? {
                Some(object) => return Ok((row, object)),
                None => tried.push(kind.name()),
            },
        }
    }
    if tried.len() < 2 {
        return stopped(format!(
            "there is no {name:?} among what you may read in the namespace {namespace}; \
             --namespace names another"
        ));
    }
    let last = tried.pop().unwrap_or_default();
    Err(InstallError::Stopped(format!(
        "there is no {} or {last} {name:?} in the namespace {namespace}; --namespace names another",
        tried.join(", ")
    )))
}

pub async fn examine(client: &Client, namespace: &str, name: &str) -> Result<Node, InstallError> {
    let (row, object) = find(client, namespace, name).await?;
    let mut children = match row.parent() {
        Some(parent) => children(client, row.kind, parent, &object).await?,
        None => users(&object),
    };
    if is_model_of(row.kind, &object) {
        children.extend(runtimes(client, &object).await?);
    }
    let standing = standing(&object);
    let verdict = standing.headline().with_state(standing.ready.state);
    Ok(Node {
        rollout: Some(standing.stage()),
        ..node(row.kind, name, Some(verdict), children)
    })
}

/// Returns a node for each LLMInferenceService that refers to an LLMInferenceServiceConfig, and so
/// keeps it from being deleted.
fn users(config: &Value) -> Vec<Node> {
    let all = Llm::of(config).status().referenced_by().iter();
    let names = all.map(|user| format!("{}/{}", user.namespace().text(), user.name().text()));
    Vec::from_iter(names.map(|name| node(Kind::LlmService, &name, None, Vec::new())))
}

/// Returns whether an object serves, and whether its latest edit does. A Predictor has no
/// conditions, so its model's status tells.
pub fn standing(object: &Value) -> Standing {
    let status = MeshPredictor::of(object).status();
    if status.available().is_missing() || object.is_terminating() {
        return Standing::of(object);
    }
    let ready = mesh::status::verdict(status.json());
    let latest = rollout::model(status.view(), &ready);
    Standing { ready, latest }
}

/// Lists the objects of a kind, or none if the user may not list them, since the other kinds may
/// still show what is wrong.
pub async fn visible(
    client: &Client,
    kind: Kind,
    namespace: &str,
    query: &str,
) -> Result<Vec<Value>, InstallError> {
    empty_if_hidden(kind, client.all(kind, namespace, query).await)
}

/// Returns the result of a list call, which is empty if the user may not list the kind.
pub fn empty_if_hidden<T: Default>(
    kind: Kind,
    listed: Result<T, ApiError>,
) -> Result<T, InstallError> {
    match listed {
        Err(ApiError::Forbidden(_)) => Ok(T::default()),
        outcome => outcome.to(format!("list {}", kind.resource())),
    }
}

async fn children(
    client: &Client,
    kind: Kind,
    parent: &Parent,
    owner: &Value,
) -> Result<Vec<Node>, InstallError> {
    let label = kind.parent_label().unwrap_or_default();
    let family = kind.child_selector().unwrap_or_default();
    let query = format!(
        "labelSelector={}",
        escaped(&format!("{family},{label}={}", owner.name()))
    );
    let pods = visible(client, Kind::Pod, owner.namespace(), &query).await?;
    let uid = Object::of(owner).metadata().uid();
    let is_owned = |child: &&Value| {
        Object::of(child)
            .controller()
            .is_some_and(|reference| reference.uid().matches(uid))
    };
    let mut nodes = Vec::new();
    let ownable = parent.children.iter().filter(|kind| kind.is_namespaced());
    for row in ownable.copied().map(ChildKind::of) {
        // Secrets are listed by label, so that none is read but the owner's.
        let query = if row.kind == Kind::Secret { &query } else { "" };
        let all = visible(client, row.kind, owner.namespace(), query).await?;
        for child in all.iter().filter(is_owned) {
            let verdict = row
                .readiness
                .map(|readiness| readiness(child.name(), Some(child)));
            let label = row.pod_label.map(|label_of| label_of(child));
            let pods = label.map_or(Vec::new(), |(key, value)| pod_nodes(&pods, key, value));
            nodes.push(node(row.kind, child.name(), verdict, pods));
        }
    }
    Ok(nodes)
}

fn pod_nodes(pods: &[Value], key: &str, value: &str) -> Vec<Node> {
    let verdict = |pod: &Value| {
        let phase = Pod::of(pod).status().phase().filled().unwrap_or("Pending");
        Some(Verdict::of(pod))
            .filter(Verdict::is_true)
            .or_else(|| model_status::trouble(pod))
            .unwrap_or_else(|| Verdict::waiting(phase, ""))
    };
    pods.iter()
        .filter(|pod| pod.label(key) == Some(value))
        .map(|pod| node(Kind::Pod, pod.name(), Some(verdict(pod)), Vec::new()))
        .collect()
}

/// Returns a node for each of the mesh's Deployments whose pods may take the model in `object`.
async fn runtimes(client: &Client, object: &Value) -> Result<Vec<Node>, InstallError> {
    let namespace = object.namespace();
    let query = format!("labelSelector={}", keys::MESH_SERVICE);
    let model = Model::new(object);
    let pods = visible(client, Kind::Pod, namespace, &query).await?;
    let takes = |deployment: &&Value| {
        let labels = Deployment::of(deployment)
            .pod()
            .containers()
            .named(MESH_CONTAINER)
            .and_then(|mesh| mesh.variable("MM_LABELS"));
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
