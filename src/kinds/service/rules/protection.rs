//! Refuses a service that would be published without the protection that it asks for.

use super::candidate::{Candidate, Check};
use crate::{
    kinds::service::routes::marks,
    object::Rule,
    rules::{Report, general::PROTECTION_IGNORED},
};

pub const RULES: &[Rule<Check>] = &[PROTECTION_IGNORED.checked_by(protection_ignored)];

fn protection_ignored(service: &Candidate<'_>, out: &mut Report<'_>) {
    let Some(mode) = service.mode() else {
        return;
    };
    let request = service.request;
    let found = marks::ignored(
        request.object,
        mode,
        |part| service.workload(part),
        request.config,
    );
    found.own.iter().for_each(|mark| out.obstacle(mark));
    for mark in found.of_runtime {
        // The runtime may have gained the label or annotation since the service was stored.
        if request.old.is_some() {
            out.tolerate(mark.path, mark.message);
        } else {
            out.obstacle(&mark);
        }
    }
}
