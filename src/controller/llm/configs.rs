//! Reconciles an LLMInferenceServiceConfig: keeps its finalizer, and lists in its status the
//! LLMInferenceServices that use it.

use crate::{
    cluster::{ApiError, entry::Entry},
    controller::{
        next::Next,
        queue::Job,
        state::{Controller, Memory, now},
    },
    json::Json,
    kinds::{
        Link,
        llm::{presets, usage, view::Llm},
    },
    object::{Kind, keys::LLM_CONFIG_FINALIZER as FINALIZER, view::Object},
};
use serde_json::{Value, json};
use std::{collections::HashSet, sync::Arc, time::Duration};
use tokio::time::Instant;

/// The least time between two writes of the status of a config in usher's namespace. That status is
/// large, and lists every service.
const PAUSE: Duration = Duration::from_secs(5);
/// How long a service that has dropped a config still counts as its user, so that an edit that is
/// rolled back at once finds the config again.
const GRACE: Duration = Duration::from_secs(10);

impl Controller<'_> {
    /// Reconciles an LLMInferenceServiceConfig's finalizer, and the list of users in its status.
    pub async fn llm_config(&self, job: &Job, memory: &mut Memory) -> Result<Next, ApiError> {
        let (namespace, name) = (&*job.key.0, &*job.key.1);
        let Some(entry) = self.cluster.get(job.kind, namespace, name) else {
            *memory = Memory::default();
            return Ok(Next::Rest);
        };
        if let Some(turn) = memory.turn.filter(|turn| *turn > Instant::now()) {
            return Ok(Next::After(turn - Instant::now()));
        }
        memory.turn = None;
        // A cache that is not current may lack the services that use this config.
        if !self
            .cluster
            .state_everywhere(Kind::LlmService)
            .proves_absence()
        {
            return Ok(Next::once_current());
        }
        let mut config = entry.value();
        let mut users = self.users_of(namespace, name);
        let next = self.add_recent_users(&config, &mut users, memory);
        let is_held = Object::of(&config).has_finalizer(FINALIZER);
        let is_let_go = config.is_terminating() && (users.is_empty() || !is_held);
        if is_held == is_let_go {
            let mut finalizers = Object::of(&config).finalizers_but(FINALIZER);
            finalizers.extend((!is_let_go).then_some(FINALIZER));
            let patch = json!({"finalizers": finalizers});
            self.patch_metadata(job.kind, &mut config, patch).await?;
        }
        if !is_let_go {
            let names = users.iter().map(|user| (&*user.key.0, &*user.key.1));
            let status = usage::status(&config, &names.collect(), &now());
            let is_news = self.write_status(job.kind, &mut config, status).await?;
            let is_shared = namespace == self.cluster.site.home;
            memory.turn = (is_news && is_shared).then(|| Instant::now() + PAUSE);
        }
        Ok(next)
    }

    /// Adds to `users` the services that dropped the config within the grace period, and returns
    /// when that period ends.
    fn add_recent_users(
        &self,
        config: &Value,
        users: &mut Vec<Arc<Entry>>,
        memory: &mut Memory,
    ) -> Next {
        let current = HashSet::<_>::from_iter(users.iter().map(|it| (&*it.key.0, &*it.key.1)));
        let listed = Llm::of(config).status().referenced_by().iter();
        let names = listed.map(|it| (it.namespace().text(), it.name().text()));
        let former = names.filter(|it| !current.contains(it));
        let former =
            Vec::from_iter(former.filter_map(|it| self.cluster.get(Kind::LlmService, it.0, it.1)));
        let until = memory
            .grace
            .take()
            .unwrap_or_else(|| Instant::now() + GRACE);
        if former.is_empty() || until <= Instant::now() {
            return Next::Rest;
        }
        memory.grace = Some(until);
        users.extend(former);
        Next::After(until - Instant::now())
    }

    /// Returns the LLMInferenceServices that use a config. For a shipped preset these are all that
    /// can refer to it (those in its namespace, or everywhere if that is the home namespace), since
    /// an edit may make any of them need the preset.
    fn users_of(&self, namespace: &str, name: &str) -> Vec<Arc<Entry>> {
        let scope = if namespace == self.cluster.site.home {
            ""
        } else {
            namespace
        };
        if presets::is_shipped(name, &self.cluster.config.load().llm) {
            let all = self.cluster.all(Kind::LlmService);
            return all
                .filter(|it| scope.is_empty() || *it.key.0 == *scope)
                .collect();
        }
        let links = [Link::config(namespace, name), Link::config("", name)];
        let users = |link| self.cluster.linked(Kind::LlmService, link, scope);
        links.iter().flat_map(users).collect()
    }
}
