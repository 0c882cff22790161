//! Reads the pose file of `bench --poses`.

use std::path::Path;

use glam::Vec2;

use crate::{
    cli::args,
    content::{Level, Pose, read_text},
    diagnostic::{Diagnostic, sanitise_text},
    grid::{Angle, Pitch},
    view::Viewpoint,
};

/// Maximum number of poses in a file, which limits a run to minutes.
const MAX_POSE_COUNT: usize = 4096;

/// Reads a file with `x y degrees` and an optional pitch on each line. Blank lines and `#` comments are skipped.
pub fn read_poses(path: &Path, level: &Level) -> Result<Vec<Viewpoint>, Diagnostic> {
    let source = read_text(path)?;
    let mut poses = Vec::new();
    for (line_number, line) in (1..).zip(source.text.lines()) {
        let line = line.split('#').next().unwrap_or(line);
        if line.trim().is_empty() {
            continue;
        }
        let pose = match poses.len() {
            MAX_POSE_COUNT => Err(format!("pose file exceeds the limit of {MAX_POSE_COUNT} poses")),
            _ => parse_pose(line, level),
        };
        poses.push(pose.map_err(|message| {
            let location = source.locate_line_column(line_number, 1, line.chars().count());
            Diagnostic::error(path.display(), sanitise_text(message)).at(location)
        })?);
    }
    if poses.is_empty() {
        return Err(
            Diagnostic::error(path.display(), "pose file contains no poses").hint(POSE_SYNTAX_HINT)
        );
    }
    Ok(poses)
}

const POSE_SYNTAX_HINT: &str =
    "expected x, y and degrees, such as `2.5 3.5 90`, and an optional pitch";

fn parse_pose(line: &str, level: &Level) -> Result<Viewpoint, String> {
    let (x, y, degrees, pitch) = match line.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        [x, y, degrees] => (x, y, degrees, Pitch(0)),
        [x, y, degrees, pitch] => (x, y, degrees, args::parse_pitch(pitch)?),
        _ => return Err(POSE_SYNTAX_HINT.into()),
    };
    let position = Vec2::new(args::parse_finite_number(x)?, args::parse_finite_number(y)?);
    args::validate_camera_position(level, position)?;
    let angle = Angle::from_degrees(args::parse_finite_number(degrees)?);
    Ok(Viewpoint { pose: Pose { position, angle }, pitch })
}
