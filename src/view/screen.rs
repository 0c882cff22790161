//! Displays the [`Film`] in the window as a pixel-perfect sprite. This is the only file that
//! configures `bevy_pixel_buffer`.

use bevy::{prelude::*, render::camera::ScalingMode, sprite::Anchor, window::PrimaryWindow};
use bevy_pixel_buffer::{
    bundle::PixelBufferSpriteBundle,
    pixel_buffer::{Fill, PixelBuffer, PixelBufferPlugin, PixelBufferSize},
};

use super::{
    CanvasTexture, CanvasTexturePlugin, Film,
    baking::{StageModels, prebake_sprites},
};
use crate::{
    content::limits,
    session::FrameSet,
    store::{Resolution, Scaling, Settings},
};

/// Reference size of the HUD layout, in HUD pixels. The actual size is never much smaller.
const HUD_REFERENCE_SIZE: UVec2 = UVec2::new(400, 250);

/// Displays the [`Film`] in the primary window.
pub struct ScreenPlugin;

impl Plugin for ScreenPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((PixelBufferPlugin, CanvasTexturePlugin::<Film>::default()));
        // MSAA has no effect on pixel-aligned sprites, and halves the frame rate without a GPU.
        app.insert_resource(Msaa::Off).insert_resource(ClearColor(Color::BLACK));
        app.init_resource::<Layout>().add_systems(Startup, spawn_camera_and_sprite);
        app.add_systems(
            First,
            (update_layout, apply_layout.run_if(resource_changed::<Layout>))
                .chain()
                .in_set(LayoutSet),
        );
        let bake = prebake_sprites.run_if(resource_changed::<StageModels>);
        app.add_systems(Update, bake.after(FrameSet::Draw));
    }
}

/// The systems in `First` that update the [`Layout`] from the window.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LayoutSet;

/// Position and scale of the view and the HUD in the window. Window lengths are in physical pixels,
/// because logical pixels are fractional at a desktop scale such as 150%.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The window's size.
    pub window: UVec2,
    /// Top-left corner of the view in the window.
    pub corner: UVec2,
    /// The view's size in its own pixels.
    pub view: UVec2,
    /// Physical pixels per view pixel.
    pub view_scale: u32,
    /// The HUD's size in its own pixels.
    pub hud: UVec2,
    /// Physical pixels per HUD pixel. It is a multiple of `view_scale`, unless the view resolution
    /// is too low for text.
    pub hud_scale: u32,
}

impl Default for Layout {
    fn default() -> Self {
        Self::new(UVec2::new(960, 600), &Settings::default())
    }
}

impl Layout {
    /// Computes the layout for a window of `window` physical pixels.
    pub fn new(window: UVec2, settings: &Settings) -> Self {
        let window = window.max(UVec2::ONE);
        let requested_size = match settings.resolution {
            Resolution::Fixed(size) => size.clamp(UVec2::ONE, window),
            Resolution::Native => window,
        };
        let view_scale = (window / requested_size).min_element();
        let view = match settings.scaling {
            Scaling::Whole => requested_size,
            Scaling::Fill => window / view_scale,
        }
        .min(limits::VIEW.into());
        let image_size = view * view_scale;
        let max_hud_scale = (image_size / HUD_REFERENCE_SIZE).min_element().max(1);
        let preferred_hud_scale = ((image_size.y + 150) / 300).clamp(1, max_hud_scale);
        let hud_scale = if view_scale > max_hud_scale {
            preferred_hud_scale
        } else {
            (preferred_hud_scale / view_scale).max(1) * view_scale
        };
        Self {
            window,
            corner: (window - image_size) / 2,
            view,
            view_scale,
            hud: image_size / hud_scale,
            hud_scale,
        }
    }

    /// Returns the cursor position in HUD pixels, or `None` if the cursor is outside `window`.
    pub fn cursor(&self, window: &Window) -> Option<IVec2> {
        Some(self.to_hud_position(window.physical_cursor_position()?).floor().as_ivec2())
    }

    /// Converts `window_position`, in physical pixels, to HUD pixels.
    pub(crate) fn to_hud_position(self, window_position: Vec2) -> Vec2 {
        (window_position - self.corner.as_vec2()) / self.hud_scale as f32
    }
}

fn spawn_camera_and_sprite(
    mut commands: Commands,
    canvas_texture: Res<CanvasTexture<Film>>,
    mut layout: ResMut<Layout>,
) {
    commands.spawn(Camera2dBundle::default());
    commands.spawn(PixelBufferSpriteBundle {
        // The library's `Fill` works in logical pixels, so `apply_layout` sets the size instead.
        pixel_buffer: PixelBuffer { size: PixelBufferSize::size(layout.view), fill: Fill::none() },
        sprite_bundle: SpriteBundle {
            sprite: Sprite { anchor: Anchor::TopLeft, ..default() },
            texture: canvas_texture.image.clone(),
            ..default()
        },
    });
    layout.set_changed();
}

fn update_layout(
    window: Query<&Window, With<PrimaryWindow>>,
    settings: Res<Settings>,
    (mut layout, mut ui_scale): (ResMut<Layout>, ResMut<UiScale>),
) {
    let Ok(window) = window.get_single() else { return };
    layout.set_if_neq(Layout::new(window.physical_size(), &settings));
    // The UI rounds to its own units, so they must equal physical pixels.
    let inverse_scale_factor = window.scale_factor().recip();
    if ui_scale.0 != inverse_scale_factor {
        ui_scale.0 = inverse_scale_factor;
    }
}

fn apply_layout(
    layout: Res<Layout>,
    mut film: ResMut<Film>,
    mut sprites: Query<(&mut PixelBuffer, &mut Transform)>,
    mut cameras: Query<&mut OrthographicProjection>,
) {
    film.resize(layout.view);
    let (window, corner) = (layout.window.as_vec2(), layout.corner.as_vec2());
    for mut projection in &mut cameras {
        projection.scaling_mode = ScalingMode::Fixed { width: window.x, height: window.y };
    }
    for (mut buffer, mut transform) in &mut sprites {
        buffer.size =
            PixelBufferSize { size: layout.view, pixel_size: UVec2::splat(layout.view_scale) };
        transform.translation =
            Vec3::new(corner.x - window.x / 2.0, window.y / 2.0 - corner.y, 0.0);
    }
}
