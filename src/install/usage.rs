//! Finds the stock objects that running models use. Changing such an object restarts those models.

use super::{
    existing::Scope,
    session::{InstallError, Step},
};
use crate::{
    cluster::Client,
    facts::{Catalog, given::Given, runtime_choice::Wanted},
    json::Json,
    object::{
        FieldPath, Kind, keys, legacy,
        service::{self, Component},
        view::{Object, PredictorSpec},
    },
};
use serde_json::Value;
use std::sync::Arc;

pub struct Usage {
    services: Vec<Value>,
    /// ModelMesh's Deployments, each of which a runtime owns.
    deployments: Vec<Value>,
    catalog: Catalog,
}

impl Usage {
    pub async fn read(client: &Client, scope: &Scope) -> Result<Usage, InstallError> {
        let list = async |kind: Kind, query: &str| {
            let mut all = Vec::new();
            let covered = scope.namespaces.iter();
            for namespace in covered.filter(|it| kind.is_namespaced() || it.is_empty()) {
                let found = client.all(kind, namespace, query).await;
                all.extend(found.to(format!("list {}", kind.resource()))?);
            }
            Ok::<_, InstallError>(all)
        };
        let mut runtimes = list(Kind::ServingRuntime, "").await?;
        runtimes.extend(list(Kind::ClusterServingRuntime, "").await?);
        let of_mesh = format!("labelSelector={}", keys::MESH_SERVICE);
        Ok(Usage {
            services: list(Kind::InferenceService, "").await?,
            deployments: list(Kind::Deployment, &of_mesh).await?,
            catalog: Given::new(runtimes.into_iter().map(Arc::new)).catalog,
        })
    }

    /// Whether writing a stock object could restart a model.
    pub fn restarts(&self, kind: Kind, wanted: &Value, live: Option<&Value>) -> bool {
        let services = self.services.iter();
        if kind == Kind::ClusterStorageContainer {
            // The storage container of a single storage URI is only read as a pod starts. Only
            // `storageUris` puts it into the pod template.
            let is_in_template = |part: Component<'_>| !part.view().storage_uris().is_empty();
            return live.is_some() && services.flat_map(parts).any(is_in_template);
        }
        let uid = live.map(|live| Object::of(live).metadata().uid());
        let runs_on_it = |deployment: &Value| {
            let owner = Object::of(deployment).controller();
            owner
                .zip(uid)
                .is_some_and(|(owner, uid)| owner.uid().matches(uid))
        };
        let mut written = live.unwrap_or(wanted).clone();
        written.set("spec", Object::of(wanted).any_spec().json().clone());
        let after = self.catalog.under(&Given::new([Arc::new(written)]).catalog);
        let is_it = |choice: &Choice| *choice == (kind, wanted.name().to_owned());
        // A model that has no runtime now has nothing to lose.
        let is_touched = |service: &Value| {
            parts(service).any(|part| {
                choice(&self.catalog, service, part).is_some_and(|now| {
                    is_it(&now) || choice(&after, service, part).is_some_and(|then| is_it(&then))
                })
            })
        };
        let is_near =
            |service: &&Value| !kind.is_namespaced() || service.namespace() == wanted.namespace();
        self.deployments.iter().any(runs_on_it) || services.filter(is_near).any(is_touched)
    }
}

/// The kind and the name of a runtime.
type Choice = (Kind, String);

fn parts(service: &Value) -> impl Iterator<Item = Component<'_>> {
    service::components(service).chain(service::canaries(service))
}

fn choice(catalog: &Catalog, service: &Value, part: Component<'_>) -> Option<Choice> {
    let mut spec = part.spec.clone();
    legacy::modernize(&mut spec);
    let spec = PredictorSpec::of(&spec);
    let wanted = Wanted {
        namespace: service.namespace(),
        model: spec.model().if_set()?.json(),
        at: &FieldPath::default(),
        multi_node: spec.worker_spec().is_set(),
        on_namespaced: false,
    };
    let runtime = catalog.select_runtime(&wanted).ok()?;
    let kind = if runtime.cluster_wide {
        Kind::ClusterServingRuntime
    } else {
        Kind::ServingRuntime
    };
    Some((kind, runtime.name.clone()))
}
