//! The way of one playout down the tree and on to the end, and what it teaches.

use super::advice::Code;
use super::averages::Guesses;
use super::node_keys::NodeKeys;
use super::pace::Pace;
use super::proofs::Proof;
use super::tree::{Arm, AveragesId, NodeId, Selection, Tree};
use super::{Memory, Task, has_first_guess};
use crate::game::payoff;
use crate::lang::ir::{EndingId, Policy, Value};
use crate::lang::secrecy::Hidden;
use crate::vm::native::Guide;
use crate::vm::runtime::{Chance, Executable, Machine, Pause, Question, State, Stream};

/// The usual answer is better than trying everything, until a question has come up this often. Otherwise a short search
/// would judge an option by its own exploring. With chance or secrets, it is so many times for each option.
const TRIES_AS_USUAL: u32 = 12;
const TRIES_AS_USUAL_FOR_AN_OPTION: u32 = 6;

/// Where each option is to be judged, none gets less than this part of an even share of the playouts.
const LEAST_SHARE: usize = 4;

/// How the search treats a choice.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    /// The option that is proposed comes first.
    Usual,
    /// Its options are moves, which are learnt about wherever they are made.
    Moves {
        are_compound: bool,
    },
    Plain,
}

/// A question of the present playout that is in the tree.
#[derive(Clone, Copy)]
struct Step {
    node: NodeId,
    option: usize,
    in_place_of: Option<Proof>,
    player: Value,
    moves_before: usize,
}

pub struct Descent<'a> {
    executable: &'a Executable,
    memory: &'a mut Memory,
    keys: NodeKeys<'a>,
    policy: Policy,
    /// By choice.
    treatments: Vec<Treatment>,
    stream: Stream,
    /// Whether any playout has met chance or secrets.
    is_uncertain: bool,
    pace: Pace,

    path: Vec<Step>,
    is_in_the_tree: bool,
    /// The chance that the playout began with, for as long as its questions are exact.
    untouched: Option<Chance>,
    averages: AveragesId,
    /// That of the option at which it has left the tree.
    proof: Option<Proof>,
    /// From seat 1: the payoffs of the last playout, the same from 0 to 1, and whether they were good.
    paid: Vec<Value>,
    scaled: Vec<f32>,
    did_well: Vec<bool>,
}

impl<'a> Descent<'a> {
    pub fn new(task: &Task<'a>, memory: &'a mut Memory, stream: Stream) -> Self {
        let (executable, policy, world) = (task.executable, task.policy, &task.worlds[0].0);
        let (program, game) = (&executable.program, executable.game());
        let treatment = |index: usize| match game.choices[index].called() {
            _ if has_first_guess(game, policy, index.into()) => Treatment::Usual,
            Some(called) if task.playouts.takes_advice[index] => {
                Treatment::Moves { are_compound: called.of.is_compound() }
            }
            _ => Treatment::Plain,
        };
        memory.payoffs.bounds = program.payoffs.is_none().then_some((-1, 1));
        let mut descent = Self {
            executable,
            memory,
            keys: NodeKeys::new(executable),
            policy,
            treatments: (0..game.choices.len()).map(treatment).collect(),
            stream,
            is_uncertain: program.hidden != Hidden::Nothing,
            pace: Pace::default(),
            path: Vec::new(),
            is_in_the_tree: true,
            untouched: None,
            averages: AveragesId::OF_ROOT,
            proof: None,
            paid: Vec::new(),
            scaled: Vec::new(),
            did_well: Vec::new(),
        };
        if descent.tree().is_empty() {
            descent.add_node(&world.machine, world.question().expect("a world waits at a question"));
        }
        descent
    }

    pub fn tree(&self) -> &Tree {
        &self.memory.tree
    }

