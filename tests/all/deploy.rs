//! The files under `deploy/` install what `usher install` does.

use crate::support::{
    objects::parse,
    process::{run, usher},
    tools,
};
use serde_json::Value;
use std::{collections::BTreeMap, process::Command};
use usher::api::Json;

/// An overlay, which is also the installer's flag, and the chart's value for it.
const OPTIONS: [(&str, &str); 5] = [
    ("modelmesh", "modelMesh"),
    ("cert-manager", "certManager"),
    ("kubeflow", "kubeflow"),
    ("monitoring", "monitoring"),
    ("network-policy", "networkPolicy"),
];

fn printed(command: &mut Command) -> BTreeMap<String, Value> {
    let objects = parse(&run(command, "").success()).into_iter();
    objects
        .map(|object| {
            (
                format!("{} {}", object["kind"].text(), object.name()),
                object,
            )
        })
        .collect()
}

fn installed(flags: &[&str]) -> BTreeMap<String, Value> {
    printed(usher(&["install", "--dry-run"]).args(flags))
}

#[track_caller]
fn assert_same(actual: &BTreeMap<String, Value>, expected: &BTreeMap<String, Value>) {
    assert_eq!(
        Vec::from_iter(actual.keys()),
        Vec::from_iter(expected.keys())
    );
    for (name, object) in expected {
        assert!(
            actual[name] == *object,
            "{name}: {}; run `usher generate deploy`",
            json_patch::diff(&actual[name], object)
        );
    }
}

#[test]
fn kustomize_builds_the_same_objects() {
    let built = |folder: &str| {
        printed(
            Command::new(tools::kustomize()).args(["build", &format!("deploy/kustomize/{folder}")]),
        )
    };
    assert_same(&built("base"), &installed(&[]));
    for (option, _) in OPTIONS {
        assert_same(
            &built(&format!("overlays/{option}")),
            &installed(&[&format!("--{option}")]),
        );
    }
}

#[test]
fn helm_renders_the_same_objects() {
    let compare = |value: &str, flags: &str| {
        let chart = [
            "template",
            "usher",
            "deploy/helm/usher",
            "--include-crds",
            "--namespace=serving",
            "--set",
            value,
        ];
        let mut expected = installed(&Vec::from_iter(
            flags.split(' ').chain(["--namespace=serving"]),
        ));
        expected.remove("Namespace serving");
        let mut rendered = printed(Command::new(tools::helm()).args(chart));
        // Helm does not expand CRDs, so they cannot name the namespace.
        for (_, definition) in rendered
            .iter_mut()
            .chain(&mut expected)
            .filter(|(name, _)| name.starts_with("CustomResource"))
        {
            definition.at("metadata").unset("labels");
        }
        assert_same(&rendered, &expected);
    };
    compare(
        "image=registry.example.com/usher:1",
        "--image=registry.example.com/usher:1",
    );
    compare(
        "defaultMode=Knative,certManager=true,modelMesh=true",
        "--default-mode=Knative --cert-manager --modelmesh",
    );
    OPTIONS
        .iter()
        .for_each(|(option, value)| compare(&format!("{value}=true"), &format!("--{option}")));
}

#[test]
fn a_crd_fits_a_plain_apply_and_survives_a_prune() {
    let all = installed(&[]);
    let definitions: Vec<_> = all
        .values()
        .filter(|object| object["kind"] == "CustomResourceDefinition")
        .collect();
    assert_eq!(definitions.len(), 6);
    for definition in definitions {
        assert!(
            definition.to_string().len() < 250 << 10,
            "{} is too large",
            definition.name()
        );
        assert_eq!(
            definition.annotation("helm.sh/resource-policy"),
            Some("keep")
        );
    }
}
