//! Tracks which services use an LLMInferenceServiceConfig. The deletion of a config waits until no
//! service uses it.

use super::{presets, view::Llm};
use crate::{
    json::Json,
    kinds::link::Link,
    object::reasons,
    plan::{Conditions, State, Verdict},
};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Returns the keys under which the caches index an LLMInferenceService: one for each
/// LLMInferenceServiceConfig that it may use, and one for its routing group.
pub fn links(service: &Value) -> Vec<Link> {
    let service = Llm::of(service);
    let applied = service.status().applied_configs();
    let found = applied
        .iter()
        .map(|it| Link::config(it.namespace().text(), it.name().text()));
    let mut all = BTreeSet::from_iter(found);
    // Until the status lists the applied configs, any pinned or named config may be in use.
    if applied.is_empty() {
        let marks = service.status().annotations().iter();
        let pins = marks
            .filter(|(key, _)| key.starts_with(presets::PIN))
            .map(|it| it.1);
        let named = service.spec().base_refs().iter().map(|it| it.name());
        all.extend(pins.chain(named).map(|name| Link::config("", name.text())));
    }
    all.extend(service.group().map(|group| Link::Group(group.into())));
    all.into_iter().collect()
}

/// Returns the status of an LLMInferenceServiceConfig. `users` are the namespaces and names of the
/// LLMInferenceServices that use it.
pub fn status(config: &Value, users: &BTreeSet<(&str, &str)>, now: &str) -> Value {
    let count = users.len();
    let in_use = match (count, config.is_terminating()) {
        (0, _) => Verdict::no(reasons::NOT_IN_USE, "No service uses it"),
        (_, false) => Verdict::new(
            State::True,
            reasons::IN_USE,
            &format!("Services that use it: {count}"),
        ),
        (_, true) => {
            let message =
                format!("It is deleted once no service uses it. Services that do: {count}");
            Verdict::new(State::True, reasons::DELETION_BLOCKED, &message)
        }
    };
    let mut status = Llm::of(config).status().json().clone();
    status.unset("referencedBy");
    for (namespace, name) in users {
        let user = json!({"name": name, "namespace": namespace});
        status.list("referencedBy").push(user);
    }
    let mut conditions = Conditions::default();
    conditions.set("ConfigInUse", in_use);
    conditions.set("Ready", Verdict::yes());
    conditions.write(&mut status, now);
    status.set_some("observedGeneration", Llm::of(config).generation());
    status
}
