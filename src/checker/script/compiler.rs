//! Builds the [`ScriptModel`] of a level.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Cause, HeightGroup, PlaneWrite, Role, Rule, ScriptModel, Site, Write,
    get_teleporter_destination, rides, sites,
};
use crate::{
    checker::conditions::{Condition, ConditionIndex, ConditionTable},
    content::{
        Condition as EventCondition, Consequence, Difficulty, Level, Opens, Structure, Trigger,
    },
    grid::Cell,
    sim::{Health, Pickup, roles},
};

impl<'a> ScriptModel<'a> {
    /// Compiles the triggers of `level`, and adds their conditions to `table`.
    pub fn new(level: &'a Level, difficulty: Difficulty, table: &mut ConditionTable<'a>) -> Self {
        let mut compiler = Compiler {
            level,
            difficulty,
            table,
            model: Self::default(),
            site_indices: BTreeMap::new(),
        };
        if level.script.is_empty() {
            return compiler.model;
        }
        let roles = assign_roles(level);
        compiler.add_doors();
        compiler.add_height_groups(&roles);
        for (index, trigger) in level.script.triggers.iter().enumerate() {
            let rule = compiler.compile_trigger(index, trigger, roles[index]);
            compiler.model.rules.push(rule);
        }
        compiler.add_entry_rules();
        compiler.add_tracked_actors();
        let mut model = compiler.model;
        model.mark_monotone_rules(table);
        model.index_rules(level);
        model
    }

    fn mark_monotone_rules(&mut self, table: &ConditionTable) {
        // Setting a sensitive condition can do harm, now or by coming too early.
        let mut is_sensitive = vec![false; table.conditions.len()];
        is_sensitive[ConditionTable::EXITED] = true;
        for rule in self.rules.iter().filter(|rule| rule.role == Role::Stateful) {
            let cleared =
                rule.writes.iter().filter(|write| !write.value).map(|write| write.condition);
            cleared.chain(rule.unless.iter().copied()).for_each(|index| is_sensitive[index] = true);
        }
        let is_harmful = |rule: &Rule, is_sensitive: &[bool]| {
            rule.role == Role::Stateful
                && (rule.teleport.is_some()
                    || !rule.plane_writes.is_empty()
                    || rule.writes.iter().any(|write| is_sensitive[write.condition]))
        };
        while let Some(rule) =
            self.rules.iter_mut().find(|rule| rule.is_monotone && is_harmful(rule, &is_sensitive))
        {
            rule.is_monotone = false;
            // The player cannot decline these rules, so whatever enables them can do harm too.
            let inputs: &[ConditionIndex] = match &rule.cause {
                Cause::Site(site)
                    if !matches!(self.sites[*site].0, Site::Enter(_) | Site::Leave(_)) =>
                {
                    continue;
                }
                Cause::Site(_) => &[],
                Cause::All(inputs) | Cause::Any(inputs) => inputs,
            };
            inputs.iter().chain(&rule.requires).for_each(|&index| is_sensitive[index] = true);
        }
    }

    /// Fills `lasting_rules`, `cell_sites`, `causes` and the rule lists of the sites.
    fn index_rules(&mut self, level: &Level) {
        for (index, rule) in
            self.rules.iter().enumerate().filter(|(_, rule)| rule.role == Role::Stateful)
        {
            let mut inputs = rule.requires.clone();
            match &rule.cause {
                Cause::Site(site) => self.sites[*site].1.push(index),
                Cause::All(conditions) | Cause::Any(conditions) => {
                    self.lasting_rules.push(index);
                    inputs.extend(conditions);
                }
            }
            self.causes.insert(rule.fired, inputs);
            for write in rule.writes.iter().filter(|write| write.value) {
                self.causes.entry(write.condition).or_default().push(rule.fired);
            }
        }
        for conditions in self.consumption_conditions.values() {
            conditions[1..]
                .iter()
                .for_each(|&it| self.causes.entry(it).or_default().push(conditions[0]));
        }
        for (index, (site, _)) in
            self.sites.iter().enumerate().filter(|(_, site)| !site.1.is_empty())
        {
            for cell in sites::collect_entry_cells(level, *site) {
                self.cell_sites.entry(cell).or_default().push(index);
            }
        }
    }
}

