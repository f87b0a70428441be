//! The AdmissionReview envelope, in v1 and v1beta1. The objects inside stay raw until the envelope
//! has been read.

use crate::{
    json::{Json, patch},
    kinds::row::Hook,
    object::{Findings, Kind, Severity, outline},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};
use std::borrow::Cow;

const VERSIONS: [&str; 2] = ["admission.k8s.io/v1", "admission.k8s.io/v1beta1"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review<'a> {
    #[serde(borrow)]
    api_version: Cow<'a, str>,
    #[serde(borrow)]
    pub request: Request<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a> {
    #[serde(borrow)]
    uid: Cow<'a, str>,
    #[serde(borrow, default)]
    pub namespace: Cow<'a, str>,
    #[serde(borrow, default)]
    pub operation: Cow<'a, str>,
    #[serde(borrow, default)]
    pub user_info: Option<&'a RawValue>,
    #[serde(borrow, default)]
    object: Option<&'a RawValue>,
    #[serde(borrow, default)]
    old_object: Option<&'a RawValue>,
}

/// The API version and the uid of a review, which its answer must repeat.
#[derive(Clone, Copy)]
pub struct Envelope<'a> {
    version: &'a str,
    pub uid: &'a str,
}

impl<'a> Review<'a> {
    /// Parses a review's envelope. The error omits the parser's message, which may quote the
    /// object.
    pub fn parse(body: &'a [u8]) -> Result<Review<'a>, String> {
        let review: Review<'a> = serde_json::from_slice(body).map_err(|error| {
            let fault = if error.is_data() {
                "an AdmissionReview with an apiVersion and a request with a uid"
            } else {
                "JSON"
            };
            format!(
                "the body is not {fault}; see line {}, column {}",
                error.line(),
                error.column()
            )
        })?;
        if !VERSIONS.contains(&&*review.api_version) {
            return Err(format!(
                "the apiVersion must be {} or {}",
                VERSIONS[0], VERSIONS[1]
            ));
        }
        Ok(review)
    }

    pub fn envelope(&self) -> Envelope<'_> {
        Envelope {
            version: &self.api_version,
            uid: &self.request.uid,
        }
    }

    /// Whether this is an update that adds nothing to the size of the object.
    pub fn does_not_grow(&self) -> bool {
        let size = |raw: Option<&RawValue>| outline::size(raw?.get()).ok();
        let sizes = size(self.request.object).zip(size(self.request.old_object));
        sizes.is_some_and(|(new, old)| new.within(old).is_ok())
    }

    pub fn is_deletion(&self) -> bool {
        self.request.operation == "DELETE"
    }

    /// Returns the kind, the new object and the old one. A deletion has only the old object, which
    /// is then returned as the new object too.
    pub fn objects(&self, hook: Hook) -> Result<(Kind, Value, Option<Value>), String> {
        let deleted = if self.is_deletion() {
            self.request.old_object
        } else {
            None
        };
        let mut object = object(
            "object",
            self.request
                .object
                .or(deleted)
                .ok_or("request.object is missing; send the object to admit")?,
            outline::read,
        )?;
        let other = hook.also_takes.filter(|kind| object["kind"] == kind.name());
        let kind = other.unwrap_or(hook.kind);
        if object["kind"]
            .filled()
            .is_some_and(|given| given != kind.name())
        {
            return Err(format!(
                "request.object is not of the kind {kind}; send it to the path for its kind"
            ));
        }
        // A pod made by a controller has no namespace of its own yet.
        if kind.is_namespaced() && object.namespace().is_empty() && object["metadata"].is_object() {
            object
                .at("metadata")
                .set("namespace", &*self.request.namespace);
        }
        // An InferenceService's defaults take only its mode from the old object's status.
        let read = if hook.mutates() && kind == Kind::InferenceService {
            outline::skim
        } else {
            outline::read
        };
        Ok((
            kind,
            object,
            self.request
                .old_object
                .map(|raw| self::object("oldObject", raw, read))
                .transpose()?,
        ))
    }
}

