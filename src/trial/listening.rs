//! Checks that requests and probes would go to a port that the model server listens on.

use super::faults::Faults;
use crate::{
    object::{Mode, keys, view::ContainerPort},
    text::quoted,
    workload::standard,
};

/// The port on which KServe's Python servers also listen, for gRPC, unless `--grpc_port` is given.
const GRPC_PORT: &str = "8081";

pub fn judge(mode: Mode, out: &mut Faults<'_, '_, '_>) {
    let pod = out.set.workload.pod();
    let with_port = || {
        pod.containers()
            .iter()
            .find(|container| container.ports().is_set())
    };
    let front = match mode {
        Mode::Standard => standard::front(pod),
        _ => with_port().unwrap_or(pod.containers().first()),
    };
    let port = front.ports().first();
    if let Some(listens) = front
        .flag("--http_port")
        .and_then(|text| text.parse::<i64>().ok())
        && let target = port
            .container_port()
            .get()
            .filter(|it| *it != 0)
            .unwrap_or(keys::HTTP_PORT)
        && target != listens
        && !is_for_grpc(port)
        && front.flag("--grpc_port").unwrap_or(GRPC_PORT).parse() != Ok(target)
    {
        let at = if port.is_set() {
            *port.container_port()
        } else {
            *front.args()
        };
        out.warn(
            at,
            format!(
                "requests go to port {target}, and the server's --http_port is {listens}; make \
                 the first of its ports and that flag agree"
            ),
        );
    }
    if mode != Mode::Standard {
        return;
    }
    for container in pod.containers() {
        for port in container
            .probes()
            .flat_map(|probe| probe.sockets())
            .map(|socket| socket.port())
        {
            if let Some(name) = port.json().as_str().filter(|name| {
                container.ports().named(name).is_none() && name.parse::<i64>().is_err()
            }) {
                out.warn(
                    port,
                    format!(
                        "the container has no port named {}, so this probe would always fail; \
                         use a number, or name the port",
                        quoted(name)
                    ),
                );
            }
        }
    }
}

fn is_for_grpc(port: ContainerPort<'_>) -> bool {
    port.name().text().contains("grpc") || port.name() == "h2c"
}
