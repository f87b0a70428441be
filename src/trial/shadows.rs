//! Warns of a container, a volume or a mount that takes the name or the path of one that the pod
//! hook adds, and so keeps the hook's from working.

use super::{
    faults::{Faults, Part},
    origin::follow,
    pod_set::PodSet,
};
use crate::{
    inject::{storage::CLAIM_VOLUME, volumes::DOWNLOAD_VOLUME},
    json::Json,
    object::{
        keys,
        view::{Step, View},
    },
    rules::Report,
    text::quoted,
};

pub fn judge(set: &PodSet<'_>, out: &mut Report<'_>) {
    let template = set.workload.pod();
    let annotations = set.workload.annotations();
    let uri = annotations.get(keys::SOURCE_URI).text();
    let is_image = uri.starts_with("oci");
    let has_agent = [keys::AGENT, keys::BATCHER, keys::LOGGER]
        .iter()
        .any(|key| annotations.get(key).is_set());
    let downloads = (!uri.is_empty() && !is_image) || set.written.component.storage_uris().is_set();
    let added = [
        (
            "initContainers",
            keys::INITIALIZER_CONTAINER,
            downloads,
            "no model is downloaded or mounted; rename it, and choose the downloader with \
             storageContainerName",
        ),
        (
            "containers",
            keys::AGENT_CONTAINER,
            has_agent,
            "nothing is logged, batched or pulled; rename it",
        ),
        (
            "containers",
            keys::MODELCAR_CONTAINER,
            is_image,
            "the model's image is not attached; rename it",
        ),
        (
            "initContainers",
            "modelcar-init",
            is_image,
            "the image is not fetched before the server starts; rename it",
        ),
        (
            "volumes",
            "model-config",
            annotations.get(keys::AGENT).is_set(),
            "the agent gets no list of TrainedModels; rename it",
        ),
        (
            "volumes",
            CLAIM_VOLUME,
            uri.starts_with("pvc://"),
            "the model's claim is not mounted; rename it",
        ),
    ];
    hidden_model(set, uri, out);
    for (list, name, _, effect) in added.into_iter().filter(|(_, _, is_wanted, _)| *is_wanted) {
        let Some(item) = template.json()[list].named(name) else {
            continue;
        };
        let steps = [Step::Key(list), Step::Item(0, item), Step::Key("name")];
        let own = follow(set.written.pod.node(), &steps);
        let message =
            format!("KServe adds no {name} of its own beside one of that name, so {effect}");
        match set
            .runtime_pod()
            .filter(|(_, pod)| follow(*pod, &steps).steps_left == 0)
        {
            _ if own.steps_left == 0 => out.add(own.reached, message),
            Some((runtime, _)) => out.add(
                set.written.component,
                format!("in the runtime {}: {message}", quoted(runtime)),
            ),
            None => {}
        }
    }
}

/// Warns of a mount that hides the model, or moves it out of `/mnt/models`. The API server takes
/// such a pod, and the model server then finds no model.
fn hidden_model(set: &PodSet<'_>, uri: &str, out: &mut Report<'_>) {
    let server = set
        .workload
        .pod()
        .containers()
        .named(keys::MODEL_CONTAINER)
        .filter(|server| !uri.is_empty() && server.volume_mounts().is_set());
    let Some(server) = server else { return };
    let has_modelcar = set
        .admitted()
        .containers()
        .named(keys::MODELCAR_CONTAINER)
        .is_some();
    let mut faults = Faults::new(out, set, Part::Template);
    for mount in server.volume_mounts() {
        let path = mount.mount_path().text();
        let is_at_model = path.trim_end_matches('/') == keys::MODEL_DIR;
        let is_hooks = mount.name() == DOWNLOAD_VOLUME;
        if is_at_model && (has_modelcar || (path != keys::MODEL_DIR && !is_hooks)) {
            faults.warn(
                mount.mount_path(),
                "would hide the model, which is put there; mount it elsewhere",
            );
        } else if is_hooks && !is_at_model && !has_modelcar && !uri.starts_with("pvc://") {
            faults.warn(
                mount.mount_path(),
                format!(
                    "the model is downloaded to this volume, and is then not in {}; mount it \
                     there, or not at all",
                    keys::MODEL_DIR
                ),
            );
        }
    }
}
