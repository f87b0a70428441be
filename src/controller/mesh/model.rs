//! One reconcile of a model: a call to the mesh, and the status that follows from the reply.

use crate::{
    cluster::{ApiError, CacheState},
    controller::{
        lock::locked,
        next::Next,
        queue::{Job, Priority},
        state::{Controller, now},
    },
    json::Json,
    kinds::mesh::{
        model::{self, Model},
        status::{self, Outcome, Reading},
        view::MeshStatus,
        wire::{self, Alias},
    },
};
use serde_json::Value;
use std::time::Duration;

/// How often the mesh is asked about a model while etcd cannot be watched, since nothing else would
/// report a change.
const BLIND_POLL: Duration = Duration::from_secs(30);

fn alias(job: &Job) -> Alias {
    Alias {
        name: job.key.1.to_string(),
        owner: model::owner(job.kind).into(),
    }
}

impl Controller<'_> {
    /// Reconciles a Predictor: loads its model and writes its status, or unloads the model if the
    /// Predictor is gone.
    pub(in crate::controller) async fn predictor(&self, job: &Job) -> Result<Next, ApiError> {
        let Some(mut object) = self
            .cluster
            .get(job.kind, &job.key.0, &job.key.1)
            .map(|entry| entry.value())
        else {
            return Ok(self.unload_model(job).await);
        };
        let (status, next) = self.load_model(job, &object).await;
        if let Some(status) = status {
            self.write_status(job.kind, &mut object, status).await?;
        }
        Ok(next)
    }

    /// Registers a model with the mesh, and returns its status in a Predictor's form and when to
    /// ask again. There is no status if the object is not a ModelMesh model, or its namespace has
    /// not been reconciled yet.
    pub(in crate::controller) async fn load_model(
        &self,
        job: &Job,
        object: &Value,
    ) -> (Option<Value>, Next) {
        if !self.cluster.runs_mesh() || !model::is_model_of(job.kind, object) {
            return (None, self.unload_model(job).await);
        }
        let Some((view, site)) = self
            .site(&job.key.0)
            .and_then(|site| Some((locked(&site.view).clone()?, site.clone())))
        else {
            self.queue.add(Job::mesh(&job.key.0), Priority::Event);
            return (None, Next::Rest);
        };
        let model = Model::new(object);
        let before = status::stored(object);
        let outcome = match (&view.obstacle, model.faults.is_empty()) {
            (Some(_), _) => None,
            (None, true) => {
                site.records.hold(job);
                Some(
                    site.pods
                        .call(
                            wire::SET,
                            model.request(
                                !object.is_terminating() && status::wants_loading(&before),
                            ),
                        )
                        .await,
                )
            }
            (None, false) => Some(site.pods.call(wire::STATUS, alias(job)).await),
        };
        let outcome = outcome.map(|reply| reply.map_or_else(|failure| failure, Outcome::Reply));
        let blind = site.records.trouble();
        if matches!(outcome, Some(Outcome::Failed(_)))
            && MeshStatus::of(&before).available().is_on()
            && site.pods.has_just_fallen_silent()
        {
            return (Some(before), Next::Retry);
        }
        let status = Reading {
            model: &model,
            view: &view,
            blind: blind.as_deref(),
            now: &now(),
        }
        .status(&before, outcome.as_ref());
        let next = match outcome {
            // The namespace wakes its models when pods come or an obstacle goes.
            None | Some(Outcome::NoPods) => Next::Rest,
            Some(Outcome::NameTaken | Outcome::Failed(_)) => Next::Retry,
            Some(Outcome::Reply(_)) => status::poll(&status)
                .or(blind.map(|_| BLIND_POLL))
                .map_or(Next::Rest, Next::After),
        };
        (Some(status), next)
    }

    /// Removes what the mesh may hold for an object that is gone, or is no model any more.
    pub(in crate::controller) async fn unload_model(&self, job: &Job) -> Next {
        let Some(site) = self.site(&job.key.0).filter(|site| site.records.holds(job)) else {
            return Next::Rest;
        };
        // A cache that is not current may lack models that still exist.
        if self.cluster.state_of(job.kind, &job.key.0) != CacheState::Current {
            return Next::Retry;
        }
        match site.pods.call::<_, ()>(wire::DELETE, alias(job)).await {
            Ok(()) => {
                site.records.release(job);
                tracing::info!(
                    kind = %job.kind,
                    namespace = &*job.key.0,
                    name = &*job.key.1,
                    "unloaded"
                );
                Next::Rest
            }
            Err(Outcome::NoPods) => Next::Rest,
            Err(_) => Next::Retry,
        }
    }
}
