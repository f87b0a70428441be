//! Tests whether the API server reaches a hook. Only the API server can tell, so the probe sends it
//! a dry run of an object that the hook refuses.

use crate::{
    cluster::Client,
    json::Json,
    kinds::{self, row::Hook},
};
use serde_json::Value;

/// What became of the probe. The text is the API server's.
pub enum Reply {
    Answered,
    NotCalled,
    Untrusted(String),
    Unreached(String),
    /// The request failed before it got as far as the hook.
    Untried(String),
}

/// Dry-runs the creation of an object that the hook refuses, and returns what happened. Returns
/// `None` if the kind has no probe, or for a defaulting hook, which the validating hook's probe
/// also calls.
pub async fn send(client: &Client, hook: &Hook, namespace: &str) -> Option<Reply> {
    let probe = refused_by(hook, namespace)?;
    let Err(error) = client.try_create(hook.kind, &probe).await else {
        return Some(Reply::NotCalled);
    };
    let message = error.to_string();
    Some(if message.contains("denied the request") {
        Reply::Answered
    } else if message.contains("x509") || message.contains("tls:") {
        Reply::Untrusted(message)
    } else if message.contains("failed calling webhook") {
        Reply::Unreached(message)
    } else {
        Reply::Untried(message)
    })
}

/// Returns an object that fits the schema and that the hook refuses. Returns `None` for a
/// defaulting hook, since the probe of the kind's validating hook calls both hooks.
fn refused_by(hook: &Hook, namespace: &str) -> Option<Value> {
    let kind = hook.kind;
    let admission = &kinds::row_of(kind)?.admission;
    if hook.mutates() && admission.validate.is_some() {
        return None;
    }
    let mut probe = admission.probe?();
    probe.set("apiVersion", kind.api_version());
    probe.set("kind", kind.name());
    let metadata = probe.at("metadata");
    metadata.set("name", "usher-doctor");
    metadata.set_some("namespace", kind.is_namespaced().then_some(namespace));
    Some(probe)
}
