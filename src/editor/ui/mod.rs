//! The editor's interface, in egui. Each frame rebuilds it from the [`Editor`].

mod command;
mod dialogs;
mod findings;
mod fly_view;
mod icons;
mod menu_bar;
mod palette;
mod plan_overlay;
mod plan_view;
mod properties;
mod text_view;
mod theme;
mod thumbnails;
mod toolbar;
mod viewport;

use bevy_egui::egui::{CentralPanel, Context, Frame, SidePanel, TopBottomPanel, Ui};
use dialogs::Dialog;
use glam::Vec3;
pub use theme::install_theme;
use thumbnails::Thumbnails;
pub use viewport::ViewTarget;

use super::{Editor, tools::Pointer};

/// Input that is read from the game's devices instead of from egui.
#[derive(Clone, Copy, Default)]
pub struct FrameInput {
    /// The held direction of flight: right, forwards and up, each from -1 to 1.
    pub flight: Vec3,
    /// Upward notches of the wheel, without the duplicates that X11 sends.
    pub wheel_notches: f32,
}

/// What the centre of the window shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum ViewLayout {
    #[default]
    Both,
    Plan,
    Fly,
    Text,
}

#[derive(Default)]
pub struct EditorUi {
    layout: ViewLayout,
    dialog: Option<Dialog>,
    thumbnails: Thumbnails,
    palette: palette::PaletteState,
    properties: properties::PropertiesState,
    plan: plan_view::PlanState,
    fly: fly_view::FlyState,
    /// The one-based line that the text view should go to.
    requested_line: Option<usize>,
    /// What the pointer was over in the last frame, in either view.
    hovered: Option<Pointer>,
}

impl EditorUi {
    /// Runs one frame. `targets` are the canvases of the plan and of the 3D view.
    pub fn show(
        &mut self,
        context: &Context,
        editor: &mut Editor,
        input: FrameInput,
        targets: &mut [ViewTarget; 2],
    ) {
        self.thumbnails.collect_results(context, &editor.workspace.content);
        let is_modal = self.dialog.is_some() || editor.file.conflict.is_some();
        let has_keyboard = !is_modal && !context.wants_keyboard_input();
        if !is_modal {
            self.handle_shortcuts(context, editor, has_keyboard);
        }
        let (width, panel) = (context.screen_rect().width(), theme::create_panel_frame());
        TopBottomPanel::top("menu").frame(panel).show(context, |ui| self.show_menu_bar(ui, editor));
        TopBottomPanel::top("tools").frame(panel).show(context, |ui| self.show_toolbar(ui, editor));
        TopBottomPanel::bottom("status")
            .frame(panel)
            .show(context, |ui| self.show_status_line(ui, editor));
        SidePanel::left("palette")
            .frame(panel)
            .default_width(if width < 1200.0 { 204.0 } else { 262.0 })
            .width_range(140.0..=480.0)
            .show(context, |ui| self.show_palette(ui, editor));
        SidePanel::right("properties")
            .frame(panel)
            .default_width(if width < 1200.0 { 262.0 } else { 300.0 })
            .width_range(240.0..=560.0)
            .show(context, |ui| self.show_properties(ui, editor));
        TopBottomPanel::bottom("findings")
            .frame(panel)
            .resizable(true)
            .default_height(if width < 1200.0 { 80.0 } else { 112.0 })
            .height_range(34.0..=400.0)
            .show(context, |ui| self.show_findings(ui, editor));
        let input =
            FrameInput { flight: if has_keyboard { input.flight } else { Vec3::ZERO }, ..input };
        CentralPanel::default()
            .frame(Frame::none().fill(theme::BACKGROUND))
            .show(context, |ui| self.show_views(ui, editor, input, targets));
        self.show_dialog(context, editor);
        self.thumbnails.start_requested();
        if !context.input(|it| it.pointer.any_down()) && !context.wants_keyboard_input() {
            editor.document.history.close_step();
        }
    }

    fn show_views(
        &mut self,
        ui: &mut Ui,
        editor: &mut Editor,
        input: FrameInput,
        [plan, fly]: &mut [ViewTarget; 2],
    ) {
        let rect = ui.max_rect();
        let (plan_rect, fly_rect) = match self.layout {
            ViewLayout::Text => return self.show_text_view(ui, editor),
            ViewLayout::Plan => (Some(rect), None),
            ViewLayout::Fly => (None, Some(rect)),
            ViewLayout::Both => {
                let (first, second) = match rect.aspect_ratio() > 1.7 {
                    true => rect.split_left_right_at_fraction(0.5),
                    false => rect.split_top_bottom_at_fraction(0.55),
                };
                (Some(first), Some(second))
            }
        };
        let rects = [plan_rect, fly_rect]
            .map(|rect| rect.map(|it| ui.painter().round_rect_to_pixels(it.shrink(1.0))));
        let [plan_rect, fly_rect] = rects.map(|rect| rect.filter(|it| it.size().min_elem() >= 8.0));
        fly_view::fly_camera(ui, editor, input.flight);
        // Input goes first, so that both views show an edit in the frame that makes it.
        let plan_pointer =
            plan_rect.and_then(|rect| self.handle_plan_input(ui, rect, editor, input));
        let fly_pointer = fly_rect.and_then(|rect| self.handle_fly_input(ui, rect, editor, input));
        self.hovered = plan_pointer.or(fly_pointer);
        plan_rect.inspect(|&rect| self.draw_plan(ui, rect, editor, plan));
        fly_rect.inspect(|&rect| self.draw_fly_view(ui, rect, editor, fly));
    }
}
