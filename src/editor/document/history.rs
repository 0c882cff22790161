//! Unlimited undo and redo.

use glam::IVec2;

use super::patch::Patch;

/// One undoable step.
pub struct Step {
    pub label: &'static str,
    pub patches: Vec<Patch>,
    /// The displacement of every cell, if the map grew or shrank on its north or west side.
    pub origin_shift: IVec2,
}

#[derive(Default)]
pub struct History {
    undo_steps: Vec<Step>,
    redo_steps: Vec<Step>,
    /// Whether the next step extends the last one if it has the same label.
    is_step_open: bool,
}

impl History {
    pub fn record_step(&mut self, step: Step) {
        self.redo_steps.clear();
        match self.undo_steps.last_mut() {
            Some(last) if self.is_step_open && last.label == step.label => {
                last.patches.extend(step.patches);
                last.origin_shift += step.origin_shift;
            }
            _ => self.undo_steps.push(step),
        }
        self.is_step_open = true;
    }

    /// Ends the current step, as at the end of a brush stroke.
    pub fn close_step(&mut self) {
        self.is_step_open = false;
    }

    pub fn get_undo_label(&self) -> Option<&'static str> {
        self.undo_steps.last().map(|step| step.label)
    }

    pub fn get_redo_label(&self) -> Option<&'static str> {
        self.redo_steps.last().map(|step| step.label)
    }

    /// Returns `text` before the last step, and the resulting displacement of the cells.
    pub(super) fn undo_step(&mut self, text: &str) -> Option<(String, IVec2)> {
        self.close_step();
        let step = self.redo_steps.push_mut(self.undo_steps.pop()?);
        let text = step.patches.iter().rfold(text.to_owned(), |text, patch| patch.revert_in(&text));
        Some((text, -step.origin_shift))
    }

    /// The inverse of [`Self::undo_step`].
    pub(super) fn redo_step(&mut self, text: &str) -> Option<(String, IVec2)> {
        self.close_step();
        let step = self.undo_steps.push_mut(self.redo_steps.pop()?);
        let text = step.patches.iter().fold(text.to_owned(), |text, patch| patch.apply_to(&text));
        Some((text, step.origin_shift))
    }
}
