//! Decodes the global tile IDs of a tile layer.

use std::io::{self, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::bufread::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::element::{Element, ReadResult, parse_integer};
use crate::{
    content::{level::editor::limits::BYTES_PER_TILE, limits::FILE_BYTES},
    diagnostic::Budget,
};

const CORRUPT_DATA_MESSAGE: &str = "this layer's data is corrupt";

/// Returns the `cell_count` IDs in `block`. `format` has its `encoding` and `compression`.
pub(super) fn decode_gids(
    block: &Element,
    format: &Element,
    cell_count: u64,
    budget: &mut Budget,
) -> ReadResult<Vec<u32>> {
    let gids = match (format.get_text("encoding"), format.get_text("compression")) {
        (None, _) if block.find_child("tile").is_some() => {
            let tiles = block.iter_children("tile");
            let gids = tiles.map(|tile| Ok(tile.parse_integer("gid", 0, u32::MAX)?.unwrap_or(0)));
            Ok(gids.collect::<ReadResult<_>>()?)
        }
        (None | Some("csv"), _) => parse_csv(&block.text),
        (Some("base64"), compression) => decode_base64(&block.text, compression),
        (Some(encoding), _) => Err(format!("unknown layer encoding `{encoding:.40}`")),
    };
    let gids = gids.map_err(|message| block.build_error(message))?;
    let tile_count = gids.len() as u64;
    budget.consume(tile_count * BYTES_PER_TILE).map_err(|error| block.locate_error(error))?;
    if tile_count != cell_count {
        let message = format!("this data has {tile_count} tiles for {cell_count} cells");
        return Err(block.build_error(message));
    }
    Ok(gids)
}

fn parse_csv(text: &str) -> Result<Vec<u32>, String> {
    let parse_gid = |field: &str| {
        let gid = parse_integer(field).and_then(|gid| u32::try_from(gid).ok());
        gid.ok_or_else(|| format!("{CORRUPT_DATA_MESSAGE}: `{field:.40}` is not a tile ID"))
    };
    let fields = text.split([',', '\n']).map(str::trim).filter(|field| !field.is_empty());
    fields.map(parse_gid).collect()
}

/// Decompression stops just past [`FILE_BYTES`].
fn decode_base64(text: &str, compression: Option<&str>) -> Result<Vec<u32>, String> {
    let digits: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let input = BASE64_STANDARD.decode(digits).map_err(|_| CORRUPT_DATA_MESSAGE)?;
    let bytes = match compression {
        None => Ok(input),
        Some("zlib") => read_bounded(ZlibDecoder::new(&*input)),
        Some("gzip") => read_bounded(GzDecoder::new(&*input)),
        Some("zstd") => {
            StreamingDecoder::new(&*input).map_err(io::Error::other).and_then(read_bounded)
        }
        Some(other) => return Err(format!("unknown layer compression `{other:.40}`")),
    };
    let bytes = bytes.map_err(|_| CORRUPT_DATA_MESSAGE)?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(FILE_BYTES + BYTES_PER_TILE).read_to_end(&mut bytes)?;
    Ok(bytes)
}
