//! The two stages of serving, and what tells the children of one from the other's.

use super::{
    names,
    view::{Spec, StageSpec},
};
use crate::{object::Kind, plan::ChildId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// It decodes, and prefills too unless the other stage does.
    Main,
    Prefill,
}

impl Stage {
    pub const ALL: [Stage; 2] = [Stage::Main, Stage::Prefill];

    /// Those that a spec has, each with its part of it.
    pub fn all_in(spec: Spec<'_>) -> impl Iterator<Item = (Stage, StageSpec<'_>)> {
        Stage::ALL.into_iter().zip(spec.stages())
    }

    /// For names and labels.
    pub fn suffix(self) -> &'static str {
        match self {
            Stage::Main => "",
            Stage::Prefill => "-prefill",
        }
    }

    pub fn deployment(self, parent: &str) -> String {
        names::child(parent, &format!("-kserve{}", self.suffix()))
    }

    /// The LeaderWorkerSet, and the account of its pods.
    pub fn group(self, parent: &str) -> String {
        names::child(parent, &format!("-kserve-mn{}", self.suffix()))
    }

    /// `part` is `va`, `hpa` or `keda`.
    pub fn scaler(self, parent: &str, part: &str) -> String {
        names::child(parent, &format!("-kserve{}-{part}", self.suffix()))
    }

    /// The child that runs its pods.
    pub fn workload(self, parent: &str, spec: StageSpec<'_>) -> ChildId {
        if spec.worker().is_set() {
            (Kind::LeaderWorkerSet, self.group(parent))
        } else {
            (Kind::Deployment, self.deployment(parent))
        }
    }

    /// The label `component` of its pods. `part` is empty, `-leader` or `-worker`.
    pub fn component(self, part: &str) -> String {
        [names::WORKLOAD, part, self.suffix()].concat()
    }

    /// What it does where both stages run.
    pub fn role(self) -> &'static str {
        match self {
            Stage::Main => "decode",
            Stage::Prefill => "prefill",
        }
    }
}
