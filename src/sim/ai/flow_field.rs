//! Flow fields: one breadth-first search from the player for each class of body, shared by all
//! actors of that class.

use bevy::prelude::*;

use crate::{
    grid::{Cell, Flood, Grid, Mobility, Terrain, Tile},
    sim::{Body, Door, Map, Phase, Player, Pose, PushWall, SimApp},
};

/// Maximum number of cells to search, which bounds tick time on the largest maps.
const MAX_SEARCH_CELLS: usize = 1 << 16;
/// Body heights are rounded up to a multiple of this, in cells, so that few searches are needed.
const HEIGHT_CLASS_SIZE: f32 = 0.25;
/// Bodies taller than this, in cells, share one search.
const MAX_CLASS_HEIGHT: f32 = 4.0;

pub(super) fn plugin(app: &mut App) {
    app.add_rules(Phase::Decide, update_flow_field);
}

/// Flow fields towards the player that avoid walls, fixed bodies, locked doors, high steps and low
/// ceilings.
#[derive(Resource)]
#[doc(alias = "flow field")]
pub struct Paths {
    /// One search for each class of body that has requested a step.
    searches: Vec<ClassSearch>,
    default_mobility: Mobility,
    is_blocked: Grid<bool>,
    /// The search inputs, in order: blocked cells, push-wall cells, and the player's cell.
    cache_key: Vec<Cell>,
    heights_revision: u64,
    goal: Cell,
}

/// The search for one class of body.
struct ClassSearch {
    body: Mobility,
    flood: Flood,
    /// Cached results of [`Paths::find_approach_step`], as offsets from each reached cell.
    approach_offsets: Grid<Option<[i8; 2]>>,
}

impl ClassSearch {
    fn new(body: Mobility, width: u32, height: u32) -> Self {
        Self {
            body,
            flood: Flood::new(width, height),
            approach_offsets: Grid::filled(width, height, None),
        }
    }

    fn restart_from(&mut self, goal: Cell) {
        self.flood.reached().iter().for_each(|&cell| self.approach_offsets[cell] = None);
        self.flood.restart_from(goal);
    }
}

impl Paths {
    pub(in crate::sim) fn new(width: u32, height: u32, default_mobility: Mobility) -> Self {
        Self {
            searches: vec![ClassSearch::new(default_mobility, width, height)],
            default_mobility,
            is_blocked: Grid::filled(width, height, false),
            cache_key: Vec::new(),
            heights_revision: 0,
            goal: Cell::default(),
        }
    }

    /// Calls [`Paths::find_approach_step`] for a walking body of the default height.
    pub fn towards_player(&mut self, map: &Terrain, position: Vec2) -> Option<Cell> {
        self.find_approach_step(map, position, self.default_mobility)
    }

    /// Calls [`Paths::find_retreat_step`] for a walking body of the default height.
    pub fn away_from_player(&mut self, map: &Terrain, position: Vec2) -> Option<Cell> {
        self.find_retreat_step(map, position, self.default_mobility)
    }

    /// Returns the next cell from `position` towards the player, or `None` if `position` is in the
    /// player's cell or `body` cannot reach the player from there.
    pub fn find_approach_step(
        &mut self,
        map: &Terrain,
        position: Vec2,
        body: Mobility,
    ) -> Option<Cell> {
        let (class_index, current) = (self.get_or_insert_class(body), Cell::at(position));
        if let Some([x, y]) = *self.searches[class_index].approach_offsets.get(current)? {
            return Some(Cell::new(current.x + i32::from(x), current.y + i32::from(y)));
        }
        let next = self.find_best_step(map, current, class_index, 1, Terrain::can_cross_heights)?;
        self.searches[class_index].approach_offsets[current] =
            Some([(next.x - current.x) as i8, (next.y - current.y) as i8]);
        Some(next)
    }

    /// Returns the next cell from `position` away from the player, or `None` if no neighbour is
    /// farther or `position` is unreachable. It never leads off a ledge.
    pub fn find_retreat_step(
        &mut self,
        map: &Terrain,
        position: Vec2,
        body: Mobility,
    ) -> Option<Cell> {
        let class_index = self.get_or_insert_class(body);
        self.find_best_step(
            map,
            Cell::at(position),
            class_index,
            -1,
            Terrain::can_traverse_both_ways,
        )
    }

