//! JSON read as Go reads it: a key matches in any letter case, and `null` leaves a field at its
//! default.

use serde::de::{
    DeserializeOwned, Deserializer, IntoDeserializer, Visitor, value::MapDeserializer,
};
use serde_json::{Error, Value};

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err("it is empty; write {} for the defaults".into());
    }
    let value = serde_json::from_str(text).map_err(|error| {
        let line = text
            .lines()
            .nth(error.line().saturating_sub(1))
            .unwrap_or_default();
        let comment = matches!(
            line.as_bytes().get(error.column().saturating_sub(1)),
            Some(b'#' | b'/')
        );
        format!(
            "it is not JSON: {error}{}",
            if comment {
                " (JSON has no comments)"
            } else {
                ""
            }
        )
    })?;
    serde_path_to_error::deserialize(Lenient(value))
        .map_err(|error| format!("{}: {}", error.path(), error.inner()))
}

struct Lenient(Value);

impl<'de> IntoDeserializer<'de, Error> for Lenient {
    type Deserializer = Lenient;

    fn into_deserializer(self) -> Lenient {
        self
    }
}

impl<'de> Deserializer<'de> for Lenient {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let given = match self.0 {
            Value::Object(given) => given,
            Value::Null => serde_json::Map::new(),
            _ => return Err(serde::de::Error::custom("expected a JSON object")),
        };
        let matched = fields.iter().filter_map(|field| {
            let any_case = || {
                given
                    .iter()
                    .find(|(key, _)| key.eq_ignore_ascii_case(field))
                    .map(|(_, value)| value)
            };
            let value = given
                .get(*field)
                .or_else(any_case)
                .filter(|value| !value.is_null())?;
            Some((*field, Lenient(value.clone())))
        });
        visitor.visit_map(MapDeserializer::new(matched))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string
        bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
