//! Kubernetes' rules for names, and the names that KServe derives.

/// The longest DNS label, Service name or label value.
pub const LABEL_LIMIT: usize = 63;

/// The first bytes of a digest, in lower-case hex.
pub(crate) fn short_hash(digest: &[u8], bytes: usize) -> String {
    digest
        .iter()
        .take(bytes)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn has_label_shape(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
        && !text.starts_with('-')
        && !text.ends_with('-')
}

/// RFC 1035 spelling, as Service names need. Length is not checked.
pub fn is_service_name(text: &str) -> bool {
    has_label_shape(text) && text.starts_with(|first: char| first.is_ascii_lowercase())
}

pub fn is_dns_label(text: &str) -> bool {
    text.len() <= LABEL_LIMIT && has_label_shape(text)
}

/// RFC 1123 subdomain: the name of most objects.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(has_label_shape)
}

pub fn is_host(text: &str) -> bool {
    let text = text.strip_suffix('.').unwrap_or(text);
    text.len() <= 253 && text.contains('.') && text.split('.').all(is_dns_label)
}

/// The value of the `app` label that selects a workload's pods.
pub fn app(workload: &str) -> String {
    format!("isvc.{workload}")
}

pub(crate) fn workload_of_app(label: &str) -> Option<&str> {
    label.strip_prefix("isvc.")
}

pub fn worker(predictor: &str) -> String {
    format!("{predictor}-worker")
}

/// The headless Service of one generation of a multi-node predictor. `part` is `head` or `workers`.
pub fn node_service(predictor: &str, part: &str, generation: i64) -> String {
    format!(
        "{}-{part}-{generation}",
        predictor.strip_suffix("-predictor").unwrap_or(predictor)
    )
}

/// The ConfigMap that lists a multi-model service's models.
pub fn model_config(service: &str) -> String {
    format!("modelconfig-{service}-0")
}

/// The path at which a model answers, for the protocols that have one.
pub fn predict_path(model: &str, protocol: &str) -> String {
    match protocol {
        "v1" => format!("/v1/models/{model}:predict"),
        "v2" => format!("/v2/models/{model}/infer"),
        _ => String::new(),
    }
}
