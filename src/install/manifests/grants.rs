//! What usher may do, and why. `usher doctor` checks a manager against the same list.

use crate::{
    certificates::authority,
    config::features::{Feature, Features, Reach},
    controller::lease,
    json::Json,
    kinds::{self, row::Row},
    object::{Kind, keys},
};
use serde_json::{Value, json};

const WATCH: &[&str] = &["list", "watch"];
const OWN: &[&str] = &["get", "list", "watch", "create", "update", "delete"];

#[derive(Clone, Copy)]
pub struct Grant {
    pub kind: Kind,
    pub subresource: &'static str,
    pub verbs: &'static [&'static str],
    /// The name of the one object that the grant is limited to. It is empty for no limit.
    pub name: &'static str,
    pub why: &'static str,
}

const fn rule(kind: Kind, verbs: &'static [&'static str], why: &'static str) -> Grant {
    Grant {
        kind,
        subresource: "",
        verbs,
        name: "",
        why,
    }
}

impl Grant {
    const fn on(self, subresource: &'static str) -> Grant {
        Grant {
            subresource,
            ..self
        }
    }

    const fn named(self, name: &'static str) -> Grant {
        Grant { name, ..self }
    }

    /// Returns the resource as a role spells it, such as `inferenceservices/status`.
    pub fn resource(&self) -> String {
        let resource = [self.kind.plural(), self.subresource].join("/");
        resource.trim_end_matches('/').to_owned()
    }

    pub fn written(&self) -> Value {
        let mut rule = json!({
            "apiGroups": [self.kind.group()],
            "resources": [self.resource()],
            "verbs": self.verbs,
        });
        rule.set_some(
            "resourceNames",
            (!self.name.is_empty()).then_some([self.name]),
        );
        rule
    }
}

/// Returns the grants that usher needs in each namespace that it serves, or cluster-wide.
pub fn for_serving(reach: Reach) -> Vec<Grant> {
    let defined = rows(Feature::Main).filter(|row| row.definition.is_some());
    let mut all = Vec::from_iter(defined.flat_map(for_kind));
    all.extend(FOR_WORK);
    all.extend(
        kinds::children(Features::default())
            .into_iter()
            .map(for_child),
    );
    let why =
        "To say in a service's status that the config names one that does not exist. Optional";
    let entrances = Kind::ENTRANCES.map(|kind| rule(kind, WATCH, why));
    if reach == Reach::Cluster {
        all.extend(entrances);
    }
    all.retain(|rule| reach.covers(rule.kind));
    all
}

/// Returns the grants that ModelMesh mode adds to those of [`for_serving`].
pub fn for_mesh() -> Vec<Grant> {
    rows(Feature::Mesh)
        .flat_map(for_kind)
        .chain(FOR_MESH)
        .collect()
}

/// Returns the grants for the work on LLMInferenceServices. KServe's role for that allows them all.
pub fn for_llm() -> Vec<Grant> {
    let read = [Kind::Pod, Kind::Gateway, Kind::GatewayClass];
    let mut all = Vec::from_iter(rows(Feature::Llm).flat_map(for_kind));
    all.extend(kinds::children(Features::LLM).into_iter().map(for_child));
    all.extend(read.map(|kind| rule(kind, WATCH, "To tell of it in a status")));
    all.push(rule(
        Kind::AccessReview,
        &["create"],
        "To ask whether the writer of a service may create routes and bindings",
    ));
    all
}

pub fn for_child(kind: Kind) -> Grant {
    rule(
        kind,
        OWN,
        "To make it for a service or a graph, keep it as planned, and delete it once it is not wanted",
    )
}

fn rows(feature: Feature) -> impl Iterator<Item = &'static Row> {
    kinds::ROWS.iter().filter(move |row| row.feature == feature)
}

