//! Reconciles the ModelMesh of one namespace, and leaves an `Overview` of the result for the
//! reconciles of that namespace's models.

mod etcd;
mod grpc;
mod logins;
mod model;
mod pods;
mod records;
mod shared;
pub mod site;

use super::{
    converge::{Pace, Run},
    lock::locked,
    next::Next,
    parent::children,
    queue::{Job, Priority},
    state::{Controller, INPUTS, Memory},
};
use crate::{
    cluster::{CacheState, Cluster, jitter},
    config::mesh::Mesh,
    facts::Facts,
    kinds::{
        Link,
        mesh::{
            self,
            model::{Model, OWNERS},
            namespace::{Demand, NamespacePlan},
            overview::Overview,
        },
    },
    object::{Kind, keys, reasons},
    plan::Context,
};
use pods::Presence;
use site::{Etcd, MeshState};
use std::{collections::BTreeSet, sync::Arc, time::Duration};
use tokio::time::Instant;

/// How often a namespace's Secrets and `tc-config` are read, since they are not watched. They are
/// also read whenever a model is edited.
const RECHECK: Duration = Duration::from_secs(30);
const RECHECK_IN_TROUBLE: Duration = Duration::from_secs(5);

/// Returns the cached Predictors and InferenceServices of a namespace that are ModelMesh models.
pub fn models(cluster: &Cluster, namespace: &str) -> Vec<Arc<Model>> {
    let entries = OWNERS
        .iter()
        .flat_map(|(kind, _)| cluster.linked(*kind, &Link::Mesh, namespace));
    entries
        .filter_map(|entry| entry.parsed(Model::new))
        .collect()
}

/// Returns why the caches cannot be trusted to hold every object of these kinds, if that is so. An
/// absence from them would be taken for a deletion.
fn doubt(cluster: &Cluster, kinds: &[Kind], namespace: &str) -> Option<String> {
    kinds
        .iter()
        .find_map(|kind| match cluster.state_of(*kind, namespace) {
            CacheState::Current | CacheState::NotServed | CacheState::NotWatched => None,
            CacheState::Loading | CacheState::Stale => {
                Some(format!("usher has not read {} yet", kind.resource()))
            }
            CacheState::Forbidden(why) | CacheState::Failing(why) => Some(why.to_string()),
        })
}

/// Returns when to reconcile a namespace again. A namespace that the mesh does not serve gets no
/// periodic reconcile.
fn recheck(view: &Overview, models: &[Arc<Model>]) -> Next {
    let obstacle = view.obstacle.as_ref();
    let is_doubtful =
        obstacle.is_some_and(|obstacle| obstacle.reason != reasons::NAMESPACE_NOT_SERVED);
    if is_doubtful || view.trouble.is_some() || view.takers_in_trouble(models) {
        Next::After(jitter::at_least(RECHECK_IN_TROUBLE))
    } else if obstacle.is_some() {
        Next::Rest
    } else {
        Next::After(jitter::at_least(RECHECK))
    }
}

