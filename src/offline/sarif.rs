//! Findings as SARIF 2.1.0, for code scanning.

use super::{
    placed::{Diagnostic, File, Placed, STANDARD_INPUT, place},
    rule_book,
};
use crate::text::printable_json;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::{collections::BTreeSet, path::Path};

/// Returns a file's URI, relative to the checkout's `root` if the file is under it, since code
/// scanning matches findings to files by that path. Standard input has no URI, but SARIF requires
/// one, so it gets `stdin`.
pub fn uri(name: &str, root: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'_')
        .remove(b'-');
    let path = Path::new(name)
        .strip_prefix(root)
        .unwrap_or(Path::new(name));
    let text = path.to_string_lossy();
    let escaped = utf8_percent_encode(text.trim_start_matches("./"), ESCAPED);
    match name {
        STANDARD_INPUT => "stdin".to_owned(),
        _ if path.is_absolute() => format!("file://{escaped}"),
        _ => escaped.to_string(),
    }
}

fn result(placed: &Placed<'_>, root: &Path) -> Value {
    let region = json!({"startLine": placed.line, "startColumn": placed.column});
    let file = json!({"uri": uri(&placed.file.name, root)});
    // A single brace would start a placeholder.
    let text = placed.title().replace('{', "{{").replace('}', "}}");
    json!({
        "ruleId": placed.diagnostic.rule,
        "level": placed.level(),
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
    })
}

/// Returns the whole report. Files are named by their paths from `root`.
pub fn document(diagnostics: &[Diagnostic], files: &[File], root: &Path) -> String {
    let results = Value::from_iter(place(diagnostics, files).map(|placed| result(&placed, root)));
    let used = BTreeSet::from_iter(diagnostics.iter().map(|diagnostic| diagnostic.rule));
    let book = rule_book::by_id();
    let describe = |id| match book.get(id) {
        Some(rule) => json!({"id": id, "shortDescription": {"text": rule.summary}}),
        None => json!({"id": id}),
    };
    let rules: Value = used.into_iter().map(describe).collect();
    let driver = json!({"name": "usher", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let run =
        json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results});
    printable_json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }))
}
