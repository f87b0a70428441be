//! Calls to the mesh of one namespace, which any of its pods can answer.

use super::grpc::{self, Channel};
use crate::{
    controller::locked,
    mesh::{etcd::Tls, status::Outcome},
};
use prost::Message;
use std::sync::Mutex;
use tonic::Code;

#[derive(Default)]
struct State {
    tls: Option<Tls>,
    channels: Vec<(String, Channel)>,
    turn: usize,
    /// Why the last call got no answer.
    down: Option<String>,
}

#[derive(Default)]
pub struct Pods {
    state: Mutex<State>,
    /// While the mesh is down only one call waits for it, so that the workers stay free for other objects.
    probe: tokio::sync::Mutex<()>,
}

impl Pods {
    /// Returns whether there are addresses now and were none, or the other way round.
    pub fn aim(&self, addresses: Vec<String>, tls: Option<Tls>) -> Result<bool, String> {
        let mut state = locked(&self.state);
        let open = |address: String| {
            let kept = state
                .channels
                .iter()
                .find(|(known, _)| *known == address && state.tls == tls)
                .map(|(_, channel)| channel.clone());
            Ok((address.clone(), kept.map_or_else(|| grpc::open(&address, tls.as_ref()), Ok)?))
        };
        let channels: Result<Vec<_>, String> = addresses.into_iter().map(open).collect();
        let channels = channels.map_err(|why| format!("ModelMesh cannot be called: {why}"))?;
        let moved = channels.is_empty() != state.channels.is_empty();
        (state.channels, state.tls) = (channels, tls);
        Ok(moved)
    }

    /// The calls are idempotent, so one that a pod does not take goes to the next.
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
                Vec::from_iter(later.iter().chain(earlier).take(2).map(|(_, channel)| channel.clone())),
                state.down.clone(),
            )
        };
        let _probe = down
            .filter(|_| !channels.is_empty())
            .map(|why| self.probe.try_lock().or(Err(why)))
            .transpose()
            .map_err(Outcome::Failed)?;
        let mut failure = Outcome::NoPods;
        for channel in channels {
            let answer = grpc::unary(channel, method, tonic::Request::new(request.clone())).await;
            let silent = answer.as_ref().err().filter(|status| grpc::is_unanswered(status)).map(grpc::cause);
            locked(&self.state).down.clone_from(&silent);
            match (answer, silent) {
                (Ok(answer), _) => return Ok(answer),
                (Err(_), Some(why)) => failure = Outcome::Failed(why),
                (Err(status), None) if status.code() == Code::AlreadyExists => return Err(Outcome::NameTaken),
                (Err(status), None) => return Err(Outcome::Failed(grpc::cause(&status))),
            }
        }
        Err(failure)
    }
}
