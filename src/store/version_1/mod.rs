//! What a version 1 save or replay took from the release that wrote it, frozen for migration.

use toml::Table;

use crate::content::ExcerptFile;

/// The built-in campaign of version 1.
pub(super) const CAMPAIGN_LEVELS: [&str; 8] =
    ["gatehouse", "ramparts", "gallery", "banquet", "cellars", "cistern", "ossuary", "castellan"];

/// Returns the built-in legend, rules, actors and weapons of version 1, as layer 0 of a pack.
pub(super) fn list_gameplay_files() -> impl Iterator<Item = ExcerptFile<'static>> {
    let files: Table = include_str!("definitions.toml").parse().expect("the file is valid TOML");
    files.into_iter().map(|(key, definition)| {
        let table = definition.as_table().expect("each definition is a table");
        ExcerptFile { layer: 0, ..ExcerptFile::from_table(key, table) }
    })
}
