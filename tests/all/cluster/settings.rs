//! Tests that an install keeps its values when it is repeated, and reports or adapts to what it
//! finds in the cluster.

use crate::support::{
    assert_mentions,
    control_plane::{ADMIN_TOKEN, Cluster, path},
    manager::{CLUSTER_SCOPE, HOME, MUTATING_HOOKS, Manager},
    objects::{self, object, service},
    process::{free_port, usher},
    until,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use usher::api::{Json, Kind, keys};

impl Cluster {
    pub fn config(&self, section: &str) -> Value {
        let map = self.get(Kind::ConfigMap, HOME, keys::CONFIG_MAP).unwrap();
        map["data"][section].text().parse().unwrap()
    }

    /// Edits a section of the config under the field manager of `kubectl edit`, as a person would.
    pub fn edit_config(&self, name: &str, changes: &Value) {
        let mut section = self.config(name);
        section.extend_with(changes);
        let map = path(Kind::ConfigMap, HOME, keys::CONFIG_MAP) + "?fieldManager=kubectl-edit";
        self.merge(&map, &json!({"data": {name: section.to_string()}}));
    }

    pub fn add_default_class(&self, name: &str) {
        self.add_ingress_class(name);
        let marks = json!({"ingressclass.kubernetes.io/is-default-class": "true"});
        self.merge(
            &path(Kind::IngressClass, "", name),
            &json!({"metadata": {"annotations": marks}}),
        );
    }
}

#[test]
fn a_repeat_keeps_the_values_the_edits_and_the_tuning() {
    let cluster = Cluster::start();
    cluster.add_default_class("traefik");
    let install = |flags: &[&str]| {
        cluster
            .usher(&[&["install", "--wait=false"], flags].concat())
            .success()
    };
    let own = || cluster.get(Kind::Deployment, HOME, "usher").unwrap();
    install(&[
        "--image=example.com/usher:1",
        "--network-policy",
        "--set=logLevel=warn,config.ingress.ingressDomain=a.example",
    ]);
    assert_eq!(cluster.config("ingress")["ingressClassName"], "traefik");

    cluster.edit_config("ingress", &json!({"urlScheme": "https"}));
    cluster
        .kubectl(
            &["-n", HOME, "scale", "deployment/usher", "--replicas=5"],
            "",
        )
        .success();
    cluster
        .kubectl(
            &[
                "-n",
                HOME,
                "set",
                "resources",
                "deployment/usher",
                "--limits=memory=1Gi",
            ],
            "",
        )
        .success();
    let selector = json!({"matchExpressions": [{"key": "managedby", "operator": "DoesNotExist"}]});
    let mut hooks = cluster
        .get(Kind::MutatingWebhookConfiguration, "", MUTATING_HOOKS)
        .unwrap();
    hooks["webhooks"][1].set("namespaceSelector", selector);
    let enforced = path(Kind::MutatingWebhookConfiguration, "", MUTATING_HOOKS)
        + "?fieldManager=admissionsenforcer";
    cluster.merge(&enforced, &json!({"webhooks": hooks["webhooks"]}));

    install(&["--set=image.tag=2,config.ingress.disableIngressCreation=true"]);
    assert_mentions(
        &own()["spec"].to_string(),
        &[
            "example.com/usher:2",
            "level=warn",
            r#""replicas":5"#,
            "1Gi",
        ],
    );
    assert_mentions(
        &cluster.config("ingress").to_string(),
        &["a.example", "https", r#"Creation":true"#],
    );
    assert!(cluster.get(Kind::NetworkPolicy, HOME, "usher").is_some());

    install(&["--set=networkPolicy=false,config.ingress.ingressDomain=null"]);
    assert_mentions(
        &cluster.config("ingress").to_string(),
        &[r#""example.com""#, "https"],
    );
    assert_eq!(cluster.get(Kind::NetworkPolicy, HOME, "usher"), None);
    install(&["--reset-values"]);
    assert!(!own().to_string().contains("level=warn"));
    assert!(cluster.config("ingress")["disableIngressCreation"].is_null());
}

#[test]
fn a_missing_class_or_gateway_is_told() {
    let cluster = Cluster::start();
    cluster.define(Kind::HttpRoute);
    cluster.define(Kind::Gateway);
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&service("iris"));
    cluster.becomes_ready(Kind::InferenceService, "iris");
    let reports = |reason| cluster.reports(Kind::InferenceService, "iris", reason);

    cluster.edit_config("ingress", &json!({"ingressClassName": "nginx"}));
    assert_mentions(
        &reports("IngressClassNotFound"),
        &["nginx", "ingress.ingressClassName"],
    );
    assert!(cluster.verdict(Kind::InferenceService, "iris").is_true());
    let doctor = cluster.usher(&["doctor"]);
    assert_mentions(
        &doctor.out,
        &["FAIL  routes", "nginx", "IngressClass istio"],
    );
    cluster.add_ingress_class("nginx");
    reports("");

    cluster.edit_config("ingress", &json!({"enableGatewayApi": true}));
    assert_mentions(
        &reports("GatewayNotFound"),
        &["kserve/kserve-ingress-gateway"],
    );
    assert_mentions(
        &cluster.usher(&["doctor"]).out,
        &["kserve-ingress-gateway\" does not exist"],
    );
    let at_home = json!({"metadata": {"namespace": HOME}});
    cluster.apply(&object(Kind::Gateway, "kserve-ingress-gateway", at_home));
    reports("ParentStatusNotAvailable");
}

#[test]
fn a_stuck_upgrade_is_told_by_the_installer_and_by_doctor() {
    let cluster = Cluster::start();
    cluster.usher(&["install", "--wait=false"]).success();
    let own = cluster.get(Kind::Deployment, HOME, "usher").unwrap();
    let status = json!({"observedGeneration": 1, "replicas": 3, "updatedReplicas": 1, "readyReplicas": 2, "availableReplicas": 2});
    cluster.merge(
        &format!("{}/status", path(Kind::Deployment, HOME, "usher")),
        &json!({"status": status}),
    );
    let mut pod = objects::pod_of(&own);
    pod["metadata"]["namespace"] = HOME.into();
    cluster.apply(&pod);
    let waiting = json!({"waiting": {"reason": "ImagePullBackOff", "message": "no such image"}});
    let container = json!({"name": "manager", "image": "", "imageID": "", "ready": false, "restartCount": 0, "state": waiting});
    cluster.merge(
        &format!("{}/status", path(Kind::Pod, HOME, "usher")),
        &json!({"status": {"containerStatuses": [container]}}),
    );

    assert_mentions(
        &cluster.usher(&["doctor"]).out,
        &["FAIL  upgrade", "no such image"],
    );
    let late = cluster.usher(&["install", "--timeout=3s"]);
    assert_mentions(&late.out, &["waiting for usher's pods", "no such image"]);
    assert_mentions(&late.err, &["--timeout", "no such image"]);
}

#[test]
fn moved_by_kustomize_it_finds_its_registrations_and_names_its_service() {
    let cluster = Cluster::start();
    cluster.usher(&["install", "--wait=false"]).success();
    cluster.add_namespace("ml");
    let mut secret = object(Kind::Secret, "usher-certificates", json!({}));
    secret["metadata"]["namespace"] = "ml".into();
    cluster.apply(&secret);
    let mut serve = usher(&["serve", "--own-certificates"]);
    serve.env("KUBECONFIG", cluster.kubeconfig("admin", ADMIN_TOKEN));
    serve.envs([
        ("POD_NAMESPACE", "ml"),
        ("USHER_REGISTRATION", "usher.kserve"),
    ]);
    let _manager = Manager::spawn(serve, free_port(), cluster.directory.path());
    until("the CA to be published", || {
        let hooks = cluster
            .get(Kind::ValidatingWebhookConfiguration, "", "usher.kserve")
            .unwrap();
        hooks["webhooks"][0]["clientConfig"]["caBundle"].is_set()
    });
    let secret = cluster
        .get(Kind::Secret, "ml", "usher-certificates")
        .unwrap();
    assert_eq!(secret["data"]["hosts"], STANDARD.encode("usher.ml.svc"));
}
