//! The 3D view. It only reads the simulation.
//!
//! Each frame, [`draw`] runs the [`Compose`] schedule, raycasts into the [`Film`], and runs
//! [`Retouch`]. The window, `shot` and `bench` all call it.

mod baking;
mod billboards;
mod brightness;
mod camera;
mod canvas_texture;
mod culling;
mod height_history;
mod interpolated_level;
mod particles;
mod pose_history;
mod screen;
#[cfg(test)]
mod tests;
mod viewpoint;

use std::sync::Arc;

use bevy::{
    ecs::{
        schedule::{ExecutorKind, ScheduleLabel},
        system::SystemState,
    },
    prelude::*,
};
use bevy_pixel_buffer::frame::Frame;
pub(crate) use billboards::GLOW_HEIGHT;
pub(crate) use camera::HorizonOffset;
pub use camera::{EyeHeight, Sway};
pub(crate) use canvas_texture::{CanvasTexture, CanvasTexturePlugin};
use image::{RgbaImage, imageops};
use interpolated_level::InterpolatedLevel;
pub use screen::Layout;
pub(crate) use screen::LayoutSet;
pub(crate) use screen::ScreenPlugin;
pub(crate) use viewpoint::Viewpoint;

use crate::{
    art::canvas::Canvas,
    content::units::TICK_RATE,
    raycast::{Atmosphere, Camera, FaceShader, Renderer, Scene, Switches},
    session::{FrameSet, Mode, PendingInput, SimClock, ThumbnailProvider},
    sim::{Stage, Tick},
    store::{SaveSummary, Settings},
};

/// Runs [`draw`] on each frame. It requires no window or GPU.
pub(crate) struct ViewPlugin;

impl Plugin for ViewPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Film>().init_resource::<Lens>().init_resource::<Moment>();
        app.init_resource::<Settings>().init_resource::<Mode>();
        app.init_resource::<SimClock>().init_resource::<PendingInput>();
        for label in [Prepare.intern(), Compose.intern(), Retouch.intern()] {
            app.edit_schedule(label, |schedule| {
                _ = schedule.set_executor_kind(ExecutorKind::SingleThreaded)
            });
        }
        app.init_resource::<baking::StageModels>().add_systems(
            Prepare,
            (
                update_moment,
                baking::update_stage_models.run_if(resource_changed::<Stage>),
                interpolated_level::reset_level,
                interpolated_level::update_surfaces,
                interpolated_level::apply_tweens,
                camera::update_camera,
            )
                .chain(),
        );
        app.add_plugins((
            interpolated_level::plugin,
            culling::plugin,
            pose_history::plugin,
            height_history::plugin,
            particles::plugin,
            camera::plugin,
        ));
        let apply_brightness = brightness::apply_brightness.run_if(resource_exists::<Stage>);
        app.add_systems(Update, (draw, apply_brightness).chain().in_set(FrameSet::Draw));
        let renderables = RenderablesState(SystemState::new(app.world_mut()));
        app.insert_resource(renderables).insert_resource(ThumbnailProvider(render_thumbnail));
    }
}

/// Schedule of the built-in systems that run before [`Compose`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Prepare;

/// Runs before each frame is raycast. Add systems here that change the [`Lens`] or the
/// [`EyeHeight`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "PreRender")]
pub struct Compose;

/// Runs after each frame is raycast. Add systems here that draw on the [`Film`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "PostProcess")]
pub struct Retouch;

/// Render settings for the current frame. They are reset before each run of [`Compose`].
#[derive(Resource, Clone)]
#[doc(alias = "RenderSettings")]
pub struct Lens {
    /// The viewpoint.
    pub camera: Camera,
    /// Fog and ambient light.
    pub atmosphere: Atmosphere,
    /// Overrides the default shading of wall faces.
    pub face_shader: Option<Arc<FaceShader<'static>>>,
    /// Rendering steps that can be disabled.
    pub switches: Switches,
}

impl Default for Lens {
    fn default() -> Self {
        let camera = Camera::new(Vec2::ZERO, Vec2::X);
        Self { camera, atmosphere: default(), face_shader: None, switches: default() }
    }
}

