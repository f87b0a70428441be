//! Keys of `inferenceservice-config` that nothing reads. KServe passes over them in silence.

use super::table::CONFIG;
use crate::{
    json::Json,
    object::view::StringMap,
    text::{nearest, quoted},
};
use serde_json::Value;

const MOST: usize = 50;

/// A key that nothing reads.
pub struct Unknown<'a> {
    pub section: &'a str,
    /// The warning's text, which may quote the key but never a value.
    pub message: String,
}

fn known() -> impl Iterator<Item = &'static str> {
    CONFIG.iter().flat_map(|row| row.keys).copied()
}

/// Returns the known keys directly under `stem`, which is empty or a path that ends in a dot.
fn below(stem: &str) -> Vec<&'static str> {
    let rests = known().filter_map(|key| key.strip_prefix(stem));
    rests.filter_map(|rest| rest.split('.').next()).collect()
}

/// Returns the config's keys that nothing reads. Distributions add sections of their own, so an
/// unknown section counts only if it looks like a misspelling of a known one.
pub fn unknown<'a>(data: StringMap<'a>) -> Vec<Unknown<'a>> {
    let sections = below("");
    let mut all = Vec::new();
    for (section, text) in data.iter().take(MOST) {
        let mut messages = Vec::new();
        if sections.contains(&section) {
            let value = serde_json::from_str(text.text().trim_start_matches('\u{feff}'));
            within(
                &format!("{section}."),
                &value.unwrap_or_default(),
                &mut messages,
            );
        } else if let Some(meant) = nearest(section, sections.iter().copied()) {
            messages.push(format!("is read by nothing; did you mean {meant}?"));
        }
        all.extend(
            messages
                .into_iter()
                .map(|message| Unknown { section, message }),
        );
    }
    all
}

fn within(stem: &str, value: &Value, messages: &mut Vec<String>) {
    let names = below(stem);
    if names.is_empty() {
        return;
    }
    for (key, inner) in value.entries().take(MOST) {
        // Go reads a key in any letter case.
        match names.iter().find(|name| name.eq_ignore_ascii_case(key)) {
            Some(name) => within(&format!("{stem}{name}."), inner, messages),
            None => {
                let way_out = nearest(key, names.iter().copied())
                    .map_or("remove it".to_owned(), |meant| {
                        format!("did you mean {meant}?")
                    });
                messages.push(format!(
                    "the key {} is read by nothing; {way_out}",
                    quoted(key)
                ));
            }
        }
    }
}
