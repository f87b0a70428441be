//! The ClusterRoles that let users view and edit KServe's kinds. They are aggregated into the
//! `admin`, `edit` and `view` roles of Kubernetes and of Kubeflow.

use super::options::Options;
use crate::{certificates::names::cluster_name, config::features::Features, kinds, object::Kind};
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub const KUBEFLOW_ROLES: [&str; 3] = [
    "kubeflow-kserve-admin",
    "kubeflow-kserve-edit",
    "kubeflow-kserve-view",
];

pub fn all(options: &Options) -> Vec<Value> {
    let mut all = built_in(options).to_vec();
    all.extend(
        options
            .kubeflow
            .then(|| kubeflow(options))
            .into_iter()
            .flatten(),
    );
    all
}

/// Returns the rules that allow `verbs` on KServe's namespaced kinds. They cover Predictors even if
/// ModelMesh is off, so that the Kubeflow and ModelMesh options do not depend on each other.
fn rules(verbs: &[&str]) -> Value {
    let namespaced = kinds::defined(Features::INSTALLED).filter(|kind| kind.is_namespaced());
    let resources: BTreeSet<&str> = namespaced.map(Kind::plural).collect();
    json!([{"apiGroups": [Kind::InferenceService.group()], "resources": resources, "verbs": verbs}])
}

pub fn to_view() -> Value {
    rules(&["get", "list", "watch"])
}

pub fn to_edit() -> Value {
    rules(&[
        "get",
        "list",
        "watch",
        "create",
        "update",
        "patch",
        "delete",
        "deletecollection",
    ])
}

fn built_in(options: &Options) -> [Value; 2] {
    let into = |role: &str| format!("rbac.authorization.k8s.io/aggregate-to-{role}");
    [
        (
            "edit",
            json!({into("admin"): "true", into("edit"): "true"}),
            to_edit(),
        ),
        ("view", json!({into("view"): "true"}), to_view()),
    ]
    .map(|(role, labels, rules)| {
        let name = format!("{}.{role}", cluster_name(&options.home));
        let body = json!({"metadata": {"labels": labels}, "rules": rules});
        options.object(Kind::ClusterRole, &name, body)
    })
}

/// Returns Kubeflow's three roles. They carry the aggregation labels but not Kubeflow's other
/// labels, since another field manager may own those.
fn kubeflow(options: &Options) -> [Value; 3] {
    let into = |role: &str| format!("rbac.authorization.kubeflow.org/aggregate-to-kubeflow-{role}");
    let collected =
        json!({"clusterRoleSelectors": [{"matchLabels": {into("kserve-admin"): "true"}}]});
    let bodies = [
        json!({"metadata": {"labels": {into("admin"): "true"}}, "aggregationRule": collected}),
        json!({
            "metadata": {"labels": {into("edit"): "true", into("kserve-admin"): "true"}},
            "rules": to_edit(),
        }),
        json!({"metadata": {"labels": {into("view"): "true"}}, "rules": to_view()}),
    ];
    std::array::from_fn(|at| {
        options.object(Kind::ClusterRole, KUBEFLOW_ROLES[at], bodies[at].clone())
    })
}
