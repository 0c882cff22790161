//! The role of each region and the connections between regions: a spanning tree from the start,
//! with locks on the path to the exit and each key before its lock, plus cycles that bypass no
//! lock.

use super::partition::Partition;
use crate::generator::{
    map_builder::{AssetName, Key},
    rng::GeneratorRng,
};

const MAX_SECRETS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RoomRole {
    Start,
    Exit,
    Key(Key),
    /// Contains the named weapon pickup.
    Armoury(AssetName),
    Secret,
    /// A dead end that contains treasure.
    Storeroom,
    Gallery,
    Hall,
}

/// A node of the room graph, which occupies one region.
#[derive(Clone, Debug)]
pub(super) struct RoomNode {
    pub region_index: usize,
    /// Index of the parent node, which is always lower than this node's index.
    pub parent: Option<usize>,
    pub role: RoomRole,
    /// Depth as a percentage of the exit's depth, from 0 to 100.
    pub progress: i32,
    depth: usize,
    /// The key of the last lock on the path from the start.
    required_key: Option<Key>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ConnectionKind {
    Arch,
    Door,
    LockedDoor(Key),
    PushWall,
    Window,
}

/// A connection between two nodes, identified by index.
pub(super) struct RoomEdge {
    pub from: usize,
    pub to: usize,
    pub kind: ConnectionKind,
}

pub(super) struct RoomGraph {
    pub nodes: Vec<RoomNode>,
    /// Tree edges come first, so the first doorway of a room is its entrance.
    pub edges: Vec<RoomEdge>,
}

impl RoomGraph {
    pub fn from_partition(partition: &Partition, rng: &mut GeneratorRng) -> Self {
        let mut graph = Self { nodes: build_spanning_tree(partition, rng), edges: Vec::new() };
        let main_path = graph.assign_main_path();
        graph.assign_locks(&main_path);
        graph.assign_weapons(&main_path);
        graph.assign_remaining_roles(rng);
        graph.add_tree_edges(rng);
        graph.add_cycle_edges(partition, rng);
        graph
    }

    /// Makes the deepest node the exit, and returns the node indices from the start to it.
    fn assign_main_path(&mut self) -> Vec<usize> {
        let exit = (0..self.nodes.len()).max_by_key(|&node| self.nodes[node].depth).unwrap_or(0);
        let mut path: Vec<usize> =
            std::iter::successors(Some(exit), |&node| self.nodes[node].parent).collect();
        path.reverse();
        (self.nodes[0].role, self.nodes[exit].role) = (RoomRole::Start, RoomRole::Exit);
        for node in &mut self.nodes {
            node.progress = (100 * node.depth / (path.len() - 1)) as i32;
        }
        path
    }

    /// Adds up to two locks to `main_path`, and assigns each key to the accessible node farthest
    /// from its lock.
    fn assign_locks(&mut self, main_path: &[usize]) {
        let locks = match main_path.len() {
            ..3 => vec![],
            length @ 3..6 => vec![(Key::Gold, length - 1)],
            length => vec![(Key::Silver, length / 2), (Key::Gold, length - 1 - length / 12)],
        };
        let mut previous_key = None;
        for (key, lock_depth) in locks {
            let mut cost_to_lock = vec![0; self.nodes.len()];
            cost_to_lock[0] = 2 * lock_depth;
            for index in 1..self.nodes.len() {
                let RoomNode { parent, depth, .. } = self.nodes[index];
                let parent = parent.unwrap_or(0);
                // Edges off the main path cost more, so that reaching the key requires a detour.
                let is_on_main_path = depth < lock_depth && main_path[depth] == index;
                cost_to_lock[index] = if is_on_main_path {
                    2 * (lock_depth - depth)
                } else {
                    cost_to_lock[parent] + 5
                };
                if index == main_path[lock_depth] || self.nodes[parent].required_key == Some(key) {
                    self.nodes[index].required_key = Some(key);
                }
            }
            let candidates =
                (1..self.nodes.len()).filter(|&node| self.nodes[node].required_key == previous_key);
            let key_node = candidates
                .max_by_key(|&node| cost_to_lock[node])
                .expect("a node must precede each lock");
            self.nodes[key_node].role = RoomRole::Key(key);
            previous_key = Some(key);
        }
    }

    fn assign_weapons(&mut self, main_path: &[usize]) {
        for (pickup, start_index) in
            [("shotgun_pickup", main_path.len() / 5), ("chaingun_pickup", main_path.len() * 3 / 5)]
        {
            if let Some(&node) = main_path[start_index..]
                .iter()
                .find(|&&index| self.nodes[index].role == RoomRole::Hall)
            {
                self.nodes[node].role = RoomRole::Armoury(pickup);
            }
        }
    }

