//! The rules of a multi-model runtime.

use crate::{
    config::mesh::Mesh,
    kinds::mesh::runtime::{
        Endpoint, MESH_CONTAINER, RESERVED_MOUNTS, Scaling, is_reserved_volume,
    },
    object::{
        Findings, Rule, keys,
        names::LABEL_LIMIT,
        view::{ServingRuntime, Text},
    },
    rules::{Report, Request, Subject, apply},
    text::quoted,
};
use serde_json::{Value, json};
use std::ops::RangeInclusive;

type ScalingCheck = fn(&ServingRuntime<'_>, &mut Report<'_>);
type Check = fn(&Meshed<'_>, &mut Report<'_>);

/// The rules that upstream's webhook has too, on a runtime's autoscaler annotations.
pub const SCALING: &[Rule<ScalingCheck>] = &[Rule::refusal(
    "mesh-autoscaler",
    "A multi-model runtime's autoscaler annotations cannot be used.",
    mesh_autoscaler,
)];

/// The rules that a runtime must keep for a Deployment to be made of it.
pub const SPEC: &[Rule<Check>] = &[
    Rule::ratcheted(
        "mesh-endpoint",
        "A multi-model runtime's gRPC endpoints are missing, malformed or do not fit each other.",
        mesh_endpoint,
    ),
    Rule::ratcheted(
        "mesh-adapter",
        "The built-in adapter does not exist, or has no container.",
        mesh_adapter,
    ),
    Rule::ratcheted(
        "mesh-reserved",
        "A name, port or field is reserved for ModelMesh.",
        mesh_reserved,
    ),
];

pub const OTHERS: &[Rule<Check>] = &[
    Rule::ratcheted(
        "mesh-name-too-long",
        "A multi-model runtime's name is too long for the label of its pods.",
        mesh_name_too_long,
    ),
    Rule::warning(
        "mesh-affinity",
        "A required node affinity does not bind in ModelMesh.",
        mesh_affinity,
    ),
];

pub struct Meshed<'a> {
    runtime: ServingRuntime<'a>,
    old: Option<&'a Value>,
    mesh: &'a Mesh,
}

impl Subject for ServingRuntime<'_> {
    fn object(&self) -> &Value {
        self.json()
    }
}

impl Subject for Meshed<'_> {
    fn object(&self) -> &Value {
        self.runtime.json()
    }

    /// Returns the stored runtime if it was multi-model. Otherwise returns `None`, since these
    /// rules never applied to the stored runtime.
    fn stored(&self) -> Option<Self> {
        let runtime = ServingRuntime::of(self.old?);
        runtime.spec().multi_model().is_on().then_some(Meshed {
            runtime,
            old: None,
            mesh: self.mesh,
        })
    }
}

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let runtime = ServingRuntime::of(request.object);
    if !runtime.spec().multi_model().is_on() {
        return;
    }
    apply(SCALING, &runtime, out);
    if let Ok(mesh) = request.config.mesh()
        && !runtime.spec().disabled().is_on()
    {
        let meshed = Meshed {
            runtime,
            old: request.old,
            mesh,
        };
        apply(SPEC, &meshed, out);
        apply(OTHERS, &meshed, out);
    }
}

/// Reports what keeps a Deployment from being made of a runtime's spec.
pub fn check_spec(spec: &Value, mesh: &Mesh, out: &mut Findings) {
    let object = json!({"spec": spec});
    apply(
        SPEC,
        &Meshed {
            runtime: ServingRuntime::of(&object),
            old: None,
            mesh,
        },
        out,
    );
}

fn mesh_autoscaler(runtime: &ServingRuntime<'_>, out: &mut Report<'_>) {
    let annotation = |key| runtime.annotations().get(key);
    let is_outside = |key, allowed: RangeInclusive<i32>| {
        annotation(key)
            .get()
            .is_some_and(|text| !text.parse().is_ok_and(|number| allowed.contains(&number)))
    };
    let class = annotation(keys::AUTOSCALER_CLASS);
    if class.get().is_some_and(|class| class != "hpa") {
        out.add(
            class,
            "a multi-model runtime is scaled only by an HPA; set this to hpa, or remove it",
        );
    }
    if is_outside(keys::AUTOSCALER_TARGET, 1..=100) {
        out.add(
            annotation(keys::AUTOSCALER_TARGET),
            "is no utilization; use 1 to 100",
        );
    }
    let Some(Scaling {
        min, max, metric, ..
    }) = Scaling::of(runtime.annotations().json())
    else {
        return;
    };
    if !["cpu", "memory"].contains(&metric) {
        out.add(
            annotation(keys::AUTOSCALER_METRICS),
            "an HPA cannot scale on this; use cpu or memory",
        );
    }
    for key in [keys::MIN_SCALE, keys::MAX_SCALE] {
        if is_outside(key, 1..=i32::MAX) {
            out.add(annotation(key), "is no number of pods; use 1 or more");
        }
    }
    if min > max {
        out.add(
            annotation(keys::MAX_SCALE),
            format!("{max} is below the minimum of {min}; raise it"),
        );
    }
    let replicas = runtime.spec().replicas();
    if replicas.is_set() {
        out.add(
            replicas,
            "is the HPA's to choose; remove it, or the autoscalerClass annotation",
        );
    }
}

