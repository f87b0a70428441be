//! An object as the caches hold it: packed JSON text, with the few things that are needed without
//! parsing it.

use super::{packed::Packed, tally::Tally};
use crate::{
    config::features::{Feature, Features},
    json::{Json, only, size::Size},
    kinds::{self, Link, row::Parent},
    object::{
        Kind,
        claim::Claim,
        keys, outline,
        view::{Condition, Object, OwnerReference},
    },
    plan::{
        claims,
        drift::{Writer, controller_of, holder_of, is_of_mesh},
        hold::held_in,
        trouble::has_ended,
    },
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use std::{
    any::Any,
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, OnceLock},
};

/// A namespace and a name.
pub type Key = (Arc<str>, Arc<str>);

/// A cached object: its compressed JSON text, and the few things that are needed without parsing
/// it.
pub struct Entry {
    pub key: Key,
    pub version: u64,
    pub links: Box<[Link]>,
    /// A hash that changes when the object's user changes the object, and not when its status
    /// changes.
    pub intent: u64,
    /// The labels under which an InferenceService is counted in the metrics. Other kinds have none.
    pub tally: Option<Box<Tally>>,
    /// Who last wrote the status, if the object is a parent.
    pub writer: Writer,
    /// How many pod templates the status says are held, if the object is a parent.
    pub held: usize,
    json: Packed,
    parsed: OnceLock<Arc<dyn Any + Send + Sync>>,
}

/// The part of an object that is enough to recognize a stranger, without parsing the rest.
#[derive(Deserialize)]
pub struct PartialObject {
    pub metadata: PartialMetadata,
}

/// The metadata that identifies an object's version, and tells whether the object is a stranger.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PartialMetadata {
    pub name: String,
    pub namespace: String,
    pub resource_version: String,
    owner_references: Value,
    labels: GlanceLabels,
}

#[derive(Default, Deserialize)]
struct GlanceLabels {
    #[serde(rename = "modelmesh-service")]
    mesh: Option<IgnoredAny>,
    #[serde(rename = "gateway.networking.k8s.io/gateway-name")]
    gateway: Option<IgnoredAny>,
}

impl PartialMetadata {
    pub fn key(&self) -> Key {
        (self.namespace.as_str().into(), self.name.as_str().into())
    }

    fn is_stranger(&self, kind: Kind, features: Features) -> bool {
        let is_kept_by_label = match (features.has(Feature::Main), kind) {
            (true, _) => self.labels.mesh.is_some(),
            (false, Kind::Service) => self.labels.gateway.is_some(),
            (false, _) => kind == Kind::ClusterRoleBinding,
        };
        let is_ours = |owner: &Value| match owner_link(owner) {
            // Both controllers' routes meet on a Gateway, so each sees the claims of the other's.
            Some(Link::Parent(..)) if kind == Kind::HttpRoute => true,
            Some(Link::Parent(kind, _)) => kinds::parents(features).any(|it| it.0 == kind),
            link => link.is_some() && features.has(Feature::Main),
        };
        kinds::is_child(kind, features)
            && !is_kept_by_label
            && !self.owner_references.items().iter().any(is_ours)
    }
}

/// Parses a `resourceVersion`, or returns 0 if it is not a number. Kubernetes guarantees that the
/// versions of one resource compare as numbers.
pub fn version(text: &str) -> u64 {
    text.parse().unwrap_or(0)
}

fn owner_link(owner: &Value) -> Option<Link> {
    if !OwnerReference::of(owner).controller().is_on() {
        return None;
    }
    match Kind::of(owner)? {
        Kind::ServingRuntime | Kind::ClusterServingRuntime => Some(Link::Mesh),
        kind => kind
            .parent_label()
            .map(|_| Link::Parent(kind, OwnerReference::of(owner).name().text().into())),
    }
}

fn links(kind: Kind, object: &Value) -> Vec<Link> {
    match kind {
        Kind::Pod => {
            let link = |(kind, _): (Kind, &Parent)| {
                Some(Link::Parent(
                    kind,
                    kind.parent_in(Object::of(object).labels().json())?.into(),
                ))
            };
            kinds::parents(Features::ALL)
                .filter(|(_, parent)| parent.follows_pods)
                .filter_map(link)
                .collect()
        }
        _ if let Some(row) = kinds::row_of(kind) => {
            let claims = claims::recorded(object).map(Link::Claim);
            (row.depends_on)(object).into_iter().chain(claims).collect()
        }
        Kind::Namespace => {
            let marks = [
                (keys::CONTROL_PLANE, Link::ControlPlane),
                (keys::MESH_ENABLED, Link::Mesh),
            ];
            marks
                .into_iter()
                .filter_map(|(label, link)| object.label(label).map(|_| link))
                .collect()
        }
        Kind::Endpoints => vec![Link::Mesh],
        Kind::ClusterRoleBinding => Vec::from_iter(
            holder_of(object)
                .map(|(space, name)| Link::distant_parent(Kind::LlmService, space, name)),
        ),
        _ if is_of_mesh(object) => vec![Link::Mesh],
        _ => {
            let gateway = if kind == Kind::Service {
                object.label(keys::GATEWAY_NAME)
            } else {
                None
            };
            let owner = controller_of(object).and_then(owner_link);
            owner
                .into_iter()
                .chain(gateway.map(|name| Link::Group(name.into())))
                .chain(claims::of_route(kind, object).into_iter().map(Link::Claim))
                .collect()
        }
    }
}

