//! Kubernetes' rules for names, and the names that KServe derives.

/// The longest DNS label, Service name or label value.
pub const LABEL_LIMIT: usize = 63;
/// The API server's limit on the keys and values of all of one object's annotations together.
pub const MOST_ANNOTATION_BYTES: usize = 256 << 10;

/// Returns the first bytes of a digest, in lower-case hex.
pub(crate) fn short_hash(digest: &[u8], bytes: usize) -> String {
    digest
        .iter()
        .take(bytes)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn has_label_shape(text: impl AsRef<[u8]>) -> bool {
    let bytes = text.as_ref();
    !matches!(bytes, [] | [b'-', ..] | [.., b'-'])
        && bytes
            .iter()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// Whether the text is spelled as an RFC 1035 label, as Service names must be. Length is not
/// checked.
pub fn is_service_name(text: &str) -> bool {
    has_label_shape(text) && text.starts_with(|first: char| first.is_ascii_lowercase())
}

pub fn is_dns_label(text: &str) -> bool {
    text.len() <= LABEL_LIMIT && has_label_shape(text)
}

/// Whether the text is an RFC 1123 subdomain, as the names of most objects must be.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253
        && text
            .as_bytes()
            .split(|byte| *byte == b'.')
            .all(has_label_shape)
}

pub fn is_host(text: &str) -> bool {
    let text = text.strip_suffix('.').unwrap_or(text);
    text.len() <= 253 && text.contains('.') && text.split('.').all(is_dns_label)
}

/// Returns the value of the `app` label that selects a workload's pods.
pub fn app(workload: &str) -> String {
    ["isvc.", workload].concat()
}

pub(crate) fn workload_of_app(label: &str) -> Option<&str> {
    label.strip_prefix("isvc.")
}

pub fn worker(predictor: &str) -> String {
    format!("{predictor}-worker")
}

/// Returns the name of the headless Service for one generation of a multi-node predictor. `part` is
/// `head` or `workers`.
pub fn node_service(predictor: &str, part: &str, generation: i64) -> String {
    format!(
        "{}-{part}-{generation}",
        predictor.strip_suffix("-predictor").unwrap_or(predictor)
    )
}

/// Returns the name of the ConfigMap that lists a multi-model service's models.
pub fn model_config(service: &str) -> String {
    format!("modelconfig-{service}-0")
}

/// Returns the URL path at which a model answers, or `""` for a protocol that has none.
pub fn predict_path(model: &str, protocol: &str) -> String {
    match protocol {
        "v1" => format!("/v1/models/{model}:predict"),
        "v2" => format!("/v2/models/{model}/infer"),
        _ => String::new(),
    }
}

/// Whether the text is a valid label value. The empty string is one.
pub fn is_label_value(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_spelt_well = bytes
        .iter()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
        && bytes.first().is_some_and(u8::is_ascii_alphanumeric)
        && bytes.last().is_some_and(u8::is_ascii_alphanumeric);
    text.is_empty() || (text.len() <= LABEL_LIMIT && is_spelt_well)
}

/// Whether some labels meet one term of a selector: `key`, `!key` or `key=value`.
pub(crate) fn selects(term: &str, labels: &serde_json::Value) -> bool {
    match (term.strip_prefix('!'), term.split_once('=')) {
        (Some(key), _) => labels[key].is_null(),
        (None, Some((key, value))) => labels[key] == value,
        (None, None) => !labels[term].is_null(),
    }
}

/// Whether the text is a qualified name, as label keys and resource names must be.
pub fn is_qualified(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').unwrap_or(("a", text));
    is_subdomain(prefix) && !name.is_empty() && is_label_value(name)
}

/// Whether the text is an RFC 6335 service name, as the names of a container's ports must be.
pub fn is_port_name(text: &str) -> bool {
    text.len() <= 15
        && has_label_shape(text)
        && !text.contains("--")
        && text.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// An image reference, `[registry/]repository[:tag][@digest]`, split into its parts.
pub struct Image<'a> {
    registry: Option<&'a str>,
    pub repository: &'a str,
    pub tag: Option<&'a str>,
    digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn of(text: &'a str) -> Image<'a> {
        let (tagged, digest) = text.split_once('@').unzip();
        let tagged = tagged.unwrap_or(text);
        let (name, tag) = tagged
            .rsplit_once(':')
            .filter(|(_, tag)| !tag.contains('/'))
            .unzip();
        let name = name.unwrap_or(tagged);
        let (registry, repository) = name
            .split_once('/')
            .filter(|(first, _)| first.contains(['.', ':']))
            .unzip();
        Image {
            registry,
            repository: repository.unwrap_or(name),
            tag,
            digest,
        }
    }

    /// Returns the major and the minor version in the image's tag.
    pub(crate) fn version(&self) -> Option<(u32, u32)> {
        let mut parts = self.tag?.trim_start_matches('v').split(['.', '-']);
        let mut number = || parts.next()?.parse().ok();
        number().zip(number())
    }

    pub fn is_valid(&self) -> bool {
        let consists = |text: &str, marks: &[u8]| {
            !text.is_empty()
                && text
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
        };
        let is_digest = |digest: &str| {
            let (_, hash) = digest.split_once(':').unwrap_or_default();
            hash.len() >= 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        consists(self.repository, b"._-/")
            && !self
                .repository
                .bytes()
                .any(|byte| byte.is_ascii_uppercase())
            && self.registry.is_none_or(|host| consists(host, b".:-_[]"))
            && self
                .tag
                .is_none_or(|tag| tag.len() <= 128 && consists(tag, b"._-"))
            && self.digest.is_none_or(is_digest)
    }
}
