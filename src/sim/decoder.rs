//! Bounded decoding of untrusted MessagePack.
//!
//! One input byte can decode to 100 bytes in memory, so a file size limit is insufficient. Values
//! are counted before any is allocated.

use std::fmt;

use rmp_serde::decode::Error;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::Id;
use crate::diagnostic::{Budget, BudgetUnit};

/// Sufficient for a level with the maximum actor count, each with 12 components and a patrol route.
const MAX_VALUE_COUNT: u64 = 2_000_000;
const MAX_DEPTH: u32 = 64;
/// The memory cost of a map entry, relative to a list item.
const MAP_ENTRY_COST: usize = 4;
/// Nesting depths of each pair and each value in `[[id, value], ...]`. Their sizes are fixed by
/// their types, so they are not counted.
const PAIR_DEPTH: u32 = 1;
const VALUE_DEPTH: u32 = 2;

/// A decoder that fails once the total value count across all calls exceeds `MAX_VALUE_COUNT`.
pub(crate) struct BoundedDecoder {
    budget: Budget,
}

impl Default for BoundedDecoder {
    fn default() -> Self {
        Self {
            budget: Budget::new("the stored data", MAX_VALUE_COUNT, BudgetUnit::Items("values")),
        }
    }
}

impl BoundedDecoder {
    pub fn decode_value<T: DeserializeOwned>(&mut self, bytes: &[u8]) -> Result<T, Error> {
        self.decode_at_depth(bytes, VALUE_DEPTH)
    }

    /// Decodes a list of `(id, component)` rows.
    pub(super) fn decode_rows<T: DeserializeOwned>(
        &mut self,
        bytes: &[u8],
    ) -> Result<Vec<(Id, T)>, Error> {
        self.decode_at_depth(bytes, 0)
    }

    fn decode_at_depth<T: DeserializeOwned>(
        &mut self,
        bytes: &[u8],
        depth: u32,
    ) -> Result<T, Error> {
        let counter = ValueCounter { budget: &mut self.budget, depth };
        counter.deserialize(&mut rmp_serde::Deserializer::from_read_ref(bytes))?;
        rmp_serde::from_slice(bytes)
    }
}

/// A serde visitor that counts the values of any input without allocating them.
struct ValueCounter<'a> {
    budget: &'a mut Budget,
    depth: u32,
}

impl ValueCounter<'_> {
    fn enter_child(&mut self) -> ValueCounter<'_> {
        ValueCounter { budget: self.budget, depth: self.depth + 1 }
    }

    fn consume_budget<E: de::Error>(&mut self, cost: usize) -> Result<(), E> {
        self.budget.consume(cost).map_err(E::custom)
    }
}

impl<'de> DeserializeSeed<'de> for ValueCounter<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.depth > MAX_DEPTH {
            return Err(de::Error::custom(format!("nesting depth exceeds {MAX_DEPTH}")));
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($type:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $type)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for ValueCounter<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a scalar, sequence or map")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));
    accept!(visit_str(&str), visit_bytes(&[u8]));

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self.enter_child())?.is_some() {
            self.consume_budget(usize::from(self.depth != PAIR_DEPTH))?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_key_seed(self.enter_child())?.is_some() {
            entries.next_value_seed(self.enter_child())?;
            self.consume_budget(if self.depth == VALUE_DEPTH { 0 } else { MAP_ENTRY_COST })?;
        }
        Ok(())
    }
}
