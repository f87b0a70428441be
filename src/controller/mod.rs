//! The reconcilers: observe from the caches, plan with the core, and write the difference.

mod apply;
mod converge;
pub mod lease;
pub mod mesh;
mod models;
mod owner;
mod queue;
mod rate;
mod room;
mod wake;

pub use owner::{children, observe};

use crate::{
    api::{Facts, Kind, size::Size},
    cluster::{
        self, Cluster,
        client::{ApiError, Client},
        fetch::Fetcher,
        jitter,
        lookup::Settled,
        store::Store,
    },
    render::drift::Rewrites,
    telemetry::{metrics::METRICS, work::Work},
};
use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use queue::{Job, Priority, Queue};
use rate::Turns;
use room::Room;
use std::{
    collections::{BTreeSet, HashMap},
    convert::Infallible,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};
use tokio::time::Instant;

const WORKERS: usize = 16;
/// How long a slow list may keep the other kinds from being reconciled.
const LONGEST_WARM_UP: Duration = Duration::from_secs(60);

/// What rendering reads besides the object. An old version of one of them would roll running pods
/// back.
const INPUTS: &[Kind] = &[
    Kind::ConfigMap,
    Kind::ServingRuntime,
    Kind::ClusterServingRuntime,
    Kind::ClusterStorageContainer,
];

/// What to do about a job next.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Next {
    /// Nothing, until something changes.
    Rest,
    After(Duration),
    /// Try again, later each time.
    Retry,
}

impl Next {
    /// For a job that waits for a cache. It is woken when that is current, but only if its object
    /// still exists.
    fn once_current() -> Next {
        Next::After(jitter::up_to(Duration::from_secs(30)))
    }

    fn or_sooner(self, other: Next) -> Next {
        match (self, other) {
            (Next::After(one), Next::After(another)) => Next::After(one.min(another)),
            (Next::Rest, next) | (Next::After(_), next @ Next::Retry) | (next, _) => next,
        }
    }
}

/// What is remembered of a job between its runs. Losing it costs a call or a wait, never
/// correctness.
#[derive(Default, PartialEq)]
struct Memory {
    rewrites: Rewrites,
    events: Turns,
    /// Of a plan that found no room, so that it is not made again until there is some.
    planned: Size,
    /// When its paced roll-out may start.
    turn: Option<Instant>,
    /// A child's name was taken, so look before creating.
    contested: bool,
    /// Its list of models may not be given an owner, so that is not tried again.
    orphan_list: bool,
    /// The TrainedModels that it had at its last run.
    models: BTreeSet<Arc<str>>,
}

struct Controller<'a> {
    cluster: &'a Cluster,
    client: &'a Client,
    started: Instant,
    queue: Arc<Queue>,
    memories: Mutex<HashMap<Job, Memory>>,
    roll_outs: Mutex<Turns>,
    room: Room,
    fetcher: Fetcher,
    meshes: mesh::Meshes,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn now() -> String {
    jiff::Timestamp::now()
        .strftime("%Y-%m-%dT%H:%M:%SZ")
        .to_string()
}

/// Reconciles until it is dropped, which also cancels every call under way.
pub async fn run(cluster: &Cluster, client: &Client) -> Infallible {
    let controller = Controller {
        cluster,
        client,
        started: Instant::now(),
        queue: Arc::default(),
        memories: Mutex::default(),
        roll_outs: Mutex::default(),
        room: Room::default(),
        fetcher: Fetcher::new(client),
        meshes: Mutex::default(),
    };
    let kinds = cluster::for_reconciling(cluster.runs_mesh());
    cluster.insist_on_current();
    tokio::select! {
        biased;
        never = cluster.watch(&kinds, client) => never,
        never = controller.work(&kinds) => never,
    }
}

impl Drop for Controller<'_> {
    fn drop(&mut self) {
        self.cluster.listener.store(None);
        cluster::for_reconciling(self.cluster.runs_mesh())
            .into_iter()
            .flat_map(|kind| self.cluster.stores(kind))
            .for_each(Store::clear);
    }
}

