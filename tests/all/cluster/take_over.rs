//! Taking over from KServe's manager: the preflight, the wait, and what is held.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path, path_of},
    manager::{CLUSTER_SCOPE, HOME, Manager},
    objects::{self, graph, object, service, templates},
    process::Output,
    until,
};
use serde_json::{Value, json};
use usher::api::{Json, Kind, Verdict};

const MANAGER: &str = "kserve-controller-manager";

#[test]
fn a_takeover_changes_only_the_image_and_can_be_undone() {
    let cluster = Cluster::start();
    cluster.add_namespace(HOME);
    let container = json!({
        "name": "manager",
        "image": "kserve/kserve-controller:v0.20.0",
        "args": ["--leader-elect"],
    });
    let mut theirs = cluster
        .apply_as(
            "helm",
            &objects::deployment("kserve-controller-manager", HOME, &container),
        )
        .unwrap();
    let current = || {
        cluster
            .get(Kind::Deployment, HOME, "kserve-controller-manager")
            .unwrap()
    };
    let stopped = cluster.usher(&["install"]);
    assert!(
        stopped.code == 1 && stopped.err.contains("--take-over"),
        "{stopped:?}"
    );

    let before = theirs["spec"].clone();
    for image in ["usher:1", "usher:2"] {
        cluster
            .usher(&["install", "--take-over", "--wait=false", "--image", image])
            .success();
        theirs["spec"]["template"]["spec"]["containers"][0]["image"] = image.into();
        assert_eq!(current()["spec"], theirs["spec"]);
    }
    assert!(cluster.list(Kind::Crd, "").is_empty());
    cluster.usher(&["uninstall", "--namespace=other"]).success();
    assert_eq!(current()["spec"], theirs["spec"]);
    cluster.usher(&["uninstall"]).success();
    assert!(current()["spec"] == before && current()["metadata"]["annotations"].is_null());

    cluster
        .usher(&["install", "--take-over", "--wait=false", "--image=usher:1"])
        .success();
    let upgraded = json!({"name": "manager", "image": "kserve/kserve-controller:v0.21.0"});
    let upgraded = cluster
        .apply_as(
            "helm",
            &objects::deployment("kserve-controller-manager", HOME, &upgraded),
        )
        .unwrap();
    cluster.usher(&["uninstall"]).success();
    assert_eq!(current()["spec"], upgraded["spec"]);
}

fn add_kserve(cluster: &Cluster, image: &str) {
    let container = json!({"name": "manager", "image": image, "args": ["--leader-elect"]});
    cluster.apply(&objects::deployment(MANAGER, HOME, &container));
}

fn image(cluster: &Cluster) -> Value {
    let mut manager = cluster.get(Kind::Deployment, HOME, MANAGER).unwrap();
    manager["spec"]["template"]["spec"]["containers"][0]["image"].take()
}

fn take_over(cluster: &Cluster, flags: &[&str]) -> Output {
    cluster.usher(&[&["install", "--take-over", "--image=usher:1"], flags].concat())
}

/// Runs some parents, stops usher, and rewrites everything as a release of KServe that renders in
/// another way would. Returns the port of the hooks.
fn leave_to_kserve(cluster: &Cluster, parents: &[Value]) -> u16 {
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    for parent in parents {
        cluster.apply(parent);
    }
    for parent in parents {
        cluster.becomes_ready(Kind::of(parent).unwrap(), parent.name());
    }
    let port = manager.port;
    drop(manager);
    let as_kserve =
        |path: String, patch: Value| cluster.merge(&(path + "?fieldManager=manager"), &patch);
    for deployment in cluster.list(Kind::Deployment, TEAM) {
        let template = json!({"metadata": {"name": "older", "labels": {"release": "older"}}});
        as_kserve(
            path_of(&deployment),
            json!({"spec": {"template": template}}),
        );
    }
    for parent in parents {
        let status = json!({"status": {"observedGeneration": 7}});
        as_kserve(format!("{}/status", path_of(parent)), status);
    }
    cluster.roll_out(TEAM);
    port
}

fn serve(cluster: &Cluster, port: u16) -> Manager {
    let manager = cluster.serve(port, &["--leader-elect"]);
    cluster.wait_for_hooks();
    manager.comes_to_rest();
    manager
}

