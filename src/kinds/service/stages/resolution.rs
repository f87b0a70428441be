//! Resolves what a service's children are made from: its pod specs, its runtime and its ConfigMaps.
//! This stage runs for a stopped service too.

use super::{input::PlanInput, shares};
use crate::{
    json::Json,
    kinds::service::{
        pods::{Resolved, components::resolve},
        routes::marks,
    },
    object::{
        Kind, Mode, Obstacle, is_private, keys, names,
        options::Options,
        service::{self, Component},
    },
    plan::{ConfigMap, Verdict, child},
    workload::{
        ca_bundle,
        exposure::{self, Exposure},
    },
};
use serde_json::{Value, json};

pub struct Resolution {
    /// The service's resolved pods. There are none if `disable-auto-update` has frozen the service,
    /// or if its ConfigMaps cannot be made.
    pub resolved: Resolved,
    pub runtime: RuntimeInUse,
    pub config_maps: Vec<ConfigMap>,
    /// Why one of the ConfigMaps could not be written.
    pub failure: Option<Verdict>,
    /// Whether `disable-auto-update` leaves the service as it runs.
    pub is_frozen: bool,
    pub exposure: Exposure,
}

/// The runtime that the service's status is to name.
#[derive(Debug)]
pub enum RuntimeInUse {
    AsBefore,
    None,
    Namespaced(String),
    ClusterWide(String),
}

pub fn of(input: PlanInput<'_>) -> Resolution {
    let mut resolved = resolve(input.naming, input.service.json(), input.mode, input.cx);
    let exposure = exposure_of(input, &resolved);
    shares::lend_replicas(input, &mut resolved);
    let mut config_maps = config_maps(input).unwrap_or_else(|obstacle| {
        drop_pods(&mut resolved, Some(obstacle));
        Vec::new()
    });
    let failure = config_maps.iter().find_map(|map| {
        input
            .observed
            .failure(Kind::ConfigMap, map.object.name())
            .cloned()
    });
    let is_frozen = is_frozen(input);
    let runs_as_it_is = is_frozen && !input.is_stopped();
    let runtime = match resolved.runtime.clone() {
        Some(_) if runs_as_it_is => RuntimeInUse::AsBefore,
        Some((name, true)) => RuntimeInUse::ClusterWide(name),
        Some((name, false)) => RuntimeInUse::Namespaced(name),
        None if is_frozen || resolved.obstacle.is_some() || input.mode == Mode::ModelMesh => {
            RuntimeInUse::AsBefore
        }
        None => RuntimeInUse::None,
    };
    if runs_as_it_is {
        drop_pods(&mut resolved, None);
        config_maps.retain(|map| map.create_only);
    }
    Resolution {
        resolved,
        runtime,
        config_maps,
        failure,
        is_frozen,
        exposure,
    }
}

fn exposure_of(input: PlanInput<'_>, resolved: &Resolved) -> Exposure {
    let (service, config) = (input.service.json(), input.cx.config);
    let ignored = marks::ignored(service, input.mode, |part| resolved.pods_of(part), config);
    Exposure {
        is_wanted: !is_private(input.service.labels().json())
            && exposure::is_asked(Options::of_entry(service), input.observed, config),
        ignored: ignored.own.into_iter().chain(ignored.of_runtime).next(),
    }
}

impl Resolution {
    /// Whether Knative is to keep a component inside the cluster.
    pub fn hides(&self, input: PlanInput<'_>, component: Component<'_>) -> bool {
        let live = input
            .observed
            .get(Kind::KnativeService, &input.name_of(component));
        let rendered = self.resolved.pods_of(component).map(|pods| &pods.labels);
        is_private(rendered.unwrap_or(component.view().labels().json()))
            || !self.exposure.allows(Kind::KnativeService, live)
    }
}

fn drop_pods(resolved: &mut Resolved, obstacle: Option<Obstacle>) {
    resolved.components.clear();
    resolved.canaries.clear();
    resolved.obstacle = obstacle;
}

/// Whether `disable-auto-update` freezes the service, which it does once the service has been
/// ready. A pod that fails for a moment does not unfreeze the service, or the update would arrive
/// at the worst time. Editing the service while it is unready does unfreeze it.
fn is_frozen(input: PlanInput<'_>) -> bool {
    let service = input.service;
    if service.annotations().get(keys::DISABLE_AUTO_UPDATE) != "true" {
        return false;
    }
    let kind = match input.mode {
        Mode::Standard => Kind::Deployment,
        Mode::Knative | Mode::ModelMesh => Kind::KnativeService,
    };
    let status = service.status();
    let has_served = status.url().is_set() && status.components().get("predictor").url().is_set();
    input.observed.get(kind, &input.predictor_name()).is_some()
        && (input.stored("Ready").is_true() || (service.is_observed() && has_served))
}

fn config_maps(input: PlanInput<'_>) -> Result<Vec<ConfigMap>, Obstacle> {
    Ok(ca_bundle::copy_for(input.service.namespace(), input.cx)?
        .into_iter()
        .chain(model_list(input))
        .collect())
}

/// Returns the ConfigMap that lists the TrainedModels of a multi-model service.
fn model_list(input: PlanInput<'_>) -> Option<ConfigMap> {
    let owner = input.service;
    let predictor = service::predictor(owner.json());
    if !predictor.is_multi_model()
        || predictor.implementations().is_empty()
        || input.mode == Mode::ModelMesh
    {
        return None;
    }
    let name = names::model_config(owner.name());
    let mut object = child(
        Kind::ConfigMap,
        &name,
        owner.json(),
        owner.labels().json(),
        &Value::Null,
    );
    object.set("data", json!({"models.json": "[]"}));
    Some(ConfigMap {
        object,
        create_only: true,
    })
}
