//! Warnings about how requests would reach a service in Standard mode.

use super::candidate::{Candidate, Check};
use crate::{
    config::{Ingress, builtin::DOMAIN_TEMPLATE},
    kinds::service::routes::hosts::shared_host,
    object::{Kind, Mode, Rule, keys, names::is_host, view::Canary},
    rules::Report,
    workload::{host::no_host_name, public_host},
};

/// Reported for a child too, once the service has been rendered.
pub const API_MISSING: Rule = Rule::warning(
    "api-missing",
    "The cluster does not serve a kind that the service needs.",
    (),
);

pub const RULES: &[Rule<Check>] = &[
    Rule::warning(
        "invalid-host",
        "The config gives the service no valid host.",
        invalid_host,
    ),
    Rule::warning(
        "host-shared",
        "Another service is published at the same host. It is not named.",
        host_shared,
    ),
    API_MISSING.checked_by(api_missing),
    Rule::warning(
        "canary-without-traffic",
        "A canary has a share, and no Gateway API route to carry it.",
        canary_without_traffic,
    ),
];

/// The config for routes, if the service is in Standard mode and that section can be used.
fn ingress<'a>(service: &Candidate<'a>) -> Option<&'a Ingress> {
    let is_standard = service.mode() == Some(Mode::Standard);
    service
        .request
        .config
        .ingress
        .get()
        .ok()
        .filter(|_| is_standard)
}

fn has_http_routes(service: &Candidate<'_>, config: &Ingress) -> bool {
    config.enable_gateway_api
        && !config.disable_ingress_creation
        && service.view.labels().get(keys::VISIBILITY) != keys::CLUSTER_LOCAL
}

fn invalid_host(service: &Candidate<'_>, out: &mut Report<'_>) {
    if service.mode() != Some(Mode::Standard) {
        return;
    }
    let config = match service.request.config.ingress.get() {
        Ok(config) if config.domain_template == DOMAIN_TEMPLATE => return,
        Ok(config) => config,
        Err(obstacle) => return out.obstacle(&obstacle),
    };
    let object = service.view;
    match public_host(
        object.name(),
        object.namespace(),
        object.labels().json(),
        object.annotations().json(),
        config,
    ) {
        Ok(host) if is_host(&host) => {}
        Ok(host) => out.add(object.metadata(), no_host_name(&host)),
        Err(obstacle) => out.obstacle(&obstacle),
    }
}

fn host_shared(service: &Candidate<'_>, out: &mut Report<'_>) {
    let request = service.request;
    if let Some(message) =
        ingress(service).and_then(|_| shared_host(request.object, request.context()))
    {
        out.add(service.view.metadata().name(), message);
    }
}

fn api_missing(service: &Candidate<'_>, out: &mut Report<'_>) {
    let is_needed = ingress(service).is_some_and(|config| has_http_routes(service, config));
    if is_needed && service.request.facts.catalog().lacks(Kind::HttpRoute) {
        out.add(
            service.view.spec(),
            "the config asks for HTTPRoutes, which this cluster does not serve; install the \
             Gateway API",
        );
    }
}

fn canary_without_traffic(service: &Candidate<'_>, out: &mut Report<'_>) {
    if ingress(service).is_none_or(|config| has_http_routes(service, config)) {
        return;
    }
    for share in service
        .view
        .spec()
        .canary()
        .iter()
        .map(Canary::traffic_percent)
    {
        if share.get() != Some(0) {
            out.add(
                share,
                "only a Gateway API route can carry a share, so this canary gets no traffic; \
                 call its own Service, or enable the Gateway API",
            );
        }
    }
}