    /// Assigns `Secret` or `Storeroom` to the remaining leaf nodes, and `Gallery` to some inner
    /// nodes.
    fn assign_remaining_roles(&mut self, rng: &mut GeneratorRng) {
        let mut has_children = vec![false; self.nodes.len()];
        self.nodes
            .iter()
            .filter_map(|node| node.parent)
            .for_each(|parent| has_children[parent] = true);
        let mut secrets_remaining = (1 + self.nodes.len() / 14).min(MAX_SECRETS);
        for index in rng.collect_shuffled(0..self.nodes.len()) {
            let node = &mut self.nodes[index];
            node.role = match node.role {
                RoomRole::Hall if has_children[index] && rng.sample_chance(35) => RoomRole::Gallery,
                RoomRole::Hall if !has_children[index] && secrets_remaining > 0 => RoomRole::Secret,
                RoomRole::Hall if !has_children[index] => RoomRole::Storeroom,
                role => role,
            };
            secrets_remaining -= usize::from(node.role == RoomRole::Secret);
        }
    }

    fn add_tree_edges(&mut self, rng: &mut GeneratorRng) {
        for (to, node) in self.nodes.iter().enumerate() {
            let Some(from) = node.parent else { continue };
            let kind = match node.role {
                RoomRole::Secret => ConnectionKind::PushWall,
                _ => self.choose_connection(from, to, rng),
            };
            self.edges.push(RoomEdge { from, to, kind });
        }
    }

    /// Randomly adds a passage or window between adjacent regions that have no tree edge.
    fn add_cycle_edges(&mut self, partition: &Partition, rng: &mut GeneratorRng) {
        let mut node_by_region = vec![0; partition.regions.len()];
        self.nodes
            .iter()
            .enumerate()
            .for_each(|(index, node)| node_by_region[node.region_index] = index);
        for (to, node) in self.nodes.iter().enumerate() {
            for from in partition.adjacency[node.region_index]
                .iter()
                .map(|&region_index| node_by_region[region_index])
            {
                let other = &self.nodes[from];
                let either_has_role = |role| node.role == role || other.role == role;
                if from > to || node.parent == Some(from) || either_has_role(RoomRole::Secret) {
                    continue;
                }
                let is_short_cycle = other.parent == node.parent
                    || node
                        .parent
                        .is_some_and(|parent_index| self.nodes[parent_index].parent == Some(from));
                let chance = match node.required_key == other.required_key {
                    _ if either_has_role(RoomRole::Exit) => 0,
                    true if is_short_cycle => 25,
                    true => 75,
                    false => 20,
                };
                let kind = match rng.sample_chance(chance) {
                    true => self.choose_connection(from, to, rng),
                    false if !either_has_role(RoomRole::Start) && rng.sample_chance(40) => {
                        ConnectionKind::Window
                    }
                    false => continue,
                };
                self.edges.push(RoomEdge { from, to, kind });
            }
        }
    }

    /// Chooses the connection between nodes `from` and `to`. If their required keys differ, it is
    /// locked with the later key.
    fn choose_connection(&self, from: usize, to: usize, rng: &mut GeneratorRng) -> ConnectionKind {
        let [from, to] = [from, to].map(|node| &self.nodes[node]);
        let either_has_role = |role| from.role == role || to.role == role;
        match from.required_key.max(to.required_key) {
            Some(key) if from.required_key != to.required_key => ConnectionKind::LockedDoor(key),
            _ if either_has_role(RoomRole::Start) => ConnectionKind::Door,
            _ if rng.sample_chance(if either_has_role(RoomRole::Gallery) { 45 } else { 15 }) => {
                ConnectionKind::Arch
            }
            _ => ConnectionKind::Door,
        }
    }
}

/// Builds a spanning tree from a region at one end of the map with the growing-tree algorithm:
/// usually extends the newest node, and otherwise a random one.
fn build_spanning_tree(partition: &Partition, rng: &mut GeneratorRng) -> Vec<RoomNode> {
    let make_node = |region_index, parent, depth| RoomNode {
        region_index,
        parent,
        role: RoomRole::Hall,
        progress: 0,
        depth,
        required_key: None,
    };
    let first_region = rng.choose_from_array([0, partition.regions.len() - 1]);
    let (mut nodes, mut frontier) = (vec![make_node(first_region, None, 0)], vec![0]);
    let mut visited = vec![false; partition.regions.len()];
    visited[first_region] = true;
    while let Some(newest) = frontier.len().checked_sub(1) {
        let extend_newest = nodes.len() < 4 || rng.sample_chance(65);
        let frontier_index = if extend_newest {
            newest
        } else {
            rng.sample_range(newest.min(1) as i32..=newest as i32) as usize
        };
        let parent = frontier[frontier_index];
        let mut candidates = partition.adjacency[nodes[parent].region_index].clone();
        candidates.retain(|&region_index| !visited[region_index]);
        match rng.choose_from_slice(&candidates) {
            Some(&region_index) => {
                visited[region_index] = true;
                frontier.push(nodes.len());
                nodes.push(make_node(region_index, Some(parent), nodes[parent].depth + 1));
            }
            None => _ = frontier.remove(frontier_index),
        }
    }
    nodes
}
