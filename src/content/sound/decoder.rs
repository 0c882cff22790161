//! Incremental decoding of an audio file to stereo frames.

use std::{
    io::{Cursor, ErrorKind},
    sync::Arc,
};

use glam::Vec2;
use symphonia::core::{
    codecs::audio::{AudioDecoder, AudioDecoderOptions},
    errors::Error,
    formats::{FormatOptions, FormatReader, TrackType, probe::Hint},
    io::{MediaSourceStream, MediaSourceStreamOptions, ReadOnlySource},
    meta::MetadataOptions,
};

use super::loop_points::LoopTags;

const MAX_SAMPLE_RATE: u32 = 768_000;

#[derive(Debug, thiserror::Error)]
pub(super) enum DecodeError {
    #[error("{0}")]
    Codec(#[from] Error),
    #[error("it has no audio track")]
    NoTrack,
    #[error("its sample rate is {0} Hz, outside the range 1 to {MAX_SAMPLE_RATE} Hz")]
    InvalidSampleRate(u32),
    #[error("its sample rate changes from {0} Hz to {1} Hz")]
    VariableSampleRate(u32, u32),
}

/// The contents of a file, shared by its decoders without a copy.
#[derive(Clone)]
pub(super) struct SharedBytes(Arc<Vec<u8>>);

impl From<Vec<u8>> for SharedBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new(bytes))
    }
}

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// An iterator over the frames of a file. It skips corrupt packets, and ends at any other error.
pub(super) struct FrameDecoder {
    pub bytes: SharedBytes,
    pub sample_rate: u32,
    pub loop_tags: LoopTags,
    /// The length that the header states.
    pub declared_frame_count: Option<u64>,
    /// The first error so far, other than the end of the file.
    pub first_error: Option<DecodeError>,
    reader: Box<dyn FormatReader>,
    track_id: u32,
    codec: Box<dyn AudioDecoder>,
    interleaved_samples: Vec<f32>,
    /// The frames of the current packet, and the index of the next one.
    frames: Vec<Vec2>,
    frame_index: usize,
    has_ended: bool,
}

impl FrameDecoder {
    /// Parses the header and decodes the first packet.
    pub fn new(bytes: SharedBytes) -> Result<Self, DecodeError> {
        // With a seekable source, the length of an MP3 file would be an estimate.
        let source = Box::new(ReadOnlySource::new(Cursor::new(bytes.clone())));
        let mut reader = symphonia::default::get_probe().probe(
            &Hint::new(),
            MediaSourceStream::new(source, MediaSourceStreamOptions::default()),
            FormatOptions::default(),
            MetadataOptions::default(),
        )?;
        let (track_id, codec, sample_rate) = create_codec(&*reader)?;
        let mut decoder = Self {
            loop_tags: LoopTags::read_from_file(bytes.as_ref(), reader.metadata()),
            declared_frame_count: reader
                .default_track(TrackType::Audio)
                .and_then(|track| track.num_frames),
            bytes,
            sample_rate,
            first_error: None,
            reader,
            track_id,
            codec,
            interleaved_samples: Vec::new(),
            frames: Vec::new(),
            frame_index: 0,
            has_ended: false,
        };
        if !decoder.refill_frames()
            && let Some(error) = decoder.first_error
        {
            return Err(error);
        }
        Ok(decoder)
    }

    /// Decodes packets until there is an unread frame. Returns `false` at the end of the file.
    fn refill_frames(&mut self) -> bool {
        while self.frame_index == self.frames.len() && !self.has_ended {
            if let Err(error) = self.decode_packet() {
                self.first_error.get_or_insert(error);
                self.has_ended = true;
            }
        }
        !self.has_ended
    }

    fn decode_packet(&mut self) -> Result<(), DecodeError> {
        match self.reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track_id => {
                match self.codec.decode(&packet) {
                    Ok(buffer) => {
                        let channel_count = buffer.spec().channels().count().max(1);
                        buffer.copy_to_vec_interleaved(&mut self.interleaved_samples);
                        let frames = self.interleaved_samples.chunks_exact(channel_count);
                        self.frames.clear();
                        self.frames.extend(frames.map(convert_to_stereo));
                        self.frame_index = 0;
                    }
                    Err(error @ (Error::DecodeError(_) | Error::IoError(_))) => {
                        self.first_error.get_or_insert(error.into());
                    }
                    Err(error) => return Err(error.into()),
                }
            }
            Ok(Some(_)) => {}
            Ok(None) => self.has_ended = true,
            // The next logical stream of a chained Ogg file.
            Err(Error::ResetRequired) => {
                let next_rate;
                (self.track_id, self.codec, next_rate) = create_codec(&*self.reader)?;
                if next_rate != self.sample_rate {
                    return Err(DecodeError::VariableSampleRate(self.sample_rate, next_rate));
                }
            }
            // A file of unknown length ends like this, so it is an error only before any frame.
            Err(Error::IoError(error))
                if error.kind() == ErrorKind::UnexpectedEof && !self.frames.is_empty() =>
            {
                self.has_ended = true;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}

impl Iterator for FrameDecoder {
    type Item = Vec2;

    fn next(&mut self) -> Option<Vec2> {
        self.refill_frames().then(|| {
            self.frame_index += 1;
            self.frames[self.frame_index - 1]
        })
    }
}

/// Returns the ID, a codec and the sample rate of the default audio track of `reader`.
fn create_codec(
    reader: &dyn FormatReader,
) -> Result<(u32, Box<dyn AudioDecoder>, u32), DecodeError> {
    let track = reader.default_track(TrackType::Audio).ok_or(DecodeError::NoTrack)?;
    let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio());
    let parameters = parameters.ok_or(DecodeError::NoTrack)?;
    let sample_rate = parameters.sample_rate.unwrap_or(0);
    if !(1..=MAX_SAMPLE_RATE).contains(&sample_rate) {
        return Err(DecodeError::InvalidSampleRate(sample_rate));
    }
    let codec = symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &AudioDecoderOptions::default())?;
    Ok((track.id, codec, sample_rate))
}

/// Returns the left and right samples in -1..=1. Channels after the second go to both sides.
/// Floating-point files can hold any value, and one NaN would propagate through the mixer.
fn convert_to_stereo(channels: &[f32]) -> Vec2 {
    let frame = match *channels {
        [left, right, ref others @ ..] => {
            (Vec2::new(left, right) * 2.0 + others.iter().sum::<f32>()) / channels.len() as f32
        }
        _ => Vec2::splat(channels[0]),
    };
    Vec2::select(frame.is_nan_mask(), Vec2::ZERO, frame).clamp(Vec2::NEG_ONE, Vec2::ONE)
}
