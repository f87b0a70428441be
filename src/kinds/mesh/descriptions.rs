//! What `kubectl explain` says of the Predictor kind and of its main fields.

use crate::kinds::row::Descriptions;

#[rustfmt::skip]
pub const ALL: Descriptions = &[
    ("", "A model that ModelMesh loads."),
    ("spec", "The model's format and place."),
    ("spec.modelType", "What kind of model it is. That selects a runtime."),
    ("spec.storage", "Where the model is."),
];
