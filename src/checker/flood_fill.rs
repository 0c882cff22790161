//! Computes the zones reachable without a harmful irreversible move, in one linear-time flood fill.
//!
//! The fill spreads forwards and backwards from the player's zone. An action is performed at once
//! if the player can return from its zone and its effect blocks nothing. Any other available action
//! is a [`Move`], on which the search branches.

use std::collections::VecDeque;

use super::{
    actions::Effect,
    conditions::{Condition, ConditionIndex, ConditionTable},
    multimap::QueueMap,
    reachability::{
        Direction, Move, Reachability, SearchState, UNREACHED, iter_granted_conditions,
        iter_landing_zones,
    },
    script::{Event, Firing, ScriptModel},
    zone_graph::{ZoneGraph, ZoneIndex, ZoneKind},
};
use crate::grid::{Cell, Side};

/// Work deferred until the zone queue is empty. Deferring keeps unneeded keys off the route.
#[derive(Clone, Copy)]
enum Task {
    Enter { direction: Direction, zone: u32, parent: u32 },
    Perform(u32),
}

pub(super) struct ZoneFloodFill<'a> {
    graph: &'a ZoneGraph<'a>,
    is_optimistic: bool,
    needs_backward_fill: bool,
    result: Reachability,
    zone_queue: VecDeque<(Direction, ZoneIndex)>,
    tasks: VecDeque<Task>,
    /// Run last, so that routes push few walls.
    push_tasks: VecDeque<Task>,
    /// The tasks that wait for each condition.
    blocked_tasks: QueueMap<Task>,
    /// The actions in the zones that the forward fill has reached, in order.
    reached_actions: Vec<usize>,
}

impl<'a> ZoneFloodFill<'a> {
    pub fn new(graph: &'a ZoneGraph, state: &SearchState, is_optimistic: bool) -> Self {
        let has_one_way_edges = !graph.one_way_edges.is_empty()
            || !graph.script.rules.is_empty()
            || graph.zones[state.zone].kind != ZoneKind::Floor;
        let needs_backward_fill = has_one_way_edges && !is_optimistic;
        let backward_count = if needs_backward_fill { graph.zones.len() } else { 0 };
        let result = Reachability {
            initial_state: state.clone(),
            final_state: state.clone(),
            performed_moves: Vec::new(),
            moves: Vec::new(),
            skipped_pushes: Vec::new(),
            exit: None,

            parents: [vec![UNREACHED; graph.zones.len()], vec![UNREACHED; backward_count]],
        };
        Self {
            graph,
            is_optimistic,
            needs_backward_fill,
            result,
            zone_queue: VecDeque::new(),
            tasks: VecDeque::new(),
            push_tasks: VecDeque::new(),
            blocked_tasks: QueueMap::new(state.values.len()),
            reached_actions: Vec::new(),
        }
    }

    pub fn run_to_completion(mut self) -> Reachability {
        let origin = self.result.initial_state.zone;
        if self.result.initial_state.values[ConditionTable::EXITED] {
            self.result.exit = Some(self.graph.get_scripted_exit());
            return self.result;
        }
        self.enter_zone(Direction::Forward, origin, origin);
        if self.is_optimistic {
            let firing =
                ScriptModel::fire_event(self.graph, &mut self.result.final_state, None, true);
            self.propagate_firing(&firing, None, origin);
        }
        if self.needs_backward_fill {
            self.enter_zone(Direction::Backward, origin, origin);
        }
        loop {
            if let Some((direction, zone)) = self.zone_queue.pop_front() {
                self.visit_neighbours(direction, zone);
            } else if let Some(task) =
                self.tasks.pop_front().or_else(|| self.push_tasks.pop_front())
            {
                self.run_task(task);
            } else {
                break;
            }
        }
        self.result.final_state.zone = origin;
        if !self.is_optimistic {
            self.collect_moves();
        }
        self.result
    }

    /// Returns whether the player can go to `zone` and return to the initial zone.
    fn is_returnable(&self, zone: ZoneIndex) -> bool {
        self.result.contains_zone(zone)
            && match self.needs_backward_fill {
                true => self.result.get_parent(Direction::Backward, zone).is_some(),
                false => self.is_optimistic || self.graph.zones[zone].kind != ZoneKind::Exit,
            }
    }