impl Controller<'_> {
    async fn settle<T>(&self, work: impl Fn(&dyn Facts) -> T) -> Settled<T> {
        self.cluster.settle_through(&self.fetcher, None, work).await
    }

    /// Whether a job would read a cache that may have missed changes.
    fn is_in_doubt(&self, kinds: &[Kind], namespace: &str) -> bool {
        kinds
            .iter()
            .any(|kind| self.cluster.is_stale(*kind, namespace))
    }

    async fn work(&self, kinds: &[Kind]) -> Infallible {
        let all = [cluster::FOR_ADMISSION, kinds].concat();
        while !(self.cluster.has_heard(&all) && self.cluster.has_checked(&all))
            && self.started.elapsed() < LONGEST_WARM_UP
        {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        let waker: Box<dyn cluster::Listener> = Box::new(wake::Waker(self.queue.clone()));
        waker.everything_changed(self.cluster);
        self.cluster.listener.store(Some(Arc::new(waker)));
        for kind in [
            Kind::InferenceService,
            Kind::InferenceGraph,
            Kind::TrainedModel,
        ] {
            METRICS
                .max_workers
                .get_or_create(&[("controller", queue::controller_name(kind))])
                .set(WORKERS as i64);
        }
        tracing::info!("reconciling");
        let mut running = FuturesUnordered::new();
        loop {
            tokio::select! {
                biased;
                Some(()) = running.next() => {}
                (job, priority) = self.queue.next(), if running.len() < WORKERS => {
                    running.push(self.reconcile(job, priority));
                }
            }
        }
    }

    async fn reconcile(&self, job: Job, priority: Priority) {
        // A run that finds nothing to do never waits, and a long row of them would keep the watches
        // waiting.
        tokio::task::yield_now().await;
        let label = [("controller", queue::controller_name(job.kind))];
        let started = Instant::now();
        let mut memory = locked(&self.memories).remove(&job).unwrap_or_default();
        METRICS.active_workers.get_or_create(&label).inc();
        let _under_way = Work::begin(queue::controller_name(job.kind));
        let work = async {
            match job.kind {
                kind if self.is_in_doubt(&[kind], &job.key.0) => Ok(Next::once_current()),
                Kind::TrainedModel => self.trained_models(&job, &mut memory).await,
                Kind::Namespace => Ok(self.mesh_namespace(&job.key.1, priority, &mut memory).await),
                Kind::Predictor => self.predictor(&job).await,
                _ => self.owner(&job, priority, &mut memory).await,
            }
        };
        let next = match AssertUnwindSafe(work).catch_unwind().await {
            Ok(Ok(next)) => next,
            Ok(Err(error)) => {
                // A stale or vanished object is routine, and the watch brings its successor.
                if ![404, 409].contains(&error.code()) && !matches!(error, ApiError::Forbidden(_)) {
                    tracing::warn!(
                        kind = %job.kind,
                        namespace = &*job.key.0,
                        name = &*job.key.1,
                        code = error.code(),
                        "a call failed; retrying"
                    );
                }
                Next::Retry
            }
            Err(_) => {
                METRICS.reconcile_panics.get_or_create(&label).inc();
                Next::Retry
            }
        };
        METRICS.active_workers.get_or_create(&label).dec();
        if memory != Memory::default() {
            locked(&self.memories).insert(job.clone(), memory);
        }
        let result = match next {
            Next::Rest => "success",
            Next::After(_) => "requeue_after",
            Next::Retry => "error",
        };
        METRICS
            .reconciles
            .get_or_create(&[label[0], ("result", result)])
            .inc();
        METRICS
            .reconcile_errors
            .get_or_create(&label)
            .inc_by((next == Next::Retry).into());
        METRICS
            .reconcile_seconds
            .get_or_create(&label)
            .observe(started.elapsed().as_secs_f64());
        self.queue.done(job, next, started.elapsed());
    }
}
