//! Rules for where a component's model comes from.

use crate::{
    json::Json,
    object::{
        Findings,
        container::ContainerJson,
        keys,
        service::{Component, Role},
        uri::{SPEC_BACKENDS, common_parent, scheme},
    },
    text::quoted,
};
use std::collections::HashSet;

/// The rules of `art`, and of a legacy key that was not turned into `model`.
pub fn server(component: Component<'_>, key: &str, out: &mut Findings) {
    let server = &component.spec[key];
    let legacy = component.legacy_keys().next();
    let at = |field: &str| component.path().field(key).field(field);
    let uri = component.storage_uri();
    if server["storage"].is_set()
        && (component.role == Role::Explainer || legacy.is_some_and(|legacy| legacy.checks_storage))
    {
        let backends = SPEC_BACKENDS.join(", ");
        match (uri, server["storage"]["parameters"]["type"].as_str()) {
            (Some(uri), _)
                if !scheme(uri).is_some_and(|scheme| SPEC_BACKENDS.contains(&scheme)) =>
            {
                out.deny(
                    at("storageUri"),
                    format!(
                        "{} cannot be combined with storage; remove that, or use one of {backends}",
                        quoted(uri)
                    ),
                );
            }
            (None, Some(backend)) if !SPEC_BACKENDS.contains(&backend) => {
                out.deny(
                    at("storage").field("parameters").field("type"),
                    format!("{} is not one of {backends}", quoted(backend)),
                );
            }
            _ => {}
        }
    }
    if let Some(version) = server["runtimeVersion"]
        .as_str()
        .filter(|_| legacy.is_some_and(|legacy| legacy.tags_gpu))
    {
        match (version.contains("-gpu"), server.has_nvidia_gpu()) {
            (true, false) => out.deny(
                at("runtimeVersion"),
                "is a GPU build, but no GPU is in the limits; add one, or drop -gpu",
            ),
            (false, true) => out.deny(
                at("runtimeVersion"),
                "is no GPU build, but a GPU is in the limits; use a -gpu version",
            ),
            _ => {}
        }
    }
    let file = uri
        .filter(|_| key == "onnx")
        .and_then(|uri| uri.rsplit('/').next());
    if let Some(extension) = file
        .and_then(|file| file.get(file.rfind('.')?..))
        .filter(|extension| *extension != ".onnx")
    {
        out.deny(
            at("storageUri"),
            format!(
                "ends in {}; name an .onnx file or a folder",
                quoted(extension)
            ),
        );
    }
}

pub fn uris(component: Component<'_>, out: &mut Findings) {
    let Some(entries) = component.spec["storageUris"].as_array() else {
        return;
    };
    let at = component.path().field("storageUris");
    if component.storage_uri().is_some() {
        out.deny(
            at.clone(),
            "cannot be combined with a single storage URI; move that one into this list",
        );
    }
    let mut downloaded = Vec::new();
    let mut claimed = HashSet::new();
    let mut shared = None;
    for (index, entry) in entries.iter().enumerate() {
        let path = entry["mountPath"].as_str().unwrap_or(keys::MODEL_DIR);
        if entry["uri"].filled().is_none() {
            out.deny(at.index(index).field("uri"), "is empty; name what to load");
        }
        if !path.starts_with('/') || path == "/" || path.contains("..") {
            out.deny(
                at.index(index).field("mountPath"),
                format!(
                    "{} must be an absolute path below /, without two dots in a row",
                    quoted(path)
                ),
            );
        } else if scheme(entry["uri"].text()) != Some("pvc") {
            downloaded.push(path);
        } else if !claimed.insert(path) {
            shared = Some(at.index(index).field("mountPath"));
        }
    }
    let message = "is where another claim is mounted; give each its own folder";
    match shared {
        Some(at) if downloaded.len() > 1 => out.deny(at, message),
        // KServe admits this, and mounts only the first claim.
        Some(at) => out.warn(at, message),
        None => {}
    }
    if downloaded.len() > 1 && common_parent(&downloaded) == "/" {
        out.deny(
            at,
            "the downloads share one volume, so their paths need a common folder; put them all \
             below one, such as /mnt/models",
        );
    }
}

pub fn confidential(predictor: Component<'_>, out: &mut Findings) {
    let (Some(key), settings) = (
        predictor.server_keys().next(),
        &predictor.server()["confidential"],
    ) else {
        return;
    };
    if settings["enabled"] != true {
        return;
    }
    let at = predictor.path().field(key).field("confidential");
    match predictor.storage_uri().unwrap_or_default() {
        "" => out.deny(
            predictor.storage_uri_path(),
            "is needed for a confidential model; add it",
        ),
        uri if matches!(scheme(uri), Some("oci" | "pvc")) => {
            out.warn(
                at.clone(),
                "has no effect, since an oci:// or pvc:// model is mounted and never downloaded \
                 and decrypted",
            );
        }
        _ => {}
    }
    let is_part = |part: &str| {
        !part.is_empty()
            && part
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
    };
    let is_id = |id: &str| {
        id.strip_prefix("kbs:///")
            .is_some_and(|rest| rest.split('/').count() == 3 && rest.split('/').all(is_part))
    };
    if let Some(id) = settings["resourceId"].filled().filter(|id| !is_id(id)) {
        out.deny(
            at.field("resourceId"),
            format!(
                "{} is not of the form kbs:///repository/type/tag",
                quoted(id)
            ),
        );
    }
}
