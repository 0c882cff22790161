//! A brute-force renderer for levels with heights: one ray for each pixel, tested against the
//! solids of every cell in its column. It shares no traversal code with the real renderer.

use glam::{DVec2, UVec2, Vec2};

use super::fixtures::TestLevel;
use crate::{
    grid::{Axis, Cell, Grid, Side, Tile},
    raycast::{Billboard, Projection},
};

/// A surface of a cell. A face is that of a wall, door, grate or push-wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SurfaceKind {
    Face(Side),
    WallTop,
    Floor,
    Ceiling,
    Side,
}

/// What a ray sees.
#[derive(Clone, Copy, Debug)]
pub enum Sample {
    Sky,
    /// The index of a billboard.
    Sprite(usize),
    Surface(SurfaceHit),
}

#[derive(Clone, Copy, Debug)]
pub struct SurfaceHit {
    /// The cell whose style the surface has.
    pub cell: Cell,
    pub kind: SurfaceKind,
    /// Texture coordinates from 0 to 1.
    pub uv: Vec2,
    /// The size of the pixel in texture coordinates, along the axis on which it is larger.
    pub footprint: f32,
    pub depth: f64,
    pub height: f64,
}

pub struct ReferenceScene<'a> {
    pub level: &'a TestLevel,
    pub is_sky: &'a Grid<bool>,
    /// The height at which each cell's wall or roof ends.
    pub roofs: &'a Grid<f32>,
    /// Each is drawn as an opaque square.
    pub billboards: &'a [Billboard<'a>],
    pub projection: Projection,
    /// Returns whether a grate is opaque at a texture coordinate.
    pub is_grate_opaque: fn(&SurfaceHit) -> bool,
}

/// The part of a ray's horizontal projection that lies in a box.
#[derive(Clone, Copy)]
struct Interval {
    near: f64,
    far: f64,
    /// The side through which the ray enters.
    face: Side,
    /// The horizontal texture coordinate there.
    across: f64,
}

/// The rays through one screen x.
pub struct ReferenceColumn<'a> {
    scene: &'a ReferenceScene<'a>,
    x: f64,
    direction: DVec2,
    /// The cells below the rays, nearest first.
    cells: Vec<(Cell, Interval)>,
}

impl ReferenceScene<'_> {
    pub fn build_column(&self, x: f64) -> ReferenceColumn<'_> {
        let Projection { direction, size: UVec2 { x: width, .. }, focal_length, .. } =
            self.projection;
        let lateral_offset = (x - f64::from(width) / 2.0) / f64::from(focal_length.x);
        let direction = direction.as_dvec2() + direction.perp().as_dvec2() * lateral_offset;
        let mut column = ReferenceColumn { scene: self, x, direction, cells: Vec::new() };
        column.cells = (self.level.terrain.tiles().cells())
            .filter_map(|cell| Some((cell, column.intersect_box(cell.corner(), Vec2::ONE)?)))
            .collect();
        column.cells.sort_by(|a, b| a.1.near.total_cmp(&b.1.near));
        column
    }
}

