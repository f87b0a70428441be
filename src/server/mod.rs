//! The HTTPS admission server, and the plain HTTP ones for probes and metrics.

mod body;
pub mod conversion;
mod evicting_budget;
mod gather;
pub mod guard;
pub mod hooks;
pub mod listen;
mod review;
pub mod scraper;
pub mod tls;
mod writer;

use crate::telemetry::{self, scoped::Audience};
use axum::{Extension, Router, routing::get};
use hooks::Source;
use http::{StatusCode, header};
use std::sync::Arc;

/// Returns the routes of `/healthz` and `/readyz`. Ready means that admission answers correctly,
/// and nothing more.
pub fn probes(unready: impl Fn() -> Option<String> + Send + Sync + 'static) -> Router {
    let unready = Arc::new(unready);
    let ready = get(async move || {
        unready().map_or((StatusCode::OK, "ok\n".to_owned()), |why| {
            (StatusCode::SERVICE_UNAVAILABLE, why + "\n")
        })
    });
    let alive = get(async || "ok\n");
    Router::new()
        .route("/healthz", alive.clone())
        .route("/healthz/healthz", alive)
        .route("/readyz", ready.clone())
        .route("/readyz/readyz", ready)
}

pub fn metrics(sources: Vec<Source>) -> Router {
    let scrape = get(async move |checked: Option<Extension<Audience>>| {
        let audience = checked.map_or(Audience::Anybody, |it| it.0);
        let mut census = telemetry::Census::default();
        for source in &sources {
            if let Source::Cluster(cluster) = source {
                cluster.count_into(&mut census);
            }
        }
        let format = "text/plain; version=0.0.4; charset=utf-8";
        (
            [(header::CONTENT_TYPE, format)],
            telemetry::scrape(census, audience),
        )
    });
    Router::new().route("/metrics", scrape)
}
