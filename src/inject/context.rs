//! The inputs of each injection step, other than the pod's spec.

use crate::{
    config::Config,
    facts::Facts,
    json::{Json, access::lookup},
};
use serde_json::Value;

/// What the steps of injection know besides the pod's spec.
pub struct Context<'a> {
    pub namespace: &'a str,
    pub labels: &'a Value,
    pub annotations: &'a Value,
    pub config: &'a Config,
    pub facts: &'a dyn Facts,
}

impl Context<'_> {
    /// Returns the value of one of the pod's labels, or `""` if it is missing.
    pub(super) fn label(&self, key: &str) -> &str {
        lookup(self.labels, key).map_or("", Json::text)
    }

    pub(super) fn annotation(&self, key: &str) -> Option<&str> {
        lookup(self.annotations, key)?.as_str()
    }
}
