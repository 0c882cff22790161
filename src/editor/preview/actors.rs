//! Lists a level's actors and its start, from the map and from `actors`.

use std::{collections::HashMap, sync::Arc};

use super::textures::TextureCache;
use crate::{
    content::{Actor, Facing, Figure, Parts, Pose, limits},
    editor::{document::LevelModel, operations::get_position},
    grid::{Cell, Grid},
    sim::Look,
};

/// Where an actor is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActorSource {
    /// The symbol in this cell, or the `start` key.
    Cell(Cell),
    /// The element of `actors` at this index.
    Placement(usize),
}

#[derive(Clone)]
pub struct ActorInstance {
    pub source: ActorSource,
    pub pose: Pose,
    pub is_start: bool,
    /// Its components. An unknown actor and the start have none.
    pub actor: Arc<Actor>,
    pub figure: Option<Arc<Figure>>,
    pub is_deferred: bool,
}

/// Returns the cells whose symbol is a key of `values`, each with that key's value.
pub(super) fn find_symbols<'a, T>(
    symbols: &'a Grid<char>,
    values: &'a [(char, T)],
) -> impl Iterator<Item = (Cell, &'a T)> {
    let table_length = values.iter().map(|(symbol, _)| *symbol as usize + 1).max().unwrap_or(0);
    let mut table = vec![None; table_length];
    values.iter().for_each(|(symbol, value)| table[*symbol as usize] = Some(value));
    let width = symbols.width() as usize;
    symbols.values().iter().enumerate().filter_map(move |(index, &symbol)| {
        let value = (*table.get(symbol as usize)?)?;
        Some((Cell::new((index % width) as i32, (index / width) as i32), value))
    })
}

pub fn list_actors(model: &LevelModel, textures: &mut TextureCache) -> Vec<ActorInstance> {
    let mut prototypes = HashMap::new();
    let mut create_instance = |name: Option<&str>, with: &Parts, facing: Option<Facing>| {
        let mut build_prototype = || {
            let actor =
                name.and_then(|name| model.content.actors.get(name)).map_or_default(|actor| {
                    if with.is_empty() {
                        actor.clone()
                    } else {
                        actor.with_valid_overrides(with, &model.content).into()
                    }
                });
            let figure = actor.get::<Look>().and_then(|look| textures.load_figure(&look.model));
            (actor, figure)
        };
        let (actor, figure) = match with.is_empty() {
            true => {
                prototypes.entry(name.map(str::to_owned)).or_insert_with(build_prototype).clone()
            }
            false => build_prototype(),
        };
        let pose = Pose { angle: facing.unwrap_or_default().0, ..Pose::default() };
        let source = ActorSource::Placement(0);
        ActorInstance { source, pose, is_start: name.is_none(), actor, figure, is_deferred: false }
    };
    let place = |instance: &ActorInstance, source, position| ActorInstance {
        source,
        pose: Pose { position, ..instance.pose },
        ..instance.clone()
    };

    let entries = model.iter_legend().filter(|(_, entry)| entry.actor.is_some() || entry.start);
    let by_symbol = entries.map(|(symbol, entry)| {
        let instance = create_instance(entry.actor.as_deref(), &entry.with, entry.facing);
        (symbol, ActorInstance { is_deferred: entry.deferred, ..instance })
    });
    let by_symbol: Vec<_> = by_symbol.collect();
    let mut instances: Vec<ActorInstance> = find_symbols(&model.symbols, &by_symbol)
        .map(|(cell, instance)| place(instance, ActorSource::Cell(cell), cell.centre()))
        .take(limits::ACTORS)
        .collect();
    for (index, placement) in model.definitions.iter_actors() {
        let mut instance =
            create_instance(Some(&placement.actor), &placement.with, placement.facing);
        (instance.source, instance.is_deferred) =
            (ActorSource::Placement(index), placement.deferred);
        instance.pose.position = get_position(placement.at);
        instances.push(instance);
    }
    if let Some(start) = &model.definitions.settings.start {
        let (instance, position) =
            (create_instance(None, &Parts::default(), Some(start.facing)), get_position(start.at));
        instances.push(place(&instance, ActorSource::Cell(Cell::at(position)), position));
    }
    instances
}
