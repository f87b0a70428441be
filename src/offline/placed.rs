//! Diagnostics, with their places in lines and columns.

use crate::object::{Severity, rule::RuleId};
use std::ops::Range;

pub struct File {
    pub name: String,
    pub text: String,
}

/// The file name under which standard input is reported.
pub(crate) const STANDARD_INPUT: &str = "<stdin>";

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub rule: RuleId,
    pub file: usize,
    pub span: Range<usize>,
    pub severity: Severity,
    /// The object's kind and name. Like `field`, it is empty if the text could not be read.
    pub subject: String,
    pub field: String,
    pub message: String,
}

/// A diagnostic with its place in lines and columns, both counted from 1.
pub struct Placed<'a> {
    pub(super) diagnostic: &'a Diagnostic,
    pub(super) file: &'a File,
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) line_start: usize,
}

impl Placed<'_> {
    pub(super) fn level(&self) -> &'static str {
        if self.diagnostic.severity == Severity::Refusal {
            "error"
        } else {
            "warning"
        }
    }

    pub(super) fn title(&self) -> String {
        let Diagnostic { field, message, .. } = self.diagnostic;
        if field.is_empty() {
            message.clone()
        } else {
            format!("{field}: {message}")
        }
    }
}

/// Gives each diagnostic its line and column. `diagnostics` come sorted by file and offset, so each
/// file is walked once.
pub fn place<'a>(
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
