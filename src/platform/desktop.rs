//! The interface of `web.rs`, on a target that has no browser.

/// The page that hosts the game. On this target the type has no values.
#[derive(Clone, Copy)]
pub(crate) enum Browser {}

impl Browser {
    pub fn get() -> Option<Self> {
        None
    }

    pub fn download_file(self, _name: &str, _bytes: &[u8]) {}

    pub fn request_file(self, _extensions: &str) {}

    pub fn set_pointer_lock(self, _is_enabled: bool) {}

    pub fn set_full_screen(self, _is_enabled: bool) {}

    pub fn open_audio_output(self, _sample_rate: u32, _render: impl FnMut(usize) -> Vec<f32>) {}

    pub async fn synthesise_sound(self, _recipe: String, _is_music: bool) -> Vec<f32> {
        match self {}
    }
}
