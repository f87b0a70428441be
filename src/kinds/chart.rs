//! A Mermaid flowchart of how requests flow through services and graphs.

use crate::object::Kind;
use std::{collections::BTreeMap, fmt::Write};

/// A Mermaid flowchart under construction. Nodes are numbered, so that no name from a manifest is
/// ever Mermaid syntax.
#[derive(Default)]
pub struct Chart {
    ids: BTreeMap<Vec<String>, usize>,
    text: String,
}

/// The brackets around a node's text, which give the node its shape.
pub type Brackets = (&'static str, &'static str);

pub const BOX: Brackets = ("[", "]");
pub const HEXAGON: Brackets = ("{{", "}}");
const ROUNDED: Brackets = ("([", "])");

fn label(text: &str) -> String {
    let escaped = text.chars().map(|c| {
        if c.is_alphanumeric() || " -_./:%=".contains(c) {
            c.to_string()
        } else {
            format!("#{};", c as u32)
        }
    });
    format!("\"{}\"", escaped.collect::<String>())
}

impl Chart {
    pub fn node(&mut self, identity: &[&str], text: &str, (open, close): Brackets) -> usize {
        let next = self.ids.len();
        let id = *self
            .ids
            .entry(identity.iter().map(|part| (*part).to_owned()).collect())
            .or_insert(next);
        if id == next {
            let _ = writeln!(self.text, "  n{id}{open}{}{close}", label(text));
        }
        id
    }

    pub fn edge(&mut self, from: usize, to: usize, text: &str) {
        let text = if text.is_empty() {
            String::new()
        } else {
            format!("|{}|", label(text))
        };
        let _ = writeln!(self.text, "  n{from} -->{text} n{to}");
    }

    pub fn entrance(&mut self, kind: Kind, namespace: &str, name: &str) -> usize {
        self.node(
            &[kind.name(), namespace, name],
            &format!("{kind} {name}"),
            ROUNDED,
        )
    }

    pub fn workload(&mut self, namespace: &str, name: &str) -> usize {
        self.node(&["workload", namespace, name], name, BOX)
    }

    pub fn finish(self) -> String {
        format!("flowchart LR\n{}", self.text)
    }
}
