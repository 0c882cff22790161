//! Plays a replay into a world, and compares the simulated state with the recorded state.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Replay, file::Keyframe};
use crate::{
    content::{Content, Level},
    diagnostic::Diagnostic,
    sim::{self, Actions, Command, Setup, Snapshot, Stage, Tick},
    store::{
        chunks::ErrorMessage,
        embedded::{StoredLevel, StoredState, open_stage},
        stored_pack::StoredPack,
    },
};

/// Describes where the simulation first diverged from a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    /// The first tick whose hash differs, counted from 1 over the whole replay.
    pub tick: Tick,
    /// The tick of the next snapshot, and the names of the components and resources that differ in
    /// it. `None` if a jump or the end of the replay comes first.
    pub differences: Option<(Tick, Vec<String>)>,
}

/// Yields the commands of a [`Replay`] in order, and restores its snapshots when required.
#[derive(Resource)]
pub struct ReplayPlayer {
    replay: Replay,
    library: Arc<Content>,
    /// Maps each recorded action index to that action's bit in the running game.
    action_bits: Vec<u32>,
    tick_index: usize,
    next_keyframe: usize,
    /// The recorded state hash after the most recently yielded command.
    expected_hash: Option<u32>,
    diverged_at: Option<Tick>,
    divergence: Option<Divergence>,
    /// The keyframe that was last restored or supplied, with its loaded content and level.
    last_restored: Option<(Keyframe, Arc<Content>, Arc<Level>)>,
    /// Warnings about pack files that the replay left out, without repeats.
    warnings: Vec<String>,
}

impl ReplayPlayer {
    /// Restores the first keyframe of `replay` into `world`. `library` holds the installed
    /// definitions.
    pub fn start_playback(
        replay: Replay,
        world: &mut World,
        library: Arc<Content>,
    ) -> Result<Self, Diagnostic> {
        let used_action_bits =
            replay.ticks.iter().fold(0, |bits, recorded_tick| bits | recorded_tick.command.actions);
        let mut action_bits = Vec::new();
        for (bit_index, name) in (0..u32::BITS).zip(&replay.header.actions) {
            let bit = world.resource::<Actions>().bit(name);
            if bit == 0 && used_action_bits >> bit_index & 1 == 1 {
                let message = format!(
                    "replay uses the action `{name}`, which requires a plugin that is not installed"
                );
                return Err(replay.build_error(message));
            }
            action_bits.push(bit);
        }
        let mut player = Self {
            replay,
            library,
            action_bits,
            tick_index: 0,
            next_keyframe: 0,
            expected_hash: None,
            diverged_at: None,
            divergence: None,
            last_restored: None,
            warnings: Vec::new(),
        };
        player.restore_keyframe(world, 0).map_err(|message| player.replay.build_error(message))?;
        Ok(player)
    }

    /// Returns the replay being played.
    pub fn get_replay(&self) -> &Replay {
        &self.replay
    }

    /// Returns a warning for each pack file so far that was left out and is now missing or changed.
    pub fn get_warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Returns the number of commands yielded so far.
    pub fn get_position(&self) -> Tick {
        Tick(self.tick_index as u32)
    }

    /// Returns whether the simulation has diverged and has not yet been resynchronised from a
    /// snapshot.
    pub fn is_diverged(&self) -> bool {
        self.diverged_at.is_some()
    }

    /// Takes the last divergence, which is available after resynchronisation or at the end of the
    /// replay.
    pub fn take_divergence(&mut self) -> Option<Divergence> {
        self.divergence.take()
    }

    /// Checks the state hash after the previous command, then returns the next command for
    /// [`sim::tick`], or `None` at the end.
    pub fn next_command(&mut self, world: &mut World) -> Result<Option<Command>, Diagnostic> {
        if self.expected_hash.take().is_some_and(|hash| hash != sim::state_hash(world) as u32) {
            self.diverged_at = Some(self.get_position());
        }
        self.process_keyframes(world).map_err(|message| self.replay.build_error(message))?;
        let Some(recorded_tick) = self.replay.ticks.get(self.tick_index) else {
            self.record_divergence(None);
            return Ok(None);
        };
        self.tick_index += 1;
        self.expected_hash = (!self.is_diverged()).then_some(recorded_tick.hash);
        let pressed_actions = (0..)
            .zip(&self.action_bits)
            .filter(|(bit_index, _)| recorded_tick.command.actions >> bit_index & 1 == 1);
        Ok(Some(Command {
            actions: pressed_actions.fold(0, |bits, (_, bit)| bits | bit),
            ..recorded_tick.command
        }))
    }

    /// Seeks to `target` by restoring the preceding keyframe and simulating forwards.
    pub fn seek_to_tick(&mut self, world: &mut World, target: Tick) -> Result<(), Diagnostic> {
        let target = target.min(self.replay.get_duration());
        let next_index = self
            .replay
            .keyframes
            .partition_point(|keyframe| keyframe.tick_index <= target.0 as usize);
        self.restore_keyframe(world, next_index - 1)
            .map_err(|message| self.replay.build_error(message))?;
        while self.get_position() < target
            && let Some(command) = self.next_command(world)?
        {
            sim::tick(world, command);
        }
        Ok(())
    }

