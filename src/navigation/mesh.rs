//! A navigation mesh of the positions that the agent's centre can occupy.
//!
//! A cell that no obstacle is near is one patch. Any other cell is subdivided, so that the agent's
//! box overlaps the same cells and obstacles everywhere in a patch.

use std::ops::Range;

use glam::{IVec2, Vec2};

use super::{
    Agent, Obstacle,
    subdivision::{Exclusion, Rectangle, UNITS_PER_CELL, subdivide_area, to_position, to_units},
};
use crate::{
    grid::{Cell, Grid, Heights, Side, Square, Terrain, Tile},
    sim::VERTICAL_REACH,
};

/// Margin around each obstacle, in cells. A gap must exceed the agent's width by twice this.
const OBSTACLE_MARGIN: f32 = 0.004;
/// Distance in cells that a waypoint keeps from the sides of its patch, if the patch is wide enough.
const WAYPOINT_INSET: f32 = 0.15;

/// The index of a patch in a [`NavMesh`].
pub(crate) type PatchIndex = usize;

/// A convex region of one cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    bounds: Rectangle,
    /// The highest floor and the lowest ceiling under the agent's box.
    pub clearance: Heights,
    /// Whether a destructible obstacle blocks the patch.
    pub is_obstructed: bool,
}

impl Patch {
    pub fn get_cell(&self) -> Cell {
        Cell::new(self.bounds.min.x / UNITS_PER_CELL, self.bounds.min.y / UNITS_PER_CELL)
    }

    pub fn is_whole_cell(&self) -> bool {
        self.bounds.max - self.bounds.min == IVec2::splat(UNITS_PER_CELL)
    }

    /// Returns the point of the patch that routes pass through: the nearest to the cell's centre.
    pub fn get_waypoint(&self) -> Vec2 {
        self.clamp_point(self.get_cell().centre(), WAYPOINT_INSET)
    }

    /// Returns the point nearest to `point` that is `inset` cells inside the patch. On an axis where
    /// the patch is narrower than twice `inset`, it is the midpoint.
    pub(super) fn clamp_point(&self, point: Vec2, inset: f32) -> Vec2 {
        let (min, max) = (to_position(self.bounds.min), to_position(self.bounds.max));
        let midpoint = (min + max) / 2.0;
        point.clamp((min + inset).min(midpoint), (max - inset).max(midpoint))
    }

    pub(super) fn contains_point(&self, point: Vec2) -> bool {
        point.cmpge(to_position(self.bounds.min)).all()
            && point.cmplt(to_position(self.bounds.max)).all()
    }
}

/// The boundary between a patch and an adjacent one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub neighbour: PatchIndex,
    /// The midpoint of the shared edge, or the shared corner of diagonal cells.
    pub crossing: Vec2,
}

/// The patches of a level. Cells with doors and push-walls have patches, so the caller decides
/// whether the cells from [`NavMesh::iter_overlapped_cells`] are open.
pub(crate) struct NavMesh {
    pub agent: Agent,
    /// In row-major order of cell, then in order of x.
    patches: Vec<Patch>,
    cell_patches: Grid<Range<u32>>,
    /// Each obstacle once for every cell in which it can block the agent, in row-major order.
    obstacles: Vec<((i32, i32), Obstacle)>,
}

impl NavMesh {
    /// Builds the mesh. `may_change` returns whether an open cell can become blocked or change its
    /// heights while the mesh is in use.
    pub fn new(
        terrain: &Terrain,
        agent: Agent,
        obstacles: &[Obstacle],
        may_change: impl Fn(Cell) -> bool,
    ) -> Self {
        let obstacles = sort_obstacles_by_cell(terrain, agent, obstacles);
        let (mut patches, mut remaining_obstacles) = (Vec::new(), &obstacles[..]);
        let is_solid = |cell| matches!(terrain.tile(cell), Tile::Wall | Tile::Grate(_));
        let size = terrain.tiles().size();
        let cell_patches = Grid::from_fn(size.x, size.y, |cell| {
            let is_in_cell = |entry: &&(_, Obstacle)| entry.0 == (cell.y, cell.x);
            let cell_obstacles;
            (cell_obstacles, remaining_obstacles) = remaining_obstacles
                .split_at(remaining_obstacles.iter().take_while(is_in_cell).count());
            let first_index = patches.len() as u32;
            let min = IVec2::new(cell.x, cell.y) * UNITS_PER_CELL;
            let area = Rectangle { min, max: min + UNITS_PER_CELL };
            let mut add_patch = |bounds, is_obstructed| {
                let patch = Patch { bounds, clearance: Heights::FLAT, is_obstructed };
                let body = agent.get_bounds_at(patch.get_waypoint());
                let clearance = terrain.get_clearance_under(body);
                let has_headroom = !terrain.has_heights()
                    || clearance.has_headroom(agent.mobility.height)
                    || body.cells().any(&may_change);
                if has_headroom && (bounds == area || !body.cells().any(is_solid)) {
                    patches.push(Patch { clearance, ..patch });
                }
            };
            if is_solid(cell) {
                return first_index..first_index;
            } else if cell_obstacles.is_empty() {
                add_patch(area, false);
            } else {
                let is_uniform = iter_surrounding_cells(cell).all(|other| {
                    terrain.tile(other) == Tile::Open
                        && terrain.get_clearance(other) == terrain.get_clearance(cell)
                        && !may_change(other)
                });
                let inset = if is_uniform { 0 } else { to_units(Vec2::splat(agent.half_width)).x };
                let cell_obstacles = cell_obstacles.iter().map(|entry| entry.1);
                let exclusions = build_exclusions(agent, cell, cell_obstacles);
                subdivide_area(area, inset, &exclusions, add_patch);
            }
            first_index..patches.len() as u32
        });
        Self { agent, patches, cell_patches, obstacles }
    }

