//! Finds the gRPC addresses at which usher calls the mesh's pods.

use super::view::Endpoints;
use crate::object::view::Pod;
use serde_json::Value;
use std::collections::BTreeSet;

/// Returns the addresses that the kubelet has given a pod.
pub fn ips_of(pod: &Value) -> Vec<String> {
    let all = Pod::of(pod).status().pod_ips().iter();
    all.map(|it| it.ip().text().to_owned()).collect()
}

/// Returns the ready addresses in the Service's Endpoints, each with its gRPC port. A tenant may be
/// able to write Endpoints, so only the addresses in `of_pods` count.
pub fn addresses(endpoints: &Value, of_pods: &BTreeSet<String>) -> Vec<String> {
    let mut all = Vec::new();
    for subset in Endpoints::of(endpoints).subsets() {
        let Some(port) = subset
            .ports()
            .named("grpc")
            .and_then(|port| port.port().get())
        else {
            continue;
        };
        all.extend(
            subset
                .addresses()
                .iter()
                .filter(|address| of_pods.contains(address.ip().text()))
                .map(|address| match address.ip().text() {
                    ip if ip.contains(':') => format!("[{ip}]:{port}"),
                    ip => format!("{ip}:{port}"),
                }),
        );
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_the_ready_addresses_of_pods_are_called_and_on_their_grpc_port() {
        let ports = json!([{"name": "http", "port": 8008}, {"name": "grpc", "port": 8033}]);
        let ready = json!({
            "addresses": [{"ip": "192.0.2.1"}, {"ip": "2001:db8::1"}, {"ip": "192.0.2.99"}],
            "notReadyAddresses": [{"ip": "192.0.2.2"}],
            "ports": ports,
        });
        let endpoints = json!({"subsets": [ready, {"addresses": [{"ip": "192.0.2.3"}]}]});
        let ips =
            ["192.0.2.1", "192.0.2.2", "192.0.2.3", "2001:db8::1"].map(|ip| json!({"ip": ip}));
        let of_pods = ips_of(&json!({"status": {"podIPs": ips}}));
        assert_eq!(
            addresses(&endpoints, &of_pods.into_iter().collect()),
            ["192.0.2.1:8033", "[2001:db8::1]:8033"]
        );
    }
}
