//! What `kubectl explain` says of the kind and of its main fields.

use crate::kinds::row::Descriptions;

#[rustfmt::skip]
pub const ALL: Descriptions = &[
    ("", "One of the models that a multi-model InferenceService loads."),
    ("spec", "The model, and the service that loads it."),
    ("spec.inferenceService", "The service, in this namespace. It must have no model of its own."),
    ("spec.model", "The model's place, format and size."),
    ("model.storageUri", "Where the model is."),
    ("model.framework", "What kind of model it is."),
    ("model.memory", "How much of the service's memory limit it takes."),
];
