//! Volumes, and the containers that mount them.

use crate::{
    json::Json,
    object::{
        FieldPath, Obstacle, keys, reasons,
        view::{Named, PodSpec},
    },
};
use serde_json::{Value, json};
use std::collections::HashSet;

/// Returns the names of the containers that read the model: the server, or a worker in its place,
/// and a collocated transformer.
pub fn readers(spec: &Value) -> Result<Vec<&'static str>, Obstacle> {
    let present = |name: &&str| PodSpec::of(spec).containers().named(name).is_some();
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

pub fn unusable(path: FieldPath, message: impl Into<String>) -> Obstacle {
    Obstacle::new(reasons::STORAGE_UNAVAILABLE, path, message)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    Writable,
}

impl Access {
    pub fn mount(self, volume: &str, path: &str) -> Value {
        mount(volume, path, self == Access::ReadOnly)
    }
}

pub fn mount(volume: &str, path: &str, read_only: bool) -> Value {
    let mut mount = json!({"name": volume, "mountPath": path});
    mount.set_some("readOnly", read_only.then_some(true));
    mount
}

/// Adds a volume to the pod, and mounts it in the named containers. Where a volume or a mount of
/// that name already exists, it is left alone.
pub fn share(spec: &mut Value, containers: &[&str], volume: Value, mount: &Value) {
    for name in containers {
        if let Some(container) = spec.named_mut("containers", name) {
            container.add_named("volumeMounts", mount.clone());
        }
    }
    spec.add_named("volumes", volume);
}

pub fn share_all(spec: &mut Value, containers: &[&str], volumes: Vec<Value>, mounts: &[Value]) {
    for name in containers {
        if let Some(container) = spec.named_mut("containers", name) {
            add_all_named(container, "volumeMounts", mounts.to_vec());
        }
    }
    add_all_named(spec, "volumes", volumes);
}

/// Appends each item to a list, unless the list already has an item of that name. This does what
/// repeated calls of `add_named` do, but in one pass.
pub fn add_all_named(holder: &mut Value, list: &str, items: Vec<Value>) {
    let name = |item: &Value| Named::of(item).name().text().to_owned();

    let mut taken: HashSet<String> = holder[list].items().iter().map(name).collect();
    for item in items.into_iter().filter(|item| taken.insert(name(item))) {
        holder.list(list).push(item);
    }
}

pub fn empty_dir(name: &str) -> Value {
    json!({"name": name, "emptyDir": {}})
}

/// Returns the name of the volume for a mount path: `/mnt/models` gives `mnt-models`.
pub fn volume_for(path: &str) -> String {
    path.trim_matches('/').replace('/', "-")
}

pub const DOWNLOAD_VOLUME: &str = "kserve-provision-location";

/// A URI to load a model from, and the folder in which the containers see its files.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub uri: &'a str,
    pub path: &'a str,
}
