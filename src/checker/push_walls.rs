//! Computes push-wall tracks, and identifies safe pushes, which the search need not branch on.

use super::{
    actions::iter_with_drops,
    conditions::{Condition, ConditionIndex, ConditionTable},
    script::iter_teleporters,
    zone_graph::resolve_spawn_pose,
};
use crate::{
    content::{Consequence, Content, Difficulty, Level, Structure},
    grid::{Cell, Flood, Grid, Side, Tile},
    navigation::NavMesh,
    sim::{Body, Exit, Pickup, roles},
};

/// Offsets of the eight neighbours, clockwise from east. Even indices share an edge with the cell.
const NEIGHBOUR_OFFSETS: [(i32, i32); 8] =
    [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];

/// The solid body that stops a push-wall from entering a cell.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Blocker {
    #[default]
    None,
    /// The player can destroy it or lead it away.
    Removable,
    Permanent,
}

/// Push-wall data for one cell.
#[derive(Clone, Copy, Default)]
struct CellInfo {
    /// If a push-wall can occupy the cell, the initial cell of one that can, and the cell's
    /// [`Condition::Vacant`].
    track: Option<(Cell, u32)>,
    blocker: Blocker,
    /// Whether the cell holds a pickup, the start or a teleport destination, which a wall must not
    /// cover.
    must_stay_open: bool,
    /// Whether entering the cell ends the level, teleports the player or involves a trigger.
    is_portal: bool,
    /// For a wall that starts in this cell, whether another wall can occupy a cell of its tracks.
    has_shared_track: bool,
    /// For a wall that starts in this cell, the slide distance per heading, or 0 if that push is
    /// not safe.
    safe_push_distances: [u8; 4],
}

/// Precomputed data about a level's push-walls.
#[derive(Default)]
pub(super) struct PushWallAnalysis {
    push_distance: usize,
    /// The initial cell and heading of every push that may be possible.
    pushes: Vec<(Cell, Side)>,
    /// Empty in a level without push-walls.
    cells: Grid<CellInfo>,
}

impl PushWallAnalysis {
    /// Finds the possible pushes, and adds a condition to `conditions` for each cell of a track.
    pub fn new(
        level: &Level,
        content: &Content,
        difficulty: Difficulty,
        conditions: &mut ConditionTable,
    ) -> Self {
        let walls: Vec<Cell> = iter_push_walls(level).collect();
        if walls.is_empty() {
            return Self::default();
        }
        let mut analysis = Self {
            push_distance: usize::from(*content.rules.push_distance),
            pushes: Vec::new(),
            cells: Grid::filled(level.width(), level.height(), CellInfo::default()),
        };
        let entry_cells = analysis.add_spawns(level, content, difficulty);
        analysis.pushes = find_possible_pushes(level, &walls, &entry_cells);
        analysis.pushes = (analysis.pushes.iter().copied())
            .filter(|&(wall, heading)| analysis.iter_track(level, wall, heading).next().is_some())
            .collect();
        let track_cells = analysis.pushes.iter().flat_map(|&(wall, heading)| {
            analysis.iter_track(level, wall, heading).map(move |cell| (wall, cell))
        });
        let claims: Vec<_> = walls.iter().map(|&wall| (wall, wall)).chain(track_cells).collect();
        for (wall, cell) in claims {
            if let Some((other_wall, _)) = analysis.cells[cell].track {
                analysis.cells[wall].has_shared_track = true;
                analysis.cells[other_wall].has_shared_track = true;
            } else {
                let condition = conditions.intern_condition(Condition::Vacant(cell), cell != wall);
                analysis.cells[cell].track = Some((wall, condition as u32));
            }
        }
        analysis
    }

