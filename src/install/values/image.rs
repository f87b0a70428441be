//! usher's own image, and the stock images in a mirror.

use crate::{
    json::Json,
    object::{
        names::Image,
        view::{Node, Text, views},
    },
};
use serde_json::{Value, json};

const VERSION: &str = env!("CARGO_PKG_VERSION");

views! {
    pub ImageParts(Node) {
        digest: Text = "digest",
        repository: Text = "repository",
        /// The image's tag, as a string or a whole number.
        tag: Node = "tag",
    }
}

/// Returns the full image reference for the value `image`, which is a string or a map of parts.
pub fn reference(image: &Value, registry: &str) -> String {
    if let Some(whole) = image.filled() {
        return whole.to_owned();
    }
    let parts = ImageParts::of(image);
    let own = parts.repository().filled().map(str::to_owned);
    let repository = own.unwrap_or_else(|| mirrored("usher", registry));
    let tag = parts.tag().json();
    let tag = tag
        .as_i64()
        .map_or_else(|| tag.text().to_owned(), |number| number.to_string());
    match (tag.as_str(), parts.digest().text()) {
        ("", "") => format!("{repository}:{VERSION}"),
        ("", digest) => format!("{repository}@{digest}"),
        (tag, "") => format!("{repository}:{tag}"),
        (tag, digest) => format!("{repository}:{tag}@{digest}"),
    }
}

/// Splits `image` into repository, tag and digest, so that the parts in `other` can override them.
/// A tag and a digest belong together, so if `other` has either, `image` loses both.
pub fn parts_under(image: &Value, other: &Value) -> Value {
    let mut parts = image.as_str().map_or_else(|| image.clone(), split);
    let other = ImageParts::of(other);
    if other.tag().is_set() || other.digest().is_set() {
        parts.unset("tag");
        parts.unset("digest");
    }
    parts
}

fn split(reference: &str) -> Value {
    let (tagged, digest) = reference.split_once('@').unzip();
    let tagged = tagged.unwrap_or(reference);
    let tag = Image::of(tagged).tag;
    let repository = tag.and_then(|tag| tagged.strip_suffix(&format!(":{tag}")));
    json!({"repository": repository.unwrap_or(tagged), "tag": tag, "digest": digest})
}

/// Returns an image's reference with `registry` in place of its own, unless `registry` is empty.
pub fn mirrored(image: &str, registry: &str) -> String {
    if registry.is_empty() {
        return image.to_owned();
    }
    let own = image
        .split_once('/')
        .filter(|(host, _)| host.contains(['.', ':']));
    let path = own.map_or(image, |(_, path)| path);
    format!("{}/{path}", registry.trim_end_matches('/'))
}