    /// Simulates at full speed until the end of the replay, or until the first keyframe after a
    /// divergence. Calls `on_progress` after each tick.
    pub fn verify_replay(
        &mut self,
        world: &mut World,
        mut on_progress: impl FnMut(Tick),
    ) -> Result<Option<Divergence>, Diagnostic> {
        while let Some(command) = self.next_command(world)?
            && self.divergence.is_none()
        {
            sim::tick(world, command);
            on_progress(self.get_position());
        }
        Ok(self.take_divergence())
    }

    /// Returns the index of the next keyframe that changes the level, if it is at most
    /// `max_tick_count` ticks away and its level is not loaded.
    pub fn find_level_change(&self, max_tick_count: usize) -> Option<usize> {
        let keyframes = self.replay.keyframes.iter().enumerate().skip(self.next_keyframe);
        let mut upcoming =
            keyframes.take_while(|(_, it)| it.tick_index <= self.tick_index + max_tick_count);
        let (index, keyframe) = upcoming.find(|(_, keyframe)| keyframe.is_jump())?;
        self.find_loaded_stage(keyframe).is_none().then_some(index)
    }

    /// Returns a function, for any thread, that loads the level of the keyframe at `index`. It
    /// returns `None` on an error or a warning, which playback reports when it gets there.
    pub fn create_level_loader(
        &self,
        index: usize,
        playing: Setup,
    ) -> impl FnOnce() -> Option<Setup> + use<> {
        let (parts, library) =
            (self.decode_stage(&self.replay.keyframes[index]), self.library.clone());
        move || {
            let ((pack, level), mut warnings) = (parts.ok()?, Vec::new());
            let (content, level) =
                open_stage((&pack, &level), &library, Some(&playing), &mut warnings).ok()?;
            warnings.is_empty().then_some(Setup { content, level, ..playing })
        }
    }

    /// Supplies the result of [`Self::create_level_loader`] for the keyframe at `index`.
    pub fn supply_level(&mut self, index: usize, setup: Setup) {
        self.last_restored =
            Some((self.replay.keyframes[index].clone(), setup.content, setup.level));
    }

    fn find_loaded_stage(&self, keyframe: &Keyframe) -> Option<(Arc<Content>, Arc<Level>)> {
        let (cached, content, level) = self.last_restored.as_ref()?;
        (cached.pack_chunk == keyframe.pack_chunk && cached.level_chunk == keyframe.level_chunk)
            .then(|| (content.clone(), level.clone()))
    }

    fn decode_stage(&self, keyframe: &Keyframe) -> Result<(StoredPack, StoredLevel), ErrorMessage> {
        let pack: StoredPack = self.replay.decode_chunk(&keyframe.pack_chunk)?;
        Ok((pack.migrate(self.replay.version), self.replay.decode_chunk(&keyframe.level_chunk)?))
    }

    fn process_keyframes(&mut self, world: &mut World) -> Result<(), ErrorMessage> {
        while let Some(keyframe) = self.replay.keyframes.get(self.next_keyframe)
            && keyframe.tick_index == self.tick_index
        {
            if keyframe.is_jump() {
                self.record_divergence(None);
            } else {
                let recorded =
                    self.replay.decode_chunk::<StoredState>(&keyframe.state_chunk)?.state;
                let differences = Snapshot::capture(world).diff_entries(&recorded);
                if differences.is_empty() && !self.is_diverged() {
                    self.next_keyframe += 1;
                    continue;
                }
                self.diverged_at = self.diverged_at.or(Some(self.get_position()));
                self.record_divergence(Some(differences));
            }
            self.restore_keyframe(world, self.next_keyframe)?;
        }
        Ok(())
    }

    fn record_divergence(&mut self, names: Option<Vec<String>>) {
        if let Some(tick) = self.diverged_at.take() {
            let differences = names.map(|names| (self.get_position(), names));
            self.divergence = Some(Divergence { tick, differences });
        }
    }

    fn restore_keyframe(&mut self, world: &mut World, index: usize) -> Result<(), ErrorMessage> {
        let keyframe = self.replay.keyframes[index].clone();
        let (content, level) = match self.find_loaded_stage(&keyframe) {
            Some(loaded) => loaded,
            None => {
                let (pack, level) = self.decode_stage(&keyframe)?;
                let (playing, mut warnings) =
                    (world.get_resource::<Stage>().map(|stage| &**stage), Vec::new());
                let opened = open_stage((&pack, &level), &self.library, playing, &mut warnings)?;
                warnings.retain(|warning| !self.warnings.contains(warning));
                self.warnings.extend(warnings);
                opened
            }
        };
        let state: StoredState = self.replay.decode_chunk(&keyframe.state_chunk)?;
        state.restore_into(world, content.clone(), level.clone())?;
        // A headless world runs no frame updates, so Bevy's removal trackers would grow without
        // bound.
        if !world.contains_resource::<Time<Real>>() {
            world.clear_trackers();
        }
        (self.tick_index, self.next_keyframe) = (keyframe.tick_index, index + 1);
        (self.expected_hash, self.diverged_at) = (None, None);
        self.last_restored = Some((keyframe, content, level));
        Ok(())
    }
}
