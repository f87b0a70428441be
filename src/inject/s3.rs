//! The environment of an S3 client. A setting comes from an annotation, else from the Secret, else
//! from the config.

use crate::{
    config::S3,
    facts::secret::Secret,
    json::Json,
    object::{
        container::{ContainerJson, from_secret, variable},
        view::Variable,
    },
};
use serde_json::Value;

const ACCELERATE: &str = "serving.kserve.io/s3-useaccelerate";
const ANONYMOUS: &str = "serving.kserve.io/s3-useanoncredential";
const CA_BUNDLE: &str = "serving.kserve.io/s3-cabundle";
const CA_BUNDLE_MAP: &str = "serving.kserve.io/s3-cabundle-configmap";
const ENDPOINT: &str = "serving.kserve.io/s3-endpoint";
const REGION: &str = "serving.kserve.io/s3-region";
const USE_HTTPS: &str = "serving.kserve.io/s3-usehttps";
const VERIFY_SSL: &str = "serving.kserve.io/s3-verifyssl";
const VIRTUAL_BUCKET: &str = "serving.kserve.io/s3-usevirtualbucket";

/// With several Secrets, the first one's keys are used and the last one's settings.
pub fn attach(container: &mut Value, secret: &Secret, config: &S3) {
    container.add_named(
        "env",
        from_secret(
            "AWS_ACCESS_KEY_ID",
            &secret.name,
            &config.s3_access_key_id_name,
        ),
    );
    container.add_named(
        "env",
        from_secret(
            "AWS_SECRET_ACCESS_KEY",
            &secret.name,
            &config.s3_secret_access_key_name,
        ),
    );
    for setting in settings(&secret.annotations, Some(secret), config) {
        let setting = Variable::of(&setting);
        container.set_env(setting.name().text(), setting.value().text());
    }
}

pub fn settings(annotations: &Value, secret: Option<&Secret>, config: &S3) -> Vec<Value> {
    let setting = |name: &str, annotation: &str, configured: &str| {
        let stored = || secret.and_then(|secret| secret.setting(name));
        annotations[annotation]
            .as_str()
            .or_else(stored)
            .unwrap_or(configured)
            .to_owned()
    };
    let mut all = Vec::new();
    let endpoint = setting("S3_ENDPOINT", ENDPOINT, &config.s3_endpoint);
    if !endpoint.is_empty() {
        let https = setting("S3_USE_HTTPS", USE_HTTPS, &config.s3_use_https);
        all.extend(address(endpoint.trim(), https));
    }
    let others = [
        ("S3_VERIFY_SSL", VERIFY_SSL, &config.s3_verify_ssl),
        (
            "awsAnonymousCredential",
            ANONYMOUS,
            &config.s3_use_anonymous_credential,
        ),
        ("AWS_DEFAULT_REGION", REGION, &config.s3_region),
        (
            "S3_USER_VIRTUAL_BUCKET",
            VIRTUAL_BUCKET,
            &config.s3_use_virtual_bucket,
        ),
        ("S3_USE_ACCELERATE", ACCELERATE, &config.s3_use_accelerate),
        ("AWS_CA_BUNDLE", CA_BUNDLE, &config.s3_ca_bundle),
        (
            "AWS_CA_BUNDLE_CONFIGMAP",
            CA_BUNDLE_MAP,
            &config.s3_ca_bundle_config_map,
        ),
    ];
    for (name, annotation, configured) in others {
        all.push((name, setting(name, annotation, configured)));
    }
    all.iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| variable(name, value))
        .collect()
}

/// The variables that say where the store is. A scheme in the endpoint overrules `https`.
fn address(endpoint: &str, https: String) -> [(&'static str, String); 3] {
    let (https, host, url) = match endpoint.split_once("://") {
        Some((scheme, host)) if scheme.eq_ignore_ascii_case("https") => {
            ("1".to_owned(), host, endpoint.to_owned())
        }
        Some((scheme, host)) if scheme.eq_ignore_ascii_case("http") => {
            ("0".to_owned(), host, endpoint.to_owned())
        }
        _ if https == "0" => (https, endpoint, format!("http://{endpoint}")),
        _ => (https, endpoint, format!("https://{endpoint}")),
    };
    [
        ("S3_USE_HTTPS", https),
        ("S3_ENDPOINT", host.to_owned()),
        ("AWS_ENDPOINT_URL", url),
    ]
}
