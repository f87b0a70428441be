//! Calls to the API server, as JSON, each under a deadline. kube supplies the connection and the credentials.

use super::permissions;
use crate::{
    api::{Json, Kind},
    render::drift::FIELD_MANAGER,
    telemetry::metrics::METRICS,
};
use bytes::Bytes;
use http::{Method, Request, Response, header};
use kube::client::Body;
use serde_json::{Value, json};
use std::{fmt::Write, sync::Arc, time::Duration};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    /// The role lacks a rule, which the text names.
    #[error("{0}")]
    Forbidden(Arc<str>),
    /// The API server's own answer. Its message may quote the object, so it is for the object's status and not the log.
    #[error("{message}")]
    Refused { code: u16, message: String, causes: Vec<Value> },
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

    pub fn from_status(code: u16, status: &Value) -> ApiError {
        let message = status["message"].filled().map_or_else(|| format!("HTTP status {code}"), str::to_owned);
        ApiError::Refused { code, message, causes: status["details"]["causes"].items().to_vec() }
    }
}

/// One object, or with an empty name a collection. An empty namespace means all of them.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub kind: Kind,
    pub namespace: &'a str,
    pub name: &'a str,
}

impl<'a> Target<'a> {
    pub fn new(kind: Kind, namespace: &'a str, name: &'a str) -> Target<'a> {
        Target { kind, namespace, name }
    }

    pub fn of(kind: Kind, object: &'a Value) -> Target<'a> {
        Target::new(kind, object.namespace(), object.name())
    }

    pub fn path(&self) -> String {
        let mut path =
            format!("/{}/{}", if self.kind.group().is_empty() { "api" } else { "apis" }, self.kind.api_version());
        if self.kind.is_namespaced() && !self.namespace.is_empty() {
            let _ = write!(path, "/namespaces/{}", escaped(self.namespace));
        }
        let _ = write!(path, "/{}", self.kind.plural());
        if !self.name.is_empty() {
            let _ = write!(path, "/{}", escaped(self.name));
        }
        path
    }
}

pub fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
            out.push(byte.into());
        } else {
            let _ = write!(out, "%{byte:02X}");
        }
    }
    out
}

/// An error with its causes, which is where a connection error says what happened.
pub fn unreachable(error: &dyn std::error::Error) -> ApiError {
    let causes = std::iter::successors(Some(error), |error| error.source());
    ApiError::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
}

#[derive(Clone)]
pub struct Client {
    inner: kube::Client,
    deadline: Duration,
}

impl Client {
    /// Must be called on the runtime that is to drive the connections.
    pub fn new(mut config: kube::Config) -> Result<Client, kube::Error> {
        // Every caller has its own back-off and deadline.
        config.default_retry = false;
        config
            .headers
            .push((header::USER_AGENT, header::HeaderValue::from_static(concat!("usher/", env!("CARGO_PKG_VERSION")))));
        Ok(Client { inner: config.try_into()?, deadline: Duration::from_secs(30) })
    }

    pub fn within(&self, deadline: Duration) -> Client {
        Client { deadline, ..self.clone() }
    }

    async fn timed<T>(&self, work: impl Future<Output = Result<T, ApiError>>) -> Result<T, ApiError> {
        let late = || ApiError::Unreachable(format!("no reply in {} s", self.deadline.as_secs()));
        tokio::time::timeout(self.deadline, work).await.unwrap_or_else(|_| Err(late()))
    }

