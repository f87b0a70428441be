//! `--metrics-secure`: a scrape must come from someone whom the cluster lets get `/metrics`.

use crate::{
    cluster::{ApiError, Client},
    json::{Json, only},
    object::Kind,
};
use axum::{
    Router,
    extract::Request,
    middleware::{self, Next},
    response::IntoResponse,
};
use http::{StatusCode, header};
use serde_json::{Value, json};
use std::sync::Arc;
use tokio::sync::Semaphore;

/// Each scrape costs two calls, and anyone who reaches the port can ask for one.
const AT_ONCE: usize = 2;

pub fn around(routes: Router, client: Client) -> Router {
    let turns = Arc::new(Semaphore::new(AT_ONCE));
    routes.layer(middleware::from_fn(move |request: Request, next: Next| {
        let (client, turns) = (client.clone(), turns.clone());
        async move {
            let given = request.headers().get(header::AUTHORIZATION);
            let token = given.and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "));
            let Some(token) = token.map(str::to_owned) else {
                return StatusCode::UNAUTHORIZED.into_response();
            };
            let _turn = turns.acquire().await;
            match judge(&token, &client).await {
                Ok(StatusCode::OK) => next.run(request).await,
                Ok(refusal) => refusal.into_response(),
                Err(_) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
            }
        }
    }))
}

async fn ask(kind: Kind, spec: Value, client: &Client) -> Result<Value, ApiError> {
    let question = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "spec": spec});
    Ok(client.create(kind, &question).await?.at("status").take())
}

async fn judge(token: &str, client: &Client) -> Result<StatusCode, ApiError> {
    let holder = ask(Kind::TokenReview, json!({"token": token}), client).await?;
    if holder["authenticated"] != true {
        return Ok(StatusCode::UNAUTHORIZED);
    }
    let user = &holder["user"];
    let mut spec = only(user, &["extra", "groups", "uid"]);
    spec.set("user", user["username"].clone());
    spec.set(
        "nonResourceAttributes",
        json!({"path": "/metrics", "verb": "get"}),
    );
    Ok(
        match ask(Kind::AccessReview, spec, client).await?["allowed"] == true {
            true => StatusCode::OK,
            false => StatusCode::FORBIDDEN,
        },
    )
}
