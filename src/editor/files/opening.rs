//! Opens a level for editing: in place if it is a writable native file, and otherwise as a copy.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Environment, LevelFile, LevelImageSource, Workspace,
    level_file::LAST_LEVEL_FILE,
    recovery::{Recovery, get_recovery_path},
};
use crate::{
    content::{Level, Pack, list_level_files, read_file, sanitise_file_stem, split_level_selector},
    diagnostic::Report,
    editor::document::{Document, Encoding},
    platform::IS_BROWSER,
    storage,
};

const NEW_LEVEL_TEXT: &str = include_str!("new_level.toml");

#[derive(Clone)]
pub enum LevelSource {
    /// The last edited level, or a new one.
    Last,
    New,
    /// A level's name or path, or a pack. A TOML file need not exist yet.
    Named(PathBuf),
    /// A level with no file, such as a generated one, and the name for its copy.
    Loaded(Arc<Level>, PathBuf),
}

pub struct OpenedLevel {
    pub workspace: Workspace,
    pub file: LevelFile,
    pub document: Document,
    /// What the designer should know about how it was opened.
    pub message: Option<&'static str>,
}

/// The path at which a level will be saved, and its text if it is not read from there.
struct Target {
    path: PathBuf,
    initial_bytes: Vec<u8>,
    images: Option<LevelImageSource>,
    needs_name: bool,
    message: Option<&'static str>,
}

impl Target {
    fn from_path(path: &Path) -> Self {
        let absolute_path = storage::make_absolute(path).unwrap_or(path.into());
        // The canonical directory gives one recovery file, however the level is named.
        let resolved = absolute_path.ancestors().skip(1).find_map(|directory| {
            Some(
                storage::canonicalise_path(directory)?
                    .join(absolute_path.strip_prefix(directory).ok()?),
            )
        });
        let path = resolved.unwrap_or(absolute_path);
        let initial_bytes = NEW_LEVEL_TEXT.into();
        Self { path, initial_bytes, images: None, needs_name: false, message: None }
    }

    /// Returns a target in `pack` whose file does not exist, and satisfies `is_acceptable`.
    fn from_unused_name(pack: &Path, stem: &str, is_acceptable: impl Fn(&Path) -> bool) -> Self {
        let names = (2u64..).map(|number| format!("{stem}_{number}.toml"));
        let mut targets = [format!("{stem}.toml")].into_iter().chain(names).map(|name| Self {
            needs_name: true,
            ..Self::from_path(&pack.join("levels").join(name))
        });
        let target = targets.find(|it| !storage::has_entry(&it.path) && is_acceptable(&it.path));
        target.expect("the range is unbounded")
    }

    fn from_copy(original: &Path, environment: &Environment) -> Self {
        let stem = sanitise_file_stem(original) + "_copy";
        let message =
            Some("This is a copy. Saving puts it in your pack, and leaves the original as it is");
        Self {
            message,
            ..Self::from_unused_name(&environment.find_default_pack(), &stem, |_| true)
        }
    }

    fn with_exported_level(self, level: &Level) -> Self {
        let (text, images) = level.export_files(self.path.file_name().unwrap_or_default().as_ref());
        let files = images
            .into_iter()
            .map(|(path, bytes)| (path.to_string_lossy().replace('\\', "/"), ByteBuf::from(bytes)));
        let unsaved_files = Arc::new(files.collect());
        let images =
            LevelImageSource { unsaved_files, ..LevelImageSource::from_level_path(&self.path) };
        Self { initial_bytes: text.into(), images: Some(images), ..self }
    }
}

