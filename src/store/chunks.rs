//! The container format of saves and replays: a signature line, followed by checksummed chunks.

use std::{
    io::{Read, Write},
    ops::Range,
};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    content::limits::FILE_BYTES,
    diagnostic::{Budget, BudgetUnit},
    sim::BoundedDecoder,
};

/// Size of a chunk header: tag, body length, body checksum and header checksum.
const HEADER_BYTES: usize = 20;
/// Maximum number of chunks in a file. A 24-hour recording produces fewer.
pub(super) const MAX_CHUNK_COUNT: usize = 250_000;

/// A four-character code that identifies a chunk's type.
pub(super) type ChunkTag = [u8; 4];

/// A read or write error, without the file's path. The caller wraps it in a diagnostic.
pub(super) type ErrorMessage = String;

/// A file type, and the format version that this release writes.
pub(super) struct FileFormat {
    pub name: &'static str,
    pub version: u32,
}

/// The tag and byte range of a chunk whose checksums have been verified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Chunk {
    pub tag: ChunkTag,
    body: Range<usize>,
}

/// The complete chunks of a file, in order.
pub(super) struct ChunkIndex {
    /// The format version that its first line states.
    pub version: u32,
    pub chunks: Vec<Chunk>,
    /// Whether the file ends with an incomplete chunk.
    pub is_truncated: bool,
}

impl FileFormat {
    pub fn format_signature(&self) -> Vec<u8> {
        format!("raykeep {} {}\n", self.name, self.version).into()
    }

    /// Returns whether `file` starts with this format's signature, of any version.
    pub fn matches_signature(&self, file: &[u8]) -> bool {
        file.starts_with(format!("raykeep {} ", self.name).as_bytes())
    }

    pub fn index_chunks(&self, file: &[u8]) -> Result<ChunkIndex, ErrorMessage> {
        let (version, mut offset) = self.parse_signature(file)?;
        let mut chunks = Vec::new();
        while let Some((header, rest)) = file[offset..].split_first_chunk::<HEADER_BYTES>() {
            let corruption_error =
                || Err(format!("corrupt file: checksum mismatch in the chunk at byte {offset}"));
            // The header checksum distinguishes a corrupt length field from a truncated file.
            if header[16..] != xxh3_64(&header[..16]).to_le_bytes()[..4] {
                return corruption_error();
            }
            let length = u32::from_le_bytes(bytemuck::pod_read_unaligned(&header[4..8])) as usize;
            let Some(body) = rest.get(..length) else { break };
            if header[8..16] != xxh3_64(body).to_le_bytes() {
                return corruption_error();
            }
            let body = offset + HEADER_BYTES..offset + HEADER_BYTES + length;
            offset = body.end;
            if chunks.len() == MAX_CHUNK_COUNT {
                return Err(format!("file exceeds the limit of {MAX_CHUNK_COUNT} chunks"));
            }
            chunks.push(Chunk { tag: bytemuck::pod_read_unaligned(&header[..4]), body });
        }
        Ok(ChunkIndex { version, chunks, is_truncated: offset < file.len() })
    }

    /// Returns the version of `file`, and the offset of its first part.
    fn parse_signature(&self, file: &[u8]) -> Result<(u32, usize), ErrorMessage> {
        let Self { name, version: supported_version } = self;
        let length = file.iter().take(40).position(|&byte| byte == b'\n').unwrap_or(0);
        let line = String::from_utf8_lossy(&file[..length]);
        match line.strip_prefix(&format!("raykeep {name} ")).map(str::parse::<u32>) {
            Some(Ok(version)) if version > *supported_version => Err(format!(
                "file is from a newer release: found format version {version}, maximum supported is {supported_version}"
            )),
            Some(Ok(version @ 1..)) => Ok((version, length + 1)),
            _ => Err(format!("invalid signature: not a Raykeep {name} file")),
        }
    }
}

/// Encodes or decodes chunks, within a limit on their total uncompressed size.
pub(super) struct ChunkCodec(Budget);

impl Default for ChunkCodec {
    fn default() -> Self {
        Self::new(FILE_BYTES)
    }
}

impl ChunkCodec {
    pub fn new(max_bytes: u64) -> Self {
        Self(Budget::new("the uncompressed chunks", max_bytes, BudgetUnit::Bytes))
    }

    /// Serialises and compresses `value`, and returns the chunk including its header.
    pub fn encode_chunk(
        &mut self,
        tag: ChunkTag,
        value: &impl Serialize,
    ) -> Result<Vec<u8>, ErrorMessage> {
        let uncompressed = rmp_serde::to_vec_named(value).map_err(|error| error.to_string())?;
        self.0.consume(uncompressed.len())?;
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(3));
        let body = encoder.write_all(&uncompressed).and_then(|()| encoder.finish());
        let body = body.map_err(|error| error.to_string())?;
        let length = (body.len() as u32).to_le_bytes();
        let header = [&tag[..], &length, &xxh3_64(&body).to_le_bytes()].concat();
        Ok([&header, &xxh3_64(&header).to_le_bytes()[..4], &body].concat())
    }

    /// Decompresses and deserialises `chunk` from `file`.
    pub fn decode_chunk<T: DeserializeOwned>(
        &mut self,
        chunk: &Chunk,
        file: &[u8],
    ) -> Result<T, ErrorMessage> {
        let corruption_error = |cause: &dyn std::fmt::Display| {
            format!("corrupt file: cannot decode the {} chunk: {cause}", chunk.tag.escape_ascii())
        };
        let mut uncompressed = Vec::new();
        let mut decoder =
            DeflateDecoder::new(&file[chunk.body.clone()]).take(self.0.get_remaining() + 1);
        decoder.read_to_end(&mut uncompressed).map_err(|error| corruption_error(&error))?;
        self.0.consume(uncompressed.len())?;
        BoundedDecoder::default()
            .decode_value(&uncompressed)
            .map_err(|error| corruption_error(&error))
    }
}