    /// Records the blockers, pickups and portals. Returns the cells in which the player can appear.
    fn add_spawns(
        &mut self,
        level: &Level,
        content: &Content,
        difficulty: Difficulty,
    ) -> Vec<Cell> {
        let mut entry_cells = vec![level.start.cell()];
        for consequence in level.script.iter_consequences() {
            if let Consequence::Teleport(tag) = consequence {
                entry_cells.extend(&level.script.get_targets(tag).cells);
            }
        }
        for spawn in level.spawns_on(difficulty) {
            let (actor, info) = (&*spawn.actor, &mut self.cells[spawn.pose.cell()]);
            info.is_portal |= actor.get::<Exit>().is_some() || actor.leads_to().is_some();
            info.must_stay_open |= iter_with_drops(actor, content)
                .any(|(actor, _)| actor.get::<Pickup>().is_some() || actor.get::<Exit>().is_some());
            entry_cells.extend(actor.leads_to().filter(|&cell| !is_solid(level, cell)));
            let blocker = match actor.get::<Body>().filter(|body| body.solid) {
                Some(body) if roles::is_obstacle(actor) && !roles::is_destructible(actor) => {
                    (body, Blocker::Permanent)
                }
                Some(body) if !roles::is_roaming(actor) => (body, Blocker::Removable),
                _ => continue,
            };
            for cell in blocker.0.square(&resolve_spawn_pose(level, spawn)).cells() {
                if let Some(info) = self.cells.get_mut(cell) {
                    info.blocker = info.blocker.max(blocker.1);
                }
            }
        }
        entry_cells.iter().for_each(|&cell| self.cells[cell].must_stay_open = true);
        entry_cells
    }

    /// Determines which pushes are safe. See [`Self::get_safe_rest_cell`].
    pub fn find_safe_pushes(
        &mut self,
        level: &Level,
        mesh: &NavMesh,
        is_scripted: impl Fn(Cell) -> bool,
    ) {
        for cell in self.cells.cells().filter(|&cell| !level.script.is_empty() && is_scripted(cell))
        {
            self.cells[cell].is_portal = true;
        }
        for (cell, _) in iter_teleporters(level).filter(|_| !self.pushes.is_empty()) {
            self.cells[cell].is_portal = true;
        }
        for &(wall, heading) in &self.pushes {
            let track: Vec<Cell> = self.iter_track(level, wall, heading).collect();
            if !self.cells[wall].has_shared_track && self.is_safe_push(level, mesh, wall, &track) {
                self.cells[wall].safe_push_distances[heading as usize] = track.len() as u8;
            }
        }
    }

    pub fn get_pushes(&self) -> &[(Cell, Side)] {
        &self.pushes
    }

    /// Returns the [`Condition::Vacant`] of `cell`, or `None` if no push-wall can occupy it.
    pub fn get_vacancy_condition(&self, cell: Cell) -> Option<ConditionIndex> {
        self.cells.get(cell)?.track.map(|(_, condition)| condition as usize)
    }

    /// Returns whether `cell` contains a body that blocks push-walls until it is removed.
    pub fn has_removable_blocker(&self, cell: Cell) -> bool {
        self.cells[cell].blocker == Blocker::Removable
    }

    /// Iterates over the cells that the wall in `wall` slides through towards `heading`, if no
    /// other push-wall or removable body is in its way.
    pub fn iter_track(
        &self,
        level: &Level,
        wall: Cell,
        heading: Side,
    ) -> impl Iterator<Item = Cell> {
        iter_cells_towards(wall, heading).take(self.push_distance).take_while(move |&cell| {
            matches!(level.terrain.tile(cell), Tile::Open | Tile::Block(_))
                && level.terrain.get_floor_height(cell) <= level.terrain.get_floor_height(wall)
                && self.cells[cell].blocker != Blocker::Permanent
        })
    }

    /// Returns the cell in which this push stops, if the push is safe: at least as good as any
    /// other use of the wall.
    pub fn get_safe_rest_cell(&self, wall: Cell, heading: Side) -> Option<Cell> {
        let distance = usize::from(self.cells[wall].safe_push_distances[heading as usize]);
        iter_cells_towards(wall, heading).nth(distance.checked_sub(1)?)
    }

