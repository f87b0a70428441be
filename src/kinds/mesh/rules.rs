//! The rules that ModelMesh mode adds, for models and for multi-model runtimes.

use super::{
    model::{Model, is_model},
    runtime::{self, Labels},
    served::check_served,
};
use crate::{
    json::Json,
    object::{FieldPath, Findings, Kind, is_stopped, keys, names::LABEL_LIMIT, reasons},
    rules::{Ratchet, Request},
};
use serde_json::Value;

pub fn validate(request: Request<'_>, out: &mut Findings) {
    match request.kind {
        Kind::Predictor | Kind::InferenceService if is_model(request.object) => model(request, out),
        Kind::ServingRuntime | Kind::ClusterServingRuntime
            if request.object["spec"]["multiModel"] == true =>
        {
            self::runtime(request, out)
        }
        _ => {}
    }
}

fn model(request: Request<'_>, out: &mut Findings) {
    let faults = |object: &Value, out: &mut Ratchet| {
        let faults = if is_model(object) {
            Model::new(object).faults
        } else {
            Vec::new()
        };
        faults
            .into_iter()
            .for_each(|fault| out.deny(fault.to_string(), fault.path, fault.message));
    };
    Ratchet::run(request, faults, out);
    let object = request.object;
    let catalog = request.facts.catalog();
    if request.kind == Kind::Predictor
        && object["spec"]["storage"].is_null()
        && object["spec"]["path"].filled().is_some()
    {
        out.warn(
            FieldPath::new("spec.path"),
            "has no effect without storage; move it to storage.path",
        );
    }
    if is_stopped(&object["metadata"]["annotations"]) {
        out.warn(
            FieldPath::annotation(keys::STOP),
            "unloads no model from ModelMesh; delete the object instead",
        );
    }
    let served = check_served(object.namespace(), request.context())
        .err()
        .filter(|obstacle| obstacle.reason == reasons::NAMESPACE_NOT_SERVED);
    let mesh = match served.map_or_else(|| request.config.mesh(), Err) {
        Ok(mesh) => mesh,
        Err(obstacle) => return out.warn(obstacle.path, obstacle.message),
    };
    let model = Model::new(object);
    let known = [&catalog.runtimes, &catalog.cluster_runtimes]
        .iter()
        .all(|shelf| shelf.certain().is_ok());
    let runtimes = runtime::in_namespace(catalog, object.namespace());
    if known
        && model.faults.is_empty()
        && !runtimes
            .iter()
            .any(|runtime| Labels::of(runtime, mesh).take(&model.model_type))
    {
        out.warn(model.at, runtime::nothing_takes(&model.model_type).1);
    }
}

fn runtime(request: Request<'_>, out: &mut Findings) {
    let object = request.object;
    let spec = &request.object["spec"];
    runtime::check_scaling(object, out);
    let Some(mesh) = request
        .config
        .mesh()
        .ok()
        .filter(|_| spec["disabled"] != true)
    else {
        return;
    };
    let faults = |object: &Value, out: &mut Ratchet| {
        let mut found = Findings::default();
        if object["spec"]["multiModel"] == true {
            runtime::check_spec(&object["spec"], mesh, &mut found);
        }
        let most = LABEL_LIMIT.saturating_sub(mesh.service.len() + 1);
        if object.name().len() > most {
            found.deny(
                FieldPath::new("metadata.name"),
                format!("is too long for the label of its pods; use at most {most} characters"),
            );
        }
        found
            .iter()
            .for_each(|fault| out.deny(fault.to_string(), fault.path.clone(), &fault.message));
    };
    Ratchet::run(request, faults, out);
    if spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"].is_set() {
        let message = "does not bind, since ModelMesh adds an alternative term for the \
                       architecture; use nodeSelector";
        out.warn(FieldPath::new("spec.affinity.nodeAffinity"), message);
    }
}
