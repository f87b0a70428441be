//! Warnings for an InferenceService: what may come right later, and settings that do nothing.

use crate::{
    config::{OciMode, builtin},
    inject::storage::claim_of,
    json::Json,
    kinds::service::{pods::resolve, routes::hosts::shared_host},
    object::{
        FieldPath, Findings, Kind, Mode, Obstacle, Scaler,
        container::ContainerJson,
        keys, names, outline, reasons,
        service::{self, Component, Role},
        uri::scheme,
    },
    plan::Verdict,
    rules::{Request, common},
    text::quoted,
    workload::{Workload, public_host},
};
use serde_json::Value;
use std::collections::HashSet;

pub fn service(request: Request<'_>, mode: Mode, out: &mut Findings) {
    let object = request.object;
    common::doubt_knative(mode, request, out);
    common::near_misses(request, out);
    if mode == Mode::ModelMesh {
        return;
    }
    if request
        .facts
        .catalog()
        .control_plane_namespaces
        .contains(object.namespace())
    {
        let message = "has a control-plane label, so the pod hook skips it and models get no \
                       storage; use another namespace";
        out.warn(FieldPath::new("metadata.namespace"), message);
    }
    if let Some(old) = request
        .old
        .filter(|old| old["spec"] != object["spec"] && Verdict::ready(&old["status"]).is_true())
        && [old, object]
            .iter()
            .all(|version| version.annotation(keys::DISABLE_AUTO_UPDATE) == Some("true"))
    {
        out.warn(
            FieldPath::annotation(keys::DISABLE_AUTO_UPDATE),
            "holds back this edit while the service is ready; remove it to roll the edit out",
        );
    }
    for component in service::components(object).chain(service::canaries(object)) {
        idle_settings(component, object, mode, out);
        storage(component, request, out);
    }
    if mode == Mode::Standard {
        routing(request, out);
    } else if object.annotation(keys::AUTOSCALER_CLASS).is_some()
        && object["spec"]["predictor"]["workerSpec"].is_null()
    {
        out.warn(
            FieldPath::annotation(keys::AUTOSCALER_CLASS),
            format!("has no effect in Knative mode; use {}", keys::KNATIVE_CLASS),
        );
    }
    // Rendering what is refused anyway would only say the same in other words.
    if !out.refuses() {
        rendering(request, mode, out);
    }
}

fn report(obstacle: &Obstacle, out: &mut Findings) {
    if obstacle.reason != reasons::CLUSTER_UNREADABLE {
        out.warn(obstacle.path.clone(), &obstacle.message);
    }
}

/// Tries what the controller will do.
fn rendering(request: Request<'_>, mode: Mode, out: &mut Findings) {
    let resolved = resolve(request.object, mode, request.context());
    if let Some(excess) = resolved
        .obstacle
        .as_ref()
        .filter(|obstacle| obstacle.reason == reasons::TOO_LARGE)
    {
        // A stored object that is over the limit may be shrunk in steps.
        let before = request.old.and_then(|old| {
            outline::obstacle(old).or_else(|| resolve(old, mode, request.context()).obstacle)
        });
        if before.is_none_or(|obstacle| obstacle.reason != reasons::TOO_LARGE) {
            return out.deny(excess.path.clone(), &excess.message);
        }
    }
    let canaries = resolved
        .canaries
        .iter()
        .filter_map(|canary| canary.as_ref().err());
    resolved
        .obstacle
        .iter()
        .chain(canaries)
        .for_each(|obstacle| report(obstacle, out));
    for (role, workload) in &resolved.components {
        let at = || FieldPath::new("spec").field(role.as_str());
        pod(workload, at, out);
        for kind in workload
            .optional_kinds()
            .filter(|kind| mode == Mode::Standard && request.facts.catalog().lacks(*kind))
        {
            out.warn(
                at(),
                format!(
                    "needs the kind {kind}, which this cluster does not serve; install {}",
                    kind.provider()
                ),
            );
        }
    }
    out.append(resolved.oddities);
}

