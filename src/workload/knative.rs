//! A workload in Knative mode: a Knative Service, with its scale and its split of traffic.

use super::pods::Workload;
use crate::{
    facts::Fact,
    go,
    json::{Json, only, without},
    object::{
        Kind, Obstacle, is_private, keys,
        view::{Int32, KeyValues},
    },
    plan::{Context, child, exposure::keep_inside, marks},
};
use serde_json::{Value, json};

/// Drops an initial scale that Knative would refuse.
pub fn check_initial_scale(annotations: &mut Value, cx: Context<'_>) -> Result<(), Obstacle> {
    let allowed = match annotations[keys::KNATIVE_INITIAL_SCALE]
        .as_str()
        .map(str::parse::<i64>)
    {
        None => true,
        Some(Ok(0)) => {
            match cx.facts.object(
                Kind::ConfigMap,
                &cx.config.site.autoscaler_namespace,
                keys::KNATIVE_AUTOSCALER_MAP,
            ) {
                Fact::Forbidden(_) => false,
                settings => {
                    settings.certain()?.and_then(|map| {
                        go::parse_bool(
                            KeyValues::of(map)
                                .data()
                                .get("allow-zero-initial-scale")
                                .text(),
                        )
                    }) == Some(true)
                }
            }
        }
        Some(scale) => scale.is_ok(),
    };
    if !allowed {
        annotations.unset(keys::KNATIVE_INITIAL_SCALE);
    }
    Ok(())
}

/// Returns the Knative Service that runs a workload. `lifted` are the annotations that belong on
/// the Service and not on its revisions.
pub fn service<S: AsRef<str>>(
    workload: &Workload,
    lifted: &[&str],
    hidden_labels: &[S],
    owner: &Value,
) -> Value {
    let settings = workload.settings();
    let number = |field: Int32<'_>| field.get().map(|number| number.to_string());
    let mut annotations = without(&workload.annotations, lifted);
    annotations.set_default(keys::KNATIVE_CLASS, keys::KNATIVE_KPA);
    annotations.set(
        keys::KNATIVE_MIN_SCALE,
        number(settings.min_replicas()).unwrap_or_else(|| "1".into()),
    );
    annotations.set_some(
        keys::KNATIVE_MAX_SCALE,
        number(settings.max_replicas()).filter(|max| max != "0"),
    );
    annotations.set_some(keys::KNATIVE_TARGET, number(settings.scale_target()));
    annotations.set_some(keys::KNATIVE_METRIC, settings.scale_metric().get());

    let mut service = child(
        Kind::KnativeService,
        &workload.name,
        owner,
        &workload.labels,
        &only(&workload.annotations, lifted),
    );
    if is_private(&workload.labels) {
        keep_inside(&mut service);
    }
    let template = service.at("spec").at("template");
    marks(
        template.at("metadata"),
        &without(&workload.labels, hidden_labels),
        &annotations,
    );
    template.set("spec", workload.pod.clone());
    template
        .at("spec")
        .set_some("timeoutSeconds", settings.timeout().get());
    service
}

/// Returns the Knative Service of a component, with its split of traffic. `rolled_out` is the last
/// revision that had all the traffic.
pub fn component(
    workload: &Workload,
    rolled_out: Option<&str>,
    owner: &Value,
    cx: Context<'_>,
) -> Result<Value, Obstacle> {
    let hidden = &cx
        .config
        .inference_service
        .get()?
        .service_label_disallowed_list;
    let mut service = service(
        workload,
        &[keys::KNATIVE_ROLLOUT_DURATION, keys::KNATIVE_PASSTHROUGH],
        hidden,
        owner,
    );
    let revision = service.at("spec").at("template").at("spec");
    revision.set_some(
        "responseStartTimeoutSeconds",
        workload.settings().timeout().get(),
    );
    revision.set_some(
        "containerConcurrency",
        workload.settings().container_concurrency().get(),
    );

    let split = workload
        .settings()
        .canary_traffic_percent()
        .get()
        .zip(rolled_out);
    let mut latest =
        json!({"latestRevision": true, "percent": split.map_or(100, |(percent, _)| percent)});
    latest.set_some(
        "tag",
        (workload.annotations[keys::TAG_ROUTING] == "true").then_some("latest"),
    );
    let previous = split
        .filter(|(percent, _)| *percent < 100)
        .map(|(percent, revision)| {
            json!({
                "revisionName": revision,
                "latestRevision": false,
                "percent": 100_i64.saturating_sub(percent),
                "tag": "prev",
            })
        });
    service.at("spec").set(
        "traffic",
        [latest].into_iter().chain(previous).collect::<Value>(),
    );
    Ok(service)
}
