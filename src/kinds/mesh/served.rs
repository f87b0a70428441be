//! Whether the mesh runs in a namespace.

use crate::{
    json::Json,
    object::{FieldPath, Kind, Obstacle, keys, reasons},
    plan::Context,
};

/// Fails unless ModelMesh is enabled in the namespace. If usher does not read Namespace objects,
/// ModelMesh is enabled in every namespace that usher watches.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{config::Site, facts::given::Given, offline::built_in_config};
    use serde_json::json;

    #[test]
    fn only_the_home_is_served_without_the_label() {
        let config = &built_in_config(Site::default());
        for (name, label, reason) in [
            ("kserve", None, None),
            ("kserve", Some("false"), Some("NamespaceNotServed")),
            ("team", None, Some("NamespaceNotServed")),
            ("team", Some("true"), None),
        ] {
            let metadata = json!({"name": name, "labels": {keys::MESH_ENABLED: label}});
            let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
            let facts = &Given::new([namespace.into()]);
            let outcome = check_served(name, Context { config, facts });
            assert_eq!(
                outcome.err().map(|it| it.reason),
                reason,
                "{name} {label:?}"
            );
        }
    }
}
