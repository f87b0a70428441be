//! The last step for each workload: adds the download of its `storageUris`, and counts its size
//! against the limit on what one service may render.

use super::resolver::Resolver;
use crate::{
    facts::without_credentials::WithoutCredentials,
    inject::{self, storage_spec::StorageSpec, volumes::Source},
    json::size::Size,
    object::{
        Obstacle, keys,
        service::{self, Component, Role},
    },
    workload::Workload,
};

/// How many copies are made of a workload's labels and annotations: they go on its Deployment, its
/// pods, its Service and its autoscaler.
const COPIES_OF_MARKS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Credentials {
    Attached,
    Omitted,
}

impl Resolver<'_> {
    pub fn finish(
        &mut self,
        component: Component<'_>,
        workload: &mut Workload,
    ) -> Result<(), Obstacle> {
        let mut attached = self.attach_storage(component, workload, Credentials::Attached);
        if attached.is_err() && self.survey.is_some() {
            // The hooks cannot read ServiceAccounts, and that must not hide what the download adds
            // to the pod.
            self.pass(attached)?;
            let bare = self.attach_storage(component, workload, Credentials::Omitted);
            attached = self.pass(bare).map(drop);
        }
        let marks = Size::of(&workload.labels) + Size::of(&workload.annotations);
        let rest = Size::of(&workload.pod) + Size::of(&workload.settings);
        self.budget.spend(rest + marks * COPIES_OF_MARKS)?;
        attached
    }

    fn attach_storage(
        &self,
        component: Component<'_>,
        workload: &mut Workload,
        credentials: Credentials,
    ) -> Result<(), Obstacle> {
        let entries = component.view().storage_uris().iter();
        let sources: Vec<_> = entries
            .map(|entry| Source {
                uri: entry.uri().text(),
                path: entry.mount_path().filled().unwrap_or(keys::MODEL_DIR),
            })
            .collect();
        if sources.is_empty() {
            return Ok(());
        }
        let predictor = match component.role {
            Role::Predictor => component,
            _ => service::predictor(self.service.json()),
        };
        let storage = predictor.model().storage();
        let key = if storage.parameters().is_set() && credentials == Credentials::Attached {
            storage.key().get()
        } else {
            None
        };
        let spec = key.map(|key| StorageSpec {
            key: key.to_owned(),
            parameters: storage.parameters().to_map(),
        });
        let cx = inject::Context {
            namespace: self.service.namespace(),
            labels: &workload.labels,
            annotations: &workload.annotations,
            config: self.cx.config,
            facts: match credentials {
                Credentials::Attached => self.cx.facts,
                Credentials::Omitted => &WithoutCredentials(self.cx.facts),
            },
        };
        let container = component.view().storage_container_name().filled();
        inject::storage::several(&mut workload.pod, &sources, container, spec.as_ref(), &cx)
            .map_err(|obstacle| obstacle.at(component.path().field("storageUris")))
    }
}
