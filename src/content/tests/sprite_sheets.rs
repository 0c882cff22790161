//! Tests of sprite sheets: grids in file names, layout files, colour keys and mirrored views.

use std::{io::Cursor, sync::Arc};

use image::{ImageFormat, RgbaImage};

use crate::{
    Game,
    content::{Animation, Content, encode_png},
    diagnostic::Report,
    support::{TestDirectory, TestGame, assert_contains_all},
};

const BACKGROUND: [u8; 4] = [0, 255, 255, 255];
const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// Returns a PNG of 2x2 cells. The left half of each is `[column, row, 0]`, and the rest of the
/// image is `BACKGROUND`.
fn encode_sheet(columns: u32, rows: u32, margin: u32, spacing: u32) -> Vec<u8> {
    let measure = |count: u32| 2 * margin + count * (2 + spacing) - spacing;
    let mut image = RgbaImage::from_pixel(measure(columns), measure(rows), BACKGROUND.into());
    for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
        let [x, y] = [column, row].map(|index| margin + index * (2 + spacing));
        for y in [y, y + 1] {
            image[(x, y)] = [column as u8, row as u8, 0, 255].into();
        }
    }
    encode_png(&image)
}

fn load_pack(files: &[(&str, &[u8])]) -> Result<Arc<Content>, Report> {
    let directory = TestDirectory::new();
    for (name, contents) in files {
        directory.write_file(&format!("assets/{name}"), contents);
    }
    Report::require(|report| Some(Game::new().content(&[directory.get_root().into()], report)))
}

fn get_animation<'a>(content: &'a Content, model: &str, name: &str) -> &'a Animation {
    content.models.get(model).unwrap().animation(name).unwrap()
}

/// Returns each view's frames as `"<column><row>"`, followed by `m` if mirrored.
fn describe_frames(animation: &Animation) -> Vec<String> {
    let describe = |frame, view| {
        let image = animation.image(frame, view);
        assert_eq!(image.dimensions(), (2, 2));
        match [image[(0, 1)].0, image[(1, 1)].0] {
            [[column, row, 0, _], _] => format!("{column}{row}"),
            [_, [column, row, ..]] => format!("{column}{row}m"),
        }
    };
    let describe_view = |view| {
        (0..animation.frames).map(|frame| describe(frame, view)).collect::<Vec<_>>().join(" ")
    };
    (0..animation.views).map(describe_view).collect()
}

#[test]
fn file_name_grid_mirrors_three_and_five_views() {
    let content = load_pack(&[
        ("models/guard.walk.2x5.png", &encode_sheet(2, 5, 0, 0)),
        ("models/guard.aim.1x3.png", &encode_sheet(1, 3, 0, 0)),
        ("models/guard.pain.1x4.png", &encode_sheet(1, 4, 0, 0)),
    ])
    .unwrap();
    let describe = |name| describe_frames(get_animation(&content, "guard", name));
    assert_eq!(
        describe("walk"),
        ["00 10", "01 11", "02 12", "03 13", "04 14", "03m 13m", "02m 12m", "01m 11m"]
    );
    assert_eq!(describe("aim"), ["00", "01", "02", "01m"]);
    assert_eq!(describe("pain"), ["00", "01", "02", "03"]);
    assert!(get_animation(&content, "guard", "die").frames > 1);
}

#[test]
fn layout_selects_cells_views_and_timing() {
    let layout =
        b"cell = 2\nmargin = 3\nspacing = [1, 1]\ncolour_key = '#00ffff'\nfps = 5\nspan = 0.5\n\
        [animations]\n\
        idle = { rows = [0], transpose = true }\n\
        walk = { columns = [1, 2], rows = [0, 2, 1], fps = 12 }\n\
        aim = { cells = [[1], [2], [3], [14]], flip = true }\n\
        die = { cells = [4, 5, 5], looped = true }\n\
        pain = { image = 'guard.Hurt.png', margin = 0, spacing = 0, colour_key = 'none' }";
    let content = load_pack(&[
        ("models/guard.sheet.toml", layout),
        ("models/guard.png", &encode_sheet(5, 3, 3, 1)),
        ("models/guard.Hurt.png", &encode_sheet(2, 1, 0, 0)),
    ])
    .unwrap();
    let guard = content.models.get("guard").unwrap();
    let names: Vec<_> = guard.iter_animations().map(|(name, _)| name).collect();
    assert_eq!((names, guard.span), (vec!["aim", "die", "idle", "pain", "walk"], 0.5));
    let get = |name| get_animation(&content, "guard", name);
    assert_eq!(describe_frames(get("idle")), ["00", "10", "20", "30", "40", "30m", "20m", "10m"]);
    assert_eq!(describe_frames(get("walk")), ["10 20", "12 22", "11 21", "12m 22m"]);
    assert_eq!(describe_frames(get("aim")), ["10m", "20m", "30m", "42m"]);
    assert_eq!(describe_frames(get("die")), ["40 01 01"]);
    assert_eq!(describe_frames(get("pain")), ["00 10"]);
    assert_eq!([get("walk").fps, get("die").fps], [12.0, 5.0]);
    assert_eq!([get("walk").looped, get("die").looped, get("pain").looped], [true, true, false]);
    assert_eq!(
        [get("walk"), get("pain")].map(|animation| animation.image(0, 0)[(1, 0)][3]),
        [0, 255]
    );
}

