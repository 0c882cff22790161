//! `check` reports on-screen text that the font cannot draw.

use crate::support::{TestDirectory, assert_contains_all};

/// Writes a pack with a different character of `characters` in each kind of on-screen text.
fn write_pack(characters: [&str; 10]) -> TestDirectory {
    let [name, intro, sign, placed, key, pickup, weapon, caption, ending, author] = characters;
    let level = format!(
        "name = '{name}'\nintro = '{intro}'\nmap = '''\n1111111\n1>SK.X1\n1111111\n'''\n\
         legend.S = {{ actor = 'sign', with.sign.text = '{sign}' }}\n\
         legend.K = {{ actor = 'note', with.pickup.key = '{key}' }}\n\
         [[actors]]\nactor = 'sign'\nat = [4.5, 1.5]\nwith.sign.text = '{placed}'"
    );
    let directory = TestDirectory::new();
    for (path, text) in [
        ("levels/hall.toml", level),
        ("assets/actors/note.toml", format!("pickup.message = '{pickup}'")),
        ("assets/weapons/pistol.toml", format!("extends = 'pistol'\ntitle = '{weapon}'")),
        ("assets/sounds/pistol.toml", format!("extends = 'pistol'\ncaption = '{caption}'")),
        ("assets/campaign.toml", format!("levels = ['hall']\nending = '{ending}'")),
        ("assets/pack.toml", format!("author = '{author}'")),
    ] {
        directory.write_file(&format!("pack/{path}"), text);
    }
    directory
}

#[test]
fn check_names_missing_glyph_in_every_displayed_text() {
    let characters = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "🙂"];
    let output = write_pack(characters).run_cli(&["check", "pack"]);
    let expected = characters.map(|character| format!("no glyph for `{character}` (U+"));
    assert_contains_all(&output.stderr, &expected.each_ref().map(String::as_str));
    assert_contains_all(&output.stderr, &["U+1F642", "hall.toml:2:9"]);
    assert_contains_all(&output.stdout, &["hall.toml: ok"]);
}

#[test]
fn check_accepts_latin_cyrillic_and_greek_text() {
    let output =
        write_pack(["«Żółć» — Їжак, Ώρα, Vie\u{323}\u{302}t…"; 10]).run_cli(&["check", "pack"]);
    assert!(!output.stderr.contains("glyph"), "{}", output.stderr);
    assert_contains_all(&output.stdout, &["hall.toml: ok"]);
}
