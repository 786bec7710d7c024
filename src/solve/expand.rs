//! From one stored state to the next ones. The states inside a turn are merged as they come up, and then forgotten.

use std::ops::Range;

use num_traits::{One, Zero};

use super::bytes::{Keys, hash};
use super::graph::{Edge, Graph, Label, Labels, Node};
use super::layouts::{Layouts, PointId, Unpackable, kind_of, point_of};
use super::model::{Model, Part};
use super::numbers::{Fraction, Number, Sum};
use super::start::Start;
use super::walker::{Kind, Outcomes, Walker};
use super::{Budget, Excess, Refusal, work};

/// A turn with more states, steps or bytes than these, or more states than may be stored, has its states stored.
const INNER_STATES: usize = 1 << 18;
const STEPS: usize = 1 << 22;
const INNER_BYTES: usize = 64 << 20;
/// Marks a node that is not in the graph yet. The rest is its number among the fresh keys.
pub const FRESH: Node = 1 << 31;

/// What must be taken into account before a state can be expanded.
pub enum Refinement {
    NewPoint(Vec<u8>),
    Live(PointId, Part),
    Changing(Part),
    /// It is on a cycle inside a turn, or the turn is too large, or many turns share its states.
    Stored(PointId),
}

/// What some states in a row have led to.
#[derive(Default)]
pub struct Expansion {
    /// For each of them: where its edges end, and its chooser.
    pub nodes: Vec<(u32, u32)>,
    pub edges: Vec<Edge>,
    pub labels: Labels,
    pub fresh: Keys,
    pub depth: u32,
    /// All of it, and the part that went from a rest on.
    pub work: u64,
    pub work_from_rests: u64,
    /// Of the inner states: the point and the hash.
    pub samples: Vec<(PointId, u64)>,
    /// If there is one, the rest is of no use.
    pub refinements: Vec<Refinement>,
}

#[derive(Clone, Copy)]
pub struct Explored<'c> {
    pub start: &'c Start,
    pub layouts: &'c Layouts,
    pub graph: &'c Graph,
    pub budget: &'c Budget<'c>,
    pub has_fractions: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    /// By its index among the turn's states.
    Inner(u32),
    Stored {
        node: Node,
        turns: u32,
        rounds: u32,
    },
}

/// One outcome of a draw, or one option.
struct Transition {
    from: u32,
    to: Target,
    weight: u64,
    counted: Range<usize>,
}

/// The first is the state that is being expanded.
#[derive(Clone, Default)]
struct Inner {
    steps: Range<usize>,
    /// Of the weights.
    total: u64,
    /// How many steps to it are still to be followed.
    waiting: u32,
    depth: u32,
    chance: Sum,
}

pub struct Expander<'m> {
    pub walker: Walker<'m>,
    key: Vec<u8>,
    own_key: Vec<u8>,
    /// Where the outcome before has led.
    last_key: Vec<u8>,
    /// Of the inner states after the first.
    keys: Keys,
    inner: Vec<Inner>,
    steps: Vec<Transition>,
    counted: Vec<u32>,
    /// Each inner state comes after all that lead to it.
    order: Vec<u32>,
    leaving: Vec<(Target, u32)>,
}

impl<'m> Expander<'m> {
    pub fn new(model: &'m Model, layouts: &Layouts) -> Self {
        Self {
            walker: Walker::new(model, &layouts.changing),
            key: Vec::new(),
            own_key: Vec::new(),
            last_key: Vec::new(),
            keys: Keys::default(),
            inner: Vec::new(),
            steps: Vec::new(),
            counted: Vec::new(),
            order: Vec::new(),
            leaving: Vec::new(),
        }
    }

    pub fn expand(&mut self, context: Explored<'_>, node: Node, found: &mut Expansion) -> Result<(), Refusal> {
        let key = context.graph.keys.get(node);
        self.keys.truncate(0);
        self.inner.clear();
        self.steps.clear();
        self.counted.clear();
        if kind_of(key) == Kind::End {
            found.nodes.push((found.edges.len() as u32, 0));
            return Ok(());
        }
        self.inner.push(Inner::default());
        let Some(chooser) = self.follow(context, key, 0, found)? else { return Ok(()) };
        let (mut own_key, mut done) = (std::mem::take(&mut self.own_key), 1);
        while done < self.inner.len() {
            own_key.clear();
            own_key.extend_from_slice(self.keys.get(done as u32 - 1));
            if self.inner.len() > INNER_STATES.min(context.budget.states) || self.steps.len() > STEPS {
                found.refinements.push(Refinement::Stored(point_of(&own_key)));
                return Ok(());
            } else if self.follow(context, &own_key, done, found)?.is_none() {
                return Ok(());
            }
            done += 1;
        }
        self.own_key = own_key;
        if let Some(looping) = self.spread_chance(found) {
            found.refinements.push(Refinement::Stored(point_of(self.keys.get(looping as u32 - 1))));
            return Ok(());
        }
        self.add_edges(chooser != 0, context.has_fractions, found);
        found.nodes.push((found.edges.len() as u32, chooser));
        Ok(())
    }

