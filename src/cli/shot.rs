//! `raykeep shot`.

use std::path::PathBuf;

use bevy::prelude::*;

use super::{CommandResult, args, context::CommandContext, png_output::PngOutput};
use crate::{
    diagnostic::Diagnostic,
    grid::{Angle, Pitch},
    sim::Pose,
    view::{self, Film, Viewpoint},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A level file or a built-in name
    level: PathBuf,
    #[command(flatten)]
    output: PngOutput,
    /// The camera position, in cells; 2.5,3.5 is the centre of a cell [default: the start]
    #[arg(long, value_name = "X,Y", value_parser = args::parse_point, allow_hyphen_values = true)]
    at: Option<Vec2>,
    /// The camera angle: 0 is east and 90 is south [default: the start angle]
    #[arg(long, value_name = "DEG", value_parser = args::parse_finite_number, allow_negative_numbers = true)]
    angle: Option<f32>,
    /// The camera pitch, from -80 (down) to 80 (up)
    #[arg(long, value_name = "DEG", value_parser = args::parse_pitch, allow_negative_numbers = true, default_value = "0")]
    pitch: Pitch,
    /// The image size, in pixels
    #[arg(long, value_name = "WxH", value_parser = args::parse_view_size, default_value = "480x300")]
    size: UVec2,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let setup = context.open_level(&args.level)?;
    let start = setup.level.start;
    let position = args.at.unwrap_or(start.position);
    if let Err(message) = args::validate_camera_position(&setup.level, position) {
        let (width, height) = (setup.level.width(), setup.level.height());
        let hint = format!("the map is {width}x{height} cells, and 0,0 is its top left corner");
        return Err(Diagnostic::error(args.level.display(), message).hint(hint).into());
    }
    let mut app = context.game.build_viewer_app(setup, args.size);
    let world = app.world_mut();
    let angle = args.angle.map_or(start.angle, Angle::from_degrees);
    Viewpoint { pose: Pose { position, angle }, pitch: args.pitch }.place_player(world);
    view::draw(world);
    Ok(args.output.write_image(&world.resource::<Film>().to_image())?)
}
