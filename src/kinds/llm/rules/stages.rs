//! The rules for how a stage is spread over pods, and for where it keeps its cache.

use crate::{
    go::Quantity,
    kinds::llm::view::{Llm, StageSpec, Tier},
    object::Rule,
    rules::{Report, Request, RequestCheck},
};

pub const RULES: &[Rule<RequestCheck>] = &[
    Rule::refusal(
        "llm-parallelism",
        "A stage has workers and no way to share the work, or sizes that do not go together.",
        parallelism,
    ),
    Rule::refusal(
        "llm-group-size",
        "An update changes the number of pods in a group.",
        group_size,
    ),
    Rule::refusal(
        "llm-cache-tiers",
        "A tier of the attention cache has no place, or two, or no tier in memory before it.",
        cache_tiers,
    ),
];

pub fn all<'a>(request: &Request<'a>) -> impl Iterator<Item = StageSpec<'a>> + use<'a> {
    Llm::of(request.object).spec().stages()
}

fn parallelism(request: &Request<'_>, out: &mut Report<'_>) {
    for stage in all(request) {
        let sizes = stage.parallelism();
        if stage.worker().is_set() && sizes.size().is_none() {
            let message = "has nothing to do; set parallelism.data and dataLocal, or \
                           parallelism.pipeline";
            out.add(stage.worker(), message);
        }
        if sizes.is_of_data() && sizes.is_of_pipeline() {
            out.add(sizes, "is by both data and pipeline; keep one");
        }
        match (sizes.data().is_set(), sizes.data_local().is_set()) {
            (true, false) => out.add(
                sizes.data_local(),
                "is required with data; say how many ranks one pod has",
            ),
            (false, true) => out.add(
                sizes.data(),
                "is required with dataLocal; say how many ranks there are",
            ),
            _ => {}
        }
        for size in [sizes.data(), sizes.data_local(), sizes.pipeline()] {
            if size.get().is_some_and(|size| size < 1) {
                out.add(size, "must be at least 1; raise it, or remove it");
            }
        }
    }
}

fn group_size(request: &Request<'_>, out: &mut Report<'_>) {
    let size = |stage: StageSpec<'_>| stage.parallelism().size().unwrap_or(1);
    let stored = request
        .old
        .into_iter()
        .flat_map(|old| Llm::of(old).spec().stages());
    for (before, after) in stored.zip(all(request)) {
        if size(before) != size(after) {
            let message = format!(
                "would change the pods of a group from {} to {}, which cannot be done in place; \
                 create a new service",
                size(before),
                size(after)
            );
            out.add(after.parallelism(), message);
        }
    }
}

fn cache_tiers(request: &Request<'_>, out: &mut Report<'_>) {
    for cache in all(request).map(StageSpec::cache) {
        let is_unsized = cache.cpu().get().is_none_or(|it| it == Quantity::default());
        if is_unsized && !cache.secondary().is_empty() {
            out.add(
                cache.cpu(),
                "is required before a secondary tier; give it some memory",
            );
        }
        cache.secondary().iter().for_each(|it| tier(it, out));
    }
}

fn tier(tier: Tier<'_>, out: &mut Report<'_>) {
    let place = tier.file_system();
    let claim = place.pvc();
    if place.empty_dir().is_set() == claim.is_set() {
        out.add(place, "needs either emptyDir or pvc; give one of them");
    } else if claim.is_set() && claim.spec().is_set() == claim.existing().is_set() {
        out.add(claim, "needs either spec or ref; give one of them");
    } else if claim.existing().is_set() && claim.existing().name().filled().is_none() {
        out.add(claim.existing().name(), "is required; name the claim");
    }
}
