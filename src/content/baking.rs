//! Paints a level's textures and bakes its sprites before they are seen. Each function yields after
//! each image, so that it also suits a single thread.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Weak},
};

use super::{Content, Dependencies, Figure, Level, Mention, Paint, RULE_MODELS};
use crate::tasks;

/// Fills the cache of each texture that `level` names.
pub(crate) async fn paint_textures(level: &Level, content: &Content) {
    for paint in level.list_visible_paints() {
        if let Paint::Texture(name) = paint
            && let Some(asset) = content.textures.get(name)
        {
            asset.get_texture();
            tasks::yield_now().await;
        }
    }
}

/// The models that a level can show. Their sprites are freed once no level's models include them.
#[derive(Default)]
pub(crate) struct LevelModels {
    weapons: Vec<Arc<Figure>>,
    actors: BTreeMap<String, Arc<Figure>>,
}

impl LevelModels {
    pub fn new(level: &Level, content: &Content) -> Self {
        let mentions = (level.spawns.iter().flat_map(|spawn| spawn.actor.mentions()))
            .chain(level.script.iter_references())
            .chain(RULE_MODELS.map(Mention::Model))
            .chain(content.weapons.iter().map(|(name, _)| Mention::Weapon(name)));
        let mut dependencies = Dependencies::default();
        dependencies.add_mentions(mentions, content);
        let weapons: BTreeSet<String> =
            content.weapons.iter().map(|(_, weapon)| weapon.model.clone()).collect();
        let actors = (dependencies.models.difference(&weapons))
            .filter_map(|name| Some((name.clone(), content.models.get(name)?.get_instance())));
        Self {
            actors: actors.collect(),
            weapons: weapons.iter().filter_map(|name| content.models.get(name).cloned()).collect(),
        }
    }

    /// Returns the figure of the model `name`, if it is an actor's.
    pub fn get_figure(&self, name: &str) -> Option<&Arc<Figure>> {
        self.actors.get(name)
    }

    /// Returns a task that bakes every frame of the figures that still exist. The `idle` animations
    /// come first, because a level starts with them.
    pub fn bake_sprites(&self) -> impl Future<Output = ()> + use<> {
        let weapons = self.weapons.iter().map(|figure| (Arc::downgrade(figure), true));
        let actors = self.actors.values().map(|figure| (Arc::downgrade(figure), false));
        let figures: Vec<(Weak<Figure>, bool)> = weapons.chain(actors).collect();
        async move {
            for is_idle in [true, false] {
                for (figure, is_weapon) in &figures {
                    let Some(figure) = figure.upgrade() else { continue };
                    bake_figure(&figure, *is_weapon, |name| (name == "idle") == is_idle).await;
                }
            }
        }
    }
}

/// Bakes the animations of `figure` whose name satisfies `is_selected`.
async fn bake_figure(figure: &Figure, is_weapon: bool, is_selected: impl Fn(&str) -> bool) {
    let animations: Vec<_> =
        figure.iter_animations().filter(|(name, _)| is_selected(name)).collect();
    for (_, animation) in animations {
        for frame in 0..animation.frames {
            for view in 0..animation.views {
                if is_weapon {
                    _ = animation.get_front_image(frame)
                } else {
                    _ = animation.get_sprite(frame, view)
                }
                tasks::yield_now().await;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_share_sprites_and_free_those_of_other_models() {
        let content = crate::Game::new().content(&[], &mut Default::default());
        let load_models = |actors: &str| {
            let text =
                format!("map = '''\n11111\n1>{actors}1\n11111\n'''\nlegend.x.actor = 'target'");
            let level = Level::parse(&text, &content, &mut Default::default()).unwrap();
            LevelModels::new(&level, &content)
        };
        let (first, second) = (load_models("bx"), load_models("bb"));
        let [barrel, target] = ["barrel", "target"].map(|it| Arc::downgrade(&first.actors[it]));
        drop(first);
        assert!(Arc::ptr_eq(&barrel.upgrade().unwrap(), &second.actors["barrel"]));
        assert!(target.upgrade().is_none());
    }
}
