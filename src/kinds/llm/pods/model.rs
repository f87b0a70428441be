//! Makes the model available to one container of a pod: from a PersistentVolumeClaim, from an OCI
//! image, or by a download.

use super::adapters;
use crate::{
    go::merge,
    inject::{
        self, credentials,
        initializer::{self, CaBundle},
        oci,
        storage::{cached_copy, claim_of, claim_volume},
        volumes::{Access, DOWNLOAD_VOLUME, Source, empty_dir, share, unusable},
    },
    json::{Json, without},
    kinds::llm::{input::PlanInput, names, view::Weights},
    object::{
        FieldPath, Obstacle,
        container::ContainerJson,
        keys,
        uri::{common_parent, scheme},
        view::{Container, PodSpec},
    },
    text::Uri,
};
use serde_json::Value;

pub const TOKENIZER: &str = "tokenizer";
const TOKENIZER_FILES: &str = concat!(
    r#"["tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.json", "#,
    r#""merges.txt", "config.json", "generation_config.json"]"#
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Server,
    /// The tokenizer in the scheduler's pod. It needs neither the weights nor the adapters.
    Tokenizer,
}

impl Reader {
    fn container(self) -> &'static str {
        match self {
            Reader::Server => names::MAIN,
            Reader::Tokenizer => TOKENIZER,
        }
    }

    fn folder(self) -> &'static str {
        match self {
            Reader::Server => keys::MODEL_DIR,
            Reader::Tokenizer => "/mnt/models/base",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Loader<'a> {
    pub reader: Reader,
    /// The ServiceAccount whose Secrets a download uses.
    pub account: &'a Value,
    /// The pod spec of the live workload, if there is one.
    pub live: PodSpec<'a>,
    pub input: PlanInput<'a>,
}

