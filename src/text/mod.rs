//! Helpers for showing users' text in messages: quoting, redaction, escaping and hints for typos.

mod quote;

pub use quote::{Uri, quoted, redact_uris};

use serde_json::Value;

/// Returns the known word that `word` is probably a typo of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > 100 {
        return None;
    }
    let word = word.to_lowercase();
    let length = word.chars().count();
    let plausible = known
        .into_iter()
        .filter(|known| known.chars().count().abs_diff(length) <= 3);
    let distances = plausible.map(|known| {
        (
            strsim::damerau_levenshtein(&word, &known.to_lowercase()),
            known,
        )
    });
    distances
        .filter(|(distance, known)| *distance <= (known.len() / 4).clamp(1, 3))
        .min()
        .map(|(_, known)| known)
}

/// Replaces control characters other than newline and tab, so that the text cannot move the cursor
/// or change the colours of a terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| {
            if c.is_control() && c != '\n' && c != '\t' {
                '\u{fffd}'
            } else {
                c
            }
        })
        .collect()
}

/// Returns the value as indented JSON. The control characters that JSON may leave bare are escaped
/// too, for the sake of terminals.
pub(crate) fn printable_json(value: &Value) -> String {
    let mut text = String::new();
    for c in format!("{value:#}\n").chars() {
        match c {
            '\u{7f}'..='\u{9f}' => text += &format!("\\u{:04x}", c as u32),
            _ => text.push(c),
        }
    }
    text
}
