//! What must hold between the parts of a pod.

use super::scheduling;
use crate::{
    object::{
        keys,
        view::{Container, ContainerPort, PodSpec, Security, Volume},
    },
    text::quoted,
    trial::{
        faults::{Faults, repeats},
        form::Form,
    },
};

const USUAL: [&str; 3] = ["containers", "initContainers", "volumes"];

pub fn judge(out: &mut Faults<'_, '_, '_>) {
    let pod = out.set.admitted();
    names(pod, out);
    ports(pod, out);
    // A pod that has only what usher gives every pod can break none of these.
    if pod.fields().any(|(key, _)| !USUAL.contains(&key)) {
        not_for_a_deployment(pod, out);
        network(pod, out);
        sysctls(pod, out);
        older_account(pod, out);
        scheduling::judge(out);
    }
    let contexts = pod.all_containers().map(|it| *it.security_context());
    for security in contexts
        .chain([*pod.security_context()])
        .filter_map(Security::if_set)
    {
        profiles(security, out);
    }
}

fn older_account<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    let older = pod.service_account();
    if pod.service_account_name().is_missing()
        && older.get().is_some()
        && let Some(fault) = Form::Subdomain.fault(older.json())
    {
        out.refuse(older, fault);
    }
}

fn names<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    let containers = pod.all_containers().map(Container::name);
    let volumes = pod.volumes().iter().map(Volume::name);
    let taken = [
        ("containers", repeats(containers, |name| name.filled())),
        ("volumes", repeats(volumes, |name| name.filled())),
    ];
    for (what, pairs) in taken {
        for (later, earlier) in pairs {
            let message = format!(
                "two {what} of the pod would be named {}; rename one",
                quoted(later.text())
            );
            out.clash(later, earlier, message);
        }
    }
}

fn not_for_a_deployment<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    for field in [*pod.active_deadline_seconds(), pod.ephemeral_containers()] {
        if field.is_set() {
            out.refuse(
                field,
                "is not allowed in the pods of a Deployment; remove it",
            );
        }
    }
    let derived = [
        (
            *pod.priority(),
            "priorityClassName",
            pod.priority_class_name(),
        ),
        (
            *pod.preemption_policy(),
            "priorityClassName",
            pod.priority_class_name(),
        ),
        (pod.overhead(), "runtimeClassName", pod.runtime_class_name()),
    ];
    for (field, class, named) in derived {
        if field.is_set() && named.is_missing() {
            out.warn(
                field,
                format!(
                    "a pod is refused unless this is what its class says; remove it, and set \
                     {class}"
                ),
            );
        }
    }
    if pod.node_name().is_set() && pod.scheduling_gates().is_set() {
        out.clash(
            pod.node_name(),
            pod.scheduling_gates(),
            "nodeName and schedulingGates cannot stand together; keep one",
        );
    }
}

fn network<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    let servers = pod.dns_config().nameservers();
    if pod.dns_policy() == "None" && servers.is_empty() {
        out.refuse(
            pod.dns_policy(),
            "None needs dnsConfig.nameservers; add one",
        );
    }
    if servers.len() > 3 {
        out.refuse(servers, "a pod takes at most 3; remove some");
    }
    if pod.host_pid().is_on() && pod.share_process_namespace().is_on() {
        let message = "hostPID cannot stand with shareProcessNamespace, which a model in an \
                       image needs too; keep one";
        out.clash(pod.host_pid(), pod.share_process_namespace(), message);
    }
    let shared = [pod.host_network(), pod.host_pid(), pod.host_ipc()];
    for flag in shared
        .into_iter()
        .filter(|flag| flag.is_on() && pod.host_users().is_off())
    {
        out.clash(
            flag,
            pod.host_users(),
            "cannot stand with hostUsers: false; keep one",
        );
    }
}

fn ports<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    let ports = || pod.containers().iter().flat_map(Container::ports);
    if ports().next().is_none() {
        return;
    }
    let is_on_host = pod.host_network().is_on();
    for port in ports().filter(|port| is_on_host && port.host_port().is_set()) {
        if port.host_port().get() != port.container_port().get() {
            out.clash(
                port.host_port(),
                pod.host_network(),
                "with hostNetwork a hostPort must equal its containerPort; remove it",
            );
        }
    }
    let on_node = ports().filter(|port| is_on_host || port.host_port().is_set());
    let number = |port: ContainerPort<'a>| {
        Some(port.host_port())
            .filter(|it| it.is_set())
            .unwrap_or(port.container_port())
    };
    for (later, earlier) in repeats(on_node, |port| {
        Some((number(port).get()?, port.transport()))
    }) {
        out.warn(
            number(later),
            format!(
                "the pod takes the node's port {} twice; use another",
                number(earlier).json()
            ),
        );
    }
    if let Some(agent) = pod
        .containers()
        .named(keys::AGENT_CONTAINER)
        .filter(|it| it.first_port() == Some(keys::AGENT_PORT))
    {
        let others = pod
            .containers()
            .iter()
            .filter(|it| !it.name().matches(agent.name()));
        for port in others
            .flat_map(Container::ports)
            .map(|port| port.container_port())
        {
            if port.get() == Some(keys::AGENT_PORT) {
                out.warn(
                    port,
                    "is the port of the agent, which logs, batches and pulls models; use another",
                );
            }
        }
    }
}

fn profiles<'a>(security: Security<'a>, out: &mut Faults<'_, '_, 'a>) {
    for profile in [security.seccomp_profile(), security.app_armor_profile()] {
        let file = profile.localhost_profile();
        match (profile.r#type() == "Localhost", file.is_set()) {
            (true, false) => out.refuse(file, "is required with the type Localhost; add it"),
            (false, true) => out.clash(
                file,
                profile.r#type(),
                "localhostProfile goes only with the type Localhost; remove it",
            ),
            _ => {}
        }
    }
}

/// Refuses a sysctl that is set twice, or that is in a kernel namespace which the pod shares with
/// its node, since that would change the node.
fn sysctls<'a>(pod: PodSpec<'a>, out: &mut Faults<'_, '_, 'a>) {
    let names = pod
        .security_context()
        .sysctls()
        .iter()
        .map(|sysctl| sysctl.name());
    for name in names.clone() {
        let is_below = |stems: &[&str]| {
            stems
                .iter()
                .any(|stem| name.text().replace('/', ".").starts_with(stem))
        };
        let shared = [
            (pod.host_network(), is_below(&["net."])),
            (
                pod.host_ipc(),
                is_below(&["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."]),
            ),
        ];
        for (flag, _) in shared
            .into_iter()
            .filter(|(flag, is_affected)| flag.is_on() && *is_affected)
        {
            out.clash(
                name,
                flag,
                "a pod that shares the node's network or IPC cannot set its sysctls; remove one",
            );
        }
    }
    for (later, earlier) in repeats(names, |name| name.filled()) {
        out.clash(later, earlier, "is set twice; keep one");
    }
}
