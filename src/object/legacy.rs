//! The legacy keys of a predictor, such as `sklearn`, which name a framework and predate `model`.

use crate::{go, json::Json};
use serde_json::Value;

/// A framework key that predates `model`. The key is also its model format.
pub struct Legacy {
    pub key: &'static str,
    pub default_protocol: Option<&'static str>,
    /// Whether the framework's `storage` spec is limited to the backends that KServe knows.
    pub checks_storage: bool,
    /// Whether the framework's `runtimeVersion` must say `-gpu` exactly when it asks for a GPU.
    pub tags_gpu: bool,
}

const fn plain(key: &'static str) -> Legacy {
    Legacy {
        key,
        default_protocol: None,
        checks_storage: false,
        tags_gpu: false,
    }
}

pub const LEGACY: &[Legacy] = &[
    plain("xgboost"),
    Legacy {
        checks_storage: true,
        tags_gpu: true,
        ..plain("pytorch")
    },
    Legacy {
        default_protocol: Some("v2"),
        ..plain("triton")
    },
    plain("sklearn"),
    Legacy {
        checks_storage: true,
        tags_gpu: true,
        ..plain("tensorflow")
    },
    Legacy {
        default_protocol: Some("v2"),
        checks_storage: true,
        ..plain("onnx")
    },
    Legacy {
        checks_storage: true,
        ..plain("pmml")
    },
    plain("lightgbm"),
    plain("paddle"),
    Legacy {
        default_protocol: Some("v2"),
        checks_storage: true,
        ..plain("huggingface")
    },
];

/// Rewrites a predictor's one legacy key as `model`, and returns the key.
pub fn modernize(predictor: &mut Value) -> Option<&'static str> {
    let mut present = LEGACY
        .iter()
        .filter(|legacy| predictor[legacy.key].is_set());
    let (Some(legacy), None) = (present.next(), present.next()) else {
        return None;
    };
    let mut model = go::normalized(predictor.unset(legacy.key)?);
    model.set("modelFormat", serde_json::json!({"name": legacy.key}));
    if let Some(protocol) = legacy.default_protocol {
        model.set_default("protocolVersion", protocol);
    }
    predictor.set("model", model);
    Some(legacy.key)
}