    fn enter_zone(&mut self, direction: Direction, zone: ZoneIndex, parent: ZoneIndex) {
        if self.result.get_parent(direction, zone).is_some() {
            return;
        }
        let initial_state = &self.result.initial_state;
        let has_triggers = !self.graph.script.rules.is_empty();
        let is_live =
            has_triggers && !self.is_optimistic && self.graph.is_zone_live(zone, initial_state);
        if is_live && zone != initial_state.zone {
            // The only thing that the player can do here is to fire the zone's triggers.
            if direction == Direction::Forward {
                self.result.parents[direction as usize][zone] = parent as u32;
                let actions = self.graph.zone_actions[zone].iter().map(|&action| action as usize);
                self.reached_actions.extend(actions.filter(|&action| {
                    matches!(
                        self.graph.actions[action].effect,
                        Effect::Script { event: Event::Enter(_), .. }
                    )
                }));
            }
            return;
        }
        self.result.parents[direction as usize][zone] = parent as u32;
        // Returning to a live initial zone would fire its triggers.
        self.zone_queue
            .extend((!is_live || direction == Direction::Forward).then_some((direction, zone)));
        let (graph, is_returnable) = (self.graph, self.is_returnable(zone));
        for action in graph.zone_actions[zone].iter().map(|&action| action as usize) {
            let is_forward = direction == Direction::Forward;
            self.reached_actions.extend(is_forward.then_some(action));
            match graph.actions[action].effect {
                Effect::Exit if is_forward => self.tasks.push_back(Task::Perform(action as u32)),
                Effect::Grant(_) | Effect::Script { .. } if is_returnable => {
                    self.tasks.push_back(Task::Perform(action as u32))
                }
                Effect::Push { .. } if is_returnable => {
                    self.push_tasks.push_back(Task::Perform(action as u32))
                }
                _ => {}
            }
        }
    }

    fn visit_neighbours(&mut self, direction: Direction, parent: ZoneIndex) {
        let graph = self.graph;
        let neighbours = match direction {
            Direction::Forward => &graph.successors[parent],
            Direction::Backward => &graph.predecessors[parent],
        };
        for zone in neighbours.iter().map(|&zone| zone as usize) {
            if self.result.get_parent(direction, zone).is_some() {
                continue;
            }
            let states = [&self.result.initial_state, &self.result.final_state];
            if states.iter().all(|state| graph.is_open(zone, &state.values)) {
                self.enter_zone(direction, zone, parent);
            } else {
                self.tasks.push_back(Task::Enter {
                    direction,
                    zone: zone as u32,
                    parent: parent as u32,
                });
            }
        }
    }

    fn run_task(&mut self, task: Task) {
        let (graph, values) = (self.graph, &self.result.final_state.values);
        let requirements = match task {
            Task::Enter { zone, .. } => &graph.requirements[zone as usize],
            Task::Perform(action) => &graph.actions[action as usize].requirements[..],
        };
        match (requirements.iter().find(|&&condition| !values[condition]), task) {
            (Some(&condition), _) => self.blocked_tasks.push_value(condition, task),
            (None, Task::Enter { direction, zone, parent }) => {
                self.enter_zone(direction, zone as usize, parent as usize)
            }
            (None, Task::Perform(action)) => self.perform_action(action as usize),
        }
    }

    /// Performs `action`, unless it has no effect or is a push that is not safe.
    fn perform_action(&mut self, action: usize) {
        let (graph, effect) = (self.graph, self.graph.actions[action].effect);
        let rest_cell = match effect {
            Effect::Script { event, marker, ride } => {
                return self.fire_script_event(action, event, marker, ride);
            }
            Effect::Exit => {
                self.result.exit.get_or_insert(action);
                return;
            }
            Effect::Grant(condition) | Effect::Push { pushed: condition, .. }
                if self.result.final_state.values[condition] =>
            {
                return;
            }
            Effect::Push { wall, heading, .. } if !self.is_optimistic => {
                let Some(cell) = graph.push_walls.get_safe_rest_cell(wall, heading) else { return };
                Some(cell)
            }
            Effect::Grant(_) | Effect::Push { .. } => None,
        };
        _ = self.result.final_state.apply_move(graph, Move { action, rest_cell });
        self.result.performed_moves.push(Move { action, rest_cell });
        for condition in iter_granted_conditions(graph, effect) {
            self.tasks.extend(self.blocked_tasks.drain_queue(condition));
        }
    }

