//! Adds storage, credentials, the agent and metrics to a model's pod at admission. Each step is a
//! function of the pod, the config and the facts.
//!
//! The hook may be called again after other hooks, so every step is idempotent.

mod agent;
mod context;
pub(crate) mod credentials;
pub(crate) mod initializer;
mod istio;
mod metrics;
pub(crate) mod oci;
mod oci_fetch;
mod queue_proxy;
mod restricted;
mod s3;
mod safe_rollout;
mod servers;
pub mod storage;
pub(crate) mod storage_spec;
mod token_service;
pub(crate) mod volumes;

pub use context::Context;

pub(crate) use credentials::conceal;

use crate::{
    config::Config,
    facts::Facts,
    json::Json,
    object::{
        Obstacle, keys,
        view::{Object, PodSpec},
    },
};
use serde_json::Value;

/// Injects a pod of an InferenceService, and leaves any other alone. After an error the pod is to
/// be discarded.
pub fn pod(
    pod: &mut Value,
    namespace: &str,
    config: &Config,
    facts: &dyn Facts,
) -> Result<(), Obstacle> {
    if pod.label(keys::SERVICE).is_none() {
        return Ok(());
    }
    let mut spec = pod.at("spec").take();
    let marked = Object::of(pod);
    let cx = Context {
        namespace,
        labels: marked.labels().json(),
        annotations: marked.annotations().json(),
        config,
        facts,
    };
    all_steps(&mut spec, pod.name(), &cx)?;
    // The probes of a pod that is stored cannot change.
    if marked.metadata().resource_version().filled().is_none() {
        safe_rollout::add(&mut spec, &cx);
    }
    pod.set("spec", spec);
    metrics::aggregate(pod, config);
    Ok(())
}

/// Runs every step of injection that changes the pod's spec in a way that could be refused.
pub(crate) fn all_steps(
    spec: &mut Value,
    pod_name: &str,
    cx: &Context<'_>,
) -> Result<(), Obstacle> {
    select_accelerator(spec, cx);
    storage::from_annotation(spec, cx)?;
    agent::add(spec, pod_name, cx)?;
    oci::from_annotation(spec, cx)?;
    istio::share_proxy_user(spec, cx)?;
    token_service::keep_apart(spec, cx);
    restricted::confine(spec, cx);
    Ok(())
}

fn select_accelerator(spec: &mut Value, cx: &Context<'_>) {
    let Some(accelerator) = cx.annotation(keys::GKE_ACCELERATOR) else {
        return;
    };
    let wants_gpu = PodSpec::of(spec).containers().iter().any(|container| {
        container
            .resources()
            .limits()
            .get("nvidia.com/gpu")
            .is_set()
    });
    if wants_gpu {
        spec.at("nodeSelector")
            .set("cloud.google.com/gke-accelerator", accelerator);
    }
}
