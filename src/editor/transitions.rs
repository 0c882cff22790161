//! Switches between the game and the editor.

use std::sync::Arc;

use bevy::{ecs::system::RunSystemOnce, prelude::*};

use super::{
    Editor, Environment, LevelSource,
    preview::FlyCamera,
    state::{GameRequest, PlaytestStart},
};
use crate::{
    content::Content,
    diagnostic::Report,
    grid::EYE_HEIGHT,
    hud::Inspector,
    input::DeviceState,
    menus::ViewerFactory,
    session::{
        BasePacks, EditorActive, InterfaceSound, Library, Mode, Notice, OpenEditor, Playtest,
        Request, Route, Run, start_playtest,
    },
    sim::{self, Actions, Map, Player, Pose, Setup, Stage, ViewPitch},
    storage,
    store::{Input, Settings, UserDirectories},
};

/// Opens the editor during play, and plays from the editor.
const TOGGLE_KEY: Input = Input::Key(KeyCode::F2);

pub(super) fn has_transition(
    (editor, devices): (Option<Res<Editor>>, Res<DeviceState>),
    (mode, playtest): (Res<Mode>, Option<Res<Playtest>>),
    open_requests: Res<Events<OpenEditor>>,
) -> bool {
    devices.just_pressed.contains(&TOGGLE_KEY)
        || !open_requests.is_empty()
        || playtest.is_some() && *mode == Mode::Title
        || editor.is_some_and(|editor| !editor.game_requests.is_empty())
}

/// An exclusive system, because a playtest replaces the simulation state.
pub(super) fn handle_transitions(world: &mut World) {
    let is_toggled = world.resource::<DeviceState>().just_pressed.contains(&TOGGLE_KEY);
    let is_requested = world.resource_mut::<Events<OpenEditor>>().drain().count() > 0;
    if world.contains_resource::<EditorActive>() {
        let mut requests = std::mem::take(&mut world.resource_mut::<Editor>().game_requests);
        requests.extend(is_toggled.then_some(GameRequest::Play(PlaytestStart::Camera)));
        return requests.into_iter().for_each(|request| handle_game_request(world, request));
    }
    // A player who has bound the key to an action keeps that meaning.
    let is_key_unbound = world
        .resource::<Settings>()
        .find_bound_actions(TOGGLE_KEY, world.resource::<Actions>())
        .is_empty();
    // So does the inspector, which has a switch on it.
    let is_key_free = is_key_unbound && !world.resource::<Inspector>().is_open;
    let is_at_title = *world.resource::<Mode>() == Mode::Title;
    let has_playtest_ended = is_at_title && is_playtest_on_stage(world);
    if is_at_title {
        world.remove_resource::<Playtest>();
    }
    if (is_requested || has_playtest_ended || is_toggled && is_key_free)
        && let Err(report) = open_editor(world)
    {
        world.send_event_batch(report.errors().take(1).map(Notice::error));
    }
}

fn is_playtest_on_stage(world: &World) -> bool {
    let playtest = world.get_resource::<Playtest>().zip(world.get_resource::<Stage>());
    playtest.is_some_and(|(playtest, stage)| playtest.is_on_stage(stage))
}

/// Covers the game with `editor`.
pub(crate) fn show_editor(world: &mut World, mut editor: Editor) {
    editor.file.remember_path();
    world.insert_resource(editor.to_active_marker());
    world.insert_resource(editor);
    world.insert_resource(Mode::Paused);
}

/// Opens the level that is being played, at the player's viewpoint, or else the last edited one.
fn open_editor(world: &mut World) -> Result<(), Report> {
    let Some(directories) = world.get_resource::<UserDirectories>() else { return Ok(()) };
    let environment = Environment::new(
        world.resource::<Library>().0.clone(),
        world.resource::<BasePacks>(),
        directories,
    );
    let is_playing = world.contains_resource::<Run>() && *world.resource::<Mode>() != Mode::Title;
    let source = match world.get_resource::<Run>().zip(world.get_resource::<Stage>()) {
        Some((run, stage)) if is_playing && !is_playtest_on_stage(world) => {
            Some(get_played_source(&run.route, stage, &environment.library))
        }
        _ => None,
    };
    match (world.get_resource_mut::<Editor>(), source) {
        (Some(mut editor), source) => {
            editor.environment = environment;
            source.map_or(Ok(()), |source| editor.switch_level(&source))?;
        }
        (None, source) => {
            world.insert_resource(Editor::open(&source.unwrap_or(LevelSource::Last), environment)?)
        }
    }
    let camera = is_playing.then(|| world.run_system_once(get_player_camera)).flatten();
    let mut editor = world.remove_resource::<Editor>().expect("the editor should have been opened");
    editor.fly_camera = camera.unwrap_or(editor.fly_camera);
    show_editor(world, editor);
    Ok(())
}

fn get_played_source(route: &Route, stage: &Stage, library: &Content) -> LevelSource {
    let Route::Level(name) = route else {
        return LevelSource::Loaded(stage.level.clone(), "tomb".into());
    };
    match storage::is_file(name) || library.find_level_file(&name.to_string_lossy()).is_some() {
        true => LevelSource::Named(name.clone()),
        false => LevelSource::Loaded(stage.level.clone(), name.clone()),
    }
}

fn get_player_camera(
    player: Query<(&Pose, Option<&ViewPitch>), With<Player>>,
    map: Res<Map>,
) -> Option<FlyCamera> {
    let (&pose, pitch) = player.get_single().ok()?;
    let camera = FlyCamera::from_pose(pose, map.get_floor_height(pose.cell()) + EYE_HEIGHT);
    Some(FlyCamera { pitch_degrees: pitch.map_or(0.0, |pitch| pitch.0.to_degrees()), ..camera })
}

fn handle_game_request(world: &mut World, request: GameRequest) {
    match request {
        GameRequest::PlaySound(name) => _ = world.send_event(InterfaceSound(name)),
        GameRequest::RunBot => {
            let factory = world.resource::<ViewerFactory>().clone();
            world.resource_mut::<Editor>().start_bot(factory);
        }
        GameRequest::Close => {
            hide_editor(world);
            // A game from which the editor was opened stays paused.
            if is_playtest_on_stage(world) || !world.contains_resource::<Run>() {
                world.remove_resource::<Playtest>();
                world.send_event(Request::Title);
            }
        }
        GameRequest::Play(start) => {
            let mut editor = world.resource_mut::<Editor>();
            let Some(level) = editor.build_playable_level() else { return };
            let setup = Setup {
                difficulty: editor.difficulty,
                seed: Run::generate_seed(),
                ..Setup::new(editor.workspace.content.clone(), Arc::new(level))
            };
            let (path, camera) = (editor.file.path.clone(), editor.fly_camera);
            hide_editor(world);
            start_playtest(world, setup, path);
            if start == PlaytestStart::Camera {
                let player = world.query_filtered::<Entity, With<Player>>().single(world);
                world.entity_mut(player).insert(camera.get_pose());
                sim::resolve_player_collision(world);
            }
            world.send_event(Notice::info("F2 returns to the editor"));
        }
    }
}

fn hide_editor(world: &mut World) {
    world.resource_mut::<Editor>().flush_files();
    world.remove_resource::<EditorActive>();
}
