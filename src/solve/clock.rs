//! Follows chance through a graph step by step in time, where only some edges take time.

use std::collections::{BTreeMap, BinaryHeap};

use super::components::Components;
use super::graph::{Edge, Graph, Node};
use super::numbers::{ROUNDING, Sum};

/// Less chance than this is dropped, so that a cycle that takes no time is left in the end.
const NEGLIGIBLE: f64 = 1e-30;

pub struct Clock<'g, D> {
    graph: &'g Graph,
    delay: D,
    time: u64,
    /// Each node's rank is higher than those that it leads to at once, except round a cycle.
    by_rank: Vec<Node>,
    ranks: Vec<u32>,
    /// By node, for this time and the next, each with the ranks of those that have any.
    waiting: [Vec<f64>; 2],
    due: [Vec<u32>; 2],
    later: BTreeMap<u64, Vec<(Node, f64)>>,
    /// In edges.
    pub work: u64,
}

impl<'g, D: Fn(&Edge) -> u32> Clock<'g, D> {
    pub fn new(graph: &'g Graph, root: Node, delay: D) -> Self {
        let at_once = |node| graph.ways(node).filter(|edge| delay(edge) == 0).map(|edge| edge.to);
        let by_rank = Components::new(graph.len(), 0..graph.len() as Node, at_once).nodes;
        let mut ranks = vec![0; graph.len()];
        by_rank.iter().zip(0..).for_each(|(node, rank)| ranks[*node as usize] = rank);
        let (waiting, later) = ([(); 2].map(|()| vec![0.0; graph.len()]), BTreeMap::from([(0, vec![(root, 1.0)])]));
        Self { graph, delay, time: 0, by_rank, ranks, waiting, due: Default::default(), later, work: 0 }
    }

    /// The chance that waits for later times, at the nodes that count.
    pub fn left(&self, counts: impl Fn(Node) -> bool) -> f64 {
        let next =
            self.due[0].iter().map(|rank| self.by_rank[*rank as usize]).map(|at| (at, self.waiting[0][at as usize]));
        let all = next.chain(self.later.values().flatten().copied());
        Sum::of(all.filter(|(node, _)| counts(*node)).map(|(_, chance)| chance))
    }

    /// Passes on all chance of the present time, from each node at which `visit` says so.
    /// Gives a bound on the error that this adds, or `None` once the work has passed `most`.
    pub fn tick(&mut self, most: u64, mut visit: impl FnMut(Node, f64) -> bool) -> Option<f64> {
        let ([now, next], [due, due_next]) = (&mut self.waiting, &mut self.due);
        let (graph, mut queue, mut passed, mut sums, mut dropped) = (self.graph, BinaryHeap::new(), 0.0, 0.0, 0.0);
        for (node, chance) in self.later.remove(&self.time).unwrap_or_default() {
            due.extend((now[node as usize] == 0.0).then_some(self.ranks[node as usize]));
            now[node as usize] += chance;
            sums += now[node as usize];
        }
        due.sort_unstable();
        while let Some(rank) = if queue.peek() > due.last() { queue.pop() } else { due.pop() } {
            let node = self.by_rank[rank as usize];
            let chance = std::mem::take(&mut now[node as usize]);
            self.work += 1 + graph.edges(node).len() as u64;
            if self.work > most {
                return None;
            } else if chance < NEGLIGIBLE {
                dropped += chance;
                continue;
            } else if !visit(node, chance) {
                continue;
            }
            passed += chance;
            for edge in graph.ways(node) {
                let (to, share) = (edge.to as usize, (chance * graph.chance(edge)).max(f64::MIN_POSITIVE));
                let waiting = match (self.delay)(edge) {
                    0 => {
                        queue.extend((now[to] == 0.0).then(|| self.ranks[to]));
                        &mut now[to]
                    }
                    1 => {
                        due_next.extend((next[to] == 0.0).then(|| self.ranks[to]));
                        &mut next[to]
                    }
                    delay => {
                        self.later.entry(self.time + u64::from(delay)).or_default().push((edge.to, share));
                        continue;
                    }
                };
                *waiting += share;
                sums += *waiting;
            }
        }
        self.waiting.swap(0, 1);
        self.due.swap(0, 1);
        self.time += 1;
        Some(1.01 * (dropped + (graph.slack() + ROUNDING) * passed + ROUNDING * sums))
    }
}
