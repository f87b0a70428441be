//! The two stages of serving, main (decode) and prefill, and the names and labels of each stage's
//! children.

use super::{
    names,
    view::{Spec, StageSpec},
};
use crate::{object::Kind, plan::ChildId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The stage that decodes. It prefills too, unless the service has a prefill stage.
    Main,
    Prefill,
}

impl Stage {
    pub const ALL: [Stage; 2] = [Stage::Main, Stage::Prefill];

    /// Returns the stages that a spec has, each with its part of the spec.
    pub fn all_in(spec: Spec<'_>) -> impl Iterator<Item = (Stage, StageSpec<'_>)> {
        Stage::ALL.into_iter().zip(spec.stages())
    }

    /// Returns the suffix that marks this stage in names and labels.
    pub fn suffix(self) -> &'static str {
        match self {
            Stage::Main => "",
            Stage::Prefill => "-prefill",
        }
    }

    pub fn deployment(self, parent: &str) -> String {
        names::child(parent, &format!("-kserve{}", self.suffix()))
    }

    /// Returns the name of the stage's LeaderWorkerSet, and of the ServiceAccount made for its
    /// pods.
    pub fn group(self, parent: &str) -> String {
        names::child(parent, &format!("-kserve-mn{}", self.suffix()))
    }

    /// Returns the name of one of the stage's autoscaling children. `part` is `va`, `hpa` or
    /// `keda`.
    pub fn scaler(self, parent: &str, part: &str) -> String {
        names::child(parent, &format!("-kserve{}-{part}", self.suffix()))
    }

    /// Returns the kind and the name of the child that runs the stage's pods.
    pub fn workload(self, parent: &str, spec: StageSpec<'_>) -> ChildId {
        if spec.worker().is_set() {
            (Kind::LeaderWorkerSet, self.group(parent))
        } else {
            (Kind::Deployment, self.deployment(parent))
        }
    }

    /// Returns the `component` label of the stage's pods. `part` is empty, `-leader` or `-worker`.
    pub fn component(self, part: &str) -> String {
        [names::WORKLOAD, part, self.suffix()].concat()
    }

    /// Returns the stage's role in a service that has both stages.
    pub fn role(self) -> &'static str {
        match self {
            Stage::Main => "decode",
            Stage::Prefill => "prefill",
        }
    }
}
