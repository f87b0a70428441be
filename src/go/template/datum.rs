//! The values that a template works with: JSON, with the Go type behind it where that matters.

use super::error::{Result, fail};
use crate::{
    json::{Json, size::Size},
    text::quoted,
};
use serde_json::Value;
use std::borrow::Cow;

/// What a template must know of a Go type and cannot learn from JSON: the Go names of its fields,
/// and the value that a missing field reads as.
pub trait Described {
    fn form(&self) -> Form;
    /// Looks up a struct's field by its Go name, and returns its value within `of` and its type.
    fn field<'a>(&'a self, of: &'a Value, name: &str) -> Option<(&'a Value, Type<'a>)>;
    /// Returns the type of a list's or a map's items.
    fn item(&self) -> Type<'_>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Bool,
    Int,
    Text,
    List,
    Map,
    Struct,
    /// The Go type is not fixed, so the value is whatever its JSON is.
    Open,
}

#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub described: &'a dyn Described,
    pub is_pointer: bool,
}

/// A value in a template, with its Go type if that is known. The value is borrowed wherever it can
/// be, so that naming a large one costs no more than naming a small one.
#[derive(Clone, Default)]
pub struct Datum<'a> {
    pub value: Cow<'a, Value>,
    r#type: Option<Type<'a>>,
}

impl From<Value> for Datum<'_> {
    fn from(value: Value) -> Self {
        Datum {
            value: Cow::Owned(value),
            r#type: None,
        }
    }
}

impl<'a> Datum<'a> {
    pub fn new(value: &'a Value, r#type: Option<Type<'a>>) -> Datum<'a> {
        let by_value = r#type.filter(|it| !it.is_pointer && value.is_null());
        let value = match by_value.map(|it| it.described.form()) {
            Some(Form::Bool) => Cow::Owned(false.into()),
            Some(Form::Int) => Cow::Owned(0.into()),
            Some(Form::Text) => Cow::Owned("".into()),
            Some(Form::List) => Cow::Owned(Value::Array(Vec::new())),
            Some(Form::Map | Form::Struct) => Cow::Owned(Value::Object(Default::default())),
            Some(Form::Open) | None => Cow::Borrowed(value),
        };
        Datum { value, r#type }
    }

    /// Returns the value if it is borrowed, or else null. Fields and map keys are looked up through
    /// this, so a value that a template function made has no fields to read or copy.
    fn borrowed(&self) -> &'a Value {
        match self.value {
            Cow::Borrowed(value) => value,
            Cow::Owned(_) => &Value::Null,
        }
    }

    /// Returns the size that a clone of this datum copies, which is zero for a borrowed value.
    pub fn copied(&self) -> Size {
        match &self.value {
            Cow::Borrowed(_) => Size::default(),
            Cow::Owned(value) => {
                let size = Size::of(value);
                Size::text(size.values + size.bytes)
            }
        }
    }

    fn form(&self) -> Option<Form> {
        self.r#type.map(|it| it.described.form())
    }

    pub fn is_pointer(&self) -> bool {
        self.r#type.is_some_and(|it| it.is_pointer)
    }

    pub fn is_true(&self) -> bool {
        match &*self.value {
            Value::Null => false,
            _ if self.is_pointer() || self.form() == Some(Form::Struct) => true,
            Value::Bool(flag) => *flag,
            Value::Number(_) => *self.value != 0,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(fields) => !fields.is_empty(),
        }
    }

    /// Evaluates `.name` on this value. Of the values with no Go type, `root` is treated as a
    /// struct, so naming a field that it lacks is an error. The objects below `root` are treated as
    /// maps.
    pub fn field(&self, name: &str, root: &Value) -> Result<Datum<'a>> {
        let of = self.borrowed();
        let found = match self.r#type {
            None => {
                let is_map = !std::ptr::eq(of, root) && (of.is_object() || self.value.is_null());
                let value = of.get(name).or(is_map.then_some(&Value::Null));
                value.map(|value| Datum::new(value, None))
            }
            Some(_) if self.is_pointer() && of.is_null() => {
                return fail(format!(
                    "it reads {} of something that is not set; test that first, with if or with",
                    quoted(name)
                ));
            }
            Some(_) if self.form() == Some(Form::Map) => of.get(name).map(|it| self.item(it)),
            Some(known) => {
                let field = known.described.field(of, name);
                field.map(|(value, known)| Datum::new(value, Some(known)))
            }
        };
        found.map_or_else(|| fail(format!("there is no field {}", quoted(name))), Ok)
    }

    fn item(&self, value: &'a Value) -> Datum<'a> {
        Datum::new(value, self.r#type.map(|it| it.described.item()))
    }

    /// Returns the item of a list or a map, as Go's `index` does. A key that a map lacks reads as
    /// the zero value of its items.
    pub fn index(&self, key: &Value) -> Option<Datum<'a>> {
        match (&self.value, key) {
            (Cow::Owned(Value::Array(items)), _) => {
                let item = items.get(usize::try_from(key.as_u64()?).ok()?)?;
                Some(item.clone().into())
            }
            (Cow::Borrowed(Value::Array(items)), _) => {
                Some(self.item(items.get(usize::try_from(key.as_u64()?).ok()?)?))
            }
            (_, Value::String(key)) if self.value.is_object() || self.value.is_null() => {
                let value = &self.borrowed()[key];
                match self.form() {
                    None => Some(Value::from(value.text()).into()),
                    Some(Form::Map | Form::Open) => Some(self.item(value)),
                    Some(_) => None,
                }
            }
            _ => None,
        }
    }

    /// Returns what `range` goes through: each key or index, with its item.
    pub fn members(&self) -> Result<Box<dyn Iterator<Item = (Value, Datum<'a>)> + '_>> {
        let at = move |key: Value| Some((key.clone(), self.index(&key)?));
        Ok(match &*self.value {
            Value::Null => Box::new(std::iter::empty()),
            Value::Array(items) => Box::new((0..items.len()).map(Value::from).filter_map(at)),
            Value::Object(_) if self.form() != Some(Form::Struct) => {
                let entries = self.borrowed().entries();
                Box::new(entries.map(|(key, value)| (key.into(), self.item(value))))
            }
            Value::Number(count) => {
                let all = (0..count.as_i64().unwrap_or(0)).map(Value::from);
                Box::new(all.map(|index| (index.clone(), index.into())))
            }
            _ => return fail("range needs a list, a map or a number"),
        })
    }

    pub fn printed(&self) -> Result<Cow<'_, str>> {
        let members = |text: fn(&Value, &str) -> String| -> Result<String> {
            let mut all = Vec::new();
            for (key, member) in self.members()? {
                all.push(text(&key, &member.printed()?));
            }
            Ok(all.join(" "))
        };
        Ok(match &*self.value {
            Value::Null if self.is_pointer() => "<nil>".into(),
            Value::Null => "<no value>".into(),
            Value::String(text) => text.into(),
            _ if self.form() == Some(Form::Struct) => {
                return fail("it prints a whole struct; name one of its fields");
            }
            Value::Array(_) => format!("[{}]", members(|_, item| item.to_owned())?).into(),
            Value::Object(_) => {
                let pairs = members(|key, item| format!("{}:{item}", key.text()))?;
                format!("map[{pairs}]").into()
            }
            value => value.to_string().into(),
        })
    }
}
