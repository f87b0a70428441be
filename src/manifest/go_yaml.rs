//! Writes YAML byte for byte as Go's library does, for text that ends up in a pod template.

use super::scalar;
use crate::json::Json;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

/// The column after which a line is folded, at the first lone space.
const WIDTH: usize = 80;

pub(crate) fn write(value: &Value) -> String {
    let mut page = Page::default();
    page.value(value, 0);
    page.start_line(0);
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
    column: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    Single,
    Double,
    Block,
}

fn is_nested(value: &Value) -> bool {
    value.entries().next().is_some() || !value.items().is_empty()
}

impl Page {
    fn put(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }

    fn end_line(&mut self) {
        self.text.push('\n');
        self.column = 0;
    }

    fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.end_line();
        }
        self.put(&" ".repeat(indent));
    }

    /// Writes a value at the current position. Its further lines start at `indent`.
    fn value(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Object(_) if is_nested(value) => self.map(value, indent),
            Value::Array(items) if is_nested(value) => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.start_line(indent);
                    }
                    self.put("- ");
                    self.value(item, indent + 2);
                }
            }
            Value::String(text) => match style(text) {
                Style::Block => self.block(text, indent),
                style => self.flowing(text, style, Some(indent)),
            },
            Value::Number(number) if number.is_f64() => {
                self.put(&fraction(number.as_f64().unwrap_or_default()))
            }
            _ => self.put(&value.to_string()),
        }
    }

    fn map(&mut self, map: &Value, indent: usize) {
        let mut entries = Vec::from_iter(map.entries());
        entries.sort_by_cached_key(|(key, _)| sort_key(key));
        for (index, (key, field)) in entries.into_iter().enumerate() {
            if index > 0 {
                self.start_line(indent);
            }
            match style(key) {
                Style::Block => self.flowing(key, Style::Double, None),
                style => self.flowing(key, style, None),
            }
            self.put(":");
            let below = if field.is_array() { indent } else { indent + 2 };
            if is_nested(field) {
                self.start_line(below)
            } else {
                self.put(" ")
            }
            self.value(field, below);
        }
    }

    fn block(&mut self, text: &str, indent: usize) {
        self.put(if text.starts_with([' ', '\n']) {
            "|2"
        } else {
            "|"
        });
        match text.strip_suffix('\n') {
            None => self.put("-"),
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => self.put("+"),
            Some(_) => {}
        }
        for line in text.split('\n') {
            self.end_line();
            if !line.is_empty() {
                self.start_line(indent);
                self.put(line);
            }
        }
    }

    /// Writes a string in plain or quoted style. Long lines are folded only if `indent` is given.
    fn flowing(&mut self, text: &str, style: Style, indent: Option<usize>) {
        let quote = match style {
            Style::Single => "'",
            Style::Double => "\"",
            Style::Plain | Style::Block => "",
        };
        self.put(quote);
        for (at, c) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            let is_inner = !before.is_empty() && !before.ends_with(' ') && !after.is_empty();
            let is_lone = !after.starts_with(' ');
            let folds = c == ' ' && is_inner && (is_lone || style == Style::Double);
            match (indent, style) {
                (Some(indent), _) if folds && self.column > WIDTH => {
                    self.start_line(indent);
                    self.put(if is_lone { "" } else { "\\" });
                }
                (_, Style::Single) if c == '\'' => self.put("''"),
                (_, Style::Double) => self.put(&escaped(c)),
                _ => self.put(c.encode_utf8(&mut [0; 4])),
            }
        }
        self.put(quote);
    }
}

fn is_printable(c: char) -> bool {
    let is_wide = ('\u{a0}'..='\u{fffd}').contains(&c);
    (' '..='~').contains(&c) || (is_wide && !['\u{2028}', '\u{2029}', '\u{feff}'].contains(&c))
}

fn escaped(c: char) -> String {
    let named = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars();
    match named.zip("0abtnvfre\"\\NLP".chars()).find(|it| it.0 == c) {
        Some((_, letter)) => format!("\\{letter}"),
        None if is_printable(c) => c.into(),
        None if c <= '\u{ff}' => format!("\\x{:02X}", c as u32),
        None if c <= '\u{ffff}' => format!("\\u{:04X}", c as u32),
        None => format!("\\U{:08X}", c as u32),
    }
}

