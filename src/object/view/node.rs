//! A place in an object, whether or not there is a value in it.

use crate::{
    json::Json,
    object::{
        path::{FieldPath, Trail},
        schema::Shape,
    },
};
use serde_json::Value;

/// A typed way to read some JSON. Nothing is copied, so unknown fields and the order of lists stay.
pub trait View<'a>: Copy {
    fn at(node: Node<'a>) -> Self;
    fn node(self) -> Node<'a>;
    fn shape() -> Shape;
}

/// Its path is not kept, but looked up when there is something to say of it.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// The value, or else the nearest one above that exists.
    found: &'a Value,
    /// The keys from there to here. A path ends after the third.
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

    /// Null if there is no value.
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

    /// The same place, read as another type.
    pub fn view<V: View<'a>>(self) -> V {
        V::at(self)
    }

    pub fn field<V: View<'a>>(mut self, key: &'a str) -> V {
        if let Some(value) = self.json().get(key) {
            return Node::of(value).view();
        }
        if let Some(free) = self.missing.iter_mut().find(|step| step.is_none()) {
            *free = Some(key);
        }
        self.view()
    }

    /// This walks the object, so it is only for what will be shown.
    pub fn path_within(self, object: &Value) -> FieldPath {
        let found = search(object, self.found, &Trail::Root).unwrap_or_default();
        self.missing
            .into_iter()
            .flatten()
            .fold(found, |path, key| path.field(key))
    }
}

fn search(value: &Value, wanted: &Value, at: &Trail<'_>) -> Option<FieldPath> {
    match value {
        _ if std::ptr::eq(value, wanted) => Some(at.path()),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| search(item, wanted, &Trail::Index(at, index))),
        Value::Object(fields) => fields
            .iter()
            .find_map(|(key, field)| search(field, wanted, &Trail::Field(at, key))),
        _ => None,
    }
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
