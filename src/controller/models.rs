//! Reconciles all the TrainedModels of one InferenceService together.

use super::{
    memory_budget::Permit,
    next::Next,
    queue::Job,
    state::{Controller, Memory, now},
};
use crate::{
    cluster::{ApiError, CacheState, Target},
    facts::Fact,
    json::Json,
    kinds::{
        Link,
        trained_model::plan::{self, ModelPlan},
    },
    object::{
        Kind, keys, names, reasons,
        view::{KeyValues, Metadata, Object},
    },
    plan::Verdict,
};
use serde_json::{Value, json};
use std::{collections::BTreeSet, sync::Arc};

fn created(object: &Value) -> &str {
    Object::of(object).metadata().creation_timestamp().text()
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stays,
    Leaves,
}

fn fate(plan: &ModelPlan) -> Fate {
    if plan.status.is_set() {
        Fate::Stays
    } else {
        Fate::Leaves
    }
}

impl Controller<'_> {
    /// Reconciles all the TrainedModels of the service that the job names.
    pub(super) async fn trained_models(
        &self,
        job: &Job,
        memory: &mut Memory,
    ) -> Result<Next, ApiError> {
        let namespace = &*job.key.0;
        let name = &job.key.1;
        let entries = self
            .cluster
            .linked(Kind::TrainedModel, &Link::service(name), namespace);
        if self.is_in_doubt(&[Kind::InferenceService], namespace) {
            return Ok(Next::once_current());
        }
        // A cache that is not current may lack models that still exist.
        if self.cluster.state_of(Kind::TrainedModel, namespace) == CacheState::Current {
            let present = entries.iter().map(|entry| entry.key.1.clone()).collect();
            self.unlist_vanished(namespace, name, &memory.models, &present)
                .await?;
            memory.models = present;
        }
        if entries.is_empty() {
            return Ok(Next::Rest);
        }
        let holder = self.cluster.get(Kind::InferenceService, namespace, name);
        let mut permit = Permit::default();
        if let Err(later) = self.memory_budget.take(
            &mut permit,
            entries
                .iter()
                .chain(&holder)
                .map(|entry| entry.size())
                .sum(),
        ) {
            return Ok(later);
        }
        let mut read: Vec<Value> = entries.iter().map(|entry| entry.value()).collect();
        read.sort_by(|a, b| created(a).cmp(created(b)));
        let parent = self
            .with_fetched_facts(|facts| facts.object(Kind::InferenceService, namespace, name))
            .await
            .value;
        if matches!(parent, Fact::Unknown(_)) {
            return Ok(Next::Retry);
        }
        let (parent, unreadable) = match parent.certain() {
            Ok(parent) => (parent.map(|parent| &**parent), None),
            Err(obstacle) => (None, Some(Verdict::from(&obstacle))),
        };
        self.write_models(job, &read, parent, unreadable.as_ref())
            .await
    }

    /// Writes the models' labels, finalizers and statuses, and the ConfigMap that lists them.
    /// `unreadable` says why nothing is known of their InferenceService.
    async fn write_models(
        &self,
        job: &Job,
        read: &[Value],
        parent: Option<&Value>,
        unreadable: Option<&Verdict>,
    ) -> Result<Next, ApiError> {
        let (namespace, name) = &job.key;
        let mut models = read.to_vec();
        let mut plans = plan::plan(read, parent, unreadable, &now());
        // A model gets its finalizer before it enters the ConfigMap, and leaves the ConfigMap
        // before it loses its finalizer.
        let mut outcome = self.mark(&mut models, &plans, Fate::Stays).await;
        for (model, plan) in models.iter().zip(&mut plans) {
            let is_held = Object::of(model).has_finalizer(keys::TRAINED_MODEL_FINALIZER);
            plan.listed = plan.listed.filter(|listed| !listed || is_held);
        }
        // The ConfigMap may outlive its parent, as an orphan that the next parent of that name
        // adopts.
        let listed = self.list(namespace, name, &models, &plans).await;
        // Only a transient fault may delay a deletion.
        if listed
            .as_ref()
            .err()
            .is_none_or(|error| error.is_forbidden() || error.is_gone() || error.is_invalid())
        {
            outcome = outcome.and(self.mark(&mut models, &plans, Fate::Leaves).await);
        }
        if let Err(error) = &listed {
            let is_serving = |model: &Value| Verdict::of(model).is_true();
            if error.is_conflict() || (error.is_transient() && read.iter().any(is_serving)) {
                return Ok(Next::Retry);
            }
            let list = names::model_config(name);
            let message = format!("The ConfigMap {list} cannot be written: {error}");
            let trouble = Verdict::no(reasons::MODEL_LIST_NOT_WRITTEN, &message);
            // Plan from the models as they were read, since a model that has just left is still in
            // this parent's ConfigMap.
            plans = plan::plan(read, parent, Some(&trouble), &now());
        }
        for (model, plan) in models.iter_mut().zip(plans) {
            if plan.status.is_set() {
                let written = self.write_status(Kind::TrainedModel, model, plan.status);
                outcome = outcome.and(written.await.map(drop));
            }
        }
        outcome.and(listed)?;
        Ok(unreadable.map_or(Next::Rest, |_| Next::Retry))
    }

    /// Removes from the parent's ConfigMap the models that have vanished since the last run. The
    /// finalizer is not enough: a deletion that began before the finalizer was added goes through,
    /// and people remove finalizers by hand.
    async fn unlist_vanished(
        &self,
        namespace: &str,
        parent: &str,
        before: &BTreeSet<Arc<str>>,
        present: &BTreeSet<Arc<str>>,
    ) -> Result<(), ApiError> {
        let leaving = |name| {
            let plan = ModelPlan {
                metadata: Value::Null,
                status: Value::Null,
                listed: Some(false),
            };
            (json!({"metadata": {"name": name}}), plan)
        };
        let (models, plans): (Vec<_>, Vec<_>) = before.difference(present).map(leaving).unzip();
        match self.list(namespace, parent, &models, &plans).await {
            Err(error) if error.is_transient() || error.is_conflict() => Err(error),
            _ => Ok(()),
        }
    }

    /// Writes the labels and finalizers of the models that stay, or of those that leave. A failure
    /// for one model does not stop the others.
    async fn mark(
        &self,
        models: &mut [Value],
        plans: &[ModelPlan],
        which: Fate,
    ) -> Result<(), ApiError> {
        let mut outcome = Ok(());
        for (model, plan) in models
            .iter_mut()
            .zip(plans)
            .filter(|(_, plan)| fate(plan) == which)
        {
            let before = Object::of(model).metadata();
            let after = Metadata::of(&plan.metadata);
            if before.finalizers().texts().eq(after.finalizers().texts())
                && before.labels().to_map() == after.labels().to_map()
            {
                continue;
            }
            let mut labels: Value = before
                .labels()
                .keys()
                .map(|key| (key, Value::Null))
                .collect();
            labels.extend_with(after.labels().json());
            let patch = json!({"labels": labels, "finalizers": after.finalizers().json()});
            outcome = outcome.and(self.patch_metadata(Kind::TrainedModel, model, patch).await);
        }
        outcome
    }

    async fn list(
        &self,
        namespace: &str,
        parent: &str,
        models: &[Value],
        plans: &[ModelPlan],
    ) -> Result<(), ApiError> {
        if plans.iter().all(|plan| plan.listed.is_none()) {
            return Ok(());
        }
        let name = names::model_config(parent);
        let Some(mut map) = self
            .client
            .get(Target::new(Kind::ConfigMap, namespace, &name))
            .await?
        else {
            let needed = plans.iter().any(|plan| plan.listed == Some(true));
            return if needed {
                Err(ApiError::from_status(
                    404,
                    &json!({"message": "it does not exist yet"}),
                ))
            } else {
                Ok(())
            };
        };
        if let Some(listing) = plan::listing(
            KeyValues::of(&map).data().get("models.json").text(),
            models,
            plans,
        ) {
            map.at("data").set("models.json", listing);
            self.client.replace(Kind::ConfigMap, &map).await?;
        }
        Ok(())
    }
}
