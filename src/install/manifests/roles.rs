//! What usher may do, and no more. `usher doctor` checks a manager against the same list.

use super::options::Options;
use crate::{
    certificates::{
        authority,
        names::{NAME, cluster_name},
    },
    config::features::{Feature, Features, Reach},
    controller::lease,
    json::Json,
    kinds::{self, pod, row::Row},
    object::{Kind, keys},
};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const READ: &[&str] = &["get", "list", "watch"];
const WATCH: &[&str] = &["list", "watch"];
const OWN: &[&str] = &["get", "list", "watch", "create", "update", "delete"];

#[derive(Clone, Copy)]
pub struct Grant {
    pub kind: Kind,
    pub subresource: &'static str,
    pub verbs: &'static [&'static str],
    /// The one object that it is limited to, if any.
    pub name: &'static str,
}

const fn rule(kind: Kind, verbs: &'static [&'static str]) -> Grant {
    Grant {
        kind,
        subresource: "",
        verbs,
        name: "",
    }
}

const fn on(kind: Kind, subresource: &'static str) -> Grant {
    Grant {
        kind,
        subresource,
        verbs: &["update"],
        name: "",
    }
}

/// In each namespace that is served, or cluster-wide.
pub fn for_serving(reach: Reach, features: Features) -> Vec<Grant> {
    let rows = |feature: Feature| kinds::ROWS.iter().filter(move |row| row.feature == feature);
    let mut all = Vec::from_iter(
        rows(Feature::Always)
            .filter(|row| row.definition.is_some())
            .flat_map(for_kind),
    );
    all.extend(
        [
            Kind::LocalModelCache,
            Kind::LocalModelNamespaceCache,
            Kind::Namespace,
        ]
        .map(|kind| rule(kind, WATCH)),
    );
    all.extend(for_kind(&pod::ROW));
    all.extend(FOR_WORK);
    all.extend(
        kinds::children(features)
            .into_iter()
            .map(|kind| rule(kind, OWN)),
    );
    if features.mesh {
        all.extend(rows(Feature::Mesh).flat_map(for_kind).chain(FOR_MESH));
    }
    all.retain(|rule| reach.covers(rule.kind));
    all
}

fn for_kind(row: &Row) -> Vec<Grant> {
    let mut all = vec![rule(row.kind, row.verbs)];
    all.extend(row.is_reconciled().then_some(on(row.kind, "status")));
    // Some API servers ask for this before an owner reference may block a deletion.
    all.extend(row.parent().map(|_| on(row.kind, "finalizers")));
    all
}

const FOR_WORK: [Grant; 4] = [
    rule(Kind::ConfigMap, &["get", "create", "update"]),
    rule(Kind::Secret, &["get"]),
    rule(Kind::ServiceAccount, &["get"]),
    rule(Kind::Event, &["create"]),
];

const FOR_MESH: [Grant; 6] = [
    rule(Kind::Endpoints, WATCH),
    rule(Kind::ServiceMonitor, OWN),
    rule(Kind::Claim, &["get"]),
    rule(Kind::Secret, &["create"]),
    Grant {
        name: keys::MESH_ETCD_SECRET,
        ..rule(Kind::Secret, &["update", "delete"])
    },
    Grant {
        name: keys::MESH_CONSTRAINTS_MAP,
        ..rule(Kind::ConfigMap, &["delete"])
    },
];

/// Whether a role of usher's is that of an install with ModelMesh.
pub fn grants_mesh(role: &Value) -> bool {
    role["rules"]
        .items()
        .contains(&rule(Kind::Predictor, WATCH).written())
}

pub const AT_HOME: [Grant; 2] = [
    rule(Kind::ConfigMap, WATCH),
    rule(Kind::Lease, &["get", "create", "update"]),
];

impl Grant {
    fn written(&self) -> Value {
        let resource = [self.kind.plural(), self.subresource].join("/");
        let mut rule = json!({
            "apiGroups": [self.kind.group()],
            "resources": [resource.trim_end_matches('/')],
            "verbs": self.verbs,
        });
        rule.set_some(
            "resourceNames",
            (!self.name.is_empty()).then_some([self.name]),
        );
        rule
    }

    fn named(&self, name: &str) -> Value {
        let mut rule = self.written();
        rule.set("resourceNames", [name]);
        rule
    }
}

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
    // A name cannot limit `create`.
    let mut home = vec![
        AT_HOME[0].written(),
        rule(Kind::Lease, &["create"]).written(),
        rule(Kind::Lease, &["get", "update"]).named(lease::NAME),
    ];
    let mut serving: Vec<Value> = for_serving(options.reach(), options.features)
        .iter()
        .map(Grant::written)
        .collect();
    let name = cluster_name(&options.home);
    if !options.cert_manager {
        home.push(rule(Kind::Secret, &["get", "update"]).named(authority::SECRET));
        let registrations =
            authority::REGISTRATIONS.map(|kind| rule(kind, &["get", "update"]).named(&name));
        serving.extend(
            registrations
                .into_iter()
                .filter(|_| options.is_cluster_scoped()),
        );
    }
    if !options.is_cluster_scoped() {
        home.push(rule(Kind::ConfigMap, &["get"]).written());
        // The etcd and TLS Secrets, whose names are the config's to choose.
        home.extend(
            options
                .features
                .mesh
                .then(|| rule(Kind::Secret, &["get"]).written()),
        );
    }
    grant(NAME, Some(&options.home), home);
    if options.is_cluster_scoped() {
        grant(&name, None, serving);
    } else {
        options
            .namespaces
            .iter()
            .for_each(|namespace| grant(&name, Some(namespace), serving.clone()));
    }
    all.extend(
        options
            .kubeflow
            .then(|| kubeflow(options))
            .into_iter()
            .flatten(),
    );
    all
}

/// What a manager that runs in KServe's Deployment needs for disruption budgets.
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
    let rules = [rule(Kind::DisruptionBudget, OWN).written()];
    [
        object(role, json!({"rules": rules})),
        object(Kind::ClusterRoleBinding, binding),
    ]
}

pub const KUBEFLOW_ROLES: [&str; 3] = [
    "kubeflow-kserve-admin",
    "kubeflow-kserve-edit",
    "kubeflow-kserve-view",
];

/// The roles that Kubeflow's own collect. They carry only the labels that do that, since others may
/// own the rest.
fn kubeflow(options: &Options) -> [Value; 3] {
    let into = |role: &str| format!("rbac.authorization.kubeflow.org/aggregate-to-kubeflow-{role}");
    let namespaced = kinds::defined(Features::default()).filter(|kind| kind.is_namespaced());
    let resources: BTreeSet<&str> = namespaced.map(Kind::plural).collect();
    let rules = |verbs: &[&str]| {
        json!([
            {"apiGroups": [Kind::InferenceService.group()], "resources": resources, "verbs": verbs},
        ])
    };
    let collected =
        json!({"clusterRoleSelectors": [{"matchLabels": {into("kserve-admin"): "true"}}]});
    let edit = [
        READ,
        &["create", "update", "patch", "delete", "deletecollection"],
    ]
    .concat();
    let bodies = [
        json!({"metadata": {"labels": {into("admin"): "true"}}, "aggregationRule": collected}),
        json!({
            "metadata": {"labels": {into("edit"): "true", into("kserve-admin"): "true"}},
            "rules": rules(&edit),
        }),
        json!({"metadata": {"labels": {into("view"): "true"}}, "rules": rules(READ)}),
    ];
    std::array::from_fn(|index| {
        options.object(
            Kind::ClusterRole,
            KUBEFLOW_ROLES[index],
            bodies[index].clone(),
        )
    })
}
