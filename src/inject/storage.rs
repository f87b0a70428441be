//! Gets a model to its containers: a PersistentVolumeClaim is mounted, and anything else is
//! downloaded by an init container.

pub use super::{storage_spec::StorageSpec, volumes::Source};

use super::{
    context::Context,
    credentials,
    initializer::{self, CaBundle},
    oci, oci_fetch, storage_spec,
    volumes::{
        Access, DOWNLOAD_VOLUME, empty_dir, readers, share, share_all, unusable, volume_for,
    },
};
use crate::{
    config::Config,
    facts::{Catalog, storage_container::StorageContainer},
    go::merge,
    json::Json,
    object::{
        FieldPath, Obstacle,
        container::ContainerJson,
        keys, names,
        uri::common_parent,
        view::{Container, PodSpec},
    },
    text::quoted,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub(crate) const CLAIM_VOLUME: &str = "kserve-pvc-source";

/// Mounts or downloads the single model that the pod's annotation names.
pub(super) fn from_annotation(spec: &mut Value, cx: &Context<'_>) -> Result<(), Obstacle> {
    let Some(uri) = cx.annotation(keys::SOURCE_URI) else {
        return Ok(());
    };
    let at = || FieldPath::annotation(keys::SOURCE_URI);
    let cached = cached_copy(uri, cx)?;
    let uri = cached.as_deref().unwrap_or(uri);
    let storage_spec = annotated_spec(cx)?;
    let named = cx
        .annotation(keys::STORAGE_CONTAINER)
        .filter(|name| !name.is_empty());
    let select = || {
        cx.facts
            .catalog()
            .storage_container(uri, named)
            .map_err(|obstacle| obstacle.at(at()))
    };
    if named.is_some() {
        select()?;
    }
    let pulled_by_agent = cx.annotation(keys::AGENT).is_some();
    if pulled_by_agent
        || has_init(spec, keys::INITIALIZER_CONTAINER)
        || oci::image(uri, cx.config)?.is_some()
    {
        return Ok(());
    }
    let readers = readers(spec)?;
    if let Some((claim, below)) = claim_of(uri) {
        let mut mount = model_access(cx).mount(CLAIM_VOLUME, keys::MODEL_DIR);
        mount.set_some("subPath", Some(below).filter(|below| !below.is_empty()));
        share(spec, &readers, claim_volume(CLAIM_VOLUME, claim), &mount);
    } else {
        let container = select()?;
        if container.is_some_and(|container| {
            has_init(spec, Container::of(&container.container).name().text())
        }) {
            return Ok(());
        }
        let sources = [Source {
            uri,
            path: keys::MODEL_DIR,
        }];
        let download = Download {
            sources: &sources,
            volume: DOWNLOAD_VOLUME,
            container,
            spec: storage_spec.as_ref(),
        };
        download.add_to(spec, &readers, cx)?;
    }
    let server = spec.named_mut("containers", readers[0]);
    if let Some(server) =
        server.filter(|server| server.env("STORAGE_URI").is_some_and(|uri| !uri.is_empty()))
    {
        server.set_env("STORAGE_URI", keys::MODEL_DIR);
    }
    Ok(())
}

/// Mounts or downloads the models of a component's `storageUris`. The result goes into the pod
/// template, so the reconciler calls this, not the pod hook.
pub fn several(
    spec: &mut Value,
    sources: &[Source<'_>],
    container_name: Option<&str>,
    storage_spec: Option<&StorageSpec>,
    cx: &Context<'_>,
) -> Result<(), Obstacle> {
    if cx.annotation(keys::AGENT).is_some() {
        return Ok(());
    }
    let Some(first) = sources.first() else {
        return Ok(());
    };
    let container = cx
        .facts
        .catalog()
        .storage_container(first.uri, container_name)?;
    let readers = readers(spec)?;
    let is_fetched = |source: &Source<'_>| oci_fetch::is_fetched(source.uri, cx.config);
    if sources.iter().any(is_fetched) && !sources.iter().all(|it| oci::is_image(it.uri)) {
        let message = "a model that is fetched from an image can be combined only with other \
                       images; use oci+native:// for it, or put the other models in images";
        return Err(unusable(FieldPath::new("spec"), message));
    }
    oci::several(spec, sources, &readers, cx)?;
    if has_init(spec, keys::INITIALIZER_CONTAINER) {
        return Ok(());
    }
    if let Some(container) = container.filter(|container| !container.downloads_several) {
        let name = quoted(&container.name);
        let message = format!(
            "ClusterStorageContainer {name} lacks supportsMultiModelDownload; set it, or use \
             storageUri"
        );
        return Err(unusable(FieldPath::new("spec"), message));
    }
    let mut remote = Vec::new();
    let mut volumes = Vec::new();
    let mut mounts = Vec::new();
    for source in sources.iter().filter(|source| !oci::is_image(source.uri)) {
        let Some((claim, _)) = claim_of(source.uri) else {
            remote.push(*source);
            continue;
        };
        let name = volume_for(source.path);
        volumes.push(claim_volume(&name, claim));
        mounts.push(model_access(cx).mount(&name, source.path));
    }
    share_all(spec, &readers, volumes, &mounts);
    if remote.is_empty() {
        return Ok(());
    }
    let volume = volume_for(&folder_of(&remote));
    Download {
        sources: &remote,
        volume: &volume,
        container,
        spec: storage_spec,
    }
    .add_to(spec, &readers, cx)
}

/// Checks that something can load a URI.
pub(crate) fn can_load(uri: &str, config: &Config, catalog: &Catalog) -> Result<(), Obstacle> {
    if oci_fetch::is_fetched(uri, config) {
        Ok(())
    } else {
        catalog.can_load(uri)
    }
}

fn has_init(spec: &Value, name: &str) -> bool {
    PodSpec::of(spec).init_containers().named(name).is_some()
}

fn model_access(cx: &Context<'_>) -> Access {
    match cx.annotation(keys::READ_ONLY) {
        Some("false") => Access::Writable,
        _ => Access::ReadOnly,
    }
}

/// Returns the PersistentVolumeClaim that a `pvc://` URI names, and the folder in it.
pub fn claim_of(uri: &str) -> Option<(&str, &str)> {
    let rest = uri.strip_prefix("pvc://")?;
    Some(rest.split_once('/').unwrap_or((rest, "")))
}

pub(crate) fn claim_volume(name: &str, claim: &str) -> Value {
    json!({"name": name, "persistentVolumeClaim": {"claimName": claim}})
}

fn folder_of(sources: &[Source<'_>]) -> String {
    common_parent(&sources.iter().map(|source| source.path).collect::<Vec<_>>())
}

/// Returns the `pvc://` URI at which the node's cache holds the model, if the service was matched
/// to a cache.
pub(crate) fn cached_copy(uri: &str, cx: &Context<'_>) -> Result<Option<String>, Obstacle> {
    let cache = &cx.labels[keys::LOCAL_MODEL];
    if cache.is_null() {
        return Ok(None);
    }
    let claim = cx.annotation(keys::LOCAL_MODEL_CLAIM).ok_or_else(|| {
        unusable(
            FieldPath::annotation(keys::LOCAL_MODEL_CLAIM),
            "is missing for a cached model; apply the service again",
        )
    })?;
    let source = cx.annotations[keys::LOCAL_MODEL_SOURCE].text();
    let folder = if cx.facts.catalog().names_cache_folders() {
        cache.text().to_owned()
    } else {
        names::short_hash(&Sha256::digest(source), 8)
    };
    let below = uri.strip_prefix(source).unwrap_or(uri);
    Ok(Some(format!(
        "pvc://{claim}/models/{folder}/{}",
        below.strip_prefix('/').unwrap_or(below)
    )))
}

fn annotated_spec(cx: &Context<'_>) -> Result<Option<StorageSpec>, Obstacle> {
    if cx.annotation(keys::STORAGE_SPEC) != Some("true") {
        return Ok(None);
    }
    let parameters: Option<_> = serde_json::from_str(
        cx.annotation(keys::STORAGE_SPEC_PARAMETERS)
            .unwrap_or("null"),
    )
    .map_err(|error| {
        let message = format!(
            "must be a JSON object of strings; see column {}",
            error.column()
        );
        unusable(
            FieldPath::annotation(keys::STORAGE_SPEC_PARAMETERS),
            message,
        )
    })?;
    let key = cx.annotations[keys::STORAGE_SPEC_KEY].text().to_owned();
    Ok(Some(StorageSpec {
        key,
        parameters: parameters.unwrap_or_default(),
    }))
}

struct Download<'a> {
    sources: &'a [Source<'a>],
    volume: &'a str,
    container: Option<&'a StorageContainer>,
    spec: Option<&'a StorageSpec>,
}

impl Download<'_> {
    fn add_to(&self, pod: &mut Value, readers: &[&str], cx: &Context<'_>) -> Result<(), Obstacle> {
        let folder = folder_of(self.sources);
        share(
            pod,
            readers,
            empty_dir(self.volume),
            &model_access(cx).mount(self.volume, &folder),
        );
        let pairs = self.sources.iter().map(|source| [source.uri, source.path]);
        let mut init = initializer::bare(cx)?;
        init.set("args", pairs.flatten().collect::<Value>());
        init.list("volumeMounts")
            .push(Access::Writable.mount(self.volume, &folder));
        match self.spec {
            Some(spec) => storage_spec::attach(&mut init, spec, cx)?,
            None => credentials::from_account(&mut init, pod, None, cx)?,
        }
        let bundle = CaBundle::of(&init, cx)?;
        if let Some(storage) = self.container {
            merge::containers(&mut init, &storage.container);
        }
        initializer::resize(&mut init, cx);
        if let Some(bundle) = bundle {
            bundle.mount(&mut init, pod);
        }
        initializer::speed_up_hugging_face(&mut init);
        if cx.annotation(keys::CONFIDENTIAL) == Some("true") {
            initializer::decrypt(
                &mut init,
                cx.annotations[keys::CONFIDENTIAL_RESOURCE].filled(),
            );
        }
        pod.list("initContainers").push(init);
        Ok(())
    }
}
