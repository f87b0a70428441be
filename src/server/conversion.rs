//! `/convert`: the conversion webhook for LLMInferenceServices and LLMInferenceServiceConfigs.

use super::body;
use crate::{
    json::size::{MIB, Size},
    kinds::llm::convert,
};
use axum::{
    Router,
    body::Body,
    response::{IntoResponse, Response},
    routing::post,
};
use http::{StatusCode, header};
use serde::{Deserialize, Serialize};
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};

/// The size limit of one object with its `managedFields`. No object that etcd takes is over the
/// limit on bytes.
const LARGEST: Size = Size {
    values: 500_000,
    maps: 200_000,
    bytes: 8 * MIB,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a> {
    api_version: String,
    #[serde(borrow)]
    request: Request<'a>,
}

#[derive(Deserialize)]
struct Request<'a> {
    uid: String,
    #[serde(rename = "desiredAPIVersion")]
    version: String,
    /// The objects to convert, still as text. A whole list may come, so they are parsed one by one.
    #[serde(borrow)]
    objects: Vec<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    api_version: String,
    kind: &'static str,
    response: Outcome,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    uid: String,
    result: Value,
    converted_objects: Vec<Box<RawValue>>,
}

pub fn routes() -> Router {
    Router::new().route("/convert", post(handle))
}

async fn handle(body: Body) -> Response {
    let received = body::read(body).await;
    if let Some(fault) = received.fault {
        return fault.into_response();
    }
    match answer(&received.bytes) {
        Ok(json) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
        // The parser's own message may quote the object.
        Err(error) => {
            let message = format!(
                "the body is not a ConversionReview; see column {}\n",
                error.column()
            );
            (StatusCode::BAD_REQUEST, message).into_response()
        }
    }
}

fn answer(body: &[u8]) -> serde_json::Result<Vec<u8>> {
    let Review {
        api_version,
        request,
    } = serde_json::from_slice(body)?;
    let all = request.objects.iter().map(|it| one(it, &request.version));
    let (result, converted_objects) = match all.collect() {
        Ok(all) => (json!({"status": "Success"}), all),
        Err(message) => (json!({"status": "Failure", "message": message}), Vec::new()),
    };
    serde_json::to_vec(&Answer {
        api_version,
        kind: "ConversionReview",
        response: Outcome {
            uid: request.uid,
            result,
            converted_objects,
        },
    })
}

fn one(object: &RawValue, version: &str) -> Result<Box<RawValue>, String> {
    let size = Size::of_json(object.get().as_bytes()).within(LARGEST);
    size.map_err(|excess| format!("an object holds {excess}; make it smaller"))?;
    let too_deep = |_| "an object nests deeper than 127 levels".to_owned();
    let converted = convert::to(
        version,
        serde_json::from_str(object.get()).map_err(too_deep)?,
    )?;
    to_raw_value(&converted).map_err(too_deep)
}