    pub fn get_patches(&self) -> &[Patch] {
        &self.patches
    }

    /// Returns the indices of the patches in `cell`, which may be out of bounds.
    pub fn get_cell_patches(&self, cell: Cell) -> Range<PatchIndex> {
        self.cell_patches.get(cell).map_or(0..0, |range| range.start as usize..range.end as usize)
    }

    /// Returns the patch of `cell` if it is one unobstructed patch.
    pub fn get_whole_cell_patch(&self, cell: Cell) -> Option<PatchIndex> {
        self.get_cell_patches(cell).next().filter(|&index| {
            self.patches[index].is_whole_cell() && !self.patches[index].is_obstructed
        })
    }

    /// Iterates over the cells that the agent's box overlaps in `patch`.
    pub fn iter_overlapped_cells(&self, patch: PatchIndex) -> impl Iterator<Item = Cell> + use<> {
        self.agent.get_bounds_at(self.patches[patch].get_waypoint()).cells()
    }

    /// Iterates over the obstacles that can block the agent in `cell`.
    pub(super) fn iter_obstacles(&self, cell: Cell) -> impl Iterator<Item = &Obstacle> {
        let key = (cell.y, cell.x);
        let first_index = self.obstacles.partition_point(|entry| entry.0 < key);
        let entries = self.obstacles[first_index..].iter();
        entries.take_while(move |entry| entry.0 == key).map(|entry| &entry.1)
    }

    /// Iterates over the obstacles that block some part of `patch`.
    pub fn iter_patch_obstacles(&self, patch: PatchIndex) -> impl Iterator<Item = &Obstacle> {
        let patch = &self.patches[patch];
        self.iter_obstacles(patch.get_cell()).filter(|obstacle| {
            let nearest_point = patch.clamp_point(obstacle.bounds.centre, OBSTACLE_MARGIN / 2.0);
            self.agent.is_crawling
                || inflate_obstacle(obstacle, self.agent)
                    .overlaps(Square { centre: nearest_point, half: 0.0 })
        })
    }

    /// Returns whether a move from `patch` across `link` is possible if each cell has the clearance
    /// that `get_clearance` returns.
    pub fn can_cross_with(
        &self,
        patch: PatchIndex,
        link: Link,
        get_clearance: impl Fn(Cell) -> Heights,
    ) -> bool {
        let points = [
            self.patches[patch].get_waypoint(),
            link.crossing,
            self.patches[link.neighbour].get_waypoint(),
        ];
        let [from, crossing, to] = points.map(|point| {
            let clearances = self.agent.get_bounds_at(point).cells().map(&get_clearance);
            clearances.reduce(Heights::intersect).unwrap_or_default()
        });
        self.agent.mobility.can_enter(from.floor, crossing)
            && self.agent.mobility.can_enter(crossing.floor, to)
    }

    /// Calls `visit` for each patch that shares an edge with `patch`.
    pub fn visit_links(&self, patch: PatchIndex, mut visit: impl FnMut(Link)) {
        let (bounds, cell) = (self.patches[patch].bounds, self.patches[patch].get_cell());
        let [east, south, west, north] = cell.neighbours();
        for cell in [east, south, west, north, cell] {
            let candidates = self.get_cell_patches(cell);
            let skipped_count = self.patches[candidates.clone()]
                .partition_point(|other| other.bounds.max.x < bounds.min.x);
            for neighbour in candidates.skip(skipped_count) {
                let other = self.patches[neighbour].bounds;
                let (min, max) = (bounds.min.max(other.min), bounds.max.min(other.max));
                if other.min.x > bounds.max.x {
                    break;
                } else if (max - min).min_element() == 0 && min != max {
                    visit(Link { neighbour, crossing: to_position(min + max) / 2.0 });
                }
            }
        }
    }

