//! Mipmaps. A minified surface samples the average of the texels under each pixel, which prevents
//! shimmering.

use std::ops::Range;

use glam::{UVec2, Vec2};
use image::RgbaImage;

use super::block_sampler::BLOCK_SIZE;

/// Minimum coverage, out of 255, at which a downsampled texel is opaque. A value below half
/// preserves thin bars.
const OPAQUE_COVERAGE: u8 = 80;

/// Location of one mip level in a column-major texel array. It is padded with wrapped texels on
/// both axes, so that a block can start at any texel.
#[derive(Clone, Copy, Debug, Default)]
pub struct MipLevel {
    start: u32,
    pub width: u32,
    pub height: u32,
}

impl MipLevel {
    /// Returns the distance between adjacent columns, in texels.
    #[inline]
    pub fn get_stride(&self) -> u32 {
        self.height + (BLOCK_SIZE as u32 - 1)
    }

    /// Returns the index of the top texel of `column`.
    #[inline]
    pub fn get_column_start(&self, column: u32) -> u32 {
        self.start + column * self.get_stride()
    }

    /// Returns the index of the top texel of the column at texture coordinate `u`, from 0 to 1.
    #[inline]
    pub fn sample_column_start(&self, u: f32) -> u32 {
        self.get_column_start(((u * self.width as f32) as u32).min(self.width - 1))
    }

    #[inline]
    pub fn get_size(&self) -> Vec2 {
        UVec2::new(self.width, self.height).as_vec2()
    }
}

/// An anisotropic mipmap: width and height are halved independently, because a wall at a grazing
/// angle needs far fewer columns than rows.
#[derive(Clone, Debug)]
pub struct Ripmap {
    /// All widths at full height, then all widths at half height, and so on.
    levels: Vec<MipLevel>,
    /// Number of halvings that leave one column (x) and one row (y).
    max_level: UVec2,
    /// Size of the full-resolution level, in texels.
    pub size: Vec2,
}

impl Ripmap {
    /// Appends all levels of `image` to `texels`.
    pub fn new(image: &RgbaImage, texels: &mut Vec<u32>) -> Self {
        let mut levels = Vec::new();
        for full_width in MipImage::from_image(image).iter_reductions(MipImage::halve_height) {
            levels.extend(
                full_width
                    .iter_reductions(MipImage::halve_width)
                    .map(|level| level.append_padded(texels)),
            );
        }
        let max_level =
            [image.width(), image.height()].map(|side| side.next_power_of_two().ilog2());
        Self { size: levels[0].get_size(), levels, max_level: max_level.into() }
    }

    /// Returns the largest level whose texels are no smaller than `footprint`, a fraction of the
    /// texture's width and height.
    #[inline]
    pub fn select_level(&self, footprint: Vec2) -> MipLevel {
        let texels = footprint * self.size;
        let level_index = UVec2::new(compute_mip_index(texels.x), compute_mip_index(texels.y))
            .min(self.max_level);
        self.levels[(level_index.y * (self.max_level.x + 1) + level_index.x) as usize]
    }
}

/// One mip level of a sprite, trimmed of the transparent margins that fill most of a typical frame.
#[derive(Debug)]
pub struct TrimmedMip {
    pub mip: MipLevel,
    /// Top-left corner, as a fraction of the untrimmed image.
    pub corner: Vec2,
    /// Size, as a fraction of the untrimmed image.
    pub size: Vec2,
    /// For every row, the columns from the first opaque texel to the last.
    pub opaque_ranges: Vec<Range<u32>>,
}

/// Appends the isotropic mip levels of `image` to `texels`, largest first.
pub fn build_mip_chain(image: &RgbaImage, texels: &mut Vec<u32>) -> Vec<TrimmedMip> {
    let levels =
        MipImage::from_image(image).iter_reductions(|level| level.halve_width().halve_height());
    levels.map(|level| level.append_trimmed(texels)).collect()
}

/// Returns the subrange of `range` from the first index that satisfies `predicate` to the last.
fn find_matching_range(
    range: Range<usize>,
    predicate: impl Fn(usize) -> bool,
) -> Option<Range<usize>> {
    let mut matches = range.filter(|&index| predicate(index));
    let first = matches.next()?;
    Some(first..matches.next_back().unwrap_or(first) + 1)
}

/// Returns the number of halvings that reduce `texels` to less than 1.
#[inline]
pub fn compute_mip_index(texels: f32) -> u32 {
    // A float's exponent is its base-2 logarithm, rounded down.
    (texels.to_bits() >> 23).saturating_sub(126)
}

/// A mip level under construction, in column-major order. Alpha holds the opaque coverage.
struct MipImage {
    height: usize,
    texels: Vec<[u8; 4]>,
}

