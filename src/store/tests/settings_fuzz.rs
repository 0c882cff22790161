//! Seeded fuzz test of `settings.toml`.

use std::fs;

use crate::{
    diagnostic::Report,
    store::{Settings, SettingsFile, UserDirectories},
    support::{TestDirectory, fuzz::run_fuzz_cases},
};

#[test]
fn mutated_settings_load_and_round_trip() {
    let directory = TestDirectory::new();
    let directories = UserDirectories::from_root(directory.get_root());
    let path = directories.config.join("settings.toml");
    let read_settings =
        |report: &mut Report| SettingsFile::new(&directories).read_if_changed(report);
    SettingsFile::new(&directories).write_settings(&Settings::default()).unwrap();
    let samples = [("settings.toml".into(), fs::read_to_string(&path).unwrap())];
    run_fuzz_cases(100, &samples, |_, _, text| {
        fs::write(&path, text).unwrap();
        let Some(settings) = read_settings(&mut Report::default()) else { return false };
        fs::remove_file(&path).unwrap();
        SettingsFile::new(&directories).write_settings(&settings).unwrap();
        assert!(Report::require(read_settings).is_ok());
        true
    });
}
