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

/// The kinds that rendering reads besides the parent. Rendering from a stale cache of one of them
/// would roll running pods back.
pub const INPUTS: &[Kind] = &[
    Kind::ConfigMap,
    Kind::ServingRuntime,
    Kind::ClusterServingRuntime,
    Kind::ClusterStorageContainer,
    Kind::LlmConfig,
];

/// What is remembered of a job between its runs. Losing this state costs only an extra API call or
/// a delay, and never gives a wrong result.
#[derive(Default, PartialEq)]
pub struct Memory {
    pub(super) rewrites: Rewrites,
    /// The parent's held pod templates, kept here until they have been written to its status.
    pub(super) holds: Option<Holds>,
    pub(super) events: Turns,
    /// The size of a plan that did not fit the memory budget, so that the plan is not made again
    /// until it fits.
    pub(super) planned: Size,
    /// The time when a parent's paced roll-out may start, or when the status of an
    /// LLMInferenceServiceConfig may be written again.
    pub(super) turn: Option<Instant>,
    /// The time until which the services that have dropped an LLMInferenceServiceConfig still count
    /// as its users.
    pub(super) grace: Option<Instant>,
    /// Whether a stranger had a child's name. If so, each child is looked up before it is created.
    pub(super) contested: bool,
    /// Whether usher was forbidden to give the service's ConfigMap of models an owner, so that this
    /// is not tried again.
    pub(super) orphan_list: bool,
    /// The names of the TrainedModels that the service had at the job's last run.
    pub(super) models: BTreeSet<Arc<str>>,
    /// The dependants that were to be deleted with the parent, but whose deletion was refused.
    pub(super) left_behind: Vec<Value>,
}

impl Memory {
    fn template(&self, kind: Kind, wanted: &Value) -> TemplateUpdate {
        let holds = self.holds.as_ref();
        holds.map_or(TemplateUpdate::Follow, |it| {
            it.template(kind, wanted.name())
        })
    }

    /// Returns the live child as it should be written, or `None` if it needs no write.
    pub(super) fn change(&self, kind: Kind, live: &Value, wanted: &Value) -> Option<Value> {
        let template = self.template(kind, wanted);
        self.rewrites.change(kind, live, wanted, template)
    }

    /// Notes how a child that was just written still differs from `wanted`, so that a difference
    /// that the API server or a hook puts back causes no further write.
    pub(super) fn learn(&mut self, kind: Kind, stored: &Value, wanted: &Value) {
        let template = self.template(kind, wanted);
        self.rewrites.learn(kind, stored, wanted, template);
    }
}

/// The state that all reconciles share during one term as the leader.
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

/// Returns the current time as a Kubernetes timestamp, in whole seconds.
pub fn now() -> String {
    jiff::Timestamp::now()
        .strftime("%Y-%m-%dT%H:%M:%SZ")
        .to_string()
}

impl Controller<'_> {
    /// Runs the core, and fetches the objects that it asks for with the reconcilers' own fetcher.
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
