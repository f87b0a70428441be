//! The ConfigMap from which a namespace's storage initializers read the cluster's CA bundle.

use crate::{
    object::{FieldPath, Kind, Obstacle, keys, reasons, view::KeyValues},
    plan::{ConfigMap, Context},
    text::quoted,
};
use serde_json::json;

/// Returns the namespace's copy of the cluster's CA bundle, if the config names one.
pub fn copy_for(namespace: &str, cx: Context<'_>) -> Result<Option<ConfigMap>, Obstacle> {
    const KEY: &str = "cabundle.crt";
    let config = cx.config;
    // A service that downloads nothing can do without the config's storage section.
    let source = config
        .storage
        .get()
        .map_or("", |storage| &storage.ca_bundle_config_map_name);
    if source.is_empty() {
        return Ok(None);
    }
    let found = cx.facts.object(Kind::ConfigMap, &config.site.home, source);
    let bundle = found
        .certain()?
        .and_then(|map| KeyValues::of(map).data().get(KEY).filled());
    let bundle = bundle.ok_or_else(|| {
        let message = format!(
            "the CA bundle's ConfigMap {} is missing or has no {KEY}; ask the cluster's \
             administrator to add it",
            quoted(source)
        );
        Obstacle::new(reasons::INVALID_CONFIG, FieldPath::new("spec"), message)
    })?;
    let metadata = json!({"name": keys::GLOBAL_CA_BUNDLE, "namespace": namespace});
    let object = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata,
        "data": {KEY: bundle},
    });
    Ok(Some(ConfigMap {
        object,
        create_only: false,
    }))
}
