//! Manifests as people save them, read as kubectl reads them.

mod allowance;
mod document;
pub(crate) mod go_yaml;
mod places;
mod scalar;
mod trail;
mod yaml;

pub use document::{Document, Unreadable};

pub(crate) use allowance::Allowance;
pub use places::Places;

use crate::{
    json::{Json, size::Size},
    object::FieldPath,
};
use serde::de::IgnoredAny;
use serde_json::Value;
use std::ops::Range;

pub const LARGEST_FILE: usize = 64 << 20;
/// The most bytes in one document. This is above the 3 MiB that the API server takes for one
/// object, and enough for a long `List`.
const LARGEST_DOCUMENT: usize = 32 << 20;

/// Decodes a file from UTF-8 or UTF-16. The text has no byte order mark, and `\n` for every line
/// break.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks();
        let text =
            char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
        match text {
            Ok(text) if rest.is_empty() => Ok(text),
            _ => Err("the file is not valid UTF-16; save it as UTF-8".to_owned()),
        }
    };
    let text = match bytes {
        _ if bytes.len() > LARGEST_FILE => {
            return Err("the file is larger than 64 MiB; split it".into());
        }
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes)?,
        [1..=255, 0, ..] => wide(bytes, u16::from_le_bytes)?,
        [0, 1..=255, ..] => wide(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let line = bytes
                .iter()
                .take(error.utf8_error().valid_up_to())
                .filter(|byte| **byte == b'\n')
                .count()
                + 1;
            format!("line {line} is not valid UTF-8; save the file as UTF-8")
        })?,
    };
    // Files that were concatenated have a byte order mark in the middle too.
    let text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace("\n\u{feff}", "\n");
    Ok(text.trim_end_matches('\u{1a}').to_owned())
}

/// Returns the byte ranges between `---` lines. kubectl also splits before it parses, so a fault in
/// one document hides no other.
fn split(text: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut at = 0;
    // A directive belongs to the document that the next `---` starts.
    let mut after_directive = false;
    for line in text.split_inclusive('\n') {
        let is_marker = |marker| {
            line.strip_prefix(marker)
                .is_some_and(|rest: &str| rest.chars().next().is_none_or(char::is_whitespace))
        };
        if (line.starts_with("%YAML") || line.starts_with("%TAG")) && !after_directive {
            parts.push(start..at);
            start = at;
            after_directive = true;
        } else if (is_marker("---") && !std::mem::take(&mut after_directive)) || is_marker("...") {
            parts.push(start..at);
            start = at + 3;
        }
        at += line.len();
    }
    parts.push(start..text.len());
    parts
}

/// Returns the offset after any leading comments and blank lines, if the rest of the text is JSON.
fn json_start(text: &str) -> Option<usize> {
    let is_preamble = |line: &&str| {
        line.trim_start()
            .chars()
            .next()
            .is_none_or(|first| first == '#')
    };
    let skipped: usize = text
        .split_inclusive('\n')
        .take_while(is_preamble)
        .map(str::len)
        .sum();
    let json = &text[skipped..];
    let is_json = json.trim_start().starts_with(['{', '['])
        && serde_json::Deserializer::from_str(json)
            .into_iter::<IgnoredAny>()
            .all(|value| value.is_ok());
    is_json.then_some(skipped)
}

/// Parses a run of JSON values, as `jq` prints them, from the offset `skipped`. Each value comes
/// with its byte range.
fn json_stream(text: &str, skipped: usize) -> Result<Vec<(Value, Range<usize>)>, Unreadable> {
    let mut stream = serde_json::Deserializer::from_str(&text[skipped..]).into_iter::<Value>();
    let mut values = Vec::new();
    while let (start, Some(value)) = (skipped + stream.byte_offset(), stream.next()) {
        let value = value.map_err(|error| Unreadable {
            at: start,
            message: format!("this JSON cannot be read: {error}"),
        })?;
        values.push((
            scalar::with_whole_numbers(value),
            start..skipped + stream.byte_offset(),
        ));
    }
    Ok(values)
}

