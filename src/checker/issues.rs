//! Merges the issues from all difficulties into one bounded report.

use std::collections::BTreeMap;

use crate::{
    content::{Difficulty, Level},
    diagnostic::{Diagnostic, Report},
    grid::Cell,
};

/// Maximum number of issues of one kind that are reported individually.
const MAX_REPORTED_PER_KIND: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum IssueKind {
    /// The only kind with error severity; all others are warnings.
    UnreachableExit,
    UnreachableEnding,
    AnalysisIncomplete,
    Trap,
    UnreachableEnemy,
    UnreachableItem,
    CoveredItem,
    UnusableSecret,
    TallyConflict,
    UnusedTrigger,
    InvalidAttack,
    UnframedDoor,
    MissingKey,
    InvalidTeleport,
    InvalidPatrol,
    InsufficientAmmo,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Issue {
    pub kind: IssueKind,
    /// `(row, column)`, so that issues sort in file order.
    pub position: (i32, i32),
    pub message: String,
    pub hint: String,
    /// Whether the affected actor spawns on each difficulty.
    pub is_placed: [bool; 3],
    /// The index of the trigger at whose definition the issue is reported, instead of at its cell.
    pub trigger: Option<usize>,
}

impl Issue {
    pub fn new(
        kind: IssueKind,
        cell: Cell,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self {
            kind,
            position: (cell.y, cell.x),
            message,
            hint,
            is_placed: [true; 3],
            trigger: None,
        }
    }

    pub fn at_trigger(self, trigger_index: usize) -> Self {
        Self { trigger: Some(trigger_index), ..self }
    }
}

/// The merged reports of one issue.
#[derive(Default)]
struct Occurrences {
    last_hint: String,
    /// Whether the issue applies, and whether its actor spawns, on each difficulty.
    applies: [bool; 3],
    is_placed: [bool; 3],
}

/// Maps each issue, without its `hint` and `is_placed`, to its occurrences.
#[derive(Default)]
pub(super) struct IssueSet(BTreeMap<Issue, Occurrences>);

impl IssueSet {
    pub fn add_issue(&mut self, issue: Issue) {
        self.insert_issue(issue).applies = [true; 3];
    }

    pub fn add_issue_for_difficulty(&mut self, difficulty: Difficulty, issue: Issue) {
        self.insert_issue(issue).applies[difficulty as usize] = true;
    }

    fn insert_issue(&mut self, mut issue: Issue) -> &mut Occurrences {
        let (hint, is_placed) =
            (std::mem::take(&mut issue.hint), std::mem::take(&mut issue.is_placed));
        let entry = self.0.entry(issue).or_default();
        entry.last_hint = hint;
        entry.is_placed = std::array::from_fn(|index| entry.is_placed[index] || is_placed[index]);
        entry
    }

    pub fn to_report(&self, level: &Level) -> Report {
        let issues: Vec<_> = self.0.iter().collect();
        let mut report = Report::default();
        for group in issues.chunk_by(|a, b| a.0.kind == b.0.kind) {
            for (shown_count, &(issue, Occurrences { last_hint: hint, applies, is_placed })) in
                (1..).zip(group.iter().take(MAX_REPORTED_PER_KIND))
            {
                let mut message = issue.message.clone();
                if is_placed.iter().zip(applies).any(|(&is_placed, &applies)| is_placed && !applies)
                {
                    let difficulty = Difficulty::ALL
                        .into_iter()
                        .filter(|&difficulty| applies[difficulty as usize]);
                    let names: Vec<&str> = difficulty.map(Difficulty::name).collect();
                    message += &format!(" on {}", names.join(" and "));
                }
                if shown_count == MAX_REPORTED_PER_KIND && group.len() > shown_count {
                    message += &format!(" (and {} similar issues)", group.len() - shown_count);
                }
                let cell = Cell::new(issue.position.1, issue.position.0);
                let error = match issue.trigger {
                    Some(index) => Diagnostic {
                        cell: Some(cell),
                        ..level.build_trigger_diagnostic(index, message)
                    },
                    None => level.source_map.build_cell_error(cell, message),
                };
                let error = error.hint(hint);
                report.push(if issue.kind == IssueKind::UnreachableExit {
                    error
                } else {
                    error.warning()
                });
            }
        }
        report.0.sort_by_key(|diagnostic| diagnostic.cell.map(|cell| (cell.y, cell.x)));
        report
    }
}
