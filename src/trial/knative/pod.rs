//! What Knative asks of a revision's containers, ports, volumes and probes.

use super::settings::{Feature, Settings};
use crate::{
    object::{
        keys, names,
        view::{Container, ContainerPort, Mount, PodSpec, Probe, Volume},
    },
    text::quoted,
    trial::faults::{Faults, repeats},
};
use std::collections::BTreeSet;

const RESERVED_PORTS: [i64; 6] = [8008, 8012, 8013, 8022, 9090, 9091];
const RESERVED_VARIABLES: [&str; 3] = ["K_CONFIGURATION", "K_REVISION", "K_SERVICE"];
const SEVERAL_CONTAINERS: Feature = Feature::shipped_on("multi-container");
const SIDECAR_PROBES: Feature = Feature::strict("multi-container-probing");
const WRITABLE_CLAIMS: Feature = Feature::strict("kubernetes.podspec-persistent-volume-write");

fn serves(pod: PodSpec<'_>, container: Container<'_>) -> bool {
    pod.containers().len() == 1 || container.ports().is_set()
}

pub fn flags(settings: Settings<'_>, out: &mut Faults<'_, '_, '_>) {
    let pod = out.set.workload.pod();
    let second = pod
        .containers()
        .iter()
        .nth(1)
        .map(|it| (SEVERAL_CONTAINERS, *it));
    let sidecars = pod.containers().iter().filter(|it| !serves(pod, *it));
    let probes = sidecars
        .flat_map(|it| [it.liveness_probe(), it.readiness_probe()])
        .filter_map(Probe::if_set);
    let claims = pod
        .volumes()
        .iter()
        .filter_map(|volume| volume.claim().if_set());
    let writable = claims.filter(|claim| !claim.read_only().is_on());
    let needs = second
        .into_iter()
        .chain(probes.map(|it| (SIDECAR_PROBES, **it)))
        .chain(writable.map(|it| (WRITABLE_CLAIMS, *it)));
    for (feature, field) in needs.filter(|(feature, _)| settings.is_off(*feature)) {
        out.warn(field, feature.advice());
    }
}

pub fn judge(out: &mut Faults<'_, '_, '_>) {
    let pod = out.set.workload.pod();
    if pod.automount_service_account_token().is_on() {
        out.refuse(
            pod.automount_service_account_token(),
            "Knative takes only false here, and mounts the token without it; remove it",
        );
    }
    for (later, earlier) in repeats(pod.image_pull_secrets().iter(), |it| it.name().get()) {
        out.clash(
            later,
            earlier,
            "Knative refuses a Secret that is listed twice; keep one",
        );
    }
    ports(pod, out);
    volumes(pod, out);
    for container in pod.all_containers() {
        any_container(container, out);
        mounts(container, out);
    }
    read_only(pod, out);
    for container in pod.containers() {
        if serves(pod, container) {
            server(container, out);
        } else {
            sidecar(container, out);
        }
        readiness(container.readiness_probe(), out);
        let variables = container.env().iter().map(|variable| variable.name());
        for (later, earlier) in repeats(variables, |name| name.filled()) {
            out.clash(
                later,
                earlier,
                format!(
                    "Knative refuses a container that has {} twice; keep one",
                    quoted(later.text())
                ),
            );
        }
    }
}

fn ports<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    let mut all = pod.containers().iter().flat_map(Container::ports);
    let Some(first) = all.next() else {
        if pod.containers().len() > 1 {
            let message = "of several containers, Knative needs one to have a port; give the one \
                           that takes requests its port";
            out.refuse(pod.containers().first().ports(), message);
        }
        return;
    };
    for other in all {
        let message = format!(
            "Knative takes one port in all the pod, and it has {} and {}; keep one, or use \
             Standard mode",
            first.container_port().json(),
            other.container_port().json()
        );
        out.clash(other.container_port(), first.container_port(), message);
    }
    if let Some(name) = first
        .name()
        .filled()
        .filter(|name| !["h2c", "http1"].contains(name))
    {
        out.refuse(
            first.name(),
            format!(
                "Knative refuses a port named {}; use h2c for gRPC, http1, or no name",
                quoted(name)
            ),
        );
    }
    if first.transport() != "TCP" {
        out.refuse(first.protocol(), "Knative takes only TCP; remove it");
    }
}

fn any_container<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    if container.name() == keys::QUEUE_PROXY_CONTAINER {
        out.refuse(
            container.name(),
            "is the name of Knative's own container; use another",
        );
    }
    if names::Image::of(container.image().text()).repository.len() == 1 {
        out.warn(
            container.image(),
            "Knative cannot read a repository of one letter; use a longer name",
        );
    }
    for name in container.env().iter().map(|variable| variable.name()) {
        if RESERVED_VARIABLES.contains(&name.text()) {
            out.refuse(
                name,
                format!("Knative sets {} itself; remove it", name.text()),
            );
        }
    }
    for number in container.ports().iter().map(ContainerPort::container_port) {
        if let Some(taken) = number.get().filter(|it| RESERVED_PORTS.contains(it)) {
            out.refuse(
                number,
                format!("Knative keeps the port {taken} for itself; use another"),
            );
        }
    }
    let privileged = container.security_context().privileged();
    if privileged.is_on() {
        out.refuse(
            privileged,
            "Knative runs no privileged container; remove it, or use Standard mode",
        );
    }
}

