//! What scales a Deployment: an HPA, or a KEDA ScaledObject with the collector that feeds it.

use super::pods::Workload;
use crate::{
    config::Collector,
    go,
    json::Json,
    object::{FieldPath, Kind, Obstacle, Scaler, keys},
    plan::{Context, Observed, child, drift},
    text::quoted,
};
use serde_json::{Value, json};

const DEFAULT_CPU_UTILIZATION: i64 = 80;

pub fn scaler(workload: &Workload) -> Result<Scaler, Obstacle> {
    match Scaler::of(&workload.annotations) {
        // KEDA has nothing to scale on, and its CRD refuses an object without triggers.
        Ok(Scaler::Keda)
            if workload.settings["autoScaling"].is_null()
                && workload.settings["maxReplicas"].is_null() =>
        {
            Ok(Scaler::None)
        }
        Ok(scaler) => Ok(scaler),
        Err(class) => {
            let message = format!("{} is not {}", quoted(class), Scaler::CHOICES);
            Err(Obstacle::new(
                "InvalidAnnotation",
                FieldPath::annotation(keys::AUTOSCALER_CLASS),
                message,
            ))
        }
    }
}

/// The count to set on the Deployment, where that is not left to an autoscaler.
pub fn replicas(workload: &Workload, scaler: Scaler, observed: &Observed) -> Option<i64> {
    match scaler {
        Scaler::None => Some(workload.settings["minReplicas"].as_i64().unwrap_or(1)),
        // An HPA does nothing for a Deployment with no replicas. That is also how people pause one,
        // which is respected.
        Scaler::Hpa => {
            let idle = observed
                .get(Kind::Deployment, &workload.name)
                .filter(|live| live["spec"]["replicas"] == 0)?;
            let is_paused = observed.get(Kind::Autoscaler, &workload.name).is_some()
                && drift::is_scaled_by_hand(idle);
            (!is_paused).then(|| bounds(workload, 1).0)
        }
        Scaler::Keda | Scaler::External => None,
    }
}

pub fn autoscaler(
    workload: &Workload,
    scaler: Scaler,
    labels: &Value,
    owner: &Value,
    cx: Context<'_>,
) -> Result<Option<(Kind, Value)>, Obstacle> {
    let (kind, spec) = match scaler {
        Scaler::Hpa => (Kind::Autoscaler, horizontal(workload)),
        Scaler::Keda => (
            Kind::ScaledObject,
            scaled_object(workload, owner.namespace(), cx)?,
        ),
        Scaler::External | Scaler::None => return Ok(None),
    };
    let mut object = child(kind, &workload.name, owner, labels, &workload.annotations);
    object.set("spec", spec);
    Ok(Some((kind, object)))
}

fn bounds(workload: &Workload, floor: i64) -> (i64, i64) {
    let min = workload.settings["minReplicas"]
        .as_i64()
        .unwrap_or(1)
        .max(floor);
    (
        min,
        workload.settings["maxReplicas"]
            .as_i64()
            .unwrap_or(0)
            .max(min),
    )
}

fn metrics(workload: &Workload) -> &[Value] {
    workload.settings["autoScaling"]["metrics"].items()
}

fn horizontal(workload: &Workload) -> Value {
    let settings = &workload.settings;
    let metric = |name: &str, target: Value| {
        json!({
            "type": "Resource",
            "resource": {"name": name, "target": target},
        })
    };
    let utilization = |percent: i64| json!({"type": "Utilization", "averageUtilization": percent});
    let cpu = |percent: &Value| {
        metric(
            "cpu",
            utilization(percent.as_i64().unwrap_or(DEFAULT_CPU_UTILIZATION)),
        )
    };
    let mut all: Vec<Value> = match (
        settings["autoScaling"].is_set(),
        settings["scaleMetric"].as_str(),
    ) {
        (true, _) => {
            let listed = metrics(workload).iter().map(|entry| {
                (
                    entry["resource"]["name"].text(),
                    &entry["resource"]["target"],
                )
            });
            let converted = listed.filter_map(|(name, target)| match name {
                "cpu" => Some(cpu(&target["averageUtilization"])),
                "memory" => Some(metric(name, memory_target(target))),
                _ => None,
            });
            converted.collect()
        }
        (false, None | Some("cpu")) => vec![cpu(&settings["scaleTarget"])],
        (false, Some("memory")) => settings["scaleTarget"]
            .as_i64()
            .map(|percent| metric("memory", utilization(percent)))
            .into_iter()
            .collect(),
        (false, Some(_)) => Vec::new(),
    };
    if all.is_empty() {
        all.push(cpu(&Value::Null));
    }
    let (min, max) = bounds(workload, 1);
    json!({
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": workload.name},
        "minReplicas": min,
        "maxReplicas": max,
        "metrics": all,
        "behavior": {},
    })
}

