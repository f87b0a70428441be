//! Writes children, ConfigMaps, statuses and events to the API server, one object at a time.

use super::{
    queue::{Job, Priority},
    rate::Rate,
    state::{Controller, LONGEST_WARM_UP, Memory, now},
};
use crate::{
    certificates,
    cluster::{ApiError, CacheState, Target},
    json::Json,
    object::{
        Kind, reasons,
        view::{Deployment, KeyValues, Object},
    },
    plan::{CertificateOrder, ConfigMap, Event, Verdict, drift, missing_api},
    text::quoted,
};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::Instant;

/// The limit on the rate of events about each object, as in client-go.
const EVENTS: Rate = Rate {
    burst: 25,
    interval: Duration::from_secs(300),
};

/// Why a child was not written, and what that means for its parent.
pub enum ApplyError {
    /// The cluster changed meanwhile, or its state is not known yet. The job is tried again, and
    /// the status says nothing of it.
    Retry,
    /// The child cannot be written, so its parent's status gets this verdict. The job is also tried
    /// again, because the cause may go away without any watch reporting a change.
    Blocked(Verdict),
    /// A fault of the cluster's kept the child from being written, such as another tool's hook that
    /// is down. The status says so, and the job is tried again.
    Transient(Verdict),
}

fn failed(kind: Kind, name: &str, error: ApiError) -> ApplyError {
    let code = error.code();
    match error {
        ApiError::Forbidden(advice) => ApplyError::Blocked(Verdict::no(
            reasons::FORBIDDEN,
            &format!("The {kind} {name} cannot be written: {advice}"),
        )),
        // A status would only add to the load of an API server that is busy or away.
        _ if error.is_unavailable() || error.is_gone() || error.is_conflict() => ApplyError::Retry,
        _ if error.is_transient() => {
            tracing::warn!(%kind, name, code, "a child could not be written; retrying");
            let message = format!(
                "The {kind} {name} cannot be written just now, and is tried again: {error}"
            );
            ApplyError::Transient(Verdict::no(reasons::RECONCILE_FAILED, &message))
        }
        _ => {
            tracing::warn!(%kind, name, code, "a child was refused; its owner's status says why");
            ApplyError::Blocked(Verdict::no(
                reasons::RECONCILE_FAILED,
                &format!("The {kind} {name} was refused: {error}"),
            ))
        }
    }
}

/// Makes the key and the certificate that `order` asks for, on another thread, and returns the
/// `wanted` Secret with both filled in.
async fn issued(wanted: &Value, order: &CertificateOrder) -> Result<Value, ApplyError> {
    let (secret, order) = (wanted.clone(), order.clone());
    let filled = tokio::task::spawn_blocking(|| certificates::workload::fill(secret, order)).await;
    filled.map_err(|_| ApplyError::Retry)?.map_err(|error| {
        let message = format!("No certificate can be made for {}: {error}", wanted.name());
        ApplyError::Blocked(Verdict::no(reasons::RECONCILE_FAILED, &message))
    })
}

