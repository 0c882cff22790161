//! Tests of triggers, moving floors and floor effects.

mod actions;
mod errors;
mod events;
mod floors;
mod manual;

use raykeep::sim::{Door, Map, ScriptState};

use super::*;

/// Returns a scene for the map whose rows, between two rows of walls, are `row`.
fn create_corridor(row: &str, legend_and_triggers: &str) -> Scene {
    let walls = "1".repeat(row.chars().count());
    create_scene_with_legend(&format!("\n{walls}\n{row}\n{walls}\n"), legend_and_triggers)
}

/// Returns a `[[triggers]]` table with the event `when`, the list `actions` and the other `keys`.
fn format_trigger(when: &str, actions: &str, keys: &str) -> String {
    format!("\n[[triggers]]\nwhen = {{ {when} }}\nactions = [{actions}]\n{keys}\n")
}

fn get_script_state(scene: &mut Scene) -> ScriptState {
    scene.all::<ScriptState>().remove(0)
}

fn get_door_progress(scene: &mut Scene) -> f32 {
    scene.all::<Door>()[0].progress
}

/// Returns the floor and ceiling heights in column `x` of a corridor.
fn get_heights(scene: &Scene, x: i32) -> (f32, f32) {
    let heights = scene.resource::<Map>().get_heights(raykeep::grid::Cell::new(x, 1));
    (heights.floor, heights.ceiling)
}
