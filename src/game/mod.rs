//! Builds the Bevy app: headless, offscreen or windowed.

mod display;
mod idle;
#[cfg(any(test, target_arch = "wasm32"))]
mod link;
#[cfg(target_arch = "wasm32")]
mod web;
mod window;
mod window_size;
#[cfg(target_os = "linux")]
mod x11;

use std::{path::PathBuf, sync::Arc};

use bevy::{app::Plugins, prelude::*};

use crate::{
    audio::SoundPlugin,
    content::{Content, ExcerptScope, Pack},
    crawl,
    diagnostic::Report,
    editor,
    hud::HudPlugin,
    input::InputPlugin,
    menus::{MenusPlugin, ViewerFactory},
    session::{Library, SessionPlugin},
    sim::{self, Setup, SimPlugin},
    store::Settings,
    tasks,
    view::{Film, Layout, ViewPlugin},
};

/// The whole game and its command line, to which a program can add plugins and files.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     raykeep::Game::new().run()
/// }
/// ```
#[derive(Clone)]
pub struct Game {
    plugins: Vec<Arc<dyn Fn(&mut App) + Send + Sync>>,
    base_pack: Pack,
}

impl Default for Game {
    fn default() -> Self {
        Self::new()
    }
}

impl Game {
    /// Creates the game with its built-in content and plugins.
    pub fn new() -> Self {
        Self {
            plugins: vec![Arc::new(|app| _ = app.add_plugins(crawl::plugin))],
            base_pack: Pack::load_built_in(),
        }
    }

    /// Adds `plugin`, such as a `fn(&mut App)`, to every app that the game builds, windowed or
    /// headless.
    pub fn with_plugin<M>(
        mut self,
        plugin: impl Plugins<M> + Clone + Send + Sync + 'static,
    ) -> Self {
        self.plugins.push(Arc::new(move |app| _ = app.add_plugins(plugin.clone())));
        self.base_pack.excerpt_scope = ExcerptScope::Definitions;
        self
    }

    /// Adds a data file to the built-in pack at `path`, such as `assets/actors/ghost.toml` or
    /// `levels/crypt.toml`.
    pub fn with_file(mut self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.base_pack = self.base_pack.with_file(path, contents);
        self
    }

    /// Builds an app with only the simulation and the user plugins. It requires no devices.
    #[doc(alias = "build_headless_app")]
    pub fn headless(&self) -> App {
        let mut app = App::empty();
        app.init_resource::<Schedules>().add_plugins(SimPlugin);
        self.add_user_plugins(&mut app);
        app
    }

    /// Builds a headless app at the start of `setup`'s level, with a frame buffer of `size` pixels
    /// for [`draw`](crate::view::draw).
    pub(crate) fn build_viewer_app(&self, setup: Setup, size: UVec2) -> App {
        let mut app = self.headless();
        app.insert_resource(Settings::create_for_viewer());
        app.add_plugins(ViewPlugin).world_mut().resource_mut::<Film>().resize(size);
        sim::start_level(app.world_mut(), setup);
        app
    }

    /// Builds the full game, including HUD and menus, without a window, devices or file access.
    /// Each `update` runs one frame, and input is read from the events sent to the app.
    #[doc(alias = "build_offscreen_app")]
    pub fn offscreen(&self, content: Arc<Content>) -> App {
        tasks::init_task_pools();
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, bevy::input::InputPlugin, WindowPlugin::default()));
        self.add_core_plugins(&mut app, content);
        let size = app.world().resource::<Layout>().view;
        app.world_mut().resource_mut::<Film>().resize(size);
        app.finish();
        app
    }

    /// Adds the plugins shared by the windowed and offscreen apps.
    fn add_core_plugins(&self, app: &mut App, content: Arc<Content>) {
        let game = self.clone();
        let build_viewer = move |setup| game.build_viewer_app(setup, UVec2::ZERO);
        app.insert_resource(Library(content))
            .insert_resource(ViewerFactory(Arc::new(build_viewer)));
        app.add_plugins((SimPlugin, SessionPlugin, InputPlugin));
        app.add_plugins((ViewPlugin, SoundPlugin, HudPlugin));
        app.add_plugins((MenusPlugin, editor::plugin, idle::plugin));
        self.add_user_plugins(app);
    }

    fn add_user_plugins(&self, app: &mut App) {
        self.plugins.iter().for_each(|add_plugin| add_plugin(app));
    }

    /// Loads the built-in content, overridden by each directory of `packs` in order. Diagnostics
    /// are added to `report`.
    #[doc(alias = "load_content")]
    pub fn content(&self, packs: &[PathBuf], report: &mut Report) -> Arc<Content> {
        let pack = self.base_pack.with_directories(packs, report);
        Arc::new(Content::load_pack(
            &pack,
            sim::get_component_registry(self.headless().world()),
            report,
        ))
    }
}
