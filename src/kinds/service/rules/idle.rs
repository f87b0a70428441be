//! Warnings about settings that do nothing.

use super::candidate::{Candidate, Check};
use crate::{
    object::{
        Mode, Rule, Scaler, keys,
        service::Role,
        view::{PredictorSpec, View},
    },
    rules::Report,
};

pub const RULES: &[Rule<Check>] = &[
    Rule::warning(
        "idle-in-mode",
        "A setting has no effect in the service's mode.",
        idle_in_mode,
    ),
    Rule::warning(
        "idle-for-autoscaler",
        "A setting has no effect with the component's autoscaler.",
        idle_for_autoscaler,
    ),
];

fn if_set<'a>(field: impl View<'a>, why: &str, out: &mut Report<'_>) {
    if field.node().is_set() {
        out.add(field, why);
    }
}

fn idle_in_mode(service: &Candidate<'_>, out: &mut Report<'_>) {
    if service.mode() == Some(Mode::Knative) {
        return idle_in_knative(service, out);
    }
    for part in &service.parts {
        let spec = part.view();
        if_set(
            spec.canary_traffic_percent(),
            "has no effect in Standard mode; use spec.canary",
            out,
        );
        if part.role == Role::Predictor {
            if_set(
                spec.container_concurrency(),
                "has no effect on a predictor in Standard mode; remove it",
                out,
            );
        }
    }
}

fn idle_in_knative(service: &Candidate<'_>, out: &mut Report<'_>) {
    for spec in service.parts.iter().map(|part| part.view()) {
        if_set(
            spec.auto_scaling(),
            "has no effect in Knative mode; use scaleMetric and scaleTarget, or Standard mode",
            out,
        );
        if_set(
            spec.worker_spec(),
            "starts no workers in Knative mode; use Standard mode",
            out,
        );
    }
    let class = service.view.annotations().get(keys::AUTOSCALER_CLASS);
    // A multi-node predictor is refused without it.
    if class.is_set() && service.view.spec().predictor().worker_spec().is_missing() {
        out.add(
            class,
            format!("has no effect in Knative mode; use {}", keys::KNATIVE_CLASS),
        );
    }
}

fn idle_for_autoscaler(service: &Candidate<'_>, out: &mut Report<'_>) {
    if service.mode() != Some(Mode::Standard) {
        return;
    }
    for spec in service.stable().map(|part| part.view()) {
        let has_own = spec.annotations().get(keys::AUTOSCALER_CLASS).is_set();
        let annotations = if has_own {
            spec.annotations()
        } else {
            service.view.annotations()
        };
        match Scaler::of(annotations.json()) {
            Ok(Scaler::Hpa) => idle_for_hpa(spec, out),
            Ok(Scaler::Keda) if spec.auto_scaling().metrics().is_empty() => if_set(
                spec.max_replicas(),
                "KEDA has nothing to scale on; add autoScaling.metrics",
                out,
            ),
            Ok(Scaler::None | Scaler::External) => {
                let why = "has no effect with this autoscaler class; remove it, or use hpa or keda";
                if_set(spec.scale_metric(), why, out);
                if_set(spec.scale_target(), why, out);
                if_set(spec.auto_scaling(), why, out);
            }
            Ok(Scaler::Keda) | Err(_) => {}
        }
    }
}

fn idle_for_hpa(spec: PredictorSpec<'_>, out: &mut Report<'_>) {
    if spec.min_replicas().get() == Some(0) {
        out.add(
            spec.min_replicas(),
            "an HPA keeps at least 1 replica; to scale to zero use the keda autoscaler class or \
             Knative mode",
        );
    }
    if ["concurrency", "rps"].contains(&spec.scale_metric().text()) {
        out.add(
            spec.scale_metric(),
            "an HPA cannot read it and scales on cpu instead; use cpu or memory",
        );
    }
    let Some(scaling) = spec.auto_scaling().if_set() else {
        return;
    };
    if scaling
        .metrics()
        .iter()
        .any(|metric| metric.r#type() != "Resource")
    {
        out.add(
            scaling,
            "an HPA reads only Resource metrics; use the keda autoscaler class for the others",
        );
    }
    let why = "has no effect beside autoScaling; list the metric there";
    if_set(spec.scale_metric(), why, out);
    if_set(spec.scale_target(), why, out);
}
