//! Tests that a missing RBAC rule disables only the features that need that rule.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, path, path_of},
    manager::{CLUSTER_SCOPE, HOME, NAMESPACE_SCOPE},
    objects::{graph, service},
    until,
};
use serde_json::{Value, json};
use usher::api::{Json, Kind};

/// Replaces a role's rules, and waits until the API server grants usher the RBAC rule `probe`, or
/// denies it if `allowed` is false.
pub fn set_rules(cluster: &Cluster, role: &Value, rules: &[Value], probe: &Value, allowed: bool) {
    cluster.merge(&path_of(role), &json!({"rules": rules}));
    let resource = probe["resources"][0].text();
    let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
    let asked = json!({
        "namespace": role.namespace(), "group": probe["apiGroups"][0],
        "resource": resource, "subresource": subresource,
        "name": probe["resourceNames"][0], "verb": probe["verbs"].items().last(),
    });
    let review = json!({
        "spec": {
            "user": format!("system:serviceaccount:{HOME}:usher"),
            "resourceAttributes": asked,
        },
    });

    until("the role to take effect", || {
        cluster
            .api
            .post(&path(Kind::AccessReview, "", ""), &review)
            .unwrap()["status"]["allowed"]
            == allowed
    });
}

fn survives_the_loss_of_each_rule(scope: &[&str]) {
    let cluster = Cluster::start();
    let mut manager = cluster.run_usher(scope);
    cluster.apply(&service("stored"));
    let roles = [Kind::ClusterRole, Kind::Role]
        .into_iter()
        .flat_map(|kind| cluster.list(kind, ""));
    let mut tried = 0;
    // Only these two roles are the manager's. The others with usher's name are for people.
    for role in roles.filter(|role| ["usher", "usher.kserve"].contains(&role.name())) {
        let all = role["rules"].items();
        for rule in all {
            set_rules(
                &cluster,
                &role,
                &Vec::from_iter(all.iter().filter(|other| *other != rule).cloned()),
                rule,
                false,
            );
            // A watch that is open outlives its permission, so only a start meets the loss in full.
            // Without its Secret, though, a new replica has no certificate to serve.
            if rule["resourceNames"] != json!(["usher-certificates"]) {
                manager.process.restart();
            }
            manager.wait_until_ready();
            cluster.wait_for_hooks();
            for object in [service("iris"), graph("chain", "stored")] {
                assert_eq!(cluster.try_create(&object).err(), None, "without {rule}");
            }
            assert!(manager.process.is_running(), "without {rule}");
            set_rules(&cluster, &role, all, rule, true);
            tried += 1;
        }
    }
    assert!(tried > 25);
}

#[test]
fn it_admits_without_any_one_rule_in_cluster_scope() {
    survives_the_loss_of_each_rule(CLUSTER_SCOPE);
}

#[test]
fn it_admits_without_any_one_rule_in_namespace_scope() {
    survives_the_loss_of_each_rule(NAMESPACE_SCOPE);
}

#[test]
fn a_missing_rule_is_named_once_and_recovered_from() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    let role = cluster
        .get(Kind::ClusterRole, "", &format!("usher.{HOME}"))
        .unwrap();
    let (lost, kept): (Vec<_>, Vec<_>) = role["rules"]
        .items()
        .iter()
        .cloned()
        .partition(|rule| rule["resources"][0] == "horizontalpodautoscalers");
    set_rules(&cluster, &role, &kept, &lost[0], false);
    for name in ["first", "second"] {
        cluster.apply(&service(name));
        assert_mentions(
            &cluster.reports(Kind::InferenceService, name, "Forbidden"),
            &["resources: [horizontalpodautoscalers]"],
        );
        cluster.appears(Kind::Deployment, &format!("{name}-predictor"));
    }
    assert_eq!(manager.metric(&["usher_permission_missing", "create"]), 1.0);
    assert_eq!(
        manager
            .process
            .log()
            .matches("may not create horizontalpodautoscalers")
            .count(),
        1
    );
    let diagnosis = cluster.usher(&["doctor"]);
    assert_eq!(diagnosis.code, 1);
    assert_mentions(
        &diagnosis.out,
        &["FAIL", "fix: add to its role", "horizontalpodautoscalers"],
    );

    set_rules(&cluster, &role, role["rules"].items(), &lost[0], true);
    cluster.becomes_ready(Kind::InferenceService, "first");
    assert_eq!(manager.metric(&["usher_permission_missing", "create"]), 0.0);
}

#[test]
fn a_rule_that_one_namespace_lacks_stays_missing_while_another_has_it() {
    let cluster = Cluster::start();
    cluster.add_namespace("other");
    let manager = cluster.run_usher(&["--watch-namespaces=team,other"]);
    let role = cluster
        .get(Kind::Role, "other", &format!("usher.{HOME}"))
        .unwrap();
    let (lost, kept): (Vec<_>, Vec<_>) = role["rules"]
        .items()
        .iter()
        .cloned()
        .partition(|rule| rule["resources"][0] == "deployments");
    set_rules(&cluster, &role, &kept, &lost[0], false);
    let mut theirs = service("iris");
    theirs["metadata"]["namespace"] = "other".into();
    cluster.apply(&theirs);
    cluster.admit_scraper();
    let missing = || {
        manager.scraped(&[
            "usher_permission_missing",
            r#"namespace="other""#,
            r#"verb="create""#,
        ])
    };
    until("the refusal", || missing() == 1.0);

    cluster.apply(&service("iris"));
    cluster.becomes_ready(Kind::InferenceService, "iris");
    assert_eq!(
        (
            missing(),
            manager
                .process
                .log()
                .matches("may not create deployments")
                .count()
        ),
        (1.0, 1)
    );
}
