//! Why a call to the API server failed.

use crate::json::Json;
use http::StatusCode;
use serde_json::Value;
use std::sync::Arc;

/// Why a call to the API server failed.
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
    /// Returns the HTTP status for the log, or 0 if there was no answer.
    pub fn code(&self) -> u16 {
        match self {
            ApiError::Forbidden(_) => 403,
            ApiError::Refused { code, .. } => *code,
            ApiError::Unreachable(_) => 0,
        }
    }

    pub fn is(&self, code: StatusCode) -> bool {
        self.code() == code.as_u16()
    }

    /// Whether the object has changed since it was read, or exists already.
    pub fn is_conflict(&self) -> bool {
        self.is(StatusCode::CONFLICT)
    }

    /// Whether the object, its namespace or its kind does not exist.
    pub fn is_gone(&self) -> bool {
        self.is(StatusCode::NOT_FOUND)
    }

    /// Whether a role, a quota or a policy forbids the call.
    pub fn is_forbidden(&self) -> bool {
        self.is(StatusCode::FORBIDDEN)
    }

    /// Whether the API server, or a hook, finds the request itself wrong.
    pub fn is_invalid(&self) -> bool {
        self.is(StatusCode::BAD_REQUEST) || self.is(StatusCode::UNPROCESSABLE_ENTITY)
    }

    /// Whether the API server is busy, is away or rejects usher's credentials, so that no other
    /// call would do better.
    pub fn is_unavailable(&self) -> bool {
        matches!(self, ApiError::Unreachable(_))
            || self.is(StatusCode::UNAUTHORIZED)
            || self.is(StatusCode::TOO_MANY_REQUESTS)
            || self.is(StatusCode::SERVICE_UNAVAILABLE)
    }

    /// Whether the fault is the cluster's, so that the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        self.is_unavailable() || self.code() >= StatusCode::INTERNAL_SERVER_ERROR.as_u16()
    }

    /// Makes an error from an HTTP status code and the Status object that came with it.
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

/// Returns an `Unreachable` error with the innermost cause of `error`, which is where a connection
/// error says what happened.
pub fn unreachable(error: &dyn std::error::Error) -> ApiError {
    let causes = std::iter::successors(Some(error), |error| error.source());
    ApiError::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
}

/// Returns the error for a reply that cannot be parsed, without quoting the reply.
pub(super) fn garbled(error: serde_json::Error) -> ApiError {
    ApiError::Unreachable(format!(
        "its reply is not JSON at column {}",
        error.column()
    ))
}
