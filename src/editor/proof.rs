//! Runs the loader and the checker in the background after each edit.

use std::{path::Path, sync::Arc};

use super::{document::Document, files::LevelImageSource};
use crate::{
    checker,
    content::{Content, Level},
    diagnostic::{Report, SourceFile},
    tasks::BackgroundTask,
};

/// Everything that a level is built from. It can be sent to another thread.
#[derive(Clone)]
pub struct LevelSnapshot {
    path: String,
    text: Arc<str>,
    images: LevelImageSource,
    pub content: Arc<Content>,
}

impl LevelSnapshot {
    pub fn new(document: &Document, path: &Path, images: &LevelImageSource) -> Self {
        Self {
            path: path.to_string_lossy().into(),
            text: document.get_text().clone(),
            images: images.clone(),
            content: document.get_model().content.clone(),
        }
    }

    pub fn is_current(&self, document: &Document) -> bool {
        Arc::ptr_eq(&self.text, document.get_text())
            && Arc::ptr_eq(&self.content, &document.get_model().content)
    }

    pub fn build_level(&self, report: &mut Report) -> Option<Level> {
        let source = SourceFile::new(&self.path, &*self.text);
        Level::parse_source(source, &|name| self.images.load_image(name), &self.content, report)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The level does not load.
    Invalid,
    NoExit,
    /// The level loads, and the checker reports an error.
    Unproved,
    Proved,
}

pub struct ProofResult {
    pub verdict: Verdict,
    /// The findings, errors first.
    pub report: Report,
}

#[derive(Default)]
pub struct Proof {
    /// The result for the most recent text that has been checked.
    pub result: Option<ProofResult>,
    /// The input of the running task, or else of `result`.
    snapshot: Option<LevelSnapshot>,
    task: Option<BackgroundTask<ProofResult>>,
}

fn prove_level(snapshot: &LevelSnapshot) -> ProofResult {
    let mut report = Report::default();
    let Some(level) = snapshot.build_level(&mut report) else {
        return ProofResult { verdict: Verdict::Invalid, report };
    };
    report.0.extend(checker::check_level(&level, &snapshot.content).report.0);
    report.0.extend(level.find_missing_glyphs());
    report.0.sort_by_key(|diagnostic| diagnostic.severity as u8);
    let verdict = match checker::locate_exit(&level, &snapshot.content) {
        _ if report.errors().next().is_some() => Verdict::Unproved,
        None => Verdict::NoExit,
        Some(_) => Verdict::Proved,
    };
    ProofResult { verdict, report }
}

impl Proof {
    /// Returns whether `result` is that of the current text of `document`.
    pub fn is_current(&self, document: &Document) -> bool {
        self.task.is_none() && self.snapshot.as_ref().is_some_and(|it| it.is_current(document))
    }

    /// Takes the result of a finished check, and returns whether there was one.
    pub fn poll_result(&mut self) -> bool {
        let Some(result) = self.task.as_ref().and_then(BackgroundTask::poll_result) else {
            return false;
        };
        (self.result, self.task) = (result.ok(), None);
        true
    }

    /// Starts checking `snapshot`, unless a check is running.
    pub fn start_check(&mut self, snapshot: LevelSnapshot) {
        if self.task.is_none() {
            self.snapshot = Some(snapshot.clone());
            self.task = Some(BackgroundTask::spawn(move || prove_level(&snapshot)));
        }
    }
}
