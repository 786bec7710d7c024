//! Trying to write a shortcut, and taking it back if that fails.

use super::bits::Bits;
use super::lanes::Lanes;
use super::lists::Set;
use super::{MOST_ADDED, fixed};
use crate::lang::ir::{Expr, Slot, Value};
use crate::vm::flat::{BlockId, Op, Operand, Place, Pure, Routine, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;
use crate::vm::lower::measures::Quick;

/// In instructions, for one shortcut.
const MOST_WORK_EACH: usize = 300_000;
const LARGEST: usize = 10_000;
const LARGEST_WITH_SPARE_WORK: usize = 1_000;
/// A shortcut may be written once for each of this many players.
const MOST_PLAYERS: Value = 4;

/// How far a shortcut may go toward the plain code, where it cannot do better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leeway {
    None,
    /// It may work something out once for each of a few values.
    EachValue,
    /// It may loop over the lanes that are left.
    EachLane,
}

#[derive(Clone, Copy)]
pub struct Attempt {
    pub(super) leeway: Leeway,
    /// It does something for many items at once.
    pub(super) is_worthwhile: bool,
    pub(super) is_spoilt: bool,
    /// It works out much that the plain code would skip, so it gains only while it is short.
    pub(super) does_spare_work: bool,
    pub(super) has_paid: bool,
    /// Of the items of the innermost query: their first word, and how many there may be.
    pub(super) all_items: (Operand, usize),
    last_work: usize,
}

/// What a slot holds, where a register does not say it all.
#[derive(Clone)]
pub enum Binding {
    Lanes(Lanes),
    Set(Set),
    /// With its row. The register has its list.
    Pile(Place, Operand),
}

pub struct Shortcut {
    pub result: Operand,
    /// Where the plain code must go. `None` inside another shortcut, which hands over as a whole.
    pub careful: Option<BlockId>,
}

pub type Short<'s, 'l, 'g> = &'s dyn Fn(&mut Builder<'l, 'g>) -> Option<Operand>;

impl<'l, 'g> Builder<'l, 'g> {
    pub fn may_take_a_shortcut(&self) -> bool {
        // A measure's quick form has a careful one of its own.
        self.uses_sets
            && !self.is_in_template
            && self.early_reader.is_none()
            && self.attempt.is_some() == self.quick.is_some()
    }

    /// Writes `short`, which stands for `expr`, in the first way that works. Writing then goes on at its end.
    pub(super) fn shortcut(&mut self, expr: &Expr, short: Short<'_, 'l, 'g>) -> Option<Shortcut> {
        let are_few = self.lowering.sets.as_ref()?.start.player_count() <= MOST_PLAYERS;
        let player = if are_few { self.free_player(expr) } else { None };
        let mut ways = vec![(Leeway::None, None)];
        ways.extend(player.map(|player| (Leeway::EachValue, Some(player))));
        ways.extend([(Leeway::EachValue, None), (Leeway::EachLane, None)]);
        self.first_that_works(&ways, expr, short)
    }

    /// Writes plain code as one shortcut, if it has some inside. They then hand over together, and pay together.
    pub(super) fn around_shortcuts(&mut self, expr: &Expr) -> Option<Shortcut> {
        let mut queries = 0;
        expr.visit(&mut |part| queries += usize::from(matches!(part, Expr::Query(_))));
        if self.attempt.is_some() || queries < 2 {
            return None;
        }
        self.first_that_works(&[(Leeway::None, None)], expr, &|b| Some(b.plain_expr(expr)))
    }

    fn first_that_works(
        &mut self,
        ways: &[(Leeway, Option<Slot>)],
        expr: &Expr,
        short: Short<'_, 'l, 'g>,
    ) -> Option<Shortcut> {
        let sets = self.lowering.sets.as_ref()?;
        if sets.added >= MOST_ADDED || expr.has_side_effects() || fixed::counts_heads(expr) {
            return None;
        }
        let (outer, last_work) = (self.attempt, sets.most_work.min(sets.work + MOST_WORK_EACH));
        let last_work = outer.map_or(last_work, |outer| outer.last_work);
        ways.iter().find_map(|&(leeway, player)| {
            let attempt = Attempt {
                leeway,
                is_worthwhile: false,
                is_spoilt: false,
                does_spare_work: false,
                has_paid: false,
                all_items: (constant(0), 0),
                last_work,
            };
            self.or_take_back(|b| b.write_shortcut(attempt, player, short))
        })
    }

