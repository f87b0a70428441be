//! What planning knows besides the object and its children.

use crate::{config::Config, facts::Facts};

/// What planning knows besides the object and its children: the config and the facts.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub config: &'a Config,
    pub facts: &'a dyn Facts,
}
