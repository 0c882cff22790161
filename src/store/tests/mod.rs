//! Tests of saves, replays, rewind and level progression.

mod chunk_file;
mod contents;
mod crashes;
mod fuzz;
mod images;
mod limits;
mod playback;
mod progression;
mod released;
mod replays;
mod retention;
mod rewind;
mod saves;
mod settings_fuzz;
mod triggers;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process,
    sync::Arc,
    thread,
    time::Duration,
};

use bevy::{prelude::*, time::TimePlugin};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{
    Game,
    content::{Content, Difficulty},
    diagnostic::Report,
    session::{self, Library, Pilot, Request, Route, Run, SessionPlugin, SimClock},
    sim::{self, Command, Damage, Outcome, Phase, Player, SimApp, SimPlugin, Stage, Tick},
    store::{Recorder, Slot, UserDirectories},
    support::{TestDirectory, TestGame},
    testing::built_in_content,
};

/// A level with every kind of stateful entity, and enough player health to survive the tests.
const ARENA_LEVEL: &str = r#"name = "Arena"
weapons = ["knife", "pistol", "chaingun", "shotgun", "launcher"]
map = '''
1111111111111111
1...1..n..1.w..1
1...P>.g..D..a.1
1...1.k.b.1..h.1
11111.l.r.U..m.1
1X..G..n..1.k..1
1111111111111111
'''
[legend]
a = { actor = "guard", with = { patrol = { points = [[11, 1], [14, 5]] } } }
h = { actor = "hound" }
m = { actor = "marksman" }
w = { actor = "warlock" }
k = { actor = "powder_keg" }
r = { actor = "rockets" }
[player]
health = { points = 5000 }
"#;

/// A level in which walking forwards for two seconds collects a treasure and reaches the exit.
const CORRIDOR_LEVEL: &str =
    "map = '''\n111111\n1>.cX1\n111111\n'''\nlegend.c = { actor = 'coins' }";

/// Methods for an app with only the simulation and the session, whose clock advances on request.
impl TestGame {
    fn start_session() -> Self {
        Self::start_session_in(TestDirectory::new(), built_in_content(), |_| {})
    }

    fn start_session_with_level(level: &str) -> Self {
        let mut test_session = Self::start_session();
        test_session.start_level(level);
        test_session
    }

    /// Starts the game in `home_directory`, which may contain files from an earlier session.
    fn start_session_in(
        home_directory: TestDirectory,
        content: Arc<Content>,
        plugin: fn(&mut App),
    ) -> Self {
        let app = build_session_app(home_directory.get_root(), content, plugin);
        let mut test_session = Self::from_app(app, home_directory);
        test_session.run_frame(Duration::ZERO);
        test_session
    }

    /// Exits the app, and starts an unmodified game in the same home directory.
    fn restart_app(self) -> Self {
        Self::start_session_in(self.quit_app(), built_in_content(), |_| {})
    }

    /// Writes `level` to `level.toml`, and starts it.
    fn start_level(&mut self, level: &str) -> &mut Self {
        let path = self.home.resolve_path("level.toml");
        fs::write(&path, level).unwrap();
        self.start_route(Route::Level(path))
    }

    fn start_route(&mut self, route: Route) -> &mut Self {
        self.send_request(Request::Play(Run { route, difficulty: Difficulty::Hard, seed: 7 }))
    }

    /// Starts recording a replay, and returns the file's path.
    fn start_recording(&mut self) -> PathBuf {
        let path = self.home.resolve_path("play.replay");
        self.app.insert_resource(Recorder::create(&path).unwrap());
        path
    }

    /// Sends `request`, runs one frame, and waits for pending file writes.
    fn send_request(&mut self, request: Request) -> &mut Self {
        self.app.world_mut().send_event(request);
        self.run_frame(Duration::ZERO)
    }

    fn run_frame(&mut self, duration: Duration) -> &mut Self {
        self.app.world_mut().resource_mut::<SimClock>().tick_fraction = 0.0;
        self.set_frame_time(duration).run_frames(1);
        session::flush_io_jobs(self.app.world_mut());
        self.collect_events()
    }

    /// Runs one tick per element of `commands`, up to 12 ticks per frame.
    fn run_commands(&mut self, commands: &[Command]) -> &mut Self {
        for frame in commands.chunks(12) {
            let mut remaining = Vec::from(frame).into_iter();
            self.app.insert_resource(Pilot(Box::new(move |_| remaining.next())));
            self.run_frame(Duration::from_millis(250));
        }
        self
    }

    fn walk_to_exit(&mut self) -> &mut Self {
        self.run_commands(&[Command { forward: Command::FULL, ..default() }; 120]);
        assert_eq!(*self.get_resource::<Outcome>(), Outcome::Exited);
        self
    }

    fn get_slot_path(&self, slot: Slot) -> PathBuf {
        slot.path(self.get_resource::<UserDirectories>())
    }
}

