//! What all reconciles share, and what each job keeps between its runs.

use super::{
    llm::readers::Readers,
    memory_budget::MemoryBudget,
    mesh::site::Meshes,
    queue::{Job, Queue},
    rate::Turns,
};
use crate::{
    cluster::{CacheState, Client, Cluster, fetch::Fetcher, lookup::CoreOutput},
    facts::Facts,
    json::{Json, size::Size},
    object::Kind,
    plan::{
        drift::{Rewrites, TemplateUpdate},
        hold::Holds,
    },
};
use serde_json::Value;
use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex},
    time::Duration,
};
use tokio::time::Instant;

/// How long a slow list may keep the other kinds from being reconciled.
pub const LONGEST_WARM_UP: Duration = Duration::from_secs(60);

/// What rendering reads besides the object. An old version of one of them would roll running pods
/// back.
pub const INPUTS: &[Kind] = &[
    Kind::ConfigMap,
    Kind::ServingRuntime,
    Kind::ClusterServingRuntime,
    Kind::ClusterStorageContainer,
    Kind::LlmConfig,
];

/// What is remembered of a job between its runs. Losing it costs a call or a wait, never
/// correctness.
#[derive(Default, PartialEq)]
pub struct Memory {
    pub(super) rewrites: Rewrites,
    /// Until the status has them.
    pub(super) holds: Option<Holds>,
    pub(super) events: Turns,
    /// Of a plan that found no room, so that it is not made again until there is some.
    pub(super) planned: Size,
    /// When its paced roll-out may start, or for a config when it may be written again.
    pub(super) turn: Option<Instant>,
    /// Of a config: until when the services that have dropped it count as its users.
    pub(super) grace: Option<Instant>,
    /// A child's name was taken, so look before creating.
    pub(super) contested: bool,
    /// Its list of models may not be given an owner, so that is not tried again.
    pub(super) orphan_list: bool,
    /// The TrainedModels that it had at its last run.
    pub(super) models: BTreeSet<Arc<str>>,
    /// The dependants that were to go with it, and that could not be deleted.
    pub(super) left_behind: Vec<Value>,
}

impl Memory {
    fn template(&self, kind: Kind, wanted: &Value) -> TemplateUpdate {
        let holds = self.holds.as_ref();
        holds.map_or(TemplateUpdate::Follow, |it| {
            it.template(kind, wanted.name())
        })
    }

    /// The child as it should be written, if it should be.
    pub(super) fn change(&self, kind: Kind, live: &Value, wanted: &Value) -> Option<Value> {
        let template = self.template(kind, wanted);
        self.rewrites.change(kind, live, wanted, template)
    }

    /// Learns from the answer to a write.
    pub(super) fn learn(&mut self, kind: Kind, stored: &Value, wanted: &Value) {
        let template = self.template(kind, wanted);
        self.rewrites.learn(kind, stored, wanted, template);
    }
}

pub struct Controller<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) client: &'a Client,
    pub(super) started: Instant,
    pub(super) queue: Arc<Queue>,
    pub(super) memories: Mutex<HashMap<Job, Memory>>,
    pub(super) roll_outs: Mutex<Turns>,
    pub(super) memory_budget: MemoryBudget,
    pub(super) fetcher: Arc<Fetcher>,
    pub(super) readers: Arc<Readers>,
    pub(super) meshes: Meshes,
}

pub fn now() -> String {
    jiff::Timestamp::now()
        .strftime("%Y-%m-%dT%H:%M:%SZ")
        .to_string()
}

impl Controller<'_> {
    pub(super) async fn with_fetched_facts<T>(
        &self,
        work: impl Fn(&dyn Facts) -> T,
    ) -> CoreOutput<T> {
        self.cluster
            .with_facts_fetched_by(&self.fetcher, None, work)
            .await
    }

    /// Whether a job would read a cache that may have missed changes.
    pub(super) fn is_in_doubt(&self, kinds: &[Kind], namespace: &str) -> bool {
        kinds.iter().any(|kind| {
            // The only ConfigMaps that are watched are usher's own, and every namespace reads them.
            let state = match kind {
                Kind::ConfigMap => self.cluster.state_everywhere(*kind),
                _ => self.cluster.state_of(*kind, namespace),
            };
            state == CacheState::Stale
        })
    }
}
