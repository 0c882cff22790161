//! One depth of the endless Tomb: a vestibule, set pieces on both sides of a maze, and a shrine.

use super::{
    MazeEnds, generate_maze, get_size_for_depth, get_theme,
    rewards::{Reward, choose_rewards},
    sections::{Section, join_sections},
    theme::{TOMB_THEMES, TombTheme},
};
use crate::{
    content::{Difficulty, Draft, Entry, Paint, Parts},
    diagnostic::InRange,
    generator::{map_builder::AssetName, rng::GeneratorRng},
};

const SET_PIECES: [&str; 6] = [
    include_str!("rooms/arena.toml"),
    include_str!("rooms/chasm.toml"),
    include_str!("rooms/furnace.toml"),
    include_str!("rooms/galleries.toml"),
    include_str!("rooms/treasury.toml"),
    include_str!("rooms/ziggurat.toml"),
];
/// The bosses, in the order in which they are met.
const BOSSES: [AssetName; 3] = ["master_gunner", "chaplain", "castellan"];
/// Each depth that is a multiple of this ends with a boss. It is also the length of a theme.
const BOSS_INTERVAL: u32 = 3;
const BOSS_HEALTH_PER_DEPTH: u32 = 300;
const MAX_BOSS_HEALTH: u32 = 9000;
/// The first depth with three set pieces.
const LONG_ROUTE_DEPTH: u32 = 7;
/// From this depth, a room's enemies appear one difficulty earlier.
const CROWDED_DEPTH: u32 = 10;
/// Each enemy that a room may place, with its replacements and the first depth of each.
const ENEMY_ROLES: [(AssetName, &[(u32, AssetName)]); 5] = [
    ("guard", &[(1, "guard"), (2, "sentry"), (4, "sergeant"), (7, "grenadier"), (11, "warlock")]),
    ("hound", &[(1, "hound"), (2, "skeleton"), (5, "shieldbearer"), (10, "brute")]),
    ("marksman", &[(1, "guard"), (4, "marksman"), (7, "warlock")]),
    ("bat", &[(1, "bat"), (5, "wraith")]),
    ("brute", &[(1, "skeleton"), (2, "shieldbearer"), (4, "brute")]),
];

pub(in crate::generator) fn generate_depth(seed: u64, depth: u32) -> Draft {
    let maze = generate_maze(seed, depth, get_size_for_depth(depth), MazeEnds::Doorways);
    // The maze has used the stream `depth` of `seed`.
    let mut rng = GeneratorRng::new(!seed, depth);
    let mut rooms = rng.collect_shuffled(SET_PIECES);
    rooms.truncate(if depth < LONG_ROUTE_DEPTH { 2 } else { 3 });
    if depth.is_multiple_of(BOSS_INTERVAL) {
        rooms.pop();
        rooms.push(include_str!("rooms/throne.toml"));
    }
    rooms.insert(0, include_str!("rooms/vestibule.toml"));
    rooms.push(include_str!("rooms/shrine.toml"));

    let rewards = choose_rewards(seed, depth, &mut rng);
    let mut adapter = RoomAdapter { depth, theme: get_theme(depth), rewards, rng };
    let mut sections: Vec<Section> =
        rooms.into_iter().map(|room| adapter.load_room(room)).collect();
    let par = maze.par.map(|par| InRange(*par + 30.0 * sections.len() as f32));
    let base = Draft {
        par,
        preset: Some("campaign".into()),
        fog: InRange(28.0),
        player: Parts(toml::toml! { arsenal = { ammo = { bullets = 50, shells = 6 } } }),
        areas: Vec::new(),
        actors: Vec::new(),
        ..maze.clone()
    };
    sections.insert(2, Section::from_draft(maze));
    join_sections(sections, base)
}

/// Fits rooms to one depth.
struct RoomAdapter {
    depth: u32,
    theme: &'static TombTheme,
    rewards: Vec<&'static Reward>,
    rng: GeneratorRng,
}

impl RoomAdapter {
    fn load_room(&mut self, text: &str) -> Section {
        let mut room = Section::parse_room(text);
        room.rows.iter_mut().flatten().for_each(|entry| self.adapt_entry(entry));
        for placement in &mut room.draft.actors {
            self.adapt_actor(&mut placement.actor, &mut placement.from);
        }
        room
    }

    fn adapt_entry(&mut self, entry: &mut Entry) {
        if let Some(Paint::Texture(name)) = &mut entry.wall {
            let [room_walls, theme_walls] =
                [&TOMB_THEMES[0], self.theme].map(TombTheme::list_walls);
            let replacement = room_walls.zip(theme_walls).find(|(wall, _)| wall == name);
            replacement.into_iter().for_each(|(_, wall)| *name = wall.into());
        }
        let reward_index = entry.tag.as_deref().and_then(|tag| tag.strip_prefix("reward_"));
        if let Some(index) = reward_index.and_then(|index| index.parse::<usize>().ok()) {
            self.rewards[index].apply_to_entry(entry);
        } else if entry.actor.as_deref() == Some("castellan") {
            let boss_index = (self.depth / BOSS_INTERVAL - 1) as usize % BOSSES.len();
            let points = self.depth.saturating_mul(BOSS_HEALTH_PER_DEPTH).min(MAX_BOSS_HEALTH);
            entry.actor = Some(BOSSES[boss_index].into());
            entry.with.0.extend(toml::toml! { health = { points = points } });
        } else if let Some(actor) = &mut entry.actor {
            self.adapt_actor(actor, &mut entry.from);
        }
    }

    fn adapt_actor(&mut self, actor: &mut String, min_difficulty: &mut Option<Difficulty>) {
        if actor == TOMB_THEMES[0].lamp {
            *actor = self.theme.lamp.into();
        }
        let Some((_, kinds)) = ENEMY_ROLES.iter().find(|(role, _)| role == actor) else { return };
        let max_index = kinds.iter().rposition(|&(depth, _)| depth <= self.depth).unwrap_or(0);
        // The greatest of several draws favours the stronger kinds as the depth grows.
        let draws =
            (0..=(self.depth / 8).min(4)).map(|_| self.rng.sample_range(0..=max_index as i32));
        *actor = kinds[draws.max().unwrap_or(0) as usize].1.into();
        if self.depth >= CROWDED_DEPTH {
            *min_difficulty =
                (*min_difficulty == Some(Difficulty::Hard)).then_some(Difficulty::Normal);
        }
    }
}
