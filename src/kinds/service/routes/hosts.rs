//! The further hosts and the path under which a service is published.

use crate::{
    config::{Ingress, builtin::DOMAIN_TEMPLATE},
    go::template::Template,
    json::Json,
    object::{
        Kind, Mode, Obstacle,
        claim::Claim,
        is_private, names,
        options::{EXPOSE, Options},
        service::{Role, components},
        view::Object,
    },
    plan::Context,
    text::quoted,
    workload::{exposure, host::unpublishable, public_host},
};
use serde_json::{Value, json};

/// Returns a warning if a service in Standard mode would be routed at a host that another object
/// had first. That object is not named, since it may be in another namespace.
pub fn shared_host(service: &Value, cx: Context<'_>) -> Option<String> {
    let config = cx.config.ingress.get().ok()?;
    let (name, namespace) = (service.name(), service.namespace());
    let labels = Object::of(service).labels().json();
    let annotations = Object::of(service).annotations().json();
    let workloads = components(service).map(|component| component.workload_name(name));
    let host = [name.to_owned()]
        .into_iter()
        .chain(workloads)
        .find_map(|stem| {
            let host = public_host(&stem, namespace, labels, annotations, config).ok()?;
            let is_claimed = !cx.facts.claimants(&Claim::host(&host), service).is_empty();
            let is_usual = config.domain_template == DOMAIN_TEMPLATE;
            (is_claimed || (is_usual && has_twin(&stem, service, cx))).then_some(host)
        })?;
    Some(format!(
        "the host {} is another service's too, and only the first to have it gets its requests; use another name",
        quoted(&host)
    ))
}

/// Whether another published service or graph gets the host that the name `stem` gets in `owner`'s
/// namespace. The default domain template joins name and namespace with a hyphen, so `a-b` in the
/// namespace `c` collides with `a` in `b-c`.
fn has_twin(stem: &str, owner: &Value, cx: Context<'_>) -> bool {
    let own = (owner.name(), owner.namespace());
    let label = [stem, "-", owner.namespace()].concat();
    let is_public = |other: &Value| {
        cx.config.mode_of(other) == Ok(Mode::Standard)
            && !is_private(Object::of(other).labels().json())
    };
    let pairs = label
        .match_indices('-')
        .map(|(at, _)| (&label[..at], &label[at + 1..]));
    pairs.take(names::LABEL_LIMIT).any(|(stem, namespace)| {
        let shorter = Role::ALL
            .iter()
            .filter_map(|role| stem.strip_suffix(role.as_str())?.strip_suffix('-'));
        let mut others = [stem]
            .into_iter()
            .chain(shorter)
            .filter(|name| (*name, namespace) != own);
        let is_graph = || {
            let found = cx.facts.object(Kind::InferenceGraph, namespace, stem);
            found
                .known()
                .is_some_and(|graph| Options::of(graph).is_on(&EXPOSE))
        };
        is_graph()
            || others.any(|name| {
                let found = cx.facts.object(Kind::InferenceService, namespace, name);
                found.known().is_some_and(|other| {
                    is_public(other)
                        && (name == stem
                            || components(other).any(|it| it.workload_name(name) == stem))
                })
            })
    })
}

/// Returns `host` moved under each of the config's additional domains, or nothing if it does not
/// lie under one of `domains`.
pub fn additional<'a>(
    host: &str,
    domains: impl IntoIterator<Item = &'a str>,
    config: &Ingress,
) -> Vec<String> {
    let Some(stem) = domains
        .into_iter()
        .find_map(|domain| host.strip_suffix(domain))
        .filter(|stem| !stem.is_empty())
    else {
        return Vec::new();
    };
    let mut hosts = Vec::new();
    for other in config
        .additional_ingress_domains
        .iter()
        .map(|domain| format!("{stem}{domain}"))
    {
        if names::is_subdomain(&other) && other != host && !hosts.contains(&other) {
            hosts.push(other);
        }
    }
    hosts
}

/// Returns the service's path on the shared host, if the config has a `pathTemplate`.
pub fn path(service: &Value, config: &Ingress) -> Result<Option<String>, Obstacle> {
    let expand = |template| expanded("pathTemplate", template, service);
    config.path.as_ref().map(expand).transpose()
}

/// Returns the service's path on the shared host of an Ingress, if the config has an
/// `ingressPathTemplate`.
pub fn ingress_path(service: &Value, cx: Context<'_>) -> Result<Option<String>, Obstacle> {
    let expand = |template| expanded("ingressPathTemplate", template, service);
    let template = cx.config.ingress.get()?.ingress_path.as_ref();
    template.map(expand).transpose()
}

/// Returns the service's path on the shared host, but only if the route strips that prefix from
/// requests, as a model server needs.
pub fn served_path(
    service: &Value,
    route: Kind,
    cx: Context<'_>,
) -> Result<Option<String>, Obstacle> {
    let path = match route {
        Kind::Ingress if exposure::strips_prefix(Object::of(service).annotations(), cx.config) => {
            ingress_path(service, cx)?
        }
        Kind::HttpRoute if cx.config.ingress.get()?.rewrite().is_some() => {
            path(service, cx.config.ingress.get()?)?
        }
        _ => None,
    };
    let before_groups = |path: String| {
        let plain = path.split('(').next().unwrap_or_default();
        plain.trim_end_matches('/').to_owned()
    };
    Ok(path.map(before_groups))
}

fn expanded(key: &str, template: &Template, service: &Value) -> Result<String, Obstacle> {
    match template.render(&json!({"Name": service.name(), "Namespace": service.namespace()})) {
        Ok(path) if path.starts_with('/') => {
            Ok(path.split('?').next().unwrap_or_default().to_owned())
        }
        Ok(path) => Err(unpublishable(format!(
            "the config's {key} gives {}; it must start with /",
            quoted(&path)
        ))),
        Err(error) => Err(unpublishable(format!(
            "the config's {key} cannot be expanded: {error}"
        ))),
    }
}