    /// Takes each step from one state, and gives its chooser. `None` if a refinement is due.
    fn follow(
        &mut self,
        context: Explored<'_>,
        key: &[u8],
        from: usize,
        found: &mut Expansion,
    ) -> Result<Option<u32>, Refusal> {
        let (kind, first_step, layouts) = (kind_of(key), self.steps.len(), context.layouts);
        self.walker.unpack(layouts, key);
        let (mut outcomes, mut is_asked, mut chooser) = (Outcomes::all(1), true, 0);
        if matches!(kind, Kind::Draw | Kind::Choice) {
            let position = self.walker.control.position;
            let Some(again) = self.walker.step(context.start, None)? else { return Ok(self.learn(key, found)) };
            // What was to be drawn may have become certain, or needless, when the state was packed.
            let walker = &mut self.walker;
            is_asked = (again, walker.control.position, walker.turns, walker.rounds) == (kind, position, 0, 0);
            if is_asked {
                outcomes = std::mem::take(&mut walker.outcomes);
            }
            if is_asked
                && kind == Kind::Choice
                && let Some(question) = walker.question()
            {
                walker.refuse_secrets(layouts.of_key(key), question.player)?;
                chooser = question.player as u32;
            }
        }
        work::afford(outcomes.count(), key, context.budget)?;
        let (may_merge, mut last_lengths) = (chooser == 0 && !self.walker.model.criterion.counts, None);
        for (outcome, weight) in (0..outcomes.count()).map(|index| outcomes.get(index)) {
            self.walker.go_on(context.budget)?;
            self.walker.unpack(layouts, key);
            let Some(next) = self.walker.step(context.start, is_asked.then_some(outcome))? else {
                return Ok(self.learn(key, found));
            };
            match self.walker.pack(next, layouts, &mut self.key) {
                Ok(()) => {}
                Err(Unpackable::Missed) => return Ok(self.learn(key, found)),
                Err(Unpackable::NewPoint) => {
                    found.refinements.push(Refinement::NewPoint(self.key.clone()));
                    return Ok(None);
                }
            }
            // Neighbouring faces of a wide die often come to the same.
            let lengths = Some((self.walker.turns, self.walker.rounds));
            if may_merge && lengths == last_lengths && self.key == self.last_key {
                let last = self.steps.len() - 1;
                self.steps[last].weight += weight;
                continue;
            }
            let (to, first_count) = (self.target(context, kind, next, found), self.counted.len());
            if self.keys.used() > INNER_BYTES {
                found.refinements.push(Refinement::Stored(point_of(self.keys.get(self.keys.len() as u32 - 1))));
                return Ok(None);
            } else if found.fresh.used() > (context.budget.bytes / 4).max(4 * INNER_BYTES) {
                return Err(Refusal::TooLarge(Excess::Memory, None));
            }
            std::mem::swap(&mut self.key, &mut self.last_key);
            last_lengths = lengths;
            self.counted.extend_from_slice(&self.walker.counted);
            self.steps.push(Transition { from: from as u32, to, weight, counted: first_count..self.counted.len() });
        }
        self.inner[from].steps = first_step..self.steps.len();
        self.inner[from].total = if chooser == 0 { outcomes.total } else { 1 };
        Ok(Some(chooser))
    }

    fn learn(&mut self, key: &[u8], found: &mut Expansion) -> Option<u32> {
        let memory = &mut self.walker.memory;
        found.refinements.extend(memory.missed.drain(..).map(|(part, _)| Refinement::Live(point_of(key), part)));
        found.refinements.extend(memory.changed_lists.drain(..).map(Refinement::Changing));
        None
    }

