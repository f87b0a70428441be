//! From a service, its presets and its configs to the one spec that its children are made from.

use super::{
    convert::{self, PICKER_PORT},
    devices, layer, names, presets,
    rules::written,
    templates,
    view::{Llm, PoolSpec, Spec},
};
use crate::{
    go::merge::with_pods,
    json::{Json, size::Size},
    object::{FieldPath, Kind, Obstacle, outline, reasons},
    plan::Context,
    text::quoted,
};
use serde_json::{Value, json};
use std::sync::Arc;

/// For one service. Each is read and merged at every reconcile.
pub const MOST_BASE_REFS: usize = 64;

pub struct Merged {
    pub spec: Value,
    /// For the status: the configs that went into it, the weakest first.
    pub applied: Vec<Value>,
}

/// Fails with every independent obstacle, and at least one.
pub fn resolve(service: Llm<'_>, cx: Context<'_>) -> Result<Merged, Vec<Obstacle>> {
    let bases = bases(service, cx)?;
    // Here the configs lie over the service, so one of them may name the model.
    let mut own = layer::of(service.spec().json());
    let mut asked = own.clone();
    bases.iter().for_each(|it| with_pods(&mut asked, &it.spec));
    let asked = Spec::of(&asked);
    own.at("model").set_some("name", asked.model().name().get());

    let chosen = presets::chosen(service, asked, &cx.config.llm);
    let found = chosen.iter().map(|name| preset(name, service, cx));
    let mut spec = json!({});
    let mut applied = Vec::new();
    for found in all_or_obstacles(found)?.into_iter().chain(bases) {
        with_pods(&mut spec, &found.spec);
        applied.push(found.reference);
    }
    with_pods(&mut spec, &own);
    let size = Size::of(&spec).within(Size::RENDERED);
    size.map_err(|excess| vec![excess.into()])?;

    let mut spec = expand(service, own, &spec, cx)?;
    layer::normalize_pods(&mut spec);
    complete_scheduler(&mut spec, service.name());
    devices::claim_in(&mut spec, service);
    let faults = written::faults_of_merged(service, &spec, cx);
    match faults.is_empty() {
        true => Ok(Merged { spec, applied }),
        false => Err(faults),
    }
}

struct Found {
    spec: Value,
    reference: Value,
}

fn all_or_obstacles(
    all: impl Iterator<Item = Result<Found, Obstacle>>,
) -> Result<Vec<Found>, Vec<Obstacle>> {
    let (found, failed): (Vec<_>, Vec<_>) = all.partition(Result::is_ok);
    match failed.is_empty() {
        true => Ok(found.into_iter().flatten().collect()),
        false => Err(failed.into_iter().filter_map(Result::err).collect()),
    }
}

/// The service's own namespace comes first, so a team can put its own in a preset's place.
fn find(
    name: &str,
    source: &str,
    service: Llm<'_>,
    cx: Context<'_>,
) -> Result<Option<Found>, Obstacle> {
    for namespace in [service.namespace(), &cx.config.site.home] {
        let config = cx.facts.object(Kind::LlmConfig, namespace, name);
        if let Some(config) = config.certain()?.map(Arc::as_ref) {
            if let Some(obstacle) = outline::obstacle(config) {
                let message = format!("needs the config {name}, which {}", obstacle.message);
                return Err(Obstacle::new(
                    obstacle.reason,
                    FieldPath::new("spec"),
                    message,
                ));
            }
            return Ok(Some(Found {
                spec: layer::of(Llm::of(&convert::to_stored(config)).spec().json()),
                reference: json!({"name": name, "namespace": namespace, "source": source}),
            }));
        }
    }
    Ok(None)
}

fn bases(service: Llm<'_>, cx: Context<'_>) -> Result<Vec<Found>, Vec<Obstacle>> {
    let references = service.spec().base_refs();
    if references.len() > MOST_BASE_REFS {
        let message = format!("has more than {MOST_BASE_REFS} entries; combine some configs");
        let path = references.path_within(service.json());
        return Err(vec![Obstacle::new(reasons::TOO_LARGE, path, message)]);
    }
    all_or_obstacles(references.iter().map(|reference| {
        let name = reference.name().text();
        find(name, "UserRef", service, cx)?.ok_or_else(|| {
            let message = format!(
                "there is no LLMInferenceServiceConfig {} in this namespace or in {}; create it",
                quoted(name),
                cx.config.site.home
            );
            let path = reference.path_within(service.json());
            Obstacle::new(reasons::CONFIG_NOT_FOUND, path, message)
        })
    }))
}

fn preset(name: &str, service: Llm<'_>, cx: Context<'_>) -> Result<Found, Obstacle> {
    find(name, "Preset", service, cx)?.ok_or_else(|| {
        let way_out = match name.ends_with("-pipeline-parallel") {
            true => "KServe ships none for pipeline parallelism, so write one of that name",
            false => "usher carries no presets, so install KServe's, or add them to the files",
        };
        let message = format!(
            "needs the preset {}, and no such LLMInferenceServiceConfig is in this namespace or \
             in {}; {way_out}",
            quoted(name),
            cx.config.site.home
        );
        Obstacle::new(reasons::CONFIG_NOT_FOUND, FieldPath::new("spec"), message)
    })
}

/// Templates see the service's `own` spec, and not the merged one.
fn expand(
    service: Llm<'_>,
    own: Value,
    spec: &Value,
    cx: Context<'_>,
) -> Result<Value, Vec<Obstacle>> {
    let merged = Spec::of(spec);
    let mut data = templates::data(service, own, merged, cx.config).map_err(|one| vec![one])?;
    let outcome = templates::expand("spec", spec, Some(&data)).or_else(|_| {
        // KServe's presets for groups read a parallelism, which only a config may have given.
        let own = data.at("spec");
        own.set_default("parallelism", merged.parallelism().json().clone());
        if let Some(prefill) = merged.prefill().parallelism().if_set() {
            let own = own.at("prefill");
            own.set_default("parallelism", prefill.json().clone());
        }
        templates::expand("spec", spec, Some(&data))
    });
    outcome.map_err(|faults| {
        let obstacle = |fault: &templates::Fault| {
            let message = format!("once merged with its configs, {}", fault.message());
            Obstacle::new(reasons::COMBINE_BASE_ERROR, fault.path.clone(), message)
        };
        faults.iter().map(obstacle).collect()
    })
}

fn complete_scheduler(spec: &mut Value, service: &str) {
    let Some(scheduler) = spec.pointer_mut("/router/scheduler") else {
        return;
    };
    if let Some(pod) = scheduler.get_mut("template") {
        pod.set_default("serviceAccountName", names::scheduler_account(service));
    }
    if let Some(config) = scheduler.get_mut("config")
        && config.get("ref").is_some()
    {
        config.unset("inline");
    }
    let Some(pool) = scheduler.pointer_mut("/pool/spec") else {
        return;
    };
    let given = PoolSpec::of(pool);
    let is_service = given
        .picker()
        .kind()
        .filled()
        .is_none_or(|it| it == "Service");
    let lacks_port = is_service && given.picker().port().number().get().unwrap_or(0) == 0;
    if given.selector().match_labels().keys().next().is_none() {
        let selector = pool.at("selector");
        selector.set("matchLabels", names::serving(service));
    }
    if lacks_port {
        let picker = pool.at("endpointPickerRef");
        picker.set("port", json!({"number": PICKER_PORT}));
    }
}
