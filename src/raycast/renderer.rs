//! The rendering pipeline for one frame.

use fearless_simd::{Level, Simd, dispatch};
use glam::{UVec2, Vec2, Vec3};

use super::{
    Projection, Scene,
    band::{self, Band, ScratchBands},
    billboards::VisibleBillboards,
    cutouts::{CutoutBuffer, CutoutPass},
    heights::{FaceStrips, PlaneRuns},
    light::LightField,
    planes::PlanePass,
    shading::Fog,
    sky::SkyProjection,
    visibility::Visibility,
    walls::{StripBuilder, WallStrips},
    workers::WorkerPool,
};

/// Renders scenes. Reuse one instance, because it keeps its buffers and its shadow cache between
/// frames.
#[derive(Default)]
pub struct Renderer {
    instruction_set: Option<Level>,
    frame_data: FrameData,
    workers: WorkerPool<(ScratchBands, [CutoutBuffer; 2])>,
}

impl Renderer {
    /// Limits drawing to `thread_count` threads, or selects the limit automatically if it is 0.
    /// Small views use one thread.
    pub(crate) fn set_max_threads(&mut self, thread_count: usize) {
        self.workers.set_max_threads(thread_count);
    }

    /// Overrides the detected SIMD instruction set. The output is identical for all of them.
    #[cfg(test)]
    pub(crate) fn set_instruction_set(&mut self, instruction_set: Level) {
        self.instruction_set = Some(instruction_set);
    }

    /// Returns the number of threads that drew the last frame.
    #[doc(alias = "thread_count")]
    pub fn threads(&self) -> usize {
        self.workers.get_thread_count()
    }

    /// Returns the depth of the farthest surface in each column of the last frame. On a flat level,
    /// that is the wall, and anything deeper was occluded.
    #[doc(alias = "depth_buffer")]
    pub fn depths(&self) -> &[f32] {
        &self.frame_data.visibility.depths.as_flattened()[..self.projection().size.x as usize]
    }

    /// Returns the projection of the last frame.
    pub fn projection(&self) -> &Projection {
        &self.frame_data.visibility.projection
    }

    /// Returns the RGB light at the camera in the last frame. 1 is full brightness.
    pub(crate) fn get_camera_light(&self) -> Vec3 {
        self.frame_data.camera_light
    }

    /// Renders `scene` into `pixels` as opaque RGBA bytes, in row-major order from the top.
    ///
    /// # Panics
    /// If the length of `pixels` is not `size.x * size.y`.
    #[cfg(test)]
    pub(crate) fn draw_scene(&mut self, scene: &Scene, pixels: &mut [u32], size: UVec2) {
        self.begin_frame(scene, size).finish_frame(scene, pixels);
    }

    /// Casts the rays: the first phase of a frame. The caller can then
    /// cull billboards and lights before it finishes the frame.
    pub(crate) fn begin_frame(&mut self, scene: &Scene, size: UVec2) -> PendingFrame<'_> {
        let instruction_set = *self.instruction_set.get_or_insert_with(Level::new);
        // A view of height zero casts no rays.
        let projection = scene.compute_projection(if size.y == 0 { UVec2::ZERO } else { size });
        let visibility = &mut self.frame_data.visibility;
        dispatch!(instruction_set, simd => visibility.cast_rays(simd, scene, projection));
        PendingFrame {
            instruction_set,
            frame_data: &mut self.frame_data,
            workers: &mut self.workers,
        }
    }
}

/// A frame whose rays have been cast.
pub struct PendingFrame<'a> {
    instruction_set: Level,
    frame_data: &'a mut FrameData,
    workers: &'a mut WorkerPool<(ScratchBands, [CutoutBuffer; 2])>,
}

