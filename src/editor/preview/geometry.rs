//! The raycaster's terrain, scenery and heightmap, updated in the rectangle that an edit affects.

use std::{collections::HashMap, sync::Arc};

use glam::Vec2;

use super::textures::{PlanTile, TextureCache};
use crate::{
    colour::Rgb,
    content::{CellKind, Draft, Entry, Paint, Structure, assemble_scenery, infer_panel_axis},
    editor::{
        document::{CellType, LevelModel, UNKNOWN_ENTRY},
        rect::CellRect,
    },
    grid::{Cell, Grid, Heights, Panel, Terrain, Tile},
    raycast::{Heightmap, Scenery},
};

/// The kind of out-of-bounds cells.
const OUTSIDE_KIND_INDEX: u16 = 0;
/// An open cell under sky, which replaces the camera's cell while the camera is inside a solid.
pub const OPEN_KIND_INDEX: u16 = 1;
/// Rows whose planes are resolved at a time, which bounds the memory for them.
const BAND_HEIGHT: usize = 32;
/// Kinds that edits may add before the unused ones are discarded by a full rebuild.
const MAX_ADDED_KINDS: usize = 512;

/// A kind of cell as the plan draws it.
pub struct PlanStyle {
    pub tile: Arc<PlanTile>,
    pub cell_type: CellType,
}

/// The distinct kinds of cell. An index stays valid while kinds are added.
#[derive(Default)]
struct KindTable {
    kinds: Vec<CellKind>,
    plan_styles: Vec<PlanStyle>,
    indices: HashMap<CellKind, u16>,
}

impl KindTable {
    fn intern_kind(
        &mut self,
        kind: CellKind,
        cell_type: CellType,
        textures: &mut TextureCache,
    ) -> u16 {
        if let Some(&index) = self.indices.get(&kind) {
            return index;
        }
        // The loader reports a level with more kinds. The scenery allows two materials for each.
        let Ok(index) = i16::try_from(self.kinds.len() + 1).map(|count| count as u16 - 1) else {
            return OUTSIDE_KIND_INDEX;
        };
        kind.iter_paints().for_each(|paint| _ = textures.load_texture(paint));
        let plan_paint = match &kind.structure {
            Structure::Wall(faces) | Structure::PushWall(faces) => &faces[0],
            _ => &kind.floor,
        };
        let tile = textures.load_texture(plan_paint).1.clone();
        self.plan_styles.push(PlanStyle { tile, cell_type });
        self.kinds.push(kind.clone());
        self.indices.insert(kind, index);
        index
    }
}

pub struct Geometry {
    pub terrain: Terrain,
    pub scenery: Scenery,
    pub heightmap: Heightmap,
    pub kind_indices: Grid<u16>,
    table: KindTable,
    max_kind_count: usize,
    hides_ceilings: bool,
}

impl Geometry {
    pub fn new(model: &LevelModel, textures: &mut TextureCache, hides_ceilings: bool) -> Self {
        let size = model.symbols.size().max(glam::UVec2::ONE);
        let (rect, mut table) = (CellRect::from_size(Cell::default(), size), KindTable::default());
        for (structure, cell_type) in
            [(Structure::Outside, CellType::Outside), (Structure::Floor, CellType::Floor)]
        {
            let floor = Paint::Colour(Rgb::hex(0x202028));
            table.intern_kind(
                CellKind { structure, floor, ceiling: Paint::Sky, side: None },
                cell_type,
                textures,
            );
        }
        let mut kind_indices = Grid::filled(size.x, size.y, OUTSIDE_KIND_INDEX);
        let mut heights = Grid::filled(size.x, size.y, Heights::FLAT);
        resolve_cells(
            model,
            rect,
            hides_ceilings,
            &mut table,
            textures,
            |cell, index, cell_heights| {
                (kind_indices[cell], heights[cell]) = (index, cell_heights);
            },
        );
        let tiles = Grid::from_fn(size.x, size.y, |cell| build_tile(&table, &kind_indices, cell));
        let mut terrain = Terrain::new(tiles).with_heights(heights);
        rect.iter_cells().for_each(|cell| add_push_wall(&mut terrain, &table, &kind_indices, cell));
        let scenery = build_scenery(&table, &kind_indices, &model.definitions.settings, textures);
        let (heightmap, max_kind_count) =
            (Heightmap::new(&terrain, &scenery), table.kinds.len() + MAX_ADDED_KINDS);
        Self { terrain, scenery, heightmap, kind_indices, table, max_kind_count, hides_ceilings }
    }

