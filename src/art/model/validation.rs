//! Semantic validation of a deserialised model.

use std::{collections::BTreeMap, ops::RangeInclusive};

use super::{
    AnimationDef, Model,
    part::Part,
    skeleton::{ROOT_BONE, Skeleton},
};
use crate::{art::palette::Palette, diagnostic::Fault};

/// Maximum number of materials, of bones and of poses.
const MAX_TABLE_ENTRIES: usize = 96;
const MAX_PARTS: usize = 256;
/// Maximum number of part instances, including repeated, scattered and mirrored ones.
const MAX_INSTANCES: usize = 1024;
const MAX_POINTS: usize = 32;
const MAX_DECALS: usize = 16;
const MAX_ANIMATIONS: usize = 16;
const MAX_FRAMES: usize = 32;
const MAX_POSES_IN_FRAME: usize = 8;
/// Maximum pixel count over all frames and views. Baked frames stay cached in memory.
const MAX_PIXELS: usize = 8_000_000;

impl Model {
    /// Checks that every referenced name is defined and every count is within its limit.
    pub fn validate_definition(&self, palette: &Palette) -> Result<(), Fault> {
        self.validate_ramps(palette)?;
        self.validate_structure()
    }

    pub(super) fn validate_ramps(&self, palette: &Palette) -> Result<(), Fault> {
        self.materials.values().try_for_each(|material| palette.get_ramp(&material.ramp).map(drop))
    }

    /// Performs the checks that do not depend on the palette.
    pub(super) fn validate_structure(&self) -> Result<(), Fault> {
        validate_count("materials", "materials", self.materials.len(), 0..=MAX_TABLE_ENTRIES)?;
        validate_count("bones", "bones", self.bones.len(), 0..=MAX_TABLE_ENTRIES)?;
        validate_count("poses", "poses", self.poses.len(), 0..=MAX_TABLE_ENTRIES)?;
        validate_count("animations", "animations", self.animations.len(), 1..=MAX_ANIMATIONS)?;
        validate_count(
            "parts",
            "parts",
            self.parts.values().map(BTreeMap::len).sum(),
            0..=MAX_PARTS,
        )?;
        let instance_count =
            self.iter_parts().map(|(.., part)| part.count_instances() as usize).sum();
        validate_count("parts", "solids, counting copies", instance_count, 0..=MAX_INSTANCES)?;
        if self.get_frame_height() < 0.05 {
            return Err(Fault::new("span", "`span` must be at least 0.05 cells"));
        }
        self.validate_skeleton()?;
        self.iter_parts().try_for_each(|(_, name, part)| self.validate_part(name, part))?;
        self.animations
            .iter()
            .try_for_each(|(name, animation)| self.validate_animation(name, animation))?;
        let image_count: u32 =
            self.iter_animations().map(|(_, info)| info.frame_count * info.view_count).sum();
        let pixel_count = image_count as usize * self.camera.get_size().element_product() as usize;
        validate_count("animations", "pixels in total", pixel_count, 0..=MAX_PIXELS)
    }

    fn validate_skeleton(&self) -> Result<(), Fault> {
        if self.bones.contains_key(ROOT_BONE) {
            return Err(Fault::new(ROOT_BONE, "bone name `root` is reserved"));
        }
        let deltas = self.poses.values().flatten();
        let posed_bones =
            deltas.flat_map(|(bone, delta)| [Some(bone), delta.reach.as_ref()]).flatten();
        let parents = self.bones.values().map(|bone| bone.get_parent_name());
        for name in parents.chain(self.parts.keys().chain(posed_bones).map(String::as_str)) {
            if name != ROOT_BONE && !self.bones.contains_key(name) {
                let known_names = self.bones.keys().map(String::as_str).chain([ROOT_BONE]);
                return Err(Fault::from_unknown_name("bone", name, known_names));
            }
        }
        let connected_bones = Skeleton::sort_bones(&self.bones);
        match self.bones.keys().find(|name| !connected_bones.contains(&name.as_str())) {
            Some(name) => Err(Fault::new(name, format!("the parents of `{name}` form a cycle"))),
            None => Ok(()),
        }
    }

    fn validate_part(&self, name: &str, part: &Part) -> Result<(), Fault> {
        let point_lists = [
            part.lathe.as_ref().map(|rings| (rings.len(), 2)),
            part.tube.as_ref().map(|path| (path.len(), 2)),
            part.plate.as_ref().map(|outline| (outline.len(), 3)),
        ];
        let primitives = [part.ball.is_some(), part.block.is_some(), part.ring.is_some()];
        if point_lists.iter().flatten().count()
            + primitives.iter().filter(|is_set| **is_set).count()
            != 1
        {
            let shapes = "`ball`, `box`, `lathe`, `ring`, `tube` and `plate`";
            return Err(Fault::new(
                name,
                format!("part `{name}` requires exactly one of {shapes}"),
            ));
        }
        for (point_count, min) in point_lists.into_iter().flatten() {
            validate_count(name, "points", point_count, min..=MAX_POINTS)?;
        }
        for ring in part.lathe.iter().flatten() {
            validate_count(name, "numbers in a ring", ring.len(), 2..=4)?;
        }
        validate_count(name, "marks", part.marks.len(), 0..=MAX_DECALS)?;
        if part.marks.iter().any(|decal| decal.ball.is_some() == decal.block.is_some()) {
            let message = format!("each mark on `{name}` requires exactly one of `ball` and `box`");
            return Err(Fault::new(name, message));
        }
        if part.material.is_empty() {
            return Err(Fault::new(name, format!("part `{name}` requires a `material`")));
        }
        let mut materials = part.marks.iter().map(|decal| &decal.material).chain([&part.material]);
        match materials.find(|material| !self.materials.contains_key(*material)) {
            Some(material) => {
                Err(Fault::from_unknown_name("material", material, self.materials.keys()))
            }
            None => Ok(()),
        }
    }

    fn validate_animation(&self, name: &str, animation: &AnimationDef) -> Result<(), Fault> {
        if !matches!(animation.views, 1 | 8) {
            return Err(Fault::new(name, format!("`{name}` must have 1 view or 8")));
        }
        validate_count(name, "frames", animation.frames.len(), 1..=MAX_FRAMES)?;
        for pose_weights in &animation.frames {
            validate_count(name, "poses in a frame", pose_weights.len(), 0..=MAX_POSES_IN_FRAME)?;
            if let Some(pose) = pose_weights.keys().find(|pose| !self.poses.contains_key(*pose)) {
                return Err(Fault::from_unknown_name("pose", pose, self.poses.keys()));
            }
        }
        Ok(())
    }
}

fn validate_count(
    key: &str,
    unit: &str,
    found: usize,
    allowed: RangeInclusive<usize>,
) -> Result<(), Fault> {
    if allowed.contains(&found) {
        return Ok(());
    }
    let (min, max) = allowed.into_inner();
    Err(Fault::new(key, format!("`{key}`: expected {min} to {max} {unit}, found {found}")))
}
