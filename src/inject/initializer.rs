//! What every storage initializer has, whatever it downloads.

use super::{context::Context, volumes::Access};
use crate::{
    json::Json,
    object::{Obstacle, container::ContainerJson, keys, uri::parent_folder},
};
use serde_json::{Value, json};

const BUNDLE_VOLUME: &str = "cabundle-cert";

pub fn bare(cx: &Context<'_>) -> Result<Value, Obstacle> {
    let config = cx.config.storage.get()?;
    Ok(json!({
        "name": keys::INITIALIZER_CONTAINER,
        "image": config.image,
        "resources": config.resources,
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }))
}

pub struct CaBundle {
    config_map: String,
    folder: String,
}

impl CaBundle {
    /// The credentials' own, or else the cluster's.
    pub fn of(init: &Value, cx: &Context<'_>) -> Result<Option<CaBundle>, Obstacle> {
        let config = cx.config.storage.get()?;
        let config_map = match init.env("AWS_CA_BUNDLE_CONFIGMAP") {
            Some(own) => own,
            None if config.ca_bundle_config_map_name.is_empty() => return Ok(None),
            None if cx.namespace == cx.config.site.home => &config.ca_bundle_config_map_name,
            None => keys::GLOBAL_CA_BUNDLE,
        };
        let folder = init
            .env("AWS_CA_BUNDLE")
            .map_or(config.ca_bundle_volume_mount_path.as_str(), parent_folder);
        Ok(Some(CaBundle {
            config_map: config_map.to_owned(),
            folder: folder.to_owned(),
        }))
    }

    pub fn mount(&self, init: &mut Value, pod: &mut Value) {
        init.default_env("CA_BUNDLE_CONFIGMAP_NAME", &self.config_map);
        init.default_env("CA_BUNDLE_VOLUME_MOUNT_POINT", &self.folder);
        init.add_named(
            "volumeMounts",
            Access::ReadOnly.mount(BUNDLE_VOLUME, &self.folder),
        );
        let volume = json!({"name": BUNDLE_VOLUME, "configMap": {"name": self.config_map}});
        pod.add_named("volumes", volume);
    }
}
