//! Queues the LLMInferenceServices that have read a changed object, and the
//! LLMInferenceServiceConfigs whose users have changed.

use crate::{
    cluster::{Cause, Cluster, entry::Entry, store::Change},
    controller::{
        llm::readers::{Readers, Reading},
        queue::{Job, Priority, Queue},
    },
    kinds::{Link, llm::presets},
    object::Kind,
};
use std::time::Duration;

/// How long a new preset waits before it wakes its services. Presets are applied as a set, and no
/// model should load on part of a set.
const GRACE: Duration = Duration::from_secs(10);

/// The part of the waker that queues LLMInferenceServices and their configs.
pub struct LlmWaker<'a> {
    pub cluster: &'a Cluster,
    pub queue: &'a Queue,
    pub readers: &'a Readers,
}

impl LlmWaker<'_> {
    /// Wakes the jobs that have read the changed object, and the configs that a changed service has
    /// taken up or dropped.
    pub fn changed(&self, kind: Kind, change: &Change, cause: Cause) {
        if kind == Kind::LlmService {
            self.wake_configs(change);
        }
        let site = &self.cluster.config.load().llm;
        let is_config = kind == Kind::LlmConfig;
        // A change of only a config's status does not affect its services.
        if is_config && !change.is_edit() && change.entries().count() == 2 {
            return;
        }
        // Hundreds of services may have read one config or Gateway.
        let priority = match kind {
            Kind::LlmConfig | Kind::Gateway | Kind::GatewayClass => Priority::Backlog,
            _ if cause == Cause::Listed => Priority::Backlog,
            _ => Priority::Event,
        };
        for entry in change.entries() {
            let waits = is_config && change.old.is_none() && presets::is_preset(&entry.key.1, site);
            for job in self.readers_of(kind, entry) {
                if waits {
                    self.queue.add_after(job, GRACE)
                } else {
                    self.queue.add(job, priority)
                }
            }
        }
    }

    /// Returns the jobs that have read an object, either by its name or as a member of a routing
    /// group or of a Gateway's Services.
    fn readers_of(&self, kind: Kind, entry: &Entry) -> Vec<Job> {
        let groups = entry.links.iter().filter_map(|link| match link {
            Link::Group(group) => Some(Reading::group(kind, &entry.key.0, group)),
            _ => None,
        });
        let own = Reading::object(kind, &entry.key.0, &entry.key.1);
        Vec::from_iter(groups.chain([own]).flat_map(|it| self.readers.of(it)))
    }

    /// Queues every config that an LLMInferenceService used before a change or uses after it, so
    /// that their lists of users are brought up to date.
    fn wake_configs(&self, change: &Change) {
        let before = change.old.iter().flat_map(|it| configs_of(it));
        let after = change.new.iter().flat_map(|it| configs_of(it));
        let Some(service) = change.entries().next() else {
            return;
        };
        let jobs = |name: &str| {
            let places = [&*service.key.0, &self.cluster.site.home].into_iter();
            let found = places.filter_map(|it| self.cluster.get(Kind::LlmConfig, it, name));
            let kind = Kind::LlmConfig;
            Vec::from_iter(found.map(|it| Job {
                kind,
                key: it.key.clone(),
            }))
        };
        let wake = |job| self.queue.add(job, Priority::Event);
        match (&change.old, &change.new) {
            (Some(old), Some(new)) if old.links == new.links => {}
            (Some(_), Some(_)) => before.chain(after).flat_map(jobs).for_each(wake),
            _ => {
                before.chain(after).flat_map(jobs).for_each(wake);
                let site = &self.cluster.config.load().llm;
                presets::shipped(site)
                    .flat_map(|it| jobs(&it))
                    .for_each(wake);
            }
        }
    }
}

fn configs_of(service: &Entry) -> impl Iterator<Item = &str> {
    service.links.iter().filter_map(|link| match link {
        Link::Config(config) => Some(&*config.1),
        _ => None,
    })
}
