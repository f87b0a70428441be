//! What Knative asks of a revision's scale, its limits and its split of traffic.

use super::{annotations::spelt, settings::Settings};
use crate::{
    object::{keys, names::LABEL_LIMIT, view::Node},
    text::quoted,
    trial::{faults::Faults, pod_set::PodRole},
    workload::Workload,
};

const ALGORITHMS: [&str; 4] = ["", "linear", "weighted-exponential", "weightedExponential"];

/// Returns the minimum and the maximum number of replicas. A maximum of 0 means no limit.
fn bounds(workload: &Workload) -> (i64, i64) {
    let settings = workload.settings();
    let annotated = || {
        spelt(workload.annotations(), &["max-scale", "maxScale"])?
            .text()
            .parse()
            .ok()
    };
    let most = settings
        .max_replicas()
        .get()
        .filter(|most| *most != 0)
        .or_else(annotated);
    (
        settings.min_replicas().get().unwrap_or(1),
        most.unwrap_or(0),
    )
}

fn is_kpa(workload: &Workload) -> bool {
    workload
        .annotations()
        .get(keys::KNATIVE_CLASS)
        .get()
        .is_none_or(|class| class == keys::KNATIVE_KPA)
}

fn not_for_kpa(metric: &str) -> Option<String> {
    (!["concurrency", "rps"].contains(&metric)).then(|| {
        format!(
            "Knative's own autoscaler cannot scale on {}; use concurrency or rps, or set {} to {}",
            quoted(metric),
            keys::KNATIVE_CLASS,
            keys::KNATIVE_HPA
        )
    })
}

/// Judges a workload's replicas, concurrency, timeout, scale target and metric, and canary share.
pub fn fields(out: &mut Faults<'_, '_, '_>) {
    let workload = &out.set.workload;
    let settings = workload.settings();
    let counts: [Node<'_>; 4] = [
        *settings.min_replicas(),
        *settings.max_replicas(),
        *settings.container_concurrency(),
        *settings.timeout(),
    ];
    for count in counts
        .into_iter()
        .filter(|it| it.json().as_i64().is_some_and(|it| it < 0))
    {
        out.refuse(count, "is negative; use 0 or more");
    }
    let least = bounds(workload).0;
    if let Some(most) = settings
        .max_replicas()
        .get()
        .filter(|most| (1..least).contains(most))
    {
        out.refuse(
            settings.min_replicas(),
            format!("{least} is above maxReplicas ({most}); lower it or raise maxReplicas"),
        );
    }
    if settings
        .scale_target()
        .get()
        .is_some_and(|target| target < 1)
    {
        out.refuse(
            settings.scale_target(),
            "Knative needs a target above 0; raise it, or remove it",
        );
    }
    if is_kpa(workload)
        && let Some(fault) = settings.scale_metric().get().and_then(not_for_kpa)
    {
        out.refuse_unless_runtime_may_supply(settings.scale_metric(), fault);
    }
    let share = settings.canary_traffic_percent();
    if share.get().is_some_and(|share| !(0..=100).contains(&share)) {
        out.warn(
            share,
            "Knative refuses this share once a revision is ready; use 0 to 100",
        );
    }
}

/// Judges the autoscaling annotations: the class, the metric, the algorithm and the bounds.
pub fn annotations(out: &mut Faults<'_, '_, '_>) {
    let workload = &out.set.workload;
    let all = workload.annotations();
    let class = all.get(keys::KNATIVE_CLASS);
    if class.text().ends_with(".knative.dev")
        && ![keys::KNATIVE_KPA, keys::KNATIVE_HPA].contains(&class.text())
    {
        out.refuse(
            class,
            format!(
                "Knative has no such class; use {} or {}",
                keys::KNATIVE_KPA,
                keys::KNATIVE_HPA
            ),
        );
    }
    let metric = all.get(keys::KNATIVE_METRIC);
    if workload.settings().scale_metric().is_missing()
        && let Some(fault) = metric
            .get()
            .filter(|name| is_kpa(workload) || name.is_empty())
            .and_then(not_for_kpa)
    {
        out.refuse_unless_runtime_may_supply(metric, fault);
    }
    let algorithm = spelt(
        all,
        &["metric-aggregation-algorithm", "metricAggregationAlgorithm"],
    );
    if let Some(unknown) =
        algorithm.filter(|name| is_kpa(workload) && !ALGORITHMS.contains(&name.text()))
    {
        out.refuse_unless_runtime_may_supply(
            unknown,
            "Knative has no such algorithm; use linear or weighted-exponential",
        );
    }
    let (least, most) = bounds(workload);
    if let Some(limit) = spelt(all, &["max-scale", "maxScale"])
        .filter(|it| (1..least).contains(&most) && it.text().parse() == Ok(most))
    {
        out.warn(
            limit,
            format!("is below minReplicas ({least}), which Knative refuses; raise it"),
        );
    }
    if let Some(scale) = spelt(all, &["activation-scale"])
        && scale
            .text()
            .parse::<i64>()
            .is_ok_and(|it| it < least || (most != 0 && it > most))
    {
        out.warn(
            scale,
            "Knative needs this to lie between minReplicas and maxReplicas; change it",
        );
    }
}

