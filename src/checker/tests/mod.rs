//! Tests of the checker's diagnostics and routes on small levels.

mod geometry;
mod movement;
mod scripts;
mod solvability;
mod tally;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Game,
    checker::{CheckResult, RouteSegment, SegmentGoal, check_level},
    content::{Content, Difficulty, Level, Part},
    diagnostic::Report,
    grid::{Angle, Cell},
    navigation::get_push_aim,
    sim::{Command, Outcome, SimApp},
    testing::{Scene, built_in_content},
};

/// Parses a level made of `rows` enclosed in a wall, with `extra_toml` appended.
fn parse_rows(rows: &[&str], extra_toml: &str, content: &Content) -> Level {
    let wall = "1".repeat(rows[0].len() + 2);
    let rows: String = rows.iter().map(|row| format!("1{row}1\n")).collect();
    let text = format!("map = '''\n{wall}\n{rows}{wall}\n'''\n{extra_toml}");
    let level = Report::require(|report| Level::parse(&text, content, report));
    level.unwrap_or_else(|errors| panic!("{errors}"))
}

fn check_rows(rows: &[&str], extra_toml: &str, content: &Content) -> CheckResult {
    check_level(&parse_rows(rows, extra_toml, content), content)
}

/// Walks the player of `scene` along `route`, and pushes its walls.
fn follow_route(scene: &mut Scene, route: &[RouteSegment]) {
    const FULL_STEP_LENGTH: f32 = 0.05;
    for segment in route {
        for &waypoint in &segment.waypoints {
            for _ in 0..120 {
                let pose = scene.pose();
                let offset = waypoint - pose.position;
                if offset.length() < 0.001 || *scene.resource::<Outcome>() != Outcome::Playing {
                    break;
                }
                let forward =
                    (offset.length() / FULL_STEP_LENGTH).min(1.0) * f32::from(Command::FULL);
                let turn = pose.angle.turn_to(Angle::of(offset));
                scene.tick(Command { forward: forward as i8, turn, ..default() });
            }
            // The route assumes that the player lands before moving on.
            while scene
                .get::<crate::sim::Elevation>("player")
                .is_some_and(|elevation| elevation.velocity.is_some())
            {
                scene.tick(Command::default());
            }
        }
        if let SegmentGoal::Push(wall, heading) = segment.goal {
            let angle = Angle::of(get_push_aim(wall, heading, segment.end) - segment.end);
            scene.face(angle.degrees()).interact().wait(2.2);
        }
    }
}

fn collect_messages(check_result: &CheckResult) -> Vec<String> {
    check_result.report.0.iter().map(|diagnostic| diagnostic.message.clone()).collect()
}

#[track_caller]
fn assert_diagnostics(rows: &[&str], extra_toml: &str, expected: &[&str]) {
    assert_eq!(collect_messages(&check_rows(rows, extra_toml, &built_in_content())), expected);
}

fn collect_goals(check_result: &CheckResult) -> Vec<SegmentGoal> {
    let route = &check_result.summaries[Difficulty::Normal as usize].route;
    route.iter().map(|segment| segment.goal.clone()).collect()
}

const UNREACHABLE_EXIT_MESSAGE: &str = "the exit cannot be reached";

#[test]
fn checker_accepts_level_without_exit() {
    assert_diagnostics(&[">.b.n"], "", &[]);
}

#[test]
fn route_collects_only_required_keys_in_order() {
    let check_result = check_rows(&["gS.>sGX"], "", &built_in_content());
    assert_eq!(
        collect_goals(&check_result),
        [SegmentGoal::Key("silver".into()), SegmentGoal::Key("gold".into()), SegmentGoal::Exit]
    );
    let check_result = check_rows(&["s.g>.GX"], "", &built_in_content());
    assert_eq!(collect_goals(&check_result), [SegmentGoal::Key("gold".into()), SegmentGoal::Exit]);
}

