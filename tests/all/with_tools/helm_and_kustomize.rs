//! The chart and the kustomize files install what `usher install` does.

use crate::{
    deploy::{Objects, assert_same, installed, printed},
    support::{
        assert_mentions,
        process::{run, usher},
        tools,
    },
};
use serde_json::{Value, json};
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;
use usher::api::Json;

/// Each kustomize component, with the install value that switches the same thing on.
const SWITCHES: [(&str, &str); 6] = [
    ("modelmesh", "modelMesh"),
    ("cert-manager", "certManager"),
    ("kubeflow", "kubeflow"),
    ("monitoring", "monitoring"),
    ("network-policy", "networkPolicy"),
    ("openshift", "openShift"),
];

fn built(folder: &Path) -> Objects {
    printed(Command::new(tools::kustomize()).arg("build").arg(folder))
}

/// Builds an overlay of the base, as a user would write it, and returns its objects.
fn overlay(components: &[&str], mut fields: Value) -> Objects {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let root = "../".repeat(folder.path().canonicalize().unwrap().components().count() - 1);
    let ours = format!(
        "{root}{}/deploy/kustomize",
        &env!("CARGO_MANIFEST_DIR")[1..]
    );
    fields.set("resources", [format!("{ours}/base")]);
    let components = components
        .iter()
        .map(|name| format!("{ours}/components/{name}"));
    fields.set("components", Value::from_iter(components));
    fs::write(folder.path().join("kustomization.yaml"), fields.to_string()).unwrap();
    built(folder.path())
}

#[test]
fn kustomize_builds_the_same_objects() {
    assert_same(&built("deploy/kustomize/base".as_ref()), &installed(&[]));
    let on = SWITCHES.map(|(_, value)| format!("--set={value}=true"));
    for ((name, _), flag) in SWITCHES.iter().zip(&on) {
        let folder = Path::new("deploy/kustomize/overlays").join(name);
        assert_same(&built(&folder), &installed(&[flag]));
    }
    let with_all = installed(&on.each_ref().map(String::as_str));
    let mut names = SWITCHES.map(|(name, _)| name);
    assert_same(&overlay(&names, json!({})), &with_all);
    names.reverse();
    assert_same(&overlay(&names, json!({})), &with_all);
}

#[test]
fn kustomize_can_move_it_to_another_namespace_and_registry() {
    let images = json!([{"name": "kserve/storage-initializer", "newName": "mirror/init"}]);
    let moved = overlay(
        &["cert-manager", "monitoring"],
        json!({"namespace": "ml", "images": images}),
    );
    let text = |name: &str| moved[name].to_string();
    assert_mentions(&text("Certificate ml/usher"), &["usher.ml.svc"]);
    assert_mentions(
        &text("MutatingWebhookConfiguration /inferenceservice.usher.kserve"),
        &["ml/usher", r#""namespace":"ml""#],
    );
    assert_mentions(
        &text("ClusterRoleBinding /usher.kserve"),
        &[r#""namespace":"ml""#],
    );
    assert_mentions(&text("PrometheusRule ml/usher"), &["namespace='ml'"]);
    assert_mentions(&text("ConfigMap ml/usher-dashboard"), &["namespace='ml'"]);
    let containers = moved
        .iter()
        .filter(|(name, _)| name.starts_with("ClusterStorageContainer"));
    assert_mentions(
        &String::from_iter(containers.map(|(_, it)| it.to_string())),
        &["mirror/init"],
    );
}

fn chart(helm: &Path) -> Command {
    let mut command = Command::new(helm);
    command.args([
        "template",
        "usher",
        "deploy/helm/usher",
        "--include-crds",
        "--no-hooks",
    ]);
    command
}

/// Removes what must differ between the ways of installing: Namespaces, generated keys and CAs, and
/// the CRDs' labels and the `Cluster*` CRDs, since Helm neither templates nor selects CRDs.
fn comparable(mut all: Objects) -> Objects {
    all.retain(|name, _| {
        !name.starts_with("Namespace") && !name.starts_with("CustomResourceDefinition /cluster")
    });
    for (name, object) in &mut all {
        if name.starts_with("CustomResourceDefinition") {
            object.at("metadata").unset("labels");
        } else if name.starts_with("Secret") {
            let keys = object["data"].entries().map(|(key, _)| key.to_owned());
            object.set("data", Value::from_iter(keys));
        }
        for hook in object.each("webhooks") {
            let bundle = hook.at("clientConfig").at("caBundle");
            *bundle = bundle.is_set().into();
        }
    }
    all
}

#[test]
fn helm_renders_the_same_objects() {
    let switches = SWITCHES.map(|(_, value)| format!("--set={value}=true"));
    let all_switches = switches.join(" ");
    let sets = [
        "--set=image=registry.example.com/usher:1 --set=defaultMode=Serverless",
        "--values=examples/install/values.yaml",
        "--values=examples/install/values.yaml --set=resources.limits=null,replicas=null,modelMesh=true",
        "--set=image.tag=20261224,hostNetwork=true,webhookPort=10260,metricsPort=9100,probePort=9101,networkPolicy=true",
        "--set=registry=mirror.example.com:5000/ml/,modelMesh=true --set-string=podLabels.tier=1",
        "--set=watchNamespaces={b,a},modelMesh=true",
        "--set=watchNamespaces={a},certManager=true",
        r"--set=tolerations[0].key=gpu,nodeSelector.kubernetes\.io/os=linux,config.service.serviceClusterIPNone=true",
        &all_switches,
    ];
    for values in sets.into_iter().chain(switches.iter().map(String::as_str)) {
        let flags = Vec::from_iter(values.split(' ').chain(["--namespace=serving"]));
        let expected = comparable(installed(&flags));
        for helm in [tools::helm(), tools::helm_3()] {
            println!("{values} with {helm:?}");
            assert_same(&comparable(printed(chart(&helm).args(&flags))), &expected);
        }
    }
}

#[test]
fn both_refuse_a_wrong_value_by_its_name() {
    for (value, name) in [
        ("replicaCount=1", "replicaCount"),
        ("replicas=many", "replicas"),
        ("defaultMode=Bogus", "defaultMode"),
        ("image.name=usher", "name"),
        ("logLevel=loud", "logLevel"),
        ("registry=https://mirror.example.com", "registry"),
        ("resources.limits.memory=lots", "memory"),
        ("tolerations[0].efect=NoSchedule", "efect"),
        ("watchNamespaces={Team}", "watchNamespaces"),
        ("webhookPort=8080", "webhookPort"),
        ("config.ingres.ingressDomain=a.example", "ingres"),
        ("config.ingress.domain=a.example", "domain"),
        ("config.ingress.enableGatewayApi=maybe", "enableGatewayApi"),
    ] {
        for mut command in [usher(&["install", "--dry-run"]), chart(&tools::helm())] {
            let refused = run(command.args(["--set", value]), "");
            assert!(
                refused.code == 1 && refused.out.is_empty(),
                "{value}: {refused:?}"
            );
            assert_mentions(&refused.err, &[name]);
        }
    }
}

#[test]
fn helm_finds_no_fault_in_the_chart() {
    run(
        Command::new(tools::helm()).args(["lint", "--strict", "deploy/helm/usher"]),
        "",
    )
    .success();
}
