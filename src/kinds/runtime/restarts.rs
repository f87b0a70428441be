//! Warns of how many services an edit of a runtime would restart, by rendering each service with
//! the old runtime and with the new.

use crate::{
    facts::given::{Given, Over},
    json::{
        Json,
        size::{Budget, MIB, Size},
    },
    kinds::service::pods::components::survey,
    object::{
        Kind, Mode, Rule, is_stopped, keys, reasons,
        view::{Object, ServingRuntime},
    },
    plan::{Context, Verdict},
    rules::{Report, Request, RequestCheck},
    workload::Workload,
};
use serde_json::Value;
use std::{collections::BTreeSet, sync::Arc};

pub const RULES: &[Rule<RequestCheck>] = &[Rule::warning(
    "runtime-edit-restarts",
    "The edit changes the pods of running services. Only those in the runtime's scope are counted.",
    runtime_edit_restarts,
)];

/// The limit on all that is read and rendered to review one ServingRuntime. It is enough for some
/// 1,000 ordinary services.
const FOR_A_NAMESPACE: Size = Size {
    values: 300_000,
    maps: 100_000,
    bytes: 8 * MIB,
};
/// How many times higher the limit is for a ClusterServingRuntime. Only an administrator can ask
/// for this much work.
const TIMES_FOR_THE_CLUSTER: usize = 10;

fn runtime_edit_restarts(request: &Request<'_>, out: &mut Report<'_>) {
    let Some(old) = request.old else { return };
    let versions = [old, request.object].map(ServingRuntime::of);
    let [before, after] =
        versions.map(|it| (it.spec().json(), it.json().annotation(keys::SERVER_TYPE)));
    if before == after {
        return;
    }
    let (scope, limit) = match request.kind {
        Kind::ServingRuntime => (request.object.namespace(), FOR_A_NAMESPACE),
        _ => ("", FOR_A_NAMESPACE * TIMES_FOR_THE_CLUSTER),
    };
    // An empty scope means all namespaces, so the services of other namespaces would be counted.
    if request.kind == Kind::ServingRuntime && scope.is_empty() {
        return;
    }
    let offered = versions.iter().flat_map(|it| it.spec().offered());
    let formats = Vec::from_iter(BTreeSet::from_iter(offered.map(|it| it.name().text())));
    let catalogs = versions.map(|version| {
        let alone = Given::new([Arc::new(version.json().clone())]);
        request.facts.catalog().under(&alone.catalog)
    });
    let mut budget = Budget::new(limit);
    let mut count = 0_usize;
    for service in request
        .facts
        .services_for(scope, request.object.name(), &formats)
    {
        if budget.spend(Size::of(&service)).is_err() {
            break;
        }
        let [before, after] = catalogs.each_ref().map(|catalog| {
            let facts = &Over {
                catalog,
                own: &Given::default(),
                base: request.facts,
            };
            let config = request.config;
            templates(&service, Context { config, facts }, &mut budget)
        });
        count += usize::from(
            before
                .zip(after)
                .is_some_and(|(before, after)| before != after),
        );
    }
    let bound = budget.check().map_or("at least ", |()| "");
    if count > 0 {
        let noun = if count == 1 { "service" } else { "services" };
        out.add(
            versions[1].spec(),
            format!(
                "this edit restarts the pods of {bound}{count} {noun}; usher diff -f names them"
            ),
        );
    }
}

/// Returns the labels, annotations and pod spec of each of a service's pod templates, or `None` if
/// the controller would leave the service as it is.
fn templates(service: &Value, cx: Context<'_>, budget: &mut Budget) -> Option<Vec<Value>> {
    let mode = cx.config.mode_of(service).ok()?;
    let is_frozen = service.annotation(keys::DISABLE_AUTO_UPDATE) == Some("true")
        && Verdict::of(service).is_true();
    let is_off = is_stopped(Object::of(service).annotations().json()) || service.is_terminating();
    if mode == Mode::ModelMesh || is_frozen || is_off {
        return None;
    }
    let (resolved, survey) = survey(service, mode, cx);
    let stable = resolved.components.into_iter().map(|(_, pods)| pods);
    let mut all = Vec::new();
    for mut pods in stable.chain(resolved.canaries.into_iter().flatten()) {
        let workers = pods.workers.take().map(|workers| *workers);
        let parts = |it: Workload| [it.labels, it.annotations, it.pod];
        all.extend([pods].into_iter().chain(workers).flat_map(parts));
    }
    let is_too_large = resolved
        .obstacle
        .as_ref()
        .is_some_and(|it| it.reason == reasons::TOO_LARGE);
    let cost = if is_too_large {
        Size::RENDERED
    } else {
        all.iter().map(Size::of).sum()
    };
    // The budget remembers an overrun, which ends the count at the next service.
    let _ = budget.spend(cost);
    // The hook cannot read credentials but the controller can, so that obstacle does not count.
    let mut obstacles = survey.obstacles.iter().chain(&resolved.obstacle);
    obstacles
        .all(|it| it.reason == reasons::CLUSTER_UNREADABLE)
        .then_some(all)
}
