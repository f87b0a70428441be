//! Puts the agent between Knative's queue proxy and the server.

use crate::{
    json::Json,
    object::{container::ContainerJson, keys},
};
use serde_json::{Value, json};

pub const PROBE_VARIABLE: &str = "SERVING_READINESS_PROBE";

/// Returns the `httpGet` of a probe of the agent, which succeeds once the agent's own probe of the
/// server has passed.
pub fn probe_of_agent(path: &str) -> Value {
    json!({
        "path": path,
        "port": keys::AGENT_PORT,
        "scheme": "HTTP",
        "httpHeaders": [{"name": "K-Network-Probe", "value": "queue"}],
    })
}

/// Has Knative's queue proxy forward to the agent. The proxy probes the agent too, or it would take
/// requests before the agent listens.
pub fn forward_to_agent(proxy: &mut Value) {
    if proxy.env("USER_PORT").is_none() {
        return;
    }
    proxy.set_env("USER_PORT", &keys::AGENT_PORT.to_string());
    let mut http_get = probe_of_agent("/");
    http_get.set("host", "127.0.0.1");
    let probes = match proxy.env(PROBE_VARIABLE).map(serde_json::from_str) {
        // The variable holds a list when Knative's multi-container-probing is on.
        Some(Ok(Value::Array(mut all))) => {
            all.push(json!({"httpGet": http_get, "successThreshold": 1}));
            all.into()
        }
        Some(Ok(mut probe @ Value::Object(_))) => {
            probe.unset("grpc");
            probe.unset("tcpSocket");
            probe.set("httpGet", http_get);
            probe
        }
        _ => return,
    };
    proxy.set_env(PROBE_VARIABLE, &probes.to_string());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::container::variable;

    fn probes_after(before: &Value) -> Value {
        let probes = variable(PROBE_VARIABLE, &before.to_string());
        let mut proxy = json!({"env": [variable("USER_PORT", "8080"), probes]});
        forward_to_agent(&mut proxy);
        assert_eq!(proxy.env("USER_PORT"), Some("9081"));
        serde_json::from_str(proxy.env(PROBE_VARIABLE).unwrap()).unwrap()
    }

    #[test]
    fn the_proxy_probes_the_port_that_it_forwards_to() {
        let own = json!({"tcpSocket": {"port": 8080}, "periodSeconds": 5});
        let single = probes_after(&own);
        assert_eq!(single["httpGet"]["port"], 9081);
        assert!(single["periodSeconds"] == 5 && single["tcpSocket"].is_null());
        let several = probes_after(&json!([own]));
        assert!(several[0] == own && several[1]["httpGet"]["port"] == 9081);
    }
}
