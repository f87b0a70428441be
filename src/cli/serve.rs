//! `usher serve`: starts the servers, the watches and the reconcilers, and stops them in order.
//!
//! Admission has its own Tokio runtime, so no amount of other work can hold up a review.

use super::{
    connect,
    flags::{Address, Serve},
    parts::{self, Joined, Part},
    standalone,
};
use crate::{
    certificates::{authority::Policy, keeper, served::Certificate},
    config::features::Features,
    server::{
        self,
        listen::{self, Limits, Shutdown},
    },
    telemetry::{self, Encoder},
};
use anyhow::Context;
use axum::Router;
use futures::{StreamExt, stream::FuturesUnordered};
use std::{path::PathBuf, process::ExitCode, sync::Arc, time::Duration};
use tokio::{
    net::TcpListener,
    runtime::Builder,
    signal::unix::{SignalKind, signal},
};
use tokio_rustls::TlsAcceptor;
use tracing::Level;

/// How long the API server may go on sending reviews to a pod that is terminating.
const ENDPOINT_DELAY: Duration = Duration::from_secs(3);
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
        flags.enable_http2,
    )?;
    let host = flags.webhook_host.as_deref().unwrap_or_default();
    let listener = bind("--webhook-port", host, flags.webhook_port, &flags).await?;
    let address = listener.local_addr()?;
    // The soft limit on open files is often only 1,024, for the sake of programs that use select().
    let limits = Limits::for_admission(rlimit::increase_nofile_limit(u64::MAX).unwrap_or(1024));

    let directory = certificate_directory(&flags);
    let joined = if flags.standalone {
        standalone::ensure_certificate(&directory).map(|()| None)?
    } else {
        Some(join_cluster(&flags, &certificate).await?)
    };
    let parts = parts::all(&flags, joined.as_ref());
    let started = parts
        .iter()
        .filter_map(|it| it.start(&flags, joined.as_ref()?, &shutdown.begun));
    let mut background = started.collect::<anyhow::Result<FuturesUnordered<_>>>()?;
    let routes = parts
        .iter()
        .map(Part::routes)
        .fold(Router::new(), Router::merge);
    serve_metrics(&flags, &parts, joined.as_ref(), &tls).await?;
    let probes = server::probes(readiness(parts, certificate.clone(), shutdown.clone()));
    serve_beside(
        "--health-probe-addr",
        &flags.health_probe_addr,
        probes,
        None,
        &flags,
    )
    .await?;
    if flags.standalone {
        standalone::greet(address, &directory);
    }
    if !flags.own_certificates {
        tokio::spawn(async move { certificate.follow(directory).await });
    }
    let admission = listen::serve(listener, Some(tls), routes, limits, shutdown.clone());
    let admission = tokio::spawn(admission);
    tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "serving admission");

    let delay = tokio::select! {
        _ = terminate.recv() => if flags.standalone { Duration::ZERO } else { ENDPOINT_DELAY },
        _ = interrupt.recv() => Duration::ZERO,
        Some(_) = background.next() => {
            anyhow::bail!("the watches have stopped; see the log")
        }
    };
    tracing::info!("shutting down");
    shutdown.begun.cancel();
    tokio::time::sleep(delay).await;
    shutdown.closing.cancel();
    admission.await?;
    background.count().await;
    Ok(())
}

fn certificate_directory(flags: &Serve) -> PathBuf {
    match &flags.cert_dir {
        Some(directory) => directory.clone(),
        None if flags.standalone => "certs".into(),
        None => std::env::temp_dir().join("k8s-webhook-server/serving-certs"),
    }
}

/// Connects to the cluster. With `--own-certificates`, it also starts the task that makes and
/// renews the certificates in usher's Secret.
async fn join_cluster(flags: &Serve, certificate: &Arc<Certificate>) -> anyhow::Result<Joined> {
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
            connect::site(Features::default()).home,
            flags.registration.clone(),
            policy,
            certificate.clone(),
        ));
    }
    Ok(Joined {
        config,
        client,
        namespaces,
    })
}

async fn serve_metrics(
    flags: &Serve,
    parts: &[Part],
    joined: Option<&Joined>,
    tls: &TlsAcceptor,
) -> anyhow::Result<()> {
    let mut routes = server::metrics(parts.iter().map(|it| it.source.clone()).collect());
    if flags.guards_metrics() {
        let joined = joined.context("--metrics-secure needs a cluster; leave out --standalone")?;
        routes = server::guard::around(routes, joined.client.clone());
    } else if let Some(joined) = joined {
        let home = connect::site(Features::default()).home;
        routes = server::scraper::recognize(routes, &joined.client, home);
    }
    let tls = flags.guards_metrics().then(|| tls.clone());
    serve_beside("--metrics-addr", &flags.metrics_addr, routes, tls, flags).await
}

/// Serves `routes` on a port beside admission's, unless `address` switches that listener off.
async fn serve_beside(
    flag: &str,
    address: &Address,
    routes: Router,
    tls: Option<TlsAcceptor>,
    flags: &Serve,
) -> anyhow::Result<()> {
    if let Address(Some((host, port))) = address {
        let listener = bind(flag, host, *port, flags).await?;
        tokio::spawn(listen::serve(
            listener,
            tls,
            routes,
            Limits::PLAIN,
            Shutdown::default(),
        ));
    }
    Ok(())
}

fn readiness(
    parts: Vec<Part>,
    certificate: Arc<Certificate>,
    shutdown: Shutdown,
) -> impl Fn() -> Option<String> {
    move || {
        if shutdown.begun.is_cancelled() {
            Some("shutting down".into())
        } else if !certificate.is_loaded() {
            Some("there is no usable certificate; see the log".into())
        } else {
            parts.iter().find_map(Part::unready)
        }
    }
}
