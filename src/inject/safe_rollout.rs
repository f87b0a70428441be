//! Makes a pod take traffic only once its model has loaded, and drain before it ends.
//!
//! The pod is changed and not its template, so that switching safe roll-outs on restarts nothing.

use super::{context::Context, servers};
use crate::{
    facts::{Fact, runtime_choice::Wanted},
    json::Json,
    object::{
        FieldPath, Kind, keys, names, naming,
        options::{Options, SAFE_ROLLOUT},
        service::{self, Component},
        view::{Container, PodSpec},
    },
};
use serde_json::{Value, json};
use std::{cell::LazyCell, sync::Arc};

/// The longest pause before a container stops, in which kube-proxy and the gateways learn that the
/// pod is ending.
const LONGEST_PAUSE_SECONDS: i64 = 10;
const DEFAULT_GRACE_SECONDS: i64 = 30;
/// The first minor version of Kubernetes in which the `sleep` action is on by default.
const OLDEST_MINOR: u32 = 30;

pub fn add(spec: &mut Value, cx: &Context<'_>) {
    let workload = names::workload_of_app(cx.label(keys::APP));
    if !cx.label(keys::KNATIVE_REVISION).is_empty() {
        return;
    }
    let Some(workload) = workload else {
        return;
    };
    let service = LazyCell::new(|| {
        let name = cx.label(keys::SERVICE);
        cx.facts.object(Kind::InferenceService, cx.namespace, name)
    });
    let written = || written(&service, workload);
    if !is_wanted(written, cx) {
        return;
    }
    let server = PodSpec::of(spec).containers().named(keys::MODEL_CONTAINER);
    let port = server.and_then(port_to_ask);
    // The probe of a multi-model server would fail for any one of its models.
    if let Some(port) = port
        && cx.annotation(keys::AGENT).is_none()
        && !written().is_some_and(|it| has_written_probe(it, cx))
        && let Some(server) = spec.named_mut("containers", keys::MODEL_CONTAINER)
    {
        server.set("readinessProbe", probe(port));
    }
    if cx.facts.catalog().kubernetes_minor >= Some(OLDEST_MINOR) {
        pause(spec);
    }
}

/// A service, and its component that the pod belongs to.
type Written<'a> = (&'a Value, Component<'a>);

fn written<'a>(service: &'a Fact<Arc<Value>>, workload: &str) -> Option<Written<'a>> {
    let service: &Value = service.known()?;
    let mut all = service::components(service).chain(service::canaries(service));
    let is_its = |component: &Component<'_>| {
        let name = component.workload_name(service.name());
        name == naming::usual(workload) || names::worker(&name) == workload
    };
    Some((service, all.find(is_its)?))
}

fn is_wanted<'a>(written: impl Fn() -> Option<Written<'a>>, cx: &Context<'_>) -> bool {
    let key = SAFE_ROLLOUT.key;
    let is_kept_from_pods = cx.config.inference_service.get().is_ok_and(|config| {
        let mut kept = config.service_annotation_disallowed_list.iter();
        kept.any(|kept| kept == key)
    });
    let of_service = || {
        let (service, component) = written()?;
        let options = Options::of_component(service, component);
        options.get(&SAFE_ROLLOUT).ok()?
    };
    let own = match cx.annotation(key) {
        Some(text) => SAFE_ROLLOUT.read(text).ok(),
        None if is_kept_from_pods => of_service(),
        None => None,
    };
    own.or_else(|| cx.config.usher.get().ok()?.safe_rollouts) == Some(true)
}

/// Returns the port for an HTTP readiness probe, but only if the server has the default TCP probe,
/// and that probe is on the server's HTTP port. A working pod passes the TCP probe, so the server
/// is sure to listen on that port.
fn port_to_ask(server: Container<'_>) -> Option<i64> {
    let port = servers::ready_port(server)?;
    let default = json!({
        "tcpSocket": {"port": port},
        "failureThreshold": 3,
        "periodSeconds": 10,
        "successThreshold": 1,
        "timeoutSeconds": 1,
    });
    let mut fields = server.readiness_probe().json().entries();
    let is_default = fields.all(|(key, value)| default[key] == *value);
    (is_default && server.first_port().unwrap_or(keys::HTTP_PORT) == port).then_some(port)
}

/// Whether the service or its runtime gives the server a readiness probe. In the pod, the default
/// probe cannot be told from an equal one that somebody wrote.
fn has_written_probe((service, component): Written<'_>, cx: &Context<'_>) -> bool {
    let inherited = component.canary.map(|_| service::predictor(service));
    inherited.into_iter().chain([component]).any(|component| {
        let model = component.view().model().if_set();
        let runtime = model.and_then(|model| {
            let wanted = Wanted {
                namespace: cx.namespace,
                model: model.json(),
                at: &FieldPath::new("spec"),
                multi_node: component.view().worker_spec().is_set(),
                on_namespaced: false,
            };
            cx.facts.catalog().select_runtime(&wanted).ok()
        });
        let of_runtime = runtime.and_then(|it| it.view().containers().named(keys::MODEL_CONTAINER));
        let own = Container::of(component.main_container());
        own.readiness_probe().is_set() || of_runtime.is_some_and(|it| it.readiness_probe().is_set())
    })
}

fn probe(port: i64) -> Value {
    json!({
        "httpGet": {"path": servers::READY_PATH, "port": port, "scheme": "HTTP"},
        "periodSeconds": 2,
        "timeoutSeconds": 5,
        // MLServer says that it is ready for a moment after a load has failed, on its way out.
        "successThreshold": 3,
        // A server that is busy may not answer for minutes. One that ends is unready at once.
        "failureThreshold": 300,
    })
}

/// Adds a `preStop` sleep to every container that has no such hook, since a request may pass
/// through any of them.
fn pause(spec: &mut Value) {
    let grace = PodSpec::of(spec).termination_grace_period_seconds().get();
    // The rest of the grace period is for the requests under way.
    let seconds = (grace.unwrap_or(DEFAULT_GRACE_SECONDS) / 3).min(LONGEST_PAUSE_SECONDS);
    for container in spec.each("containers") {
        if seconds > 0 && Container::of(container).lifecycle().pre_stop().is_missing() {
            let lifecycle = container.at("lifecycle");
            lifecycle.set("preStop", json!({"sleep": {"seconds": seconds}}));
        }
    }
}

#[cfg(test)]
mod tests;
