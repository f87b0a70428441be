//! The components of an InferenceService, and what implements each.

use super::{
    keys,
    legacy::{LEGACY, Legacy},
    path::FieldPath,
    view::{Container, InferenceService, ModelSpec, Node, PredictorSpec},
};
use crate::json::{Json, access::lookup};
use serde_json::Value;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Predictor,
    Transformer,
    Explainer,
}

impl Role {
    pub const ALL: [Role; 3] = [Role::Predictor, Role::Transformer, Role::Explainer];

    pub fn as_str(self) -> &'static str {
        match self {
            Role::Predictor => "predictor",
            Role::Transformer => "transformer",
            Role::Explainer => "explainer",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The fields that KServe adds to those of a container in a predictor's `model`, in a legacy key
/// such as `sklearn`, or in an explainer's `art`.
pub const MODEL_FIELDS: &[&str] = &[
    "confidential",
    "config",
    "modelFormat",
    "protocolVersion",
    "runtime",
    "runtimeVersion",
    "storage",
    "storageUri",
    "type",
];

/// The fields of a component, or of `workerSpec`, that are not a pod's. The legacy framework keys
/// are not a pod's either, but are listed in [`LEGACY`].
pub const COMPONENT_FIELDS: &[&str] = &[
    "annotations",
    "art",
    "autoScaling",
    "batcher",
    "canaryTrafficPercent",
    "containerConcurrency",
    "deploymentStrategy",
    "labels",
    "logger",
    "maxReplicas",
    "minReplicas",
    "model",
    "name",
    "pipelineParallelSize",
    "podDisruptionBudget",
    "scaleMetric",
    "scaleMetricType",
    "scaleTarget",
    "storageContainerName",
    "storageUris",
    "tensorParallelSize",
    "timeout",
    "workerSpec",
];

/// The predictor, the transformer, the explainer, or a canary's predictor.
#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub role: Role,
    pub spec: &'a Value,
    /// The component's index in `spec.canary`, if it is a canary.
    pub canary: Option<usize>,
}

pub fn component(service: &Value, role: Role) -> Option<Component<'_>> {
    let spec = InferenceService::of(service)
        .spec()
        .field::<Node<'_>>(role.as_str())
        .json();
    (role == Role::Predictor || spec.is_set()).then_some(Component {
        role,
        spec,
        canary: None,
    })
}

pub fn predictor(service: &Value) -> Component<'_> {
    Component {
        role: Role::Predictor,
        spec: InferenceService::of(service).spec().predictor().json(),
        canary: None,
    }
}

pub fn components(service: &Value) -> impl Iterator<Item = Component<'_>> {
    Role::ALL
        .into_iter()
        .filter_map(|role| component(service, role))
}

pub fn canaries(service: &Value) -> impl Iterator<Item = Component<'_>> {
    let entries = InferenceService::of(service)
        .spec()
        .canary()
        .iter()
        .enumerate();
    entries.map(|(index, entry)| Component {
        role: Role::Predictor,
        spec: entry.predictor().json(),
        canary: Some(index),
    })
}

/// Returns the component that requests reach first: the transformer, or else the predictor.
pub fn entry(service: &Value) -> Component<'_> {
    component(service, Role::Transformer).unwrap_or_else(|| predictor(service))
}

