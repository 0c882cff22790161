//! `raykeep export`.

use std::{collections::BTreeMap, io::Cursor, path::PathBuf};

use image::{
    RgbaImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::{
    CommandResult,
    context::{CommandContext, print_line},
    directory::{FileEntry, find_missing_files, write_new_files},
};
use crate::{
    art::sound::Clip,
    content::{Content, join_frames},
    diagnostic::{Report, sanitise_text},
};

/// The exported duration of a recipe with sections. The whole pieces are tens of megabytes.
const MUSIC_EXCERPT_SECONDS: f32 = 10.0;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The directory to export all built-in files to, as a pack
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Render the whole of each piece of music, rather than its first 10 seconds
    #[arg(long)]
    full_music: bool,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let content = Report::require(|report| Some(context.game.content(&[], report)))?;
    let top_layer_files: BTreeMap<_, _> =
        content.pack.get_files().iter().map(|file| (&file.key, file)).collect();
    let mut files = Vec::new();
    for (key, file) in top_layer_files {
        files.push((key.into(), file.read_bytes()?.into()));
    }
    // Rendering the assets is slow, so check for conflicting files first.
    find_missing_files(&args.directory, &files)?;
    files.extend(render_assets(&content, args.full_music));
    write_new_files(&args.directory, &files)?;
    print_line(format!(
        "Wrote {} files to {}",
        files.len(),
        sanitise_text(args.directory.display())
    ));
    print_line(
        "To override a built-in image or sound, copy its file from art/ to the same relative path in assets/.",
    );
    if !args.full_music {
        print_line(format!(
            "The music in art/ is cut to {MUSIC_EXCERPT_SECONDS} seconds. --full-music renders all of it."
        ));
    }
    Ok(())
}

/// Renders every image and sound under the file name that would override its recipe. They are
/// written to `art/`, because in `assets/` they would shadow edits to the recipes.
fn render_assets(content: &Content, renders_full_music: bool) -> Vec<FileEntry> {
    let mut jobs: Vec<Box<dyn Fn() -> FileEntry + Sync>> = Vec::new();
    for (name, sound) in content.sounds.iter() {
        jobs.push(Box::new(move || {
            let clip = (sound.get_recipe().filter(|_| !renders_full_music))
                .and_then(|recipe| recipe.render_excerpt(MUSIC_EXCERPT_SECONDS))
                .unwrap_or_else(|| sound.render_clip());
            (format!("art/sounds/{name}.wav").into(), encode_wav(&clip))
        }));
    }
    for (name, texture) in content.textures.iter() {
        jobs.push(Box::new(move || {
            encode_sprite_sheet(&format!("art/textures/{name}"), &texture.render_frames(), 1)
        }));
    }
    for (model, model_asset) in content.models.iter() {
        for (name, animation) in model_asset.iter_animations() {
            jobs.push(Box::new(move || {
                let row =
                    |view| (0..animation.frames).map(move |frame| animation.image(frame, view));
                let images: Vec<RgbaImage> = (0..animation.views).flat_map(row).collect();
                encode_sprite_sheet(&format!("art/models/{model}.{name}"), &images, animation.views)
            }));
        }
    }
    let progress = ProgressBar::new(jobs.len() as u64);
    let files =
        jobs.par_iter().with_max_len(1).map(|job| job()).inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();
    files
}

/// Packs `images`, given in row-major order, into a PNG sprite sheet with `view_count` rows.
fn encode_sprite_sheet(stem: &str, images: &[RgbaImage], view_count: u32) -> FileEntry {
    let frame_count = images.len() as u32 / view_count;
    let layout =
        if images.len() > 1 { format!(".{frame_count}x{view_count}") } else { String::new() };
    let mut bytes = Vec::new();
    // Choosing a filter for each row would take longer than the compression.
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
    join_frames(images, view_count)
        .write_with_encoder(encoder)
        .expect("writing to memory cannot fail");
    (format!("{stem}{layout}.png").into(), bytes)
}

fn encode_wav(clip: &Clip) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: clip.sample_rate,
        bits_per_sample: 16,
        sample_format,
    };
    let mut bytes = Cursor::new(Vec::new());
    let write_result = hound::WavWriter::new(&mut bytes, spec).and_then(|mut writer| {
        clip.samples
            .iter()
            .try_for_each(|sample| writer.write_sample((sample * 32767.0) as i16))?;
        writer.finalize()
    });
    write_result.expect("writing to memory cannot fail");
    bytes.into_inner()
}
