//! Storage URIs, and the folders that models appear in.

/// The URI schemes that KServe's own initializer, a volume or a sidecar can load.
pub const BUILT_IN_SCHEMES: &[&str] = &[
    "gs",
    "s3",
    "pvc",
    "file",
    "https",
    "http",
    "hdfs",
    "webhdfs",
    "oci",
    "oci+native",
    "hf",
];

/// The backends of a `storage` spec.
pub const SPEC_BACKENDS: &[&str] = &["s3", "hdfs", "webhdfs"];

/// The placeholder for the scheme and bucket of a `storage.path`, until the storage secret has been
/// read.
pub const SCHEME_PLACEHOLDER: &str = "<scheme-placeholder>://";

pub fn scheme(uri: &str) -> Option<&str> {
    uri.split_once("://").map(|(scheme, _)| scheme)
}

/// Returns the deepest folder that holds every path. A single path is returned as it is.
pub fn common_parent(paths: &[&str]) -> String {
    let [first, rest @ ..] = paths else {
        return String::new();
    };
    if rest.is_empty() {
        return (*first).to_owned();
    }
    let mut shared: Vec<&str> = first.trim_matches('/').split('/').collect();
    for path in rest {
        let same = shared
            .iter()
            .zip(path.trim_matches('/').split('/'))
            .take_while(|(a, b)| *a == b)
            .count();
        shared.truncate(same);
    }
    format!("/{}", shared.join("/"))
}

pub fn parent_folder(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some((parent, _)) if !parent.is_empty() => parent,
        _ => "/",
    }
}

/// Whether the id can name a model's key at a key broker: `kbs:///` followed by three segments.
pub(crate) fn is_key_id(id: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    let is_part = |part: &str| !part.is_empty() && part.bytes().all(is_allowed);
    id.strip_prefix("kbs:///")
        .is_some_and(|rest| rest.split('/').count() == 3 && rest.split('/').all(is_part))
}