impl PendingFrame<'_> {
    /// Returns the frame's projection.
    pub fn get_projection(&self) -> &Projection {
        &self.frame_data.visibility.projection
    }

    /// Conservative visibility test: returns false only if the cylinder of `radius` at `centre`
    /// that ends at the height `top` is invisible.
    #[inline]
    pub fn is_cylinder_visible(&self, centre: Vec2, radius: f32, top: f32) -> bool {
        self.frame_data.visibility.intersects_circle(centre, radius)
            && self.frame_data.visibility.is_potentially_visible(centre, radius, top)
    }

    /// Conservative visibility test: returns false only if the box between the minimum and maximum
    /// `corners` is invisible.
    #[inline]
    pub fn is_box_visible(&self, corners: [Vec2; 2]) -> bool {
        self.frame_data.visibility.intersects_box(corners)
    }

    /// Draws the frame: the second phase of [`Renderer::draw_scene`]. `scene` must equal the one
    /// passed to `begin_frame`, except for its billboards and lights.
    ///
    /// # Panics
    /// If the length of `pixels` does not match the size passed to `begin_frame`.
    pub(crate) fn finish_frame(self, scene: &Scene, pixels: &mut [u32]) {
        let (instruction_set, projection) = (self.instruction_set, *self.get_projection());
        assert_eq!(pixels.len(), projection.size.x as usize * projection.size.y as usize);
        if pixels.is_empty() {
            return;
        }
        self.workers.resize_pool(pixels.len());
        dispatch!(instruction_set, simd => self.frame_data.prepare_frame(simd, scene));
        let frame_data = &*self.frame_data;
        let pairs = band::split_band_pairs(&projection, pixels);
        self.workers.run_jobs(pairs, |(scratch, cutouts), pair| {
            let horizon_offset = pair.horizon_offset;
            pair.draw_bands(&projection, scratch, |bands| {
                let FrameData { visibility, light, sky, walls, faces, planes, .. } = frame_data;
                let (texels, is_flat) = (&scene.scenery.atlas.texels, scene.heightmap.is_none());
                for (band, cutouts) in bands.iter().zip(&mut *cutouts) {
                    let Some(Band { first_row, .. }) = *band else { continue };
                    cutouts.clear_tiles();
                    dispatch!(instruction_set, simd =>
                        frame_data.draw_cutouts(simd, scene, first_row, horizon_offset, cutouts));
                }
                if is_flat {
                    dispatch!(instruction_set, simd =>
                        PlanePass::new(simd, scene, (visibility, light, sky), horizon_offset)
                            .draw_planes(&walls.extents, bands, cutouts));
                }
                for (band, cutouts) in bands.iter_mut().zip(&*cutouts) {
                    let Some(band) = band else { continue };
                    if is_flat {
                        dispatch!(instruction_set, simd =>
                            walls.draw_walls(simd, texels, band, horizon_offset, cutouts));
                    } else {
                        let inputs = (visibility, light, sky);
                        dispatch!(instruction_set, simd =>
                            planes.draw_planes(simd, scene, inputs, band, cutouts));
                        dispatch!(instruction_set, simd =>
                            faces.draw_faces(simd, texels, band, cutouts));
                    }
                    dispatch!(instruction_set, simd => cutouts.composite_tiles(simd, band));
                }
            });
        });
    }
}

/// Per-frame data that is computed before rasterisation and is read-only during it.
#[derive(Default)]
struct FrameData {
    visibility: Visibility,
    billboards: VisibleBillboards,
    light: LightField,
    camera_light: Vec3,
    /// The faces of a flat scene.
    walls: WallStrips,
    /// The faces and planes of a scene with heights.
    faces: FaceStrips,
    planes: PlaneRuns,
    sky: SkyProjection,
}

impl FrameData {
    #[inline(always)]
    fn prepare_frame<S: Simd>(&mut self, simd: S, scene: &Scene) {
        let projection = self.visibility.projection;
        self.billboards.project_billboards(scene, &self.visibility);
        simd.vectorize(
            #[inline(always)]
            || {
                self.light.accumulate_lights(
                    simd,
                    scene,
                    &self.visibility,
                    self.billboards.iter_positions(scene),
                )
            },
        );
        self.camera_light =
            self.light.sample_point(simd, projection.position.extend(projection.eye_height)).into();
        self.billboards.compute_shading(simd, scene, &self.light);
        let (visibility, light) = (&self.visibility, &self.light);
        let fog = Fog::from_atmosphere(&scene.scenery.atmosphere);
        let builder = StripBuilder { scene, visibility, light, fog };
        if let Some(heightmap) = scene.heightmap {
            self.planes.build_runs(visibility);
            simd.vectorize(
                #[inline(always)]
                || self.faces.build_strips(simd, builder, heightmap),
            );
        } else {
            simd.vectorize(
                #[inline(always)]
                || self.walls.build_strips(simd, builder),
            );
        }
        if scene.scenery.has_sky {
            self.sky.update_columns(scene, &projection);
        }
    }

    #[inline(always)]
    fn draw_cutouts<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        first_row: i32,
        horizon_offset: usize,
        buffer: &mut CutoutBuffer,
    ) {
        let (texels, is_flat) = (&scene.scenery.atlas.texels, scene.heightmap.is_none());
        let has_grates =
            if is_flat { !self.walls.grates.is_empty() } else { self.faces.has_grates() };
        if !has_grates && !self.billboards.overlaps_band(first_row) {
            return;
        }
        let mut cutout_pass = CutoutPass::new(first_row, buffer, &self.visibility);
        if is_flat {
            cutout_pass.draw_grates(simd, &self.walls, texels, horizon_offset);
        } else {
            simd.vectorize(
                #[inline(always)]
                || self.faces.draw_grates(simd, texels, &mut cutout_pass),
            );
        }
        self.billboards.draw_billboards(simd, scene, &self.visibility, &mut cutout_pass);
    }
}
