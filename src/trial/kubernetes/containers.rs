//! What must hold between the fields of one container.

use super::downward;
use crate::{
    object::{
        names,
        view::{Container, Mount, PodSpec, Probe, Security},
    },
    text::quoted,
    trial::faults::{Faults, repeats},
};

/// The longest argument, in bytes, with which Linux starts a program.
const LONGEST_ARGUMENT: usize = 128 * 1024 - 1;
const DEFAULT_GRACE_SECONDS: i64 = 30;
/// The common fields of a volume mount. A mount that has only these fields skips the checks for
/// fields that conflict, since these three cannot.
const USUAL_IN_A_MOUNT: [&str; 3] = ["mountPath", "name", "readOnly"];

pub fn judge(out: &mut Faults<'_, '_, '_>) {
    let pod = out.set.admitted();
    let shared = *pod.security_context();
    for container in pod.containers() {
        any(pod, container, shared, out);
        let policy = container.restart_policy();
        if policy.is_set() {
            out.warn(
                policy,
                "is refused outside initContainers before Kubernetes 1.35; remove it",
            );
        }
    }
    for container in pod.init_containers() {
        any(pod, container, shared, out);
        if container.restart_policy() != "Always" {
            runs_once(container, out);
        }
    }
}

/// Warns of the names of variables that the API server takes only from Kubernetes 1.32 on.
pub fn strict_variable_names(out: &mut Faults<'_, '_, '_>) {
    let containers = out.set.admitted().all_containers();
    for name in containers.flat_map(|it| it.env()).map(|it| it.name()) {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        if name.text().starts_with(|c: char| c.is_ascii_digit())
            || !name.text().chars().all(is_plain)
        {
            out.warn(
                name,
                "is refused before Kubernetes 1.32; use letters, digits and - _ or ., and start \
                 with no digit",
            );
        }
    }
}

/// Judges what must hold in every container, init containers included. `shared` is the pod's
/// security context, which applies where the container's sets nothing.
fn any<'a>(
    pod: PodSpec<'a>,
    container: Container<'a>,
    shared: Security<'a>,
    out: &mut Faults<'_, '_, 'a>,
) {
    image(container, out);
    // A container sets few of its fields, so only the checks of those fields are run.
    for (key, _) in container.fields() {
        match key {
            "args" => arguments(container, out),
            "env" => variables(container, out),
            "lifecycle" => pauses(pod, container, out),
            "livenessProbe" => one_success(container.liveness_probe(), out),
            "ports" => port_names(container, out),
            "readinessProbe" => no_grace(container.readiness_probe(), out),
            "securityContext" => privileges(pod, container, out),
            "startupProbe" => one_success(container.startup_probe(), out),
            "volumeMounts" => mounts(container, out),
            _ => {}
        }
    }
    user(container, shared, out);
}

fn runs_once<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    for (key, field) in container.fields() {
        match key {
            "restartPolicy" => out.warn(
                field,
                "must be Always before Kubernetes 1.35; use that, or remove it",
            ),
            "lifecycle" | "livenessProbe" | "readinessProbe" | "startupProbe" => out.refuse(
                field,
                "is allowed in an init container only with restartPolicy: Always; add that, or \
                 remove this",
            ),
            _ => {}
        }
    }
}

fn image<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    let image = container.image();
    match image.filled() {
        None => out.refuse(image, "is required; name the image to run"),
        Some(text) if text.trim() != text => out.refuse(image, "has a space at one end; remove it"),
        Some(text) if !names::Image::of(text).is_valid() => {
            out.warn(
                image,
                format!(
                    "{} cannot be pulled; write it as registry/repository:tag, with the \
                     repository in lower case",
                    quoted(text)
                ),
            );
        }
        Some(_) => {}
    }
}

fn arguments<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    for argument in container
        .args()
        .iter()
        .filter(|it| it.text().len() > LONGEST_ARGUMENT)
    {
        out.warn(
            argument,
            "is over 128 KiB, so the container cannot start; make it shorter",
        );
    }
}

fn variables<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    for variable in container.env().iter().filter(|it| it.value_from().is_set()) {
        let source = variable.value_from();
        if variable.value().filled().is_some() {
            out.clash(
                source,
                variable.value(),
                format!(
                    "{} has both value and valueFrom; keep one",
                    quoted(variable.name().text())
                ),
            );
        }
        downward::variable(source, out);
    }
}

