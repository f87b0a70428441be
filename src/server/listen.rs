//! Accepts connections within a port's budget, drops idle ones, and drains the rest on shutdown.

use super::{
    evicting_budget::{EvictingBudget, Share},
    gather,
};
use crate::json::size::MIB;
use axum::{Router, body::Body};
use bytes::Bytes;
use http::{HeaderValue, Response, Version, header};
use hyper::service::{Service, service_fn};
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto::Builder,
    service::TowerToHyperService,
};
use std::{
    convert::Infallible,
    io,
    pin::pin,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

const LARGEST_HEAD: usize = 16 << 10;
/// How many connections an HTTP/2 connection counts as, since it keeps room for all of its streams.
const HTTP_2_WEIGHT: usize = 12;
/// The bytes that an unread answer counts for in the budget, in addition to its length.
const ANSWER_OVERHEAD: usize = 2 << 10;
const HANDSHAKE: Duration = Duration::from_secs(5);
const FIRST_REQUEST: Duration = Duration::from_secs(10);
/// How long a connection may be idle. It is longer than the API server's 90 seconds, so that the
/// API server is the one to close.
const IDLE: Duration = Duration::from_secs(120);
const DRAIN: Duration = Duration::from_secs(20);

/// The limits of one port. When any limit other than `streams` is exceeded, the connection that has
/// counted against that limit the longest is closed.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The most TLS handshakes at once. They are counted apart from the connections, so that
    /// clients who never speak cannot push out those who do.
    handshakes: usize,
    connections: usize,
    /// The most requests at once on one HTTP/2 connection.
    streams: u32,
    /// The most bytes of answers that their clients have not read.
    unread: usize,
}

impl Limits {
    /// The limits of the probes' port, and of the metrics' port.
    pub const PLAIN: Limits = Limits {
        handshakes: 0,
        connections: 128,
        streams: 8,
        unread: 2 * MIB,
    };

    /// Returns the limits of the admission port, given the limit on open files. They leave
    /// descriptors for the other ports and for calls to the API server.
    pub fn for_admission(descriptors: u64) -> Limits {
        let share = |divisor: u64| usize::try_from(descriptors / divisor).unwrap_or(usize::MAX);
        Limits {
            handshakes: share(8).min(256),
            connections: share(2).min(768),
            streams: 200,
            unread: 8 * MIB,
        }
    }
}

/// The two steps of a shutdown. Between them, endpoints are updated and new connections are still
/// taken.
#[derive(Clone, Default)]
pub struct Shutdown {
    pub begun: CancellationToken,
    pub closing: CancellationToken,
}

/// Binds an address as Go does: an empty host means every interface, in both IPv4 and IPv6.
pub async fn bind(host: &str, port: u16) -> io::Result<TcpListener> {
    if !host.is_empty() {
        return TcpListener::bind((host.trim_matches(['[', ']']), port)).await;
    }
    match TcpListener::bind(("::", port)).await {
        Err(error) if error.kind() != io::ErrorKind::AddrInUse => {
            TcpListener::bind(("0.0.0.0", port)).await
        }
        outcome => outcome,
    }
}

struct Port {
    tls: Option<TlsAcceptor>,
    routes: Router,
    shutdown: Shutdown,
    streams: u32,
    handshakes: Arc<EvictingBudget>,
    connections: Arc<EvictingBudget>,
    unread: Arc<EvictingBudget>,
}

