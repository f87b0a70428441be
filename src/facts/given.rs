//! Facts that come from files, used alone or as an overlay on a cluster's facts.

use super::{
    catalog::Catalog,
    fact::{Fact, Shelf, shelve},
    local_cache::LocalCache,
    runtime::Runtime,
    secret::Secret,
    source::{Facts, Services},
    storage_container::StorageContainer,
};
use crate::{
    json::Json,
    object::{Kind, claim::Claim, keys},
};
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc};

/// Facts made from a set of objects, for use with no cluster.
#[derive(Clone, Debug, Default)]
pub struct Given {
    pub catalog: Catalog,
    objects: BTreeMap<(Kind, String, String), Arc<Value>>,
}

impl Given {
    /// Makes facts in which these objects are all that exist. A later object replaces an earlier
    /// one of the same kind and name.
    pub fn new(objects: impl IntoIterator<Item = Arc<Value>>) -> Given {
        let keyed = objects.into_iter().filter_map(|object| {
            let kind = Kind::of(&object)?;
            let namespace = if kind.is_namespaced() {
                object.namespace()
            } else {
                ""
            };
            Some((
                (kind, namespace.to_owned(), object.name().to_owned()),
                object,
            ))
        });
        let mut given = Given {
            catalog: Catalog::default(),
            objects: keyed.collect(),
        };
        let skipped = given
            .all(Kind::Namespace)
            .filter(|(_, object)| object.label(keys::CONTROL_PLANE).is_some());
        given.catalog = Catalog {
            runtimes: given.shelf(Kind::ServingRuntime, Runtime::new),
            cluster_runtimes: given.shelf(Kind::ClusterServingRuntime, Runtime::new),
            storage_containers: given.shelf(Kind::ClusterStorageContainer, StorageContainer::new),
            local_caches: given.shelf(Kind::LocalModelCache, LocalCache::new),
            namespace_caches: given.shelf(Kind::LocalModelNamespaceCache, LocalCache::new),
            control_plane_namespaces: Arc::new(
                skipped
                    .map(|(_, object)| object.name().to_owned())
                    .collect(),
            ),
            ..Catalog::default()
        };
        given
    }

    /// Adds or replaces an object that is looked up by name. The catalog does not change.
    pub fn replace(&mut self, kind: Kind, object: Arc<Value>) {
        self.objects.insert(
            (
                kind,
                object.namespace().to_owned(),
                object.name().to_owned(),
            ),
            object,
        );
    }

    fn all(&self, kind: Kind) -> impl Iterator<Item = (&String, &Arc<Value>)> {
        self.objects
            .iter()
            .filter(move |(key, _)| key.0 == kind)
            .map(|(key, object)| (&key.1, object))
    }

    fn shelf<T>(&self, kind: Kind, parse: fn(&Value) -> T) -> Shelf<T> {
        shelve(
            self.all(kind)
                .map(|(namespace, object)| (namespace.clone(), Arc::new(parse(object)))),
        )
    }
}

impl Facts for Given {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>> {
        let key = (kind, namespace.to_owned(), name.to_owned());
        self.objects.get(&key).cloned().into()
    }

    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>> {
        self.object(Kind::Secret, namespace, name)
            .and_then(|object| Fact::Is(Arc::new(Secret::new(&object))))
    }

    fn is_absent(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.object(kind, namespace, name).is_absent()
    }

    /// Always returns false: an IngressClass or a Gateway that is not in the files may still exist
    /// in the cluster.
    fn lacks_entrance(&self, _: Kind, _: &str, _: &str) -> bool {
        false
    }

    fn claimants(&self, _: &Claim, _: &Value) -> Vec<Arc<Value>> {
        Vec::new()
    }

    fn members(&self, _: Kind, _: &str, _: &str) -> Vec<Arc<Value>> {
        Vec::new()
    }

    fn services_for(&self, namespace: &str, _runtime: &str, _formats: &[&str]) -> Services<'_> {
        let all = self.all(Kind::InferenceService);
        let covered = all.filter(|(own, _)| namespace.is_empty() || *own == namespace);
        Box::new(Vec::from_iter(covered.map(|(_, service)| service.clone())).into_iter())
    }
}

/// A cluster's facts, overlaid with objects that are about to be applied. An object in `own` hides
/// the cluster's object of the same kind and name.
pub struct Over<'a> {
    /// The catalog to answer with. It is usually the cluster's catalog, with the runtimes of `own`
    /// added.
    pub catalog: &'a Catalog,
    pub own: &'a Given,
    pub base: &'a dyn Facts,
}

impl Facts for Over<'_> {
    fn catalog(&self) -> &Catalog {
        self.catalog
    }

    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>> {
        Some(self.own.object(kind, namespace, name))
            .filter(|own| own.known().is_some())
            .unwrap_or_else(|| self.base.object(kind, namespace, name))
    }

    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>> {
        Some(self.own.secret(namespace, name))
            .filter(|own| own.known().is_some())
            .unwrap_or_else(|| self.base.secret(namespace, name))
    }

    fn is_absent(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.own.is_absent(kind, namespace, name) && self.base.is_absent(kind, namespace, name)
    }

    fn lacks_entrance(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.own.is_absent(kind, namespace, name) && self.base.lacks_entrance(kind, namespace, name)
    }

    fn claimants(&self, claim: &Claim, asker: &Value) -> Vec<Arc<Value>> {
        self.base.claimants(claim, asker)
    }

    fn members(&self, kind: Kind, namespace: &str, group: &str) -> Vec<Arc<Value>> {
        self.base.members(kind, namespace, group)
    }

    fn services_for(&self, namespace: &str, runtime: &str, formats: &[&str]) -> Services<'_> {
        self.base.services_for(namespace, runtime, formats)
    }
}
