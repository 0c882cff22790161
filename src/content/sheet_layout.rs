//! `NAME.sheet.toml`: where the frames of a texture or model are in its image.

use std::collections::BTreeMap;

use glam::UVec2;
use image::imageops;
use serde::Deserialize;

use super::{
    SpriteSheet,
    colour_key::{ColourKey, LOSSY_TOLERANCE},
    image_codec::DecodedImage,
    limits::{ANIMATION_PIXEL_BUDGET, IMAGE_SIDE, MAX_ANIMATION_FRAMES},
    resolution::FrameDimensions,
    sprite_sheet::{DRAWN_VIEW_COUNTS, crop_image},
};
use crate::diagnostic::{Fault, InRange};

pub(super) const LAYOUT_SUFFIX: &str = ".sheet.toml";

/// Returns whether `path` names a sheet layout.
pub(super) fn is_layout_path(path: &str) -> bool {
    path.to_lowercase().ends_with(LAYOUT_SUFFIX)
}

/// The layout of one animation. The keys at the top of a file are defaults for its `animations`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SheetLayout {
    /// File name of the image, in the layout's directory.
    pub image: Option<String>,
    cell: Option<Pair>,
    grid: Option<Pair>,
    margin: Pair,
    spacing: Pair,
    colour_key: Option<ColourKey>,
    tolerance: Option<u8>,
    columns: Option<Vec<u32>>,
    rows: Option<Vec<u32>>,
    cells: Option<CellNumbers>,
    /// Whether rows are frames and columns are views.
    transpose: bool,
    flip: bool,
    fps: Option<InRange<f32, 1, 60>>,
    pub looped: Option<bool>,
    pub span: Option<InRange<f32, 0, 4>>,
    pub animations: BTreeMap<String, SheetLayout>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a whole number from 0 to 4096, or two as [x, y]")]
enum Pair {
    Equal(InRange<u32, 0, 4096>),
    Separate([InRange<u32, 0, 4096>; 2]),
}

impl Default for Pair {
    fn default() -> Self {
        Self::Equal(InRange(0))
    }
}

