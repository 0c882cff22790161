//! Converts the page's events to Bevy's.

use std::path::PathBuf;

use bevy::{
    input::mouse::MouseMotion,
    prelude::*,
    render::renderer::RenderDevice,
    window::{PrimaryWindow, WindowResized},
};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::status::StatusRequested;
use crate::{
    diagnostic::sanitise_text,
    game::window_size::WindowSizeSet,
    menus::MenuStack,
    session::{Mode, Notice},
    store::Settings,
};

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = takeEvents)]
    fn take_events() -> Option<String>;
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<CanvasSize>();
    app.add_systems(First, (read_page_events, resize_window).chain().in_set(WindowSizeSet));
}

/// An event from `web/page/events.js`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
enum PageEvent {
    /// A file was dropped or picked, and copied to `path`.
    FileOpened {
        path: PathBuf,
    },
    FullScreenEnded,
    /// The browser released the pointer, or the tab was hidden.
    Interrupted,
    MouseMoved {
        delta: Vec2,
    },
    Notice {
        text: String,
        #[serde(default)]
        is_error: bool,
    },
    Resized {
        size: UVec2,
    },
    StatusRequested,
}

/// The canvas's size in device pixels, once the page has reported it.
#[derive(Resource, Default)]
struct CanvasSize(Option<UVec2>);

fn read_page_events(
    window: Query<Entity, With<PrimaryWindow>>,
    (mut mode, menu): (ResMut<Mode>, Res<MenuStack>),
    (mut settings, mut canvas_size): (ResMut<Settings>, ResMut<CanvasSize>),
    (mut drops, mut motions): (EventWriter<FileDragAndDrop>, EventWriter<MouseMotion>),
    (mut notices, mut status_requests): (EventWriter<Notice>, EventWriter<StatusRequested>),
) {
    let Some(json) = take_events() else { return };
    let events: Vec<PageEvent> = serde_json::from_str(&json).expect("page events must be valid");
    for event in events {
        match event {
            PageEvent::FileOpened { path } => {
                drops
                    .send(FileDragAndDrop::DroppedFile { window: window.single(), path_buf: path });
            }
            PageEvent::FullScreenEnded => settings.full_screen = false,
            PageEvent::Interrupted if *mode == Mode::Playing && menu.is_empty() => {
                *mode = Mode::Paused;
            }
            PageEvent::Interrupted => {}
            PageEvent::MouseMoved { delta } => _ = motions.send(MouseMotion { delta }),
            PageEvent::Notice { text, is_error } => {
                notices.send(Notice { text: sanitise_text(text), is_error });
            }
            PageEvent::Resized { size } => canvas_size.0 = Some(size),
            PageEvent::StatusRequested => _ = status_requests.send(StatusRequested),
        }
    }
}

/// Overrides the size from winit, which ignores the density of an emulated device.
fn resize_window(
    mut window: Query<(Entity, &mut Window), With<PrimaryWindow>>,
    (canvas_size, device): (Res<CanvasSize>, Res<RenderDevice>),
    mut resizes: EventWriter<WindowResized>,
) {
    let (Some(size), Ok((entity, mut window))) = (canvas_size.0, window.get_single_mut()) else {
        return;
    };
    let size = size.clamp(UVec2::ONE, UVec2::splat(device.limits().max_texture_dimension_2d));
    if size != window.physical_size() {
        window.resolution.set_physical_resolution(size.x, size.y);
        resizes.send(WindowResized {
            window: entity,
            width: window.width(),
            height: window.height(),
        });
    }
}
