//! The core of ModelMesh mode, which packs many models into shared runtime pods. `controller::mesh`
//! is its shell.
//!
//! The mesh, its adapters and its REST proxy are upstream's images. Pod templates, model ids and
//! keys are equal to those of upstream's controller, so that a takeover restarts no pod and reloads
//! no model.

pub mod etcd;
pub mod model;
pub mod namespace;
mod pod;
pub mod runtime;
pub mod status;
pub mod stock;
pub mod wire;

use crate::{
    api::{FieldPath, Json, Kind, findings::Obstacle, keys},
    render::Context,
};

pub const NOT_SERVED: &str = "NamespaceNotServed";

/// Whether the mesh runs in a namespace. Where Namespaces are not read, it runs in all that usher
/// watches.
pub fn check_served(namespace: &str, cx: Context<'_>) -> Result<(), Obstacle> {
    let found = cx.facts.object(Kind::Namespace, "", namespace);
    let Some(object) = found.certain()? else {
        return Ok(());
    };
    let enabled = object
        .label(keys::MESH_ENABLED)
        .map_or(namespace == cx.config.site.home, |value| value == "true");
    if enabled && !object.is_terminating() {
        return Ok(());
    }
    let message = format!(
        "ModelMesh does not run here; give the namespace the label {}=true",
        keys::MESH_ENABLED
    );
    Err(Obstacle::new(
        NOT_SERVED,
        FieldPath::new("metadata.namespace"),
        message,
    ))
}