    #[cfg(test)]
    pub fn get_kind(&self, cell: Cell) -> &CellKind {
        &self.table.kinds[usize::from(self.kind_indices[cell])]
    }

    /// Returns the style of `cell`, which may be out of bounds.
    #[inline]
    pub fn get_plan_style(&self, cell: Cell) -> &PlanStyle {
        let index = self.kind_indices.get(cell).copied().unwrap_or(OUTSIDE_KIND_INDEX);
        &self.table.plan_styles[usize::from(index)]
    }

    /// Changes the geometry from that of `old` to that of `new`.
    pub fn update_level(
        &mut self,
        old: &LevelModel,
        new: &LevelModel,
        textures: &mut TextureCache,
    ) {
        let [old_settings, settings] = [old, new].map(|model| &model.definitions.settings);
        let get_plane_settings = |draft: &Draft| {
            (
                draft.floor.clone(),
                draft.ceiling.clone(),
                draft.side.clone(),
                draft.floor_height,
                draft.ceiling_height,
            )
        };
        if old.symbols.size() != new.symbols.size()
            || get_plane_settings(old_settings) != get_plane_settings(settings)
            || self.table.kinds.len() > self.max_kind_count
        {
            *self = Self::new(new, textures, self.hides_ceilings);
            return;
        }
        let (rect, old_kind_count) = (find_changed_rect(old, new), self.table.kinds.len());
        let Self { terrain, scenery, heightmap, kind_indices, table, .. } = self;
        if let Some(rect) = rect {
            resolve_cells(
                new,
                rect,
                self.hides_ceilings,
                table,
                textures,
                |cell, index, heights| {
                    kind_indices[cell] = index;
                    terrain.set_heights(cell, heights);
                },
            );
        }
        if table.kinds.len() > old_kind_count || old_settings.sky != settings.sky {
            *scenery = build_scenery(table, kind_indices, settings, textures);
        }
        // A door's axis and a wall's height depend on its neighbours.
        if let Some(rect) = rect.and_then(|rect| rect.expand(1).intersect(new.get_bounds())) {
            for cell in rect.iter_cells() {
                scenery.set_style(cell, kind_indices[cell]);
                terrain.set(cell, build_tile(table, kind_indices, cell));
                add_push_wall(terrain, table, kind_indices, cell);
            }
            heightmap.rebuild_region(terrain, scenery, rect.min, rect.max);
        }
    }
}

/// Calls `store_cell` with the kind index and the heights of each cell of `rect`.
fn resolve_cells(
    model: &LevelModel,
    rect: CellRect,
    hides_ceilings: bool,
    table: &mut KindTable,
    textures: &mut TextureCache,
    mut store_cell: impl FnMut(Cell, u16, Heights),
) {
    // Keyed by the symbol and the addresses of the inherited paints, which is quick to hash.
    let mut cache = bevy::utils::HashMap::<(char, [*const Paint; 3]), (&Entry, u16)>::new();
    let mut previous = None;
    for top in (rect.min.y..=rect.max.y).step_by(BAND_HEIGHT) {
        let bottom = rect.max.y.min(top + BAND_HEIGHT as i32 - 1);
        let band = CellRect { min: Cell::new(rect.min.x, top), max: Cell::new(rect.max.x, bottom) };
        let plane_grid = model.resolve_planes(band);
        for cell in band.iter_cells() {
            let (symbol, inherited) = (model.get_symbol(cell), plane_grid.get_inherited(cell));
            let side = inherited.side.map_or(std::ptr::null(), std::ptr::from_ref);
            let key = (symbol, [std::ptr::from_ref(inherited.floor), inherited.ceiling, side]);
            let intern_kind = || {
                let entry = model.get_entry(symbol);
                let (structure, cell_type) = match entry.build_structure() {
                    Ok(structure) => (structure, CellType::from_entry(entry)),
                    Err(_) => (
                        UNKNOWN_ENTRY.build_structure().unwrap_or(Structure::Outside),
                        CellType::Wall,
                    ),
                };
                let planes = inherited.with_entry(entry);
                let ceiling = if hides_ceilings { Paint::Sky } else { planes.ceiling.clone() };
                let kind = CellKind {
                    structure,
                    floor: planes.floor.clone(),
                    ceiling,
                    side: planes.side.cloned(),
                };
                (entry, table.intern_kind(kind, cell_type, textures))
            };
            let (entry, index) = match previous {
                Some((previous_key, value)) if previous_key == key => value,
                _ => *cache.entry(key).or_insert_with(intern_kind),
            };
            previous = Some((key, (entry, index)));
            let Heights { floor, ceiling } = inherited.with_entry(entry).heights;
            store_cell(cell, index, Heights { floor, ceiling: ceiling.max(floor) });
        }
    }
}

