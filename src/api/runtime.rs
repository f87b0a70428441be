//! Serving runtimes, and the choice of one for a model.

use super::{
    facts::{Catalog, Fact, shelved},
    findings::{FieldPath, Obstacle, nearest, quoted},
    go,
    json::{Json, only},
    keys, outline,
};
use serde_json::Value;
use std::{
    cmp::Reverse,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

const PROTOCOLS: [&str; 4] = ["v1", "v2", "grpc-v1", "grpc-v2"];

/// The servers that need more than their runtime's container says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Kept only for a multi-model runtime, which has children of its own.
    pub metadata: Value,
    created: String,
    /// The formats that it may be selected for unasked. Most runtimes are ruled out by this alone.
    offered: Vec<String>,
    /// The [`claim`] of each of those that has a priority, in order.
    claims: Vec<u64>,
    /// It is over the limit of size, so nothing is known of its spec.
    is_unread: bool,
}

/// Identifies an offer of a format at a priority. Two runtimes with the same one tie.
pub(crate) fn claim(format: &Value) -> u64 {
    let offer = (
        format["name"].text().to_ascii_lowercase(),
        format["version"].text(),
        &format["priority"],
    );
    BuildHasherDefault::<DefaultHasher>::default().hash_one(offer)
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
        let offered = object["spec"]["supportedModelFormats"]
            .items()
            .iter()
            .filter(|format| format["autoSelect"] == true);
        let mut claims: Vec<u64> = offered
            .clone()
            .filter(|format| format["priority"].is_set())
            .map(claim)
            .collect();
        claims.sort_unstable();
        Runtime {
            claims,
            is_unread: outline::obstacle(object).is_some(),
            name: object.name().to_owned(),
            cluster_wide: object["kind"] == "ClusterServingRuntime",
            server,
            spec: go::normalized(object["spec"].clone()),
            metadata: match object["spec"]["multiModel"] == true {
                true => only(&object["metadata"], &["uid", "labels", "annotations"]),
                false => Value::Null,
            },
            created: object["metadata"]["creationTimestamp"].text().to_owned(),
            offered: offered
                .map(|format| format["name"].text().to_owned())
                .collect(),
        }
    }

    pub(crate) fn claims(&self) -> &[u64] {
        &self.claims
    }

    pub fn is_disabled(&self) -> bool {
        self.spec["disabled"] == true
    }

    pub fn is_multi_model(&self) -> bool {
        self.spec["multiModel"] == true
    }

    pub fn formats(&self) -> &[Value] {
        self.spec["supportedModelFormats"].items()
    }

    pub fn protocols(&self) -> &[Value] {
        self.spec["protocolVersions"].items()
    }

    /// The earliest protocol that it speaks, in the order v1, v2, grpc-v1, grpc-v2.
    pub fn first_protocol(&self) -> Option<&'static str> {
        PROTOCOLS
            .into_iter()
            .find(|protocol| self.protocols().iter().any(|spoken| spoken == protocol))
    }

    fn speaks(&self, protocol: &str) -> bool {
        protocol.is_empty()
            || self.protocols().is_empty()
            || self.protocols().iter().any(|spoken| spoken == protocol)
    }

    fn loads(&self, wanted: &Value, unasked: bool) -> bool {
        self.formats().iter().any(|format| {
            format["name"] == wanted["name"]
                && (wanted["version"].is_null() || format["version"] == wanted["version"])
                && (!unasked || format["autoSelect"] == true)
        })
    }

    /// Higher is better: priority, then the earlier protocol, then the newer runtime, then the
    /// earlier name.
    fn rank(&self, format: &str) -> impl Ord + '_ {
        let priority = self.spec["supportedModelFormats"]
            .named(format)
            .and_then(|format| format["priority"].as_i64());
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

/// What a runtime is wanted for.
pub struct Wanted<'a> {
    pub namespace: &'a str,
    pub model: &'a Value,
    pub at: &'a FieldPath,
    pub multi_node: bool,
    /// The service runs on a ServingRuntime now, so a cluster runtime is no safe stand-in for one
    /// that is unreadable.
    pub on_namespaced: bool,
}

impl Catalog {
    /// The runtime of this name. A namespace's own hides the cluster's.
    pub fn runtime(&self, namespace: &str, name: &str) -> Option<&Runtime> {
        let all = shelved(&self.runtimes, namespace)
            .iter()
            .chain(shelved(&self.cluster_runtimes, ""));
        all.map(|runtime| &**runtime)
            .find(|runtime| runtime.name == name)
    }

    /// A runtime that could not be read is not one that is gone: models may be running on it. With
    /// no name, any counts.
    pub(crate) fn check_read(&self, namespace: &str, name: Option<&str>) -> Result<(), Obstacle> {
        let mut all = shelved(&self.runtimes, namespace)
            .iter()
            .chain(shelved(&self.cluster_runtimes, ""));
        let Some(unread) =
            all.find(|runtime| runtime.is_unread && name.is_none_or(|name| runtime.name == name))
        else {
            return Ok(());
        };
        let message = format!(
            "the runtime {} is too large to read; make it smaller, or delete it",
            quoted(&unread.name)
        );
        Err(Obstacle::new(
            "RuntimeNotRecognized",
            FieldPath::new("spec"),
            message,
        ))
    }

