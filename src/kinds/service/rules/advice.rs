//! Warnings about a valid service that will not work as written, such as one whose model cannot be
//! loaded or whose edit is held back.

use super::candidate::{Candidate, Check};
use crate::{
    config::OciMode,
    inject::storage::{can_load, claim_of},
    object::{
        Obstacle, Rule, keys, reasons,
        uri::scheme,
        view::{InferenceService, StorageUri, Text},
    },
    plan::Verdict,
    rules::Report,
};

pub const RULES: &[Rule<Check>] = &[
    Rule::warning(
        "namespace-skipped",
        "The pod hook skips the namespace, so its models get no storage.",
        namespace_skipped,
    ),
    Rule::warning(
        "update-held",
        "`disable-auto-update` holds back this edit.",
        update_held,
    ),
    Rule::warning(
        "storage-unavailable",
        "Nothing in the cluster can load a URI as things stand.",
        storage_unavailable,
    ),
    Rule::warning(
        "claim-folder-ignored",
        "In `storageUris`, the folder after a claim's name is ignored.",
        claim_folder_ignored,
    ),
];

fn namespace_skipped(service: &Candidate<'_>, out: &mut Report<'_>) {
    let skipped = &service.request.facts.catalog().control_plane_namespaces;
    let namespace = service.view.metadata().namespace();
    if skipped.contains(namespace.text()) {
        out.add(
            namespace,
            "has a control-plane label, so the pod hook skips it and models get no storage; use \
             another namespace",
        );
    }
}

fn update_held(service: &Candidate<'_>, out: &mut Report<'_>) {
    let Some(old) = service.request.old.map(InferenceService::of) else {
        return;
    };
    let new = service.view;
    let [before, after] = [old, new].map(|one| one.annotations().get(keys::DISABLE_AUTO_UPDATE));
    if before == "true"
        && after == "true"
        && old.spec().json() != new.spec().json()
        && Verdict::of(old.json()).is_true()
    {
        out.add(
            after,
            "holds back this edit while the service is ready; remove it to roll the edit out",
        );
    }
}

fn storage_unavailable(service: &Candidate<'_>, out: &mut Report<'_>) {
    let catalog = service.request.facts.catalog();
    let mut tell = |at: Text<'_>, obstacle: Obstacle| {
        if obstacle.reason != reasons::CLUSTER_UNREADABLE {
            out.add(at, obstacle.message);
        }
    };
    for part in &service.parts {
        for uri in part.view().storage_uris().iter().map(StorageUri::uri) {
            if let Err(obstacle) = can_load(uri.text(), service.request.config, catalog) {
                tell(uri, obstacle);
            }
        }
        let name = part.view().storage_container_name();
        if name.filled().is_some()
            && let Some(uri) = part.storage_uri()
            && let Err(obstacle) = catalog.storage_container(uri, name.filled())
        {
            tell(name, obstacle);
        }
    }
    for part in &service.parts {
        if let Some(message) = part
            .storage_uri()
            .and_then(|uri| unusable_image(uri, service))
        {
            out.add(part.storage_uri_path(), message);
        }
    }
}

fn unusable_image(uri: &str, service: &Candidate<'_>) -> Option<&'static str> {
    let scheme = scheme(uri).filter(|it| ["oci", "oci+native", "oci+fetch"].contains(it))?;
    let Some(mode) = service.request.config.storage.get().ok()?.oci_mode else {
        return Some(
            "models in images are switched off; ask the cluster's administrator to set \
             enableModelcar",
        );
    };
    let is_native = scheme == "oci+native" || (scheme == "oci" && mode == OciMode::Native);
    let minor = service.request.facts.catalog().kubernetes_minor?;
    (is_native && minor < 33)
        .then_some("an image volume needs Kubernetes 1.33 or later; use a modelcar")
}

fn claim_folder_ignored(service: &Candidate<'_>, out: &mut Report<'_>) {
    for entry in service
        .parts
        .iter()
        .flat_map(|part| part.view().storage_uris())
    {
        if claim_of(entry.uri().text()).is_some_and(|(_, below)| !below.is_empty()) {
            out.add(
                entry.uri(),
                "the folder after the claim's name is ignored here and the whole claim is \
                 mounted; use storageUri for a folder",
            );
        }
    }
}
