//! Everything that an install consists of, as values, in an order that works the first time.

mod definitions;
pub mod grants;
mod hooks;
mod monitoring;
pub mod options;
pub mod roles;
pub mod team_roles;
mod workload;

use crate::{
    certificates::{
        authority,
        names::{NAME, service_host},
    },
    config::builtin,
    json::Json,
    object::{Kind, keys, names},
    offline,
};
use options::Options;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::sync::Arc;

/// On a stock runtime: what its spec was when it was installed, which tells whether someone has
/// edited it.
pub const DIGEST: &str = "kserve-usher/installed-spec";

/// Every kind that an install makes but its namespace, in an order of removal that leaves nothing
/// stuck.
pub const KINDS: &[Kind] = &[
    Kind::MutatingHooks,
    Kind::ValidatingHooks,
    Kind::Deployment,
    Kind::ClusterRoleBinding,
    Kind::RoleBinding,
    Kind::Service,
    Kind::DisruptionBudget,
    Kind::NetworkPolicy,
    Kind::ServiceMonitor,
    Kind::AlertRules,
    Kind::Certificate,
    Kind::Issuer,
    Kind::Secret,
    Kind::ConfigMap,
    Kind::ServiceAccount,
    Kind::Role,
    Kind::ClusterRole,
    Kind::ServingRuntime,
    Kind::ClusterServingRuntime,
    Kind::ClusterStorageContainer,
    Kind::Definition,
];

pub fn digest(spec: &Value) -> String {
    names::short_hash(&Sha256::digest(spec.to_string()), 16)
}

pub fn all(options: &Options) -> Vec<Value> {
    let mut all = definitions::all(options);
    all.push(options.object(Kind::Namespace, &options.home, json!({})));
    all.extend(roles::all(options));
    all.extend(team_roles::all(options));
    all.push(options.object(
        Kind::ConfigMap,
        keys::CONFIG_MAP,
        json!({"data": builtin::data_to_install(options.default_mode)}),
    ));
    all.extend(stock(options));
    all.extend(certificates(options));
    if options.webhook_url.is_none() {
        all.extend(workload::all(options));
    }
    all.extend(
        options
            .monitoring
            .then(|| monitoring::all(options))
            .into_iter()
            .flatten(),
    );
    all.extend(hooks::all(options));
    all
}

fn stock(options: &Options) -> Vec<Value> {
    let marked = |kind: Kind, mut object: Value| {
        let name = object.name().to_owned();
        let digest = digest(&object["spec"]);
        object.at("metadata").at("annotations").set(DIGEST, digest);
        options.object(kind, &name, object)
    };
    let stock = || offline::stock(options.features.mesh).map(Arc::unwrap_or_clone);
    if options.is_cluster_scoped() {
        return stock()
            .filter_map(|object| Some(marked(Kind::of(&object)?, object)))
            .collect();
    }
    let runtimes =
        || stock().filter(|object| Kind::of(object) == Some(Kind::ClusterServingRuntime));
    let each = options
        .namespaces
        .iter()
        .flat_map(|namespace| runtimes().map(move |runtime| (namespace, runtime)));
    let placed = each.map(|(namespace, mut runtime)| {
        runtime.at("metadata").set("namespace", namespace.as_str());
        marked(Kind::ServingRuntime, runtime)
    });
    placed.collect()
}

/// usher fills its own Secret. It is made here so that usher's role can be limited to that one
/// name.
fn certificates(options: &Options) -> Vec<Value> {
    let host = options
        .webhook_url
        .as_ref()
        .and_then(http::Uri::host)
        .map(|host| host.trim_matches(['[', ']']).to_owned());
    let host = host.unwrap_or_else(|| service_host(&options.home));
    if !options.cert_manager {
        return vec![options.object(
            Kind::Secret,
            authority::SECRET,
            json!({"metadata": {"annotations": {authority::HOSTS: host}}}),
        )];
    }
    let spec = json!({
        "secretName": workload::ISSUED_SECRET,
        "dnsNames": [host],
        "issuerRef": {"kind": "Issuer", "name": NAME},
    });
    vec![
        options.object(Kind::Issuer, NAME, json!({"spec": {"selfSigned": {}}})),
        options.object(Kind::Certificate, NAME, json!({"spec": spec})),
    ]
}
