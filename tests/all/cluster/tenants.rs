//! Tests that one tenant's oversized objects or slow Secrets harm no other tenant.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    manager::CLUSTER_SCOPE,
    objects::{annotated, object, pod_of, service},
    process::free_port,
    relay::{Fault, Proxy},
    until,
};
use serde_json::{Value, json};
use usher::api::{
    Kind::{self, Deployment, InferenceService},
    keys,
};

fn arguments(count: usize, text: &str) -> Value {
    json!({"spec": {"predictor": {"model": {"args": vec![text; count]}}}})
}

#[test]
fn a_stored_object_over_a_limit_can_be_shrunk_and_deleted_but_not_grown() {
    let cluster = Cluster::start();
    let port = free_port();
    cluster.install(port, CLUSTER_SCOPE);
    cluster.remove_hooks();
    let edit = |name: &str, patch: Value| {
        cluster
            .api
            .json(
                "PATCH",
                &path(InferenceService, TEAM, name),
                "application/merge-patch+json",
                &patch,
            )
            .map(drop)
    };
    for name in ["shrunk", "deleted"] {
        cluster.apply(&annotated(service(name), keys::DEPLOYMENT_MODE, "Standard"));
        edit(name, arguments(102_000, "a")).unwrap();
    }
    edit(
        "deleted",
        json!({"metadata": {"finalizers": [keys::SERVICE_FINALIZER]}}),
    )
    .unwrap();
    cluster.install(port, CLUSTER_SCOPE);
    let _manager = cluster.serve(port, CLUSTER_SCOPE);
    cluster.wait_for_hooks();

    assert_mentions(
        &cluster.reports(InferenceService, "shrunk", "TooLarge"),
        &["100000 values"],
    );
    assert_mentions(
        &edit("shrunk", arguments(103_000, "a")).unwrap_err(),
        &["403", "100000 values"],
    );
    for count in [101_000, 70_000, 60_000, 1] {
        edit("shrunk", arguments(count, "a")).unwrap();
    }
    cluster.becomes_ready(InferenceService, "shrunk");
    assert_mentions(
        &edit("shrunk", arguments(60_000, "a")).unwrap_err(),
        &["403", "50000 values"],
    );

    cluster.delete(InferenceService, TEAM, "deleted");
    cluster.disappears(InferenceService, "deleted");
}

#[test]
fn slow_secrets_in_one_namespace_hold_up_no_pod_in_another() {
    let cluster = Cluster::start();
    let proxy = Proxy::new(&cluster);
    let manager = cluster.run_usher_through(&proxy.url(), CLUSTER_SCOPE);
    cluster.add_namespace("slow");
    cluster.apply(&service("iris"));
    let pod = pod_of(&cluster.appears(Deployment, "iris-predictor"));
    let theirs = |account: &str, secrets: usize| {
        let listed: Value = (0..secrets)
            .map(|number| json!({"name": format!("s{number}")}))
            .collect();
        cluster.apply(&object(
            Kind::ServiceAccount,
            account,
            json!({"metadata": {"namespace": "slow"}, "secrets": listed}),
        ));
        let mut pod = pod.clone();
        pod["metadata"]["namespace"] = "slow".into();
        pod["spec"]["serviceAccountName"] = account.into();
        cluster.try_create(&pod).unwrap_err()
    };
    proxy.fail(&["/namespaces/slow/secrets/"], Fault::NoAnswer);
    assert_mentions(&theirs("too-many", 257), &["more than 256 Secrets"]);
    assert_eq!(proxy.faults(), 0);

    std::thread::scope(|scope| {
        let slow = scope.spawn(|| theirs("many", 200));
        until("the first reads", || proxy.faults() > 0);
        cluster.try_create(&pod).unwrap();
        assert_mentions(&slow.join().unwrap(), &["Secret"]);
    });
    until("the review to end", || {
        manager.metric(&["webhook_requests_in_flight"]) == 0.0
    });
    proxy.recover();
    cluster.becomes_ready(InferenceService, "iris");
    let reads = proxy
        .calls()
        .iter()
        .filter(|call| call.contains("/slow/secrets/"))
        .count();
    assert!(
        reads <= 24,
        "{reads} Secrets were read, though the review had ended"
    );
}
