//! The state as sets, in the machine's words. Only what some shortcut reads is kept up to date.

use std::ops::RangeInclusive;

use super::bits::{Bits, MOST_LANES, Moves, WORD, Word};
use super::lanes::{Lanes, Parts};
use super::lists::Set;
use super::order::Order;
use super::{Beginning, Sets};
use crate::lang::ir::{self, Column, Expr, NONE, Query, Table, Type, Value};
use crate::vm::flat::{Bounds, Function, FunctionId, Instruction, Op, Operand, Place, Pure, Register, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::queries::cost_of;
use crate::vm::lower::{Lowering, constant};

/// Of a square's state, if there is to be a set for each.
const MOST_VALUES: usize = 32;
/// A square's number has a set for each of these, and one for all others.
const SMALL_NUMBERS: RangeInclusive<Value> = -1..=4;
/// Up to this many numbers are read one by one, because they may well be large.
const FEW_NUMBERS: usize = 16;
/// A shorter pile is counted as fast one card at a time.
const LONG_PILE: usize = 24;
const MOST_WORDS: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shadow {
    /// For each value, the squares that have it.
    Squares(Column),
    /// For each row, some of the cards in it. They are all, and none is there twice, if there are as many as it is long.
    Cards(Place),
    /// For each row and each card, how often that is in it.
    Copies(Place),
}

/// What happens to a pile. Its function takes the row and a card.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Change {
    Enters,
    Leaves,
    Anything,
}

impl Sets<'_> {
    fn values_of(&self, column: Column) -> Option<RangeInclusive<Value>> {
        let game = &self.plain.game;
        let values = match game.columns(Table::Squares)[column].of {
            Type::Bool => 0..=1,
            Type::Int => SMALL_NUMBERS,
            Type::Text => 0..=game.texts.len() as Value - 1,
            Type::Player => NONE..=self.start.player_count(),
            Type::Enum(id) => NONE..=game.members(id).len() as Value - 1,
            _ => return None,
        };
        (values.clone().count() <= MOST_VALUES).then_some(values)
    }

    /// Whether a square may have a value that has no set of its own.
    fn has_other_values(&self, column: Column) -> bool {
        matches!(self.plain.game.columns(Table::Squares)[column].of, Type::Int | Type::Text)
    }

    fn words_of_a_board(&self) -> usize {
        self.square_count().div_ceil(WORD)
    }

    /// With `none`, which comes first.
    fn kinds_of_card(&self) -> usize {
        1 + self.plain.game.cards.as_ref().map_or(0, |cards| cards.copies.len())
    }

    fn rows(&self, pile: Place) -> RangeInclusive<Value> {
        if pile.table().is_some() { 1..=self.start.player_count() } else { 0..=0 }
    }

    fn size(&self, shadow: Shadow) -> usize {
        match shadow {
            Shadow::Squares(column) => {
                (1 + self.values_of(column).map_or(0, Iterator::count)) * self.words_of_a_board()
            }
            Shadow::Cards(pile) => 1 + *self.rows(pile).end() as usize,
            Shadow::Copies(pile) => (1 + *self.rows(pile).end() as usize) * self.kinds_of_card(),
        }
    }

    pub(super) fn words_in_use(&self) -> usize {
        self.shadows.iter().map(|shadow| self.size(*shadow)).sum()
    }

    /// Its first word, if it is kept.
    fn start_of(&self, shadow: Shadow) -> Option<Value> {
        let earlier = self.shadows.iter().take(self.shadows.get_index_of(&shadow)?);
        Some(earlier.map(|shadow| self.size(*shadow) as Value).sum())
    }

    fn keep(&mut self, shadow: Shadow) -> Option<Value> {
        if self.words_in_use() + self.size(shadow) <= MOST_WORDS {
            self.shadows.insert(shadow);
        }
        self.start_of(shadow)
    }
}

// ---- Reading

impl Builder<'_, '_> {
    /// Whether this state of these squares is best read from sets.
    pub(super) fn may_shadow(&self, column: Column, squares: &[Value], active: &Bits) -> bool {
        let (Some(sets), place) = (&self.lowering.sets, Place::Column(Table::Squares, column)) else { return false };
        let Some(values) = sets.values_of(column) else { return false };
        let is_sealed = self.viewer.is_some() && self.lowering.sealed.iter().any(|sealed| sealed.place == place);
        let is_number = self.game.columns(Table::Squares)[column].of == Type::Int;
        let (is_few, is_on_board) = (self.attempt.is_some_and(|attempt| attempt.all_items.1 <= FEW_NUMBERS), |lane| {
            sets.squares().contains(&squares[lane])
        });
        sets.square_count() <= MOST_LANES
            && !(is_sealed || (is_number && is_few))
            && active.lanes().all(is_on_board)
            && sets.squares().all(|square| values.contains(&sets.start.field(Table::Squares, square, column)))
    }

