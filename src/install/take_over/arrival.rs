//! Waiting until usher has really taken over: it runs, leads and answers.

use super::manager::elects;
use crate::{
    cluster::{ApiError, Client, Target},
    controller::lease::Holder,
    install::{
        probe::{self, Reply},
        session::Session,
    },
    json::Json,
    kinds::service,
    object::{Kind, view::Deployment},
    plan::rollout,
};
use serde_json::Value;
use std::time::Duration;
use tokio::time::{sleep, timeout};

const PERIOD: Duration = Duration::from_millis(500);

/// Says each thing that it waits for. The error is the last of them.
pub async fn await_usher(
    session: &Session<'_>,
    manager: &Value,
    patience: Duration,
) -> Result<(), String> {
    let mut awaited = "the cluster to answer".to_owned();
    let mut earlier = None;
    let watch = async {
        loop {
            let now = match still_missing(session.client, manager, &mut earlier).await {
                Ok(None) => return,
                Ok(Some(missing)) => missing,
                Err(error) => format!("the cluster to answer: {error}"),
            };
            if now != awaited {
                (session.say)(&format!("waiting for {now}"));
                awaited = now;
            }
            sleep(PERIOD).await;
        }
    };
    timeout(patience, watch).await.map_err(|_| awaited)
}

/// `earlier` is the first of usher's records that was seen in the lease.
async fn still_missing(
    client: &Client,
    manager: &Value,
    earlier: &mut Option<Holder>,
) -> Result<Option<String>, ApiError> {
    let live = client.get(Target::of(Kind::Deployment, manager)).await?;
    let live = live.unwrap_or_default();
    let has_controller = Deployment::of(&live)
        .status()
        .observed_generation()
        .is_set();
    let has_pods = Deployment::of(&live).available() > 0
        && rollout::deployment(manager.name(), Some(&live)).is_true();
    if has_controller && !has_pods {
        let namespace = manager.namespace();
        return Ok(Some(format!(
            "the new pods; kubectl -n {namespace} describe pods shows them"
        )));
    }
    if elects(manager) {
        let holder = Holder::read(client, manager.namespace()).await?;
        // A record that is not renewed may be a dead pod's.
        let is_alive = match (holder.filter(|it| it.is_usher), &earlier) {
            (Some(holder), Some(earlier)) => holder != *earlier,
            (holder, _) => {
                *earlier = holder;
                false
            }
        };
        if !is_alive {
            return Ok(Some("usher to lead".to_owned()));
        }
    }
    let reply = probe::send(client, &service::VALIDATION, "default").await;
    Ok(match reply {
        Some(Reply::Untrusted(why) | Reply::Unreached(why)) => Some(format!("the hooks: {why}")),
        Some(Reply::Answered) => None,
        // With neither a lease nor a hook, nothing shows that it is usher that runs.
        _ => (!elects(manager) && !has_pods).then(|| "usher to answer a hook".to_owned()),
    })
}
