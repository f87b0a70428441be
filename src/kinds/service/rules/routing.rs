//! Warnings about how requests would reach a service in Standard mode.

use super::{
    candidate::{Candidate, Check},
    rollouts::is_split_asked,
};
use crate::{
    config::{Ingress, builtin::DOMAIN_TEMPLATE},
    kinds::service::routes::hosts::{self, shared_host},
    object::{Kind, Mode, Rule, keys, names::is_host, options::Options, view::Canary},
    plan::Observed,
    rules::{Report, general::API_MISSING},
    text::quoted,
    workload::{exposure, host::no_host_name, public_host},
};

pub const RULES: &[Rule<Check>] = &[
    Rule::warning(
        "invalid-host",
        "The config gives the service no valid host.",
        invalid_host,
    ),
    Rule::warning(
        "host-shared",
        "Another service spells the same host, and only the first gets it. The other is not named.",
        host_shared,
    ),
    API_MISSING.checked_by(api_missing),
    Rule::warning(
        "route-refused",
        "The API server would refuse the service's Ingress, or the Gateway API its HTTPRoute.",
        route_refused,
    ),
    Rule::warning(
        "canary-without-traffic",
        "A canary has a share, and neither a Gateway API route nor a split by replicas to carry it.",
        canary_without_traffic,
    ),
];

/// Returns the config's `ingress` section, if the service is in Standard mode and that section can
/// be used.
fn ingress<'a>(service: &Candidate<'a>) -> Option<&'a Ingress> {
    let is_standard = service.mode() == Some(Mode::Standard);
    is_standard.then_some(service.request.config.ingress.get().ok()?)
}

fn route_kind(service: &Candidate<'_>, config: &Ingress) -> Option<Kind> {
    exposure::route_kind(service.view.labels().json(), config)
}

fn has_http_routes(service: &Candidate<'_>, config: &Ingress) -> bool {
    route_kind(service, config) == Some(Kind::HttpRoute)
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
    let options = Options::of_entry(request.object);
    if ingress(service).is_some_and(|config| route_kind(service, config).is_some())
        && exposure::is_asked(options, &Observed::default(), request.config)
        && let Some(message) = shared_host(request.object, request.context())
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
    let has_route = || ingress(service).is_none_or(|config| has_http_routes(service, config));
    if service.view.spec().canary().is_empty() || has_route() || is_split_asked(service) {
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
                "has no Gateway API route to carry it, so this canary gets no traffic; add the \
                 annotation kserve-usher/canary-split: replicas, or call its own Service",
            );
        }
    }
}

fn route_refused(service: &Candidate<'_>, out: &mut Report<'_>) {
    let Some(config) = ingress(service).filter(|config| route_kind(service, config).is_some())
    else {
        return;
    };
    if config.enable_gateway_api {
        return http_route_limits(service, config, out);
    }
    let class = service
        .view
        .annotations()
        .get("kubernetes.io/ingress.class");
    let object = service.request.object;
    if let Err(obstacle) = hosts::ingress_path(object, service.request.context()) {
        out.obstacle(&obstacle);
    }
    if class.is_set()
        && let Ok(Some(chosen)) = exposure::ingress_class(Options::of_entry(object), config)
        && class != &*chosen
    {
        out.add(
            class,
            format!(
                "an Ingress is refused if this differs from its class, which is {}; remove it, \
                 and choose one with {}",
                quoted(&chosen),
                keys::INGRESS_CLASS
            ),
        );
    }
}

fn http_route_limits(service: &Candidate<'_>, config: &Ingress, out: &mut Report<'_>) {
    const MOST_BACKENDS: usize = 16;
    const MOST_HOSTS: usize = 16;
    const LONGEST_TIMEOUT: i64 = 99_999;
    for timeout in service.stable().map(|part| part.view().timeout()) {
        if !config.disable_http_route_timeout
            && timeout
                .get()
                .is_some_and(|it| !(0..=LONGEST_TIMEOUT).contains(&it))
        {
            out.add(
                timeout,
                format!("an HTTPRoute takes 0 to {LONGEST_TIMEOUT} seconds; change it"),
            );
        }
    }
    let canaries = service.view.spec().canary();
    if canaries.len() >= MOST_BACKENDS {
        out.add(
            canaries,
            format!(
                "an HTTPRoute takes {MOST_BACKENDS} backends, and the stable predictor is one; \
                 remove some"
            ),
        );
    }
    if 1 + config.additional_ingress_domains.len() > MOST_HOSTS {
        out.add(
            service.view.spec(),
            format!(
                "an HTTPRoute takes {MOST_HOSTS} hosts; ask the cluster's administrator to \
                 shorten additionalIngressDomains"
            ),
        );
    }
    if let Err(obstacle) = hosts::path(service.request.object, config) {
        out.obstacle(&obstacle);
    }
}
