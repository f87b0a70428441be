//! The plan for the TrainedModels of one InferenceService, called their parent. They share its
//! memory and its ConfigMap, so they are planned together.

use super::{marks, view::TrainedModel};
use crate::{
    go::{
        self, Layout, Quantity,
        encoding::Layout::{Plain, Struct},
    },
    json::{Json, only},
    object::{
        keys, names, reasons, service,
        view::{Container, InferenceService, Object, ServingStatus},
    },
    plan::{Conditions, State, Verdict},
    text::quoted,
    workload::protection,
};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const ENTRY: Layout = Struct(&[
    ("modelName", Plain),
    (
        "modelSpec",
        Struct(&[
            ("storageUri", Plain),
            ("framework", Plain),
            ("memory", Plain),
        ]),
    ),
]);

#[derive(Debug)]
pub struct ModelPlan {
    /// The wanted `labels` and `finalizers`.
    pub metadata: Value,
    /// The wanted status. It is null for a model that is being deleted or moved to another parent.
    pub status: Value,
    /// Whether the model is to be put in the parent's `models.json` or taken out. `None` leaves its
    /// entry as it is.
    pub listed: Option<bool>,
}

/// Returns the name of the InferenceService whose `models.json` may list the model. After an edit
/// of `spec.inferenceService` this is still the old service, until the model is removed from it.
pub fn holder(model: &Value) -> &str {
    let asked = TrainedModel::of(model).spec().inference_service();
    model.label(keys::PARENT).unwrap_or(asked.text())
}

fn is_leaving(model: &Value) -> bool {
    model.is_terminating() || TrainedModel::of(model).spec().inference_service() != holder(model)
}

/// Returns one plan for each of `models`, which must come oldest first, and for which `holder` must
/// return the same service. `trouble` is why that service's `models.json` cannot be written.
pub fn plan(
    models: &[Value],
    parent: Option<&Value>,
    trouble: Option<&Verdict>,
    now: &str,
) -> Vec<ModelPlan> {
    let allocated = models
        .iter()
        .filter(|model| is_allocated(model) && !is_leaving(model));
    let mut planner = Planner {
        parent: parent.filter(|parent| !parent.is_terminating()),
        used: allocated.fold(Quantity::default(), |sum, model| {
            sum.plus(&TrainedModel::of(model).memory())
        }),
        trouble,
        now,
    };
    let plan = |model| {
        if is_leaving(model) {
            leave(model)
        } else {
            planner.stay(model)
        }
    };
    models.iter().map(plan).collect()
}

fn is_allocated(model: &Value) -> bool {
    model.label(keys::TRAINED_MODEL_ALLOCATED).is_some()
}

/// Returns the part of a model's metadata that a plan decides: its labels and finalizers.
fn own_metadata(model: &Value) -> Value {
    only(
        Object::of(model).metadata().json(),
        &["labels", "finalizers"],
    )
}

fn leave(model: &Value) -> ModelPlan {
    let mut metadata = own_metadata(model);
    if model.is_terminating() {
        metadata
            .list("finalizers")
            .retain(|finalizer| finalizer != keys::TRAINED_MODEL_FINALIZER);
    } else {
        metadata.at("labels").unset(keys::PARENT);
        metadata.at("labels").unset(keys::TRAINED_MODEL_ALLOCATED);
    }
    ModelPlan {
        metadata,
        status: Value::Null,
        listed: Some(false),
    }
}

struct Planner<'a> {
    parent: Option<&'a Value>,
    /// The parent's memory that has been given out so far.
    used: Quantity,
    trouble: Option<&'a Verdict>,
    now: &'a str,
}

