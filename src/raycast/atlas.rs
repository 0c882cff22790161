//! The texels of all of a level's textures.

use super::{Texture, mips::Ripmap};

/// Index of a texture in the atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(u32);

/// All of a level's textures in one array, so that one SIMD gather can read from several textures.
#[derive(Clone, Debug, Default)]
pub struct Atlas {
    pub texels: Vec<u32>,
    /// The frames of each texture, and its frame rate in frames per second.
    animations: Vec<(Vec<Ripmap>, f32)>,
}

impl Atlas {
    pub fn add_texture(&mut self, texture: &Texture) -> TextureId {
        let frames = texture.frames.iter().map(|frame| Ripmap::new(frame, &mut self.texels));
        self.animations.push((frames.collect(), texture.frames_per_second));
        TextureId(self.animations.len() as u32 - 1)
    }

    /// Returns the animation frame of `texture_id` at `time`, in seconds.
    #[inline]
    pub fn get_frame(&self, texture_id: TextureId, time: f32) -> &Ripmap {
        let (frames, frames_per_second) = &self.animations[texture_id.0 as usize];
        if let [only_frame] = &frames[..] {
            return only_frame;
        }
        &frames[(time * frames_per_second) as usize % frames.len()]
    }
}