fn server<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    if let Some(variable) = container.env().named("PORT") {
        out.refuse(
            variable.name(),
            "Knative sets PORT itself, to the container's port; remove it, and set ports",
        );
    }
    let name = container.ports().first().name().filled().unwrap_or("http");
    for socket in [container.liveness_probe(), container.readiness_probe()]
        .into_iter()
        .flat_map(|it| it.sockets())
    {
        if socket
            .port()
            .json()
            .as_str()
            .is_some_and(|named| named != name)
        {
            out.refuse_unless_runtime_may_supply(
                socket.port(),
                format!(
                    "Knative takes only a number here, or the name {}; use one of those",
                    quoted(name)
                ),
            );
        }
    }
    let mut handlers = container.readiness_probe().handlers();
    if let (Some(one), Some(other)) = (handlers.next(), handlers.next()) {
        out.clash(other, one, "a probe has one way to probe; keep one");
    }
}

/// Judges the readiness probe of a container that has no port. Knative fills in neither the handler
/// nor the port of such a probe.
fn sidecar<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    let Some(probe) = container.readiness_probe().if_set() else {
        return;
    };
    if probe.handlers().count() != 1 || probe.sockets().any(|socket| *socket.port().json() == 0) {
        out.warn(
            probe,
            "in a container with no port, Knative needs one way to probe, with a port of its \
             own; give it that",
        );
    }
}

fn readiness<'a>(probe: Probe<'a>, out: &mut Faults<'_, '_, 'a>) {
    for field in [probe.failure_threshold(), probe.timeout_seconds()] {
        if field.is_set() && probe.period_seconds().is_missing() {
            out.refuse_unless_runtime_may_supply(
                field,
                "Knative refuses this in a readiness probe that has no periodSeconds; add that",
            );
        }
    }
    for (_, field) in probe
        .fields()
        .filter(|(_, field)| field.json().as_i64().is_some_and(|it| it < 0))
    {
        out.refuse(field, "is negative; use 0 or more");
    }
}

fn volumes<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    let mounts = pod.all_containers().flat_map(Container::volume_mounts);
    let mounted: BTreeSet<&str> = mounts.map(|mount| mount.name().text()).collect();
    for volume in pod.volumes() {
        if !mounted.contains(volume.name().text()) {
            out.refuse_unless_runtime_may_supply(
                volume.name(),
                "Knative refuses a volume that no container mounts; mount it, or remove it",
            );
        }
        if volume.sources().next().is_none() {
            out.refuse_unless_runtime_may_supply(
                volume,
                "Knative needs a source here; add one, such as emptyDir: {}",
            );
        }
        let medium = volume.empty_dir().medium();
        if medium.is_set() && medium != "Memory" {
            out.refuse(medium, "Knative takes only Memory; use that, or remove it");
        }
    }
}

/// Splits an absolute path into its folders, resolving `.` and `..` as Go's `path.Clean` does.
fn folders(path: &str) -> Vec<&str> {
    let mut folders = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(folders.pop()),
            folder => folders.push(folder),
        }
    }
    folders
}

fn mounts<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    let all = container.volume_mounts();

    for (later, earlier) in repeats(all.iter().map(Mount::mount_path), |path| {
        path.filled().map(folders)
    }) {
        if !later.matches(earlier) {
            out.clash(
                later,
                earlier,
                format!(
                    "{} and {} are the same folder; move one",
                    quoted(earlier.text()),
                    quoted(later.text())
                ),
            );
        }
    }
    for mount in all {
        let path = mount.mount_path().text();
        if !path.starts_with('/') || matches!(folders(path)[..], [] | ["dev"] | ["dev", "log"]) {
            out.refuse(
                mount.mount_path(),
                "Knative needs an absolute path other than /, /dev and /dev/log; use one",
            );
        }
        if mount.mount_propagation() == "Bidirectional" {
            out.refuse(
                mount.mount_propagation(),
                "Knative takes only None or HostToContainer; use one of those",
            );
        }
    }
}

fn read_only<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    let names = |is_wanted: fn(&Volume<'_>) -> bool| {
        BTreeSet::from_iter(
            pod.volumes()
                .iter()
                .filter(is_wanted)
                .map(|it| it.name().text()),
        )
    };
    let claims = names(|volume| volume.claim().read_only().is_on());
    // Outside init containers, Knative itself makes the mounts of these volumes read-only.
    let in_init = names(|volume| volume.empty_dir().is_missing() && volume.claim().is_missing());
    let of_init = pod
        .init_containers()
        .iter()
        .flat_map(Container::volume_mounts)
        .filter(|mount| in_init.contains(mount.name().text()));
    let of_claims = pod
        .all_containers()
        .flat_map(Container::volume_mounts)
        .filter(|mount| claims.contains(mount.name().text()));
    for flag in of_init
        .chain(of_claims)
        .map(Mount::read_only)
        .filter(|flag| !flag.is_on())
    {
        out.refuse_unless_runtime_may_supply(
            flag,
            "Knative needs this mount to be read-only; set it to true",
        );
    }
}
