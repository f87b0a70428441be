//! The annotations that Knative reads on a revision, and the values that it takes.

use crate::{
    object::view::{StringMap, Text},
    trial::{
        faults::Faults,
        form::Form::{self, *},
        pod_set::PodRole,
    },
};

pub const AUTOSCALING: &str = "autoscaling.knative.dev/";
const HOUR: f64 = 3600.0;
const ANY_TIME: Form = WholeSeconds(0.0, f64::INFINITY);

/// Returns the form that an autoscaling annotation's value must take. `name` is the key without
/// [`AUTOSCALING`], in the newer or the older spelling.
fn of_autoscaler(name: &str) -> Option<Form> {
    Some(match name {
        "activation-scale" => Integer(2),
        "initial-scale" | "initialScale" | "max-scale" | "maxScale" => Integer(0),
        "panic-threshold-percentage" | "panicThresholdPercentage" => Decimal(110.0, 1000.0),
        "panic-window-percentage"
        | "panicWindowPercentage"
        | "target-utilization-percentage"
        | "targetUtilizationPercentage" => Decimal(1.0, 100.0),
        "scale-down-delay" | "scaleDownDelay" => WholeSeconds(0.0, HOUR),
        "scale-to-zero-pod-retention-period" | "scaleToZeroPodRetentionPeriod" => {
            Seconds(0.0, HOUR)
        }
        "target" => Decimal(0.01, f64::INFINITY),
        "target-burst-capacity" | "targetBurstCapacity" => Decimal(0.0, f64::INFINITY),
        "window" => WholeSeconds(6.0, HOUR),
        _ => return None,
    })
}

fn of_proxy(name: &str) -> Option<Form> {
    match name {
        "resource-percentage" | "resourcePercentage" => Some(Decimal(0.1, 100.0)),
        _ => (name.ends_with("-resource-request") || name.ends_with("-resource-limit"))
            .then_some(Amount),
    }
}

const NETWORKING: [&str; 9] = [
    "certificate-class",
    "certificate.class",
    "disable-auto-tls",
    "disable-external-domain-tls",
    "disableAutoTLS",
    "http-protocol",
    "httpOption",
    "ingress-class",
    "ingress.class",
];

/// Returns the autoscaling annotation under the first of `names` that is set. The names are its
/// spellings, without [`AUTOSCALING`].
pub fn spelt<'a>(annotations: StringMap<'a>, names: &[&str]) -> Option<Text<'a>> {
    let below = || {
        annotations
            .iter()
            .filter_map(|(key, value)| Some((key.strip_prefix(AUTOSCALING)?, value)))
    };
    names
        .iter()
        .find_map(|name| below().find(|(key, _)| key == name))
        .map(|(_, value)| value)
}

pub fn judge(out: &mut Faults<'_, '_, '_>) {
    let workload = &out.set.workload;
    let settings = workload.settings();
    for (key, value) in workload.annotations().iter() {
        let (prefix, name) = key.split_once('/').unwrap_or((key, ""));
        let form = match (prefix, name) {
            // `scaleTarget` and `maxReplicas` replace these two annotations, which then go
            // unchecked.
            ("autoscaling.knative.dev", "target") if settings.scale_target().is_set() => None,
            ("autoscaling.knative.dev", "max-scale" | "maxScale")
                if settings.max_replicas().get().is_some_and(|it| it != 0) =>
            {
                None
            }
            ("autoscaling.knative.dev", "target-burst-capacity" | "targetBurstCapacity")
                if value.text().parse() == Ok(-1.0) =>
            {
                None
            }
            ("autoscaling.knative.dev", _) => of_autoscaler(name),
            ("queue.sidecar.serving.knative.dev", _) => of_proxy(name),
            ("serving.knative.dev", "progress-deadline") => value.filled().map(|_| ANY_TIME),
            // On a graph this annotation stays on the revisions, where nothing reads it.
            ("serving.knative.dev", "rollout-duration") if out.set.role != PodRole::Router => {
                value.filled().map(|_| ANY_TIME)
            }
            ("networking.knative.dev", _) if !NETWORKING.contains(&name) => {
                out.refuse(
                    value,
                    "Knative refuses this annotation; remove it, or for visibility use a label",
                );
                None
            }
            _ => None,
        };
        if let Some(fault) = form.and_then(|form| form.fault(value.json())) {
            out.refuse(value, format!("in Knative, {fault}"));
        }
    }
}