fn for_kind(row: &Row) -> Vec<Grant> {
    let why = if row.verbs.contains(&"delete") {
        "To reconcile it, to keep its finalizer and labels, and to delete it with its service"
    } else if row.verbs.contains(&"patch") {
        "To reconcile it, and to add and release its finalizer"
    } else if row.is_reconciled() {
        "To reconcile it"
    } else {
        "To make pods from it"
    };
    let status = rule(row.kind, &["update"], "To write its status").on("status");
    let blocking = "Some API servers ask for it before an owner reference may block a deletion";
    let finalizers = rule(row.kind, &["update"], blocking).on("finalizers");
    let mut all = vec![rule(row.kind, row.verbs, why)];
    all.extend(row.is_reconciled().then_some(status));
    all.extend(row.parent().map(|_| finalizers));
    all
}

const CACHES: &str = "To mount a model that is cached on the nodes";

const FOR_WORK: [Grant; 8] = [
    rule(Kind::LocalModelCache, WATCH, CACHES),
    rule(Kind::LocalModelNamespaceCache, WATCH, CACHES),
    rule(
        Kind::Namespace,
        WATCH,
        "To read the labels for Pod Security, the pod hook and ModelMesh",
    ),
    rule(
        Kind::Pod,
        WATCH,
        "To say why a model does not run. Only the pods of services are listed",
    ),
    rule(
        Kind::ConfigMap,
        &["get", "create", "update"],
        "To keep a service's list of TrainedModels and a namespace's copy of the CA bundle, and to read Knative's settings",
    ),
    rule(
        Kind::Secret,
        &["get"],
        "To see which keys a storage Secret has, so that a pod can refer to them. Users choose the names, so the rule cannot list them. Secrets are never listed or watched",
    ),
    rule(
        Kind::ServiceAccount,
        &["get"],
        "To find the Secrets and the cloud role of a pod's account",
    ),
    rule(
        Kind::Event,
        &["create"],
        "To tell of readiness and failures",
    ),
];

const ETCD_COPY: &str = "To keep each namespace's copy of the etcd Secret";

const FOR_MESH: [Grant; 6] = [
    rule(Kind::Endpoints, WATCH, "To find the mesh's pods"),
    rule(
        Kind::ServiceMonitor,
        OWN,
        "To have the mesh's metrics scraped",
    ),
    rule(Kind::Pvc, &["get"], "To mount only claims that exist"),
    rule(Kind::Secret, &["create"], ETCD_COPY),
    rule(Kind::Secret, &["update", "delete"], ETCD_COPY).named(keys::MESH_ETCD_SECRET),
    rule(
        Kind::ConfigMap,
        &["delete"],
        "To remove the type constraints with a namespace's last runtime",
    )
    .named(keys::MESH_CONSTRAINTS_MAP),
];

/// Whether a role of usher's is that of an install with ModelMesh.
pub fn grants_mesh(role: &Value) -> bool {
    role["rules"]
        .items()
        .contains(&rule(Kind::Predictor, WATCH, "").written())
}

/// The grants that every install needs in usher's own namespace.
pub const AT_HOME: [Grant; 3] = at_home(lease::NAME);

pub const fn at_home(lease: &'static str) -> [Grant; 3] {
    [
        rule(Kind::ConfigMap, WATCH, "To follow the config"),
        rule(
            Kind::Lease,
            &["create"],
            "To make the lease. A name cannot limit this verb",
        ),
        rule(Kind::Lease, &["get", "update"], "To elect a leader").named(lease),
    ]
}

pub const FOR_OWN_CERTIFICATES: Grant = rule(
    Kind::Secret,
    &["get", "update"],
    "To share and renew its certificate",
)
.named(authority::SECRET);

pub const IN_NAMESPACE_SCOPE: [Grant; 2] = [
    rule(Kind::ConfigMap, &["get"], "To read the CA bundle"),
    rule(Kind::Secret, &["get"], "To check the token of a scrape").named(keys::METRICS_SECRET),
];

pub const FOR_MESH_IN_NAMESPACE_SCOPE: Grant = rule(
    Kind::Secret,
    &["get"],
    "To read the etcd and TLS Secrets, whose names the config chooses",
);

/// Returns the cluster-wide grants on webhook registrations. An install limits these grants by name
/// to its own two registrations.
pub fn for_registrations() -> [Grant; 2] {
    let why = "To publish its CA. Limited to its own, by name";
    authority::REGISTRATIONS.map(|kind| rule(kind, &["get", "update"], why))
}
