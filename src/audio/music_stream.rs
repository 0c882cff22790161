//! Background decoding or synthesis of music, a few seconds ahead of the mixer.

use std::sync::Arc;

use async_channel::{Receiver, Sender};
use bevy::math::Vec2;

use super::{mixer::SAMPLE_RATE, playhead::interpolate_samples};
use crate::{
    art::sound,
    content::{SoundAsset, SoundFile},
    diagnostic::Diagnostic,
    tasks,
};

const BLOCK_FRAMES: usize = 4096;
/// About 5 s, or 2 MB. It covers the time to decode up to the loop start again.
const MAX_QUEUED_BLOCKS: usize = 60;
/// About 2 s, or 0.8 MB.
const MAX_QUEUED_SYNTHESISED_BLOCKS: usize = 24;

/// The receiving end of a task, which stops when this is dropped.
pub(super) struct MusicStream {
    /// Blocks of frames at the mixer's sample rate.
    pub blocks: Receiver<Vec<Vec2>>,
    /// The error, if the file cannot be opened.
    pub errors: Receiver<Diagnostic>,
}

impl MusicStream {
    pub fn spawn_decoder(file: SoundFile) -> Self {
        let (block_sender, blocks) = async_channel::bounded(MAX_QUEUED_BLOCKS);
        let (error_sender, errors) = async_channel::bounded(1);
        tasks::spawn_detached(async move {
            match file.open_looping() {
                Ok(frames) => {
                    let sample_rate = frames.get_sample_rate();
                    let mut frames = ResampledFrames::new(frames, sample_rate);
                    while send_block(&mut frames, &block_sender).await {}
                }
                Err(error) => _ = error_sender.try_send(error),
            }
        });
        Self { blocks, errors }
    }

    /// Synthesises the sections of the recipe of `asset`, from `start_time` seconds on.
    pub fn spawn_synthesiser(asset: Arc<SoundAsset>, start_time: f32) -> Self {
        let (block_sender, blocks) = async_channel::bounded(MAX_QUEUED_SYNTHESISED_BLOCKS);
        tasks::spawn_detached(async move {
            let samples = asset.get_recipe().and_then(|recipe| recipe.open_stream(start_time));
            let Some(samples) = samples else { return };
            let mut frames = ResampledFrames::new(samples, sound::SAMPLE_RATE);
            loop {
                // In a browser, a frame can only run while this task yields.
                while frames.source.mix_ahead(BLOCK_FRAMES) && !block_sender.is_closed() {
                    tasks::yield_now().await;
                }
                if block_sender.is_closed() || !send_block(&mut frames, &block_sender).await {
                    break;
                }
            }
        });
        Self { blocks, errors: async_channel::bounded(1).1 }
    }
}

/// Sends the next block of `frames`. Returns `false` if they have ended or the receiver is gone.
async fn send_block(frames: &mut impl Iterator<Item = Vec2>, sender: &Sender<Vec<Vec2>>) -> bool {
    let block: Vec<Vec2> = frames.take(BLOCK_FRAMES).collect();
    let is_sent = !block.is_empty() && sender.send(block).await.is_ok();
    tasks::yield_now().await;
    is_sent
}

/// A mono sample or a stereo frame.
trait SourceFrame {
    fn to_stereo(self) -> Vec2;
}

impl SourceFrame for f32 {
    fn to_stereo(self) -> Vec2 {
        Vec2::splat(self)
    }
}

impl SourceFrame for Vec2 {
    fn to_stereo(self) -> Vec2 {
        self
    }
}

/// The frames of `source`, converted from `source_rate` to stereo at the mixer's rate.
struct ResampledFrames<I> {
    source: I,
    source_rate: u32,
    taps: [Vec2; 4],
    /// The output position after `taps[1]`, in source frames times `SAMPLE_RATE`.
    phase: u32,
}

impl<I> ResampledFrames<I> {
    fn new(source: I, source_rate: u32) -> Self {
        Self { source, source_rate, taps: [Vec2::ZERO; 4], phase: 3 * SAMPLE_RATE }
    }
}

impl<I: Iterator<Item: SourceFrame>> Iterator for ResampledFrames<I> {
    type Item = Vec2;

    fn next(&mut self) -> Option<Vec2> {
        while self.phase >= SAMPLE_RATE {
            let [_, b, c, d] = self.taps;
            self.taps = [b, c, d, self.source.next()?.to_stereo()];
            self.phase -= SAMPLE_RATE;
        }
        let fraction = self.phase as f32 / SAMPLE_RATE as f32;
        self.phase += self.source_rate;
        let [left, right] = [self.taps.map(|tap| tap.x), self.taps.map(|tap| tap.y)];
        Some(Vec2::new(interpolate_samples(left, fraction), interpolate_samples(right, fraction)))
    }
}
