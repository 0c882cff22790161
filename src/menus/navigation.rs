//! Menu navigation: row selection, scrolling and activation.

use bevy::prelude::*;

use super::{
    MenuContext, MenuStack,
    navigation_input::MenuInput,
    page::{Selector, Widget},
    page_layout::{get_selector_rect, get_slider_rect},
    schedules::CurrentInput,
};
use crate::store::Way;

/// The element on which the mouse button was pressed, which receives drag input.
#[derive(Clone, Copy, Default)]
pub(super) enum DragTarget {
    #[default]
    NoTarget,
    Slider(IRect),
    ScrollBar,
}

/// Applies the input to the page, unless a screen's own system has taken it.
pub(super) fn navigate_page(
    mut menu: MenuContext,
    mut input: ResMut<CurrentInput>,
    mut drag_target: Local<DragTarget>,
) {
    if let Some(menu_input) = input.take() {
        apply_menu_input(&mut menu, menu_input, &mut drag_target);
    }
}

fn apply_menu_input(
    menu: &mut MenuContext,
    menu_input: MenuInput,
    drag_target: &mut DragTarget,
) -> Option<()> {
    if matches!(menu_input, MenuInput::Back | MenuInput::Erase) {
        if menu.stack.can_go_back() {
            menu.play_sound("menu_back");
            menu.close_screen();
        }
        return None;
    }
    let ((page, page_layout), screen_state) =
        (menu.stack.current_page.as_ref()?, menu.stack.screens.last()?);
    let (selected_index, row_count, column_count) =
        (screen_state.selected_index?, page.rows.len(), page_layout.column_count);
    let widget = page.rows.get(selected_index)?.widget.clone();
    let find_row_at = |position: IVec2| {
        page_layout.rows.iter().copied().find(|(_, area)| area.contains(position))
    };
    let offset_index =
        |row_delta: isize| selected_index.saturating_add_signed(row_delta).min(row_count - 1);
    let compute_scroll_offset = |bar: IRect, position: IVec2| {
        let centre_index =
            (position.y - bar.min.y).max(0) as usize * row_count / bar.height().max(1) as usize;
        centre_index.saturating_sub(page_layout.rows.len() / 2)
    };
    match (menu_input, widget, *drag_target) {
        (MenuInput::Move(Way::Up), ..) => {
            select_row(menu, (selected_index + row_count - column_count) % row_count)
        }
        (MenuInput::Move(Way::Down), ..) => {
            select_row(menu, (selected_index + column_count) % row_count)
        }
        (MenuInput::Move(direction), Widget::Selector(selector), _) => {
            step_selector(menu, &selector, direction == Way::Right)
        }
        (MenuInput::Move(direction), ..) => {
            let step = if direction == Way::Right { 1 } else { column_count - 1 };
            select_row(
                menu,
                selected_index / column_count * column_count
                    + (selected_index + step) % column_count,
            );
        }
        (MenuInput::Scroll(row_delta), ..) if page_layout.scroll_bar.is_some() => {
            set_scroll_offset(
                menu,
                screen_state.scroll_offset.saturating_add_signed(2 * row_delta),
            )?;
        }
        (MenuInput::Scroll(row_delta) | MenuInput::Jump(row_delta), ..) => {
            select_row(menu, offset_index(row_delta))
        }
        (MenuInput::Accept, widget, _) => activate_widget(menu, &widget),
        (MenuInput::Drag(position), Widget::Selector(selector), DragTarget::Slider(area)) => {
            drag_slider(menu, &selector, area, position)
        }
        (MenuInput::Drag(position), _, DragTarget::ScrollBar) => {
            set_scroll_offset(menu, compute_scroll_offset(page_layout.scroll_bar?, position))?
        }
        (MenuInput::Hover(position), ..) => {
            *drag_target = DragTarget::NoTarget;
            select_row(menu, find_row_at(position)?.0);
        }
        (MenuInput::Click(position), ..)
            if page_layout.scroll_bar.is_some_and(|bar| bar.inflate(2).contains(position)) =>
        {
            *drag_target = DragTarget::ScrollBar;
            set_scroll_offset(menu, compute_scroll_offset(page_layout.scroll_bar?, position))?;
        }
        (MenuInput::Click(position), ..) => {
            let (index, area) = find_row_at(position)?;
            let widget = page.rows[index].widget.clone();
            menu.stack.screens.last_mut()?.selected_index = Some(index);
            *drag_target = handle_click(menu, &widget, area, position);
        }
        _ => {}
    }
    None
}

fn select_row(menu: &mut MenuContext, row_index: usize) {
    if menu.stack.screens.last_mut().is_some_and(|screen_state| {
        screen_state.selected_index.replace(row_index) != Some(row_index)
    }) {
        menu.play_sound("menu_move");
    }
}

/// Scrolls so that `first_index` is the top row, and clamps the selection to the visible rows.
fn set_scroll_offset(menu: &mut MenuContext, first_index: usize) -> Option<()> {
    let MenuStack { screens, current_page } = &mut *menu.stack;
    let ((page, page_layout), screen_state) = (current_page.as_ref()?, screens.last_mut()?);
    screen_state.scroll_offset = first_index.min(page.rows.len() - page_layout.rows.len());
    screen_state.selected_index = Some(screen_state.selected_index?.clamp(
        screen_state.scroll_offset,
        screen_state.scroll_offset + page_layout.rows.len() - 1,
    ));
    Some(())
}

fn activate_widget(menu: &mut MenuContext, widget: &Widget) {
    match widget {
        Widget::Disabled => menu.play_sound("menu_back"),
        Widget::Selector(selector) => step_selector(menu, selector, true),
        Widget::Button(callback) => {
            menu.play_sound("menu_select");
            callback(menu);
        }
    }
}

fn handle_click(
    menu: &mut MenuContext,
    widget: &Widget,
    row_rect: IRect,
    position: IVec2,
) -> DragTarget {
    match widget {
        Widget::Selector(selector) if selector.is_slider => {
            if (position.x - get_slider_rect(row_rect).center().x).abs()
                <= get_slider_rect(row_rect).width() / 2 + 6
            {
                drag_slider(menu, selector, get_slider_rect(row_rect), position);
                return DragTarget::Slider(get_slider_rect(row_rect));
            }
        }
        Widget::Selector(selector) => step_selector(
            menu,
            selector,
            (position.x - get_selector_rect(row_rect).min.x).abs() > 12,
        ),
        _ => activate_widget(menu, widget),
    }
    DragTarget::NoTarget
}

fn step_selector(menu: &mut MenuContext, selector: &Selector, is_increment: bool) {
    let index = selector.selected_index as isize + if is_increment { 1 } else { -1 };
    let option_count = selector.option_count as isize;
    set_selector_index(
        menu,
        selector,
        if selector.is_slider {
            index.clamp(0, option_count - 1)
        } else {
            index.rem_euclid(option_count)
        } as usize,
    );
}

fn drag_slider(menu: &mut MenuContext, selector: &Selector, area: IRect, position: IVec2) {
    let fraction = ((position.x - area.min.x) as f32 / area.width().max(1) as f32).clamp(0.0, 1.0);
    set_selector_index(
        menu,
        selector,
        (fraction * (selector.option_count - 1) as f32).round() as usize,
    );
}

fn set_selector_index(menu: &mut MenuContext, selector: &Selector, index: usize) {
    (selector.on_select)(menu, index);
    if index != selector.selected_index {
        menu.play_sound("menu_move");
    }
}
