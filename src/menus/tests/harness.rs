//! `TestGame` methods for the menu tests, which use a two-level campaign.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use bevy::prelude::*;

use crate::{
    Game,
    content::{Content, Difficulty},
    diagnostic::Report,
    menus::{ContentBlock, MenuStack, Page, Row},
    session::{Request, Route, Run, SimClock},
    sim::{self, Command, Controls, Damage, Phase, Player, Setup, SimApp},
    store::Settings,
    support::{TestDirectory, TestGame},
    view::Film,
};

const FIRST_LEVEL: &str = "name = 'The First'\npar = 30\nmap = '''\n11111\n1>gX1\n11111\n'''";
const LAST_LEVEL: &str = "name = 'The Last'\nmap = '''\n1111\n1>X1\n1111\n'''";
const YARD_LEVEL: &str = "map = '''
1111111111
1........1
1.....n..1
1...b....1
1>.......1
1......n.1
1........1
1111111111
'''";
/// The frame time at 240 fps, rounded up so that every four frames run one tick.
const QUARTER_TICK: Duration = Duration::from_nanos(4_166_667);

/// The commands of all ticks since the last `take_commands`.
#[derive(Resource, Default)]
struct CommandLog(Vec<Command>);

/// When true, the player is killed on the next tick.
#[derive(Resource, Default)]
struct KillRequest(bool);

fn plugin(app: &mut App) {
    let log = |controls: Controls, mut log: ResMut<CommandLog>| log.0.push(*controls);
    let apply_kill_request = |mut kill_request: ResMut<KillRequest>,
                              player: Query<Entity, With<Player>>,
                              mut damage_events: EventWriter<Damage>| {
        if std::mem::take(&mut kill_request.0) {
            damage_events.send(Damage {
                target: player.single(),
                amount: 9999,
                from: Vec2::ZERO,
                at: None,
            });
        }
    };
    app.init_resource::<CommandLog>()
        .init_resource::<KillRequest>()
        .register_action("wave_flag", KeyCode::KeyQ);
    app.add_rules(Phase::Steer, (log, apply_kill_request));
}

static GAME: LazyLock<(Game, Arc<Content>)> = LazyLock::new(|| {
    let game = (Game::new().with_plugin(plugin))
        .with_file("assets/campaign.toml", "levels = ['first', 'last']\nending = 'All is quiet.'")
        .with_file("levels/first.toml", FIRST_LEVEL)
        .with_file("levels/last.toml", LAST_LEVEL)
        .with_file("levels/yard.toml", YARD_LEVEL);
    let content = Report::require(|report| Some(game.content(&[], report))).unwrap();
    (game, content)
});

impl TestGame {
    pub fn start_at_title() -> Self {
        Self::start_at_title_in(TestDirectory::new())
    }

    pub fn start_at_title_in(home: TestDirectory) -> Self {
        let mut harness = Self::new(&GAME.0, GAME.1.clone(), home);
        harness.app.world_mut().resource_mut::<Film>().resize(UVec2::new(32, 20));
        harness.connect_gamepad().set_fps(60).set_focus(true).run_frames(1);
        harness
    }

    pub fn start_in_level(level: &str) -> Self {
        let mut harness = Self::start_at_title();
        let run =
            Run { route: Route::Level(level.into()), difficulty: Difficulty::Normal, seed: 7 };
        harness.app.insert_resource(SimClock::default());
        harness.send_event(Request::Play(run)).run_frames(2).take_commands();
        harness
    }

    /// Replaces the current level with the level file `text`.
    pub fn load_level_text(&mut self, text: &str) -> &mut Self {
        sim::start_level(self.app.world_mut(), Setup::parse(GAME.1.clone(), text).unwrap());
        self.run_frames(2)
    }

    /// Exits the app and starts a new one with the same home directory.
    pub fn restart_game(self) -> Self {
        Self::start_at_title_in(self.quit_app())
    }

    pub fn set_fps(&mut self, fps: u32) -> &mut Self {
        self.set_frame_time(QUARTER_TICK * (240 / fps))
    }

    /// Advances time by `seconds` at 10 fps, then sets 60 fps.
    pub fn run_seconds(&mut self, seconds: f32) -> &mut Self {
        self.set_fps(10).run_frames((seconds * 10.0) as u32).set_fps(60)
    }

    pub fn kill_player(&mut self) -> &mut Self {
        self.app.insert_resource(KillRequest(true));
        self.run_frames(2)
    }

    /// Walks forward to the exit, and waits for the tally animation to finish.
    pub fn complete_level(&mut self) -> &mut Self {
        self.set_pressed("W", true).run_seconds(1.0).set_pressed("W", false).run_seconds(2.5)
    }

    pub fn get_settings_mut(&mut self) -> Mut<'_, Settings> {
        self.app.world_mut().resource_mut()
    }

    /// Returns and clears the logged commands.
    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.app.world_mut().resource_mut::<CommandLog>().0)
    }

    pub fn get_page(&self) -> &Page {
        self.get_resource::<MenuStack>().get_page().expect("expected an open menu")
    }

    /// Returns the current page's heading, or an empty string if no page is displayed.
    pub fn get_heading(&self) -> &str {
        self.get_resource::<MenuStack>().get_page().map_or("", |page| &page.heading)
    }

    pub fn get_selected_row(&self) -> &Row {
        self.get_resource::<MenuStack>().get_selected_row().expect("expected a selected row")
    }

    pub fn get_row(&self, label: &str) -> &Row {
        self.get_page().rows.iter().find(|row| row.label == label).expect(label)
    }

    /// Returns the page's blocks as text, one line per block.
    pub fn get_page_text(&self) -> String {
        let format_block = |block: &ContentBlock| match block {
            ContentBlock::Paragraph(text, _)
            | ContentBlock::FixedParagraph(text, ..)
            | ContentBlock::LargeText(text) => format!("{text}\n"),
            ContentBlock::Lines { lines, .. } => lines.join("\n") + "\n",
            ContentBlock::Separator => String::new(),
            ContentBlock::LabelledValue(label, value) => format!("{label}: {value}\n"),
            ContentBlock::Image(_, image) => {
                if image.is_some() { "(picture)\n" } else { "" }.into()
            }
            ContentBlock::TallyLine { label, value, is_record: true, .. } => {
                format!("{label}: {value}, a record\n")
            }
            ContentBlock::TallyLine { label, value, previous_best: best, .. } => {
                format!("{label}: {value} {best}\n")
            }
        };
        self.get_page().blocks.iter().map(format_block).collect()
    }
}
