//! How a stored service or graph is doing, by its status alone.

use super::{
    conditions::Verdict,
    rollout::{self, LATEST},
};
use crate::{
    json::Json,
    object::{ParentKind, reasons, view::InferenceService},
};
use serde::Serialize;
use serde_json::Value;

/// How a stored service or graph is doing, by its status alone.
pub struct Standing {
    /// Whether any version serves.
    pub ready: Verdict,
    /// Whether the latest generation serves.
    pub latest: Verdict,
}

/// How far an object's latest generation has come, ordered from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Stage {
    Failed,
    Progressing,
    Stopped,
    Complete,
}

impl Standing {
    pub fn of(object: &Value) -> Standing {
        let view = InferenceService::of(object);
        let status = view.status();
        let unseen = || {
            let message = "No manager has written its status; run usher doctor with no name";
            Verdict::waiting(reasons::NOT_RECONCILED, message)
        };
        let ready = Verdict::find(status.json(), "Ready").unwrap_or_else(unseen);
        if object.is_terminating() {
            let finalizers = view.metadata().finalizers().json();
            let message = format!("It is being deleted, and waits for {finalizers}");
            let ready = Verdict::no(reasons::TERMINATING, &message);
            let latest = ready.clone();
            return Standing { ready, latest };
        }
        // A kind whose `observedGeneration` can always be trusted has this condition only while the
        // condition is not true.
        let latest = Verdict::find(status.json(), LATEST);
        let tells_generation =
            latest.is_some() || ParentKind::of(object).is_some_and(|it| it.tells_generation);
        let latest = match latest {
            _ if tells_generation && view.is_unseen() => {
                let message = "Waiting for the manager to act on the latest edit";
                Verdict::waiting(reasons::NOT_RECONCILED, message)
            }
            Some(latest) => latest,
            // Another manager wrote the status.
            None if ready.reason == reasons::STOPPED => ready.clone(),
            None => rollout::model(status.model_status(), &ready),
        };
        Standing { ready, latest }
    }

    pub fn stage(&self) -> Stage {
        if self.latest.reason == reasons::STOPPED {
            Stage::Stopped
        } else if self.latest.is_false() {
            Stage::Failed
        } else if self.latest.is_true() && self.ready.is_true() {
            Stage::Complete
        } else {
            Stage::Progressing
        }
    }

    /// Whether the object is unready or its latest generation has failed. An object that its user
    /// has stopped is not broken.
    pub fn is_broken(&self) -> bool {
        self.stage() != Stage::Stopped && (!self.ready.is_true() || self.latest.is_false())
    }

    /// Returns whichever of the two verdicts says more about the object.
    pub fn headline(&self) -> &Verdict {
        let has_remark = !self.ready.reason.is_empty() && !self.latest.is_false();
        if self.latest.is_true() || (has_remark && self.latest.reason != reasons::NOT_RECONCILED) {
            &self.ready
        } else {
            &self.latest
        }
    }
}
