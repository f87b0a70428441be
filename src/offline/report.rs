//! Findings for people, for programs, and for GitHub's annotations.

use super::placed::{Diagnostic, File, place};
use crate::{
    object::Severity,
    text::{printable, printable_json, redact_uris},
};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

/// The length in bytes past which a source line is not shown. Such a line is a whole minified file,
/// and showing it helps nobody.
const LONGEST_LINE: usize = 400;

/// Whether the file may hold a Secret. This looks only for telltale words, since the text may be
/// too broken to parse.
fn may_hold_secret(file: &File) -> bool {
    file.text
        .split(|c: char| !c.is_ascii_alphabetic())
        .any(|word| ["Secret", "SecretList", "stringData"].contains(&word))
}

pub fn text(diagnostics: &[Diagnostic], files: &[File], colour: bool) -> String {
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let holds_secret: Vec<bool> = files.iter().map(may_hold_secret).collect();
    let rendered = place(diagnostics, files).map(|placed| {
        let diagnostic = placed.diagnostic;
        let name = printable(&placed.file.name).replace('\n', " ");
        let level = if diagnostic.severity == Severity::Refusal {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let group = Group::with_title(level.primary_title(printable(&placed.title())));
        let rest = &placed.file.text[placed.line_start..];
        let line = rest[..rest.floor_char_boundary(LONGEST_LINE)]
            .split('\n')
            .next()
            .unwrap_or_default();
        let start = line.floor_char_boundary(diagnostic.span.start - placed.line_start);
        // The line may hold part of another object, such as a Secret, if the text could not be read
        // or if a brace could begin or end an object on it.
        let is_doubtful = diagnostic.subject.is_empty() || line.contains(['{', '}']);
        let shown = !line.is_empty()
            && line.len() < LONGEST_LINE - 4
            && redact_uris(line) == line
            && !(is_doubtful && holds_secret[diagnostic.file]);
        let group = if shown {
            let end = line
                .floor_char_boundary(diagnostic.span.end.saturating_sub(placed.line_start))
                .max(start);
            let [start, end] = [start, end].map(|at| printable(&line[..at]).len());
            let subject = (!diagnostic.subject.is_empty())
                .then(|| format!("in {}", printable(&diagnostic.subject)));
            group.element(
                Snippet::source(printable(line))
                    .path(name)
                    .line_start(placed.line)
                    .annotation(AnnotationKind::Primary.span(start..end).label(subject)),
            )
        } else {
            group.element(
                Origin::path(name)
                    .line(placed.line)
                    .char_column(placed.column),
            )
        };
        renderer.render(&[group]) + "\n\n"
    });
    rendered.collect()
}

pub fn json(diagnostics: &[Diagnostic], files: &[File]) -> String {
    let findings = place(diagnostics, files).map(|placed| {
        let diagnostic = placed.diagnostic;
        json!({
            "file": placed.file.name,
            "line": placed.line,
            "column": placed.column,
            "severity": placed.level(),
            "rule": diagnostic.rule,
            "object": diagnostic.subject,
            "field": diagnostic.field,
            "message": diagnostic.message,
        })
    });
    printable_json(&json!({"findings": findings.collect::<Value>()}))
}

/// Returns the diagnostics as GitHub Actions' workflow commands.
pub fn github(diagnostics: &[Diagnostic], files: &[File]) -> String {
    let data = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let lines = place(diagnostics, files).map(|placed| {
        let file = property(placed.file.name.trim_start_matches("./"));
        let title = property(&placed.diagnostic.subject);
        format!(
            "::{} file={file},line={},col={},title={title}::{}\n",
            placed.level(),
            placed.line,
            placed.column,
            data(&placed.title())
        )
    });
    lines.collect()
}
