//! The parts of the storage initializer that do not depend on where the model is stored, such as
//! its resources and its CA bundle.

use super::{context::Context, volumes::Access};
use crate::{
    go::Quantity,
    json::Json,
    object::{
        Obstacle,
        container::ContainerJson,
        keys,
        options::{Amounts, Choice, INITIALIZER},
        uri::parent_folder,
    },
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

/// Sets the initializer's resources from the pod's annotations. A bad annotation is passed over,
/// since the service may have run with it under KServe.
pub fn resize(init: &mut Value, cx: &Context<'_>) {
    for Amounts {
        resource,
        request,
        limit,
    } in &INITIALIZER
    {
        let asked = |choice: &Choice<Quantity>| choice.read(cx.annotation(choice.key)?).ok();
        let (request, limit) = (asked(request), asked(limit));
        if request.is_none() && limit.is_none() {
            continue;
        }
        let resources = init.at("resources");
        let present = |bound: &str| Quantity::of(&resources[bound][*resource]);
        // An inherited amount never contradicts one that was asked for.
        let least = request.clone().or_else(|| present("requests"));
        let most = limit.or_else(|| present("limits"));
        let (least, most) = if most.is_none() || least <= most {
            (least, most)
        } else if request.is_some() {
            (least.clone(), least)
        } else {
            (most.clone(), most)
        };
        for (bound, amount) in [("requests", least), ("limits", most)] {
            if let Some(amount) = amount {
                resources.at(bound).set(resource, &amount);
            }
        }
    }
}

pub fn speed_up_hugging_face(init: &mut Value) {
    init.default_env("HF_HUB_ENABLE_HF_TRANSFER", "1");
    init.default_env("HF_XET_HIGH_PERFORMANCE", "1");
    init.default_env("HF_XET_NUM_CONCURRENT_RANGE_GETS", "8");
}

/// Has the initializer decrypt the model. `key` names the model's key at the key broker.
pub fn decrypt(init: &mut Value, key: Option<&str>) {
    init.set_env("CONFIDENTIAL_ENABLED", "true");
    if let Some(key) = key {
        init.set_env("CONFIDENTIAL_RESOURCE_ID", key);
    }
}

pub struct CaBundle {
    config_map: String,
    folder: String,
}

impl CaBundle {
    /// Returns the CA bundle that the initializer's credentials name, or else the cluster's, if
    /// there is one.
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