pub fn parse(text: &str) -> Vec<Result<Document, Unreadable>> {
    parse_within(text, &mut Allowance::default())
}

/// Parses one of several files that share an allowance, and returns its documents.
pub(crate) fn parse_within(
    text: &str,
    allowance: &mut Allowance,
) -> Vec<Result<Document, Unreadable>> {
    allowance.begin_file(text);
    let mut documents = Vec::new();
    for range in split(text) {
        let part = &text[range.clone()];
        let first = documents.len();
        let mut repeated = Vec::new();
        let values = if part.len() > LARGEST_DOCUMENT {
            Err(Unreadable {
                at: 0,
                message: "this document is larger than 32 MiB; split it".into(),
            })
        } else if let Some(start) = json_start(part) {
            let held = allowance.hold(Size::of_json(&part.as_bytes()[start..]));
            held.map_err(|message| Unreadable { at: start, message })
                .and_then(|()| json_stream(part, start))
        } else {
            yaml::read(part, allowance).map(|(value, keys)| {
                repeated = keys;
                vec![(value, 0..part.len())]
            })
        };
        match values {
            Err(fault) => {
                documents.push(Err(Unreadable {
                    at: range.start + fault.at,
                    ..fault
                }));
                if allowance.is_spent() {
                    break;
                }
            }
            Ok(values) => {
                for (value, within) in values {
                    let within = range.start + within.start..range.start + within.end;
                    unpack(value, within, FieldPath::default(), &mut documents);
                }
            }
        }
        if let Some(Ok(document)) = documents.get_mut(first) {
            document.repeated = repeated
                .iter()
                .map(|key| range.start + key.start..range.start + key.end)
                .collect();
        }
    }
    documents
}

fn unpack(
    mut object: Value,
    range: Range<usize>,
    prefix: FieldPath,
    out: &mut Vec<Result<Document, Unreadable>>,
) {
    let (items, at) = match &mut object {
        Value::Null => return,
        Value::Array(items) if items.iter().any(|item| item["kind"].is_set()) => {
            (std::mem::take(items), prefix)
        }
        list if list["kind"].text().ends_with("List") && list.get("items").is_some() => {
            if list["items"].is_set() && !list["items"].is_array() {
                let message = "the items of this List are no list; start each with a dash".into();
                return out.push(Err(Unreadable {
                    at: range.start,
                    message,
                }));
            }
            (std::mem::take(list.list("items")), prefix.field("items"))
        }
        _ => {
            return out.push(Ok(Document {
                object,
                range,
                prefix,
                repeated: Vec::new(),
            }));
        }
    };
    for (index, mut item) in items.into_iter().enumerate() {
        // A typed list, as the API server returns it, says once what its items are.
        if let Some(kind) = object["kind"]
            .text()
            .strip_suffix("List")
            .filter(|kind| !kind.is_empty() && item.is_object())
        {
            item.set_default("kind", kind);
            item.set_default("apiVersion", object["apiVersion"].clone());
        }
        unpack(item, range.clone(), at.index(index), out);
    }
}

