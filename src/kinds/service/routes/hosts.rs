//! The further hosts and the path under which a service is published.

use crate::{
    config::Ingress,
    json::Json,
    object::{Obstacle, keys, names, service::components, view::Object},
    plan::Context,
    text::quoted,
    workload::{host::unpublishable, public_host},
};
use serde_json::{Value, json};

/// Says so if a service in Standard mode would be routed at a host that another has. The other is
/// not named, since it may be in another namespace.
pub fn shared_host(service: &Value, cx: Context<'_>) -> Option<String> {
    let config = cx.config.ingress.get().ok()?;
    if config.disable_ingress_creation
        || config.path.is_some()
        || service.label(keys::VISIBILITY) == Some(keys::CLUSTER_LOCAL)
    {
        return None;
    }
    let name = service.name();
    let namespace = service.namespace();
    let metadata = Object::of(service).metadata();
    let workloads = components(service).map(|component| component.workload_name(name));
    let host = [name.to_owned()]
        .into_iter()
        .chain(workloads)
        .filter_map(|name| {
            public_host(
                &name,
                namespace,
                metadata.labels().json(),
                metadata.annotations().json(),
                config,
            )
            .ok()
        })
        .find(|host| cx.facts.is_host_of_another(host, namespace, name))?;
    Some(format!(
        "the host {} is another service's too, so a request may reach either; use another name",
        quoted(&host)
    ))
}

/// The host under each additional domain, if it lies under one of `domains`.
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

/// The service's path on the shared host, if the config has a template for one.
pub fn path(service: &Value, config: &Ingress) -> Result<Option<String>, Obstacle> {
    let Some(template) = &config.path else {
        return Ok(None);
    };
    match template.render(&json!({"Name": service.name(), "Namespace": service.namespace()})) {
        Ok(path) if path.starts_with('/') => Ok(path.split('?').next().map(str::to_owned)),
        Ok(path) => Err(unpublishable(format!(
            "the config's pathTemplate gives {}; it must start with /",
            quoted(&path)
        ))),
        Err(error) => Err(unpublishable(format!(
            "the config's pathTemplate cannot be expanded: {error}"
        ))),
    }
}