    pub fn select_runtime(&self, wanted: &Wanted<'_>) -> Result<&Runtime, Obstacle> {
        if wanted.on_namespaced || !matches!(self.runtimes, Fact::Forbidden(_)) {
            self.runtimes.certain()?;
        }
        let name = wanted.model["runtime"].as_str();
        self.check_read(wanted.namespace, name)?;
        let found = match name {
            Some(name) => self.runtime(wanted.namespace, name),
            None => self.best_runtime(wanted),
        };
        let Some(runtime) = found else {
            self.runtimes.certain()?;
            self.cluster_runtimes.certain()?;
            let known = || {
                shelved(&self.runtimes, wanted.namespace)
                    .iter()
                    .chain(shelved(&self.cluster_runtimes, ""))
            };
            let (mut obstacle, written, choices): (_, _, Vec<&str>) = match name {
                Some(name) => (
                    no_such_runtime(wanted, name),
                    name,
                    known().map(|runtime| &*runtime.name).collect(),
                ),
                None => (
                    nothing_fits(wanted),
                    wanted.model["modelFormat"]["name"].text(),
                    known()
                        .flat_map(|runtime| &runtime.offered)
                        .map(String::as_str)
                        .collect(),
                ),
            };
            if let Some(meant) =
                nearest(written, choices.iter().copied()).filter(|_| !choices.contains(&written))
            {
                obstacle.message += &format!(". Did you mean {}?", quoted(meant));
            }
            return Err(obstacle);
        };
        if name.is_some() {
            check_fit(runtime, wanted)?;
        }
        Ok(runtime)
    }

    fn best_runtime(&self, wanted: &Wanted<'_>) -> Option<&Runtime> {
        let format = &wanted.model["modelFormat"];
        let protocol = wanted.model["protocolVersion"].as_str().unwrap_or("v1");
        let name = format["name"].text();
        [
            shelved(&self.runtimes, wanted.namespace),
            shelved(&self.cluster_runtimes, ""),
        ]
        .into_iter()
        .find_map(|shelf| {
            let fitting = shelf.iter().map(|runtime| &**runtime).filter(|runtime| {
                runtime.offered.iter().any(|offered| offered == name)
                    && runtime.loads(format, true)
                    && runtime.speaks(protocol)
                    && !runtime.is_disabled()
                    && !runtime.is_multi_model()
                    && runtime.spec["workerSpec"].is_set() == wanted.multi_node
            });
            fitting.max_by_key(|runtime| runtime.rank(name))
        })
    }
}

fn describe(format: &Value) -> String {
    match format["version"].as_str() {
        Some(version) => format!(
            "{} version {}",
            quoted(format["name"].text()),
            quoted(version)
        ),
        None => quoted(format["name"].text()),
    }
}

fn nothing_fits(wanted: &Wanted<'_>) -> Obstacle {
    let message = format!(
        "no {}runtime is auto-selected for the format {} over protocol {}; install one, name one \
         in runtime, or set another protocolVersion",
        if wanted.multi_node { "multi-node " } else { "" },
        describe(&wanted.model["modelFormat"]),
        quoted(wanted.model["protocolVersion"].as_str().unwrap_or("v1")),
    );
    Obstacle::new(
        "NoSupportingRuntime",
        wanted.at.field("modelFormat"),
        message,
    )
}

fn no_such_runtime(wanted: &Wanted<'_>, name: &str) -> Obstacle {
    let message = format!(
        "there is no runtime {}; create it, or leave the field out to have one selected",
        quoted(name)
    );
    Obstacle::new("RuntimeNotRecognized", wanted.at.field("runtime"), message)
}

fn check_fit(runtime: &Runtime, wanted: &Wanted<'_>) -> Result<(), Obstacle> {
    let format = &wanted.model["modelFormat"];
    let protocol = wanted.model["protocolVersion"].text();
    let (reason, field, fault) = if runtime.is_disabled() {
        ("RuntimeDisabled", "runtime", "is disabled".to_owned())
    } else if !runtime.speaks(protocol) {
        (
            "NoSupportingRuntime",
            "protocolVersion",
            format!("does not speak {}", quoted(protocol)),
        )
    } else if !runtime.loads(format, false) {
        (
            "NoSupportingRuntime",
            "modelFormat",
            format!("does not list the format {}", describe(format)),
        )
    } else {
        return Ok(());
    };
    let message = format!(
        "the runtime {} {fault}; change it or name another",
        quoted(&runtime.name)
    );
    Err(Obstacle::new(reason, wanted.at.field(field), message))
}
