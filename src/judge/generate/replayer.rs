//! Makes a log that the rules replay. It is given far more items than it needs, and keeps those that the rules accept.
//!
//! Rules may go through a log in any way, so each try plays the game from its start, on the log so far.

use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::logs::Log;
use crate::game::loaded::{LoadedGame, Settings};
use crate::lang::ir::{Field, ItemForm, Type, Value};
use crate::limits;
use crate::vm::flat::{Cause, Location};
use crate::vm::runtime::{Audience, Bookmark, Chance, Machine};

/// The items of a large log, unless it must have more. The work grows with the square of this.
pub const LONGEST: usize = 1_000;
const SPARE_ITEMS: usize = 128;
const TRIES_OF_AN_ITEM: usize = 30;
/// In a row, before another kind is drawn.
const TRIES_OF_A_KIND: usize = 5;
/// From this length on a try is dear, so the kinds that are often legal are favoured.
const LONG: usize = 150;
const STEPS_OF_A_TRY: u64 = 5_000_000;
/// About what it takes to start a game.
const STEPS_TO_START: u64 = 40;
/// A field with more members than this doesn't say what kind of move an item is.
const MOST_KINDS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    /// With the place of the fault, and whether it is that a script ran out.
    Refused(Option<Location>, bool),
}

pub struct Replayer<'a> {
    loaded: &'a LoadedGame,
    log: &'a Log<'a>,
    m: &'a mut Machine,
    start: Bookmark,
    number: u64,
    /// The items as they were drawn.
    pub pool: Vec<Value>,
    /// Positions in the pool.
    chosen: Vec<usize>,
    /// What comes of a log without items. If that is refused, a log that is refused alike is only unfinished.
    pub of_nothing: Verdict,
    /// The last log that was accepted.
    finished: Option<Vec<usize>>,
    pub steps: u64,
    most_steps: u64,
}

/// None, if what an item may be depends on those before it: then they can only be left out.
pub fn spare_items(loaded: &LoadedGame, field: &Field) -> usize {
    let looks_back = |part: &&Field| {
        let bounds = [part.bounds, part.strict].into_iter().flat_map(|bounds| [bounds.min, bounds.max, bounds.among]);
        let checks = [part.require, part.strict_require].map(|check| check.map(|check| check.test));
        bounds
            .chain(checks)
            .chain([part.when])
            .flatten()
            .any(|formula| loaded.game().formulas[formula].expr.reads(field.slot))
    };
    if field.distinct.is_some() || field.with_parts().iter().any(looks_back) { 0 } else { SPARE_ITEMS }
}

impl<'a> Replayer<'a> {
    /// The machine is ready for the game of this number.
    pub fn new(loaded: &'a LoadedGame, log: &'a Log<'a>, m: &'a mut Machine, number: u64) -> Self {
        m.observer.audience = Audience::Nobody;
        let (start, pool) = (m.bookmark(), m.state.list(m.state.get(log.field.slot)).to_vec());
        let (chosen, of_nothing) = (Vec::new(), Verdict::Accepted);
        let mut replayer =
            Self { loaded, log, m, start, number, pool, chosen, of_nothing, finished: None, steps: 0, most_steps: 0 };
        replayer.of_nothing = replayer.verdict();
        replayer
    }

    pub fn of_all(&mut self) -> Verdict {
        self.chosen = (0..self.pool.len()).collect();
        self.verdict()
    }

    fn verdict(&mut self) -> Verdict {
        let m = &mut *self.m;
        m.go_back_to(&self.start);
        // A log that `when` leaves out is the list that all empty ones share, and stays empty.
        let list = m.state.get(self.log.field.slot) as usize;
        let items = m.state.lists[list].refill(self.chosen.len());
        items.iter_mut().zip(&self.chosen).for_each(|(item, position)| *item = self.pool[*position]);
        if let Some(size) = self.log.size {
            m.state.set(size.slot, self.chosen.len() as Value);
        }
        m.refuel(STEPS_OF_A_TRY);
        let played = m.give_lists_room().and_then(|()| self.loaded.play(m, &Settings::default(), self.number, None));
        self.steps += STEPS_TO_START + m.steps_used();
        match played {
            Ok(_) => Verdict::Accepted,
            Err(fault) => Verdict::Refused(fault.location, matches!(fault.cause, Cause::OutOfDice(_))),
        }
    }

    /// Adds the items, if the rules don't refuse them.
    fn extend(&mut self, positions: impl IntoIterator<Item = usize>) -> bool {
        let length = self.chosen.len();
        self.chosen.extend(positions);
        let verdict = self.verdict();
        if verdict == Verdict::Accepted {
            self.finished.get_or_insert_default().clone_from(&self.chosen);
        } else if verdict != self.of_nothing {
            self.chosen.truncate(length);
        }
        self.chosen.len() > length
    }

