//! The last step for each workload: its `storageUris`, and its cost in the object's budget.

use super::resolver::Resolver;
use crate::{
    inject::{self, storage_spec::StorageSpec, volumes::Source},
    json::size::Size,
    object::{
        Obstacle, keys,
        service::{self, Component, Role},
    },
    workload::Workload,
};

/// A workload's labels and annotations go on its Deployment, its pods, its Service and its
/// autoscaler.
const COPIES_OF_MARKS: usize = 4;

impl Resolver<'_> {
    pub fn finish(
        &mut self,
        component: Component<'_>,
        workload: &mut Workload,
    ) -> Result<(), Obstacle> {
        let attached = self.attach_storage(component, workload);
        let marks = Size::of(&workload.labels) + Size::of(&workload.annotations);
        let rest = Size::of(&workload.pod) + Size::of(&workload.settings);
        self.budget.spend(rest + marks * COPIES_OF_MARKS)?;
        attached
    }

    fn attach_storage(
        &self,
        component: Component<'_>,
        workload: &mut Workload,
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
        let key = storage
            .key()
            .get()
            .filter(|_| storage.parameters().is_set());
        let spec = key.map(|key| StorageSpec {
            key: key.to_owned(),
            parameters: storage.parameters().to_map(),
        });
        let cx = inject::Context {
            namespace: self.service.namespace(),
            labels: &workload.labels,
            annotations: &workload.annotations,
            config: self.cx.config,
            facts: self.cx.facts,
        };
        let container = component.view().storage_container_name().filled();
        inject::storage::several(&mut workload.pod, &sources, container, spec.as_ref(), &cx)
            .map_err(|obstacle| obstacle.at(component.path().field("storageUris")))
    }
}
