//! usher's account, with its roles and their bindings.

use super::{
    grants::{self, Grant},
    options::Options,
};
use crate::{
    certificates::names::{NAME, cluster_name, registration_names},
    json::Json,
    object::Kind,
};
use serde_json::{Value, json};

pub fn all(options: &Options) -> Vec<Value> {
    let mut all = vec![options.object(Kind::ServiceAccount, NAME, json!({}))];
    let mut grant = |name: &str, namespace: Option<&str>, rules: Vec<Value>| {
        let (role, binding) = if namespace.is_some() {
            (Kind::Role, Kind::RoleBinding)
        } else {
            (Kind::ClusterRole, Kind::ClusterRoleBinding)
        };
        let mut metadata = json!({});
        metadata.set_some("namespace", namespace);
        let subject = json!({"kind": "ServiceAccount", "name": NAME, "namespace": options.home});
        let reference = json!({"apiGroup": role.group(), "kind": role.name(), "name": name});
        all.push(options.object(role, name, json!({"metadata": metadata, "rules": rules})));
        all.push(options.object(
            binding,
            name,
            json!({"metadata": metadata, "roleRef": reference, "subjects": [subject]}),
        ));
    };
    let name = cluster_name(&options.home);
    grant(NAME, Some(&options.home), at_home(options));
    if options.is_cluster_scoped() {
        grant(&name, None, serving(options));
    }
    for namespace in &options.namespaces {
        grant(&name, Some(namespace), serving(options));
    }
    all
}

fn at_home(options: &Options) -> Vec<Value> {
    let mut all = grants::AT_HOME.to_vec();
    all.extend((!options.cert_manager).then_some(grants::FOR_OWN_CERTIFICATES));
    if !options.is_cluster_scoped() {
        all.extend(grants::IN_NAMESPACE_SCOPE);
        all.extend(
            options
                .features
                .mesh
                .then_some(grants::FOR_MESH_IN_NAMESPACE_SCOPE),
        );
    }
    all.iter().map(Grant::written).collect()
}

/// Returns the rules of usher's role in the namespaces that it serves. ModelMesh's rules come last,
/// so that its kustomize component can append them whatever other components have changed.
fn serving(options: &Options) -> Vec<Value> {
    let mut all = Vec::from_iter(
        grants::for_serving(options.reach())
            .iter()
            .map(Grant::written),
    );
    if options.is_cluster_scoped() && !options.cert_manager {
        for grant in grants::for_registrations() {
            let mut rule = grant.written();
            let names = registration_names(grant.kind, &cluster_name(&options.home));
            rule.set("resourceNames", names);
            all.push(rule);
        }
    }
    if options.features.mesh {
        all.extend(grants::for_mesh().iter().map(Grant::written));
    }
    all
}

/// Returns the ClusterRole and the binding that let usher manage PodDisruptionBudgets when it runs
/// in KServe's Deployment.
pub fn for_budgets(account: &str, home: &str) -> [Value; 2] {
    let name = "usher-disruption-budgets";
    let object = |kind: Kind, mut body: Value| {
        body.set("apiVersion", kind.api_version());
        body.set("kind", kind.name());
        body.set("metadata", json!({"name": name}));
        body
    };
    let role = Kind::ClusterRole;
    let binding = json!({
        "roleRef": {"apiGroup": role.group(), "kind": role.name(), "name": name},
        "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": home}],
    });
    let rules = [grants::for_child(Kind::DisruptionBudget).written()];
    [
        object(role, json!({"rules": rules})),
        object(Kind::ClusterRoleBinding, binding),
    ]
}
