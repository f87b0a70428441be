//! The types of a service's conditions, and how they add up.

use crate::plan::{Conditions, Verdict};

pub const COMBINED: &str = "PresetsCombined";
pub const WORKLOADS: &str = "WorkloadsReady";
pub const ROUTER: &str = "RouterReady";

pub const MAIN: &str = "MainWorkloadReady";
pub const MAIN_GROUP: &str = "WorkerWorkloadReady";
pub const MAIN_SCALING: &str = "ScalingReady";
pub const PREFILL: &str = "PrefillWorkloadReady";
pub const PREFILL_GROUP: &str = "PrefillWorkerWorkloadReady";
pub const PREFILL_SCALING: &str = "PrefillScalingReady";

pub const GATEWAYS: &str = "GatewaysReady";
pub const ROUTES: &str = "HTTPRoutesReady";
pub const POOL: &str = "InferencePoolReady";
pub const SCHEDULER: &str = "SchedulerWorkloadReady";

pub const GROUP: &str = "GroupReady";
pub const GROUP_DEGRADED: &str = "GroupDegraded";
pub const IMAGE_VOLUMES: &str = "OciImageVolumeCompatible";

pub const OF_WORKLOADS: [&str; 6] = [
    MAIN,
    MAIN_GROUP,
    PREFILL,
    PREFILL_GROUP,
    MAIN_SCALING,
    PREFILL_SCALING,
];
/// The conditions that add up to `RouterReady`. `InferencePoolReady` comes last, since a pool is
/// accepted last, and it also fails whenever one of the other conditions does.
pub const OF_ROUTER: [&str; 4] = [GATEWAYS, SCHEDULER, ROUTES, POOL];

/// Returns the worst of the conditions whose types are `parts`, or `None` if none of them is set.
pub fn worst(conditions: &Conditions, parts: &[&str]) -> Option<Verdict> {
    let present = parts.iter().filter_map(|part| conditions.find(part));
    present.min_by_key(|verdict| verdict.state)
}