    async fn open(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: Vec<u8>,
    ) -> Result<Response<Body>, ApiError> {
        let request = Request::builder().method(&method).uri(path).header(header::CONTENT_TYPE, content_type);
        let response = self.inner.send(request.body(body.into()).map_err(|error| unreachable(&error))?).await;
        let code =
            response.as_ref().map_or_else(|_| "error".to_owned(), |response| response.status().as_str().to_owned());
        METRICS.api_requests.get_or_create(&vec![("code", code), ("method", method.to_string())]).inc();
        let response = response.map_err(|error| unreachable(&error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let code = response.status().as_u16();
        Err(ApiError::from_status(code, &serde_json::from_slice(&collected(response).await?).unwrap_or_default()))
    }

    async fn send(&self, method: Method, path: &str, content_type: &str, body: Vec<u8>) -> Result<Value, ApiError> {
        self.timed(async { parsed(&collected(self.open(method, path, content_type, body).await?).await?) }).await
    }

    /// A path that is no resource, such as discovery's.
    pub async fn read(&self, path: &str) -> Result<Value, ApiError> {
        self.send(Method::GET, path, "application/json", Vec::new()).await
    }

    pub async fn list(&self, target: Target<'_>, query: &str) -> Result<Bytes, ApiError> {
        let path = format!("{}?{query}", target.path());
        let outcome = self
            .timed(async { collected(self.open(Method::GET, &path, "application/json", Vec::new()).await?).await })
            .await;
        permissions::note("list", target, "", outcome)
    }

    /// The deadline covers only the start of the stream.
    pub async fn watch(&self, target: Target<'_>, query: &str) -> Result<Body, ApiError> {
        let path = format!("{}?watch=1&{query}", target.path());
        let outcome = self.timed(self.open(Method::GET, &path, "application/json", Vec::new())).await;
        permissions::note("watch", target, "", outcome.map(Response::into_body))
    }

    async fn call(
        &self,
        verb: &'static str,
        target: Target<'_>,
        subresource: &'static str,
        body: Option<&Value>,
    ) -> Result<Value, ApiError> {
        let (method, content_type) = match verb {
            "get" => (Method::GET, "application/json"),
            "create" => (Method::POST, "application/json"),
            "update" => (Method::PUT, "application/json"),
            "delete" => (Method::DELETE, "application/json"),
            _ => (Method::PATCH, "application/merge-patch+json"),
        };
        let path = format!("{}{subresource}?fieldManager={FIELD_MANAGER}", target.path());
        let body = body.map(|body| serde_json::to_vec(body).unwrap_or_default()).unwrap_or_default();
        let outcome = self.send(method, &path, content_type, body).await;

        permissions::note(verb, target, subresource, outcome)
    }

    /// Every object of a collection that the query selects. A kind that is not served has none.
    pub async fn all(&self, kind: Kind, namespace: &str, query: &str) -> Result<Vec<Value>, ApiError> {
        let body = self.list(Target::new(kind, namespace, ""), query).await;
        let mut list = absent_is_none(body.and_then(|body| parsed(&body)))?.unwrap_or_default();
        for item in list.each("items") {
            item.set("apiVersion", kind.api_version());
            item.set("kind", kind.name());
        }
        Ok(std::mem::take(list.list("items")))
    }

    /// Server-side apply. `options` are query parameters, and must name the field manager.
    pub async fn apply(&self, kind: Kind, object: &Value, options: &str) -> Result<Value, ApiError> {
        let path = format!("{}?{options}", Target::of(kind, object).path());
        self.send(Method::PATCH, &path, "application/apply-patch+yaml", object.to_string().into()).await
    }

    /// Takes an object through admission, and stores nothing.
    pub async fn try_create(&self, kind: Kind, object: &Value) -> Result<Value, ApiError> {
        let path = format!("{}?dryRun=All", Target::new(kind, object.namespace(), "").path());
        self.send(Method::POST, &path, "application/json", object.to_string().into()).await
    }

    pub async fn get(&self, target: Target<'_>) -> Result<Option<Value>, ApiError> {
        absent_is_none(self.call("get", target, "", None).await)
    }

    pub async fn create(&self, kind: Kind, object: &Value) -> Result<Value, ApiError> {
        self.call("create", Target::new(kind, object.namespace(), ""), "", Some(object)).await
    }

    /// Fails with 409 unless the object's `resourceVersion` is the current one.
    pub async fn replace(&self, kind: Kind, object: &Value) -> Result<Value, ApiError> {
        self.call("update", Target::of(kind, object), "", Some(object)).await
    }

    pub async fn replace_status(&self, kind: Kind, object: &Value) -> Result<Value, ApiError> {
        self.call("update", Target::of(kind, object), "/status", Some(object)).await
    }

    pub async fn merge(&self, target: Target<'_>, patch: &Value) -> Result<Value, ApiError> {
        self.call("patch", target, "", Some(patch)).await
    }

    /// Deletes this very object, and not a later one of its name.
    pub async fn delete(&self, kind: Kind, object: &Value) -> Result<(), ApiError> {
        let options = json!({"propagationPolicy": "Background", "preconditions": {"uid": object["metadata"]["uid"]}});
        absent_is_none(self.call("delete", Target::of(kind, object), "", Some(&options)).await).map(drop)
    }
}

fn absent_is_none(outcome: Result<Value, ApiError>) -> Result<Option<Value>, ApiError> {
    outcome.map(Some).or_else(|error| if error.code() == 404 { Ok(None) } else { Err(error) })
}

async fn collected(response: Response<Body>) -> Result<Bytes, ApiError> {
    response.into_body().collect_bytes().await.map_err(|error| unreachable(&error))
}

fn parsed(bytes: &[u8]) -> Result<Value, ApiError> {
    serde_json::from_slice(bytes).map_err(garbled)
}

pub(super) fn garbled(error: serde_json::Error) -> ApiError {
    ApiError::Unreachable(format!("its reply is not JSON at column {}", error.column()))
}
