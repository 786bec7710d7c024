//! Shortcuts for long runs: a query over squares or cards is worked out for all its items at once, with a bit for each.
//!
//! The game is lowered a second time, for one start. A shortcut stands in front of the plain code, changes nothing, and
//! adds up the steps that the plain code would spend. Where there could be a fault, or too little fuel, it hands over.

mod attempts;
mod bits;
mod choices;
mod fixed;
mod folds;
mod groups;
mod inner;
mod lanes;
mod lists;
mod offers;
mod order;
mod shadows;

use std::collections::HashSet;
use std::sync::Arc;

pub use attempts::{Attempt, Binding};
use indexmap::IndexSet;
pub use shadows::Change;
use shadows::Shadow;

use super::Lowering;
use super::effects::EffectTable;
use crate::lang::ir::{Column, ListId, Table, Value};
use crate::vm::flat::{FunctionId, Op, Place, Program};
use crate::vm::runtime::State;

/// In instructions that are written or run ahead, whether or not they are kept.
const MOST_WORK: u64 = 1_500_000;
/// Playing this many steps takes several times as long as one of those.
const STEPS_PER_WORK: u64 = 150;
/// In instructions that are kept. Compiling more would take longer than it is likely to save.
const MOST_ADDED: usize = 40_000;

/// It has the functions, lists and locations of the plain program under the same ids, so both play on one machine.
pub struct WithSets {
    pub program: Program,
    /// It must run first, whenever play is taken up.
    pub prelude: FunctionId,
    /// How many of the machine's words it uses: a power of two.
    pub words: usize,
}

/// The games that shortcuts are made for.
#[derive(Clone, Copy)]
pub struct Run<'s> {
    pub start: &'s State,
    pub beginning: Beginning,
    /// By choice: whether a guide advises on it, and so needs its options listed. Empty without a guide.
    pub takes_advice: &'s [bool],
    /// Of all games together. Looking for shortcuts takes a small part of their time.
    pub steps: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Beginning {
    AtTheStart,
    /// At any state that the entries have made of the start.
    Anywhere,
}

pub struct Sets<'g> {
    plain: &'g Program,
    start: &'g State,
    takes_advice: &'g [bool],
    live: HashSet<FunctionId>,
    changing: HashSet<Place>,
    shadows: IndexSet<Shadow>,
    /// Each stands for a function after the plain program's.
    changes: IndexSet<(Place, Change)>,
    work: usize,
    most_work: usize,
    added: usize,
}

/// For games that the `entries` play. `None` if there is no shortcut.
pub fn lower_with_sets(plain: &Program, entries: &[&[FunctionId]], run: Run<'_>) -> Option<WithSets> {
    if plain.purpose.sorts_bags || run.steps / STEPS_PER_WORK < 2 * plain.size() as u64 {
        return None;
    }
    let effects = EffectTable::new(&plain.game, plain.purpose.has_agents);
    let mut lowering = Lowering::new(&plain.game, &effects, plain.purpose);
    lowering.sets = Some(Sets::new(plain, entries, run));
    let mut program = super::whole_program(&mut lowering, plain.game.clone());
    let fits = (&program.lists, &program.locations, program.functions.len())
        == (&plain.lists, &plain.locations, plain.functions.len());
    debug_assert!(fits, "a shortcut has left a list, a location or a function behind");
    if !fits || lowering.sets.as_ref()?.added == 0 {
        return None;
    }
    let prelude = lowering.keep_shadows_up(Arc::make_mut(&mut program.functions), run.beginning)?;
    let words = lowering.sets.as_ref()?.words_in_use().next_power_of_two();
    Some(WithSets { program, prelude, words })
}

impl<'g> Sets<'g> {
    fn new(plain: &'g Program, entries: &[&[FunctionId]], run: Run<'g>) -> Self {
        let (mut live, mut changing, mut pending) = (HashSet::new(), HashSet::new(), entries.concat());
        while let Some(id) = pending.pop() {
            if !live.insert(id) {
                continue;
            }
            for instruction in plain.functions[id].instructions() {
                changing.extend(instruction.op.place_written());
                if let Op::Call(callee) = instruction.op {
                    pending.push(callee);
                }
            }
        }
        let (shadows, changes) = Default::default();
        let most_work = MOST_WORK.min(run.steps / STEPS_PER_WORK) as usize;
        Self {
            plain,
            start: run.start,
            takes_advice: run.takes_advice,
            live,
            changing,
            shadows,
            changes,
            work: 0,
            most_work,
            added: 0,
        }
    }

    pub fn is_live(&self, function: FunctionId) -> bool {
        self.live.contains(&function)
    }

    fn is_fixed(&self, place: Place) -> bool {
        !self.changing.contains(&place)
            && place.variable(&self.plain.game).is_none_or(|variable| !variable.of.is_compound())
    }

    /// The items of a list that never changes.
    fn fixed_list(&self, handle: Value) -> Option<&'g [Value]> {
        let (index, of_game) = (usize::try_from(handle).ok()?, &self.plain.game.lists);
        let is_fixed = match ListId::from(index) {
            _ if index >= self.start.first_state_list => false,
            ListId::EMPTY | ListId::PLAYERS | ListId::SQUARES => true,
            ListId::LIVING => self.is_fixed(Place::Column(Table::Players, Column::ALIVE)),
            // Room for a result is empty before play, and a list that is in neither is the input's.
            _ => match of_game.get(index).or_else(|| self.plain.lists.get(index - of_game.len())) {
                Some(items) => !items.is_empty(),
                None => true,
            },
        };
        is_fixed.then(|| self.start.list(handle))
    }

    fn first_square(&self) -> Value {
        self.plain.game.board.as_ref().map_or(0, |board| board.first)
    }

    fn squares(&self) -> std::ops::RangeInclusive<Value> {
        self.first_square()..=self.start.last_square()
    }

    fn square_count(&self) -> usize {
        (self.start.last_square() + 1 - self.first_square()) as usize
    }
}
