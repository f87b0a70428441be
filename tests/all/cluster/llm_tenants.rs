//! Tests that an LLMInferenceService gets no rights that the user who wrote it lacks, and no path
//! or model name that another LLMInferenceService had first.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path_of},
    llm::{Site, service},
    manager::HOME,
    objects::{annotated, in_namespace, object},
    process::Output,
    until,
};
use serde_json::{Value, json};
use usher::api::{
    Json,
    Kind::{self, HttpRoute, LlmConfig, LlmService},
    keys,
};

/// Adds a Gateway with an address, whose listener takes routes from its own namespace alone.
fn add_gateway(cluster: &Cluster, namespace: &str, name: &str, host: &str) {
    let listener = json!({"name": "http", "port": 80, "protocol": "HTTP", "hostname": host});
    let body = json!({"spec": {"gatewayClassName": "shared", "listeners": [listener]}});
    let gateway = cluster.apply(&in_namespace(object(Kind::Gateway, name, body), namespace));
    let status = json!({"status": {"addresses": [{"value": "192.0.2.7"}]}});
    cluster.merge(&format!("{}/status", path_of(&gateway)), &status);
}

/// Starts a cluster with a Gateway and the user `tenant`, who may write KServe's kinds in the
/// team's namespace and nothing else.
fn site() -> Site {
    let cluster = Cluster::start();
    for kind in [HttpRoute, Kind::Gateway, Kind::InferencePool] {
        cluster.define(kind);
    }
    let site = Site::new(cluster);
    let rule = json!({"apiGroups": [LlmService.group()], "resources": ["*"], "verbs": ["*"]});
    let binding = json!({
        "subjects": [{"kind": "User", "name": "tenant"}],
        "roleRef": {"kind": "Role", "name": "tenant"},
    });
    for object in [
        object(Kind::Role, "tenant", json!({"rules": [rule]})),
        object(Kind::RoleBinding, "tenant", binding),
    ] {
        site.cluster.apply(&object);
    }
    add_gateway(&site.cluster, HOME, "door", "door.test");
    site
}

fn as_tenant(cluster: &Cluster, object: &Value) -> Output {
    let arguments = [
        "apply",
        "--server-side",
        "--as=tenant",
        "--validate=false",
        "-f",
        "-",
    ];
    cluster.kubectl(&arguments, &object.to_string())
}

fn routed(matches: Value) -> Value {
    let backend = json!({"kind": "Service", "name": "own", "port": 8000});
    let rule = json!({"matches": [matches], "backendRefs": [backend]});
    json!({"router": {"route": {"http": {"spec": {"rules": [rule]}}}}})
}

fn at(path: &str) -> Value {
    routed(json!({"path": {"type": "PathPrefix", "value": path}}))
}

fn route_of(cluster: &Cluster, name: &str) -> String {
    let route = cluster.get(HttpRoute, TEAM, &format!("{name}-kserve-route"));
    route.unwrap_or_default()["spec"].to_string()
}

fn says(cluster: &Cluster, name: &str, text: &str) {
    until(&format!("{name} to say {text}"), || {
        cluster.roll_out(TEAM);
        cluster.appears(LlmService, name)["status"]
            .to_string()
            .contains(text)
    });
}

#[test]
fn a_tenants_route_keeps_to_its_namespace_by_its_spec_and_by_its_config() {
    let site = site();
    let cluster = &site.cluster;
    let _manager = site.serve(&[]);
    let thief = service("thief", at("/other/chat"));
    for attempt in [annotated(thief.clone(), keys::RIGHTS, "route=0"), thief] {
        assert_mentions(
            &as_tenant(cluster, &attempt).err,
            &["/other/chat", "/team/"],
        );
    }

    let config = |path| object(LlmConfig, "base", json!({"spec": at(path)}));
    as_tenant(cluster, &config("/team/chat")).success();
    as_tenant(
        cluster,
        &service("chat", json!({"baseRefs": [{"name": "base"}]})),
    )
    .success();
    until("the route", || {
        route_of(cluster, "chat").contains("/team/chat")
    });
    as_tenant(cluster, &config("/other/chat")).success();
    says(cluster, "chat", "RouteForbidden");
    // An administrator's tool that only scales the service grants it no rights.
    site.edit("chat", json!({"spec": {"replicas": 2}}));
    until("the edit to be seen", || {
        cluster.appears(Kind::Deployment, "chat-kserve")["spec"]["replicas"] == 2
    });
    assert_mentions(&route_of(cluster, "chat"), &["/team/chat"]);

    site.edit(
        "chat",
        json!({"metadata": {"annotations": {keys::RIGHTS: "renew"}}}),
    );
    until("the granted route", || {
        route_of(cluster, "chat").contains("/other/chat")
    });
}

