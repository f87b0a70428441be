//! The environment of an S3 client. A setting comes from an annotation, else from the Secret, else
//! from the config.

use crate::{
    api::{
        Json,
        container::{Container, from_secret, variable},
        secret::Secret,
    },
    config::S3,
};
use serde_json::Value;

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
        container.set_env(setting["name"].text(), setting["value"].text());
    }
}

pub fn settings(annotations: &Value, secret: Option<&Secret>, config: &S3) -> Vec<Value> {
    let setting = |name: &'static str, annotation: &str, configured: &str| {
        let stored = || secret.and_then(|secret| secret.setting(name));
        (
            name,
            annotations[annotation]
                .as_str()
                .or_else(stored)
                .unwrap_or(configured)
                .to_owned(),
        )
    };
    let mut all = Vec::new();
    let (_, endpoint) = setting(
        "S3_ENDPOINT",
        "serving.kserve.io/s3-endpoint",
        &config.s3_endpoint,
    );
    if !endpoint.is_empty() {
        let endpoint = endpoint.trim();
        let (https, host, url) = match endpoint.split_once("://") {
            Some((scheme, host)) if scheme.eq_ignore_ascii_case("https") => {
                ("1".to_owned(), host, endpoint.to_owned())
            }
            Some((scheme, host)) if scheme.eq_ignore_ascii_case("http") => {
                ("0".to_owned(), host, endpoint.to_owned())
            }
            _ => {
                let (_, https) = setting(
                    "S3_USE_HTTPS",
                    "serving.kserve.io/s3-usehttps",
                    &config.s3_use_https,
                );
                let url = format!(
                    "{}://{endpoint}",
                    if https == "0" { "http" } else { "https" }
                );
                (https, endpoint, url)
            }
        };
        all.extend([
            ("S3_USE_HTTPS", https),
            ("S3_ENDPOINT", host.to_owned()),
            ("AWS_ENDPOINT_URL", url),
        ]);
    }
    all.extend([
        setting(
            "S3_VERIFY_SSL",
            "serving.kserve.io/s3-verifyssl",
            &config.s3_verify_ssl,
        ),
        setting(
            "awsAnonymousCredential",
            "serving.kserve.io/s3-useanoncredential",
            &config.s3_use_anonymous_credential,
        ),
        setting(
            "AWS_DEFAULT_REGION",
            "serving.kserve.io/s3-region",
            &config.s3_region,
        ),
        setting(
            "S3_USER_VIRTUAL_BUCKET",
            "serving.kserve.io/s3-usevirtualbucket",
            &config.s3_use_virtual_bucket,
        ),
        setting(
            "S3_USE_ACCELERATE",
            "serving.kserve.io/s3-useaccelerate",
            &config.s3_use_accelerate,
        ),
        setting(
            "AWS_CA_BUNDLE",
            "serving.kserve.io/s3-cabundle",
            &config.s3_ca_bundle,
        ),
        setting(
            "AWS_CA_BUNDLE_CONFIGMAP",
            "serving.kserve.io/s3-cabundle-configmap",
            &config.s3_ca_bundle_config_map,
        ),
    ]);
    all.iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| variable(name, value))
        .collect()
}
