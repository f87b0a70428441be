//! How a workload is run and scaled, as its annotations say.

use super::{keys, view::InferenceService};
use crate::json::Json;
use serde_json::Value;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Standard,
    Knative,
    ModelMesh,
}

impl Mode {
    pub fn parse(text: &str) -> Option<Mode> {
        match text {
            "Standard" | "RawDeployment" => Some(Mode::Standard),
            "Knative" | "Serverless" => Some(Mode::Knative),
            "ModelMesh" => Some(Mode::ModelMesh),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Mode::Standard => "Standard",
            Mode::Knative => "Knative",
            Mode::ModelMesh => "ModelMesh",
        }
    }

    pub fn annotated(object: &Value) -> Option<Mode> {
        object
            .annotation(keys::DEPLOYMENT_MODE)
            .and_then(Mode::parse)
    }

    /// Returns the mode that the object already runs in, as its status records it.
    pub fn recorded(object: &Value) -> Option<Mode> {
        Mode::parse(
            InferenceService::of(object)
                .status()
                .deployment_mode()
                .text(),
        )
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Who scales a workload in Standard mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaler {
    Hpa,
    Keda,
    External,
    None,
}

impl Scaler {
    pub const CHOICES: &str = "hpa, keda, external or none";

    /// Returns the scaler that the `autoscalerClass` annotation names, by default the HPA. An
    /// unknown class is returned as the error.
    pub fn of(annotations: &Value) -> Result<Scaler, &str> {
        match annotations[keys::AUTOSCALER_CLASS].as_str() {
            Some("hpa") | None => Ok(Scaler::Hpa),
            Some("keda") => Ok(Scaler::Keda),
            Some("external") => Ok(Scaler::External),
            Some("none") => Ok(Scaler::None),
            Some(other) => Err(other),
        }
    }
}

pub fn is_stopped(annotations: &Value) -> bool {
    annotations[keys::STOP].text().eq_ignore_ascii_case("true")
}

/// Whether either visibility label is `cluster-local`, which asks for no route from outside. KServe
/// reads only `networking.kserve.io/visibility` in Standard mode and only Knative's label in
/// Knative mode, so it publishes a service that has the wrong label for its mode.
pub fn is_private(labels: &Value) -> bool {
    [keys::VISIBILITY, keys::KNATIVE_VISIBILITY]
        .iter()
        .any(|key| labels[key] == keys::CLUSTER_LOCAL)
}
