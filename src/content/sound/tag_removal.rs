//! Removal of tags from audio files, because saves are shared and tags can hold names and paths.

use std::ops::Range;

use super::{
    containers::{OggPage, iter_wav_chunks, read_u32},
    decoder::FrameDecoder,
    loop_points::LoopTags,
};

/// Returns `file` with the same samples and loop points but no other tags, or `None` if its
/// structure is invalid.
pub(in crate::content) fn strip_sound_tags(file: &[u8]) -> Option<Vec<u8>> {
    let tags = FrameDecoder::new(file.to_vec().into()).ok()?.loop_tags;
    let file = trim_id3v2_tags(file)?;
    match file.first_chunk()? {
        b"RIFF" => Some(strip_wav_tags(file)),
        b"OggS" => strip_ogg_tags(file, &tags),
        b"fLaC" => strip_flac_tags(file, &tags),
        _ => Some([&encode_id3v2_tag(&tags), trim_trailing_tags(file)].concat()),
    }
}

fn prefix_length(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_le_bytes(), body].concat()
}

fn strip_wav_tags(file: &[u8]) -> Vec<u8> {
    let mut form = b"WAVE".to_vec();
    for (id, body) in iter_wav_chunks(file) {
        if matches!(id, b"fmt " | b"fact" | b"data" | b"smpl") {
            form.extend([id, &prefix_length(body), &[0][..body.len() % 2]].concat());
        }
    }
    [b"RIFF", &prefix_length(&form)[..]].concat()
}

/// Returns a Vorbis comment block with `tags` and an empty vendor string.
fn encode_vorbis_comments(tags: &LoopTags) -> Vec<u8> {
    let mut block = [0, tags.0.len() as u32].map(u32::to_le_bytes).concat();
    for (key, value) in &tags.0 {
        block.extend(prefix_length(format!("{key}={value}").as_bytes()));
    }
    block
}

/// Overwrites the comment packet of each stream in place and pads it with zeros, so that no page
/// changes size.
fn strip_ogg_tags(file: &[u8], tags: &LoopTags) -> Option<Vec<u8>> {
    let packet = [b"\x03vorbis", &encode_vorbis_comments(tags)[..], b"\x01"].concat();
    let (mut stripped, mut replacement, mut packet_index) = (Vec::new(), [].iter(), 0);
    for page in OggPage::iter_pages(file) {
        if page.is_stream_start() {
            (replacement, packet_index) = (packet.iter(), 0);
        }
        let (mut bytes, mut offset) = (page.0.to_vec(), page.get_body_offset());
        for &length in page.get_segment_lengths() {
            let segment: Range<usize> = offset..offset + usize::from(length);
            offset = segment.end;
            if packet_index == 1 {
                bytes[segment].fill_with(|| replacement.next().copied().unwrap_or(0));
            }
            packet_index += u32::from(length < 255);
        }
        if bytes != page.0 {
            let checksum = OggPage(&bytes).compute_checksum();
            bytes[OggPage::CHECKSUM_OFFSET..][..4].copy_from_slice(&checksum.to_le_bytes());
        }
        stripped.extend(bytes);
    }
    stripped.extend(trim_trailing_tags(&file[stripped.len()..]));
    // A file with several interleaved streams has another packet order.
    FrameDecoder::new(stripped.clone().into()).ok().map(|_| stripped)
}

/// Keeps the `STREAMINFO` block, and replaces all other blocks with one of comments.
fn strip_flac_tags(file: &[u8], tags: &LoopTags) -> Option<Vec<u8>> {
    const LAST_BLOCK_FLAG: u32 = 1 << 31;
    const COMMENT_BLOCK_TYPE: u32 = 4 << 24;
    let (stream_info, mut remaining) = (file.get(5..42)?, &file[4..]);
    loop {
        let header = u32::from_be_bytes(*remaining.first_chunk()?);
        remaining = remaining.get(4 + (header & 0xff_ffff) as usize..)?;
        if header & LAST_BLOCK_FLAG != 0 {
            break;
        }
    }
    let comments = encode_vorbis_comments(tags);
    let header = (LAST_BLOCK_FLAG | COMMENT_BLOCK_TYPE | comments.len() as u32).to_be_bytes();
    Some([b"fLaC\0", stream_info, &header, &comments, trim_trailing_tags(remaining)].concat())
}

fn trim_id3v2_tags(mut file: &[u8]) -> Option<&[u8]> {
    while let [b'I', b'D', b'3', _, _, flags, tail @ ..] = file {
        let length = tail.get(..4)?.iter().fold(0, |sum, &byte| sum << 7 | usize::from(byte));
        let footer_length = if flags & 0x10 == 0 { 0 } else { 10 };
        file = tail.get(4 + length + footer_length..)?;
    }
    Some(file)
}

/// Returns `file` without a final ID3v1 tag, and without an APE tag before that.
fn trim_trailing_tags(file: &[u8]) -> &[u8] {
    let id3v1 = file.split_last_chunk::<128>().filter(|(_, tag)| tag.starts_with(b"TAG"));
    let file = id3v1.map_or(file, |(audio, _)| audio);
    let find_ape_start = || {
        let footer = file.last_chunk::<32>().filter(|footer| footer.starts_with(b"APETAGEX"))?;
        let header_length = 32 * (read_u32(footer, 20)? >> 31) as usize;
        file.len().checked_sub(read_u32(footer, 12)? as usize)?.checked_sub(header_length)
    };
    &file[..find_ape_start().unwrap_or(file.len())]
}

/// Returns an ID3v2.4 tag with one UTF-8 `TXXX` frame for each of `tags`, or nothing if none.
fn encode_id3v2_tag(tags: &LoopTags) -> Vec<u8> {
    let encode_length = |length: usize| [21, 14, 7, 0].map(|shift| (length >> shift & 0x7f) as u8);
    let mut frames = Vec::new();
    for (key, value) in &tags.0 {
        let body = format!("\x03{key}\0{value}");
        frames.extend([b"TXXX", &encode_length(body.len()), &[0, 0][..], body.as_bytes()].concat());
    }
    match frames.len() {
        0 => frames,
        length => [&b"ID3\x04\0\0"[..], &encode_length(length), &frames].concat(),
    }
}
