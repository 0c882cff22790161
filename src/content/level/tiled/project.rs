//! Reads the classes and enums of the `.tiled-project` file that a map belongs to.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{
    MapReader,
    element::{Element, ReadResult},
};
use crate::{
    content::{
        disk::get_extension,
        level::editor::{resolve_path, truncate_name},
    },
    diagnostic::{Diagnostic, Report},
};

/// Maximum number of directories above the map's that are searched for a project.
const MAX_PROJECT_DEPTH: usize = 4;

#[derive(Default)]
pub(super) struct CustomTypes {
    pub enums: HashMap<String, EnumType>,
    /// The `type` and `propertytype` of each member, by class name and member name.
    pub member_types: HashMap<String, HashMap<String, (String, String)>>,
}

pub(super) struct EnumType {
    pub values: Vec<String>,
    /// Whether an integer is a bit mask of `values` instead of an index.
    pub is_flags: bool,
}

impl MapReader<'_> {
    /// Loads the nearest project at or above the map's directory. An invalid project is a warning,
    /// because the map may not depend on it.
    pub(super) fn load_project(&mut self, report: &mut Report) {
        let list_projects = |depth| {
            let directory = PathBuf::from_iter(std::iter::repeat_n("..", depth));
            let names = self.files.list_file_names(&self.files.get_directory().join(&directory));
            let projects = names.into_iter().filter(|name| get_extension(name) == "tiled-project");
            projects.map(|name| directory.join(name)).collect::<Vec<_>>()
        };
        let mut candidates = (0..=MAX_PROJECT_DEPTH).map(list_projects);
        let Some(projects) = candidates.find(|projects| !projects.is_empty()) else { return };
        if let [used, ignored, ..] = &projects[..] {
            let message = format!(
                "this project is ignored: class defaults come from {} in the same directory",
                used.display()
            );
            let path = self.files.get_directory().join(ignored);
            report.push(Diagnostic::error(path.display(), message).warning());
        }
        if let Err(error) = self.read_external_file(&projects[0], "project", Self::read_project) {
            let message = format!("the project's class defaults are ignored: {}", error.message);
            report.push(Diagnostic { message, ..error.warning() });
        }
    }

    fn read_project(&mut self, project: &Element, directory: &Path) -> ReadResult<()> {
        for definition in project.iter_children("propertytype") {
            let name = definition.get_text("name").unwrap_or_default().to_owned();
            if let Some(values) = definition.find_child("values") {
                let values = values.children.iter().map(|item| item.get_text("value"));
                let values = values.map(|value| truncate_name(value.unwrap_or_default())).collect();
                let is_flags = definition.parse_flag("valuesasflags")? == Some(true);
                self.custom_types.enums.insert(name, EnumType { values, is_flags });
            } else if let Some(members) = definition.find_child("properties") {
                let types = members.children.iter().map(|member| {
                    let [name, kind, custom_type] = ["name", "type", "propertytype"]
                        .map(|key| truncate_name(member.get_text(key).unwrap_or_default()));
                    (name, (kind, custom_type))
                });
                self.custom_types.member_types.insert(name, types.collect());
            }
        }
        // Before Tiled 1.9, the defaults of objects are in a separate file.
        if let Some(reference) = project.get_text("objecttypesfile") {
            let path = resolve_path(directory, reference);
            self.read_external_file(&path, "objecttypes", |reader, root, directory| {
                reader.read_class_defaults(root.iter_children("objecttype"), directory)
            })?;
        }
        self.read_class_defaults(project.iter_children("propertytype"), directory)
    }

    fn read_class_defaults<'e>(
        &mut self,
        classes: impl Iterator<Item = &'e Element>,
        directory: &Path,
    ) -> ReadResult<()> {
        for class in classes {
            let defaults = self.read_properties(class, directory)?;
            let name = class.get_text("name").filter(|_| !defaults.is_empty());
            self.map.class_defaults.extend(name.map(|name| (name.into(), defaults)));
        }
        Ok(())
    }
}
