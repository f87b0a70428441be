//! The code that the routes of services and of graphs share in Standard mode: the choice of Ingress
//! or HTTPRoute, whether to publish at all, the class or Gateways, and TLS.

use super::protection::{self, Way};
use crate::{
    config::{Config, Ingress},
    json::Json,
    object::{
        Kind, Mode, Obstacle,
        gateways::Gateway,
        is_private,
        options::{EXPOSE, GATEWAYS, INGRESS_CLASS, Options, TLS_SECRET},
        view::{IngressRule, Object, Service, StringMap},
    },
    plan::{
        Context, Observed, Verdict, child, exposure::is_public, hold::SEEN_BY, marks,
        notes::annotate,
    },
};
use serde_json::{Value, json};

/// Returns the kind of route that an object with these labels gets, if any.
pub fn route_kind(labels: &Value, config: &Ingress) -> Option<Kind> {
    let is_local = is_private(labels) || config.ingress_domain == "svc.cluster.local";
    if is_local || config.disable_ingress_creation {
        None
    } else if config.enable_gateway_api {
        Some(Kind::HttpRoute)
    } else {
        Some(Kind::Ingress)
    }
}

/// The key in `status.annotations` which records that an object was published by KServe or usher
/// 0.1.0, which made a route without being asked.
const INHERITED: &str = "kserve-usher/inherited-route";

/// Whether an object may be published.
pub struct Exposure {
    /// Whether the object is not private, and somebody has asked for a route.
    pub is_wanted: bool,
    /// The object's first label or annotation that asks for a protection which it would not get.
    pub ignored: Option<Obstacle>,
}

impl Exposure {
    /// Whether one route or Knative Service may be public. `live` is that child, if it exists.
    pub fn allows(&self, kind: Kind, live: Option<&Value>) -> bool {
        self.is_wanted && (self.ignored.is_none() || live.is_some_and(|live| is_public(kind, live)))
    }

    /// Returns what the status says of an ignored request for protection, if a route is wanted.
    pub fn remark(&self) -> Option<Verdict> {
        let ignored = self.ignored.as_ref()?;
        self.is_wanted.then(|| protection::remark(ignored))
    }
}

/// Returns how requests from outside would reach an InferenceService or a graph once it is
/// published, or `None` if they would not.
pub fn way_in(object: &Value, mode: Mode, config: &Config) -> Option<Way> {
    let labels = Object::of(object).labels().json();
    if mode != Mode::Standard {
        return (!is_private(labels)).then_some(Way::Knative);
    }
    match route_kind(labels, config.ingress.get().ok()?)? {
        Kind::Ingress => Some(Way::Ingress),
        _ => Some(Way::HttpRoute),
    }
}

/// Whether a route has been asked for: the config chooses a domain, a class or a Gateway, the
/// object's annotations ask for a route, or KServe or usher 0.1.0 has already published the object.
/// Whether the object is private is not checked here.
pub fn is_asked(options: Options<'_>, observed: &Observed, config: &Config) -> bool {
    config
        .ingress
        .get()
        .ok()
        .is_none_or(Ingress::publishes_unasked)
        || options.is_on(&EXPOSE)
        || options.written(&INGRESS_CLASS).is_some()
        || options.written(&TLS_SECRET).is_some()
        || is_inherited(options.object(), observed)
}

/// Whether an object was published by KServe or usher 0.1.0, which made a route without being
/// asked. Such a route is kept even if the config asks for none, as may happen when Argo CD or Flux
/// replaces the whole config at an upgrade.
fn is_inherited(object: &Value, observed: &Observed) -> bool {
    let status = Object::of(object).status();
    let is_earlier = status.is_set()
        && status
            .annotations()
            .get(SEEN_BY)
            .get()
            .is_none_or(|it| it == "0.1.0");
    let mut children = observed.children.iter();
    status.annotations().get(INHERITED).is_set()
        || (is_earlier && children.any(|((kind, _), live)| is_public(*kind, live)))
}

/// Notes in the new `status` that KServe or usher 0.1.0 published the object, if one of them did,
/// so that later reconciles keep its route although nobody has asked for one.
pub fn note_inherited(status: &mut Value, object: &Value, observed: &Observed) {
    annotate(
        status,
        INHERITED,
        is_inherited(object, observed).then(|| "true".to_owned()),
    );
}

/// Returns the URL of a Service inside the cluster.
pub fn address(name: &str, namespace: &str, observed: &Observed, cx: Context<'_>) -> String {
    let host = cx.config.site.service_host(name, namespace);
    let live = observed.get(Kind::Service, name);
    match live.map(|live| Service::of(live).spec()) {
        // A headless Service maps no port, so callers must name the pod's.
        Some(spec) if spec.cluster_ip() == "None" => {
            let http = spec.ports().iter().find(|port| !port.is_grpc());
            let port = http.unwrap_or(spec.ports().first());
            format!("http://{host}:{}", port.target_port().json())
        }
        _ => format!("http://{host}"),
    }
}

