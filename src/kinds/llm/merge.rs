//! Merges an LLMInferenceService with its presets and configs into the one spec that its children
//! are made from.

use super::{
    convert::PICKER_PORT,
    devices,
    finder::{Finder, Found},
    layer,
    merged::Merged,
    names, presets,
    rules::written,
    templates,
    view::{Llm, PoolSpec, Spec},
};
use crate::{
    go::merge::with_pods,
    json::{
        Json,
        size::{Budget, Size},
    },
    object::{FieldPath, Obstacle, reasons},
    plan::Context,
};
use serde_json::{Value, json};

/// The most Gateways or routes that one list may name. An HTTPRoute takes no more parents.
const MOST_ROUTER_REFS: usize = 32;

/// Merges a service with its presets and configs, and runs the templates in the result. The error
/// lists every independent obstacle, and is never empty.
pub fn resolve(service: Llm<'_>, cx: Context<'_>) -> Result<Merged, Vec<Obstacle>> {
    let mut finder = Finder::new(service, cx);
    let bases = all_or_obstacles(finder.bases()?)?;
    // In this first merge the configs override the service, so one of them may name the model.
    let mut own = layer::of(service.spec().json());
    let asked = over(own.clone(), &bases);
    let asked = Spec::of(&asked);
    own.at("model").set_some("name", asked.model().name().get());
    let has_scheduler = |spec: &Value| Spec::of(spec).scheduler().is_set();
    let is_scheduler_chosen = has_scheduler(&own)
        || bases
            .iter()
            .any(|it| it.is_at_home && has_scheduler(&it.spec));

    let chosen = presets::chosen(service, asked, &cx.config.llm);
    let found = chosen.iter().map(|name| finder.preset(name));
    let mut layers = all_or_obstacles(found.collect())?;
    layers.extend(bases);
    let mut spec = over(json!({}), &layers);
    with_pods(&mut spec, &own);
    let mut budget = finder.budget;
    budget
        .spend(Size::of(&own))
        .map_err(|excess| vec![excess.into()])?;

    let mut spec = expand(service, own, &spec, cx)?;
    spend_on_copies(Spec::of(&spec), &mut budget).map_err(|obstacle| vec![obstacle])?;
    layer::normalize_pods(&mut spec);
    complete_scheduler(&mut spec, service.name());
    devices::claim_in(&mut spec, service);
    let faults = written::faults_of_merged(service, &spec, cx);
    if !faults.is_empty() {
        return Err(faults);
    }
    Ok(Merged {
        has_local_scheduler: has_scheduler(&spec) && !is_scheduler_chosen,
        spec,
        applied: layers.into_iter().map(|it| it.reference).collect(),
        budget: budget.into(),
    })
}

/// Returns a service's spec merged with those of its `baseRefs` that exist, and whether all of them
/// do. No presets are added, and no templates are run.
pub fn asked(service: Llm<'_>, cx: Context<'_>) -> (Value, bool) {
    let bases = Finder::new(service, cx).bases();
    let is_whole = bases
        .as_ref()
        .is_ok_and(|all| all.iter().all(Result::is_ok));
    let found = Vec::from_iter(bases.into_iter().flatten().flatten());
    let mut spec = over(json!({}), &found);
    with_pods(&mut spec, &layer::of(service.spec().json()));
    (spec, is_whole)
}

/// Merges only those of a service's presets and configs that are in usher's own namespace. The
/// service's own spec, and the configs in its namespace, are left out, since a tenant writes them.
pub fn of_administrators(service: Llm<'_>, cx: Context<'_>) -> Option<Value> {
    let (asked, _) = asked(service, cx);
    let mut finder = Finder {
        only_at_home: true,
        ..Finder::new(service, cx)
    };
    let chosen = presets::chosen(service, Spec::of(&asked), &cx.config.llm);
    let mut layers = Vec::from_iter(chosen.iter().flat_map(|name| finder.preset(name)));
    layers.extend(finder.bases().ok()?.into_iter().flatten());
    expand(service, asked, &over(json!({}), &layers), cx).ok()
}

fn over(mut spec: Value, layers: &[Found]) -> Value {
    layers.iter().for_each(|it| with_pods(&mut spec, &it.spec));
    spec
}

fn all_or_obstacles(all: Vec<Result<Found, Obstacle>>) -> Result<Vec<Found>, Vec<Obstacle>> {
    let (found, failed): (Vec<_>, Vec<_>) = all.into_iter().partition(Result::is_ok);
    if failed.is_empty() {
        return Ok(found.into_iter().flatten().collect());
    }
    let mut obstacles = Vec::from_iter(failed.into_iter().filter_map(Result::err));
    obstacles.dedup();
    Err(obstacles)
}

/// Deducts from the budget, in advance, what is made once for each LoRA adapter: a copy of each
/// route match on the model header, and a flag, a mount and a download in each pod.
fn spend_on_copies(spec: Spec<'_>, budget: &mut Budget) -> Result<(), Obstacle> {
    let (router, route) = (spec.router(), spec.router().route().http());
    let lists = [
        router.gateway().refs().len(),
        route.refs().len(),
        route.spec().parent_refs().len(),
    ];
    if lists.iter().any(|length| *length > MOST_ROUTER_REFS) {
        let message = format!("names more than {MOST_ROUTER_REFS} Gateways or routes; name fewer");
        return Err(Obstacle::new(
            reasons::TOO_LARGE,
            FieldPath::new("spec.router"),
            message,
        ));
    }
    let adapters = spec.model().lora().adapters();
    let matches = route.spec().rules().iter().flat_map(|rule| rule.matches());
    let by_header = matches.filter(|one| !one.headers().is_empty());
    let (count, size) = by_header.fold((0, Size::default()), |(count, size), one| {
        (count + one.headers().len(), size + Size::of(one.json()))
    });
    let pods = spec
        .stages()
        .flat_map(|it| [it.template(), it.worker()])
        .filter(|pod| pod.is_set());
    let names = Size::text(adapters.iter().map(|it| it.name().text().len()).sum());
    Ok(budget.spend(
        size * adapters.len() + names * count + Size::of(adapters.json()) * 2 * pods.count(),
    )?)
}

/// Runs the templates in the merged `spec`. They see the service's `own` spec, and not the merged
/// one.
fn expand(
    service: Llm<'_>,
    own: Value,
    spec: &Value,
    cx: Context<'_>,
) -> Result<Value, Vec<Obstacle>> {
    let merged = Spec::of(spec);
    let mut data = templates::data(service, own, merged, cx.config).map_err(|one| vec![one])?;
    let outcome = templates::expand("spec", spec, Some(&data)).or_else(|_| {
        // KServe's presets for workers read `parallelism`, which perhaps only a config has given.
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