    fn write_shortcut(&mut self, attempt: Attempt, player: Option<Slot>, short: Short<'_, 'l, 'g>) -> Option<Shortcut> {
        let (outer, outer_quick, mark) = (self.attempt.replace(attempt), self.quick, self.mark());
        let quick = outer_quick.unwrap_or_else(|| Quick {
            steps: self.variable(0),
            most: self.compute(Op::Fuel, &[]),
            careful: self.new_block(),
        });
        let write = |b: &mut Self| {
            b.quick = Some(quick);
            let result = short(b)?;
            if outer.is_none() {
                b.commit();
            }
            Some(result)
        };
        let result = match player {
            None => write(self)?,
            Some(player) => self.for_each_player(player, quick.careful, write)?,
        };
        let (attempt, size) = (self.attempt?, self.written_since(&mark));
        let largest = if attempt.does_spare_work { LARGEST_WITH_SPARE_WORK } else { LARGEST };
        if attempt.is_spoilt || !attempt.is_worthwhile || size > largest {
            return None;
        }
        self.quick = outer_quick;
        self.attempt =
            outer.map(|outer| Attempt { is_worthwhile: true, has_paid: outer.has_paid || attempt.has_paid, ..outer });
        if outer.is_some() {
            return Some(Shortcut { result, careful: None });
        }
        self.lowering.sets.as_mut()?.added += size;
        Some(Shortcut { result, careful: Some(quick.careful) })
    }

    /// Much is known before play once it is known whose move it is, such as which way is forward.
    fn for_each_player(
        &mut self,
        slot: Slot,
        careful: BlockId,
        write: impl Fn(&mut Self) -> Option<Operand>,
    ) -> Option<Operand> {
        let (player, result, done) = (self.bound(slot)?, self.unset_variable(), self.new_block());
        let mut results = Vec::new();
        for seat in 1..=self.lowering.sets.as_ref()?.start.player_count() {
            let other = self.new_block();
            self.require(Test::Equal, player, seat, other);
            let own = self.with_slot(slot, constant(seat), &write)?;
            results.push(own);
            self.assign(result, own);
            self.jump(done);
            self.resume_at(other);
        }
        self.jump(careful);
        self.resume_at(done);
        let is_one_constant = results.iter().all(|own| own.constant().is_some() && *own == results[0]);
        Some(if is_one_constant { results[0] } else { result.into() })
    }

    /// From here on the shortcut cannot hand over, and may count and draw.
    pub(super) fn commit(&mut self) {
        if let Some(Quick { steps, most, careful }) = self.quick.take() {
            self.require(Test::AtMost, steps, most, careful);
            self.spend(steps);
        }
    }

    /// Writes the plain code, and gives the result of whichever has run.
    pub(super) fn beside_the_plain_way(
        &mut self,
        short: Shortcut,
        plain: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let Some(careful) = short.careful else { return short.result };
        let (result, done) = (self.variable(short.result), self.new_block());
        self.jump(done);
        let own = self.handed_over(careful, plain);
        self.assign(result, own);
        self.fall_into(done);
        if own == short.result { own } else { result.into() }
    }

    pub(super) fn handed_over<T>(&mut self, careful: BlockId, plain: impl FnOnce(&mut Self) -> T) -> T {
        self.resume_at(careful);
        self.at_site(None, |b| b.perform(Op::Seldom, &[]));
        self.uses_sets = false;
        let result = plain(self);
        self.uses_sets = true;
        result
    }

    /// Leaves no trace of what `write` has written, if that fails.
    pub(super) fn or_take_back<T>(&mut self, write: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.is_out_of_work() {
            return None;
        }
        let (mark, attempt, quick) = (self.mark(), self.attempt, self.quick);
        let (lists, neighbours) = (self.lowering.lists.len(), self.lowering.neighbours);
        let shadows = self.lowering.sets.as_ref()?.shadows.len();
        let written = write(self);
        let is_spoilt = self.attempt.is_some_and(|attempt| attempt.is_spoilt) || self.lowering.lists.len() > lists;
        if written.is_some() && !is_spoilt {
            return written;
        }
        self.take_back(mark);
        (self.attempt, self.quick, self.lowering.neighbours) = (attempt, quick, neighbours);
        self.lowering.lists.truncate(lists);
        self.lowering.sets.as_mut()?.shadows.truncate(shadows);
        None
    }

    pub(super) fn is_out_of_work(&self) -> bool {
        let Some(sets) = &self.lowering.sets else { return true };
        sets.work > self.attempt.map_or(sets.most_work, |attempt| attempt.last_work)
    }

    /// Sees each instruction of a shortcut. One that could not be repeated by the plain code spoils it.
    pub fn watch_attempt(&mut self, op: &Op) {
        let (Some(attempt), Some(sets)) = (&mut self.attempt, &mut self.lowering.sets) else { return };
        sets.work += 1;
        attempt.has_paid |= *op == Op::Spend;
        attempt.is_spoilt |= self.quick.is_some()
            && match op {
                Op::Routine(routine) => !matches!(
                    **routine,
                    Routine::Fail(_)
                        | Routine::Zeros
                        | Routine::Extend
                        | Routine::SortByKey
                        | Routine::SortDistinct
                        | Routine::Find(_)
                        | Routine::Packing(..)
                ),
                Op::Set(_) | Op::Store(..) | Op::Call(_) | Op::Count(_) | Op::TakeFirst => true,
                Op::Draw(_) | Op::AgentDraw(_) | Op::Policy(_) | Op::Ask(_) => true,
                _ => false,
            };
    }