    #[inline]
    fn target(&mut self, context: Explored<'_>, from: Kind, kind: Kind, found: &mut Expansion) -> Target {
        let (key, hash) = (&self.key, hash(&self.key));
        if self.walker.is_between_turns(from, kind) || context.layouts.of_key(key).is_stored {
            let node = context.graph.keys.find(key, hash).unwrap_or_else(|| FRESH | found.fresh.add(key, hash));
            return Target::Stored { node, turns: self.walker.turns, rounds: self.walker.rounds };
        }
        let index = 1 + self.keys.add(key, hash);
        if index as usize == self.inner.len() && hash.is_multiple_of(super::sharing::SAMPLED) {
            found.samples.push((point_of(key), hash));
        }
        self.inner.resize_with(self.keys.len() + 1, Inner::default);
        self.inner[index as usize].waiting += 1;
        Target::Inner(index)
    }

    fn chance_of(&self, step: &Transition) -> f64 {
        let from = &self.inner[step.from as usize];
        from.chance.value() * (step.weight as f64 / from.total as f64)
    }

    /// If there is a cycle, gives a state that is on it or after it.
    fn spread_chance(&mut self, found: &mut Expansion) -> Option<usize> {
        self.inner[0].chance.add(1.0);
        self.order.clear();
        self.order.push(0);
        let mut done = 0;
        while let Some(&from) = self.order.get(done) {
            let (steps, depth) = (self.inner[from as usize].steps.clone(), self.inner[from as usize].depth + 1);
            found.depth = found.depth.max(depth);
            for step in &self.steps[steps] {
                let Target::Inner(index) = step.to else { continue };
                let (chance, to) = (self.chance_of(step), &mut self.inner[index as usize]);
                to.chance.add(chance);
                (to.waiting, to.depth) = (to.waiting - 1, to.depth.max(depth));
                self.order.extend((to.waiting == 0).then_some(index));
            }
            done += 1;
        }
        self.inner.iter().position(|inner| inner.waiting > 0)
    }

    /// By step.
    fn exact_chances(&self) -> Vec<Fraction> {
        let (mut of_states, mut of_steps) =
            (vec![Fraction::zero(); self.inner.len()], vec![Fraction::zero(); self.steps.len()]);
        of_states[0] = Fraction::one();
        for from in &self.order {
            let inner = &self.inner[*from as usize];
            let each = &of_states[*from as usize] / Fraction::whole(inner.total);
            for index in inner.steps.clone() {
                let step = &self.steps[index];
                of_steps[index] = if step.weight == 1 { each.clone() } else { &each * Fraction::whole(step.weight) };
                if let Target::Inner(to) = step.to {
                    of_states[to as usize] += &of_steps[index];
                }
            }
        }
        of_steps
    }

    fn add_edges(&mut self, is_choice: bool, has_fractions: bool, found: &mut Expansion) {
        let exact = has_fractions.then(|| self.exact_chances());
        self.leaving.clear();
        self.leaving
            .extend(self.steps.iter().map(|step| step.to).zip(0..).filter(|(to, _)| !matches!(to, Target::Inner(_))));
        if !is_choice {
            self.leaving.sort_unstable();
        }
        for alike in self.leaving.chunk_by(|a, b| !is_choice && a.0 == b.0) {
            let Target::Stored { node, turns, rounds } = alike[0].0 else { continue };
            let steps = || alike.iter().map(|(_, step)| *step as usize);
            // What is possible must not be rounded to 0.
            let chance = Sum::of(steps().map(|step| self.chance_of(&self.steps[step]))).max(f64::MIN_POSITIVE);
            let exact = exact.as_ref().map(|exact| Box::new(steps().map(|step| &exact[step]).sum()));
            let (label, _) = found.labels.insert_full(Label { chance: chance.to_bits(), exact, turns, rounds });
            found.edges.push(Edge { to: node, label: label as u32 });
        }
    }

    /// Adds what the node that was expanded last is expected to count, on this many visits.
    pub fn count(&self, graph: &Graph, node: Node, visits: f64, counts: &mut [f64]) {
        let is_choice = graph.choosers[node as usize] != 0;
        for (index, step) in self.steps.iter().enumerate() {
            let chance = if is_choice { graph.chance(&graph.edges(node)[index]) } else { self.chance_of(step) };
            for counter in &self.counted[step.counted.clone()] {
                if let Some(count) = counts.get_mut(*counter as usize) {
                    *count += visits * chance;
                }
            }
        }
    }
}
