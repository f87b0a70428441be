//! The environment variables of an S3 client. A setting comes from an annotation, else from the
//! Secret, else from the config. A value in the Secret's data is referred to, and not copied.

use crate::{
    config::S3,
    facts::secret::Secret,
    json::Json,
    object::{
        container::{from_secret, variable},
        view::Variable,
    },
};
use serde_json::Value;

const ENDPOINT_VARIABLE: &str = "S3_ENDPOINT";
const HTTPS_VARIABLE: &str = "S3_USE_HTTPS";

const ACCELERATE: &str = "serving.kserve.io/s3-useaccelerate";
const ANONYMOUS: &str = "serving.kserve.io/s3-useanoncredential";
const CA_BUNDLE: &str = "serving.kserve.io/s3-cabundle";
const CA_BUNDLE_MAP: &str = "serving.kserve.io/s3-cabundle-configmap";
const ENDPOINT: &str = "serving.kserve.io/s3-endpoint";
const REGION: &str = "serving.kserve.io/s3-region";
const USE_HTTPS: &str = "serving.kserve.io/s3-usehttps";
const VERIFY_SSL: &str = "serving.kserve.io/s3-verifyssl";
const VIRTUAL_BUCKET: &str = "serving.kserve.io/s3-usevirtualbucket";

/// Gives a container the S3 access keys and settings of a Secret. With several Secrets, the access
/// keys come from the first Secret, and each setting comes from the last Secret that gives it.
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
        match container.named_mut("env", Variable::of(&setting).name().text()) {
            Some(earlier) => *earlier = setting,
            None => container.list("env").push(setting),
        }
    }
}

/// Where the value of one variable comes from.
#[derive(Clone, Copy)]
enum Source<'a> {
    /// The value itself, from an annotation or the config.
    Plain(&'a str),
    /// The value is in this Secret, under a key with the variable's name.
    Key(&'a Secret),
}

impl<'a> Source<'a> {
    /// Returns the variable, unless it would be empty.
    fn variable(self, name: &str) -> Option<Value> {
        match self {
            Source::Plain(value) => (!value.is_empty()).then(|| variable(name, value)),
            Source::Key(secret) => secret
                .is_filled(name)
                .then(|| from_secret(name, &secret.name, name)),
        }
    }

    /// Returns the value. In a Secret, only the few keys whose values usher keeps can be read.
    fn text(self, name: &str) -> &'a str {
        match self {
            Source::Plain(value) => value,
            Source::Key(secret) => secret.setting(name).unwrap_or_default(),
        }
    }
}

pub fn settings<'a>(
    annotations: &'a Value,
    secret: Option<&'a Secret>,
    config: &'a S3,
) -> Vec<Value> {
    let source = |name: &str, annotation: &str, configured: &'a str| match (
        annotations[annotation].as_str(),
        secret,
    ) {
        (Some(annotated), _) => Source::Plain(annotated),
        (None, Some(secret)) if secret.has(name) => Source::Key(secret),
        (None, _) => Source::Plain(configured),
    };
    let mut all = address(
        source(ENDPOINT_VARIABLE, ENDPOINT, &config.s3_endpoint),
        source(HTTPS_VARIABLE, USE_HTTPS, &config.s3_use_https),
    );
    for (name, annotation, configured) in [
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
    ] {
        all.extend(source(name, annotation, configured).variable(name));
    }
    // These two values are copied: they become a mount path and the name of a volume's ConfigMap,
    // which Kubernetes cannot take from a Secret.
    for (name, annotation, configured) in [
        ("AWS_CA_BUNDLE", CA_BUNDLE, &config.s3_ca_bundle),
        (
            "AWS_CA_BUNDLE_CONFIGMAP",
            CA_BUNDLE_MAP,
            &config.s3_ca_bundle_config_map,
        ),
    ] {
        let place = source(name, annotation, configured).text(name);
        all.extend(Source::Plain(place).variable(name));
    }
    all
}

/// Returns the variables that say where the store is. A scheme in the endpoint overrules `https`.
fn address(endpoint: Source<'_>, https: Source<'_>) -> Vec<Value> {
    let written = endpoint.text(ENDPOINT_VARIABLE).trim();
    if written.is_empty() {
        return Vec::new();
    }
    let (https, host, missing_scheme) = match written.split_once("://") {
        Some((scheme, host)) if scheme.eq_ignore_ascii_case("https") => {
            (Source::Plain("1"), host, "")
        }
        Some((scheme, host)) if scheme.eq_ignore_ascii_case("http") => {
            (Source::Plain("0"), host, "")
        }
        _ if https.text(HTTPS_VARIABLE) == "0" => (https, written, "http://"),
        _ => (https, written, "https://"),
    };
    let (host, url) = match endpoint {
        // The kubelet expands a reference to an earlier variable. It cannot take a line break off
        // the end, and no client accepts an endpoint with one.
        Source::Key(_) if written == endpoint.text(ENDPOINT_VARIABLE) => {
            (endpoint, format!("{missing_scheme}$({ENDPOINT_VARIABLE})"))
        }
        _ => (Source::Plain(host), format!("{missing_scheme}{written}")),
    };
    let all = [
        (HTTPS_VARIABLE, https),
        (ENDPOINT_VARIABLE, host),
        ("AWS_ENDPOINT_URL", Source::Plain(&url)),
    ];
    Vec::from_iter(
        all.into_iter()
            .filter_map(|(name, source)| source.variable(name)),
    )
}
