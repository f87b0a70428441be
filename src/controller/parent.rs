//! One reconcile of a parent: an object whose plan is a set of children and a status.

use super::{
    converge::{Pace, Run},
    llm::readers::Noting,
    memory_budget::Permit,
    next::Next,
    queue::{Job, Priority},
    state::{Controller, INPUTS, Memory, now},
    unknown,
};
use crate::{
    cluster::{ApiError, Cluster, entry::Entry, jitter, lookup::CoreOutput},
    json::{Json, size::Size},
    kinds::{
        Link,
        mesh::{self, model::is_model_of},
        row::{Finalizer, Parent},
    },
    object::{Kind, Obstacle, reasons, view::Object},
    plan::{Context, Observed, Plan, Verdict, child_kinds::CHILD_KINDS, hold::Holds},
};
use serde_json::{Value, json};
use std::{cell::Cell, sync::Arc, time::Duration};

/// How often a parent is reconciled if it depends on Secrets or ConfigMaps, whose changes no watch
/// reports.
const RECHECK: Duration = Duration::from_secs(300);

/// How often a job runs while its parent's deletion is waiting, or if the job has read a user's
/// ConfigMap. Such ConfigMaps are not watched, but users expect their edits to take effect.
const POLL: Duration = Duration::from_secs(10);

fn owned(cluster: &Cluster, kind: Kind, link: &Link, namespace: &str) -> Vec<Arc<Entry>> {
    match link {
        Link::Parent(parent, name) if !kind.is_namespaced() => {
            cluster.linked(kind, &Link::distant_parent(*parent, namespace, name), "")
        }
        _ => cluster.linked(kind, link, namespace),
    }
}

/// Returns the cached objects of these kinds that have this link, as the children in an `Observed`.
pub fn children(cluster: &Cluster, kinds: &[Kind], link: &Link, namespace: &str) -> Observed {
    let mut observed = Observed {
        now: now(),
        ..Observed::default()
    };
    for kind in kinds {
        let all = owned(cluster, *kind, link, namespace);
        observed.children.extend(
            all.iter()
                .map(|entry| ((*kind, entry.key.1.to_string()), entry.value())),
        );
    }
    observed
}

/// Returns a parent's children and pods, from the caches.
pub fn observe(cluster: &Cluster, kind: Kind, parent: &Parent, object: &Value) -> Observed {
    let namespace = object.namespace();
    let link = Link::Parent(kind, object.name().into());
    let mut observed = children(cluster, parent.children, &link, namespace);
    if cluster.state_of(Kind::Pod, namespace).is_listed() {
        observed.pods = Some(
            cluster
                .linked(Kind::Pod, &link, namespace)
                .iter()
                .map(|pod| pod.value())
                .collect(),
        );
    }
    observed
}