    /// Fires the `event` of `action`, unless it has no effect or can do harm.
    fn fire_script_event(
        &mut self,
        action: usize,
        event: Event,
        marker: ConditionIndex,
        ride: Option<usize>,
    ) {
        let (graph, state) = (self.graph, &mut self.result.final_state);
        let is_available = match self.is_optimistic {
            true => ride.is_none() || is_ride_available(graph, marker, &self.result.initial_state),
            false => ride.is_none() && !state.values[marker],
        };
        if !is_available {
            return;
        }
        let firing = ScriptModel::fire_event(graph, state, Some(event), self.is_optimistic);
        if !self.is_optimistic && (firing.harmful_trigger.is_some() || !state.values[marker]) {
            return firing.undo_changes(state);
        }
        self.result.performed_moves.push(Move { action, rest_cell: None });
        self.propagate_firing(&firing, ride, graph.actions[action].zone);
    }

    /// Resumes the tasks that `firing` unblocks, and enters the zones to which it leads from `zone`.
    fn propagate_firing(&mut self, firing: &Firing, ride: Option<usize>, zone: ZoneIndex) {
        for condition in &firing.toggled_conditions {
            self.tasks.extend(self.blocked_tasks.drain_queue(*condition));
        }
        for landing in iter_landing_zones(self.graph, ride, firing) {
            self.enter_zone(Direction::Forward, landing, zone);
        }
        if self.result.final_state.values[ConditionTable::EXITED] {
            self.result.exit.get_or_insert(self.graph.get_scripted_exit());
        }
    }

    fn collect_moves(&mut self) {
        for &index in &self.reached_actions {
            let (action, values) = (&self.graph.actions[index], &self.result.final_state.values);
            if action.requirements.iter().any(|&condition| !values[condition]) {
                continue;
            }
            match action.effect {
                Effect::Grant(condition) if !values[condition] => {
                    self.result.moves.push(Move { action: index, rest_cell: None })
                }
                Effect::Push { wall, heading, pushed } => {
                    let is_safe = self.graph.push_walls.get_safe_rest_cell(wall, heading).is_some();
                    if self.result.initial_state.values[pushed] || is_safe && values[pushed] {
                        continue;
                    }
                    let push = (self.find_rest_cell(wall, heading))
                        .map(|cell| Move { action: index, rest_cell: Some(cell) });
                    match values[pushed] {
                        true => self.result.skipped_pushes.extend(push),
                        false => self.result.moves.extend(push),
                    }
                }
                Effect::Script { event, marker, ride } => {
                    let state = &mut self.result.final_state;
                    let has_ride = ride.is_some() && is_ride_available(self.graph, marker, state);
                    let firing = ScriptModel::fire_event(self.graph, state, Some(event), false);
                    let is_useful = if ride.is_some() { has_ride } else { firing.has_effect() };
                    let is_move = is_useful && state.values[marker];
                    firing.undo_changes(state);
                    self.result
                        .moves
                        .extend(is_move.then_some(Move { action: index, rest_cell: None }));
                }
                Effect::Grant(_) | Effect::Exit => {}
            }
        }
    }

    /// Returns the cell in which `wall` stops when pushed towards `heading`. A removable body blocks
    /// the wall unless the player is armed and can reach the body first.
    fn find_rest_cell(&self, wall: Cell, heading: Side) -> Option<Cell> {
        let (graph, values) = (self.graph, &self.result.final_state.values);
        let can_enter = |&cell: &Cell| {
            graph.push_walls.get_vacancy_condition(cell).is_some_and(|vacancy| values[vacancy])
                && (!graph.push_walls.has_removable_blocker(cell)
                    || values[ConditionTable::ARMED]
                        && graph.iter_cell_zones(cell).any(|zone| self.is_returnable(zone)))
        };
        graph.push_walls.iter_track(graph.level, wall, heading).take_while(can_enter).last()
    }
}

/// Returns whether the rule whose `Condition::Fired` is `marker` can fire again after `state`.
fn is_ride_available(graph: &ZoneGraph, marker: ConditionIndex, state: &SearchState) -> bool {
    let Condition::Fired(rule) = graph.conditions.conditions[marker] else { return false };
    graph.script.rules[rule].repeat || !state.values[marker]
}
