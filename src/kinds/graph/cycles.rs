//! Finds where a request would go round a graph for ever.

use super::view::{Graph, GraphStep, ROOT};
use std::collections::{BTreeMap, HashSet};

/// Maps each node's name to its steps that have no condition. Each step is paired with the name of
/// the node that it leads to.
type Edges<'a> = BTreeMap<&'a str, Vec<(GraphStep<'a>, &'a str)>>;

const MOST_CYCLES: usize = 100;

pub struct Cycle<'a> {
    /// The step that closes the cycle.
    pub step: GraphStep<'a>,
    /// The name of the cycle's node that sorts first. This identifies the cycle wherever the walk
    /// enters it.
    pub least: &'a str,
}

fn unconditional(graph: Graph<'_>) -> Edges<'_> {
    let mut edges = Edges::new();
    for (node, step) in graph.steps() {
        if let Some(target) = step.node_name().filled()
            && step.condition().filled().is_none()
            && graph.spec().nodes().get(target).is_set()
        {
            edges.entry(node).or_default().push((step, target));
        }
    }
    edges
}

/// Returns the cycles in which no step has a condition, up to `MOST_CYCLES`. The walk keeps its own
/// stack, since a graph may be a very long chain.
pub fn find(graph: Graph<'_>) -> Vec<Cycle<'_>> {
    let edges = unconditional(graph);
    let mut cycles = Vec::new();
    let mut seen = HashSet::new();
    let mut open = HashSet::new();
    for start in [ROOT].into_iter().chain(edges.keys().copied()) {
        let mut stack = Vec::from_iter(seen.insert(start).then_some((start, 0)));
        while let Some((node, next)) = stack.pop() {
            open.insert(node);
            let Some(&(step, target)) = edges.get(node).and_then(|edges| edges.get(next)) else {
                open.remove(node);
                continue;
            };
            stack.push((node, next + 1));
            if open.contains(target) && cycles.len() < MOST_CYCLES {
                let others = stack
                    .iter()
                    .rev()
                    .map(|(node, _)| *node)
                    .take_while(|node| *node != target);
                cycles.push(Cycle {
                    step,
                    least: others.fold(target, Ord::min),
                });
            } else if seen.insert(target) {
                stack.push((target, 0));
            }
        }
    }
    cycles
}
