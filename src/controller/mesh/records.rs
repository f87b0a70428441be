//! Watches ModelMesh's records in etcd, only to learn which models may have a new status.
//!
//! Whenever the watch breaks, the records are listed again and every model is queued, so neither a
//! restart nor a compaction hides a change.

use super::{etcd, grpc, logins};
use crate::{
    controller::{
        lock::locked,
        queue::{Job, Priority, Queue},
    },
    json::Json,
    kinds::mesh::{
        etcd::{Connection, PREFIX},
        model::OWNERS,
    },
};
use futures::{StreamExt, stream};
use http::uri::PathAndQuery;
use std::{
    collections::BTreeSet,
    convert::Infallible,
    sync::{Arc, Mutex},
    time::Duration,
};
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Request, Status, transport::Channel};
use tonic_prost::ProstCodec;

const PAGE: i64 = 500;
/// How long etcd may go unwatched before that is reported. A shorter outage is not worth a write to
/// every model's status.
const PATIENCE: Duration = Duration::from_secs(5);

/// The models that the mesh of one namespace may hold, each known by its job.
pub struct Records {
    namespace: Arc<str>,
    queue: Arc<Queue>,
    held: Mutex<BTreeSet<Job>>,
    trouble: Mutex<Option<String>>,
}

impl Records {
    pub fn new(namespace: Arc<str>, queue: Arc<Queue>) -> Records {
        Records {
            namespace,
            queue,
            held: Mutex::default(),
            trouble: Mutex::default(),
        }
    }

    /// Notes that the mesh may hold this job's model, so that the model is unloaded once its object
    /// is gone.
    pub fn hold(&self, job: &Job) {
        locked(&self.held).insert(job.clone());
    }

    /// Whether the mesh may hold this job's model.
    pub fn holds(&self, job: &Job) -> bool {
        locked(&self.held).contains(job)
    }

    /// Notes that this job's model has been removed from the mesh.
    pub fn release(&self, job: &Job) {
        locked(&self.held).remove(job);
    }

    /// Queues the job of every model that the mesh may hold.
    pub fn wake_all(&self) {
        locked(&self.held)
            .iter()
            .for_each(|job| self.queue.add(job.clone(), Priority::Backlog));
    }

    /// Records why etcd cannot be watched. A new reason is logged, and wakes every model.
    pub fn lose_sight(&self, why: &str) {
        let trouble = format!("etcd cannot be watched, so this status may lag: {why}");
        if locked(&self.trouble).replace(trouble.clone()) != Some(trouble) {
            tracing::warn!(
                namespace = &*self.namespace,
                why,
                "cannot watch etcd; asking the mesh at intervals instead"
            );
            self.wake_all();
        }
    }

    /// Returns why etcd is not being watched, or `None` if there is no such trouble.
    pub fn trouble(&self) -> Option<String> {
        locked(&self.trouble).clone()
    }

    fn job(&self, name: &str, owner: &str) -> Option<Job> {
        let (kind, _) = OWNERS.into_iter().find(|(_, known)| *known == owner)?;
        Some(Job {
            kind,
            key: (self.namespace.clone(), name.into()),
        })
    }

    /// Returns the job for the etcd record of an alias (a vmodel), and notes that the mesh holds
    /// that model. The record's owner gives the job's kind: `isvc` is an InferenceService, and
    /// `ksp` or no owner is a Predictor.
    fn holder(&self, name: &str, value: &[u8]) -> Option<Job> {
        let record: serde_json::Value = serde_json::from_slice(value).ok()?;
        self.job(name, record["o"].filled().unwrap_or(OWNERS[0].1))
            .inspect(|job| self.hold(job))
    }

    /// Wakes the jobs that a changed etcd record concerns. `key` is relative to the Service's
    /// prefix, and a deleted record has no value.
    fn changed(&self, key: &str, value: Option<&[u8]>) {
        let jobs = match (key.split_once('/').unwrap_or_default(), value) {
            (("vmodels", name), Some(value)) => Vec::from_iter(self.holder(name, value)),
            (("vmodels", name), None) => OWNERS
                .iter()
                .filter_map(|(_, owner)| self.job(name, owner))
                .collect(),
            (("registry", id), Some(_)) => Vec::from_iter(
                id.rsplit_once("__")
                    .and_then(|(name, rest)| self.job(name, rest.rsplit_once('-')?.0)),
            ),
            _ => Vec::new(),
        };
        jobs.into_iter()
            .for_each(|job| self.queue.add(job, Priority::Event));
    }
}

/// The task that watches one namespace's records in etcd. The watch ends when this is dropped.
pub struct Follower {
    /// The etcd that holds the records, and the name of the Service that they are kept under.
    pub target: (Connection, String),
    _task: AbortOnDropHandle<Infallible>,
}