impl MipImage {
    fn from_image(image: &RgbaImage) -> Self {
        let columns = (0..image.width()).flat_map(|x| (0..image.height()).map(move |y| (x, y)));
        let texels = columns.map(|position| threshold_alpha(128, image[position].0)).collect();
        Self { height: image.height() as usize, texels }
    }

    /// Yields `self` and each successive result of `reduce`, until the size stops decreasing.
    fn iter_reductions(self, reduce: fn(&Self) -> Self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |level| {
            Some(reduce(level)).filter(|next| next.texels.len() < level.texels.len())
        })
    }

    fn get_width(&self) -> usize {
        self.texels.len() / self.height
    }

    fn halve_width(&self) -> Self {
        let column = |x: usize| &self.texels[x * self.height..][..self.height];
        let mut texels = Vec::with_capacity(self.get_width().div_ceil(2) * self.height);
        for (left, right) in iter_merge_pairs(self.get_width()) {
            texels.extend(
                column(left).iter().zip(column(right)).map(|(&a, &b)| average_texels(a, b)),
            );
        }
        Self { height: self.height, texels }
    }

    fn halve_height(&self) -> Self {
        let rows: Vec<_> = iter_merge_pairs(self.height).collect();
        let texels = (self.texels.chunks(self.height))
            .flat_map(|column| {
                rows.iter().map(|&(upper, lower)| average_texels(column[upper], column[lower]))
            })
            .collect();
        Self { height: rows.len(), texels }
    }

    fn append_trimmed(&self, texels: &mut Vec<u32>) -> TrimmedMip {
        let (width, height) = (self.get_width(), self.height);
        let is_opaque = |x: usize, y: usize| self.texels[x * height + y][3] >= OPAQUE_COVERAGE;
        let columns =
            find_matching_range(0..width, |x| (0..height).any(|y| is_opaque(x, y))).unwrap_or(0..1);
        let find_opaque_range = |y| find_matching_range(columns.clone(), |x| is_opaque(x, y));
        let rows =
            find_matching_range(0..height, |y| find_opaque_range(y).is_some()).unwrap_or(0..1);
        let trimmed = columns.clone().flat_map(|x| &self.texels[x * height..][rows.clone()]);
        let to_fraction =
            |x: usize, y: usize| Vec2::new(x as f32 / width as f32, y as f32 / height as f32);
        let to_trimmed_column = |x: usize| (x - columns.start) as u32;
        TrimmedMip {
            mip: Self { height: rows.len(), texels: trimmed.copied().collect() }
                .append_padded(texels),
            corner: to_fraction(columns.start, rows.start),
            size: to_fraction(columns.len(), rows.len()),
            opaque_ranges: rows
                .map(|y| {
                    find_opaque_range(y).map_or(0..0, |range| {
                        to_trimmed_column(range.start)..to_trimmed_column(range.end)
                    })
                })
                .collect(),
        }
    }

    fn append_padded(&self, texels: &mut Vec<u32>) -> MipLevel {
        let (width, height) = (self.get_width() as u32, self.height as u32);
        let mip = MipLevel { start: texels.len() as u32, width, height };
        let pack_texel = |&texel| u32::from_le_bytes(threshold_alpha(OPAQUE_COVERAGE, texel));
        for column in
            self.texels.chunks(self.height).cycle().take(self.get_width() + BLOCK_SIZE - 1)
        {
            texels.extend(column.iter().map(pack_texel));
            texels.extend(column.iter().cycle().take(BLOCK_SIZE - 1).map(pack_texel));
        }
        mip
    }
}

/// Yields the pairs of adjacent indices that merge when `count` is halved, rounding up.
fn iter_merge_pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    let half = count.div_ceil(2);
    (0..half).map(move |i| i * count / half).map(move |first| (first, (first + 1).min(count - 1)))
}

fn threshold_alpha(threshold: u8, [r, g, b, alpha]: [u8; 4]) -> [u8; 4] {
    [r, g, b, if alpha < threshold { 0 } else { 255 }]
}

/// Averages two texels weighted by alpha, so that transparent texels do not bleed colour into
/// edges.
fn average_texels(a: [u8; 4], b: [u8; 4]) -> [u8; 4] {
    let mut mean = [0, 1, 2, 3].map(|i| a[i].midpoint(b[i]));
    if a[3] != b[3] {
        let premultiply = |texel: [u8; 4], i: usize| u32::from(texel[i]) * u32::from(texel[3]);
        for (i, channel) in mean[..3].iter_mut().enumerate() {
            *channel = ((premultiply(a, i) + premultiply(b, i))
                / (u32::from(a[3]) + u32::from(b[3]))) as u8;
        }
    }
    mean
}
