//! Cuts a list into its items as it arrives, so that only one of them is in memory at a time.

use serde::Deserialize;

#[derive(Deserialize)]
struct Page {
    metadata: PageMetadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PageMetadata {
    pub resource_version: String,
    pub r#continue: String,
}

/// A streaming splitter that cuts the JSON of a list into its items.
#[derive(Default)]
pub struct Items {
    /// The JSON text of the list, with its items left out.
    frame: Vec<u8>,
    item: Vec<u8>,
    depth: usize,
    in_items: bool,
    quoted: bool,
    escaped: bool,
}

impl Items {
    /// Takes the next bytes, and hands on each item that they complete.
    pub fn feed<E>(
        &mut self,
        bytes: &[u8],
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        for &byte in bytes {
            let before = self.depth;
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = true,
                b'"' => self.quoted = !self.quoted,
                b'{' | b'[' if !self.quoted => self.depth += 1,
                b'}' | b']' if !self.quoted => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            match (before, self.depth) {
                // The items are a list's only array.
                (1, 2) | (2, 1) => {
                    self.in_items = byte == b'[';
                    self.frame.push(byte);
                }
                _ if !self.in_items => self.frame.push(byte),
                (2, 2) => {}
                (3, 2) => {
                    self.item.push(byte);
                    take(&self.item)?;
                    self.item.clear();
                }
                _ => self.item.push(byte),
            }
        }
        Ok(())
    }

    /// Returns the list's metadata once all its bytes have been fed. Fails if the list has been cut
    /// short.
    pub fn metadata(&self) -> serde_json::Result<PageMetadata> {
        serde_json::from_slice(&self.frame).map(|page: Page| page.metadata)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    #[test]
    fn gives_the_same_items_however_the_bytes_arrive() {
        let items = json!([{"a": [{"b": "}]\"\\"}]}, {}, {"c": "{["}]);
        let list = json!({"apiVersion": "[", "items": items, "metadata": {"resourceVersion": "7"}});
        for text in [list.to_string(), format!("{list:#}")] {
            for size in 1..text.len() {
                let mut cutter = Items::default();
                let mut found = Vec::<Value>::new();
                for chunk in text.as_bytes().chunks(size) {
                    cutter
                        .feed(chunk, |item| {
                            serde_json::from_slice(item).map(|item| found.push(item))
                        })
                        .unwrap();
                }
                assert_eq!(json!(found), items);
                assert_eq!(cutter.metadata().unwrap().resource_version, "7");
            }
        }
    }
}
