//! `autoScaling.behavior`: how fast an autoscaler may act.

use super::pods::Workload;
use crate::{
    config::Config,
    go::{self, Quantity},
    json::{Json, union},
    object::view::{Behavior, Int32, Node, ScalingRules},
};
use serde_json::Value;
use std::ops::RangeInclusive;

const WINDOWS: RangeInclusive<i64> = 0..=3600;

/// Returns a workload's `autoScaling.behavior`, or null if the API server would refuse it. KServe
/// ignores the field, so a service may have been running with any value in it.
pub fn usable(workload: &Workload) -> Value {
    let behavior = workload.settings().auto_scaling().behavior();
    if !faults(behavior).is_empty() {
        return Value::Null;
    }
    let mut usable = behavior.json().clone();
    for tolerance in ["/scaleUp/tolerance", "/scaleDown/tolerance"] {
        usable
            .pointer_mut(tolerance)
            .into_iter()
            .for_each(go::canonicalize);
    }
    usable
}

/// Returns the `behavior` of a workload's HPA, with the config's stabilization windows where the
/// service gives none.
pub fn of_hpa(workload: &Workload, config: &Config) -> Value {
    let mut behavior = union(&[&usable(workload)]);
    for (direction, seconds) in windows_of_hpa(config) {
        behavior
            .at(direction)
            .set_default("stabilizationWindowSeconds", seconds);
    }
    behavior
}

/// Returns the config's stabilization windows, by direction (`scaleUp` or `scaleDown`). A window is
/// left out if it is invalid for an HPA or equals the HPA's default.
pub fn windows_of_hpa(config: &Config) -> impl Iterator<Item = (&'static str, i64)> {
    let all = config.autoscaler.get().into_iter().flat_map(|it| {
        [
            (
                "scaleDown",
                &it.scale_down_stabilization_window_seconds,
                300,
            ),
            ("scaleUp", &it.scale_up_stabilization_window_seconds, 0),
        ]
    });
    all.filter_map(|(direction, configured, default)| {
        let seconds = configured.parse().ok()?;
        (seconds != default && WINDOWS.contains(&seconds)).then_some((direction, seconds))
    })
}

/// Returns each field that the API server would refuse, with the values that it accepts there.
pub fn faults(behavior: Behavior<'_>) -> Vec<(Node<'_>, &'static str)> {
    let directions = [behavior.scale_up(), behavior.scale_down()];
    let written = directions.into_iter().filter_map(ScalingRules::if_set);
    written.flat_map(faults_of_direction).collect()
}

fn faults_of_direction(rules: ScalingRules<'_>) -> Vec<(Node<'_>, &'static str)> {
    let is_outside =
        |field: Int32<'_>, range: RangeInclusive<i64>| !range.contains(&field.get().unwrap_or(0));
    let mut faults = Vec::new();
    let window = rules.stabilization_window_seconds();
    if is_outside(window, WINDOWS) {
        faults.push((*window, "0 to 3600"));
    }
    let choice = rules.select_policy();
    if choice
        .get()
        .is_some_and(|choice| !["Max", "Min", "Disabled"].contains(&choice))
    {
        faults.push((*choice, "Max, Min or Disabled"));
    }
    if rules
        .tolerance()
        .get()
        .is_some_and(|it| it < Quantity::default())
    {
        faults.push((*rules.tolerance(), "0 or more"));
    }
    for policy in rules.policies() {
        if !["Pods", "Percent"].contains(&policy.r#type().text()) {
            faults.push((*policy.r#type(), "Pods or Percent"));
        }
        if is_outside(policy.value(), 1..=i64::MAX) {
            faults.push((*policy.value(), "1 or more"));
        }
        if is_outside(policy.period_seconds(), 1..=1800) {
            faults.push((*policy.period_seconds(), "1 to 1800"));
        }
    }
    faults
}
