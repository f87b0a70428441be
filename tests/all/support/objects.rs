//! Small objects to start from.

use super::control_plane::{Cluster, TEAM};
use serde_json::{Value, json};
use std::{collections::BTreeMap, fs, path::PathBuf};
use usher::api::{Json, Kind, manifest};

pub fn parse(text: &str) -> Vec<Value> {
    manifest::parse(text)
        .into_iter()
        .map(|document| document.unwrap().object)
        .collect()
}

/// Returns the files directly in a folder that have this extension.
pub fn files(folder: impl Into<PathBuf>, extension: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(folder.into())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = all
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .collect();
    found.sort();
    assert!(!found.is_empty());
    found
}

pub fn read(files: impl IntoIterator<Item = PathBuf>) -> Vec<Value> {
    files
        .into_iter()
        .flat_map(|file| parse(&fs::read_to_string(file).unwrap()))
        .collect()
}

pub fn object(kind: Kind, name: &str, mut body: Value) -> Value {
    body.extend_with(&json!({"apiVersion": kind.api_version(), "kind": kind.name()}));
    body.at("metadata").set("name", name);
    if kind.is_namespaced() {
        body.at("metadata").set_default("namespace", TEAM);
    }
    body
}

pub fn annotated(mut object: Value, key: &str, value: &str) -> Value {
    object.at("metadata").at("annotations").set(key, value);
    object
}

pub fn in_namespace(mut object: Value, namespace: &str) -> Value {
    object.at("metadata").set("namespace", namespace);
    object
}

pub fn service(name: &str) -> Value {
    let model = json!({"modelFormat": {"name": "sklearn"}, "storageUri": "s3://models/iris"});
    object(
        Kind::InferenceService,
        name,
        json!({"spec": {"predictor": {"model": model}}}),
    )
}

pub fn graph(name: &str, service: &str) -> Value {
    let root = json!({"routerType": "Sequence", "steps": [{"serviceName": service}]});
    object(
        Kind::InferenceGraph,
        name,
        json!({"spec": {"nodes": {"root": root}}}),
    )
}

/// Returns a pod made from the Deployment's template, as its controller would make it.
pub fn pod_of(deployment: &Value) -> Value {
    object(
        Kind::Pod,
        deployment.name(),
        deployment["spec"]["template"].clone(),
    )
}

pub fn deployment(name: &str, namespace: &str, container: &Value) -> Value {
    let template =
        json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}});
    let spec = json!({"selector": {"matchLabels": {"app": name}}, "template": template});
    object(
        Kind::Deployment,
        name,
        json!({"metadata": {"namespace": namespace}, "spec": spec}),
    )
}

/// Returns the uid and the pod template of each of the team's workloads, by name.
pub fn templates(cluster: &Cluster) -> BTreeMap<String, [Value; 2]> {
    let kinds = [Kind::Deployment, Kind::KnativeService].into_iter();
    let all = kinds.flat_map(|kind| cluster.list(kind, TEAM));
    all.map(|mut live| {
        let essence = [
            live["metadata"]["uid"].take(),
            live["spec"]["template"].take(),
        ];
        (live.name().to_owned(), essence)
    })
    .collect()
}
