//! Has the storage initializer extract a model from an OCI image, so that no node has to keep the
//! image.

use super::{
    context::Context,
    initializer,
    volumes::{Access, empty_dir, share, volume_for},
};
use crate::{
    config::Config,
    json::Json,
    object::{
        Obstacle,
        container::ContainerJson,
        keys,
        uri::scheme,
        view::{Container, PodSpec},
    },
};
use serde_json::{Value, json};

const LOGIN_VOLUME: &str = "kserve-oci-fetch-docker-config";
const LOGIN_FOLDER: &str = "/mnt/oci-fetch-auth";

pub fn is_fetched(uri: &str, config: &Config) -> bool {
    let is_default = || {
        config
            .storage
            .get()
            .is_ok_and(|it| it.oci_model_mode == "fetch")
    };
    let is_asked = match scheme(uri) {
        Some("oci+fetch") => true,
        Some("oci") => is_default(),
        _ => false,
    };
    is_asked && config.storage.get().is_ok_and(|it| it.can_fetch_images())
}

/// Has the storage initializer extract the model from an image into `path`, and mounts that folder
/// in the containers that `readers` names. Several images share one initializer.
pub fn add(
    spec: &mut Value,
    image: &str,
    path: &str,
    readers: &[&str],
    cx: &Context<'_>,
) -> Result<(), Obstacle> {
    if PodSpec::of(spec)
        .init_containers()
        .named(keys::INITIALIZER_CONTAINER)
        .is_none()
    {
        let init = new_initializer(spec, cx)?;
        spec.list("initContainers").push(init);
    }
    let volume = Some(volume_for(path)).filter(|name| !name.is_empty());
    let volume = volume.as_deref().unwrap_or("oci-fetch-model");
    let mount = Access::Writable.mount(volume, path);
    if let Some(init) = spec.named_mut("initContainers", keys::INITIALIZER_CONTAINER) {
        let pair = [Value::from(format!("oci://{image}")), path.into()];
        let mut pairs = Container::of(init).args().json().items().chunks(2);
        if !pairs.any(|known| *known == pair) {
            init.list("args").extend(pair);
        }
        init.add_named("volumeMounts", mount.clone());
    }
    share(spec, readers, empty_dir(volume), &mount);
    Ok(())
}

/// Returns a storage initializer for images, which logs in to the registry with the pod's first
/// pull secret.
fn new_initializer(spec: &mut Value, cx: &Context<'_>) -> Result<Value, Obstacle> {
    let mut init = initializer::bare(cx)?;
    initializer::resize(&mut init, cx);
    if let Some(secret) = PodSpec::of(spec)
        .image_pull_secrets()
        .first()
        .name()
        .filled()
    {
        let login = json!({
            "secretName": secret,
            "defaultMode": 0o400,
            "items": [{"key": ".dockerconfigjson", "path": "config.json"}],
        });
        spec.add_named("volumes", json!({"name": LOGIN_VOLUME, "secret": login}));
        init.add_named(
            "volumeMounts",
            Access::ReadOnly.mount(LOGIN_VOLUME, LOGIN_FOLDER),
        );
        init.set_env(
            "KSERVE_OCI_DOCKER_CONFIG",
            &format!("{LOGIN_FOLDER}/config.json"),
        );
    }
    if let Some(bundle) = initializer::CaBundle::of(&init, cx)? {
        bundle.mount(&mut init, spec);
    }
    if cx.config.storage.get()?.oci_insecure_registry == Some(true) {
        init.set_env("KSERVE_OCI_INSECURE_REGISTRY", "true");
    }
    Ok(init)
}
