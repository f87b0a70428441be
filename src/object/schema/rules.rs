//! The rules under which the check of a shape reports invalid values, and unknown or missing
//! fields.

use crate::object::rule::Rule;

pub const INVALID_VALUE: Rule = Rule::refusal(
    "invalid-value",
    "A value has the wrong type, is out of range, or is not among the choices.",
    (),
);

pub const UNKNOWN_FIELD: Rule = Rule::refusal(
    "unknown-field",
    "A field is not in usher's schema. One that the cluster's CRD has let through only draws a warning.",
    (),
);

pub const MISSING_FIELD: Rule = Rule::refusal("missing-field", "A required field is missing.", ());

pub const ALL: [Rule; 3] = [INVALID_VALUE, UNKNOWN_FIELD, MISSING_FIELD];
