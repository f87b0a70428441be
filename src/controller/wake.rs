//! Turns each change in the cluster into the jobs that must be queued for it.

use super::{
    llm::readers::{Readers, Reading},
    llm::wake::LlmWaker,
    queue::{Job, Priority, Queue},
};
use crate::{
    cluster::{
        Cause, Cluster, Listener,
        entry::{Entry, Key},
        fetch::{Fetcher, Need},
        store::Change,
    },
    config::features::{Feature, Features},
    kinds::{self, Link, row::Work, work_of},
    object::{
        Kind,
        claim::{Claim, Claims},
        keys,
    },
    plan::ChildKind,
};
use std::sync::Arc;

/// The listener that turns changes in the caches into jobs on the queue.
pub struct Waker {
    pub queue: Arc<Queue>,
    pub readers: Arc<Readers>,
    /// The reconcilers' fetcher, whose copy of a stranger is dropped when the stranger changes.
    pub fetcher: Arc<Fetcher>,
    pub features: Features,
}

fn jobs_of_parents(entry: &Entry) -> impl Iterator<Item = Job> {
    entry.parents().map(|(kind, name)| {
        let key = match name.split_once('/') {
            Some((namespace, name)) if entry.key.0.is_empty() => (namespace.into(), name.into()),
            _ => (entry.key.0.clone(), name.clone()),
        };
        Job { kind, key }
    })
}

impl Waker {
    fn wake(&self, kind: Kind, entry: &Entry, priority: Priority) {
        match work_of(kind) {
            // The job of a TrainedModel is keyed by the name of its service.
            Work::TrainedModels => {
                for (_, name) in entry.parents() {
                    let key = (entry.key.0.clone(), name.clone());
                    self.queue.add(Job { kind, key }, priority);
                }
            }
            Work::Parent(_) | Work::MeshModel | Work::LlmConfig => {
                let key = entry.key.clone();
                self.queue.add(Job { kind, key }, priority);
            }
            Work::None => {}
        }
    }

    /// Wakes the parents that a child or a pod belongs to.
    fn wake_parents(&self, kind: Kind, entry: &Entry, change: &Change, priority: Priority) {
        for job in jobs_of_parents(entry).filter(|job| self.reconciles(job.kind)) {
            match &change.new {
                Some(new) if priority == Priority::Event => {
                    self.queue.on_write(job, (kind, new.version))
                }
                _ => self.queue.add(job, priority),
            }
        }
    }

    fn wake_mesh(&self, cluster: &Cluster, kind: Kind, change: &Change, priority: Priority) {
        let Some(entry) = change.entries().next() else {
            return;
        };
        let edited = change.is_edit();
        let is_meshed = change
            .entries()
            .any(|entry| entry.links.contains(&Link::Mesh));
        let namespaces = match kind {
            Kind::ClusterServingRuntime => cluster.mesh_namespaces(),
            Kind::ServingRuntime => cluster
                .mesh_namespaces()
                .into_iter()
                .filter(|namespace| *namespace == entry.key.0)
                .collect(),
            Kind::Namespace if is_meshed || *entry.key.1 == cluster.site.home => {
                [entry.key.1.clone()].into()
            }
            // A change of only a model's status needs no reconcile of its namespace.
            Kind::Predictor | Kind::InferenceService
                if !edited && change.entries().count() == 2 =>
            {
                return;
            }
            _ if is_meshed => [entry.key.0.clone()].into(),
            _ => return,
        };
        let priority = if kind == Kind::ServingRuntime && edited {
            Priority::Edit
        } else {
            priority
        };
        namespaces
            .iter()
            .for_each(|namespace| self.queue.add(Job::mesh(namespace), priority));
    }

    /// Queues a parent because the parent itself has changed. A change of only the status is most
    /// likely usher's own write, so it does not cut a back-off short.
    fn wake_itself(&self, kind: Kind, entry: &Entry, change: &Change, priority: Priority) {
        match (&change.old, &change.new) {
            (Some(old), Some(new)) if old.intent == new.intent && priority == Priority::Event => {
                let key = entry.key.clone();
                self.queue
                    .on_status_write(Job { kind, key }, (kind, new.version))
            }
            _ => self.wake(kind, entry, priority),
        }
    }

    /// Whether this controller reconciles a kind. InferenceServices and LLMInferenceServices have
    /// separate controllers, but each one's caches also hold the other's routes.
    fn reconciles(&self, kind: Kind) -> bool {
        kinds::reconciled(self.features).any(|own| own == kind)
    }

