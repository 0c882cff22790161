//! The title, episode, level selection and difficulty screens.

use bevy::prelude::*;
use image::{Rgba, RgbaImage, imageops};

use super::{
    files::select_quit_or_files_row, format_difficulty, mods::ModsScreen, options::OptionsScreen,
    saves::LoadScreen, tomb::TombScreen,
};
use crate::{
    content::{Content, Difficulty},
    hud::style::{GILT, INK},
    menus::{
        ContentBlock, MenuApp, MenuStack, Screen,
        page::{Page, PageStyle, Row},
        previews::PreviewCache,
        schedules::RootMenu,
    },
    session::{GameTitle, Library, ModRequest, OpenEditor, Request, Route, Run},
    store::{Records, SaveSlots, to_title_case},
};

const PREVIEW_SIZE: IVec2 = IVec2::new(160, 100);

pub fn plugin(app: &mut App) {
    app.add_screen(build_title_page)
        .add_screen(build_episode_page)
        .add_screen(build_level_select_page)
        .add_screen(build_difficulty_page);
    app.add_root_screen(RootMenu::Title, TitleScreen);
}

/// The main menu.
#[derive(Clone, Copy)]
struct TitleScreen;

impl Screen for TitleScreen {}

/// Lists the episodes of the campaign.
#[derive(Clone, Copy)]
struct EpisodeScreen;

impl Screen for EpisodeScreen {}

/// Lists the levels of all packs.
#[derive(Clone, Copy)]
pub struct LevelSelectScreen;

impl Screen for LevelSelectScreen {}

/// Selects a difficulty, and starts a game.
#[derive(Clone, Copy)]
pub struct DifficultyScreen(pub StartPoint);

impl Screen for DifficultyScreen {}

/// The starting point of a new game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartPoint {
    /// An index into the campaign's episodes.
    Episode(usize),
    /// An index into [`list_level_names`].
    Level(usize),
    Tomb(u64),
}

fn build_title_page(
    _: In<TitleScreen>,
    title: Res<GameTitle>,
    save_slots: Res<SaveSlots>,
    content: Res<Library>,
) -> Page {
    let new_game_row = match content.story.episodes.len() {
        0 | 1 => Row::from_screen("New game", DifficultyScreen(StartPoint::Episode(0))),
        _ => Row::from_screen("New game", EpisodeScreen),
    };
    let newest_save = save_slots.find_newest();
    let rows =
        newest_save.map(|_| Row::from_event("Continue", Request::Continue)).into_iter().chain([
            new_game_row,
            Row::from_screen("Select level", LevelSelectScreen),
            Row::new("The Tomb", |menu| menu.stack.push_screen(TombScreen(Run::generate_seed()))),
            Row::from_event("Editor", OpenEditor),
            Row::from_screen("Load game", LoadScreen),
            Row::new("Mods", |menu| {
                menu.send_event(ModRequest::Scan);
                menu.stack.push_screen(ModsScreen);
            }),
            Row::from_screen("Options", OptionsScreen),
            select_quit_or_files_row(Row::from_event("Quit", AppExit::Success)),
        ]);
    // The rows that start a game, up to "The Tomb", are the primary ones.
    let primary_row_count = 3 + usize::from(newest_save.is_some());
    Page { primary_row_count, ..Page::new(PageStyle::Title, &title.0, rows) }
}

fn build_episode_page(_: In<EpisodeScreen>, content: Res<Library>) -> Page {
    let rows = content.story.episodes.iter().enumerate().map(|(index, episode)| {
        Row::from_screen(&episode.title, DifficultyScreen(StartPoint::Episode(index)))
            .with_hint(&episode.description)
    });
    Page::new(PageStyle::Summary, "Episode", rows).with_back_row()
}

/// Returns the campaign's levels in order, followed by the other levels of all packs.
pub fn list_level_names(content: &Content) -> Vec<&str> {
    let campaign: Vec<&str> = content.campaign.levels.iter().map(String::as_str).collect();
    let others = content.level_names().into_iter().filter(|name| !campaign.contains(name));
    campaign.iter().copied().chain(others).collect()
}

