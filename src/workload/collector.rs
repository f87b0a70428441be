//! The OpenTelemetry sidecar that sends a pod's own metrics to KEDA.

use super::pods::Workload;
use crate::{
    config::Collector,
    json::Json,
    object::{Kind, Obstacle, keys},
    plan::{Context, child},
};
use serde_json::{Value, json};

pub fn child_for(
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

/// Returns the collector's config, which scrapes the server and sends the named metrics on to KEDA.
pub fn pipeline(workload: &Workload, names: &[&str], config: &Collector) -> Value {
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

/// Returns the names of the metrics that the collector must scrape from a workload's pods.
pub fn collected_metrics(workload: &Workload) -> Vec<&str> {
    let metrics = workload.settings().auto_scaling().metrics().iter();
    let queries = metrics
        .filter(|metric| metric.r#type() == "PodMetric")
        .map(|metric| metric.pod_metric().metric());
    queries
        .filter(|query| query.backend() == "opentelemetry")
        .flat_map(|query| query.metric_names().texts())
        .collect()
}
