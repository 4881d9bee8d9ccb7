//! Lays a directed acyclic graph out in layers, left to right.

/// The height that a node takes up, and that of an edge on its way through a layer.
pub const NODE_ROOM: u32 = 68;
const EDGE_ROOM: u32 = 16;

/// A node's layer, and where its edges run: the node's own middle, then their height in each later layer.
#[derive(Clone, Debug, Default)]
pub struct Track {
    pub layer: usize,
    pub heights: Vec<u32>,
}

impl Track {
    pub fn middle(&self) -> u32 {
        self.heights.first().copied().unwrap_or(NODE_ROOM / 2)
    }
}

/// Edges are pairs of node indexes. Unconnected parts are stacked.
pub fn lay_out(nodes: usize, edges: &[(usize, usize)]) -> Vec<Track> {
    let (mut sources, mut targets) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    for &(from, to) in edges {
        sources[to].push(from);
        targets[from].push(to);
    }
    let mut tracks: Vec<_> =
        layers(&sources, &targets).into_iter().map(|layer| Track { layer, heights: Vec::new() }).collect();
    let reach: Vec<_> =
        targets.iter().map(|to| to.iter().map(|&to| tracks[to].layer).max().unwrap_or(0)).collect();
    let mut top = 0;
    for part in parts(&sources, &targets) {
        let (part_top, last) = (top, part.iter().map(|&node| tracks[node].layer).max().unwrap_or(0));
        for layer in 0..=last {
            let height = |node: usize| tracks[node].heights.last().copied().unwrap_or(0);
            let wish = |node: usize| match tracks[node].layer {
                own if own == layer => {
                    let sum: u32 = sources[node].iter().map(|&source| height(source)).sum();
                    Some((sum / sources[node].len().max(1) as u32, node, NODE_ROOM))
                }
                own => (own < layer && layer < reach[node]).then(|| (height(node), node, EDGE_ROOM)),
            };
            let mut wishes: Vec<_> = part.iter().filter_map(|&node| wish(node)).collect();
            wishes.sort_by_key(|(height, ..)| *height);
            let mut free = part_top;
            for (wished, node, room) in wishes {
                let middle = wished.max(free + room / 2);
                tracks[node].heights.push(middle);
                free = middle + room / 2;
            }
            top = top.max(free);
        }
    }
    tracks
}

/// Each node lies one layer past the last of its sources.
fn layers(sources: &[Vec<usize>], targets: &[Vec<usize>]) -> Vec<usize> {
    let mut layers = vec![0; sources.len()];
    let mut unplaced: Vec<_> = sources.iter().map(Vec::len).collect();
    let mut ready: Vec<_> = (0..sources.len()).filter(|&node| unplaced[node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &target in &targets[node] {
            layers[target] = layers[target].max(layers[node] + 1);
            unplaced[target] -= 1;
            ready.extend((unplaced[target] == 0).then_some(target));
        }
    }
    layers
}

/// The connected parts, each in the order of a walk, which keeps neighbours near each other.
fn parts(sources: &[Vec<usize>], targets: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut seen = vec![false; sources.len()];
    let walk = |start: usize| {
        let (mut part, mut ahead) = (Vec::new(), vec![start]);
        while let Some(node) = ahead.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                part.push(node);
                ahead.extend(sources[node].iter().chain(&targets[node]).rev());
            }
        }
        part
    };
    (0..sources.len()).map(walk).filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn edges_run_rightwards_and_nothing_covers_a_node(
            pairs in prop::collection::vec((0..20_usize, 0..20_usize), 0..40),
        ) {
            let edges: Vec<_> = pairs.into_iter().filter(|(from, to)| from < to).collect();
            let tracks = lay_out(20, &edges);
            for (from, to) in edges {
                prop_assert!(tracks[from].layer < tracks[to].layer);
                prop_assert!(tracks[from].heights.len() >= tracks[to].layer - tracks[from].layer);
            }
            for (index, node) in tracks.iter().enumerate() {
                for (_, other) in tracks.iter().enumerate().filter(|(other, _)| *other != index) {
                    let step = node.layer.checked_sub(other.layer);
                    let Some(height) = step.and_then(|step| other.heights.get(step)) else { continue };
                    let room = if other.layer == node.layer { NODE_ROOM } else { NODE_ROOM / 2 };
                    prop_assert!(height.abs_diff(node.heights[0]) >= room);
                }
            }
        }
    }
}
