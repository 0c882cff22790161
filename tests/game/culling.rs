//! Actor culling skips only invisible actors.

use image::RgbaImage;
use raykeep::testing::Scene;

/// Renders a dark room from its centre, with 100 actors far behind the camera followed by `actor`.
fn render_with_actor(actor: &str) -> RgbaImage {
    let (wall, floor) = ("1".repeat(43), format!("1{}1\n", ".".repeat(41)).repeat(6));
    let middle = format!("1{0}>{0}1\n", ".".repeat(20));
    let hidden_actors =
        "{ actor = 'bones', at = [1.5, 1.5] }, { actor = 'bones', at = [2.5, 1.5] },".repeat(50);
    let map = format!("{wall}\n{floor}{middle}{floor}{wall}");
    let level =
        format!("ambient = '#404040'\nmap = '''\n{map}\n'''\nactors = [{hidden_actors}{actor}]");
    Scene::new(&level).picture(160, 100)
}

#[test]
fn light_behind_camera_is_culled_unless_radius_reaches_view() {
    let render_light = |radius| {
        render_with_actor(&format!(
            "{{ actor = 'light', at = [15.5, 7.5], with.light.radius = {radius} }}"
        ))
    };
    assert!(render_light(12) != render_with_actor(""));
    assert!(render_light(5) == render_with_actor(""));
}

#[test]
fn sprite_outside_frustum_is_drawn_when_scale_overlaps_view() {
    let render_crate = |scale| {
        render_with_actor(&format!(
            "{{ actor = 'crate', at = [23.5, 9.4], with.sprite.scale = {scale} }}"
        ))
    };
    assert!(render_crate(4) != render_with_actor(""));
    assert!(render_crate(1) == render_with_actor(""));
}
