//! Why a call to the API server failed.

use crate::json::Json;
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    /// The role lacks a rule, which the text names.
    #[error("{0}")]
    Forbidden(Arc<str>),
    /// The API server's own answer. Its message may quote the object, so it is for the object's
    /// status and not the log.
    #[error("{message}")]
    Refused {
        code: u16,
        message: String,
        causes: Vec<Value>,
    },
    #[error("the API server did not answer: {0}")]
    Unreachable(String),
}

impl ApiError {
    pub fn code(&self) -> u16 {
        match self {
            ApiError::Forbidden(_) => 403,
            ApiError::Refused { code, .. } => *code,
            ApiError::Unreachable(_) => 0,
        }
    }

    /// Whether the fault is the cluster's, so that the same call may succeed later.
    pub fn is_passing(&self) -> bool {
        matches!(self.code(), 0 | 401 | 429 | 500..)
    }

    pub fn from_status(code: u16, status: &Value) -> ApiError {
        let message = status["message"]
            .filled()
            .map_or_else(|| format!("HTTP status {code}"), str::to_owned);
        ApiError::Refused {
            code,
            message,
            causes: status["details"]["causes"].items().to_vec(),
        }
    }
}

/// An error with its causes, which is where a connection error says what happened.
pub fn unreachable(error: &dyn std::error::Error) -> ApiError {
    let causes = std::iter::successors(Some(error), |error| error.source());
    ApiError::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
}

pub(super) fn garbled(error: serde_json::Error) -> ApiError {
    ApiError::Unreachable(format!(
        "its reply is not JSON at column {}",
        error.column()
    ))
}