/// Mistakes for which the API server would refuse the Deployment or the Service.
fn pod(workload: &Workload, at: impl Fn() -> FieldPath, out: &mut Findings) {
    let containers = || {
        workload.pod["containers"]
            .items()
            .iter()
            .chain(workload.pod["initContainers"].items())
    };
    let volumes: HashSet<&str> = workload.pod["volumes"]
        .items()
        .iter()
        .map(|volume| volume["name"].text())
        .collect();
    for (index, container) in containers().enumerate().take(100) {
        let name = || quoted(container["name"].text());
        if container["image"].is_null() {
            out.warn(
                at(),
                format!(
                    "the container {} has no image, so no pod can be made; add one",
                    name()
                ),
            );
        }
        if container["name"].is_set()
            && containers()
                .take(index)
                .any(|earlier| earlier["name"] == container["name"])
        {
            out.warn(
                at(),
                format!(
                    "two containers are named {}, counting the runtime's, so no pod can be made; \
                     rename one",
                    name()
                ),
            );
        }
        if let Some(fault) = unfit(container) {
            out.warn(at(), format!("the container {} {fault}", name()));
        }
        let mut mounted = container["volumeMounts"]
            .items()
            .iter()
            .map(|mount| mount["name"].text());
        // The pod hook adds volumes of its own, but only after the template has been checked.
        if let Some(volume) = mounted.find(|volume| !volumes.contains(volume)) {
            out.warn(
                at(),
                format!(
                    "the container {} mounts {}, which is not among the volumes; add it",
                    name(),
                    quoted(volume)
                ),
            );
        }
    }
}

fn unfit(container: &Value) -> Option<String> {
    let is_native = |name: &str| {
        ["cpu", "memory", "ephemeral-storage"].contains(&name)
            || name.starts_with("hugepages-")
            || name.contains('/')
    };
    let mut resources = container["resources"]
        .entries()
        .flat_map(|(_, amounts)| amounts.entries());
    let mut ports = container["ports"]
        .items()
        .iter()
        .filter_map(|port| port["containerPort"].as_i64());
    let policy = container["imagePullPolicy"]
        .filled()
        .filter(|policy| !["Always", "IfNotPresent", "Never"].contains(policy));
    let resource = resources
        .find(|(name, _)| !is_native(name))
        .map(|(name, _)| {
            format!(
                "asks for the resource {}, so no pod can be made; give its full name, such as \
                 nvidia.com/gpu",
                quoted(name)
            )
        });
    let port = || {
        ports
            .find(|port| !(1..=65_535).contains(port))
            .map(|port| format!("has the port {port}, so no pod can be made; use 1 to 65535"))
    };
    resource.or_else(port).or(policy.map(|policy| {
        format!(
            "has the imagePullPolicy {}, so no pod can be made; use Always, IfNotPresent or Never",
            quoted(policy)
        )
    }))
}

fn idle_settings(component: Component<'_>, object: &Value, mode: Mode, out: &mut Findings) {
    let spec = component.spec;
    if mode == Mode::Knative {
        idle(
            component,
            &["autoScaling"],
            "has no effect in Knative mode; use scaleMetric and scaleTarget, or Standard mode",
            out,
        );
        return idle(
            component,
            &["workerSpec"],
            "starts no workers in Knative mode; use Standard mode",
            out,
        );
    }
    idle(
        component,
        &["canaryTrafficPercent"],
        "has no effect in Standard mode; use spec.canary",
        out,
    );
    if component.role == Role::Predictor {
        idle(
            component,
            &["containerConcurrency"],
            "has no effect on a predictor in Standard mode; remove it",
            out,
        );
    }
    let own = &spec["annotations"];
    let scaler = Scaler::of(if own[keys::AUTOSCALER_CLASS].is_set() {
        own
    } else {
        &object["metadata"]["annotations"]
    });
    if let Some(scaler) = scaler.ok().filter(|_| component.canary.is_none()) {
        idle_for_scaler(component, scaler, out);
    }
}

fn idle(component: Component<'_>, keys: &[&str], why: &str, out: &mut Findings) {
    for key in keys.iter().filter(|key| component.spec[**key].is_set()) {
        out.warn(component.path().field(key), why);
    }
}

fn idle_for_scaler(component: Component<'_>, scaler: Scaler, out: &mut Findings) {
    let spec = component.spec;
    let mut idle = |keys: &[&str], why: &str| idle(component, keys, why, out);
    let metrics = spec["autoScaling"]["metrics"].items();
    match scaler {
        Scaler::Hpa => {
            if spec["minReplicas"] == 0 {
                idle(
                    &["minReplicas"],
                    "an HPA keeps at least 1 replica; to scale to zero use the keda autoscaler \
                     class or Knative mode",
                );
            }
            if ["concurrency", "rps"].contains(&spec["scaleMetric"].text()) {
                idle(
                    &["scaleMetric"],
                    "an HPA cannot read it and scales on cpu instead; use cpu or memory",
                );
            }
            if metrics.iter().any(|metric| metric["type"] != "Resource") {
                idle(
                    &["autoScaling"],
                    "an HPA reads only Resource metrics; use the keda autoscaler class for the \
                     others",
                );
            }
            if spec["autoScaling"].is_set() {
                idle(
                    &["scaleMetric", "scaleTarget"],
                    "has no effect beside autoScaling; list the metric there",
                );
            }
        }
        Scaler::Keda if metrics.is_empty() => idle(
            &["maxReplicas"],
            "KEDA has nothing to scale on; add autoScaling.metrics",
        ),
        Scaler::None | Scaler::External => {
            idle(
                &["scaleMetric", "scaleTarget", "autoScaling"],
                "has no effect with this autoscaler class; remove it, or use hpa or keda",
            );
        }
        _ => {}
    }
}

