//! Quotes users' text and URIs, without the parts that can hold a password or a signature.
//!
//! Refusals end up in the logs of pipelines, and statuses and events are read by people who may not
//! see the credentials.

use std::{borrow::Cow, fmt};

const LONGEST_QUOTE: usize = 160;
const HIDDEN: &str = "***";

/// A user's URI in a message. It prints in quotes, without its user, password, query and fragment.
#[derive(Clone, Copy)]
pub struct Uri<'a>(pub &'a str);

impl Uri<'_> {
    /// Returns the URI with its credentials hidden, and with no quotes.
    pub fn redacted(self) -> String {
        let (scheme, rest) = match self.0.split_once("://") {
            Some((scheme, rest)) if !scheme.contains('@') => {
                self.0.split_at(self.0.len() - rest.len())
            }
            _ => ("", self.0),
        };
        let (location, query) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
        let mut shown = match end_of_user(rest) {
            // A password with a question mark cannot be told from a query with an at sign.
            Some(at) if at > location.len() => return [scheme, HIDDEN].concat(),
            Some(at) => [scheme, HIDDEN, &location[at..]].concat(),
            None => [scheme, location].concat(),
        };
        if let Some(mark) = query.chars().next() {
            shown.push(mark);
            shown += HIDDEN;
        }
        shown
    }
}

impl fmt::Display for Uri<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quoted(&self.redacted()))
    }
}

/// Returns a user's text, made safe for one line of a message: quoted, escaped, cut short, and
/// without the credentials of any URI in it.
pub fn quoted(text: &str) -> String {
    let text = redact_uris(text);
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// Finds the `@` that ends `user:password` in a URI without its scheme. People do not escape the
/// slashes in a secret key, so the `@` may come after the first slash.
fn end_of_user(rest: &str) -> Option<usize> {
    let is_digest = |at: &usize| {
        ["@sha256:", "@sha512:"]
            .iter()
            .any(|it| rest[*at..].starts_with(it))
    };
    let mut signs = rest.rmatch_indices('@').map(|(at, _)| at);
    let last = signs.find(|at| !is_digest(at))?;
    let authority = rest.split('/').next().unwrap_or_default();
    authority.contains([':', '@']).then_some(last)
}

/// Redacts every URI in a text that usher may not have written, such as a container's termination
/// message.
pub fn redact_uris(text: &str) -> Cow<'_, str> {
    if !text.contains(['@', '?', '#']) {
        return Cow::Borrowed(text);
    }
    let is_gap = |c: char| c.is_whitespace() || c == '"';
    let mut shown = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_gap) {
        let word = piece.trim_end_matches(is_gap);
        // A quote that is escaped keeps its backslash.
        let word = word.trim_end_matches(['\\', '\'', ',', ';', ')']);
        if is_uri(word) {
            shown += &Uri(word).redacted();
        } else {
            shown += word;
        }
        shown += &piece[word.len()..];
    }
    Cow::Owned(shown)
}

/// Whether a word should be redacted as a URI. A scheme is not needed, since HTTP clients also
/// report a bare path with its query, and the kubelet reports an image name with its password.
fn is_uri(word: &str) -> bool {
    let has_query = word
        .split_once('?')
        .is_some_and(|(_, query)| query.contains('='));
    let has_password = word
        .rsplit_once('@')
        .is_some_and(|(user, _)| user.contains(':'));
    word.contains("://") || has_query || has_password
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn only_the_parts_that_can_hold_credentials_are_hidden() {
        for (uri, shown) in [
            (
                "ftp://robot:pw@store/model?sig=pw",
                "ftp://***@store/model?***",
            ),
            (
                "https://token@store/model#pw",
                "https://***@store/model#***",
            ),
            ("s3://key:p/w@w@bucket/model", "s3://***@bucket/model"),
            ("https://robot:p?w@store/model", "https://***"),
            ("robot:pw@registry/model", "***@registry/model"),
            (
                "oci://robot:pw@registry/m@sha256:0a",
                "oci://***@registry/m@sha256:0a",
            ),
        ] {
            assert_eq!(Uri(uri).to_string(), format!("{shown:?}"));
        }
        for plain in [
            "hf://acme/tiny@main",
            "oci://registry:5000/m:1@sha256:0a",
            "pvc://a/b",
        ] {
            assert_eq!(Uri(plain).redacted(), plain);
        }
    }

    #[test]
    fn the_words_around_a_uri_stay() {
        let said = "did you mean a@b? Get \"https://store/m?sig=pw\": no route (url: /m?sig=pw)\n";
        assert_eq!(redact_uris(said), said.replace("sig=pw", HIDDEN));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_password_or_signature_is_printed(
            password in "[a-z/?#@:%+=]{0,6}",
            path in "[a-z/@:.]{0,8}",
            query in "[a-z/?@:=&]{0,6}",
        ) {
            let uri = format!("https://robot:S{password}S@store/{path}?{query}S");
            prop_assert!(!Uri(&uri).to_string().contains('S'));
            let said = format!("cannot get '{uri}', so");
            prop_assert!(!redact_uris(&said).contains('S'));
        }

        /// A status that is read and written again must not change.
        #[test]
        fn redacting_twice_changes_nothing(text in "(s3://|[a?#@:/= \"é,]){0,14}") {
            let once = redact_uris(&text);
            prop_assert_eq!(redact_uris(&once), &*once);
        }
    }
}
