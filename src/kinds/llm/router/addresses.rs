//! The URLs at which a service answers: one for each Gateway, listener, host and kind of path.

use super::{acceptance, gateways, route::is_by_model};
use crate::{
    json::{Json, size::Size},
    kinds::llm::{
        input::PlanInput,
        names,
        view::{Gateway, Listener},
    },
    object::{
        Kind, Obstacle,
        view::{HttpRoute, RouteTarget, Service},
    },
};
use serde_json::{Value, json};
use std::{net::IpAddr, sync::Arc};

pub struct Address {
    url: String,
    path: String,
    reach: Reach,
    /// A reference to the Gateway that has this address.
    origin: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Public,
    Private,
    Cluster,
}

impl Reach {
    fn of(host: &str, cluster_domain: &str) -> Reach {
        let host = host.to_lowercase();
        let is_private = match host.parse() {
            Ok(IpAddr::V4(address)) => address.is_private(),
            Ok(IpAddr::V6(address)) => address.is_unique_local(),
            Err(_) => matches!(
                host.rsplit('.').next(),
                Some("local" | "localhost" | "internal")
            ),
        };
        if host.ends_with(&format!(".{cluster_domain}")) {
            Reach::Cluster
        } else if is_private {
            Reach::Private
        } else {
            Reach::Public
        }
    }
}

pub fn reference(kind: Kind, (namespace, name): gateways::GatewayId<'_>) -> Value {
    json!({"group": kind.group(), "kind": kind.name(), "name": name, "namespace": namespace})
}

/// Returns the addresses of one route through one Gateway.
pub fn through(
    gateway: Gateway<'_>,
    target: RouteTarget<'_>,
    route: HttpRoute<'_>,
    input: PlanInput<'_>,
) -> Result<Vec<Address>, Obstacle> {
    let config = input.cx.config;
    let live = input.observed.get(Kind::HttpRoute, route.name());
    let is_accepted = acceptance::is_accepted(live.map_or(route, HttpRoute::of), target);
    let mut listeners = gateways::listeners(gateway, target)?;
    listeners.retain(|listener| gateways::is_open(*listener, gateway, is_accepted, input));
    let paths = paths(route, &config.ingress.get()?.model_header);
    let origin = reference(Kind::Gateway, (gateway.namespace(), gateway.name()));
    let at = |host: &str, listener: Listener<'_>, path: &str| Address {
        url: url(host, listener, path),
        path: path.to_owned(),
        reach: Reach::of(host, &config.site.cluster_domain),
        origin: origin.clone(),
    };
    let mut all = Vec::new();
    for listener in &listeners {
        let hosts = hosts(gateway, *listener, route, &config.llm.wildcard_host);
        // The extra host is that of the Gateway's Service.
        input.spend(size_of_entry(input) * paths.len() * (hosts.len() + 1))?;
        for host in hosts {
            all.extend(paths.iter().map(|path| at(&host, *listener, path)));
        }
    }
    let Some(service) = service_of(gateway, input) else {
        return Ok(all);
    };
    let ports = Service::of(&service).spec().ports();
    let host = config
        .site
        .service_host(service.name(), service.namespace());
    for listener in listeners {
        let is_offered = ports
            .iter()
            .any(|it| it.port().get() == listener.port().get());
        if is_offered || ports.is_empty() {
            for path in &paths {
                let inner = at(&host, listener, path);
                if all.iter().all(|known| known.url != inner.url) {
                    all.push(inner);
                }
            }
        }
    }
    Ok(all)
}

/// Returns the Service by which a Gateway is reached inside the cluster.
fn service_of(gateway: Gateway<'_>, input: PlanInput<'_>) -> Option<Arc<Value>> {
    let facts = input.cx.facts;
    let (namespace, name) = (gateway.namespace(), gateway.name());
    let labelled = facts
        .members(Kind::Service, namespace, name)
        .into_iter()
        .next();
    labelled.or_else(|| {
        facts
            .object(Kind::Service, namespace, name)
            .known()
            .cloned()
    })
}

