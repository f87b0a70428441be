//! The model servers whose answer to a readiness probe can be relied on.
//!
//! A server is known by its image, and only while it runs that image's own command.

use crate::object::{keys, names::Image, view::Container};

/// The URL path at which a server says that it is ready. The endpoint for one model is not used,
/// since the model's files may give the model a name other than the service's.
pub const READY_PATH: &str = "/v2/health/ready";

/// The images of the servers that are built on KServe's `ModelServer`.
const PYTHON_SERVERS: [&str; 7] = [
    "kserve/autogluonserver",
    "kserve/lgbserver",
    "kserve/paddleserver",
    "kserve/pmmlserver",
    "kserve/predictiveserver",
    "kserve/sklearnserver",
    "kserve/xgbserver",
];
const MLSERVER: &str = "seldonio/mlserver";

/// Returns the port on which a known server answers at [`READY_PATH`], or `None` for any other
/// server.
pub fn ready_port(server: Container<'_>) -> Option<i64> {
    let image = Image::of(server.image().text());
    // A mirror may put folders before the name.
    let is = |name: &str| {
        let before = image.repository.strip_suffix(name);
        before.is_some_and(|before| before.is_empty() || before.ends_with('/'))
    };
    let is_at_least = |oldest| image.tag == Some("latest") || image.version() >= Some(oldest);
    let port = if !server.command().is_empty() {
        return None;
    } else if is(MLSERVER) && is_at_least((1, 0)) && server.args().is_empty() {
        let all = server.env().iter();
        let last = all.rev().find(|it| it.name() == "MLSERVER_HTTP_PORT");
        last.map(|variable| variable.value().text())
    } else if PYTHON_SERVERS.into_iter().any(is) && is_at_least((0, 11)) {
        server.flag("--http_port")
    } else {
        return None;
    };
    port.map_or(Some(keys::HTTP_PORT), |port| port.parse().ok())
}