    /// Each is tried once, which finds any win at hand. `None` once the root is proved or, with `wants_all`, each option.
    pub fn first_option(&mut self, wants_all: bool) -> Option<usize> {
        let tree = &self.memory.tree;
        let arms = tree.arms(NodeId::ROOT);
        if arms.iter().any(|arm| arm.tries == 0) {
            let first = self.stream.below(arms.len() as u64) as usize;
            return (first..arms.len()).chain(0..first).find(|option| arms[*option].tries == 0);
        }
        let is_settled = tree.node(NodeId::ROOT).proof.is_some() && !wants_all;
        if is_settled || arms.iter().all(|arm| arm.proof.is_some()) {
            return None;
        }
        if wants_all {
            let least = tree.node(NodeId::ROOT).tries as usize / (LEAST_SHARE * arms.len());
            if let Some(neglected) = arms.iter().position(|arm| arm.proof.is_none() && (arm.tries as usize) < least) {
                return Some(neglected);
            }
        }
        self.averages = AveragesId::OF_ROOT;
        Some(self.select(NodeId::ROOT).option)
    }

    fn select(&mut self, node: NodeId) -> Selection {
        let Memory { tree, advice, payoffs } = &*self.memory;
        if !tree.node(node).shares {
            return tree.select(node, payoffs, &mut self.stream);
        }
        let player = tree.node(node).player;
        let guesses = Guesses::new(tree.averages(self.averages), player, payoffs.seats(), advice.good_replies(player));
        tree.select_by_guesses(node, &guesses, payoffs, &mut self.stream)
    }

    pub fn begin(&mut self, option: usize, luck: &Chance) {
        self.path.clear();
        self.untouched = (self.executable.program.hidden == Hidden::Nothing).then(|| luck.clone());
        (self.is_in_the_tree, self.averages, self.proof) = (true, AveragesId::OF_ROOT, None);
        self.take(NodeId::ROOT, Selection::of(option));
    }

    fn take(&mut self, id: NodeId, Selection { option, in_place_of }: Selection) {
        let Memory { tree, advice, .. } = &mut *self.memory;
        let (node, arm) = (tree.node(id), &tree.arms(id)[option]);
        self.path.push(Step { node: id, option, in_place_of, player: node.player, moves_before: advice.moves.len() });
        if node.shares {
            advice.note(arm.code, node.player);
        }
        self.proof = arm.proof;
        self.is_in_the_tree &= arm.proof.is_none();
    }

    fn add_node(&mut self, m: &Machine, question: &Question) -> NodeId {
        let (Memory { tree, advice, .. }, player) = (&mut *self.memory, question.player);
        let Treatment::Moves { are_compound } = self.treatments[question.choice] else {
            return tree.add(player, false, std::iter::repeat_n(Arm::default(), question.count(m)));
        };
        let code = |option: &Value| Code::of(&m.state, question.choice, *option, are_compound);
        let codes = m.state.list(question.options).iter().map(code);
        tree.add(player, true, codes.map(|code| Arm::of_move(code, advice.slot(code, player))))
    }

    /// Adds it if it is new, unless there is no room. An exact one is added only when it comes up again.
    fn node(&mut self, m: &mut Machine, question: &Question) -> Option<NodeId> {
        if self.untouched.as_ref() == Some(&m.chance) {
            let Step { node, option, .. } = *self.path.last()?;
            let arm = self.tree().arms(node)[option];
            if arm.child.is_some() || arm.tries == 0 || self.tree().is_full() {
                return arm.child;
            }
            let child = Some(self.add_node(m, question));
            self.memory.tree.arm_mut(node, option).child = child;
            return child;
        }
        self.untouched = None;
        let last = self.path.iter().rfind(|step| step.player == question.player);
        let key = self.keys.of(m, question, last.map(|step| (step.node, step.option)));
        if let Some(node) = self.tree().find(key) {
            return (self.tree().node(node).player == question.player).then_some(node);
        } else if self.tree().is_full() {
            return None;
        }
        let node = self.add_node(m, question);
        self.memory.tree.file_under(key, node);
        Some(node)
    }

