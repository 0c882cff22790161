//! `raykeep edit`.

use std::path::PathBuf;

use bevy::window::{Window, WindowResolution};

use super::{
    CommandResult,
    context::{CommandContext, print_diagnostics},
};
use crate::{
    diagnostic::Report,
    editor::{self, LevelSource},
    session::{BasePacks, LiveReload},
    store::UserDirectories,
};

/// The initial size of the window, in logical pixels. It is reduced to fit the monitor.
const WINDOW_SIZE: [f32; 2] = [1440.0, 900.0];

#[derive(clap::Args)]
pub(super) struct Args {
    /// A level file, which need not exist yet, a built-in name, or a pack [default: the last level
    /// that you edited, or a new one]
    level: Option<PathBuf>,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let content = context.load_shared_content()?;
    let mut report = Report::default();
    let packs = context.exclude_checkout(content.pack.get_directories());
    let directories = UserDirectories::from_platform().open_for_packs(&packs, &mut report);
    print_diagnostics(&report);
    let base_packs = BasePacks(context.checkout.iter().cloned().collect());
    let source = args.level.map_or(LevelSource::Last, LevelSource::Named);
    let environment = editor::Environment::new(content.clone(), &base_packs, &directories);
    let editor = editor::Editor::open(&source, environment)?;

    let mut app = context.game.build_windowed_app(content.clone())?;
    let live_reload = LiveReload::new(content.clone(), content.pack.get_directories().into());
    app.insert_resource(base_packs).insert_resource(directories).insert_resource(live_reload);
    let world = app.world_mut();
    for mut window in world.query::<&mut Window>().iter_mut(world) {
        window.resolution = WindowResolution::from(WINDOW_SIZE);
    }
    editor::show_editor(world, editor);
    app.run();
    Ok(())
}
