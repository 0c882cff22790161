//! Uploads a canvas to a GPU texture.
//!
//! Modifying an `Image` asset would clone its bytes and create a new texture on every frame. The
//! asset here only defines the texture size, and the canvas is written directly into that texture.

use std::{marker::PhantomData, ops::Deref};

use bevy::{
    prelude::*,
    render::{
        Extract, RenderApp,
        render_asset::{RenderAssetUsages, RenderAssets},
        render_resource::{Extent3d, ImageDataLayout, TextureDimension, TextureFormat, TextureId},
        renderer::RenderQueue,
        texture::GpuImage,
    },
};

use crate::{art::canvas::Canvas, session::FrameTimer};

/// Synchronises a [`CanvasTexture`] with the canvas in the resource `C`.
pub struct CanvasTexturePlugin<C>(PhantomData<C>);

impl<C> Default for CanvasTexturePlugin<C> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<C: Resource + Deref<Target = Canvas>> Plugin for CanvasTexturePlugin<C> {
    fn build(&self, app: &mut App) {
        // An sRGB format displays the canvas bytes unchanged. A linear format would apply gamma
        // twice.
        let format = TextureFormat::Rgba8UnormSrgb;
        let blank = Image::new_fill(
            default(),
            TextureDimension::D2,
            &[0; 4],
            format,
            RenderAssetUsages::all(),
        );
        let image = app.world_mut().resource_mut::<Assets<Image>>().add(blank);
        app.insert_resource(CanvasTexture::<C> { image, canvas: PhantomData });
        app.add_systems(PostUpdate, resize_texture::<C>.run_if(resource_changed::<C>));
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            render_app.add_systems(ExtractSchedule, upload_canvas::<C>);
        }
    }
}

/// The texture that shows the canvas in the resource `C`.
#[derive(Resource)]
pub struct CanvasTexture<C> {
    /// Image handle for a sprite or a UI node.
    pub image: Handle<Image>,
    canvas: PhantomData<C>,
}

fn to_extent(size: UVec2) -> Extent3d {
    Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

fn resize_texture<C: Resource + Deref<Target = Canvas>>(
    canvas: Res<C>,
    canvas_texture: Res<CanvasTexture<C>>,
    mut images: ResMut<Assets<Image>>,
) {
    let size = canvas.size().as_uvec2().max(UVec2::ONE);
    if images.get(&canvas_texture.image).is_some_and(|image| image.size() != size)
        && let Some(image) = images.get_mut(&canvas_texture.image)
    {
        image.resize(to_extent(size));
    }
}

fn upload_canvas<C: Resource + Deref<Target = Canvas>>(
    (canvas, canvas_texture): (Extract<Res<C>>, Extract<Res<CanvasTexture<C>>>),
    (textures, queue): (Res<RenderAssets<GpuImage>>, Res<RenderQueue>),
    stopwatch: Extract<Res<FrameTimer>>,
    mut uploaded_texture_id: Local<Option<TextureId>>,
) {
    let size = canvas.size().as_uvec2();
    let Some(target) = textures.get(&canvas_texture.image).filter(|target| target.size == size)
    else {
        return;
    };
    if uploaded_texture_id.replace(target.texture.id()) != Some(target.texture.id())
        || canvas.is_changed()
    {
        let layout =
            ImageDataLayout { offset: 0, bytes_per_row: Some(size.x * 4), rows_per_image: None };
        stopwatch.measure_upload(|| {
            queue.write_texture(
                target.texture.as_image_copy(),
                bytemuck::cast_slice(canvas.pixels()),
                layout,
                to_extent(size),
            )
        });
    }
}
