//! The parts of the RIFF and Ogg containers that symphonia does not expose.

use symphonia::core::{checksum::Crc32, io::Monitor};

/// Returns the little-endian integer at `offset` in `bytes`.
pub(super) fn read_u32(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// Iterates over the ID and body of each chunk of a WAV file. Any other file has none.
pub(super) fn iter_wav_chunks(file: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut remaining = file.get(12..).filter(|_| file.starts_with(b"RIFF")).unwrap_or_default();
    std::iter::from_fn(move || {
        let length = read_u32(remaining, 4)? as usize;
        let (header, tail) = remaining.split_at(8);
        let (body, tail) = tail.split_at(length.min(tail.len()));
        remaining = tail.get(length % 2..).unwrap_or_default();
        Some((&header[..4], body))
    })
}

/// One page of an Ogg file, including its header.
#[derive(Clone, Copy)]
pub(super) struct OggPage<'a>(pub &'a [u8]);

impl<'a> OggPage<'a> {
    pub const SIGNATURE: &'static [u8] = b"OggS";
    const HEADER_SIZE: usize = 27;
    pub const CHECKSUM_OFFSET: usize = 22;

    /// Iterates over the consecutive complete pages at the start of `file`.
    pub fn iter_pages(mut file: &'a [u8]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let segment_count = usize::from(*file.strip_prefix(Self::SIGNATURE)?.get(22)?);
            let lengths = file[Self::HEADER_SIZE..].get(..segment_count)?;
            let body_size: usize = lengths.iter().copied().map(usize::from).sum();
            file.split_off(..Self::HEADER_SIZE + segment_count + body_size).map(Self)
        })
    }

    pub fn is_stream_start(self) -> bool {
        self.0[5] & 2 != 0
    }

    pub fn is_stream_end(self) -> bool {
        self.0[5] & 4 != 0
    }

    /// Returns the length of each segment. A length below 255 ends a packet.
    pub fn get_segment_lengths(self) -> &'a [u8] {
        &self.0[Self::HEADER_SIZE..][..usize::from(self.0[Self::HEADER_SIZE - 1])]
    }

    pub fn get_body_offset(self) -> usize {
        Self::HEADER_SIZE + self.get_segment_lengths().len()
    }

    pub fn compute_checksum(self) -> u32 {
        let mut crc = Crc32::new(0);
        for bytes in
            [&self.0[..Self::CHECKSUM_OFFSET], &[0; 4], &self.0[Self::CHECKSUM_OFFSET + 4..]]
        {
            crc.process_buf_bytes(bytes);
        }
        crc.crc()
    }
}
