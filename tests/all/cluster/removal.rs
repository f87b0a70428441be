//! An uninstall, a purge and a takeover touch only what they were meant for.

use crate::support::{
    assert_mentions,
    control_plane::{ADMIN_TOKEN, Cluster, TEAM, path_of},
    llm,
    manager::{CLUSTER_SCOPE, HOME, NAMESPACE_SCOPE},
    objects::{self, service},
    process::{free_port, usher},
    until,
};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::{Value, json};
use std::{fs::File, io::Write};
use usher::api::{Json, Kind, keys};

const OTHER: &str = "other";
const BOTH: &[&str] = &["--watch-namespaces=team,other"];
const MANAGER: &str = "kserve-controller-manager";

/// Installs usher and removes its hooks again, since no manager runs to answer them.
fn install(cluster: &Cluster, flags: &[&str]) {
    cluster.add_namespace(OTHER);
    cluster.install(free_port(), flags);
    cluster.remove_hooks();
}

fn held_service(cluster: &Cluster, namespace: &str) -> Value {
    let mut held = service("iris");
    held.at("metadata")
        .extend_with(&json!({"namespace": namespace, "finalizers": [keys::SERVICE_FINALIZER]}));
    cluster.apply(&held)
}

fn current(cluster: &Cluster, object: &Value) -> Option<Value> {
    cluster.get(Kind::of(object).unwrap(), object.namespace(), object.name())
}

fn copy_of(original: &Value, namespace: &str, name: &str) -> Value {
    let mut copy = original.clone();
    copy.set(
        "metadata",
        json!({"namespace": namespace, "name": name, "labels": original["metadata"]["labels"]}),
    );
    copy
}

fn kserve(namespace: &str, image: &str) -> Value {
    objects::deployment(
        MANAGER,
        namespace,
        &json!({"name": "manager", "image": image}),
    )
}

#[test]
fn a_dropped_namespace_is_released_and_never_purged() {
    let cluster = Cluster::start();
    install(&cluster, BOTH);
    let ours = held_service(&cluster, TEAM);
    let theirs = held_service(&cluster, OTHER);
    install(&cluster, NAMESPACE_SCOPE);
    assert!(current(&cluster, &theirs).unwrap()["metadata"]["finalizers"].is_null());

    cluster.usher(&["uninstall"]).success();
    assert_mentions(
        &cluster.usher(&["uninstall", "--purge"]).success(),
        &["CRDs were kept", "other/kserve-mlserver is left"],
    );
    assert!(current(&cluster, &ours).is_none() && current(&cluster, &theirs).is_some());
    assert!(
        cluster.list(Kind::ServingRuntime, TEAM).is_empty()
            && !cluster.list(Kind::ServingRuntime, OTHER).is_empty()
    );
}

#[test]
fn a_purge_spares_what_an_earlier_install_served_and_what_another_manager_uses_now() {
    let cluster = Cluster::start();
    install(&cluster, CLUSTER_SCOPE);
    let ours = held_service(&cluster, TEAM);
    let theirs = held_service(&cluster, OTHER);
    cluster.usher(&["uninstall"]).success();
    install(&cluster, NAMESPACE_SCOPE);
    cluster.usher(&["uninstall"]).success();

    cluster.apply(&kserve(HOME, "kserve/kserve-controller:v0.20.0"));
    assert_mentions(
        &cluster.usher(&["uninstall", "--purge"]).success(),
        &["nothing is purged", MANAGER],
    );
    assert!(
        current(&cluster, &ours).is_some()
            && cluster
                .get(Kind::ConfigMap, HOME, keys::CONFIG_MAP)
                .is_some()
    );
    assert!(!cluster.list(Kind::ServingRuntime, TEAM).is_empty());

    cluster.delete(Kind::Deployment, HOME, MANAGER);
    cluster.usher(&["uninstall", "--purge"]).success();
    assert!(current(&cluster, &ours).is_none() && current(&cluster, &theirs).is_some());
    assert!(!cluster.list(Kind::ClusterServingRuntime, "").is_empty());
}

