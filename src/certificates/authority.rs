//! usher's own certificates: what the Secret holds, and what it should hold next. Time is an input.
//!
//! A CA is replaced in three steps, so that no request fails: its successor is published beside it,
//! then takes over the signing once the API server has had time to trust it, and the old one is
//! trusted until it expires. A CA that can no longer sign is replaced in the same way, while its
//! last leaf goes on serving.

use crate::{
    json::Json,
    object::{Kind, names},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use rustls::{
    RootCertStore,
    client::verify_server_cert_signed_by_trust_anchor,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, time::Duration};

pub const SECRET: &str = "usher-certificates";
/// The Secret's annotation that lists the hosts that the certificate is for, separated by commas.
pub const HOSTS: &str = "kserve-usher/hosts";
pub const CERTIFICATE_FILE: &str = "tls.crt";
pub const KEY_FILE: &str = "tls.key";
pub const REGISTRATIONS: [Kind; 2] = [
    Kind::MutatingWebhookConfiguration,
    Kind::ValidatingWebhookConfiguration,
];

/// The Secret's key that holds the fingerprint of the CA that the installer published.
const PUBLISHED: &str = "published";
/// The lifetime in seconds of a CA that nothing will replace.
const LONG_LIFE: i64 = 20 * 365 * 86_400;
/// How many seconds a certificate is backdated, to allow for an API server whose clock is behind.
const BACKDATED: i64 = 3600;

#[derive(Clone, Copy)]
pub struct Policy {
    /// The lifetime of a leaf certificate, in seconds. The leaf is replaced when a third is left.
    pub lifetime: i64,
    /// Whether usher replaces the CA itself. This is false where usher may not update its
    /// registrations, and only the installer makes a CA there.
    pub rotates_authority: bool,
}

/// The Secret's data: PEM text by key.
#[derive(Clone, Default, PartialEq)]
pub struct Material(BTreeMap<String, String>);

/// Returns when a DER certificate expires, in Unix seconds.
pub fn expiry(der: &[u8]) -> Option<i64> {
    Some(
        x509_parser::parse_x509_certificate(der)
            .ok()?
            .1
            .validity()
            .not_after
            .timestamp(),
    )
}

fn certificates(pem: &str) -> impl Iterator<Item = CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem.as_bytes()).map_while(Result::ok)
}

/// Returns the seconds until the last certificate in `pem` expires, or 0 if it has no readable
/// certificate.
pub fn seconds_left(pem: &str, now: i64) -> i64 {
    certificates(pem)
        .filter_map(|der| expiry(&der))
        .max()
        .map_or(0, |expiry| expiry - now)
}

/// Whether a client that trusts these CAs would accept the leaf now.
pub fn vouches(authorities: &str, leaf: &str, now: i64) -> bool {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates(authorities));
    let now = UnixTime::since_unix_epoch(Duration::from_secs(now.unsigned_abs()));
    let algorithms = aws_lc_rs::default_provider()
        .signature_verification_algorithms
        .all;
    certificates(leaf).next().is_some_and(|der| {
        let leaf = ParsedCertificate::try_from(&der);
        leaf.and_then(|leaf| {
            verify_server_cert_signed_by_trust_anchor(&leaf, &roots, &[], now, algorithms)
        })
        .is_ok()
    })
}

pub(super) fn dated(
    mut params: CertificateParams,
    name: &str,
    now: i64,
    lifetime: i64,
) -> CertificateParams {
    let at = |seconds| {
        time::OffsetDateTime::from_unix_timestamp(seconds)
            .unwrap_or(time::OffsetDateTime::UNIX_EPOCH)
    };
    params.not_before = at(now - BACKDATED);
    params.not_after = at(now + lifetime);
    params.distinguished_name.push(DnType::CommonName, name);
    params
}

/// Whether the hooks' registrations hold the CA bundle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bundle {
    Published,
    Unpublished,
}

impl Material {
    pub fn of(secret: &Value) -> Material {
        let decoded = secret["data"].entries().filter_map(|(key, text)| {
            Some((
                key.to_owned(),
                String::from_utf8(STANDARD.decode(text.text()).ok()?).ok()?,
            ))
        });
        Material(decoded.collect())
    }

