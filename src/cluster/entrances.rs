//! Watches IngressClasses and Gateways only if usher's role allows that; KServe's role does not. An
//! access review comes first, to keep refused calls out of the log, the metrics and the audit
//! trail.

use super::{cache::Cluster, client::Client, jitter};
use crate::object::Kind;
use serde_json::json;
use std::{convert::Infallible, time::Duration};

const PERIOD: Duration = Duration::from_secs(300);

/// Whether the client may list a kind in every namespace, or `None` if the API server has not said.
pub async fn may_list(client: &Client, kind: Kind) -> Option<bool> {
    let review = Kind::OwnAccessReview;
    let asked = json!({"group": kind.group(), "resource": kind.plural(), "verb": "list"});
    let question = json!({
        "apiVersion": review.api_version(),
        "kind": review.name(),
        "spec": {"resourceAttributes": asked},
    });
    let client = client.within(Duration::from_secs(3));
    client.create(review, &question).await.ok()?["status"]["allowed"].as_bool()
}

impl Cluster {
    /// Starts the watches of IngressClasses and Gateways, each only if usher's role may list that
    /// kind.
    pub async fn watch_entrances_if_allowed(&self, client: &Client) {
        // Namespace scope makes no cluster-wide call.
        if !self.namespaces.is_empty() {
            return;
        }
        for kind in Kind::ENTRANCES {
            let is_dormant = self.dormant.borrow().contains(&kind);
            if is_dormant && may_list(client, kind).await == Some(true) {
                self.need(kind);
            }
        }
    }

    /// Asks at intervals whether IngressClasses and Gateways may be watched, since the role may
    /// gain the rules later.
    pub async fn keep_asking_for_entrances(&self, client: &Client) -> Infallible {
        loop {
            tokio::time::sleep(jitter::at_least(PERIOD)).await;
            self.watch_entrances_if_allowed(client).await;
        }
    }
}
