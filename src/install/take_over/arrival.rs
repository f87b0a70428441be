//! Waits until usher has really taken over: its pods run, it holds the lease, and its hooks answer.

use super::{controller::Controller, manager::elects};
use crate::{
    cluster::{Client, Target},
    controller::lease::Holder,
    install::{
        probe::{self, Reply},
        progress::{self, Missing},
        session::Session,
    },
    json::Json,
    object::{Kind, view::Deployment},
};
use serde_json::Value;
use std::time::Duration;

/// Waits until usher runs in a manager's Deployment, holds the lease and answers a hook. On a
/// timeout, the error is what was still awaited.
pub async fn await_usher(
    session: &Session<'_>,
    manager: &Value,
    patience: Duration,
) -> Result<(), String> {
    let mut earlier = None;
    let look = async || still_missing(session.client, manager, &mut earlier).await;
    progress::wait(session, progress::after(patience), look).await
}

/// Returns what a takeover still waits for. `earlier` keeps the lease's holder record from when
/// usher was first seen to hold it, so that a later call can tell whether the lease is renewed.
async fn still_missing(client: &Client, manager: &Value, earlier: &mut Option<Holder>) -> Missing {
    let live = client.get(Target::of(Kind::Deployment, manager)).await?;
    let live = live.unwrap_or_default();
    let has_controller = Deployment::of(&live)
        .status()
        .observed_generation()
        .is_set();
    let pods_missing = progress::pods_missing(client, &live).await;
    let has_pods = pods_missing.is_none();
    if has_controller && !has_pods {
        return Ok(pods_missing);
    }
    let controller = Controller::of(manager);
    if elects(manager) {
        let holder = Holder::read(client, manager.namespace(), controller.lease()).await?;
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
    let [_, validation] = controller.hooks();
    let reply = probe::send(client, &validation, "default").await;
    Ok(match reply.unwrap_or(Reply::NotCalled) {
        Reply::Untrusted(why) | Reply::Unreached(why) => Some(format!("the hooks: {why}")),
        Reply::Answered => None,
        // Only a lease, ready pods or a hook's answer can show that usher runs.
        _ => (!elects(manager) && !has_pods).then(|| "usher to answer a hook".to_owned()),
    })
}
