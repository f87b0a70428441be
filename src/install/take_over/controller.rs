//! KServe's two controllers, each of which has a Deployment that usher can run in.

use crate::{
    config::features::Features,
    controller::lease,
    json::Json,
    kinds::{llm, row::Hook, service},
};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Controller {
    Main,
    /// The controller for LLMInferenceService.
    Llm,
}

impl Controller {
    pub fn of(deployment: &Value) -> Controller {
        let name = Controller::Llm.name();
        if deployment.name() == name || deployment.label("control-plane") == Some(name) {
            Controller::Llm
        } else {
            Controller::Main
        }
    }

    /// Returns the name by which the controller's Deployment is found: as its own name, or as the
    /// value of its label `control-plane`.
    pub const fn name(self) -> &'static str {
        match self {
            Controller::Main => "kserve-controller-manager",
            Controller::Llm => "llmisvc-controller-manager",
        }
    }

    pub fn work(self) -> Features {
        match self {
            Controller::Main => Features::default(),
            Controller::Llm => Features::LLM,
        }
    }

    /// Returns the flag that tells usher to do this controller's work, if one is needed. KServe's
    /// program would not start with it.
    pub fn flag(self) -> Option<&'static str> {
        (self == Controller::Llm).then_some("--llm=only")
    }

    pub fn lease(self) -> &'static str {
        match self {
            Controller::Main => lease::NAME,
            Controller::Llm => lease::LLM_NAME,
        }
    }

    /// Returns the name of the Service in front of the controller's hooks.
    pub fn service(self) -> &'static str {
        match self {
            Controller::Main => "kserve-webhook-server-service",
            Controller::Llm => "llmisvc-webhook-server-service",
        }
    }

    /// Returns the hooks that default and validate the controller's services.
    pub fn hooks(self) -> [Hook; 2] {
        match self {
            Controller::Main => [service::DEFAULTING, service::VALIDATION],
            Controller::Llm => [llm::DEFAULTING, llm::VALIDATION],
        }
    }
}
