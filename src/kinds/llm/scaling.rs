//! llm-d's variant autoscaler decides how many replicas a stage needs, and publishes that as a
//! metric. An HPA or KEDA acts on it.

use super::{
    input::{Children, PlanInput},
    names,
    stage::Stage,
    view::{Scaling, StageSpec},
};
use crate::{
    json::{Json, only},
    object::{FieldPath, Kind, Obstacle, keys, reasons, view::Object},
    plan::{ChildId, Verdict, readiness, rollout},
};
use serde_json::{Value, json};

const METRIC: &str = "wva_desired_replicas";
const ACCELERATOR: &str = "inference.optimization/acceleratorName";
const KEDA_SETTINGS: &[&str] = &[
    "advanced",
    "cooldownPeriod",
    "fallback",
    "idleReplicaCount",
    "initialCooldownPeriod",
    "pollingInterval",
];

/// Returns the HPA or the ScaledObject that acts on the metric, if the stage scales.
fn actuator(stage: Stage, scaling: Scaling<'_>, service: &str) -> Option<ChildId> {
    if scaling.wva().hpa().is_set() {
        Some((Kind::Hpa, stage.scaler(service, "hpa")))
    } else if scaling.wva().keda().is_set() {
        Some((Kind::ScaledObject, stage.scaler(service, "keda")))
    } else {
        None
    }
}

/// Adds each scaled stage's VariantAutoscaling, and its HPA or ScaledObject. On an error, the
/// children that were already added stay in `all`.
pub fn add_children(all: &mut Children, input: PlanInput<'_>) -> Result<(), Obstacle> {
    let labels = names::labels(input.name(), names::WORKLOAD);
    for (stage, spec) in Stage::all_in(input.spec) {
        let Some((kind, name)) = actuator(stage, spec.scaling(), input.name()) else {
            continue;
        };
        let variant = stage.scaler(input.name(), "va");
        let (target, workload) = stage.workload(input.name(), spec);
        let target =
            json!({"apiVersion": target.api_version(), "kind": target.name(), "name": workload});
        all.push(variant_autoscaling(&variant, &target, spec, input));
        let mut body = match kind {
            Kind::Hpa => hpa(&variant, spec.scaling()),
            _ => scaled_object(&variant, spec.scaling(), input)?,
        };
        body.set("scaleTargetRef", target);
        all.push(input.labelled(kind, &name, &labels, body));
    }
    Ok(())
}

fn bounds(scaling: Scaling<'_>, [least, most]: [&str; 2]) -> Value {
    let min = scaling.min_replicas().get().unwrap_or(1);
    json!({least: min, most: scaling.max_replicas().get()})
}

fn variant_autoscaling(
    name: &str,
    target: &Value,
    spec: StageSpec<'_>,
    input: PlanInput<'_>,
) -> (Kind, Value) {
    let model = input.spec.model();
    let mut labels = names::labels(input.name(), names::WORKLOAD);
    let accelerator = spec.labels().get(ACCELERATOR).filled();
    labels.set(ACCELERATOR, accelerator.unwrap_or("unknown"));
    let mut body = bounds(spec.scaling(), ["minReplicas", "maxReplicas"]);
    body.set("scaleTargetRef", target.clone());
    body.set("modelID", model.name().get().unwrap_or(model.uri().text()));
    body.set_some("variantCost", spec.scaling().wva().variant_cost().filled());
    input.labelled(Kind::VariantAutoscaling, name, &labels, body)
}

fn hpa(variant: &str, scaling: Scaling<'_>) -> Value {
    let external = json!({
        "metric": {"name": METRIC, "selector": {"matchLabels": {"variant_name": variant}}},
        "target": {"type": "Value", "value": "1"},
    });
    let mut body = bounds(scaling, ["minReplicas", "maxReplicas"]);
    body.set(
        "metrics",
        [json!({"type": "External", "external": external})],
    );
    body.set_some("behavior", scaling.wva().hpa().behavior().json().clone());
    body
}

fn scaled_object(
    variant: &str,
    scaling: Scaling<'_>,
    input: PlanInput<'_>,
) -> Result<Value, Obstacle> {
    let source = &input.cx.config.llm_scaling.get()?.prometheus;
    let filled = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    if source.url.is_empty() || source.auth_modes.is_empty() != source.trigger_auth_name.is_empty()
    {
        let message = format!(
            "scales by KEDA, which needs prometheus.url, and both or neither of authModes and \
             triggerAuthName, in the key autoscaling-wva-controller-config of the ConfigMap {}; \
             ask the cluster's administrator to set that",
            keys::CONFIG_MAP
        );
        return Err(Obstacle::new(
            reasons::INVALID_CONFIG,
            FieldPath::new("spec"),
            message,
        ));
    }
    let namespace = input.namespace();
    let query = format!(r#"{METRIC}{{variant_name="{variant}",exported_namespace="{namespace}"}}"#);
    let mut trigger = json!({
        "type": "prometheus",
        "name": "wva-desired-replicas",
        "metadata": {
            "serverAddress": source.url,
            "query": query,
            "threshold": "1",
            "unsafeSsl": source.tls_insecure_skip_verify.to_string(),
        },
    });
    if let Some(name) = filled(&source.trigger_auth_name) {
        trigger.at("metadata").set("authModes", &*source.auth_modes);
        let reference = trigger.at("authenticationRef");
        reference.set("name", name);
        reference.set_some("kind", filled(&source.trigger_auth_kind));
    }
    let mut body = bounds(scaling, ["minReplicaCount", "maxReplicaCount"]);
    body.extend_with(&only(scaling.wva().keda().json(), KEDA_SETTINGS));
    // KServe's Go types always write `scalingModifiers`, even when it is empty.
    if let Some(advanced) = body.get_mut("advanced") {
        advanced.set_default("scalingModifiers", json!({}));
    }
    body.set("triggers", [trigger]);
    Ok(body)
}

/// Returns how the stage's HPA or ScaledObject is doing, by its own conditions, or `None` if the
/// stage does not scale.
pub fn verdict(stage: Stage, spec: StageSpec<'_>, input: PlanInput<'_>) -> Option<Verdict> {
    let (kind, name) = actuator(stage, spec.scaling(), input.name())?;
    let Some(live) = input.observed.get(kind, &name) else {
        return Some(readiness::not_created(&format!("the {kind} {name}")));
    };
    let types: &[&str] = match kind {
        Kind::Hpa => &["AbleToScale", "ScalingActive"],
        _ => &["Ready"],
    };
    let status = Object::of(live).status().json();
    let said = types.iter().filter_map(|it| Verdict::find(status, it));
    Some(match said.min_by_key(|verdict| verdict.state) {
        Some(worst) if worst.is_true() => Verdict::yes(),
        Some(worst) if worst.is_false() => {
            let message = format!("The {kind} {name} cannot scale: {}", worst.message);
            Verdict::no(reasons::SCALER_FAILING, &message)
        }
        _ => rollout::under_way(&format!("the {kind} {name} to start scaling")),
    })
}
