//! Warnings that only rendering finds: output that runs, but is probably not what was meant.

use crate::object::Rule;

pub const FLAG_REPEATED: Rule = Rule::warning("flag-repeated", "The server gets a flag twice.", ());

pub const TEMPLATE_ESCAPED: Rule = Rule::warning(
    "template-escaped",
    "A value reaches the server with HTML entities in it.",
    (),
);

pub const IMAGE_REWRITTEN: Rule = Rule::warning(
    "image-rewritten",
    "The server would run another image than the one that was asked for.",
    (),
);

pub const ALL: [Rule; 3] = [FLAG_REPEATED, IMAGE_REWRITTEN, TEMPLATE_ESCAPED];