#[test]
fn checker_reports_circular_key_dependency() {
    let key_warnings = ["this `silver_key` cannot be reached", "this `gold_key` cannot be reached"];
    assert_diagnostics(
        &["sG>SgX"],
        "",
        &[key_warnings[0], key_warnings[1], UNREACHABLE_EXIT_MESSAGE],
    );
}

#[test]
fn carried_key_requires_weapon() {
    let carrier = "legend.k = { actor = 'wanderer', with.drops.actors = ['gold_key'] }";
    assert_diagnostics(&[">kGX"], carrier, &[]);
    assert_diagnostics(&[">kGX"], &format!("weapons = []\n{carrier}"), &[UNREACHABLE_EXIT_MESSAGE]);
}

#[test]
fn hard_only_key_makes_exit_unreachable_on_lower_difficulties() {
    let key = "legend.k = { actor = 'gold_key', from = 'hard' }";
    assert_diagnostics(&[">kGX"], key, &["the exit cannot be reached on easy and normal"]);
}

#[test]
fn only_unbreakable_obstacles_block_path() {
    assert_diagnostics(&[">bX"], "", &[]);
    assert_diagnostics(&[">oX"], "legend.o.actor = 'pillar'", &[UNREACHABLE_EXIT_MESSAGE]);
    assert_diagnostics(&[">=X"], "legend.'='.grate = 'grate'", &[UNREACHABLE_EXIT_MESSAGE]);
}

#[test]
fn pushed_wall_blocks_its_rest_cell() {
    assert_diagnostics(&[">P...X"], "", &[UNREACHABLE_EXIT_MESSAGE]);
    assert_diagnostics(&[">P..", "11X1"], "", &[]);
}

#[test]
fn checker_reports_push_that_blocks_exit_as_trap() {
    let rows = [">.1111", ".P..11", "111.X1"];
    assert_diagnostics(&rows, "", &[UNREACHABLE_EXIT_MESSAGE]);
    let rows = [">P...X", ".11.11", "....11"];
    assert_diagnostics(&rows, "", &["pushing this wall east can trap the player"]);
}

#[test]
fn checker_reports_unreachable_enemies_items_and_secrets() {
    let legend = "legend = { e.actor = 'guard', c.actor = 'coins' }";
    assert_diagnostics(&[">X1e"], legend, &["this `guard` cannot be reached or shot"]);
    assert_diagnostics(&[">Xc"], legend, &["this `coins` cannot be reached"]);
    assert_diagnostics(&["X>1P."], legend, &["this secret cannot be reached"]);
    assert_diagnostics(&["X>P1."], legend, &["this secret cannot be pushed"]);
    assert_diagnostics(&["X>P.c"], legend, &["a pushed wall covers this `coins`"]);
}

#[test]
fn checker_accepts_enemy_shootable_through_grate() {
    assert_diagnostics(&["X>=e"], "legend = { e.actor = 'guard', '='.grate = 'grate' }", &[]);
}

#[test]
fn checker_reports_door_without_wall_or_key() {
    assert_diagnostics(&[">D.", "..X"], "", &["this door has no wall beside it"]);
    assert_diagnostics(
        &["X>S."],
        "",
        &["this door needs the `silver` key, and the level has none"],
    );
}

#[test]
fn checker_reports_blocked_patrol_path() {
    let rows = [">....", "111D1", "e...."];
    let patrol =
        |points| format!("legend.e = {{ actor = 'guard', with.patrol.points = {points} }}");
    assert_diagnostics(&rows, &patrol("[[4, 3], [4, 1], [4, 3], [1, 3]]"), &[]);
    let blocked = "this `guard` cannot patrol: the path from cell (1, 3) to cell (1, 1) is blocked";
    assert_diagnostics(&rows, &patrol("[[1, 1]]"), &[blocked]);
    let in_wall = "this `guard` cannot patrol: cell (1, 2) is not an empty floor cell";
    assert_diagnostics(&rows, &patrol("[[1, 2]]"), &[in_wall]);
}