    /// Among the sets of a column, that for this value.
    fn index_of_value(&mut self, column: Column, value: Operand) -> Option<Operand> {
        let sets = self.lowering.sets.as_ref()?;
        let values = sets.values_of(column)?;
        if !sets.has_other_values(column) {
            return Some(self.subtract(value, *values.start()));
        }
        let (offset, count) = (self.subtract(value, *values.start()), constant(values.count() as Value));
        let is_within = self.pure(Pure::Test(Test::Below), offset, count);
        Some(self.choose_between(is_within, offset, count))
    }

    /// The active lanes whose square is in the set with this index.
    fn read_squares(&mut self, column: Column, squares: &[Value], index: Operand, active: &Bits) -> Option<Bits> {
        let sets = self.lowering.sets.as_mut()?;
        let (start, first, board) =
            (sets.keep(Shadow::Squares(column))?, sets.first_square(), Bits::all(sets.square_count()));
        let moves = Moves::of(active.0.len(), active.lanes().map(|lane| (lane, (squares[lane] - first) as usize)))?;
        let offset = self.pure(Pure::Multiply, index, board.0.len() as Value);
        let read = |(address, all): (Value, &Word)| {
            let address = self.add(offset, address);
            Word::new(self.compute(Op::Word, &[address]), all.possible)
        };
        let set = Bits((start..).zip(&board.0).map(read).collect());
        self.note_worthwhile();
        Some(self.moved(&set, &moves, active))
    }

    pub(super) fn state_equals(
        &mut self,
        column: Column,
        squares: &[Value],
        value: Operand,
        active: &Bits,
    ) -> Option<Bits> {
        let sets = self.lowering.sets.as_ref()?;
        let (count, has_others) = (sets.values_of(column)?.count() as Value, sets.has_other_values(column));
        let index = self.index_of_value(column, value)?;
        if index.constant().is_some_and(|index| !(0..count).contains(&index)) {
            return (!has_others).then(|| active.none());
        } else if has_others {
            self.rely_on(Test::NotEqual, index, count);
        }
        self.read_squares(column, squares, index, active)
    }

    pub(super) fn state_in_parts(&mut self, column: Column, squares: &[Value], active: &Bits) -> Option<Parts> {
        let sets = self.lowering.sets.as_ref()?;
        let (values, is_of_players) =
            (sets.values_of(column)?, self.game.columns(Table::Squares)[column].of == Type::Player);
        if sets.has_other_values(column) {
            let others = self.read_squares(column, squares, constant(values.clone().count() as Value), active)?;
            let any = self.any_lane(&others);
            self.rely_on(Test::Equal, any, 0);
        }
        let mut parts = Vec::new();
        // No player has the seat 0.
        for (index, value) in (0..).zip(values).filter(|(_, value)| !is_of_players || *value != 0) {
            parts.push((self.read_squares(column, squares, constant(index), active)?, Lanes::Same(constant(value))));
        }
        Some(parts)
    }

    /// Of the game, or of a player.
    pub(super) fn is_a_pile(&self, place: &ir::Place) -> bool {
        let is_held_simply = matches!(place, ir::Place::Slot(_) | ir::Place::Field(Table::Players, ..));
        let is_of_cards = |variable: &ir::Variable| self.game.is_pile(variable) && !variable.is_bookkeeping();
        is_held_simply && self.game.variable(place).is_some_and(is_of_cards)
    }

    pub(super) fn is_a_pile_or_holds_one(&self, place: &ir::Place) -> bool {
        self.is_a_pile(place)
            || matches!(place, ir::Place::Slot(slot) if matches!(self.binding(*slot), Some(super::Binding::Pile(..))))
    }

    pub(super) fn cards_of(&mut self, pile: Place, row: Operand) -> Option<Set> {
        let sets = self.lowering.sets.as_mut()?;
        let kinds = sets.kinds_of_card();
        if kinds > WORD || self.game.cards.as_ref()?.copies.iter().any(|copies| *copies > 1) {
            return None;
        }
        let start = sets.keep(Shadow::Cards(pile))?;
        let (list, address) = (self.read(pile, row), self.add(row, start));
        let (word, cards) = (self.compute(Op::Word, &[address]), Bits::of(1, 1..kinds).0[0].possible);
        // Without the bit of `none`, a pile that has one comes out too short.
        let members = Bits([Word::new(self.pure(Pure::And, word, cards), cards)].as_slice().into());
        let (count, length) = (self.lane_count(&members), self.length(list));
        self.rely_on(Test::Equal, count, length);
        Some(Set::new(NONE.., members, Order::AsIn(list)))
    }

