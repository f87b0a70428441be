//! Where the hooks' certificate comes from: a Secret that usher fills, or cert-manager.

use super::options::Options;
use crate::{
    certificates::{
        authority,
        names::{NAME, service_host},
    },
    json::Json,
    object::Kind,
};
use serde_json::{Value, json};

/// The Secret in which cert-manager puts the key pair that usher serves.
pub const ISSUED_SECRET: &str = "usher-issued-certificate";
const AUTHORITY: &str = "usher-ca";
/// The name of each cert-manager Certificate, with that of its Secret.
pub const ISSUED: [(&str, &str); 2] = [(NAME, ISSUED_SECRET), (AUTHORITY, AUTHORITY)];

pub fn all(options: &Options) -> Vec<Value> {
    if options.cert_manager {
        by_cert_manager(options)
    } else {
        vec![own(options)]
    }
}

/// Returns the empty Secret that usher fills with its certificates. The install makes it, so that
/// usher's role can be limited to that one name. The Secret does not name usher's Service, since
/// kustomize may move the Service to another namespace.
fn own(options: &Options) -> Value {
    let mut secret = json!({});
    if let Some(host) = options.webhook_url.as_ref().and_then(http::Uri::host) {
        let annotations = secret.at("metadata").at("annotations");
        annotations.set(authority::HOSTS, host.trim_matches(['[', ']']));
    }
    options.object(Kind::Secret, authority::SECRET, secret)
}

/// Returns the Issuers and Certificates of a CA and a leaf. A renewed leaf reaches the pods a
/// minute or more after cert-manager updates the registrations. So the registrations trust the CA,
/// which outlasts the leaf and keeps its key.
fn by_cert_manager(options: &Options) -> Vec<Value> {
    let authority = json!({
        "isCA": true,
        "commonName": "usher CA",
        "secretName": AUTHORITY,
        "duration": "175200h",
        "privateKey": {"rotationPolicy": "Never"},
        "issuerRef": {"kind": "Issuer", "name": NAME},
    });
    let leaf = json!({
        "commonName": NAME,
        "secretName": ISSUED_SECRET,
        "dnsNames": [service_host(&options.home)],
        "issuerRef": {"kind": "Issuer", "name": AUTHORITY},
    });
    let all = [
        (Kind::Issuer, NAME, json!({"selfSigned": {}})),
        (Kind::Certificate, AUTHORITY, authority),
        (
            Kind::Issuer,
            AUTHORITY,
            json!({"ca": {"secretName": AUTHORITY}}),
        ),
        (Kind::Certificate, NAME, leaf),
    ];
    Vec::from(all.map(|(kind, name, spec)| options.object(kind, name, json!({"spec": spec}))))
}