#[test]
fn insufficient_ammo_warning_names_difficulty() {
    let extra_toml = "player.arsenal.ammo.bullets = 10\n\
        legend.e = { actor = 'wanderer', from = 'hard', with = { bounty = {}, health.points = 5000 } }";
    assert_diagnostics(&[">.e.X"], extra_toml, &["insufficient ammunition on hard"]);
    assert_diagnostics(&[">.e.X"], &format!("weapons = ['knife']\n{extra_toml}"), &[]);
}

#[test]
fn report_truncates_issues_of_same_kind_after_ten() {
    let row = format!(">X1{}", "g".repeat(30));
    let messages = collect_messages(&check_rows(&[&row], "", &built_in_content()));
    assert_eq!(
        (messages.len(), &*messages[9]),
        (10, "this `gold_key` cannot be reached (and 20 similar issues)")
    );
}

#[test]
fn search_fails_without_route_when_budget_is_exhausted() {
    // Each wall can be pushed in two directions into other walls' tracks, and the last wall blocks
    // the exit.
    let field = [".........11111", ".P.P.P.P.11111", ".........11111", ".P.P.P.P.11111"];
    let rows = [&field[..], &field, &[">........P...X"]].concat();
    let check_result = check_rows(&rows, "", &built_in_content());
    assert_eq!(check_result.report.errors().count(), 1);
    assert!(
        collect_messages(&check_result)
            .iter()
            .any(|message| message.starts_with("no route to the exit was found"))
    );
    assert_eq!(collect_goals(&check_result), []);
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Chute {
    to: Cell,
}

impl Part for Chute {
    const NAME: &'static str = "chute";

    fn leads_to(&self) -> Option<Cell> {
        Some(self.to)
    }
}

#[test]
fn checker_follows_plugin_teleporter() {
    let game = Game::new().with_plugin(|app: &mut App| _ = app.register_part::<Chute>());
    let content = game.content(&[], &mut Report::default());
    let chute = |row, to| {
        check_rows(
            &[row],
            &format!("legend.c = {{ actor = 'sign', with.chute.to = {to} }}"),
            &content,
        )
    };
    assert_eq!(
        collect_goals(&chute(">c1.X", "[4, 1]")),
        [SegmentGoal::Teleport(Cell::new(4, 1)), SegmentGoal::Exit]
    );
    assert_eq!(
        collect_messages(&chute("X>c1.", "[5, 1]")),
        ["this teleporter can trap the player"]
    );
    let into_wall = "this `sign` leads to cell (3, 1), which is not floor";
    assert_eq!(collect_messages(&chute(">c1.X", "[3, 1]")), [into_wall, UNREACHABLE_EXIT_MESSAGE]);
    let far = "this `sign` leads to cell (2147483647, -9), which is not floor";
    assert_eq!(collect_messages(&chute("X>cP.", "[2147483647, -9]"))[0], far);
}

#[test]
fn checker_warns_when_trap_or_patrol_analysis_is_incomplete() {
    let has_message = |rows: &[&str], extra_toml: &str, substring: &str| {
        collect_messages(&check_rows(rows, extra_toml, &built_in_content()))
            .iter()
            .any(|message| message.contains(substring))
    };
    let (floor, walls) = (".".repeat(60), ".P".repeat(30));
    let exit_row = format!(">X{}", &floor[2..]);
    let field = |rows: usize| {
        [
            &[exit_row.as_str()][..],
            &[floor.as_str(), walls.as_str()].repeat(rows),
            &[floor.as_str()],
        ]
        .concat()
    };
    assert!(has_message(&field(20), "", "too many pushes"));
    assert!(!has_message(&[">X..", "..P.", "...."], "", "too many pushes"));

    let hall = format!(">{}", ".".repeat(999));
    let patrols = |count: usize| {
        let guard =
            "{ actor = 'guard', at = [5.5, 1.5], with.patrol.points = [[5, 1], [999, 1]] },";
        format!(
            "actors = [{}]",
            (0..count)
                .map(|index| guard.replace("5.5", &format!("{}.5", index + 5)))
                .collect::<String>()
        )
    };
    assert!(has_message(&[&hall], &patrols(200), "unchecked"));
    assert!(!has_message(&[&hall], &patrols(20), "unchecked"));
}
