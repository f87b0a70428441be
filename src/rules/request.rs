//! The input of a review: the object, its stored version, its writer, the config and the facts.

use super::writer::Writer;
use crate::{config::Config, facts::Facts, json::Json, object::Kind, plan::Context};
use serde_json::Value;

/// An object under review, with all that is needed to judge it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub kind: Kind,
    pub object: &'a Value,
    /// The stored version, on an update.
    pub old: Option<&'a Value>,
    pub config: &'a Config,
    pub facts: &'a dyn Facts,
    pub writer: &'a dyn Writer,
}

impl<'a> Request<'a> {
    pub(crate) fn context(&self) -> Context<'a> {
        Context {
            config: self.config,
            facts: self.facts,
        }
    }

    /// Whether this is an update of an object that is being deleted. Nothing may hold up a
    /// deletion.
    pub(crate) fn is_exempt(&self) -> bool {
        self.old.is_some() && self.object.is_terminating()
    }
}
