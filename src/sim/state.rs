//! Hashing, capture and restore of the simulation state, through one registry of types.

use std::collections::BTreeMap;

use bevy::{
    ecs::schedule::{ExecutorKind, ScheduleLabel},
    prelude::*,
};
use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{BoundedDecoder, Id};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<HashAccumulator>().edit_schedule(HashSchedule, |schedule| {
        schedule.set_executor_kind(ExecutorKind::SingleThreaded);
    });
}

/// Returns a hash of all registered components and resources. Only changed values are rehashed.
pub fn state_hash(world: &mut World) -> u64 {
    world.run_schedule(HashSchedule);
    std::mem::take(&mut world.resource_mut::<HashAccumulator>().0)
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct HashSchedule;

/// Wrapping sum of per-value hashes, so the result is independent of entity and system order.
#[derive(Resource, Default)]
struct HashAccumulator(u64);

#[derive(Resource, Default)]
pub(super) struct StateRegistry(pub BTreeMap<&'static str, StateTypeFns>);

#[derive(Clone, Copy)]
pub(super) struct StateTypeFns {
    pub capture: fn(&mut World) -> Option<Vec<u8>>,
    pub decode: fn(&[u8], &mut BoundedDecoder) -> Result<DecodedEntry, rmp_serde::decode::Error>,
    reset: fn(&mut World),
}

/// A decoded snapshot entry, ready for insertion into a `World`.
pub(super) enum DecodedEntry {
    Resource(Box<dyn FnOnce(&mut World)>),
    /// The ids of the entities with this component, and a closure that inserts the next value per
    /// call.
    Component(Vec<Id>, Box<dyn FnMut(&mut EntityWorldMut)>),
}

fn register_state_type(app: &mut App, name: &'static str, type_fns: StateTypeFns) {
    let mut registry = app.world_mut().get_resource_or_insert_with(StateRegistry::default);
    assert!(
        registry.0.insert(name, type_fns).is_none(),
        "duplicate registration of state type `{name}`"
    );
}

pub(super) fn reset_resources(world: &mut World) {
    world
        .resource::<StateRegistry>()
        .0
        .clone()
        .values()
        .for_each(|type_fns| (type_fns.reset)(world));
}

pub(super) fn register_component_type<T>(app: &mut App, name: &'static str)
where
    T: Component + Serialize + DeserializeOwned,
{
    let capture = |world: &mut World| {
        let mut rows: Vec<(&Id, &T)> = world.query::<(&Id, &T)>().iter(world).collect();
        rows.sort_unstable_by_key(|&(&id, _)| id);
        (!rows.is_empty()).then(|| encode_value(&rows))
    };
    let decode = |bytes: &[u8], decoder: &mut BoundedDecoder| {
        let (ids, values): (_, Vec<T>) = decoder.decode_rows::<T>(bytes)?.into_iter().unzip();
        let mut values = values.into_iter();
        let insert_next =
            move |entity: &mut EntityWorldMut| _ = values.next().map(|value| entity.insert(value));
        Ok(DecodedEntry::Component(ids, Box::new(insert_next)))
    };
    register_state_type(app, name, StateTypeFns { capture, decode, reset: |_| {} });

    let seed = xxh3_64(name.as_bytes());
    let hash_system = move |rows: Query<(Entity, &Id, Ref<T>)>,
                            mut accumulator: ResMut<HashAccumulator>,
                            mut cached_hashes: Local<Vec<u64>>,
                            mut buffer: Local<Vec<u8>>| {
        let mut total = 0u64;
        for (entity, id, value) in &rows {
            let entity_index = entity.index() as usize;
            if entity_index >= cached_hashes.len() {
                cached_hashes.resize(entity_index + 1, 0);
            }
            if value.is_changed() {
                cached_hashes[entity_index] = hash_value(&(id, &*value), seed, &mut buffer);
            }
            total = total.wrapping_add(cached_hashes[entity_index]);
        }
        accumulator.0 = accumulator.0.wrapping_add(total);
    };
    app.add_systems(HashSchedule, hash_system);
}

pub(super) fn register_resource_type<T>(app: &mut App, name: &'static str)
where
    T: Resource + Default + Serialize + DeserializeOwned,
{
    let capture = |world: &mut World| Some(encode_value(world.resource::<T>()));
    let decode = |bytes: &[u8], decoder: &mut BoundedDecoder| {
        let value: T = decoder.decode_value(bytes)?;
        Ok(DecodedEntry::Resource(Box::new(|world| world.insert_resource(value))))
    };
    register_state_type(
        app,
        name,
        StateTypeFns { capture, decode, reset: |world| world.insert_resource(T::default()) },
    );

    let seed = xxh3_64(name.as_bytes());
    let hash_system = move |value: Res<T>,
                            mut accumulator: ResMut<HashAccumulator>,
                            mut cached_hash: Local<u64>,
                            mut buffer: Local<Vec<u8>>| {
        if value.is_changed() {
            *cached_hash = hash_value(&*value, seed, &mut buffer);
        }
        accumulator.0 = accumulator.0.wrapping_add(*cached_hash);
    };
    app.add_systems(HashSchedule, hash_system);
}

fn encode_value(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("failed to serialise registered state")
}

fn hash_value(value: &impl Serialize, seed: u64, buffer: &mut Vec<u8>) -> u64 {
    buffer.clear();
    rmp_serde::encode::write(buffer, value).expect("failed to serialise registered state");
    xxh3_64_with_seed(buffer, seed)
}