/// Serves `routes` on a port. Returns once the shutdown has reached its second step and the
/// requests under way are answered.
pub async fn serve(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    routes: Router,
    limits: Limits,
    shutdown: Shutdown,
) {
    let port = Arc::new(Port {
        tls,
        routes,
        shutdown,
        streams: limits.streams,
        handshakes: EvictingBudget::new(limits.handshakes),
        connections: EvictingBudget::new(limits.connections),
        unread: EvictingBudget::new(limits.unread),
    });
    let tasks = TaskTracker::new();
    while let Some(accepted) = port
        .shutdown
        .closing
        .run_until_cancelled(listener.accept())
        .await
    {
        let Ok((stream, _)) = accepted else {
            // The process is most likely out of file descriptors.
            port.connections.evict_oldest();
            sleep(Duration::from_millis(10)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let evicted = CancellationToken::new();
        let share = if port.tls.is_some() {
            &port.handshakes
        } else {
            &port.connections
        }
        .take(1, &evicted);
        tasks.spawn(evicted.clone().run_until_cancelled_owned(greet(
            port.clone(),
            stream,
            share,
            evicted,
        )));
    }
    drop(listener);
    tasks.close();
    let _ = timeout(DRAIN, tasks.wait()).await;
}

async fn greet(port: Arc<Port>, stream: TcpStream, share: Share, evicted: CancellationToken) {
    let Some(tls) = &port.tls else {
        return converse(&port, Box::new(stream), &Mutex::new(share), &evicted).await;
    };
    let stream = match timeout(HANDSHAKE, tls.accept(stream)).await {
        Ok(Ok(stream)) => stream,
        Ok(Err(error)) => return tracing::debug!(%error, "a TLS handshake failed"),
        Err(_) => return,
    };
    drop(share);
    let share = Mutex::new(port.connections.take(1, &evicted));
    if stream.get_ref().1.alpn_protocol() == Some(b"h2") {
        gather::through_pipe(stream, |it| converse(&port, Box::new(it), &share, &evicted)).await
    } else {
        converse(&port, Box::new(stream), &share, &evicted).await
    }
}

/// An answer's text, which keeps its share of the budget until the last byte has been sent.
struct Unread {
    text: Bytes,
    _share: Share,
}

impl AsRef<[u8]> for Unread {
    fn as_ref(&self) -> &[u8] {
        &self.text
    }
}

async fn budgeted(
    answer: Response<Body>,
    unread: &Arc<EvictingBudget>,
    evicted: &CancellationToken,
) -> Response<Body> {
    let (head, body) = answer.into_parts();
    let text = axum::body::to_bytes(body, usize::MAX)
        .await
        .unwrap_or_default();
    let share = unread.take(text.len() + ANSWER_OVERHEAD, evicted);
    Response::from_parts(
        head,
        Bytes::from_owner(Unread {
            text,
            _share: share,
        })
        .into(),
    )
}

/// One type for all connections, so that the program holds one copy of the HTTP server.
trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

async fn converse(
    port: &Port,
    stream: Box<dyn Stream>,
    share: &Mutex<Share>,
    evicted: &CancellationToken,
) {
    let used = AtomicBool::new(false);
    let routes = TowerToHyperService::new(port.routes.clone());
    let service = service_fn(|request: http::Request<hyper::body::Incoming>| {
        used.store(true, Ordering::Relaxed);
        let weight = if request.version() < Version::HTTP_2 {
            1
        } else {
            HTTP_2_WEIGHT
        };
        share
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .renew(weight);
        // HTTP/1 has no way to close that cannot cross a request, except to say so in an answer.
        let last = request.version() < Version::HTTP_2 && port.shutdown.begun.is_cancelled();
        let answer = routes.call(request);
        let unread = port.unread.clone();
        let evicted = evicted.clone();
        async move {
            let mut answer = budgeted(answer.await?, &unread, &evicted).await;
            if last {
                answer
                    .headers_mut()
                    .insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(answer)
        }
    });
    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().max_buf_size(LARGEST_HEAD);
    builder
        .http2()
        .auto_date_header(false)
        .max_concurrent_streams(port.streams)
        .max_header_list_size(LARGEST_HEAD as u32);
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
        () = port.shutdown.closing.cancelled() => {}
    }
    connection.as_mut().graceful_shutdown();
    let _ = timeout(DRAIN, connection).await;
}
