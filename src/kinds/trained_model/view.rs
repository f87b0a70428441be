//! A TrainedModel, as of KServe v0.20.0.

use crate::{
    go::Quantity,
    object::view::{Amount, Node, Object, Text, views},
};

views! {
    pub TrainedModel(Object) {
        spec: TrainedModelSpec = "spec",
    }

    pub TrainedModelSpec(Node) {
        inference_service: Text = "inferenceService" => required(),
        model: TrainedFiles = "model" => required(),
    }

    pub TrainedFiles(Node) {
        framework: Text = "framework" => required(),
        memory: Amount = "memory" => required(),
        storage_uri: Text = "storageUri" => required(),
    }
}

impl TrainedModel<'_> {
    pub fn memory(self) -> Quantity {
        self.spec().model().memory().get().unwrap_or_default()
    }
}
