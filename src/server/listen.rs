//! Accepts connections, drops idle ones, and drains the rest on shutdown.

use axum::Router;
use http::{HeaderValue, Version, header};
use hyper::service::{Service, service_fn};
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto::Builder,
    service::TowerToHyperService,
};
use std::{
    io,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

const MOST_CONNECTIONS: usize = 4096;
const HANDSHAKE: Duration = Duration::from_secs(5);
const FIRST_REQUEST: Duration = Duration::from_secs(10);
/// Longer than the 90 seconds for which the API server keeps an idle connection, so that it is the one to close.
const IDLE: Duration = Duration::from_secs(120);
const DRAIN: Duration = Duration::from_secs(20);

/// The two steps of a shutdown. Between them, endpoints are updated and new connections are still taken.
#[derive(Clone, Default)]
pub struct Shutdown {
    pub begun: CancellationToken,
    pub closing: CancellationToken,
}

/// Binds an address as Go spells it: with no host, every interface of both families.
pub async fn bind(host: &str, port: u16) -> io::Result<TcpListener> {
    if !host.is_empty() {
        return TcpListener::bind((host.trim_matches(['[', ']']), port)).await;
    }
    match TcpListener::bind(("::", port)).await {
        Err(error) if error.kind() != io::ErrorKind::AddrInUse => TcpListener::bind(("0.0.0.0", port)).await,
        outcome => outcome,
    }
}

/// Returns once the shutdown has reached its second step and the requests under way are answered.
pub async fn serve(listener: TcpListener, tls: Option<TlsAcceptor>, routes: Router, shutdown: Shutdown) {
    let (connections, slots) = (TaskTracker::new(), Arc::new(Semaphore::new(MOST_CONNECTIONS)));
    while let Some(accepted) = shutdown.closing.run_until_cancelled(listener.accept()).await {
        let Ok((stream, _)) = accepted else {
            // Out of descriptors, most likely. Some will be free soon.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Ok(slot) = slots.clone().try_acquire_owned() else { continue };
        let (tls, routes, shutdown) = (tls.clone(), routes.clone(), shutdown.clone());
        let _ = stream.set_nodelay(true);
        connections.spawn(async move {
            match tls {
                None => converse(stream, routes, shutdown).await,
                Some(tls) => match timeout(HANDSHAKE, tls.accept(stream)).await {
                    Ok(Ok(stream)) => converse(stream, routes, shutdown).await,
                    Ok(Err(error)) => tracing::debug!(%error, "a TLS handshake failed"),
                    Err(_) => {}
                },
            }
            drop(slot);
        });
    }
    drop(listener);
    connections.close();
    let _ = timeout(DRAIN, connections.wait()).await;
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, routes: Router, shutdown: Shutdown) {
    let (used, routes) = (AtomicBool::new(false), TowerToHyperService::new(routes));
    let service = service_fn(|request: http::Request<hyper::body::Incoming>| {
        used.store(true, Ordering::Relaxed);
        // HTTP/1 has no way to close that cannot cross a request, except to say so in an answer.
        let last = request.version() < Version::HTTP_2 && shutdown.begun.is_cancelled();
        let answer = routes.call(request);
        async move {
            answer.await.map(|mut response| {
                if last {
                    response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
                }
                response
            })
        }
    });
    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().max_buf_size(64 << 10);
    builder.http2().auto_date_header(false);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    let idle = async {
        sleep(FIRST_REQUEST).await;
        let ever_used = used.load(Ordering::Relaxed);
        while used.swap(false, Ordering::Relaxed) {
            sleep(IDLE).await;
        }
        ever_used
    };
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        ever_used = idle => if !ever_used { return },
        () = shutdown.closing.cancelled() => {}
    }
    connection.as_mut().graceful_shutdown();
    let _ = timeout(DRAIN, connection).await;
}