#[test]
fn a_scheduler_is_bound_cluster_wide_only_for_a_writer_who_could_do_that() {
    let site = site();
    let cluster = &site.cluster;
    let manager = site.serve(&[]);
    let scheduled = json!({"router": {"scheduler": {}}});
    as_tenant(
        cluster,
        &object(LlmConfig, "base", json!({"spec": scheduled})),
    )
    .success();
    as_tenant(cluster, &service("own", scheduled.clone())).success();
    as_tenant(
        cluster,
        &service("based", json!({"baseRefs": [{"name": "base"}]})),
    )
    .success();
    cluster.apply(&service("trusted", scheduled));
    for name in ["own", "based", "trusted"] {
        cluster.appears(Kind::Deployment, &format!("{name}-kserve-router-scheduler"));
    }
    manager.comes_to_rest();
    let mut bindings = cluster.list(Kind::ClusterRoleBinding, "");
    bindings.retain(|it| it.name().starts_with("team-"));
    assert_eq!(
        Vec::from_iter(bindings.iter().map(Json::name)),
        ["team-trusted-epp-auth-rb"]
    );
}

#[test]
fn a_models_name_and_a_path_on_a_gateway_go_to_the_first_and_then_to_the_next() {
    let site = site();
    let cluster = &site.cluster;
    let _manager = site.serve(&[]);
    let model = "publishers/team/models/tiny";
    let header = json!({"name": "X-Gateway-Model-Name", "type": "Exact", "value": model});
    let mut named = routed(json!({"path": {"value": "/v1/completions"}, "headers": [header]}));
    named.set("model", json!({"uri": "hf://acme/tiny", "name": "tiny"}));
    for (first, next, spec, claimed) in [("z", "a", named, model), ("y", "b", at("/chat"), "/chat")]
    {
        cluster.apply(&service(first, spec.clone()));
        until("the first route", || {
            route_of(cluster, first).contains(claimed)
        });
        cluster.apply(&service(next, spec));
        says(cluster, next, "claims-wanted");
        assert!(route_of(cluster, first).contains(claimed));
        assert!(!route_of(cluster, next).contains(claimed));
        site.edit(first, json!({"spec": {"router": null}}));
        until("the next in line", || {
            route_of(cluster, next).contains(claimed)
        });
    }
}

#[test]
fn a_route_goes_while_a_config_is_missing_and_a_closed_gateway_tells_no_address() {
    let site = site();
    let cluster = &site.cluster;
    let manager = site.serve(&[]);
    cluster.apply(&object(LlmConfig, "base", json!({"spec": {"replicas": 1}})));
    let mut spec = at("/team/chat");
    spec.set("baseRefs", json!([{"name": "base"}]));
    cluster.apply(&service("chat", spec));
    says(cluster, "chat", "door.test");
    site.edit("chat", json!({"spec": {"baseRefs": [{"name": "absent"}]}}));
    says(cluster, "chat", "ConfigNotFound");
    site.edit("chat", json!({"spec": {"router": null}}));
    cluster.disappears(HttpRoute, "chat-kserve-route");

    cluster.add_namespace("other");
    add_gateway(cluster, "other", "inner", "secret.test");
    let mut spec = at("/team/spy");
    spec["router"].set(
        "gateway",
        json!({"refs": [{"name": "inner", "namespace": "other"}]}),
    );
    as_tenant(cluster, &service("spy", spec)).success();
    cluster.appears(HttpRoute, "spy-kserve-route");
    manager.comes_to_rest();
    let status = cluster.appears(LlmService, "spy")["status"].to_string();
    assert!(
        !status.contains("secret.test") && !status.contains("192.0.2.7"),
        "{status}"
    );
}

#[test]
fn what_multiplies_in_a_small_service_is_refused_under_one_budget() {
    let site = site();
    let cluster = &site.cluster;
    let _manager = site.serve(&[]);
    let header = json!({"name": "X-Gateway-Model-Name", "value": "publishers/team/models/many"});
    let mut spec = routed(json!({"headers": [header]}));
    let matches = "/router/route/http/spec/rules/0/matches";
    *spec.pointer_mut(matches).unwrap() = json!(vec![json!({"headers": [header]}); 400]);
    let adapters = (0..400).map(|it| json!({"name": format!("a{it}"), "uri": "pvc://a/b"}));
    let lora = json!({"adapters": Value::from_iter(adapters)});
    spec.set(
        "model",
        json!({"uri": "hf://acme/tiny", "name": "many", "lora": lora}),
    );
    let refusal = cluster.try_create(&service("many", spec)).unwrap_err();
    assert_mentions(&refusal, &["more than"]);

    let arguments = json!({"containers": [{"name": "main", "args": vec!["a"; 20_000]}]});
    cluster.apply(&object(
        LlmConfig,
        "big",
        json!({"spec": {"template": arguments}}),
    ));
    let often = json!({"baseRefs": vec![json!({"name": "big"}); 60]});
    until("the config to be known", || {
        let outcome = cluster.try_create(&service("often", often.clone()));
        outcome.is_err_and(|why| why.contains("more than"))
    });
    cluster.apply(&service("chat", json!({})));
    cluster.becomes_ready(LlmService, "chat");
}
