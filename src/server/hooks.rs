//! The admission paths: each reads a review, asks the core, and answers.

use super::{
    body,
    review::{Envelope, Review},
    writer::Answers,
};
use crate::{
    admit::{self, hooks::to_serve},
    cluster::Cluster,
    config::{Config, features::Features},
    facts::{Facts, given::Given},
    json::{
        Json,
        size::{MIB, Size},
    },
    kinds::row::{Hook, HookPurpose},
    object::{Findings, Kind, Severity, outline},
    rules::writer::{Administrator, Writer},
    telemetry::metrics::METRICS,
};
use axum::{
    Router,
    body::Body,
    response::{IntoResponse, Response},
    routing::post,
};
use futures::{FutureExt, future::OptionFuture};
use http::{HeaderValue, StatusCode, header};
use prometheus_client::metrics::{counter::Counter, gauge::Gauge, histogram::Histogram};
use serde_json::Value;
use std::{panic::AssertUnwindSafe, sync::Arc, time::Instant};
use tokio::sync::Semaphore;

/// The parsed size above which reviews are judged one at a time, since judging one takes several
/// times that much memory.
const LARGE: usize = MIB;
/// The body length up to which a review cannot parse to more than `LARGE`, and is not measured.
const SURELY_SMALL: usize = 8 << 10;
static LARGE_REVIEWS: Semaphore = Semaphore::const_new(1);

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

struct Decision {
    answer: Vec<u8>,
    refused: Option<Refused>,
}

/// What is logged of a refusal. It has only the fields' paths, since a message may quote the
/// object.
struct Refused {
    kind: Kind,
    namespace: String,
    name: String,
    fields: Vec<String>,
}

/// Counts a request as in flight until it is dropped, which is also how a cancelled one ends.
struct InFlight<'a>(&'a Gauge);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

pub fn routes(source: &Source, features: Features) -> Router {
    let routes = to_serve(features)
        .into_iter()
        .fold(Router::new(), |routes, hook| {
            let label = ("webhook", hook.path);
            let handler = Arc::new(Handler {
                hook,
                source: source.clone(),
                answered: METRICS
                    .hook_requests
                    .get_or_create_owned(&[label, ("code", "200")]),
                in_flight: METRICS.hook_in_flight.get_or_create_owned(&[label]),
                seconds: METRICS.hook_seconds.get_or_create_owned(&[label]),
            });
            routes.route(
                hook.path,
                post(async move |body: Body| handler.handle(body).await),
            )
        });
    routes.with_state(())
}

impl Handler {
    async fn handle(&self, body: Body) -> Response {
        self.in_flight.inc();
        let _in_flight = InFlight(&self.in_flight);
        let started = Instant::now();
        let received = body::read(body).await;
        let outcome = match received.fault {
            Some((code, message)) => Err((code, message.to_owned())),
            None => {
                let answer = AssertUnwindSafe(self.answer(&received.bytes)).catch_unwind();
                match received.evicted.run_until_cancelled(answer).await {
                    Some(Ok(outcome)) => {
                        outcome.map_err(|message| (StatusCode::BAD_REQUEST, message))
                    }
                    Some(Err(_)) => {
                        METRICS.hook_panics.inc();
                        let message =
                            "usher failed on this request; please report it, with the log";
                        Err((StatusCode::INTERNAL_SERVER_ERROR, message.to_owned()))
                    }
                    None => Err((body::EVICTED.0, body::EVICTED.1.to_owned())),
                }
            }
        };
        self.seconds.observe(started.elapsed().as_secs_f64());
        // The API server shows a user the message only if it comes in a review with the request's
        // uid.
        let answer = outcome.or_else(|(code, message)| {
            tracing::warn!(webhook = self.hook.path, code = code.as_u16(), "{message}");
            Envelope::salvage(&received.bytes)
                .map(|envelope| envelope.fail(code.as_u16(), &message))
                .ok_or((code, message))
        });
        match answer {
            Ok(json) => {
                self.answered.inc();
                (
                    [(
                        header::CONTENT_TYPE,
                        HeaderValue::from_static("application/json"),
                    )],
                    Body::from(json),
                )
                    .into_response()
            }
            Err((code, message)) => {
                let label = ["400", "408", "413", "429"]
                    .into_iter()
                    .find(|known| *known == code.as_str())
                    .unwrap_or("500");
                METRICS
                    .hook_requests
                    .get_or_create(&[("webhook", self.hook.path), ("code", label)])
                    .inc();
                (code, message + "\n").into_response()
            }
        }
    }

