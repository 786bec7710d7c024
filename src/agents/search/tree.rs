//! What a search has learnt: for each question that it has met, how each option has paid.
//!
//! A question is *exact* if nothing is hidden and no chance lies between the root and it, so that the answers on the way
//! tell the whole game. Such a node hangs on the arm before it, can be proved, and is kept from move to move. Any other
//! is found by a key.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::advice::{Code, Made, Slot};
use super::averages::{Averages, Guesses};
use super::payoffs::{Payoffs, TIE_BREAK};
use super::proofs::{Proof, Proofs};
use crate::lang::ir::Value;
use crate::vm::runtime::Stream;

/// How much an option that has been tried less is favoured, with payoffs scaled to 0..1.
const CURIOSITY: f64 = 0.7;
/// Likewise where there are guesses at what to try, which makes far less of it enough.
const CURIOSITY_WITH_GUESSES: f64 = 0.04;
/// The root has the best guesses of all.
const CURIOSITY_AT_THE_ROOT: f64 = 0.01;
/// A guess counts as this many tries.
const WEIGHT_OF_A_GUESS: f32 = 200.0;
/// A node gets averages of its own after this many tries, if that is also this part of the root's.
const TRIES_FOR_AVERAGES: u32 = 16;
const PART_FOR_AVERAGES: u32 = 64;
/// No more questions are added once all trees of a search have this many options.
const MOST_ARMS: usize = 4_000_000;
const MOST_BYTES_OF_AVERAGES: usize = 32 << 20;

#[derive(Clone, Copy, Default)]
pub struct Arm {
    pub tries: u32,
    /// Those of the tries that came to no ending. What they pay depends on endings that may be seen later.
    unfinished: u32,
    total: f64,
    /// For the [pace](super::pace) of its playouts. It steers the search, and is no part of what the option pays.
    bonus: f32,
    /// The next question, if that is exact.
    pub child: Option<NodeId>,
    pub proof: Option<Proof>,
    /// Only in a node that shares.
    pub code: Code,
    slot: Slot,
}

impl Arm {
    pub fn of_move(code: Code, slot: Slot) -> Self {
        Self { code, slot, ..Self::default() }
    }

    pub fn total(&self, unfinished_pays: f64) -> f64 {
        self.total + f64::from(self.unfinished) * unfinished_pays
    }

    pub fn has_ended(&self) -> bool {
        self.tries > self.unfinished
    }
}

#[derive(Clone)]
pub struct Node {
    arms: Range<u32>,
    pub tries: u32,
    pub player: Value,
    /// Its options are moves, which share what is learnt of them with other nodes.
    pub shares: bool,
    pub proof: Option<Proof>,
    averages: Option<AveragesId>,
}