fn build_session_app(home_directory: &Path, content: Arc<Content>, plugin: fn(&mut App)) -> App {
    let mut app = App::new();
    app.insert_resource(Library(content))
        .insert_resource(UserDirectories::from_root(home_directory));
    app.add_plugins((TimePlugin, SimPlugin, SessionPlugin, plugin));
    app
}

fn load_content(game: &Game, packs: &[PathBuf]) -> Arc<Content> {
    Report::require(|report| Some(game.content(packs, report))).unwrap()
}

/// Adds a rule that kills the player at tick `TICK` if the fire input is held.
fn kill_player_at_tick<const TICK: u32>(app: &mut App) {
    let deal_lethal_damage = |(now, controls): (Res<Tick>, sim::Controls),
                              player: Query<Entity, With<Player>>,
                              mut damage: EventWriter<Damage>| {
        let lethal_damage =
            Damage { target: player.single(), amount: 99_999, from: Vec2::ZERO, at: None };
        damage.send_batch((now.0 == TICK && controls.fire).then_some(lethal_damage));
    };
    app.add_rules(Phase::Shoot, deal_lethal_damage);
}

fn build_fire_commands(tick_count: usize) -> Vec<Command> {
    vec![Command { fire: true, ..default() }; tick_count]
}

/// Generates `tick_count` random commands from `seed`, each held for 15 ticks.
fn generate_random_commands(seed: u64, tick_count: usize) -> Vec<Command> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let commands = std::iter::repeat_with(|| Command {
        forward: rng.random_range(-60..=127),
        strafe: rng.random_range(-127..=127),
        turn: rng.random_range(-900..=900),
        fire: rng.random_bool(0.4),
        interact: rng.random_bool(0.3),
        reload: rng.random_bool(0.05),
        slot: if rng.random_bool(0.1) { rng.random_range(1..=5) } else { 0 },
        aim_assist: rng.random(),
        ..default()
    });
    commands.flat_map(|command| [command; 15]).take(tick_count).collect()
}

/// Returns the bytes of a save of the arena level, taken during combat.
fn build_arena_save() -> Vec<u8> {
    let mut test_session = TestGame::start_session_with_level(ARENA_LEVEL);
    test_session
        .app
        .insert_resource(session::ThumbnailProvider(|_| Some(image::RgbaImage::new(16, 10))));
    let about_turn = Command { turn: i16::MIN, ..default() };
    let push = [about_turn, Command { interact: true, ..default() }, about_turn];
    test_session
        .run_commands(&push)
        .run_commands(&generate_random_commands(1, 100))
        .send_request(Request::Save(Slot::Quick));
    fs::read(test_session.get_slot_path(Slot::Quick)).unwrap()
}

/// Returns the bytes of a replay of the arena level: `tick_count` ticks, a restart, and 60 more
/// ticks.
fn build_arena_replay(tick_count: usize) -> Vec<u8> {
    let mut test_session = TestGame::start_session_with_level(ARENA_LEVEL);
    let path = test_session.start_recording();
    test_session
        .run_commands(&generate_random_commands(2, tick_count))
        .send_request(Request::Restart)
        .run_commands(&generate_random_commands(3, 60));
    let _home = test_session.quit_app();
    fs::read(path).unwrap()
}

/// Runs `raykeep replay FILE --verify`, and returns its exit code and combined stdout and stderr.
fn run_replay_verify(path: &Path) -> (Option<i32>, String) {
    let output = TestDirectory::new().run_cli(&["replay", path.to_str().unwrap(), "--verify"]);
    (output.exit_code, output.stdout + &output.stderr)
}

const CHILD_HOME_VARIABLE: &str = "RAYKEEP_TEST_CHILD_HOME";

/// Returns a command that reruns the current test in a child process, after the shell commands
/// `shell_setup`. In the child, [`get_child_home_directory`] returns `home_directory`.
fn build_child_command(home_directory: &Path, shell_setup: &str) -> process::Command {
    let mut command = process::Command::new("sh");
    command
        .args(["-c", &format!("{shell_setup}\nexec \"$@\""), "sh"])
        .arg(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
    command.env(CHILD_HOME_VARIABLE, home_directory);
    command
}

fn get_child_home_directory() -> Option<PathBuf> {
    env::var_os(CHILD_HOME_VARIABLE).map(PathBuf::from)
}

#[track_caller]
fn expect_success(command: &mut process::Command) {
    let output = command.output().unwrap();
    let output_text =
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success() && output_text.contains("1 passed"),
        "{}: {output_text}",
        output.status
    );
    print!("{output_text}");
}

/// Returns the integer value of the environment variable `name`, or `default_value` if it is unset.
fn get_env_or_default(name: &str, default_value: u64) -> u64 {
    env::var(name).map_or(default_value, |text| {
        text.parse().expect("the environment variable must be an unsigned integer")
    })
}