    async fn answer(&self, body: &[u8]) -> Result<Vec<u8>, String> {
        let review = Review::parse(body)?;
        let envelope = review.envelope();
        if review.request.operation == "CONNECT"
            || (review.is_deletion() && !admit::guards_deletion(self.hook.kind))
        {
            return Ok(envelope.admit_unchanged());
        }
        let is_large = body.len() > SURELY_SMALL && Size::of_json(body).footprint() > LARGE;
        let turns = is_large.then_some(&LARGE_REVIEWS);
        let verdict = match &self.source {
            Source::Cluster(cluster) if self.hook.kind == Kind::Pod => {
                let decide = |facts: &dyn Facts| {
                    self.decide(&review, &cluster.config.load(), facts, &Administrator)
                };
                // The future is large, so it is boxed, or every other review would carry it around.
                Box::pin(cluster.with_fetched_facts_in_turn(turns, decide))
                    .await
                    .value
            }
            Source::Cluster(cluster) => self.decide_for_writer(&review, cluster, turns).await,
            Source::Fixed(fixed) => {
                let _turn = OptionFuture::from(turns.map(Semaphore::acquire)).await;
                self.decide(&review, &fixed.0, &fixed.1, &Administrator)
            }
        }?;
        if let Some(Refused {
            kind,
            namespace,
            name,
            fields,
        }) = verdict.refused
        {
            METRICS
                .refusals
                .get_or_create(&[("webhook", self.hook.path)])
                .inc();
            tracing::info!(%kind, namespace, name, uid = envelope.uid, ?fields, "refused");
        }
        Ok(verdict.answer)
    }

    /// Decides a review. Whenever the core asks about a permission of the requesting user that is
    /// not known yet, the API server is asked and the review is decided again.
    async fn decide_for_writer(
        &self,
        review: &Review<'_>,
        cluster: &Cluster,
        turns: Option<&Semaphore>,
    ) -> Result<Decision, String> {
        let answers = Answers::default();
        loop {
            let turn = OptionFuture::from(turns.map(Semaphore::acquire)).await;
            let decision = cluster
                .with_facts(|facts| self.decide(review, &cluster.config.load(), facts, &answers));
            drop(turn);
            let Some(right) = answers.open_question() else {
                return decision;
            };
            let request = &review.request;
            Box::pin(answers.ask(right, request.user_info, &request.namespace, cluster)).await;
        }
    }

    /// Runs the core on a review once, and returns the answer. The objects are parsed for each
    /// attempt, so that a review that waits for a Secret holds only its text.
    fn decide(
        &self,
        review: &Review<'_>,
        config: &Config,
        facts: &dyn Facts,
        writer: &dyn Writer,
    ) -> Result<Decision, String> {
        let (kind, object, old) = review.objects(self.hook)?;
        let request = admit::Request {
            kind,
            object: &object,
            old: old.as_ref(),
            config,
            facts,
            writer,
        };
        let (changed, findings) = match &self.source {
            Source::Cluster(cluster) if !cluster.serves(kind, object.namespace()) => {
                (None, admit::elsewhere(kind, &object))
            }
            _ if review.is_deletion() => (None, admit::deletion(request)),
            _ if let Some(excess) = outline::obstacle(&object) => {
                let is_leaving = old.is_some() && object.is_terminating();
                let severity = if is_leaving || review.does_not_grow() {
                    Severity::Warning
                } else {
                    Severity::Refusal
                };
                (None, admit::too_large(excess, severity))
            }
            _ => self.judge(request),
        };
        let refused = findings.refuses().then(|| Refused {
            kind,
            namespace: object.namespace().to_owned(),
            name: object.name().to_owned(),
            fields: findings
                .of(Severity::Refusal)
                .take(10)
                .map(|fault| fault.path.as_str().to_owned())
                .collect(),
        });
        Ok(Decision {
            answer: review
                .envelope()
                .verdict(kind, &object, changed.as_ref(), &findings),
            refused,
        })
    }

    fn judge(&self, request: admit::Request<'_>) -> (Option<Value>, Findings) {
        match self.hook.purpose {
            HookPurpose::Mutate => {
                let (changed, findings) = admit::mutate(request);
                (Some(changed), findings)
            }
            HookPurpose::Validate => (None, admit::validate(request)),
            HookPurpose::ValidateForMesh => (None, admit::validate_for_mesh(request)),
        }
    }
}
