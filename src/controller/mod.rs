//! The reconcilers: observe from the caches, plan with the core, and write the difference.

mod apply;
mod converge;
pub mod lease;
pub mod llm;
mod lock;
mod memory_budget;
pub mod mesh;
mod models;
mod next;
mod parent;
mod queue;
mod rate;
mod state;
mod unknown;
mod wake;

pub use parent::{children, observe};

use crate::{
    cluster::{self, ApiError, Client, Cluster, fetch::Fetcher, store::Store},
    config::features::Features,
    kinds::{self, row::Work},
    object::Kind,
    telemetry::{metrics::METRICS, work::UnderWay},
};
use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use lock::locked;
use memory_budget::MemoryBudget;
use next::Next;
use queue::{Job, Priority};
use state::{Controller, LONGEST_WARM_UP, Memory};
use std::{
    convert::Infallible,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex},
    time::Duration,
};
use tokio::time::Instant;

const WORKERS: usize = 16;

/// Runs the leader's watches and reconcilers until the future is dropped, which also cancels every
/// call under way.
pub async fn run(cluster: &Cluster, client: &Client) -> Infallible {
    let controller = Controller {
        cluster,
        client,
        started: Instant::now(),
        queue: Arc::default(),
        memories: Mutex::default(),
        roll_outs: Mutex::default(),
        memory_budget: MemoryBudget::default(),
        fetcher: Arc::new(Fetcher::new(client)),
        readers: Arc::default(),
        meshes: Mutex::default(),
    };
    let kinds = cluster::for_reconciling(cluster.features);
    cluster.watch_entrances_if_allowed(client).await;
    cluster.insist_on_current();
    tokio::select! {
        biased;
        never = cluster.watch(&kinds, client) => never,
        never = cluster.keep_asking_for_entrances(client) => never,
        never = controller.work(&kinds) => never,
    }
}

impl Drop for Controller<'_> {
    fn drop(&mut self) {
        self.cluster.listener.store(None);
        cluster::for_reconciling(self.cluster.features)
            .into_iter()
            .flat_map(|kind| self.cluster.stores(kind))
            .for_each(Store::clear);
    }
}

impl Controller<'_> {
    async fn work(&self, kinds: &[Kind]) -> Infallible {
        let all = [cluster::for_admission(self.cluster.features), kinds].concat();
        while !(self.cluster.has_heard(&all) && self.cluster.has_checked(&all))
            && self.started.elapsed() < LONGEST_WARM_UP
        {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        let waker: Box<dyn cluster::Listener> = Box::new(wake::Waker {
            queue: self.queue.clone(),
            readers: self.readers.clone(),
            fetcher: self.fetcher.clone(),
            features: self.cluster.features,
        });
        waker.everything_changed(self.cluster);
        self.cluster.listener.store(Some(Arc::new(waker)));
        for kind in kinds::reconciled(Features {
            mesh: false,
            ..self.cluster.features
        }) {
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

    async fn run_job(
        &self,
        job: &Job,
        priority: Priority,
        memory: &mut Memory,
    ) -> Result<Next, ApiError> {
        if self.is_in_doubt(&[job.kind], &job.key.0) {
            return Ok(Next::once_current());
        }
        if job.kind == Kind::Namespace {
            return Ok(self.mesh_namespace(&job.key.1, priority, memory).await);
        }
        match kinds::work_of(job.kind) {
            Work::Parent(parent) => self.reconcile_parent(parent, job, priority, memory).await,
            Work::TrainedModels => self.trained_models(job, memory).await,
            Work::MeshModel => self.predictor(job).await,
            Work::LlmConfig => self.llm_config(job, memory).await,
            Work::None => Ok(Next::Rest),
        }
    }

    async fn reconcile(&self, job: Job, priority: Priority) {
        // A run that finds nothing to do never awaits, so a long series of such runs would starve
        // the watches.
        tokio::task::yield_now().await;
        let label = [("controller", queue::controller_name(job.kind))];
        let started = Instant::now();
        let mut memory = locked(&self.memories).remove(&job).unwrap_or_default();
        let _under_way = UnderWay::begin(queue::controller_name(job.kind));
        let work = self.run_job(&job, priority, &mut memory);
        let next = match AssertUnwindSafe(work).catch_unwind().await {
            Ok(Ok(next)) => next,
            Ok(Err(error)) => {
                // A stale or vanished object is routine, and the watch brings its latest state.
                if !(error.is_gone()
                    || error.is_conflict()
                    || matches!(error, ApiError::Forbidden(_)))
                {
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