    /// Calls `visit` for each diagonal neighbour of `patch` for which all four cells at the shared
    /// corner are single unobstructed patches that satisfy `is_open`.
    pub fn visit_diagonal_links(
        &self,
        patch: PatchIndex,
        is_open: impl Fn(PatchIndex) -> bool,
        mut visit: impl FnMut(Link),
    ) {
        let cell = self.patches[patch].get_cell();
        let get_open_patch = |cell| self.get_whole_cell_patch(cell).filter(|&index| is_open(index));
        if self.agent.is_crawling || get_open_patch(cell).is_none() {
            return;
        }
        let is_side_open = cell.neighbours().map(|side| get_open_patch(side).is_some());
        for index in (0..4).filter(|&index| is_side_open[index] && is_side_open[(index + 1) % 4]) {
            let diagonal = cell.step(Side::ALL[index]).step(Side::ALL[(index + 1) % 4]);
            if let Some(neighbour) = get_open_patch(diagonal) {
                visit(Link { neighbour, crossing: (cell.centre() + diagonal.centre()) / 2.0 });
            }
        }
    }

    /// Returns whether the heights allow a move from `patch` across `link`, and whether they allow
    /// the reverse move.
    pub fn test_crossing(&self, terrain: &Terrain, patch: PatchIndex, link: Link) -> (bool, bool) {
        if !terrain.has_heights() {
            return (true, true);
        }
        let crossing = terrain.get_clearance_under(self.agent.get_bounds_at(link.crossing));
        let can_cross = |from: PatchIndex, to: PatchIndex| {
            let (from, to) = (&self.patches[from], &self.patches[to]);
            // A door cannot be opened from far above it.
            let is_door = matches!(terrain.tile(to.get_cell()), Tile::Door(_));
            self.agent.mobility.can_enter(from.clearance.floor, crossing)
                && self.agent.mobility.can_enter(crossing.floor, to.clearance)
                && !(is_door
                    && from.clearance.floor - terrain.get_floor_height(to.get_cell())
                        >= VERTICAL_REACH)
        };
        (can_cross(patch, link.neighbour), can_cross(link.neighbour, patch))
    }
}

/// Iterates over `cell` and its eight neighbours.
fn iter_surrounding_cells(cell: Cell) -> impl Iterator<Item = Cell> {
    Square { centre: cell.centre(), half: 1.0 }.cells()
}

/// Returns the box of the agent positions that `obstacle` blocks.
fn inflate_obstacle(obstacle: &Obstacle, agent: Agent) -> Square {
    Square { half: obstacle.bounds.half + agent.half_width + OBSTACLE_MARGIN, ..obstacle.bounds }
}

/// Pairs each of `obstacles` with the `(row, column)` of every cell in which it can block `agent`.
fn sort_obstacles_by_cell(
    terrain: &Terrain,
    agent: Agent,
    obstacles: &[Obstacle],
) -> Vec<((i32, i32), Obstacle)> {
    let mut entries = Vec::new();
    for obstacle in obstacles.iter().filter(|_| agent.is_solid) {
        let can_collide = |&cell: &Cell| {
            let is_below_head = |other| {
                obstacle.span.bottom < terrain.get_floor_height(other) + agent.mobility.height
            };
            terrain.tiles().get(cell).is_some()
                && terrain.get_floor_height(cell) < obstacle.span.top
                && iter_surrounding_cells(cell).any(is_below_head)
        };
        let cells = inflate_obstacle(obstacle, agent).cells().filter(can_collide);
        entries.extend(cells.map(|cell| ((cell.y, cell.x), *obstacle)));
    }
    entries.sort_by_key(|entry| entry.0);
    entries
}

/// Returns the regions of `cell` that `agent` cannot enter because of `obstacles`.
fn build_exclusions(
    agent: Agent,
    cell: Cell,
    obstacles: impl Iterator<Item = Obstacle>,
) -> Vec<Exclusion> {
    let centre = to_units(cell.centre());
    let mut exclusions = Vec::new();
    for obstacle in obstacles {
        let Square { centre: position, half } = inflate_obstacle(&obstacle, agent);
        let mut bounds =
            Rectangle { min: to_units(position - half), max: to_units(position + half) };
        // A crawling agent does not start a step towards a blocked centre.
        if agent.is_crawling && bounds.min.cmple(centre).all() && bounds.max.cmpge(centre).all() {
            bounds = Rectangle { min: centre - UNITS_PER_CELL, max: centre + UNITS_PER_CELL };
        }
        exclusions.push(Exclusion {
            bounds,
            is_destructible: obstacle.is_destructible || obstacle.scripted_spawn.is_some(),
        });
    }
    // A crawling agent stays on the cell's two centre lines, so exclude the four quadrants.
    for sign in [IVec2::ONE, IVec2::NEG_ONE, IVec2::new(1, -1), IVec2::new(-1, 1)] {
        let (near, far) = (centre + sign, centre + sign * UNITS_PER_CELL);
        let bounds = Rectangle { min: near.min(far), max: near.max(far) };
        exclusions
            .extend(agent.is_crawling.then_some(Exclusion { bounds, is_destructible: false }));
    }
    exclusions
}