impl Planner<'_> {
    fn stay(&mut self, model: &Value) -> ModelPlan {
        let mut metadata = own_metadata(model);
        let verdicts = match self.parent {
            Some(parent) => self.allocate(model, parent, &mut metadata).to_vec(),
            None => {
                let message = format!(
                    "The InferenceService {} does not exist; create it",
                    quoted(holder(model))
                );
                vec![(
                    "InferenceServiceReady",
                    Verdict::no(reasons::INFERENCE_SERVICE_NOT_FOUND, &message),
                )]
            }
        };
        let ready = Verdict::worst(verdicts.iter().map(|(_, verdict)| verdict.clone()));
        let mut status = Object::of(model).status().json().clone();
        let ready = match marks::ignored(model, self.parent).first() {
            Some(mark) if ready.is_true() => {
                let was_loaded = Object::of(model)
                    .status()
                    .view::<ServingStatus<'_>>()
                    .url()
                    .is_set();
                protection::remark(mark).with_state(if was_loaded {
                    State::True
                } else {
                    State::False
                })
            }
            _ => ready,
        };
        if let Some(parent) = self.parent
            && ready.is_true()
        {
            publish(model, parent, &mut status);
        }
        let listed = ready.is_true().then_some(true);
        let mut conditions = Conditions::default();
        for (kind, verdict) in verdicts {
            conditions.set(kind, verdict);
        }
        let ready = Verdict::worst(self.trouble.cloned().into_iter().chain([ready]));
        conditions.set("Ready", ready);
        conditions.write(&mut status, self.now);
        status.set_some("observedGeneration", Object::of(model).generation());
        ModelPlan {
            metadata,
            status,
            listed,
        }
    }

    /// Gives a model its parent's label and a finalizer, and reserves the model's memory if the
    /// parent service has enough left.
    fn allocate(
        &mut self,
        model: &Value,
        parent: &Value,
        metadata: &mut Value,
    ) -> [(&'static str, Verdict); 3] {
        let needed = if is_allocated(model) {
            self.used.clone()
        } else {
            self.used.plus(&TrainedModel::of(model).memory())
        };
        let verdicts = judge(parent, &needed);
        let [_, _, (_, fits)] = &verdicts;
        let labels = metadata.at("labels");
        labels.set(keys::PARENT, parent.name());
        if fits.is_true() {
            labels.set(keys::TRAINED_MODEL_ALLOCATED, parent.name());
            self.used = needed;
        }
        let finalizer = Value::from(keys::TRAINED_MODEL_FINALIZER);
        let finalizers = metadata.list("finalizers");
        if !finalizers.contains(&finalizer) {
            finalizers.push(finalizer);
        }
        verdicts
    }
}

/// Gives a model its URLs, below those of its parent.
fn publish(model: &Value, parent: &Value, status: &mut Value) {
    let path = names::predict_path(model.name(), service::predictor(parent).protocol());
    let served = InferenceService::of(parent).status();
    if let Some(url) = served.url().filled() {
        status.set("url", format!("{url}{path}"));
    }
    if let Some(url) = served.address().url().filled() {
        status.set("address", json!({"url": format!("{url}{path}")}));
    }
}

fn judge(parent: &Value, needed: &Quantity) -> [(&'static str, Verdict); 3] {
    let name = quoted(parent.name());
    let predictor = service::predictor(parent);
    let limits = Container::of(predictor.main_container())
        .resources()
        .limits();
    let limit = limits.get("memory").get().unwrap_or_default();
    let verdict = |holds: bool, reason, message: String| {
        if holds {
            Verdict::yes()
        } else {
            Verdict::no(reason, &message)
        }
    };
    let ready = Verdict::of(parent).is_true();
    let unready = format!("The InferenceService {name} is not ready; see its status");
    let single = format!(
        "The InferenceService {name} serves one model; remove its storage settings, or choose \
         another"
    );
    let full = format!(
        "The models need {needed} of memory, and the predictor of {name} has a limit of {limit}; \
         raise it"
    );
    [
        (
            "InferenceServiceReady",
            verdict(ready, reasons::INFERENCE_SERVICE_NOT_READY, unready),
        ),
        (
            "IsMMSPredictor",
            verdict(
                predictor.is_multi_model(),
                reasons::IS_NOT_MMS_PREDICTOR,
                single,
            ),
        ),
        (
            "MemoryResourceAvailable",
            verdict(
                *needed <= limit,
                reasons::MEMORY_RESOURCE_NOT_AVAILABLE,
                full,
            ),
        ),
    ]
}

/// Returns the parent's `models.json` after the plans, or `None` if they do not change it. Entries
/// that belong to no model stay.
pub fn listing(current: &str, models: &[Value], plans: &[ModelPlan]) -> Option<String> {
    let parsed: Value = serde_json::from_str(current).unwrap_or_default();
    let before: BTreeMap<&str, Value> = parsed
        .items()
        .iter()
        .map(|entry| (entry["modelName"].text(), entry.clone()))
        .collect();
    let mut after = before.clone();
    for (model, plan) in models.iter().zip(plans) {
        let mut spec = only(
            TrainedModel::of(model).spec().model().json(),
            &["storageUri", "framework"],
        );
        spec.set("memory", &TrainedModel::of(model).memory());
        match plan.listed {
            Some(true) => drop(after.insert(
                model.name(),
                json!({"modelName": model.name(), "modelSpec": spec}),
            )),
            Some(false) => drop(after.remove(model.name())),
            None => {}
        }
    }
    (after != before).then(|| go::encode(&after.into_values().collect(), &ENTRY))
}
