//! A host or a path belongs to whoever had it first.

use crate::support::{
    control_plane::{Cluster, TEAM, path},
    manager::{CLUSTER_SCOPE, Manager},
    objects::{annotated, graph, in_namespace, service},
    until,
};
use serde_json::{Value, json};
use usher::api::{
    Json,
    Kind::{self, HttpRoute, InferenceGraph, InferenceService, Ingress, VirtualService},
    keys,
};

/// A second namespace, in which the service `a` has the same host as `a-b` in `team`.
const RIVAL: &str = "b-team";

/// Rolls out both namespaces, and returns the namespace of each route with this string in its spec.
fn holders(cluster: &Cluster, text: &str) -> Vec<String> {
    cluster.roll_out(TEAM);
    cluster.roll_out(RIVAL);
    let routes = [Ingress, HttpRoute, VirtualService].map(|kind| cluster.list(kind, ""));
    let routes = routes.iter().flatten();
    let found = routes.filter(|route| route["spec"].to_string().contains(&format!("\"{text}\"")));
    found.map(|route| route.namespace().to_owned()).collect()
}

fn start() -> Cluster {
    let cluster = Cluster::start();
    cluster.add_namespace(RIVAL);
    cluster
}

fn waits_in_line(cluster: &Cluster, manager: &Manager, object: &Value) {
    cluster.apply(object);
    until("the newcomer to wait", || {
        cluster.roll_out(RIVAL);
        let live = cluster.get(Kind::of(object).unwrap(), RIVAL, object.name());
        live.unwrap()["status"]
            .to_string()
            .contains("claims-wanted")
    });
    cluster.roll_out(RIVAL);
    manager.comes_to_rest();
}

/// Deletes an object and all the team's Ingresses and HTTPRoutes, since no garbage collector runs
/// here.
fn delete_with_routes(cluster: &Cluster, kind: Kind, name: &str) {
    cluster.delete(kind, TEAM, name);
    cluster.disappears(kind, name);
    for kind in [Ingress, HttpRoute] {
        for route in cluster.list(kind, TEAM) {
            cluster.delete(kind, TEAM, route.name());
        }
    }
}

#[test]
fn a_host_stays_with_its_first_owner_through_a_stop_and_a_restart_and_then_passes_on() {
    const HOST: &str = "a-b-team.example.com";
    let cluster = start();
    let manager = cluster.run_usher_beside_knative();
    cluster.apply(&service("a-b"));
    until("the first route", || holders(&cluster, HOST) == [TEAM]);
    cluster.apply(&in_namespace(service("step"), RIVAL));
    let newcomer = annotated(graph("a", "step"), keys::EXPOSE, "true");
    waits_in_line(&cluster, &manager, &in_namespace(newcomer, RIVAL));
    assert_eq!(holders(&cluster, HOST), [TEAM]);
    until("the newcomer to be told", || {
        cluster.roll_out(RIVAL);
        let newcomer = cluster.get(InferenceGraph, RIVAL, "a").unwrap();
        newcomer["status"].to_string().contains("HostShared")
    });

    let stop = |value: &str| {
        let patch = json!({"metadata": {"annotations": {keys::STOP: value}}});
        cluster.merge(&path(InferenceService, TEAM, "a-b"), &patch);
    };
    stop("true");
    cluster.disappears(Ingress, "a-b");
    let port = manager.port;
    drop(manager);
    let manager = cluster.serve(port, CLUSTER_SCOPE);
    cluster.wait_for_hooks();
    manager.comes_to_rest();
    assert_eq!(holders(&cluster, HOST), [""; 0]);
    stop("false");
    until("the route to return", || holders(&cluster, HOST) == [TEAM]);

    delete_with_routes(&cluster, InferenceService, "a-b");
    until("the next in line", || holders(&cluster, HOST) == [RIVAL]);
}

#[test]
fn a_graphs_host_on_a_gateway_is_not_taken_by_a_service() {
    const HOST: &str = "a-b-team.example.com";
    let cluster = start();
    let manager = cluster.run_usher_beside_knative();
    cluster.apply(&service("step"));
    cluster.becomes_ready(InferenceService, "step");
    cluster.edit_config("ingress", &json!({"enableGatewayApi": true}));
    cluster.apply(&annotated(graph("a-b", "step"), keys::EXPOSE, "true"));
    until("the first route", || holders(&cluster, HOST) == [TEAM]);
    waits_in_line(&cluster, &manager, &in_namespace(service("a"), RIVAL));
    assert_eq!(holders(&cluster, HOST), [TEAM]);
    delete_with_routes(&cluster, InferenceGraph, "a-b");
    until("the next in line", || holders(&cluster, HOST) == [RIVAL]);
}

#[test]
fn on_the_shared_host_a_route_takes_its_own_path_if_that_is_free_and_no_more() {
    let cluster = start();
    let manager = cluster.run_usher_beside_knative();
    let paths = json!({"enableGatewayApi": true, "pathTemplate": "/serve/{{ .Name }}"});
    cluster.edit_config("ingress", &paths);
    for (name, mode) in [("iris", "Standard"), ("idle", "Knative")] {
        let path = format!("/serve/{name}");
        let model = annotated(service(name), keys::DEPLOYMENT_MODE, mode);
        cluster.apply(&model);
        until("the first route", || holders(&cluster, &path) == [TEAM]);
        waits_in_line(&cluster, &manager, &in_namespace(model, RIVAL));
        assert_eq!(holders(&cluster, &path), [TEAM]);
    }
    let mut shared = cluster.list(HttpRoute, "");
    shared.retain(|it| {
        it["spec"]["hostnames"]
            .items()
            .contains(&"example.com".into())
    });
    assert_eq!(shared.len(), 1);
    for rule in shared[0]["spec"]["rules"].items() {
        assert!(
            rule["matches"][0]["path"]["value"]
                .text()
                .starts_with("/serve/iris")
        );
    }
}
