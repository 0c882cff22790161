//! Bindings to `web/page/host.js`.

use js_sys::{Float32Array, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = downloadFile)]
    fn download_file(name: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = requestFile)]
    fn request_file(extensions: &str);
    #[wasm_bindgen(js_name = setPointerLock)]
    fn set_pointer_lock(is_enabled: bool);
    #[wasm_bindgen(js_name = setFullScreen)]
    fn set_full_screen(is_enabled: bool);
    #[wasm_bindgen(js_name = openAudioOutput)]
    fn open_audio_output(sample_rate: u32, render: JsValue);
    #[wasm_bindgen(js_name = synthesiseSound)]
    fn synthesise_sound(recipe: &str, is_music: bool) -> Promise;
}

/// The page that hosts the game.
#[derive(Clone, Copy)]
pub(crate) struct Browser;

impl Browser {
    /// Returns the page, or `None` on a desktop.
    pub fn get() -> Option<Self> {
        Some(Self)
    }

    /// Offers `bytes` as a download called `name`.
    pub fn download_file(self, name: &str, bytes: &[u8]) {
        download_file(name, bytes);
    }

    /// Opens a file picker for `extensions`, such as `.toml,.zip`. The chosen file arrives as
    /// Bevy's `FileDragAndDrop::DroppedFile`, with a path that `storage` can read.
    pub fn request_file(self, extensions: &str) {
        request_file(extensions);
    }

    /// Requests or releases pointer lock. The page defers a request until the browser allows it,
    /// and ignores it while the player uses a touch screen.
    pub fn set_pointer_lock(self, is_enabled: bool) {
        set_pointer_lock(is_enabled);
    }

    /// Enters full screen at the next gesture, or leaves it.
    pub fn set_full_screen(self, is_enabled: bool) {
        set_full_screen(is_enabled);
    }

    /// From the first gesture on, plays the interleaved stereo samples that `render` returns for a
    /// frame count.
    pub fn open_audio_output(
        self,
        sample_rate: u32,
        render: impl FnMut(usize) -> Vec<f32> + 'static,
    ) {
        let render = Closure::<dyn FnMut(usize) -> Vec<f32>>::new(render);
        open_audio_output(sample_rate, render.into_js_value());
    }

    /// Renders the TOML `recipe` in a worker. Music has a worker of its own.
    pub async fn synthesise_sound(self, recipe: String, is_music: bool) -> Vec<f32> {
        // A channel makes the future `Send`, which a promise is not.
        let (sender, receiver) = async_channel::bounded(1);
        spawn_local(async move {
            if let Ok(samples) = JsFuture::from(synthesise_sound(&recipe, is_music)).await {
                _ = sender.try_send(Float32Array::from(samples).to_vec());
            }
        });
        receiver.recv().await.unwrap_or_default()
    }
}