fn assign_roles(level: &Level) -> Vec<Role> {
    let triggers = &level.script.triggers;
    let assign_role = |trigger: &Trigger| {
        let is_cosmetic = |it: &Consequence| {
            matches!(it, Consequence::Wait(_) | Consequence::Repaint(_) | Consequence::Unknown)
        };
        match () {
            _ if trigger.consequences.iter().all(is_cosmetic) => Role::Cosmetic,
            _ if get_teleporter_destination(level, trigger).is_some() => Role::Teleporter,
            _ if rides::is_restoring(level, trigger) => Role::Restoring,
            _ => Role::Stateful,
        }
    };
    let mut roles: Vec<Role> = triggers.iter().map(assign_role).collect();
    // A trigger restores nothing if another can leave its cells in a different state.
    let iter_cells = |index: usize| rides::iter_moved_cells(level, &triggers[index]);
    let mut pending: Vec<usize> =
        (0..roles.len()).filter(|&index| roles[index] == Role::Stateful).collect();
    let mut stateful_cells = BTreeSet::new();
    while !pending.is_empty() {
        stateful_cells.extend(pending.drain(..).flat_map(iter_cells));
        for (index, role) in roles.iter_mut().enumerate() {
            if *role == Role::Restoring
                && iter_cells(index).any(|cell| stateful_cells.contains(&cell))
            {
                *role = Role::Stateful;
                pending.push(index);
            }
        }
    }
    roles
}

struct Compiler<'a, 'table> {
    level: &'a Level,
    difficulty: Difficulty,
    table: &'table mut ConditionTable<'a>,
    model: ScriptModel<'a>,
    site_indices: BTreeMap<Site<'a>, usize>,
}

