//! Reachability in a graph that is given as a list of edges.

use super::groups::Groups;

/// For each node below `nodes`, whether a path of `(from, to)` edges leads to it from one of `starts`. Linear time.
pub(crate) fn reachable(
    nodes: usize,
    edges: &[(u32, u32)],
    starts: impl IntoIterator<Item = u32>,
) -> Vec<bool> {
    let successors = Groups::new(nodes, edges);
    let mut is_reached = vec![false; nodes];
    let mut pending: Vec<u32> = starts.into_iter().collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_reached[node as usize], true) {
            pending.extend_from_slice(successors.get(node as usize));
        }
    }
    is_reached
}
