//! The admission paths: each reads a review, asks the core, and answers.

use super::{
    body,
    review::{Envelope, Review},
};
use crate::{
    admit::{
        self,
        hooks::{Hook, MESH_RUNTIME_HOOK, registered},
    },
    api::{Facts, Findings, Json, Kind, facts::Given, findings::Severity, outline},
    cluster::Cluster,
    config::Config,
    telemetry::metrics::METRICS,
};
use axum::{
    Router,
    body::Body,
    response::{IntoResponse, Response},
    routing::post,
};
use futures::FutureExt;
use http::{HeaderValue, StatusCode, header};
use prometheus_client::metrics::{counter::Counter, gauge::Gauge, histogram::Histogram};
use serde_json::Value;
use std::{panic::AssertUnwindSafe, sync::Arc, time::Instant};

/// Where the config and the facts come from.
#[derive(Clone)]
pub enum Source {
    Cluster(Arc<Cluster>),
    Fixed(Arc<(Config, Given)>),
}

struct Handler {
    hook: Hook,
    source: Source,
    answered: Counter,
    in_flight: Gauge,
    seconds: Histogram,
}

/// Counts a request as in flight until it is dropped, which is also how a cancelled one ends.
struct InFlight<'a>(&'a Gauge);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

pub fn routes(source: &Source, mesh: bool) -> Router {
    let routes = registered(true, mesh).chain(mesh.then_some(MESH_RUNTIME_HOOK)).fold(Router::new(), |routes, hook| {
        let label = ("webhook", hook.path);
        let handler = Arc::new(Handler {
            hook,
            source: source.clone(),
            answered: METRICS.hook_requests.get_or_create_owned(&[label, ("code", "200")]),
            in_flight: METRICS.hook_in_flight.get_or_create_owned(&[label]),
            seconds: METRICS.hook_seconds.get_or_create_owned(&[label]),
        });
        routes.route(hook.path, post(async move |body: Body| handler.handle(body).await))
    });
    routes.with_state(())
}

impl Handler {
    async fn handle(&self, body: Body) -> Response {
        self.in_flight.inc();
        let (_in_flight, started) = (InFlight(&self.in_flight), Instant::now());
        let received = body::read(body).await;
        let outcome = match received.fault {
            Some((code, message)) => Err((code, message.to_owned())),
            None => match AssertUnwindSafe(self.answer(&received.bytes)).catch_unwind().await {
                Ok(outcome) => outcome.map_err(|message| (StatusCode::BAD_REQUEST, message)),
                Err(_) => {
                    METRICS.hook_panics.inc();
                    Err((
                        StatusCode::INTERNAL_SERVER_ERROR,
                        "usher failed on this request; please report it, with the log".to_owned(),
                    ))
                }
            },
        };
        self.seconds.observe(started.elapsed().as_secs_f64());
        // The API server shows a user the message only if it comes in a review with the request's uid.
        let answer = outcome.or_else(|(code, message)| {
            tracing::warn!(webhook = self.hook.path, code = code.as_u16(), "{message}");
            Envelope::salvage(&received.bytes)
                .map(|envelope| envelope.fail(code.as_u16(), &message))
                .ok_or((code, message))
        });
        match answer {
            Ok(json) => {
                self.answered.inc();
                ([(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], Body::from(json))
                    .into_response()
            }
            Err((code, message)) => {
                let label =
                    ["400", "408", "413", "429"].into_iter().find(|known| *known == code.as_str()).unwrap_or("500");
                METRICS.hook_requests.get_or_create(&[("webhook", self.hook.path), ("code", label)]).inc();
                (code, message + "\n").into_response()
            }
        }
    }

    async fn answer(&self, body: &[u8]) -> Result<Vec<u8>, String> {
        let review = Review::parse(body)?;
        let envelope = review.envelope();
        if ["DELETE", "CONNECT"].contains(&&*review.request.operation) {
            return Ok(envelope.admit_unchanged());
        }
        let (kind, object, old) = review.objects(self.hook.kinds())?;
        let judge = |config: &Config, facts: &dyn Facts| {
            self.judge(admit::Request { kind, object: &object, old: old.as_ref(), config, facts })
        };
        let (changed, findings) = match &self.source {
            _ if let Some(excess) = outline::obstacle(&object) => {
                let is_leaving = old.is_some() && object.is_terminating();
                (None, admit::too_large(excess, is_leaving || review.does_not_grow()))
            }
            Source::Fixed(fixed) => judge(&fixed.0, &fixed.1),
            Source::Cluster(cluster) if kind.is_namespaced() && !cluster.watches(object.namespace()) => {
                (None, admit::elsewhere(kind, &object))
            }
            Source::Cluster(cluster) if kind == Kind::Pod => {
                // Boxed, or every other review would carry this large future around.
                Box::pin(cluster.settle(|facts| judge(&cluster.config.load(), facts))).await.value
            }
            Source::Cluster(cluster) => cluster.with_facts(|facts| judge(&cluster.config.load(), facts)),
        };
        if findings.refuses() {
            METRICS.refusals.get_or_create(&[("webhook", self.hook.path)]).inc();
            // Only the paths: a message may quote the object.
            let fields: Vec<_> = findings.of(Severity::Refusal).take(10).map(|fault| fault.path.as_str()).collect();
            tracing::info!(%kind, namespace = object.namespace(), name = object.name(), uid = envelope.uid, ?fields, "refused");
        }
        Ok(envelope.verdict(kind, &object, changed.as_ref(), &findings))
    }

    fn judge(&self, request: admit::Request<'_>) -> (Option<Value>, Findings) {
        if self.hook.is_for_mesh() {
            return (None, admit::validate_for_mesh(request));
        }
        if !self.hook.mutates {
            return (None, admit::validate(request));
        }
        let (changed, findings) = admit::mutate(request);
        (Some(changed), findings)
    }
}
