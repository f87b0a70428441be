//! usher's own certificates: what the Secret holds, and what it should hold next. Time is an input.
//!
//! A CA is replaced in three steps, so that no request fails: its successor is published beside it, then takes over
//! the signing once the API server has had time to trust it, and the old one is trusted until it expires.

use crate::api::{Json, Kind};
use base64::{Engine, engine::general_purpose::STANDARD};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use serde_json::Value;
use std::collections::BTreeMap;

pub const SECRET: &str = "usher-certificates";
/// On the Secret: the hosts that the certificate is for, separated by commas.
pub const HOSTS: &str = "kserve-usher/hosts";
pub const CERTIFICATE_FILE: &str = "tls.crt";
pub const KEY_FILE: &str = "tls.key";
pub const REGISTRATIONS: [Kind; 2] = [Kind::MutatingHooks, Kind::ValidatingHooks];

/// For a CA that nothing will replace.
pub const LONG_LIFE: i64 = 20 * 365 * 86_400;
/// Allows for an API server whose clock is behind.
const BACKDATED: i64 = 3600;

#[derive(Clone, Copy)]
pub struct Policy {
    /// Of a leaf, in seconds. It is replaced when a third is left.
    pub lifetime: i64,
    /// False where usher may not update its registrations.
    pub rotates_authority: bool,
}

/// The Secret's data: PEM text by key.
#[derive(Clone, Default, PartialEq)]
pub struct Material(BTreeMap<String, String>);

/// In Unix seconds.
pub fn expiry(der: &[u8]) -> Option<i64> {
    Some(x509_parser::parse_x509_certificate(der).ok()?.1.validity().not_after.timestamp())
}

fn dated(mut params: CertificateParams, name: &str, now: i64, lifetime: i64) -> CertificateParams {
    let at = |seconds| time::OffsetDateTime::from_unix_timestamp(seconds).unwrap_or(time::OffsetDateTime::UNIX_EPOCH);
    (params.not_before, params.not_after) = (at(now - BACKDATED), at(now + lifetime));
    params.distinguished_name.push(DnType::CommonName, name);
    params
}

impl Material {
    pub fn of(secret: &Value) -> Material {
        let decoded = secret["data"].entries().filter_map(|(key, text)| {
            Some((key.to_owned(), String::from_utf8(STANDARD.decode(text.text()).ok()?).ok()?))
        });
        Material(decoded.collect())
    }

    pub fn data(&self) -> Value {
        self.0.iter().map(|(key, text)| (key.as_str(), STANDARD.encode(text))).collect()
    }

    pub fn get(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    /// Every CA that a served certificate may come from, as a `caBundle`.
    pub fn bundle(&self) -> String {
        STANDARD.encode(["ca.crt", "next.crt", "previous.crt"].map(|key| self.get(key)).concat())
    }

    fn der(&self, key: &str) -> Option<CertificateDer<'static>> {
        CertificateDer::from_pem_slice(self.get(key).as_bytes()).ok()
    }

    /// Seconds until a certificate expires. One that is missing or unreadable has none.
    fn left(&self, key: &str, now: i64) -> i64 {
        self.der(key).and_then(|der| expiry(&der)).map_or(0, |expiry| expiry - now)
    }

    fn rename(&mut self, from: &str, to: &str) {
        let moved = self.0.remove(from);
        self.0.extend(moved.map(|text| (to.to_owned(), text)));
    }

    /// Makes a CA under the keys `<slot>.crt` and `<slot>.key`.
    pub fn add_authority(&mut self, slot: &str, now: i64, lifetime: i64) -> Result<(), rcgen::Error> {
        let (key, mut params) =
            (KeyPair::generate()?, dated(CertificateParams::default(), &format!("usher CA {now}"), now, lifetime));
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        self.0.extend([
            (format!("{slot}.crt"), params.self_signed(&key)?.pem()),
            (format!("{slot}.key"), key.serialize_pem()),
        ]);
        Ok(())
    }

