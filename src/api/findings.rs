//! What is wrong or doubtful in an object, each with the path of its field.

use std::fmt::{self, Write};

/// More than anyone reads, and a bound on the size of an answer.
const MOST_FINDINGS: usize = 200;
const LONGEST_QUOTE: usize = 160;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(String);

impl FieldPath {
    /// From a dotted path of plain field names.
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

/// A user's text, made safe for one line of a message: quoted, escaped and cut short.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// The known word that `word` is probably a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > 100 {
        return None;
    }
    let word = word.to_lowercase();
    let length = word.chars().count();
    let plausible = known
        .into_iter()
        .filter(|known| known.chars().count().abs_diff(length) <= 3);
    let distances = plausible.map(|known| {
        (
            strsim::damerau_levenshtein(&word, &known.to_lowercase()),
            known,
        )
    });
    distances
        .filter(|(distance, known)| *distance <= (known.len() / 4).clamp(1, 3))
        .min()
        .map(|(_, known)| known)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Refusal,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    pub path: FieldPath,
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings(Vec<Finding>);

impl Findings {
    pub fn deny(&mut self, path: FieldPath, message: impl Into<String>) {
        self.add(Finding {
            severity: Severity::Refusal,
            path,
            message: message.into(),
        });
    }

    pub fn warn(&mut self, path: FieldPath, message: impl Into<String>) {
        self.add(Finding {
            severity: Severity::Warning,
            path,
            message: message.into(),
        });
    }

    pub fn add(&mut self, finding: Finding) {
        // Each severity has its own allowance, so that no number of warnings can crowd out a
        // refusal.
        if self.of(finding.severity).count() < MOST_FINDINGS && !self.0.contains(&finding) {
            self.0.push(finding);
        }
    }

    /// Refuses for something that may have been a warning so far.
    pub fn escalate(&mut self, path: FieldPath, message: String) {
        self.0
            .retain(|finding| finding.path != path || finding.severity == Severity::Refusal);
        self.deny(path, message);
    }

    pub fn append(&mut self, other: Findings) {
        other.0.into_iter().for_each(|finding| self.add(finding));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter()
    }

    pub fn of(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.0
            .iter()
            .filter(move |finding| finding.severity == severity)
    }

    pub fn refuses(&self) -> bool {
        self.of(Severity::Refusal).next().is_some()
    }
}

/// Why an object cannot be injected or rendered as things stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// A condition reason.
    pub reason: &'static str,
    pub path: FieldPath,
    pub message: String,
}

impl Obstacle {
    /// The reason for an obstacle that is usher's own ignorance and no fault of the object.
    pub const UNKNOWN_FACT: &str = "ClusterUnreadable";

    pub fn new(reason: &'static str, path: FieldPath, message: impl Into<String>) -> Obstacle {
        Obstacle {
            reason,
            path,
            message: message.into(),
        }
    }

    pub fn at(self, path: FieldPath) -> Obstacle {
        Obstacle { path, ..self }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}
