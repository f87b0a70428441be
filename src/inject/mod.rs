//! What a model pod gains at admission. Each step is a function of the pod, the config and the
//! facts.
//!
//! The hook may be called again after other hooks, so every step leaves its own result alone.

mod agent;
mod credentials;
mod istio;
mod metrics;
mod oci;
mod s3;
pub mod storage;
pub mod storage_spec;

pub(crate) use credentials::conceal;

use crate::{
    api::{Facts, FieldPath, Json, findings::Obstacle, keys},
    config::Config,
};
use serde_json::{Value, json};
use std::collections::HashSet;

/// What the steps know besides the pod's spec.
pub struct Context<'a> {
    pub namespace: &'a str,
    pub labels: &'a Value,
    pub annotations: &'a Value,
    pub config: &'a Config,
    pub facts: &'a dyn Facts,
}

impl Context<'_> {
    fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations[key].as_str()
    }
}

/// Injects a pod of an InferenceService, and leaves any other alone. After an error the pod is to
/// be discarded.
pub fn pod(
    pod: &mut Value,
    namespace: &str,
    config: &Config,
    facts: &dyn Facts,
) -> Result<(), Obstacle> {
    if pod.label(keys::SERVICE).is_none() {
        return Ok(());
    }
    let mut spec = pod.at("spec").take();
    let metadata = &pod["metadata"];
    let cx = Context {
        namespace,
        labels: &metadata["labels"],
        annotations: &metadata["annotations"],
        config,
        facts,
    };
    select_accelerator(&mut spec, &cx);
    storage::from_annotation(&mut spec, &cx)?;
    istio::share_proxy_user(&mut spec, &cx)?;
    agent::add(&mut spec, pod.name(), &cx)?;
    oci::from_annotation(&mut spec, &cx)?;
    pod.set("spec", spec);
    metrics::aggregate(pod, config);
    Ok(())
}

fn select_accelerator(spec: &mut Value, cx: &Context<'_>) {
    let wants_gpu = spec["containers"]
        .items()
        .iter()
        .any(|c| c["resources"]["limits"]["nvidia.com/gpu"].is_set());
    if let Some(accelerator) = cx.annotation(keys::GKE_ACCELERATOR).filter(|_| wants_gpu) {
        spec.at("nodeSelector")
            .set("cloud.google.com/gke-accelerator", accelerator);
    }
}

/// The containers that read the model: the server, or a worker in its place, and a collocated
/// transformer.
fn readers(spec: &Value) -> Result<Vec<&'static str>, Obstacle> {
    let present = |name: &&str| spec["containers"].named(name).is_some();
    let server = [keys::MODEL_CONTAINER, keys::WORKER_CONTAINER]
        .into_iter()
        .find(present)
        .ok_or_else(|| {
            let message = format!(
                "has no container to give the model to; name the server's {}",
                keys::MODEL_CONTAINER
            );
            unusable(FieldPath::new("spec.containers"), message)
        })?;
    Ok([server]
        .into_iter()
        .chain(Some(keys::TRANSFORMER_CONTAINER).filter(present))
        .collect())
}

fn unusable(path: FieldPath, message: impl Into<String>) -> Obstacle {
    Obstacle::new("StorageUnavailable", path, message)
}

pub fn mount(volume: &str, path: &str, read_only: bool) -> Value {
    let mut mount = json!({"name": volume, "mountPath": path});
    mount.set_some("readOnly", read_only.then_some(true));
    mount
}

/// Mounts a volume in the named containers, and adds it to the pod, wherever that is still to do.
fn share(spec: &mut Value, containers: &[&str], volume: Value, mount: &Value) {
    share_all(spec, containers, vec![volume], std::slice::from_ref(mount));
}

fn share_all(spec: &mut Value, containers: &[&str], volumes: Vec<Value>, mounts: &[Value]) {
    for name in containers {
        if let Some(container) = spec.named_mut("containers", name) {
            add_all_named(container, "volumeMounts", mounts.to_vec());
        }
    }
    add_all_named(spec, "volumes", volumes);
}

/// As `add_named` for each item, in one pass.
fn add_all_named(holder: &mut Value, list: &str, items: Vec<Value>) {
    let name = |item: &Value| item["name"].text().to_owned();
    let mut taken: HashSet<String> = holder[list].items().iter().map(name).collect();
    for item in items.into_iter().filter(|item| taken.insert(name(item))) {
        holder.list(list).push(item);
    }
}

fn empty_dir(name: &str) -> Value {
    json!({"name": name, "emptyDir": {}})
}

/// `/mnt/models` gives `mnt-models`.
fn volume_for(path: &str) -> String {
    path.trim_matches('/').replace('/', "-")
}
