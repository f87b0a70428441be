//! Findings for people, for programs, and for the two forms in which CI systems annotate files.

use crate::object::Severity;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::{ops::Range, path::Path};

/// Past this, a line is a whole minified file, and showing it helps nobody.
const LONGEST_LINE: usize = 400;
/// Its name as a file.
pub(crate) const STANDARD_INPUT: &str = "<stdin>";

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub file: usize,
    pub span: Range<usize>,
    pub severity: Severity,
    /// The object's kind and name. Like `field`, it is empty if the text could not be read.
    pub subject: String,
    pub field: String,
    pub message: String,
}

/// A diagnostic with its place in lines and columns, both counted from 1.
struct Placed<'a> {
    diagnostic: &'a Diagnostic,
    file: &'a File,
    line: usize,
    column: usize,
    line_start: usize,
}

impl Placed<'_> {
    fn level(&self) -> &'static str {
        if self.diagnostic.severity == Severity::Refusal {
            "error"
        } else {
            "warning"
        }
    }

    fn title(&self) -> String {
        let Diagnostic { field, message, .. } = self.diagnostic;
        if field.is_empty() {
            message.clone()
        } else {
            format!("{field}: {message}")
        }
    }
}

/// `diagnostics` are in the order of their files, so each file is walked once.
fn placed<'a>(
    diagnostics: &'a [Diagnostic],
    files: &'a [File],
) -> impl Iterator<Item = Placed<'a>> {
    diagnostics.iter().scan(
        (usize::MAX, 0, 1, 1, 0),
        |(index, at, line, column, line_start), diagnostic| {
            let file = &files[diagnostic.file];
            let start = file.text.floor_char_boundary(diagnostic.span.start);
            if *index != diagnostic.file || start < *at {
                *index = diagnostic.file;
                *at = 0;
                *line = 1;
                *column = 1;
                *line_start = 0;
            }
            for (offset, c) in file.text[*at..start].char_indices() {
                *column += 1;
                if c == '\n' {
                    *line += 1;
                    *column = 1;
                    *line_start = *at + offset + 1;
                }
            }
            *at = start;
            Some(Placed {
                diagnostic,
                file,
                line: *line,
                column: *column,
                line_start: *line_start,
            })
        },
    )
}

/// Text that cannot move the cursor or change the colours of a terminal.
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

/// Indented JSON. The control characters that JSON may leave bare are escaped too, for the sake of
/// terminals.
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

/// By the word alone, since the text may be too broken to tell more.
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
    let rendered = placed(diagnostics, files).map(|placed| {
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
        // A line is known to be one object's only if the text could be read, and no other can begin
        // or end on it.
        let is_doubtful = diagnostic.subject.is_empty() || line.contains(['{', '}']);
        let shown = !line.is_empty()
            && line.len() < LONGEST_LINE - 4
            && !(is_doubtful && holds_secret[diagnostic.file]);
        let group = if shown {
            let end = line
                .floor_char_boundary(diagnostic.span.end.saturating_sub(placed.line_start))
                .max(start);
            let [start, end] = [start, end].map(|at| printable(&line[..at]).len());
            let subject = Some(format!("in {}", printable(&diagnostic.subject)))
                .filter(|_| !diagnostic.subject.is_empty());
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
    let findings = placed(diagnostics, files).map(|placed| {
        let Diagnostic {
            subject,
            field,
            message,
            ..
        } = placed.diagnostic;
        json!({
            "file": placed.file.name,
            "line": placed.line,
            "column": placed.column,
            "severity": placed.level(),
            "object": subject,
            "field": field,
            "message": message,
        })
    });
    printable_json(&json!({"findings": findings.collect::<Value>()}))
}

/// Standard input has no URI, and SARIF wants one all the same.
fn uri(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'_')
        .remove(b'-');
    let path = utf8_percent_encode(name.trim_start_matches("./"), ESCAPED);
    match name {
        STANDARD_INPUT => "stdin".to_owned(),
        _ if Path::new(name).is_absolute() => format!("file://{path}"),
        _ => path.to_string(),
    }
}

pub fn sarif(diagnostics: &[Diagnostic], files: &[File]) -> String {
    let results = placed(diagnostics, files).map(|placed| {
        let region = json!({"startLine": placed.line, "startColumn": placed.column});
        let location = json!({
            "artifactLocation": {"uri": uri(&placed.file.name)},
            "region": region,
        });
        // A single brace would start a placeholder.
        let text = placed.title().replace('{', "{{").replace('}', "}}");
        json!({
            "ruleId": placed.level(),
            "level": placed.level(),
            "message": {"text": text},
            "locations": [{"physicalLocation": location}],
        })
    });
    let rules = [
        ("error", "The object would be refused"),
        ("warning", "The object would be admitted with a warning"),
    ]
    .map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}}));
    let tool =
        json!({"driver": {"name": "usher", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let run = json!({
        "tool": tool,
        "columnKind": "unicodeCodePoints",
        "results": results.collect::<Value>(),
    });
    printable_json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }))
}

/// GitHub Actions' workflow commands.
pub fn github(diagnostics: &[Diagnostic], files: &[File]) -> String {
    let data = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let lines = placed(diagnostics, files).map(|placed| {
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

pub struct File {
    pub name: String,
    pub text: String,
}
