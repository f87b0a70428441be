//! What `kubectl explain` says of the kind and of its main fields.

use crate::kinds::row::Descriptions;

#[rustfmt::skip]
pub const ALL: Descriptions = &[
    ("", "A model server: the pod that loads models of some formats."),
    ("spec", "The formats, and the pod. An edit restarts the models that run on it."),
    ("spec.supportedModelFormats", "What it can load."),
    ("supportedModelFormats.autoSelect", "Whether it is chosen for a model that names no runtime."),
    ("supportedModelFormats.priority", "Of several that could be chosen, the highest wins."),
    ("spec.containers", "The server is named kserve-container. Its strings may use templates, such as {{.Name}}."),
    ("spec.protocolVersions", "The inference protocols that it speaks."),
    ("spec.disabled", "Keeps it from being used."),
    ("spec.multiModel", "Whether it is for ModelMesh."),
    ("spec.workerSpec", "The workers' pod, for a model that spans nodes."),
];
