//! Warnings about the call from a transformer or an explainer to the predictor. By default that
//! call goes to port 80 of the stable predictor's Service.

use super::candidate::{Candidate, Check};
use crate::{
    object::{
        Mode, Rule, keys,
        service::{Component, Role},
        view::{Canary, Container},
    },
    rules::Report,
    text::quoted,
};

pub const RULES: &[Rule<Check>] = &[Rule::warning(
    "predictor-unreachable",
    "A transformer or an explainer would not reach the predictor, or would pass a canary by.",
    predictor_unreachable,
)];

struct Hop<'a> {
    caller: Component<'a>,
    container: Container<'a>,
    server: Container<'a>,
    /// The name of the predictor's Service.
    backend: String,
    port: i64,
}

fn predictor_unreachable(service: &Candidate<'_>, out: &mut Report<'_>) {
    for caller in service.stable().filter(|part| part.role != Role::Predictor) {
        let container = Container::of(caller.main_container());
        let backend = service.predictor().workload_name(service.view.name());
        let given = container.flag("--predictor_host").unwrap_or(&backend);
        let (host, port) = given.rsplit_once(':').unwrap_or((given, "80"));
        let name = host.split('.').next().unwrap_or_default();
        let usual = format!("{}-predictor", service.view.name());
        if name == backend {
            let port = port.parse().unwrap_or(80);
            let server = Container::of(service.predictor().main_container());
            let hop = Hop {
                caller: **caller,
                container,
                server,
                backend,
                port,
            };
            hop.port(service, out);
            hop.request(service, out);
        } else if name == "localhost"
            || [usual.as_str(), &format!("{usual}-default")].contains(&name)
        {
            out.add(
                container.args(),
                format!(
                    "--predictor_host does not name the predictor, which is {}; remove the flag",
                    quoted(&backend)
                ),
            );
        }
    }
}

impl Hop<'_> {
    fn port(&self, service: &Candidate<'_>, out: &mut Report<'_>) {
        let is_standard = service.mode() == Some(Mode::Standard);
        let config = service.request.config.service.get();
        let mut ports = self
            .server
            .ports()
            .iter()
            .filter_map(|port| port.container_port().get());
        let first = ports.next().unwrap_or(keys::HTTP_PORT);
        let is_further = is_standard && ports.any(|port| port == self.port);
        let is_headless = is_standard && config.is_ok_and(|config| config.service_cluster_ip_none);
        let (open, why) = if is_headless {
            (
                first,
                "a headless Service maps no port (serviceClusterIPNone)",
            )
        } else {
            (80, "its Service has no such port")
        };
        if self.port != open && !is_further && (is_headless || self.port == first) {
            let host = quoted(&format!("{}:{open}", self.backend));
            out.add(
                self.caller.view(),
                format!(
                    "calls the predictor at port {}, and {why}; give it --predictor_host {host}",
                    self.port
                ),
            );
        }
        let name = self.server.ports().first().name();
        if self.port == open
            && (name.text().contains("grpc") || name == "h2c")
            && !self.mentions_grpc()
        {
            out.add(
                name,
                format!(
                    "the {} calls the predictor's first port over HTTP, and this one is for \
                     gRPC; give it --predictor_protocol grpc-v2, or put an HTTP port first",
                    self.caller.role
                ),
            );
        }
    }

    fn mentions_grpc(&self) -> bool {
        let values = self
            .container
            .env()
            .iter()
            .map(|variable| variable.value().text());
        self.container
            .args()
            .texts()
            .chain(values)
            .any(|text| text.contains("grpc"))
    }

    fn request(&self, service: &Candidate<'_>, out: &mut Report<'_>) {
        let asked = self.container.flag("--model_name");
        if let Some(served) = self
            .server
            .flag("--model_name")
            .filter(|name| !name.contains("{{"))
            && asked.is_none()
            && served != service.view.name()
        {
            out.add(
                self.caller.view(),
                format!(
                    "asks the predictor for the model {}, which is served as {}; give it that \
                     --model_name too",
                    quoted(service.view.name()),
                    quoted(served)
                ),
            );
        }
        let passes_by =
            self.caller.role == Role::Transformer && service.mode() == Some(Mode::Standard);
        let shares = service
            .view
            .spec()
            .canary()
            .iter()
            .map(Canary::traffic_percent);
        for share in shares.filter(|share| passes_by && share.get() != Some(0)) {
            out.add(
                share,
                "requests go through the transformer, which calls only the stable predictor, so \
                 this canary gets none; try it as a service of its own",
            );
        }
    }
}
