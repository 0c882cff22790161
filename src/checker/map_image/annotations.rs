//! Draws the route and the diagnostics on the map, and lists them in a sidebar.

use glam::{IVec2, Vec2};

use super::{
    heights::{HEIGHT_COLOURS, LEDGE_COLOUR, STEP_COLOUR, find_height_range, format_height},
    links::LINK_COLOUR,
    map_canvas::{
        BACKGROUND_COLOUR, ENEMY_COLOUR, EXIT_COLOUR, MUTED_COLOUR, MapCanvas, PATROL_COLOUR,
        SECRET_COLOUR, START_COLOUR,
    },
    terrain::{draw_hatching, draw_rest_cell_marker},
};
use crate::{
    art::canvas::Type,
    checker::{Activation, RouteSegment, SegmentGoal, analysis::LevelSummary},
    colour::Rgb,
    content::{Consequence, Difficulty, Level, Structure, get_lock_colour},
    diagnostic::{Report, Severity, sanitise_text},
    grid::Cell,
    sim::{Pickup, roles},
};

/// Width of the sidebar, in pixels.
pub(super) const SIDEBAR_WIDTH: i32 = 480;
const PADDING: i32 = 24;
/// Horizontal offset in pixels of list text, which leaves space for the badge.
const INDENT: i32 = 40;
/// Maximum number of route segments, and of diagnostics, listed with a badge.
const MAX_LIST_LENGTH: usize = 26;
/// Maximum number of lines in one sidebar entry, which bounds the image height.
const MAX_TEXT_LINES: usize = 20;
const TITLE_STYLE: Type = Type::new(Rgb::hex(0xfde478)).fading_to(Rgb::hex(0xd09420)).scaled(3);
const HEADING_STYLE: Type = Type::new(Rgb::hex(0xf0c238)).scaled(2).bold();
const BODY_STYLE: Type = Type::new(Rgb::hex(0xe8e4f0)).scaled(2);
const SECONDARY_STYLE: Type = Type::new(MUTED_COLOUR).scaled(2);
const WARNING_COLOUR: Rgb = Rgb::hex(0xffb030);
/// Consecutive segments use different colours, so that overlapping paths are distinguishable.
const SEGMENT_COLOURS: [Rgb; 3] = [START_COLOUR, Rgb::hex(0xfff0a0), Rgb::hex(0x58b8ff)];

type DrawSymbolFn = fn(&mut MapCanvas, IVec2);

/// The description and drawing function of each map symbol.
const MAP_LEGEND: [(&str, DrawSymbolFn); 10] = [
    ("Start", |canvas, position| canvas.draw_arrowhead(position, Vec2::X * 12.0, START_COLOUR)),
    ("Exit or link", |canvas, position| canvas.draw_disc(position, 9, EXIT_COLOUR)),
    ("Enemy", |canvas, position| canvas.draw_disc(position, 9, ENEMY_COLOUR)),
    ("Patrol", |canvas, position| {
        (-1..=1).for_each(|dot| canvas.draw_disc(position + IVec2::X * dot * 8, 1, PATROL_COLOUR))
    }),
    ("Door", |canvas, position| {
        canvas.draw_line(position - IVec2::X * 8, position + IVec2::X * 8, 6, get_lock_colour(None))
    }),
    ("Locked door", |canvas, position| {
        canvas.draw_line(
            position - IVec2::X * 8,
            position + IVec2::X * 8,
            6,
            get_lock_colour(Some("gold")),
        );
    }),
    ("Push-wall", |canvas, position| {
        canvas.draw_outline(position - 10, IVec2::splat(20), 3, SECRET_COLOUR)
    }),
    ("Its resting place", |canvas, position| draw_rest_cell_marker(canvas, position - 10, 20)),
    ("Grate", |canvas, position| {
        (-1..=1).for_each(|bar| {
            canvas.fill(position + IVec2::new(bar * 8 - 2, -3), IVec2::new(4, 6), MUTED_COLOUR)
        })
    }),
    ("Out of reach", |canvas, position| draw_hatching(canvas, position - 10, 20)),
];

/// The symbols that are added to [`MAP_LEGEND`] if the floor heights differ.
const HEIGHT_LEGEND: [(&str, DrawSymbolFn); 4] = [
    ("Low floor", |canvas, position| {
        canvas.fill(position - 10, IVec2::splat(20), HEIGHT_COLOURS[0])
    }),
    ("High floor", |canvas, position| {
        canvas.fill(position - 10, IVec2::splat(20), HEIGHT_COLOURS[1])
    }),
    ("Step", |canvas, position| {
        canvas.draw_line(position - IVec2::X * 9, position + IVec2::X * 9, 1, STEP_COLOUR)
    }),
    ("One-way drop", |canvas, position| {
        canvas.draw_line(position - IVec2::X * 8, position + IVec2::X * 8, 4, LEDGE_COLOUR)
    }),
];

