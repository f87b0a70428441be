//! The rules that hold for an object of any kind.

use crate::object::Rule;

pub const TOO_LARGE: Rule = Rule::ratcheted(
    "too-large",
    "The object, or what would be made of it, is over one of usher's limits.",
    (),
);

pub const NOT_WATCHED: Rule = Rule::warning(
    "not-watched",
    "This install does not watch the object's namespace.",
    (),
);

pub const PROTECTION_IGNORED: Rule = Rule::ratcheted(
    "protection-ignored",
    "A label or an annotation asks for privacy or a guard that the route would not have. See \
     [Routing](routing.md#privacy-and-guards).",
    (),
);

pub const API_MISSING: Rule = Rule::warning(
    "api-missing",
    "The cluster does not serve a kind that the service needs.",
    (),
);