/// Whether the route is an Ingress for which the object's annotations name a TLS Secret.
pub fn has_tls(route: Option<Kind>, options: Options<'_>) -> bool {
    route == Some(Kind::Ingress) && options.written(&TLS_SECRET).is_some()
}

pub fn default_gateway(config: &Ingress) -> Gateway {
    let (namespace, name) = config.gateway();
    Gateway {
        namespace: namespace.to_owned(),
        name: name.to_owned(),
        listener: None,
    }
}

/// Returns an HTTPRoute's `parentRefs`. Each Gateway's `allowedRoutes` decides whether the route
/// attaches.
fn parents(options: Options<'_>, config: &Ingress) -> Result<Vec<Value>, Obstacle> {
    let all = options.get(&GATEWAYS)?;
    let reference = |gateway: Gateway| {
        let mut parent = json!({
            "group": Kind::HttpRoute.group(),
            "kind": "Gateway",
            "namespace": gateway.namespace,
            "name": gateway.name,
        });
        parent.set_some("sectionName", gateway.listener);
        parent
    };
    let all = all.unwrap_or_else(|| vec![default_gateway(config)]);
    Ok(all.into_iter().map(reference).collect())
}

pub fn ingress_class(options: Options<'_>, config: &Ingress) -> Result<Option<String>, Obstacle> {
    let own = options.get(&INGRESS_CLASS)?;
    Ok(own.or_else(|| config.ingress_class_name.clone()))
}

/// One rule of an Ingress.
pub struct HostRule {
    pub host: String,
    pub path: String,
    /// The name of the Service that gets the requests, on its port 80.
    pub backend: String,
}

/// Returns an Ingress with these rules. [`guard`] has yet to give it its annotations, class and
/// certificate.
pub fn ingress(rules: &[HostRule], owner: &Value) -> Value {
    let mut ingress = child(
        Kind::Ingress,
        owner.name(),
        owner,
        &Value::Null,
        &Value::Null,
    );
    ingress
        .at("spec")
        .set("rules", Value::from_iter(rules.iter().map(HostRule::json)));
    ingress
}

/// Gives an Ingress or an HTTPRoute all that decides who can reach it: its annotations, and its
/// class and certificate, or its Gateways.
pub fn guard(
    route: &mut Value,
    annotations: &Value,
    options: Options<'_>,
    config: &Ingress,
) -> Result<(), Obstacle> {
    route.at("metadata").unset("annotations");
    marks(route.at("metadata"), &Value::Null, annotations);
    if Kind::of(route) == Some(Kind::HttpRoute) {
        route
            .at("spec")
            .set("parentRefs", parents(options, config)?);
        return Ok(());
    }
    let spec = route.at("spec");
    spec.unset("ingressClassName");
    spec.set_some("ingressClassName", ingress_class(options, config)?);
    let mut hosts = Vec::new();
    for rule in spec.each("rules") {
        let host = IngressRule::of(rule).host().text().to_owned();
        // A controller would serve this certificate for every tenant on the shared host.
        if host != config.ingress_domain && !hosts.contains(&host) {
            hosts.push(host);
        }
    }
    spec.unset("tls");
    if let Some(secret) = options.get(&TLS_SECRET)?
        && !hosts.is_empty()
    {
        spec.set("tls", json!([{"hosts": hosts, "secretName": secret}]));
    }
    Ok(())
}

impl HostRule {
    fn json(&self) -> Value {
        // A path with groups is for a controller that rewrites by regular expression.
        let kind = if self.path.contains('(') {
            "ImplementationSpecific"
        } else {
            "Prefix"
        };
        let backend = json!({"service": {"name": self.backend, "port": {"number": 80}}});
        let path = json!({"path": self.path, "pathType": kind, "backend": backend});
        json!({"host": self.host, "http": {"paths": [path]}})
    }
}

/// Whether an Ingress has ingress-nginx's `rewrite-target`. That annotation replaces the whole path
/// of every rule, and keeps only what a capture group of the path's regular expression matched.
pub fn rewrites_every_path(annotations: StringMap<'_>) -> bool {
    annotations
        .get("nginx.ingress.kubernetes.io/rewrite-target")
        .is_set()
}

/// Whether the annotations of an Ingress make its controller strip a prefix from the path.
/// Kubernetes has no field for that, so this looks for the annotations of the common controllers.
pub fn strips_prefix(annotations: StringMap<'_>, config: &Config) -> bool {
    if rewrites_every_path(annotations) {
        return config.ingress.get().is_ok_and(Ingress::path_has_groups);
    }
    annotations.iter().any(|(key, value)| {
        let name = key.split_once('/').map_or("", |(_, name)| name);
        match name {
            "router.middlewares" => value.text().to_lowercase().contains("strip"),
            "strip-path" => value == "true",
            _ => [
                "rewrite-target",
                "path-rewrite",
                "rewrites",
                "backend-path-prefix",
            ]
            .contains(&name),
        }
    })
}
