//! Writing the PNG of `shot` or `map`, without replacing an image that came from elsewhere.

use std::path::{Path, PathBuf};

use image::RgbaImage;
use xxhash_rust::xxh3::xxh3_64;

use crate::{content::encode_png, diagnostic::Diagnostic, storage};

/// The length of the `IEND` chunk that ends every PNG.
const END_CHUNK_BYTES: usize = 12;
/// More than the largest view takes when it does not compress.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub(super) struct PngOutput {
    /// The image to write
    #[arg(short = 'o', long = "output", value_name = "OUT.png")]
    path: PathBuf,
    /// Replace the file even if `shot` or `map` did not write it
    #[arg(long)]
    force: bool,
}

impl PngOutput {
    /// Writes `image` with a signature. Fails if the path holds anything but signed, unedited output.
    pub fn write_image(&self, image: &RgbaImage) -> Result<(), Diagnostic> {
        let path = &self.path;
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(Diagnostic::error(
                path.display(),
                "the output image path must end in .png",
            ));
        }
        if !self.force && storage::has_entry(path) && !is_replaceable(path) {
            let error = Diagnostic::error(
                path.display(),
                "this file exists and is not the output of `shot` or `map`",
            );
            return Err(error.hint("choose another name, or replace it with --force"));
        }
        let png = encode_png(image);
        let (body, end_chunk) = png.split_at(png.len() - END_CHUNK_BYTES);
        storage::write_atomically(path, &[body, &build_signature_chunk(body), end_chunk].concat())
    }
}

fn is_replaceable(path: &Path) -> bool {
    storage::read_file(path, MAX_OUTPUT_BYTES).is_ok_and(|png| {
        let body_length =
            png.len().saturating_sub(END_CHUNK_BYTES + build_signature_chunk(&[]).len());
        let (body, trailer) = png.split_at(body_length);
        png.is_empty() || trailer.starts_with(&build_signature_chunk(body))
    })
}

/// Returns a `tEXt` chunk with the hash of `body`, the bytes before it, so that any edit voids it.
fn build_signature_chunk(body: &[u8]) -> Vec<u8> {
    let chunk = format!("tEXtSoftware\0Raykeep {:016x}", xxh3_64(body));
    let mut crc = flate2::Crc::new();
    crc.update(chunk.as_bytes());
    let data_length = chunk.len() as u32 - 4;
    [&data_length.to_be_bytes(), chunk.as_bytes(), &crc.sum().to_be_bytes()].concat()
}