fn mesh_endpoint(meshed: &Meshed<'_>, out: &mut Report<'_>) {
    let spec = meshed.runtime.spec();
    let management = spec.grpc_endpoint();
    let data = spec.grpc_data_endpoint();
    for endpoint in [management, data] {
        if endpoint.is_set() && Endpoint::parse(endpoint.json()).is_none() {
            out.add(endpoint, "is no endpoint; write port:NUMBER or unix:PATH");
        }
    }
    let is_adapted = spec.built_in_adapter().is_set();
    match (
        Endpoint::folder(management.json()),
        Endpoint::folder(data.json()),
    ) {
        (Some(_), _) if is_adapted => out.add(
            management,
            "a built-in adapter listens on a port; write port:NUMBER",
        ),
        (Some(one), Some(other)) if one != other => {
            out.add(data, "the sockets share one volume; put them in one folder")
        }
        _ if !is_adapted && management.is_missing() => out.add(
            management,
            "is where the mesh manages models; add it, or builtInAdapter",
        ),
        _ => {}
    }
}

fn mesh_adapter(meshed: &Meshed<'_>, out: &mut Report<'_>) {
    let spec = meshed.runtime.spec();
    let Some(adapter) = spec.built_in_adapter().if_set() else {
        return;
    };
    let server = adapter.server_type();
    let name = quoted(server.text());
    let known = &meshed.mesh.server_types;
    if !known.iter().any(|known| known == server.text()) {
        out.add(
            server,
            format!("{name} has no adapter; use one of {}", known.join(", ")),
        );
    } else if spec.containers().named(server.text()).is_none() {
        out.add(
            server,
            format!("no container is named {name}; give that name to the server"),
        );
    }
}

fn mesh_reserved(meshed: &Meshed<'_>, out: &mut Report<'_>) {
    const RESERVED: &str = "is reserved for ModelMesh; choose another";
    let check_name = |name: Text<'_>, taken: &[&str], out: &mut Report<'_>| {
        if taken.contains(&name.text()) || name.text().starts_with("mm-") {
            out.add(name, RESERVED);
        }
    };
    let spec = meshed.runtime.spec();
    for volume in spec.volumes() {
        if is_reserved_volume(volume.name().text()) {
            out.add(volume.name(), RESERVED);
        }
    }
    for container in spec.containers() {
        check_name(
            container.name(),
            &[MESH_CONTAINER, "puller", "rest-proxy"],
            out,
        );
        for field in [*container.lifecycle(), **container.readiness_probe()] {
            if field.is_set() {
                out.add(field, "is set by ModelMesh; remove it");
            }
        }
        for mount in container.volume_mounts() {
            check_name(mount.name(), &RESERVED_MOUNTS, out);
        }
        for port in container.ports() {
            check_name(port.name(), &["grpc", "http", "prometheus"], out);
            if let Some(8080 | 8085 | 8089 | 8090 | 11881..=11899) = port.container_port().get() {
                out.add(port.container_port(), RESERVED);
            }
        }
    }
}

fn mesh_name_too_long(meshed: &Meshed<'_>, out: &mut Report<'_>) {
    let name = meshed.runtime.metadata().name();
    let most = LABEL_LIMIT.saturating_sub(meshed.mesh.service.len() + 1);
    if name.text().len() > most {
        let message =
            format!("is too long for the label of its pods; use at most {most} characters");
        // No edit can change a name.
        if meshed.old.is_some() {
            out.tolerate(name, message);
        } else {
            out.add(name, message);
        }
    }
}

fn mesh_affinity(meshed: &Meshed<'_>, out: &mut Report<'_>) {
    let affinity = meshed.runtime.spec().affinity().node_affinity();
    if affinity.required().is_set() {
        out.add(
            affinity,
            "does not bind, since ModelMesh adds an alternative term for the architecture; use \
             nodeSelector",
        );
    }
}
