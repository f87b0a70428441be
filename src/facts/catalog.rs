//! The facts that change seldom, and so are parsed once.

use super::{
    fact::{Fact, Shelf, shelve},
    local_cache::LocalCache,
    runtime::Runtime,
    storage_container::StorageContainer,
};
use crate::object::Kind;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// The facts that change seldom and are parsed once.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// Whether each custom kind is served. A kind that discovery has not answered for has no entry.
    pub served: BTreeMap<Kind, bool>,
    /// The minor version of Kubernetes.
    pub kubernetes_minor: Option<u32>,
    pub runtimes: Shelf<Runtime>,
    pub cluster_runtimes: Shelf<Runtime>,
    pub storage_containers: Shelf<StorageContainer>,
    pub local_caches: Shelf<LocalCache>,
    pub namespace_caches: Shelf<LocalCache>,
    /// Namespaces with a `control-plane` label, whose pods the hook is not called for.
    pub control_plane_namespaces: Arc<BTreeSet<String>>,
}

impl Catalog {
    /// Returns this catalog with the runtimes and storage containers of `other` added. They replace
    /// any of the same name.
    pub fn under(&self, other: &Catalog) -> Catalog {
        Catalog {
            runtimes: stacked(&self.runtimes, &other.runtimes, |runtime| &runtime.name),
            cluster_runtimes: stacked(&self.cluster_runtimes, &other.cluster_runtimes, |runtime| {
                &runtime.name
            }),
            storage_containers: stacked(
                &self.storage_containers,
                &other.storage_containers,
                |container| &container.name,
            ),
            ..self.clone()
        }
    }

    /// Whether the nodes keep a cached model in a folder named after its cache. Since KServe v0.18,
    /// which also added LocalModelNamespaceCache, the folder's name is a hash of the model's URI.
    pub(crate) fn names_cache_folders(&self) -> bool {
        self.served.get(&Kind::LocalModelCache) == Some(&true)
            && self.lacks(Kind::LocalModelNamespaceCache)
    }

    pub fn lacks(&self, kind: Kind) -> bool {
        self.served.get(&kind) == Some(&false)
    }
}

pub fn stacked<T>(below: &Shelf<T>, above: &Shelf<T>, name: fn(&T) -> &str) -> Shelf<T> {
    let layers = [below, above]
        .into_iter()
        .filter_map(Fact::known)
        .flat_map(|all| all.iter());
    let items = layers.flat_map(|(namespace, items)| {
        items
            .iter()
            .map(move |item| ((namespace, name(item)), item))
    });
    let items: BTreeMap<_, _> = items.collect();
    if items.is_empty() {
        below.clone()
    } else {
        shelve(
            items
                .into_iter()
                .map(|((namespace, _), item)| (namespace.clone(), item.clone())),
        )
    }
}
