//! The pack of the level being edited: its definitions, and the assets that are added to it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    content::{
        Content, Pack, SpriteSheet, is_level_file, read_file, sanitise_file_stem,
        write_pack_archive,
    },
    diagnostic::{Diagnostic, Report},
    session::BasePacks,
    storage,
    store::UserDirectories,
    tasks::BackgroundTask,
};

/// What the editor takes from the running game.
#[derive(Clone)]
pub struct Environment {
    /// The definitions that the game is playing.
    pub library: Arc<Content>,
    /// The directories that stand for the built-in game.
    pub base_packs: Vec<PathBuf>,
    /// The pack for new levels and copies, in preference to those of `library`.
    pub preferred_pack: Option<PathBuf>,
    pub mods_directory: PathBuf,
    pub recovery_directory: PathBuf,
}

impl Environment {
    pub fn new(
        library: Arc<Content>,
        base_packs: &BasePacks,
        directories: &UserDirectories,
    ) -> Self {
        Self {
            library,
            base_packs: base_packs.0.clone(),
            preferred_pack: None,
            mods_directory: directories.get_mods_directory(),
            recovery_directory: directories.get_editor_directory(),
        }
    }

    /// Returns the pack for new levels and copies: the topmost writable one, or else `my_levels`
    /// among the installed mods.
    pub fn find_default_pack(&self) -> PathBuf {
        let is_writable =
            |pack: &&PathBuf| !self.base_packs.contains(pack) && !storage::is_archive_path(pack);
        let played_pack = self.library.pack.get_directories().iter().rfind(is_writable);
        let pack = self.preferred_pack.clone().or_else(|| Pack::find_root(played_pack?).ok());
        pack.unwrap_or_else(|| self.mods_directory.join("my_levels"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKind {
    Texture,
    Actor,
    Sound,
}

pub struct Workspace {
    /// The root of the level's pack, unless the level is in none. It may not exist yet.
    pub pack: Option<PathBuf>,
    pub content: Arc<Content>,
    /// The errors and warnings in the definitions.
    pub report: Report,
    library_directories: Vec<PathBuf>,
    reload_task: Option<BackgroundTask<Option<(Arc<Content>, Report)>>>,
}

impl Workspace {
    pub fn open(pack: Option<PathBuf>, environment: &Environment) -> Self {
        let mut workspace = Self {
            pack,
            content: environment.library.clone(),
            report: Report::default(),
            library_directories: environment.library.pack.get_directories().into(),
            reload_task: None,
        };
        workspace.reload_content();
        workspace
    }

    /// Returns a job that loads the definitions again if their files have changed.
    fn create_reload_job(&self) -> impl FnOnce() -> Option<(Arc<Content>, Report)> + use<> {
        let (content, own_pack) = (self.content.clone(), self.pack.clone());
        let (mut directories, is_valid) =
            (self.library_directories.clone(), self.report.errors().next().is_none());
        move || {
            let find_root =
                |pack: &PathBuf| storage::canonicalise_path(&Pack::find_root(pack).ok()?);
            if let Some(root) = own_pack.as_ref().and_then(find_root)
                && !directories.iter().any(|pack| find_root(pack).as_ref() == Some(&root))
            {
                directories.extend(own_pack);
            }
            let mut report = Report::default();
            let pack = content.pack.with_directories(&directories, &mut report);
            // Saving a level changes no definition.
            let is_level =
                |path: &Path| is_level_file(path) && path.with_file_name("").ends_with("levels");
            if pack.get_file_stamps().is_equal_except(content.pack.get_file_stamps(), is_level) {
                return None;
            }
            let content = match is_valid {
                true => content.reload_pack(&pack, &mut report),
                false => Content::load_pack(&pack, &content.vocabulary, &mut report),
            };
            Some((Arc::new(content), report))
        }
    }

    /// Loads the definitions again on this thread, if their files have changed.
    pub fn reload_content(&mut self) {
        self.reload_task = None;
        if let Some(loaded) = self.create_reload_job()() {
            (self.content, self.report) = loaded;
        }
    }

    /// Takes the result of a background reload. Starts another if `should_poll` and none is running.
    pub fn update_content(&mut self, should_poll: bool) {
        if let Some(result) = self.reload_task.as_ref().and_then(BackgroundTask::poll_result) {
            self.reload_task = None;
            if let Ok(Some(loaded)) = result {
                (self.content, self.report) = loaded;
            }
        }
        if should_poll && self.reload_task.is_none() {
            self.reload_task = Some(BackgroundTask::spawn(self.create_reload_job()));
        }
    }

    fn require_pack(&self) -> Result<&Path, Diagnostic> {
        self.pack.as_deref().ok_or_else(|| {
            Diagnostic::error("editor", "this level is in no pack")
                .hint("use Save as to put it in a pack's levels/ directory")
        })
    }

    /// Copies the file at `source` into the pack as an asset of `kind`, and returns its name, which
    /// replaces no other asset.
    pub fn import_asset(&mut self, source: &Path, kind: AssetKind) -> Result<String, Diagnostic> {
        let (assets, content) = (self.require_pack()?.join("assets"), &self.content);
        let is_unused = |name: &String| match kind {
            AssetKind::Texture => content.textures.get(name).is_none() && name != "sky",
            AssetKind::Actor => {
                content.actors.get(name).is_none() && content.models.get(name).is_none()
            }
            AssetKind::Sound => content.sounds.get(name).is_none(),
        };
        let directory = assets.join(["textures", "models", "sounds"][kind as usize]);
        // The suffix may hold a sheet's grid, as in `.4x1.png`.
        let file_name = source.file_name().unwrap_or_default().to_string_lossy();
        let suffix = file_name.find('.').map_or("", |index| &file_name[index..]);
        let get_target = |name: &str| directory.join(format!("{name}{suffix}"));
        let stem = sanitise_file_stem(source);
        let mut names = [stem.clone()].into_iter().chain((2u64..).map(|it| format!("{stem}_{it}")));
        let name = names.find(|name| is_unused(name) && !storage::has_entry(&get_target(name)));
        let name = name.expect("the range is unbounded");
        if kind == AssetKind::Sound {
            storage::copy_atomically(source, &get_target(&name))?;
        } else {
            let bytes = read_file(source)?;
            SpriteSheet::decode_file(&source.to_string_lossy(), &bytes)?;
            storage::write_atomically(&get_target(&name), &bytes)?;
        }
        if kind == AssetKind::Actor {
            let text = format!("sprite = {{ model = \"{name}\" }}\n");
            storage::write_atomically(
                &assets.join(format!("actors/{name}.toml")),
                text.as_bytes(),
            )?;
        }
        self.reload_content();
        Ok(name)
    }

    /// Writes the pack as a zip in `directory`, and returns its path. A different zip of that name
    /// is kept as a backup.
    pub fn export_archive(&self, directory: &Path) -> Result<PathBuf, Diagnostic> {
        let pack = self.require_pack()?;
        let mut output = directory.join(pack.file_name().unwrap_or("pack".as_ref()));
        output.add_extension("zip");
        if storage::has_entry(&output) && !storage::is_own_archive(&output) {
            storage::create_backup(&output)?;
        }
        write_pack_archive(pack, &self.content, &output).map(|()| output)
    }
}