impl Pair {
    fn to_vector(self) -> UVec2 {
        match self {
            Self::Equal(value) => UVec2::splat(*value),
            Self::Separate([x, y]) => UVec2::new(*x, *y),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a list of cell numbers, or one such list for each view")]
enum CellNumbers {
    OneView(Vec<u32>),
    Views(Vec<Vec<u32>>),
}

impl SheetLayout {
    /// Cuts this animation out of `image`, whose name specifies `default_grid`. Unless `is_sprite`,
    /// every selected cell is a frame of one view.
    pub fn cut_frames(
        &self,
        image: &DecodedImage,
        default_grid: UVec2,
        is_sprite: bool,
    ) -> Result<SpriteSheet, Fault> {
        let (cell_size, grid) =
            self.measure_grid(image.frames[0].dimensions().into(), default_grid)?;
        let mut views = self.select_cells(grid)?;
        if !is_sprite {
            views = vec![views.concat()];
        }
        let (view_count, frame_count) = (views.len() as u32, views[0].len() * image.frames.len());
        if !DRAWN_VIEW_COUNTS.contains(&view_count) {
            let key = if self.transpose { "columns" } else { "rows" };
            let message = format!("expected 1, 3, 4, 5 or 8 views, found {view_count}");
            return Err(
                Fault::new(key, message).hint(format!("list one of the `{key}` for each view"))
            );
        }
        if frame_count > MAX_ANIMATION_FRAMES {
            let message =
                format!("{frame_count} frames exceed the limit of {MAX_ANIMATION_FRAMES}");
            return Err(Fault::new("", message));
        }
        let dimensions =
            FrameDimensions { size: cell_size, count: view_count * frame_count as u32 };
        let mut budget = ANIMATION_PIXEL_BUDGET;
        budget.consume(dimensions.count_pixels())?;

        let (margin, stride) = (self.margin.to_vector(), cell_size + self.spacing.to_vector());
        let mut frames = Vec::new();
        for cells in &views {
            for source in &image.frames {
                frames.extend(
                    cells.iter().map(|&cell| crop_image(source, margin + cell * stride, cell_size)),
                );
            }
        }
        let default_key = if is_sprite { ColourKey::SpriteDefault } else { ColourKey::None };
        let tolerance = self.tolerance.unwrap_or(if image.is_lossy { LOSSY_TOLERANCE } else { 0 });
        self.colour_key.unwrap_or(default_key).apply_to_frames(&mut frames, tolerance);
        if self.flip {
            frames.iter_mut().for_each(imageops::flip_horizontal_in_place);
        }
        let mut sheet = SpriteSheet::from_frames(frames, view_count);
        sheet.fps = self.fps.map(|fps| *fps).or(image.fps);
        Ok(sheet)
    }

    /// Returns the size of a cell, and the numbers of columns and rows in an image of `image_size`.
    fn measure_grid(
        &self,
        image_size: UVec2,
        default_grid: UVec2,
    ) -> Result<(UVec2, UVec2), Fault> {
        let (margin, spacing) = (self.margin.to_vector(), self.spacing.to_vector());
        let image = format!("{}x{} pixels", image_size.x, image_size.y);
        if let Some(cell_size) = self.cell.map(Pair::to_vector) {
            let stride = (cell_size + spacing).max(UVec2::ONE);
            let fitting_grid = (image_size + spacing).saturating_sub(margin) / stride;
            // Some sheets have no margin on the right or at the bottom.
            let inner_extent = (image_size + spacing).saturating_sub(2 * margin);
            let has_far_margin =
                (inner_extent % stride).cmpeq(UVec2::ZERO) & inner_extent.cmpgt(UVec2::ZERO);
            let default_grid = UVec2::select(has_far_margin, inner_extent / stride, fitting_grid);
            let grid = self.grid.map_or(default_grid, Pair::to_vector);
            if cell_size.min(grid).min_element() == 0 || grid.cmpgt(fitting_grid).any() {
                let message =
                    format!("cells of {}x{} do not fit in {image}", cell_size.x, cell_size.y);
                return Err(Fault::new("cell", message));
            }
            return Ok((cell_size, grid));
        }
        let grid = self.grid.map_or(default_grid, Pair::to_vector).min(UVec2::splat(IMAGE_SIDE));
        let extent = (image_size + spacing).saturating_sub(2 * margin);
        if grid.min_element() == 0
            || extent % grid != UVec2::ZERO
            || (extent / grid).cmple(spacing).any()
        {
            let message = format!("{image} do not divide into {}x{} equal cells", grid.x, grid.y);
            return Err(
                Fault::new("grid", message).hint("check `margin` and `spacing`, or set `cell`")
            );
        }
        Ok((extent / grid - spacing, grid))
    }

    /// Returns the column and row of each frame of each view. No list is empty.
    fn select_cells(&self, grid: UVec2) -> Result<Vec<Vec<UVec2>>, Fault> {
        let check_indices = |key: &str, indices: &[u32], count: u32| {
            if !(1..=MAX_ANIMATION_FRAMES).contains(&indices.len()) {
                let message =
                    format!("expected 1 to {MAX_ANIMATION_FRAMES} {key}, found {}", indices.len());
                return Err(Fault::new(key, message));
            }
            indices.iter().find(|&&index| index >= count).map_or(Ok(()), |index| {
                Err(Fault::new(
                    key,
                    format!("`{key}` has {index}, and the sheet's are 0 to {}", count - 1),
                ))
            })
        };
        if let Some(cells) = &self.cells {
            let views = match cells {
                CellNumbers::OneView(numbers) => std::slice::from_ref(numbers),
                CellNumbers::Views(views) => views,
            };
            check_indices(
                "cells",
                views.first().map_or(&[], Vec::as_slice),
                grid.element_product(),
            )?;
            let to_cells = |numbers: &Vec<u32>| {
                check_indices("cells", numbers, grid.element_product())?;
                if numbers.len() != views[0].len() {
                    return Err(Fault::new(
                        "cells",
                        "every view must have the same number of cells",
                    ));
                }
                Ok(numbers
                    .iter()
                    .map(|number| UVec2::new(number % grid.x, number / grid.x))
                    .collect())
            };
            return views.iter().map(to_cells).collect();
        }
        let columns = self.columns.clone().unwrap_or_else(|| (0..grid.x).collect());
        let rows = self.rows.clone().unwrap_or_else(|| (0..grid.y).collect());
        check_indices("columns", &columns, grid.x)?;
        check_indices("rows", &rows, grid.y)?;
        Ok(match self.transpose {
            false => {
                rows.iter().map(|&y| columns.iter().map(|&x| UVec2::new(x, y)).collect()).collect()
            }
            true => {
                columns.iter().map(|&x| rows.iter().map(|&y| UVec2::new(x, y)).collect()).collect()
            }
        })
    }
}