/// Judges a workload's timeout, concurrency and `maxReplicas` by the limits in Knative's
/// ConfigMaps. For a component, it also checks that a traffic tag does not make the host too long.
pub fn limits(knative: Settings<'_>, out: &mut Faults<'_, '_, '_>) {
    let workload = &out.set.workload;
    let settings = workload.settings();
    let limited = [
        (
            *settings.timeout(),
            keys::KNATIVE_DEFAULTS_MAP,
            "max-revision-timeout-seconds",
            600,
        ),
        (
            *settings.container_concurrency(),
            keys::KNATIVE_DEFAULTS_MAP,
            "container-concurrency-max-limit",
            1000,
        ),
        (
            *settings.max_replicas(),
            keys::KNATIVE_AUTOSCALER_MAP,
            "max-scale-limit",
            0,
        ),
    ];
    for (field, map, key, default) in limited {
        if let Some(wanted) = field.json().as_i64()
            && let Some(most) = knative
                .number(map, key, default)
                .filter(|most| (1..wanted).contains(most))
        {
            out.warn(
                field,
                format!(
                    "Knative takes at most {most}; lower it, or ask the cluster's administrator \
                     to raise {key} in {map}"
                ),
            );
        }
    }
    const ZERO: &str = "allow-container-concurrency-zero";
    let concurrency = settings.container_concurrency();
    if concurrency.get() == Some(0) && knative.flag(keys::KNATIVE_DEFAULTS_MAP, ZERO) == Some(false)
    {
        out.warn(
            concurrency,
            format!("Knative refuses 0 while {ZERO} is false; use 1 or more"),
        );
    }
    if out.set.role == PodRole::Component {
        tags(out);
    }
}

/// Warns if a traffic tag would make a host's label too long. Knative puts the tag before the
/// workload's name, in one DNS label.
fn tags(out: &mut Faults<'_, '_, '_>) {
    let workload = &out.set.workload;
    let share = workload.settings().canary_traffic_percent();
    let (tag, at) = if workload.annotations().get(keys::TAG_ROUTING) == "true" {
        ("latest-", workload.settings().view())
    } else if share.get().is_some_and(|share| share < 100) {
        ("prev-", *share)
    } else {
        return;
    };
    let excess = (tag.len() + workload.name.len()).saturating_sub(LABEL_LIMIT);
    if excess > 0 {
        let fits = out.set.written.object.name().len().saturating_sub(excess);
        let label = quoted(&format!("{tag}{}", workload.name));
        out.warn(
            at,
            format!(
                "Knative's route would fail, since the host label {label} is over {LABEL_LIMIT} \
                 characters; use a name of at most {fits}"
            ),
        );
    }
}

/// Judges the `max-scale` annotation by `max-scale-limit` in Knative's `config-autoscaler`.
pub fn annotated_limit(knative: Settings<'_>, out: &mut Faults<'_, '_, '_>) {
    const KEY: &str = "max-scale-limit";
    let workload = &out.set.workload;
    if workload.settings().max_replicas().get().unwrap_or(0) == 0
        && let Some(wanted) = spelt(workload.annotations(), &["max-scale", "maxScale"])
        && let Some(most @ 1..) = knative.number(keys::KNATIVE_AUTOSCALER_MAP, KEY, 0)
        && !(1..=most).contains(&bounds(workload).1)
    {
        out.warn(
            wanted,
            format!("Knative takes 1 to {most} with its {KEY}; use one of those"),
        );
    }
}
