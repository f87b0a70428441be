//! The rules of usher's own annotations.

use super::{report::Report, request::Request};
use crate::object::{
    Rule, options,
    view::{Marks, Object},
};

pub const INVALID_OPTION: Rule = Rule::ratcheted(
    "invalid-option",
    "One of usher's own annotations has a value that cannot be used.",
    (),
);

/// In the object's own annotations, and in those of its `parts`.
pub fn invalid_option<'a>(
    request: &Request<'a>,
    parts: impl IntoIterator<Item = Marks<'a>>,
    out: &mut Report<'_>,
) {
    let own = Object::of(request.object).annotations();
    for (key, value) in [own].into_iter().chain(parts).flat_map(Marks::iter) {
        if let Some(message) = options::fault(key, value.text()) {
            out.add(value, message);
        }
    }
}
