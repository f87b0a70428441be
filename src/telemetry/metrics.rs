//! Every metric. No label holds a model's name, so the number of series does not grow with the
//! cluster.

use super::process::Process;
use prometheus_client::{
    encoding::prometheus_text,
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};
use std::sync::{LazyLock, atomic::AtomicU64};

type Fixed<const N: usize> = [(&'static str, &'static str); N];
pub type Named = Vec<(&'static str, String)>;

#[derive(Clone, Default)]
pub struct Seconds;

impl prometheus_client::metrics::family::MetricConstructor<Histogram> for Seconds {
    fn new_metric(&self) -> Histogram {
        Histogram::new([
            0.0001, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 60.0,
        ])
    }
}

macro_rules! metrics {
    ($($field:ident: $type:ty = $new:expr, $name:literal, $help:literal;)*) => {
        pub struct Metrics {
            registry: Registry,
            $(pub $field: $type,)*
        }

        pub static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
            let mut registry = Registry::default();
            registry.register_collector(Box::new(Process));
            $(
                let $field: $type = $new;
                registry.register($name, $help, $field.clone());
            )*
            Metrics { registry, $($field,)* }
        });
    };
}

fn zero<T: Default>() -> T {
    T::default()
}

fn timings<const N: usize>() -> Family<Fixed<N>, Histogram, Seconds> {
    Family::new_with_constructor(Seconds)
}

metrics! {
    hook_requests: Family<Fixed<2>, Counter> = zero(),
        "controller_runtime_webhook_requests",
        "Admission requests, by HTTP status";
    hook_seconds: Family<Fixed<1>, Histogram, Seconds> = timings(),
        "controller_runtime_webhook_latency_seconds",
        "Time to answer a review";
    hook_in_flight: Family<Fixed<1>, Gauge> = zero(),
        "controller_runtime_webhook_requests_in_flight",
        "Reviews being answered";
    hook_panics: Counter = zero(),
        "controller_runtime_webhook_panics",
        "Reviews that ended in a panic";
    refusals: Family<Fixed<1>, Counter> = zero(),
        "usher_admission_refusals",
        "Reviews that were refused";
    reconciles: Family<Fixed<2>, Counter> = zero(),
        "controller_runtime_reconcile",
        "Reconciles, by result";
    reconcile_errors: Family<Fixed<1>, Counter> = zero(),
        "controller_runtime_reconcile_errors",
        "Reconciles that failed";
    reconcile_panics: Family<Fixed<1>, Counter> = zero(),
        "controller_runtime_reconcile_panics",
        "Reconciles that ended in a panic";
    reconcile_seconds: Family<Fixed<1>, Histogram, Seconds> = timings(),
        "controller_runtime_reconcile_time_seconds",
        "Time for one reconcile";
    active_workers: Family<Fixed<1>, Gauge> = zero(),
        "controller_runtime_active_workers",
        "Reconciles under way";
    max_workers: Family<Fixed<1>, Gauge> = zero(),
        "controller_runtime_max_concurrent_reconciles",
        "The bound on reconciles under way";
    queue_depth: Family<Fixed<2>, Gauge> = zero(),
        "workqueue_depth",
        "Objects waiting for a worker";
    queue_adds: Family<Fixed<2>, Counter> = zero(),
        "workqueue_adds",
        "Objects queued";
    queue_retries: Family<Fixed<2>, Counter> = zero(),
        "workqueue_retries",
        "Objects queued again after a failure";
    queue_seconds: Family<Fixed<2>, Histogram, Seconds> = timings(),
        "workqueue_queue_duration_seconds",
        "Time spent waiting for a worker";
    work_seconds: Family<Fixed<2>, Histogram, Seconds> = timings(),
        "workqueue_work_duration_seconds",
        "Time spent with a worker";
    unfinished_seconds: Family<Fixed<2>, Gauge<f64, AtomicU64>> = zero(),
        "workqueue_unfinished_work_seconds",
        "Time that all the reconciles under way have taken so far";
    longest_seconds: Family<Fixed<2>, Gauge<f64, AtomicU64>> = zero(),
        "workqueue_longest_running_processor_seconds",
        "Time that the oldest reconcile under way has taken so far";
    leader: Family<Fixed<1>, Gauge> = zero(),
        "leader_election_master_status",
        "1 while this replica holds the lease";
    api_requests: Family<Named, Counter> = zero(),
        "rest_client_requests",
        "Calls to the API server";
    certificate_reads: Counter = zero(),
        "certwatcher_read_certificate",
        "Key pairs read";
    certificate_errors: Counter = zero(),
        "certwatcher_read_certificate_errors",
        "Key pairs that could not be used";
    certificate_expiry: Gauge = zero(),
        "usher_certificate_expiry_timestamp_seconds",
        "When the served certificate expires";
    config_faults: Family<Fixed<1>, Gauge> = zero(),
        "usher_config_section_invalid",
        "1 for each section of the ConfigMap that is bad now";
    services: Family<Named, Gauge> = zero(),
        "usher_inference_services",
        "InferenceServices, as the leader counts them";
    held: Family<Named, Gauge> = zero(),
        "usher_templates_held",
        "Pod templates that stay as another manager or version made them";
    served: Family<Named, Gauge> = zero(),
        "usher_api_served",
        "1 for each custom resource that the cluster serves";
    watching: Family<Named, Gauge> = zero(),
        "usher_watch_healthy",
        "1 for each watch that is up to date";
    forbidden: Family<Named, Gauge> = zero(),
        "usher_permission_missing",
        "1 for each call that the role forbids, by namespace";
}

pub(super) fn text() -> String {
    let mut text = String::new();
    let _ = prometheus_text::encode(&mut text, &METRICS.registry);
    text
}