/// The sidebar's text lines and badges, laid out top to bottom.
pub(super) struct Sidebar {
    lines: Vec<(IVec2, String, Type)>,
    badges: Vec<Badge>,
    legend: Vec<(&'static str, DrawSymbolFn)>,
    bottom: i32,
}

/// A label drawn both in the sidebar and on the map.
struct Badge {
    label: String,
    colour: Rgb,
    top: i32,
    cell: Option<Cell>,
    is_diagnostic: bool,
}

impl Sidebar {
    pub fn new(
        level: &Level,
        summary: &LevelSummary,
        report: &Report,
        difficulty: Difficulty,
    ) -> Self {
        let mut sidebar = Self {
            lines: Vec::new(),
            badges: Vec::new(),
            legend: MAP_LEGEND.into(),
            bottom: PADDING + 8,
        };
        sidebar.add_text(&sanitise_text(&level.draft.name), TITLE_STYLE, 0);
        sidebar.add_text(&format_level_summary(level, difficulty), SECONDARY_STYLE, 0);
        if let Some((min, max)) = find_height_range(&level.terrain) {
            let range = format!("Floor heights {} to {}", format_height(min), format_height(max));
            sidebar.add_text(&range, SECONDARY_STYLE, 0);
            sidebar.legend.extend(HEIGHT_LEGEND);
        }

        if !level.script.is_empty() {
            sidebar.legend.push(("Trigger link", |canvas, position| {
                (-1..=1)
                    .for_each(|dot| canvas.draw_disc(position + IVec2::X * dot * 7, 1, LINK_COLOUR))
            }));
        }

        let step_count: usize = summary.route.iter().map(count_cell_changes).sum();
        sidebar.add_heading(&match &summary.route[..] {
            [] => "No route".into(),
            [.., last] if last.waypoints.is_empty() => format!("Route: over {step_count} cells"),
            _ => format!("Route: {step_count} cells"),
        });
        for (index, segment) in summary.route.iter().enumerate().take(MAX_LIST_LENGTH) {
            sidebar.add_badge(
                (index + 1).to_string(),
                SEGMENT_COLOURS[index % SEGMENT_COLOURS.len()],
                Some(Cell::at(segment.end)),
                false,
            );
            sidebar.add_text(
                &format!("{} at {}", describe_goal(level, &segment.goal), Cell::at(segment.end)),
                BODY_STYLE,
                INDENT,
            );
        }
        sidebar.add_overflow_line(summary.route.len());

        sidebar.add_heading(if report.0.is_empty() { "No findings" } else { "Findings" });
        let warnings =
            report.0.iter().filter(|diagnostic| diagnostic.severity == Severity::Warning);
        for (letter, diagnostic) in
            ('A'..).zip(report.errors().chain(warnings)).take(MAX_LIST_LENGTH)
        {
            let colour =
                if diagnostic.severity == Severity::Error { ENEMY_COLOUR } else { WARNING_COLOUR };
            sidebar.add_badge(letter.into(), colour, diagnostic.cell, true);
            sidebar.add_text(&diagnostic.message, BODY_STYLE, INDENT);
            if let Some(location) = &diagnostic.place {
                sidebar.add_text(&location.to_string(), SECONDARY_STYLE, INDENT);
            }
        }
        sidebar.add_overflow_line(report.0.len());
        sidebar.add_heading("Key");
        sidebar
    }

    pub fn get_height(&self) -> i32 {
        self.bottom + self.legend.len().div_ceil(2) as i32 * 30 + PADDING
    }

    /// Draws the sidebar with its left edge at x = `left`, and draws its badges on the map.
    pub fn draw_sidebar(&self, canvas: &mut MapCanvas, left: i32) {
        let (origin, height) = (IVec2::X * (left + PADDING), canvas.size().y);
        canvas.fill(IVec2::X * left, IVec2::new(SIDEBAR_WIDTH, height), Rgb::hex(0x1e1b2a));
        self.lines
            .iter()
            .for_each(|(position, text, style)| canvas.text(origin + *position, text, *style));
        for badge in &self.badges {
            canvas.draw_badge(origin + IVec2::new(14, badge.top + 7), &badge.label, badge.colour);
            let Some(cell) = badge.cell else { continue };
            let (corner, side) =
                (canvas.map_to_pixel(cell.corner()), IVec2::splat(canvas.cell_size));
            // Diagnostic badges use the cell's top-right corner and route badges its top-left, so
            // neither hides the cell's actor.
            let position =
                corner + IVec2::new(if badge.is_diagnostic { side.x + 6 } else { -6 }, -6);
            if badge.is_diagnostic {
                canvas.draw_outline(corner - 2, side + 4, 3, badge.colour);
            }
            canvas.draw_badge(position, &badge.label, badge.colour);
        }
        for (index, (description, draw_symbol)) in (0..).zip(&self.legend) {
            let position = origin
                + IVec2::new(index % 2 * SIDEBAR_WIDTH * 2 / 5, self.bottom + 8 + index / 2 * 30);
            draw_symbol(canvas, position + IVec2::new(14, 7));
            canvas.text(position + IVec2::X * INDENT, description, SECONDARY_STYLE);
        }
    }

