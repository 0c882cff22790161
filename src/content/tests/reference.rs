//! Tests that the reference documents every key.

use serde::de::{self, DeserializeOwned, Visitor};

use crate::{
    content::{campaign::*, *},
    sim::*,
    support::docs::REFERENCE,
    testing::built_in_content,
};

/// A deserializer that only records the field names of a struct.
struct FieldNameCollector<'a>(&'a mut &'static [&'static str]);

impl<'de> de::Deserializer<'de> for FieldNameCollector<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        panic!("expected a type that deserialises as a struct")
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = keys;
        Err(de::Error::custom("field names recorded"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

fn get_field_names<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut keys: &[&str] = &[];
    _ = T::deserialize(FieldNameCollector(&mut keys));
    keys
}

#[test]
fn reference_documents_every_key_and_component() {
    macro_rules! keys_of {
        ($($table:ty)*) => { [$(get_field_names::<$table>()),*].concat() };
    }
    let keys = keys_of!(
        Draft Entry Start Placement Area Weapon crate::content::Rules Challenge CampaignFile
        EpisodeEntry PageEntry StoryPage Note
        Look Glow Body Health Explosive Bounty Drops Senses Wander Patrol Chase KeepDistance Flee
        Shield Boss BossPhase Summon ArmourPickup PowerUp crate::content::preset::PresetFile
        Attack Projectile Pickup Sign Walk Running Arsenal crate::crawl::Crawl
    );
    let all_names =
        keys.into_iter().chain(built_in_content().vocabulary.iter_names().collect::<Vec<_>>());
    let missing: Vec<&str> =
        all_names.filter(|key| !REFERENCE.contains(&format!("`{key}`"))).collect();
    assert_eq!(missing, [""; 0]);
}
