//! `--set`, in Helm's syntax: `a.b=1,list={x,y},tolerations[0].key=gpu`. A backslash escapes the
//! next character.

use crate::json::Json;
use serde_json::Value;

const DEEPEST: usize = 30;
const HIGHEST_INDEX: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    /// `true`, `false`, `null` and whole numbers get their JSON types, and the rest is text.
    Guessed,
    Text,
}

/// Applies the assignments of one `--set` to `values`. The error never quotes a value.
pub fn apply(values: &mut Value, text: &str, typing: Typing) -> Result<(), String> {
    let mut reader = Reader { rest: text, typing };
    while !reader.rest.is_empty() {
        let slot = reader.place(values)?;
        *slot = reader.value()?;
    }
    Ok(())
}

struct Reader<'a> {
    rest: &'a str,
    typing: Typing,
}

impl Reader<'_> {
    /// Consumes the text up to the first unescaped character of `ends`. Returns that text, and the
    /// character that ended it, if any.
    fn until(&mut self, ends: &[char]) -> (String, Option<char>) {
        let mut characters = self.rest.chars();
        let mut word = String::new();
        let end = loop {
            match characters.next() {
                Some('\\') => word.extend(characters.next()),
                Some(other) if !ends.contains(&other) => word.push(other),
                end => break end,
            }
        };
        self.rest = characters.as_str();
        (word, end)
    }

    fn place<'v>(&mut self, mut slot: &'v mut Value) -> Result<&'v mut Value, String> {
        let mut follows_index = false;
        for _ in 0..DEEPEST {
            let (key, end) = self.until(&['.', '[', '=', ',']);
            if key.is_empty() != follows_index || matches!(end, None | Some(',')) {
                return Err(
                    "write KEY=VALUE, with a backslash before any comma in the value".into(),
                );
            }
            if !follows_index {
                slot = slot.at(&key);
            }
            follows_index = end == Some('[');
            if follows_index {
                slot = self.item(slot)?;
            } else if end == Some('=') {
                return Ok(slot);
            }
        }
        Err(format!("a key has more than {DEEPEST} parts; use fewer"))
    }

    fn item<'v>(&mut self, list: &'v mut Value) -> Result<&'v mut Value, String> {
        let index = self.until(&[']']).0.parse().ok();
        let index: usize = index
            .filter(|index| *index <= HIGHEST_INDEX)
            .ok_or(format!(
                "an index must be a number from 0 to {HIGHEST_INDEX} in brackets"
            ))?;
        let mut items = list.items().to_vec();
        items.resize(items.len().max(index + 1), Value::Null);
        *list = items.into();
        Ok(&mut list[index])
    }

    fn value(&mut self) -> Result<Value, String> {
        let Some(inside) = self.rest.strip_prefix('{') else {
            let (word, _) = self.until(&[',']);
            return Ok(self.typed(word));
        };
        self.rest = inside;
        let mut items = Vec::new();
        loop {
            let (word, end) = self.until(&[',', '}']);
            items.extend((!word.is_empty()).then(|| self.typed(word)));
            match end {
                Some(',') => {}
                Some(_) if self.until(&[',']).0.is_empty() => return Ok(items.into()),
                _ => {
                    return Err(
                        "a list is written {a,b}; put a backslash before a { that is text".into(),
                    );
                }
            }
        }
    }

    fn typed(&self, word: String) -> Value {
        let number = if word == "0" || !word.starts_with('0') {
            word.parse::<i64>().ok()
        } else {
            None
        };
        match word.to_lowercase().as_str() {
            _ if self.typing == Typing::Text => word.into(),
            "true" => true.into(),
            "false" => false.into(),
            "null" => Value::Null,
            _ => number.map_or(word.into(), Value::from),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    fn read(text: &str, typing: Typing) -> Result<Value, String> {
        let mut values = json!({});
        apply(&mut values, text, typing).map(|()| values)
    }

    #[test]
    fn reads_what_helm_reads() {
        let text = r"a.b=1,a.c=true,list={x,02},t[1].key=a=b,t[0]=null,k\.io/x=1\,2,e=";
        let expected = json!({
            "a": {"b": 1, "c": true},
            "list": ["x", "02"],
            "t": [null, {"key": "a=b"}],
            "k.io/x": "1,2",
            "e": "",
        });
        assert_eq!(read(text, Typing::Guessed), Ok(expected));
        let deep = "a.".repeat(DEEPEST) + "a=1";
        for wrong in [
            "a",
            "=1",
            "a..b=1",
            "a=1,b",
            "a[x]=1",
            "a[9999]=1",
            "a[0]b=1",
            "a={1",
            "a={1}x",
            &deep,
        ] {
            assert!(read(wrong, Typing::Guessed).is_err(), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn escaped_text_stays_text(key in ".{1,8}", value in ".{0,8}") {
            let escaped = |text: &str| String::from_iter(text.chars().flat_map(|one| ['\\', one]));
            let text = format!("{}={}", escaped(&key), escaped(&value));
            prop_assert_eq!(read(&text, Typing::Text), Ok(json!({key: value})));
        }

        #[test]
        fn any_text_gives_a_map_or_an_error(text in r"[a0.=,{}\[\]\\é]{0,16}") {
            prop_assert!(read(&text, Typing::Guessed).map_or(true, |values| values.is_object()));
        }
    }
}