impl Follower {
    pub fn start(target: (Connection, String), records: Arc<Records>) -> Follower {
        let connection = target.0.clone();
        let prefix = format!("{}/{PREFIX}/{}/", target.0.root, target.1);
        Follower {
            target,
            _task: AbortOnDropHandle::new(tokio::spawn(async move {
                follow(&connection, &prefix, &records).await
            })),
        }
    }
}

async fn follow(connection: &Connection, prefix: &str, records: &Records) -> Infallible {
    let mut addresses = connection.addresses.iter().cycle();
    let mut last_good = Instant::now();
    let mut reported = false;
    loop {
        let mut session = Session {
            prefix,
            records,
            token: None,
            watched: false,
        };
        let why = match grpc::open(
            addresses.next().map_or("", String::as_str),
            connection.tls.as_ref(),
        ) {
            Ok(channel) => session.run(channel, connection).await.map_or_else(
                |status| grpc::cause(&status),
                |()| "it ended the watch".into(),
            ),
            Err(why) => why,
        };
        last_good = if session.watched {
            Instant::now()
        } else {
            last_good
        };
        // Each address may fail for another reason, so only the first reason of an outage is
        // reported.
        reported &= !session.watched;
        if last_good.elapsed() > PATIENCE && !std::mem::replace(&mut reported, true) {
            records.lose_sight(&why);
        }
        tokio::time::sleep((last_good.elapsed() / 2).clamp(Duration::from_millis(500), PATIENCE))
            .await;
    }
}

struct Session<'a> {
    prefix: &'a str,
    records: &'a Records,
    token: Option<String>,
    watched: bool,
}

impl Session<'_> {
    fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        // Without `hasleader`, a member that is cut off keeps a watch open and silent.
        for (key, value) in [
            ("hasleader", Some("true")),
            ("token", self.token.as_deref()),
        ] {
            value
                .and_then(|value| value.parse().ok())
                .map(|value| request.metadata_mut().insert(key, value));
        }
        request
    }

    /// Returns the range of every key below a folder. The range ends at `0`, the character after
    /// `/`.
    fn range(&self, folder: &str, number: i64) -> etcd::Range {
        let bound = |end: char| format!("{}{folder}{end}", self.prefix).into_bytes();
        etcd::Range {
            from: bound('/'),
            until: bound('0'),
            number,
        }
    }

    fn key(&self, record: &etcd::Record) -> String {
        String::from_utf8_lossy(record.key.get(self.prefix.len()..).unwrap_or_default())
            .into_owned()
    }

    /// Lists the aliases in etcd and notes each as a model that the mesh holds. Returns the
    /// revision of the first page.
    async fn list(&self, channel: &Channel) -> Result<i64, Status> {
        let mut range = self.range("vmodels", PAGE);
        let mut revision = None;
        loop {
            let page: etcd::Page = grpc::unary(
                channel.clone(),
                "/etcdserverpb.KV/Range",
                self.request(range),
            )
            .await?;
            let revision = *revision.get_or_insert(page.header.revision);
            for record in &page.records {
                self.records.holder(
                    self.key(record).trim_start_matches("vmodels/"),
                    &record.value,
                );
            }
            if !page.more {
                return Ok(revision);
            }
            let Some(last) = page.records.last() else {
                return Ok(revision);
            };
            range = etcd::Range {
                from: [&last.key[..], &[0]].concat(),
                ..self.range("vmodels", PAGE)
            };
        }
    }

    async fn run(&mut self, channel: Channel, connection: &Connection) -> Result<(), Status> {
        if let Some((name, password)) = &connection.login {
            self.token = logins::log_in(&channel, name, password).await?;
        }
        let revision = self.list(&channel).await?;
        let watches = ["vmodels", "registry"].map(|folder| etcd::Watch {
            create: self.range(folder, revision.saturating_add(1)),
        });
        let request = self.request(stream::iter(watches).chain(stream::pending()));
        let method = PathAndQuery::from_static("/etcdserverpb.Watch/Watch");
        let codec = ProstCodec::<_, etcd::News>::default();
        let mut news = grpc::in_time(async {
            grpc::ready(channel)
                .await?
                .streaming(request, method, codec)
                .await
        })
        .await?
        .into_inner();
        // Each watch is confirmed, or cancelled, before it reports anything.
        let mut answers = 0;
        while let Some(news) = news.message().await?.filter(|news| !news.cancelled) {
            answers = (answers + 1).min(3);
            if answers == 2 {
                self.watched = true;
                locked(&self.records.trouble).take();
                self.records.wake_all();
            }
            for etcd::Event { deleted, record } in &news.events {
                self.records
                    .changed(&self.key(record), (*deleted == 0).then_some(&record.value));
            }
        }
        Ok(())
    }
}
