//! Calls to the API server, as JSON, each under a deadline.

use super::{
    error::{ApiError, garbled, unreachable},
    items::{Items, PageMetadata},
    permissions,
    target::Target,
    throttle::{Lane, Throttle},
    transport::Transport,
};
use crate::{
    json::Json,
    object::{Kind, outline},
    plan::drift::FIELD_MANAGER,
    telemetry::metrics::METRICS,
};
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use kube::client::Body;
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tokio::time::Instant;

/// One HTTP request to the API server.
struct Call {
    method: Method,
    path: String,
    lane: Lane,
    headers: HeaderMap,
    body: Bytes,
}

impl Call {
    fn read(lane: Lane, path: String) -> Call {
        Call {
            method: Method::GET,
            path,
            lane,
            headers: HeaderMap::new(),
            body: Bytes::new(),
        }
    }

    fn write(method: Method, kind: Kind, path: String, body: &Value) -> Call {
        let body = serde_json::to_vec(body).unwrap_or_default().into();
        Call {
            method,
            path,
            lane: Lane::Writes(kind),
            headers: HeaderMap::new(),
            body,
        }
        .of_type("application/json")
    }

    fn of_type(mut self, content_type: &'static str) -> Call {
        self.headers
            .insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
        self
    }
}

/// A client of the API server that speaks JSON, and puts a deadline on each call.
#[derive(Clone)]
pub struct Client {
    transport: Arc<Transport>,
    throttle: Arc<Throttle>,
    deadline: Duration,
    /// Whether a call waits out a `Retry-After` that fits its deadline. Otherwise a call fails at
    /// once while such a pause lasts.
    patient: bool,
}

impl Client {
    /// Makes a client. This must be called on the Tokio runtime that is to drive the connections.
    pub fn new(config: kube::Config) -> Result<Client, kube::Error> {
        let transport = Arc::new(Transport::new(config)?);
        Ok(Client {
            transport,
            throttle: Arc::default(),
            deadline: Duration::from_secs(30),
            patient: false,
        })
    }

    /// Returns a client that shares these connections, with another deadline for each call.
    pub fn within(&self, deadline: Duration) -> Client {
        Client {
            deadline,
            ..self.clone()
        }
    }

    /// Returns a client that waits out a `Retry-After`, for a caller with no back-off of its own.
    pub fn patient(&self) -> Client {
        Client {
            patient: true,
            ..self.clone()
        }
    }

    /// Returns a client with a new connection pool. If no pool can be made, the returned client
    /// shares this client's pool.
    pub fn apart(&self) -> Client {
        Client {
            transport: self
                .transport
                .another()
                .map_or_else(|_| self.transport.clone(), Arc::new),
            ..self.clone()
        }
    }

    /// Whether the last answer came over HTTP/2, whose pings reveal a dead connection.
    pub fn notices_silence(&self) -> bool {
        self.transport.is_pinged()
    }

    async fn timed<T>(
        &self,
        work: impl Future<Output = Result<T, ApiError>>,
    ) -> Result<T, ApiError> {
        let late = || ApiError::Unreachable(format!("no reply in {} s", self.deadline.as_secs()));
        self.transport
            .expect(self.deadline, work)
            .await
            .unwrap_or_else(|| Err(late()))
    }

    async fn open(&self, call: &Call) -> Result<Response<Body>, ApiError> {
        let end = Instant::now() + self.deadline;
        loop {
            match self.throttle.wait(call.lane) {
                Some(wait) if self.patient && Instant::now() + wait < end => {
                    tokio::time::sleep(wait).await
                }
                Some(_) => {
                    return Err(ApiError::from_status(
                        429,
                        &json!({"message": "the API server asked for a pause"}),
                    ));
                }
                None => {}
            }
            let response = self.exchange(call).await?;
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            if status == StatusCode::UNAUTHORIZED {
                self.transport.renew();
            }
            // A list at a version that the API server has not reached gets 504 with `Retry-After`.
            // It is not repeated, since the caller makes a list with no version instead.
            let paused = status != StatusCode::GATEWAY_TIMEOUT
                && self.throttle.note(call.lane, response.headers());
            if !(paused && self.patient) {
                let answer =
                    serde_json::from_slice(&collected(response).await?).unwrap_or_default();
                return Err(ApiError::from_status(status.as_u16(), &answer));
            }
        }
    }

