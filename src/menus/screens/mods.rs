//! The list of installed packs.

use std::path::PathBuf;

use bevy::prelude::*;

use crate::{
    diagnostic::sanitise_text,
    hud::style::{GILT, PLAIN, QUIET},
    menus::{
        ContentBlock, MenuApp, MenuStack, Screen,
        page::{Page, PageStyle, Row},
    },
    session::{BasePacks, GameTitle, InstalledPacks, Library, ModRequest},
};

pub fn plugin(app: &mut App) {
    app.add_screen(build_mods_page);
}

#[derive(Clone, Copy)]
pub struct ModsScreen;

impl Screen for ModsScreen {}

fn build_mods_page(
    _: In<ModsScreen>,
    (installed, base_packs, library): (Res<InstalledPacks>, Res<BasePacks>, Res<Library>),
    (stack, game_title): (Res<MenuStack>, Res<GameTitle>),
) -> Page {
    let current_pack =
        library.pack.get_directories().last().filter(|pack| !base_packs.0.contains(pack));
    let build_row = |title: &str, pack: Option<&PathBuf>| {
        let request = ModRequest::Start(pack.cloned());
        let row = Row::new(sanitise_text(title), move |menu| {
            menu.send_event(request.clone());
            menu.close_screen();
        });
        row.with_value(if pack == current_pack { "Playing" } else { "" })
    };
    let pack_rows = installed.iter().map(|(path, info)| build_row(&info.title, Some(path)));
    let rows = [build_row(&game_title, None)].into_iter().chain(pack_rows);
    let paragraph = |text: &str, style| ContentBlock::Paragraph(sanitise_text(text), style);
    let blocks = match stack
        .get_selected_index()
        .checked_sub(1)
        .and_then(|index| installed.get(index))
    {
        Some((_, info)) => [(&info.title, GILT), (&info.author, QUIET), (&info.description, PLAIN)]
            .into_iter()
            .filter(|(text, _)| !text.is_empty())
            .map(|(text, style)| paragraph(&text.replace('\n', " "), style))
            .collect(),
        None => vec![paragraph(
            "To install a pack, drop its zip on this window. Each pack has its own saves and records.",
            QUIET,
        )],
    };
    Page::new(PageStyle::Preview, "Mods", rows).with_back_row().with_blocks(blocks)
}
