//! Everything that an install consists of, as values, in an order that works the first time.

mod definitions;
mod hooks;
mod monitoring;
pub mod roles;
mod workload;

use super::{MARK, authority};
use crate::{
    api::{Json, Kind, keys, names, service::Mode},
    config::builtin,
    offline,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::sync::Arc;

pub const NAME: &str = "usher";
pub const DEFAULT_IMAGE: &str = concat!("usher:", env!("CARGO_PKG_VERSION"));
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

#[derive(Clone)]
pub struct Options {
    pub home: String,
    pub image: String,
    /// Empty for cluster scope.
    pub namespaces: Vec<String>,
    pub default_mode: Mode,
    pub kubeflow: bool,
    pub modelmesh: bool,
    pub cert_manager: bool,
    pub monitoring: bool,
    pub network_policy: bool,
    /// Where a manager outside the cluster listens.
    pub webhook_url: Option<http::Uri>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            home: "kserve".into(),
            image: DEFAULT_IMAGE.into(),
            namespaces: Vec::new(),
            default_mode: Mode::Standard,
            kubeflow: false,
            modelmesh: false,
            cert_manager: false,
            monitoring: false,
            network_policy: false,
            webhook_url: None,
        }
    }
}

impl Options {
    pub fn is_cluster_scoped(&self) -> bool {
        self.namespaces.is_empty()
    }

    /// An object of this install, with `body` beside its metadata. A namespaced one is in the home
    /// namespace.
    fn object(&self, kind: Kind, name: &str, mut body: Value) -> Value {
        body.extend_with(&json!({"apiVersion": kind.api_version(), "kind": kind.name()}));
        let metadata = body.at("metadata");
        metadata.set("name", name);
        metadata.at("labels").set(MARK, self.home.as_str());
        if kind.is_namespaced() {
            metadata.set_default("namespace", self.home.as_str());
        }
        body
    }
}

pub fn service_host(home: &str) -> String {
    format!("{NAME}.{home}.svc")
}

pub fn digest(spec: &Value) -> String {
    names::short_hash(&Sha256::digest(spec.to_string()), 16)
}

pub fn all(options: &Options) -> Vec<Value> {
    let mut all = definitions::all(options);
    all.push(options.object(Kind::Namespace, &options.home, json!({})));
    all.extend(roles::all(options));
    all.push(options.object(
        Kind::ConfigMap,
        keys::CONFIG_MAP,
        json!({"data": builtin::data(options.default_mode)}),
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
    let stock = || offline::stock(options.modelmesh).map(Arc::unwrap_or_clone);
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
