//! The files under `deploy/` install what `usher install` does.

use crate::support::{
    assert_mentions,
    objects::parse,
    process::{run, usher},
    tools,
};
use serde_json::{Value, json};
use std::{collections::BTreeMap, fs, path::Path, process::Command};
use tempfile::TempDir;
use usher::api::Json;

/// A component, and the value for it.
const SWITCHES: [(&str, &str); 6] = [
    ("modelmesh", "modelMesh"),
    ("cert-manager", "certManager"),
    ("kubeflow", "kubeflow"),
    ("monitoring", "monitoring"),
    ("network-policy", "networkPolicy"),
    ("openshift", "openShift"),
];

type Objects = BTreeMap<String, Value>;

fn printed(command: &mut Command) -> Objects {
    let objects = parse(&run(command, "").success()).into_iter();
    let name = |it: &Value| format!("{} {}/{}", it["kind"].text(), it.namespace(), it.name());
    objects.map(|object| (name(&object), object)).collect()
}

fn installed(flags: &[&str]) -> Objects {
    printed(usher(&["install", "--dry-run"]).args(flags))
}

#[track_caller]
fn assert_same(actual: &Objects, expected: &Objects) {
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

fn built(folder: &Path) -> Objects {
    printed(Command::new(tools::kustomize()).arg("build").arg(folder))
}

/// An overlay of the base, as a user would write it.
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

/// Leaves out what cannot be the same: Helm does not expand or choose the CRDs, and each CA is new.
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
    run(
        Command::new(tools::helm()).args(["lint", "--strict", "deploy/helm/usher"]),
        "",
    )
    .success();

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
