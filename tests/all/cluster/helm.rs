//! The chart's life in a cluster, under both versions of Helm.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path, path_of},
    manager::{HOME, MUTATING_HOOKS, NAMESPACE_SCOPE},
    objects::{object, service},
    process::{Output, free_port},
    tools,
};
use serde_json::{Value, json};
use std::{fs, path::Path, process::Command};
use usher::api::{Json, Kind, keys};

const CHART: &str = "deploy/helm/usher";

pub fn helm(cluster: &Cluster, program: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(program);
    command.args(arguments).args(["--namespace", HOME]);
    command.env("HELM_CACHE_HOME", cluster.directory.path().join("helm"));
    cluster.as_admin(command, "")
}

/// Writes the first release's chart and returns its folder. The chart lacks its workload and its
/// hooks, which no pod would answer here.
fn first_chart(cluster: &Cluster) -> String {
    let folder = cluster.directory.path().join("first");
    let about = "{apiVersion: v2, name: usher, version: 0.1.0}";
    fs::create_dir_all(folder.join("templates")).unwrap();
    fs::write(folder.join("Chart.yaml"), about).unwrap();
    fs::write(
        folder.join("values.yaml"),
        "{image: 'usher:0.1.0', defaultMode: Standard}",
    )
    .unwrap();
    let mut stock = String::new();
    for line in fs::read_to_string("tests/fixtures/format-1.jsonl")
        .unwrap()
        .lines()
    {
        let mut object: Value = line.parse().unwrap();
        let is_single_model =
            object["kind"] == "ClusterServingRuntime" && object["spec"]["multiModel"].is_null();
        if is_single_model || object.name() == keys::CONFIG_MAP {
            object.at("metadata").unset("managedFields");
            object.at("metadata").unset("uid");
            stock += &format!("---\n{object}\n");
        }
    }
    fs::write(folder.join("stock"), stock).unwrap();
    fs::write(
        folder.join("templates/all.yaml"),
        r#"{{ .Files.Get "stock" }}"#,
    )
    .unwrap();
    folder.display().to_string()
}

/// Starts a cluster with the first release installed, an edited config, an edited runtime, and a
/// runtime that is in use.
fn lived_in(program: &Path) -> Cluster {
    let cluster = Cluster::start();
    cluster
        .kubectl(&["apply", "-k", "deploy/kustomize/crds"], "")
        .success();
    cluster.wait_for_definitions();
    let helm = |arguments: &[&str]| helm(&cluster, program, arguments).success();
    helm(&[
        "install",
        "usher",
        &first_chart(&cluster),
        "--create-namespace",
    ]);
    cluster.edit_config("ingress", &json!({"ingressClassName": "traefik"}));
    cluster.edit_config("deploy", &json!({"defaultDeploymentMode": "Knative"}));
    let runtime = |name| path(Kind::ClusterServingRuntime, "", name);
    cluster.merge(
        &runtime("kserve-xgbserver"),
        &json!({"spec": {"disabled": true}}),
    );
    let mut iris = service("iris");
    iris["metadata"].set("finalizers", [keys::SERVICE_FINALIZER]);
    cluster.apply(&iris);
    let status = json!({"status": {"clusterServingRuntimeName": "kserve-sklearnserver"}});
    cluster.merge(
        &format!("{}/status", path(Kind::InferenceService, TEAM, "iris")),
        &status,
    );
    cluster
}

fn upgrades_and_uninstalls(program: &Path) {
    let cluster = lived_in(program);
    let helm = |arguments: &[&str]| helm(&cluster, program, arguments).success();
    let spec = |name| cluster.get(Kind::ClusterServingRuntime, "", name).unwrap()["spec"].take();
    let data = || {
        cluster
            .get(Kind::ConfigMap, HOME, keys::CONFIG_MAP)
            .unwrap()["data"]
            .take()
    };
    let before = (
        data(),
        spec("kserve-xgbserver"),
        spec("kserve-sklearnserver"),
    );

    // No pod would answer the runtimes' hook here.
    let upgrade = |flags: &[&str]| {
        let chart = without_hooks(&cluster);
        helm(&[&["upgrade", "usher", &chart], flags].concat())
    };
    upgrade(&["--reuse-values", "--set=image=usher:2"]);
    assert_eq!(
        (
            data(),
            spec("kserve-xgbserver"),
            spec("kserve-sklearnserver")
        ),
        before
    );

    let notes =
        upgrade(&["--set=registry=mirror.test,config.security.autoMountServiceAccountToken=false"]);
    assert_mentions(
        &notes,
        &["kserve-sklearnserver, kserve-xgbserver", "updateRuntimes"],
    );
    assert_eq!(spec("kserve-sklearnserver"), before.2);
    assert_mentions(&spec("kserve-pmmlserver").to_string(), &["mirror.test/"]);
    assert_eq!(
        cluster.config("security")["autoMountServiceAccountToken"],
        false
    );
    upgrade(&["--set=registry=mirror.test,updateRuntimes=true"]);
    assert_mentions(&spec("kserve-sklearnserver").to_string(), &["mirror.test/"]);
    assert_eq!(
        cluster.config("security")["autoMountServiceAccountToken"],
        true
    );
    assert_eq!(cluster.config("ingress")["ingressClassName"], "traefik");
    assert_eq!(cluster.config("deploy")["defaultDeploymentMode"], "Knative");

    helm(&["uninstall", "usher", "--no-hooks"]);
    assert!(data().is_set() && spec("kserve-sklearnserver").is_set());
    cluster.usher(&["uninstall"]).success();
    cluster.delete(Kind::InferenceService, TEAM, "iris");
    cluster.disappears(Kind::InferenceService, "iris");
}

