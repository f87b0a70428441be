//! Waiting for usher to come up, and saying why it has not.

use super::{
    probe::{self, Reply},
    session::Session,
};
use crate::{
    cluster::{ApiError, Client},
    json::Json,
    kinds::service,
    object::{Kind, view::Deployment},
    plan::{Verdict, readiness::is_rolled_out, rollout, trouble::Trouble},
};
use serde_json::Value;
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout_at};

const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// The result of one poll: what is still awaited, or `None` once nothing is.
pub type Missing = Result<Option<String>, ApiError>;

/// Polls `look` until nothing is missing, and prints each thing that it waits for. If the deadline
/// passes, the error is the last thing that it waited for.
pub async fn wait(
    session: &Session<'_>,
    deadline: Instant,
    mut look: impl AsyncFnMut() -> Missing,
) -> Result<(), String> {
    let started = Instant::now();
    let mut awaited = "the cluster to answer".to_owned();
    let watch = async {
        loop {
            let now = match look().await {
                Ok(None) => return,
                Ok(Some(missing)) => missing,
                Err(error) => format!("the cluster to answer: {error}"),
            };
            if now != awaited {
                (session.say)(&format!("waiting for {now}"));
                awaited = now;
            }
            sleep((started.elapsed() / 4).clamp(Duration::from_millis(20), LONGEST_PAUSE)).await;
        }
    };
    timeout_at(deadline, watch).await.map_err(|_| awaited)
}

/// Returns the deadline that is `patience` from now, but at most a year ahead.
pub fn after(patience: Duration) -> Instant {
    Instant::now() + patience.min(Duration::from_hours(24 * 365))
}

/// Returns how the roll-out of a manager's Deployment stands. The verdict is false if the roll-out
/// has failed or is stuck.
pub async fn rollout(client: &Client, live: &Value) -> Verdict {
    if is_rolled_out(live) && Deployment::of(live).available() > 0 {
        return Verdict::yes();
    }
    let labels = live["spec"]["selector"]["matchLabels"].entries();
    let terms = Vec::from_iter(labels.map(|(key, value)| format!("{key}%3D{}", value.text())));
    let query = format!("labelSelector={}", terms.join(","));
    let pods = client
        .all(Kind::Pod, live.namespace(), &query)
        .await
        .unwrap_or_default();
    let of_pod = Trouble::among(&Vec::from_iter(&pods), &jiff::Timestamp::now().to_string());
    let own = Some(rollout::deployment(live.name(), Some(live))).filter(Verdict::is_false);
    of_pod
        .map(|trouble| trouble.verdict)
        .or(own)
        .unwrap_or_else(|| {
            let namespace = live.namespace();
            Verdict::waiting(
                "",
                &format!(
                    "Not all new pods are ready; kubectl -n {namespace} describe pods says why"
                ),
            )
        })
}

pub async fn pods_missing(client: &Client, live: &Value) -> Option<String> {
    let verdict = rollout(client, live).await;
    (!verdict.is_true()).then(|| format!("usher's pods. {}", verdict.message))
}

/// Probes the validating hook of InferenceServices. `namespace` must be one that usher serves.
pub async fn try_hooks(client: &Client, namespace: &str) -> Reply {
    let reply = probe::send(client, &service::VALIDATION, namespace).await;
    reply.unwrap_or(Reply::NotCalled)
}
