//! Runs the storage initializer as the user of Istio's proxy. Under Istio's CNI plugin, an init
//! container can reach the network only as that user.

use super::context::Context;
use crate::{
    json::Json,
    object::{FieldPath, Obstacle, keys, reasons, view::PodSpec},
};
use serde_json::Value;

const STATUS: &str = "sidecar.istio.io/status";
const DEFAULT_PROXY_USER: i64 = 1337;

pub fn share_proxy_user(spec: &mut Value, cx: &Context<'_>) -> Result<(), Obstacle> {
    if PodSpec::of(spec)
        .init_containers()
        .named(keys::INITIALIZER_CONTAINER)
        .is_none()
    {
        return Ok(());
    }
    let user = match cx.annotation(keys::INITIALIZER_UID) {
        Some(chosen) => chosen.parse().ok(),
        None => proxy_user(PodSpec::of(spec), cx)?,
    };
    if let (Some(user), Some(init)) = (
        user,
        spec.named_mut("initContainers", keys::INITIALIZER_CONTAINER),
    ) {
        init.at("securityContext").set("runAsUser", user);
    }
    Ok(())
}

fn proxy_user(spec: PodSpec<'_>, cx: &Context<'_>) -> Result<Option<i64>, Obstacle> {
    let by_cni = spec.init_containers().named("istio-init").is_none()
        && cx.annotation("sidecar.istio.io/interceptionMode") == Some("REDIRECT");
    if !by_cni {
        return Ok(None);
    }
    let Some(status) = cx.annotation(STATUS) else {
        return Ok(None);
    };
    let status: Value = serde_json::from_str(status).map_err(|error| {
        let message = format!(
            "is not JSON at column {}; remove it and let Istio write it",
            error.column()
        );
        Obstacle::new(
            reasons::INVALID_ANNOTATION,
            FieldPath::annotation(STATUS),
            message,
        )
    })?;
    let proxy = status["containers"][0]
        .filled()
        .and_then(|name| spec.containers().named(name));
    Ok(proxy.map(|proxy| {
        proxy
            .security_context()
            .run_as_user()
            .get()
            .unwrap_or(DEFAULT_PROXY_USER)
    }))
}
