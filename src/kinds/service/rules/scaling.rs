//! Rules for replicas and for each autoscaler's metrics.

use crate::{
    go::Quantity,
    json::Json,
    object::{FieldPath, Findings, Mode, keys, service::Component},
    text::quoted,
};
use serde_json::Value;

pub fn replicas(component: Component<'_>, out: &mut Findings) {
    let number = |key: &str| component.spec[key].as_i64();
    for key in ["minReplicas", "maxReplicas", "containerConcurrency"] {
        if let Some(negative) = number(key).filter(|value| *value < 0) {
            out.deny(
                component.path().field(key),
                format!("{negative} is negative; use 0 or more"),
            );
        }
    }
    if let (min, Some(max @ 1..)) = (number("minReplicas").unwrap_or(1), number("maxReplicas"))
        && min > max
    {
        out.deny(
            component.path().field("minReplicas"),
            format!("{min} is above maxReplicas ({max}); lower it or raise maxReplicas"),
        );
    }
}

/// A canary runs on one node, with a fixed part of the stable predictor's replicas.
pub fn fixed_size(canary: Component<'_>, stable: Component<'_>, out: &mut Findings) {
    for key in [
        "maxReplicas",
        "scaleTarget",
        "scaleMetric",
        "autoScaling",
        "workerSpec",
    ] {
        if canary.spec[key].is_set() && !(key == "maxReplicas" && canary.spec[key] == 0) {
            out.deny(
                canary.path().field(key),
                "a canary is a fixed number of single pods; remove this",
            );
        }
    }
    let most = stable.spec["minReplicas"].as_i64().unwrap_or(1);
    if let Some(own) = canary.spec["minReplicas"]
        .as_i64()
        .filter(|own| *own > most)
    {
        out.deny(
            canary.path().field("minReplicas"),
            format!(
                "{own} is above the stable predictor's {most}, which it is taken from; lower it"
            ),
        );
    }
}

pub fn metrics(
    component: Component<'_>,
    annotations: &Value,
    mode: Option<Mode>,
    out: &mut Findings,
) {
    match (mode, annotations[keys::AUTOSCALER_CLASS].text()) {
        (Some(Mode::Standard), "hpa") => horizontal(component, out),
        (Some(Mode::Standard), "keda") => keda(component, out),
        (Some(Mode::Standard), _) => {}
        _ if annotations[keys::KNATIVE_CLASS] == "hpa.autoscaling.knative.dev" => {
            horizontal(component, out)
        }
        _ => knative(component, out),
    }
}

fn listed<'a>(component: Component<'a>) -> impl Iterator<Item = (FieldPath, &'a Value)> {
    let entries = component.spec["autoScaling"]["metrics"]
        .items()
        .iter()
        .enumerate();
    entries.map(move |(index, metric)| {
        (
            component
                .path()
                .field("autoScaling")
                .field("metrics")
                .index(index),
            metric,
        )
    })
}

fn scale_metric<'a>(
    component: Component<'a>,
    choices: [&'a str; 2],
    scaler: &str,
    out: &mut Findings,
) -> &'a str {
    let metric = component.spec["scaleMetric"].as_str().unwrap_or(choices[0]);
    if !choices.contains(&metric) {
        out.deny(
            component.path().field("scaleMetric"),
            format!(
                "{scaler} cannot scale on {}; use {} or {}",
                quoted(metric),
                choices[0],
                choices[1]
            ),
        );
    }
    metric
}

fn percentage(value: Option<i64>, at: impl FnOnce() -> FieldPath, out: &mut Findings) {
    if let Some(value) = value.filter(|value| !(1..=100).contains(value)) {
        out.deny(at(), format!("{value} is no utilization; use 1 to 100"));
    }
}