pub fn open_level(source: &LevelSource, environment: &Environment) -> Result<OpenedLevel, Report> {
    let Target { path, initial_bytes, images, needs_name, mut message } =
        find_target(source, environment)?;
    let disk_bytes = storage::has_entry(&path).then(|| read_file(&path)).transpose()?;
    let bytes = disk_bytes.as_deref().unwrap_or(&initial_bytes);
    let (text, encoding) = Encoding::decode_bytes(&path.to_string_lossy(), bytes)?;
    let workspace = Workspace::open(Pack::find_enclosing_pack(&path), environment);
    let mut document = Document::new(&text, workspace.content.clone());

    let recovery_directory = environment.recovery_directory.clone();
    let recovery = Recovery::read_from_disk(&get_recovery_path(&recovery_directory, &path));
    let (mut base_hash, mut images) = (disk_bytes.as_deref().map(xxh3_64), images);
    if let Some(recovery) = recovery.filter(|recovery| recovery.text != text) {
        document.replace_text("Recovery", &recovery.text);
        document.history.close_step();
        (base_hash, images) = (recovery.base_hash, Some(recovery.images));
        message = Some("Recovered your unsaved work. Undo returns to the saved level");
    }
    let mut file = LevelFile::new(path, (&text, encoding), base_hash, recovery_directory);
    file.needs_name = needs_name;
    file.images = images.unwrap_or(file.images);
    Ok(OpenedLevel { workspace, file, document, message })
}

fn find_target(source: &LevelSource, environment: &Environment) -> Result<Target, Report> {
    let has_recovery =
        |path: &Path| storage::has_entry(&get_recovery_path(&environment.recovery_directory, path));
    let create_in =
        |pack: &Path| Target::from_unused_name(pack, "my_level", |it| !has_recovery(it));
    Ok(match source {
        LevelSource::New => create_in(&environment.find_default_pack()),
        LevelSource::Last => {
            let bytes = read_file(&environment.recovery_directory.join(LAST_LEVEL_FILE));
            match serde_json::from_slice::<PathBuf>(&bytes.unwrap_or_default()) {
                Ok(path) if storage::is_file(&path) => Target::from_path(&path),
                Ok(path) if has_recovery(&path) => {
                    Target { needs_name: true, ..Target::from_path(&path) }
                }
                _ => create_in(&environment.find_default_pack()),
            }
        }
        LevelSource::Loaded(level, name) => {
            Target::from_copy(name, environment).with_exported_level(level)
        }
        LevelSource::Named(pack) if storage::is_directory(pack) => {
            let root = Pack::find_root(pack).unwrap_or(pack.clone());
            let levels = list_level_files(&root.join("levels"));
            match levels.iter().find(|path| is_native(path)).or(levels.first()) {
                Some(path) => find_named_target(path, environment)?,
                None => create_in(&root),
            }
        }
        LevelSource::Named(name) => find_named_target(name, environment)?,
    })
}

fn is_native(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn find_named_target(name: &Path, environment: &Environment) -> Result<Target, Report> {
    let is_path = storage::is_file(&split_level_selector(name).0);
    let pack_file =
        environment.library.find_level_file(&name.to_string_lossy()).filter(|_| !is_path);
    let disk_path = pack_file.map_or(Some(name), |file| file.get_disk_path());
    let is_read_only = |path: &Path| {
        // In a browser, a dropped file lasts only until the tab closes.
        let is_temporary =
            IS_BROWSER && !path.starts_with(environment.mods_directory.with_file_name(""));
        is_temporary
            || path.ancestors().any(storage::is_archive_path)
            || pack_file.is_some() && environment.base_packs.iter().any(|it| path.starts_with(it))
    };
    let copy = Target::from_copy(name, environment);
    Ok(match (disk_path, pack_file) {
        (Some(path), _) if is_native(path) && !is_read_only(path) => Target::from_path(path),
        (Some(path), _) if is_native(path) => {
            let images = Some(LevelImageSource::from_level_path(path));
            Target { initial_bytes: read_file(path)?, images, ..copy }
        }
        (None, Some(file)) if is_native(file.key.as_ref()) => {
            let level =
                Level::load_by_path_or_name(name, &environment.library, &mut Report::default());
            match level.filter(|level| !level.images.is_empty()) {
                Some(level) => copy.with_exported_level(&level),
                None => Target { initial_bytes: file.read_bytes()?.into(), ..copy },
            }
        }
        _ => {
            let pack = disk_path.and_then(Pack::find_enclosing_pack);
            let content = Workspace::open(pack.clone(), environment).content;
            let level = Report::require(|it| Level::load_by_path_or_name(name, &content, it))?;
            let own_pack = pack.filter(|pack| !is_read_only(pack));
            let environment = Environment { preferred_pack: own_pack, ..environment.clone() };
            Target::from_copy(name, &environment).with_exported_level(&level)
        }
    })
}
