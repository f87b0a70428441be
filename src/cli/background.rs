//! The threads beside admission's: one for the watches and the reconcilers, and one for the lease.
//!
//! Each has a client of its own, since a connection is driven by the thread that opened it.

use super::connect;
use crate::{
    cluster::{self, Client, Cluster},
    controller::{
        self,
        lease::{self, Elector},
    },
};
use std::sync::Arc;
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
}

impl Background {
    /// The receiver ends once the reconciling has ended and the lease is handed over, whether on
    /// `stop` or by a fault.
    pub fn start(self) -> anyhow::Result<oneshot::Receiver<()>> {
        let Background {
            cluster,
            config,
            elect,
            stop,
        } = self;
        let (finished, receiver) = oneshot::channel();
        let (announcer, terms) = watch::channel(None);
        let idle = CancellationToken::new();
        let working = idle.clone().drop_guard();

        let home = cluster.site.home.clone();
        if elect {
            spawn("lease", &config, async move |client| {
                Elector::new(&client, &home)
                    .campaign(announcer, &idle)
                    .await;
                let _ = finished.send(());
            })?;
        } else {
            tokio::spawn(async move {
                idle.cancelled().await;
                let _ = finished.send(());
            });
        }
        spawn("reconcile", &config, async move |client| {
            let watched = cluster.clone();
            let watcher = client.clone();
            let facts = tokio::spawn(async move {
                tokio::join!(
                    watched.discover(&watcher),
                    watched.watch(cluster::FOR_ADMISSION, &watcher)
                )
            });
            let reconciling = async {
                let reconcile = || controller::run(&cluster, &client);
                match elect {
                    true => {
                        stop.run_until_cancelled(lease::during_terms(terms, reconcile))
                            .await
                    }
                    false => stop.run_until_cancelled(reconcile()).await,
                };
                drop(working);
                std::future::pending::<()>().await;
            };
            tokio::select! { _ = facts => {}, () = reconciling => {} }
        })?;
        Ok(receiver)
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
