//! `usher serve`: starts the servers, the watches and the reconcilers, and stops them in order.
//!
//! Admission has a runtime of its own, so no amount of other work can hold up a review.

use super::{
    background::Background,
    connect,
    flags::{Address, MissingKnative, Serve},
    standalone,
};
use crate::{
    certificates::{authority::Policy, keeper, served::Certificate},
    cluster::{self, Cluster},
    config::{Site, features::Features},
    server::{
        self,
        hooks::{self, Source},
        listen::{self, Limits, Shutdown},
    },
    telemetry::{self, Encoder},
};
use anyhow::Context;
use axum::Router;
use futures::future::OptionFuture;
use std::{path::PathBuf, process::ExitCode, sync::Arc, time::Duration};
use tokio::{
    net::TcpListener,
    runtime::Builder,
    signal::unix::{SignalKind, signal},
    time::Instant,
};
use tracing::Level;

/// How long the API server may go on sending reviews to a pod that is terminating.
const ENDPOINT_DELAY: Duration = Duration::from_secs(3);
/// How long readiness waits for the runtimes and storage containers once the config is there.
const LONGEST_WARM_UP: Duration = Duration::from_secs(10);
const MOST_THREADS: usize = 4;

pub fn run(flags: Serve) -> anyhow::Result<ExitCode> {
    let (level, encoder) = if flags.zap_devel {
        (Level::DEBUG, Encoder::Console)
    } else {
        (Level::INFO, Encoder::Json)
    };
    telemetry::start_logging(
        flags.zap_log_level.unwrap_or(level),
        flags.zap_encoder.unwrap_or(encoder),
    );
    // This counts the cgroup's CPU quota, not the host's cores.
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_THREADS);
    let runtime = Builder::new_multi_thread()
        .worker_threads(threads)
        .thread_name("admission")
        .enable_all()
        .build()?;
    runtime.block_on(serve(flags))?;
    runtime.shutdown_background();
    Ok(ExitCode::SUCCESS)
}

async fn bind(flag: &str, host: &str, port: u16, flags: &Serve) -> anyhow::Result<TcpListener> {
    let host = if host.is_empty() && flags.standalone {
        "127.0.0.1"
    } else {
        host
    };
    listen::bind(host, port)
        .await
        .with_context(|| format!("cannot listen on {host}:{port}; choose another with {flag}"))
}

async fn serve(flags: Serve) -> anyhow::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let shutdown = Shutdown::default();
    let certificate = Arc::new(Certificate::default());
    let tls = server::tls::acceptor(
        certificate.clone(),
        flags.tls_min_version,
        &flags.tls_cipher_suites,
    )?;
    let host = flags.webhook_host.as_deref().unwrap_or_default();
    let listener = bind("--webhook-port", host, flags.webhook_port, &flags).await?;
    let address = listener.local_addr()?;
    // The soft limit is often 1,024, for the sake of programs that use select().
    let limits = Limits::for_admission(rlimit::increase_nofile_limit(u64::MAX).unwrap_or(1024));

    let features = Features {
        mesh: flags.modelmesh,
    };
    let mut site = connect::site(features);
    site.tolerate_missing_knative = flags.missing_knative == MissingKnative::Warn;
    let directory = certificate_directory(&flags);
    let (source, background) = if flags.standalone {
        standalone::ensure_certificate(&directory)?;
        (standalone::source(site), None)
    } else {
        let background = join_cluster(&flags, site, &certificate, &shutdown).await?;
        (
            Source::Cluster(background.cluster.clone()),
            Some(background.start()?),
        )
    };

    let probes = server::probes(readiness(
        source.clone(),
        certificate.clone(),
        shutdown.clone(),
    ));
    serve_plain_ports(&flags, probes, server::metrics(source.clone())).await?;
    if flags.standalone {
        standalone::greet(address, &directory);
    }
    if !flags.own_certificates {
        tokio::spawn(async move { certificate.follow(directory).await });
    }
    let routes = hooks::routes(&source, features);
    let admission = listen::serve(listener, Some(tls), routes, limits, shutdown.clone());
    let admission = tokio::spawn(admission);
    tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "serving admission");

    let mut background = std::pin::pin!(async { OptionFuture::from(background).await });
    let delay = tokio::select! {
        _ = terminate.recv() => if flags.standalone { Duration::ZERO } else { ENDPOINT_DELAY },
        _ = interrupt.recv() => Duration::ZERO,
        Some(_) = &mut background, if !flags.standalone => {
            anyhow::bail!("the watches have stopped; see the log")
        }
    };
    tracing::info!("shutting down");
    shutdown.begun.cancel();
    tokio::time::sleep(delay).await;
    shutdown.closing.cancel();
    admission.await?;
    background.await;
    Ok(())
}

fn certificate_directory(flags: &Serve) -> PathBuf {
    match &flags.cert_dir {
        Some(directory) => directory.clone(),
        None if flags.standalone => "certs".into(),
        None => std::env::temp_dir().join("k8s-webhook-server/serving-certs"),
    }
}

/// Finds the cluster, and starts to keep the certificates in it if that is asked for.
async fn join_cluster(
    flags: &Serve,
    site: Site,
    certificate: &Arc<Certificate>,
    shutdown: &Shutdown,
) -> anyhow::Result<Background> {
    let config = connect::locate(flags.kubeconfig.as_deref(), None)
        .await
        .context("no cluster was found; --standalone runs without one")?;
    let mut namespaces = flags.watch_namespaces.clone();
    namespaces.sort();
    namespaces.dedup();
    let client = connect::client(config.clone())?;
    if flags.own_certificates {
        let policy = Policy {
            lifetime: flags.certificate_lifetime,
            rotates_authority: namespaces.is_empty(),
        };
        tokio::spawn(keeper::keep(
            client.clone(),
            site.home.clone(),
            flags.registration.clone(),
            policy,
            certificate.clone(),
        ));
    }
    Ok(Background {
        cluster: Arc::new(Cluster::new(site, namespaces, &client)),
        config,
        elect: flags.leader_elect,
        stop: shutdown.begun.clone(),
    })
}

async fn serve_plain_ports(flags: &Serve, probes: Router, metrics: Router) -> anyhow::Result<()> {
    for (flag, address, routes) in [
        ("--health-probe-addr", &flags.health_probe_addr, probes),
        ("--metrics-addr", &flags.metrics_addr, metrics),
    ] {
        if let Address(Some((host, port))) = address {
            let listener = bind(flag, host, *port, flags).await?;
            tokio::spawn(listen::serve(
                listener,
                None,
                routes,
                Limits::PLAIN,
                Shutdown::default(),
            ));
        }
    }
    Ok(())
}

fn readiness(
    source: Source,
    certificate: Arc<Certificate>,
    shutdown: Shutdown,
) -> impl Fn() -> Option<String> {
    let started = Instant::now();
    let warm = std::sync::OnceLock::new();
    move || match &source {
        _ if shutdown.begun.is_cancelled() => Some("shutting down".into()),
        _ if !certificate.is_loaded() => Some("there is no usable certificate; see the log".into()),
        Source::Cluster(cluster) if !cluster.has_config() => Some(cluster.config_problem()),
        Source::Cluster(cluster) if warm.get().is_none() => {
            let heard =
                cluster.has_heard(cluster::FOR_ADMISSION) || started.elapsed() > LONGEST_WARM_UP;
            if heard {
                warm.set(()).ok().and(None)
            } else {
                Some("reading the runtimes and storage containers".into())
            }
        }
        _ => None,
    }
}
