//! What must hold in a pod's volumes, and between them and its mounts.

use super::downward;
use crate::{go::Quantity, text::quoted, trial::faults::Faults};
use std::{cell::LazyCell, collections::BTreeMap};

pub fn judge(out: &mut Faults<'_, '_, '_>) {
    for volume in out.set.admitted().volumes() {
        if volume.sources().all(|(key, _)| key == "emptyDir") {
            continue;
        }
        let mut sources = volume.sources();
        if let (Some((first, one)), Some((second, other))) = (sources.next(), sources.next()) {
            out.clash(
                other,
                one,
                format!(
                    "a volume cannot be both {} and {}; keep one",
                    quoted(first),
                    quoted(second)
                ),
            );
        }
        let projections = volume.projected().sources();
        let secrets = projections
            .iter()
            .filter_map(|source| source.secret().if_set())
            .map(|secret| secret.name());
        let own = volume.secret().if_set().map(|secret| secret.secret_name());
        for name in secrets.chain(own).filter(|name| name.is_missing()) {
            out.refuse(name, "is required; name the Secret");
        }
        let downward = projections.iter().map(|source| source.downward_api());
        for item in downward
            .chain([volume.downward_api()])
            .flat_map(|files| files.items())
        {
            downward::file(item, out);
        }
        let size = volume
            .ephemeral()
            .template()
            .spec()
            .resources()
            .requests()
            .get("storage");
        if volume.ephemeral().is_set() && size.get().is_none_or(|size| size <= Quantity::default())
        {
            out.refuse_unless_runtime_may_supply(
                volume.ephemeral(),
                "its claim needs a size; set resources.requests.storage in the template's spec",
            );
        }
    }
}

/// Judges whether each volume mount and device names a volume of the template. The pod hook adds
/// volumes of its own, but only after the API server has checked the template.
pub fn references(out: &mut Faults<'_, '_, '_>) {
    let pod = out.set.workload.pod();
    let volumes = LazyCell::new(|| {
        BTreeMap::from_iter(pod.volumes().iter().map(|it| (it.name().text(), it)))
    });
    for container in pod.all_containers() {
        for name in container.volume_mounts().iter().map(|mount| mount.name()) {
            if let Some(missing) = name.filled().filter(|name| !volumes.contains_key(name)) {
                out.refuse_unless_runtime_may_supply(
                    name,
                    format!("there is no volume {}; add it to volumes", quoted(missing)),
                );
            }
        }
        for name in container
            .volume_devices()
            .iter()
            .map(|device| device.name())
        {
            let volume = volumes.get(name.text());
            if !volume.is_some_and(|it| it.claim().is_set() || it.ephemeral().is_set()) {
                out.refuse_unless_runtime_may_supply(
                    name,
                    format!(
                        "{} is no volume of a claim; add one to volumes",
                        quoted(name.text())
                    ),
                );
            }
        }
    }
}
