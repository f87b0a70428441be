//! The background threads of `usher serve`: one for the watches and the reconcilers, and one for
//! the lease. With `--llm` there is a second pair, for the work on LLMInferenceServices.
//!
//! Each has a client of its own, since a connection is driven by the thread that opened it.

use super::connect;
use crate::{
    cluster::{self, Client, Cluster, jitter, may_list},
    config::features::Feature,
    controller::{
        self,
        lease::{self, Elector},
        llm::migration::Migration,
    },
    object::Kind,
};
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tokio::{
    runtime::Builder,
    sync::{oneshot, watch},
};
use tokio_util::sync::CancellationToken;

pub struct Background {
    pub cluster: Arc<Cluster>,
    pub config: kube::Config,
    pub elect: bool,
    /// Ends the reconciling. The watches go on, since admission needs them until the last review is
    /// answered.
    pub stop: CancellationToken,
    pub migration: Option<Migration>,
    /// The flag that is set while usher's role allows only the work on LLMInferenceServices. If
    /// this is `None`, the role is not checked.
    pub stands_aside: Option<Arc<AtomicBool>>,
}

impl Background {
    /// Starts the threads. The returned receiver resolves once the reconciling has ended and the
    /// lease is handed over, whether on `stop` or by a fault.
    pub fn start(self) -> anyhow::Result<oneshot::Receiver<()>> {
        let (finished, receiver) = oneshot::channel();
        let (announcer, terms) = watch::channel(None);
        let idle = CancellationToken::new();
        let working = idle.clone().drop_guard();
        // No lease is taken for work that cannot be done.
        let needed = CancellationToken::new();
        let is_needed = needed.clone();
        let is_main = self.cluster.features.has(Feature::Main);
        let home = self.cluster.site.home.clone();
        if self.elect {
            spawn("lease", &self.config, async move |client| {
                if idle
                    .run_until_cancelled(is_needed.cancelled())
                    .await
                    .is_some()
                {
                    let name = if is_main {
                        lease::NAME
                    } else {
                        lease::LLM_NAME
                    };
                    let elector = Elector::new(&client, &home, name);
                    elector.campaign(announcer, &idle).await;
                }
                let _ = finished.send(());
            })?;
        } else {
            tokio::spawn(async move {
                idle.cancelled().await;
                let _ = finished.send(());
            });
        }
        spawn("reconcile", &self.config.clone(), async move |client| {
            let allowed = self.stop.run_until_cancelled(self.until_allowed(&client));
            if allowed.await.is_none() {
                return;
            }
            let (watched, watcher) = (self.cluster.clone(), client.clone());
            let facts = tokio::spawn(async move {
                let kinds = cluster::for_admission(watched.features);
                tokio::join!(watched.discover(&watcher), watched.watch(kinds, &watcher))
            });
            let leading = async {
                if !is_main {
                    self.cluster.until_served(Kind::LlmService).await;
                }
                needed.cancel();
                if self.elect {
                    lease::during_terms(terms, || self.reconcile(&client)).await
                } else {
                    self.reconcile(&client).await
                }
            };
            let reconciling = async {
                self.stop.run_until_cancelled(leading).await;
                drop(working);
                std::future::pending::<()>().await;
            };
            tokio::select! { _ = facts => {}, () = reconciling => {} }
        })?;
        Ok(receiver)
    }

    async fn reconcile(&self, client: &Client) -> std::convert::Infallible {
        let migrating = async {
            if let Some(migration) = self.migration {
                migration.run(client).await;
            }
        };
        tokio::join!(controller::run(&self.cluster, client), migrating).0
    }

    /// Waits for as long as usher has only the RBAC role of KServe's LLM controller. That role may
    /// take any lease, and by holding the main lease usher would lock out the manager that can
    /// reconcile InferenceServices.
    async fn until_allowed(&self, client: &Client) {
        let Some(stands_aside) = &self.stands_aside else {
            return;
        };
        loop {
            let is_others = match may_list(client, Kind::InferenceService).await {
                Some(true) => Some(false),
                Some(false) => may_list(client, Kind::LlmService).await,
                None => None,
            };
            let pause = match is_others {
                Some(false) => return stands_aside.store(false, Ordering::Relaxed),
                Some(true) => Duration::from_secs(60),
                None => Duration::from_millis(500),
            };
            if is_others.is_some() && !stands_aside.swap(true, Ordering::Relaxed) {
                tracing::info!(
                    "the role allows only the work on LLMInferenceServices, so usher does that alone"
                );
            }
            tokio::time::sleep(jitter::at_least(pause)).await;
        }
    }
}

fn spawn(
    name: &str,
    config: &kube::Config,
    work: impl AsyncFnOnce(Client) + Send + 'static,
) -> anyhow::Result<()> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let client = {
        let _on_that_runtime = runtime.enter();
        connect::client(config.clone())?
    };
    std::thread::Builder::new()
        .name(name.into())
        .spawn(move || runtime.block_on(work(client)))?;
    Ok(())
}
