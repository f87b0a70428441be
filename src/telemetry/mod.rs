//! Logs and metrics, under controller-runtime's flags and names.

pub mod metrics;
mod process;
pub mod work;

use tracing::Level;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

/// Only usher's own lines are written: at their debug levels, the HTTP crates log what they send.
pub fn start_logging(level: Level, json: bool) {
    let lines = fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(false)
        .with_target(false);
    let lines = if json {
        lines.json().flatten_event(true).boxed()
    } else {
        lines.boxed()
    };
    let _ = tracing_subscriber::registry()
        .with(lines.with_filter(Targets::new().with_target("usher", level)))
        .try_init();
}

/// Every metric, as Prometheus reads them.
pub fn scrape() -> String {
    work::measure();
    metrics::text()
}
