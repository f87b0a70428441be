//! The objects that `usher install` prints, and the generated files under `deploy/`.

use crate::support::{
    assert_mentions,
    objects::parse,
    process::{run, usher},
};
use serde_json::Value;
use std::{collections::BTreeMap, fs, process::Command};
use tempfile::TempDir;
use usher::api::Json;

pub type Objects = BTreeMap<String, Value>;

pub fn printed(command: &mut Command) -> Objects {
    let objects = parse(&run(command, "").success()).into_iter();
    let name = |it: &Value| format!("{} {}/{}", it["kind"].text(), it.namespace(), it.name());
    objects.map(|object| (name(&object), object)).collect()
}

pub fn installed(flags: &[&str]) -> Objects {
    printed(usher(&["install", "--dry-run"]).args(flags))
}

#[track_caller]
pub fn assert_same(actual: &Objects, expected: &Objects) {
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
fn a_file_of_values_is_read_as_people_save_it() {
    let with = |text: &str| run(&mut usher(&["install", "--dry-run", "--values=-"]), text);
    let clean = with("replicas: 3\nlogLevel: warn\n").success();
    for text in [
        "\u{feff}# mine\r\nreplicas: 3\r\nlogLevel: warn\r\n",
        "---\n---\nreplicas: 3\n---\nlogLevel: warn\n---\n",
        r#"{"replicas": 3, "logLevel": "warn"}"#,
    ] {
        assert_eq!(with(text).success(), clean);
    }
    assert_eq!(with("# nothing\n").success(), with("").success());
    assert_mentions(
        &with("replicas: 3\nconfig:\n  ingres: {}\n").err,
        &[":3: config.ingres", "did you mean ingress"],
    );
    assert_mentions(&with("- replicas\n").err, &[":1: values are a map"]);
    assert_mentions(
        &with("config: {ingress: {domainTemplate: '{{'}}").err,
        &["config.ingress: domainTemplate"],
    );
}

#[test]
fn the_charts_own_files_agree_with_the_installer() {
    let read = |name: &str| fs::read_to_string(format!("deploy/helm/usher/{name}")).unwrap();
    let about = parse(&read("Chart.yaml")).remove(0);
    assert_eq!(
        [&about["version"], &about["appVersion"]],
        [env!("CARGO_PKG_VERSION"); 2]
    );
    assert_same(
        &installed(&["--values=deploy/helm/usher/values.yaml"]),
        &installed(&[]),
    );
    let explained = parse(&read("values.yaml")).remove(0);
    let schema: Value = read("values.schema.json").parse().unwrap();
    for (key, _) in schema["properties"].entries() {
        assert!(
            explained.get(key).is_some() || ["enabled", "global"].contains(&key),
            "explain {key}"
        );
    }

    let fresh = TempDir::new().unwrap();
    run(usher(&["generate"]).arg(fresh.path()), "").success();
    for name in [
        "helm/usher/values.schema.json",
        "take-over/team-roles.yaml",
        "take-over/disruption-budgets.yaml",
    ] {
        let [made, stored] =
            [fresh.path(), "deploy".as_ref()].map(|root| fs::read(root.join(name)).unwrap());
        assert!(made == stored, "{name} is old; run `usher generate deploy`");
    }
}

#[test]
fn a_registry_reaches_every_stock_image_and_openshift_gets_no_user_ids() {
    let all = installed(&["--set=registry=mirror.test/ml,openShift=true,modelMesh=true"]);
    let objects = all
        .iter()
        .filter(|(name, _)| !name.starts_with("CustomResource"));
    let text = String::from_iter(objects.map(|(_, it)| it.to_string().replace(['\\', ' '], "")));
    let images = Vec::from_iter(text.split(r#""image":""#).skip(1));
    assert!(
        images.len() > 20
            && images
                .iter()
                .all(|rest| rest.starts_with("mirror.test/ml/"))
    );
    assert!(!text.contains("runAsUser") && !text.contains("uidModelcar"));
}

#[test]
fn a_crd_fits_a_plain_apply() {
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
    }
}

#[test]
fn no_tool_prunes_the_definitions_the_namespace_the_config_or_the_runtimes() {
    let kinds = [
        "CustomResourceDefinition ",
        "Namespace ",
        "ConfigMap kserve/inferenceservice-config",
        "ClusterServingRuntime ",
        "ClusterStorageContainer ",
        "ServingRuntime ",
    ];
    let mut all = installed(&["--modelmesh", "--watch-namespaces=team"]);
    all.extend(installed(&["--modelmesh"]));
    for kind in kinds {
        let mut kept = all
            .iter()
            .filter(|(name, _)| name.starts_with(kind))
            .peekable();
        assert!(kept.peek().is_some(), "{kind}");
        for (name, object) in kept {
            for (key, value) in [
                ("helm.sh/resource-policy", "keep"),
                (
                    "argocd.argoproj.io/sync-options",
                    "Prune=false,Delete=false",
                ),
                ("kustomize.toolkit.fluxcd.io/prune", "disabled"),
            ] {
                assert_eq!(object.annotation(key), Some(value), "{name}");
            }
        }
    }
}

/// The API server calls mutating hooks in the order of their registrations' names.
#[test]
fn the_pod_hook_comes_before_the_injectors_of_service_meshes() {
    let all = installed(&["--namespace=zoo"]);
    let mut hooks = all.values();
    let hooks = hooks.find(|it| it["kind"] == "MutatingWebhookConfiguration");
    for theirs in [
        "istio-revision-tag-default",
        "istio-sidecar-injector",
        "linkerd-proxy-injector-webhook-config",
    ] {
        assert!(hooks.unwrap().name() < theirs);
    }
}
