//! The standard `process_*` metrics, read from `/proc`. They are left out on a system that has no
//! `/proc`.

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric},
    metrics::{counter::ConstCounter, gauge::ConstGauge},
};
use std::{fmt, fs};

/// `USER_HZ`, which is 100 on every platform that Kubernetes runs on.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Debug)]
pub struct Process;

/// Returns the first number on the file's line that starts with `label`.
fn labelled(file: &str, label: &str) -> Option<f64> {
    fs::read_to_string(file)
        .ok()?
        .lines()
        .find_map(|line| line.strip_prefix(label))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

/// Returns a time field of `/proc/self/stat` in seconds, by the number that proc(5) gives the
/// field.
fn stat_seconds(number: usize) -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    Some(
        stat.rsplit_once(')')?
            .1
            .split_whitespace()
            .nth(number - 3)?
            .parse::<f64>()
            .ok()?
            / TICKS_PER_SECOND,
    )
}

impl Collector for Process {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let bytes =
            |label| labelled("/proc/self/status", label).map(|kibibytes| kibibytes * 1024.0);
        let gauges = [
            (
                "process_resident_memory_bytes",
                "Resident memory",
                bytes("VmRSS:"),
            ),
            (
                "process_virtual_memory_bytes",
                "Virtual memory",
                bytes("VmSize:"),
            ),
            (
                "process_open_fds",
                "Open file descriptors",
                fs::read_dir("/proc/self/fd")
                    .ok()
                    .map(|open| open.count() as f64),
            ),
            (
                "process_max_fds",
                "The limit on file descriptors",
                labelled("/proc/self/limits", "Max open files"),
            ),
            (
                "process_start_time_seconds",
                "When it started",
                labelled("/proc/stat", "btime")
                    .zip(stat_seconds(22))
                    .map(|(boot, since)| boot + since),
            ),
        ];
        for (name, help, value) in gauges {
            if let Some(gauge) = value.map(ConstGauge::new) {
                gauge.encode(encoder.encode_descriptor(
                    name,
                    help,
                    None,
                    gauge.metric_type(),
                )?)?;
            }
        }
        if let Some(cpu) = stat_seconds(14)
            .zip(stat_seconds(15))
            .map(|(user, system)| ConstCounter::new(user + system))
        {
            cpu.encode(encoder.encode_descriptor(
                "process_cpu_seconds",
                "CPU time used",
                None,
                cpu.metric_type(),
            )?)?;
        }
        Ok(())
    }
}
