//! Parses the config and the catalog whenever they change, so that no review has to parse them.

use super::{cache::Cluster, entry::Entry};
use crate::{
    config::Config,
    facts::{
        Catalog, Fact,
        fact::{Shelf, shelve},
        local_cache::LocalCache,
        runtime::Runtime,
        storage_container::StorageContainer,
    },
    kinds::Link,
    no_effect::config_keys::{self, Unknown},
    object::{Kind, keys, view::KeyValues},
    telemetry::metrics::METRICS,
};
use serde_json::Value;
use std::{
    any::Any,
    sync::{Arc, atomic::Ordering},
};

impl Cluster {
    /// Parses the config from its ConfigMap's entry, and reports its faults. If the ConfigMap was
    /// deleted, the last values stay in use.
    pub(super) fn reload_config(&self, entry: Option<&Entry>) {
        let Some(entry) = entry else {
            return tracing::error!(
                config_map = keys::CONFIG_MAP,
                "the ConfigMap was deleted; its last values stay in use"
            );
        };
        let last = self.config.load_full();
        let map = entry.value();
        let data = KeyValues::of(&map).data();
        let config = Config::load(data.json(), self.site.clone(), Some(&last));
        for Unknown { section, message } in config_keys::unknown(data) {
            tracing::warn!(
                key = section,
                problem = message,
                "a part of the config has no effect"
            );
        }
        for fault in &last.faults {
            METRICS.config_faults.remove(&[("key", fault.key)]);
        }
        for fault in &config.faults {
            METRICS
                .config_faults
                .get_or_create(&[("key", fault.key)])
                .set(1);
            tracing::error!(
                key = fault.key,
                problem = fault.problem,
                "a section of the config is bad; its last good value, if any, stays in use"
            );
        }
        self.config.store(Arc::new(config));
        self.config_read.store(true, Ordering::Relaxed);
        tracing::info!(config_map = keys::CONFIG_MAP, "read the config");
    }

    /// Parses ModelMesh's config, once the ConfigMaps have been listed. Only a full list can tell
    /// that a ConfigMap does not exist, and so that the defaults apply.
    pub(super) fn reload_mesh_config(&self) {
        if !self.runs_mesh()
            || self
                .stores(Kind::ConfigMap)
                .any(|store| !store.state().is_listed())
        {
            return;
        }
        let [defaults, user] = [keys::MESH_DEFAULTS_MAP, keys::MESH_CONFIG_MAP].map(|name| {
            self.get(Kind::ConfigMap, &self.site.home, name)
                .map(|entry| entry.value())
        });
        let mut config = Config::clone(&self.config.load());
        let label = [("key", keys::MESH_CONFIG_MAP)];
        match config.load_mesh(defaults.as_ref(), user.as_ref()) {
            Ok(()) => drop(METRICS.config_faults.remove(&label)),
            Err(problem) => {
                METRICS.config_faults.get_or_create(&label).set(1);
                tracing::error!(
                    problem,
                    "ModelMesh's config is bad; its last good value, if any, stays in use"
                );
            }
        }
        self.config.store(Arc::new(config));
    }

    fn shelf<T: Any + Send + Sync>(&self, kind: Kind, parse: fn(&Value) -> T) -> Shelf<T> {
        let standings: Vec<_> = self
            .stores(kind)
            .map(|store| store.state().as_fact(kind))
            .collect();
        // One namespace that may not be read does not hide the others.
        let unknown = standings
            .iter()
            .find(|standing| matches!(standing, Fact::Unknown(_)));
        let standing = unknown
            .or(standings.iter().find(|standing| standing.known().is_some()))
            .or(standings.first());
        let items = self
            .all(kind)
            .filter_map(|entry| Some((entry.key.0.to_string(), entry.parsed(parse)?)));
        standing
            .cloned()
            .unwrap_or_default()
            .and_then(|()| shelve(items))
    }

    /// Rebuilds the part of the catalog that comes from this kind's caches, if any does.
    pub(super) fn refresh_catalog(&self, kind: Kind) {
        let edit = |edit: &dyn Fn(&mut Catalog)| {
            self.catalog.rcu(|catalog| {
                let mut catalog = Catalog::clone(catalog);
                edit(&mut catalog);
                catalog
            });
        };
        match kind {
            Kind::ServingRuntime => {
                edit(&|catalog| catalog.runtimes = self.shelf(kind, Runtime::new))
            }
            Kind::ClusterServingRuntime => {
                edit(&|catalog| catalog.cluster_runtimes = self.shelf(kind, Runtime::new))
            }
            Kind::ClusterStorageContainer => edit(&|catalog| {
                catalog.storage_containers = self.shelf(kind, StorageContainer::new)
            }),
            Kind::LocalModelCache => {
                edit(&|catalog| catalog.local_caches = self.shelf(kind, LocalCache::new))
            }
            Kind::LocalModelNamespaceCache => {
                edit(&|catalog| catalog.namespace_caches = self.shelf(kind, LocalCache::new))
            }
            Kind::Namespace => edit(&|catalog| {
                catalog.control_plane_namespaces = Arc::new(
                    self.linked(kind, &Link::ControlPlane, "")
                        .iter()
                        .map(|entry| entry.key.1.to_string())
                        .collect(),
                )
            }),
            _ => {}
        }
    }
}
