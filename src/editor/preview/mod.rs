//! What the two views draw. It follows the document by rebuilding only the cells that changed, and
//! needs no valid level.

mod actors;
mod camera;
mod geometry;
mod links;
mod picking;
mod plan;
mod render;
mod textures;

use std::sync::Arc;

pub use actors::{ActorInstance, ActorSource};
pub use camera::{FlyCamera, PlanCamera};
use geometry::Geometry;
pub use links::Link;
pub use picking::Face;
use textures::TextureCache;

use super::{document::LevelModel, files::LevelImageSource};
use crate::{
    grid::{Cell, Heights},
    raycast::Renderer,
};

/// Settings of the 3D view that are no part of the level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ViewOptions {
    pub hides_ceilings: bool,
    /// Whether fog and darkness are disabled.
    pub is_full_bright: bool,
}

pub struct Preview {
    model: LevelModel,
    options: ViewOptions,
    textures: TextureCache,
    geometry: Geometry,
    pub actors: Vec<ActorInstance>,
    pub links: Vec<Link>,
    /// Incremented on each change.
    pub revision: u64,
    renderer: Renderer,
}

impl Preview {
    pub fn new(model: &LevelModel, images: &LevelImageSource, options: ViewOptions) -> Self {
        let mut textures = TextureCache::new(model.content.clone(), images.clone());
        let actors = actors::list_actors(model, &mut textures);
        Self {
            model: model.clone(),
            options,
            geometry: Geometry::new(model, &mut textures, options.hides_ceilings),
            textures,
            links: links::list_links(model, &actors),
            actors,
            revision: 0,
            renderer: Renderer::default(),
        }
    }

    /// Brings the preview up to date with `model`. It does nothing if nothing has changed.
    pub fn update_level(
        &mut self,
        model: &LevelModel,
        images: &LevelImageSource,
        options: ViewOptions,
    ) {
        let has_same_content = Arc::ptr_eq(&self.model.content, &model.content);
        if has_same_content
            && Arc::ptr_eq(&self.model.symbols, &model.symbols)
            && Arc::ptr_eq(&self.model.definitions, &model.definitions)
            && self.options == options
        {
            return;
        }
        if !has_same_content {
            self.textures = TextureCache::new(model.content.clone(), images.clone());
        }
        if has_same_content && self.options.hides_ceilings == options.hides_ceilings {
            self.geometry.update_level(&self.model, model, &mut self.textures);
        } else {
            self.geometry = Geometry::new(model, &mut self.textures, options.hides_ceilings);
        }
        self.actors = actors::list_actors(model, &mut self.textures);
        self.links = links::list_links(model, &self.actors);
        (self.model, self.options, self.revision) = (model.clone(), options, self.revision + 1);
    }

    pub fn get_heights(&self, cell: Cell) -> Heights {
        self.geometry.terrain.get_heights(cell)
    }

    #[cfg(test)]
    pub fn describe_cell(
        &self,
        cell: Cell,
    ) -> (&crate::content::CellKind, crate::grid::Tile, Heights) {
        (self.geometry.get_kind(cell), self.geometry.terrain.tile(cell), self.get_heights(cell))
    }
}
