//! `--metrics-secure`: a scrape must have the token of a user whom RBAC allows to get `/metrics`.

use crate::{
    cluster::{ApiError, Client},
    object::Kind,
    telemetry::scoped::Audience,
};
use axum::{
    Router,
    extract::Request,
    middleware::{self, Next},
    response::IntoResponse,
};
use http::{StatusCode, header};
use serde_json::json;
use std::sync::Arc;
use tokio::sync::Semaphore;

/// The most scrapes that are handled at once. Each costs two calls to the API server, and anyone
/// who reaches the port can ask for one.
const AT_ONCE: usize = 2;

pub fn around(routes: Router, client: Client) -> Router {
    let turns = Arc::new(Semaphore::new(AT_ONCE));
    routes.layer(middleware::from_fn(
        move |mut request: Request, next: Next| {
            let (client, turns) = (client.clone(), turns.clone());
            async move {
                let Some(token) = bearer_token(&request) else {
                    return StatusCode::UNAUTHORIZED.into_response();
                };
                let _turn = turns.acquire().await;
                match judge(&token, &client).await {
                    Ok(StatusCode::OK) => {
                        request.extensions_mut().insert(Audience::Checked);
                        next.run(request).await
                    }
                    Ok(refusal) => refusal.into_response(),
                    Err(_) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
                }
            }
        },
    ))
}

pub fn bearer_token(request: &Request) -> Option<String> {
    let given = request
        .headers()
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?;
    given.strip_prefix("Bearer ").map(str::to_owned)
}

async fn judge(token: &str, client: &Client) -> Result<StatusCode, ApiError> {
    let holder = client
        .review(Kind::TokenReview, json!({"token": token}))
        .await?;
    if holder["authenticated"] != true {
        return Ok(StatusCode::UNAUTHORIZED);
    }
    let call = json!({"path": "/metrics", "verb": "get"});
    let is_allowed = client.allows(&holder["user"], "nonResourceAttributes", call);
    Ok(if is_allowed.await? {
        StatusCode::OK
    } else {
        StatusCode::FORBIDDEN
    })
}
