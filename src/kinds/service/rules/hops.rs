//! Warnings about the call from a transformer or an explainer to the predictor. It always goes to
//! port 80 of the stable predictor's Service.

use super::candidate::{Candidate, Check, Part};
use crate::{
    object::{
        Mode, Rule, keys,
        service::Role,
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

fn predictor_unreachable(service: &Candidate<'_>, out: &mut Report<'_>) {
    let is_directed = |part: &&Part<'_>| {
        part.role != Role::Predictor
            && !Container::of(part.main_container()).has_flag("--predictor_host")
    };
    for caller in service.stable().filter(is_directed) {
        if service.mode() == Some(Mode::Standard) {
            in_standard_mode(service, caller, out);
        }
        let port = Container::of(service.predictor().main_container())
            .ports()
            .first()
            .name();
        if (port.text().contains("grpc") || port == "h2c")
            && !mentions_grpc(Container::of(caller.main_container()))
        {
            out.add(
                port,
                format!(
                    "the {} calls the predictor's first port over HTTP, and this one is for \
                     gRPC; give it --predictor_protocol grpc-v2, or put an HTTP port first",
                    caller.role
                ),
            );
        }
    }
}

fn mentions_grpc(container: Container<'_>) -> bool {
    let values = container
        .env()
        .iter()
        .map(|variable| variable.value().text());
    container
        .args()
        .texts()
        .chain(values)
        .any(|text| text.contains("grpc"))
}

fn in_standard_mode(service: &Candidate<'_>, caller: &Part<'_>, out: &mut Report<'_>) {
    let config = service.request.config.service.get();
    let port = Container::of(service.predictor().main_container()).first_port();
    if config.is_ok_and(|config| config.service_cluster_ip_none) && port != Some(80) {
        let host = service.predictor().workload_name(service.view.name());
        out.add(
            caller.view(),
            format!(
                "calls the predictor at port 80, which a headless Service does not map \
                 (serviceClusterIPNone); give it --predictor_host with the pod's port, such as {}",
                quoted(&format!("{host}:{}", port.unwrap_or(keys::HTTP_PORT)))
            ),
        );
    }
    let shares = service
        .view
        .spec()
        .canary()
        .iter()
        .map(Canary::traffic_percent);
    for share in shares.filter(|share| caller.role == Role::Transformer && share.get() != Some(0)) {
        out.add(
            share,
            "requests go through the transformer, which calls only the stable predictor, so this \
             canary gets none; try it as a service of its own",
        );
    }
}
