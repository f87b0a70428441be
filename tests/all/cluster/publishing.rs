//! Tests that a route is made only when a user asks for it, and is removed as soon as the user no
//! longer asks.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    manager::CLUSTER_SCOPE,
    objects::{annotated, graph, object, service, templates},
    process::free_port,
    until,
};
use serde_json::{Value, json};
use usher::api::{
    Json,
    Kind::{
        self, HttpRoute, InferenceGraph, InferenceService, Ingress, KnativeService, VirtualService,
    },
    keys,
};

const GUARD: &str = "nginx.ingress.kubernetes.io/auth-url";

fn exposed(object: Value) -> Value {
    annotated(object, keys::EXPOSE, "true")
}

fn on_knative(object: Value) -> Value {
    annotated(object, keys::DEPLOYMENT_MODE, "Knative")
}

fn with_every_api() -> Cluster {
    let cluster = Cluster::start();
    for kind in [KnativeService, VirtualService, HttpRoute] {
        cluster.define(kind);
    }
    cluster
}

fn start(cluster: &Cluster, objects: &[Value]) {
    for object in objects {
        cluster.apply(object);
        cluster.becomes_ready(Kind::of(object).unwrap(), object.name());
    }
}

/// Returns the names of the routes and Knative Services by which a request from outside could come
/// in.
fn ways_in(cluster: &Cluster) -> Vec<String> {
    let mut all = Vec::new();
    for kind in [Ingress, HttpRoute, VirtualService, KnativeService] {
        let is_public = |it: &&Value| match kind {
            VirtualService => it["spec"]["hosts"].items().len() > 1,
            KnativeService => it.label(keys::KNATIVE_VISIBILITY).is_none(),
            _ => true,
        };
        let live = cluster.list(kind, TEAM);
        all.extend(live.iter().filter(is_public).map(|it| it.name().to_owned()));
    }
    all.sort();
    all
}

#[test]
fn a_new_install_publishes_only_what_asks_until_it_is_given_a_domain() {
    let cluster = with_every_api();
    let port = free_port();
    let said = cluster.install_with_only(port, &["--set=defaultMode=Standard"]);
    assert_mentions(&said, &["--set config.ingress.ingressDomain="]);
    let _manager = cluster.serve(port, CLUSTER_SCOPE);
    cluster.wait_for_hooks();
    let objects = [
        service("iris"),
        exposed(service("asks")),
        on_knative(service("idle")),
        graph("chain", "iris"),
        on_knative(graph("hops", "iris")),
    ];
    start(&cluster, &objects);
    assert_eq!(ways_in(&cluster), ["asks"]);
    assert_eq!(
        cluster.appears(InferenceService, "iris")["status"]["url"],
        "http://iris-predictor.team.svc.cluster.local"
    );

    let before = templates(&cluster);
    let said = cluster.install_with_only(port, &["--set=config.ingress.ingressDomain=ml.test"]);
    assert!(!said.contains("only inside"));
    until("the routes", || {
        cluster.roll_out(TEAM);
        ways_in(&cluster) == ["asks", "hops", "idle", "idle-predictor", "iris"]
    });
    assert_eq!(templates(&cluster), before);
}

