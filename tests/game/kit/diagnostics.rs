//! Tests of `raykeep check` on invalid files, and on valid files in varied encodings and layouts.

use crate::support::{ROOM_LEVEL, TestDirectory, assert_contains_all, encode_solid_png};

/// Returns each diagnostic of the first level, formatted as `line:column message (hint)`.
fn collect_diagnostics(directory: &TestDirectory, path: &str) -> Vec<String> {
    let format_line = |diagnostic: &serde_json::Value| {
        let [message, hint] =
            ["message", "hint"].map(|key| diagnostic[key].as_str().unwrap_or_default());
        format!("{}:{} {message} ({hint})", diagnostic["line"], diagnostic["column"])
    };
    directory.run_check_json(path)[0]["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(format_line)
        .collect()
}

#[track_caller]
fn assert_diagnostics(file: &str, text: &str, expected_prefixes: &[&str]) {
    let actual =
        collect_diagnostics(&TestDirectory::with_file(file, text), file.split('/').next().unwrap());
    let all_match =
        actual.iter().zip(expected_prefixes).all(|(actual, prefix)| actual.starts_with(prefix));
    assert!(all_match && actual.len() == expected_prefixes.len(), "{actual:#?}");
}

#[test]
fn unknown_texture_diagnostic_has_location_snippet_and_hint() {
    let directory = TestDirectory::with_file(
        "hall.toml",
        format!("{ROOM_LEVEL}[legend]\n1 = {{ wall = \"brik\" }}\n"),
    );
    let expected = "\
error: unknown texture `brik`
 --> hall.toml:7:14
  |
7 | 1 = { wall = \"brik\" }
  |              ^^^^^^
  |
  = help: did you mean `brick`?

";
    assert_eq!(directory.run_cli(&["check", "hall.toml"]).stderr, expected);
}

#[test]
fn diagnostic_on_long_line_keeps_column_number() {
    let row = format!("1>{}?1", ".".repeat(500));
    let directory = TestDirectory::with_file(
        "wide.toml",
        format!("map = '''\n{0}\n{row}\n{0}\n'''", "1".repeat(504)),
    );
    let output_text = directory.run_cli(&["check", "wide.toml"]).stderr;
    assert_contains_all(&output_text, &["wide.toml:3:503", "....?1"]);
    assert!(output_text.lines().all(|line| line.len() < 160), "{output_text}");
}

#[test]
fn check_reports_all_level_errors_in_one_run() {
    let level = "\
fgo = 3
floor = '#12345'
par = -1
music = 'music_tmb'
map = '''
111111
1>0e..
111111
'''
[legend]
e = { actor = 'gaurd', facing = 'wset' }
h = { actor = 'hound', with = { helth = {}, chase.speed = 'fast' } }
k = { wall = 'stone', key = 'gold' }
";
    let expected = [
        "1:1 unknown key `fgo` (did you mean `fog`?)",
        "2:9 `#12345` is not a colour (write six hex digits",
        "3:7 -1 is out of range (write 0 to 86400)",
        "4:9 unknown sound `music_tmb` (did you mean `music_tomb`?)",
        "7:3 unknown symbol `0` (floor is written `.`)",
        "11:15 unknown actor `gaurd` (did you mean `guard`?)",
        "11:33 unknown heading `wset` (did you mean `west`?)",
        "12:33 unknown component `helth` (did you mean `health`?)",
        "12:59 this must be a number (write it as in 2.5, with no quotes)",
        "13:23 `key` requires `door` (add `door = ...`, or remove `key`)",
    ];
    assert_diagnostics("level.toml", level, &expected);
}

#[test]
fn map_errors_have_cell_source_locations() {
    let map = |rows: &str| format!("map = '''\n{rows}\n'''");
    assert_diagnostics("a.toml", &map("  1111\n  1>. 1\n  1111"), &["3:5 the map is open"]);
    assert_diagnostics(
        "a.toml",
        &map("1111\n1><1\n1111"),
        &["3:3 the map has more than one start"],
    );
    assert_diagnostics("a.toml", &map("111\n1.1\n111"), &["1:1 the map has no start"]);
    assert_diagnostics("a.toml", "", &["1:1 this level has no map"]);
    assert_diagnostics("a.toml", "name = “Hall”", &["1:8 not valid TOML"]);
}

#[test]
fn definition_errors_have_source_locations() {
    let actor =
        "extends = 'guard'\nhealth.pionts = 3\nsprite.model = 'gard'\ndrops.actors = ['potoin']";
    let expected = [
        "2:8 unknown key `pionts` (did you mean `points`?)",
        "4:17 unknown actor `potoin` (did you mean `potion`?)",
        "3:16 unknown model `gard` (did you mean `guard`?)",
    ];
    assert_diagnostics("pack/assets/actors/a.toml", actor, &expected);
    let weapon = "extends = 'pistol'\nslot = 3\nmotion = 'lung'\nammo = 'bulets'";
    assert_diagnostics(
        "pack/assets/weapons/a.toml",
        weapon,
        &["3:10 unknown value `lung`", "4:8 unknown ammunition"],
    );
    let legend = "extends = 'legend'\nQ.wall = 'stoen'";
    assert_diagnostics("pack/assets/legend.toml", legend, &["2:10 unknown texture `stoen`"]);
    assert_diagnostics(
        "pack/assets/campaign.toml",
        "levels = ['gatehose']",
        &["1:11 unknown level"],
    );
    assert_diagnostics("pack/assets/textures/a.png", "text", &["null:null cannot read this image"]);
    assert_diagnostics("pack/assets/sounds/a.wav", "text", &["null:null cannot read this sound"]);
}

#[test]
fn inherited_error_is_reported_once_in_base_file() {
    let directory = TestDirectory::with_file(
        "assets/actors/z.toml",
        "extends = 'guard'\ngun.rnage = 3\ngun.sound = 'muskt'",
    );
    directory.write_file("assets/actors/a.toml", "extends = 'z'\ngun.damage = 1");
    let output =
        directory.write_file("assets/actors/b.toml", "extends = 'a'").run_cli(&["check", "."]);
    assert_eq!(output.stdout, ".: failed, 2 errors\n");
    assert_contains_all(&output.stderr, &["z.toml:2:5", "z.toml:3:13"]);
}

#[test]
fn unused_pack_file_produces_warning() {
    for (file, hint) in [
        ("assets/textures/wall.TIFF", "export the image as PNG"),
        ("assets/actor/ogre.toml", "move it directly into the directory `assets/actors`"),
        ("assets/rule.toml", "did you mean `rules.toml`"),
        ("levels/cave.toml.txt", "remove the .txt extension"),
    ] {
        assert_diagnostics(
            &format!("pack/{file}"),
            "",
            &[&format!("null:null this file is not used ({hint}")],
        );
    }
    assert_diagnostics("pack/assets/textures/wall.xcf", "", &[]);
}

#[test]
fn copy_paste_syntax_errors_have_specific_hints() {
    for (text, cause) in [
        (format!("name =\u{a0}'Hall'\n{ROOM_LEVEL}"), "non-standard whitespace"),
        (format!("```toml\n{ROOM_LEVEL}```"), "remove the ``` lines"),
        (ROOM_LEVEL.replace('\n', "\r"), "LF or CRLF"),
        (format!("floor = \"art\\wall.png\"\n{ROOM_LEVEL}"), "write a path with /"),
    ] {
        assert_contains_all(
            &collect_diagnostics(&TestDirectory::with_file("a.toml", text), "a.toml")[0],
            &[cause],
        );
    }
}

#[test]
fn check_rejects_cyclic_extends() {
    let directory = TestDirectory::with_file("assets/actors/a.toml", "extends = 'b'");
    directory.write_file("assets/actors/b.toml", "extends = 'a'");
    assert_contains_all(
        &collect_diagnostics(&directory, ".")[0],
        &["1:11 `extends` forms a cycle"],
    );
}

#[test]
fn reference_to_invalid_definition_is_not_reported_as_typo() {
    let directory = TestDirectory::with_file("assets/actors/ogre.toml", "health = {");
    directory.write_file("levels/a.toml", format!("{ROOM_LEVEL}legend.o.actor = 'ogre'"));
    assert_contains_all(
        collect_diagnostics(&directory, ".").last().unwrap(),
        &["the file of the actor `ogre` could not be used"],
    );
}

#[test]
fn cli_output_sanitises_control_characters() {
    let directory = TestDirectory::with_file(
        "levels/a\u{1b}[2J\u{9b}.toml",
        format!("{ROOM_LEVEL}floor = \"\\u001b]0;x\\u0007\\u202e\""),
    );
    directory.write_file("levels/b.toml", "map = '''\n1>\u{1b}[31m\r\u{9b}\n'''");
    directory.write_file(
        "assets/actors/\u{1b}c.toml",
        "\"\\u001b[1m\" = {}\nsprite.model = \"\\u009b\\r\"",
    );
    for args in
        [&["check", "."][..], &["check", "--json", "."], &["map", "levels/b.toml", "-o", "b.png"]]
    {
        let output = directory.run_cli(args);
        let output_text = output.stdout + &output.stderr;
        assert!(output_text.contains('\u{fffd}'), "{output_text}");
        assert!(
            !output_text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'),
            "{output_text:?}"
        );
    }
}

#[test]
fn level_parsing_ignores_encoding_and_whitespace_variants() {
    let clean = "floor = 'art/é 1.png'\nmap = '''\n 1111\n11v.1\n1.X11\n1111\n'''\n";
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let directory = TestDirectory::with_file("art/é 1.png", encode_solid_png(2, 2, [9; 3]));
    let check_fields = |name: &str, bytes: &[u8]| {
        let level = directory.write_file(name, bytes).run_check_json(name).remove(0);
        ["ok", "width", "height", "start", "diagnostics"].map(|key| level[key].clone())
    };
    let expected = check_fields("clean.toml", clean.as_bytes());
    assert_eq!(expected[0], true);
    for text in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\n    "),
        clean.replace('\n', "\n\t"),
        clean.replace('\n', " \t \n"),
        clean.replace("'''\n", "'''\n\n  \n").replace("\n'''", "\n\n'''"),
        clean.replace("'''", "\"\"\""),
        clean.replace('/', "\\"),
        clean.trim_end().into(),
    ] {
        assert_eq!(check_fields("MY LÉVEL.TOML", text.as_bytes()), expected, "{text:?}");
    }
    assert_eq!(check_fields("wide.toml", &utf16(&format!("\u{feff}{clean}"))), expected);
    directory.write_file("latin.toml", b"name = 'caf\xe9'");
    assert_contains_all(
        &collect_diagnostics(&directory, "latin.toml")[0],
        &["1:12 this file is not UTF-8 text"],
    );
}

#[test]
fn top_level_key_in_legend_table_has_specific_hint() {
    let level = format!("{ROOM_LEVEL}[legend]\nb = {{ actor = 'barrel' }}\nmusic = 'music_tomb'\n");
    assert_diagnostics(
        "hall.toml",
        &level,
        &["8:1 the symbol `music` is not one character (if it is a key"],
    );
}
