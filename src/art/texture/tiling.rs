//! Patterns that divide a shape into tiles, such as bricks, planks and cobbles.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use glam::{IVec2, Vec2, Vec2Swizzles, Vec3A};
use serde::Deserialize;

use super::{
    layer::Layer,
    noise::Seed,
    shape::{Bounds, Shape},
    voronoi::SiteBlock,
};

/// The arrangement of a layer's tiles.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TilingPattern {
    Courses,
    Planks,
    Books,
    Cells,
    Diamonds,
    Herringbone,
    Fan,
}

/// The tile that contains a texel, and the texel's position in it.
#[derive(Clone, Copy)]
pub(super) struct TileSample {
    pub seed: Seed,
    /// Distance from the texel to the tile's edge, positive inside.
    pub depth: f32,
    /// Offset of the texel from the tile's centre.
    pub offset: Vec2,
    /// Whether the tile and its grain are oriented vertically.
    pub is_vertical: bool,
}

impl TileSample {
    fn from_bounds(seed: Seed, bounds: Bounds, point: Vec2, corner_radius: f32) -> Self {
        let (depth, offset) =
            (bounds.compute_depth(point, corner_radius), point - bounds.get_centre());
        Self { seed, depth, offset, is_vertical: bounds.size.y > bounds.size.x }
    }
}

/// The index, start and length of a row or column of tiles.
type Interval = (i32, f32, f32);

/// The geometry around the last sample of one shape instance, which the next texel usually shares.
#[derive(Default)]
pub(super) struct TileCache {
    /// The last row and column, each with the seed that produced it.
    intervals: [Option<(Seed, Interval)>; 2],
    sites: Option<SiteBlock>,
}

/// A division of a shape into tiles. It is periodic beyond `bounds`, so that the texture has no
/// seam.
pub(super) struct Tiling {
    pattern: TilingPattern,
    bounds: Bounds,
    fan_centre: Vec2,
    count: IVec2,
    joint_width: f32,
    /// Centres a joint of odd width on a texel row, and one of even width between two rows.
    joint_offset: f32,
    corner_radius: f32,
    stagger: f32,
    jitter: f32,
}

impl Tiling {
    pub fn from_layer(layer: &Layer, shape: &Shape) -> Option<Self> {
        let joint_width = layer.joint.map_or(1.0, |joint| *joint);
        Some(Self {
            pattern: layer.lay?,
            bounds: shape.bounds,
            fan_centre: shape.get_fan_centre(),
            count: layer.count.map_or([4, 4], |count| count.map(|n| i32::from(*n))).into(),
            joint_width,
            joint_offset: joint_width % 2.0 / 2.0,
            corner_radius: *layer.corner,
            stagger: layer.stagger.map_or(0.5, |stagger| *stagger),
            jitter: *layer.uneven,
        })
    }

    #[inline]
    pub fn sample_tile(&self, point: Vec2, seed: Seed, cache: &mut TileCache) -> TileSample {
        let size = self.bounds.size;
        let local_point = point - self.bounds.min + self.joint_offset;
        let tile = match self.pattern {
            TilingPattern::Courses => {
                self.sample_courses(local_point, size, self.count, seed, cache)
            }
            TilingPattern::Planks => {
                let tile =
                    self.sample_courses(local_point.yx(), size.yx(), self.count.yx(), seed, cache);
                TileSample { offset: tile.offset.yx(), is_vertical: true, ..tile }
            }
            TilingPattern::Books => self.sample_books(local_point, seed, cache),
            TilingPattern::Cells => self.sample_voronoi(local_point, seed, cache),
            TilingPattern::Diamonds => self.sample_diamonds(local_point, seed),
            TilingPattern::Herringbone => self.sample_herringbone(local_point, seed),
            TilingPattern::Fan => self.sample_fan(point - self.fan_centre, seed),
        };
        TileSample { depth: tile.depth - self.joint_width / 2.0, ..tile }
    }

    /// Divides `length` into `count` intervals, and returns the one that contains `position`.
    fn find_interval(
        &self,
        position: f32,
        length: f32,
        count: i32,
        seed: Seed,
        cache: &mut Option<(Seed, Interval)>,
    ) -> Interval {
        if let Some((cached_seed, interval @ (_, start, size))) = *cache
            && cached_seed == seed
            && (start..start + size).contains(&position)
        {
            return interval;
        }
        let pitch = length / count as f32;
        let edge = |index: i32| {
            let index_in_tile = index.rem_euclid(count);
            let shift = if index_in_tile == 0 {
                0.0
            } else {
                seed.derive_seed(index_in_tile).to_signed_float()
            };
            ((index as f32 + shift * self.jitter * 0.45) * pitch).round()
        };
        let estimated_index = (position / pitch).floor() as i32;
        let index = estimated_index - i32::from(position < edge(estimated_index))
            + i32::from(position >= edge(estimated_index + 1));
        let interval = (index.rem_euclid(count), edge(index), edge(index + 1) - edge(index));
        // Below a pitch of one texel, two positions in an interval can get different indices.
        *cache = (pitch >= 1.0).then_some((seed, interval));
        interval
    }