/// Whether YAML 1.1 would read the unquoted text as something other than a string.
fn is_ambiguous(text: &str) -> bool {
    static OTHERS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let base_sixty = r"[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?";
        let time = r"[0-9]{1,2}:[0-9]{1,2}:[0-9]{1,2}(\.[0-9]+)?";
        let zone = r"(Z|[-+][0-9]{2}:[0-9]{2})";
        let date = format!(r"[0-9]{{4}}-[0-9]{{1,2}}-[0-9]{{1,2}}([Tt]{time}{zone}| {time})?");
        let special = r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)";
        Regex::new(&format!("^({base_sixty}|{date}|{special})$")).ok()
    });
    let may_be_other = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    !scalar::resolve(text).is_string()
        || (may_be_other && OTHERS.as_ref().is_some_and(|it| it.is_match(text)))
}

fn style(text: &str) -> Style {
    if !text.chars().all(|c| c == '\n' || is_printable(c)) {
        return Style::Double;
    }
    if text.contains('\n') {
        let has_trailing_space = text.ends_with(' ') || text.contains(" \n");
        return if has_trailing_space {
            Style::Double
        } else {
            Style::Block
        };
    }
    let looks_like_syntax = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["---", "...", "? ", "- "]
            .iter()
            .any(|it| text.starts_with(it))
        || ["?", "-"].contains(&text)
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #");
    if is_ambiguous(text) {
        Style::Double
    } else if looks_like_syntax {
        Style::Single
    } else {
        Style::Plain
    }
}

/// Formats a float as Go's `%g` does, after a trip through JSON that turns a whole float into an
/// integer.
fn fraction(number: f64) -> String {
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if (-4..6).contains(&exponent) || (number.fract() == 0.0 && exponent < 18) {
        return number.to_string();
    }
    format!("{digits}e{exponent:+03}")
}

/// A part of a map's key, for sorting. Punctuation and other symbols sort first, then runs of
/// digits by their value, and then letters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Mark(char),
    Number { value: u64, digits: usize },
    Letter(char),
}

fn sort_key(key: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for c in key.chars() {
        match (c.to_digit(10).map(u64::from), pieces.last_mut()) {
            (Some(digit), Some(Piece::Number { value, digits })) => {
                *value = value.saturating_mul(10).saturating_add(digit);
                *digits += 1;
            }
            (Some(value), _) => pieces.push(Piece::Number { value, digits: 1 }),
            (None, _) if c.is_alphabetic() => pieces.push(Piece::Letter(c)),
            (None, _) => pieces.push(Piece::Mark(c)),
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::parse;
    use proptest::{
        collection::{btree_map, vec},
        prelude::*,
    };
    use serde_json::json;

    #[test]
    fn keys_are_sorted_and_only_what_is_ambiguous_is_quoted() {
        let value =
            json!({"b10": "yes", "b9": [{"port": "80", "of": "a: b"}], "a": {}, "c": "1:20"});
        let wanted = "a: {}\nb9:\n- of: 'a: b'\n  port: \"80\"\nb10: \"yes\"\nc: \"1:20\"\n";
        assert_eq!(write(&value), wanted);
    }

    fn tree() -> impl Strategy<Value = Value> {
        let text = "([a-c]{1,9}| |  |\n|: |#|'|\"|-|\t|é|no|1|\\.){0,40}";
        let leaf = prop_oneof![
            text.prop_map(Value::from),
            any::<i32>().prop_map(Value::from),
            any::<bool>().prop_map(Value::from),
        ];
        leaf.prop_recursive(3, 12, 3, |inner| {
            prop_oneof![
                vec(inner.clone(), 0..3).prop_map(Value::from),
                btree_map("[a-c0-9 :]{1,4}", inner, 0..3).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_written_reads_back(field in tree()) {
            let value = json!({"field": field});
            let read = parse(&write(&value)).remove(0).unwrap();
            prop_assert_eq!(read.object, value);
        }
    }
}
