//! Converts a level's surfaces and atmosphere to the raycaster's format.

use std::collections::{BTreeMap, BTreeSet};

use image::RgbaImage;
use rayon::prelude::*;

use super::{CellKind, Draft, Level, LevelImages, Paint, Structure};
use crate::{
    colour::Rgb,
    content::{Content, resolution::fit_atlas, sprite_sheet::DEFAULT_FPS},
    grid::Grid,
    raycast::{Atmosphere, CellStyle, Scenery, Surface, Texture},
};

/// The surface of outside cells, visible through a grate.
static OUTSIDE_PAINT: Paint = Paint::Colour(Rgb::BLACK);

impl Level {
    /// Builds the raycaster's scenery, generating every texture that the level uses.
    pub(crate) fn build_scenery(&self, content: &Content) -> Scenery {
        let resolve = |paint: &Paint| resolve_texture(paint, &self.images, content);
        let (kind_indices, paints) = (self.kind_indices.clone(), self.list_visible_paints());
        assemble_scenery(kind_indices, &self.cell_kinds, paints, &self.draft, resolve)
    }

    /// Returns the paints of the cells that the map has or that triggers can make, and the sky's.
    pub(in crate::content) fn list_visible_paints(&self) -> BTreeSet<&Paint> {
        let mut used = vec![false; self.cell_kinds.len()];
        self.kind_indices.values().iter().for_each(|&kind| used[usize::from(kind)] = true);
        let variants = self.script.surface_variants.transitions.values();
        variants.for_each(|&kind| used[usize::from(kind)] = true);
        let used_kinds = self.cell_kinds.iter().zip(used).filter(|(_, is_used)| *is_used);
        let mut paints: BTreeSet<&Paint> =
            used_kinds.flat_map(|(kind, _)| kind.iter_paints()).collect();
        if paints.contains(&Paint::Sky) {
            paints.insert(&self.draft.sky);
        }
        paints
    }

    /// Returns the paint of every surface that the level can show, with repeats.
    pub(in crate::content) fn list_paints(&self) -> impl Iterator<Item = &Paint> {
        self.cell_kinds.iter().flat_map(CellKind::iter_paints)
    }

    /// Returns the first frame of `paint`. A colour gives a 1x1 image.
    pub(crate) fn render_paint(&self, paint: &Paint, content: &Content) -> RgbaImage {
        let image = match paint {
            Paint::Colour(_) | Paint::Sky => None,
            Paint::Texture(name) => content
                .textures
                .get(name)
                .and_then(|asset| asset.get_texture().frames.first().cloned()),
            Paint::Image(path) => {
                self.images.get(path).map(|sheet| sheet.get_frame(0, 0).into_owned())
            }
        };
        let solid_colour_image = || {
            RgbaImage::from_pixel(1, 1, self.compute_average_colour(paint, content).rgba().into())
        };
        image.unwrap_or_else(solid_colour_image)
    }

    /// Computes the average colour of `paint`, for maps. It may generate a texture, so cache the
    /// result.
    pub(crate) fn compute_average_colour(&self, paint: &Paint, content: &Content) -> Rgb {
        match paint {
            Paint::Colour(colour) => Some(*colour),
            Paint::Sky => None,
            Paint::Texture(name) => {
                content.textures.get(name).map(|asset| asset.get_average_colour())
            }
            Paint::Image(path) => {
                self.images.get(path).map(|sheet| Rgb::average(&sheet.get_frame(0, 0)))
            }
        }
        .unwrap_or(Rgb::BLACK)
    }
}

/// Builds scenery in which each value of `kind_indices` is an index into `cell_kinds`. Only
/// `paints` get textures.
pub(crate) fn assemble_scenery(
    kind_indices: Grid<u16>,
    cell_kinds: &[CellKind],
    paints: BTreeSet<&Paint>,
    draft: &Draft,
    resolve: impl Fn(&Paint) -> Texture + Sync,
) -> Scenery {
    let mut textures: BTreeMap<&Paint, Texture> =
        paints.into_par_iter().map(|paint| (paint, resolve(paint))).collect();

    fit_atlas(&mut textures);
    let fallback_texture = resolve(&OUTSIDE_PAINT);
    let texture = |paint: &Paint| textures.get(paint).unwrap_or(&fallback_texture).clone();
    let surface = |paint: &Paint| match paint {
        Paint::Colour(colour) => Surface::Colour(*colour),
        Paint::Sky => Surface::Sky,
        _ => Surface::Texture(texture(paint)),
    };
    let style = |kind: &CellKind| CellStyle {
        faces: kind.structure.faces().map(texture),
        jamb: kind.structure.get_jamb().map(texture),
        floor: surface(&kind.floor),
        ceiling: surface(&kind.ceiling),
        side: kind.get_side_paint().map(texture),
        is_outside: matches!(kind.structure, Structure::Outside),
    };
    let styles: Vec<CellStyle> = cell_kinds.iter().map(style).collect();
    Scenery::new(kind_indices, &styles, textures.get(&draft.sky), draft.get_atmosphere())
}

/// Returns the texture of `paint`, or black if it is undefined.
pub(crate) fn resolve_texture(paint: &Paint, images: &LevelImages, content: &Content) -> Texture {
    let resolved = match paint {
        Paint::Colour(colour) => Some(Texture::from_colour(*colour)),
        Paint::Sky => None,
        Paint::Texture(name) => content.textures.get(name).map(|asset| asset.get_texture().clone()),
        Paint::Image(path) => images
            .get(path)
            .map(|sheet| Texture::new(sheet.get_front_frames(), sheet.fps.unwrap_or(DEFAULT_FPS))),
    };
    resolved.unwrap_or_else(|| Texture::from_colour(Rgb::BLACK))
}

impl Draft {
    pub(crate) fn get_atmosphere(&self) -> Atmosphere {
        Atmosphere {
            fog_distance: *self.fog,
            fog_colour: self.fog_colour,
            ambient: self.ambient,
            ..Atmosphere::default()
        }
    }
}

impl CellKind {
    pub(crate) fn iter_paints(&self) -> impl Iterator<Item = &Paint> {
        let surfaces = [&self.floor, &self.ceiling].into_iter().chain(&self.side);
        self.structure.faces().into_iter().chain(self.structure.get_jamb()).chain(surfaces)
    }

    /// Returns the surface of the vertical faces of the floor and ceiling, unless it is theirs.
    fn get_side_paint(&self) -> Option<&Paint> {
        match &self.structure {
            // The faces above and below a push-wall must not reveal it.
            Structure::PushWall(faces) => Some(&faces[0]),
            _ => self.side.as_ref(),
        }
    }
}

impl Structure {
    /// Returns the surface of each face, in the order of [`crate::grid::Side::ALL`].
    pub fn faces(&self) -> [&Paint; 4] {
        match self {
            Self::Outside | Self::Floor => [&OUTSIDE_PAINT; 4],
            Self::Wall(faces) | Self::PushWall(faces) => faces.each_ref(),
            Self::Door(door) => [&door.panel; 4],
            Self::Grate(paint) => [paint; 4],
        }
    }

    fn get_jamb(&self) -> Option<&Paint> {
        if let Self::Door(door) = self { Some(&door.jamb) } else { None }
    }
}

/// Returns the map colour of `key` and of the doors that require it.
pub(crate) fn get_lock_colour(key: Option<&str>) -> Rgb {
    Rgb::hex(match key {
        None => 0xc87840,
        Some("gold") => 0xffd830,
        Some("silver") => 0xe0ecff,
        Some("red") => 0xff5048,
        Some("blue") => 0x5888ff,
        Some(_) => 0x58e0a8,
    })
}
