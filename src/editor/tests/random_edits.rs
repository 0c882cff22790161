//! Property tests of random edits to levels in many styles and encodings.

use glam::Vec2;
use proptest::{prelude::*, test_runner::RngSeed};

use super::{create_rect, create_texture, open_file};
use crate::{
    content::{Entry, Level},
    diagnostic::Report,
    editor::{
        Editor,
        document::{CellType, Edit, EditResult, Encoding, set_key},
        operations::{Clip, Plane, PlaneValue, Selection, find_fill_region},
        preview::{Preview, ViewOptions},
        rect::CellRect,
    },
    grid::{Angle, Cell, Side},
    support::{TestDirectory, scale_case_count},
};

/// Levels that between them use every TOML syntax for tables, arrays and the map.
const SAMPLES: [&str; 4] = [
    "# kept: top\nname   = 'Sections'  # kept: name\nceiling_height = 3\nplayer.health.points = 60\nfog = 1_0\n\
     player.walk.speed = 4\nmap = '''\n\n    111111111111  \n    1>...é.....1\n    1..........1\n    1....11D1111\n\
     \x20   1.a..1.....1\n    1....1..♣.X1\n    111111111111\n\n  '''\n\n# kept: areas\n[[areas]]\nfrom = [1, 3]\n\
     to = [4, 5]\nfloor_height = 0.25\n\n[[actors]]\nactor = \"guard\"\nat = [8.5, 1.5]\n\
     with.patrol.points = [[8, 1], [8, 2]]\n\n[[actors]]\nactor = \"lamp\"\nat = [3.5, 2.5]\n[actors.with.light]\nradius = 3\n\n\
     [legend.a]\nactor = \"hound\"\n# kept: legend\n[legend.\"é\"]\nfloor = \"grass\"\n[legend.\"♣\"]\nactor = \"tree\"\n",
    "ceiling = \"sky\"\nceiling_height = 2\nmap = \"\"\"\n\t1111111111\n\t1...'....1\n\t1........L\n\t1..T1....1\n\t1X..1....1\n\t1111111111\"\"\"\n\
     start = { at = [1.5, 1.5], facing = \"south\" }\nareas = [\n  # kept: stairs\n  { from = [5, 3], to = [8, 4], stairs = { up = \"east\" } },\n\
     \x20 { from = [1, 1], to = [2, 2], floor = \"grass\", tag = \"lawn\" }\n]\n\
     actors = [{ actor = \"guard\", at = [7.5, 1.5], with.health.points = 5 }, { actor = \"barrel\", at = [6.5, 1.5] }]\n\
     triggers = [{ when.use = \"lever\", actions = [{ open = \"gate\" }] }]\n\
     legend = { \"'\" = { floor = \"mud\" }, L = { wall = \"lever\", tag = \"lever\" }, T = { door = \"door_iron\", tag = \"gate\" } }",
    "map = \"11111111\\n1>.....1\\n1......1\\n1.....X1\\n11111111\" # kept: escapes\nlegend.q.wall = \"brick\"\nceiling_height = 4",
    "# kept: errors\nfog = \"thick\"\nunknown = 1\nmap = '''\n1111 111\n1..?..>1\n1.>..w.1\n11111111\n'''\n\
     actors = [{ at = [1, 1] }, { actor = \"nobody\", at = [2.5, 2.5] }]\n[legend]\nw = { wall = \"nothing\", door = 3 }\n",
];
const ENCODINGS: [Encoding; 4] =
    [Encoding::Utf8, Encoding::Utf8WithBom, Encoding::Utf16LittleEndian, Encoding::Utf16BigEndian];
const OPERATION_COUNT: u8 = 19;

/// An operation's number, the corners that it applies to, and a number that varies it.
type Step = (u8, [i32; 4], u8);

