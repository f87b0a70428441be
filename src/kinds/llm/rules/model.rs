//! The rules for a service's model and its adapters.

use crate::{
    json::Json,
    kinds::llm::{
        pods::adapters::folder,
        view::{Llm, Model, Weights},
    },
    object::{
        Rule, keys,
        uri::{is_key_id, scheme},
    },
    rules::{Report, Request, RequestCheck},
    text::{Uri, quoted},
};
use std::collections::{HashMap, HashSet};

pub const RULES: &[Rule<RequestCheck>] = &[
    Rule::ratcheted(
        "llm-model-uri",
        "A model's URI has no scheme, or one that nothing can load.",
        model_uri,
    ),
    Rule::ratcheted(
        "llm-adapter",
        "An adapter has no name or folder of its own, or cannot be loaded, or a limit on adapters is below 1.",
        adapters,
    ),
    Rule::refusal(
        "llm-confidential",
        "The key of a confidential model is misnamed. Only a warning if nothing would decrypt it.",
        confidential,
    ),
];

const SCHEMES: [&str; 5] = ["hf", "s3", "pvc", "oci", "oci+native"];

fn model<'a>(request: &Request<'a>) -> Model<'a> {
    Llm::of(request.object).spec().model()
}

fn has_scheme(weights: Weights<'_>, known: &[&str]) -> bool {
    let given = scheme(weights.uri().text()).unwrap_or_default();
    known.iter().any(|known| known.eq_ignore_ascii_case(given))
}

/// Returns why the storage initializer cannot load a service's `model`, or `None` if it can.
pub fn unloadable(service: Llm<'_>, model: Model<'_>) -> Option<String> {
    let is_cached = service.json().label(keys::LOCAL_MODEL).is_some();
    (!is_cached && !has_scheme(*model, &SCHEMES)).then(|| {
        format!(
            "{} has none of the schemes {}; use one, or set storageInitializer.enabled to false \
             and let the server load it",
            Uri(model.uri().text()),
            SCHEMES.join(", ")
        )
    })
}

fn model_uri(request: &Request<'_>, out: &mut Report<'_>) {
    let service = Llm::of(request.object);
    let uri = model(request).uri();
    let Some(text) = uri.filled() else { return };
    // Unless the service insists, a config may switch the initializer off.
    let insists = service.spec().storage_initializer().enabled().is_on();
    if scheme(text).is_none() {
        out.add(
            uri,
            format!(
                "{} has no scheme; write it as hf://OWNER/MODEL, for example",
                Uri(text)
            ),
        );
    } else if let Some(fault) = unloadable(service, model(request))
        && insists
    {
        out.add(uri, fault);
    }
}

fn adapters(request: &Request<'_>, out: &mut Report<'_>) {
    let service = Llm::of(request.object);
    let lora = model(request).lora();
    for limit in [
        lora.max_rank(),
        lora.max_adapters(),
        lora.max_cpu_adapters(),
    ] {
        if limit.get().is_some_and(|limit| limit < 1) {
            out.add(limit, "must be at least 1; raise it, or remove it");
        }
    }
    if !lora.adapters().is_empty() && !service.spec().downloads() {
        out.add(
            lora,
            "needs the storage initializer; switch that on, or remove the adapters",
        );
    }
    let mut taken = HashSet::from([model(request).name().get().unwrap_or(service.name())]);
    let mut folders = HashMap::new();
    for adapter in lora.adapters() {
        match adapter.name().text() {
            "" => out.add(
                adapter.name(),
                "is required; clients ask for the adapter by it",
            ),
            "." | ".." => out.add(adapter.name(), "cannot name a folder; choose another"),
            name if !taken.insert(name) => {
                let message = format!(
                    "{} is the model's or another adapter's; choose another",
                    quoted(name)
                );
                out.add(adapter.name(), message);
            }
            name => {
                if let Some(other) = folders.insert(folder(adapter), name) {
                    let message = format!(
                        "{} would share the folder {} with the adapter {}; rename one of them",
                        quoted(name),
                        quoted(&folder(adapter)),
                        quoted(other)
                    );
                    out.add(adapter.name(), message);
                }
            }
        }
        if !has_scheme(adapter, &SCHEMES[..3]) {
            let uri = Uri(adapter.uri().text());
            out.add(
                adapter.uri(),
                format!("{uri} cannot hold an adapter; use hf, s3 or pvc"),
            );
        }
    }
}

fn confidential(request: &Request<'_>, out: &mut Report<'_>) {
    let settings = model(request).confidential();
    if !settings.enabled().is_on() {
        return;
    }
    if has_scheme(*model(request), &SCHEMES[2..]) {
        out.tolerate(
            settings,
            "has no effect, since only a download is decrypted; use hf or s3",
        );
    }
    if let Some(id) = settings.resource_id().filled().filter(|id| !is_key_id(id)) {
        let message = format!(
            "{} is not of the form kbs:///repository/type/tag",
            quoted(id)
        );
        out.add(settings.resource_id(), message);
    }
}
