//! Reads YAML 1.1 scalars as kubectl does, and writes YAML that kubectl reads back unchanged.

use crate::json::Json;
use serde_json::Value;

/// Returns the value of a scalar that is not in quotes.
pub fn resolve(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ => text
            .starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
            .then(|| number(text))
            .flatten()
            .unwrap_or_else(|| text.into()),
    }
}

fn number(text: &str) -> Option<Value> {
    let plain = text.replace('_', "");
    let unsigned = plain.strip_prefix(['+', '-']).unwrap_or(&plain);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if let Ok(whole) = i64::from_str_radix(digits, radix)
        && !digits.starts_with(['+', '-'])
    {
        return Some(
            if plain.starts_with('-') {
                -whole
            } else {
                whole
            }
            .into(),
        );
    }
    let is_decimal = unsigned
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b".eE+-".contains(&byte));
    let fraction = plain
        .parse::<f64>()
        .ok()
        .filter(|fraction| is_decimal && fraction.is_finite())?;
    Some(with_whole_numbers(fraction.into()))
}

/// Turns each whole float in the value into an integer, as kubectl turns 2.0 into 2.
pub fn with_whole_numbers(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(with_whole_numbers).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, field)| (key, with_whole_numbers(field)))
            .collect(),
        _ => value
            .as_f64()
            .filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            .map_or(value, |whole| (whole as i64).into()),
    }
}

fn string(text: &str) -> String {
    let harmless = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        || text.starts_with("--") && !text.starts_with("---");
    if harmless
        && !text.ends_with(':')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./:=@".contains(c))
        && resolve(text).is_string()
    {
        return text.to_owned();
    }
    // JSON's escapes are YAML's too. These characters are line breaks or forbidden in YAML 1.1, and
    // JSON leaves them bare.
    let is_special = |c: char| {
        ('\u{7f}'..='\u{a0}').contains(&c)
            || ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'].contains(&c)
    };
    Value::from(text)
        .to_string()
        .chars()
        .map(|c| {
            if is_special(c) {
                format!("\\u{:04x}", c as u32)
            } else {
                c.into()
            }
        })
        .collect()
}

/// Whether text of several lines can be shown as it is, in a `|` block.
fn fits_block(text: &str) -> bool {
    text.trim_end().contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && text.lines().all(|line| !line.ends_with(' '))
        && text.chars().all(|c| c == '\n' || (' '..='~').contains(&c))
}

/// Writes a value at the current position, and ends the line. If the value takes several lines,
/// those after the first are indented by `indent` spaces.
pub fn write(value: &Value, indent: usize, out: &mut String) {
    let margin = " ".repeat(indent);
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let mut entries: Vec<_> = value.entries().collect();
            entries.sort_by_key(|(key, _)| {
                ["apiVersion", "kind", "name", "metadata"]
                    .iter()
                    .position(|first| first == key)
                    .unwrap_or(4)
            });
            for (index, (key, field)) in entries.into_iter().enumerate() {
                out.extend([if index == 0 { "" } else { &margin }, &string(key), ":"]);
                let below = if field.is_array() { indent } else { indent + 2 };
                if field.entries().next().is_some() || !field.items().is_empty() {
                    out.extend(["\n", &" ".repeat(below)])
                } else {
                    out.push(' ')
                }
                write(field, below, out);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                out.extend([if index == 0 { "" } else { &margin }, "- "]);
                write(item, indent + 2, out);
            }
        }
        Value::String(text) if indent > 0 && fits_block(text) => {
            out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
            text.lines().for_each(|line| {
                out.extend([if line.is_empty() { "" } else { &margin }, line, "\n"])
            });
        }
        Value::String(text) => out.extend([&string(text), "\n"]),
        _ => out.extend([&value.to_string(), "\n"]),
    }
}
