//! Detection of damage in an audio file, which needs it decoded to the end.

use super::{
    SoundFile,
    containers::{OggPage, read_u32},
    decoder::DecodeError,
};
use crate::{content::limits::MAX_TRACK_SAMPLES, diagnostic::Diagnostic};

/// A WAV file written to a pipe states at least this length, instead of its real one.
const UNKNOWN_WAV_LENGTH: u32 = 0x7fff_0000;
/// How many frames an intact file can be short of its header: encoders disagree by one packet.
const LENGTH_TOLERANCE_FRAMES: u64 = 2304;

impl SoundFile {
    /// Returns an error if the file cannot be played, or a warning if it plays incorrectly.
    pub(super) fn verify_contents(&self) -> Result<(), Diagnostic> {
        let build_error = |message: String| Diagnostic::error(self.0.get_display_path(), message);
        let mut decoder = self.open_decoder()?;
        let frame_count = decoder.by_ref().take(MAX_TRACK_SAMPLES + 1).count() as u64;
        if frame_count > MAX_TRACK_SAMPLES as u64 {
            let message = format!("this sound exceeds the limit of {MAX_TRACK_SAMPLES} samples");
            return Err(build_error(message));
        }
        let file = decoder.bytes.as_ref();
        let has_length = !file.starts_with(b"RIFF") || read_u32(file, 4) < Some(UNKNOWN_WAV_LENGTH);
        let to_seconds = |frames: u64| frames as f64 / f64::from(decoder.sample_rate);
        let damage = match (&decoder.first_error, decoder.declared_frame_count) {
            (Some(error @ DecodeError::VariableSampleRate(..)), _) => {
                return Err(self.build_error(error));
            }
            (Some(error), _) => Some(error.to_string()),
            (_, Some(declared))
                if has_length && declared > frame_count + LENGTH_TOLERANCE_FRAMES =>
            {
                let [actual, declared] = [frame_count, declared].map(to_seconds);
                Some(format!("only {actual:.2} s of its {declared:.2} s can be decoded"))
            }
            _ => find_ogg_damage(file).map(|offset| format!("invalid Ogg page at byte {offset}")),
        };
        if let Some(damage) = damage {
            let error = build_error(format!("this sound is damaged: {damage}"));
            return Err(error.hint("the damaged part is skipped; export the file again").warning());
        }
        let problem = match decoder.loop_tags.parse_range(decoder.sample_rate) {
            Ok(range) if range.start < frame_count.max(1) => return Ok(()),
            Ok(range) => {
                format!("the loop starts at sample {} but the file has {frame_count}", range.start)
            }
            Err(problem) => problem,
        };
        let error = build_error(format!("invalid loop points: {problem}"));
        Err(error.hint("the whole file loops instead").warning())
    }
}

/// Returns the offset of the first corrupt or truncated page, if `file` is an Ogg file.
fn find_ogg_damage(file: &[u8]) -> Option<usize> {
    let (mut offset, mut has_ended) = (0, true);
    for page in OggPage::iter_pages(file) {
        if read_u32(page.0, OggPage::CHECKSUM_OFFSET) != Some(page.compute_checksum()) {
            return Some(offset);
        }
        (offset, has_ended) = (offset + page.0.len(), page.is_stream_end());
    }
    // Some taggers append data after the last page, and some encoders do not mark that page.
    (offset < file.len() && !has_ended).then_some(offset)
}
