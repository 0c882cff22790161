//! An edit changes only its own bytes.

use super::{ROOM_TEXT, change_text, create_rect, create_texture, edit_text};
use crate::{
    editor::{
        document::{CellType, Document, Edit},
        operations::{Plane, Selection},
        rect::CellRect,
    },
    grid::{Angle, Cell},
    testing::built_in_content,
};

#[test]
fn brush_changes_one_character_of_indented_crlf_map() {
    let text = "# é\r\nmap = '''\r\n\t11111  \r\n\t1>.♣1 \r\n\t11111''' # end\r\n[legend]\r\n'♣'={actor='tree'}";
    let edited = edit_text(text, |edit| {
        edit.build_cells(&[Cell::new(2, 1)], &CellType::Door.create_entry())
    });
    assert_eq!(edited, text.replace(">.", ">D"));
}

#[test]
fn property_change_keeps_spacing_comments_and_key_order() {
    let text =
        "player.health.points=60 # low\nfog   =  0x10   # far\nplayer.walk.speed = 4\nmap = '>'";
    assert_eq!(
        change_text(text, |edit| edit.set_setting("fog", Some(5.into()))),
        text.replace("0x10", "5")
    );
    let with_par = text.replace("map", "par = 30\nmap");
    assert_eq!(change_text(text, |edit| edit.set_setting("par", Some(30.into()))), with_par);
    assert_eq!(change_text(&with_par, |edit| edit.set_setting("par", None)), text);
}

#[test]
fn actor_list_keeps_its_style_and_other_lines() {
    let first = "  { actor = 'lamp', at = [2.5, 1.5] },  # first\n";
    let text = format!(
        "{ROOM_TEXT}actors = [\n{first}  # second\n  {{ actor = 'lamp', at = [3.5, 1.5] }}\n]\n"
    );
    assert_eq!(
        change_text(&text, |edit| edit.set_element("actors", 0, None)),
        text.replace(first, "")
    );
    assert_eq!(
        edit_text(&text, |edit| edit.place_actor("guard", Cell::new(4, 2).centre(), Angle(0))),
        text.replace(
            " }\n]",
            " },\n  { actor = \"guard\", at = [4.5, 2.5], facing = \"east\" },\n]"
        )
    );
}

#[test]
fn cell_with_unique_symbol_keeps_symbol_when_changed() {
    let text = ROOM_TEXT.replace("1.....1", "1..ж..1") + "[legend]\n'ж' = {floor='mud'} # puddle\n";
    let edited =
        change_text(&text, |edit| edit.raise_plane(create_rect([3, 2, 3, 2]), Plane::Floor, 0.25));
    assert_eq!(edited, text.replace("'mud'}", "'mud', floor_height = 0.25}"));
}

#[test]
fn repeated_raises_leave_one_area_or_symbol() {
    let mut document = Document::new(ROOM_TEXT, built_in_content());
    for rect in [[2, 1, 3, 2], [2, 1, 3, 2], [5, 1, 5, 1], [5, 1, 5, 1]].map(create_rect) {
        let raise = |edit: &mut Edit| edit.raise_plane(rect, Plane::Floor, 0.25);
        document.apply_edit("Test", |edit| Ok(()).inspect(|()| raise(edit))).unwrap();
    }
    let additions = "areas = [\n    { from = [2, 1], to = [3, 2], floor_height = 0.5 },\n]\n\n[legend]\n\",\" = { floor_height = 0.5 }\n";
    assert_eq!(**document.get_text(), ROOM_TEXT.replace(">....", ">...,") + additions);
}

#[test]
fn link_writes_tags_and_trigger_section() {
    let text = "map = '''\n11211\n1>DX1\n11111\n'''\n";
    let edited = edit_text(text, |edit| {
        edit.paint_walls(&[Cell::new(2, 0)], &create_texture("lever"));
        let [switch, target] =
            [0, 1].map(|y| Selection::Cells(CellRect::from_cell(Cell::new(2, y))));
        edit.link_endpoints(switch, target)
    });
    let expected = "map = '''\n11#11\n1>aX1\n11111\n'''\n\n[legend]\n\"#\" = { wall = \"lever\", tag = \"lever\" }\n\
        a = { door = \"door_wood\", opens = \"trigger\", tag = \"gate\" }\n\n[[triggers]]\nwhen = { use = \"lever\" }\n\
        actions = [{ open = \"gate\" }]\n";
    assert_eq!(edited, expected);
}

#[test]
fn syntax_error_shows_map_and_refuses_edits_until_corrected() {
    let mut document = Document::new(&format!("{ROOM_TEXT}fog = = 3\n"), built_in_content());
    assert_eq!(document.get_model().symbols.size().to_array(), [7, 5]);
    let build_wall = |document: &mut Document| {
        document.apply_edit("Test", |edit| {
            edit.build_cells(&[Cell::new(2, 2)], &CellType::Wall.create_entry())
        })
    };
    assert!(build_wall(&mut document).unwrap_err().contains("cannot be parsed"));
    document.replace_text("Text", ROOM_TEXT);
    assert_eq!(build_wall(&mut document), Ok(()));
}

#[test]
fn empty_file_gains_map_on_first_edit() {
    let edited =
        edit_text("", |edit| edit.build_room(create_rect([4, 4, 6, 6]), &create_texture("stone")));
    assert_eq!(edited.trim(), "map = '''\n111\n1.1\n111\n'''");
}
