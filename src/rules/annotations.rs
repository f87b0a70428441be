//! The rule for annotations that look like misspellings of KServe's annotations.

use super::{report::Report, request::Request};
use crate::{
    object::{
        Rule, keys,
        view::{Object, StringMap},
    },
    text::nearest,
};

pub const MISSPELT_ANNOTATION: Rule = Rule::warning(
    "misspelt-annotation",
    "An annotation is a near miss of one under `serving.kserve.io/`.",
    (),
);

const PREFIX: &str = "serving.kserve.io";
/// The most annotations that are compared in one whole object, since each comparison is slow.
const MOST_COMPARED: usize = 500;

/// Reports each annotation that looks like a misspelling of one of KServe's. It checks the object's
/// annotations and `parts`, which are the annotations of its parts, such as components.
pub fn misspelt_annotation<'a>(
    request: &Request<'a>,
    parts: impl IntoIterator<Item = StringMap<'a>>,
    out: &mut Report<'_>,
) {
    let credentials = request.config.credentials.get();
    let configured = credentials.map_or("", |config| &config.storage_secret_name_annotation);
    let own = Object::of(request.object).annotations();
    let all = [own].into_iter().chain(parts).flat_map(StringMap::iter);
    let unknown = all.filter(|(key, _)| {
        !keys::PUBLIC.contains(key) && ![configured, keys::OLDER_SECRET_NAME].contains(key)
    });
    for (key, annotation) in unknown.take(MOST_COMPARED) {
        if let Some(meant) = meant(key) {
            out.add(
                annotation,
                format!("has no effect; did you mean {PREFIX}/{meant}?"),
            );
        }
    }
}

pub fn meant(key: &str) -> Option<&'static str> {
    let (prefix, name) = key.split_once('/')?;
    let is_near = prefix.starts_with("serving.kubeflow.")
        || prefix == "kserve.io"
        || (prefix.len() < 24 && strsim::damerau_levenshtein(prefix, PREFIX) <= 3);
    let known = keys::PUBLIC.iter().map(|known| &known[PREFIX.len() + 1..]);
    is_near.then(|| nearest(name, known)).flatten()
}
