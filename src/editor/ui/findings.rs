//! The checker's verdict and findings, and the bot's result.

use bevy_egui::egui::{Align, Button, Color32, Label, Layout, RichText, ScrollArea, Sense, Ui};

use super::{EditorUi, ViewLayout, command::Command, theme};
use crate::{
    bot::TrialOutcome,
    diagnostic::{Diagnostic, Severity},
    editor::{Editor, bot_run::BotReport, operations::Selection, proof::Verdict, rect::CellRect},
};

pub fn get_severity_colour(severity: Severity) -> Color32 {
    if severity == Severity::Error { theme::ERROR } else { theme::WARNING }
}

fn describe_verdict(editor: &Editor) -> RichText {
    let (text, colour) = match editor.proof.result.as_ref().map(|result| result.verdict) {
        None => ("Checking…", theme::MUTED),
        _ if !editor.document.is_editable() => {
            ("The text cannot be parsed: click a finding to correct it", theme::ERROR)
        }
        Some(Verdict::Invalid) => ("The level does not load", theme::ERROR),
        Some(Verdict::Unproved) => ("The level cannot be finished", theme::ERROR),
        Some(Verdict::NoExit) => ("No exit yet", theme::WARNING),
        Some(Verdict::Proved) => ("Proved: the level can be finished", theme::SUCCESS),
    };
    RichText::new(format!("● {text}")).color(if editor.proof.is_current(&editor.document) {
        colour
    } else {
        theme::MUTED
    })
}

fn describe_bot_run(report: &BotReport) -> (String, Color32) {
    let trial = &report.trial;
    let (damage, seconds) =
        (report.damage_marks.iter().map(|mark| mark.1).sum::<u32>(), trial.seconds.round() as u32);
    let time = format!("{}:{:02}", seconds / 60, seconds % 60);
    let outcome = match trial.outcome {
        TrialOutcome::Exited => format!("The bot finished in {time}"),
        TrialOutcome::Died => format!("The bot died at {} after {time}", trial.end_cell),
        TrialOutcome::NoWay => format!("The bot found no route from {}", trial.end_cell),
        TrialOutcome::Stuck => format!("The bot was stuck at {} after {time}", trial.end_cell),
    };
    let cause = trial.cause.as_ref().map_or_default(|cause| format!(" ({cause})"));
    let text = format!("{outcome}{cause}, and took {damage} damage");
    (text, if trial.outcome == TrialOutcome::Exited { theme::CAMERA } else { theme::WARNING })
}

impl EditorUi {
    pub(super) fn show_findings(&mut self, ui: &mut Ui, editor: &mut Editor) {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let label = if editor.bot_task.is_some() {
                    "The bot is playing…"
                } else {
                    Command::RunBot.get_label()
                };
                let response =
                    ui.add_enabled(Command::RunBot.is_enabled(editor), Button::new(label));
                if Command::RunBot
                    .add_tooltip(response, "Shows its route, its time and where it was hurt")
                    .clicked()
                {
                    self.run_command(Command::RunBot, editor);
                }
                if editor.bot_report.is_some() && ui.button("Hide route").clicked() {
                    editor.bot_report = None;
                }
                let verdict = Label::new(describe_verdict(editor)).truncate();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(verdict));
            });
        });
        let mut clicked = None;
        let level_findings = editor.proof.result.iter().flat_map(|result| &result.report.0);
        let findings: Vec<&Diagnostic> = level_findings.chain(&editor.workspace.report.0).collect();
        if let Some(report) = &editor.bot_report {
            let (text, colour) = describe_bot_run(report);
            let colour =
                if report.snapshot.is_current(&editor.document) { colour } else { theme::MUTED };
            ui.add(Label::new(RichText::new(text).color(colour)).truncate());
        }
        let row_height = ui.spacing().interact_size.y;
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show_rows(
            ui,
            row_height,
            findings.len(),
            |ui, rows| {
                for &finding in &findings[rows] {
                    if add_finding_row(ui, finding, editor) {
                        clicked = Some(finding.clone());
                    }
                }
            },
        );
        clicked.inspect(|finding| self.go_to_finding(finding, editor));
    }

    fn go_to_finding(&mut self, finding: &Diagnostic, editor: &mut Editor) {
        if let Some(cell) = finding.cell {
            editor.selection = Some(Selection::Cells(CellRect::from_cell(cell)));
            editor.go_to_cell(cell);
            self.layout =
                if self.layout == ViewLayout::Text { ViewLayout::Both } else { self.layout };
        } else if let Some(place) = finding.place.as_ref().filter(|_| is_in_level(finding, editor))
        {
            (self.layout, self.requested_line) = (ViewLayout::Text, Some(place.line));
        }
    }
}

fn is_in_level(finding: &Diagnostic, editor: &Editor) -> bool {
    !editor.workspace.report.0.contains(finding)
}

/// Returns whether the row was clicked.
fn add_finding_row(ui: &mut Ui, finding: &Diagnostic, editor: &Editor) -> bool {
    let location = match (finding.cell, &finding.place) {
        _ if !is_in_level(finding, editor) => {
            finding.path.rsplit(['/', '\\']).next().unwrap_or_default().into()
        }
        (Some(cell), _) => cell.to_string(),
        (None, Some(place)) => format!("line {}", place.line),
        (None, None) => "level".into(),
    };
    let hint = finding.hint.as_ref().map_or_default(|hint| format!(": {hint}"));
    let row = ui.horizontal(|ui| {
        ui.colored_label(get_severity_colour(finding.severity), location);
        ui.add(Label::new(format!("{}{hint}", finding.message)).truncate());
    });
    let response = ui.interact(row.response.rect, row.response.id.with("click"), Sense::click());
    if response.hovered() {
        ui.painter().rect_filled(response.rect, 2.0, Color32::from_white_alpha(6));
    }
    response.on_hover_text(format!("{}{hint}", finding.message)).clicked()
}
