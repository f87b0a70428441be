//! Logs and metrics, under controller-runtime's flags and names.

pub mod metrics;
mod process;
pub mod scoped;
pub mod work;

use metrics::{METRICS, Named};
use scoped::{Audience, FORBIDDEN, WATCHING, show};
use std::{collections::BTreeMap, ops::Add, sync::Mutex};
use tracing::Level;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Encoder {
    Json,
    Console,
}

/// Starts logging to stderr. Only usher's own lines are written, because the HTTP crates would log
/// everything that they send if their debug logging were on.
pub fn start_logging(level: Level, encoder: Encoder) {
    let lines = fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(false)
        .with_target(false);
    let lines = match encoder {
        Encoder::Json => lines.json().flatten_event(true).boxed(),
        Encoder::Console => lines.boxed(),
    };
    let _ = tracing_subscriber::registry()
        .with(lines.with_filter(Targets::new().with_target("usher", level)))
        .try_init();
}

/// The counts that are made anew for each scrape.
#[derive(Default)]
pub struct Census {
    pub services: Vec<(Named, i64)>,
    /// The number of held pod templates, by namespace.
    pub held: BTreeMap<String, i64>,
}

/// Returns every metric in Prometheus' text format.
pub fn scrape(census: Census, audience: Audience) -> String {
    // Another scrape must not see the gauges half filled.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let by_namespace = |(namespace, count)| (vec![("namespace", namespace)], count);
    show(&METRICS.services, census.services, i64::add, audience);
    show(
        &METRICS.held,
        census.held.into_iter().map(by_namespace),
        i64::add,
        audience,
    );
    show(
        &METRICS.watching,
        WATCHING.values().clone(),
        i64::min,
        audience,
    );
    show(
        &METRICS.forbidden,
        FORBIDDEN.values().clone(),
        i64::max,
        audience,
    );
    work::measure();
    metrics::text()
}