    /// Counts in a long pile by its kinds of card.
    pub(super) fn count_copies(&mut self, query: &Query) -> Option<Operand> {
        let Expr::Get(place) = &query.source else { return None };
        let (pile, row) = self.pile_in(place)?;
        let sets = self.lowering.sets.as_mut()?;
        let (kinds, first) = (sets.kinds_of_card(), sets.start.address(pile, *sets.rows(pile).start())?);
        let has_copies = self.game.cards.as_ref()?.copies.iter().any(|copies| *copies > 1);
        let is_plain = query.value.constant().is_some() || query.value == Expr::slot(query.slot);
        if !has_copies || !is_plain || kinds > MOST_LANES || sets.start.list(sets.start.values[first]).len() < LONG_PILE
        {
            return None;
        }
        let (start, list) = (sets.keep(Shadow::Copies(pile))?, self.read(pile, row));
        let (offset, length) = (self.pure(Pure::Multiply, row, kinds as Value), self.length(list));
        let start = self.add(offset, start);
        let nones = self.compute(Op::Word, &[start]);
        self.rely_on(Test::Equal, nones, 0);
        self.pay(length, cost_of(query));
        let cards = Set::new(NONE.., Bits::of(kinds.div_ceil(WORD), 1..kinds), Order::Unknown);
        let (passes, steps) = self.unpaid(|b| b.among(query, &cards, |b| b.holds(&query.filter, &cards.members)))?;
        let total = self.variable(0);
        self.each_lane(&passes, |b, lane| {
            let address = b.add(start, lane);
            let copies = b.compute(Op::Word, &[address]);
            b.increase(total, copies);
        });
        self.note_worthwhile();
        (steps == constant(0)).then_some(total.into())
    }
}

// ---- Keeping them up to date

impl Builder<'_, '_> {
    /// Marks a change of a list, in case a shortcut turns out to read that.
    pub fn note_change(&mut self, (list, row): (Place, Operand), change: Change, card: Operand) {
        let is_a_pile = list.variable(self.game).is_some_and(|variable| self.game.is_pile(variable));
        if let Some(sets) = &mut self.lowering.sets
            && is_a_pile
        {
            let function = sets.plain.functions.len() + sets.changes.insert_full((list, change)).0;
            self.at_site(None, |b| b.perform(Op::Call(function.into()), &[row, card]));
        }
    }

    fn change_word(&mut self, address: Operand, operation: Pure, with: impl Into<Operand>) {
        let old = self.compute(Op::Word, &[address]);
        let new = self.pure(operation, old, with);
        self.perform(Op::SetWord, &[address, new]);
    }

    fn clear_words(&mut self, start: Operand, count: usize) {
        self.repeat(count as Value, |b, pass| {
            let address = b.add(start, pass.index);
            b.perform(Op::SetWord, &[address, constant(0)]);
        });
    }

    /// Puts a square into the set for this value, or takes it out.
    fn flip_square(&mut self, column: Column, square: Operand, value: Operand) -> Option<()> {
        let sets = self.lowering.sets.as_ref()?;
        let (start, first, words) =
            (sets.start_of(Shadow::Squares(column))?, sets.first_square(), sets.words_of_a_board());
        let (lane, index) = (self.subtract(square, first), self.index_of_value(column, value)?);
        let (bit, offset) = (self.pure(Pure::ShiftLeft, 1, lane), self.pure(Pure::Multiply, index, words as Value));
        let word = if words == 1 { constant(0) } else { self.pure(Pure::ShiftRight, lane, 6) };
        let offset = self.add(offset, word);
        let address = self.add(offset, start);
        self.change_word(address, Pure::Xor, bit);
        Some(())
    }

    fn follow_change(&mut self, pile: Place, change: Change, row: Operand, card: Operand) -> Option<()> {
        let sets = self.lowering.sets.as_ref()?;
        let (kinds, [of_cards, of_copies]) =
            (sets.kinds_of_card(), [Shadow::Cards(pile), Shadow::Copies(pile)].map(|shadow| sets.start_of(shadow)));
        let (start, words) = of_cards.map(|start| (start, 1)).or(of_copies.map(|start| (start, kinds)))?;
        let offset = self.pure(Pure::Multiply, row, words as Value);
        let (start, lane) = (self.add(offset, start), self.add(card, 1));
        match change {
            Change::Anything => {
                self.clear_words(start, words);
                let list = self.read(pile, row);
                let cards = self.items_of(list);
                self.each_item(cards, |b, card, _| _ = b.follow_change(pile, Change::Enters, row, card));
            }
            _ if of_cards.is_none() => {
                let address = self.add(start, lane);
                self.change_word(address, Pure::Add, if change == Change::Enters { 1 } else { -1 });
            }
            Change::Enters => {
                let bit = self.pure(Pure::ShiftLeft, 1, lane);
                self.change_word(start, Pure::Or, bit);
            }
            Change::Leaves => {
                let bit = self.pure(Pure::ShiftLeft, 1, lane);
                let others = self.pure(Pure::Xor, bit, -1);
                self.change_word(start, Pure::And, others);
            }
        }
        Some(())
    }