/// Parses the object in one field of the request. An object over the size limit comes as its
/// outline: little more than its metadata and status.
fn object(
    field: &str,
    raw: &RawValue,
    read: fn(&str) -> serde_json::Result<Value>,
) -> Result<Value, String> {
    if !raw.get().starts_with('{') {
        return Err(format!("request.{field} is not a JSON object"));
    }
    read(raw.get()).map_err(|error| {
        format!(
            "request.{field} nests deeper than 127 levels, or has an unreadable number, escape \
             or metadata, at column {}",
            error.column()
        )
    })
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    api_version: &'a str,
    kind: &'a str,
    response: Response<'a>,
}

impl<'a> Envelope<'a> {
    /// Recovers the envelope from the start of a body that cannot be parsed. The first `uid` in
    /// `request` is the review's own, since the API server writes it before any object's uid.
    pub fn salvage(body: &'a [u8]) -> Option<Envelope<'a>> {
        let start = body[..body.len().min(4096)].utf8_chunks().next()?.valid();
        let value = start
            .split_once("\"request\"")?
            .1
            .split_once("\"uid\"")?
            .1
            .trim_start()
            .strip_prefix(':')?;
        let (uid, _) = value.trim_start().strip_prefix('"')?.split_once('"')?;
        Some(Envelope {
            version: VERSIONS[usize::from(start.contains(VERSIONS[1]))],
            uid,
        })
    }

    fn wrap(self, response: Response<'_>) -> Vec<u8> {
        let answer = Answer {
            api_version: self.version,
            kind: "AdmissionReview",
            response: Response {
                uid: self.uid,
                ..response
            },
        };
        let mut text =
            Vec::with_capacity(256 + answer.response.patch.as_ref().map_or(0, String::len));
        let _ = serde_json::to_writer(&mut text, &answer);
        text
    }

    pub fn admit_unchanged(self) -> Vec<u8> {
        self.wrap(Response {
            allowed: true,
            ..Response::default()
        })
    }

    /// Returns the answer that refuses a request which could not be judged.
    pub fn fail(self, code: u16, message: &str) -> Vec<u8> {
        self.wrap(Response {
            status: Some(json!({"status": "Failure", "code": code, "message": message})),
            ..Response::default()
        })
    }

    pub fn verdict(
        self,
        kind: Kind,
        object: &Value,
        changed: Option<&Value>,
        findings: &Findings,
    ) -> Vec<u8> {
        let warnings = findings
            .of(Severity::Warning)
            .map(ToString::to_string)
            .collect();
        if findings.refuses() {
            return self.wrap(Response {
                status: Some(refusal(kind, object, findings)),
                warnings,
                ..Response::default()
            });
        }
        let patch = changed
            .and_then(|changed| patch::between(object, changed))
            .map(|patch| STANDARD.encode(patch));
        self.wrap(Response {
            allowed: true,
            patch_type: patch.is_some().then_some("JSONPatch"),
            patch,
            warnings,
            ..Response::default()
        })
    }
}

/// Returns the Status of a refusal. Its code is never 422: kubectl and Flux take that for an
/// immutable field, and with `force` they delete the object.
fn refusal(kind: Kind, object: &Value, findings: &Findings) -> Value {
    let faults = || findings.of(Severity::Refusal);
    let causes = faults().map(|fault| {
        json!({
            "reason": "FieldValueInvalid",
            "field": fault.path.as_str(),
            "message": fault.message,
        })
    });
    json!({
        "status": "Failure",
        "code": 403,
        "reason": "Forbidden",
        "message": faults().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
        "details": {
            "group": kind.group(),
            "kind": kind.name(),
            "name": object.name(),
            "causes": causes.collect::<Value>(),
        },
    })
}