#[test]
fn a_copy_is_validated_like_any_other_and_outlives_a_purge() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    let mut runtime = copy_of(
        &cluster.list(Kind::ClusterServingRuntime, "").pop().unwrap(),
        "",
        "mine",
    );
    runtime["spec"].unset("supportedModelFormats");
    let mut faulty = runtime.clone();
    faulty["spec"]["containers"][0]["env"] = json!([{"name": "PYTHONPATH"}]);
    assert_mentions(&cluster.try_create(&faulty).unwrap_err(), &["PYTHONPATH"]);

    let config = cluster
        .get(Kind::ConfigMap, HOME, keys::CONFIG_MAP)
        .unwrap();
    let copies = [
        runtime,
        copy_of(&config, TEAM, keys::CONFIG_MAP),
        copy_of(&config, HOME, "backup"),
    ];
    copies.iter().for_each(|copy| drop(cluster.apply(copy)));
    drop(manager);
    assert_mentions(
        &cluster.usher(&["uninstall", "--purge"]).success(),
        &["kserve/backup is left", "CRDs were kept"],
    );
    assert!(copies.iter().all(|copy| current(&cluster, copy).is_some()));
    assert_eq!(
        (
            cluster.list(Kind::ClusterServingRuntime, "").len(),
            current(&cluster, &config)
        ),
        (1, None)
    );
}

#[test]
fn without_a_record_only_the_roles_are_believed() {
    let cluster = Cluster::start();
    let forget = || cluster.delete(Kind::ConfigMap, HOME, "usher-install");
    install(&cluster, BOTH);
    install(&cluster, NAMESPACE_SCOPE);
    let ours = held_service(&cluster, TEAM);
    let theirs = held_service(&cluster, OTHER);
    forget();
    let preview = cluster
        .usher(&["uninstall", "--purge", "--dry-run"])
        .success();
    assert_mentions(
        &preview,
        &[
            "has no record",
            "InferenceService team/iris would be deleted",
            "other/kserve-mlserver is left",
        ],
    );
    assert!(
        !preview.contains("other/iris would")
            && cluster.get(Kind::ServiceAccount, HOME, "usher").is_some()
    );

    cluster.usher(&["uninstall"]).success();
    assert!(cluster.list(Kind::Role, TEAM).is_empty());
    forget();
    assert_mentions(
        &cluster.usher(&["uninstall", "--purge"]).success(),
        &["nothing is purged", "inferenceservice-config is left"],
    );
    assert!(current(&cluster, &ours).is_some() && current(&cluster, &theirs).is_some());
}

#[test]
fn on_a_terminal_a_purge_lists_and_asks() {
    let cluster = Cluster::start();
    install(&cluster, CLUSTER_SCOPE);
    let purge = |flags: &[&str], typed: &str| {
        let keyboard = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&keyboard)
            .and_then(|()| unlockpt(&keyboard))
            .unwrap();
        let terminal =
            File::open(ptsname(&keyboard, Vec::new()).unwrap().to_str().unwrap()).unwrap();
        let mut keyboard = File::from(keyboard);
        keyboard.write_all(typed.as_bytes()).unwrap();
        let mut command = usher(&[&["uninstall", "--purge"], flags].concat());
        let output = command
            .env("KUBECONFIG", cluster.kubeconfig("admin", ADMIN_TOKEN))
            .stdin(terminal)
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let iris = held_service(&cluster, TEAM);
    let (done, asked) = purge(&[], "\n");
    assert_mentions(
        &asked,
        &[
            "InferenceService team/iris would be deleted",
            "[y/N]",
            "nothing was changed",
        ],
    );
    assert!(!done && current(&cluster, &iris).is_some());

    assert!(purge(&[], "y\n").0);
    until("the CRDs to go", || cluster.list(Kind::Crd, "").is_empty());
    assert!(cluster.list(Kind::ConfigMap, HOME).is_empty());
    install(&cluster, CLUSTER_SCOPE);
    assert_eq!(purge(&["--yes"], "n\n"), (true, String::new()));
}