    pub fn data(&self) -> Value {
        self.0
            .iter()
            .map(|(key, text)| (key.as_str(), STANDARD.encode(text)))
            .collect()
    }

    pub fn get(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    /// Returns the PEM text of every CA that a served certificate may come from.
    pub fn authorities(&self) -> String {
        let all = ["ca.crt", "next.crt", "previous.crt"].map(|key| self.get(key));
        all.into_iter()
            .filter(|pem| seconds_left(pem, 0) > 0)
            .collect()
    }

    /// Returns every CA that a served certificate may come from, encoded as a `caBundle`.
    pub fn bundle(&self) -> String {
        STANDARD.encode(self.authorities())
    }

    fn left(&self, key: &str, now: i64) -> i64 {
        seconds_left(self.get(key), now)
    }

    /// Whether `<slot>.crt` is valid, and `<slot>.key` is its key.
    fn is_pair(&self, slot: &str, now: i64) -> bool {
        let fits = || {
            let der = certificates(self.get(&format!("{slot}.crt"))).next()?;
            let certificate = x509_parser::parse_x509_certificate(&der).ok()?.1;
            let key = KeyPair::from_pem(self.get(&format!("{slot}.key"))).ok()?;
            let is_its_key =
                certificate.public_key().subject_public_key.data == key.public_key_raw();
            Some(is_its_key && certificate.validity().not_after.timestamp() > now)
        };
        fits() == Some(true)
    }

    pub fn can_sign(&self, now: i64) -> bool {
        self.is_pair("ca", now) && self.issuer().is_ok()
    }

    pub fn has_leaf(&self, now: i64) -> bool {
        self.is_pair("tls", now)
    }

    /// Whether the CA can sign, and has signed the leaf certificate if there is a working one. If
    /// not, there is no evidence that the API server trusts this CA.
    pub fn is_coherent(&self, now: i64) -> bool {
        self.can_sign(now)
            && (!self.has_leaf(now) || vouches(self.get("ca.crt"), self.get(CERTIFICATE_FILE), now))
    }

    /// Adds to the bundle the CAs that a registration already trusts, since a replica may still
    /// serve a certificate that one of those CAs signed.
    pub fn keep_trusting(&mut self, registration: &Value, now: i64) {
        let bundle = STANDARD
            .decode(registration["webhooks"][0]["clientConfig"]["caBundle"].text())
            .unwrap_or_default();
        self.retire(&String::from_utf8_lossy(&bundle), now);
    }

    /// Adds the CAs in `pem` to those that are trusted but no longer sign, and drops any that have
    /// expired.
    fn retire(&mut self, pem: &str, now: i64) {
        let before = self.0.remove("previous.crt").unwrap_or_default();
        let mut kept = String::new();
        for one in [&before, pem]
            .into_iter()
            .flat_map(|all| all.split_inclusive("-----END CERTIFICATE-----\n"))
        {
            if seconds_left(one, now) > 0 && !kept.contains(one) && one != self.get("next.crt") {
                kept.push_str(one);
            }
        }
        if !kept.is_empty() {
            self.0.insert("previous.crt".into(), kept);
        }
    }

    /// Drops the leaf, makes a long-lived CA if the present one cannot sign, and marks the CA as
    /// published. This is for installs that never rotate the CA. With the leaf gone, the
    /// registrations must trust the result before it is stored.
    pub fn mend(&mut self, now: i64) -> Result<(), rcgen::Error> {
        self.0.remove(CERTIFICATE_FILE);
        self.0.remove(KEY_FILE);
        if !self.can_sign(now) {
            self.add_authority("ca", now, LONG_LIFE)?;
        }
        self.0.insert(PUBLISHED.into(), self.fingerprint());
        Ok(())
    }

    fn fingerprint(&self) -> String {
        names::short_hash(&Sha256::digest(self.get("ca.crt")), 16)
    }

    /// Whether the current CA can sign, and is the one that the installer put into the
    /// registrations. Printed manifests put that CA there each time they are applied.
    pub fn is_from_installer(&self, now: i64) -> bool {
        self.can_sign(now) && self.get(PUBLISHED) == self.fingerprint()
    }

    fn rename(&mut self, from: &str, to: &str) {
        let moved = self.0.remove(from);
        self.0.extend(moved.map(|text| (to.to_owned(), text)));
    }

    /// Makes a CA under the keys `<slot>.crt` and `<slot>.key`.
    fn add_authority(&mut self, slot: &str, now: i64, lifetime: i64) -> Result<(), rcgen::Error> {
        let key = KeyPair::generate()?;
        let mut params = dated(
            CertificateParams::default(),
            &format!("usher CA {now}"),
            now,
            lifetime,
        );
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

    pub fn advanced(
        &self,
        hosts: &str,
        policy: Policy,
        bundle: Bundle,
        now: i64,
    ) -> Result<Material, rcgen::Error> {
        let mut next = self.clone();
        let leaf_works = self.has_leaf_for(hosts, now);
        if policy.rotates_authority {
            next.rotate_authority(policy, bundle, hosts, now)?;
        }
        next.retire("", now);
        let is_own = vouches(next.get("ca.crt"), next.get(CERTIFICATE_FILE), now);
        let is_due =
            !leaf_works || !is_own || next.left(CERTIFICATE_FILE, now) < policy.lifetime / 3;
        let is_trusted = if policy.rotates_authority {
            next.can_sign(now)
        } else {
            next.is_coherent(now) || next.is_from_installer(now)
        };
        if is_due && is_trusted {
            next.add_leaf(hosts, now, policy.lifetime)?;
        }
        Ok(next)
    }

    fn has_leaf_for(&self, hosts: &str, now: i64) -> bool {
        self.has_leaf(now) && self.get("hosts") == hosts
    }

    fn rotate_authority(
        &mut self,
        policy: Policy,
        bundle: Bundle,
        hosts: &str,
        now: i64,
    ) -> Result<(), rcgen::Error> {
        let life = 4 * policy.lifetime;
        let is_spent = !self.can_sign(now);
        let had_successor = self.is_pair("next", now);
        if !had_successor && (is_spent || self.left("ca.crt", now) < life / 3) {
            self.add_authority("next", now, life)?;
        }
        let has_spread = life - self.left("next.crt", now) >= (policy.lifetime / 3).min(3600);
        // If no leaf works, nothing is lost by switching to the successor at once.
        if (had_successor && bundle == Bundle::Published && has_spread)
            || (is_spent && !self.has_leaf_for(hosts, now))
        {
            let former = self.0.remove("ca.crt").unwrap_or_default();
            self.retire(&former, now);
            self.rename("next.crt", "ca.crt");
            self.rename("next.key", "ca.key");
        }
        Ok(())
    }

    fn add_leaf(&mut self, hosts: &str, now: i64, lifetime: i64) -> Result<(), rcgen::Error> {
        let names: Vec<String> = hosts.split(',').map(str::to_owned).collect();
        let key = KeyPair::generate()?;
        let mut params = dated(CertificateParams::new(names)?, "usher", now, lifetime);
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let leaf = params.signed_by(&key, &self.issuer()?)?.pem();
        self.0.extend([
            (CERTIFICATE_FILE.into(), leaf),
            (KEY_FILE.into(), key.serialize_pem()),
            ("hosts".into(), hosts.into()),
        ]);
        Ok(())
    }
}

/// Sets the `caBundle` of each hook in a registration, unless cert-manager or OpenShift injects it.
/// Returns whether the registration changed.
pub fn entrust(registration: &mut Value, bundle: &str) -> bool {
    let injects = |key: &str| {
        key.starts_with("cert-manager.io/inject-") || key.ends_with(".openshift.io/inject-cabundle")
    };
    if bundle.is_empty()
        || registration["metadata"]["annotations"]
            .entries()
            .any(|(key, _)| injects(key))
    {
        return false;
    }
    let stale = registration
        .each("webhooks")
        .iter_mut()
        .filter(|hook| hook["clientConfig"]["caBundle"] != bundle);
    stale
        .map(|hook| hook.at("clientConfig").set("caBundle", bundle))
        .count()
        > 0
}

#[cfg(test)]
mod tests;