fn get_structure<'a>(table: &'a KindTable, kind_indices: &Grid<u16>, cell: Cell) -> &'a Structure {
    &table.kinds[usize::from(kind_indices.get(cell).copied().unwrap_or(OUTSIDE_KIND_INDEX))]
        .structure
}

fn build_tile(table: &KindTable, kind_indices: &Grid<u16>, cell: Cell) -> Tile {
    let infer_axis = || infer_panel_axis(cell, |cell| get_structure(table, kind_indices, cell));
    match get_structure(table, kind_indices, cell) {
        Structure::Floor | Structure::PushWall(_) => Tile::Open,
        Structure::Outside | Structure::Wall(_) => Tile::Wall,
        Structure::Door(_) => Tile::Door(Panel { along: infer_axis(), progress: 0.0 }),
        Structure::Grate(_) => Tile::Grate(infer_axis()),
    }
}

/// Sets the tile of `cell` if it is a push-wall.
fn add_push_wall(terrain: &mut Terrain, table: &KindTable, kind_indices: &Grid<u16>, cell: Cell) {
    if matches!(get_structure(table, kind_indices, cell), Structure::PushWall(_)) {
        terrain.move_block(cell, Vec2::ZERO, Vec2::ZERO);
    }
}

fn build_scenery(
    table: &KindTable,
    kind_indices: &Grid<u16>,
    settings: &Draft,
    textures: &mut TextureCache,
) -> Scenery {
    textures.load_texture(&settings.sky);
    let paints =
        table.kinds.iter().flat_map(CellKind::iter_paints).chain([&settings.sky]).collect();
    assemble_scenery(kind_indices.clone(), &table.kinds, paints, settings, |it| {
        textures.get_texture(it)
    })
}

/// Returns the bounding rectangle of the cells whose symbol, entry or areas differ. Both maps must
/// have the same size.
fn find_changed_rect(old: &LevelModel, new: &LevelModel) -> Option<CellRect> {
    let (old_legend, new_legend) = (&old.definitions.legend, &new.definitions.legend);
    let symbols = old_legend.keys().chain(new_legend.keys()).copied();
    let redefined: Vec<char> =
        symbols.filter(|it| old_legend.get(it) != new_legend.get(it)).collect();
    let width = new.symbols.width().max(1) as usize;
    let rows = old.symbols.values().chunks(width).zip(new.symbols.values().chunks(width));
    let changed_cells = (0..).zip(rows).flat_map(|(y, (old_row, new_row))| {
        let is_changed = |&x: &usize| old_row[x] != new_row[x] || redefined.contains(&new_row[x]);
        let has_change = old_row != new_row || redefined.iter().any(|it| new_row.contains(it));
        let columns =
            has_change.then(|| [(0..width).find(is_changed), (0..width).rfind(is_changed)]);
        columns.into_iter().flatten().flatten().map(move |x| Cell::new(x as i32, y))
    });

    let (old_areas, new_areas) = (&old.definitions.areas, &new.definitions.areas);
    let prefix_length = old_areas.iter().zip(new_areas).take_while(|(a, b)| a == b).count();
    let [old_areas, new_areas] = [old_areas, new_areas].map(|areas| &areas[prefix_length..]);
    let suffix_length =
        old_areas.iter().rev().zip(new_areas.iter().rev()).take_while(|(a, b)| a == b).count();
    let changed_areas =
        [old_areas, new_areas].into_iter().flat_map(|it| &it[..it.len() - suffix_length]);
    let area_rects = changed_areas.flatten().map(CellRect::from_area);
    area_rects
        .chain(CellRect::from_cells(changed_cells))
        .reduce(CellRect::union)?
        .intersect(new.get_bounds())
}