/// Returns the hosts at which a listener serves a route. There are none until the Gateway has an
/// address.
fn hosts(
    gateway: Gateway<'_>,
    listener: Listener<'_>,
    route: HttpRoute<'_>,
    wildcard: &str,
) -> Vec<String> {
    let addresses = gateway.status().addresses();
    let named = route
        .spec()
        .hostnames()
        .texts()
        .filter(|it| !["", "*"].contains(it));
    let named = Vec::from_iter(named.map(str::to_owned));
    match listener.hostname().filled() {
        _ if addresses.is_empty() => Vec::new(),
        _ if !named.is_empty() => named,
        Some(host) => vec![host.replacen('*', wildcard, 1)],
        None => {
            let values = addresses.iter().filter_map(|it| it.value().filled());
            values.map(str::to_owned).collect()
        }
    }
}

fn url(host: &str, listener: Listener<'_>, path: &str) -> String {
    let scheme = gateways::scheme(listener).unwrap_or("http");
    let port = match (scheme, listener.port().get()) {
        ("http", Some(80)) | ("https", Some(443)) | (_, None) => String::new(),
        (_, Some(port)) => format!(":{port}"),
    };
    if host.contains(':') {
        format!("{scheme}://[{host}]{port}{path}")
    } else {
        format!("{scheme}://{host}{port}{path}")
    }
}

/// The part of a request that selects the model: a path for the service, a path under
/// `/publishers/`, or the model header.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Service,
    Publisher,
    Header,
}

/// Returns the route's shortest path for each [`Way`]. A path whose backend is a Service takes any
/// request, so it is preferred.
fn paths<'a>(route: HttpRoute<'a>, header: &str) -> Vec<&'a str> {
    let mut all = Vec::new();
    for rule in route.spec().rules() {
        let mut kinds = rule.backend_refs().iter().map(|it| it.kind().get());
        let is_direct = kinds.any(|kind| kind.is_none_or(|kind| kind == "Service"));
        for one in rule.matches() {
            let path = one.path().value().get().unwrap_or("/");
            let way = if is_by_model(one, header) {
                Way::Header
            } else if !one.headers().is_empty() {
                continue;
            } else if path.starts_with("/publishers/") {
                Way::Publisher
            } else {
                Way::Service
            };
            all.push((way, is_direct, path));
        }
    }
    all.sort_by_key(|(_, is_direct, path)| (!is_direct, path.matches('/').count(), path.len()));
    let mut shortest = Vec::new();
    for way in [Way::Service, Way::Publisher, Way::Header] {
        let found = all.iter().find(|one| one.0 == way).map(|one| one.2);
        shortest.extend(found.filter(|path| !shortest.contains(path)));
    }
    if shortest.is_empty() {
        vec!["/"]
    } else {
        shortest
    }
}

/// Sets `status.addresses`, and sets `status.url` to the best of them.
pub fn write(mut all: Vec<Address>, status: &mut Value, input: PlanInput<'_>) {
    all.sort_by(|one, other| one.url.cmp(&other.url));
    let own = format!("/{}/{}", input.namespace(), input.name());
    let usual = input
        .cx
        .config
        .ingress
        .get()
        .map_or("", |it| &it.url_scheme);
    let usual = format!("{usual}://");
    let best = all.iter().min_by_key(|address| {
        let is_public = address.reach == Reach::Public;
        let is_own = address.path.starts_with(&own);
        let is_usual = !is_public && is_own && address.url.starts_with(&usual);
        (!is_public, !is_own, !is_usual)
    });
    status.set_some("url", best.map(|address| address.url.as_str()));
    for address in all {
        status.list("addresses").push(entry(address, input));
    }
}

/// Estimates the size of one entry of `status.addresses`. An entry lists each model twice.
fn size_of_entry(input: PlanInput<'_>) -> Size {
    let of_model = |name: &str| Size {
        values: 2,
        maps: 1,
        bytes: name.len(),
    };
    let models: Size = input.spec.model().names(input.name()).map(of_model).sum();
    models * 2
        + Size {
            values: 10,
            maps: 2,
            bytes: 1024,
        }
}

fn entry(address: Address, input: PlanInput<'_>) -> Value {
    let is_by_header = ["", "/"].contains(&&*address.path);
    let reach = match address.reach {
        Reach::Public => "gateway-external",
        Reach::Private => "internal",
        Reach::Cluster => "gateway-internal",
    };
    let name = [reach, if is_by_header { "-model-routing" } else { "" }].concat();
    let mut models = Vec::new();
    for model in input.spec.model().names(input.name()) {
        models.push(json!({"name": names::published(input.namespace(), model)}));
        models.extend((!is_by_header).then(|| json!({"name": model})));
    }
    json!({"name": name, "url": address.url, "origin": address.origin, "models": models})
}
