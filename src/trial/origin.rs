//! Traces a rendered value back to the field of the user's object that it was made from.

use crate::{
    go::{self, Quantity},
    json::Json,
    object::view::{Node, Step},
    text::quoted,
};
use serde_json::Value;
use std::{cmp::Reverse, fmt::Write};

/// How far the path of a rendered value could be followed in what the user wrote.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub reached: Node<'a>,
    pub steps_left: usize,
}

impl Origin<'_> {
    /// Whether the rendered value is just what the user wrote at this origin, apart from Go's
    /// encoding.
    pub fn gave(self, rendered: &Value) -> bool {
        let written = self.reached.json();
        let is_same_amount =
            || Quantity::of(written).is_some_and(|it| Some(it) == Quantity::of(rendered));
        self.steps_left == 0
            && (written == rendered
                || is_same_amount()
                || go::normalized(written.clone()) == *rendered)
    }
}

pub fn follow<'a>(mut reached: Node<'a>, steps: &[Step<'a>]) -> Origin<'a> {
    for (taken, step) in steps.iter().enumerate() {
        let next = match *step {
            Step::Key(key) => Some(reached.field::<Node<'_>>(key)).filter(|next| next.is_set()),
            Step::Item(index, item) => counterpart(reached.json().items(), index, item),
        };
        match next {
            Some(next) => reached = next,
            None => {
                return Origin {
                    reached,
                    steps_left: steps.len() - taken,
                };
            }
        }
    }
    Origin {
        reached,
        steps_left: 0,
    }
}

/// Returns the written list item that a rendered item came from. Merging moves items, so an item is
/// matched by its merge key.
fn counterpart<'a>(written: &'a [Value], index: usize, item: &Value) -> Option<Node<'a>> {
    let key = identity(item);
    let is_same = |other: &&Value| match key {
        Some((key, value)) => other[key] == *value,
        None => *other == item || go::normalized((*other).clone()) == *item,
    };
    let same = written
        .get(index)
        .into_iter()
        .chain(written)
        .filter(is_same);
    // Among several items with one key, take the first that is most like the rendered item.
    let shared = |other: &Value| {
        other
            .entries()
            .filter(|(key, value)| item[key] == **value)
            .count()
    };
    same.min_by_key(|other| Reverse(shared(other)))
        .map(Node::of)
}

fn identity(item: &Value) -> Option<(&'static str, &Value)> {
    let keys = ["mountPath", "containerPort", "name"].into_iter();
    keys.map(|key| (key, &item[key]))
        .find(|(_, value)| value.is_set())
}

/// Spells the steps as a path for a message, with each list item under its name if it has one.
pub fn describe(steps: &[Step<'_>]) -> String {
    let mut text = String::new();
    for step in steps {
        let _ = match *step {
            Step::Key(key) if key.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
                write!(text, ".{key}")
            }
            Step::Key(key) => write!(text, "[{}]", quoted(key)),
            Step::Item(index, item) => match identity(item) {
                Some((_, Value::String(name))) => write!(text, "[{}]", quoted(name)),
                _ => write!(text, "[{index}]"),
            },
        };
    }
    text.trim_start_matches('.').to_owned()
}
