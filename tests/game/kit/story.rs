//! Pages, notes, episodes and named exits in `check`, `bot`, `replay` and `pack`.

use crate::support::{ROOM_LEVEL, TestDirectory, assert_contains_all, encode_solid_png};

/// Returns a level with a note on the way to an exit that leads to `next_level`.
fn build_level(next_level: &str) -> String {
    format!(
        "map = \"11111\\n1>NX1\\n11111\"
legend.N = {{ actor = 'note', with.note = {{ text = 'Hello', picture = 'stone' }} }}
legend.X = {{ actor = 'exit', with.next_level = '{next_level}' }}"
    )
}

/// Returns the names of the levels that `bot --campaign` plays in the pack `directory`.
fn list_played_levels(directory: &TestDirectory) -> Vec<String> {
    let output =
        directory.run_cli(&["bot", "--campaign", "--pack", ".", "--json", "--record", "r"]);
    assert_eq!(output.exit_code, Some(0), "{output:?}");
    let parse_name = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["level"].as_str().unwrap().into()
    };
    output.stdout.lines().map(parse_name).collect()
}

#[test]
fn bot_follows_named_exits_and_episodes_and_its_replay_verifies() {
    let campaign =
        "episodes = [{ title = 'A', levels = ['one', 'two'], pages = [{ text = 'Hi' }] },
        { title = 'B', levels = ['three'] }]";
    let directory = TestDirectory::with_file("assets/campaign.toml", campaign);
    directory.write_file("levels/one.toml", build_level("vault"));
    for name in ["two", "three", "vault"] {
        directory.write_file(&format!("levels/{name}.toml"), ROOM_LEVEL);
    }
    assert_eq!(list_played_levels(&directory), ["one", "vault", "two", "three"]);
    let output = directory.run_cli(&["replay", "r", "--verify"]);
    assert_eq!(output.exit_code, Some(0), "{output:?}");

    directory.write_file("levels/two.toml", build_level("one"));
    assert_eq!(list_played_levels(&directory), ["one", "vault", "two"]);
}

#[test]
fn check_locates_errors_in_campaign() {
    let long_page = format!("levels = []\n[[pages]]\ntext = '{}'", "é".repeat(10_001));
    let cases = [
        ("ending = 'x'", "neither `levels` nor `episodes`"),
        ("levels = []\nepisodes = [{ title = 'A', levels = ['gallery'] }]", ":1:"),
        ("[[episodes]]\ntitle = 'A'\nlevels = []", ":3:"),
        ("[[episodes]]\ntitle = 'A'\nlevels = ['galery']", ":3:11"),
        ("[[episodes]]\ntitle = 'A'\nlevels = ['gallery', 'gallery']", "is listed twice"),
        ("levels = ['gallery']\nsecret_levels = ['valt']", ":2:18"),
        ("levels = ['gallery']\n[[pages]]\nafter = 'galery'", ":3:9"),
        ("levels = ['gallery']\n[[pages]]\npicture = 'stoen'", "unknown texture `stoen`"),
        ("levels = ['gallery']\n[[pages]]\nafter = 'gallery'\nbefore = 'gallery'", "not both"),
        (&long_page, "limit of 10000 characters"),
    ];
    for (campaign, expected) in cases {
        let output = TestDirectory::with_file("pack/assets/campaign.toml", campaign)
            .run_cli(&["check", "pack"]);
        assert_contains_all(&output.stderr, &[expected]);
        assert_contains_all(&output.stdout, &["failed, 1 error"]);
    }
}

#[test]
fn check_locates_unknown_level_and_pictures() {
    let check_level = |text: String| {
        let output = TestDirectory::with_file("a.toml", text).run_cli(&["check", "a.toml"]);
        assert_eq!(output.exit_code, Some(1), "{output:?}");
        output.stderr
    };
    let errors = check_level(build_level("galery"));
    assert_contains_all(&errors, &["a.toml:3:", "unknown level `galery`", "gallery"]);
    let trigger = "triggers = [{ when = { time = 9 }, actions = [{ exit = 'valt' }] }]";
    let errors = check_level(format!("{trigger}\n{ROOM_LEVEL}"));
    assert_contains_all(&errors, &["a.toml:1:", "unknown level `valt`"]);
    let errors =
        check_level(build_level("gallery").replace("stone", "x1") + "\n[[after]]\npicture = 'x2'");
    assert_contains_all(&errors, &["a.toml:2:", "texture `x1`", "a.toml:5:", "texture `x2`"]);
}

#[test]
fn packed_archive_holds_pictures() {
    let campaign = "levels = ['one']\npages = [{ picture = 'chart' }]";
    let directory = TestDirectory::with_file("pack/assets/campaign.toml", campaign);
    directory
        .write_file("pack/levels/one.toml", ROOM_LEVEL)
        .write_file("pack/assets/textures/chart.png", encode_solid_png(300, 170, [9, 9, 9]));
    for args in [&["pack", "pack"][..], &["check", "--strict", "pack.zip"]] {
        let output = directory.run_cli(args);
        assert_eq!(output.exit_code, Some(0), "{output:?}");
    }
}

#[test]
fn check_names_missing_glyphs_in_story_text() {
    let campaign = "[[episodes]]\ntitle = '一'\ndescription = '二'\nending = '三'\nlevels = ['one']
        pages = [{ title = '四', text = '五' }]";
    let level = build_level("one").replace("Hello", "六") + "\nafter = [{ text = '七' }]";
    let directory = TestDirectory::with_file("pack/assets/campaign.toml", campaign);
    let output = directory.write_file("pack/levels/one.toml", level).run_cli(&["check", "pack"]);
    for character in "一二三四五六七".chars() {
        assert_contains_all(&output.stderr, &[&format!("no glyph for `{character}`")]);
    }
}

#[test]
fn tiled_note_and_named_exit_keep_letter_case() {
    let objects = r#"<object id="90" type="note" x="160" y="160"><point/><properties>
        <property name="note.title" value="Old Orders"/></properties></object>
        <object id="91" type="exit" x="160" y="160"><point/><properties>
        <property name="next_level" value="Deep Vault"/></properties></object></objectgroup>"#;
    let directory = TestDirectory::new();
    directory.run_cli(&["new", "."]);
    let read_text = |path| std::fs::read_to_string(directory.resolve_path(path)).unwrap();
    let map = read_text("levels/cellar.tmx").replacen("</objectgroup>", objects, 1);
    directory.write_file("levels/cellar.tmx", map);
    let output = directory.run_cli(&["convert", "levels/cellar.tmx", "-o", "out.toml"]);
    assert_eq!(output.exit_code, Some(0), "{output:?}");
    assert_contains_all(&read_text("out.toml"), &["Old Orders", "Deep Vault"]);
}

#[test]
fn campaign_that_extends_built_in_replaces_its_episodes_with_levels() {
    let text = "extends = 'campaign'\nlevels = ['labyrinth']";
    let game = raykeep::Game::new().with_file("assets/campaign.toml", text);
    let mut report = raykeep::diagnostic::Report::default();
    let content = game.content(&[], &mut report);
    assert_eq!(report.to_string(), "");
    assert_eq!(content.campaign.levels, ["labyrinth"]);
    assert!(content.campaign.ending.starts_with("The beacon burns"));
}
