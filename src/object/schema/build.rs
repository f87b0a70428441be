//! The builder methods of `Field` and `Shape`, with which views declare their shapes.

use super::{
    builtin,
    shape::{Field, Shape},
};
use serde_json::Value;
use std::sync::Arc;

impl Field {
    pub(crate) fn of(shape: Shape) -> Field {
        Field {
            shape,
            required: false,
            default: None,
        }
    }

    pub(crate) fn required(self) -> Field {
        Field {
            required: true,
            ..self
        }
    }

    pub(crate) fn one_of(self, choices: &'static [&'static str]) -> Field {
        self.shaped(Shape::Choice(choices))
    }

    pub(crate) fn between(self, min: i32, max: i32) -> Field {
        self.shaped(Shape::Integer {
            min: min.into(),
            max: max.into(),
        })
    }

    pub(crate) fn or(self, default: impl Into<Value>) -> Field {
        Field {
            default: Some(default.into()),
            ..self
        }
    }

    /// Lets the field hold any value. This is for a status, which no user writes, and for a spec or
    /// a config that another project defines, such as an HTTPRoute's spec.
    pub(crate) fn unchecked(self) -> Field {
        self.shaped(Shape::Any)
    }

    fn shaped(self, shape: Shape) -> Field {
        Field { shape, ..self }
    }
}

impl Shape {
    /// Returns an object shape with this shape's fields and `more`.
    pub(crate) fn with(self, more: impl IntoIterator<Item = (&'static str, Field)>) -> Shape {
        let mut fields = match self {
            Shape::Object(fields) => fields,
            _ => Arc::default(),
        };
        Arc::make_mut(&mut fields)
            .extend(more.into_iter().map(|(key, field)| (key.to_owned(), field)));
        Shape::Object(fields)
    }

    /// Returns the whole shape of the Kubernetes type `name`. Debug builds assert that this shape
    /// is a part of it.
    pub(crate) fn completed_from(self, name: &str) -> Shape {
        let whole = builtin::shape(name);
        debug_assert!(
            self.is_part_of(&whole),
            "the view of {name} has a field that Kubernetes lacks"
        );
        whole
    }

    fn is_part_of(&self, whole: &Shape) -> bool {
        match (self, whole) {
            (Shape::Any, _) => true,
            (Shape::List(part), Shape::List(whole)) | (Shape::Map(part), Shape::Map(whole)) => {
                part.is_part_of(whole)
            }
            (Shape::Object(part), Shape::Object(whole)) => part.iter().all(|(key, field)| {
                whole
                    .get(key)
                    .is_some_and(|same| field.shape.is_part_of(&same.shape))
            }),
            _ => std::mem::discriminant(self) == std::mem::discriminant(whole),
        }
    }
}