impl ReferenceColumn<'_> {
    fn get_point(&self, depth: f64) -> DVec2 {
        self.scene.projection.position.as_dvec2() + self.direction * depth
    }

    fn intersect_box(&self, corner: Vec2, size: Vec2) -> Option<Interval> {
        let [low, high] = [corner, corner + size]
            .map(|corner| (corner.as_dvec2() - self.get_point(0.0)) / self.direction);
        let (entries, far) = (low.min(high), low.max(high).min_element());
        let near = entries.max_element().max(0.0);
        let offset = self.get_point(near) - corner.as_dvec2();
        let (face, across) = match entries.x > entries.y {
            true if self.direction.x > 0.0 => (Side::West, offset.y),
            true => (Side::East, 1.0 - offset.y),
            false if self.direction.y > 0.0 => (Side::North, 1.0 - offset.x),
            false => (Side::South, offset.x),
        };
        (near <= far && far > 0.0).then_some(Interval { near, far, face, across })
    }

    /// Returns what the ray through screen `y` sees.
    pub fn trace_ray(&self, y: f64) -> Sample {
        let projection = &self.scene.projection;
        let focal_length = projection.focal_length.as_dvec2();
        let slope = (f64::from(projection.horizon) - y) / focal_length.y;
        let surface = self.find_surface(slope);
        let sprites = self.scene.billboards.iter().enumerate().filter_map(|(index, billboard)| {
            let view = projection.to_view_space(billboard.position).as_dvec2();
            let centre_x = f64::from(projection.size.x) / 2.0 + view.x / view.y * focal_length.x;
            let height = f64::from(projection.eye_height - billboard.elevation) + slope * view.y;
            let scale = f64::from(billboard.scale);
            let is_hit = view.y > 0.0
                && (self.x - centre_x).abs() * view.y / focal_length.y < scale / 2.0
                && (0.0..scale).contains(&height);
            is_hit.then_some((view.y, Sample::Sprite(index)))
        });
        let samples = sprites.chain(surface.map(|hit| (hit.depth, Sample::Surface(hit))));
        samples.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Sample::Sky, |(_, sample)| sample)
    }

    fn find_surface(&self, slope: f64) -> Option<SurfaceHit> {
        let ReferenceScene { level, is_sky, roofs, projection, .. } = *self.scene;
        let get_height = |depth: f64| f64::from(projection.eye_height) + slope * depth;
        let mut is_indoors = false;
        for &(cell, interval) in &self.cells {
            let (tile, heights) = (level.terrain.tile(cell), level.terrain.get_heights(cell));
            let [floor, ceiling, roof] =
                [heights.floor, heights.ceiling, roofs[cell]].map(f64::from);
            let entry_height = get_height(interval.near);
            let hit_plane = |kind, height| self.hit_plane(cell, kind, height, slope, interval);
            if (tile == Tile::Wall || !is_sky[cell]) && !is_indoors && entry_height > roof {
                let kind =
                    if tile == Tile::Wall { SurfaceKind::WallTop } else { SurfaceKind::Side };
                match hit_plane(kind, roof) {
                    Some(hit) => return Some(hit),
                    None => continue,
                }
            }
            if tile == Tile::Wall {
                return Some(self.hit_face(
                    cell,
                    SurfaceKind::Face(interval.face),
                    interval,
                    entry_height,
                ));
            }
            if entry_height < floor || entry_height > ceiling && !is_sky[cell] {
                return Some(self.hit_face(cell, SurfaceKind::Side, interval, entry_height));
            }
            is_indoors = !is_sky[cell];
            let hits = [
                hit_plane(SurfaceKind::Floor, floor),
                hit_plane(SurfaceKind::Ceiling, ceiling).filter(|_| is_indoors),
                self.hit_panel(cell, slope, interval),
            ];
            let nearest = hits.into_iter().flatten().min_by(|a, b| a.depth.total_cmp(&b.depth));
            if nearest.is_some() {
                return nearest;
            }
        }
        None
    }

    fn hit_panel(&self, cell: Cell, slope: f64, bounds: Interval) -> Option<SurfaceHit> {
        let ReferenceScene { level, is_sky, roofs, projection, is_grate_opaque, .. } = *self.scene;
        let (tile, heights) = (level.terrain.tile(cell), level.terrain.get_heights(cell));
        let get_height = |depth: f64| f64::from(projection.eye_height) + slope * depth;
        let (axis, progress) = match tile {
            Tile::Open | Tile::Wall => return None,
            Tile::Door(panel) => (panel.along, f64::from(panel.progress)),
            Tile::Grate(axis) => (axis, 0.0),
            Tile::Block(block) => {
                let (home, corner) = (block.home(cell), block.square(cell).centre - 0.5);
                let square = self.intersect_box(corner, Vec2::ONE)?;
                let (near, far) = (square.near.max(bounds.near), square.far.min(bounds.far));
                let (height, top) = (get_height(near), f64::from(roofs[home]));
                return match is_sky[cell] && height > top {
                    _ if near > far => None,
                    true => self.hit_plane(
                        home,
                        SurfaceKind::WallTop,
                        top,
                        slope,
                        Interval { near, far, ..square },
                    ),
                    false => Some(self.hit_face(
                        home,
                        SurfaceKind::Face(square.face),
                        Interval { near, ..square },
                        height,
                    )),
                };
            }
        };
        let mut panel =
            self.intersect_box(cell.corner() + axis.across().unit() / 2.0, axis.unit())?;
        let is_reversed = matches!(panel.face, Side::East | Side::North);
        let height = get_height(panel.near);
        let [floor, ceiling] = [heights.floor, heights.ceiling].map(f64::from);
        if height > ceiling
            || if is_reversed { 1.0 - panel.across } else { panel.across } < progress
        {
            return None;
        }
        panel.across += if is_reversed { progress } else { -progress };
        let mut hit = self.hit_face(cell, SurfaceKind::Face(panel.face), panel, height);
        let period = if matches!(tile, Tile::Door(_)) { ceiling - floor } else { 1.0 };
        hit.uv.y = ((floor - height) / period).rem_euclid(1.0) as f32;
        hit.footprint /= period.min(1.0) as f32;
        (matches!(tile, Tile::Door(_)) || is_grate_opaque(&hit)).then_some(hit)
    }

    fn hit_face(
        &self,
        cell: Cell,
        kind: SurfaceKind,
        interval: Interval,
        height: f64,
    ) -> SurfaceHit {
        let Interval { near: depth, face, across, .. } = interval;
        let speed = if face.axis() == Axis::X { self.direction.x } else { self.direction.y };
        let pixels_per_cell =
            self.scene.projection.focal_length * Vec2::new(speed.abs() as f32, 1.0);
        let footprint = depth as f32 / pixels_per_cell.min_element();
        let uv = DVec2::new(across, (-height).rem_euclid(1.0)).as_vec2();
        SurfaceHit { cell, kind, uv, footprint, depth, height }
    }

    fn hit_plane(
        &self,
        cell: Cell,
        kind: SurfaceKind,
        height: f64,
        slope: f64,
        bounds: Interval,
    ) -> Option<SurfaceHit> {
        let Projection { eye_height, focal_length, .. } = self.scene.projection;
        let depth = (height - f64::from(eye_height)) / slope;
        let point = self.get_point(depth);
        let footprint = depth as f32 / (slope.abs() as f32 * focal_length.element_product()).sqrt();
        let uv = (point - point.floor()).as_vec2();
        (depth > bounds.near && depth <= bounds.far).then_some(SurfaceHit {
            cell,
            kind,
            uv,
            footprint,
            depth,
            height,
        })
    }
}