fn memory_target(target: &Value) -> Value {
    let key = if target["type"] == "Utilization" {
        "averageUtilization"
    } else {
        "averageValue"
    };
    let mut converted = json!({"type": target["type"]});
    converted.set_some(key, target[key].clone());
    converted.get_mut("averageValue").map(go::canonicalize);
    converted
}

fn scaled_object(workload: &Workload, namespace: &str, cx: Context<'_>) -> Result<Value, Obstacle> {
    let triggers: Result<Vec<_>, _> = metrics(workload)
        .iter()
        .map(|metric| trigger(metric, workload, namespace, cx))
        .collect();
    let (min, max) = bounds(workload, 0);
    let mut spec = json!({
        "scaleTargetRef": {"name": workload.name},
        "minReplicaCount": min,
        "maxReplicaCount": max,
        "triggers": triggers?,
    });
    let config = cx.config.autoscaler.get()?;
    let windows = [
        ("scaleDown", &config.scale_down_stabilization_window_seconds),
        ("scaleUp", &config.scale_up_stabilization_window_seconds),
    ];
    for (direction, configured) in windows {
        let own =
            workload.settings["autoScaling"]["behavior"][direction]["stabilizationWindowSeconds"]
                .as_i64();
        if let Some(seconds) = own.or(configured.parse().ok()) {
            let advanced = spec.at("advanced");
            advanced.set("scalingModifiers", json!({}));
            advanced
                .at("horizontalPodAutoscalerConfig")
                .at("behavior")
                .set(direction, json!({"stabilizationWindowSeconds": seconds}));
        }
    }
    Ok(spec)
}

