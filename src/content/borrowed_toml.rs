//! Deserialization of a TOML tree by reference. The `toml` crate only deserializes an owned tree.

use serde::de::{
    Deserializer, IntoDeserializer, Visitor,
    value::{MapDeserializer, SeqDeserializer},
};
use toml::{Table, Value, de::Error};

/// A node of a TOML tree. It deserializes to the same result as the equivalent [`Value`].
#[derive(Clone, Copy)]
pub(super) enum BorrowedToml<'a> {
    Key(&'a str),
    Table(&'a Table),
    Value(&'a Value),
}

impl<'de> IntoDeserializer<'de, Error> for BorrowedToml<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for BorrowedToml<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Key(key) => visitor.visit_str(key),
            Self::Value(Value::String(text)) => visitor.visit_str(text),
            Self::Value(&Value::Integer(number)) => visitor.visit_i64(number),
            Self::Value(&Value::Float(number)) => visitor.visit_f64(number),
            Self::Value(&Value::Boolean(flag)) => visitor.visit_bool(flag),
            Self::Value(Value::Datetime(datetime)) => visitor.visit_str(&datetime.to_string()),
            Self::Value(Value::Array(items)) => {
                let mut iter = items.iter().map(BorrowedToml::Value);
                let value = visitor.visit_seq(SeqDeserializer::<_, Error>::new(&mut iter))?;
                match iter.next() {
                    None => Ok(value),
                    Some(_) => Err(serde::de::Error::invalid_length(
                        items.len(),
                        &"fewer elements in array",
                    )),
                }
            }
            Self::Table(table) | Self::Value(Value::Table(table)) => {
                MapDeserializer::<_, Error>::new(iter_entries(table)).deserialize_any(visitor)
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        // An enum is small, so a copy is cheap.
        let value = match self {
            Self::Key(key) => Value::String(key.to_owned()),
            Self::Table(table) => Value::Table(table.clone()),
            Self::Value(value) => value.clone(),
        };
        value.deserialize_enum(name, variants, visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct identifier ignored_any
    }
}

fn iter_entries(table: &Table) -> impl Iterator<Item = (BorrowedToml<'_>, BorrowedToml<'_>)> {
    table.iter().map(|(key, value)| (BorrowedToml::Key(key), BorrowedToml::Value(value)))
}
