//! Synchronises [`Settings`] with the settings file.

use bevy::{prelude::*, window::WindowFocused};

use super::Notice;
use crate::{
    diagnostic::Report,
    store::{Settings, SettingsFile, UserDirectories},
};

/// Delay between the last change and the write, so that dragging a slider writes the file once.
const WRITE_DEBOUNCE_SECONDS: f64 = 0.4;
const MAX_REPORTED_ERRORS: usize = 3;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Settings>().add_event::<WindowFocused>().add_event::<AppExit>();
    app.add_systems(
        PreStartup,
        (open_settings_file, read_settings).chain().run_if(resource_exists::<UserDirectories>),
    );
    let systems = (write_settings, read_settings.run_if(on_event::<WindowFocused>())).chain();
    app.add_systems(Last, systems.run_if(resource_exists::<PersistedSettings>));
}

#[derive(Resource)]
struct PersistedSettings {
    file: SettingsFile,
    /// The values last read from or written to `file`.
    settings: Settings,
}

fn open_settings_file(
    mut commands: Commands,
    directories: Res<UserDirectories>,
    settings: Res<Settings>,
) {
    commands.insert_resource(PersistedSettings {
        file: SettingsFile::new(&directories),
        settings: settings.clone(),
    });
}

fn read_settings(
    mut persisted: ResMut<PersistedSettings>,
    mut settings: ResMut<Settings>,
    mut notices: EventWriter<Notice>,
) {
    let mut report = Report::default();
    if let Some(loaded_settings) = persisted.file.read_if_changed(&mut report) {
        (persisted.settings, *settings) = (loaded_settings.clone(), loaded_settings);
    }
    notices.send_batch(report.errors().take(MAX_REPORTED_ERRORS).map(Notice::error));
}

fn write_settings(
    mut persisted: ResMut<PersistedSettings>,
    (settings, time): (Res<Settings>, Res<Time<Real>>),
    (mut exits, mut focus_changes): (EventReader<AppExit>, EventReader<WindowFocused>),
    mut notices: EventWriter<Notice>,
    mut write_deadline: Local<Option<f64>>,
) {
    let now = time.elapsed_seconds_f64();
    if settings.is_changed() {
        *write_deadline = Some(now + WRITE_DEBOUNCE_SECONDS);
    }
    let must_flush = exits.read().count() + focus_changes.read().count() > 0;
    if write_deadline.take_if(|write_deadline| must_flush || now >= *write_deadline).is_none()
        || *settings == persisted.settings
    {
        return;
    }
    persisted.settings = settings.clone();
    notices.send_batch(match persisted.file.write_settings(&settings) {
        Ok(backup_path) => backup_path.map(|path| {
            Notice::info(format!("Your own settings file is kept as {}", path.display()))
        }),
        Err(error) => Some(Notice::error(format!("Options not saved: {error}"))),
    });
}
