//! Attaches a model that ships as an OCI image, either as an image volume or as a sidecar (a
//! modelcar) whose files the server reaches through a symbolic link.

use super::{
    context::Context,
    oci_fetch,
    volumes::{Access, DOWNLOAD_VOLUME, Source, empty_dir, readers, share, unusable, volume_for},
};
use crate::{
    config::{Config, OciMode},
    json::Json,
    object::{
        FieldPath, Obstacle,
        container::ContainerJson,
        keys,
        uri::{parent_folder, scheme},
        view::{Container, PodSpec},
    },
    text::{Uri, quoted},
};
use serde_json::{Value, json};

const MOST_IMAGES: usize = 10;

pub fn is_image(uri: &str) -> bool {
    scheme(uri).is_some_and(|scheme| scheme == "oci" || scheme.starts_with("oci+"))
}

/// Returns the image that an OCI URI names, and the mode in which to attach it. For plain `oci://`
/// the mode comes from the config, and the result is `None` if the config enables no mode.
pub fn image<'a>(uri: &'a str, config: &Config) -> Result<Option<(&'a str, OciMode)>, Obstacle> {
    if !is_image(uri) {
        return Ok(None);
    }
    Ok(match uri.split_once("://") {
        None => None,
        Some(("oci", image)) => config.storage.get()?.oci_mode.map(|mode| (image, mode)),
        Some(("oci+native", image)) => Some((image, OciMode::Native)),
        Some((_, image)) => Some((image, OciMode::Modelcar)),
    })
}

pub fn from_annotation(spec: &mut Value, cx: &Context<'_>) -> Result<(), Obstacle> {
    let uri = cx.annotation(keys::SOURCE_URI).unwrap_or_default();
    if !is_image(uri) || cx.config.storage.get()?.oci_mode.is_none() {
        return Ok(());
    }
    several(
        spec,
        &[Source {
            uri,
            path: keys::MODEL_DIR,
        }],
        &readers(spec)?,
        cx,
    )
}

pub fn several(
    spec: &mut Value,
    sources: &[Source<'_>],
    readers: &[&str],
    cx: &Context<'_>,
) -> Result<(), Obstacle> {
    let config = cx.config;
    let mut taken = Vec::new();
    for source in sources {
        let Some((image, mode)) = image(source.uri, config)? else {
            continue;
        };
        let is_fetched = oci_fetch::is_fetched(source.uri, config);
        let folder = if is_fetched || mode == OciMode::Native {
            source.path
        } else {
            parent_folder(source.path)
        };
        if taken.len() == MOST_IMAGES {
            return Err(unusable(
                FieldPath::new("spec"),
                format!("a pod takes at most {MOST_IMAGES} images; use fewer"),
            ));
        }
        if taken.contains(&folder) {
            let message = format!(
                "two images would both be mounted at {}; give each its own folder",
                quoted(folder)
            );
            return Err(unusable(FieldPath::new("spec"), message));
        }
        match mode {
            _ if is_fetched => oci_fetch::add(spec, image, source.path, readers, cx)?,
            OciMode::Native => image_volume(spec, image, source.path, readers)?,
            OciMode::Modelcar => modelcar(spec, image, source.path, taken.len(), readers, config)?,
        }
        taken.push(folder);
    }
    Ok(())
}

fn image_volume(
    spec: &mut Value,
    image: &str,
    path: &str,
    readers: &[&str],
) -> Result<(), Obstacle> {
    let name = volume_for(path);
    let mut mounts = readers
        .iter()
        .filter_map(|reader| PodSpec::of(spec).containers().named(reader))
        .flat_map(Container::volume_mounts);
    if let Some(other) = mounts.find(|mount| mount.mount_path() == path && mount.name() != &name) {
        let message = format!(
            "the model needs {}, where the volume {} is mounted; move that",
            quoted(path),
            quoted(other.name().text())
        );
        return Err(unusable(FieldPath::new("spec.containers"), message));
    }
    let mut mount = Access::ReadOnly.mount(&name, path);
    mount.set("subPath", "models");
    share(
        spec,
        readers,
        json!({"name": name, "image": {"reference": image, "pullPolicy": "IfNotPresent"}}),
        &mount,
    );
    Ok(())
}

fn modelcar(
    spec: &mut Value,
    image: &str,
    path: &str,
    index: usize,
    readers: &[&str],
    config: &Config,
) -> Result<(), Obstacle> {
    if image.contains(|c: char| c == '\'' || c.is_whitespace()) {
        return Err(unusable(
            FieldPath::new("spec"),
            format!("{} is not an image reference; correct the URI", Uri(image)),
        ));
    }
    let config = config.storage.get()?;
    let numbered = |name: &str| {
        if index == 0 {
            name.to_owned()
        } else {
            format!("{name}-{index}")
        }
    };
    let volume = numbered(DOWNLOAD_VOLUME);
    let sidecar = numbered(keys::MODELCAR_CONTAINER);
    let mount = Access::Writable.mount(&volume, parent_folder(path));
    share(spec, readers, empty_dir(&volume), &mount);
    // The link to the model leads through /proc, which the server may follow only into a process of
    // its own user.
    let as_shared_user = |container: &mut Value| {
        if let Some(user) = config.uid_modelcar {
            container.at("securityContext").set("runAsUser", user);
        }
    };
    for reader in spec
        .each("containers")
        .iter_mut()
        .filter(|container| readers.contains(&Container::of(container).name().text()))
    {
        reader.set_env("MODEL_INIT_MODE", "async");
        as_shared_user(reader);
    }
    if PodSpec::of(spec).containers().named(&sidecar).is_none() {
        let container = |name: &str, script: String| {
            json!({
                "name": name,
                "image": image,
                "args": ["sh", "-c", script],
                "resources": config.modelcar_resources,
                "terminationMessagePolicy": "FallbackToLogsOnError",
            })
        };
        let mut sidecar = container(&sidecar, link_script(path));
        sidecar.set("volumeMounts", [mount]);
        as_shared_user(&mut sidecar);
        spec.list("containers").push(sidecar);
        spec.add_named(
            "initContainers",
            container(&numbered("modelcar-init"), pull_script(image)),
        );
    }
    spec.set("shareProcessNamespace", true);
    Ok(())
}

// The two scripts below end up in pod templates, where any other spelling would restart running
// models.

fn link_script(path: &str) -> String {
    let link = format!(
        "ln -sf /proc/$$$$/root/models {} && sleep infinity",
        shell_word(path)
    );
    if path == keys::MODEL_DIR {
        link
    } else {
        format!("mkdir -p {} && {link}", shell_word(parent_folder(path)))
    }
}

fn pull_script(image: &str) -> String {
    let valid = "OK ... Prefetched and valid";
    let invalid = "NOK ... Prefetched but modelcar is invalid";
    let found = "(/models exists)";
    let missing = "(/models does not exist or is empty)";
    let test = "[ -d /models ] && [ \"$$(ls -A /models)\" ]";
    format!(
        "echo 'Pre-fetching modelcar {image}: ' && {test} && echo '{valid} {found}' || (echo \
         '{invalid} {missing}' && exit 1)"
    )
}

fn shell_word(text: &str) -> String {
    if !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte))
    {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
