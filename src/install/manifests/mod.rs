//! All the objects of an install, as JSON values, in an order in which the first apply succeeds.

pub mod certificates;
pub mod config;
pub mod definitions;
pub mod grants;
pub mod hooks;
pub mod monitoring;
pub mod options;
pub mod roles;
pub mod stock;
pub mod team_roles;
mod workload;

use crate::object::Kind;
use options::{Options, kept};
use serde_json::{Value, json};

/// Every kind that an install makes but its namespace, in an order of removal that leaves nothing
/// stuck.
pub const KINDS: &[Kind] = &[
    Kind::MutatingWebhookConfiguration,
    Kind::ValidatingWebhookConfiguration,
    Kind::Deployment,
    Kind::ClusterRoleBinding,
    Kind::RoleBinding,
    Kind::Service,
    Kind::DisruptionBudget,
    Kind::NetworkPolicy,
    Kind::ServiceMonitor,
    Kind::PrometheusRule,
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
    Kind::Crd,
];

pub fn all(options: &Options) -> Vec<Value> {
    let mut all = definitions::all(options);
    all.push(options.object(Kind::Namespace, &options.home, kept(json!({}))));
    all.extend(roles::all(options));
    all.extend(team_roles::all(options));
    all.push(config::fresh(options));
    all.extend(stock::all(options));
    all.extend(certificates::all(options));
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