    fn add_text(&mut self, text: &str, style: Type, indent: i32) {
        for line in style.wrap(text, SIDEBAR_WIDTH - 2 * PADDING - indent).take(MAX_TEXT_LINES) {
            self.lines.push((IVec2::new(indent, self.bottom), line.into(), style));
            self.bottom += style.line_height();
        }
    }

    fn add_heading(&mut self, text: &str) {
        self.bottom += PADDING;
        self.add_text(text, HEADING_STYLE, 0);
    }

    fn add_badge(&mut self, label: String, colour: Rgb, cell: Option<Cell>, is_diagnostic: bool) {
        self.bottom += 10;
        self.badges.push(Badge { label, colour, top: self.bottom, cell, is_diagnostic });
    }

    fn add_overflow_line(&mut self, total_count: usize) {
        if total_count > MAX_LIST_LENGTH {
            self.add_text(
                &format!("and {} more", total_count - MAX_LIST_LENGTH),
                SECONDARY_STYLE,
                INDENT,
            );
        }
    }
}

pub(super) fn draw_route(canvas: &mut MapCanvas, route: &[RouteSegment]) {
    let (cell_size, width) = (canvas.cell_size, (canvas.cell_size / 10).max(2));
    for (index, segment) in route.iter().enumerate() {
        let (colour, lane_offset) = (
            SEGMENT_COLOURS[index % SEGMENT_COLOURS.len()],
            [0, 1, -1][index % 3] * (cell_size / 5),
        );
        let points: Vec<IVec2> = segment
            .waypoints
            .iter()
            .map(|&waypoint| canvas.map_to_pixel(waypoint) + lane_offset)
            .collect();
        for (width, colour) in
            [(width + 2 * i32::from(cell_size > 4), BACKGROUND_COLOUR), (width, colour)]
        {
            points.windows(2).for_each(|step| canvas.draw_line(step[0], step[1], width, colour));
        }
        for step in points.windows(2).skip(1).step_by((140 / cell_size).max(3) as usize) {
            let direction =
                (step[1] - step[0]).as_vec2().normalize_or(Vec2::X) * (width as f32 * 2.0 + 2.0);
            canvas.draw_arrowhead((step[0] + step[1]) / 2, direction, colour);
        }
    }
}

fn count_cell_changes(segment: &RouteSegment) -> usize {
    let steps = segment.waypoints.array_windows();
    steps.filter(|&&[from, to]| Cell::at(from) != Cell::at(to)).count()
}

fn format_level_summary(level: &Level, difficulty: Difficulty) -> String {
    let actors = || {
        level
            .spawns
            .iter()
            .filter(|spawn| spawn.is_present_on(difficulty))
            .map(|spawn| &*spawn.actor)
    };
    let enemies = actors().filter(|actor| roles::is_enemy(*actor)).count();
    let treasure = actors()
        .filter_map(|candidate| candidate.get::<Pickup>())
        .filter(|pickup| pickup.treasure)
        .count();
    let secrets = level
        .structures()
        .filter(|entry| matches!(entry.1, Structure::PushWall(_)))
        .count()
        + level.script.iter_consequences().filter(|it| **it == Consequence::CountSecret).count();
    let (width, height, difficulty_name) = (level.width(), level.height(), difficulty.name());
    format!(
        "{width}×{height} cells, on {difficulty_name}\nEnemies {enemies}, secrets {secrets}, treasure {treasure}"
    )
}

fn describe_goal(level: &Level, goal: &SegmentGoal) -> String {
    match goal {
        SegmentGoal::Unlock(_) => "Unlock the door".into(),
        SegmentGoal::Trigger(_, Activation::Use(_)) => "Use the switch".into(),
        SegmentGoal::Trigger(_, Activation::Shoot(_)) => "Shoot the switch, standing".into(),
        SegmentGoal::Trigger(_, Activation::Arrive) => "Fire the trigger".into(),
        SegmentGoal::Ride(_) => "Arrive in time".into(),
        &SegmentGoal::Consume(spawn) => {
            let actor = &level.spawns[spawn].actor;
            let verb = if actor.get::<Pickup>().is_some() { "Take" } else { "Kill" };
            format!("{verb} the {}, standing", sanitise_text(&actor.name))
        }
        SegmentGoal::Key(name) => format!("Take the {} key", sanitise_text(name)),
        SegmentGoal::Weapon => "Take a weapon".into(),
        SegmentGoal::Push(_, heading) => format!("Push {}", heading.name()),
        SegmentGoal::Teleport(to) => format!("Cross to {to}"),
        SegmentGoal::Visit => "Arrive".into(),
        SegmentGoal::Exit => "Leave".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::built_in_content;

    #[test]
    fn format_level_summary_counts_push_walls_and_secret_areas() {
        let text = "map = '''\n11111111\n1>.P..z1\n11111111\n'''\nlegend.z = { secret = true }";
        let level = Report::require(|report| Level::parse(text, &built_in_content(), report));
        let summary = format_level_summary(&level.unwrap(), Difficulty::Normal);
        assert!(summary.contains("secrets 2,"), "{summary}");
    }
}
