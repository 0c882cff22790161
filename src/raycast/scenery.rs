//! A level's static render data: textures, materials and atmosphere.

use std::{collections::HashMap, sync::Arc};

use super::{
    Texture,
    atlas::{Atlas, TextureId},
};
use crate::{
    colour::Rgb,
    grid::{Cell, Grid},
};

/// The material of a floor or ceiling.
#[derive(Clone, Debug)]
pub enum Surface {
    /// A solid colour.
    Colour(Rgb),
    /// A texture repeated in each cell, with its top edge to the north.
    Texture(Texture),
    /// No surface: the sky panorama is visible.
    Sky,
}

/// The textures and materials of one kind of cell.
#[derive(Clone, Debug)]
pub struct CellStyle {
    /// Face textures of the cell's wall, door, grate or push-wall, indexed by the
    /// [`Side`](crate::grid::Side) of each face. Grate texels with alpha below 128 are transparent.
    pub faces: [Texture; 4],
    /// Texture for the faces of adjacent walls that point into this cell, as in a door frame.
    pub jamb: Option<Texture>,
    /// Floor material.
    pub floor: Surface,
    /// Ceiling material.
    pub ceiling: Surface,
    /// Texture of the vertical faces of the floor and ceiling. If `None`, each uses its own
    /// material.
    pub side: Option<Texture>,
    /// Whether a wall of this style is outside the level, and so invisible against the sky.
    pub is_outside: bool,
}

#[cfg(test)]
impl CellStyle {
    /// Creates a style with the texture `face` on every side and no jamb.
    pub fn new(face: Texture, floor: Surface, ceiling: Surface) -> Self {
        let faces = std::array::from_fn(|_| face.clone());
        Self { faces, jamb: None, floor, ceiling, side: None, is_outside: false }
    }
}

/// Fog and ambient light. The default is black fog at 10 cells and white ambient light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Atmosphere {
    /// Distance in cells at which fog reaches its maximum, or 0 for no fog.
    pub fog_distance: f32,
    /// The colour that distant surfaces blend towards.
    pub fog_colour: Rgb,
    /// Whether fog applies to the sky as it does to a ceiling.
    pub fog_on_sky: bool,
    /// Ambient light colour, to which point lights are added.
    pub ambient: Rgb,
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self { fog_distance: 10.0, fog_colour: Rgb::BLACK, fog_on_sky: false, ambient: Rgb::WHITE }
    }
}

/// A level's static render data.
#[derive(Clone, Debug)]
pub struct Scenery {
    /// Its fog and ambient light, which may be changed between frames.
    pub atmosphere: Atmosphere,
    cells: Grid<u16>,
    face_textures: Vec<FaceTextures>,
    pub(super) atlas: Atlas,
    pub(super) sky: TextureId,
    /// Whether any material is the sky.
    pub(super) has_sky: bool,
    /// Floor and ceiling materials, deduplicated.
    pub(super) materials: Vec<PlaneMaterial>,
    /// Each cell's indices into `materials`: ceiling in the low 16 bits, floor in the high 16 bits.
    pub(super) cell_materials: Grid<u32>,
    /// Whether all values of `cell_materials` are equal.
    pub(super) has_uniform_materials: bool,
    /// The horizontal materials of each style, deduplicated, and each style's index into them.
    pub(super) material_sets: Vec<MaterialSet>,
    material_set_indices: Vec<u32>,
    /// Each style's value for `cell_materials`.
    style_materials: Vec<u32>,
}

impl Scenery {
    /// Returns the ceiling and floor colours if both are solid colours and the same in every cell.
    #[inline]
    pub(super) fn get_uniform_colours(&self) -> Option<[u32; 2]> {
        let packed_indices =
            *self.cell_materials.values().first().filter(|_| self.has_uniform_materials)?;
        match [packed_indices & 0xffff, packed_indices >> 16]
            .map(|material_index| &self.materials[material_index as usize])
        {
            [&PlaneMaterial::Colour(ceiling), &PlaneMaterial::Colour(floor)] => {
                Some([ceiling, floor])
            }
            _ => None,
        }
    }

