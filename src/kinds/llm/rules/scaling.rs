//! The rules for a stage that the variant autoscaler scales.

use super::stages;
use crate::{
    kinds::llm::view::{Llm, Scaling, StageSpec},
    object::Rule,
    rules::{Report, Request, RequestCheck},
};

pub const RULES: &[Rule<RequestCheck>] = &[
    Rule::refusal(
        "llm-scaling",
        "A stage's scaling contradicts itself or its replicas, or does not say what is to act on it.",
        scaling,
    ),
    Rule::refusal(
        "llm-keda",
        "A stage sets something of KEDA's that the variant autoscaler decides, or idles too high.",
        keda,
    ),
    Rule::refusal(
        "llm-mixed-scalers",
        "One stage scales by an HPA, and the other by KEDA.",
        mixed_scalers,
    ),
];

fn is_decimal(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    text.splitn(2, '.').all(is_digits)
}

fn scaling(request: &Request<'_>, out: &mut Report<'_>) {
    for stage in stages::all(request).filter(|stage| stage.scaling().is_set()) {
        let (scaling, variant) = (stage.scaling(), stage.scaling().wva());
        if stage.replicas().is_set() {
            out.add(
                scaling,
                "and replicas both set the number of pods; keep one",
            );
        }
        if scaling.min_replicas().get() > scaling.max_replicas().get().or(Some(0)) {
            out.add(
                scaling.min_replicas(),
                "is above maxReplicas; lower it, or raise that",
            );
        }
        if variant.hpa().is_set() == variant.keda().is_set() {
            out.add(
                variant,
                "needs either hpa or keda; give one of them, such as hpa: {}",
            );
        }
        if variant
            .variant_cost()
            .filled()
            .is_some_and(|it| !is_decimal(it))
        {
            out.add(
                variant.variant_cost(),
                "is no cost; write a plain number, such as \"10.0\"",
            );
        }
    }
}

fn keda(request: &Request<'_>, out: &mut Report<'_>) {
    for scaling in stages::all(request).map(StageSpec::scaling) {
        let keda = scaling.wva().keda();
        let modifiers = keda.advanced().scaling_modifiers();
        if modifiers.iter().any(|(_, value)| value.filled().is_some()) {
            out.add(
                modifiers,
                "would overrule the variant autoscaler; remove it",
            );
        }
        let name = keda.advanced().hpa().name();
        if name.filled().is_some() {
            out.add(name, "is chosen for you; remove it");
        }
        idling(scaling, out);
    }
}

fn idling(scaling: Scaling<'_>, out: &mut Report<'_>) {
    let (idle, least) = (
        scaling.wva().keda().idle_replica_count(),
        scaling.min_replicas(),
    );
    if idle.is_set() && least.is_missing() {
        out.add(
            least,
            "is required with idleReplicaCount; set it above that",
        );
    } else if idle.is_set() && idle.get() >= least.get() {
        out.add(idle, "must be below minReplicas; lower it, or raise that");
    }
}

fn mixed_scalers(request: &Request<'_>, out: &mut Report<'_>) {
    let spec = Llm::of(request.object).spec();
    let (main, prefill) = (spec.scaling().wva(), spec.prefill().scaling().wva());
    if main.is_set() && prefill.is_set() && main.hpa().is_set() != prefill.hpa().is_set() {
        out.add(
            prefill,
            "differs from the main stage's; use hpa for both, or keda for both",
        );
    }
}
