//! A serving runtime, parsed so that it can be chosen for a model and pods can be built from it.

use crate::{
    go,
    json::{Json, only},
    object::{
        Kind, keys, outline,
        view::{Metadata, ModelFormat, RuntimeSpec, ServingRuntime, SupportedFormat},
    },
};
use serde_json::Value;
use std::{
    cmp::Reverse,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

const PROTOCOLS: [&str; 4] = ["v1", "v2", "grpc-v1", "grpc-v2"];

/// The model servers that get special handling when a pod is rendered from their runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(
    clippy::enum_variant_names,
    reason = "MLServer is the name of the product"
)]
pub enum Server {
    HuggingFace,
    MlServer,
    Tensorflow,
    TorchServe,
    Triton,
    Vllm,
    Other,
}

#[derive(Debug)]
pub struct Runtime {
    pub name: String,
    pub cluster_wide: bool,
    pub server: Server,
    pub spec: Value,
    /// The runtime's UID, labels and annotations. They are kept only for a multi-model runtime,
    /// which has children of its own.
    pub metadata: Value,
    pub(super) created: String,
    /// The formats for which the runtime may be selected automatically. Most runtimes are ruled out
    /// by this list alone.
    pub(super) offered: Vec<String>,
    /// The sorted hashes that [`claim`] gives for the offered formats that have a priority.
    pub(super) claims: Vec<u64>,
    /// Whether the runtime is over the size limit, so that nothing is known of its spec.
    pub(super) is_unread: bool,
}

/// Returns a hash of a format's name, version and priority, if it has a priority. Two runtimes with
/// the same hash tie.
pub(crate) fn claim(format: SupportedFormat<'_>) -> Option<u64> {
    let name = format.name().text().to_ascii_lowercase();
    let offer = (name, format.version().text(), format.priority().get()?);
    Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(offer))
}

impl Runtime {
    pub fn new(object: &Value) -> Runtime {
        let server = match (object.annotation(keys::SERVER_TYPE), object.name()) {
            (Some("huggingfaceserver"), _) | (None, "kserve-huggingfaceserver") => {
                Server::HuggingFace
            }
            (Some("mlserver"), _) | (None, "kserve-mlserver") => Server::MlServer,
            (Some("tensorflow-serving"), _) | (None, "kserve-tensorflow-serving") => {
                Server::Tensorflow
            }
            (Some("torchserve"), _) | (None, "kserve-torchserve") => Server::TorchServe,
            (Some("tritonserver"), _) | (None, "kserve-tritonserver") => Server::Triton,
            (Some("vllmserver"), _) | (None, "kserve-vllmserver") => Server::Vllm,
            _ => Server::Other,
        };
        let runtime = ServingRuntime::of(object);
        let spec = runtime.spec();
        let mut claims: Vec<u64> = spec.offered().filter_map(claim).collect();
        claims.sort_unstable();
        let kept = || only(runtime.metadata().json(), &["uid", "labels", "annotations"]);
        Runtime {
            claims,
            is_unread: outline::obstacle(object).is_some(),
            name: object.name().to_owned(),
            cluster_wide: runtime.is(Kind::ClusterServingRuntime),
            server,
            spec: go::normalized(spec.json().clone()),
            metadata: if spec.multi_model().is_on() {
                kept()
            } else {
                Value::Null
            },
            created: runtime.metadata().creation_timestamp().text().to_owned(),
            offered: spec
                .offered()
                .map(|format| format.name().text().to_owned())
                .collect(),
        }
    }

    pub(crate) fn view(&self) -> RuntimeSpec<'_> {
        RuntimeSpec::of(&self.spec)
    }

    pub(crate) fn metadata(&self) -> Metadata<'_> {
        Metadata::of(&self.metadata)
    }

    pub(crate) fn claims(&self) -> &[u64] {
        &self.claims
    }

    pub fn is_disabled(&self) -> bool {
        self.view().disabled().is_on()
    }

    pub fn is_multi_model(&self) -> bool {
        self.view().multi_model().is_on()
    }

    pub fn protocols(&self) -> &[Value] {
        self.view().protocol_versions().json().items()
    }

    /// Returns the earliest protocol that the runtime lists, in the order v1, v2, grpc-v1, grpc-v2.
    pub fn first_protocol(&self) -> Option<&'static str> {
        PROTOCOLS
            .into_iter()
            .find(|protocol| self.protocols().iter().any(|spoken| spoken == protocol))
    }

    pub(super) fn speaks(&self, protocol: &str) -> bool {
        protocol.is_empty()
            || self.protocols().is_empty()
            || self.protocols().iter().any(|spoken| spoken == protocol)
    }

    /// Returns the entries of the runtime's `supportedModelFormats` that fit the wanted format.
    pub(super) fn fitting<'a>(
        &'a self,
        wanted: ModelFormat<'a>,
    ) -> impl Iterator<Item = SupportedFormat<'a>> {
        self.view()
            .supported_model_formats()
            .iter()
            .filter(move |format| {
                format.name().get() == wanted.name().get()
                    && (wanted.version().is_missing() || format.version().matches(wanted.version()))
            })
    }

    /// Returns the runtime's rank for a format, where higher is better. Priority decides first,
    /// then the earlier protocol, then the newer runtime, then the earlier name.
    pub(super) fn rank(&self, format: &str) -> impl Ord + '_ {
        let priority = self
            .view()
            .supported_model_formats()
            .named(format)
            .and_then(|format| format.priority().get());
        let protocol = PROTOCOLS
            .iter()
            .position(|protocol| Some(*protocol) == self.first_protocol());
        (
            priority,
            Reverse(protocol.unwrap_or(PROTOCOLS.len())),
            &self.created,
            Reverse(&self.name),
        )
    }
}
