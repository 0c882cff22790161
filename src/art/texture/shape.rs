//! Layer shapes, evaluated as signed distance fields.

use glam::{IVec2, Vec2};

use super::{
    layer::{Coordinate, Layer},
    noise::Seed,
};
use crate::diagnostic::Fault;

const MAX_POINTS: usize = 256;
const MAX_BITMAP_BYTES: usize = 16_384;

/// An axis-aligned bounding box, in texels.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: Vec2,
    pub size: Vec2,
}

impl From<[Coordinate; 4]> for Bounds {
    fn from([x, y, width, height]: [Coordinate; 4]) -> Self {
        Self { min: Vec2::new(*x, *y), size: Vec2::new(*width, *height).max(Vec2::splat(0.1)) }
    }
}

impl Bounds {
    fn from_points(points: impl Iterator<Item = Vec2>, margin: f32) -> Self {
        let (min, max) = points
            .fold((Vec2::MAX, Vec2::MIN), |(min, max), point| (min.min(point), max.max(point)));
        Self { min: min - margin, size: (max - min + 2.0 * margin).max(Vec2::splat(0.1)) }
    }

    pub fn get_centre(self) -> Vec2 {
        self.min + self.size / 2.0
    }

    /// Returns the signed distance of `point` (positive inside) to the box rounded by
    /// `corner_radius`.
    pub fn compute_depth(self, point: Vec2, corner_radius: f32) -> f32 {
        let excess = (point - self.get_centre()).abs() - self.size / 2.0 + corner_radius;
        corner_radius - excess.max(Vec2::ZERO).length() - excess.max_element().min(0.0)
    }
}

/// A layer's shape before instancing, tiling and edge noise.
pub(super) struct Shape<'a> {
    pub bounds: Bounds,
    kind: ShapeKind<'a>,
}

enum ShapeKind<'a> {
    FullTexture,
    Rect {
        corner: f32,
    },
    Arch,
    Oval,
    Polygon(Vec<Vec2>),
    Lines(Vec<Stroke>),
    /// Bitmap variants, each stored as rows of characters.
    Pixels(Vec<Vec<&'a [u8]>>),
}

struct Stroke {
    endpoints: [Vec2; 2],
    radii: [f32; 2],
}

impl<'a> Shape<'a> {
    pub fn from_layer(layer: &'a Layer, texture_bounds: Bounds) -> Result<Self, Fault> {
        let make_shape =
            |coordinates: [Coordinate; 4], kind| Ok(Self { bounds: coordinates.into(), kind });
        let mut defined_shapes = [
            (
                "rect",
                layer.rect.map(|coordinates| {
                    make_shape(coordinates, ShapeKind::Rect { corner: *layer.corner })
                }),
            ),
            ("arch", layer.arch.map(|coordinates| make_shape(coordinates, ShapeKind::Arch))),
            ("oval", layer.oval.map(|coordinates| make_shape(coordinates, ShapeKind::Oval))),
            ("polygon", layer.polygon.as_deref().map(Self::from_polygon)),
            ("lines", layer.lines.as_deref().map(|lines| Self::from_polylines(lines, layer))),
            ("pixels", layer.pixels.as_deref().map(Self::from_bitmap_text)),
        ]
        .into_iter()
        .filter_map(|(key, shape)| Some((key, shape?)));
        match (defined_shapes.next(), defined_shapes.next()) {
            (None, _) => Ok(Self { bounds: texture_bounds, kind: ShapeKind::FullTexture }),
            (Some((_, shape)), None) => shape,
            (Some((first, _)), Some((second, _))) => {
                Err(Fault::new(second, format!("cannot set both `{first}` and `{second}`")))
            }
        }
    }

    fn from_polygon(coordinates: &[Coordinate]) -> Result<Self, Fault> {
        let vertices = parse_points("polygon", coordinates, 3)?;
        let bounds = Bounds::from_points(vertices.iter().copied(), 0.0);
        Ok(Self { bounds, kind: ShapeKind::Polygon(vertices) })
    }

    fn from_polylines(lines: &[Vec<Coordinate>], layer: &Layer) -> Result<Self, Fault> {
        if !(1..=MAX_POINTS).contains(&lines.len()) {
            return Err(Fault::new("lines", format!("`lines` must have 1 to {MAX_POINTS} lines")));
        }
        let max_radius = layer.width.map_or(0.5, |width| *width / 2.0);
        let mut strokes = Vec::new();
        for line in lines {
            let line = parse_points("lines", line, 2)?;
            let radius = |point_index: usize| {
                max_radius * (1.0 - *layer.taper * point_index as f32 / (line.len() - 1) as f32)
            };
            strokes.extend((1..line.len()).map(|end| Stroke {
                // Offset to texel centres, so that a line of width 1 covers exactly one texel.
                endpoints: [line[end - 1] + 0.5, line[end] + 0.5],
                radii: [radius(end - 1), radius(end)],
            }));
        }
        let bounds =
            Bounds::from_points(strokes.iter().flat_map(|stroke| stroke.endpoints), max_radius);
        Ok(Self { bounds, kind: ShapeKind::Lines(strokes) })
    }