impl<'a> Loader<'a> {
    fn context(self) -> inject::Context<'a> {
        let PlanInput { service, cx, .. } = self.input;
        inject::Context {
            namespace: service.namespace(),
            labels: service.labels().json(),
            annotations: service.annotations().json(),
            config: cx.config,
            facts: cx.facts,
        }
    }

    pub fn add_to(self, pod: &mut Value) -> Result<(), Obstacle> {
        let model = self.input.spec.model();
        if !self.input.spec.downloads() {
            return Ok(());
        }
        let cached = cached_copy(model.uri().text(), &self.context())?;
        let uri = cached.as_deref().unwrap_or(model.uri().text());
        let mut adapters = model.adapters_by_name();
        adapters.retain(|_| self.reader == Reader::Server);
        let (claimed, fetched): (Vec<_>, Vec<_>) = adapters
            .into_iter()
            .partition(|adapter| claim_of(adapter.uri().text()).is_some());
        let place = |it: Weights<'a>| (it.uri().text(), adapters::folder(it));
        let mut downloads: Vec<(&str, String)> = fetched.into_iter().map(place).collect();
        match scheme(uri) {
            Some("pvc") => self.mount_claim(pod, uri, "kserve-pvc-source", self.reader.folder()),
            Some("oci" | "oci+native") => self.mount_image(pod, uri)?,
            Some("hf" | "s3") => downloads.insert(0, (uri, keys::MODEL_DIR.to_owned())),
            _ => {
                return Err(unloadable(
                    uri,
                    "has none of the schemes hf, s3, pvc, oci and oci+native; use one, or turn storageInitializer off",
                ));
            }
        }
        if !downloads.is_empty() {
            self.download(pod, &downloads)?;
        } else if scheme(uri) != Some("oci+native") {
            take_initializer(pod);
        }
        for adapter in claimed {
            let (volume, folder) = (adapters::volume(adapter), adapters::folder(adapter));
            self.mount_claim(pod, adapter.uri().text(), &volume, &folder);
        }
        if let Some(server) = pod.named_mut("containers", names::MAIN)
            && self.reader == Reader::Server
        {
            adapters::announce(server, self.input);
        }
        Ok(())
    }

    /// Whether the pod has the container that reads the model, and that container mounts no volume
    /// of this name yet.
    fn lacks(self, pod: &Value, volume: &str) -> bool {
        let reader = PodSpec::of(pod).containers().named(self.reader.container());
        reader.is_some_and(|reader| reader.volume_mounts().named(volume).is_none())
    }

    fn mount_claim(self, pod: &mut Value, uri: &str, volume: &str, folder: &str) {
        if let Some((claim, below)) = claim_of(uri)
            && self.lacks(pod, volume)
        {
            let mut mount = Access::ReadOnly.mount(volume, folder);
            mount.set_some("subPath", Some(below).filter(|it| !it.is_empty()));
            share(
                pod,
                &[self.reader.container()],
                claim_volume(volume, claim),
                &mount,
            );
        }
    }

    fn mount_image(self, pod: &mut Value, uri: &str) -> Result<(), Obstacle> {
        let cx = self.context();
        let reader = self.reader.container();
        if oci::image(uri, cx.config)?.is_none() {
            let fault = "is an image, and those are switched off; ask the cluster's \
                         administrator to set storageInitializer.enableModelcar, or use oci+native";
            return Err(unloadable(uri, fault));
        }
        if PodSpec::of(pod).containers().named(reader).is_none() {
            return Err(unloadable(uri, "needs a container named main; add one"));
        }
        let path = self.reader.folder();
        oci::several(pod, &[Source { uri, path }], &[reader], &cx)
    }

    /// Adds one storage initializer, which fetches each URI in `all` into its folder.
    fn download(self, pod: &mut Value, all: &[(&str, String)]) -> Result<(), Obstacle> {
        let cx = self.context();
        let folders = Vec::from_iter(all.iter().map(|(_, folder)| folder.as_str()));
        let is_model_alone = folders == [keys::MODEL_DIR];
        let running = self
            .live
            .init_containers()
            .named(keys::INITIALIZER_CONTAINER);

        let mut init = initializer::bare(&cx)?;
        // A new image in the config must not reload every model.
        init.set_some("image", running.and_then(|it| it.image().filled()));
        let pairs = all.iter().flat_map(|(uri, folder)| [*uri, folder]);
        init.set("args", pairs.collect::<Value>());
        let confidential = self.input.spec.model().confidential();
        if is_model_alone && confidential.enabled().is_on() {
            initializer::decrypt(&mut init, confidential.resource_id().filled());
        }
        if let Some(own) = take_initializer(pod) {
            merge::containers(&mut init, &without(&own, &["args", "command"]));
        }
        let shared = common_parent(&folders);
        init.add_named(
            "volumeMounts",
            Access::Writable.mount(DOWNLOAD_VOLUME, &shared),
        );
        let seen_at = if is_model_alone {
            self.reader.folder()
        } else {
            &shared
        };
        let mount = Access::ReadOnly.mount(DOWNLOAD_VOLUME, seen_at);
        share(
            pod,
            &[self.reader.container()],
            empty_dir(DOWNLOAD_VOLUME),
            &mount,
        );
        credentials::from_this_account(&mut init, pod, self.account, &cx)?;

        let is_from_hub = all.iter().any(|(uri, _)| scheme(uri) == Some("hf"));
        if is_from_hub && running.is_none_or(has_hub_settings) {
            initializer::speed_up_hugging_face(&mut init);
        }
        if let Some(bundle) = CaBundle::of(&init, &cx)?
            && !(is_from_hub && is_model_alone)
        {
            bundle.mount(&mut init, pod);
        }
        if self.reader == Reader::Tokenizer {
            init.default_env("STORAGE_ALLOW_PATTERNS", TOKENIZER_FILES);
        }
        pod.list("initContainers").push(init);
        Ok(())
    }
}

/// Whether a live storage initializer has any `HF_` variable. An initializer that an older release
/// made has no such variables, and usher does not add them to it.
fn has_hub_settings(init: Container<'_>) -> bool {
    init.env()
        .iter()
        .any(|it| it.name().text().starts_with("HF_"))
}

/// Removes and returns the pod's own entry for the storage initializer. That entry holds only
/// overrides, and is never a whole container.
fn take_initializer(pod: &mut Value) -> Option<Value> {
    let all = pod.get_mut("initContainers")?.as_array_mut()?;
    let is_it = |one: &Value| Container::of(one).name() == keys::INITIALIZER_CONTAINER;
    let own = all.remove(all.iter().position(is_it)?);
    if all.is_empty() {
        pod.unset("initContainers");
    }
    Some(own)
}

fn unloadable(uri: &str, fault: &str) -> Obstacle {
    let message = format!("{} {fault}", Uri(uri));
    unusable(FieldPath::new("spec.model.uri"), message)
}