    /// When a route or a parent gains or gives up a claim (a host, a path or a model's name),
    /// queues the other parents that compete for that claim.
    fn wake_rivals(&self, cluster: &Cluster, kind: Kind, change: &Change) {
        let Some(entry) = change.entries().next() else {
            return;
        };
        let [before, after] = [&change.old, &change.new]
            .map(|it| Claims::from_iter(it.iter().flat_map(|it| it.claims().cloned())));
        let mut changed = &before ^ &after;
        let is_parent = matches!(work_of(kind), Work::Parent(_));
        let own = if is_parent {
            Some((kind, &entry.key.1))
        } else {
            entry.parents().next()
        };
        if is_parent && change.new.is_none() {
            let link = Link::Parent(kind, entry.key.1.clone());
            for route in ChildKind::routes().flat_map(|it| cluster.linked(it, &link, &entry.key.0))
            {
                changed.extend(route.claims().cloned());
            }
        } else if change.is_edit() {
            // The edited object may have joined or left a routing group.
            changed.extend(after);
        }
        for rival in changed.iter().flat_map(Claim::rivals) {
            for ((kind, key), _) in cluster.claimants(&rival) {
                let is_own = key.0 == entry.key.0 && own == Some((kind, &key.1));
                if !is_own && self.reconciles(kind) {
                    self.queue.add(Job { kind, key }, Priority::Backlog);
                }
            }
        }
    }

    fn wake_dependants(&self, cluster: &Cluster, kind: Kind, parent: &Entry, priority: Priority) {
        let link = Link::Parent(kind, parent.key.1.clone());
        for kind in kinds::reconciled(cluster.features) {
            for dependant in cluster.linked(kind, &link, &parent.key.0) {
                self.wake(kind, &dependant, priority);
            }
        }
    }

    /// Wakes the parents that may run on `runtime`, and the objects that refer to those parents,
    /// such as a service's TrainedModels.
    fn wake_users(&self, cluster: &Cluster, runtime: &Entry) {
        for (kind, _) in kinds::parents(cluster.features) {
            let users = |link| cluster.linked(kind, link, &runtime.key.0);
            for user in runtime.links.iter().flat_map(users) {
                self.wake(kind, &user, Priority::Backlog);
                self.wake_dependants(cluster, kind, &user, Priority::Backlog);
            }
        }
    }
}

impl Listener for Waker {
    fn changed(&self, cluster: &Cluster, kind: Kind, change: &Change, cause: Cause) {
        let edited = change.is_edit();
        let priority = if cause == Cause::Listed {
            Priority::Backlog
        } else {
            Priority::Event
        };
        let own_priority = if edited && cause == Cause::Watched {
            Priority::Edit
        } else {
            priority
        };
        if cluster.runs_mesh() && cause != Cause::Written {
            self.wake_mesh(cluster, kind, change, priority);
        }
        self.wake_rivals(cluster, kind, change);
        if cluster.features.has(Feature::Llm) {
            let waker = LlmWaker {
                cluster,
                queue: &self.queue,
                readers: &self.readers,
            };
            waker.changed(kind, change, cause);
        }
        for entry in change.entries() {
            match (work_of(kind), kind) {
                (Work::Parent(_), _) => {
                    self.wake_dependants(cluster, kind, entry, priority);
                    if cause != Cause::Written {
                        self.wake_itself(kind, entry, change, own_priority);
                    }
                }
                // A model that was handed to another parent needs that parent's job, even if the
                // write was usher's own.
                (Work::TrainedModels, _) if edited => self.wake(kind, entry, own_priority),
                _ if cause == Cause::Written => {}
                (Work::TrainedModels | Work::MeshModel | Work::LlmConfig, _) => {
                    self.wake(kind, entry, own_priority)
                }
                (Work::None, Kind::ServingRuntime | Kind::ClusterServingRuntime) => {
                    self.wake_users(cluster, entry)
                }
                (Work::None, Kind::ConfigMap) => {
                    let config = cluster.config.load();
                    let bundle = config
                        .storage
                        .get()
                        .map_or("", |storage| &storage.ca_bundle_config_map_name);
                    if [keys::CONFIG_MAP, bundle].contains(&&*entry.key.1) {
                        return self.everything_changed(cluster);
                    }
                }
                (Work::None, Kind::ClusterStorageContainer) => {
                    return self.everything_changed(cluster);
                }
                // Only the creation or deletion of an IngressClass or a Gateway matters.
                (Work::None, Kind::IngressClass | Kind::Gateway)
                    if change.entries().count() == 1 && cluster.features.has(Feature::Main) =>
                {
                    return self.everything_changed(cluster);
                }
                (Work::None, _) => self.wake_parents(kind, entry, change, priority),
            }
        }
    }

    fn was_own_write(&self, kind: Kind, entry: &Entry) {
        let key = entry.key.clone();
        for job in jobs_of_parents(entry).chain([Job { kind, key }]) {
            self.queue.ignore_own_write(&job, (kind, entry.version));
        }
    }

    fn stranger_changed(&self, kind: Kind, (namespace, name): &Key) {
        let readers = self.readers.of(Reading::object(kind, namespace, name));
        if !readers.is_empty() {
            self.fetcher.forget(&Need {
                kind,
                namespace: namespace.to_string(),
                name: name.to_string(),
            });
        }
        for job in readers {
            self.queue.add(job, Priority::Event);
        }
    }

    fn everything_changed(&self, cluster: &Cluster) {
        cluster
            .mesh_namespaces()
            .iter()
            .for_each(|namespace| self.queue.add(Job::mesh(namespace), Priority::Event));
        for kind in kinds::reconciled(cluster.features) {
            cluster
                .all(kind)
                .for_each(|entry| self.wake(kind, &entry, Priority::Backlog));
        }
    }
}
