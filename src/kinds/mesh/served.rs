//! Whether the mesh runs in a namespace.

use crate::{
    json::Json,
    object::{FieldPath, Kind, Obstacle, keys, reasons},
    plan::Context,
};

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
        reasons::NAMESPACE_NOT_SERVED,
        FieldPath::new("metadata.namespace"),
        message,
    ))
}