#[test]
fn anothers_templates_are_held_shown_and_released_one_by_one() {
    let cluster = Cluster::start();
    let port = leave_to_kserve(&cluster, &[service("iris"), graph("chain", "iris")]);
    let before = templates(&cluster);
    let held = cluster.usher(&["diff"]);
    assert_mentions(
        &held.err,
        &[
            "Deployment team/iris-predictor is held",
            "team/chain is held",
        ],
    );
    assert_eq!(held.code, 0);

    serve(&cluster, port).process.terminate();
    let manager = serve(&cluster, port);
    let iris = path(Kind::InferenceService, TEAM, "iris");
    cluster.merge(&iris, &json!({"spec": {"predictor": {"maxReplicas": 6}}}));
    until("the new maximum", || {
        cluster.appears(Kind::Hpa, "iris-predictor")["spec"]["maxReplicas"] == 6
    });
    manager.comes_to_rest();
    assert_eq!(templates(&cluster), before);
    cluster.admit_scraper();
    assert_eq!(
        manager.scraped(&["usher_templates_held{namespace=\"team\"}"]),
        2.0
    );
    assert_mentions(
        &cluster.usher(&["status"]).success(),
        &["iris-predictor", "Held: 2"],
    );
    let status = cluster.appears(Kind::InferenceService, "iris")["status"].take();
    let held = Verdict::find(&status, "TemplateHeld").unwrap();
    assert_eq!(held.reason, "MadeByAnotherVersion");
    assert_mentions(
        &cluster.usher(&["diff", "--released"]).out,
        &["-        release: older"],
    );

    cluster.merge(
        &iris,
        &json!({"metadata": {"annotations": {"released": "1"}}}),
    );
    until("one release", || {
        manager.metric(&["usher_templates_held"]) == 1.0
    });
    let after = templates(&cluster);
    assert!(after["iris-predictor"][1]["metadata"]["labels"]["release"].is_null());
    assert_eq!(after["chain"], before["chain"]);
}

#[test]
fn the_restarts_that_follow_a_takeover_are_paced() {
    const MODELS: usize = 30;
    let cluster = Cluster::start();
    let all = Vec::from_iter((0..MODELS).map(|number| service(&format!("model-{number}"))));
    let port = leave_to_kserve(&cluster, &all);
    let stuck = json!({"type": "Progressing", "status": "False", "message": "too slow"});
    for deployment in cluster.list(Kind::Deployment, TEAM) {
        let status = json!({"status": {"availableReplicas": 0, "conditions": [stuck]}});
        cluster.merge(&format!("{}/status", path_of(&deployment)), &status);
    }
    let manager = cluster.serve(port, CLUSTER_SCOPE);
    until("the broken templates to be replaced", || {
        !format!("{:?}", templates(&cluster)).contains("older")
    });
    assert!(manager.metric(&["controller_runtime_reconcile_total", "requeue_after"]) > 0.0);
}

#[test]
fn the_preflight_stops_before_any_write() {
    let cluster = Cluster::start();
    let port = leave_to_kserve(&cluster, &[service("iris")]);
    add_kserve(&cluster, "kserve/kserve-controller:v0.16.0");
    let clean = take_over(&cluster, &["--dry-run"]).success();
    assert_mentions(
        &clean,
        &[
            "KServe v0.16",
            "0 objects would change, and 1 pod template would be held",
        ],
    );

    add_kserve(&cluster, "kserve/kserve-controller:v0.15.2");
    let hook = |name: &str, url: String| {
        json!({
            "name": name,
            "clientConfig": {"url": url},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
        })
    };
    let hooks = [
        hook(
            "fork.example.com",
            format!("https://127.0.0.1:{port}/validate-fork"),
        ),
        hook(
            "apart.example.com",
            "https://127.0.0.1:1/validate-apart".into(),
        ),
    ];
    cluster.apply(&object(
        Kind::ValidatingWebhookConfiguration,
        "more",
        json!({"webhooks": hooks}),
    ));
    let mut stale = cluster.appears(Kind::Hpa, "iris-predictor");
    stale["metadata"] = json!({
        "name": "stale",
        "namespace": TEAM,
        "labels": stale["metadata"]["labels"],
        "ownerReferences": stale["metadata"]["ownerReferences"],
    });
    cluster.apply(&stale);
    let stuck = json!({"type": "Progressing", "status": "False", "message": "too slow"});
    cluster.merge(
        &format!("{}/status", path(Kind::Deployment, TEAM, "iris-predictor")),
        &json!({"status": {"availableReplicas": 0, "conditions": [stuck]}}),
    );

    let stopped = take_over(&cluster, &["--wait=false"]);
    assert_mentions(
        &stopped.err,
        &[
            "no way back",
            "/validate-fork",
            "team/iris-predictor would restart",
            "team/stale would be deleted",
            "--force",
        ],
    );
    assert!(stopped.code == 1 && !stopped.err.contains("apart"));
    assert_eq!(image(&cluster), "kserve/kserve-controller:v0.15.2");
    take_over(&cluster, &["--wait=false", "--force"]).success();
    assert_eq!(image(&cluster), "usher:1");
}

