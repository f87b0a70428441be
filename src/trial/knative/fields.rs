//! Which fields of a pod Knative accepts, which need a feature flag, and which it drops.

use super::settings::{Feature, Settings};
use crate::{
    json::Json,
    object::{
        keys,
        view::{Container, Node, Probe, View},
    },
    trial::{faults::Faults, pod_security::Defaults},
};
use serde_json::Value;

#[derive(Clone, Copy)]
pub enum Fate {
    Taken,
    /// Knative accepts the field. The fields inside it are looked up under the given `FieldPlace`.
    Within(FieldPlace),
    Flagged(Feature),
    /// Knative's schema does not have the field.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldPlace {
    Pod,
    PodSecurity,
    Container,
    Security,
    Capabilities,
    Port,
    Probe,
    Mount,
    Resources,
    Variable,
    VariableSource,
    Volume,
    Projected,
    Projection,
}

impl FieldPlace {
    /// Whether this part of a pod must have one of several sources, as a volume must, and so is
    /// incomplete if Knative drops that source.
    fn is_a_choice(self) -> bool {
        matches!(
            self,
            FieldPlace::Volume | FieldPlace::Projection | FieldPlace::VariableSource
        )
    }
}

const INIT_CONTAINERS: Feature = Feature::strict("kubernetes.podspec-init-containers");
const POD_SECURITY: Feature = Feature::new("kubernetes.podspec-securitycontext");
const CAPABILITIES: Feature = Feature::strict("kubernetes.containerspec-addcapabilities");

fn in_pod(key: &str) -> Fate {
    let flag = match key {
        "automountServiceAccountToken"
        | "enableServiceLinks"
        | "imagePullSecrets"
        | "serviceAccountName" => return Fate::Taken,
        "containers" => return Fate::Within(FieldPlace::Container),
        "volumes" => return Fate::Within(FieldPlace::Volume),
        "initContainers" => return Fate::Flagged(INIT_CONTAINERS),
        "securityContext" => return Fate::Flagged(POD_SECURITY),
        "affinity" => "kubernetes.podspec-affinity",
        "dnsConfig" => "kubernetes.podspec-dnsconfig",
        "dnsPolicy" => "kubernetes.podspec-dnspolicy",
        "hostAliases" => "kubernetes.podspec-hostaliases",
        "hostIPC" => "kubernetes.podspec-hostipc",
        "hostNetwork" => "kubernetes.podspec-hostnetwork",
        "hostPID" => "kubernetes.podspec-hostpid",
        "nodeSelector" => "kubernetes.podspec-nodeselector",
        "priorityClassName" => "kubernetes.podspec-priorityclassname",
        "runtimeClassName" => "kubernetes.podspec-runtimeclassname",
        "schedulerName" => "kubernetes.podspec-schedulername",
        "shareProcessNamespace" => "kubernetes.podspec-shareprocessnamespace",
        "tolerations" => "kubernetes.podspec-tolerations",
        "topologySpreadConstraints" => "kubernetes.podspec-topologyspreadconstraints",
        _ => return Fate::Unknown,
    };
    Fate::Flagged(Feature::new(flag))
}

fn in_container(key: &str) -> Fate {
    Fate::Within(match key {
        "args"
        | "command"
        | "envFrom"
        | "image"
        | "imagePullPolicy"
        | "name"
        | "terminationMessagePath"
        | "terminationMessagePolicy"
        | "workingDir" => return Fate::Taken,
        "env" => FieldPlace::Variable,
        "livenessProbe" | "readinessProbe" | "startupProbe" => FieldPlace::Probe,
        "ports" => FieldPlace::Port,
        "resources" => FieldPlace::Resources,
        "securityContext" => FieldPlace::Security,
        "volumeMounts" => FieldPlace::Mount,
        _ => return Fate::Unknown,
    })
}

fn in_volume(key: &str) -> Fate {
    Fate::Flagged(Feature::strict(match key {
        "name" | "configMap" | "secret" => return Fate::Taken,
        "projected" => return Fate::Within(FieldPlace::Projected),
        "emptyDir" => {
            return Fate::Flagged(Feature::shipped_on("kubernetes.podspec-volumes-emptydir"));
        }
        "csi" => "kubernetes.podspec-volumes-csi",
        // Only Knative releases after 1.21 have this flag.
        "ephemeral" => "kubernetes.podspec-volumes-ephemeral",
        "hostPath" => "kubernetes.podspec-volumes-hostpath",
        "image" => "kubernetes.podspec-volumes-image",
        "persistentVolumeClaim" => "kubernetes.podspec-persistent-volume-claim",
        _ => return Fate::Unknown,
    }))
}

pub fn fate(place: FieldPlace, key: &str) -> Fate {
    match (place, key) {
        (FieldPlace::Pod, _) => in_pod(key),
        (FieldPlace::Container, _) => in_container(key),
        (FieldPlace::Volume, _) => in_volume(key),
        (FieldPlace::Capabilities, "add") => Fate::Flagged(CAPABILITIES),
        (FieldPlace::Mount, "mountPropagation") => Fate::Flagged(Feature::strict(
            "kubernetes.podspec-volumes-mount-propagation",
        )),
        (FieldPlace::VariableSource, "fieldRef" | "resourceFieldRef") => {
            Fate::Flagged(Feature::new("kubernetes.podspec-fieldref"))
        }
        (FieldPlace::Projected, "sources") => Fate::Within(FieldPlace::Projection),
        (FieldPlace::Security, "capabilities") => Fate::Within(FieldPlace::Capabilities),
        (FieldPlace::Variable, "valueFrom") => Fate::Within(FieldPlace::VariableSource),
        (FieldPlace::Probe, "terminationGracePeriodSeconds") => Fate::Unknown,
        (
            FieldPlace::Capabilities
            | FieldPlace::Probe
            | FieldPlace::Projected
            | FieldPlace::Variable,
            _,
        )
        | (FieldPlace::Mount, "mountPath" | "name" | "readOnly" | "subPath")
        | (FieldPlace::PodSecurity, "fsGroup" | "supplementalGroups")
        | (
            FieldPlace::PodSecurity | FieldPlace::Security,
            "runAsGroup" | "runAsNonRoot" | "runAsUser" | "seccompProfile",
        )
        | (FieldPlace::Port, "containerPort" | "name" | "protocol")
        | (
            FieldPlace::Projection,
            "configMap" | "downwardAPI" | "secret" | "serviceAccountToken",
        )
        | (FieldPlace::Resources, "limits" | "requests")
        | (
            FieldPlace::Security,
            "allowPrivilegeEscalation" | "privileged" | "readOnlyRootFilesystem",
        )
        | (FieldPlace::VariableSource, "configMapKeyRef" | "secretKeyRef") => Fate::Taken,
        _ => Fate::Unknown,
    }
}

