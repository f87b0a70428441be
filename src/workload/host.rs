//! The host at which a workload is published.

use crate::{
    config::{Ingress, builtin::DOMAIN_TEMPLATE},
    json::Json,
    object::{FieldPath, Obstacle, names, reasons},
    text::quoted,
};
use serde_json::{Value, json};

pub fn unpublishable(message: String) -> Obstacle {
    Obstacle::new(
        reasons::INVALID_HOST,
        FieldPath::new("metadata.name"),
        message,
    )
}

/// Returns what the config's domain template makes of a name. The result may be no valid host.
pub fn public_host(
    name: &str,
    namespace: &str,
    labels: &Value,
    annotations: &Value,
    config: &Ingress,
) -> Result<String, Obstacle> {
    // This is a fast path: nearly every cluster keeps the default template, and each review asks
    // for several hosts.
    if config.domain_template == DOMAIN_TEMPLATE {
        return Ok([name, "-", namespace, ".", &config.ingress_domain].concat());
    }
    let mut data =
        json!({"Name": name, "Namespace": namespace, "IngressDomain": config.ingress_domain});
    for (key, map) in [("Labels", labels), ("Annotations", annotations)] {
        if config.domain_template.contains(key) {
            data.set(key, map.clone());
        }
    }
    config.domain.render(&data).map_err(|error| {
        unpublishable(format!(
            "the config's domainTemplate cannot be expanded: {error}"
        ))
    })
}

pub fn valid_host(
    name: &str,
    namespace: &str,
    labels: &Value,
    annotations: &Value,
    config: &Ingress,
) -> Result<String, Obstacle> {
    let host = public_host(name, namespace, labels, annotations, config)?;
    if !names::is_host(&host) {
        return Err(unpublishable(no_host_name(&host)));
    }
    Ok(host)
}

pub fn no_host_name(host: &str) -> String {
    format!(
        "the config's domainTemplate gives {}, which is no host name; add the labels or \
         annotations that it uses",
        quoted(host)
    )
}