    fn from_bitmap_text(text: &'a str) -> Result<Self, Fault> {
        let make_error = |message: String| Err(Fault::new("pixels", message));
        if text.len() > MAX_BITMAP_BYTES {
            return make_error(format!("`pixels` must have at most {MAX_BITMAP_BYTES} characters"));
        }
        if let Some(invalid) =
            text.chars().find(|c| !matches!(c, '.' | '#' | '0'..='9' | ' ' | '\t' | '\r' | '\n'))
        {
            return make_error(format!(
                "expected `.`, `#` or a digit in `pixels`, found `{invalid}`"
            ));
        }
        // Each whitespace-separated column is one bitmap variant.
        let mut bitmaps: Vec<Vec<&[u8]>> = Vec::new();
        for (column, row) in text.lines().flat_map(|line| line.split_whitespace().enumerate()) {
            bitmaps.resize_with(bitmaps.len().max(column + 1), Vec::new);
            bitmaps[column].push(row.as_bytes());
        }
        let Some(width) = bitmaps.iter().flatten().map(|row| row.len()).max() else {
            return make_error("`pixels` is empty".into());
        };
        let size = Vec2::new(width as f32, bitmaps[0].len() as f32);
        Ok(Self { bounds: Bounds { min: Vec2::ZERO, size }, kind: ShapeKind::Pixels(bitmaps) })
    }

    /// Estimates the number of distance tests per texel.
    pub fn estimate_cost(&self) -> u64 {
        match &self.kind {
            ShapeKind::Polygon(vertices) => 1 + vertices.len() as u64 / 4,
            ShapeKind::Lines(strokes) => 1 + strokes.len() as u64 / 4,
            _ => 1,
        }
    }

    /// Returns the centre of the `Fan` tiling pattern.
    pub fn get_fan_centre(&self) -> Vec2 {
        match self.kind {
            ShapeKind::Arch => self.bounds.min + self.bounds.size.x / 2.0,
            _ => self.bounds.get_centre(),
        }
    }

    /// Returns the signed distance of `point` (positive inside), and its bitmap tone, which is 0
    /// for other shapes.
    #[inline]
    pub fn sample_depth_and_tone(&self, point: Vec2, instance_seed: Seed) -> (f32, f32) {
        let Bounds { min, size } = self.bounds;
        let depth = match &self.kind {
            ShapeKind::FullTexture => 1024.0,
            ShapeKind::Rect { corner } => self.bounds.compute_depth(point, *corner),
            ShapeKind::Arch => {
                let fan_centre = self.get_fan_centre();
                let side = size.x / 2.0
                    - point.distance(Vec2::new(fan_centre.x, fan_centre.y.max(point.y)));
                side.min(min.y + size.y - point.y)
            }
            ShapeKind::Oval => {
                let radii = size / 2.0;
                let scaled = (point - self.bounds.get_centre() + 0.001) / radii;
                (1.0 - scaled.length()) * scaled.length() / (scaled / radii).length().max(1e-6)
            }
            ShapeKind::Polygon(vertices) => compute_polygon_depth(vertices, point),
            ShapeKind::Lines(strokes) => strokes.iter().fold(f32::MIN, |max_depth, stroke| {
                let (fraction, distance) = project_onto_segment(stroke.endpoints, point);
                max_depth.max(
                    stroke.radii[0] + (stroke.radii[1] - stroke.radii[0]) * fraction - distance,
                )
            }),
            ShapeKind::Pixels(bitmaps) => {
                return sample_bitmap(&bitmaps[instance_seed.to_index(bitmaps.len())], point);
            }
        };
        (depth, 0.0)
    }
}

fn parse_points(
    key: &str,
    coordinates: &[Coordinate],
    min_count: usize,
) -> Result<Vec<Vec2>, Fault> {
    match coordinates.as_chunks() {
        (pairs, []) if (min_count..=MAX_POINTS).contains(&pairs.len()) => {
            Ok(pairs.iter().map(|[x, y]| Vec2::new(**x, **y)).collect())
        }
        _ => Err(Fault::new(
            key,
            format!("`{key}` requires x and y for {min_count} to {MAX_POINTS} points"),
        )),
    }
}

/// Returns the segment parameter (0 to 1) of the point nearest to `point`, and the distance to it.
fn project_onto_segment([from, to]: [Vec2; 2], point: Vec2) -> (f32, f32) {
    let segment = to - from;
    let fraction =
        ((point - from).dot(segment) / segment.length_squared().max(1e-6)).clamp(0.0, 1.0);
    (fraction, point.distance(from + segment * fraction))
}

fn compute_polygon_depth(vertices: &[Vec2], point: Vec2) -> f32 {
    let (mut distance, mut sign) = (f32::MAX, -1.0);
    let mut from = vertices[vertices.len() - 1];
    for &to in vertices {
        distance = distance.min(project_onto_segment([from, to], point).1);
        let spans_row = (from.y > point.y) != (to.y > point.y);
        if spans_row && point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y) {
            sign = -sign;
        }
        from = to;
    }
    sign * distance
}

fn sample_bitmap(rows: &[&[u8]], point: Vec2) -> (f32, f32) {
    let get_symbol = |position: IVec2| {
        let row = rows.get(usize::try_from(position.y).ok()?)?;
        row.get(usize::try_from(position.x).ok()?).copied().filter(|&get_symbol| get_symbol != b'.')
    };
    let position = point.floor().as_ivec2();
    let Some(symbol) = get_symbol(position) else { return (-1.0, 0.0) };
    let is_interior = |distance: &i32| {
        [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
            .iter()
            .all(|&direction| get_symbol(position + direction * *distance).is_some())
    };
    let tone = if symbol == b'#' { 0.0 } else { (f32::from(symbol - b'0') - 5.0) / 9.0 };
    (0.5 + (1..4).take_while(is_interior).count() as f32, tone)
}
