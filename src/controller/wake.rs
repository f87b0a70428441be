//! Which jobs a change in the cluster calls for.

use super::queue::{Job, Priority, Queue};
use crate::{
    cluster::{
        Cause, Cluster, Listener,
        entry::{Entry, Link},
        store::Change,
    },
    object::{Kind, keys},
};
use std::sync::Arc;

pub struct Waker(pub Arc<Queue>);

impl Waker {
    fn wake(&self, kind: Kind, entry: &Entry, priority: Priority) {
        match kind {
            Kind::TrainedModel => self.follow_links(Kind::TrainedModel, entry, priority),
            _ => self.0.add(
                Job {
                    kind,
                    key: entry.key.clone(),
                },
                priority,
            ),
        }
    }

    /// Wakes what an object belongs to. `for_service` is the job that a link to a service stands
    /// for.
    fn follow_links(&self, for_service: Kind, entry: &Entry, priority: Priority) {
        for link in &entry.links {
            let (kind, name) = match link {
                Link::Service(name) => (for_service, name),
                Link::Graph(name) => (Kind::InferenceGraph, name),
                _ => continue,
            };
            self.0.add(
                Job {
                    kind,
                    key: (entry.key.0.clone(), name.clone()),
                },
                priority,
            );
        }
    }

    fn wake_mesh(
        &self,
        cluster: &Cluster,
        kind: Kind,
        change: &Change,
        edited: bool,
        priority: Priority,
    ) {
        let Some(entry) = change.entries().next() else {
            return;
        };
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
            // A model's status asks nothing new of its namespace.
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
            .for_each(|namespace| self.0.add(Job::mesh(namespace), priority));
    }

    /// Wakes a service or a graph for a change of its own. A new status alone is most likely the
    /// one that usher wrote.
    fn wake_itself(&self, kind: Kind, entry: &Entry, change: &Change, priority: Priority) {
        match (&change.old, &change.new) {
            (Some(old), Some(new)) if old.intent == new.intent && priority == Priority::Event => {
                self.0.hint(Job {
                    kind,
                    key: entry.key.clone(),
                })
            }
            _ => self.wake(kind, entry, priority),
        }
    }

    /// The services that have come to share a host with this one, or no longer do.
    fn wake_neighbours(&self, cluster: &Cluster, change: &Change) {
        const MOST: usize = 10;
        let is_news = |link: &&Link| {
            change
                .entries()
                .filter(|entry| entry.links.contains(link))
                .count()
                == 1
        };
        for host in change
            .entries()
            .flat_map(|entry| &entry.links)
            .filter(|link| matches!(link, Link::Host(_)))
            .filter(is_news)
        {
            for other in cluster.some_linked(Kind::InferenceService, host, "", MOST) {
                if change.entries().all(|entry| entry.key != other.key) {
                    self.wake(Kind::InferenceService, &other, Priority::Backlog);
                }
            }
        }
    }

    fn wake_dependants(&self, cluster: &Cluster, service: &Entry, priority: Priority) {
        for kind in [Kind::InferenceGraph, Kind::TrainedModel] {
            let dependants =
                cluster.linked(kind, &Link::Service(service.key.1.clone()), &service.key.0);
            dependants
                .iter()
                .for_each(|dependant| self.wake(kind, dependant, priority));
        }
    }
}

impl Listener for Waker {
    fn changed(&self, cluster: &Cluster, kind: Kind, change: &Change, cause: Cause) {
        let edited = change
            .old
            .as_ref()
            .zip(change.new.as_ref())
            .is_some_and(|(old, new)| old.intent != new.intent);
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
            self.wake_mesh(cluster, kind, change, edited, priority);
        }
        if kind == Kind::InferenceService {
            self.wake_neighbours(cluster, change);
        }
        for entry in change.entries() {
            match kind {
                Kind::InferenceService => {
                    self.wake_dependants(cluster, entry, priority);
                    if cause != Cause::Written {
                        self.wake_itself(kind, entry, change, own_priority);
                    }
                }
                // A model that was handed to another parent is that one's job now.
                Kind::TrainedModel if cause != Cause::Written || edited => {
                    self.wake(kind, entry, own_priority)
                }
                _ if cause == Cause::Written => {}
                Kind::InferenceGraph => self.wake_itself(kind, entry, change, own_priority),
                Kind::Predictor => self.wake(kind, entry, own_priority),
                Kind::ServingRuntime | Kind::ClusterServingRuntime => {
                    for user in entry
                        .links
                        .iter()
                        .flat_map(|link| cluster.linked(Kind::InferenceService, link, &entry.key.0))
                    {
                        self.wake(Kind::InferenceService, &user, Priority::Backlog);
                        self.wake_dependants(cluster, &user, Priority::Backlog);
                    }
                }
                Kind::ConfigMap => {
                    let config = cluster.config.load();
                    let bundle = config
                        .storage
                        .get()
                        .map_or("", |storage| &storage.ca_bundle_config_map_name);
                    if [keys::CONFIG_MAP, bundle].contains(&&*entry.key.1) {
                        return self.everything_changed(cluster);
                    }
                }
                Kind::ClusterStorageContainer => return self.everything_changed(cluster),
                _ => self.follow_links(Kind::InferenceService, entry, priority),
            }
        }
    }

    fn everything_changed(&self, cluster: &Cluster) {
        cluster
            .mesh_namespaces()
            .iter()
            .for_each(|namespace| self.0.add(Job::mesh(namespace), Priority::Event));
        for kind in [
            Kind::InferenceService,
            Kind::InferenceGraph,
            Kind::TrainedModel,
            Kind::Predictor,
        ] {
            cluster
                .all(kind)
                .for_each(|entry| self.wake(kind, &entry, Priority::Backlog));
        }
    }
}
