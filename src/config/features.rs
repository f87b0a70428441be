//! How much of the cluster, and which of the optional kinds, one manager serves.

use crate::object::Kind;
use serde::{Deserialize, Serialize};

/// What must be switched on for a kind to be served.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Always,
    Mesh,
}

/// The optional parts that are switched on.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Features {
    pub mesh: bool,
}

impl Features {
    pub const ALL: Features = Features { mesh: true };

    pub fn has(self, feature: Feature) -> bool {
        match feature {
            Feature::Always => true,
            Feature::Mesh => self.mesh,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Cluster,
    /// Only some namespaces, and no kind that belongs to none.
    Namespaces,
}

impl Reach {
    /// From the namespaces that a manager is limited to.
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
