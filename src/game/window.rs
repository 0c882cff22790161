//! Builds the windowed app, with audio output and the user directories.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Arc,
};

use bevy::{
    ecs::schedule::ExecutorKind,
    log::{Level, LogPlugin},
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        settings::{PowerPreference, WgpuSettings},
    },
    window::WindowResolution,
};

use super::{Game, display::DisplayPlugin, window_size};
use crate::{
    audio::AudioOutputPlugin,
    content::Content,
    diagnostic::Diagnostic,
    editor::EditorWindowPlugin,
    hud::HudLayersPlugin,
    platform::IS_BROWSER,
    session::DemoPlugin,
    store::UserDirectories,
    tasks,
    view::{Layout, ScreenPlugin},
};

/// Wayland's window decorations log an error on any desktop that has no settings portal.
const LOG_FILTER: &str = "sctk_adwaita=off";
const NO_DISPLAY_MESSAGE: &str = "cannot open a window: no display is available";
const NO_ADAPTER_MESSAGE: &str = "cannot open a window: no graphics adapter is available";

impl Game {
    /// Builds the windowed app at the title screen, ready to `run`.
    pub(crate) fn build_windowed_app(&self, content: Arc<Content>) -> Result<App, Diagnostic> {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        set_mmap_threshold();
        tasks::init_task_pools();
        let mut app = App::new();
        add_engine_plugins(&mut app)?;
        app.insert_resource(UserDirectories::from_platform());
        self.add_core_plugins(&mut app, content);
        app.add_plugins((
            ScreenPlugin,
            HudLayersPlugin,
            AudioOutputPlugin,
            DemoPlugin,
            DisplayPlugin,
        ));
        app.add_plugins((window_size::plugin, EditorWindowPlugin));
        #[cfg(target_os = "linux")]
        app.add_plugins(super::x11::plugin);
        use_single_threaded_executor(app.world_mut());
        use_single_threaded_executor(app.sub_app_mut(RenderApp).world_mut());
        Ok(app)
    }

    /// The renderer's settings. The GPU only scales a texture, so the low-power adapter is preferred
    /// unless `WGPU_POWER_PREF` is set.
    pub(crate) fn create_wgpu_settings() -> WgpuSettings {
        let mut settings = WgpuSettings::default();
        if std::env::var_os("WGPU_POWER_PREF").is_none() {
            settings.power_preference = PowerPreference::LowPower;
        }
        settings
    }
}

/// Disables glibc's dynamic mmap threshold by setting it to its default. Otherwise, after one large
/// block is freed, later ones come from the heap, where fragmentation reaches 30 MB over the
/// campaign.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn set_mmap_threshold() {
    // SAFETY: `mallopt` takes no pointers, and glibc holds the heap lock while it sets the
    // parameter.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 128 * 1024) };
}

/// Makes every schedule single-threaded. Most systems take less time than dispatching them to
/// another thread.
fn use_single_threaded_executor(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor_kind(ExecutorKind::SingleThreaded);
    }
}

fn add_engine_plugins(app: &mut App) -> Result<(), Diagnostic> {
    let size = Layout::default().window.as_vec2();
    let resolution = WindowResolution::new(size.x, size.y);
    // `name` is the Wayland application ID and the X11 window class.
    let name = Some("raykeep".into());
    // The selector of the element in `web/page/index.html`.
    let canvas = Some("#game".into());
    let window = Window { title: "Raykeep".into(), name, canvas, resolution, ..default() };
    let engine_plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(RenderPlugin { render_creation: Game::create_wgpu_settings().into(), ..default() })
        .set(ImagePlugin::default_nearest())
        .set(LogPlugin { level: Level::ERROR, filter: LOG_FILTER.into(), ..default() });
    // Pipelined rendering would add one frame of input latency.
    #[cfg(not(target_arch = "wasm32"))]
    let engine_plugins =
        engine_plugins.disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();

    // In a browser a panic cannot be caught, and the page checks for WebGL.
    if IS_BROWSER {
        // Bevy's panic hook would replace the one that shows the message in the page.
        app.add_plugins(engine_plugins.disable::<bevy::app::PanicHandlerPlugin>());
        return Ok(());
    }
    // Bevy reports a missing display or adapter only by panicking.
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(AssertUnwindSafe(|| _ = app.add_plugins(engine_plugins)));
    panic::set_hook(previous_hook);
    // The display is initialised before the renderer, whose first resource is `Assets<Shader>`.
    result.map_err(|_| match app.world().contains_resource::<Assets<Shader>>() {
        true => Diagnostic::error("raykeep", NO_ADAPTER_MESSAGE)
            .hint("install a graphics driver; on Debian or Ubuntu, mesa-vulkan-drivers"),
        false => Diagnostic::error("raykeep", NO_DISPLAY_MESSAGE)
            .hint("on Linux, WAYLAND_DISPLAY must name a Wayland compositor, or be unset while DISPLAY names an X11 display"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renderer_prefers_low_power_adapter_unless_overridden() {
        let is_high_requested = std::env::var("WGPU_POWER_PREF").is_ok_and(|value| value == "high");
        let preference = Game::create_wgpu_settings().power_preference;
        assert_eq!(preference == PowerPreference::LowPower, !is_high_requested);
    }
}
