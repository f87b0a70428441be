//! What is known about the cluster. A fact may be unknown, which is not the same as absent.

use super::{
    findings::{FieldPath, Obstacle, quoted},
    json::Json,
    keys,
    kind::Kind,
    runtime::Runtime,
    secret::Secret,
    storage::{LocalCache, StorageContainer},
};
use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Fact<T> {
    Is(T),
    #[default]
    Absent,
    /// The role does not allow reading it. The text names the rule to add.
    Forbidden(Arc<str>),
    /// It has not been read yet, or reading it failed. The text says which.
    Unknown(Arc<str>),
}

impl<T> Fact<T> {
    pub fn known(&self) -> Option<&T> {
        match self {
            Fact::Is(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Fact::Absent)
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Fact<U>) -> Fact<U> {
        match self {
            Fact::Is(value) => next(value),
            Fact::Absent => Fact::Absent,
            Fact::Forbidden(why) => Fact::Forbidden(why),
            Fact::Unknown(why) => Fact::Unknown(why),
        }
    }

    /// For work that must not guess: not knowing is an obstacle.
    pub fn certain(&self) -> Result<Option<&T>, Obstacle> {
        match self {
            Fact::Is(value) => Ok(Some(value)),
            Fact::Absent => Ok(None),
            Fact::Forbidden(why) | Fact::Unknown(why) => Err(Obstacle::new(
                Obstacle::UNKNOWN_FACT,
                FieldPath::new("spec"),
                &**why,
            )),
        }
    }
}

impl<T> From<Option<T>> for Fact<T> {
    fn from(value: Option<T>) -> Fact<T> {
        value.map_or(Fact::Absent, Fact::Is)
    }
}

/// Objects of one kind by namespace (empty for cluster-scoped ones), each list in order of name.
pub type Shelf<T> = Fact<Arc<BTreeMap<String, Vec<Arc<T>>>>>;

/// The items that a shelf is known to hold in one namespace.
pub fn shelved<'a, T>(shelf: &'a Shelf<T>, namespace: &str) -> &'a [Arc<T>] {
    shelf
        .known()
        .and_then(|all| all.get(namespace))
        .map_or(&[], Vec::as_slice)
}

pub fn shelve<T>(items: impl IntoIterator<Item = (String, Arc<T>)>) -> Shelf<T> {
    let mut all: BTreeMap<String, Vec<Arc<T>>> = BTreeMap::new();
    for (namespace, item) in items {
        all.entry(namespace).or_default().push(item);
    }
    Fact::Is(Arc::new(all))
}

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
    /// With the runtimes and storage containers of another catalog added, or replacing those of the
    /// same name.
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

    pub fn lacks(&self, kind: Kind) -> bool {
        self.served.get(&kind) == Some(&false)
    }
}

pub trait Facts {
    fn catalog(&self) -> &Catalog;
    /// An InferenceService, ServiceAccount, ConfigMap, PersistentVolumeClaim or Namespace.
    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>>;
    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>>;

    /// Whether an object is known not to exist. It need not be read for that.
    fn is_absent(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.object(kind, namespace, name).is_absent()
    }

    /// Whether a host is known to be published for some other service than this one.
    fn is_host_of_another(&self, _host: &str, _namespace: &str, _name: &str) -> bool {
        false
    }
}

/// Facts made from a set of objects, for use with no cluster.
#[derive(Clone, Debug, Default)]
pub struct Given {
    pub catalog: Catalog,
    objects: BTreeMap<(Kind, String, String), Arc<Value>>,
    /// Whether the set is all there is. If not, an object that is missing from it may still exist.
    complete: bool,
}

impl Given {
    /// A later object replaces an earlier one of the same kind and name.
    pub fn new(objects: impl IntoIterator<Item = Arc<Value>>, complete: bool) -> Given {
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
            complete,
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

    /// For an object that is looked up by name. The catalog does not change.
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
        match self
            .objects
            .get(&(kind, namespace.to_owned(), name.to_owned()))
        {
            Some(object) => Fact::Is(object.clone()),
            None if self.complete => Fact::Absent,
            None => Fact::Unknown(
                format!("{kind} {} is not among the inputs; add it", quoted(name)).into(),
            ),
        }
    }

    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>> {
        self.object(Kind::Secret, namespace, name)
            .and_then(|object| Fact::Is(Arc::new(Secret::new(&object))))
    }
}

/// Some objects that are about to be applied, over the facts of a cluster.
pub struct Over<'a> {
    /// The cluster's catalog [`under`](Catalog::under) that of `own`.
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

    fn is_host_of_another(&self, host: &str, namespace: &str, name: &str) -> bool {
        self.base.is_host_of_another(host, namespace, name)
    }
}

fn stacked<T>(below: &Shelf<T>, above: &Shelf<T>, name: fn(&T) -> &str) -> Shelf<T> {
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