fn apply_step(edit: &mut Edit, (operation, corners, variant): Step) -> EditResult {
    let (rect, variant) = (create_rect(corners), usize::from(variant));
    let [first, second] = [Cell::new(corners[0], corners[1]), Cell::new(corners[2], corners[3])];
    let paint = create_texture(["brick", "grass", "stone"][variant % 3]);
    let legend: Vec<Entry> = edit.model.iter_legend().map(|(_, entry)| entry.clone()).collect();
    let actor_index = variant.checked_rem(edit.model.definitions.actors.len());
    let select_cell = |cell| Selection::Cells(CellRect::from_cell(cell));
    match (operation, actor_index) {
        (0, _) => edit.build_cells(&[first], &legend[variant % legend.len()])?,
        (1, _) => edit.build_cells(
            &rect.iter_cells().collect::<Vec<_>>(),
            &CellType::ALL[variant % 6].create_entry(),
        )?,
        (2, _) => _ = edit.build_room(rect, &paint)?,
        (3, _) => _ = edit.build_stairs(first, second)?,
        (4, _) => {
            edit.set_plane(&find_fill_region(&edit.model, first, true), &PlaneValue::Floor(paint))
        }
        (5, _) => edit.set_rect_plane(rect, &PlaneValue::Ceiling(paint)),
        (6, _) => edit.raise_plane(rect, [Plane::Floor, Plane::Ceiling][variant % 2], 0.25),
        (7, _) => edit.paint_face(first, Side::ALL[variant % 4], &paint),
        (8, _) => {
            _ = edit.place_actor(
                "guard",
                first.centre() + Vec2::splat(0.1),
                Angle::from_degrees(45.0),
            )?
        }
        (9, _) => _ = edit.move_region(rect, variant as u8 % 4, second)?,
        (10, _) => {
            let clip =
                Clip { quarter_turn_count: variant as u8 % 4, ..Clip::new(&edit.model, rect) };
            edit.paste_clip(&clip, second)?;
        }
        (11, _) => edit.clear_region(rect),
        (12, _) => edit.resize_map(rect.union(create_rect([1, 1, 6, 4])))?,
        (13, _) => _ = edit.link_endpoints(select_cell(first), select_cell(second))?,
        (14, _) => edit.set_setting(
            "intro",
            (variant % 2 == 0).then(|| "\"Quoted\" \\ and\na new line: ж".into()),
        ),
        (15, _) => edit.set_setting(
            "player",
            (variant % 2 == 0).then(|| toml::toml! { walk.speed = 5 }.into()),
        ),
        (16, Some(index)) => edit.set_element("actors", index, None),
        (17, Some(index)) => edit.modify_element("actors", index, |actor| {
            let overrides =
                [toml::toml! { health.armour = 2 }, toml::toml! { light = {} }, toml::Table::new()];
            set_key(actor, "with", overrides.get(variant % 4).map(|it| it.clone().into()));
        }),
        (_, index) => {
            _ = edit.link_endpoints(
                select_cell(first),
                index.map_or(select_cell(second), Selection::Actor),
            )?
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: scale_case_count(64) as u32,
        rng_seed: RngSeed::Fixed(19),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_edits_survive_save_and_undo_restores_file(
        (sample_index, encoding_index, is_crlf) in (0..SAMPLES.len(), 0..ENCODINGS.len(), any::<bool>()),
        steps in prop::collection::vec((0..OPERATION_COUNT, [-2..13, -2..8, -2..13, -2..8], any::<u8>()), 1..14),
    ) {
        let text = SAMPLES[sample_index].replace('\n', if is_crlf { "\r\n" } else { "\n" });
        let original_bytes = ENCODINGS[encoding_index].encode_text(&text);
        let home = TestDirectory::with_file("level.toml", &original_bytes);
        let save_and_read = |editor: &mut Editor| {
            editor.save_level(editor.file.path.clone());
            editor.flush_files();
            std::fs::read(home.resolve_path("level.toml")).unwrap()
        };
        let mut editor = open_file(&home, "level.toml");
        prop_assert!(editor.document.is_editable());
        for step in steps {
            let mut is_accepted = false;
            let result = editor.apply_edit("Test", |edit| apply_step(edit, step).inspect(|()| is_accepted = true));
            prop_assert_eq!(result.is_some(), is_accepted, "{:?}\n{}", editor.status, editor.document.get_text());
            editor.document.history.close_step();
        }

        let edited_bytes = save_and_read(&mut editor);
        let (reopened, edited_text) = (open_file(&home, "level.toml"), editor.document.get_text().clone());
        let (expected, actual) = (editor.get_model(), reopened.get_model());
        prop_assert_eq!(&expected.symbols, &actual.symbols, "{}", edited_text);
        prop_assert_eq!(&expected.definitions.table, &actual.definitions.table);
        prop_assert_eq!(&expected.definitions.legend, &actual.definitions.legend);
        prop_assert_eq!(&edited_bytes, &ENCODINGS[encoding_index].encode_text(&edited_text));
        prop_assert!(!is_crlf || !edited_text.replace("\r\n", "").contains('\n'));
        // The comment in the second sample's `areas` goes if the whole array does.
        for comment in text.lines().filter_map(|line| line.split_once("# kept")).filter(|it| it.1 != ": stairs") {
            prop_assert!(edited_text.contains(&format!("# kept{}", comment.1)), "{}", edited_text);
        }

        // The incrementally updated preview equals a new one, and what the game loads.
        let rebuilt = Preview::new(actual, &reopened.file.images, ViewOptions::default());
        let level = Level::parse(&edited_text, &actual.content, &mut Report::default());
        for cell in actual.symbols.cells() {
            let (kind, tile, heights) = editor.preview.describe_cell(cell);
            prop_assert_eq!((kind, tile, heights), rebuilt.describe_cell(cell));
            if let Some(level) = level.as_ref().filter(|_| actual.get_symbol(cell) != ' ') {
                prop_assert_eq!((kind, tile, heights), (level.kind(cell), level.terrain.tile(cell), level.terrain.get_heights(cell)));
            }
        }

        while editor.document.undo_step() {}
        prop_assert_eq!(save_and_read(&mut editor), original_bytes);
        while editor.document.redo_step() {}
        prop_assert_eq!(save_and_read(&mut editor), edited_bytes);
    }
}
