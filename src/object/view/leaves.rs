//! The views of single values, lists and maps. A value of another type reads as a missing one.

use super::node::{Node, View};
use crate::{
    go::Quantity,
    json::Json,
    object::schema::{
        Shape,
        builtin::{INT32, INT64},
    },
};
use serde_json::Value;
use std::{collections::BTreeMap, marker::PhantomData, ops::Deref, slice, sync::Arc};

macro_rules! leaves {
    ($($(#[$doc:meta])* $name:ident $(<$item:ident>)? = $shape:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a $(, $item)?>(Node<'a>, PhantomData<($($item,)?)>);

        impl<'a $(, $item: View<'a>)?> View<'a> for $name<'a $(, $item)?> {
            fn at(node: Node<'a>) -> Self {
                $name(node, PhantomData)
            }

            fn node(self) -> Node<'a> {
                self.0
            }

            fn shape() -> Shape {
                $shape
            }
        }

        impl<'a $(, $item)?> Deref for $name<'a $(, $item)?> {
            type Target = Node<'a>;

            fn deref(&self) -> &Node<'a> {
                &self.0
            }
        }
    )*};
}

leaves! {
    Text = Shape::Text;
    Flag = Shape::Bool;
    Int32 = INT32;
    Int64 = INT64;
    /// A quantity, such as `500m` or `2Gi`.
    Amount = Shape::Quantity;
    List<T> = Shape::List(Arc::new(T::shape()));
    /// A map whose keys the user chooses, such as labels or resource limits.
    Map<T> = Shape::Map(Arc::new(T::shape()));
}

impl<'a> Text<'a> {
    pub fn get(self) -> Option<&'a str> {
        self.json().as_str()
    }

    /// Returns the string, or `""` if there is none.
    pub fn text(self) -> &'a str {
        self.json().text()
    }

    /// Returns the string, unless it is empty. Go cannot tell an empty string from a missing one.
    pub fn filled(self) -> Option<&'a str> {
        self.json().filled()
    }

    /// Whether both strings are set and equal.
    pub fn matches(self, other: Text<'_>) -> bool {
        self.get().is_some_and(|own| other == own)
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.get() == Some(other)
    }
}

impl Flag<'_> {
    pub fn get(self) -> Option<bool> {
        self.json().as_bool()
    }

    pub fn is_on(self) -> bool {
        self.get() == Some(true)
    }

    /// Whether the flag is explicitly false, which is not the same as being missing.
    pub fn is_off(self) -> bool {
        self.get() == Some(false)
    }
}

impl Int32<'_> {
    pub fn get(self) -> Option<i64> {
        self.json().as_i64()
    }
}

impl Int64<'_> {
    pub fn get(self) -> Option<i64> {
        self.json().as_i64()
    }
}

impl Amount<'_> {
    pub fn get(self) -> Option<Quantity> {
        Quantity::of(self.json())
    }
}

impl<'a, T: View<'a>> List<'a, T> {
    pub fn iter(self) -> Items<'a, T> {
        self.json().items().iter().map(|item| Node::of(item).view())
    }

    pub fn len(self) -> usize {
        self.json().items().len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Returns the first item, which reads as missing if the list is empty.
    pub fn first(self) -> T {
        self.iter().next().unwrap_or_else(|| self.field("0"))
    }

    /// Returns the first item with this `name`.
    pub fn named(self, name: &str) -> Option<T> {
        self.json().named(name).map(|item| Node::of(item).view())
    }
}

pub type Items<'a, T> = std::iter::Map<slice::Iter<'a, Value>, fn(&'a Value) -> T>;

impl<'a, T: View<'a>> IntoIterator for List<'a, T> {
    type Item = T;
    type IntoIter = Items<'a, T>;

    fn into_iter(self) -> Items<'a, T> {
        self.iter()
    }
}

impl<'a> List<'a, Text<'a>> {
    pub fn texts(self) -> impl Iterator<Item = &'a str> + Clone {
        self.json().items().iter().map(Json::text)
    }

    pub fn contains(self, text: &str) -> bool {
        self.json().items().iter().any(|item| item == text)
    }
}

impl<'a, T: View<'a>> Map<'a, T> {
    pub fn get(self, key: &'a str) -> T {
        self.field(key)
    }

    pub fn iter(self) -> impl Iterator<Item = (&'a str, T)> {
        self.json()
            .entries()
            .map(|(key, value)| (key, Node::of(value).view()))
    }

    pub fn keys(self) -> impl Iterator<Item = &'a str> {
        self.json().entries().map(|(key, _)| key)
    }
}

/// A map of strings to strings, such as labels or annotations.
pub type StringMap<'a> = Map<'a, Text<'a>>;

impl StringMap<'_> {
    pub fn to_map(self) -> BTreeMap<String, String> {
        self.iter()
            .map(|(key, value)| (key.to_owned(), value.text().to_owned()))
            .collect()
    }
}