    fn fill_shadow(&mut self, shadow: Shadow, beginning: Beginning) -> Option<()> {
        let sets = self.lowering.sets.as_ref()?;
        let (start, size) = (sets.start_of(shadow)?, sets.size(shadow));
        match shadow {
            Shadow::Cards(pile) | Shadow::Copies(pile) => {
                let rows = sets.rows(pile);
                self.repeat(rows.clone().count() as Value, |b, pass| {
                    let row = b.add(pass.index, *rows.start());
                    b.follow_change(pile, Change::Anything, row, constant(NONE));
                });
            }
            Shadow::Squares(column) if beginning == Beginning::AtTheStart => {
                // Every square starts with a value that has a set.
                let (lowest, width) = (*sets.values_of(column)?.start(), sets.words_of_a_board() * WORD);
                let set_of = |square| (sets.start.field(Table::Squares, square, column) - lowest) as usize;
                let bits =
                    Bits::of(size, sets.squares().enumerate().map(|(lane, square)| set_of(square) * width + lane));
                (start..)
                    .zip(bits.0)
                    .for_each(|(address, word)| self.perform(Op::SetWord, &[constant(address), word.value]));
            }
            Shadow::Squares(column) => {
                let squares = self.all_squares();
                self.clear_words(constant(start), size);
                self.each_item(squares, |b, square, _| {
                    let value = b.load(Table::Squares, column, square);
                    b.flip_square(column, square, value);
                });
            }
        }
        Some(())
    }
}

impl Lowering<'_> {
    /// Makes the functions do that, and gives the one that fills the shadows at first.
    pub(super) fn keep_shadows_up(
        &mut self,
        functions: &mut Vec<Function>,
        beginning: Beginning,
    ) -> Option<FunctionId> {
        let sets = self.sets.as_ref()?;
        let (changes, shadows, own) = (sets.changes.clone(), sets.shadows.clone(), functions.len());
        let mut followers = Vec::new();
        for (pile, change) in changes {
            followers.push(self.build(|b| {
                let (row, card) = (b.parameter(), b.parameter());
                b.follow_change(pile, change, row, card);
            }));
        }
        let mut of_columns = Vec::new();
        for shadow in &shadows {
            let Shadow::Squares(column) = *shadow else { continue };
            let follower = self.build(|b| {
                let (square, new) = (b.parameter(), b.parameter());
                let old = b.compute(Op::Load(Table::Squares, column, Bounds::Checked), &[square]);
                b.flip_square(column, square, old);
                b.flip_square(column, square, new);
            });
            of_columns.push((Some(Place::Column(Table::Squares, column)), follower));
        }
        for function in functions.iter_mut() {
            for id in function.block_ids() {
                let mut instructions = Vec::new();
                for instruction in std::mem::take(&mut function.blocks[id].instructions) {
                    if let Op::Call(callee) = instruction.op
                        && let Some(follower) = callee.index().checked_sub(own).map(|index| &followers[index])
                        && follower.blocks.len() == 1
                    {
                        instructions.extend(written_out(follower, &instruction, function));
                        continue;
                    } else if let Some((_, follower)) =
                        of_columns.iter().find(|(of, _)| *of == instruction.op.place_written())
                    {
                        instructions.extend(written_out(follower, &instruction, function));
                    }
                    instructions.push(instruction);
                }
                function.blocks[id].instructions = instructions;
            }
        }
        functions.extend(followers);
        let prelude = self.build(|b| shadows.iter().for_each(|shadow| _ = b.fill_shadow(*shadow, beginning)));
        Some(ir::push(functions, prelude))
    }
}

/// The one block of `follower`, with the arguments and the location of an instruction of `function`.
fn written_out(follower: &Function, of: &Instruction, function: &mut Function) -> Vec<Instruction> {
    let (block, first) = (&follower.blocks[Function::ENTRY], function.registers);
    function.registers += follower.registers;
    let renamed = |operand: &Operand| match *operand {
        Operand::Register(register) => match block.parameters.iter().position(|parameter| *parameter == register) {
            Some(index) => of.arguments[index],
            None => Register(first + register.0).into(),
        },
        Operand::Constant(_) => *operand,
    };
    let copy = |instruction: &Instruction| Instruction {
        op: instruction.op.clone(),
        arguments: instruction.arguments.iter().map(renamed).collect(),
        result: instruction.result.map(|result| Register(first + result.0)),
        location: of.location,
    };
    block.instructions.iter().map(copy).collect()
}