    pub(super) fn has_leeway(&self, leeway: Leeway) -> bool {
        self.attempt.is_some_and(|attempt| attempt.leeway >= leeway)
    }

    pub(super) fn with_at_most<T>(&mut self, leeway: Leeway, inside: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = self.attempt?.leeway;
        self.attempt.as_mut()?.leeway = outer.min(leeway);
        let result = inside(self);
        self.attempt.as_mut()?.leeway = outer;
        result
    }

    pub(super) fn note_worthwhile(&mut self) {
        if let Some(attempt) = &mut self.attempt {
            attempt.is_worthwhile = true;
        }
    }

    /// Hands over unless the test holds.
    pub(super) fn rely_on(&mut self, test: Test, a: impl Into<Operand>, b: impl Into<Operand>) {
        let (a, b) = (a.into(), b.into());
        let is_sure = a.constant().zip(b.constant()).is_some_and(|(a, b)| test.holds(a, b));
        if let Some(quick) = self.quick.filter(|_| !is_sure) {
            self.require(test, a, b, quick.careful);
        }
    }

    /// Hands over if any of these lanes is active, and gives the others.
    pub(super) fn rely_on_none(&mut self, lanes: &Bits, active: &Bits) -> Bits {
        let both = self.both(active, lanes);
        let any = self.any_lane(&both);
        self.rely_on(Test::Equal, any, 0);
        if active.is_known() { self.without(active, lanes) } else { active.ruling_out(lanes) }
    }

    pub(super) fn pay(&mut self, times: impl Into<Operand>, steps_each: impl Into<Operand>) {
        let (times, steps_each) = (times.into(), steps_each.into());
        if let (Some(attempt), Some(quick)) = (&mut self.attempt, self.quick)
            && ![times, steps_each].contains(&constant(0))
        {
            attempt.has_paid = true;
            let steps = if steps_each == constant(1) { times } else { self.pure(Pure::Multiply, times, steps_each) };
            self.increase(quick.steps, steps);
        }
    }

    pub(super) fn pay_for_each(&mut self, lanes: &Bits, steps_each: impl Into<Operand>) {
        let steps_each = steps_each.into();
        if steps_each != constant(0) {
            let count = self.lane_count(lanes);
            self.pay(count, steps_each);
        }
    }

    /// Also gives the steps that it would have cost, and does not pay them.
    pub(super) fn unpaid<T>(&mut self, inside: impl FnOnce(&mut Self) -> Option<T>) -> Option<(T, Operand)> {
        let (outer, steps) = (self.quick?, self.variable(0));
        let had_paid = std::mem::take(&mut self.attempt.as_mut()?.has_paid);
        self.quick = Some(Quick { steps, ..outer });
        let result = inside(self);
        self.quick = Some(outer);
        let has_paid = std::mem::replace(&mut self.attempt.as_mut()?.has_paid, had_paid);
        Some((result?, if has_paid { steps.into() } else { constant(0) }))
    }

    // ---- Slots

    pub(super) fn binding(&self, slot: Slot) -> Option<&Binding> {
        let position = self.bindings.iter().rposition(|(bound, _)| *bound == slot)?;
        self.set_bindings.iter().rfind(|(own, _)| *own == position).map(|(_, binding)| binding)
    }

    pub(super) fn with_binding<T>(&mut self, slot: Slot, binding: Binding, inside: impl FnOnce(&mut Self) -> T) -> T {
        if let Binding::Lanes(Lanes::Same(value)) = binding {
            return self.with_slot(slot, value, inside);
        }
        self.with_register_and(slot, constant(0), binding, inside)
    }

    pub(super) fn with_register_and<T>(
        &mut self,
        slot: Slot,
        register: Operand,
        binding: Binding,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.set_bindings.push((self.bindings.len(), binding));
        let result = self.with_slot(slot, register, inside);
        self.set_bindings.pop();
        result
    }

    /// Plain code is about to read the slot's register.
    pub fn note_plain_read(&mut self, slot: Slot) {
        let has_no_register = matches!(self.binding(slot), Some(Binding::Lanes(_) | Binding::Set(_)));
        if let Some(attempt) = &mut self.attempt {
            attempt.is_spoilt |= has_no_register;
        }
    }

    /// One that no expression of the game uses, and that is not bound here.
    pub(super) fn spare_slot(&self) -> Slot {
        Slot(self.game.slots + self.bindings.len() as u32)
    }
}
