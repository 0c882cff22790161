//! Tests of the death, tally and ending screens.

use crate::{
    session::{Mode, Request, Route, Run},
    sim::{Outcome, Tick},
    support::TestGame,
};

#[test]
fn death_screen_offers_rewind_retry_and_load_after_grace_period() {
    let mut harness = TestGame::start_in_level("yard");
    assert_eq!(harness.run_seconds(14.0).kill_player().get_heading(), "");
    harness.run_seconds(1.1).tap_inputs("Space,Mouse Left,Pad A");
    assert_eq!(
        harness.get_heading(),
        "You have fallen",
        "input during the grace period must be ignored"
    );

    let rewound_seconds =
        harness.run_seconds(0.5).activate_rows(&["Rewind"]).get_resource::<Tick>().seconds();
    assert!((3.0..5.0).contains(&rewound_seconds), "{rewound_seconds}");
    harness.run_seconds(2.0);
    assert!(
        harness.kill_player().run_seconds(1.5).activate_rows(&["Retry"]).get_resource::<Tick>().0
            < 5
    );
    harness
        .kill_player()
        .run_seconds(1.5)
        .flush_writes()
        .activate_rows(&["Load game", "Chosen level"]);
    assert_eq!((harness.get_heading(), *harness.get_resource::<Outcome>()), ("", Outcome::Playing));
}

#[test]
fn tally_screen_compares_result_with_par_and_record() {
    let mut harness = TestGame::start_in_level("first");
    let page_text = harness.run_seconds(3.0).complete_level().get_page_text();
    assert_eq!(harness.get_heading(), "The First");
    assert!(
        page_text.contains("Within the par of 0:30") && page_text.contains("Time: 0:03, a record"),
        "{page_text}"
    );
    assert!(harness.sounds.contains(&"tally".into()));
    assert!(
        harness
            .activate_rows(&["Play it again"])
            .complete_level()
            .get_page_text()
            .contains("Time: 0:00, a record")
    );
    let page_text = harness
        .activate_rows(&["Play it again"])
        .run_seconds(31.0)
        .complete_level()
        .get_page_text();
    assert!(
        page_text.contains("Par is 0:30") && page_text.contains("Time: 0:31 Best 0:00"),
        "{page_text}"
    );
}

#[test]
fn tally_screen_skips_animation_on_press_and_confirms_leaving() {
    let mut harness = TestGame::start_in_level("first");
    harness.run_seconds(2.0).set_pressed("W", true).run_seconds(1.2).set_pressed("W", false);
    assert!(harness.get_page_text().contains("Time: 0:00"));
    assert!(harness.tap_inputs("Enter").get_page_text().contains("Time: 0:02"));
    assert_eq!(harness.activate_rows(&["Leave for title"]).get_heading(), "Leave?");
    assert_eq!(
        harness.activate_rows(&["Cancel", "Next level"]).get_resource::<Run>().route,
        Route::Level("last".into())
    );
}

#[test]
fn campaign_completion_shows_ending_and_unlocks_levels() {
    let mut harness = TestGame::start_at_title();
    assert_eq!(harness.activate_rows(&["Select level", "Last"]).get_selected_row().value, "Locked");
    harness
        .activate_rows(&["First", "Normal"])
        .complete_level()
        .activate_rows(&["Next level"])
        .complete_level();
    assert!(harness.activate_rows(&["Continue"]).get_page_text().contains("All is quiet."));
    assert_eq!(harness.activate_rows(&["Leave for title"]).get_mode(), Mode::Title);

    let mut harness = harness.restart_game();
    assert_eq!(harness.activate_rows(&["Select level"]).get_row("Last").value, "Finished");
    // The preview is rendered in a background task, so poll for it.
    let has_preview =
        |_| harness.run_frames(1).get_page_text().starts_with("(picture)\nThe First\n");
    assert!((0..100_000).any(has_preview), "{}", harness.get_page_text());
    assert_eq!(
        harness.activate_rows(&["Last", "Easy"]).get_resource::<Run>().route,
        Route::Level("last".into())
    );
}

#[test]
fn load_menu_lists_each_kind_of_autosave_and_earlier_saves() {
    let mut harness = TestGame::start_at_title();
    harness.activate_rows(&["New game", "Normal"]).tap_inputs("F5").flush_writes();

    // A loaded game continues to use the autosave slot of its `GameKind`.
    let mut harness = harness.restart_game();
    harness
        .activate_rows(&["Continue"])
        .complete_level()
        .activate_rows(&["Next level"])
        .flush_writes();
    for menu_path in
        [&["Select level", "First"][..], &["Select level", "Yard"], &["The Tomb", "Descend"]]
    {
        harness
            .send_event(Request::Title)
            .run_frames(2)
            .activate_rows(menu_path)
            .activate_rows(&["Normal"])
            .flush_writes();
    }
    let mut harness = harness.restart_game();
    harness.activate_rows(&["Load game"]);
    let slot_values =
        ["Campaign", "Tomb", "Chosen level"].map(|slot| harness.get_row(slot).value.as_str());
    assert_eq!(slot_values, ["The Last", "The Tomb, depth 1", "yard"]);

    harness
        .activate_rows(&["Back", "New game", "Easy"])
        .flush_writes()
        .tap_inputs("Escape")
        .activate_rows(&["Load game"]);
    assert_eq!(harness.get_row("Campaign").value, "The First");
    assert_eq!(harness.get_row("  Earlier").value, "The Last");
    assert_eq!(
        harness.activate_rows(&["  Earlier"]).get_resource::<Run>().route,
        Route::Level("last".into())
    );
}
