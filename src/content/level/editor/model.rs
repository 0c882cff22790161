//! The editor-independent form of a map, which the Tiled and LDtk readers produce.

use std::{collections::HashMap, path::Path, rc::Rc};

use glam::{IVec2, UVec2, Vec2, Vec4};
use toml::Value;

use crate::{colour::Rgb, content::level::source_map::NamedSpan, diagnostic::Fault, grid::Cell};

/// A map in pixel coordinates, with groups, templates and tileset references resolved.
#[derive(Default)]
pub struct EditorMap {
    pub span: NamedSpan,
    /// The level's title if no property sets `name`.
    pub default_title: String,
    /// Pixels per cell.
    pub cell_size: UVec2,
    /// Size in cells, or `None` if the map is infinite.
    pub size: Option<UVec2>,
    /// The colour behind transparent pixels.
    pub background: Option<Rgb>,
    /// In ascending precedence.
    pub properties: Vec<Properties>,
    /// Default property values by class name.
    pub class_defaults: HashMap<String, Properties>,
    pub tiles: Vec<Tile>,
    /// Bottom layer first.
    pub layers: Vec<Layer>,
    /// Features that the reader found and that the game cannot reproduce.
    pub warnings: Vec<(NamedSpan, Fault)>,
}

/// An index into [`EditorMap::tiles`].
pub type TileIndex = u32;

/// Property names and values, as the editor spells them.
pub type Properties = Rc<[(String, Property)]>;

pub enum Property {
    /// A value that needs no interpretation.
    Literal(Value),
    /// Text that may spell a value of another type. The empty string means unset.
    Text(String),
    /// The image of a tile.
    Tile(TileIndex),
    List(Vec<Property>),
    /// `members` override the defaults of the class `name`.
    Class {
        name: String,
        members: Properties,
    },
}

pub struct Tile {
    /// File stem of the image that is generated from it.
    pub name: String,
    /// Candidate class names. The first known one applies.
    pub classes: Vec<String>,
    pub properties: Properties,
    pub image: TileImage,
    /// Diagonal, horizontal and vertical flip flags, applied in that order.
    pub flips: [bool; 3],
    /// Multiplies the opacity of its layer.
    pub opacity: u8,
}

pub enum TileImage {
    /// At least one frame, each with its duration in milliseconds.
    Frames(Vec<(ImageRegion, u32)>),
    /// A tile without an image, such as an IntGrid value.
    Colour(Rgb),
    /// The error is reported only if the tile is drawn.
    Invalid(Fault),
}

#[derive(Clone)]
pub struct ImageRegion {
    /// Relative to the level's directory.
    pub path: Rc<Path>,
    pub origin: UVec2,
    /// `None` for the whole image.
    pub size: Option<UVec2>,
    /// The colour that is transparent.
    pub colour_key: Option<Rgb>,
}

pub struct Layer {
    pub span: NamedSpan,
    /// The names that can determine its role, in descending precedence.
    pub names: Vec<String>,
    /// Default properties of its tiles and objects, in ascending precedence.
    pub properties: Vec<Properties>,
    /// Multiplies the colour channels. The fourth component is the opacity.
    pub tint: Vec4,
    /// Whether its tiles only texture the walls and floors that other layers define.
    pub is_overlay: bool,
    pub content: LayerContent,
}

pub enum LayerContent {
    /// Tiles that each fill one cell.
    Cells(Vec<(Cell, TileIndex)>),
    /// Tiles drawn unscaled, by the position of their top left pixel.
    Sprites(Vec<(IVec2, TileIndex)>),
    /// One image, optionally repeated along each axis.
    Image {
        position: IVec2,
        tile: TileIndex,
        repeats: [bool; 2],
        is_visible: bool,
    },
    Objects(Vec<Object>),
}

#[derive(Clone, Default)]
pub struct Object {
    pub span: NamedSpan,
    pub id: String,
    pub name: String,
    pub class: String,
    /// The origin of `shape`, in pixels.
    pub position: Vec2,
    /// Clockwise about `position`, in degrees.
    pub rotation: f32,
    pub shape: Shape,
    /// Whether the editor prevents resizing it, so that its size does not express a region.
    pub has_fixed_size: bool,
    pub tile: Option<TileIndex>,
    /// In ascending precedence.
    pub properties: Vec<Properties>,
}

/// In pixels, relative to the object's position.
#[derive(Clone, Default)]
pub enum Shape {
    #[default]
    Point,
    Rectangle {
        top_left: Vec2,
        size: Vec2,
    },
    Ellipse {
        size: Vec2,
    },
    Polygon(Rc<[Vec2]>),
    Polyline(Rc<[Vec2]>),
    Text,
}

impl EditorMap {
    pub fn get_tile(&self, index: TileIndex) -> &Tile {
        &self.tiles[index as usize]
    }

    pub fn add_tile(&mut self, tile: Tile) -> TileIndex {
        self.tiles.push(tile);
        self.tiles.len() as TileIndex - 1
    }
}

impl Tile {
    /// Creates a tile with no class, properties or flips.
    pub fn new(name: String, image: TileImage) -> Self {
        let properties = Properties::default();
        Self { name, classes: Vec::new(), properties, image, flips: [false; 3], opacity: u8::MAX }
    }
}

impl Shape {
    /// Returns the vertices of a polygon or polyline.
    pub fn get_vertices(&self) -> Option<&[Vec2]> {
        match self {
            Self::Polygon(vertices) | Self::Polyline(vertices) => Some(vertices),
            _ => None,
        }
    }
}