    /// Returns the best adjacent cell among those that `can_move` allows. `sign` is 1 to approach
    /// the player and -1 to retreat.
    fn find_best_step(
        &mut self,
        map: &Terrain,
        current: Cell,
        class_index: usize,
        sign: i64,
        can_move: impl Fn(&Terrain, Cell, Cell, Mobility) -> bool,
    ) -> Option<Cell> {
        self.expand_search_past(map, class_index, current);
        let ClassSearch { body, flood, .. } = &self.searches[class_index];
        let steps = i64::from(flood.steps(current)?);
        let is_improving = |cell: Cell| {
            flood
                .steps(cell)
                .is_some_and(|neighbour_steps| (steps - i64::from(neighbour_steps)) * sign > 0)
                && (cell == self.goal || !self.is_blocked[cell])
        };
        let can_move = |from, to| !map.has_heights() || can_move(map, from, to, *body);
        let find_improving = |cells: [Cell; 2]| {
            cells.into_iter().find(|&cell| is_improving(cell) && can_move(current, cell))
        };
        let [east, south, west, north] = current.neighbours();
        let (x, y) = (find_improving([east, west]), find_improving([south, north]));
        let (Some(x), Some(y)) = (x, y) else { return x.or(y) };
        let diagonal = Cell::new(x.x, y.y);
        let is_open = |cell: Cell| map.tile(cell) == Tile::Open;
        let is_diagonal_usable = is_improving(diagonal)
            && [current, x, y, diagonal].into_iter().all(is_open)
            && [current, x, y].into_iter().all(|from| can_move(from, diagonal))
            && can_move(x, y)
            && can_move(y, x);
        Some(if is_diagonal_usable { diagonal } else { x })
    }

    /// Returns the index in `searches` of the search for `body`.
    fn get_or_insert_class(&mut self, body: Mobility) -> usize {
        // Without SSE4.1, `f32::ceil` is a call into the C library, so exact matches come first.
        let find_class =
            |class: Mobility| self.searches.iter().position(|search| search.body == class);
        if let Some(index) = find_class(body) {
            return index;
        }
        let height =
            ((body.height / HEIGHT_CLASS_SIZE).ceil() * HEIGHT_CLASS_SIZE).min(MAX_CLASS_HEIGHT);
        let class = Mobility { height, ..body };
        find_class(class).unwrap_or_else(|| {
            let mut search =
                ClassSearch::new(class, self.is_blocked.width(), self.is_blocked.height());
            search.restart_from(self.goal);
            self.searches.push(search);
            self.searches.len() - 1
        })
    }

    /// Expands the search at `class_index` until `cell` and all its neighbours have a distance.
    fn expand_search_past(&mut self, map: &Terrain, class_index: usize, cell: Cell) {
        let (is_blocked, goal) = (&self.is_blocked, self.goal);
        let ClassSearch { body, flood, .. } = &mut self.searches[class_index];
        flood.expand_until(
            |flood| {
                flood.reached().len() >= MAX_SEARCH_CELLS
                    || flood
                        .steps(cell)
                        .is_some_and(|steps| flood.get_frontier_distance() > Some(steps + 1))
            },
            // A blocked cell is assigned a distance, for actors at its edge, but is not expanded.
            // The search runs from the player, so actors move from `farther` to `nearer`.
            |nearer, farther| {
                (nearer == goal || !is_blocked[nearer])
                    && matches!(map.tile(farther), Tile::Open | Tile::Door(_))
                    && map.can_cross_heights(farther, nearer, *body)
            },
        );
    }
}

fn update_flow_field(
    (paths, map): (ResMut<Paths>, Res<Map>),
    player: Query<&Pose, With<Player>>,
    (bodies, doors, walls): (Query<(&Pose, &Body)>, Query<&Door>, Query<&PushWall>),
    mut cache_key: Local<Vec<Cell>>,
) {
    let Ok(player) = player.get_single() else { return };
    cache_key.clear();
    cache_key
        .extend(bodies.iter().filter(|(_, body)| body.solid && body.fixed).map(|row| row.0.cell()));
    let locked_doors = doors.iter().filter(|door| door.key.is_some() || door.is_held_shut());
    cache_key.extend(locked_doors.map(|door| door.cell));
    let blocked_count = cache_key.len();
    for wall in walls.iter().filter(|wall| wall.heading.is_some()) {
        let corner = wall.home.corner() + wall.shift();
        cache_key.extend([Cell::at(corner), Cell::at(corner.ceil())]);
    }
    cache_key.push(player.cell());

    let paths = paths.into_inner();
    if *cache_key != paths.cache_key || map.get_heights_revision() != paths.heights_revision {
        for (cells, value) in [(&paths.cache_key[..], false), (&cache_key[..blocked_count], true)] {
            for &cell in cells {
                paths.is_blocked.get_mut(cell).into_iter().for_each(|slot| *slot = value);
            }
        }
        std::mem::swap(&mut paths.cache_key, &mut cache_key);
        paths.goal = player.cell();
        paths.heights_revision = map.get_heights_revision();
        paths.searches.iter_mut().for_each(|search| search.restart_from(paths.goal));
    }
}
