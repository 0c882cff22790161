//! The parts of LDtk's JSON format that the importer uses. A [`RawValue`] is parsed later, which
//! gives its location and skips the levels that are not loaded.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::colour::Rgb;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Project<'s> {
    pub json_version: String,
    pub default_grid_size: Option<u16>,
    #[serde(borrow)]
    pub defs: &'s RawValue,
    #[serde(borrow, default)]
    pub levels: Vec<LevelHeader<'s>>,
    #[serde(borrow, default)]
    pub worlds: Vec<World<'s>>,
}

#[derive(Deserialize)]
pub(super) struct World<'s> {
    pub identifier: String,
    #[serde(borrow)]
    pub levels: Vec<LevelHeader<'s>>,
}

/// A level as the project lists it, or the root of a level's own file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LevelHeader<'s> {
    /// A JSON string, whose location stands for the level.
    #[serde(borrow)]
    pub identifier: &'s RawValue,
    pub px_wid: u32,
    pub px_hei: u32,
    #[serde(rename = "__bgColor")]
    pub background: Option<Rgb>,
    pub bg_rel_path: Option<String>,
    pub external_rel_path: Option<String>,
    #[serde(borrow)]
    pub field_instances: Option<&'s RawValue>,
    /// Top layer first.
    #[serde(borrow)]
    pub layer_instances: Option<&'s RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub layers: Vec<LayerDefinition>,
    pub entities: Vec<EntityDefinition>,
    pub tilesets: Vec<TilesetDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub uid: i64,
    pub doc: Option<String>,
    #[serde(default)]
    pub int_grid_values: Vec<IntGridValue>,
    #[serde(default)]
    pub int_grid_values_groups: Vec<IntGridGroup>,
    #[serde(default)]
    pub tile_pivot_x: f32,
    #[serde(default)]
    pub tile_pivot_y: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct IntGridValue {
    pub value: u32,
    pub identifier: Option<String>,
    pub color: Rgb,
    pub tile: Option<TileRect>,
    pub group_uid: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct IntGridGroup {
    pub uid: i64,
    pub identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EntityDefinition {
    pub uid: i64,
    #[serde(default)]
    pub resizable_x: bool,
    #[serde(default)]
    pub resizable_y: bool,
    #[serde(default)]
    pub field_defs: Vec<FieldDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FieldDefinition {
    pub uid: i64,
    pub editor_display_mode: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TilesetDefinition {
    pub uid: i64,
    pub identifier: String,
    /// `None` for the icons that are built into LDtk.
    pub rel_path: Option<String>,
    pub tile_grid_size: u16,
    #[serde(rename = "__cWid")]
    pub column_count: u16,
    #[serde(default)]
    pub spacing: u16,
    #[serde(default)]
    pub padding: u16,
    #[serde(default)]
    pub custom_data: Vec<TileData>,
    #[serde(default)]
    pub enum_tags: Vec<EnumTag>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TileData {
    pub tile_id: u64,
    pub data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EnumTag {
    pub enum_value_id: String,
    pub tile_ids: Vec<u64>,
}

/// A region of a tileset's image, in pixels.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TileRect {
    pub tileset_uid: i64,
    pub x: u32,
    pub y: u32,
    pub w: u32,
    pub h: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum LayerKind {
    IntGrid,
    Entities,
    Tiles,
    AutoLayer,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LayerInstance<'s> {
    #[serde(skip)]
    pub json: &'s str,
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__type")]
    pub kind: LayerKind,
    #[serde(rename = "__cWid")]
    pub column_count: u32,
    #[serde(rename = "__cHei")]
    pub row_count: u32,
    #[serde(rename = "__gridSize")]
    pub grid_size: u16,
    #[serde(rename = "__opacity")]
    pub opacity: Option<f32>,
    #[serde(rename = "__pxTotalOffsetX", default)]
    pub offset_x: i16,
    #[serde(rename = "__pxTotalOffsetY", default)]
    pub offset_y: i16,
    #[serde(rename = "__tilesetDefUid")]
    pub tileset_uid: Option<i64>,
    pub layer_def_uid: i64,
    #[serde(default)]
    pub int_grid_csv: Vec<u32>,
    #[serde(default)]
    pub auto_layer_tiles: Vec<TileInstance>,
    #[serde(default)]
    pub grid_tiles: Vec<TileInstance>,
    #[serde(borrow)]
    pub entity_instances: Option<&'s RawValue>,
}

#[derive(Deserialize)]
pub(super) struct TileInstance {
    /// Position in the layer.
    pub px: [i32; 2],
    /// Position in the tileset's image.
    pub src: [u32; 2],
    /// Bit 0 flips horizontally, and bit 1 vertically.
    #[serde(rename = "f", default)]
    pub flip_bits: u8,
    #[serde(rename = "a")]
    pub opacity: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EntityInstance<'s> {
    #[serde(skip)]
    pub json: &'s str,
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(default)]
    pub iid: String,
    pub def_uid: Option<i64>,
    /// Position of the pivot in the layer.
    pub px: [f32; 2],
    #[serde(rename = "__pivot", default)]
    pub pivot: [f32; 2],
    pub width: f32,
    pub height: f32,
    #[serde(rename = "__tile")]
    pub tile: Option<TileRect>,
    #[serde(borrow)]
    pub field_instances: Option<&'s RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FieldInstance<'s> {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    /// Such as `Int`, `LocalEnum.Key` or `Array<Point>`.
    #[serde(rename = "__type")]
    pub type_name: String,
    #[serde(rename = "__value", borrow)]
    pub value: Option<&'s RawValue>,
    pub def_uid: Option<i64>,
}

/// A cell of the grid of an entity's layer.
#[derive(Deserialize)]
pub(super) struct GridPoint {
    pub cx: f32,
    pub cy: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EntityReference {
    pub entity_iid: String,
}
