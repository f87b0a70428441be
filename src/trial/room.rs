//! Warns of an HPA or a ScaledObject that is valid but cannot scale as asked, for example because
//! its minimum equals its maximum.

use super::{
    faults::{Faults, Part},
    pod_set::{PodSet, RuntimeChoice},
};
use crate::{
    object::{Scaler, keys},
    rules::Report,
    workload::hpa,
};

pub fn judge(set: &PodSet<'_>, out: &mut Report<'_>) {
    let workload = &set.workload;
    let settings = workload.settings();
    let is_hpa = Scaler::of(&workload.annotations) == Ok(Scaler::Hpa);
    let (least, most) = workload.bounds(is_hpa.into());
    let asked = [
        *settings.scale_metric(),
        *settings.scale_target(),
        *settings.auto_scaling(),
        *workload.annotations().get(keys::AUTOSCALER_TARGET),
    ];
    let is_asked = asked.iter().any(|field| field.is_set());
    if is_asked && most == least && least > 0 {
        let message = format!(
            "the autoscaler stays at {least}, so its settings have no effect; set this above \
             minReplicas"
        );
        out.add(set.written.component.max_replicas(), message);
    }
    if is_hpa
        && settings.auto_scaling().is_missing()
        && settings.scale_metric() == "memory"
        && settings.scale_target().is_missing()
        && hpa::annotated_target(workload.annotations()).is_none()
    {
        out.add(
            set.written.component.scale_target(),
            "without it the HPA scales on cpu and not on memory; set it to a percentage",
        );
    }
    if most == least || matches!(set.runtime_choice, RuntimeChoice::Missing) {
        return;
    }
    let shares: Vec<&str> = if settings.auto_scaling().is_set() {
        let sources = settings
            .auto_scaling()
            .metrics()
            .iter()
            .filter_map(|metric| metric.resource().if_set());
        sources
            .filter(|source| !hpa::aims_at_amount(*source))
            .map(|source| source.name().text())
            .take(2)
            .collect()
    } else {
        Vec::from_iter(is_hpa.then(|| {
            if settings.scale_metric() == "memory" {
                "memory"
            } else {
                "cpu"
            }
        }))
    };
    let mut faults = Faults::new(out, set, Part::Pod);
    for resources in set
        .admitted()
        .containers()
        .iter()
        .map(|container| container.resources())
    {
        for name in &shares {
            let request = resources.requests().get(name);
            if request.is_missing() && resources.limits().get(name).is_missing() {
                faults.warn(
                    request,
                    "the autoscaler measures against the request of every container, so it \
                     cannot scale; add one, unless a LimitRange does",
                );
            }
        }
    }
}

pub fn in_knative(set: &PodSet<'_>, out: &mut Report<'_>) {
    let annotations = set.workload.annotations();
    let settings = set.workload.settings();
    let has_target =
        settings.scale_target().is_set() || annotations.get(keys::KNATIVE_TARGET).is_set();
    if annotations.get(keys::KNATIVE_CLASS) == keys::KNATIVE_HPA
        && settings.scale_metric() == "memory"
        && !has_target
    {
        out.add(
            set.written.component.scale_target(),
            "without it Knative's HPA does not scale on memory; set it, in MiB",
        );
    }
}