/// What becomes of a field that Knative's schema does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    Dropped,
    /// Knative's webhook refuses the pod, because the CRD keeps the field, or because what is left
    /// without the field is incomplete.
    Refused,
}

/// Calls `found` for each field that Knative does not simply take.
fn walk<'a>(
    holder: Node<'a>,
    place: FieldPlace,
    loss: Loss,
    found: &mut dyn FnMut(Node<'a>, Result<Feature, Loss>),
) {
    let is_whole = place.is_a_choice();
    for (key, field) in holder.fields() {
        let inner = match fate(place, key) {
            Fate::Taken => None,
            Fate::Within(inner) => Some((inner, loss)),
            Fate::Unknown => {
                found(field, Err(if is_whole { Loss::Refused } else { loss }));
                None
            }
            Fate::Flagged(feature) => {
                found(field, Ok(feature));
                match (place, key) {
                    (FieldPlace::Pod, "initContainers") => {
                        Some((FieldPlace::Container, Loss::Refused))
                    }
                    (FieldPlace::Pod, "securityContext") => {
                        Some((FieldPlace::PodSecurity, Loss::Refused))
                    }
                    _ => None,
                }
            }
        };
        if let Some((inner, loss)) = inner {
            field.each().for_each(|item| walk(item, inner, loss, found));
        }
    }
}

pub fn flags(settings: Settings<'_>, out: &mut Faults<'_, '_, '_>) {
    walk(
        out.set.workload.pod().node(),
        FieldPlace::Pod,
        Loss::Dropped,
        &mut |field, fate| {
            if let Ok(feature) = fate
                && settings.is_off(feature)
                && !is_free(feature, field, settings)
            {
                out.warn(field, feature.advice());
            }
        },
    );
}

/// Whether the field needs no feature flag, because Knative's secure defaults would set it anyway.
fn is_free(feature: Feature, field: Node<'_>, settings: Settings<'_>) -> bool {
    let is_usual = match feature.key {
        key if key == CAPABILITIES.key => {
            field.each().all(|name| name.json() == "NET_BIND_SERVICE")
        }
        key if key == POD_SECURITY.key => field.fields().all(|(key, _)| key == "seccompProfile"),
        _ => false,
    };
    is_usual && settings.security_defaults() != Defaults::Nobody
}

pub fn losses(wanted: Loss, out: &mut Faults<'_, '_, '_>) {
    let message = match wanted {
        Loss::Dropped => {
            "has no effect in Knative mode, where it is dropped; remove it, or use Standard mode"
        }
        Loss::Refused => "Knative refuses this; remove it, or use Standard mode",
    };
    walk(
        out.set.workload.pod().node(),
        FieldPlace::Pod,
        Loss::Dropped,
        &mut |field, fate| {
            // A later Knative release may take the field, so this only warns.
            if fate.err() == Some(wanted) {
                out.warn(field, message);
            }
        },
    );
}

/// Turns a revision's pod into the pod that Knative would put in its Deployment, but without the
/// `queue-proxy` container.
pub fn as_deployed(pod: &mut Value) {
    prune(pod, FieldPlace::Pod);
    for list in ["containers", "initContainers"] {
        let is_alone = pod[list].items().len() == 1;
        for (index, container) in pod.each(list).iter_mut().enumerate() {
            container.set_default("name", format!("{}-{index}", list.to_lowercase()));
            let view = Container::of(container);
            let serves = list == "containers" && (is_alone || view.ports().is_set());
            let port = view
                .first_port()
                .filter(|port| *port != 0)
                .unwrap_or(keys::HTTP_PORT);
            // Knative's queue-proxy runs the readiness probe, unless it is an `exec` probe.
            if view.readiness_probe().exec().is_missing() {
                container.unset("readinessProbe");
            }
            if serves {
                serve_at(container, port);
            }
        }
    }
}

fn serve_at(container: &mut Value, port: i64) {
    if let Some(first) = container.each("ports").first_mut() {
        first.set("containerPort", port);
    }
    if let Some(probe) = container.get_mut("livenessProbe") {
        let handler = if Probe::of(probe).http_get().is_set() {
            "httpGet"
        } else {
            "tcpSocket"
        };
        probe
            .get_mut(handler)
            .into_iter()
            .for_each(|it| it.set("port", port));
    }
}

fn prune(holder: &mut Value, place: FieldPlace) {
    match holder {
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, place)),
        Value::Object(fields) => fields.retain(|key, field| match fate(place, key) {
            Fate::Unknown => place.is_a_choice(),
            Fate::Within(inner) => {
                prune(field, inner);
                true
            }
            Fate::Taken | Fate::Flagged(_) => true,
        }),
        _ => {}
    }
}
