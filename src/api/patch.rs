//! The JSON Patch between two objects, as text.
//!
//! The `json-patch` crate copies each changed value and spells out each path that it visits, which
//! is a tenth of a review.

use serde_json::Value;

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Item(usize),
}

struct Writer<'a> {
    path: Vec<Step<'a>>,
    text: Vec<u8>,
}

/// `None` if they are equal.
pub fn between(before: &Value, after: &Value) -> Option<Vec<u8>> {
    let mut writer = Writer {
        path: Vec::with_capacity(8),
        text: Vec::with_capacity(1024),
    };
    writer.compare(before, after);
    *writer.text.first_mut()? = b'[';
    writer.text.push(b']');
    Some(writer.text)
}

impl<'a> Writer<'a> {
    fn compare(&mut self, before: &'a Value, after: &'a Value) {
        match (before, after) {
            (Value::Object(old), Value::Object(new)) => {
                new.iter().for_each(|(key, value)| {
                    self.step(Step::Field(key), old.get(key), Some(value))
                });
                if !old.keys().eq(new.keys()) {
                    old.keys()
                        .filter(|key| !new.contains_key(*key))
                        .for_each(|key| self.step(Step::Field(key), None, None));
                }
            }
            (Value::Array(old), Value::Array(new)) => {
                new.iter().enumerate().for_each(|(index, item)| {
                    self.step(Step::Item(index), old.get(index), Some(item))
                });
                (new.len()..old.len())
                    .rev()
                    .for_each(|index| self.step(Step::Item(index), None, None));
            }
            _ if before == after => {}
            _ => self.operation("replace", Some(after)),
        }
    }

    fn step(&mut self, step: Step<'a>, before: Option<&'a Value>, after: Option<&'a Value>) {
        self.path.push(step);
        match (before, after) {
            (Some(before), Some(after)) => self.compare(before, after),
            (None, Some(_)) => self.operation("add", after),
            (_, None) => self.operation("remove", None),
        }
        self.path.pop();
    }

    fn operation(&mut self, name: &str, value: Option<&Value>) {
        let mut pointer = String::with_capacity(64);
        for step in &self.path {
            pointer.push('/');
            match step {
                Step::Field(key) if key.contains(['~', '/']) => {
                    pointer.push_str(&key.replace('~', "~0").replace('/', "~1"))
                }
                Step::Field(key) => pointer.push_str(key),
                Step::Item(index) => pointer.push_str(&index.to_string()),
            }
        }
        [r#",{"op":""#, name, r#"","path":"#]
            .iter()
            .for_each(|part| self.text.extend_from_slice(part.as_bytes()));
        // Writing to memory does not fail.
        let _ = serde_json::to_writer(&mut self.text, &pointer);
        if let Some(value) = value {
            self.text.extend_from_slice(br#","value":"#);
            let _ = serde_json::to_writer(&mut self.text, value);
        }
        self.text.push(b'}');
    }
}
