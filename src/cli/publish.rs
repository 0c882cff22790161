//! `raykeep publish`.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use quick_xml::escape::escape;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    CommandResult, check,
    context::{CommandContext, print_line},
};
use crate::{
    content::{Pack, PackInfo, list_visible_entries, read_text, write_pack_archive},
    diagnostic::{Diagnostic, Report, sanitise_text},
    storage,
};

const PAGE_NAME: &str = "index.html";
const ENGINE_NAME: &str = "engine.bin";
const PACK_NAME: &str = "game.zip";
/// The comments around the elements of the page that describe its game.
const METADATA_DELIMITERS: [&str; 2] = ["<!-- game -->", "<!-- /game -->"];
/// The page holds the whole pack in memory.
const MAX_PACK_BYTES: u64 = 512 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The pack's directory or zip
    #[arg(value_name = "PACK")]
    source: PathBuf,
    /// The directory to write the site to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The name under which browsers keep the game's saves [default: its author and title]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    id: Option<String>,
    /// The web runtime [default: web/ beside the executable, or in its parent directory]
    #[arg(long, value_name = "DIR")]
    runtime: Option<PathBuf>,
    /// Write into a directory that holds other files
    #[arg(long)]
    force: bool,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    Pack::find_root(&args.source)?;
    let runtime = Runtime::open(&args.runtime.map_or_else(find_runtime_directory, Ok)?)?;
    if !args.force {
        check_output_directory(&args.output)?;
    }
    check::run_command(check::Args::from_path(args.source.clone()), context)?;

    let content = context.load_content(Some(&args.source), &mut Report::default());
    let archive = args.output.join(PACK_NAME);
    write_pack_archive(&args.source, &content, &archive)?;
    let archive_bytes = storage::read_file(&archive, MAX_PACK_BYTES)?;
    for file in &runtime.other_files {
        storage::copy_atomically(file, &args.output.join(file.file_name().unwrap_or_default()))?;
    }
    // A canonical path has a file name, which is the default title, even if `source` is `.`.
    let source = storage::canonicalise_path(&args.source).unwrap_or(args.source);
    let info = PackInfo::read_from_pack(&source, &mut Report::default());
    let mut page = runtime.page;
    page.replace_range(runtime.metadata_range, &format_metadata(&info, args.id, &archive_bytes));
    storage::write_atomically(&args.output.join(PAGE_NAME), page.as_bytes())?;
    print_line(format!("Wrote {}", sanitise_text(args.output.display())));
    Ok(())
}

/// The output of `scripts/web`.
struct Runtime {
    page: String,
    /// The part of `page` between the `METADATA_DELIMITERS`.
    metadata_range: Range<usize>,
    other_files: Vec<PathBuf>,
}

impl Runtime {
    fn open(directory: &Path) -> Result<Self, Diagnostic> {
        let build_error = || {
            Diagnostic::error(directory.display(), "this directory is not a web runtime")
                .hint("name the web/ directory of a release archive, or the output of scripts/web")
        };
        storage::is_file(&directory.join(ENGINE_NAME)).ok_or_else(build_error)?;
        let page = read_text(&directory.join(PAGE_NAME))?.text.to_string();
        let [opening, closing] = METADATA_DELIMITERS;
        let start = page.find(opening).ok_or_else(build_error)? + opening.len();
        let end = start + page[start..].find(closing).ok_or_else(build_error)?;
        let mut other_files = list_visible_entries(directory)?;
        other_files.retain(|file| {
            storage::is_file(file) && !file.ends_with(PAGE_NAME) && !file.ends_with(PACK_NAME)
        });
        Ok(Self { page, metadata_range: start..end, other_files })
    }
}

/// Returns `web/` of a release archive, or `target/web/` of a checkout.
fn find_runtime_directory() -> Result<PathBuf, Diagnostic> {
    let executable = std::env::current_exe().unwrap_or_default();
    let executable = storage::canonicalise_path(&executable).unwrap_or_default();
    let mut candidates = executable.ancestors().skip(1).take(2).map(|parent| parent.join("web"));
    candidates.find(|directory| storage::is_file(&directory.join(ENGINE_NAME))).ok_or_else(|| {
        Diagnostic::error(executable.with_file_name("web").display(), "the web runtime is missing")
            .hint("it is in the release archive, and scripts/web builds it; --runtime names a copy")
    })
}

/// Fails unless `directory` is absent, is empty or holds an earlier site.
fn check_output_directory(directory: &Path) -> Result<(), Diagnostic> {
    let has_files = storage::has_entry(directory) && !list_visible_entries(directory)?.is_empty();
    let is_site = storage::is_own_archive(&directory.join(PACK_NAME))
        && storage::is_file(&directory.join(ENGINE_NAME));
    (!has_files || is_site).ok_or_else(|| {
        Diagnostic::error(
            directory.display(),
            "this directory holds files and is not a published site",
        )
        .hint("choose another directory with -o, or write into this one with --force")
    })
}

/// Returns the HTML elements that describe the game, with all of the pack's text escaped.
fn format_metadata(info: &PackInfo, id: Option<String>, archive: &[u8]) -> String {
    let format_text = |text: &str| escape(sanitise_text(text)).into_owned();
    let id = id.unwrap_or_else(|| format!("{}/{}", info.author, info.title));
    let elements = [
        ("description", &info.description),
        ("author", &info.author),
        ("raykeep-id", &id),
        // The hash keeps a browser from using a cached copy of an earlier version.
        ("raykeep-pack", &format!("{PACK_NAME}?{:016x}", xxh3_64(archive))),
        ("raykeep-pack-bytes", &archive.len().to_string()),
    ]
    .map(|(name, text)| format!("<meta name=\"{name}\" content=\"{}\">\n", format_text(text)));
    format!("\n<title>{}</title>\n{}", format_text(&info.title), elements.concat())
}