fn horizontal(component: Component<'_>, out: &mut Findings) {
    scale_metric(component, ["cpu", "memory"], "an HPA", out);
    percentage(
        component.spec["scaleTarget"].as_i64(),
        || component.path().field("scaleTarget"),
        out,
    );
    for (at, metric) in listed(component) {
        if metric["type"] != "Resource" {
            out.deny(
                at.field("type"),
                format!(
                    "an HPA takes no {} metric; use Resource, or the keda autoscaler class",
                    quoted(metric["type"].text())
                ),
            );
        } else if metric["resource"].is_null() {
            out.deny(
                at.field("resource"),
                "is needed for a Resource metric; add it",
            );
        }
    }
}

fn knative(component: Component<'_>, out: &mut Findings) {
    if component.spec["deploymentStrategy"].is_set() {
        out.deny(
            component.path().field("deploymentStrategy"),
            "applies only in Standard mode; remove it, or use that mode",
        );
    }
    let metric = scale_metric(
        component,
        ["concurrency", "rps"],
        "Knative's autoscaler",
        out,
    );
    if let Some(target) = component.spec["scaleTarget"]
        .as_i64()
        .filter(|target| metric == "rps" && *target < 1)
    {
        out.deny(
            component.path().field("scaleTarget"),
            format!("{target} requests a second is too few; use 1 or more"),
        );
    }
}

fn keda(component: Component<'_>, out: &mut Findings) {
    if component.spec["scaleMetric"].is_set() {
        out.deny(
            component.path().field("scaleMetric"),
            "KEDA does not read it; list the metric under autoScaling.metrics",
        );
    }
    for (at, metric) in listed(component) {
        let key = match metric["type"].text() {
            "Resource" => "resource",
            "External" => "external",
            "PodMetric" => "podmetric",
            other => {
                out.deny(
                    at.field("type"),
                    format!("{} is not Resource, External or PodMetric", quoted(other)),
                );
                continue;
            }
        };
        let source = &metric[key];
        let at = at.field(key);
        if source.is_null() {
            out.deny(
                at,
                format!("is needed for a {} metric; add it", metric["type"].text()),
            );
            continue;
        }
        if key == "resource" {
            keda_resource(source, &at, out);
        } else {
            if source["metric"]["query"].filled().is_none() {
                out.deny(
                    at.field("metric").field("query"),
                    "is needed to read the metric; add it",
                );
            }
            require_amount(&source["target"], "value", &at, out);
        }
        match source["target"]["type"].text() {
            "Utilization" => {
                require_amount(&source["target"], "averageUtilization", &at, out);
                percentage(
                    source["target"]["averageUtilization"].as_i64(),
                    || at.field("target").field("averageUtilization"),
                    out,
                );
            }
            "AverageValue" => require_amount(&source["target"], "averageValue", &at, out),
            "Value" => require_amount(&source["target"], "value", &at, out),
            _ => {}
        }
    }
}

fn require_amount(target: &Value, key: &str, at: &FieldPath, out: &mut Findings) {
    if target[key].is_null() {
        out.deny(
            at.field("target").field(key),
            "is the amount to scale at; add it",
        );
    }
}

fn keda_resource(source: &Value, at: &FieldPath, out: &mut Findings) {
    let target = &source["target"];
    match (source["name"].text(), target["type"].text()) {
        ("cpu" | "memory", "Utilization") => {}
        ("memory", "AverageValue")
            if Quantity::of(&target["averageValue"])
                .is_some_and(|amount| amount < Quantity::whole(1 << 20)) =>
        {
            out.deny(
                at.field("target").field("averageValue"),
                "is too small; use 1Mi or more",
            );
        }
        ("memory", "AverageValue") => {}
        ("cpu", _) => out.deny(
            at.field("target").field("type"),
            "must be Utilization for cpu",
        ),
        ("memory", _) => out.deny(
            at.field("target").field("type"),
            "must be Utilization or AverageValue for memory",
        ),
        (other, _) => out.deny(
            at.field("name"),
            format!("{} is not cpu or memory", quoted(other)),
        ),
    }
}
