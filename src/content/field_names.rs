//! Lists the keys of a struct by intercepting its `Deserialize` implementation.

use serde::{
    Deserializer,
    de::{DeserializeOwned, Error, Visitor, value},
    forward_to_deserialize_any,
};

/// Returns the keys that `T` reads, or `None` if it does not deserialize as a struct.
pub(crate) fn list_field_names<T: DeserializeOwned>() -> Option<&'static [&'static str]> {
    let mut field_names = None;
    _ = T::deserialize(FieldRecorder(&mut field_names));
    field_names
}

/// A deserializer that stores the field names of a struct, and always fails.
struct FieldRecorder<'a>(&'a mut Option<&'static [&'static str]>);

impl<'de> Deserializer<'de> for FieldRecorder<'_> {
    type Error = value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(Error::custom("`FieldRecorder` has no data"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        field_names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = Some(field_names);
        self.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