    fn step_down(&mut self, m: &mut Machine, question: &Question) -> u64 {
        let options = question.count(m);
        if options < 2 {
            return 0;
        }
        let Some(node) = self.node(m, question).filter(|node| self.tree().arms(*node).len() == options) else {
            self.is_in_the_tree = false;
            return self.advise(&m.state, question);
        };
        let tree = &mut self.memory.tree;
        self.averages = tree.averages_at(node, self.averages);
        let (tries, treatment) = (tree.node(node).tries, self.treatments[question.choice]);
        let tries_as_proposed = match treatment {
            Treatment::Moves { .. } => 0,
            Treatment::Usual if self.is_uncertain => TRIES_AS_USUAL_FOR_AN_OPTION.saturating_mul(options as u32),
            Treatment::Usual => TRIES_AS_USUAL,
            Treatment::Plain => 1,
        };
        let is_proposed = tries < tries_as_proposed;
        let selection = if is_proposed { Selection::of(question.proposed as usize) } else { self.select(node) };
        // Among exact questions it goes on, because the end may come next, and that would be a proof.
        self.is_in_the_tree = self.untouched.is_some() || !is_proposed;
        self.take(node, selection);
        selection.option as u64
    }

    /// The playout is over. Gives what it has paid the player at the root.
    pub fn learn(&mut self, m: &Machine, ending: Option<EndingId>) -> Option<Value> {
        let Memory { tree, advice, payoffs } = &mut *self.memory;
        let is_certain = self.untouched.as_ref() == Some(&m.chance);
        self.is_uncertain |= !is_certain;
        self.paid.clear();
        if let Some(proof) = self.proof {
            self.paid.extend(tree.proofs.payoffs(proof));
        } else if let Some(ending) = ending {
            self.paid.extend((1..=m.state.player_count()).map(|seat| payoff(m, self.executable, ending, seat)));
        }
        let has_moves = !advice.moves.is_empty() && !self.paid.is_empty();
        // Points tell by themselves how clear a win was.
        let bonus = if has_moves && payoffs.bounds.is_some() { self.pace.bonus(advice.moves.len()) } else { 0.0 };
        let (mut paid, mut overruled_by) = (None, None);
        for step in self.path.iter().rev() {
            paid = match overruled_by {
                Some(proof) => Some(tree.proofs.pays(proof, step.player)),
                None => self.paid.get(step.player as usize - 1).copied(),
            };
            tree.learn(step.node, step.option, paid, bonus);
            overruled_by = step.in_place_of.or(overruled_by);
        }
        if !self.paid.is_empty() {
            payoffs.note(&self.paid);
            if self.is_in_the_tree && is_certain {
                let mut proof = Some(tree.proofs.of_ending(&self.paid));
                for step in self.path.iter().rev() {
                    proof = proof.and_then(|proof| tree.prove(step.node, step.option, proof, payoffs));
                }
            }
        }
        if has_moves {
            self.learn_moves(bonus);
        }
        self.memory.advice.go_back();
        paid
    }

    fn learn_moves(&mut self, bonus: f32) {
        let Memory { tree, advice, payoffs } = &mut *self.memory;
        self.scaled.clear();
        let scaled = |paid: &Value| (*paid as f64 * f64::from(1.0 + bonus) - payoffs.lowest()) / payoffs.span();
        self.scaled.extend(self.paid.iter().map(|paid| scaled(paid) as f32));
        for step in &self.path {
            tree.learn_averages(step.node, &advice.moves[step.moves_before..], &self.scaled);
        }
        self.did_well.clear();
        self.did_well.extend((1..).zip(&self.paid).map(|(seat, paid)| payoffs.is_good(seat, *paid)));
        advice.learn(&self.did_well);
    }
}

impl Guide for Descent<'_> {
    fn leads(&self) -> bool {
        self.is_in_the_tree
    }

    fn answer(&mut self, m: &mut Machine, pause: &Pause) -> u64 {
        match pause {
            // A decision lists its options only for an agent.
            Pause::Policy(choice, _) if m.game.choices[*choice].called().is_none() => Policy::Outside.code() as u64,
            Pause::Policy(..) => self.policy.code() as u64,
            Pause::Ask(question) => self.step_down(m, question),
            Pause::Draw(_) | Pause::Shown => m.own_answer(pause),
        }
    }

    #[inline]
    fn advise(&mut self, state: &State, question: &Question) -> u64 {
        let Memory { tree, advice, .. } = &mut *self.memory;
        match self.treatments[question.choice] {
            // Past a proof, the rest of the playout counts for nothing.
            Treatment::Moves { are_compound } if self.proof.is_none() => {
                advice.choose(state, question, are_compound, tree.averages(self.averages), &mut self.stream) as u64
            }
            _ => question.proposed,
        }
    }
}
