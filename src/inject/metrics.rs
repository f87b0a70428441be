//! Has Knative's queue proxy serve the model server's metrics together with the proxy's metrics,
//! and annotates the pod for Prometheus to scrape.

use crate::{
    config::Config,
    json::Json,
    object::{container::ContainerJson, keys},
};
use serde_json::{Value, json};

const AGGREGATE_PORT: u16 = 9088;
const PROXY_PORT: u16 = 9091;

pub fn aggregate(pod: &mut Value, config: &Config) {
    // A pod runs well without metrics, so a bad section costs only its defaults.
    if let Ok(defaults) = config.metrics.get() {
        let annotations = pod.at("metadata").at("annotations");
        annotations.set_default(
            keys::METRIC_AGGREGATION,
            defaults.enable_metric_aggregation.as_str(),
        );
        annotations.set_default(
            keys::PROMETHEUS_SCRAPING,
            defaults.enable_prometheus_scraping.as_str(),
        );
    }
    let aggregated = pod.annotation(keys::METRIC_AGGREGATION) == Some("true");
    if aggregated {
        let port = pod
            .annotation(keys::METRICS_PORT)
            .unwrap_or("8080")
            .to_owned();
        let path = pod
            .annotation(keys::METRICS_PATH)
            .unwrap_or("/metrics")
            .to_owned();
        if let Some(proxy) = pod
            .at("spec")
            .named_mut("containers", keys::QUEUE_PROXY_CONTAINER)
        {
            proxy.set_env("KSERVE_CONTAINER_PROMETHEUS_METRICS_PORT", &port);
            proxy.set_env("KSERVE_CONTAINER_PROMETHEUS_METRICS_PATH", &path);
            proxy.set_env(
                "AGGREGATE_PROMETHEUS_METRICS_PORT",
                &AGGREGATE_PORT.to_string(),
            );
            proxy.add_named(
                "ports",
                json!({"name": "aggr-metric", "containerPort": AGGREGATE_PORT, "protocol": "TCP"}),
            );
        }
    }
    if pod.annotation(keys::PROMETHEUS_SCRAPING) == Some("true") {
        let annotations = pod.at("metadata").at("annotations");
        annotations.set(
            "prometheus.io/port",
            if aggregated {
                AGGREGATE_PORT
            } else {
                PROXY_PORT
            }
            .to_string(),
        );
        annotations.set("prometheus.io/path", "/metrics");
    }
}
