//! The rules of a Predictor, or of an InferenceService in ModelMesh mode.

use crate::{
    json::Json,
    kinds::mesh::{
        model::{Model, is_model},
        runtime::{Labels, in_namespace, nothing_takes},
        served::check_served,
        view::MeshPredictor,
    },
    object::{Kind, Rule, is_stopped, keys, reasons},
    rules::{Report, Request, RequestCheck},
};

pub const RULES: &[Rule<RequestCheck>] = &[
    Rule::ratcheted(
        "mesh-cannot-load",
        "ModelMesh could never load the model as it is written.",
        mesh_cannot_load,
    ),
    Rule::warning(
        "mesh-idle-setting",
        "A setting has no effect in ModelMesh mode.",
        mesh_idle_setting,
    ),
    Rule::warning(
        "mesh-cannot-place",
        "The mesh does not run in the namespace, or none of its runtimes takes the model yet.",
        mesh_cannot_place,
    ),
];

fn mesh_cannot_load(request: &Request<'_>, out: &mut Report<'_>) {
    // This rule is also run on the stored object, which may not have been in ModelMesh mode.
    if is_model(request.object) {
        for fault in Model::new(request.object).faults {
            out.obstacle(&fault);
        }
    }
}

fn mesh_idle_setting(request: &Request<'_>, out: &mut Report<'_>) {
    let model = MeshPredictor::of(request.object);
    let spec = model.spec();
    if request.kind == Kind::Predictor
        && spec.storage().is_missing()
        && spec.path().filled().is_some()
    {
        out.add(
            spec.path(),
            "has no effect without storage; move it to storage.path",
        );
    }
    if is_stopped(model.annotations().json()) {
        out.add(
            model.annotations().get(keys::STOP),
            "unloads no model from ModelMesh; delete the object instead",
        );
    }
}

fn mesh_cannot_place(request: &Request<'_>, out: &mut Report<'_>) {
    let namespace = request.object.namespace();
    if let Err(obstacle) = check_served(namespace, request.context())
        && obstacle.reason == reasons::NAMESPACE_NOT_SERVED
    {
        return out.obstacle(&obstacle);
    }
    let mesh = match request.config.mesh() {
        Ok(mesh) => mesh,
        Err(obstacle) => return out.obstacle(&obstacle),
    };
    let catalog = request.facts.catalog();
    let are_known =
        catalog.runtimes.certain().is_ok() && catalog.cluster_runtimes.certain().is_ok();
    let model = Model::new(request.object);
    let takes = |runtime| Labels::of(runtime, mesh).take(&model.model_type);
    if are_known
        && model.faults.is_empty()
        && !in_namespace(catalog, namespace).into_iter().any(takes)
    {
        let (_, message) = nothing_takes(&model.model_type);
        out.add(model.at, message);
    }
}