fn mounts<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    let mounts = container.volume_mounts();
    for (later, earlier) in repeats(mounts.iter(), |mount: Mount<'a>| {
        mount.mount_path().filled()
    }) {
        let message = format!(
            "the volumes {} and {} would both be mounted at {}; move one",
            quoted(earlier.name().text()),
            quoted(later.name().text()),
            quoted(later.mount_path().text())
        );
        // A mount is known by its path, so only its name tells who wrote it.
        out.clash(later.name(), earlier.name(), message);
    }
    for mount in mounts
        .iter()
        .filter(|it| it.fields().any(|(key, _)| !USUAL_IN_A_MOUNT.contains(&key)))
    {
        if mount.sub_path().is_set() && mount.sub_path_expr().is_set() {
            out.clash(
                mount.sub_path_expr(),
                mount.sub_path(),
                "subPath and subPathExpr cannot stand together; keep one",
            );
        }
        let propagation = mount.mount_propagation();
        if propagation == "Bidirectional" && !container.security_context().privileged().is_on() {
            out.refuse_unless_runtime_may_supply(
                propagation,
                "Bidirectional needs a privileged container; use HostToContainer",
            );
        }
        let recursive = mount.recursive_read_only();
        let is_plain =
            mount.read_only().is_on() && (propagation.is_missing() || propagation == "None");
        if recursive.is_set() && recursive != "Disabled" && !is_plain {
            out.refuse_unless_runtime_may_supply(
                recursive,
                "needs readOnly: true and no mountPropagation; set those, or remove it",
            );
        }
    }
}

fn port_names<'a>(container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    let names = container.ports().iter().map(|port| port.name());
    for (later, earlier) in repeats(names, |name| name.filled()) {
        let message = format!(
            "two ports would be named {}; rename one",
            quoted(later.text())
        );
        out.clash(later, earlier, message);
    }
}

fn one_success<'a>(probe: Probe<'a>, out: &mut Faults<'_, '_, 'a>) {
    let threshold = probe.success_threshold();
    if threshold.get().is_some_and(|count| count > 1) {
        out.refuse(threshold, "must be 1 outside a readiness probe; remove it");
    }
}

fn no_grace<'a>(readiness: Probe<'a>, out: &mut Faults<'_, '_, 'a>) {
    let grace = readiness.termination_grace_period_seconds();
    if grace.is_set() {
        out.refuse(grace, "is not allowed in a readiness probe; remove it");
    }
}

fn pauses<'a>(pod: PodSpec<'a>, container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    for seconds in container
        .lifecycle_hooks()
        .map(|hook| hook.sleep().seconds())
    {
        let grace = pod
            .termination_grace_period_seconds()
            .get()
            .unwrap_or(DEFAULT_GRACE_SECONDS);
        if seconds.get().is_some_and(|seconds| seconds > grace.max(0)) {
            out.refuse(
                seconds,
                format!(
                    "is longer than the {grace} s in which the pod must end; lower it, or raise \
                     terminationGracePeriodSeconds"
                ),
            );
        }
    }
}

fn privileges<'a>(pod: PodSpec<'a>, container: Container<'a>, out: &mut Faults<'_, '_, 'a>) {
    let own = container.security_context();
    let escalation = own.allow_privilege_escalation();
    let admin = own
        .capabilities()
        .add()
        .iter()
        .find(|name| *name == "CAP_SYS_ADMIN");
    let privileged = Some(own.privileged()).filter(|it| it.is_on()).map(|it| *it);
    if escalation.is_off() {
        for power in privileged.into_iter().chain(admin.map(|it| *it)) {
            out.clash(
                power,
                escalation,
                "a container with this power cannot have allowPrivilegeEscalation: false; set that \
             to true, or do without",
            );
        }
    }
    if own.proc_mount() == "Unmasked" && !pod.host_users().is_off() {
        out.warn(
            own.proc_mount(),
            "Unmasked needs hostUsers: false; set that, or remove it",
        );
    }
}

fn user<'a>(container: Container<'a>, shared: Security<'a>, out: &mut Faults<'_, '_, 'a>) {
    let contexts = [*container.security_context(), shared];
    let user = contexts
        .into_iter()
        .map(|it| it.run_as_user())
        .find(|it| it.is_set());
    let is_barred = || {
        contexts
            .into_iter()
            .find_map(|it| it.run_as_non_root().get())
            == Some(true)
    };
    if let Some(root) = user.filter(|user| user.get() == Some(0) && is_barred()) {
        let name = quoted(container.name().text());
        out.warn(
            root,
            format!(
                "the container {name} has runAsNonRoot, so it would not be started as root; use \
                 another user, or set that to false"
            ),
        );
    }
}
