//! The rules for where a component's model comes from.

use super::candidate::{Candidate, Check, Part};
use crate::{
    object::uri::is_key_id,
    object::{
        Rule, keys,
        legacy::Legacy,
        uri::{SPEC_BACKENDS, common_parent, scheme},
        view::StorageUri,
    },
    rules::Report,
    text::{Uri, quoted},
};
use std::collections::BTreeSet;

pub const RULES: &[Rule<Check>] = &[
    Rule::refusal(
        "storage-backend",
        "A `storage` spec is for a backend that it does not work with.",
        storage_backend,
    ),
    Rule::refusal(
        "gpu-version",
        "A legacy framework's `runtimeVersion` does not say `-gpu` exactly when a GPU is asked \
         for.",
        gpu_version,
    ),
    Rule::refusal(
        "onnx-extension",
        "An ONNX model's URI names a file of another type.",
        onnx_extension,
    ),
    Rule::refusal(
        "collocated-storage",
        "A collocated transformer has a `STORAGE_URI` of its own.",
        collocated_storage,
    ),
    Rule::refusal(
        "storage-uris",
        "An entry of `storageUris` is empty, or the list stands beside a single URI.",
        storage_uris,
    ),
    Rule::refusal(
        "mount-path",
        "A folder in `storageUris` is invalid or taken, or the downloads have no folder in \
         common. Only a warning where KServe admits two claims in one folder.",
        mount_path,
    ),
    Rule::refusal(
        "confidential",
        "A confidential model has no URI, or a malformed resource id. Only a warning if the \
         model is never downloaded.",
        confidential,
    ),
];

/// Returns the parts that run `art`, or a legacy framework key that was not turned into `model`.
fn with_older_server<'c, 'a>(
    service: &'c Candidate<'a>,
) -> impl Iterator<Item = (&'c Part<'a>, Option<&'static Legacy>)> {
    let is_described = |part: &&Part<'_>| {
        !matches!(
            part.implemented_by[..],
            ["model" | "containers"] | [] | [_, _, ..]
        )
    };
    service
        .parts
        .iter()
        .filter(is_described)
        .map(|part| (part, part.legacy_keys().next()))
}

fn storage_backend(service: &Candidate<'_>, out: &mut Report<'_>) {
    for (part, legacy) in with_older_server(service) {
        let server = part.model();
        let is_checked = legacy.is_none_or(|legacy| legacy.checks_storage);
        if !is_checked || server.storage().is_missing() {
            continue;
        }
        let choices = SPEC_BACKENDS.join(", ");
        let backend = server.storage().parameters().get("type");
        match (part.storage_uri(), backend.get()) {
            (Some(uri), _)
                if !scheme(uri).is_some_and(|scheme| SPEC_BACKENDS.contains(&scheme)) =>
            {
                out.add(
                    server.storage_uri(),
                    format!(
                        "{} cannot be combined with storage; remove that, or use one of {choices}",
                        Uri(uri)
                    ),
                );
            }
            (None, Some(name)) if !SPEC_BACKENDS.contains(&name) => {
                out.add(backend, format!("{} is not one of {choices}", quoted(name)))
            }
            _ => {}
        }
    }
}

fn gpu_version(service: &Candidate<'_>, out: &mut Report<'_>) {
    for (part, legacy) in with_older_server(service) {
        let version = part.model().runtime_version();
        if version.is_missing() || !legacy.is_some_and(|legacy| legacy.tags_gpu) {
            continue;
        }
        match (
            version.text().contains("-gpu"),
            part.model().has_nvidia_gpu(),
        ) {
            (true, false) => out.add(
                version,
                "is a GPU build, but no GPU is in the limits; add one, or drop -gpu",
            ),
            (false, true) => out.add(
                version,
                "is no GPU build, but a GPU is in the limits; use a -gpu version",
            ),
            _ => {}
        }
    }
}

fn onnx_extension(service: &Candidate<'_>, out: &mut Report<'_>) {
    for part in service
        .parts
        .iter()
        .filter(|part| part.implemented_by == ["onnx"])
    {
        let uri = part.model().storage_uri();
        let path = uri.text().split(['?', '#']).next().unwrap_or_default();
        let file = path.rsplit('/').next().unwrap_or_default();
        if file.contains('.') && !file.ends_with(".onnx") {
            out.add(
                uri,
                format!(
                    "{} has another extension; name an .onnx file or a folder",
                    Uri(uri.text())
                ),
            );
        }
    }
}

fn collocated_storage(service: &Candidate<'_>, out: &mut Report<'_>) {
    for container in service.view.spec().predictor().containers() {
        if container.name() == keys::TRANSFORMER_CONTAINER
            && container.variable("STORAGE_URI").is_some()
        {
            out.add(
                container.env(),
                "a collocated transformer shares the predictor's model; remove STORAGE_URI here",
            );
        }
    }
}

fn storage_uris(service: &Candidate<'_>, out: &mut Report<'_>) {
    for part in service.stable() {
        let entries = part.view().storage_uris();
        if entries.is_set() && part.storage_uri().is_some() {
            out.add(
                entries,
                "cannot be combined with a single storage URI; move that one into this list",
            );
        }
        for uri in entries.iter().map(StorageUri::uri) {
            if uri.filled().is_none() {
                out.add(uri, "is empty; name what to load");
            }
        }
    }
}

fn mount_path(service: &Candidate<'_>, out: &mut Report<'_>) {
    const TAKEN: &str = "is where another claim is mounted; give each its own folder";
    for entries in service.stable().map(|part| part.view().storage_uris()) {
        let mut downloaded = Vec::new();
        let mut claimed = BTreeSet::new();
        let mut shared = None;
        for entry in entries {
            let path = entry.mount_path().get().unwrap_or(keys::MODEL_DIR);
            if !path.starts_with('/') || path == "/" || path.contains("..") {
                out.add(
                    entry.mount_path(),
                    format!(
                        "{} must be an absolute path below /, without two dots in a row",
                        quoted(path)
                    ),
                );
            } else if scheme(entry.uri().text()) != Some("pvc") {
                downloaded.push(path);
            } else if !claimed.insert(path) {
                shared = Some(entry.mount_path());
            }
        }
        match shared {
            Some(path) if downloaded.len() > 1 => out.add(path, TAKEN),
            // KServe admits this, and mounts only the first claim.
            Some(path) => out.tolerate(path, TAKEN),
            None => {}
        }
        if downloaded.len() > 1 && common_parent(&downloaded) == "/" {
            out.add(
                entries,
                "the downloads share one volume, so their paths need a common folder; put them \
                 all below one, such as /mnt/models",
            );
        }
    }
}

fn confidential(service: &Candidate<'_>, out: &mut Report<'_>) {
    let model = service.predictor().model();
    let settings = model.confidential();
    if !settings.enabled().is_on() {
        return;
    }
    match model.storage_uri().filled().map(scheme) {
        None => out.add(
            model.storage_uri(),
            "is needed for a confidential model; add it",
        ),
        Some(Some("oci" | "pvc")) => out.tolerate(
            settings,
            "has no effect, since an oci:// or pvc:// model is mounted and never downloaded and \
             decrypted",
        ),
        Some(_) => {}
    }
    if let Some(id) = settings.resource_id().filled().filter(|id| !is_key_id(id)) {
        out.add(
            settings.resource_id(),
            format!(
                "{} is not of the form kbs:///repository/type/tag",
                quoted(id)
            ),
        );
    }
}
