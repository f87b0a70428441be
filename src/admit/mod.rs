//! Admission: the defaults and rules of each kind. The hooks and `usher check` both come through
//! here.

pub mod hooks;

pub use crate::rules::Request;
use crate::{
    inject,
    json::Json,
    kinds::{graph, mesh, runtime, service, trained_model},
    object::{FieldPath, Finding, Findings, Kind, Obstacle, Severity},
};
use serde_json::Value;

/// The object with its defaults, or for a pod with what is injected. If the findings refuse, it is
/// to be ignored.
pub fn mutate(request: Request<'_>) -> (Value, Findings) {
    let mut object = request.object.clone();
    let mut out = Findings::default();
    let outcome = match (request.misshapen(), request.kind) {
        (Some(faults), _) => return (object, if request.is_exempt() { out } else { faults }),
        (None, Kind::InferenceService) => {
            service::defaults::service(&mut object, request, &mut out)
        }
        (None, Kind::Pod) => inject::pod(
            &mut object,
            request.object.namespace(),
            request.config,
            request.facts,
        ),
        (None, _) => Ok(()),
    };
    match outcome {
        Err(_) if request.is_exempt() => return (request.object.clone(), out),
        Err(Obstacle { path, message, .. }) => out.deny(path, message),
        Ok(()) => {}
    }
    (object, out)
}

/// Every fault and doubt in an object that has its defaults.
pub fn validate(request: Request<'_>) -> Findings {
    by_rules(request, |request, out| {
        match request.kind {
            Kind::InferenceService => service::rules::validate(request, out),
            Kind::InferenceGraph => graph::rules::validate(request, out),
            Kind::TrainedModel => trained_model::rules::validate(request, out),
            Kind::ServingRuntime | Kind::ClusterServingRuntime => {
                runtime::rules::validate(request, out)
            }
            _ => {}
        }
        mesh::rules::validate(request, out);
    })
}

/// Only what ModelMesh mode adds, for the hooks that are its own.
pub fn validate_for_mesh(request: Request<'_>) -> Findings {
    by_rules(request, mesh::rules::validate)
}

fn by_rules(request: Request<'_>, rules: fn(Request<'_>, &mut Findings)) -> Findings {
    // A terminating runtime can still be selected, so a change to its spec is checked.
    let is_runtime = matches!(
        request.kind,
        Kind::ServingRuntime | Kind::ClusterServingRuntime
    );
    if request.is_exempt()
        && !(is_runtime
            && request
                .old
                .is_some_and(|old| old["spec"] != request.object["spec"]))
    {
        return Findings::default();
    }
    if let Some(faults) = request.misshapen() {
        return faults;
    }
    let mut out = Findings::default();
    rules(request, &mut out);
    out
}

/// For an object in a namespace that this install does not watch. It is not changed, and nothing
/// that rests on this install's config or facts is held against it. That leaves the wiring of a
/// graph, which no manager accepts broken.
pub fn elsewhere(kind: Kind, object: &Value) -> Findings {
    let mut out = Findings::default();
    if kind == Kind::InferenceGraph && !object.is_terminating() {
        graph::rules::wiring(object, &mut out);
    }
    let message = "this install of usher does not watch it, and will not run the object; add it \
                   to --watch-namespaces";
    out.warn(FieldPath::new("metadata.namespace"), message);
    out
}

/// For an object that is too large to read. Nothing is made for it, so it is safe to admit one that
/// is `on_its_way_out`.
pub(crate) fn too_large(excess: Obstacle, on_its_way_out: bool) -> Findings {
    let severity = if on_its_way_out {
        Severity::Warning
    } else {
        Severity::Refusal
    };
    let mut out = Findings::default();
    out.add(Finding {
        severity,
        path: excess.path,
        message: excess.message,
    });
    out
}
