//! Prints objects as they are made, as YAML documents or as one JSON `List`.

use super::output::print;
use crate::{manifest::to_yaml, text::printable_json};
use serde_json::Value;

pub struct Listing {
    is_json: bool,
    is_empty: bool,
}

impl Listing {
    pub fn yaml() -> Listing {
        Listing {
            is_json: false,
            is_empty: true,
        }
    }

    pub fn json() -> anyhow::Result<Listing> {
        print("{\n  \"apiVersion\": \"v1\",\n  \"items\": [")?;
        Ok(Listing {
            is_json: true,
            is_empty: true,
        })
    }

    pub fn add(&mut self, objects: &[Value]) -> anyhow::Result<()> {
        if !self.is_json {
            return print(&to_yaml(objects));
        }
        let mut text = String::new();
        for object in objects {
            text.extend((!self.is_empty).then_some(','));
            self.is_empty = false;
            for line in printable_json(object).lines() {
                text.extend(["\n    ", line]);
            }
        }
        print(&text)
    }

    pub fn end(self) -> anyhow::Result<()> {
        match (self.is_json, self.is_empty) {
            (false, _) => Ok(()),
            (true, true) => print("],\n  \"kind\": \"List\"\n}\n"),
            (true, false) => print("\n  ],\n  \"kind\": \"List\"\n}\n"),
        }
    }
}
