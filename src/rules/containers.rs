//! The rules for a container, wherever it is written.

use super::report::Report;
use crate::object::{
    Rule,
    view::{Container, Resources},
};
use serde_json::{Value, json};
use std::hash::Hash;

pub const PYTHON_PATH: Rule = Rule::refusal(
    "python-path",
    "A container sets `PYTHONPATH`. Only a warning in a canary.",
    (),
);

pub const LIMIT_BELOW_REQUEST: Rule =
    Rule::ratcheted("limit-below-request", "A limit is below its request.", ());

/// Reports a container that sets `PYTHONPATH`, which lets whoever writes the spec run code in the
/// server's interpreter.
pub fn python_path(container: Container<'_>, out: &mut Report<'_>) {
    if let Some(variable) = container.env().named("PYTHONPATH") {
        out.add(
            variable,
            "PYTHONPATH may not be set; remove it, and put the modules on the image's own path",
        );
    }
}

/// Returns a container that `python_path` refuses.
pub fn refused_container() -> Value {
    json!({"name": "probe", "image": "probe", "env": [{"name": "PYTHONPATH"}]})
}

/// Reports each limit that is below its request. `holder` returns a key that identifies this
/// container within the object, even if an edit reorders the containers.
pub fn limit_below_request<H: Hash>(
    resources: Resources<'_>,
    holder: impl Fn() -> H,
    out: &mut Report<'_>,
) {
    for name in resources.starved() {
        let limit = resources.limits().get(name);
        let message = format!(
            "{} is below the request of {}; raise the limit or lower the request",
            limit.json(),
            resources.requests().get(name).json()
        );
        out.add_as((holder(), name), limit, message);
    }
}
