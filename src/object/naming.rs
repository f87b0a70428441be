//! The names of a service's workloads. Early KServe releases ended these names in `-default`, and
//! releases up to v0.15 kept using children that already had such a name.

use super::service::{self, Component, Role};
use crate::json::Json;
use serde_json::Value;

const OLD_SUFFIX: &str = "-default";

/// Which components of one service keep the `-default` suffix in their workload's name. A new name
/// would mean new pods and new hosts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Naming([bool; Role::ALL.len()]);

impl Naming {
    /// Finds the components that exist only under their `-default` name. `exists` tells whether the
    /// service has a workload or a Service of a given name.
    pub fn of(service: &Value, exists: impl Fn(&str) -> bool) -> Naming {
        Naming(Role::ALL.map(|role| {
            service::component(service, role).is_some_and(|component| {
                let usual = component.workload_name(service.name());
                !exists(&usual)
                    && component.view().worker_spec().is_missing()
                    && exists(&(usual + OLD_SUFFIX))
            })
        }))
    }

    pub fn workload(self, component: Component<'_>, service: &str) -> String {
        let usual = component.workload_name(service);
        if component.canary.is_none() && self.0[component.role as usize] {
            usual + OLD_SUFFIX
        } else {
            usual
        }
    }
}

/// Returns a workload's name without the `-default` suffix.
pub fn usual(workload: &str) -> &str {
    workload.strip_suffix(OLD_SUFFIX).unwrap_or(workload)
}