impl<'a> Compiler<'a, '_> {
    /// Returns the index of `condition`, which is added with its value at the start of the level.
    fn intern(&mut self, condition: Condition<'a>) -> ConditionIndex {
        let initial_value = match condition {
            Condition::Present(spawn) => !self.level.script.is_deferred(spawn),
            Condition::Absent(spawn) => self.level.script.is_deferred(spawn),
            Condition::Released(cell) => {
                !matches!(&self.level.kind(cell).structure, Structure::Door(door) if door.opens == Opens::Trigger)
            }
            _ => false,
        };
        self.table.intern_condition(condition, initial_value)
    }

    fn intern_site(&mut self, site: Site<'a>) -> Cause {
        let sites = &mut self.model.sites;
        Cause::Site(*self.site_indices.entry(site).or_insert_with(|| {
            sites.push((site, Vec::new()));
            sites.len() - 1
        }))
    }

    /// Returns the indices of the spawns that have `tag` on this difficulty.
    fn collect_spawns(&self, tag: &str) -> Vec<usize> {
        let indices = self.level.script.get_targets(tag).spawn_indices.iter().copied();
        indices.filter(|&index| self.level.spawns[index].is_present_on(self.difficulty)).collect()
    }

    fn iter_doors(&self, tag: &str) -> impl Iterator<Item = (Cell, bool)> + use<'a> {
        let level = self.level;
        level.script.get_targets(tag).cells.iter().filter_map(|&cell| {
            match &level.kind(cell).structure {
                Structure::Door(door) => Some((cell, door.key.is_some())),
                _ => None,
            }
        })
    }

    /// Adds the conditions of the doors that triggers open or close.
    fn add_doors(&mut self) {
        for consequence in self.level.script.iter_consequences() {
            let (Consequence::OpenDoors(tag) | Consequence::CloseDoors(tag)) = consequence else {
                continue;
            };
            for (cell, is_locked) in self.iter_doors(tag) {
                self.intern(Condition::Released(cell));
                if is_locked {
                    self.intern(Condition::Unlocked(cell));
                }
            }
        }
    }

    fn add_height_groups(&mut self, roles: &[Role]) {
        let triggers = self.level.script.triggers.iter().zip(roles);
        let consequences = triggers
            .filter(|entry| *entry.1 == Role::Stateful)
            .flat_map(|entry| &entry.0.consequences);
        let tags: BTreeSet<&str> =
            consequences.filter_map(|it| Some(&*rides::get_plane_move(it)?.0.tag)).collect();
        let mut cell_tags: BTreeMap<Cell, Vec<&str>> = BTreeMap::new();
        for tag in tags {
            self.level
                .script
                .get_targets(tag)
                .cells
                .iter()
                .for_each(|&cell| cell_tags.entry(cell).or_default().push(tag));
        }
        let mut group_indices = BTreeMap::new();
        for (cell, tags) in cell_tags {
            let heights = self.level.terrain.get_clearance(cell);
            let key = (tags, heights.floor.to_bits(), heights.ceiling.to_bits());
            let group = *group_indices.entry(key).or_insert_with(|| {
                self.model.groups.push(HeightGroup { example_cell: cell, passages: Vec::new() });
                self.model.groups.len() - 1
            });
            self.model.cell_groups.insert(cell, group);
        }
    }

    fn compile_trigger(&mut self, trigger_index: usize, trigger: &'a Trigger, role: Role) -> Rule {
        let mut intern_flags = |names: &'a [String]| {
            names.iter().map(|name| self.intern(Condition::Flag(name))).collect()
        };
        let (mut requires, unless): (Vec<_>, _) =
            (intern_flags(&trigger.requires), intern_flags(&trigger.unless));
        if let EventCondition::Leave(tag) = &trigger.condition {
            requires.push(self.intern(Condition::Entered(tag)));
        }
        let mut rule = Rule {
            trigger_index,
            role,
            cause: self.compile_cause(trigger_index, trigger, role),
            fired: self.intern(Condition::Fired(trigger_index)),
            requires,
            unless,
            repeat: trigger.repeat,
            writes: Vec::new(),
            plane_writes: Vec::new(),
            teleport: None,
            is_monotone: true,
        };
        if role == Role::Stateful {
            trigger
                .consequences
                .iter()
                .for_each(|consequence| self.compile_consequence(consequence, &mut rule));
        }
        rule
    }

    fn compile_cause(&mut self, trigger_index: usize, trigger: &'a Trigger, role: Role) -> Cause {
        let mut intern_spawns =
            |tag: &str, is_kill: bool, to_condition: fn(usize) -> Condition<'a>| {
                let mut spawns = self.collect_spawns(tag);
                spawns.retain(|&index| {
                    let actor = &self.level.spawns[index].actor;
                    if is_kill {
                        actor.get::<Health>().is_some()
                    } else {
                        actor.get::<Pickup>().is_some()
                    }
                });
                spawns.into_iter().map(|index| self.intern(to_condition(index))).collect()
            };
        let can_obstruct = |it: &Consequence| {
            !matches!(
                it,
                Consequence::OpenDoors(_)
                    | Consequence::SetFlag(_)
                    | Consequence::Wait(_)
                    | Consequence::Spawn(_)
            )
        };
        match &trigger.condition {
            EventCondition::Death(tag) => Cause::All(intern_spawns(tag, true, Condition::Gone)),
            EventCondition::HealthBelow { tag, .. } => {
                Cause::Any(intern_spawns(tag, true, Condition::Consumed))
            }
            EventCondition::Pickup(tag) => {
                Cause::Any(intern_spawns(tag, false, Condition::Consumed))
            }
            EventCondition::Use(tag) => self.intern_site(Site::Use(tag)),
            EventCondition::Shoot(tag) => self.intern_site(Site::Shoot(tag)),
            EventCondition::Enter(tag) | EventCondition::Inside(tag) => {
                self.intern_site(Site::Enter(tag))
            }
            EventCondition::Leave(tag) => self.intern_site(Site::Leave(tag)),
            // The player may act before a timer that can obstruct, and can outwait any other.
            EventCondition::Time(_)
                if role == Role::Restoring
                    || trigger.requires.is_empty()
                        && trigger.consequences.iter().any(can_obstruct) =>
            {
                self.intern_site(Site::Timer(trigger_index))
            }
            EventCondition::Time(_) => Cause::All(Vec::new()),
            EventCondition::Flag(name) => Cause::All(vec![self.intern(Condition::Flag(name))]),
            EventCondition::Unknown => Cause::Any(Vec::new()),
        }
    }

    fn compile_consequence(&mut self, consequence: &'a Consequence, rule: &mut Rule) {
        let level = self.level;
        let is_obstacle = |spawn: usize| roles::is_obstacle(&*level.spawns[spawn].actor);
        // Each assignment is a condition, its value and its guard.
        let mut assignments = Vec::new();
        match consequence {
            Consequence::OpenDoors(tag) => {
                for (cell, is_locked) in self.iter_doors(tag) {
                    assignments.push((Condition::Released(cell), true, None));
                    assignments.extend(is_locked.then_some((
                        Condition::Unlocked(cell),
                        true,
                        None,
                    )));
                }
            }
            Consequence::CloseDoors(tag) => {
                assignments.extend(
                    self.iter_doors(tag).map(|(cell, _)| (Condition::Released(cell), false, None)),
                );
            }
            Consequence::Spawn(tag) => {
                for spawn in
                    self.collect_spawns(tag).into_iter().filter(|&it| level.script.is_deferred(it))
                {
                    assignments.push((Condition::Present(spawn), true, None));
                    assignments.extend(is_obstacle(spawn).then_some((
                        Condition::Absent(spawn),
                        false,
                        None,
                    )));
                }
            }
            Consequence::Remove(tag) => {
                for spawn in self.collect_spawns(tag) {
                    assignments.push((
                        Condition::Gone(spawn),
                        true,
                        Some(Condition::Present(spawn)),
                    ));
                    assignments.push((Condition::Absent(spawn), true, None));
                    assignments.push((Condition::Present(spawn), false, None));
                }
            }
            Consequence::Modify { tag, with } => {
                let solidity =
                    with.0.get("body").and_then(|body| body.get("solid").unwrap_or(body).as_bool());
                let spawns =
                    self.collect_spawns(tag).into_iter().filter(|_| solidity == Some(false));
                assignments.extend(spawns.map(|spawn| (Condition::Absent(spawn), true, None)));
            }
            Consequence::SetFlag(name) => assignments.push((Condition::Flag(name), true, None)),
            Consequence::ClearFlag(name) => assignments.push((Condition::Flag(name), false, None)),
            Consequence::Exit(_) => assignments.push((Condition::Exited, true, None)),
            Consequence::Teleport(tag) => {
                rule.teleport = level.script.get_targets(tag).cells.first().copied()
            }
            Consequence::MoveFloor(movement) | Consequence::MoveCeiling(movement) => {
                let cells = &level.script.get_targets(&movement.tag).cells;
                let groups: BTreeSet<usize> =
                    cells.iter().map(|cell| self.model.cell_groups[cell]).collect();
                let (is_floor, height) =
                    (matches!(consequence, Consequence::MoveFloor(_)), *movement.to);
                rule.plane_writes.extend(groups.into_iter().map(|group| PlaneWrite {
                    group,
                    is_floor,
                    height,
                }));
            }
            Consequence::Wait(_)
            | Consequence::Repaint(_)
            | Consequence::CountSecret
            | Consequence::Unknown => {}
        }
        for (condition, value, guard) in assignments {
            let (condition, guard) =
                (self.intern(condition), guard.map(|guard| self.intern(guard)));
            rule.writes.push(Write { condition, value, guard });
        }
    }

    /// Adds, for each `leave` trigger, a rule that records entry into its cells.
    fn add_entry_rules(&mut self) {
        for (trigger_index, trigger) in self.level.script.triggers.iter().enumerate() {
            let EventCondition::Leave(tag) = &trigger.condition else { continue };
            let entered = self.intern(Condition::Entered(tag));
            let rule = Rule {
                trigger_index,
                role: Role::Stateful,
                cause: self.intern_site(Site::Enter(tag)),
                fired: self.intern(Condition::Fired(self.model.rules.len())),
                requires: Vec::new(),
                unless: Vec::new(),
                repeat: false,
                writes: vec![Write { condition: entered, value: true, guard: None }],
                plane_writes: Vec::new(),
                teleport: None,
                is_monotone: true,
            };
            self.model.rules.push(rule);
        }
    }

    /// Tracks each actor whose death or collection a rule reads, or that a rule can take out of the way.
    fn add_tracked_actors(&mut self) {
        for (spawn, definition) in self.level.spawns.iter().enumerate() {
            let is_obstacle = roles::is_obstacle(&*definition.actor);
            if self.level.script.is_deferred(spawn) {
                self.intern(Condition::Present(spawn));
            }
            let is_known = |to_condition: fn(usize) -> Condition<'a>| {
                self.table.find_index(to_condition(spawn)).is_some()
            };
            if is_known(Condition::Gone)
                || is_known(Condition::Consumed)
                || is_obstacle && (is_known(Condition::Absent) || is_known(Condition::Present))
            {
                let conditions = [Condition::Consumed, Condition::Gone, Condition::Absent];
                let conditions = conditions.map(|to_condition| self.intern(to_condition(spawn)));
                self.model.consumption_conditions.insert(spawn, conditions.into());
            }
        }
    }
}