/// Makes a copy of the chart that registers no hook, and returns its folder.
pub fn without_hooks(cluster: &Cluster) -> String {
    let copy = cluster.directory.path().join("usher");
    let mut command = Command::new("cp");
    command.args(["-R", CHART]).arg(cluster.directory.path());
    assert!(command.status().unwrap().success());
    fs::remove_file(copy.join("templates/webhooks.yaml")).unwrap();
    copy.display().to_string()
}

#[test]
fn helm_3_keeps_edits_and_what_is_in_use() {
    upgrades_and_uninstalls(&tools::helm_3());
}

#[test]
fn helm_4_keeps_edits_and_what_is_in_use() {
    upgrades_and_uninstalls(&tools::helm());
}

#[test]
fn in_namespace_scope_usher_signs_with_the_charts_ca_which_an_upgrade_keeps() {
    let cluster = Cluster::start();
    cluster.add_default_class("traefik");
    let install = || {
        let arguments = [
            "upgrade",
            "--install",
            "usher",
            CHART,
            "--create-namespace",
            "--set=watchNamespaces={team}",
        ];
        helm(&cluster, &tools::helm(), &arguments).success()
    };
    assert_mentions(&install(), &["--set config.ingress.ingressDomain="]);
    assert_eq!(cluster.config("ingress")["ingressClassName"], "traefik");
    let placeholders = json!(["example.com", "traefik"]);
    assert_eq!(cluster.config("ingress")["placeholders"], placeholders);
    cluster
        .serve(free_port(), NAMESPACE_SCOPE)
        .wait_until_ready();
    let secret = || {
        cluster
            .get(Kind::Secret, HOME, "usher-certificates")
            .unwrap()["data"]
            .take()
    };
    let before = secret();
    assert!(before["tls.crt"].is_set());
    install();
    let hooks = cluster
        .get(Kind::MutatingWebhookConfiguration, "", MUTATING_HOOKS)
        .unwrap();
    assert_eq!(
        hooks["webhooks"][0]["clientConfig"]["caBundle"],
        before["ca.crt"]
    );
    assert_eq!(secret(), before);
}

#[test]
fn an_upgrade_renames_the_registration_with_its_ca() {
    for program in [tools::helm_3(), tools::helm()] {
        let cluster = Cluster::start();
        let helm = |arguments: &[&str]| helm(&cluster, &program, arguments).success();
        let former = cluster.directory.path().join("former");
        let hook = json!({
            "name": "pods.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": "https://127.0.0.1:1"},
        });
        let mut hooks = object(
            Kind::MutatingWebhookConfiguration,
            "usher.kserve",
            json!({"webhooks": [hook]}),
        );
        fs::create_dir_all(former.join("templates")).unwrap();
        fs::write(
            former.join("Chart.yaml"),
            "{apiVersion: v2, name: usher, version: 0.1.0}",
        )
        .unwrap();
        fs::write(former.join("templates/hooks.yaml"), hooks.to_string()).unwrap();
        helm(&[
            "install",
            "usher",
            former.to_str().unwrap(),
            "--create-namespace",
        ]);
        // The running manager publishes its CA.
        hooks["webhooks"][0]["clientConfig"].set("caBundle", "Y2E=");
        cluster.merge(&path_of(&hooks), &hooks);
        cluster
            .kubectl(&["apply", "-k", "deploy/kustomize/crds"], "")
            .success();
        cluster.wait_for_definitions();

        helm(&["upgrade", "usher", CHART]);
        let all = cluster.list(Kind::MutatingWebhookConfiguration, "");
        assert_eq!(Vec::from_iter(all.iter().map(Json::name)), [MUTATING_HOOKS]);
        for hook in all[0]["webhooks"].items() {
            assert_eq!(hook["clientConfig"]["caBundle"], "Y2E=");
        }
    }
}