/// A target as the user spelled it: KEDA reads `0.5`, but not the canonical `500m`.
fn spelled(amount: &Value) -> String {
    match amount {
        Value::Null => "0".to_owned(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}

fn trigger(
    metric: &Value,
    workload: &Workload,
    namespace: &str,
    cx: Context<'_>,
) -> Result<Value, Obstacle> {
    Ok(match metric["type"].text() {
        "External" => external_trigger(&metric["external"]),
        "PodMetric" => {
            let source = &metric["podmetric"]["metric"];
            let target = &metric["podmetric"]["target"];
            let query = format!(
                "sum({}{{namespace=\"{namespace}\", deployment=\"{}\"}})",
                source["query"].text(),
                workload.name
            );
            let address = source["serverAddress"]
                .filled()
                .unwrap_or(&cx.config.collector.get()?.metric_scaler_endpoint);
            let mut metadata = json!({
                "metricQuery": query,
                "targetValue": spelled(&target["value"]),
                "scalerAddress": address,
            });
            metadata.set_some("operationOverTime", source["operationOverTime"].clone());
            json!({"type": "external", "metadata": metadata})
        }
        _ => {
            let name = &metric["resource"]["name"];
            let target = &metric["resource"]["target"];
            let value = match target["type"].text() {
                "Utilization" if name == "cpu" && target["averageUtilization"].is_null() => {
                    DEFAULT_CPU_UTILIZATION.to_string()
                }
                "Utilization" => spelled(&target["averageUtilization"]),
                "AverageValue" => spelled(&target["averageValue"]),
                _ => spelled(&target["value"]),
            };
            let mut trigger = json!({"type": name, "metadata": {"value": value}});
            trigger.set_some("metricType", target["type"].clone());
            trigger
        }
    })
}

fn external_trigger(external: &Value) -> Value {
    let source = &external["metric"];
    let authentication = &external["authenticationRef"];
    let mut metadata = json!({
        "serverAddress": source["serverAddress"].text(),
        "query": source["query"].text(),
        "threshold": spelled(&external["target"]["value"]),
    });
    metadata.set_some(
        "namespace",
        source["namespace"]
            .filled()
            .filter(|_| source["backend"] == "prometheus"),
    );
    metadata.set_some("authModes", authentication["authModes"].clone());
    let mut trigger = json!({"type": source["backend"].text(), "metadata": metadata});
    trigger.set_some(
        "authenticationRef",
        authentication["authenticationRef"]["name"]
            .filled()
            .map(|name| json!({"name": name})),
    );
    trigger
}

/// The metrics that a sidecar collector must scrape from the pod.
pub fn collected_metrics(workload: &Workload) -> Vec<&Value> {
    let sources = metrics(workload)
        .iter()
        .filter(|metric| metric["type"] == "PodMetric")
        .map(|metric| &metric["podmetric"]["metric"]);
    sources
        .filter(|source| source["backend"] == "opentelemetry")
        .flat_map(|source| source["metricNames"].items())
        .collect()
}

pub fn collector(
    workload: &Workload,
    owner: &Value,
    cx: Context<'_>,
) -> Result<Option<(Kind, Value)>, Obstacle> {
    let names = collected_metrics(workload);
    if names.is_empty() {
        return Ok(None);
    }
    let config = cx.config.collector.get()?;
    let pipeline = pipeline(workload, &names, config);
    let mut collector = child(
        Kind::Collector,
        &workload.name,
        owner,
        &Value::Null,
        &workload.annotations,
    );
    // KServe writes these empty sections, and the CRD fills them with defaults that the operator
    // then reads.
    collector.set(
        "spec",
        json!({
            "mode": "sidecar",
            "config": pipeline,
            "resources": config.resources,
            "daemonSetUpdateStrategy": {},
            "deploymentUpdateStrategy": {},
            "ingress": {"route": {}},
            "observability": {"metrics": {}},
            "podDnsConfig": {},
            "targetAllocator": {
                "observability": {"metrics": {}},
                "prometheusCR": {},
                "resources": {},
            },
        }),
    );
    Ok(Some((Kind::Collector, collector)))
}

/// Scrapes the server, and sends the named metrics on to KEDA.
fn pipeline(workload: &Workload, names: &[&Value], config: &Collector) -> Value {
    let target = format!(
        "localhost:{}",
        workload.annotations[keys::METRICS_PORT]
            .as_str()
            .unwrap_or("8080")
    );
    let job = json!({
        "job_name": "otel-collector",
        "scrape_interval": config.scrape_interval,
        "static_configs": [{"targets": [target]}],
    });
    let statements = ["namespace", "deployment", "pod"]
        .map(|key| format!("set(attributes[\"{key}\"], resource.attributes[\"k8s.{key}.name\"])"));
    let processors = ["resourcedetection/env", "transform", "filter/metrics"];
    json!({
        "receivers": {"prometheus": {"config": {"scrape_configs": [job]}}},
        "processors": {
            processors[0]: {"detectors": ["env"], "timeout": "2s", "override": false},
            processors[1]: {
                "metric_statements": [{"context": "datapoint", "statements": statements}],
            },
            processors[2]: {
                "metrics": {"include": {"match_type": "strict", "metric_names": names}},
            },
        },
        "exporters": {
            "otlp": {
                "endpoint": config.metric_receiver_endpoint,
                "compression": "none",
                "tls": {"insecure": true},
            },
        },
        "service": {
            "pipelines": {
                "metrics": {
                    "receivers": ["prometheus"],
                    "processors": processors,
                    "exporters": ["otlp"],
                },
            },
        },
    })
}

impl Workload {
    /// The optional kinds that it needs in Standard mode.
    pub fn optional_kinds(&self) -> impl Iterator<Item = Kind> {
        let keda =
            (Scaler::of(&self.annotations) == Ok(Scaler::Keda)).then_some(Kind::ScaledObject);
        keda.into_iter()
            .chain((!collected_metrics(self).is_empty()).then_some(Kind::Collector))
    }
}
