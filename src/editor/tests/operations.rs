//! Operations, checked through the level that the game loads from the edited text.

use glam::{Vec2, Vec3};

use super::{
    ROOM_TEXT, change_text, create_rect, create_texture, edit_text, load_level, open_file,
};
use crate::{
    content::Structure,
    editor::{
        document::{CellType, Document},
        operations::{Clip, Plane, PlaneValue, find_fill_region},
        preview::Face,
    },
    grid::{Cell, Side},
    support::TestDirectory,
    testing::built_in_content,
};

fn get_floor_heights<const N: usize>(text: &str, cells: [[i32; 2]; N]) -> [f32; N] {
    let level = load_level(text);
    cells.map(|cell| level.terrain.get_floor_height(cell.into()))
}

#[test]
fn room_beyond_north_west_corner_shifts_areas_actors_and_patrols() {
    let text = format!(
        "{ROOM_TEXT}areas = [{{ from = [2, 2], to = [3, 2], floor_height = 0.25 }}]\n\
         actors = [{{ actor = 'guard', at = [4.5, 1.5], with.patrol.points = [[4, 1], [4, 3]] }}]\n"
    );
    let edited = edit_text(&text, |edit| {
        edit.build_room(create_rect([-3, -1, 0, 2]), &create_texture("brick"))
    });
    assert!(
        edited.contains("'''\n2222\n2..1111111\n2..1>....1\n2221.....1\n   1....X1\n"),
        "{edited}"
    );
    assert!(edited.contains("at = [7.5, 2.5], with.patrol.points = [[7, 2], [7, 4]]"), "{edited}");
    assert_eq!(
        get_floor_heights(&edited, [[4, 3], [5, 3], [6, 3], [7, 3]]),
        [0.0, 0.25, 0.25, 0.0]
    );
}

#[test]
fn resize_keeps_blank_margins_and_rejects_size_past_limit() {
    let level =
        load_level(&edit_text(ROOM_TEXT, |edit| edit.resize_map(create_rect([-2, -1, 9, 7]))));
    assert_eq!((level.size().to_array(), level.start.cell()), ([12, 9], Cell::new(3, 2)));
    let mut document = Document::new(ROOM_TEXT, built_in_content());
    let result = document.apply_edit("Test", |edit| edit.resize_map(create_rect([0, 0, 1024, 4])));
    assert!(result.unwrap_err().contains("1024×1024"));
    assert_eq!(&**document.get_text(), ROOM_TEXT);
}

#[test]
fn stairs_fit_higher_floor_beyond_top_step() {
    let edited = edit_text(ROOM_TEXT, |edit| {
        edit.raise_plane(create_rect([5, 1, 5, 3]), Plane::Floor, 0.375);
        edit.build_stairs(Cell::new(2, 2), Cell::new(4, 2))
    });
    assert_eq!(
        get_floor_heights(&edited, [[1, 2], [2, 2], [3, 2], [4, 2], [5, 2]]),
        [0.0, 0.125, 0.25, 0.375, 0.375]
    );
}

#[test]
fn door_between_raised_rooms_takes_their_floor_height() {
    let edited = edit_text(ROOM_TEXT, |edit| {
        let interior = edit.build_room(create_rect([6, 0, 10, 4]), &create_texture("stone"))?;
        [interior, create_rect([1, 1, 5, 3])]
            .into_iter()
            .for_each(|rect| edit.raise_plane(rect, Plane::Floor, 1.0));
        edit.build_cells(&[Cell::new(6, 2)], &CellType::Door.create_entry())
    });
    assert_eq!(get_floor_heights(&edited, [[6, 2]]), [1.0]);
}

#[test]
fn rotated_paste_turns_stairs_and_actors_and_omits_start() {
    let text = format!(
        "{ROOM_TEXT}areas = [{{ from = [2, 2], to = [4, 2], stairs.up = 'east' }}]\nactors = [{{ actor = 'guard', at = [5.5, 1.5] }}]\n"
    );
    let edited = edit_text(&text, |edit| {
        let clip =
            Clip { quarter_turn_count: 1, ..Clip::new(&edit.model, edit.model.get_bounds()) };
        edit.paste_clip(&clip, Cell::new(10, 0))
    });
    assert_eq!(get_floor_heights(&edited, [[12, 2], [12, 3], [12, 4]]), [0.25, 0.5, 0.75]);
    let guard = load_level(&edited).spawns.pop().unwrap().pose;
    assert_eq!((guard.position, guard.angle), (Vec2::new(13.5, 5.5), Side::South.angle()));
}

#[test]
fn move_carries_heights_of_partly_selected_area_and_leaves_floor() {
    let text = ROOM_TEXT.replace("1.....1", "1.2...1")
        + "areas = [{ from = [3, 1], to = [3, 3], floor_height = 0.25 }]\n";
    let edited =
        edit_text(&text, |edit| edit.move_region(create_rect([2, 2, 3, 2]), 0, Cell::new(4, 2)));
    let level = load_level(&edited);
    assert_eq!(level.kind(Cell::new(2, 2)).structure, Structure::Floor);
    assert!(matches!(level.kind(Cell::new(4, 2)).structure, Structure::Wall(_)));
    assert_eq!(get_floor_heights(&edited, [[5, 2]]), [0.25]);
}

#[test]
fn floor_fill_stops_at_walls_and_covers_actors() {
    let edited = change_text("map = '''\n1111111\n1>b1..1\n1111111'''", |edit| {
        edit.set_plane(
            &find_fill_region(&edit.model, Cell::new(1, 1), true),
            &PlaneValue::Floor(create_texture("grass")),
        );
    });
    let level = load_level(&edited);
    assert_eq!(
        [1, 2, 4].map(|x| level.kind(Cell::new(x, 1)).floor == create_texture("grass")),
        [true, true, false]
    );
}

#[test]
fn ray_finds_each_kind_of_face() {
    let text = ROOM_TEXT.replace("1.....1", "1...D.1")
        + "areas = [{ from = [3, 1], to = [3, 1], floor_height = 1 }]\n";
    let editor = open_file(&TestDirectory::with_file("a.toml", text), "a.toml");
    for (origin, direction, cell, face) in [
        ([1.5, 1.5], [1.0, 0.0, 0.0], [3, 1], Face::FloorSide(Side::West)),
        ([1.5, 1.5], [1.0, 0.0, -0.5], [2, 1], Face::Floor),
        ([1.5, 1.5], [0.0, 1.0, 2.5], [1, 2], Face::Ceiling),
        ([1.5, 1.5], [0.0, 1.0, 0.0], [1, 4], Face::Wall(Side::North)),
        ([4.5, 1.5], [0.0, 1.0, 0.0], [4, 2], Face::Panel(Side::North)),
        ([1.5, 2.5], [1.0, 0.0, 0.5], [4, 2], Face::CeilingSide(Side::West)),
    ] {
        let hit =
            editor.preview.cast_ray(Vec2::from(origin).extend(0.5), Vec3::from(direction)).unwrap();
        assert_eq!((hit.cell, hit.face), (cell.into(), face));
    }
}
