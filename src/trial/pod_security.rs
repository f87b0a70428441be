//! What a namespace's Pod Security level refuses in a pod, as of Kubernetes 1.34.

use super::{
    faults::Faults,
    pod_set::{PodRole, RuntimeChoice},
};
use crate::{
    facts::security_level::SecurityLevel,
    json::Json,
    object::view::{Container, Node, PodSpec, Security, View},
};

const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];
const SAFE_SYSCTLS: [&str; 12] = [
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.tcp_wmem",
];
const SE_LINUX_TYPES: [&str; 5] = [
    "",
    "container_t",
    "container_init_t",
    "container_kvm_t",
    "container_engine_t",
];
const RESTRICTED_VOLUMES: [&str; 9] = [
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

/// Who fills in what a container's security context leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Defaults {
    Nobody,
    /// Knative fills in all but `runAsNonRoot`, under `secure-pod-defaults: AllowRootBounded`.
    AllButTheUser,
    All,
}

struct Judge<'f, 'r, 'o, 'a> {
    level: SecurityLevel,
    out: &'f mut Faults<'r, 'o, 'a>,
}

pub fn judge(level: SecurityLevel, defaults: Defaults, out: &mut Faults<'_, '_, '_>) {
    let pod = out.set.admitted();
    let is_whole = !matches!(out.set.runtime_choice, RuntimeChoice::Missing);
    let mut judge = Judge { level, out };
    judge.pod(pod);
    for container in pod.all_containers() {
        judge.container(container);
        if level == SecurityLevel::Restricted && is_whole {
            judge.confinement(pod, container, defaults);
        }
    }
}

impl<'a> Judge<'_, '_, '_, 'a> {
    fn refuse(&mut self, at: impl View<'a>, way_out: &str) {
        let level = self.level.as_str();
        let way_out = match self.out.set.role {
            PodRole::Router => {
                "a graph has no field for that, so have a mutating policy set it, or use a \
                 namespace at the baseline level"
            }
            PodRole::Component | PodRole::Workers | PodRole::Llm => way_out,
        };
        self.out.warn(
            at,
            format!(
                "the namespace's Pod Security level, {level}, would refuse every pod for this; \
                 {way_out}"
            ),
        );
    }

    fn forbid(&mut self, fields: impl IntoIterator<Item = Node<'a>>) {
        for field in fields.into_iter().filter(|field| field.is_set()) {
            self.refuse(field, "remove it");
        }
    }

    fn pod(&mut self, pod: PodSpec<'a>) {
        let shared = [pod.host_network(), pod.host_pid(), pod.host_ipc()];
        self.forbid(
            shared
                .into_iter()
                .filter(|flag| flag.is_on())
                .map(View::node),
        );
        let sysctls = pod.security_context().sysctls().iter().map(|it| it.name());
        self.forbid(
            sysctls
                .filter(|name| !SAFE_SYSCTLS.contains(&name.text()))
                .map(View::node),
        );
        for (kind, source) in pod.volumes().iter().flat_map(|volume| volume.sources()) {
            if kind == "hostPath"
                || (self.level == SecurityLevel::Restricted && !RESTRICTED_VOLUMES.contains(&kind))
            {
                self.refuse(source, "use a claim in its place");
            }
        }
        self.either(*pod.security_context());
    }

    /// Judges the fields that a pod's security context and a container's both have.
    fn either(&mut self, security: Security<'a>) {
        let profiles = [security.seccomp_profile(), security.app_armor_profile()];
        for unconfined in profiles
            .map(|it| it.r#type())
            .into_iter()
            .filter(|it| *it == "Unconfined")
        {
            self.refuse(unconfined, "use RuntimeDefault");
        }
        let linux = security.se_linux_options();
        let unusual =
            Some(*linux.r#type()).filter(|it| !SE_LINUX_TYPES.contains(&it.json().text()));
        self.forbid([*linux.user(), *linux.role()].into_iter().chain(unusual));
        if self.level == SecurityLevel::Restricted {
            if security.run_as_user().get() == Some(0) {
                self.refuse(security.run_as_user(), "use another user than root");
            }
            if security.run_as_non_root().is_off() {
                self.refuse(security.run_as_non_root(), "set it to true");
            }
        }
    }

    fn container(&mut self, container: Container<'a>) {
        let security = container.security_context();
        self.either(*security);
        self.forbid(
            security
                .privileged()
                .is_on()
                .then(|| *security.privileged()),
        );
        self.forbid((security.proc_mount() != "Default").then(|| *security.proc_mount()));
        self.forbid(container.ports().iter().map(|port| *port.host_port()));
        let handlers = container
            .probes()
            .map(|it| *it)
            .chain(container.lifecycle_hooks().map(|it| *it));
        self.forbid(
            handlers
                .flat_map(|it| it.sockets())
                .map(|socket| *socket.host()),
        );
        let allowed: &[&str] = match self.level {
            SecurityLevel::Baseline => &BASELINE_CAPABILITIES,
            SecurityLevel::Restricted => &["NET_BIND_SERVICE"],
        };
        let added = security.capabilities().add().iter();
        self.forbid(
            added
                .filter(|name| !allowed.contains(&name.text()))
                .map(View::node),
        );
    }

    /// Judges the security settings that the restricted level requires a container to have set.
    fn confinement(&mut self, pod: PodSpec<'a>, container: Container<'a>, defaults: Defaults) {
        let own = container.security_context();
        let shared = pod.security_context();
        let is_filled = defaults != Defaults::Nobody;
        let escalation = own.allow_privilege_escalation();
        if !escalation.get().map_or(is_filled, |allowed| !allowed) {
            self.refuse(escalation, "set it to false");
        }
        let capabilities = own.capabilities();
        if !capabilities.drop().contains("ALL") && (capabilities.is_set() || !is_filled) {
            self.refuse(capabilities.drop(), "set it to [ALL]");
        }
        if !is_filled && own.seccomp_profile().is_missing() && shared.seccomp_profile().is_missing()
        {
            self.refuse(own.seccomp_profile(), "set it to {type: RuntimeDefault}");
        }
        if defaults != Defaults::All
            && own.run_as_non_root().is_missing()
            && shared.run_as_non_root().is_missing()
        {
            self.refuse(own.run_as_non_root(), "set it to true");
        }
    }
}
