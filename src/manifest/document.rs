//! The results of parsing a file: its objects, and the errors for its unreadable parts.

use crate::object::FieldPath;
use serde_json::Value;
use std::ops::Range;

/// Why part of a file cannot be read.
#[derive(Debug, PartialEq, Eq)]
pub struct Unreadable {
    /// The offset of the fault, in bytes of the decoded text.
    pub at: usize,
    pub message: String,
}

/// One object of a file.
#[derive(Debug)]
pub struct Document {
    pub object: Value,
    /// The byte range of the text that the object came from. For an item of a `List`, that is the
    /// whole list.
    pub range: Range<usize>,
    /// The path to the object within `range`, such as `items[2]`. It is empty outside a list.
    pub(super) prefix: FieldPath,
    /// The byte range of each key that repeats an earlier key in its map. If several objects come
    /// from one `List`, only the first object carries these ranges.
    pub repeated: Vec<Range<usize>>,
}