    fn issuer(&self) -> Result<Issuer<'static, KeyPair>, rcgen::Error> {
        Issuer::from_ca_cert_pem(self.get("ca.crt"), KeyPair::from_pem(self.get("ca.key"))?)
    }

    /// Whether the leaf comes from the current CA, has a key, and names every host.
    fn leaf_fits(&self, hosts: &str) -> Option<bool> {
        let (leaf, authority) = (self.der(CERTIFICATE_FILE)?, self.der("ca.crt")?);
        let (leaf, authority) = (
            x509_parser::parse_x509_certificate(&leaf).ok()?.1,
            x509_parser::parse_x509_certificate(&authority).ok()?.1,
        );
        let key = KeyPair::from_pem(self.get(KEY_FILE)).ok()?;
        Some(
            leaf.issuer() == authority.subject()
                && leaf.public_key().subject_public_key.data == key.public_key_raw()
                && self.get("hosts") == hosts,
        )
    }

    /// `published` says that the registrations hold this material's bundle already.
    pub fn advanced(&self, hosts: &str, policy: Policy, published: bool, now: i64) -> Result<Material, rcgen::Error> {
        let mut next = self.clone();
        let life = if policy.rotates_authority { 4 * policy.lifetime } else { LONG_LIFE };
        let settled = life - next.left("next.crt", now) >= (policy.lifetime / 3).min(3600);
        let usable = next.left("ca.crt", now) > 0 && next.issuer().is_ok();
        if next.left("next.crt", now) > 0 && ((published && settled) || !usable) {
            next.rename("ca.crt", "previous.crt");
            next.rename("next.crt", "ca.crt");
            next.rename("next.key", "ca.key");
        } else if !usable {
            next.rename("ca.crt", "previous.crt");
            next.add_authority("ca", now, life)?;
        } else if policy.rotates_authority && next.left("ca.crt", now) < life / 3 && next.left("next.crt", now) <= 0 {
            next.add_authority("next", now, life)?;
        }
        if next.left("previous.crt", now) <= 0 {
            next.0.remove("previous.crt");
        }
        if next.left(CERTIFICATE_FILE, now) < policy.lifetime / 3
            || next.leaf_fits(hosts) != Some(true)
            || next.get("ca.crt") != self.get("ca.crt")
        {
            let names: Vec<String> = hosts.split(',').map(str::to_owned).collect();
            let (key, mut params) =
                (KeyPair::generate()?, dated(CertificateParams::new(names)?, "usher", now, policy.lifetime));
            params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
            params.use_authority_key_identifier_extension = true;
            let leaf = params.signed_by(&key, &next.issuer()?)?.pem();
            next.0.extend([
                (CERTIFICATE_FILE.into(), leaf),
                (KEY_FILE.into(), key.serialize_pem()),
                ("hosts".into(), hosts.into()),
            ]);
        }
        Ok(next)
    }
}

/// Puts the bundle into each hook of a registration, unless another tool does that. Returns whether it changed.
pub fn entrust(registration: &mut Value, bundle: &str) -> bool {
    let injects =
        |key: &str| key.starts_with("cert-manager.io/inject-") || key.ends_with(".openshift.io/inject-cabundle");
    if bundle.is_empty() || registration["metadata"]["annotations"].entries().any(|(key, _)| injects(key)) {
        return false;
    }
    let stale = registration.each("webhooks").iter_mut().filter(|hook| hook["clientConfig"]["caBundle"] != bundle);
    stale.map(|hook| hook.at("clientConfig").set("caBundle", bundle)).count() > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    const POLICY: Policy = Policy { lifetime: 900, rotates_authority: true };
    const START: i64 = 1_800_000_000;

    #[test]
    fn a_leaf_is_only_ever_signed_by_a_ca_that_was_published_before() {
        let mut material = Material::default().advanced("usher.test", POLICY, false, START).unwrap();
        let mut authorities = std::collections::BTreeSet::new();
        for now in (START..START + 10_000).step_by(60) {
            let next = material.advanced("usher.test", POLICY, true, now).unwrap();
            let trusted = |by: &Material, signer: &Material| {
                String::from_utf8(STANDARD.decode(by.bundle()).unwrap()).unwrap().contains(signer.get("ca.crt"))
            };
            assert!(trusted(&material, &next) && trusted(&next, &material), "at {now}");
            assert!(next.left(CERTIFICATE_FILE, now) > 200 && next.left("ca.crt", now) > 200);
            authorities.insert(next.get("ca.crt").to_owned());
            material = next;
        }
        assert!(authorities.len() >= 4);
    }

    #[test]
    fn a_successor_waits_until_it_is_published() {
        let first = Material::default().advanced("a", POLICY, false, START).unwrap();
        let waiting = [2500, 2900, 3300]
            .iter()
            .fold(first.clone(), |material, age| material.advanced("a", POLICY, false, START + age).unwrap());
        assert!(waiting.get("ca.crt") == first.get("ca.crt") && !waiting.get("next.crt").is_empty());
    }

    #[test]
    fn a_bundle_that_another_tool_injects_is_left_alone() {
        for key in ["cert-manager.io/inject-ca-from", "service.beta.openshift.io/inject-cabundle"] {
            let mut registration =
                serde_json::json!({"metadata": {"annotations": {key: "x"}}, "webhooks": [{"clientConfig": {}}]});
            assert!(!entrust(&mut registration, "bundle"));
            registration.unset("metadata");
            assert!(entrust(&mut registration, "bundle") && !entrust(&mut registration, "bundle"));
        }
    }
}
