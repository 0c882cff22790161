//! Samples a floor texture that is magnified so much that a group, or half a group, lies within a
//! small block of texels. One block load and a shuffle are much faster than one load per pixel.

use fearless_simd::{Simd, prelude::*, u8x64, u16x32, u32x4, u32x8, u32x16};
use glam::{IVec2, UVec2};

use super::{
    band::{LANES, PixelGroup},
    mips::MipLevel,
    rays::FRACTION_BITS,
    shading::ShadingGradient,
};

/// Side length of a block, in texels.
pub const BLOCK_SIZE: usize = 4;
/// Fractional bits of a coordinate within a block. Two such coordinates fit in one lane.
const BLOCK_FRACTION_BITS: u32 = 14;

/// Samples along one row, loading one block per `PIXELS` pixels: a group or half a group.
pub struct BlockSampler<'a, S: Simd, const PIXELS: usize> {
    texels: &'a [u32],
    mip: MipLevel,
    /// North-west corner of the pixels' bounding box. A cell is 2³² units wide, so the value wraps
    /// at cell boundaries.
    corner: [u32; 2],
    step: IVec2,
    /// Offset from `corner` to each pixel, in texels: x in the high 16 bits, y in the low 16 bits.
    offsets: u16x32<S>,
    /// Whether a block needs only two columns.
    is_narrow: bool,
}

impl<'a, S: Simd, const PIXELS: usize> BlockSampler<'a, S, PIXELS> {
    /// Creates a sampler from the first pixel's position `start` and the per-pixel `step`, in 2⁻³²
    /// cells. Returns `None` if the pixels do not fit in one block.
    #[inline(always)]
    pub fn new(
        simd: S,
        texels: &'a [u32],
        mip: MipLevel,
        start: [i32; 2],
        step: IVec2,
    ) -> Option<Self> {
        let last_pixel = PIXELS as i32 - 1;
        let size = UVec2::new(mip.width, mip.height);
        let texel_step = (step.as_i64vec2() * size.as_i64vec2()) >> (32 - BLOCK_FRACTION_BITS);
        let span = (texel_step.abs() * i64::from(last_pixel)) >> BLOCK_FRACTION_BITS;
        if span.max_element() >= BLOCK_SIZE as i64 - 1 {
            return None;
        }
        let texel_step = texel_step.as_ivec2();
        let pack_xy = |vector: IVec2| (vector.x << 16 | vector.y & 0xffff) as u32;
        let (first, next) =
            (pack_xy(-texel_step.min(IVec2::ZERO) * last_pixel), pack_xy(texel_step));
        let lanes = u16x32::from_fn(simd, |half| (half / 2 % PIXELS) as u16);
        let offsets = lanes * u32x16::splat(simd, next).bitcast::<u16x32<S>>()
            + u32x16::splat(simd, first).bitcast::<u16x32<S>>();

        let start = IVec2::from(start) << (32 - FRACTION_BITS);
        let corner_offset = step.min(IVec2::ZERO).wrapping_mul(IVec2::splat(last_pixel));
        Some(Self {
            texels: &texels[mip.get_column_start(0) as usize..],
            mip,
            corner: start.wrapping_add(corner_offset).as_uvec2().to_array(),
            step: step.wrapping_mul(IVec2::splat(PIXELS as i32)),
            offsets,
            is_narrow: span.x == 0,
        })
    }

    /// Fills `output` with texels shaded by `gradient`.
    #[inline(always)]
    pub fn draw_row(mut self, mut gradient: ShadingGradient<S>, output: &mut [PixelGroup]) {
        for pixels in output {
            *pixels = gradient.shade_next_group(self.sample_next_group());
        }
    }

    /// Returns the texels of the next group.
    #[inline(always)]
    fn sample_next_group(&mut self) -> u32x16<S> {
        let simd = self.offsets.simd;
        let left = self.fetch_next_block();
        let right = if PIXELS == LANES { left } else { self.fetch_next_block() };
        let block_offset = u32x8::splat(simd, left.1).combine(u32x8::splat(simd, right.1));
        let coordinates: u32x16<S> = (self.offsets + block_offset.bitcast::<u16x32<S>>()).bitcast();

        // Shuffle indices: the four bytes that each pixel reads from a block column.
        let row_bytes =
            coordinates.swizzle_dyn_within_blocks(u8x64::from_fn(simd, |byte| byte as u8 & 12 | 1));
        let bytes: u8x64<S> =
            (row_bytes >> (BLOCK_FRACTION_BITS - 10) & 0x0c0c_0c0c | 0x0302_0100).bitcast();
        let (is_odd, blocks) = ((coordinates << 1).cast_signed().simd_lt(0), [left.0, right.0]);
        let west = is_odd
            .select(self.shuffle_column(blocks, 1, bytes), self.shuffle_column(blocks, 0, bytes));
        if self.is_narrow {
            return west;
        }
        let east = is_odd
            .select(self.shuffle_column(blocks, 3, bytes), self.shuffle_column(blocks, 2, bytes));
        coordinates.cast_signed().simd_lt(0).select(east, west)
    }

    /// Returns the next block's texels, and the fractional position of `corner` in its first texel.
    #[inline(always)]
    fn fetch_next_block(&mut self) -> (&'a [u32], u32) {
        let ([x, y], stride) = (self.corner, self.mip.get_stride() as usize);
        self.corner = [x.wrapping_add_signed(self.step.x), y.wrapping_add_signed(self.step.y)];
        let (x, y) =
            (u64::from(x) * u64::from(self.mip.width), u64::from(y) * u64::from(self.mip.height));
        let first = (x >> 32) as usize * stride + (y >> 32) as usize;
        let block_offset = |coordinate: u64| coordinate as u32 >> (32 - BLOCK_FRACTION_BITS);
        (
            &self.texels[first..first + (BLOCK_SIZE - 1) * stride + BLOCK_SIZE],
            block_offset(x) << 16 | block_offset(y),
        )
    }

    #[inline(always)]
    fn shuffle_column(
        &self,
        [left, right]: [&[u32]; 2],
        column: usize,
        bytes: u8x64<S>,
    ) -> u32x16<S> {
        let top = column * self.mip.get_stride() as usize;
        let left = u32x4::from_slice(bytes.simd, &left[top..top + BLOCK_SIZE]);
        let right = u32x4::from_slice(bytes.simd, &right[top..top + BLOCK_SIZE]);
        u32x8::block_splat(left).combine(u32x8::block_splat(right)).swizzle_dyn_within_blocks(bytes)
    }
}
