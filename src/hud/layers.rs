//! The UI nodes that show the HUD's canvases.

use std::{marker::PhantomData, ops::Deref};

use bevy::prelude::*;

use super::{DamageVignette, HeldWeapon, Minimap, Overlay, screen_effects::Scanlines};
use crate::{
    art::canvas::Canvas,
    session::FrameSet,
    view::{CanvasTexture, CanvasTexturePlugin, Layout},
};

/// Shows the HUD in the window.
pub struct HudLayersPlugin;

impl Plugin for HudLayersPlugin {
    fn build(&self, app: &mut App) {
        let style = Style {
            position_type: PositionType::Absolute,
            overflow: Overflow::clip(),
            ..default()
        };
        let root = app.world_mut().spawn((HudRoot, NodeBundle { style, ..default() })).id();
        app.add_systems(
            Update,
            update_root_node.after(FrameSet::Overlay).run_if(resource_changed::<Layout>),
        );
        // Back-to-front order.
        add_layer::<HeldWeapon>(app, root);
        add_layer::<Scanlines>(app, root);
        add_layer::<DamageVignette>(app, root);
        add_layer::<Minimap>(app, root);
        add_layer::<Overlay>(app, root);
    }
}

/// A canvas of the HUD.
pub(super) trait Layer: Resource + Deref<Target = Canvas> {
    /// Returns the layer's top-left corner in HUD pixels and its tint, or `None` if it is hidden.
    fn get_position_and_tint(&self) -> Option<(IVec2, Color)>;
}

impl Layer for Overlay {
    fn get_position_and_tint(&self) -> Option<(IVec2, Color)> {
        Some((IVec2::ZERO, Color::WHITE))
    }
}

/// Root UI node. It has the same bounds as the view and clips its children.
#[derive(Component)]
struct HudRoot;

#[derive(Component)]
struct LayerNode<L>(PhantomData<L>);

fn add_layer<L: Layer>(app: &mut App, root: Entity) {
    app.add_plugins(CanvasTexturePlugin::<L>::default());
    app.add_systems(Update, update_layer_node::<L>.after(FrameSet::Overlay));
    let image = UiImage::new(app.world().resource::<CanvasTexture<L>>().image.clone());
    app.world_mut()
        .spawn((LayerNode::<L>(PhantomData), ImageBundle { image, ..default() }))
        .set_parent(root);
}

fn build_absolute_style(corner: IVec2, size: IVec2) -> Style {
    let [left, top, width, height] =
        [corner.x, corner.y, size.x, size.y].map(|px| Val::Px(px as f32));
    Style { position_type: PositionType::Absolute, left, top, width, height, ..default() }
}

fn update_root_node(layout: Res<Layout>, mut root: Query<&mut Style, With<HudRoot>>) {
    let area = build_absolute_style(
        layout.corner.as_ivec2(),
        (layout.view * layout.view_scale).as_ivec2(),
    );
    root.iter_mut()
        .for_each(|mut style| *style = Style { overflow: Overflow::clip(), ..area.clone() });
}

fn update_layer_node<L: Layer>(
    layer: Res<L>,
    layout: Res<Layout>,
    mut node: Query<(&mut Style, &mut UiImage, &mut Visibility), With<LayerNode<L>>>,
) {
    let Ok((mut style, mut image, mut visibility)) = node.get_single_mut() else { return };
    let position_and_tint = layer.get_position_and_tint();
    visibility.set_if_neq(if position_and_tint.is_some() {
        Visibility::Inherited
    } else {
        Visibility::Hidden
    });
    if let Some((corner, colour)) = position_and_tint {
        let scale = layout.hud_scale as i32;
        style.set_if_neq(build_absolute_style(corner * scale, layer.size() * scale));
        if image.color != colour {
            image.color = colour;
        }
    }
}
