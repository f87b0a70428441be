//! What the routes of services and of graphs share in Standard mode: their kind, their way in, and
//! their TLS.

use crate::{
    config::{Config, Ingress, Paths},
    json::Json,
    object::{
        Kind, Obstacle,
        gateways::Gateway,
        is_private,
        options::{GATEWAYS, INGRESS_CLASS, Options, TLS_SECRET},
        view::{Marks, Service},
    },
    plan::{Context, Observed, child},
};
use serde_json::{Value, json};

/// The kind of route that an object with these labels gets, if any.
pub fn route_kind(labels: &Value, config: &Ingress) -> Option<Kind> {
    let is_local = is_private(labels) || config.ingress_domain == "svc.cluster.local";
    match config.enable_gateway_api {
        _ if is_local || config.disable_ingress_creation => None,
        true => Some(Kind::HttpRoute),
        false => Some(Kind::Ingress),
    }
}

/// The URL of a Service inside the cluster.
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

/// Whether a route of this kind has a certificate of the object's own.
pub fn has_tls(route: Option<Kind>, options: Options<'_>) -> bool {
    route == Some(Kind::Ingress) && options.written(&TLS_SECRET).is_some()
}

/// Whether an Ingress or an HTTPRoute is for this host.
pub fn serves(route: &Value, host: &str) -> bool {
    let all = |at| route.pointer(at).map_or(&[][..], Json::items).iter();
    let of_rules = all("/spec/rules").filter_map(|rule| rule.get("host"));
    all("/spec/hostnames").chain(of_rules).any(|it| it == host)
}

pub fn default_gateway(config: &Ingress) -> Gateway {
    let (namespace, name) = config.gateway();
    Gateway {
        namespace: namespace.to_owned(),
        name: name.to_owned(),
        listener: None,
    }
}

/// An HTTPRoute's `parentRefs`. Each Gateway's `allowedRoutes` decides whether it attaches.
pub fn parents(options: Options<'_>, config: &Ingress) -> Result<Vec<Value>, Obstacle> {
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
pub struct Rule {
    pub host: String,
    pub path: String,
    /// A Service, on its port 80.
    pub backend: String,
}

pub fn ingress(
    rules: &[Rule],
    annotations: &Value,
    options: Options<'_>,
    config: &Ingress,
) -> Result<Value, Obstacle> {
    let owner = options.object();
    let mut ingress = child(
        Kind::Ingress,
        owner.name(),
        owner,
        &Value::Null,
        annotations,
    );
    let spec = ingress.at("spec");
    spec.set("rules", Value::from_iter(rules.iter().map(Rule::json)));
    spec.set_some("ingressClassName", ingress_class(options, config)?);
    if let Some(secret) = options.get(&TLS_SECRET)? {
        let mut hosts = Vec::new();
        for Rule { host, .. } in rules {
            // A controller would serve this certificate for every tenant on the shared host.
            if *host != config.ingress_domain && !hosts.contains(&host) {
                hosts.push(host);
            }
        }
        spec.set("tls", json!([{"hosts": hosts, "secretName": secret}]));
    }
    Ok(ingress)
}

impl Rule {
    fn json(&self) -> Value {
        // Groups are for a controller that rewrites by regular expression.
        let kind = match self.path.contains('(') {
            true => "ImplementationSpecific",
            false => "Prefix",
        };
        let backend = json!({"service": {"name": self.backend, "port": {"number": 80}}});
        let path = json!({"path": self.path, "pathType": kind, "backend": backend});
        json!({"host": self.host, "http": {"paths": [path]}})
    }
}

/// ingress-nginx replaces the whole path of every rule, and keeps only what a group has matched.
pub fn rewrites_every_path(annotations: Marks<'_>) -> bool {
    annotations
        .get("nginx.ingress.kubernetes.io/rewrite-target")
        .is_set()
}

/// Whether the annotations of an Ingress have its controller take a prefix off the path. Kubernetes
/// has no field for that, so this goes by the words that the common controllers use.
pub fn strips_prefix(annotations: Marks<'_>, config: &Config) -> bool {
    if rewrites_every_path(annotations) {
        return config.paths.get().is_ok_and(Paths::has_groups);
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
