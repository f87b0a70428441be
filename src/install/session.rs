//! What every step of an install or a removal shares: the install's label, the error type and the
//! progress output.

use crate::{
    cluster::{ApiError, Client},
    json::Json,
    object::Kind,
};
use serde_json::Value;

/// The label on everything that the installer created. Its value is the home namespace, which tells
/// installs apart.
pub const MARK: &str = "kserve-usher/install";

pub const FIELD_MANAGER: &str = "usher-install";

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("cannot {step}")]
    Call { step: String, source: ApiError },
    /// Something that the user must decide or mend. The text says what.
    #[error("{0}")]
    Stopped(String),
}

pub fn stopped<T>(message: String) -> Result<T, InstallError> {
    Err(InstallError::Stopped(message))
}

/// Adds the name of the failed step to an API error: `.to("read the config")` gives "cannot read
/// the config".
pub trait Step<T> {
    fn to(self, step: impl Into<String>) -> Result<T, InstallError>;
}

impl<T> Step<T> for Result<T, ApiError> {
    fn to(self, step: impl Into<String>) -> Result<T, InstallError> {
        self.map_err(|source| InstallError::Call {
            step: step.into(),
            source,
        })
    }
}

/// The client for a cluster, and the function that prints the progress of an install or a removal.
pub struct Session<'a> {
    pub client: &'a Client,
    pub say: &'a dyn Fn(&str),
}

impl Session<'_> {
    pub(super) async fn delete(&self, kind: Kind, object: &Value) -> Result<(), InstallError> {
        self.client
            .delete(kind, object)
            .await
            .to(format!("delete {}", describe(kind, object)))?;
        (self.say)(&format!("{} deleted", describe(kind, object)));
        Ok(())
    }
}

/// Returns an object's name for messages, such as `Deployment kserve/usher`.
pub fn describe(kind: Kind, object: &Value) -> String {
    match object.namespace() {
        "" => format!("{kind} {}", object.name()),
        namespace => format!("{kind} {namespace}/{}", object.name()),
    }
}