/// Drops the fields of an object that usher never reads, and sets its `apiVersion` and `kind`.
pub(super) fn trim(kind: Kind, object: &mut Value) {
    if !is_child(kind) {
        object.at("metadata").unset("managedFields");
    }
    if kind == Kind::Pod {
        *object = trimmed_pod(object);
    }
    if [Kind::IngressClass, Kind::GatewayClass].contains(&kind) {
        let metadata = Object::of(object).metadata();
        *object = json!({"metadata": only(metadata.json(), &["name", "namespace"])});
    }
    // The items of a list come without `apiVersion` and `kind`.
    object.set("apiVersion", kind.api_version());
    object.set("kind", kind.name());
}

/// Returns only the fields of a pod that tell which revision it belongs to, and why it is not
/// ready.
fn trimmed_pod(pod: &Value) -> Value {
    let view = Object::of(pod);
    let own = [
        "name",
        "namespace",
        "creationTimestamp",
        "deletionTimestamp",
    ];
    let mut metadata = only(view.metadata().json(), &own);
    let labels = [
        keys::APP,
        keys::APP_COMPONENT,
        keys::KNATIVE_REVISION,
        keys::POD_TEMPLATE_HASH,
    ];
    metadata.set("labels", only(view.labels().json(), &labels));
    let lists = ["containerStatuses", "initContainerStatuses"];
    let fields = [
        "conditions",
        "message",
        "phase",
        "reason",
        lists[0],
        lists[1],
    ];
    let mut status = only(view.status().json(), &fields);
    // An LLMInferenceService's certificate names the addresses of its pods.
    if Kind::LlmService.parent_in(view.labels().json()).is_some() {
        status.extend_with(&only(view.status().json(), &["podIP", "podIPs"]));
    }
    // The other conditions are needed only to tell when a pod ended.
    status.list("conditions").retain(|condition| {
        let kind = Condition::of(condition).r#type();
        kind == "Ready" || kind == "PodScheduled" || has_ended(pod)
    });
    for list in lists {
        for container in status.each(list) {
            *container = only(container, &["name", "ready", "state", "lastState"]);
        }
    }
    json!({"metadata": metadata, "status": status})
}

/// Whether usher makes children of this kind. A child is written back whole, so the cache keeps all
/// of it.
fn is_child(kind: Kind) -> bool {
    kinds::is_child(kind, Features::ALL) || Kind::MESH_CHILDREN.contains(&kind)
}

impl Entry {
    /// Makes an entry from the JSON of a list item or a watch event. Returns `None` for a stranger,
    /// or for an object that cannot be parsed.
    pub fn read(
        kind: Kind,
        features: Features,
        metadata: &PartialMetadata,
        json: &str,
    ) -> Option<Entry> {
        if metadata.is_stranger(kind, features) {
            return None;
        }
        let object = if is_child(kind) {
            serde_json::from_str(json)
        } else {
            outline::read(json)
        };
        if object.is_err() {
            tracing::warn!(
                %kind,
                namespace = metadata.namespace,
                name = metadata.name,
                "ignoring an object that nests too deeply"
            );
        }
        Some(Entry::new(kind, &mut object.ok()?))
    }

    /// Makes an entry, and trims `object` to what the cache keeps.
    pub fn new(kind: Kind, object: &mut Value) -> Entry {
        let metadata = Object::of(object).metadata();
        let mut hasher = DefaultHasher::new();
        [
            "uid",
            "generation",
            "labels",
            "annotations",
            "deletionTimestamp",
        ]
        .iter()
        .for_each(|key| metadata.json()[key].hash(&mut hasher));
        let version = version(metadata.resource_version().text());
        let links = links(kind, object).into();
        let (writer, held) = match kind.parent_label() {
            Some(_) => (Writer::of(object), held_in(object).count()),
            None => (Writer::Unknown, 0),
        };
        trim(kind, object);
        Entry {
            key: (object.namespace().into(), object.name().into()),
            version,
            links,
            intent: hasher.finish(),
            tally: (kind == Kind::InferenceService).then(|| Box::new(Tally::of(object))),
            writer,
            held,
            json: Packed::new(kind, &serde_json::to_vec(object).unwrap_or_default()),
            parsed: OnceLock::new(),
        }
    }

    /// Returns the kind and the name of each parent that the object belongs to or depends on.
    pub fn parents(&self) -> impl Iterator<Item = (Kind, &Arc<str>)> {
        self.links.iter().filter_map(|link| match link {
            Link::Parent(kind, name) => Some((*kind, name)),
            _ => None,
        })
    }

    /// Returns the claims (hosts, paths and models' names) that a route has, or that a parent holds
    /// or waits for.
    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.links.iter().filter_map(|link| match link {
            Link::Claim(claim) => Some(claim),
            _ => None,
        })
    }

    /// Returns the object, which is decompressed and parsed anew at each call.
    pub fn value(&self) -> Value {
        serde_json::from_slice(&self.json.text()).unwrap_or_default()
    }

    /// Returns the size of the object's uncompressed JSON.
    pub fn size(&self) -> Size {
        self.json.size
    }

    /// Whether two entries agree in all that the cache keeps of an object.
    pub fn is_same(&self, other: &Entry) -> bool {
        self.json == other.json
    }

    /// Returns the object as `parse` reads it, which is worked out once and kept. Returns `None` if
    /// an earlier call parsed it to another type.
    pub fn parsed<T: Any + Send + Sync>(&self, parse: fn(&Value) -> T) -> Option<Arc<T>> {
        self.parsed
            .get_or_init(|| Arc::new(parse(&self.value())))
            .clone()
            .downcast()
            .ok()
    }
}
