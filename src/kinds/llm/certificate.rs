//! The Secret with a service's self-signed certificate. The core generates no keys: it lists the
//! hosts and IP addresses that the certificate must cover, and the controller generates it.

use super::{input::PlanInput, names, view::InferencePool};
use crate::{
    json::{Json, only},
    object::{
        Kind, Obstacle, keys,
        names::is_subdomain,
        view::{KeyValues, Pod, Service},
    },
    plan::CertificateOrder,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;
use serde_json::{Value, json};
use std::{borrow::Cow, collections::BTreeSet, net::IpAddr};
use x509_parser::{extensions::GeneralName, pem::parse_x509_pem};

/// The placeholder for a file of the Secret that has yet to be made. No stored value can equal it,
/// since it is not base64.
const NEW: &str = "(new)";

/// Returns the Secret as it will be once its certificate is made, with a placeholder for each file.
pub fn with_placeholders(secret: &Value) -> Value {
    let mut secret = secret.clone();
    secret.set(
        "data",
        json!({"ca.crt": NEW, "tls.crt": NEW, "tls.key": NEW}),
    );
    secret
}

/// Returns a child as it may be shown, which for a Secret is without its data.
pub fn shown(child: &Value) -> Cow<'_, Value> {
    if Kind::of(child) != Some(Kind::Secret) {
        return Cow::Borrowed(child);
    }
    let mut secret = child.clone();
    let files = KeyValues::of(child).data().iter();
    let hidden = files.map(|(file, data)| (file, if data == NEW { NEW } else { "(hidden)" }));
    secret.set("data", Value::from_iter(hidden));
    // kubectl's copy has the data too.
    if let Some(annotations) = secret.pointer_mut("/metadata/annotations") {
        annotations.unset(keys::LAST_APPLIED);
    }
    Cow::Owned(secret)
}

pub fn name(service: &str) -> String {
    names::child(service, "-kserve-self-signed-certs")
}

/// Returns the certificate's Secret, and a request to the controller if a new certificate is
/// needed. There is no Secret until the Service exists, so that the first certificate can already
/// name the Service's cluster IP.
pub fn secret(input: PlanInput<'_>) -> Result<Option<(Value, Option<CertificateOrder>)>, Obstacle> {
    let renewal_keys = &input
        .cx
        .config
        .llm_certificates
        .get()?
        .expiration_annotations;
    let renewal_keys = Vec::from_iter(renewal_keys.iter().map(String::as_str));
    let name = name(input.name());
    let live = KeyValues::of(input.live(Kind::Secret, &name));
    let service = input.live(Kind::Service, &names::service(input.name()));
    if service.is_null() && live.is_missing() {
        return Ok(None);
    }
    let labels = names::labels(input.name(), names::WORKLOAD);
    let body = json!({"type": "kubernetes.io/tls"});
    let (_, mut secret) = input.child(Kind::Secret, &name, &labels, body);

    let mut names = hosts(input);
    names.extend(addresses(Service::of(service), input));
    let now = input.observed.now.parse().unwrap_or(Timestamp::MIN);
    let renewal = renewal_keys
        .iter()
        .find_map(|key| live.json().annotation(key));
    let is_due = renewal
        .and_then(|it| it.parse::<Timestamp>().ok())
        .is_some_and(|it| it < now);
    if !is_due && certified(live, now).is_some_and(|certified| certified.is_superset(&names)) {
        let annotations = only(live.annotations().json(), &renewal_keys);
        secret.at("metadata").set("annotations", annotations);
        secret.set("data", live.data().json().clone());
        return Ok(Some((secret, None)));
    }
    let order = CertificateOrder {
        secret: name,
        names,
        renewal_key: renewal_keys.first().copied().unwrap_or_default().to_owned(),
    };
    Ok(Some((secret, Some(order))))
}

fn hosts(input: PlanInput<'_>) -> BTreeSet<String> {
    let scheduler = input.spec.scheduler();
    let foreign = scheduler.foreign_pool().map(|name| {
        let facts = input.cx.facts;
        facts.object(Kind::InferencePool, input.namespace(), name)
    });
    let pool = match foreign.as_ref().and_then(|pool| pool.known()) {
        Some(pool) => InferencePool::of(pool).spec(),
        None => scheduler.pool().spec(),
    };
    let own = names::service(input.name());
    let picker = pool.picker().name().get().filter(|it| is_subdomain(it));
    // The routing sidecar calls its own pod's server.
    let mut all = BTreeSet::from(["localhost".to_owned()]);
    for service in picker.into_iter().chain([&*own]) {
        all.insert(format!("{service}.{}.svc", input.namespace()));
        all.insert(input.host(service));
    }
    all
}

/// Returns the IP addresses that the certificate must name: loopback, the Service's and the model
/// servers'. A pod that has no address yet, as when it waits for a GPU, adds none.
fn addresses(service: Service<'_>, input: PlanInput<'_>) -> Vec<String> {
    let mut all = vec!["127.0.0.1", service.spec().cluster_ip().text()];
    all.extend(service.spec().cluster_ips().texts());
    let pods = input.observed.pods.iter().flatten();
    for pod in pods.filter(|pod| pod.label(keys::APP_COMPONENT) != Some(names::SCHEDULER)) {
        let status = Pod::of(pod).status();
        all.push(status.pod_ip().text());
        all.extend(status.pod_ips().iter().map(|address| address.ip().text()));
    }
    let parsed = all.iter().filter_map(|text| text.parse::<IpAddr>().ok());
    parsed.map(|address| address.to_string()).collect()
}

/// Returns the hosts and IP addresses in a Secret's certificate, or `None` if KServe's controller
/// would replace it: it has expired, or it or its key cannot be read.
fn certified(secret: KeyValues<'_>, now: Timestamp) -> Option<BTreeSet<String>> {
    let pem = |key: &'static str| {
        let bytes = STANDARD.decode(secret.data().get(key).text()).ok()?;
        Some(parse_x509_pem(&bytes).ok()?.1)
    };
    pem("tls.key").filter(|key| key.label == "PRIVATE KEY")?;
    let certificate = pem("tls.crt")?;
    let certificate = certificate.parse_x509().ok()?;
    let names = &certificate
        .subject_alternative_name()
        .ok()??
        .value
        .general_names;
    let text = |name: &GeneralName<'_>| match name {
        GeneralName::DNSName(host) => Some((*host).to_owned()),
        GeneralName::IPAddress(bytes) => {
            let short = <[u8; 4]>::try_from(*bytes).map(IpAddr::from);
            let address = short.or(<[u8; 16]>::try_from(*bytes).map(IpAddr::from));
            Some(address.ok()?.to_string())
        }
        _ => None,
    };
    let is_valid = certificate.validity().not_after.timestamp() > now.as_second();
    is_valid.then(|| names.iter().filter_map(text).collect())
}