fn storage(component: Component<'_>, request: Request<'_>, out: &mut Findings) {
    let catalog = request.facts.catalog();
    for (index, entry) in component.spec["storageUris"].items().iter().enumerate() {
        let uri = entry["uri"].text();
        let at = component
            .path()
            .field("storageUris")
            .index(index)
            .field("uri");
        if claim_of(uri).is_some_and(|(_, below)| !below.is_empty()) {
            out.warn(
                at.clone(),
                "the folder after the claim's name is ignored here and the whole claim is \
                 mounted; use storageUri for a folder",
            );
        }
        catalog
            .can_load(uri)
            .err()
            .into_iter()
            .for_each(|obstacle| report(&obstacle.at(at.clone()), out));
    }
    if let Some((place, _)) = component
        .containers()
        .find(|(_, container)| component.canary.is_some() && container.env("PYTHONPATH").is_some())
    {
        out.warn(
            component.path_to(place).field("env"),
            "PYTHONPATH is refused in a stable predictor, so this canary cannot be promoted; \
             remove it",
        );
    }
    let Some(uri) = component.storage_uri() else {
        return;
    };
    if let Some(name) = component.spec["storageContainerName"].filled()
        && let Err(obstacle) = catalog.storage_container(uri, Some(name))
    {
        report(
            &obstacle.at(component.path().field("storageContainerName")),
            out,
        );
    }
    if let (Some(scheme @ ("oci" | "oci+native")), Ok(config)) =
        (scheme(uri), request.config.storage.get())
    {
        let native = scheme == "oci+native" || config.oci_mode == Some(OciMode::Native);
        if config.oci_mode.is_none() {
            out.warn(
                component.storage_uri_path(),
                "models in images are switched off; ask the cluster's administrator to set \
                 enableModelcar",
            );
        } else if native && catalog.kubernetes_minor.is_some_and(|minor| minor < 33) {
            out.warn(
                component.storage_uri_path(),
                "an image volume needs Kubernetes 1.33 or later; use a modelcar",
            );
        }
    }
}

fn routing(request: Request<'_>, out: &mut Findings) {
    let object = request.object;
    let metadata = &request.object["metadata"];
    let config = match request.config.ingress.get() {
        Ok(config) => config,
        Err(obstacle) => return report(&obstacle, out),
    };
    let routed = !config.disable_ingress_creation
        && object.label(keys::VISIBILITY) != Some(keys::CLUSTER_LOCAL);
    if let Some(message) = shared_host(object, request.context()) {
        out.warn(FieldPath::new("metadata.name"), message);
    }
    if routed && config.enable_gateway_api && request.facts.catalog().lacks(Kind::HttpRoute) {
        out.warn(
            FieldPath::new("spec"),
            "the config asks for HTTPRoutes, which this cluster does not serve; install the \
             Gateway API",
        );
    }
    for (index, _) in object["spec"]["canary"]
        .items()
        .iter()
        .enumerate()
        .filter(|(_, canary)| canary["trafficPercent"] != 0)
    {
        if !(routed && config.enable_gateway_api) {
            let at = FieldPath::new("spec.canary")
                .index(index)
                .field("trafficPercent");
            out.warn(
                at,
                "only a Gateway API route can carry a share, so this canary gets no traffic; \
                 call its own Service, or enable the Gateway API",
            );
        }
    }
    if config.domain_template != builtin::DOMAIN_TEMPLATE {
        match public_host(
            object.name(),
            object.namespace(),
            &metadata["labels"],
            &metadata["annotations"],
            config,
        ) {
            Ok(host) if names::is_host(&host) => {}
            Ok(host) => out.warn(
                FieldPath::new("metadata"),
                format!(
                    "the config's domainTemplate gives {}, which is no host name; add the labels \
                     or annotations that it uses",
                    quoted(&host)
                ),
            ),
            Err(obstacle) => report(&obstacle, out),
        }
    }
}
