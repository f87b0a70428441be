//! What is kept of the mesh of one namespace between its reconciles.

use super::{
    logins,
    pods::Pods,
    records::{Follower, Records},
};
use crate::{
    config::mesh::Mesh,
    controller::{lock::locked, next::Next, queue::Queue},
    kinds::mesh::{
        etcd::{Connection, OwnLogin},
        model::Model,
        overview::Overview,
    },
};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::{Arc, Mutex},
    time::Duration,
};
use tokio::time::Instant;

/// The state of each namespace's mesh, by namespace.
pub type Meshes = Mutex<HashMap<Arc<str>, Arc<MeshState>>>;

/// How long a namespace's etcd login is trusted before it is tried again, since etcd may have been
/// restored.
const LOGIN_TRUSTED_FOR: Duration = Duration::from_secs(600);

/// The etcd that the mesh of a namespace uses.
pub enum Etcd {
    Unused,
    /// The mesh uses the etcd that usher's own Secret names.
    Ours(Connection),
    /// The namespace has an etcd Secret that usher did not make.
    Foreign,
    /// usher's own Secret cannot be read, for this reason.
    Unknown(String),
}

/// The result of making a namespace's etcd login, with the connection and the time.
#[derive(Clone)]
struct Made {
    connection: Connection,
    login: Option<OwnLogin>,
    at: Instant,
}

/// What is kept of one namespace's mesh between its reconciles.
pub struct MeshState {
    /// The overview that the namespace's models read, or `None` until the namespace has been
    /// reconciled once.
    pub(super) view: Mutex<Option<Arc<Overview>>>,
    pub(super) unknown_since: Mutex<Option<Instant>>,
    pub(super) pods: Pods,
    pub(super) records: Arc<Records>,
    pub(super) follower: Mutex<Option<Follower>>,
    pub(super) unused_since: Mutex<BTreeMap<String, Instant>>,
    made: Mutex<Option<Made>>,
}

impl MeshState {
    pub(super) fn new(namespace: &Arc<str>, queue: Arc<Queue>) -> MeshState {
        let records = Arc::new(Records::new(namespace.clone(), queue));
        MeshState {
            view: Mutex::default(),
            unknown_since: Mutex::default(),
            pods: Pods::default(),
            records,
            follower: Mutex::default(),
            unused_since: Mutex::default(),
            made: Mutex::default(),
        }
    }

    /// Returns the unused runtimes whose scale-to-zero grace period is over, and when the next such
    /// period ends. With no `mesh` config, no runtime expires.
    pub(super) fn expire(
        &self,
        models: &[Arc<Model>],
        mesh: Option<&Mesh>,
    ) -> (BTreeSet<String>, Next) {
        let now = Instant::now();
        let mut since = locked(&self.unused_since);
        let Some((seconds, view)) = mesh
            .and_then(|mesh| mesh.grace_seconds)
            .zip(locked(&self.view).clone())
        else {
            since.clear();
            // The runtimes are known after this run, and their time starts with the next.
            return (
                BTreeSet::new(),
                mesh.and_then(|mesh| mesh.grace_seconds)
                    .map_or(Next::Rest, |_| Next::After(Duration::from_secs(1))),
            );
        };
        let unused = view.runtimes.iter().filter(|offer| {
            !models
                .iter()
                .any(|model| offer.labels.take(&model.model_type))
        });
        *since = unused
            .map(|offer| {
                (
                    offer.name.clone(),
                    since.get(&offer.name).copied().unwrap_or(now),
                )
            })
            .collect();
        let left = |start: &Instant| {
            (*start + Duration::from_secs(seconds.unsigned_abs())).saturating_duration_since(now)
        };
        let soonest = since
            .values()
            .map(left)
            .filter(|left| !left.is_zero())
            .min();
        (
            since
                .iter()
                .filter(|(_, start)| left(start).is_zero())
                .map(|(name, _)| name.clone())
                .collect(),
            soonest.map_or(Next::Rest, Next::After),
        )
    }

    /// Returns the namespace's own etcd login, if etcd lets usher make one. `password` is the
    /// password that the namespace's pods have.
    pub(super) async fn login(
        &self,
        connection: &Connection,
        password: Option<String>,
    ) -> Result<Option<OwnLogin>, String> {
        let made = locked(&self.made)
            .clone()
            .filter(|it| it.connection == *connection);
        if let Some(made) = made.filter(|it| it.at.elapsed() < LOGIN_TRUSTED_FOR) {
            return Ok(made.login);
        }
        let login = logins::ensure(connection, password).await?;
        *locked(&self.made) = Some(Made {
            connection: connection.clone(),
            login: login.clone(),
            at: Instant::now(),
        });
        Ok(login)
    }

    /// Deletes the namespace's etcd user and role, if this process has made or checked them.
    pub(super) async fn drop_login(&self) {
        let made = locked(&self.made).take();
        if let Some(made) = made.filter(|it| it.login.is_some()) {
            logins::remove(&made.connection).await;
        }
    }

    /// Starts, replaces or stops the watch of the namespace's records in etcd. A running watch
    /// outlives a failure to read usher's Secret.
    pub(super) fn follow(&self, etcd: Etcd, mesh: &Mesh) {
        let connection = match etcd {
            Etcd::Ours(connection) => Some(connection),
            Etcd::Unused => None,
            Etcd::Foreign => {
                self.records
                    .lose_sight("this namespace's Secret names one of its own");
                None
            }
            Etcd::Unknown(_) if locked(&self.follower).is_some() => return,
            Etcd::Unknown(why) => return self.records.lose_sight(&why),
        };
        let wanted = connection.map(|connection| (connection, mesh.service.clone()));
        let mut follower = locked(&self.follower);
        if follower.as_ref().map(|follower| &follower.target) != wanted.as_ref() {
            *follower = wanted.map(|target| Follower::start(target, self.records.clone()));
        }
    }
}
