//! What a service's children are made from: its pods, its runtime and its ConfigMaps. A stopped
//! service has these too.

use super::{scene::Scene, shares};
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

pub struct Basis {
    /// Without pods if the service is frozen, or its ConfigMaps cannot be made.
    pub resolved: Resolved,
    pub runtime: RuntimeInUse,
    pub config_maps: Vec<ConfigMap>,
    /// Why one of them could not be written.
    pub failure: Option<Verdict>,
    /// It is left as it runs.
    pub is_frozen: bool,
    pub exposure: Exposure,
}

/// What the status is to say.
#[derive(Debug)]
pub enum RuntimeInUse {
    AsBefore,
    None,
    Namespaced(String),
    ClusterWide(String),
}

pub fn of(scene: Scene<'_>) -> Basis {
    let mut resolved = resolve(scene.naming, scene.service.json(), scene.mode, scene.cx);
    let exposure = exposure_of(scene, &resolved);
    shares::lend_replicas(scene, &mut resolved);
    let mut config_maps = config_maps(scene).unwrap_or_else(|obstacle| {
        drop_pods(&mut resolved, Some(obstacle));
        Vec::new()
    });
    let failure = config_maps.iter().find_map(|map| {
        scene
            .observed
            .failure(Kind::ConfigMap, map.object.name())
            .cloned()
    });
    let is_frozen = is_frozen(scene);
    let runs_as_it_is = is_frozen && !scene.is_stopped();
    let runtime = match resolved.runtime.clone() {
        Some(_) if runs_as_it_is => RuntimeInUse::AsBefore,
        Some((name, true)) => RuntimeInUse::ClusterWide(name),
        Some((name, false)) => RuntimeInUse::Namespaced(name),
        None if is_frozen || resolved.obstacle.is_some() || scene.mode == Mode::ModelMesh => {
            RuntimeInUse::AsBefore
        }
        None => RuntimeInUse::None,
    };
    if runs_as_it_is {
        drop_pods(&mut resolved, None);
        config_maps.retain(|map| map.create_only);
    }
    Basis {
        resolved,
        runtime,
        config_maps,
        failure,
        is_frozen,
        exposure,
    }
}

fn exposure_of(scene: Scene<'_>, resolved: &Resolved) -> Exposure {
    let (service, config) = (scene.service.json(), scene.cx.config);
    let ignored = marks::ignored(service, scene.mode, |part| resolved.pods_of(part), config);
    Exposure {
        is_wanted: !is_private(scene.service.labels().json())
            && exposure::is_asked(Options::of_entry(service), scene.observed, config),
        ignored: ignored.own.into_iter().chain(ignored.of_runtime).next(),
    }
}

impl Basis {
    /// Whether Knative is to keep a component inside the cluster.
    pub fn hides(&self, scene: Scene<'_>, component: Component<'_>) -> bool {
        let live = scene
            .observed
            .get(Kind::KnativeService, &scene.name_of(component));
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

/// With `disable-auto-update`, a service that has been ready is left as it runs. A pod that fails
/// for a moment does not lift that, or the update would arrive at the worst time; editing the
/// unready service does.
fn is_frozen(scene: Scene<'_>) -> bool {
    let service = scene.service;
    if service.annotations().get(keys::DISABLE_AUTO_UPDATE) != "true" {
        return false;
    }
    let kind = match scene.mode {
        Mode::Standard => Kind::Deployment,
        Mode::Knative | Mode::ModelMesh => Kind::KnativeService,
    };
    let status = service.status();
    let has_served = status.url().is_set() && status.components().get("predictor").url().is_set();
    scene.observed.get(kind, &scene.predictor_name()).is_some()
        && (scene.stored("Ready").is_true() || (service.is_observed() && has_served))
}

fn config_maps(scene: Scene<'_>) -> Result<Vec<ConfigMap>, Obstacle> {
    Ok(ca_bundle::copy_for(scene.service.namespace(), scene.cx)?
        .into_iter()
        .chain(model_list(scene))
        .collect())
}

/// Where the TrainedModels of a multi-model service are listed.
fn model_list(scene: Scene<'_>) -> Option<ConfigMap> {
    let owner = scene.service;
    let predictor = service::predictor(owner.json());
    if !predictor.is_multi_model()
        || predictor.implementations().is_empty()
        || scene.mode == Mode::ModelMesh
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
