//! Follows every way in which a game can go, and keeps of each only how it ends and which answers have led there.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use num_traits::One;
use rustc_hash::FxBuildHasher;

use super::sets::{EMPTY, Sequence, Sets};
use crate::game::{Event, Session};
use crate::lang::ir::{EndingId, Policy, Slot, Value};
use crate::limits;
use crate::solve::numbers::{Fraction, Number, Sum};
use crate::solve::outcome::Outcome;
use crate::solve::{Budget, Excess, Refusal, Request, Stage};
use crate::vm::flat::Cause;
use crate::vm::runtime::{Fallible, Pauses, Shown, Stream, Subject, Tape};

/// In the units of the limit on work.
const WORK_OF_A_BRANCH: u64 = 600;
const WORK_OF_A_STEP: u64 = 6;
const WORK_OF_A_QUESTION: u64 = 600;
const WORK_OF_A_FRACTION: u64 = 400;
const VALUES_PER_UNIT: usize = 4;
const BYTES_OF_A_LEAF: usize = 160;
/// Random games give estimates of the tree's size that are right on average (Knuth, 1975). So if half of this many say
/// that it is this many times too large, it is too large, but for a chance below one in a hundred million.
const PROBES: usize = 31;
const TOO_LARGE: f64 = 12.0;

/// How a game has ended, and after how many turns and rounds.
pub type End = (Outcome, [Value; 2]);

/// By side. A side is a seat that plays best and is ever asked.
pub type Sequences = [Sequence; 2];

/// All the games with the same answers of the sides and the same end.
#[derive(Default)]
pub struct Leaf {
    /// If the sides give those answers.
    pub chance: Sum,
    pub exact: Option<Box<Fraction>>,
}

#[derive(Default)]
pub struct Tree {
    pub sides: Vec<Sets>,
    pub ends: IndexSet<End, FxBuildHasher>,
    /// By the index of their end too.
    pub leaves: IndexMap<(Sequences, u32), Leaf, FxBuildHasher>,
    /// What the observer has counted in those games, times their chances. Only if that is wanted.
    pub counts: HashMap<Sequences, Vec<f64>, FxBuildHasher>,
    pub branches: usize,
    /// The most draws and answers in a row.
    pub depth: usize,
    pub work: u64,
}

impl Tree {
    pub fn bytes(&self) -> usize {
        let of_counts = self.counts.values().next().map_or(0, |counts| 8 * counts.len()) * self.counts.len();
        (self.leaves.len() + 2 * self.ends.len()) * BYTES_OF_A_LEAF
            + of_counts
            + self.sides.iter().map(|sets| sets.bytes).sum::<usize>()
    }
}

/// The way from the start to one game.
#[derive(Clone)]
struct Way {
    sequences: Sequences,
    /// By record: where its entries since the last answer begin.
    news: smallvec::SmallVec<[usize; 4]>,
    chance: f64,
    exact: Option<Fraction>,
    depth: usize,
    /// The part of the whole tree that this stands for, as far as can be told.
    share: f64,
}

struct Grower<'g> {
    tree: Tree,
    request: &'g Request,
    budget: &'g Budget<'g>,
    /// By record: all that has been shown on the way.
    shown: Vec<Vec<Shown>>,
    spare: Vec<Session>,
    done: f64,
}

/// `start` has not begun, and keeps the records of the seats that play best.
pub fn grow(mut start: Session, request: &Request, budget: &Budget<'_>) -> Result<Tree, Refusal> {
    start.pauses = Pauses { draws: true, choices: true, ..Pauses::NEVER };
    let records = start.machine.observer.records.kept.len();
    let mut grower = Grower {
        tree: Tree::default(),
        request,
        budget,
        shown: vec![Vec::new(); records],
        spare: Vec::new(),
        done: 0.0,
    };
    grower.refuse_if_vast(&start)?;
    let exact = request.fractions.then(Fraction::one);
    let way =
        Way { sequences: [EMPTY; 2], news: smallvec::smallvec![0; records], chance: 1.0, exact, depth: 0, share: 1.0 };
    grower.branch(&start, None, None, &way)?;
    Ok(grower.tree)
}