    /// Returns whether `wall`, whose tracks overlap no other wall's, slides unobstructed along
    /// `track`, covers no required cell, and leaves the neighbours of its rest cell connected.
    fn is_safe_push(&self, level: &Level, mesh: &NavMesh, wall: Cell, track: &[Cell]) -> bool {
        let Some(&rest_cell) = track.last() else { return false };
        let terrain = &level.terrain;
        let get_neighbour = |index: usize| {
            let (x, y) = NEIGHBOUR_OFFSETS[index % 8];
            Cell::new(rest_cell.x + x, rest_cell.y + y)
        };
        let stays_open = |cell: Cell| {
            let is_locked =
                matches!(&level.kind(cell).structure, Structure::Door(door) if door.key.is_some());
            mesh.get_whole_cell_patch(cell).is_some()
                && terrain.get_floor_height(cell) == terrain.get_floor_height(rest_cell)
                && !is_locked
                && !self.cells[cell].is_portal
                && self.cells[cell].track.is_none_or(|(owner, _)| owner == wall)
        };
        let iter_sides = || (0..8).step_by(2).filter(|&side| !is_solid(level, get_neighbour(side)));
        let connection_count = iter_sides()
            .filter(|&side| {
                stays_open(get_neighbour(side + 1)) && stays_open(get_neighbour(side + 2))
            })
            .count();
        // With heights, a diagonal neighbour can be connected through the rest cell's corner.
        let iter_corners = || (1..8).step_by(2).map(get_neighbour);
        track.iter().all(|&cell| self.cells[cell].blocker == Blocker::None)
            && stays_open(rest_cell)
            && !self.cells[rest_cell].must_stay_open
            && iter_sides().all(|side| stays_open(get_neighbour(side)))
            && iter_corners()
                .all(|cell| is_solid(level, cell) || !terrain.has_heights() || stays_open(cell))
            && connection_count + 1 >= iter_sides().count()
    }
}

/// Iterates over the initial cells of the push-walls of `level`.
pub(super) fn iter_push_walls(level: &Level) -> impl Iterator<Item = Cell> {
    level
        .structures()
        .filter(|entry| matches!(entry.1, Structure::PushWall(_)))
        .map(|entry| entry.0)
}

fn is_solid(level: &Level, cell: Cell) -> bool {
    matches!(level.terrain.tile(cell), Tile::Wall | Tile::Grate(_))
}

fn iter_cells_towards(initial_cell: Cell, heading: Side) -> impl Iterator<Item = Cell> {
    std::iter::successors(Some(initial_cell.step(heading)), move |cell| Some(cell.step(heading)))
}

/// Returns each of `walls` with each heading in which it may be pushed. A wall cannot be pushed from
/// a room whose only entrance is that wall.
fn find_possible_pushes(level: &Level, walls: &[Cell], entry_cells: &[Cell]) -> Vec<(Cell, Side)> {
    // A room is one push-wall's cell, or a connected region of other cells that are not solid.
    let mut rooms = Grid::filled(level.width(), level.height(), None);
    let mut entrance_counts: Vec<u32> = Vec::new();
    let mut flood = Flood::new(level.width(), level.height());
    let is_floor = |cell| matches!(level.terrain.tile(cell), Tile::Open | Tile::Door(_));
    for cell in rooms.cells() {
        if rooms[cell].is_none() && !is_solid(level, cell) {
            flood.restart_from(cell);
            flood.spread(|from, to| is_floor(from) && is_floor(to));
            let room = entrance_counts.len() as u32;
            flood.reached().iter().for_each(|&member| rooms[member] = Some(room));
            entrance_counts.push(0);
        }
    }
    let get_room = |cell| rooms.get(cell).copied().flatten().map(|room: u32| room as usize);
    for &wall in walls {
        let adjacent_rooms = wall.neighbours().map(get_room);
        for (index, room) in adjacent_rooms.iter().enumerate() {
            if let Some(room) = room.filter(|_| !adjacent_rooms[..index].contains(room)) {
                entrance_counts[room] += 1;
            }
        }
    }
    for room in entry_cells.iter().chain(walls).filter_map(|&cell| get_room(cell)) {
        entrance_counts[room] += 1;
    }
    let can_stand_behind = |&(wall, heading): &(Cell, Side)| {
        get_room(wall.step(heading.opposite())).is_some_and(|room| entrance_counts[room] > 1)
    };
    let pushes = walls.iter().flat_map(|&wall| Side::ALL.map(|heading| (wall, heading)));
    pushes.filter(can_stand_behind).collect()
}
