//! A headless game for tests: a small map, some commands, and what must then be true.
//!
//! ```
//! use raykeep::{sim::Dead, testing::Scene};
//!
//! let mut scene = Scene::new("map = '''\n11111\n1>.b1\n11111\n'''");
//! scene.fire().wait(1.0);
//! assert!(scene.get::<Dead>("barrel").is_some());
//! ```

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;
use image::RgbaImage;

use crate::{
    Game,
    content::{Content, units::TICK_RATE},
    diagnostic::Report,
    grid::{Angle, Pitch},
    sim::{
        self, Actions, BodyExtent, Command, Elevation, Id, Kind, Message, Player, Pose, Setup,
        Snapshot, Sound, Stage, ViewPitch,
    },
    view::{self, Film},
};

/// A headless test harness that simulates one level. Its methods panic on error.
#[doc(alias = "test harness")]
pub struct Scene {
    /// The underlying app, for direct access.
    pub app: App,
    /// The names of all sounds emitted since the scene started.
    pub sounds: Vec<String>,
    /// All messages emitted since the scene started.
    pub messages: Vec<String>,
    game: Game,
}

/// Returns the built-in content, loaded once and cached for all tests.
pub fn built_in_content() -> Arc<Content> {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| load_content(&Game::new()));
    CONTENT.clone()
}

fn load_content(game: &Game) -> Arc<Content> {
    Report::require(|report| Some(game.content(&[], report)))
        .unwrap_or_else(|errors| panic!("{errors}"))
}

fn parse_setup(content: Arc<Content>, level: &str) -> Setup {
    Setup::parse(content, level).unwrap_or_else(|errors| panic!("{errors}"))
}

impl Scene {
    /// Parses `level` as a level file and starts it with the built-in plugins and content.
    pub fn new(level: &str) -> Self {
        Self::start(&Game::new(), parse_setup(built_in_content(), level))
    }

    /// Starts `level` with the plugins and files of `game`.
    pub fn in_game(game: &Game, level: &str) -> Self {
        Self::start(game, parse_setup(load_content(game), level))
    }

    /// Starts the level in `setup` with the plugins of `game`.
    pub fn start(game: &Game, setup: Setup) -> Self {
        let mut app = game.headless();
        sim::start_level(app.world_mut(), setup);
        Self { app, sounds: Vec::new(), messages: Vec::new(), game: game.clone() }
    }

    /// Returns a copy of the active setup.
    pub fn setup(&self) -> Setup {
        Setup::clone(self.resource::<Stage>())
    }

    /// Returns a new scene restored from a snapshot of this one, as after a load or a rewind.
    pub fn reloaded(&mut self) -> Self {
        let mut copy = Self::start(&self.game, self.setup());
        self.copy_state_into(copy.app.world_mut());
        copy
    }

    /// Renders the 3D view to a `width` by `height` image, with plugin render passes and without
    /// the HUD.
    #[doc(alias = "render_image")]
    pub fn picture(&mut self, width: u32, height: u32) -> RgbaImage {
        let mut viewer = self.game.build_viewer_app(self.setup(), UVec2::new(width, height));
        self.copy_state_into(viewer.world_mut());
        view::draw(viewer.world_mut());
        viewer.world().resource::<Film>().to_image()
    }

    fn copy_state_into(&mut self, world: &mut World) {
        let snapshot = Snapshot::capture(self.app.world_mut());
        snapshot.restore(world, &self.setup()).expect("failed to restore a new snapshot");
    }

    /// Runs one tick with `command` as input.
    pub fn tick(&mut self, command: Command) -> &mut Self {
        sim::tick(self.app.world_mut(), command);
        self.sounds.extend(self.events::<Sound>().into_iter().map(|sound| sound.name));
        self.messages.extend(self.events::<Message>().into_iter().map(|message| message.0));
        self
    }

    /// Repeats `command` on every tick for `seconds`.
    pub fn hold(&mut self, command: Command, seconds: f32) -> &mut Self {
        for _ in 0..(seconds * TICK_RATE as f32).round() as u32 {
            self.tick(command);
        }
        self
    }

    /// Runs the simulation with no input for `seconds`.
    pub fn wait(&mut self, seconds: f32) -> &mut Self {
        self.hold(Command::default(), seconds)
    }

    /// Walks forwards at full speed for `seconds`.
    pub fn walk(&mut self, seconds: f32) -> &mut Self {
        self.hold(Command { forward: Command::FULL, ..default() }, seconds)
    }

