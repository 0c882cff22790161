//! The Tomb start screen and its seed entry keypad.

use bevy::{ecs::system::SystemParam, prelude::*};
use jiff::Timestamp;

use super::{
    format_difficulty,
    title::{DifficultyScreen, StartPoint},
};
use crate::{
    content::Difficulty,
    hud::style::{PLAIN, QUIET},
    menus::{
        ContentBlock, HandleInput, MenuApp, MenuContext, Screen,
        navigation::navigate_page,
        navigation_input::MenuInput,
        page::{Page, PageStyle, Row},
        schedules::CurrentInput,
    },
    session::{Notice, Route, Run},
    store::Records,
};

pub fn plugin(app: &mut App) {
    app.add_screen(build_tomb_page).add_screen(build_seed_entry_page);
    app.add_systems(HandleInput, handle_seed_input.before(navigate_page));
}

/// Starts the Tomb. Holds the generator seed.
#[derive(Clone, Copy)]
pub struct TombScreen(pub u64);

impl Screen for TombScreen {}

/// The keypad. Holds the number entered so far.
#[derive(Clone, Copy)]
struct SeedEntryScreen(Option<u64>);

impl Screen for SeedEntryScreen {}

/// The progress of a Tomb run, for the pause and end-of-level screens.
#[derive(SystemParam)]
pub struct TombStatus<'w> {
    run: Option<Res<'w, Run>>,
    records: Res<'w, Records>,
}

impl TombStatus<'_> {
    /// Returns a block with the run's depth and seed, or `None` outside the Tomb.
    pub fn build_block(&self) -> Option<ContentBlock> {
        let Run { route: Route::Tomb { depth }, seed, difficulty } = self.run.as_deref()? else {
            return None;
        };
        let depth_record = self.records.get_max_tomb_depth(*difficulty);
        let text = format!("Depth {depth} · Deepest {depth_record} · Seed {seed}");
        Some(ContentBlock::Paragraph(text, QUIET))
    }
}

fn build_tomb_page(In(TombScreen(seed)): In<TombScreen>, records: Res<Records>) -> Page {
    let rows = [
        Row::from_screen("Descend", DifficultyScreen(StartPoint::Tomb(seed))),
        Row::new("Today's seed", |menu| {
            menu.stack.update_top_screen(TombScreen(Run::get_daily_seed(Timestamp::now())))
        }),
        Row::from_screen("Enter a seed", SeedEntryScreen(None)),
        Row::new("Another seed", |menu| {
            menu.stack.update_top_screen(TombScreen(Run::generate_seed()))
        }),
    ];
    let description = "It has no bottom. The same seed digs the same levels, so share this one:";
    let depth_record = Difficulty::ALL.map(|difficulty| {
        let depth = records.get_max_tomb_depth(difficulty);
        ContentBlock::LabelledValue(
            format!("Deepest on {}", format_difficulty(difficulty)),
            if depth == 0 { "None yet".into() } else { depth.to_string() },
        )
    });
    let blocks = [
        ContentBlock::Paragraph(description.into(), PLAIN),
        ContentBlock::LargeText(seed.to_string()),
    ];
    Page::new(PageStyle::Compact, "The Tomb", rows)
        .with_back_row()
        .with_blocks(blocks)
        .with_blocks(depth_record)
}

fn build_seed_entry_page(In(SeedEntryScreen(entered_seed)): In<SeedEntryScreen>) -> Page {
    let make_key_row = move |label: String, menu_input: MenuInput| {
        Row::new(label, move |menu| _ = apply_keypad_input(menu, entered_seed, menu_input))
    };
    let digit = |digit: u8| make_key_row(digit.to_string(), MenuInput::Digit(digit));
    let done = Row::new("Done", move |menu| {
        menu.close_screen();
        entered_seed.into_iter().for_each(|seed| menu.stack.update_top_screen(TombScreen(seed)));
    });
    let rows =
        (1..=9).map(digit).chain([make_key_row("Erase".into(), MenuInput::Erase), digit(0), done]);
    let display_text = entered_seed.map(|seed| seed.to_string()).unwrap_or_default() + "_";
    Page { initial_index: 11, ..Page::new(PageStyle::Keypad, "Seed", rows) }
        .with_blocks([ContentBlock::LargeText(display_text)])
}

/// Takes typed digits and erases for the keypad. On the Tomb screen, a digit opens the keypad.
fn handle_seed_input(mut menu: MenuContext, mut input: ResMut<CurrentInput>) {
    if matches!(**input, Some(MenuInput::Digit(_)))
        && menu.stack.get_top_screen::<TombScreen>().is_some()
    {
        menu.stack.push_screen(SeedEntryScreen(None));
    }
    if let Some(&SeedEntryScreen(entered_seed)) = menu.stack.get_top_screen() {
        input.take_if(|menu_input| apply_keypad_input(&mut menu, entered_seed, *menu_input));
    }
}

/// Applies a digit or erase input to `entered_seed`. Returns whether `menu_input` was consumed.
fn apply_keypad_input(
    menu: &mut MenuContext,
    entered_seed: Option<u64>,
    menu_input: MenuInput,
) -> bool {
    let new_seed = match menu_input {
        MenuInput::Erase => entered_seed.map(|seed| seed / 10).filter(|&seed| seed > 0),
        MenuInput::Digit(digit) => {
            let extended_seed = entered_seed
                .unwrap_or(0)
                .checked_mul(10)
                .and_then(|shifted| shifted.checked_add(digit.into()));
            if extended_seed.is_none() {
                menu.send_event(Notice::error(format!("The maximum seed is {}", u64::MAX)));
            }
            extended_seed.or(entered_seed)
        }
        _ => return false,
    };
    menu.play_sound("menu_move");
    menu.stack.update_top_screen(SeedEntryScreen(new_seed));
    true
}