fn build_level_select_page(
    _: In<LevelSelectScreen>,
    (content, records): (Res<Library>, Res<Records>),
    (stack, previews): (Res<MenuStack>, Res<PreviewCache>),
) -> Page {
    let (names, selected_index) = (list_level_names(&content), stack.get_selected_index());
    let is_secret = |index: usize| content.story.secret_levels.contains(names[index]);
    let is_unlocked = |index: usize| {
        let is_open = index >= content.campaign.levels.len()
            || content.story.episodes.iter().any(|episode| episode.level_range.start == index);
        is_open && !is_secret(index) || records.has_reached(names[index])
    };
    let format_name = |index: usize| match is_secret(index) && !is_unlocked(index) {
        true => "Secret level".into(),
        false => to_title_case(names[index]),
    };
    let rows = names.iter().enumerate().map(|(index, name)| {
        let is_finished =
            Difficulty::ALL.iter().any(|&entry| records.get_level_record(name, entry).is_some());
        let state = if is_finished {
            "Finished"
        } else if is_unlocked(index) {
            ""
        } else {
            "Locked"
        };
        Row::from_screen(format_name(index), DifficultyScreen(StartPoint::Level(index)))
            .with_value(state)
            .with_enabled(is_unlocked(index))
    });
    let page = Page::new(PageStyle::Preview, "Select level", rows).with_back_row();
    let Some(name) = names.get(selected_index).or(names.last()) else { return page };
    let preview =
        previews.get_preview(name).filter(|_| is_unlocked(selected_index.min(names.len() - 1)));
    let (title, image) = preview.cloned().unzip();
    let title = title.unwrap_or_else(|| format_name(selected_index.min(names.len() - 1)));
    let record_blocks = Difficulty::ALL.map(|difficulty| {
        let best = records.get_level_record(name, difficulty);
        let best = best.map(|entry| format!("{} points, {}", entry.score, entry.time.clock()));
        ContentBlock::LabelledValue(
            format_difficulty(difficulty),
            best.unwrap_or("Not finished".into()),
        )
    });
    page.with_blocks([
        ContentBlock::Image(PREVIEW_SIZE, image),
        ContentBlock::FixedParagraph(title, GILT, 1),
    ])
    .with_blocks(record_blocks)
}

fn build_difficulty_page(
    In(DifficultyScreen(start_point)): In<DifficultyScreen>,
    (content, stack): (Res<Library>, Res<MenuStack>),
) -> Page {
    const HINTS: [&str; 3] = [
        "Fewer enemies, who miss more and hurt less.",
        "The garrison as it was meant to be met.",
        "More enemies, who miss less and hurt more.",
    ];
    let get_level_route =
        |index: usize| list_level_names(&content).get(index).map(|name| Route::Level(name.into()));
    let (route, request): (_, fn(Run) -> Request) = match start_point {
        StartPoint::Episode(index) => {
            let episode = content.story.episodes.get(index);
            (get_level_route(episode.map_or(0, |it| it.level_range.start)), Request::NewGame)
        }
        StartPoint::Level(index) => (get_level_route(index), Request::Play),
        StartPoint::Tomb(_) => (Some(Route::Tomb { depth: 1 }), Request::Play),
    };
    let rows = route.iter().flat_map(|route| {
        Difficulty::ALL.map(|difficulty| {
            let seed =
                if let StartPoint::Tomb(seed) = start_point { seed } else { Run::generate_seed() };
            let run = Run { route: route.clone(), difficulty, seed };
            Row::from_event(format_difficulty(difficulty), request(run))
                .with_hint(HINTS[difficulty as usize])
        })
    });
    let model_name = ["hound", "guard", "castellan"][stack.get_selected_index().min(2)];
    let page = Page::new(PageStyle::Compact, "Difficulty", rows).with_back_row();
    Page { initial_index: Difficulty::default() as usize, ..page }
        .with_blocks([ContentBlock::Image(PREVIEW_SIZE, render_portrait(&content, model_name))])
}

/// Renders the upper part of the model `model_name` over a radial gradient in the wall colour.
fn render_portrait(content: &Content, model_name: &str) -> Option<RgbaImage> {
    let wall_colour = content.textures.get("stone")?.get_average_colour();
    let sprite = content.models.get(model_name)?.nearest("idle")?;
    // The hound is most recognisable in side view.
    let sprite = sprite.image(0, if model_name == "hound" { sprite.views / 4 } else { 0 });
    let size = PREVIEW_SIZE.as_uvec2();
    let mut image = RgbaImage::from_fn(size.x, size.y, |x, y| {
        let centre_distance = UVec2::new(x, y).as_vec2().distance(size.as_vec2() / 2.0) / 95.0;
        let quantised_distance = (centre_distance * 9.0 + ((x + y) % 2) as f32 * 0.3).floor() / 9.0;
        Rgba(
            wall_colour
                .mix(GILT.foot, 0.4)
                .mix(INK, (0.25 + quantised_distance * 0.8).min(1.0))
                .rgba(),
        )
    });
    let mut opaque_rows =
        sprite.enumerate_pixels().filter(|pixel| pixel.2[3] >= 128).map(|pixel| pixel.1);
    let top = i64::from(opaque_rows.next()?);
    let height = i64::from(opaque_rows.last()?) - top;
    let y = (i64::from(size.y) - height - 5).max(6) - top;
    imageops::overlay(&mut image, &sprite, (i64::from(size.x) - i64::from(sprite.width())) / 2, y);
    Some(image)
}
