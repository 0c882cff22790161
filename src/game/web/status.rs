//! Tells the page when the first frame is drawn, and describes the game's state on request.

use std::collections::{BTreeMap, VecDeque};

use bevy::{core::FrameCount, prelude::*};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::{
    input::touch::{TouchState, get_button_label},
    menus::{MenuStack, Row},
    session::{Mode, Notice, Playback, Run},
    sim::{Actions, Arsenal, Player, Pose, Stage, Tick},
    view::Layout,
};

/// Bevy compiles its pipelines during the first frames, and draws nothing until it has.
const FIRST_VISIBLE_FRAME: u32 = 3;
const MAX_NOTICE_COUNT: usize = 16;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = reportFirstFrame)]
    fn report_first_frame();
    #[wasm_bindgen(js_name = reportStatus)]
    fn report_status(json: &str);
}

pub(super) fn plugin(app: &mut App) {
    app.add_event::<StatusRequested>().init_resource::<RecentNotices>();
    app.add_systems(First, detect_first_frame);
    let send_on_request = send_status.run_if(on_event::<StatusRequested>());
    app.add_systems(Last, (record_notices, send_on_request).chain());
}

#[derive(Event)]
pub(super) struct StatusRequested;

/// The text of the latest notices, oldest first.
#[derive(Resource, Default)]
struct RecentNotices(VecDeque<String>);

fn detect_first_frame(frame_count: Res<FrameCount>) {
    if frame_count.0 == FIRST_VISIBLE_FRAME {
        report_first_frame();
    }
}

fn record_notices(mut notices: EventReader<Notice>, mut recent: ResMut<RecentNotices>) {
    recent.0.extend(notices.read().map(|notice| notice.text.clone()));
    let excess_count = recent.0.len().saturating_sub(MAX_NOTICE_COUNT);
    recent.0.drain(..excess_count);
}

fn send_status(
    (mode, tick, stage, run): (Res<Mode>, Res<Tick>, Option<Res<Stage>>, Option<Res<Run>>),
    (menu, layout, notices): (Res<MenuStack>, Res<Layout>, Res<RecentNotices>),
    (playback, touch, actions): (Option<Res<Playback>>, Res<TouchState>, Res<Actions>),
    player: Query<(&Pose, &Arsenal), With<Player>>,
) {
    let to_fraction = |hud_position: Vec2| {
        (hud_position * layout.hud_scale as f32 + layout.corner.as_vec2()) / layout.window.as_vec2()
    };
    let touch_buttons: BTreeMap<String, Vec2> = (touch.buttons.iter())
        .map(|button| (get_button_label(button.action, &actions), to_fraction(button.centre)))
        .collect();
    let describe_row = |row: &Row| {
        let centre = menu.get_row_rect(&row.label).map(|rect| to_fraction(rect.as_rect().center()));
        json!({ "label": row.label, "value": row.value, "centre": centre })
    };
    let menu = menu.get_page().map(|page| {
        json!({
            "heading": page.heading,
            "rows": Vec::from_iter(page.rows.iter().map(describe_row)),
            "selected": menu.get_selected_row().map(|row| &row.label),
        })
    });
    let player = player.get_single().ok().map(|(pose, arsenal)| {
        json!({
            "position": pose.position,
            "direction": pose.angle.direction(),
            "weapon": arsenal.held,
            "ammo": arsenal.ammo,
        })
    });
    let status = json!({
        "mode": format!("{:?}", *mode),
        "isReplay": playback.is_some(),
        "level": stage.as_ref().map(|stage| &stage.level.draft.name),
        "run": run.as_deref(),
        "tick": tick.0,
        "player": player,
        "menu": menu,
        "notices": notices.0,
        "touchButtons": touch_buttons,
        "windowSize": layout.window,
    });
    report_status(&status.to_string());
}