    /// Presses Fire for one tick.
    pub fn fire(&mut self) -> &mut Self {
        self.tick(Command { fire: true, ..default() })
    }

    /// Presses Use for one tick.
    pub fn interact(&mut self) -> &mut Self {
        self.tick(Command { interact: true, ..default() })
    }

    /// Presses the plugin input action named `action` for one tick.
    pub fn act(&mut self, action: &str) -> &mut Self {
        let actions = self.resource::<Actions>().bit(action);
        assert!(actions != 0, "action `{action}` is not registered");
        self.tick(Command { actions, ..default() })
    }

    /// Rotates the player to the heading `degrees` in one tick.
    pub fn face(&mut self, degrees: f32) -> &mut Self {
        let turn = self.pose().angle.turn_to(Angle::from_degrees(degrees));
        self.tick(Command { turn, ..default() })
    }

    /// Pitches the player's view to `degrees` above the horizontal in one tick.
    pub fn set_pitch(&mut self, degrees: f32) -> &mut Self {
        let pitch = Pitch::from_degrees(degrees).0.saturating_sub(self.get_pitch().0);
        self.tick(Command { pitch, ..default() })
    }

    /// Points the crosshair at `point`, whose z is an absolute height, in one tick.
    pub fn look_at(&mut self, point: Vec3) -> &mut Self {
        let (player, pose) = (self.player(), self.pose());
        let world = self.app.world_mut();
        let mut extents = world.query::<BodyExtent>();
        let offset = point
            - extents
                .get(world, player)
                .expect("player entity has no `Body`")
                .get_eye_position(&pose);
        let turn = pose.angle.turn_to(Angle::of(offset.truncate()));
        let pitch = sim::compute_launch_pitch(None, offset).0 - self.get_pitch().0;
        self.tick(Command { turn, pitch, ..default() })
    }

    /// Returns the pitch of the player's view.
    pub fn get_pitch(&mut self) -> Pitch {
        ViewPitch::get_pitch(self.get::<ViewPitch>("player").as_deref())
    }

    /// Returns the absolute height of the first actor of `kind`, which is 0 on a flat level.
    pub fn get_elevation(&mut self, kind: &str) -> f32 {
        assert!(!self.actors(kind).is_empty(), "there is no actor of kind `{kind}`");
        self.get::<Elevation>(kind).map_or(0.0, |elevation| elevation.height)
    }

    /// Returns the player's entity.
    pub fn player(&mut self) -> Entity {
        let world = self.app.world_mut();
        world.query_filtered::<Entity, With<Player>>().single(world)
    }

    /// Returns the player's position and heading.
    pub fn pose(&mut self) -> Pose {
        let player = self.player();
        *self.app.world().get(player).expect("player entity has no `Pose`")
    }

    /// Returns the actors spawned from the definition `kind`, in spawn order.
    pub fn actors(&mut self, kind: &str) -> Vec<Entity> {
        let world = self.app.world_mut();
        let mut query = world.query::<(&Id, Entity, &Kind)>();
        let matching = query.iter(world).filter(|row| &***row.2 == kind);
        sim::in_order(matching, |row| row.0).into_iter().map(|row| row.1).collect()
    }

    /// Returns component `T` of the first actor of `kind`, such as `"player"`.
    pub fn get<T: Component>(&mut self, kind: &str) -> Option<Mut<'_, T>> {
        let entity = *self.actors(kind).first()?;
        self.app.world_mut().get_mut(entity)
    }

    /// Returns a clone of every `T` component, in spawn order.
    pub fn all<T: Component + Clone>(&mut self) -> Vec<T> {
        let world = self.app.world_mut();
        let mut query = world.query::<(&Id, &T)>();
        sim::in_order(query.iter(world), |row| row.0).into_iter().map(|row| row.1.clone()).collect()
    }

    /// Returns the resource `R`.
    pub fn resource<R: Resource>(&self) -> &R {
        self.app.world().resource()
    }

    /// Returns the `E` events sent during the last tick.
    pub fn events<E: Event + Clone>(&self) -> Vec<E> {
        self.resource::<Events<E>>().iter_current_update_events().cloned().collect()
    }

    /// Returns the hash of the simulation state.
    pub fn hash(&mut self) -> u64 {
        sim::state_hash(self.app.world_mut())
    }
}
