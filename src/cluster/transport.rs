//! Keeps the connections to the API server, and detects dead connections.
//!
//! A load balancer keeps TCP alive for a server that is gone, so the check must be above TCP.
//! HTTP/2 has pings for that. With only HTTP/1, a late answer is taken to mean a dead connection,
//! and every pooled connection is then given up.

use arc_swap::ArcSwap;
use http::{Request, Response, Version, header};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use kube::client::{Body, ConfigExt};
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tower::{BoxError, ServiceBuilder};

const PING_AFTER: Duration = Duration::from_secs(5);
const PING_PATIENCE: Duration = Duration::from_secs(10);

/// A pool of connections to the API server, which is replaced when they seem dead.
pub struct Transport {
    config: kube::Config,
    pool: ArcSwap<kube::Client>,
    pinged: AtomicBool,
}

impl Transport {
    pub fn new(mut config: kube::Config) -> Result<Transport, kube::Error> {
        // Every caller has its own back-off and deadline.
        config.default_retry = false;
        let agent = header::HeaderValue::from_static(concat!("usher/", env!("CARGO_PKG_VERSION")));
        config.headers.push((header::USER_AGENT, agent));
        Transport::of(config)
    }

    fn of(config: kube::Config) -> Result<Transport, kube::Error> {
        Ok(Transport {
            pool: ArcSwap::from_pointee(pool(config.clone())?),
            config,
            pinged: AtomicBool::new(false),
        })
    }

    /// Returns a transport to the same server, with a connection pool of its own.
    pub fn another(&self) -> Result<Transport, kube::Error> {
        Transport::of(self.config.clone())
    }

    pub async fn send(&self, request: Request<Body>) -> Result<Response<Body>, kube::Error> {
        let response = self.pool.load_full().send(request).await?;
        self.pinged
            .store(response.version() == Version::HTTP_2, Ordering::Relaxed);
        Ok(response)
    }

    /// Whether the last answer came over HTTP/2, whose pings reveal a dead connection.
    pub fn is_pinged(&self) -> bool {
        self.pinged.load(Ordering::Relaxed)
    }

    /// Waits for an answer from the server. If it is late, returns `None`, and later calls get new
    /// connections.
    pub async fn expect<T>(&self, within: Duration, answer: impl Future<Output = T>) -> Option<T> {
        let pool = Arc::downgrade(&self.pool.load());
        let outcome = tokio::time::timeout(within, answer).await.ok();
        // Many calls are late together, and one renewal serves them all.
        if outcome.is_none() && pool.as_ptr() == Arc::as_ptr(&self.pool.load()) {
            self.renew();
        }
        outcome
    }

    /// Replaces the pool, so that later calls get new connections and freshly read credentials.
    pub fn renew(&self) {
        if let Ok(pool) = pool(self.config.clone()) {
            self.pool.store(Arc::new(pool));
        }
    }
}

fn pool(mut config: kube::Config) -> Result<kube::Client, kube::Error> {
    trim_token(&mut config);
    if config.proxy_url.is_some() {
        // kube's own pool knows the kinds of proxy, but only HTTP/1.
        return config.try_into();
    }
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let mut tls = HttpsConnectorBuilder::new()
        .with_tls_config(config.rustls_client_config()?)
        .https_or_http();
    if let Some(name) = config.tls_server_name.clone() {
        let name = name
            .try_into()
            .map_err(|error| kube::Error::Service(Box::new(error)))?;
        tls = tls.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    let connections = legacy::Client::builder(TokioExecutor::new())
        .timer(TokioTimer::new())
        .pool_timer(TokioTimer::new())
        .http2_keep_alive_interval(PING_AFTER)
        .http2_keep_alive_timeout(PING_PATIENCE)
        .http2_keep_alive_while_idle(true)
        .build::<_, Body>(tls.enable_all_versions().wrap_connector(tcp));
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(connections);
    Ok(kube::Client::new(service, config.default_namespace))
}

/// Trims the token of a token file that ends in a line break, which kubectl accepts and kube does
/// not. Such a file is read again when the pool is renewed.
fn trim_token(config: &mut kube::Config) {
    let credentials = &mut config.auth_info;
    if credentials.token.is_none()
        && let Some(Ok(text)) = credentials.token_file.as_ref().map(std::fs::read_to_string)
        && text.trim() != text
    {
        credentials.token = Some(text.trim().into());
    }
}