impl Controller<'_> {
    fn site(&self, namespace: &str) -> Option<Arc<MeshState>> {
        locked(&self.meshes).get(namespace).cloned()
    }

    /// Reconciles the ModelMesh of one namespace, and leaves an `Overview` for its models' jobs.
    pub(super) async fn mesh_namespace(
        &self,
        namespace: &Arc<str>,
        priority: Priority,
        memory: &mut Memory,
    ) -> Next {
        let cluster = self.cluster;
        let models = models(cluster, namespace);
        let holders = OWNERS.map(|(kind, _)| kind);
        if self.is_in_doubt(INPUTS, namespace) || self.is_in_doubt(&holders, namespace) {
            return Next::once_current();
        }
        let Some(site) = self.site_unless_deleted(namespace).await else {
            *memory = Memory::default();
            return Next::Rest;
        };
        let config = cluster.config.load_full();

        // Where the models decide the pods' volumes, not knowing all of them would restart the
        // pods.
        let mut needed = vec![Kind::ServingRuntime];
        if config.mesh().is_ok_and(|mesh| mesh.any_claim) {
            needed.extend(holders);
        }
        if let Some(why) = doubt(cluster, &needed, namespace) {
            self.publish_view(namespace, &site, Overview::unknown(&why), Presence::Same);
            return Next::After(RECHECK_IN_TROUBLE);
        }

        let knows_all = doubt(cluster, &holders, namespace).is_none();
        let (expired, grace) =
            site.expire(&models, knows_all.then(|| config.mesh().ok()).flatten());
        let observed = children(cluster, Kind::MESH_CHILDREN, &Link::Mesh, namespace);
        let mut run = Run::new(memory, observed);
        let demand = Demand {
            models: &models,
            expired: &expired,
        };
        let mut planned = NamespacePlan::default();
        let mut shared = None;
        let replan = async |run: &mut Run<'_>| {
            let plan = |facts: &dyn Facts| {
                let cx = Context {
                    config: &config,
                    facts,
                };
                mesh::namespace::plan(namespace, &demand, &run.observed, cx)
            };
            planned = self.with_fetched_facts(plan).await.value;
            // The ConfigMap and Secret that the pods mount are created before the pods, and deleted
            // before the Service that shows that usher was here.
            if let (None, None, Ok(mesh)) = (&shared, &planned.plan.obstacle, config.mesh()) {
                let constraints = planned.constraints.as_ref();
                shared = Some(self.share(namespace, &site, mesh, constraints).await);
            }
            std::mem::take(&mut planned.plan)
        };
        let pace = match priority {
            Priority::Edit => Pace::AtOnce,
            Priority::Event | Priority::Backlog => Pace::InTurn,
        };
        // The models are served even if a write has to wait.
        let converged = self.converge(pace, &mut run, replan).await.is_ok();

        let (view, presence) = match (shared, config.mesh()) {
            (Some(etcd), Ok(mesh)) => {
                self.connect(namespace, &site, mesh, etcd, planned.view)
                    .await
            }
            _ => (planned.view, Presence::Same),
        };
        let recheck = recheck(&view, &models);
        self.publish_view(namespace, &site, view, presence);
        if recheck == Next::Rest && models.is_empty() {
            locked(&self.meshes).remove(namespace);
        }
        if converged {
            run.next.or_sooner(recheck).or_sooner(grace)
        } else {
            Next::Retry
        }
    }

    async fn site_unless_deleted(&self, namespace: &Arc<str>) -> Option<Arc<MeshState>> {
        let are_listed = self.cluster.state_everywhere(Kind::Namespace).is_listed();
        if are_listed && self.cluster.get(Kind::Namespace, "", namespace).is_none() {
            let site = locked(&self.meshes).remove(namespace)?;
            site.drop_login().await;
            return None;
        }
        let new = || Arc::new(MeshState::new(namespace, self.queue.clone()));
        Some(
            locked(&self.meshes)
                .entry(namespace.clone())
                .or_insert_with(new)
                .clone(),
        )
    }

    /// Updates the etcd watch and the connections to the mesh's pods. Returns the overview with any
    /// trouble added, and whether pods have come or gone.
    async fn connect(
        &self,
        namespace: &str,
        site: &MeshState,
        mesh: &Mesh,
        etcd: Result<Etcd, String>,
        mut view: Overview,
    ) -> (Overview, Presence) {
        view.trouble = view.trouble.or(etcd.as_ref().err().cloned());
        site.follow(etcd.unwrap_or_else(Etcd::Unknown), mesh);
        match self.find_pods(namespace, site, mesh, &view).await {
            Ok(presence) => (view, presence),
            Err(why) => (Overview::unknown(&why), Presence::Same),
        }
    }

    /// Finds the addresses of the mesh's pods, and directs later gRPC calls to them.
    async fn find_pods(
        &self,
        namespace: &str,
        site: &MeshState,
        mesh: &Mesh,
        view: &Overview,
    ) -> Result<Presence, String> {
        let addresses = match self.cluster.get(Kind::Endpoints, namespace, &mesh.service) {
            _ if view.obstacle.is_some() => Vec::new(),
            _ if !mesh.endpoint.is_empty() => vec![mesh::etcd::address(&mesh.endpoint)],
            Some(endpoints) => {
                let selector = format!("{}%3D{}", keys::MESH_SERVICE, mesh.service);
                let query = format!("labelSelector={selector}&resourceVersion=0");
                let mut of_pods = BTreeSet::new();
                let listing = self.client.each(Kind::Pod, namespace, &query, |pod| {
                    of_pods.extend(mesh::endpoints::ips_of(&pod))
                });
                listing
                    .await
                    .map_err(|error| format!("ModelMesh's pods cannot be listed: {error}"))?;
                mesh::endpoints::addresses(&endpoints.value(), &of_pods)
            }
            None => {
                doubt(self.cluster, &[Kind::Endpoints], namespace).map_or(Ok(Vec::new()), Err)?
            }
        };
        let tls = if addresses.is_empty() {
            None
        } else {
            self.client_identity(namespace, mesh).await?
        };
        site.pods.set_addresses(addresses, tls)
    }

    fn publish_view(&self, namespace: &str, site: &MeshState, view: Overview, presence: Presence) {
        // One failed read is not worth a write to every model's status, and another to take it
        // back.
        let unknown = view
            .obstacle
            .as_ref()
            .is_some_and(|obstacle| obstacle.reason == reasons::CLUSTER_UNREADABLE);
        let earlier = locked(&site.unknown_since).take();
        let since = unknown.then(|| earlier.unwrap_or_else(Instant::now));
        *locked(&site.unknown_since) = since;
        if since.is_some_and(|since| since.elapsed() < RECHECK_IN_TROUBLE) {
            return;
        }
        let before = locked(&site.view).replace(Arc::new(view.clone()));
        if presence == Presence::Same && before.as_deref() == Some(&view) {
            return;
        }
        for trouble in view.troubles().difference(
            &before
                .as_deref()
                .map(Overview::troubles)
                .unwrap_or_default(),
        ) {
            // The API server's own words may quote the object.
            tracing::warn!(
                namespace,
                "{}",
                trouble.split(" was refused: ").next().unwrap_or_default()
            );
        }
        site.records.wake_all();
        for (kind, _) in OWNERS {
            self.cluster
                .linked(kind, &Link::Mesh, namespace)
                .iter()
                .for_each(|entry| {
                    self.queue.add(
                        Job {
                            kind,
                            key: entry.key.clone(),
                        },
                        Priority::Backlog,
                    )
                });
        }
    }
}