#[test]
fn the_old_image_comes_back_unless_usher_leads_and_answers() {
    let cluster = Cluster::start();
    let port = leave_to_kserve(&cluster, &[service("iris")]);
    add_kserve(&cluster, "mirror.test/manager:2.21");
    let late = take_over(&cluster, &["--timeout=2s"]);
    assert_mentions(&late.out, &["v0.16 or later, by its CRD"]);
    assert_mentions(&late.err, &["was put back", "usher to lead"]);
    let manager = cluster.get(Kind::Deployment, HOME, MANAGER).unwrap();
    assert!(late.code == 1 && manager["metadata"]["annotations"].is_null());
    assert_eq!(image(&cluster), "mirror.test/manager:2.21");

    let _manager = serve(&cluster, port);
    assert_mentions(
        &take_over(&cluster, &[]).success(),
        &["usher has taken over"],
    );
    let version = concat!("is usher ", env!("CARGO_PKG_VERSION"));
    assert_mentions(
        &cluster.usher(&["doctor"]).out,
        &["image       usher:1", version],
    );
}

#[test]
fn a_field_of_a_later_release_draws_a_warning() {
    let cluster = Cluster::start();
    cluster.define(Kind::InferenceService);
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let mut traced = service("iris");
    traced["spec"].set("tracing", json!({"sampler": "always_on"}));
    let applied = cluster.kubectl(&["apply", "-f", "-"], &traced.to_string());
    assert_mentions(
        &applied.err,
        &["Warning: spec.tracing", "does not act on it"],
    );
    cluster.becomes_ready(Kind::InferenceService, "iris");
    assert_eq!(cluster.events("iris", "UnknownField"), 1);
    assert_mentions(&cluster.usher(&["diff"]).err, &["team/iris: spec.tracing"]);
}

#[test]
fn going_back_names_what_is_lost_and_stops_for_tls() {
    let cluster = Cluster::start();
    let safe = objects::annotated(service("safe"), "kserve-usher/tls-secret", "own");
    let large = objects::annotated(
        service("large"),
        "storage.kserve.io/initializer-cpu-limit",
        "2",
    );
    leave_to_kserve(&cluster, &[safe, large, service("plain")]);
    add_kserve(&cluster, "kserve/kserve-controller:v0.20.0");
    take_over(&cluster, &["--wait=false", "--force"]).success();

    let stopped = cluster.usher(&["uninstall"]);
    assert!(
        stopped.code == 1 && !stopped.out.contains("plain"),
        "{stopped:?}"
    );
    assert_mentions(
        &stopped.out,
        &["team/safe loses kserve-usher/tls-secret", "team/large"],
    );
    assert_mentions(&stopped.err, &["--force"]);
    assert_eq!(image(&cluster), "usher:1");
    assert_mentions(
        &cluster.usher(&["uninstall", "--force"]).success(),
        &["team/safe"],
    );
    assert_eq!(image(&cluster), "kserve/kserve-controller:v0.20.0");
}

#[test]
fn a_behavior_that_kserve_ignored_waits_for_an_edit() {
    let cluster = Cluster::start();
    let mut iris = service("iris");
    let behavior = json!({"scaleDown": {"stabilizationWindowSeconds": 900}});
    iris["spec"]["predictor"]["autoScaling"] = json!({"behavior": behavior});
    let port = leave_to_kserve(&cluster, &[iris]);
    let scaler = path(Kind::Hpa, TEAM, "iris-predictor");
    let ignored =
        json!({"spec": {"behavior": {"scaleDown": {"stabilizationWindowSeconds": null}}}});
    cluster.merge(&(scaler + "?fieldManager=manager"), &ignored);
    let window = || {
        let mut scaler = cluster.appears(Kind::Hpa, "iris-predictor");
        scaler["spec"]["behavior"]["scaleDown"]["stabilizationWindowSeconds"].take()
    };
    let is_told = || {
        cluster
            .appears(Kind::InferenceService, "iris")
            .to_string()
            .contains("BehaviorHeld")
    };

    serve(&cluster, port).process.terminate();
    let _manager = serve(&cluster, port);
    assert!(window().is_null() && is_told());
    let edit = json!({"spec": {"predictor": {"maxReplicas": 5}}});
    cluster.merge(&path(Kind::InferenceService, TEAM, "iris"), &edit);
    until("the behavior", || window() == 900 && !is_told());
}
