//! Tests `serve --llm`, running with only the RBAC role of KServe's LLMInferenceService controller.

use crate::support::{
    assert_mentions,
    control_plane::{ADMIN_TOKEN, Cluster, TEAM, path, path_of},
    eventually,
    http::Http,
    llm::{KINDS, LEASE, Site, role, service, settings},
    manager::{CLUSTER_SCOPE, HOME},
    objects::{object, pod_of, templates},
    relay::{Fault, Hook, Proxy},
    tools, until,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use usher::api::{Json, Kind, Verdict};
use x509_parser::pem::parse_x509_pem;

const LLM: Kind = Kind::LlmService;

fn lease(holder: &str) -> Value {
    let spec = json!({"holderIdentity": holder, "leaseDurationSeconds": 3600});
    object(
        Kind::Lease,
        LEASE,
        json!({"metadata": {"namespace": HOME}, "spec": spec}),
    )
}

fn condition(cluster: &Cluster, name: &str, r#type: &str) -> Verdict {
    Verdict::find(&cluster.appears(LLM, name)["status"], r#type).unwrap_or_default()
}

#[test]
fn it_writes_only_under_that_controllers_lease_and_takes_no_other() {
    let site = Site::new(Cluster::start());
    let cluster = &site.cluster;
    cluster.apply(&lease("kserve"));
    let manager = site.serve(&["--leader-elect"]);
    let stored = cluster.apply(&service("chat", json!({})));
    assert_eq!(stored["spec"]["model"]["name"], "chat");
    until("a look at the role", || {
        manager.process.log().contains("does that alone")
    });
    assert!(cluster.list(Kind::Deployment, TEAM).is_empty());

    cluster.apply(&lease(""));
    cluster.becomes_ready(LLM, "chat");
    let leases = cluster.list(Kind::Lease, HOME);
    assert_eq!(Vec::from_iter(leases.iter().map(Json::name)), [LEASE]);
    until("an event", || {
        cluster.events("chat", "LLMInferenceServiceReady") == 1
    });
    for controller in ["\"llminferenceservice\"", "\"llminferenceserviceconfig\""] {
        assert!(manager.metric(&["controller_runtime_reconcile_total", controller]) > 0.0);
    }
    until("the preset to name its user", || {
        let preset = cluster
            .get(Kind::LlmConfig, HOME, "kserve-config-llm-template")
            .unwrap();
        preset["status"]["referencedBy"] == json!([{"name": "chat", "namespace": TEAM}])
            && Verdict::ready(&preset["status"]).is_true()
    });

    cluster.apply(&service("lost", json!({"baseRefs": [{"name": "absent"}]})));
    let message = cluster.reports(LLM, "lost", "ConfigNotFound");
    assert_mentions(&message, &["spec.baseRefs[0]", "absent"]);
    assert_eq!(
        condition(cluster, "lost", "PresetsCombined").reason,
        "ConfigNotFound"
    );
    until("a warning", || cluster.events("lost", "InternalError") == 1);
}

#[test]
fn without_the_flag_it_asks_for_none_of_it() {
    let cluster = Cluster::start();
    for kind in KINDS.into_iter().chain([Kind::LeaderWorkerSet]) {
        cluster.define(kind);
    }
    let proxy = Proxy::new(&cluster);
    let _manager = cluster.run_usher_through(&proxy.url(), CLUSTER_SCOPE);
    cluster.apply(&crate::support::objects::service("iris"));
    cluster.becomes_ready(Kind::InferenceService, "iris");
    let calls = proxy.calls().join("\n");
    for word in [
        "llminference",
        "leaderworkerset",
        "inference.networking",
        "resource.k8s.io",
    ] {
        assert!(!calls.contains(word), "{word} is in {calls}");
    }
}

#[test]
fn what_is_stored_in_the_old_version_is_rewritten_despite_failures() {
    let site = Site::bare(Cluster::start());
    let cluster = &site.cluster;
    site.define("v1alpha1");
    let old = "/apis/serving.kserve.io/v1alpha1/namespaces/team/llminferenceservices";
    let mut chat = service(
        "chat",
        json!({"model": {"uri": "hf://a/b", "criticality": "Critical"}}),
    );
    chat.set("apiVersion", "serving.kserve.io/v1alpha1");
    cluster.api.post(old, &chat).unwrap();
    site.define("v1alpha2");
    let stored = |kind: Kind| {
        let definition = cluster.get(Kind::Crd, "", &kind.resource());
        definition.unwrap()["status"]["storedVersions"].take()
    };

    let proxy = Proxy::new(cluster);
    proxy.fail(&["PATCH", "llminferenceservices/chat"], Fault::Status(500));
    let manager = site.spawn(
        &proxy.url(),
        &["--llm", "--storage-migration-poll-interval=1s"],
    );
    until("a failure", || {
        manager.process.log().contains("migration failed")
    });
    manager.wait_until_ready();
    assert_eq!(stored(LLM), json!(["v1alpha1", "v1alpha2"]));
    proxy.recover();
    until("the old version to be dropped", || {
        KINDS.map(stored) == [json!(["v1alpha2"]), json!(["v1alpha2"])]
    });
    assert_mentions(&cluster.api.get(old).1, &[r#""criticality":"Critical""#]);
    // Once the conversion hook is down, only an object stored as v1alpha2 can be read as v1alpha2.
    drop(manager);
    assert!(cluster.appears(LLM, "chat")["spec"]["model"]["criticality"].is_null());
}

#[test]
fn a_failing_call_a_lost_right_or_a_broken_config_stops_nothing_else() {
    let site = Site::new(Cluster::start());
    let cluster = &site.cluster;
    let proxy = Proxy::new(cluster);
    let manager = site.serve_through(&proxy.url(), &[]);
    proxy.fail(&["POST", "/deployments"], Fault::Status(500));
    cluster.apply(&service("chat", json!({})));
    assert_mentions(
        &cluster.reports(LLM, "chat", "ReconcileFailed"),
        &["chat-kserve"],
    );
    proxy.recover();
    cluster.becomes_ready(LLM, "chat");
    let before = templates(cluster);

    cluster.apply(&role(&["deployments"]));
    let mut count = 0;
    until("the right to be missed", || {
        count += 1;
        site.edit("chat", json!({"spec": {"replicas": count}}));
        cluster.verdict(LLM, "chat").reason == "Forbidden"
    });
    assert_mentions(&cluster.reports(LLM, "chat", "Forbidden"), &["deployments"]);
    assert_eq!(manager.readiness().0, 200);
    cluster.apply(&role(&[]));
    cluster.becomes_ready(LLM, "chat");

    let mut broken = settings("initializer:2");
    broken["data"]["ingress"] = "{".into();
    cluster.apply(&broken);
    until("the fault to be logged", || {
        manager.process.log().contains("ingress")
    });
    cluster.apply(&service("later", json!({})));
    cluster.becomes_ready(LLM, "later");
    assert_eq!(templates(cluster)["chat-kserve"], before["chat-kserve"]);
}

/// Returns the label and the bytes of the one PEM block in a file of the service's Secret.
fn block(cluster: &Cluster, file: &str) -> (String, Vec<u8>) {
    let secret = cluster.appears(Kind::Secret, "chat-kserve-self-signed-certs");
    let text = STANDARD.decode(secret["data"][file].text()).unwrap();
    let block = parse_x509_pem(&text).map(|it| (it.1.label, it.1.contents));
    block.unwrap_or_default()
}

#[test]
fn a_key_is_made_only_when_a_certificate_is_missing_short_of_a_name_or_due() {
    let site = Site::new(Cluster::start());
    let cluster = &site.cluster;
    let manager = site.serve(&[]);
    cluster.apply(&service("chat", json!({})));
    cluster.becomes_ready(LLM, "chat");
    let (label, mut key) = block(cluster, "tls.key");
    assert_eq!(label, "PRIVATE KEY");
    let algorithm = rcgen::KeyPair::try_from(&*key).unwrap().algorithm();
    assert_eq!(algorithm, &rcgen::PKCS_ECDSA_P256_SHA256);
    let certificate = block(cluster, "tls.crt").1;
    let parsed = x509_parser::parse_x509_certificate(&certificate).unwrap().1;
    assert!(parsed.validity().time_to_expiration().unwrap().whole_days() > 3650);

    let pod = cluster.apply(&pod_of(&cluster.appears(Kind::Deployment, "chat-kserve")));
    manager.comes_to_rest();
    assert_eq!(block(cluster, "tls.key").1, key);

    let secret = path(Kind::Secret, TEAM, "chat-kserve-self-signed-certs");
    let renewal = cluster.appears(Kind::Secret, "chat-kserve-self-signed-certs");
    let (renewal, _) = renewal["metadata"]["annotations"].entries().next().unwrap();
    let address = json!({"podIP": "10.1.2.3", "podIPs": [{"ip": "10.1.2.3"}]});
    for (path, patch) in [
        (path_of(&pod) + "/status", json!({"status": address})),
        (
            secret.clone(),
            json!({"metadata": {"annotations": {renewal: "2020-01-01T00:00:00Z"}}}),
        ),
        (
            secret,
            json!({"data": {"tls.crt": STANDARD.encode("spoiled")}}),
        ),
    ] {
        cluster.merge(&path, &patch);
        let another = || Some(block(cluster, "tls.key").1).filter(|new| *new != key);
        key = eventually(&format!("a new key after {patch}"), another);
    }
    assert!(
        block(cluster, "tls.crt")
            .1
            .windows(4)
            .any(|it| it == [10, 1, 2, 3])
    );
}

/// Returns a JSON Patch with the defaults that LeaderWorkerSet's own hook adds.
fn group_defaults(group: &Value) -> Value {
    let mut filled = group.clone();
    let spec = filled.at("spec");
    spec.set_default("replicas", 1);
    spec.set_default("networkConfig", json!({"subdomainPolicy": "Shared"}));
    let rolling = json!({"maxSurge": 0, "maxUnavailable": 1, "partition": 0});
    spec.at("rolloutStrategy")
        .set_default("rollingUpdateConfiguration", rolling);
    json!(json_patch::diff(group, &filled))
}

#[test]
fn children_settle_beside_a_defaulting_hook_and_go_with_their_service() {
    let site = Site::new(Cluster::start());
    let cluster = &site.cluster;
    cluster.define(Kind::LeaderWorkerSet);
    cluster.define(Kind::InferencePool);
    let probe = object(Kind::LeaderWorkerSet, "probe", json!({}));
    let _hook = Hook::register_for(cluster, &probe, group_defaults);
    let manager = site.serve(&[]);
    let spec = json!({
        "parallelism": {"data": 4, "dataLocal": 2},
        "worker": {"containers": [{"name": "main"}]},
        "router": {"scheduler": {}},
    });
    let wide = cluster.apply(&service("wide", spec));
    cluster.appears(Kind::InferencePool, "wide-inference-pool");
    manager.comes_to_rest();
    drop(manager);

    let proxy = Proxy::new(cluster);
    site.serve_through(&proxy.url(), &[]).comes_to_rest();
    let calls = proxy.calls();
    assert!(
        !calls
            .iter()
            .any(|it| it.starts_with("PUT") && it.contains("/namespaces/team/")),
        "{calls:#?}"
    );
    let group = cluster.appears(Kind::LeaderWorkerSet, "wide-kserve-mn");
    assert_eq!(group["spec"]["networkConfig"]["subdomainPolicy"], "Shared");

    // Kubernetes collects the children that have an owner. The ClusterRoleBinding cannot have one,
    // so usher deletes it.
    for kind in [
        Kind::Deployment,
        Kind::InferencePool,
        Kind::LeaderWorkerSet,
        Kind::Role,
        Kind::RoleBinding,
        Kind::Secret,
        Kind::Service,
        Kind::ServiceAccount,
    ] {
        let all = cluster.list(kind, TEAM);
        let is_owned =
            |it: &Value| it["metadata"]["ownerReferences"][0]["uid"] == wide["metadata"]["uid"];
        assert!(!all.is_empty() && all.iter().all(is_owned), "{kind}");
    }
    let _manager = site.serve(&[]);
    cluster.appears(Kind::ClusterRoleBinding, "team-wide-epp-auth-rb");
    cluster.delete(LLM, TEAM, "wide");
    cluster.disappears(LLM, "wide");
    assert_eq!(
        cluster.get(Kind::ClusterRoleBinding, "", "team-wide-epp-auth-rb"),
        None
    );
}

#[test]
fn a_cluster_before_1_34_keeps_the_pods_of_a_service_that_comes_to_claim_devices() {
    let site = Site::new(if tools::kubernetes_minor() < 34 {
        Cluster::start()
    } else {
        Cluster::start_with(&["--emulated-version=1.32"])
    });
    let cluster = &site.cluster;
    let _manager = site.serve(&[]);
    cluster.apply(&service("chat", json!({})));
    cluster.becomes_ready(LLM, "chat");
    let before = templates(cluster);
    let class = "serving.kserve.io/exp-dra-device-class";
    site.edit(
        "chat",
        json!({"metadata": {"annotations": {class: "gpu.example.com"}}}),
    );
    let message = cluster.reports(LLM, "chat", "APINotInstalled");
    assert_mentions(&message, &["ResourceClaimTemplate", "1.34"]);
    assert_eq!(templates(cluster), before);
}

#[test]
fn secure_metrics_are_only_for_those_whom_the_cluster_allows() {
    let site = Site::new(Cluster::start());
    let manager = site.serve(&["--metrics-secure", "--enable-http2=false"]);
    site.cluster
        .apply(&object(Kind::ServiceAccount, "curious", json!({})));
    let curious = site.token(TEAM, "curious");
    for (token, code) in [
        (None, 401),
        (Some("made-up"), 401),
        (Some(&*curious), 403),
        (Some(ADMIN_TOKEN), 200),
    ] {
        let metrics = Http::new(manager.metrics_port, Some(&site.authority), token);
        assert_eq!(metrics.get("/metrics").0, code);
    }
    assert!(!manager.process.log().contains(&curious));
}
