//! Finds the byte range of a field in a document's text, so that a finding can point at it.

use super::{document::Document, trail::Trail, yaml};
use std::{collections::HashMap, hash::Hasher, ops::Range};

/// The byte range of each field in a document's text. This index is built only when there is a
/// finding to point at.
pub struct Places {
    start: usize,
    fields: HashMap<u64, Range<usize>>,
}

impl Places {
    pub fn of(text: &str, range: &Range<usize>) -> Places {
        let mut fields = HashMap::new();
        yaml::survey(&text[range.clone()], &mut |trail, span| {
            fields.insert(trail.hasher.finish(), span);
        });
        Places {
            start: range.start,
            fields,
        }
    }

    /// Returns the byte range of the field at `path`, or else of its nearest ancestor that was
    /// written.
    pub fn find(&self, document: &Document, path: &str) -> Range<usize> {
        let joint = if document.prefix.as_str().is_empty() || path.starts_with('[') {
            ""
        } else {
            "."
        };
        let full = format!("{}{joint}{path}", document.prefix.as_str());
        let ends = full
            .match_indices(['.', '['])
            .map(|(index, _)| index)
            .chain([full.len()]);
        let mut trail = Trail::default();
        let mut start = 0;
        let mut found = 0..0;
        for end in [0].into_iter().chain(ends) {
            trail = trail.then(&full[start..end]);
            start = end;
            found = self
                .fields
                .get(&trail.hasher.finish())
                .cloned()
                .unwrap_or(found);
        }
        self.start + found.start..self.start + found.end
    }
}
