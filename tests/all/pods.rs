//! Compares pod templates, admitted pods and routes with what KServe v0.20.0 made of the same
//! inputs.
//!
//! Each `tests/pods/NAME.want.json` was compared with the output of KServe's manager once. The
//! files differ from that output in two ways: a value from a Secret's data is referred to, where
//! KServe copies it, and a path on the shared host has a route of its own.

use crate::support::{
    objects::{files, read},
    process::{run, usher},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::{fs, path::Path};
use usher::api::{Json, Kind, inject, offline::Inputs, only};

/// Returns an object's key in a `want` file, and the part of the object that is pinned there.
fn pinned(object: &Value) -> Option<(String, Value)> {
    let (kind, part) = match Kind::of(object)? {
        Kind::Deployment => ("Deployment", object["spec"]["template"].clone()),
        Kind::KnativeService => ("KnativeService", object["spec"]["template"].clone()),
        Kind::LeaderWorkerSet => (
            "LeaderWorkerSet",
            object["spec"]["leaderWorkerTemplate"].clone(),
        ),
        Kind::HttpRoute => ("HTTPRoute", object["spec"].clone()),
        Kind::Pod => {
            let object = &as_kserve_admits(object.clone());
            let metadata = only(&object["metadata"], &["labels", "annotations"]);
            ("Pod", json!({"metadata": metadata, "spec": object["spec"]}))
        }
        _ => return None,
    };
    Some((format!("{kind}/{}", object.name()), part))
}

/// Removes `AWS_ENDPOINT_URL_STS`, by which usher's pod hook, unlike KServe's, keeps a role's token
/// exchange away from the S3 endpoint. The variable is in no template, so it restarts nothing.
fn as_kserve_admits(mut pod: Value) -> Value {
    for container in pod.at("spec").each("initContainers") {
        if let Some(Value::Array(all)) = container.get_mut("env") {
            all.retain(|variable| variable["name"] != "AWS_ENDPOINT_URL_STS");
        }
    }
    pod
}

fn rendered(file: &Path, flags: &[&str]) -> Vec<Value> {
    let output = run(usher(&["render", "-o", "json"]).args(flags).arg(file), "");
    let list: Value = serde_json::from_str(&output.success()).unwrap();
    list["items"].items().to_vec()
}

/// Returns the file's pods after injection. This serves for pods that `render` cannot make, such as
/// those with Knative's proxy in them.
fn injected(file: &Path) -> Vec<Value> {
    let mut inputs = Inputs::default();
    inputs.add(
        "pod.yaml".into(),
        &fs::read(file).unwrap(),
        "default",
        &mut Default::default(),
    );
    let config = inputs.own_config(None);
    let facts = inputs.facts();
    let mut pods = read([file.to_owned()]);
    pods.retain(|object| Kind::of(object) == Some(Kind::Pod));
    for pod in &mut pods {
        let namespace = pod.namespace().to_owned();
        inject::pod(pod, &namespace, &config, &facts).unwrap();
    }
    pods
}

#[test]
fn pods_and_routes_are_what_kserve_makes() {
    let mut differences = Vec::new();
    for file in files("tests/pods", "yaml") {
        let name = file.file_name().unwrap().to_str().unwrap();
        let objects = match name.split('-').next() {
            Some("pod") => injected(&file),
            Some("llm") => rendered(&file, &["tests/fixtures/llm-presets.yaml"]),
            _ => [rendered(&file, &[]), rendered(&file, &["--pods"])].concat(),
        };
        let made: Value = objects.iter().filter_map(pinned).collect();
        let want = fs::read(file.with_extension("want.json")).unwrap();
        let want: Value = serde_json::from_slice(&want).unwrap();
        if made != want {
            let difference = json_patch::diff(&want, &made);
            differences.push(format!("{}: {difference:#}", file.display()));
        }
    }
    assert!(
        differences.is_empty(),
        "this restarts running models, or moves their traffic; change the code, not the pin:\n{}",
        differences.join("\n")
    );
}

/// Running pod templates are held only when usher's version differs from the version in a service's
/// status. So if rendering changed without a new version, an upgrade would restart models.
#[test]
fn the_pins_change_only_with_the_version() {
    let list = format!("tests/fixtures/pods-{}.sha256", env!("CARGO_PKG_VERSION"));
    let recorded = fs::read_to_string(&list).unwrap_or_else(|_| {
        panic!("for a new version, run: sha256sum tests/pods/*.want.json > {list}")
    });
    for pin in files("tests/pods", "json") {
        let name = pin.to_str().unwrap();
        let line = recorded.lines().find(|line| line.ends_with(name));
        let line = line.unwrap_or_else(|| panic!("for a new pin, run: sha256sum {name} >> {list}"));
        let digest = format!("{:x}", Sha256::digest(fs::read(&pin).unwrap()));
        assert!(
            line.starts_with(&digest),
            "{name} has changed; raise the version in Cargo.toml"
        );
    }
}