#[test]
fn a_takeover_keeps_to_the_named_namespace_and_undoes_no_upgrade() {
    let cluster = Cluster::start();
    let [namesake, meant] = ["a-team", "ml"].map(|namespace| {
        cluster.add_namespace(namespace);
        cluster.apply(&kserve(namespace, "kserve/kserve-controller:v0.20.0"))
    });
    let take = |flags: &[&str]| {
        cluster.usher(
            &[
                &["install", "--take-over", "--wait=false", "--image=usher:1"],
                flags,
            ]
            .concat(),
        )
    };
    assert_mentions(&take(&[]).err, &["a-team and ml", "--namespace"]);
    assert_mentions(
        &take(&["--namespace=team"]).err,
        &["not in the namespace team"],
    );
    take(&["--namespace=ml"]).success();
    assert_eq!(current(&cluster, &namesake), Some(namesake));
    assert_mentions(
        &cluster.usher(&["uninstall", "--dry-run"]).success(),
        &["ml/kserve-controller-manager would run kserve/"],
    );

    let upgraded = cluster.merge(
        &path_of(&meant),
        &json!({"spec": kserve("ml", "mirror.test/kserve-manager:v0.21.0")["spec"]}),
    );
    assert_mentions(&cluster.usher(&["uninstall"]).success(), &["left as it is"]);
    assert_eq!(current(&cluster, &meant), Some(upgraded));
}

/// No garbage collector runs in the test cluster, which simulates a garbage collector that lags.
#[test]
fn a_purge_leaves_no_child_of_a_kind_that_is_gone() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&service("iris"));
    cluster.becomes_ready(Kind::InferenceService, "iris");
    let container = json!({"name": "web", "image": "web"});
    cluster.apply(&objects::deployment("web", TEAM, &container));
    drop(manager);
    cluster.usher(&["uninstall", "--purge"]).success();
    let kinds = [Kind::Deployment, Kind::Service, Kind::Hpa, Kind::Ingress];
    let left = kinds.into_iter().flat_map(|kind| cluster.list(kind, TEAM));
    assert_eq!(Vec::from_iter(left.map(|it| it.name().to_owned())), ["web"]);
}

#[test]
fn a_purge_spares_the_config_of_kserves_llm_controller_and_takes_cert_managers_secrets() {
    let cluster = Cluster::start();
    install(&cluster, CLUSTER_SCOPE);
    let container = json!({"name": "manager", "image": "kserve/llmisvc-controller:v0.20.0"});
    cluster.apply(&objects::deployment(llm::CONTROLLER, HOME, &container));
    let secret = |name, certificate| {
        let secret = objects::in_namespace(objects::object(Kind::Secret, name, json!({})), HOME);
        cluster.apply(&objects::annotated(
            secret,
            "cert-manager.io/certificate-name",
            certificate,
        ))
    };
    let issued = secret("usher-issued-certificate", "usher");
    let namesake = secret("usher-ca", "somebody-elses");
    let said = cluster.usher(&["uninstall", "--purge"]).success();
    assert_mentions(&said, &["inferenceservice-config is left", llm::CONTROLLER]);
    assert!(
        cluster
            .get(Kind::ConfigMap, HOME, keys::CONFIG_MAP)
            .is_some()
    );
    assert!(current(&cluster, &issued).is_none() && current(&cluster, &namesake).is_some());
}

#[test]
fn the_uninstall_job_does_nothing_while_a_manager_is_registered() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    let iris = held_service(&cluster, TEAM);
    drop(manager);
    let is_held = || current(&cluster, &iris).unwrap()["metadata"]["finalizers"].is_set();
    let said = cluster.usher(&["release-finalizers"]).success();
    assert!(said.contains("a manager is registered") && is_held());
    cluster.remove_hooks();
    cluster.usher(&["release-finalizers"]).success();
    assert!(!is_held());
}