/// Returns the objects as YAML that kubectl reads back unchanged.
pub fn to_yaml<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    let mut text = String::new();
    for object in objects {
        text.push_str("---\n");
        scalar::write(object, 0, &mut text);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn objects(text: &str) -> Vec<Value> {
        parse(text)
            .into_iter()
            .map(|document| document.unwrap().object)
            .collect()
    }

    fn fault(text: &str) -> String {
        parse(text)
            .into_iter()
            .find_map(Result::err)
            .unwrap()
            .message
    }

    #[test]
    fn reads_scalars_as_kubectl_does() {
        let read = objects(
            "a: [yes, yEs, off, ~, 0644, 0x1f, 1_000, 1e3, .5, 2.0, 1.2.3, '1', !!str 2, \
             2026-01-01, 1:30, 08]\n1: y",
        );
        let expected = json!([
            true,
            "yEs",
            false,
            null,
            420,
            31,
            1000,
            1000,
            0.5,
            2,
            "1.2.3",
            "1",
            "2",
            "2026-01-01",
            "1:30",
            8
        ]);
        assert_eq!(read, [json!({"a": expected, "1": true})]);
    }

    #[test]
    fn a_whole_number_in_json_may_have_a_point() {
        assert_eq!(objects(r#"{"a": [2.0, 2.5]}"#), [json!({"a": [2, 2.5]})]);
    }

    #[test]
    fn follows_anchors_and_merge_keys() {
        let read = objects("base: &base {a: 1, b: 1}\nuse:\n  <<: *base\n  b: 2\n  b: 3");
        assert_eq!(read[0]["use"], json!({"a": 1, "b": 3}));
    }

    #[test]
    fn unpacks_lists_and_skips_empty_documents() {
        let text = "# note\n---\n---\nkind: List\nitems:\n- kind: A\n--- # next\n{\"kind\": \
                    \"B\"}\n{\"kind\": \"C\"}\n...\n";
        assert_eq!(
            objects(text),
            [
                json!({"kind": "A"}),
                json!({"kind": "B"}),
                json!({"kind": "C"})
            ]
        );
    }

    #[test]
    fn a_directive_hides_no_document() {
        for text in [
            "%YAML 1.1\n---\nkind: A\n---\nkind: B\n",
            "kind: A\n%YAML 1.1\n%TAG ! tag:a\n---\nkind: B\n",
        ] {
            assert_eq!(objects(text), [json!({"kind": "A"}), json!({"kind": "B"})]);
        }
        assert!(fault("kind: List\nitems: {kind: A}").contains("no list"));
    }

    #[test]
    fn the_limits_hold_for_a_whole_file() {
        let doubled: String = (1..15)
            .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))
            .collect();
        let modest = format!("---\na0: &a0 x\n{doubled}");
        assert_eq!(objects(&modest).len(), 1);
        let many = parse(&modest.repeat(100));
        assert!(
            many.len() < 5
                && many
                    .last()
                    .unwrap()
                    .as_ref()
                    .unwrap_err()
                    .message
                    .contains("aliases")
        );
        assert!(fault(&r#"{"a":1}"#.repeat(400_001)).contains("more than 400000 maps"));
    }

    #[test]
    fn finds_a_field_or_the_nearest_above_it() {
        let text = "a:\n  b.c:\n  - 1\n  - d: 2\n";
        let document = parse(text).remove(0).unwrap();
        let places = Places::of(text, &document.range);
        assert_eq!(
            ["a[b.c][1].d", "a[b.c].e", "a"].map(|path| &text[places.find(&document, path)]),
            ["d", "b.c", "a"]
        );
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "\u{feff}name: é\r\n";
        let wide =
            |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        for bytes in [
            text.as_bytes().to_vec(),
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
            wide(u16::to_le_bytes)[2..].to_vec(),
        ] {
            assert_eq!(decode(&bytes).unwrap(), "name: é\n");
        }
        assert!(decode(b"a: 1\nb: \xe9\n").unwrap_err().contains("line 2"));
    }

    #[test]
    fn names_the_cause() {
        assert!(fault("a:\n\tb: 1").contains("tab"));
        assert!(fault("```yaml\na: 1\n```").contains("fence"));
        assert!(fault("a:\u{a0}1\nb: 2").contains("non-breaking"));
        assert!(fault("// why\n{\n\"a\": 1}").contains("comments"));
        assert!(fault("image: {user}/server").contains("placeholder"));
        assert!(fault("name: {{ .Values.name }}").contains("template"));
        assert!(fault("{{- if .Values.on }}\na: 1\n{{- end }}").contains("template"));
        assert!(fault(&format!("a: {}", "[".repeat(5000))).contains("deep"));
        let bomb: String = (1..30)
            .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))
            .collect();
        assert!(fault(&format!("a0: &a0 x\n{bomb}")).contains("aliases"));
    }
}
