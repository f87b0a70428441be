//! The path of a field as messages print it, such as `spec.predictor.containers[0].image`.

use std::fmt::{self, Write};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(String);

impl FieldPath {
    /// Makes a path from plain field names joined by dots, such as `spec.predictor`.
    pub fn new(path: &str) -> FieldPath {
        FieldPath(path.to_owned())
    }

    pub fn annotation(key: &str) -> FieldPath {
        FieldPath::new("metadata.annotations").field(key)
    }

    pub fn field(&self, key: &str) -> FieldPath {
        let mut path = String::with_capacity(self.0.len() + key.len() + 2);
        path.push_str(&self.0);
        if (1..=320).contains(&key.len())
            && key
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            if !path.is_empty() {
                path.push('.');
            }
            path.push_str(key);
        } else {
            path.push('[');
            path.extend(key.chars().take(320).flat_map(char::escape_debug));
            path.push(']');
        }
        FieldPath(path)
    }

    pub fn index(&self, index: usize) -> FieldPath {
        let mut path = self.0.clone();
        let _ = write!(path, "[{index}]");
        FieldPath(path)
    }

    /// Whether this path is `other`, or lies below it.
    pub(crate) fn is_within(&self, other: &FieldPath) -> bool {
        self.0
            .strip_prefix(&other.0)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_empty() {
            "the object"
        } else {
            &self.0
        })
    }
}

/// The steps that a walk has taken to a value. They become a [`FieldPath`] only if there is
/// something to report.
pub enum Trail<'a> {
    Root,
    Field(&'a Trail<'a>, &'a str),
    Index(&'a Trail<'a>, usize),
}

impl Trail<'_> {
    pub fn path(&self) -> FieldPath {
        match self {
            Trail::Root => FieldPath::default(),
            Trail::Field(parent, key) => parent.path().field(key),
            Trail::Index(parent, index) => parent.path().index(*index),
        }
    }
}
