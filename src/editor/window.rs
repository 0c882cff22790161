//! Runs the editor's interface in the window. This is the only file that configures `bevy_egui`.
//!
//! `EguiPlugin` runs a pass, compiles a pipeline and adds a render node from the first frame on.
//! Here its systems run only while the editor is open, so that they cost the game nothing.

use bevy::{
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSet, graph::CameraDriverLabel, render_graph::RenderGraph,
        render_resource::SpecializedRenderPipelines,
    },
    window::PrimaryWindow,
};
use bevy_egui::{
    EguiContext, EguiFullOutput, EguiInput, EguiOutput, EguiPlugin, EguiRenderOutput, EguiSet,
    EguiSettings, EguiStartupSet, EguiUserTextures, RenderTargetSize,
    egui::{self, TextureId},
    egui_node::{EguiNode, EguiPipeline},
    render_systems::{self, EguiPass, EguiTransforms},
};

use super::{
    Editor, EditorUiSet, is_editor_active,
    ui::{EditorUi, FrameInput, ViewTarget, install_theme},
};
use crate::{
    art::canvas::Canvas,
    input::DeviceState,
    session::EditorActive,
    store::Input,
    view::{CanvasTexture, CanvasTexturePlugin},
};

/// The keys that fly right, forwards and up, each before its opposite. They are physical keys.
const FLIGHT_KEYS: [[KeyCode; 2]; 3] = [
    [KeyCode::KeyD, KeyCode::KeyA],
    [KeyCode::KeyW, KeyCode::KeyS],
    [KeyCode::KeyE, KeyCode::KeyQ],
];

#[derive(Resource, Default, Deref, DerefMut)]
struct PlanCanvas(Canvas);

#[derive(Resource, Default, Deref, DerefMut)]
struct FlyCanvas(Canvas);

/// Shows the editor in the primary window. Add it after the plugins of the program.
pub(crate) struct EditorWindowPlugin;

impl Plugin for EditorWindowPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<PlanCanvas>().init_resource::<FlyCanvas>();
        app.add_plugins((
            CanvasTexturePlugin::<PlanCanvas>::default(),
            CanvasTexturePlugin::<FlyCanvas>::default(),
        ));
        app.add_systems(Update, run_interface.in_set(EditorUiSet));
        let attach = attach_context.run_if(resource_added::<EditorActive>);
        app.add_systems(PreUpdate, attach.before(EguiSet::InitContexts));
        app.add_systems(
            PostUpdate,
            release_context
                .run_if(resource_removed::<EditorActive>())
                .after(EguiSet::ProcessOutput),
        );
        if app.is_plugin_added::<EguiPlugin>() {
            return;
        }
        EguiPlugin.build(app);
        app.configure_sets(
            PreStartup,
            (EguiStartupSet::InitContexts, EguiSet::ProcessInput).run_if(|| false),
        );
        let input_sets = (EguiSet::InitContexts, EguiSet::ProcessInput, EguiSet::BeginPass);
        app.configure_sets(PreUpdate, input_sets.run_if(is_editor_active));
        let has_output = |outputs: Query<&EguiFullOutput>| outputs.iter().any(|it| it.0.is_some());
        app.configure_sets(PostUpdate, EguiSet::ProcessOutput.run_if(has_output));
        app.insert_resource(OwnsEgui);
    }

    /// Replaces `EguiPlugin::finish`.
    fn finish(&self, app: &mut App) {
        let owns_egui = app.world().contains_resource::<OwnsEgui>();
        let Some(render_app) = app.get_sub_app_mut(RenderApp).filter(|_| owns_egui) else { return };
        render_app.init_resource::<EguiPipeline>().init_resource::<EguiTransforms>();
        render_app.init_resource::<SpecializedRenderPipelines<EguiPipeline>>();
        let systems = (
            render_systems::prepare_egui_transforms_system.in_set(RenderSet::Prepare),
            render_systems::queue_bind_groups_system.in_set(RenderSet::Queue),
            render_systems::queue_pipelines_system.in_set(RenderSet::Queue),
        );
        render_app.add_systems(Render, systems.run_if(resource_exists::<ActivePass>));
        render_app.add_systems(ExtractSchedule, update_render_node);
    }
}

/// Marks an app in which no other plugin uses `bevy_egui`.
#[derive(Resource)]
struct OwnsEgui;

/// The label of egui's node, while that is in the render graph.
#[derive(Resource)]
struct ActivePass(EguiPass);

