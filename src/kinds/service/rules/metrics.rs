//! The rules for what each autoscaler scales on.

use super::candidate::{Candidate, Check};
use crate::{
    go::Quantity,
    object::{
        Mode, Rule, keys,
        view::{Int32, Metric, Node, PredictorSpec, ResourceSource, Text},
    },
    rules::Report,
    text::quoted,
};

pub const RULES: &[Rule<Check>] = &[
    Rule::refusal(
        "hpa-metric",
        "An HPA cannot scale on this metric or target.",
        hpa_metric,
    ),
    Rule::refusal(
        "knative-metric",
        "Knative's autoscaler cannot scale on this metric or target.",
        knative_metric,
    ),
    Rule::refusal(
        "keda-metric",
        "A metric for KEDA is incomplete, or has a target that KEDA cannot use.",
        keda_metric,
    ),
    Rule::refusal(
        "strategy-in-knative",
        "`deploymentStrategy` is set outside Standard mode.",
        strategy_in_knative,
    ),
];

#[derive(Clone, Copy, PartialEq)]
enum Autoscaler {
    Hpa,
    Keda,
    Knative,
}

/// Returns the components that KServe validates by the rules of the `wanted` autoscaler.
fn scaled_by<'a>(
    service: &Candidate<'a>,
    wanted: Autoscaler,
) -> impl Iterator<Item = PredictorSpec<'a>> {
    let annotations = service.view.annotations();
    let autoscaler = if service.stated_mode == Some(Mode::Standard) {
        // A service that is in Standard mode only by its status was admitted under other rules, and
        // must stay editable.
        let is_annotated = Mode::annotated(service.request.object).is_some();
        match annotations.get(keys::AUTOSCALER_CLASS).text() {
            "hpa" if is_annotated => Some(Autoscaler::Hpa),
            "keda" if is_annotated => Some(Autoscaler::Keda),
            _ => None,
        }
    } else if annotations.get(keys::KNATIVE_CLASS) == keys::KNATIVE_HPA {
        Some(Autoscaler::Hpa)
    } else {
        Some(Autoscaler::Knative)
    };
    // A component's own autoscaler class reaches its Knative revisions, though KServe's rules look
    // only at the service's class.
    let is_knative = service.mode() == Some(Mode::Knative);
    let of_part = move |spec: &PredictorSpec<'_>| {
        let class = if is_knative {
            spec.annotations().get(keys::KNATIVE_CLASS).get()
        } else {
            None
        };
        match (class, spec.scale_metric().text()) {
            (Some(keys::KNATIVE_HPA), "cpu" | "memory") => Some(Autoscaler::Hpa),
            (Some(keys::KNATIVE_KPA), "concurrency" | "rps") => Some(Autoscaler::Knative),
            _ => autoscaler,
        }
    };
    service
        .stable()
        .map(|part| part.view())
        .filter(move |spec| of_part(spec) == Some(wanted))
}

fn one_of(metric: Text<'_>, [usual, other]: [&str; 2], autoscaler: &str, out: &mut Report<'_>) {
    if let Some(name) = metric.get().filter(|name| ![usual, other].contains(name)) {
        out.add(
            metric,
            format!(
                "{autoscaler} cannot scale on {}; use {usual} or {other}",
                quoted(name)
            ),
        );
    }
}

fn percentage(field: Int32<'_>, out: &mut Report<'_>) {
    if let Some(value) = field.get().filter(|value| !(1..=100).contains(value)) {
        out.add(field, format!("{value} is no utilization; use 1 to 100"));
    }
}

