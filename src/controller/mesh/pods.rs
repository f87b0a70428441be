//! Calls to the mesh of one namespace, which any of its pods can answer.

use super::grpc;
use crate::{
    controller::lock::locked,
    kinds::mesh::{etcd::Tls, status::Outcome},
};
use prost::Message;
use std::{sync::Mutex, time::Duration};
use tokio::time::Instant;
use tonic::{Code, Status, transport::Channel};

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
struct State {
    tls: Option<Tls>,
    channels: Vec<(String, Channel)>,
    turn: usize,
    /// The reason why no pod answers, and the time when the silence began.
    down: Option<(String, Instant)>,
}

/// The gRPC connections to the ModelMesh pods of one namespace.
#[derive(Default)]
pub struct Pods {
    state: Mutex<State>,
    /// A lock that lets only one call wait for a mesh that is down, so that the workers stay free
    /// for other objects.
    probe: tokio::sync::Mutex<()>,
}

/// Whether a new set of addresses took the mesh from no pods to some, or from some to none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Same,
    /// The mesh has gained its first pod, or lost its last.
    Changed,
}

impl Pods {
    /// Replaces the pods' addresses, and keeps each connection whose address and TLS settings are
    /// unchanged.
    pub fn set_addresses(
        &self,
        addresses: Vec<String>,
        tls: Option<Tls>,
    ) -> Result<Presence, String> {
        let mut state = locked(&self.state);
        let open = |address: String| {
            let kept = state
                .channels
                .iter()
                .find(|(known, _)| *known == address && state.tls == tls)
                .map(|(_, channel)| channel.clone());
            Ok((
                address.clone(),
                kept.map_or_else(|| grpc::open(&address, tls.as_ref()), Ok)?,
            ))
        };
        let channels: Result<Vec<_>, String> = addresses.into_iter().map(open).collect();
        let channels = channels.map_err(|why| format!("ModelMesh cannot be called: {why}"))?;
        let presence = if channels.is_empty() == state.channels.is_empty() {
            Presence::Same
        } else {
            Presence::Changed
        };
        state.channels = channels;
        state.tls = tls;
        Ok(presence)
    }

    /// Calls a gRPC method on the next pod in turn. The calls are idempotent, so a call that gets
    /// no answer is tried on one more pod.
    pub async fn call<Q: Message + Clone + 'static, A: Message + Default + 'static>(
        &self,
        method: &'static str,
        request: Q,
    ) -> Result<A, Outcome> {
        let (channels, down) = {
            let mut state = locked(&self.state);
            state.turn = (state.turn + 1) % state.channels.len().max(1);
            let (earlier, later) = state.channels.split_at(state.turn);
            (
                Vec::from_iter(
                    later
                        .iter()
                        .chain(earlier)
                        .take(2)
                        .map(|(_, channel)| channel.clone()),
                ),
                state.down.clone(),
            )
        };
        let _probe = match down {
            Some((why, _)) if !channels.is_empty() => {
                Some(self.probe.try_lock().or(Err(Outcome::Failed(why)))?)
            }
            _ => None,
        };
        let mut silence = None;
        for channel in channels {
            match grpc::unary(channel, method, tonic::Request::new(request.clone())).await {
                Err(status) if grpc::is_unanswered(&status) => silence = Some(grpc::cause(&status)),
                answer => {
                    locked(&self.state).down = None;
                    let refusal = |status: Status| {
                        if status.code() == Code::AlreadyExists {
                            Outcome::NameTaken
                        } else {
                            Outcome::Failed(grpc::cause(&status))
                        }
                    };
                    return answer.map_err(refusal);
                }
            }
        }
        let Some(why) = silence else {
            return Err(Outcome::NoPods);
        };
        locked(&self.state)
            .down
            .get_or_insert((why.clone(), Instant::now()));
        Err(Outcome::Failed(why))
    }

    /// Whether the pods stopped answering so recently that the cause may be just a pod being
    /// replaced.
    pub fn has_just_fallen_silent(&self) -> bool {
        locked(&self.state)
            .down
            .as_ref()
            .is_some_and(|(_, since)| since.elapsed() < PATIENCE)
    }
}
