//! Warnings that only rendering finds: output that runs, but is probably not what was meant.

use crate::object::Rule;

pub const FLAG_REPEATED: Rule = Rule::warning("flag-repeated", "The server gets a flag twice.", ());

pub const TEMPLATE_ESCAPED: Rule = Rule::warning(
    "template-escaped",
    "A value reaches the server with HTML entities in it.",
    (),
);

pub const ALL: [Rule; 2] = [FLAG_REPEATED, TEMPLATE_ESCAPED];
