//! `raykeep check`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::json;

use super::{
    CommandResult,
    context::{CommandContext, print_diagnostics, print_line},
};
use crate::{
    checker,
    content::{
        Content, Level, LevelFileSet, PACK_LAYOUT_HINT, Pack, list_level_files, list_levels_in_file,
    },
    diagnostic::{Diagnostic, Report, Severity, sanitise_text},
    storage,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Level files, built-in names, packs, files in a pack's assets/, or directories of levels
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object per level
    #[arg(long)]
    json: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

impl Args {
    /// Returns the arguments of `raykeep check PATH`.
    pub fn from_path(path: PathBuf) -> Self {
        Self { paths: vec![path], json: false, strict: false }
    }
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let mut runner = CheckRunner {
        args: &args,
        context,
        cached_pack: None,
        level_files: LevelFileSet::default(),
        all_passed: true,
    };
    for path in &args.paths {
        match path {
            _ if Pack::is_pack_directory(path) => runner.check_pack(path),
            _ if let Some(pack) = Pack::find_asset_pack(path)
                && storage::is_file(path) =>
            {
                let (_, pack_report) = runner.load_pack_content(Some(pack));
                runner.print_result(path, None, pack_report, Report::default());
            }
            _ if storage::is_directory(path) => runner.check_directory(path),
            _ => list_levels_in_file(path)
                .iter()
                .for_each(|level| runner.check_level(level, Pack::find_enclosing_pack(path))),
        }
    }
    if runner.all_passed { Ok(()) } else { Err(Report::default()) }
}

struct CheckRunner<'a> {
    args: &'a Args,
    context: &'a CommandContext,
    /// The most recently loaded pack, with its definitions and diagnostics. Consecutive levels
    /// usually share a pack.
    cached_pack: Option<(Option<PathBuf>, Arc<Content>, Report)>,
    level_files: LevelFileSet,
    all_passed: bool,
}

impl CheckRunner<'_> {
    fn load_pack_content(&mut self, pack: Option<PathBuf>) -> (Arc<Content>, Report) {
        self.cached_pack.take_if(|cached| cached.0 != pack);
        let (_, content, pack_report) = self.cached_pack.get_or_insert_with(|| {
            let mut pack_report = Report::default();
            let content = self.context.load_content(pack.as_deref(), &mut pack_report);
            content.verify_sound_files(&mut pack_report);
            if !self.args.json {
                print_diagnostics(&pack_report);
            }
            (pack, content, pack_report)
        });
        (content.clone(), pack_report.clone())
    }

    fn check_pack(&mut self, directory: &Path) {
        let (_, pack_report) = self.load_pack_content(Some(directory.into()));
        let levels =
            list_level_files(&Pack::find_root(directory).unwrap_or_default().join("levels"));
        let had_passed = std::mem::replace(&mut self.all_passed, true);
        levels.iter().for_each(|level| self.check_level(level, Some(directory.into())));
        // The images that a level refers to are known only if it loads.
        let unused_images = match self.all_passed {
            true => self.level_files.find_unused_images(directory),
            false => Report::default(),
        };
        self.all_passed &= had_passed;
        if levels.is_empty() {
            self.print_result(directory, None, pack_report, unused_images);
        } else if !unused_images.0.is_empty() {
            self.print_result(directory, None, Report::default(), unused_images);
        }
    }

    fn check_directory(&mut self, directory: &Path) {
        let levels = list_level_files(directory);
        if levels.is_empty() {
            let error =
                Diagnostic::error(directory.display(), "no level files found in this directory");
            let error =
                storage::list_directory(directory).err().unwrap_or(error.hint(PACK_LAYOUT_HINT));
            self.print_result(directory, None, Report::default(), error.into());
        }
        levels.iter().for_each(|level| self.check_level(level, Pack::find_enclosing_pack(level)));
    }

    fn check_level(&mut self, path: &Path, pack: Option<PathBuf>) {
        let (content, pack_report) = self.load_pack_content(pack);
        let mut report = Report::default();
        let level = Level::load_by_path_or_name(path, &content, &mut report);
        if let Some(level) = &level {
            self.level_files.add_level(level);
            report.0.extend(checker::check_level(level, &content).report.0);
            report.0.extend(level.find_missing_glyphs());
        }
        report.0.sort_by_key(|diagnostic| {
            diagnostic.place.as_ref().map(|location| (location.line, location.column))
        });
        self.print_result(path, level.as_ref(), pack_report, report);
    }

    /// Prints the result for one level. Diagnostics in `pack_report` count towards it.
    fn print_result(
        &mut self,
        path: &Path,
        level: Option<&Level>,
        pack_report: Report,
        level_report: Report,
    ) {
        if !self.args.json {
            print_diagnostics(&level_report);
        }
        let report = Report([pack_report.0, level_report.0].concat());
        let passed =
            if self.args.strict { report.0.is_empty() } else { report.errors().count() == 0 };
        self.all_passed &= passed;
        print_line(if self.args.json {
            format_result_json(path, level, &report, passed)
        } else {
            format_result_line(path, &report, passed)
        });
    }
}

fn format_result_line(path: &Path, report: &Report, passed: bool) -> String {
    let mut line =
        format!("{}: {}", sanitise_text(path.display()), if passed { "ok" } else { "failed" });
    for (severity, noun) in [(Severity::Error, "error"), (Severity::Warning, "warning")] {
        match report.0.iter().filter(|diagnostic| diagnostic.severity == severity).count() {
            0 => {}
            1 => line += &format!(", 1 {noun}"),
            count => line += &format!(", {count} {noun}s"),
        }
    }
    line
}

fn format_result_json(path: &Path, level: Option<&Level>, report: &Report, passed: bool) -> String {
    let diagnostics = report.0.iter().map(|diagnostic| {
        json!({
            "severity": diagnostic.severity,
            "message": diagnostic.message,
            "line": diagnostic.place.as_ref().map(|place| place.line),
            "column": diagnostic.place.as_ref().map(|place| place.column),
            "path": diagnostic.path,
            "hint": diagnostic.hint,
        })
    });
    let start = level.map(|level| level.start).map(|start| {
            json!({ "x": start.position.x, "y": start.position.y, "angle": start.angle.degrees() })
        });
    json!({
        "path": sanitise_text(path.display()),
        "ok": passed,
        "width": level.map(Level::width),
        "height": level.map(Level::height),
        "start": start,
        "diagnostics": diagnostics.collect::<Vec<_>>(),
    })
    .to_string()
}