    fn sample_courses(
        &self,
        point: Vec2,
        size: Vec2,
        count: IVec2,
        seed: Seed,
        cache: &mut TileCache,
    ) -> TileSample {
        let [row_cache, column_cache] = &mut cache.intervals;
        let (row, top, height) = self.find_interval(point.y, size.y, count.y, seed, row_cache);
        let row_seed = seed.derive_for_cell(IVec2::new(-1, row));
        let row_offset =
            self.stagger * (row as f32 + row_seed.to_signed_float() * self.jitter * 0.5);
        let point = point + Vec2::X * (row_offset * size.x / count.x as f32).round();
        let (column, left, width) =
            self.find_interval(point.x, size.x, count.x, row_seed, column_cache);
        let bounds = Bounds { min: Vec2::new(left, top), size: Vec2::new(width, height) };
        TileSample::from_bounds(
            row_seed.derive_for_cell(IVec2::new(column, 1)),
            bounds,
            point,
            self.corner_radius,
        )
    }

    fn sample_books(&self, point: Vec2, seed: Seed, cache: &mut TileCache) -> TileSample {
        let shelf_size = self.bounds.size;
        let (index, left, width) =
            self.find_interval(point.x, shelf_size.x, self.count.x, seed, &mut cache.intervals[0]);
        let seed = seed.derive_for_cell(IVec2::new(index, 1));
        let top = (seed.derive_seed(7).to_unit_float() * self.jitter * shelf_size.y * 0.5).round();
        let bounds =
            Bounds { min: Vec2::new(left, top), size: Vec2::new(width, shelf_size.y * 2.0) };
        TileSample::from_bounds(seed, bounds, point, self.corner_radius)
    }

    #[inline]
    fn sample_voronoi(&self, point: Vec2, seed: Seed, cache: &mut TileCache) -> TileSample {
        let pitch = self.bounds.size / self.count.as_vec2();
        // `Vec2::floor` makes two library calls on baseline x86-64.
        let origin_cell = Vec3A::from((point / pitch, 0.0)).floor().truncate();
        let compute_site = |cell: IVec2| {
            let seed = seed.derive_for_cell(cell.rem_euclid(self.count));
            let row_offset = Vec2::X * self.stagger * ((cell.y & 1) as f32 - 0.5);
            let site =
                cell.as_vec2() + 0.5 + row_offset + (seed.to_unit_point() - 0.5) * self.jitter;
            (site * pitch, seed)
        };
        let sites = match &mut cache.sites {
            Some(sites) if sites.cell == origin_cell => sites,
            stale_sites => stale_sites.insert(SiteBlock::new(origin_cell, compute_site)),
        };
        sites.sample_tile(point, self.corner_radius)
    }

    fn sample_diamonds(&self, point: Vec2, seed: Seed) -> TileSample {
        let pitch = self.bounds.size / self.count.as_vec2();
        let position = point / pitch;
        let rotated_cell =
            Vec2::new(position.x + position.y, position.x - position.y).floor() + 0.5;
        let doubled_centre =
            Vec2::new(rotated_cell.x + rotated_cell.y, rotated_cell.x - rotated_cell.y);
        let from_centre = position - doubled_centre / 2.0;
        let depth = (0.5 - from_centre.abs().element_sum()) * pitch.min_element() * FRAC_1_SQRT_2;
        let seed = seed.derive_for_cell(doubled_centre.as_ivec2().rem_euclid(self.count * 2));
        TileSample { seed, depth, offset: from_centre * pitch, is_vertical: false }
    }

    fn sample_herringbone(&self, point: Vec2, seed: Seed) -> TileSample {
        /// Length of a block as a multiple of its width.
        const BLOCK_LENGTH: i32 = 4;
        let cell_counts = self.count * BLOCK_LENGTH;
        let pitch = self.bounds.size / cell_counts.as_vec2();
        let cell = (point / pitch).floor().as_ivec2();
        let (first_cell, span) = match (cell.x - cell.y).rem_euclid(2 * BLOCK_LENGTH) {
            along @ ..BLOCK_LENGTH => (cell - IVec2::X * along, IVec2::new(BLOCK_LENGTH, 1)),
            along => {
                (cell - IVec2::Y * (2 * BLOCK_LENGTH - 1 - along), IVec2::new(1, BLOCK_LENGTH))
            }
        };
        let bounds = Bounds { min: first_cell.as_vec2() * pitch, size: span.as_vec2() * pitch };
        TileSample::from_bounds(
            seed.derive_for_cell(first_cell.rem_euclid(cell_counts)),
            bounds,
            point,
            self.corner_radius,
        )
    }

    fn sample_fan(&self, radial_offset: Vec2, seed: Seed) -> TileSample {
        let sector_count = self.count.x as f32;
        // The angle is measured from the top, so that an arch has a centred keystone.
        let sector_position = libm::atan2f(radial_offset.x, -radial_offset.y) / TAU * sector_count;
        let tangential_offset = (sector_position - sector_position.round()) * TAU / sector_count
            * radial_offset.length();
        let depth = TAU / sector_count * radial_offset.length() / 2.0 - tangential_offset.abs();
        let seed = seed.derive_seed((sector_position.round() as i32).rem_euclid(self.count.x));
        TileSample { seed, depth, offset: Vec2::X * tangential_offset, is_vertical: false }
    }
}
