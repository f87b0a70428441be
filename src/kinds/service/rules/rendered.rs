//! The rules that try what the controller will do, and look at the result.

use super::routing::API_MISSING;
use crate::{
    kinds::service::pods::{Resolved, resolve},
    object::{
        Findings, Mode, Rule, outline, reasons,
        view::{Container, InferenceService, Node},
    },
    rules::{Report, Request, Subject, apply, general::TOO_LARGE},
    text::quoted,
    workload::Workload,
};
use serde_json::Value;
use std::collections::HashSet;

type Check = fn(&Rendered<'_>, &mut Report<'_>);

pub const RULES: &[Rule<Check>] = &[
    TOO_LARGE.checked_by(too_large),
    Rule::warning(
        "cannot-render",
        "The service cannot be rendered with today's runtimes and config.",
        cannot_render,
    ),
    Rule::warning(
        "invalid-container",
        "The API server would refuse a pod for one of its containers.",
        invalid_container,
    ),
    API_MISSING.checked_by(api_missing),
];

/// Each is compared with all those before it.
const MOST_CONTAINERS: usize = 100;

pub struct Rendered<'a> {
    request: Request<'a>,
    mode: Mode,
    resolved: Resolved,
}

impl<'a> Rendered<'a> {
    fn new(request: Request<'a>, mode: Mode) -> Rendered<'a> {
        Rendered {
            request,
            mode,
            resolved: resolve(request.object, mode, request.context()),
        }
    }

    /// Each with the place of its component.
    fn workloads(&self) -> impl Iterator<Item = (Node<'a>, &Workload)> {
        let spec = InferenceService::of(self.request.object).spec();
        self.resolved
            .components
            .iter()
            .map(move |(role, workload)| (spec.field(role.as_str()), workload))
    }
}

impl Subject for Rendered<'_> {
    fn object(&self) -> &Value {
        self.request.object
    }

    fn stored(&self) -> Option<Self> {
        let mut stored = Rendered::new(self.request.stored()?, self.mode);
        stored.resolved.obstacle =
            outline::obstacle(stored.request.object).or(stored.resolved.obstacle);
        Some(stored)
    }
}

pub fn validate(request: Request<'_>, mode: Mode, out: &mut Findings) {
    let rendered = Rendered::new(request, mode);
    apply(RULES, &rendered, out);
    if !out.refuses() {
        out.append(rendered.resolved.oddities);
    }
}

/// A stored object that is over the limit may be shrunk in steps.
fn too_large(rendered: &Rendered<'_>, out: &mut Report<'_>) {
    if let Some(obstacle) = &rendered.resolved.obstacle
        && obstacle.reason == reasons::TOO_LARGE
    {
        out.add_as((), obstacle.path.clone(), &obstacle.message);
    }
}

fn cannot_render(rendered: &Rendered<'_>, out: &mut Report<'_>) {
    let own = rendered
        .resolved
        .obstacle
        .iter()
        .filter(|obstacle| obstacle.reason != reasons::TOO_LARGE);
    let of_canaries = rendered
        .resolved
        .canaries
        .iter()
        .filter_map(|canary| canary.as_ref().err());
    for obstacle in own.chain(of_canaries) {
        out.obstacle(obstacle);
    }
}

fn api_missing(rendered: &Rendered<'_>, out: &mut Report<'_>) {
    if rendered.mode != Mode::Standard {
        return;
    }
    let catalog = rendered.request.facts.catalog();
    for (component, workload) in rendered.workloads() {
        for kind in workload
            .optional_kinds()
            .filter(|kind| catalog.lacks(*kind))
        {
            out.add(
                component,
                format!(
                    "needs the kind {kind}, which this cluster does not serve; install {}",
                    kind.provider()
                ),
            );
        }
    }
}

fn invalid_container(rendered: &Rendered<'_>, out: &mut Report<'_>) {
    for (component, workload) in rendered.workloads() {
        let pod = workload.pod();
        let containers = || pod.containers().iter().chain(pod.init_containers());
        let volumes: HashSet<&str> = pod
            .volumes()
            .iter()
            .map(|volume| volume.name().text())
            .collect();
        for (index, container) in containers().enumerate().take(MOST_CONTAINERS) {
            let name = || quoted(container.name().text());
            if container.image().is_missing() {
                out.add(
                    component,
                    format!(
                        "the container {} has no image, so no pod can be made; add one",
                        name()
                    ),
                );
            }
            if containers()
                .take(index)
                .any(|earlier| earlier.name().matches(container.name()))
            {
                out.add(
                    component,
                    format!(
                        "two containers are named {}, counting the runtime's, so no pod can be \
                         made; rename one",
                        name()
                    ),
                );
            }
            let faults = [
                invalid_field(container),
                missing_volume(container, &volumes),
            ];
            for fault in faults.into_iter().flatten() {
                out.add(component, format!("the container {} {fault}", name()));
            }
        }
    }
}

fn invalid_field(container: Container<'_>) -> Option<String> {
    let is_native = |name: &str| {
        ["cpu", "memory", "ephemeral-storage"].contains(&name)
            || name.starts_with("hugepages-")
            || name.contains('/')
    };
    let resources = container.resources();
    let mut names = resources.limits().keys().chain(resources.requests().keys());
    if let Some(name) = names.find(|name| !is_native(name)) {
        return Some(format!(
            "asks for the resource {}, so no pod can be made; give its full name, such as \
             nvidia.com/gpu",
            quoted(name)
        ));
    }
    let mut ports = container
        .ports()
        .iter()
        .filter_map(|port| port.container_port().get());
    if let Some(port) = ports.find(|port| !(1..=65_535).contains(port)) {
        return Some(format!(
            "has the port {port}, so no pod can be made; use 1 to 65535"
        ));
    }
    let policy = container
        .image_pull_policy()
        .filled()
        .filter(|policy| !["Always", "IfNotPresent", "Never"].contains(policy))?;
    Some(format!(
        "has the imagePullPolicy {}, so no pod can be made; use Always, IfNotPresent or Never",
        quoted(policy)
    ))
}

/// The pod hook adds volumes of its own, but only after the template has been checked.
fn missing_volume(container: Container<'_>, volumes: &HashSet<&str>) -> Option<String> {
    let mut mounted = container
        .volume_mounts()
        .iter()
        .map(|mount| mount.name().text());
    let volume = mounted.find(|volume| !volumes.contains(volume))?;
    Some(format!(
        "mounts {}, which is not among the volumes; add it",
        quoted(volume)
    ))
}
