//! What a search has learnt: for each question that it has met, how each option has paid.

use std::collections::HashMap;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::vm::runtime::Stream;

/// How much an option that has been tried less is favoured, with payoffs scaled to 0..1.
const CURIOSITY: f64 = 0.7;
/// No more questions are added once the tree has this many options.
const MOST_ARMS: usize = 4_000_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Arm {
    pub tries: u32,
    /// Those of the tries that came to no ending. What they pay depends on endings that may be seen later.
    unfinished: u32,
    total: f64,
}

impl Arm {
    pub fn mean(self, unfinished_pays: f64) -> f64 {
        (self.total + f64::from(self.unfinished) * unfinished_pays) / f64::from(self.tries.max(1))
    }
}

struct Node {
    arms: Range<usize>,
    tries: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct NodeId(usize);

impl NodeId {
    pub fn number(self) -> u64 {
        self.0 as u64 + 2
    }
}

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    arms: Vec<Arm>,
    by_key: HashMap<u64, NodeId, FxBuildHasher>,
    /// The lowest and the highest payoff so far.
    payoffs: Option<(f64, f64)>,
}

/// Close enough to the natural logarithm, and the same on every machine, as the real one is not.
fn logarithm(number: u32) -> f64 {
    (f64::from(number).to_bits() as f64 / (1_u64 << 52) as f64 - 1023.0) * std::f64::consts::LN_2
}

impl Tree {
    /// The node of a question with this many options. `None` if it is new, and there is no room.
    pub fn node(&mut self, key: u64, options: usize) -> Option<NodeId> {
        if let Some(id) = self.by_key.get(&key) {
            return Some(*id).filter(|id| self.nodes[id.0].arms.len() == options);
        } else if self.arms.len() > MOST_ARMS {
            return None;
        }
        self.nodes.push(Node { arms: self.arms.len()..self.arms.len() + options, tries: 0 });
        self.arms.resize(self.arms.len() + options, Arm::default());
        Some(*self.by_key.entry(key).or_insert(NodeId(self.nodes.len() - 1)))
    }

    pub fn tries(&self, node: NodeId) -> u32 {
        self.nodes[node.0].tries
    }

    pub fn arms(&self, node: NodeId) -> &[Arm] {
        &self.arms[self.nodes[node.0].arms.clone()]
    }

    /// The option to try next, by the upper confidence bound. Chance decides among equals.
    pub fn select(&self, node: NodeId, unfinished_pays: f64, stream: &mut Stream) -> usize {
        let (arms, (low, high)) = (self.arms(node), self.payoffs.unwrap_or_default());
        let reach = CURIOSITY * (high - low).max(1.0) * logarithm(self.tries(node).max(1)).sqrt();
        let first = stream.below(arms.len() as u64) as usize;
        let (mut best, mut best_bound) = (first, f64::NEG_INFINITY);
        for index in (first..arms.len()).chain(0..first) {
            let arm = arms[index];
            if arm.tries == 0 {
                return index;
            }
            let bound = arm.mean(unfinished_pays) + reach / f64::from(arm.tries).sqrt();
            if bound > best_bound {
                (best, best_bound) = (index, bound);
            }
        }
        best
    }

    /// There is no payoff for a playout that came to no ending.
    pub fn learn(&mut self, node: NodeId, option: usize, payoff: Option<f64>) {
        let node = &mut self.nodes[node.0];
        let arm = &mut self.arms[node.arms.start + option];
        (node.tries, arm.tries) = (node.tries + 1, arm.tries + 1);
        let Some(payoff) = payoff else {
            arm.unfinished += 1;
            return;
        };
        arm.total += payoff;
        self.payoffs = Some(self.payoffs.map_or((payoff, payoff), |(low, high)| (low.min(payoff), high.max(payoff))));
    }
}
