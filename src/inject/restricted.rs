//! Makes the containers that KServe adds fit for a namespace at the restricted Pod Security level.

use super::context::Context;
use crate::{
    facts::security_level::SecurityLevel,
    json::Json,
    object::{keys, view::Container},
};
use serde_json::{Value, json};

/// Makes the initializer, the agent and modelcars meet the `restricted` Pod Security level, if the
/// namespace enforces it. Elsewhere they stay as KServe makes them, since an image of the user's
/// choice may need root.
pub fn confine(spec: &mut Value, cx: &Context<'_>) {
    if SecurityLevel::of(cx.namespace, cx.facts) != Some(SecurityLevel::Restricted) {
        return;
    }
    let modelcar_user = cx.config.storage.get().ok().and_then(|it| it.uid_modelcar);
    for list in ["initContainers", "containers"] {
        for container in spec.each(list) {
            let name = Container::of(container).name().text();
            let is_modelcar = name.starts_with(keys::MODELCAR_CONTAINER);
            if !is_modelcar && ![keys::INITIALIZER_CONTAINER, keys::AGENT_CONTAINER].contains(&name)
            {
                continue;
            }
            let context = container.at("securityContext");
            context.set_default("allowPrivilegeEscalation", false);
            context.set_default("capabilities", json!({"drop": ["ALL"]}));
            context.set_default("runAsNonRoot", true);
            context.set_default("seccompProfile", json!({"type": "RuntimeDefault"}));
            if let Some(user) = modelcar_user
                && is_modelcar
            {
                context.set_default("runAsUser", user);
            }
        }
    }
}
