//! The `keep` generator. It partitions the map into regions, builds a lock-and-key graph over them,
//! carves a room in each, and then connects, decorates and populates the rooms.

mod decoration;
mod encounters;
mod heights;
mod lights;
mod mechanisms;
mod partition;
mod passages;
mod room;
mod room_graph;
mod shape;
mod theme;

use glam::UVec2;

use self::{
    partition::Partition,
    room::Room,
    room_graph::{ConnectionKind, RoomGraph, RoomRole},
    theme::Theme,
};
use super::{
    enemies::SupplyBudget,
    map_builder::{MapBuilder, parse_paint},
    rng::GeneratorRng,
};
use crate::{
    content::{Draft, Parts},
    diagnostic::InRange,
    grid::Cell,
};

pub(super) const MIN_SIDE: u32 = 16;
pub(super) const DEFAULT_SIDE: u32 = 48;

/// State shared by all generation passes.
struct KeepBuilder {
    map: MapBuilder,
    rng: GeneratorRng,
    theme: &'static Theme,
    supplies: SupplyBudget,
    /// Positions of the lights in the room being decorated.
    light_cells: Vec<Cell>,
}

pub(super) fn generate_draft(seed: u64, size: UVec2) -> Draft {
    let mut rng = GeneratorRng::new(seed, 0);
    let theme = Theme::choose_random(&mut rng);
    let name = theme.generate_level_name(&mut rng);
    let map = MapBuilder::filled_with_wall(size, &theme.wall);
    let partition = Partition::split_map(map.get_bounds(), &mut rng);
    let graph = RoomGraph::from_partition(&partition, &mut rng);
    let mut builder =
        KeepBuilder { map, rng, theme, supplies: SupplyBudget::default(), light_cells: Vec::new() };

    let mut rooms: Vec<Room> = Vec::new();
    for node in &graph.nodes {
        let parent_template = node.parent.map(|parent| rooms[parent].template);
        rooms.push(builder.build_room(partition.regions[node.region_index], node, parent_template));
    }
    let openings: Vec<Cell> =
        graph.edges.iter().map(|edge| builder.connect_rooms(&mut rooms, edge)).collect();
    for (edge, &door_cell) in graph.edges.iter().zip(&openings) {
        let (from, to) = (&rooms[edge.from], &rooms[edge.to]);
        // The lever is in the only room that leads to the gate, so it is always reached first.
        if matches!(edge.kind, ConnectionKind::Door)
            && matches!(to.role, RoomRole::Storeroom | RoomRole::Armoury(_) | RoomRole::Key(_))
            && to.doorways.len() == 1
        {
            builder.add_lever(from, door_cell);
        }
    }
    builder.plan_heights(&rooms, &graph);
    rooms.iter().for_each(|room| builder.decorate_room(room));
    rooms.iter().for_each(|room| builder.populate_room(room));

    builder.map.into_draft(Draft {
        name,
        intro: Some(format!("Seed {seed}")),
        par: Some(InRange((15 * rooms.len()).min(3600) as f32)),
        music: Some(theme.music.clone()),
        preset: Some("campaign".into()),
        player: Parts(toml::toml! { arsenal = { ammo = { bullets = 100 } } }),
        weapons: Some(vec!["knife".into(), "pistol".into()]),
        fog: InRange(theme.fog),
        fog_colour: theme.fog_colour,
        ambient: theme.ambient,
        floor: parse_paint(&theme.floor),
        ceiling: parse_paint(&theme.ceiling),
        side: Some(parse_paint(&theme.wall)),
        ..Draft::default()
    })
}
