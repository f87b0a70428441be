//! Tests that the API server trusts the certificates that `--own-certificates` makes and renews.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, path},
    manager::{CLUSTER_SCOPE, HOME, NAMESPACE_SCOPE},
    objects::service,
    process::free_port,
    until,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use usher::api::{Json, Kind};

fn stored(cluster: &Cluster) -> Value {
    cluster
        .get(Kind::Secret, HOME, "usher-certificates")
        .unwrap()["data"]
        .take()
}

/// Checks that admission never fails while the certificates rotate, until this many leaf
/// certificates and CAs have been seen.
fn rotates(scope: &[&str], leaves: usize, authorities: usize) {
    let cluster = Cluster::start();
    let port = free_port();
    cluster.install(port, scope);
    let flags = [scope, &["--certificate-lifetime=12"]].concat();
    let mut replicas = [port, free_port()].map(|port| cluster.serve(port, &flags));
    cluster.wait_for_hooks();
    let mut seen = [BTreeSet::new(), BTreeSet::new()];
    until("the rotations", || {
        (0..20).for_each(|_| assert_eq!(cluster.try_create(&service("iris")).err(), None));
        let data = stored(&cluster);
        seen[1].insert(data["ca.crt"].text().to_owned());
        // An open connection outlives its certificate, so a restart forces a handshake with each
        // new leaf.
        if seen[0].insert(data["tls.crt"].text().to_owned()) {
            replicas[0].process.restart();
            replicas[0].wait_until_ready();
        }
        seen[0].len() >= leaves && seen[1].len() >= authorities
    });
    assert_eq!(seen[1].len(), authorities);
    until("both replicas to serve the same", || {
        replicas[0].metric(&["usher_certificate_expiry"])
            == replicas[1].metric(&["usher_certificate_expiry"])
    });
}

#[test]
fn leaf_and_ca_rotate_with_no_failed_request() {
    rotates(CLUSTER_SCOPE, 6, 2);
}

#[test]
fn in_namespace_scope_only_the_leaf_rotates() {
    rotates(NAMESPACE_SCOPE, 3, 1);
}

#[test]
fn the_doctor_sees_a_bundle_that_does_not_fit() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(NAMESPACE_SCOPE);
    let mut registration = cluster
        .get(Kind::ValidatingWebhookConfiguration, "", "usher.kserve")
        .unwrap();
    let foreign = STANDARD.encode(crate::support::http::issue(
        &cluster.directory.path().join("foreign"),
    ));
    registration
        .each("webhooks")
        .iter_mut()
        .for_each(|hook| hook["clientConfig"]["caBundle"] = foreign.as_str().into());
    cluster.merge(
        &path(Kind::ValidatingWebhookConfiguration, "", "usher.kserve"),
        &json!({"webhooks": registration["webhooks"]}),
    );
    until("the doctor to fail", || {
        cluster.usher(&["doctor"]).code == 1
    });
    let report: Value =
        serde_json::from_str(&cluster.usher(&["doctor", "-o", "json"]).out).unwrap();
    let failure = report["checks"]
        .items()
        .iter()
        .find(|check| check["status"] == "fail")
        .unwrap();
    assert_mentions(failure["fix"].text(), &["caBundle"]);
}

#[test]
fn a_damaged_secret_costs_no_trust_and_an_install_mends_it() {
    for scope in [CLUSTER_SCOPE, NAMESPACE_SCOPE] {
        let cluster = Cluster::start();
        let port = free_port();
        cluster.install(port, scope);
        let mut manager = cluster.serve(port, scope);
        cluster.wait_for_hooks();
        let first = stored(&cluster);
        let mut restart_with = |data: Value| {
            manager.process.kill();
            cluster.merge(
                &path(Kind::Secret, HOME, "usher-certificates"),
                &json!({"data": data}),
            );
            manager.process.restart();
        };
        restart_with(json!({"ca.key": STANDARD.encode("damaged")}));
        cluster.wait_for_hooks();
        assert_eq!(stored(&cluster)["tls.crt"], first["tls.crt"]);

        cluster.install(port, scope);
        let foreign = rcgen::KeyPair::generate().unwrap().serialize_pem();
        restart_with(json!({"ca.key": STANDARD.encode(foreign), "tls.crt": null}));
        if scope == NAMESPACE_SCOPE {
            until("the way out", || {
                manager.process.log().contains("run usher install again")
            });
            assert_eq!(stored(&cluster)["tls.crt"], Value::Null);
            cluster.install(port, scope);
        }
        cluster.wait_for_hooks();
    }
}
