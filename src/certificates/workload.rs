//! The self-signed certificates that an LLMInferenceService's pods show each other.

use super::authority::{CERTIFICATE_FILE, KEY_FILE, dated};
use crate::{json::Json, plan::CertificateOrder};
use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::{SignedDuration, Timestamp};
use rcgen::{CertificateParams, ExtendedKeyUsagePurpose, IsCa, KeyPair, KeyUsagePurpose};
use serde_json::Value;

const YEAR: i64 = 365 * 86_400;
/// The lifetime of a certificate in seconds, which is the same as KServe's. A pod keeps the
/// certificate that it started with.
const LIFETIME: i64 = 12 * YEAR;
const RENEWED_AFTER: SignedDuration = SignedDuration::from_secs(8 * YEAR);

/// Makes the key and the self-signed certificate that `order` asks for, and returns the Secret with
/// both filled in.
pub fn fill(mut secret: Value, order: CertificateOrder) -> Result<Value, rcgen::Error> {
    let now = Timestamp::now();
    let params = CertificateParams::new(Vec::from_iter(order.names))?;
    let mut params = dated(params, "KServe self-signed", now.as_second(), LIFETIME);
    params.is_ca = IsCa::ExplicitNoCa;
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
    let certificate = STANDARD.encode(params.self_signed(&key)?.pem());
    let data = secret.at("data");
    data.set(KEY_FILE, STANDARD.encode(key.serialize_pem()));
    data.set(CERTIFICATE_FILE, &*certificate);
    data.set("ca.crt", certificate);
    let renewal = now.checked_add(RENEWED_AFTER).unwrap_or(now);
    let renewal = renewal.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
    secret
        .at("metadata")
        .at("annotations")
        .set(&order.renewal_key, renewal);
    Ok(secret)
}
