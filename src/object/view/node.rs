//! `Node`, a place in an object that may hold no value, and `View`, a typed way to read a `Node`.

use crate::{
    json::{Json, access::lookup},
    object::{path::FieldPath, schema::Shape},
};
use serde_json::Value;

/// A typed way to read some JSON. Nothing is copied, so unknown fields and the order of lists stay.
pub trait View<'a>: Copy {
    fn at(node: Node<'a>) -> Self;
    fn node(self) -> Node<'a>;
    fn shape() -> Shape;
}

/// A place in an object, which may hold no value. The path to it is not kept, but looked up when
/// there is something to report.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// The value at this place, or else its nearest ancestor that exists.
    found: &'a Value,
    /// The keys that lead from `found` to this place, if it is missing. Only the first three are
    /// kept, so a reported path ends there.
    missing: [Option<&'a str>; 3],
}

impl<'a> View<'a> for Node<'a> {
    fn at(node: Node<'a>) -> Node<'a> {
        node
    }

    fn node(self) -> Node<'a> {
        self
    }

    fn shape() -> Shape {
        Shape::Any
    }
}

impl<'a> Node<'a> {
    pub fn of(value: &'a Value) -> Node<'a> {
        Node {
            found: value,
            missing: [None; 3],
        }
    }

    /// Returns the value at this place, or null if there is none.
    pub fn json(self) -> &'a Value {
        if self.missing[0].is_none() {
            self.found
        } else {
            &Value::Null
        }
    }

    pub fn is_set(self) -> bool {
        self.json().is_set()
    }

    pub fn is_missing(self) -> bool {
        self.json().is_null()
    }

    /// Returns this place, read as another type of view.
    pub fn view<V: View<'a>>(self) -> V {
        V::at(self)
    }

    pub fn field<V: View<'a>>(mut self, key: &'a str) -> V {
        if let Some(value) = lookup(self.json(), key) {
            return Node::of(value).view();
        }
        if let Some(free) = self.missing.iter_mut().find(|step| step.is_none()) {
            *free = Some(key);
        }
        self.view()
    }

    /// Returns the map's fields that are not null, or nothing if the value is not a map.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let set = self.json().entries().filter(|(_, value)| value.is_set());
        set.map(|(key, value)| (key, Node::of(value)))
    }

    /// Returns the items of a list, or else the single value. Null gives nothing.
    pub fn each(self) -> impl Iterator<Item = Node<'a>> {
        let all = match self.json() {
            Value::Null => &[],
            Value::Array(items) => items.as_slice(),
            one => std::slice::from_ref(one),
        };
        all.iter().map(Node::of)
    }

    /// Returns the steps from the root of `object` to this place. This searches the whole object,
    /// so call it only for what will be shown.
    pub fn steps_within(self, object: &'a Value) -> Vec<Step<'a>> {
        let mut steps = steps_back(object, self.found).unwrap_or_default();
        steps.reverse();
        steps.extend(self.missing.into_iter().flatten().map(Step::Key));
        steps
    }

    pub fn path_within(self, object: &'a Value) -> FieldPath {
        let steps = self.steps_within(object).into_iter();
        steps.fold(FieldPath::default(), |path, step| match step {
            Step::Key(key) => path.field(key),
            Step::Item(index, _) => path.index(index),
        })
    }
}

/// One step on the way to a value.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Key(&'a str),
    /// An item of a list, with its index.
    Item(usize, &'a Value),
}

fn steps_back<'a>(value: &'a Value, wanted: &Value) -> Option<Vec<Step<'a>>> {
    if std::ptr::eq(value, wanted) {
        return Some(Vec::new());
    }
    let items = value.items().iter().enumerate();
    let mut below = items
        .map(|(index, item)| (Step::Item(index, item), item))
        .chain(value.entries().map(|(key, field)| (Step::Key(key), field)));
    below.find_map(|(step, value)| {
        let mut steps = steps_back(value, wanted)?;
        steps.push(step);
        Some(steps)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::view::{InferenceService, Object};
    use serde_json::json;

    #[test]
    fn a_field_knows_its_path_even_if_it_is_missing() {
        let twin = json!({"name": "a", "env": [{"name": "A"}]});
        let object = json!({"spec": {"predictor": {"containers": [twin, twin]}}});
        let predictor = InferenceService::of(&object).spec().predictor();
        let second = predictor.containers().iter().next_back().unwrap();
        let path = |node: Node<'_>| node.path_within(&object).to_string();
        assert_eq!(
            path(second.env().first().name().node()),
            "spec.predictor.containers[1].env[0].name"
        );
        assert_eq!(
            path(predictor.logger().storage().key().node()),
            "spec.predictor.logger.storage.key"
        );
        assert_eq!(
            path(Object::of(&object).annotations().get("a/b").node()),
            "metadata.annotations[a/b]"
        );
    }

    #[test]
    fn two_missing_values_are_not_a_match() {
        let blank = Object::of(&Value::Null).metadata();
        assert!(!blank.uid().matches(blank.uid()) && blank.uid() != "");
    }
}