fn hpa_metric(service: &Candidate<'_>, out: &mut Report<'_>) {
    for spec in scaled_by(service, Autoscaler::Hpa) {
        one_of(spec.scale_metric(), ["cpu", "memory"], "an HPA", out);
        // Knative reads a memory target in MiB, and allows a cpu target above 100 percent.
        if service.mode() != Some(Mode::Knative) {
            percentage(spec.scale_target(), out);
        }
        for metric in spec.auto_scaling().metrics() {
            let source = metric.r#type();
            if source != "Resource" {
                out.add(
                    source,
                    format!(
                        "an HPA takes no {} metric; use Resource, or the keda autoscaler class",
                        quoted(source.text())
                    ),
                );
            } else if metric.resource().is_missing() {
                out.add(metric.resource(), "is needed for a Resource metric; add it");
            }
        }
    }
}

fn knative_metric(service: &Candidate<'_>, out: &mut Report<'_>) {
    for spec in scaled_by(service, Autoscaler::Knative) {
        one_of(
            spec.scale_metric(),
            ["concurrency", "rps"],
            "Knative's autoscaler",
            out,
        );
        if let Some(target @ ..1) = spec.scale_target().get()
            && spec.scale_metric() == "rps"
        {
            out.add(
                spec.scale_target(),
                format!("{target} requests a second is too few; use 1 or more"),
            );
        }
    }
}

fn strategy_in_knative(service: &Candidate<'_>, out: &mut Report<'_>) {
    for spec in scaled_by(service, Autoscaler::Knative) {
        if spec.deployment_strategy().is_set() {
            out.add(
                spec.deployment_strategy(),
                "applies only in Standard mode; remove it, or use that mode",
            );
        }
    }
}

fn keda_metric(service: &Candidate<'_>, out: &mut Report<'_>) {
    for spec in scaled_by(service, Autoscaler::Keda) {
        if spec.scale_metric().is_set() {
            out.add(
                spec.scale_metric(),
                "KEDA does not read it; list the metric under autoScaling.metrics",
            );
        }
        for metric in spec.auto_scaling().metrics() {
            keda_trigger(metric, out);
        }
    }
}

fn keda_trigger(metric: Metric<'_>, out: &mut Report<'_>) {
    let source_type = metric.r#type().text();
    let (source, query) = match source_type {
        "Resource" => (*metric.resource(), None),
        "External" => (*metric.external(), Some(metric.external().metric().query())),
        "PodMetric" => (
            *metric.pod_metric(),
            Some(metric.pod_metric().metric().query()),
        ),
        other => {
            return out.add(
                metric.r#type(),
                format!("{} is not Resource, External or PodMetric", quoted(other)),
            );
        }
    };
    if source.is_missing() {
        return out.add(
            source,
            format!("is needed for a {source_type} metric; add it"),
        );
    }
    let target = source.target();
    if let Some(query) = query {
        if query.filled().is_none() {
            out.add(query, "is needed to read the metric; add it");
        }
        require_amount(*target.value(), out);
    } else {
        keda_resource(metric.resource(), out);
    }
    match target.r#type().text() {
        "Utilization" => {
            require_amount(*target.average_utilization(), out);
            percentage(target.average_utilization(), out);
        }
        "AverageValue" => require_amount(*target.average_value(), out),
        "Value" => require_amount(*target.value(), out),
        _ => {}
    }
}

fn require_amount(amount: Node<'_>, out: &mut Report<'_>) {
    if amount.is_missing() {
        out.add(amount, "is the amount to scale at; add it");
    }
}

fn keda_resource(source: ResourceSource<'_>, out: &mut Report<'_>) {
    let target = source.target();
    match (source.name().text(), target.r#type().text()) {
        ("cpu" | "memory", "Utilization") => {}
        ("memory", "AverageValue") => {
            let amount = target.average_value();
            if amount
                .get()
                .is_some_and(|bytes| bytes < Quantity::whole(1 << 20))
            {
                out.add(amount, "is too small; use 1Mi or more");
            }
        }
        ("cpu", _) => out.add(target.r#type(), "must be Utilization for cpu"),
        ("memory", _) => out.add(
            target.r#type(),
            "must be Utilization or AverageValue for memory",
        ),
        (other, _) => out.add(
            source.name(),
            format!("{} is not cpu or memory", quoted(other)),
        ),
    }
}
