//! Episodes, and exits that name a level.

use super::{build_game, start_game};
use crate::{
    content::Difficulty,
    session::{Library, Request, Route, Run},
    sim::Stage,
    store::Records,
    support::TestDirectory,
};

const EPISODES: &str = "ending = 'Default ending.'
[[episodes]]
title = 'Summer'
description = 'It is warm.'
levels = ['one', 'two']
ending = 'Summer ends.'
[[episodes]]
title = 'Winter'
levels = ['three', 'four']
pages = [{ title = 'Snow' }]";

/// Returns level keys that make the exit lead to `level`.
fn format_named_exit(level: &str) -> String {
    format!("legend.X = {{ actor = 'exit', with.next_level = '{level}' }}")
}

#[test]
fn episodes_start_separately_and_have_own_endings() {
    let levels = ["one", "two", "three", "four"].map(|name| (name, ""));
    let mut game = start_game(&build_game(EPISODES, &levels), TestDirectory::new());
    let content = game.get_resource::<Library>().0.clone();
    assert_eq!(content.campaign.levels, ["one", "two", "three", "four"]);
    let run = Run { route: Route::Level("two".into()), difficulty: Difficulty::Easy, seed: 0 };
    assert_eq!(run.next(&content), None);

    game.activate_rows(&["Select level"]);
    let values = ["One", "Two", "Three", "Four"].map(|name| game.get_row(name).value.as_str());
    assert_eq!(values, ["", "Locked", "", "Locked"]);
    assert_eq!(game.activate_rows(&["Back", "New game"]).get_row("Summer").hint, "It is warm.");
    game.activate_rows(&["Summer", "Hard"]).complete_level().activate_rows(&["Next level"]);
    let text = game.complete_level().activate_rows(&["Continue"]).get_page_text();
    assert!(text.contains("Summer ends."), "{text}");

    assert_eq!(game.activate_rows(&["Next episode"]).read_pages(), ["Snow"]);
    let stage = game.get_resource::<Stage>();
    assert_eq!((stage.difficulty, &stage.carry), (Difficulty::Hard, &None));
    game.complete_level().activate_rows(&["Next level"]).complete_level();
    assert!(game.activate_rows(&["Continue"]).get_page_text().contains("Default ending."));
    game.activate_rows(&["Leave for title", "New game", "Winter", "Easy"]);
    assert_eq!(game.get_level_name(), "three");
}

#[test]
fn secret_levels_return_to_campaign_after_save_and_restart() {
    let campaign = "levels = ['one', 'two']\nsecret_levels = ['vault']
        pages = [{ after = 'one', title = 'Road' }, { after = 'crypt', title = 'Stairs' }]";
    let (to_vault, to_crypt) = (format_named_exit("vault"), format_named_exit("crypt"));
    let levels = [("one", &*to_vault), ("two", ""), ("vault", &to_crypt), ("crypt", "")];
    let definition = build_game(campaign, &levels);
    let mut game = start_game(&definition, TestDirectory::new());
    assert_eq!(game.activate_rows(&["Select level"]).get_row("Secret level").value, "Locked");
    game.activate_rows(&["Back", "New game", "Normal"]).complete_level();
    assert_eq!(game.activate_rows(&["Next level"]).get_level_name(), "vault");

    let mut game = start_game(&definition, game.quit_app());
    assert_eq!(game.activate_rows(&["Select level"]).get_row("Vault").value, "");
    game.activate_rows(&["Back", "Continue"]).complete_level().activate_rows(&["Next level"]);
    assert_eq!(game.get_level_name(), "crypt");
    game.complete_level().activate_rows(&["Play it again"]).complete_level();
    assert_eq!(game.activate_rows(&["Next level"]).read_pages(), ["Stairs", "Road"]);
    assert_eq!(game.get_level_name(), "two");
    assert!(game.get_resource::<Stage>().carry.is_some());
    assert!(game.get_resource::<Records>().get_level_record("vault", Difficulty::Normal).is_some());

    // Started on its own, the level has no campaign to return to.
    game.send_event(Request::Title).run_frames(2);
    game.activate_rows(&["Select level", "Crypt", "Normal"]).complete_level();
    assert_eq!(game.activate_rows(&["Continue"]).read_pages(), ["Stairs"]);
    assert_eq!(game.get_heading(), "Raykeep");
}

#[test]
fn named_exit_skips_levels_and_secret_level_after_last_leads_to_ending() {
    let (to_three, to_vault) = (format_named_exit("three"), format_named_exit("vault"));
    let levels = [("one", &*to_three), ("two", ""), ("three", &to_vault), ("vault", "")];
    let definition = build_game("levels = ['one', 'two', 'three']\nending = 'Done.'", &levels);
    let mut game = start_game(&definition, TestDirectory::new());
    game.activate_rows(&["New game", "Normal"]);
    for expected in ["three", "vault"] {
        assert_eq!(game.complete_level().activate_rows(&["Next level"]).get_level_name(), expected);
    }
    assert!(game.complete_level().activate_rows(&["Continue"]).get_page_text().contains("Done."));
}

#[test]
fn exit_to_unknown_level_reports_error_and_follows_campaign() {
    let levels = [("one", &*format_named_exit("../nowhere.toml")), ("two", "")];
    let mut game =
        start_game(&build_game("levels = ['one', 'two']", &levels), TestDirectory::new());
    game.activate_rows(&["New game", "Normal"]).complete_level().expect_error("../nowhere.toml");
    assert_eq!(game.activate_rows(&["Next level"]).get_level_name(), "two");
}

#[test]
fn trigger_shows_page_and_exits_to_named_level() {
    let trigger = "[[triggers]]\nwhen = { time = 0.2 }
        actions = [{ page = { title = 'Trap', picture = 'stone' } }, { exit = 'vault' }]";
    let levels = [("one", trigger), ("two", ""), ("vault", "")];
    let mut game =
        start_game(&build_game("levels = ['one', 'two']", &levels), TestDirectory::new());
    assert_eq!(game.activate_rows(&["New game", "Normal"]).run_seconds(0.5).read_pages(), ["Trap"]);
    assert_eq!(game.run_seconds(2.5).activate_rows(&["Next level"]).get_level_name(), "vault");
    assert_eq!(game.complete_level().activate_rows(&["Next level"]).get_level_name(), "two");
}
