//! The contents of the ConfigMap `tc-config`. The mesh's pods mount it to learn which pods may load
//! each type of model.

use super::overview::Offer;
use crate::json::Json;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

/// The label that a model of an unlisted type requires. No pod has it, so such a model is placed
/// nowhere.
pub const NO_RUNTIME: &str = "_no_runtime";

/// Returns the `binaryData` of `tc-config`, which says which pods may take which type of model, and
/// where in a request the mesh finds the model's name.
pub fn documents(offers: &[Offer]) -> Value {
    let mut types = json!({"_default": {"required": [NO_RUNTIME]}});
    for Offer { labels, .. } in offers {
        let pairs = labels.starting("mt:").flat_map(|format| {
            labels
                .starting("pv:")
                .map(move |protocol| vec![format.as_str(), protocol])
        });
        for required in labels
            .starting("rt:")
            .chain(labels.starting("mt:"))
            .map(|label| vec![label.as_str()])
            .chain(pairs)
        {
            types.set(&required.join("|"), json!({"required": required}));
        }
    }
    let methods: [(&str, &[u8]); 4] = [
        ("inference.GRPCInferenceService/ModelInfer", &[1]),
        ("inference.GRPCInferenceService/ModelMetadata", &[1]),
        (
            "org.pytorch.serve.grpc.inference.InferenceAPIsService/Predictions",
            &[1],
        ),
        ("tensorflow.serving.PredictionService/Predict", &[1, 1]),
    ];
    let methods: Value = methods
        .iter()
        .map(|(method, path)| (*method, json!({"vModelId": true, "idExtractionPath": path})))
        .collect();
    let documents = [
        ("type_constraints", types),
        (
            "dataplane_api_config",
            json!({"allowOtherRpcs": true, "rpcConfigs": methods}),
        ),
    ];
    documents
        .iter()
        .map(|(key, document)| (*key, STANDARD.encode(document.to_string())))
        .collect()
}
