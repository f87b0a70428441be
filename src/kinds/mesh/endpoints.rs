//! Where the mesh's pods are called.

use super::view::Endpoints;
use serde_json::Value;

/// The ready addresses of the Service's Endpoints, with their gRPC port.
pub fn addresses(endpoints: &Value) -> Vec<String> {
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
    fn only_ready_addresses_are_called_and_on_their_grpc_port() {
        let ports = json!([{"name": "http", "port": 8008}, {"name": "grpc", "port": 8033}]);
        let ready = json!({
            "addresses": [{"ip": "192.0.2.1"}, {"ip": "2001:db8::1"}],
            "notReadyAddresses": [{"ip": "192.0.2.2"}],
            "ports": ports,
        });
        let endpoints = json!({"subsets": [ready, {"addresses": [{"ip": "192.0.2.3"}]}]});
        assert_eq!(
            addresses(&endpoints),
            ["192.0.2.1:8033", "[2001:db8::1]:8033"]
        );
    }
}
