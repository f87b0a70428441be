//! The object or collection that an API call addresses, and its URL path.

use crate::{json::Json, object::Kind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde_json::Value;
use std::fmt::Write;

/// The object that a call is about, or with an empty name the collection. An empty namespace means
/// all namespaces.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub kind: Kind,
    pub namespace: &'a str,
    pub name: &'a str,
}

impl<'a> Target<'a> {
    pub fn new(kind: Kind, namespace: &'a str, name: &'a str) -> Target<'a> {
        Target {
            kind,
            namespace,
            name,
        }
    }

    pub fn of(kind: Kind, object: &'a Value) -> Target<'a> {
        Target::new(kind, object.namespace(), object.name())
    }

    /// Returns the URL path of the object or collection on the API server.
    pub fn path(&self) -> String {
        let mut path = format!(
            "/{}/{}",
            if self.kind.group().is_empty() {
                "api"
            } else {
                "apis"
            },
            self.kind.api_version()
        );
        if self.kind.is_namespaced() && !self.namespace.is_empty() {
            let _ = write!(path, "/namespaces/{}", escaped(self.namespace));
        }
        let _ = write!(path, "/{}", self.kind.plural());
        if !self.name.is_empty() {
            let _ = write!(path, "/{}", escaped(self.name));
        }
        path
    }
}

/// Percent-encodes text for one segment of a path, or one value of a query.
pub fn escaped(text: &str) -> PercentEncode<'_> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, ESCAPED)
}