/// In this test no object's pods can be updated, because its runtime is gone, it has
/// `disable-auto-update`, or a step of the graph names a missing service.
#[test]
fn a_route_is_guarded_and_withdrawn_whatever_its_pods_wait_for() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher_beside_knative();
    let frozen = annotated(service("frozen"), keys::DISABLE_AUTO_UPDATE, "true");
    let objects = [
        service("step"),
        service("stuck"),
        frozen,
        exposed(graph("chain", "step")),
        on_knative(service("idle")),
        on_knative(graph("hops", "step")),
    ];
    start(&cluster, &objects);
    cluster.delete(InferenceService, TEAM, "step");
    cluster.disappears(InferenceService, "step");
    cluster.delete(Ingress, TEAM, "step");
    cluster.delete(Kind::ClusterServingRuntime, "", "kserve-sklearnserver");
    cluster.delete(Kind::ClusterServingRuntime, "", "kserve-mlserver");
    let edit = |object: &Value, metadata: Value| {
        let at = path(Kind::of(object).unwrap(), TEAM, object.name());
        cluster.merge(&at, &json!({"metadata": metadata}));
    };

    for object in &objects[1..4] {
        let marks =
            json!({GUARD: "http://guard", keys::INGRESS_CLASS: "inner", keys::TLS_SECRET: "own"});
        edit(object, json!({"annotations": marks}));
        until(&format!("the guard of {}", object.name()), || {
            let route = cluster.appears(Ingress, object.name());
            route.annotation(GUARD).is_some()
                && route["spec"]["ingressClassName"] == "inner"
                && route["spec"]["tls"][0]["secretName"] == "own"
        });
    }
    for object in &objects[1..] {
        let unexposed = json!({keys::EXPOSE: null});
        let private = json!({keys::VISIBILITY: keys::CLUSTER_LOCAL});
        edit(object, json!({"labels": private, "annotations": unexposed}));
    }
    until("every route to go", || ways_in(&cluster).is_empty());
}

#[test]
fn a_stored_object_whose_guard_would_be_ignored_gets_no_route() {
    let cluster = with_every_api();
    let port = free_port();
    cluster.install(port, &["--set=defaultMode=Standard"]);
    cluster.remove_hooks();
    let objects = [
        annotated(service("iris"), keys::DEPLOYMENT_MODE, "Standard"),
        on_knative(service("idle")),
        exposed(graph("chain", "iris")),
        on_knative(graph("hops", "iris")),
    ];
    let objects = objects.map(|it| annotated(it, "security.opendatahub.io/enable-auth", "true"));
    let _manager = cluster.serve(port, CLUSTER_SCOPE);
    start(&cluster, &objects);
    for object in &objects {
        let said = cluster.reports(
            Kind::of(object).unwrap(),
            object.name(),
            "ProtectionIgnored",
        );
        assert_mentions(&said, &["enable-auth"]);
    }
    assert_eq!(ways_in(&cluster), [""; 0]);
}

#[test]
fn somebodys_own_route_is_never_adopted() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher_beside_knative();
    let own = |kind: Kind, name: &str, backend: &str| {
        let to = json!({"service": {"name": backend, "port": {"number": 80}}});
        let paths = json!([{"path": "/", "pathType": "Prefix", "backend": to}]);
        let spec = match kind {
            Ingress => json!({"rules": [{"host": "own.test", "http": {"paths": paths}}]}),
            HttpRoute => json!({"rules": [{"backendRefs": [{"name": backend, "port": 80}]}]}),
            _ => {
                json!({"hosts": ["own.test"], "http": [{"route": [{"destination": {"host": backend}}]}]})
            }
        };
        let route = annotated(
            object(kind, name, json!({"spec": spec})),
            GUARD,
            "http://guard",
        );
        cluster.apply(&route)
    };
    let mut routes = vec![
        own(Ingress, "iris", "iris-predictor"),
        own(Ingress, "chain", "chain"),
        own(VirtualService, "idle", "idle-predictor"),
    ];
    start(&cluster, &[service("step")]);
    let is_refused = |object: Value| {
        let kind = Kind::of(&object).unwrap();
        cluster.apply(&object);
        until(
            &format!("{} to find its route taken", object.name()),
            || {
                cluster.roll_out(TEAM);
                let status = cluster.appears(kind, object.name())["status"].to_string();
                status.contains("NameTaken")
            },
        );
    };
    is_refused(service("iris"));
    is_refused(exposed(graph("chain", "step")));
    is_refused(on_knative(service("idle")));
    routes.push(own(HttpRoute, "gated", "gated-predictor"));
    cluster.edit_config("ingress", &json!({"enableGatewayApi": true}));
    is_refused(service("gated"));
    cluster.delete(InferenceGraph, TEAM, "chain");
    manager.comes_to_rest();
    for route in routes {
        assert_eq!(
            cluster.appears(Kind::of(&route).unwrap(), route.name()),
            route
        );
    }
}