#[test]
fn layouts_share_one_image_and_extend_each_other() {
    let content = load_pack(&[
        ("models/items.png", &encode_sheet(3, 2, 1, 0)),
        ("models/coins.sheet.toml", b"image = 'items.png'\ngrid = [3, 2]\nmargin = 1\ncells = [4]"),
        (
            "models/roast.sheet.toml",
            b"extends = 'coins'\ncells = [2]\ncolour_key = 'corner'\nflip = true",
        ),
        ("textures/lava.2x2.png", &encode_sheet(2, 2, 0, 0)),
        ("textures/lava.sheet.toml", b"fps = 3"),
    ])
    .unwrap();
    assert_eq!(describe_frames(get_animation(&content, "coins", "idle")), ["11"]);
    let roast = get_animation(&content, "roast", "idle").image(0, 0);
    assert_eq!([roast[(0, 0)].0, roast[(1, 0)].0], [BACKGROUND, [2, 0, 0, 0]]);
    let frames = content.textures.get("lava").unwrap().render_frames();
    let cells: Vec<_> = frames.iter().map(|frame| (frame[(0, 0)][0], frame[(0, 0)][1])).collect();
    assert_eq!(cells, [(0, 0), (1, 0), (0, 1), (1, 1)]);
}

#[test]
fn magenta_is_keyed_only_in_sprites_with_no_transparency() {
    let build = |right: [u8; 4]| {
        RgbaImage::from_fn(32, 16, |x, _| if x < 13 { MAGENTA } else { right }.into())
    };
    let (opaque, mut jpeg) = (build([90, 90, 90, 255]), Cursor::new(Vec::new()));
    image::DynamicImage::from(opaque.clone())
        .into_rgb8()
        .write_to(&mut jpeg, ImageFormat::Jpeg)
        .unwrap();
    let content = load_pack(&[
        ("models/opaque.png", &encode_png(&opaque)),
        ("models/lossy.jpg", jpeg.get_ref()),
        ("models/translucent.png", &encode_png(&build([0; 4]))),
        ("models/solid.png", &encode_png(&build(MAGENTA))),
        ("textures/wall.png", &encode_png(&opaque)),
    ])
    .unwrap();
    let get_alphas =
        |name| [10, 20].map(|x| get_animation(&content, name, "idle").image(0, 0)[(x, 8)][3]);
    assert_eq!(
        ["opaque", "lossy", "translucent", "solid"].map(get_alphas),
        [[0, 255], [0, 255], [255, 0], [255, 255]]
    );
    assert_eq!(content.textures.get("wall").unwrap().render_frames(), [opaque]);
}

#[test]
fn invalid_layout_reports_location_and_cause() {
    let repeated = format!("cells = {:?}", [0; 1025]);
    for (layout, expected) in [
        ("cell = 9", "cells of 9x9 do not fit in 6x4 pixels"),
        ("cell = 0", "cells of 0x0 do not fit"),
        ("cell = 'big'", "expected a whole number"),
        ("grid = [4, 1]", "do not divide into 4x1 equal cells"),
        ("grid = 0", "do not divide"),
        ("margin = 9", "do not divide"),
        ("cell = 2", "expected 1, 3, 4, 5 or 8 views, found 2"),
        ("cell = 2\nanimations.walk.rows = [2]", "`rows` has 2, and the sheet's are 0 to 1"),
        ("cell = 2\ncells = []", "expected 1 to 1024 cells"),
        (&repeated, "expected 1 to 1024 cells"),
        ("cell = 2\ncells = [[0], [1, 2], [3]]", "same number of cells"),
        ("image = 'imp.pgn'", "imp.png"),
        ("colour_key = 'pink'", "expected a colour"),
        ("animations.walk.colums = [0]", "columns"),
    ] {
        let files = [
            ("models/imp.sheet.toml", layout.as_bytes()),
            ("models/imp.png", &encode_sheet(3, 2, 0, 0)),
        ];
        let report = load_pack(&files).err().expect(layout);
        assert_contains_all(&report.to_string(), &["imp.sheet.toml:", expected]);
    }
    let report = load_pack(&[("models/imp.sheet.toml", b"")]).err().unwrap();
    assert_contains_all(&report.to_string(), &["no image such as `imp.png`"]);
}

#[test]
fn large_recipes_are_reduced_and_built_in_ones_are_not() {
    let recipe = b"size = [1024, 1024]\nlayers.base.ramp = 'iron'";
    let names: Vec<String> = (0..17).map(|index| format!("textures/{index}.toml")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), &recipe[..])).collect();
    let content = load_pack(&files).unwrap();
    let get_width = |name| content.textures.get(name).unwrap().get_texture().frames[0].width();
    assert_eq!(["0", "night_sky"].map(get_width), [512, 1024]);
}

#[test]
fn live_reload_applies_edited_layout() {
    let directory = TestDirectory::with_file("levels/a.toml", crate::support::ROOM_LEVEL);
    directory.write_file("assets/models/imp.png", encode_sheet(3, 1, 0, 0));
    let mut game = TestGame::watch_level(directory, "levels/a.toml");
    for (cells, expected) in [("[2]", "20"), ("[1, 0]", "10 00")] {
        game.write_and_reload("assets/models/imp.sheet.toml", format!("cell = 2\ncells = {cells}"));
        let content = &game.get_resource::<crate::sim::Stage>().content;
        assert_eq!(describe_frames(get_animation(content, "imp", "idle")), [expected]);
    }
}