fn update_render_node(
    mut commands: Commands,
    (active, window): (
        Extract<Option<Res<EditorActive>>>,
        Extract<Query<Entity, With<EguiContext>>>,
    ),
    (mut graph, pass): (ResMut<RenderGraph>, Option<Res<ActivePass>>),
) {
    match (active.as_ref().and(window.get_single().ok()), pass) {
        (Some(window), None) => {
            let label =
                EguiPass { entity_index: window.index(), entity_generation: window.generation() };
            graph.add_node(label.clone(), EguiNode::new(window));
            graph.add_node_edge(CameraDriverLabel, label.clone());
            commands.insert_resource(ActivePass(label));
        }
        (None, Some(pass)) => {
            _ = graph.remove_node(pass.0.clone());
            commands.remove_resource::<ActivePass>();
        }
        _ => {}
    }
}

/// The state of the interface, on the window that shows it.
#[derive(Component)]
struct Interface {
    ui: EditorUi,
    /// The textures of the plan and of the 3D view.
    texture_ids: [TextureId; 2],
}

fn attach_context(
    mut commands: Commands,
    mut windows: Query<
        (Entity, Option<(&mut EguiContext, &mut EguiSettings)>, Has<Interface>),
        With<PrimaryWindow>,
    >,
    (plan, fly): (Res<CanvasTexture<PlanCanvas>>, Res<CanvasTexture<FlyCanvas>>),
    mut user_textures: ResMut<EguiUserTextures>,
) {
    let Ok((window, egui_components, has_interface)) = windows.get_single_mut() else { return };
    let context = match egui_components {
        Some((mut context, mut settings)) => {
            settings.run_manually = true;
            // Keys that were held when the editor closed were released unseen.
            context.get_mut().input_mut(|input| input.keys_down.clear());
            context.get_mut().clone()
        }
        None => {
            let (mut context, settings) =
                (EguiContext::default(), EguiSettings { run_manually: true, ..default() });
            let handle: egui::Context = context.get_mut().clone();
            let buffers = <(
                EguiInput,
                EguiFullOutput,
                EguiOutput,
                EguiRenderOutput,
                RenderTargetSize,
            )>::default();
            commands.entity(window).insert((context, settings, buffers));
            handle
        }
    };
    if !has_interface {
        install_theme(&context);
        let texture_ids =
            [&plan.image, &fly.image].map(|image| user_textures.add_image(image.clone()));
        commands.entity(window).insert(Interface { ui: EditorUi::default(), texture_ids });
    }
}

fn release_context(
    mut windows: Query<(&mut EguiSettings, &mut EguiRenderOutput, &mut Window)>,
    owns_egui: Option<Res<OwnsEgui>>,
) {
    for (mut settings, mut output, mut window) in &mut windows {
        settings.run_manually = owns_egui.is_some();
        output.paint_jobs = Vec::new();
        window.cursor.icon = CursorIcon::Default;
    }
}

fn run_interface(
    mut windows: Query<(&mut Interface, &mut EguiContext, &mut EguiInput, &mut EguiFullOutput)>,
    mut editor: ResMut<Editor>,
    (mut plan, mut fly): (ResMut<PlanCanvas>, ResMut<FlyCanvas>),
    devices: Res<DeviceState>,
) {
    let Ok((interface, mut context, mut input, mut output)) = windows.get_single_mut() else {
        return;
    };
    if input.screen_rect.is_none() {
        return;
    }
    let is_held = |key| f32::from(devices.held.contains(&Input::Key(key)));
    let is_rolled = |wheel| f32::from(devices.just_pressed.contains(&wheel));
    let frame_input = FrameInput {
        flight: Vec3::from(
            FLIGHT_KEYS.map(|[positive, negative]| is_held(positive) - is_held(negative)),
        ),
        wheel_notches: is_rolled(Input::WheelUp) - is_rolled(Input::WheelDown),
    };
    let Interface { ui, texture_ids } = interface.into_inner();
    let mut targets = [
        ViewTarget::new(plan.bypass_change_detection(), texture_ids[0]),
        ViewTarget::new(fly.bypass_change_detection(), texture_ids[1]),
    ];
    output.0 = Some(
        context
            .get_mut()
            .run(input.take(), |context| ui.show(context, &mut editor, frame_input, &mut targets)),
    );
    let [is_plan_redrawn, is_fly_redrawn] = targets.map(|target| target.is_redrawn);
    if is_plan_redrawn {
        plan.set_changed();
    }
    if is_fly_redrawn {
        fly.set_changed();
    }
}
