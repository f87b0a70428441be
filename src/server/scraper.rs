//! Recognizes scrapes from the install's ServiceMonitor by their bearer token, which Prometheus and
//! usher both read from the same Secret.
//!
//! That token allows nothing in the cluster, so it may travel by plain HTTP, and checking it takes
//! no cluster-wide right.

use super::guard::bearer_token;
use crate::{
    cluster::{Client, Target},
    kinds::mesh::etcd::entry,
    object::{Kind, keys},
    telemetry::scoped::Audience,
};
use axum::{
    Router,
    extract::Request,
    middleware::{self, Next},
};
use sha2::{Digest, Sha256};
use std::{sync::Arc, time::Duration};
use tokio::{sync::Mutex, time::Instant};

/// How long the token is cached, since anyone who reaches the port can make usher read the Secret.
const KEPT_FOR: Duration = Duration::from_secs(5);

struct Scraper {
    client: Client,
    home: String,
    /// The token, and when it was read.
    known: Mutex<(Option<String>, Option<Instant>)>,
}

/// Wraps `routes` so that a request with the scraper's token gets [`Audience::Checked`]. Other
/// requests are served too, but without the metrics' private labels.
pub fn recognize(routes: Router, client: &Client, home: String) -> Router {
    let scraper = Arc::new(Scraper {
        client: client.within(Duration::from_secs(3)),
        home,
        known: Mutex::default(),
    });
    routes.layer(middleware::from_fn(
        move |mut request: Request, next: Next| {
            let scraper = scraper.clone();
            async move {
                if let Some(token) = bearer_token(&request)
                    && scraper.has(&token).await
                {
                    request.extensions_mut().insert(Audience::Checked);
                }
                next.run(request).await
            }
        },
    ))
}

impl Scraper {
    async fn has(&self, given: &str) -> bool {
        let (token, read) = &mut *self.known.lock().await;
        if read.is_none_or(|at| at.elapsed() > KEPT_FOR) {
            let target = Target::new(Kind::Secret, &self.home, keys::METRICS_SECRET);
            // During an outage of the API server the last token stays.
            if let Ok(secret) = self.client.get(target).await {
                *token = secret.and_then(|secret| entry(&secret, "token"));
            }
            *read = Some(Instant::now());
        }
        // The time that comparing two digests takes tells nothing of the token.
        let is_same = |own: &str| Sha256::digest(own.trim()) == Sha256::digest(given);
        !given.is_empty() && token.as_deref().is_some_and(is_same)
    }
}
