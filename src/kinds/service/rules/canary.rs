//! The rules of `spec.canary`. The rules for components apply to each canary too.

use super::candidate::{Candidate, Check};
use crate::{
    object::{
        Mode, Rule, keys,
        view::{Canary, View},
    },
    rules::Report,
    text::quoted,
};
use std::collections::BTreeSet;

pub const RULES: &[Rule<Check>] = &[
    Rule::refusal(
        "canary-unsupported",
        "A canary needs Standard mode, and a stable predictor with a model of its own.",
        canary_unsupported,
    ),
    Rule::refusal(
        "canary-name",
        "A canary has no name, or another predictor's.",
        canary_name,
    ),
    Rule::refusal(
        "canary-share",
        "A canary's share is no percentage, or the shares add up to more than 100.",
        canary_share,
    ),
    Rule::refusal(
        "canary-scaling",
        "A canary has scaling settings, or more replicas than the stable predictor.",
        canary_scaling,
    ),
];

fn canary_unsupported(service: &Candidate<'_>, out: &mut Report<'_>) {
    let canaries = service.view.spec().canary();
    if canaries.is_empty() {
        return;
    }
    if service.stated_mode != Some(Mode::Standard) {
        out.add(
            canaries,
            format!(
                "needs Standard mode; set the annotation {}, or use canaryTrafficPercent",
                keys::DEPLOYMENT_MODE
            ),
        );
    }
    let stable = service.predictor();
    if stable.storage_uri().is_none() && stable.view().model().is_missing() {
        out.add(
            canaries,
            "needs a stable predictor with a model of its own; give it a model or a STORAGE_URI",
        );
    }
}

fn canary_name(service: &Candidate<'_>, out: &mut Report<'_>) {
    let spec = service.view.spec();
    let mut taken = BTreeSet::new();
    for name in spec.canary().iter().map(|canary| canary.predictor().name()) {
        match name.filled() {
            None => out.add(name, "is needed to name the canary's Deployment; add it"),
            Some(own) if spec.predictor().name() == own || !taken.insert(own) => {
                out.add(
                    name,
                    format!(
                        "{} is another predictor's name; choose a new one",
                        quoted(own)
                    ),
                );
            }
            Some(_) => {}
        }
    }
}

fn canary_share(service: &Candidate<'_>, out: &mut Report<'_>) {
    let canaries = service.view.spec().canary();
    let mut total = 0;
    for percent in canaries.iter().map(Canary::traffic_percent) {
        match percent.get().unwrap_or(0) {
            share @ 0..=100 => total += share,
            share => out.add(percent, format!("{share} is no percentage; use 0 to 100")),
        }
    }
    if total > 100 {
        out.add(
            canaries,
            format!("the shares add up to {total}; keep them to 100 or less"),
        );
    }
}

/// Refuses a canary that has scaling settings, workers, or more replicas than the stable predictor.
/// A canary's pods each run on one node, and are a fixed part of the stable predictor's replicas.
fn canary_scaling(service: &Candidate<'_>, out: &mut Report<'_>) {
    for canary in service.canaries().map(|canary| canary.view()) {
        let max = (canary.max_replicas().get() != Some(0)).then_some(*canary.max_replicas());
        let others = [
            *canary.scale_target(),
            *canary.scale_metric(),
            *canary.auto_scaling(),
            canary.worker_spec().node(),
        ];
        for field in max.into_iter().chain(others).filter(|field| field.is_set()) {
            out.add(
                field,
                "a canary is a fixed number of single pods; remove this",
            );
        }
        let most = service
            .view
            .spec()
            .predictor()
            .min_replicas()
            .get()
            .unwrap_or(1);
        if let Some(own) = canary.min_replicas().get().filter(|own| *own > most) {
            out.add(
                canary.min_replicas(),
                format!(
                    "{own} is above the stable predictor's {most}, which it is taken from; lower it"
                ),
            );
        }
    }
}