    /// Builds scenery in which each value of `cells` is an index into `styles`. Out-of-bounds cells
    /// use the first style.
    ///
    /// The bottom edge of `sky` lies on the horizon, and it repeats so that its texels stay roughly
    /// square: once at 12:1, three times at 4:1. If `sky` is `None`, the sky is black.
    ///
    /// # Panics
    /// If `styles` is empty, an index in `cells` is out of range, or there are 65,535 or more
    /// distinct floor and ceiling materials.
    pub fn new(
        cells: Grid<u16>,
        styles: &[CellStyle],
        sky: Option<&Texture>,
        atmosphere: Atmosphere,
    ) -> Self {
        assert!(usize::from(cells.values().iter().copied().max().unwrap_or(0)) < styles.len());
        let black = Texture::from_colour(Rgb::BLACK);
        let mut atlas = Atlas::default();
        let mut texture_ids = HashMap::new();
        // They are created first, because the atlas identifies a texture by its address.
        let mut colour_textures = HashMap::new();
        for surface in styles.iter().flat_map(|style| [&style.floor, &style.ceiling]) {
            if let &Surface::Colour(colour) = surface {
                colour_textures.entry(colour).or_insert_with(|| Texture::from_colour(colour));
            }
        }
        let mut intern_texture = |texture: &Texture| {
            *texture_ids
                .entry(Arc::as_ptr(&texture.frames))
                .or_insert_with(|| atlas.add_texture(texture))
        };
        let sky = intern_texture(sky.unwrap_or(&black));
        let build_face_textures = |style: &CellStyle| {
            let [floor_side, ceiling_side] = [&style.floor, &style.ceiling].map(|surface| {
                intern_texture(match (&style.side, surface) {
                    (Some(texture), _) | (None, Surface::Texture(texture)) => texture,
                    (None, Surface::Colour(colour)) => &colour_textures[colour],
                    (None, Surface::Sky) => &black,
                })
            });
            FaceTextures {
                faces: style.faces.each_ref().map(&mut intern_texture),
                jamb: style.jamb.as_ref().map(&mut intern_texture),
                floor_side,
                ceiling_side,
                has_explicit_side: style.side.is_some(),
            }
        };
        let face_textures: Vec<_> = styles.iter().map(build_face_textures).collect();

        let (mut materials, mut material_indices) = (Vec::new(), HashMap::new());
        let mut intern_material = |surface: &Surface| {
            let material = match surface {
                Surface::Colour(colour) => PlaneMaterial::Colour(u32::from_le_bytes(colour.rgba())),
                Surface::Texture(texture) => PlaneMaterial::Texture(intern_texture(texture)),
                Surface::Sky => PlaneMaterial::Sky,
            };
            *material_indices.entry(material).or_insert_with(|| {
                materials.push(material);
                materials.len() as u32 - 1
            })
        };
        let style_materials: Vec<_> = styles
            .iter()
            .map(|style| intern_material(&style.ceiling) | intern_material(&style.floor) << 16)
            .collect();
        assert!(materials.len() < usize::from(u16::MAX));
        let (mut material_sets, mut set_indices) = (Vec::new(), HashMap::new());
        let intern_material_set = |index: usize| {
            let wall_top = PlaneMaterial::Texture(face_textures[index].faces[0]);
            let set = MaterialSet {
                ceiling: materials[style_materials[index] as usize & 0xffff],
                floor: materials[style_materials[index] as usize >> 16],
                roof: PlaneMaterial::Texture(face_textures[index].ceiling_side),
                wall_top: (!styles[index].is_outside).then_some(wall_top),
            };
            *set_indices.entry(set).or_insert_with(|| {
                material_sets.push(set);
                material_sets.len() as u32 - 1
            })
        };
        let material_set_indices = (0..styles.len()).map(intern_material_set).collect();
        let cell_materials = cells.map(|&style| style_materials[usize::from(style)]);
        let has_uniform_materials =
            cell_materials.values().windows(2).all(|pair| pair[0] == pair[1]);
        let has_sky = materials.contains(&PlaneMaterial::Sky);
        Self {
            atmosphere,
            cells,
            face_textures,
            atlas,
            sky,
            has_sky,
            materials,
            cell_materials,
            has_uniform_materials,
            material_sets,
            material_set_indices,
            style_materials,
        }
    }

    /// Gives `cell` the style at `style_index`.
    pub(crate) fn set_style(&mut self, cell: Cell, style_index: u16) {
        let materials = self.style_materials[usize::from(style_index)];
        self.has_uniform_materials &= self.cell_materials[cell] == materials;
        (self.cells[cell], self.cell_materials[cell]) = (style_index, materials);
    }

    #[inline]
    pub(super) fn get_face_textures(&self, cell: Cell) -> &FaceTextures {
        &self.face_textures[self.get_style_index(cell)]
    }

    /// Returns the index in `material_sets` of the style of `cell`.
    #[inline]
    pub(super) fn get_material_set_index(&self, cell: Cell) -> u32 {
        self.material_set_indices[self.get_style_index(cell)]
    }

    #[inline]
    pub(super) fn has_sky_ceiling(&self, cell: Cell) -> bool {
        self.material_sets[self.get_material_set_index(cell) as usize].ceiling == PlaneMaterial::Sky
    }

    #[inline]
    fn get_style_index(&self, cell: Cell) -> usize {
        self.cells.get(cell).copied().unwrap_or(0).into()
    }
}

/// Atlas IDs of the face textures of a [`CellStyle`].
#[derive(Clone, Debug)]
pub(super) struct FaceTextures {
    pub faces: [TextureId; 4],
    pub jamb: Option<TextureId>,
    /// The vertical faces of the floor and of the ceiling.
    pub floor_side: TextureId,
    pub ceiling_side: TextureId,
    /// Whether they are [`CellStyle::side`] rather than the default.
    pub has_explicit_side: bool,
}

/// The horizontal surfaces of a [`CellStyle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MaterialSet {
    pub floor: PlaneMaterial,
    pub ceiling: PlaneMaterial,
    /// The top of a roofed cell, seen from above.
    pub roof: PlaneMaterial,
    /// The top of a wall that ends under sky, or `None` if the wall is outside the level.
    pub wall_top: Option<PlaneMaterial>,
}

/// A [`Surface`] whose texture is in the atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum PlaneMaterial {
    Colour(u32),
    Texture(TextureId),
    Sky,
}
