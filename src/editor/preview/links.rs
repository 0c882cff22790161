//! The lines from each trigger's switch to its targets.

use std::collections::HashMap;

use glam::Vec2;

use super::{ActorInstance, ActorSource, actors::find_symbols};
use crate::editor::{document::LevelModel, operations::list_trigger_tags, rect::CellRect};

/// The most separate groups of cells or actors of one tag that get a line.
const MAX_ANCHORS_PER_TAG: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub trigger_index: usize,
    pub from: Vec2,
    pub to: Vec2,
}

pub fn list_links(model: &LevelModel, actors: &[ActorInstance]) -> Vec<Link> {
    let (definitions, mut links) = (&model.definitions, Vec::new());
    let triggers = definitions.get_elements("triggers");
    if triggers.is_empty() {
        return links;
    }
    let mut rects = HashMap::<&str, Vec<CellRect>>::new();
    let tagged_symbols: Vec<(char, &str)> = model
        .iter_legend()
        .filter_map(|(symbol, entry)| Some((symbol, entry.tag.as_deref()?)))
        .collect();
    for (cell, tag) in find_symbols(&model.symbols, &tagged_symbols) {
        let (rects, cell_rect) = (rects.entry(tag).or_default(), CellRect::from_cell(cell));
        match rects.iter().position(|rect| rect.expand(1).contains_cell(cell)) {
            Some(index) => rects[index] = rects[index].union(cell_rect),
            None if rects.len() < MAX_ANCHORS_PER_TAG => rects.push(cell_rect),
            None => {}
        }
    }
    for (tag, area) in definitions.iter_areas().filter_map(|(_, it)| Some((it.tag.as_deref()?, it)))
    {
        rects.entry(tag).or_default().push(CellRect::from_area(area));
    }
    let to_centres = |rects: Vec<CellRect>| rects.into_iter().map(CellRect::get_centre).collect();
    let mut anchors: HashMap<&str, Vec<Vec2>> =
        rects.into_iter().map(|(tag, rects)| (tag, to_centres(rects))).collect();
    for instance in actors {
        if let ActorSource::Placement(index) = instance.source
            && let Some(tag) = definitions.actors[index].as_ref().and_then(|it| it.tag.as_deref())
        {
            anchors.entry(tag).or_default().push(instance.pose.position);
        }
    }
    let get_anchors = |tag: &str| anchors.get(tag).into_iter().flatten().take(MAX_ANCHORS_PER_TAG);
    for (trigger_index, trigger) in triggers.iter().enumerate() {
        let [switch_tags, target_tags] = list_trigger_tags(trigger);
        // A group, such as enemies whose deaths open a door, has lines from its first member only
        // if the targets are a group too.
        for (switch_tag, target_tag) in
            switch_tags.iter().flat_map(|a| target_tags.iter().map(move |b| (a, b)))
        {
            let switch_count =
                if get_anchors(target_tag).count() > 1 { 1 } else { MAX_ANCHORS_PER_TAG };
            for &from in
                get_anchors(switch_tag).take(switch_count).filter(|_| switch_tag != target_tag)
            {
                links.extend(get_anchors(target_tag).map(|&to| Link { trigger_index, from, to }));
            }
        }
    }
    links
}