impl Node {
    fn arms(&self) -> Range<usize> {
        self.arms.start as usize..self.arms.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    pub const ROOT: Self = Self(NonZeroU32::MIN);

    fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    pub fn number(self) -> u64 {
        u64::from(self.0.get()) + 1
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AveragesId(u16);

impl AveragesId {
    pub const OF_ROOT: Self = Self(0);
}

/// The option to try next.
#[derive(Clone, Copy)]
pub struct Selection {
    pub option: usize,
    /// That of another option, which its player would take. Trying that would teach nothing, but it is what the
    /// question pays to those before it.
    pub in_place_of: Option<Proof>,
}

impl Selection {
    pub fn of(option: usize) -> Self {
        Self { option, in_place_of: None }
    }
}

pub struct Tree {
    nodes: Vec<Node>,
    arms: Vec<Arm>,
    by_key: HashMap<u64, NodeId, FxBuildHasher>,
    /// There is always one for the root, even before there is a root.
    averages: Vec<Averages>,
    pub proofs: Proofs,
    /// How many trees share the room.
    trees: usize,
}

/// Close enough to the natural logarithm, and the same on every machine, as the real one is not.
fn logarithm(number: u32) -> f64 {
    (f64::from(number).to_bits() as f64 / (1_u64 << 52) as f64 - 1023.0) * std::f64::consts::LN_2
}

impl Tree {
    pub fn new(trees: usize) -> Self {
        let (averages, proofs) = (vec![Averages::new()], Proofs::default());
        Self { nodes: Vec::new(), arms: Vec::new(), by_key: HashMap::default(), averages, proofs, trees }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.arms.len() > MOST_ARMS / self.trees
    }

    /// The first is the root.
    pub fn add(&mut self, player: Value, shares: bool, arms: impl Iterator<Item = Arm>) -> NodeId {
        let (first, averages) = (self.arms.len() as u32, self.is_empty().then_some(AveragesId::OF_ROOT));
        self.arms.extend(arms);
        self.nodes.push(Node { arms: first..self.arms.len() as u32, tries: 0, player, shares, proof: None, averages });
        NodeId::at(self.nodes.len() - 1)
    }

    pub fn find(&self, key: u64) -> Option<NodeId> {
        self.by_key.get(&key).copied()
    }

    pub fn file_under(&mut self, key: u64, node: NodeId) {
        self.by_key.insert(key, node);
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn arms(&self, node: NodeId) -> &[Arm] {
        &self.arms[self.node(node).arms()]
    }

    pub fn arm_mut(&mut self, node: NodeId, option: usize) -> &mut Arm {
        &mut self.arms[self.nodes[node.index()].arms()][option]
    }

    pub fn averages(&self, id: AveragesId) -> &Averages {
        &self.averages[usize::from(id.0)]
    }

    /// Those to go by at this node and below it. `above` are those that held so far.
    pub fn averages_at(&mut self, id: NodeId, above: AveragesId) -> AveragesId {
        let enough = TRIES_FOR_AVERAGES.max(self.nodes[0].tries / PART_FOR_AVERAGES);
        let node = &mut self.nodes[id.index()];
        if node.averages.is_none()
            && node.shares
            && node.tries >= enough
            && self.averages.len() * self.trees < MOST_BYTES_OF_AVERAGES / Averages::BYTES
        {
            let mut own = self.averages[usize::from(above.0)].clone();
            own.hand_down();
            node.averages = Some(AveragesId(self.averages.len() as u16));
            self.averages.push(own);
        }
        node.averages.unwrap_or(above)
    }

    /// What an option is taken to pay, by its tries and by the average of its move.
    pub fn estimate_at_root(&self, option: usize, payoffs: &Payoffs) -> f64 {
        let (node, arm) = (self.node(NodeId::ROOT), &self.arms(NodeId::ROOT)[option]);
        let weight = if node.shares { f64::from(WEIGHT_OF_A_GUESS) } else { 0.0 };
        let average = payoffs.lowest() + payoffs.span() * f64::from(self.averages(AveragesId::OF_ROOT).mean(arm.slot));
        let total = arm.total(payoffs.unfinished(node.player) - TIE_BREAK);
        (total + weight * average) / (f64::from(arm.tries) + weight).max(1.0)
    }

    /// The option to try next, by the upper confidence bound.
    pub fn select(&self, id: NodeId, payoffs: &Payoffs, stream: &mut Stream) -> Selection {
        let node = self.node(id);
        let unfinished = payoffs.unfinished(node.player) - TIE_BREAK;
        let reach = CURIOSITY * payoffs.span() * logarithm(node.tries.max(1)).sqrt();
        self.highest(id, payoffs, stream, |arm| {
            let tries = f64::from(arm.tries);
            if arm.tries == 0 { f64::MAX } else { arm.total(unfinished) / tries + reach / tries.sqrt() }
        })
    }

    /// Likewise, at a node that shares.
    pub fn select_by_guesses(
        &self,
        id: NodeId,
        guesses: &Guesses<'_>,
        payoffs: &Payoffs,
        stream: &mut Stream,
    ) -> Selection {
        let (node, lowest, span) = (self.node(id), payoffs.lowest(), payoffs.span());
        let unfinished = payoffs.unfinished(node.player) - TIE_BREAK;
        // It grows faster than a logarithm, so that a long search gets over guesses that mislead.
        let curiosity = if id == NodeId::ROOT { CURIOSITY_AT_THE_ROOT } else { CURIOSITY_WITH_GUESSES };
        let reach = curiosity * span * f64::from(node.tries).sqrt().sqrt();
        self.highest(id, payoffs, stream, |arm| {
            let (tries, guess) = (arm.tries as f32, lowest + span * f64::from(guesses.of(arm.code, arm.slot)));
            let (share, doubt) = (1.0 / (tries + WEIGHT_OF_A_GUESS), 1.0 / (tries + 1.0).sqrt());
            let total = arm.total(unfinished) + f64::from(arm.bonus);
            (total + f64::from(WEIGHT_OF_A_GUESS) * guess) * f64::from(share) + reach * f64::from(doubt)
        })
    }

    /// One that is proved is selected only if all are. Chance decides among equals.
    #[inline]
    fn highest(&self, id: NodeId, payoffs: &Payoffs, stream: &mut Stream, bound: impl Fn(&Arm) -> f64) -> Selection {
        let (player, arms) = (self.node(id).player, self.arms(id));
        let first = stream.below(arms.len() as u64) as usize;
        let (mut best, mut best_bound) = (first, f64::NEG_INFINITY);
        let mut best_proved: Option<(usize, Value)> = None;
        for offset in 0..arms.len() {
            let index = first + offset - if first + offset < arms.len() { 0 } else { arms.len() };
            if let Some(proof) = arms[index].proof {
                let pays = self.proofs.pays(proof, player);
                if best_proved.is_none_or(|(_, most)| pays > most) {
                    best_proved = Some((index, pays));
                }
                continue;
            }
            let bound = bound(&arms[index]);
            (best, best_bound) =
                std::hint::select_unpredictable(bound > best_bound, (index, bound), (best, best_bound));
        }
        match best_proved {
            Some((proved, _)) if best_bound == f64::NEG_INFINITY => Selection::of(proved),
            Some((proved, pays))
                if pays as f64 > best_bound && payoffs.bounds.is_none_or(|(least, _)| pays > least) =>
            {
                Selection { option: best, in_place_of: arms[proved].proof }
            }
            _ => Selection::of(best),
        }
    }

    /// There is no payoff for a playout that came to no ending.
    pub fn learn(&mut self, id: NodeId, option: usize, payoff: Option<Value>, bonus: f32) {
        self.nodes[id.index()].tries += 1;
        let arm = self.arm_mut(id, option);
        arm.tries += 1;
        match payoff {
            Some(payoff) => (arm.total, arm.bonus) = (arm.total + payoff as f64, arm.bonus + bonus * payoff as f32),
            None => arm.unfinished += 1,
        }
    }

    /// `moves` are those from this node on, and `scaled` the payoffs from seat 1.
    pub fn learn_averages(&mut self, id: NodeId, moves: &[Made], scaled: &[f32]) {
        if let Some(own) = self.node(id).averages {
            self.averages[usize::from(own.0)].learn(moves, scaled);
        }
    }

    /// Gives the proof of the question, if it has one now.
    pub fn prove(&mut self, id: NodeId, option: usize, proof: Proof, payoffs: &Payoffs) -> Option<Proof> {
        self.arm_mut(id, option).proof = Some(proof);
        let of_question = self.proofs.of_question(self.arms(id), self.node(id).player, payoffs.bounds);
        self.nodes[id.index()].proof = of_question;
        of_question
    }

    /// Makes the question that these answers lead to the root, and drops all that is not exact below it. `passed` is told
    /// of the answers for as long as the tree knows them.
    pub fn move_on(&mut self, answers: &[Option<u32>], mut passed: impl FnMut(&Node, &Arm)) {
        let mut reached = (!self.is_empty()).then_some(NodeId::ROOT);
        let mut averages = AveragesId::OF_ROOT;
        for answer in answers {
            let Some(id) = reached.take() else { break };
            let Some(arm) = answer.and_then(|option| self.arms(id).get(option as usize)) else { break };
            passed(self.node(id), arm);
            reached = arm.child;
            averages = reached.and_then(|id| self.node(id).averages).unwrap_or(averages);
        }
        let (nodes, arms) = (std::mem::take(&mut self.nodes), std::mem::take(&mut self.arms));
        let mut all_averages = Vec::from_iter(self.averages.drain(..).map(Some));
        self.averages.extend(all_averages[usize::from(averages.0)].take());
        self.by_key.clear();
        self.arms.reserve(arms.len());
        self.nodes.extend(reached.map(|id| nodes[id.index()].clone()));
        let mut done = 0;
        while let Some(node) = self.nodes.get(done).cloned() {
            let first = self.arms.len();
            self.arms.extend(&arms[node.arms()]);
            for child in self.arms[first..].iter_mut().filter_map(|arm| arm.child.as_mut()) {
                self.nodes.push(nodes[child.index()].clone());
                *child = NodeId::at(self.nodes.len() - 1);
            }
            let own = node.averages.and_then(|id| all_averages[usize::from(id.0)].take());
            self.nodes[done].arms = first as u32..self.arms.len() as u32;
            self.nodes[done].averages = match own {
                None if done == 0 => Some(AveragesId::OF_ROOT),
                None => None,
                Some(_) => Some(AveragesId(self.averages.len() as u16)),
            };
            self.averages.extend(own);
            done += 1;
        }
        self.averages.iter_mut().for_each(Averages::hand_down);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each question has two options, and `tries` tells it from the others.
    fn add(tree: &mut Tree, parent: Option<(NodeId, usize)>, tries: u32) -> NodeId {
        let id = tree.add(1, false, [Arm::default(); 2].into_iter());
        (0..tries).for_each(|_| tree.learn(id, 0, Some(1), 0.0));
        if let Some((parent, option)) = parent {
            tree.arm_mut(parent, option).child = Some(id);
        }
        id
    }

    fn moved_on(answers: &[Option<u32>]) -> Vec<u32> {
        let mut tree = Tree::new(1);
        let root = add(&mut tree, None, 9);
        add(&mut tree, Some((root, 0)), 1);
        let second = add(&mut tree, Some((root, 1)), 5);
        let third = add(&mut tree, Some((second, 0)), 3);
        add(&mut tree, Some((third, 1)), 2);
        let after_chance = add(&mut tree, None, 7);
        tree.file_under(1, after_chance);
        tree.move_on(answers, |_, _| {});
        assert_eq!(tree.find(1), None);
        let (mut tries, mut pending) = (Vec::new(), Vec::from_iter((!tree.is_empty()).then_some(NodeId::ROOT)));
        while let Some(id) = pending.pop() {
            tries.push(tree.arms(id)[0].tries);
            pending.extend(tree.arms(id).iter().filter_map(|arm| arm.child));
        }
        assert_eq!(tries.len(), tree.nodes.len());
        tries
    }

    #[test]
    fn what_lies_below_the_answers_is_kept_and_nothing_else() {
        assert_eq!(moved_on(&[Some(1)]), [5, 3, 2]);
        assert_eq!(moved_on(&[Some(1), Some(0)]), [3, 2]);
        for unknown in [[Some(1), Some(1)], [Some(1), None], [None, Some(1)]] {
            assert_eq!(moved_on(&unknown), [0; 0]);
        }
    }
}
