//! Thumbnails of textures, actors and sounds, rendered in the background when they are first shown.

use std::{collections::HashMap, sync::Arc};

use async_channel::{Receiver, Sender};
use bevy_egui::egui::{
    Color32, ColorImage, Context, Painter, Rect, TextureHandle, TextureOptions, pos2,
};
use image::{Rgba, RgbaImage, imageops};

use super::theme;
use crate::{
    content::{Content, Paint},
    editor::files::AssetKind,
    sim::Look,
    tasks,
};

/// The longest side of a thumbnail, in pixels.
const MAX_SIDE: u32 = 64;
/// The most thumbnails in one task. Requests are repeated on each frame, so what is on screen now
/// goes before what has been scrolled away.
const BATCH_SIZE: usize = 12;

type Key = (AssetKind, String);

#[derive(Default)]
pub struct Thumbnails {
    content: Option<Arc<Content>>,
    /// `None` for an asset with no picture.
    textures: HashMap<Key, Option<TextureHandle>>,
    requests: Vec<Key>,
    receiver: Option<Receiver<(Key, Option<RgbaImage>)>>,
}

/// Returns whether the sound `name` loops as music. It is too long to render a waveform of.
pub fn is_music(content: &Content, name: &str) -> bool {
    name.starts_with("music")
        || content.sounds.get(name).and_then(|it| it.get_file()).is_some_and(|it| it.is_streamed())
}

impl Thumbnails {
    pub fn collect_results(&mut self, context: &Context, content: &Arc<Content>) {
        if !self.content.as_ref().is_some_and(|old| Arc::ptr_eq(old, content)) {
            *self = Self { content: Some(content.clone()), ..Self::default() };
        }
        let Some(receiver) = &self.receiver else { return };
        let is_finished = receiver.is_closed();
        while let Ok((key, image)) = receiver.try_recv() {
            let texture = image.map(|image| {
                let size = [image.width() as usize, image.height() as usize];
                context.load_texture(
                    &key.1,
                    ColorImage::from_rgba_unmultiplied(size, &image),
                    TextureOptions::LINEAR,
                )
            });
            self.textures.insert(key, texture);
        }
        self.receiver.take_if(|_| is_finished);
        context.request_repaint();
    }

    /// Starts rendering the thumbnails that this frame lacked, unless a task is running.
    pub fn start_requested(&mut self) {
        let requests = std::mem::take(&mut self.requests);
        if let (None, Some(content), false) =
            (&self.receiver, self.content.clone(), requests.is_empty())
        {
            let (sender, receiver) = async_channel::unbounded();
            self.receiver = Some(receiver);
            tasks::spawn_detached(render_batch(requests, content, sender));
        }
    }

    /// Draws the thumbnail centred in `rect`. Returns false if there is none, or none yet.
    pub fn draw_asset(
        &mut self,
        painter: &Painter,
        rect: Rect,
        kind: AssetKind,
        name: &str,
    ) -> bool {
        let key = (kind, name.to_owned());
        let Some(texture) = self.textures.get(&key) else {
            if self.requests.len() < BATCH_SIZE && !self.requests.contains(&key) {
                self.requests.push(key);
            }
            return false;
        };
        let Some(texture) = texture else { return false };
        let size = texture.size_vec2() * (rect.size() / texture.size_vec2()).min_elem();
        let uv = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(
            texture.id(),
            Rect::from_center_size(rect.center(), size),
            uv,
            Color32::WHITE,
        );
        true
    }

    pub fn draw_paint(&mut self, painter: &Painter, rect: Rect, paint: &Paint) {
        match paint {
            Paint::Texture(name) => _ = self.draw_asset(painter, rect, AssetKind::Texture, name),
            Paint::Colour(colour) => _ = painter.rect_filled(rect, 2.0, theme::to_color(*colour)),
            Paint::Sky => _ = painter.rect_filled(rect, 2.0, Color32::from_rgb(0x48, 0x70, 0xb0)),
            Paint::Image(_) => _ = painter.rect_stroke(rect.shrink(1.0), 2.0, (1.0, theme::MUTED)),
        }
    }
}

async fn render_batch(
    keys: Vec<Key>,
    content: Arc<Content>,
    sender: Sender<(Key, Option<RgbaImage>)>,
) {
    for key in keys {
        let image = render_thumbnail(&content, key.0, &key.1).map(|image| {
            let scale = (MAX_SIDE as f32 / image.width().max(image.height()) as f32).min(1.0);
            let [width, height] =
                [image.width(), image.height()].map(|it| ((it as f32 * scale) as u32).max(1));
            if scale < 1.0 { imageops::thumbnail(&image, width, height) } else { image }
        });
        _ = sender.try_send((key, image));
        tasks::yield_now().await;
    }
}

fn render_thumbnail(content: &Content, kind: AssetKind, name: &str) -> Option<RgbaImage> {
    match kind {
        AssetKind::Texture => content.textures.get(name)?.get_texture().frames.first().cloned(),
        AssetKind::Actor => {
            content.models.get(&content.actors.get(name)?.get::<Look>()?.model)?.render_portrait()
        }
        AssetKind::Sound if is_music(content, name) => None,
        AssetKind::Sound => Some(render_waveform(&content.sounds.get(name)?.render_clip().samples)),
    }
}

fn render_waveform(samples: &[f32]) -> RgbaImage {
    let columns = samples.chunks(samples.len().div_ceil(MAX_SIDE as usize).max(1));
    let peaks: Vec<f32> =
        columns.map(|it| it.iter().fold(0.0, |peak, it| it.abs().max(peak))).collect();
    let max_peak = peaks.iter().copied().fold(f32::EPSILON, f32::max);
    RgbaImage::from_fn(MAX_SIDE, MAX_SIDE / 2, |x, y| {
        let amplitude =
            peaks.get(x as usize).map_or(0.0, |peak| peak / max_peak * MAX_SIDE as f32 / 4.0);
        let is_inside = (y as f32 + 0.5 - MAX_SIDE as f32 / 4.0).abs() <= amplitude.max(0.5);
        Rgba(if is_inside { theme::CAMERA.to_array() } else { [0; 4] })
    })
}
