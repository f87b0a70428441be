//! Which optional kinds a manager serves, and whether it serves the whole cluster or only some
//! namespaces.

use crate::object::Kind;
use serde::{Deserialize, Serialize};

/// What must be switched on for a kind to be served.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    /// The work of KServe's main manager.
    Main,
    Mesh,
    Llm,
}

/// Whether usher does the work of KServe's second controller, the one for LLMInferenceService.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Llm {
    #[default]
    Off,
    Too,
    Only,
}

/// The optional parts that are switched on.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Features {
    pub mesh: bool,
    /// Whether LLMInferenceServices are served. `usher install` never switches this on.
    #[serde(skip)]
    pub llm: Llm,
}

impl Features {
    pub const ALL: Features = Features {
        mesh: true,
        llm: Llm::Too,
    };
    /// All the features that `usher install` can set up.
    pub const INSTALLED: Features = Features::with_mesh(true);
    pub const LLM: Features = Features {
        mesh: false,
        llm: Llm::Only,
    };

    pub const fn with_mesh(mesh: bool) -> Features {
        Features {
            mesh,
            llm: Llm::Off,
        }
    }

    pub fn has(self, feature: Feature) -> bool {
        match feature {
            Feature::Main => self.llm != Llm::Only,
            Feature::Mesh => self.mesh,
            Feature::Llm => self.llm != Llm::Off,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Cluster,
    /// The manager serves only some namespaces, and no cluster-scoped kind.
    Namespaces,
}

impl Reach {
    /// Returns the reach of a manager that is limited to `namespaces`. An empty list means the
    /// whole cluster.
    pub fn of(namespaces: &[String]) -> Reach {
        if namespaces.is_empty() {
            Reach::Cluster
        } else {
            Reach::Namespaces
        }
    }

    pub fn covers(self, kind: Kind) -> bool {
        self == Reach::Cluster || kind.is_namespaced()
    }
}