/// The frame buffer of the 3D view.
#[derive(Resource, Default, Deref, DerefMut)]
#[doc(alias = "FrameBuffer")]
pub struct Film {
    /// The pixel buffer. Resize it to change the size of the view.
    #[deref]
    pub canvas: Canvas,
    /// The renderer that drew `canvas`. It holds each column's depth.
    pub renderer: Renderer,
}

impl Film {
    /// Returns the pixels as a `bevy_pixel_buffer` frame.
    pub fn frame(&mut self) -> Frame<'_> {
        let size = self.canvas.size().as_uvec2();
        Frame::from_raw_parts(bytemuck::cast_slice_mut(self.canvas.pixels_mut()), size)
    }
}

/// The render time of the current frame, interpolated between the last two ticks.
#[derive(Resource, Clone, Copy, Debug, Default)]
#[doc(alias = "FrameTime")]
pub struct Moment {
    /// Seconds since the level started.
    pub seconds: f32,
    /// Interpolation factor: 0 at the previous tick, 1 at the latest.
    pub fraction: f32,
}

impl Moment {
    /// Returns the seconds elapsed since a simulation event that started on `tick`.
    #[doc(alias = "seconds_since")]
    pub fn since(self, tick: Tick) -> f32 {
        (self.seconds - (tick.seconds() - 1.0 / TICK_RATE as f32)).max(0.0)
    }
}

#[derive(Resource)]
struct RenderablesState(SystemState<billboards::Renderables<'static, 'static>>);

/// Renders a save thumbnail. It draws a new frame, because a level is saved before its first frame
/// and the [`Film`] may have any aspect ratio.
pub(crate) fn render_thumbnail(world: &mut World) -> Option<RgbaImage> {
    let size = SaveSummary::MAX_THUMBNAIL_SIZE;
    let thumbnail_canvas = Canvas::new(size * 2);
    let original_canvas =
        std::mem::replace(&mut world.resource_mut::<Film>().canvas, thumbnail_canvas);
    draw(world);
    let thumbnail_canvas =
        std::mem::replace(&mut world.resource_mut::<Film>().canvas, original_canvas);
    Some(imageops::thumbnail(&thumbnail_canvas.to_image(), size.x, size.y))
}

fn update_moment(mut moment: ResMut<Moment>, now: Res<Tick>, pace: Res<SimClock>) {
    let fraction = (pace.tick_fraction as f32).min(1.0);
    let seconds = (now.0 as f32 - 1.0 + fraction).max(0.0) / TICK_RATE as f32;
    *moment = Moment { seconds, fraction };
}

/// Raycasts the current level into the [`Film`]. This is an exclusive system.
#[doc(alias = "render_view")]
pub fn draw(world: &mut World) {
    if !world.contains_resource::<Stage>() {
        return;
    }
    world.run_schedule(Prepare);
    world.run_schedule(Compose);
    let lens = world.resource::<Lens>().clone();
    let EyeHeight(eye_height) = *world.resource();
    world.resource_mut::<InterpolatedLevel>().prepare_scene(lens.atmosphere, eye_height);
    world.resource_scope(|world, film: Mut<Film>| {
        world.resource_scope(|world, mut renderables: Mut<RenderablesState>| {
            let Film { canvas, renderer } = film.into_inner();
            let size = canvas.size().as_uvec2();
            let renderables = renderables.0.get(world);
            let level = world.resource::<InterpolatedLevel>();
            let Some(level_scene) = level.build_scene(lens.camera, eye_height) else { return };
            let base_scene = Scene {
                time: world.resource::<Moment>().seconds,
                face_shader: lens.face_shader.as_deref(),
                switches: lens.switches,
                ..level_scene
            };
            let pending_frame = renderer.begin_frame(&base_scene, size);
            let (billboards, lights) = renderables.collect_visible(&pending_frame);
            pending_frame.finish_frame(
                &Scene { billboards: &billboards, lights: &lights, ..base_scene },
                canvas.pixels_mut(),
            );
        });
    });
    world.run_schedule(Retouch);
}
