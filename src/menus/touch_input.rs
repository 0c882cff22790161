//! Maps touch gestures to menu input: a tap clicks, and a drag scrolls or moves a slider.

use bevy::prelude::*;

use super::{
    MenuStack,
    navigation_input::{MenuInput, MenuInputQueue},
    page::{PageStyle, Widget},
    page_layout::TOUCH_ROW_HEIGHT,
};
use crate::input::touch::{Gesture, TouchState};

/// The distance that one `MenuInput::Scroll` moves a list.
const SCROLL_STEP: f32 = 2.0 * TOUCH_ROW_HEIGHT as f32;

/// What the current drag does. Its first movement decides.
#[derive(Clone, Copy)]
pub(super) enum DragMode {
    Slide,
    Scroll { step_count: isize },
}

pub(super) fn read_gestures(
    mut queue: ResMut<MenuInputQueue>,
    (touch, menu): (Res<TouchState>, Res<MenuStack>),
    (mut drag_mode, mut pressed_index): (Local<Option<DragMode>>, Local<Option<usize>>),
) {
    let rows = menu.current_page.as_ref().map_or(&[][..], |(_, page_layout)| &page_layout.rows);
    for &gesture in &touch.gestures {
        match gesture {
            Gesture::Press(position) => {
                *drag_mode = None;
                let pressed_row = rows.iter().find(|row| row.1.contains(position.as_ivec2()));
                *pressed_index = pressed_row.map(|row| row.0);
                queue.inputs.push(MenuInput::Hover(position.as_ivec2()));
            }
            Gesture::Tap(position) => {
                // The first touch makes rows taller, which can move the pressed one.
                let position = match rows.iter().find(|row| Some(row.0) == *pressed_index) {
                    Some((_, area)) => position.as_ivec2().clamp(area.min, area.max),
                    None => position.as_ivec2(),
                };
                queue.inputs.push(MenuInput::Click(position));
            }
            Gesture::Drag { start, position } => {
                let offset = position - start;
                let mode = drag_mode.get_or_insert_with(|| {
                    if offset.x.abs() > offset.y.abs() && is_slider_at(&menu, start.as_ivec2()) {
                        queue.inputs.push(MenuInput::Click(start.as_ivec2()));
                        DragMode::Slide
                    } else {
                        DragMode::Scroll { step_count: 0 }
                    }
                });
                match mode {
                    DragMode::Scroll { step_count } if can_scroll(&menu) => {
                        let total = (-offset.y / SCROLL_STEP).round() as isize;
                        let delta = total - std::mem::replace(step_count, total);
                        queue.inputs.extend((delta != 0).then_some(MenuInput::Scroll(delta)));
                    }
                    _ => queue.inputs.push(MenuInput::Drag(position.as_ivec2())),
                }
            }
        }
    }
}

fn is_slider_at(menu: &MenuStack, position: IVec2) -> bool {
    menu.current_page.as_ref().is_some_and(|(page, page_layout)| {
        page_layout.rows.iter().any(|&(index, area)| {
            area.contains(position)
                && matches!(&page.rows[index].widget, Widget::Selector(it) if it.is_slider)
        })
    })
}

/// On a story page, scrolling would turn several pages in one drag.
fn can_scroll(menu: &MenuStack) -> bool {
    menu.get_page().is_some_and(|page| page.style != PageStyle::Story)
}