impl<'a> Component<'a> {
    /// Returns the component's spec, viewed as a predictor's. For a transformer or an explainer,
    /// the fields that only predictors have are missing.
    pub(crate) fn view(&self) -> PredictorSpec<'a> {
        PredictorSpec::of(self.spec)
    }

    /// Returns the component's `model`, legacy key or `art`, viewed as a model's spec. It is unset
    /// if the component has only custom containers.
    pub(crate) fn model(&self) -> ModelSpec<'a> {
        ModelSpec::of(self.server())
    }

    pub fn path(&self) -> FieldPath {
        match self.canary {
            Some(index) => FieldPath::new("spec.canary")
                .index(index)
                .field("predictor"),
            None => FieldPath::new("spec").field(self.role.as_str()),
        }
    }

    /// Returns the name of the component's Deployment and Service.
    pub fn workload_name(&self, service: &str) -> String {
        match self.view().name().filled() {
            Some(own) if self.role == Role::Predictor => format!("{service}-{own}-predictor"),
            _ => [service, "-", self.role.as_str()].concat(),
        }
    }

    pub fn legacy_keys(&self) -> impl Iterator<Item = &'static Legacy> + use<'a> {
        // This is asked often, and a predictor has fewer keys than there are to look up.
        let is_legacy = |(key, _): (&str, &Value)| LEGACY.iter().any(|legacy| legacy.key == key);
        let spec = self.spec;
        let any = self.role == Role::Predictor && self.spec.entries().any(is_legacy);
        (if any { LEGACY } else { &[] })
            .iter()
            .filter(move |legacy| spec[legacy.key].is_set())
    }

    /// Returns the keys that describe the component's server outside `containers`, as far as they
    /// are set: a predictor's legacy keys and `model`, or an explainer's `art`.
    pub fn server_keys(&self) -> impl Iterator<Item = &'static str> + use<'a> {
        let modern = match self.role {
            Role::Predictor => Some("model"),
            Role::Explainer => Some("art"),
            Role::Transformer => None,
        };
        self.legacy_keys()
            .map(|legacy| legacy.key)
            .chain(modern.filter(|key| lookup(self.spec, key).is_some_and(Json::is_set)))
    }

    /// Returns the keys that implement the component, such as `model` or `containers`. A valid
    /// component has exactly one.
    pub fn implementations(&self) -> Vec<&'static str> {
        let mut keys: Vec<_> = self.server_keys().collect();
        let containers = self.view().containers();
        let named = containers
            .iter()
            .filter(|container| container.name() == keys::MODEL_CONTAINER)
            .count();
        let custom = match self.role {
            Role::Predictor if named > 0 || !keys.is_empty() => named,
            _ => containers.len().min(1),
        };
        keys.extend(std::iter::repeat_n("containers", custom));
        keys
    }

    /// Returns the value under the component's first server key, such as `model`, or null if the
    /// component has only custom containers.
    pub fn server(&self) -> &'a Value {
        let key = self.server_keys().next();
        key.and_then(|key| lookup(self.spec, key))
            .unwrap_or(&Value::Null)
    }

    /// Returns the index in `containers` of the custom container that serves requests.
    pub fn custom_index(&self) -> Option<usize> {
        let serves = |container: Container<'_>| {
            self.role != Role::Predictor || container.name() == keys::MODEL_CONTAINER
        };
        self.view().containers().iter().position(serves)
    }

    /// Returns the container that serves requests, as the user wrote it.
    pub fn main_container(&self) -> &'a Value {
        let custom = || self.view().containers().iter().nth(self.custom_index()?);
        match self.server() {
            Value::Null => custom().map_or(&Value::Null, |container| container.json()),
            server => server,
        }
    }

    pub fn storage_uri(&self) -> Option<&'a str> {
        match self.model().if_set() {
            None => Container::of(self.main_container()).variable("STORAGE_URI"),
            Some(art) if self.role == Role::Explainer => art.storage_uri().filled(),
            Some(model) => model.storage_uri().get(),
        }
    }

    pub fn storage_uri_path(&self) -> FieldPath {
        match self.server_keys().next() {
            Some(key) => self.path().field(key).field("storageUri"),
            None => self
                .path()
                .field("containers")
                .index(self.custom_index().unwrap_or(0))
                .field("env"),
        }
    }

    pub fn protocol(&self) -> &'a str {
        if let Some(model) = self.model().if_set() {
            let default = self
                .legacy_keys()
                .next()
                .and_then(|legacy| legacy.default_protocol);
            return model.protocol_version().get().or(default).unwrap_or("v1");
        }
        let containers = self.view().containers();
        let collocated = if self.role == Role::Predictor {
            containers.named(keys::TRANSFORMER_CONTAINER)
        } else {
            None
        };
        collocated
            .unwrap_or(containers.first())
            .variable("PROTOCOL")
            .unwrap_or("v1")
    }

    /// Whether this predictor takes its models from TrainedModels.
    pub fn is_multi_model(&self) -> bool {
        let spec = self.view();
        if let Some(first) = spec.containers().iter().next() {
            return first.variable("MULTI_MODEL_SERVER") == Some("true");
        }
        let loads_by_id = self.legacy_keys().any(|legacy| legacy.key == "huggingface")
            || spec.model().model_format().name() == "huggingface";
        !loads_by_id
            && self.storage_uri().is_none()
            && self.model().storage().is_missing()
            && spec.storage_uris().is_empty()
    }

    /// Returns every container of the component with its place: servers such as `model`, containers
    /// and init containers, including those of `workerSpec`.
    pub fn containers(&self) -> impl Iterator<Item = (ContainerPlace, &'a Value)> + use<'a> {
        let spec = self.spec;
        let place = |in_worker, is_listed| ContainerPlace {
            in_worker,
            is_listed,
        };
        let servers = self
            .server_keys()
            .map(move |key| (place(false, false), &spec[key]));
        let pods = [(false, spec), (true, self.view().worker_spec().json())];
        let listed = pods.into_iter().flat_map(move |(in_worker, pod)| {
            let all = ["containers", "initContainers"].map(|key| pod[key].items());
            all.into_iter()
                .flatten()
                .map(move |container| (place(in_worker, true), container))
        });
        servers.chain(listed)
    }
}

/// Where a container is within its component.
#[derive(Clone, Copy)]
pub struct ContainerPlace {
    pub in_worker: bool,
    /// Whether the container is in a list of containers, and not under a key such as `model`.
    pub is_listed: bool,
}