    async fn exchange(&self, call: &Call) -> Result<Response<Body>, ApiError> {
        let request = Request::builder()
            .method(&call.method)
            .uri(&call.path)
            .body(call.body.clone().into());
        let mut request = request.map_err(|error| unreachable(&error))?;
        *request.headers_mut() = call.headers.clone();
        let response = self.transport.send(request).await;
        let code = response.as_ref().map_or_else(
            |_| "error".to_owned(),
            |response| response.status().as_str().to_owned(),
        );
        METRICS
            .api_requests
            .get_or_create(&vec![("code", code), ("method", call.method.to_string())])
            .inc();
        response.map_err(|error| unreachable(&error))
    }

    async fn send(&self, call: Call) -> Result<Bytes, ApiError> {
        self.timed(async { collected(self.open(&call).await?).await })
            .await
    }

    /// Gets the JSON at any path, such as discovery's. A 403 is not reported as a missing
    /// permission.
    pub async fn read(&self, path: &str) -> Result<Value, ApiError> {
        parsed(
            &self
                .send(Call::read(Lane::Discovery, path.to_owned()))
                .await?,
        )
    }

    /// Gets a path with these request headers, and returns the response's headers and body.
    pub async fn read_with(
        &self,
        path: &str,
        headers: HeaderMap,
    ) -> Result<(HeaderMap, Bytes), ApiError> {
        let call = Call {
            headers,
            ..Call::read(Lane::Discovery, path.to_owned())
        };
        self.timed(async {
            let response = self.open(&call).await?;
            Ok((response.headers().clone(), collected(response).await?))
        })
        .await
    }

    /// Opens a list or a watch, to be read with [`Client::next_bytes`]. The deadline covers only
    /// its start.
    pub async fn stream(
        &self,
        verb: &'static str,
        target: Target<'_>,
        query: &str,
    ) -> Result<Body, ApiError> {
        let call = Call::read(
            Lane::Reads(target.kind),
            format!("{}?{query}", target.path()),
        );
        permissions::note(
            verb,
            target,
            "",
            self.timed(self.open(&call)).await.map(Response::into_body),
        )
    }

    /// Returns the next bytes of a list or a watch, or `None` at the end of the stream.
    pub async fn next_bytes(&self, stream: &mut Body) -> Result<Option<Bytes>, ApiError> {
        let frame = self
            .timed(async {
                stream
                    .frame()
                    .await
                    .transpose()
                    .map_err(|error| unreachable(&error))
            })
            .await?;
        Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
    }

    async fn call(
        &self,
        verb: &'static str,
        target: Target<'_>,
        subresource: &'static str,
        body: &Value,
    ) -> Result<Value, ApiError> {
        let path = format!(
            "{}{subresource}?fieldManager={FIELD_MANAGER}",
            target.path()
        );
        let call = match verb {
            "create" => Call::write(Method::POST, target.kind, path, body),
            "update" => Call::write(Method::PUT, target.kind, path, body),
            "delete" => Call::write(Method::DELETE, target.kind, path, body),
            _ => Call::write(Method::PATCH, target.kind, path, body)
                .of_type("application/merge-patch+json"),
        };
        let answer = permissions::note(verb, target, subresource, self.send(call).await)?;
        // The answer to a status update or a finalizer patch is the whole object, however large.
        if subresource.is_empty() && verb != "patch" {
            return parsed(&answer);
        }
        outline::read(&String::from_utf8_lossy(&answer)).map_err(garbled)
    }

    /// Returns every object of a collection that the query selects. A kind that is not served has
    /// none.
    pub async fn all(
        &self,
        kind: Kind,
        namespace: &str,
        query: &str,
    ) -> Result<Vec<Value>, ApiError> {
        let mut all = Vec::new();
        self.each(kind, namespace, query, |item| all.push(item))
            .await?;
        Ok(all)
    }

    /// Passes each object that the query selects to `take`, with only one in memory at a time. A
    /// kind that is not served has none.
    pub async fn each(
        &self,
        kind: Kind,
        namespace: &str,
        query: &str,
        mut take: impl FnMut(Value),
    ) -> Result<(), ApiError> {
        let listing = self.items(Target::new(kind, namespace, ""), query, |text| {
            let mut item = parsed(text)?;
            item.set("apiVersion", kind.api_version());
            item.set("kind", kind.name());
            take(item);
            Ok(())
        });
        absent_is_none(listing.await).map(drop)
    }