impl Controller<'_> {
    /// Brings one child to its wanted state. Returns the child as stored, or `None` if `live` is
    /// still accurate.
    pub(super) async fn apply(
        &self,
        kind: Kind,
        wanted: &Value,
        order: Option<&CertificateOrder>,
        live: Option<&Value>,
        memory: &mut Memory,
    ) -> Result<Option<Value>, ApplyError> {
        let name = wanted.name();
        let fail = |error| failed(kind, wanted.name(), error);
        self.must_be_watched(kind, wanted)?;
        let issued = match order {
            Some(order) => Some(issued(wanted, order).await?),
            None => None,
        };
        let wanted = issued.as_ref().unwrap_or(wanted);
        let found = match live {
            Some(_) => None,
            None => Some(
                self.create_or_find(kind, wanted, memory)
                    .await
                    .map_err(fail)?,
            ),
        };
        let current = match (&found, live) {
            (Some((_, true)), _) | (None, None) => {
                if let Some(holds) = &mut memory.holds {
                    holds.forget(kind, name);
                }
                return Ok(found.map(|(created, _)| self.written(kind, created, wanted, memory)));
            }
            (Some((found, false)), _) | (None, Some(found)) => found,
        };
        if !drift::is_adoptable(current, wanted) {
            memory.contested = true;
            let message = format!(
                "The name {} is taken: that {kind} was not made for this object; rename or \
                 delete one of them",
                quoted(name)
            );
            return Err(ApplyError::Blocked(Verdict::no(
                reasons::NAME_TAKEN,
                &message,
            )));
        }
        if current.is_terminating() {
            return Err(ApplyError::Blocked(Verdict::waiting(
                reasons::TERMINATING,
                &format!("The {kind} {name} is being deleted, and is made anew once it is gone"),
            )));
        }
        let change = memory.change(kind, current, wanted);
        let Some(mut changed) =
            change.or_else(|| drift::was_given_back(current, wanted).then(|| current.clone()))
        else {
            return Ok(found.map(|(found, _)| found));
        };
        if drift::needs_remaking(kind, current, &changed) {
            let remade = self.remake(kind, current, wanted).await.map_err(fail)?;
            return Ok(Some(self.written(kind, remade, wanted, memory)));
        }
        drift::claim(&mut changed, wanted);
        let replaced = self.client.replace(kind, &changed).await.map_err(fail)?;
        tracing::info!(%kind, namespace = wanted.namespace(), name, "updated");
        Ok(Some(self.written(kind, replaced, wanted, memory)))
    }

    /// Starts the watch of a child's kind if need be, and fails until that kind has been listed. A
    /// child that no watch reports would be created again at each run.
    fn must_be_watched(&self, kind: Kind, wanted: &Value) -> Result<(), ApplyError> {
        self.cluster.need(kind);
        Err(match self.cluster.state_of(kind, wanted.namespace()) {
            CacheState::Current | CacheState::Stale | CacheState::NotWatched => return Ok(()),
            CacheState::Loading => ApplyError::Retry,
            CacheState::NotServed => ApplyError::Blocked(missing_api(kind)),
            CacheState::Forbidden(advice) => {
                failed(kind, wanted.name(), ApiError::Forbidden(advice))
            }
            CacheState::Failing(_) if self.started.elapsed() < LONGEST_WARM_UP => ApplyError::Retry,
            CacheState::Failing(why) => {
                ApplyError::Transient(Verdict::no(reasons::RECONCILE_FAILED, &why))
            }
        })
    }

    /// Deletes a child and creates it anew, for a change that the API server refuses as an update.
    async fn remake(&self, kind: Kind, live: &Value, wanted: &Value) -> Result<Value, ApiError> {
        let mut successor = wanted.clone();
        if let Some(replicas) = Deployment::of(live).spec().replicas().get() {
            successor.at("spec").set_default("replicas", replicas);
        }
        // A dry run comes first, so that a live child is not deleted for a successor that would be
        // refused.
        match self.client.try_create(kind, &successor).await {
            Err(error) if !error.is_conflict() => return Err(error),
            _ => self.client.delete(kind, live).await?,
        }
        let created = self.client.create(kind, &successor).await?;
        tracing::info!(%kind, namespace = live.namespace(), name = live.name(), "replaced");
        Ok(created)
    }

    /// Creates a child or finds the object that has its name, and returns it with `true` if it was
    /// created. The caches hold only owned children, so creating is how an orphan or a stranger is
    /// found.
    async fn create_or_find(
        &self,
        kind: Kind,
        wanted: &Value,
        memory: &Memory,
    ) -> Result<(Value, bool), ApiError> {
        let target = Target::of(kind, wanted);
        if memory.contested
            && let Some(found) = self.client.get(target).await?
        {
            return Ok((found, false));
        }
        match self.client.create(kind, wanted).await {
            Ok(created) => {
                tracing::info!(%kind, namespace = target.namespace, name = target.name, "created");
                Ok((created, true))
            }
            // A quota is checked before the name is, and must not hide a child that exists.
            Err(error) if error.is_forbidden() || error.is_conflict() => Ok((
                self.client.get(target).await.ok().flatten().ok_or(error)?,
                false,
            )),
            Err(error) => Err(error),
        }
    }

    fn written(&self, kind: Kind, mut object: Value, wanted: &Value, memory: &mut Memory) -> Value {
        self.cluster.record(kind, &mut object);
        memory.learn(kind, &object, wanted);
        object
    }

    /// Creates a planned ConfigMap or updates its keys. If the ConfigMap is `create_only` and
    /// already exists, only its owner reference is set.
    pub(super) async fn apply_config_map(
        &self,
        map: &ConfigMap,
        memory: &mut Memory,
    ) -> Result<(), ApplyError> {
        let kind = Kind::ConfigMap;
        let wanted = &map.object;
        let owners = Object::of(wanted).metadata().owner_references();
        let owner = owners.first();
        let data = KeyValues::of(wanted).data().json();
        let stays_orphan = memory.orphan_list;
        let is_as_wanted = |live: &Value| {
            let live = KeyValues::of(live);
            if map.create_only {
                stays_orphan
                    || live
                        .controller()
                        .is_some_and(|current| current.uid().matches(owner.uid()))
            } else {
                data.entries()
                    .all(|(key, value)| live.data().get(key).json() == value)
            }
        };
        let kept = self
            .with_fetched_facts(|facts| facts.object(kind, wanted.namespace(), wanted.name()))
            .await
            .value;
        if kept.known().is_some_and(|live| is_as_wanted(live)) {
            return Ok(());
        }
        let write = async {
            let Some(mut live) = self.client.get(Target::of(kind, wanted)).await? else {
                return self.client.create(kind, wanted).await;
            };
            let foreign =
                drift::controller_of(&live).is_some() && !drift::is_adoptable(&live, wanted);
            if is_as_wanted(&live) || (map.create_only && foreign) {
                return Ok(live);
            }
            if map.create_only {
                live.at("metadata")
                    .set("ownerReferences", owners.json().clone())
            } else {
                live.at("data").extend_with(data)
            }
            match self.client.replace(kind, &live).await {
                // Some API servers let only those who may delete an object give it an owner. The
                // ConfigMap works as well without an owner.
                Err(error @ ApiError::Refused { .. })
                    if error.is_forbidden() && map.create_only =>
                {
                    memory.orphan_list = true;
                    Ok(live)
                }
                outcome => outcome,
            }
        };
        write
            .await
            .map_err(|error| failed(kind, wanted.name(), error))?;
        // A ConfigMap of models that was made anew is empty until the TrainedModels' job fills it.
        if let Some(parent) = owner.name().filled()
            && kept.is_absent()
        {
            self.queue.add(
                Job {
                    kind: Kind::TrainedModel,
                    key: (wanted.namespace().into(), parent.into()),
                },
                Priority::Event,
            );
        }
        Ok(())
    }

    /// Changes an object's labels or finalizers, unless it has changed meanwhile.
    pub(super) async fn patch_metadata(
        &self,
        kind: Kind,
        object: &mut Value,
        mut patch: Value,
    ) -> Result<(), ApiError> {
        patch.set(
            "resourceVersion",
            Object::of(object).metadata().resource_version().get(),
        );
        *object = self
            .client
            .merge(Target::of(kind, object), &json!({"metadata": patch}))
            .await?;
        // The answer to the last finalizer's removal is an object that no longer exists.
        if !object.is_terminating() {
            self.cluster.record(kind, object);
        }
        Ok(())
    }

    /// Writes an object's status if it differs from the stored status, and returns whether it did.
    pub(super) async fn write_status(
        &self,
        kind: Kind,
        object: &mut Value,
        status: Value,
    ) -> Result<bool, ApiError> {
        if *Object::of(object).status().json() == status {
            return Ok(false);
        }
        object.set("status", status);
        *object = self.client.replace_status(kind, object).await?;
        self.cluster.record(kind, object);
        Ok(true)
    }

    /// Creates an Event about an object, in the core API group, which is all that KServe's role
    /// allows. An event that is lost is not tried again.
    pub(super) async fn publish(&self, about: &Value, event: &Event, memory: &mut Memory) {
        if !memory.events.take(EVENTS, Instant::now()) {
            return;
        }
        let at = now();
        let about = Object::of(about);
        let subject = json!({
            "apiVersion": about.api_version().get(),
            "kind": about.kind().get(),
            "namespace": about.namespace(),
            "name": about.name(),
            "uid": about.metadata().uid().get(),
        });
        let object = json!({
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {
                "generateName": format!("{}-", about.name()),
                "namespace": about.namespace(),
            },
            "involvedObject": subject,
            "type": if event.warning { "Warning" } else { "Normal" },
            "reason": event.reason,
            "message": event.message,
            "source": {"component": "usher"},
            "firstTimestamp": at,
            "lastTimestamp": at,
            "count": 1,
        });
        if let Err(error) = self.client.create(Kind::Event, &object).await {
            tracing::debug!(
                code = error.code(),
                reason = event.reason,
                "an event was lost"
            );
        }
    }
}
