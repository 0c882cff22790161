//! The non-interactive content of a page.

use bevy::prelude::*;
use image::{RgbaImage, imageops};

use super::{
    art::{self, LARGE_CAP_HEIGHT},
    text::{HIGHLIGHT_STYLE, draw_paged_line, draw_paragraph},
};
use crate::{
    art::canvas::{Align, Canvas, Type},
    hud::style::{GILT, INK, PLAIN, QUIET, rim},
};

/// Maximum number of lines on one page of a paragraph.
const MAX_PARAGRAPH_LINES: usize = 8;
/// Height of an image block in addition to its frame's content, in pixels.
pub(super) const IMAGE_PADDING: i32 = 9;

/// A page element that cannot be selected.
pub enum ContentBlock {
    /// A centred paragraph.
    Paragraph(String, Type),
    /// A centred paragraph whose height is this many lines, whatever its length.
    FixedParagraph(String, Type, i32),
    /// Wrapped text, which is left-aligned and centred as a whole.
    Lines {
        /// Each fits the width of the block.
        lines: Vec<String>,
        /// The minimum height of the block, in pixels.
        min_height: i32,
    },
    /// One line in the large font.
    LargeText(String),
    /// A left-aligned label and a right-aligned value.
    LabelledValue(String, String),
    /// An image cropped to a frame of this size, or a placeholder if it is `None`.
    Image(IVec2, Option<RgbaImage>),
    /// A horizontal separator line.
    Separator,
    /// One statistic of the tally screen.
    TallyLine {
        /// The name of the statistic.
        label: &'static str,
        /// The formatted value.
        value: String,
        /// The progress bar's fill fraction, or `None` for no bar.
        meter_fraction: Option<f32>,
        /// The formatted previous record.
        previous_best: String,
        /// Whether `value` is a new record.
        is_record: bool,
    },
}

impl ContentBlock {
    pub(super) fn compute_height(&self, width: i32) -> i32 {
        match self {
            Self::Paragraph(text, style) => {
                style.wrap(text, width).take(MAX_PARAGRAPH_LINES).count().max(1) as i32
                    * style.line_height()
                    + 3
            }
            Self::FixedParagraph(_, style, line_count) => line_count * (style.line_height() + 3),
            Self::Lines { lines, min_height } => {
                (lines.len() as i32 * PLAIN.line_height()).max(*min_height)
            }
            Self::LargeText(_) => LARGE_CAP_HEIGHT + 8,
            Self::LabelledValue(..) => PLAIN.line_height(),
            Self::Image(size, _) => size.y + IMAGE_PADDING,
            Self::Separator => 7,
            Self::TallyLine { .. } => 17,
        }
    }

    /// Draws the block. `seconds` selects the page of text that does not fit.
    pub(super) fn draw_in_rect(&self, canvas: &mut Canvas, area: IRect, seconds: f32) {
        let (left, centre, right) =
            (area.min, area.min.with_x(area.center().x), area.min.with_x(area.max.x));
        match self {
            Self::Paragraph(text, style) | Self::FixedParagraph(text, style, _) => {
                draw_paragraph(canvas, area, text, *style, seconds)
            }
            Self::LargeText(text) if art::measure_large_text(text) <= area.width() => {
                art::draw_large_text(canvas, centre + IVec2::Y * 2, text, GILT)
            }
            Self::LargeText(text) => draw_paged_line(
                canvas,
                centre + IVec2::Y * 5,
                text,
                GILT.aligned(Align::Centre),
                area.width(),
                seconds,
            ),
            Self::Lines { lines, .. } => {
                let width = lines.iter().map(|line| PLAIN.width(line)).max().unwrap_or(0);
                for (row, line) in (0..).zip(lines) {
                    let offset = IVec2::new(-width / 2, 2 + row * PLAIN.line_height());
                    canvas.text(centre + offset, line, PLAIN);
                }
            }
            Self::Separator => art::draw_separator(canvas, left + IVec2::Y * 3, area.width()),
            Self::LabelledValue(label, value) => {
                let inset = IVec2::X * ((area.width() - 160) / 2).max(0);
                canvas.text(left + inset, label, QUIET);
                canvas.text(right - inset, value, PLAIN.aligned(Align::Right));
            }
            Self::Image(..) if area.height() == 0 => {}
            Self::Image(size, image) => {
                let size = size.min(area.size() - IVec2::new(4, IMAGE_PADDING)).max(IVec2::ZERO);
                let origin = centre + IVec2::new(-size.x / 2, 2);
                canvas.fill(origin, size, INK);
                if image.is_none() {
                    art::draw_image_placeholder(canvas, origin, size);
                }
                if let Some(image) = image {
                    let margin = (size - UVec2::from(image.dimensions()).as_ivec2()) / 2;
                    let (crop_offset, size) =
                        ((-margin).max(IVec2::ZERO).as_uvec2(), size.as_uvec2());
                    let image =
                        imageops::crop_imm(image, crop_offset.x, crop_offset.y, size.x, size.y)
                            .to_image();
                    canvas.image(origin + margin.max(IVec2::ZERO), &image);
                }
                rim(canvas, origin - 2, size + 4);
            }
            Self::TallyLine { label, value, meter_fraction, previous_best, is_record } => {
                let position_at_percent =
                    |percent: i32| left + IVec2::new(area.width() * percent / 100, 2);
                canvas.text(position_at_percent(2), label, PLAIN);
                if let Some(meter_fraction) = meter_fraction {
                    art::draw_progress_bar(
                        canvas,
                        position_at_percent(20) - IVec2::Y,
                        IVec2::new(area.width() * 32 / 100, 9),
                        *meter_fraction,
                    );
                }
                canvas.text(position_at_percent(75), value, GILT.aligned(Align::Right));
                let (text, style) = if *is_record {
                    ("New best!", HIGHLIGHT_STYLE)
                } else {
                    (previous_best.as_str(), QUIET)
                };
                canvas.text(position_at_percent(98), text, style.aligned(Align::Right));
            }
        }
    }
}