    /// Hands on the text of each item of a list as it arrives, and returns the list's metadata.
    pub async fn items(
        &self,
        target: Target<'_>,
        query: &str,
        mut take: impl FnMut(&[u8]) -> Result<(), ApiError>,
    ) -> Result<PageMetadata, ApiError> {
        let mut stream = self.stream("list", target, query).await?;
        let mut items = Items::default();
        while let Some(bytes) = self.next_bytes(&mut stream).await? {
            items.feed(&bytes, &mut take)?;
        }
        items.metadata().map_err(garbled)
    }

    /// Writes an object by server-side apply. `options` are query parameters, and must name the
    /// field manager.
    pub async fn apply(
        &self,
        kind: Kind,
        object: &Value,
        options: &str,
    ) -> Result<Value, ApiError> {
        let path = format!("{}?{options}", Target::of(kind, object).path());
        parsed(
            &self
                .send(
                    Call::write(Method::PATCH, kind, path, object)
                        .of_type("application/apply-patch+yaml"),
                )
                .await?,
        )
    }

    /// Creates an object as a dry run, which takes it through admission and stores nothing.
    pub async fn try_create(&self, kind: Kind, object: &Value) -> Result<Value, ApiError> {
        let path = format!(
            "{}?dryRun=All",
            Target::new(kind, object.namespace(), "").path()
        );
        parsed(
            &self
                .send(Call::write(Method::POST, kind, path, object))
                .await?,
        )
    }

    /// Updates an object as a dry run, and returns what would be stored after defaults and hooks.
    pub async fn try_replace(&self, kind: Kind, object: &Value) -> Result<Value, ApiError> {
        let path = format!(
            "{}?dryRun=All&fieldManager={FIELD_MANAGER}",
            Target::of(kind, object).path()
        );
        parsed(
            &self
                .send(Call::write(Method::PUT, kind, path, object))
                .await?,
        )
    }

    /// Returns an object, or `None` if it does not exist.
    pub async fn get(&self, target: Target<'_>) -> Result<Option<Value>, ApiError> {
        self.get_text(target)
            .await?
            .map(|text| parsed(&text))
            .transpose()
    }

    /// Returns an object's unparsed JSON, or `None` if it does not exist.
    pub async fn get_text(&self, target: Target<'_>) -> Result<Option<Bytes>, ApiError> {
        let outcome = self
            .send(Call::read(Lane::Reads(target.kind), target.path()))
            .await;
        absent_is_none(permissions::note("get", target, "", outcome))
    }

    pub async fn create(&self, kind: Kind, object: &Value) -> Result<Value, ApiError> {
        self.call(
            "create",
            Target::new(kind, object.namespace(), ""),
            "",
            object,
        )
        .await
    }

    /// Updates an object. Fails with 409 unless the object's `resourceVersion` is the current one.
    pub async fn replace(&self, kind: Kind, object: &Value) -> Result<Value, ApiError> {
        self.call("update", Target::of(kind, object), "", object)
            .await
    }

    pub async fn replace_status(&self, kind: Kind, object: &Value) -> Result<Value, ApiError> {
        self.call("update", Target::of(kind, object), "/status", object)
            .await
    }

    /// Sends a JSON merge patch, and returns the patched object.
    pub async fn merge(&self, target: Target<'_>, patch: &Value) -> Result<Value, ApiError> {
        self.call("patch", target, "", patch).await
    }

    /// Deletes the object with this UID, and not a later object of the same name. An object that is
    /// already gone is no error.
    pub async fn delete(&self, kind: Kind, object: &Value) -> Result<(), ApiError> {
        let options = json!({
            "propagationPolicy": "Background",
            "preconditions": {"uid": object["metadata"]["uid"]},
        });
        absent_is_none(
            self.call("delete", Target::of(kind, object), "", &options)
                .await,
        )
        .map(drop)
    }
}

fn absent_is_none<T>(outcome: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    outcome.map(Some).or_else(|error| {
        if error.is_gone() {
            Ok(None)
        } else {
            Err(error)
        }
    })
}

async fn collected(response: Response<Body>) -> Result<Bytes, ApiError> {
    response
        .into_body()
        .collect_bytes()
        .await
        .map_err(|error| unreachable(&error))
}

/// Parses the body of an answer as JSON.
pub(super) fn parsed(bytes: &[u8]) -> Result<Value, ApiError> {
    serde_json::from_slice(bytes).map_err(garbled)
}