impl Grower<'_> {
    fn refuse_if_vast(&mut self, start: &Session) -> Result<(), Refusal> {
        let mut vast = 0;
        for probe in 0..PROBES {
            let (mut session, mut event, mut ways, mut estimate) = (start.clone(), None, 1.0, 0.0);
            *session.tape() = Tape { stream: Some(Stream(3).branch(probe as u64)), ..Tape::default() };
            for depth in 0.. {
                // A step may have neither a draw nor an answer, but no two in a row.
                if depth > 2 * limits::SOLVE_DEPTH + 1 {
                    return Err(Refusal::EndlessAndHidden);
                }
                let before = self.tree.work;
                if let Some(Event::Question(question)) = &event {
                    session.answer_by_tape(question, false);
                }
                let next = self.play_on(&mut session, event.as_ref())?;
                ways *= session.tape().breadth() as f64;
                session.tape().picks.clear();
                session.machine.observer.records.kept.iter_mut().for_each(|record| record.clear());
                estimate += ways * (self.tree.work - before) as f64;
                let is_vast = estimate > TOO_LARGE * self.budget.work as f64;
                if is_vast || matches!(next, Event::End(_)) {
                    vast += usize::from(is_vast);
                    break;
                }
                event = Some(next);
            }
        }
        if 2 * vast > PROBES { Err(Refusal::TooLarge(Excess::Work, None)) } else { Ok(()) }
    }

    /// Up to the end, a question of a seat that plays best, or the first event after something was picked.
    fn play_on(&mut self, session: &mut Session, waiting: Option<&Event>) -> Result<Event, Refusal> {
        session.machine.refuel(limits::RANDOM_STEPS);
        if let Some(Event::Draw(draw)) = waiting {
            session.draw_by_tape(*draw);
        }
        let event = loop {
            match session.advance() {
                Event::Draw(draw) if session.tape().picks.is_empty() => session.draw_by_tape(draw),
                Event::Question(question)
                    if session.machine.agents[question.player as usize].policy != Policy::Outside.code() => {}
                Event::End(Err(fault)) if fault.cause == Cause::Steps => return Err(Refusal::EndlessAndHidden),
                Event::End(result) => {
                    session.look_at_results();
                    break Event::End(result);
                }
                event @ (Event::Draw(_) | Event::Question(_)) => break event,
                _ => {}
            }
        };
        let state = &session.machine.state;
        self.tree.work += WORK_OF_A_BRANCH + ((state.values.len() + 8 * state.lists.len()) / VALUES_PER_UNIT) as u64;
        self.tree.work += WORK_OF_A_STEP * session.machine.steps_used();
        self.tree.work += if matches!(event, Event::Question(_)) { WORK_OF_A_QUESTION } else { 0 };
        if self.tree.work > self.budget.work {
            return Err(Refusal::TooLarge(Excess::Work, None));
        }
        self.budget.go_on().map(|()| event)
    }

    /// Goes through all that can follow from a game which waits at a draw, for this answer, or to begin.
    fn branch(
        &mut self,
        from: &Session,
        waiting: Option<&Event>,
        answer: Option<u64>,
        way: &Way,
    ) -> Result<(), Refusal> {
        let mut session = self.spare.pop().unwrap_or_else(|| from.clone());
        let shown_before: smallvec::SmallVec<[usize; 4]> = self.shown.iter().map(Vec::len).collect();
        session.tape().script.clear();
        loop {
            session.copy_from(from);
            session.machine.observer.counts.clone_from(&from.machine.observer.counts);
            session.tape().picks.clear();
            if let Some(answer) = answer {
                session.answer(answer);
                session.machine.observer.records.kept.iter_mut().for_each(|record| record.clear());
            }
            let event = self.play_on(&mut session, waiting)?;
            for (shown, record) in self.shown.iter_mut().zip(&mut session.machine.observer.records.kept) {
                shown.append(&mut record.shown);
                record.clear();
            }
            let way = self.onward(way, session.tape())?;
            match &event {
                Event::End(result) => self.add_leaf(&session, result, &way),
                Event::Question(_) => self.ask(&session, way)?,
                _ => self.branch(&session, Some(&event), None, &way)?,
            }
            self.shown.iter_mut().zip(&shown_before).for_each(|(shown, before)| shown.truncate(*before));
            if !session.tape().script_the_next() {
                self.spare.push(session);
                return Ok(());
            }
        }
    }

    fn onward(&mut self, way: &Way, tape: &Tape) -> Result<Way, Refusal> {
        let (share, depth) = (way.share / tape.breadth() as f64, way.depth + tape.picks.len());
        let mut way = Way { chance: way.chance * tape.chance(), share, depth, ..way.clone() };
        if let Some(exact) = &mut way.exact {
            for pick in &tape.picks {
                *exact *= Fraction::whole(pick.weight) / Fraction::whole(pick.total);
            }
            self.tree.work += WORK_OF_A_FRACTION * (1 + tape.picks.len() as u64);
        }
        let tree = &mut self.tree;
        (tree.branches, tree.depth) = (tree.branches + 1, tree.depth.max(depth));
        if let Some(wide) =
            tape.picks.iter().find(|pick| pick.subject == Subject::Draw && pick.count > limits::SOLVE_OUTCOMES)
        {
            return Err(Refusal::TooLarge(Excess::Draw(wide.count), None));
        } else if depth > limits::SOLVE_DEPTH {
            return Err(Refusal::EndlessAndHidden);
        } else if tree.branches > self.budget.states {
            return Err(Refusal::TooLarge(Excess::States, None));
        } else if tree.branches.is_multiple_of(1 << 12) {
            (self.budget.progress)(Stage::Growing { part: self.done, states: tree.branches });
            if tree.bytes() > self.budget.bytes {
                return Err(Refusal::TooLarge(Excess::Memory, None));
            }
        }
        Ok(way)
    }

    fn ask(&mut self, session: &Session, mut way: Way) -> Result<(), Refusal> {
        let Some(seat) = session.seat() else { return Ok(()) };
        let sides = &mut self.tree.sides;
        let side = sides.iter().position(|sets| sets.seat == seat.number()).unwrap_or(sides.len());
        if side == 2 {
            return Err(Refusal::ManySeats);
        } else if side == sides.len() {
            sides.push(Sets::new(seat.number()));
        }
        let records = &session.machine.observer.records.kept;
        let record = records.iter().position(|record| record.seat == seat.number()).unwrap_or_default();
        let news = &self.shown[record][way.news[record]..];
        // Its record has passed its limit.
        if !matches!(news.last(), Some(Shown::Question(_))) {
            return Err(Refusal::TooLarge(Excess::Memory, None));
        }
        let options = sides[side].find_or_add(way.sequences[side], news, &seat).options.clone();
        (way.news[record], way.share) = (self.shown[record].len(), way.share / options.len() as f64);
        way.depth += 1;
        for (answer, sequence) in (0..).zip(options) {
            way.sequences[side] = sequence as Sequence;
            self.branch(session, None, Some(answer), &way)?;
        }
        Ok(())
    }

    fn add_leaf(&mut self, session: &Session, result: &Fallible<EndingId>, way: &Way) {
        let (tree, m) = (&mut self.tree, &session.machine);
        let length = [Slot::TURNS, Slot::ROUND].map(|slot| m.state.get(slot));
        let (end, _) = tree.ends.insert_full((Outcome::of_machine(session.executable(), m, result), length));
        let leaf = tree.leaves.entry((way.sequences, end as u32)).or_default();
        leaf.chance.add(way.chance);
        if let Some(exact) = &way.exact {
            **leaf.exact.get_or_insert_default() += exact;
        }
        if self.request.details {
            let counts = tree.counts.entry(way.sequences).or_insert_with(|| vec![0.0; m.observer.counts.len()]);
            counts.iter_mut().zip(&m.observer.counts).for_each(|(all, own)| *all += way.chance * *own as f64);
        }
        self.done += way.share;
    }
}
