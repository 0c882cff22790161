//! Sample-exact repetition of a file between its loop points.

use std::ops::Range;

use glam::Vec2;

use super::{decoder::FrameDecoder, loop_points::WHOLE_FILE};

/// The longest loop that is repeated from memory: 4 MB, or 11 s at 48 kHz.
const MAX_CACHED_FRAMES: usize = 1 << 19;

/// The frames of a file up to the end of its loop, and then those of the loop, without end. A file
/// with no frames yields none.
pub(crate) struct LoopingFrames {
    decoder: FrameDecoder,
    loop_range: Range<u64>,
    /// The index in the file of the decoder's next frame.
    position: u64,
    cache: LoopCache,
}

enum LoopCache {
    /// The frames of the loop so far, during its first pass.
    Filling(Vec<Vec2>),
    /// All frames of the loop, and the index of the next one.
    Complete(Vec<Vec2>, usize),
    /// The loop exceeds [`MAX_CACHED_FRAMES`], so each pass is decoded.
    Disabled,
}

impl LoopingFrames {
    pub(super) fn new(decoder: FrameDecoder) -> Self {
        let loop_range = decoder.loop_tags.parse_range(decoder.sample_rate).unwrap_or(WHOLE_FILE);
        Self { decoder, loop_range, position: 0, cache: LoopCache::Filling(Vec::new()) }
    }

    pub fn get_sample_rate(&self) -> u32 {
        self.decoder.sample_rate
    }

    /// Returns the next frame of this pass.
    fn read_frame(&mut self) -> Option<Vec2> {
        if let LoopCache::Complete(frames, index) = &mut self.cache {
            let frame = frames[*index];
            *index = (*index + 1) % frames.len();
            return Some(frame);
        }
        let frame = self.decoder.next().filter(|_| self.position < self.loop_range.end)?;
        match &mut self.cache {
            LoopCache::Filling(_) if self.position < self.loop_range.start => {}
            LoopCache::Filling(frames) if frames.len() < MAX_CACHED_FRAMES => frames.push(frame),
            cache => *cache = LoopCache::Disabled,
        }
        self.position += 1;
        Some(frame)
    }

    fn restart_loop(&mut self) -> Option<()> {
        match &mut self.cache {
            LoopCache::Filling(frames) if !frames.is_empty() => {
                self.cache = LoopCache::Complete(std::mem::take(frames), 0);
                return Some(());
            }
            // The loop starts after the end of the file.
            LoopCache::Filling(_) => self.loop_range = WHOLE_FILE,
            _ => {}
        }
        // Decoding from the start is exact in every format, which seeking in a lossy one is not.
        self.decoder = FrameDecoder::new(self.decoder.bytes.clone()).ok()?;
        self.position = self.loop_range.start;
        self.decoder.by_ref().take(self.position as usize).for_each(drop);
        Some(())
    }
}

impl Iterator for LoopingFrames {
    type Item = Vec2;

    fn next(&mut self) -> Option<Vec2> {
        self.read_frame().or_else(|| self.restart_loop().and_then(|()| self.read_frame()))
    }
}