impl Controller<'_> {
    pub(super) async fn reconcile_parent(
        &self,
        parent: &Parent,
        job: &Job,
        priority: Priority,
        memory: &mut Memory,
    ) -> Result<Next, ApiError> {
        let namespace = &*job.key.0;
        let name = &*job.key.1;
        self.readers.forget(job);
        let Some(entry) = self.cluster.get(job.kind, namespace, name) else {
            return Ok(self.after_deletion(parent, job, memory).await);
        };
        let size = entry.size() + memory.planned + self.size_of_children(parent, job);
        let mut permit = Permit::default();
        if let Err(later) = self.memory_budget.take(&mut permit, size) {
            return Ok(later);
        }
        let mut object = entry.value();
        if object.is_terminating() {
            return match &parent.finalizer {
                Some(finalizer) => self.let_go(finalizer, job, object, memory).await,
                None => Ok(Next::Rest),
            };
        }
        // Any dependants that a deleted parent of this name left behind belong to this parent.
        memory.left_behind.clear();
        // Until the config is read, every parent would be reported as broken, though nothing has
        // changed for it.
        if !self.cluster.has_config() {
            return Ok(Next::Rest);
        }
        if self.is_in_doubt(INPUTS, namespace)
            || self.is_in_doubt(&[Kind::InferenceService], namespace)
        {
            return Ok(Next::once_current());
        }
        if let Some(finalizer) = &parent.finalizer {
            self.hold_deletion(job.kind, finalizer, &mut object).await?;
        }
        let (model, poll) = self.load_model(job, &object).await;
        if model.is_none() && self.cluster.runs_mesh() && is_model_of(job.kind, &object) {
            // The namespace's mesh has not been reconciled yet. That job will wake this model.
            return Ok(Next::Rest);
        }
        let stored = Object::of(&object);
        self.watch_what_it_has(stored);
        memory.rewrites.recall(stored.status().json());
        let recall = || Holds::recall(&object, &entry.writer);
        let is_first_sight = memory.holds.get_or_insert_with(recall).is_first_sight();
        let mut run = Run::new(memory, observe(self.cluster, job.kind, parent, &object));
        run.serving = Verdict::of(&object).is_true();
        run.permit = permit;
        // KServe puts a Deployment's generation in `observedGeneration`, so in a status that KServe
        // wrote a mismatch does not mean an edit.
        let is_edited = priority == Priority::Edit || !(stored.is_observed() || is_first_sight);
        let pace = if is_edited && stored.status().is_set() {
            Pace::AtOnce
        } else {
            Pace::InTurn
        };
        let replan = async |run: &mut Run<'_>| {
            let mut plan = self.plan(parent, job, &object, model.as_ref(), run).await;
            if let Some(holds) = &mut run.memory.holds {
                holds.keep_behaviors(&mut plan, &run.observed, &run.memory.rewrites);
                holds.review(&plan, &run.observed, &run.memory.rewrites);
            }
            plan
        };
        let mut plan = match self.converge(pace, &mut run, replan).await {
            Ok(plan) => plan,
            Err(later) => return Ok(later),
        };
        if is_first_sight || !stored.is_observed() {
            let events = unknown::events(self.cluster, job.kind, &object, &plan.status);
            plan.events.extend(events);
        }
        self.report(job.kind, object, plan, &mut run).await?;
        Ok(run.next.or_sooner(poll))
    }

    fn size_of_children(&self, parent: &Parent, job: &Job) -> Size {
        let link = Link::Parent(job.kind, (*job.key.1).into());
        let linked = |kind: &Kind| self.cluster.linked(*kind, &link, &job.key.0);
        let children = parent.children.iter().flat_map(linked);
        children.map(|child| child.size()).sum()
    }

    /// Writes the parent's status, and then its events if the status changed. The status also
    /// records what must survive a restart: held pod templates, and differences that a write did
    /// not remove.
    async fn report(
        &self,
        kind: Kind,
        mut object: Value,
        mut plan: Plan,
        run: &mut Run<'_>,
    ) -> Result<(), ApiError> {
        run.memory.rewrites.store(&mut plan.status, &run.observed);
        if let Some(holds) = &mut run.memory.holds {
            if run.memory.turn.is_some() {
                holds.note_waiting(&plan, &run.observed, &run.memory.rewrites);
            }
            holds.store(&mut plan, &object, &run.observed);
        }
        let is_news = self.write_status(kind, &mut object, plan.status).await?;
        run.memory.holds = None;
        if is_news {
            for event in &plan.events {
                self.publish(&object, event, run.memory).await;
            }
        }
        Ok(())
    }

    /// Starts the on-demand watches of the child kinds that a parent's status mentions, so that an
    /// unwanted child is found even if no other parent uses its kind.
    fn watch_what_it_has(&self, parent: Object<'_>) {
        for row in CHILD_KINDS {
            if row
                .used_by
                .is_some_and(|it| parent.status().condition(it).is_some())
            {
                self.cluster.need(row.kind);
            }
        }
    }

    /// Plans a parent, and notes in `run` when to plan it again. `model` is the status of the
    /// parent's predictor, if ModelMesh runs that predictor.
    async fn plan(
        &self,
        parent: &Parent,
        job: &Job,
        object: &Value,
        model: Option<&Value>,
        run: &mut Run<'_>,
    ) -> Plan {
        let plan = |cx: Context<'_>| match model {
            Some(model) => mesh::status::plan(object, model, &run.observed, cx),
            None => (parent.plan)(object, &run.observed, cx),
        };
        let (output, poll) = self.run_core(job, plan).await;
        let plan = output.value;
        let waits_on_unwatched = |obstacle: &Obstacle| {
            output.unwatched
                && [
                    reasons::CLUSTER_UNREADABLE,
                    reasons::CREDENTIALS_UNAVAILABLE,
                ]
                .contains(&obstacle.reason)
        };
        if plan.obstacle.as_ref().is_some_and(waits_on_unwatched) {
            run.next = Next::Retry;
        } else if run.next == Next::Rest && (output.unwatched || !plan.config_maps.is_empty()) {
            run.next = Next::After(jitter::up_to(RECHECK));
        }
        run.next = run.next.or_sooner(poll);
        plan
    }

    /// Runs the core for a job. Also returns when to run it again, if it read a user's ConfigMap,
    /// which no watch covers.
    async fn run_core<T>(
        &self,
        job: &Job,
        work: impl Fn(Context<'_>) -> T,
    ) -> (CoreOutput<T>, Next) {
        let needs_polling = Cell::new(false);
        let output = self.with_fetched_facts(|facts| {
            let noting = Noting {
                facts,
                readers: &self.readers,
                job,
                needs_polling: &needs_polling,
            };
            work(Context {
                config: &self.cluster.config.load(),
                facts: if job.kind.is_of_llm() { &noting } else { facts },
            })
        });
        let output = output.await;
        if needs_polling.get() {
            (output, Next::After(jitter::up_to(POLL)))
        } else {
            (output, Next::Rest)
        }
    }

    /// Finalizes a parent that is being deleted, or writes its status while the deletion must wait.
    async fn let_go(
        &self,
        finalizer: &Finalizer,
        job: &Job,
        mut object: Value,
        memory: &mut Memory,
    ) -> Result<Next, ApiError> {
        if let Some(waits) = finalizer.waits
            && let Some(status) = self
                .run_core(job, |cx| waits(&object, &now(), cx))
                .await
                .0
                .value
        {
            self.write_status(job.kind, &mut object, status).await?;
            return Ok(Next::After(POLL));
        }
        self.finalize(job.kind, finalizer, &mut object, memory)
            .await?;
        Ok(Next::Rest)
    }

    /// Adds the finalizer if the parent needs it. The parent works without it, so a refusal does
    /// not stop the reconcile.
    async fn hold_deletion(
        &self,
        kind: Kind,
        finalizer: &Finalizer,
        object: &mut Value,
    ) -> Result<(), ApiError> {
        let is_needed = (finalizer.is_needed)(object, &self.cluster.config.load());
        if !is_needed || Object::of(object).has_finalizer(finalizer.name) {
            return Ok(());
        }
        let mut finalizers = Object::of(object).finalizers_but(finalizer.name);
        finalizers.push(finalizer.name);
        let patch = json!({"finalizers": finalizers});
        match self.patch_metadata(kind, object, patch).await {
            Err(error) if error.is_unavailable() || error.is_gone() || error.is_conflict() => {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    /// Cleans up after a parent that is gone: unloads its model, and tries again to delete the
    /// dependants left behind. A refusal to delete a dependant does not hold up its parent's
    /// deletion.
    async fn after_deletion(&self, parent: &Parent, job: &Job, memory: &mut Memory) -> Next {
        let left_behind = std::mem::take(memory).left_behind;
        let next = self.unload_model(job).await;
        let Some(Finalizer {
            dependants,
            parent_of,
            ..
        }) = &parent.finalizer
        else {
            return next;
        };
        for left in left_behind {
            let live = self.cluster.get(*dependants, left.namespace(), left.name());
            let is_still_its =
                live.is_some_and(|live| parent_of(&live.value()) == parent_of(&left));
            if is_still_its
                && self
                    .client
                    .delete(*dependants, &left)
                    .await
                    .is_err_and(|error| !error.is_conflict())
            {
                memory.left_behind.push(left);
            }
        }
        if memory.left_behind.is_empty() {
            next
        } else {
            Next::Retry
        }
    }

    /// Deletes a parent's dependants and removes its finalizer. This needs no config, and no
    /// permission except to remove the finalizer.
    async fn finalize(
        &self,
        kind: Kind,
        finalizer: &Finalizer,
        object: &mut Value,
        memory: &mut Memory,
    ) -> Result<(), ApiError> {
        let namespace = object.namespace();
        if !Object::of(object).has_finalizer(finalizer.name)
            || self.is_in_doubt(&[finalizer.dependants], namespace)
        {
            return Ok(());
        }
        memory.left_behind.clear();
        let link = Link::Parent(kind, object.name().into());
        for entry in owned(self.cluster, finalizer.dependants, &link, namespace) {
            let dependant = entry.value();
            if (finalizer.parent_of)(&dependant) == object.name() && !dependant.is_terminating() {
                match self.client.delete(finalizer.dependants, &dependant).await {
                    Err(error) if error.is_transient() => return Err(error),
                    Err(_) => memory.left_behind.push(dependant),
                    Ok(()) => {}
                }
            }
        }
        let others = Object::of(object).finalizers_but(finalizer.name);
        let patch = json!({"finalizers": others});
        self.patch_metadata(kind, object, patch).await
    }
}
