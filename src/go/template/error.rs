//! Why a template cannot be read or expanded.

use crate::json::size::Excess;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TemplateError(String);

pub type Result<T> = std::result::Result<T, TemplateError>;

pub fn fail<T>(message: impl Into<String>) -> Result<T> {
    Err(TemplateError(message.into()))
}

impl From<Excess> for TemplateError {
    fn from(excess: Excess) -> TemplateError {
        TemplateError(format!("it expands to {excess}"))
    }
}