    /// The first field with a few members, such as an action, says what kind of move an item is.
    fn kind_of(&self, item: Value) -> Value {
        let has_few = |field: &Field| {
            field.repeat.is_none()
                && matches!(field.item_type, Type::Enum(of) if self.m.game.members(of).len() <= MOST_KINDS)
        };
        let ItemForm::Record(parts) = &self.log.field.shape else { return 0 };
        parts.iter().find(|(part, _)| has_few(part)).map_or(0, |(_, position)| self.m.state.list(item)[*position])
    }

    /// Some kinds are seldom legal, so the kind is drawn first. Each is in `deck` as often as this log favours it.
    fn add_one(&mut self, kinds: &mut [Vec<usize>], deck: &mut Vec<usize>, chance: &mut Chance) -> bool {
        let is_long = self.chosen.len() >= LONG;
        let tries = if is_long { 1 } else { TRIES_OF_A_KIND };
        for _ in 0..if deck.is_empty() { 0 } else { TRIES_OF_AN_ITEM / tries } {
            let index = deck[chance.below(deck.len() as u64) as usize];
            let kind = &mut kinds[index];
            for _ in 0..tries {
                let position = kind[chance.below(kind.len() as u64) as usize];
                if self.extend([position]) {
                    // What was legal once is likely to be so again.
                    kind.push(position);
                    deck.extend(is_long.then_some(index));
                    return true;
                }
            }
        }
        false
    }

    /// The item is drawn no more unless it is the only one of its kind, and its kind is drawn only seldom.
    fn shun(&self, position: usize, kinds: &mut [Vec<usize>], deck: &mut Vec<usize>) {
        for (index, kind) in kinds.iter_mut().enumerate() {
            if self.kind_of(self.pool[kind[0]]) != self.kind_of(self.pool[position]) {
                deck.extend([index; 16]);
                continue;
            } else if kind.iter().any(|other| *other != position) {
                kind.retain(|other| *other != position);
            }
            deck.retain(|other| *other != index);
            deck.push(index);
        }
    }

    /// The positions in the pool of a log that the rules accept, with `aim` items if that can be had. The first
    /// `drafted` are kept in their order where they are legal, and the others are drawn from.
    pub fn choose(
        &mut self,
        drafted: usize,
        aim: usize,
        allowed: &RangeInclusive<usize>,
        insists: bool,
        chance: &mut Chance,
    ) -> Option<Vec<usize>> {
        self.most_steps = limits::LOG_STEPS.min(self.steps * 100 + 40 * (aim as u64 + 30).pow(2));
        self.finished = (self.of_nothing == Verdict::Accepted).then(Vec::new);
        let mut kinds = IndexMap::<Value, Vec<usize>>::new();
        for position in if spare_items(self.loaded, self.log.field) > 0 { 0..self.pool.len() } else { 0..0 } {
            kinds.entry(self.kind_of(self.pool[position])).or_default().push(position);
        }
        let mut kinds: Vec<_> = kinds.into_values().collect();
        let mut deck: Vec<_> =
            (0..kinds.len()).flat_map(|kind| std::iter::repeat_n(kind, 1 << chance.below(3))).collect();

        let (mut next, mut stride) = (0, drafted);
        while next < drafted && self.chosen.len() < aim && self.steps < self.most_steps {
            stride = stride.min(drafted - next).min(aim - self.chosen.len());
            if self.extend(next..next + stride) {
                (next, stride) = (next + stride, 2 * stride);
            } else if stride > 1 {
                stride /= 2;
            } else if deck.is_empty() || chance.below(2) == 0 || self.add_one(&mut kinds, &mut deck, chance) {
                next += 1;
            } else {
                break;
            }
        }

        let (least, mut stuck_at, mut setbacks) = (*allowed.start(), 0, 0);
        let aim = if drafted > 0 && !insists { self.chosen.len().max(least) } else { aim };
        while self.steps < self.most_steps && self.chosen.len() < *allowed.end() {
            let is_finished = self.finished.as_ref().is_some_and(|log| log.len() >= self.chosen.len().max(least));
            if is_finished && self.chosen.len() >= aim {
                break;
            } else if self.add_one(&mut kinds, &mut deck, chance) {
                continue;
            } else if (is_finished && !insists) || deck.is_empty() || self.chosen.is_empty() {
                break;
            }
            // Nothing can follow, as when the game is over. The last item is not drawn again, and the longer that
            // doesn't help, the more is taken back.
            setbacks = if self.chosen.len() > stuck_at { 1 } else { setbacks + 1 };
            stuck_at = self.chosen.len();
            let last = self.chosen[stuck_at - 1];
            self.chosen.truncate(stuck_at.saturating_sub(1 + chance.below(setbacks) as usize));
            self.shun(last, &mut kinds, &mut deck);
        }
        self.finished.take().filter(|log| log.len() >= least)
    }
}
