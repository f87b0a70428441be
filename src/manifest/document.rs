//! What reading a file gives.

use crate::object::FieldPath;
use serde_json::Value;
use std::ops::Range;

/// Why part of a file cannot be read.
#[derive(Debug, PartialEq, Eq)]
pub struct Unreadable {
    /// In bytes of the decoded text.
    pub at: usize,
    pub message: String,
}

/// One object of a file.
#[derive(Debug)]
pub struct Document {
    pub object: Value,
    /// The text that it came from, which for an item of a `List` is the whole list.
    pub range: Range<usize>,
    /// The way to it within that text.
    pub(super) prefix: FieldPath,
    /// Where that text gives a key for the second time. Only its first object has these.
    pub repeated: Vec<Range<usize>>,
}
