//! Counts how often each option is offered, and who takes it. That spends no fuel and draws no chance.
//!
//! The `fields` of an option are those of a record of plain values, and otherwise just its value. All of this writes
//! nothing in a program that counts no options.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{ChoiceId, Column, NONE, RuleId, Table, Type, Value};
use crate::vm::flat::{Bounds, Counting, Domain, Family, FamilyId, Op, Operand, OptionLayout, Pure, Routine, Test};

/// A game that takes more options than this hands its log over on the way.
const LONGEST_LOG: Value = 4_096;

impl Builder<'_, '_> {
    /// The counter of the times that this option is offered, by arithmetic alone, or a negative number for one that
    /// `count_offer` must count. `None` if that must count them all, or none is counted.
    pub fn option_counter(&mut self, id: ChoiceId, fields: &[Operand]) -> Option<Operand> {
        let (_, family) = self.family(id, None)?;
        let domain = family.domain.as_ref()?;
        if family.is_yes_or_no || family.of.as_ref().is_some_and(|of| self.game.types.holds_a_piece(of)) {
            return None;
        }
        let option = self.option_number(domain, fields);
        let mut counter = self.add(option, self.lowering.option_layout.offered_counters().start as Value);
        for (field, values) in fields.iter().zip(&domain.fields) {
            let position = self.subtract(*field, values.start);
            let is_inside = self.pure(Pure::Test(Test::Below), position, values.end - values.start);
            counter = self.compute(Op::Select, &[is_inside, counter, constant(-1)]);
        }
        Some(counter)
    }

    /// One option of a question that has two or more.
    pub fn count_offer(&mut self, id: ChoiceId, fields: &[Operand]) {
        self.count_offered(id, None, fields);
    }

    /// All options of such a question. Yes and no are offered as often as either is taken.
    pub fn count_offers(&mut self, id: ChoiceId, listed: Operand) {
        let Some((family_id, family)) = self.family(id, None).filter(|(_, family)| !family.is_yes_or_no) else {
            return;
        };
        let Some(domain) = &family.domain else {
            let listed = self.list_as_seen(listed);
            return self.count_by_routine(Counting::AllOffered(family_id), &[listed]);
        };
        let mut count = self.length(listed);
        if family.is_by_fields {
            count = self.pure(Pure::Quotient, count, domain.fields.len() as Value + 1);
        }
        self.repeat(count, |b, pass| {
            let fields = b.fields_at(&family, domain, listed, pass.index);
            b.count_offer(id, &fields);
        });
    }

    pub fn count_taken(&mut self, id: ChoiceId, player: Operand, fields: &[Operand]) {
        self.count_taking(id, None, player, fields);
    }

    pub fn count_taken_at(&mut self, id: ChoiceId, player: Operand, listed: Operand, index: Operand) {
        let Some((family_id, family)) = self.family(id, None) else { return };
        let fields = match &family.domain {
            _ if family.is_yes_or_no => vec![self.subtract(1, index)],
            Some(domain) => self.fields_at(&family, domain, listed, index),
            None => {
                let listed = self.list_as_seen(listed);
                return self.count_by_routine(Counting::TakenAt(family_id), &[player, listed, index]);
            }
        };
        self.count_taken(id, player, &fields);
    }

    /// In a decision, `rule` is `None` for passing.
    pub fn count_offered(&mut self, id: ChoiceId, rule: Option<RuleId>, fields: &[Operand]) {
        let Some((family_id, family)) = self.family(id, rule) else { return };
        self.count_option(&family, fields, (Counting::Offered(family_id), fields), |b, _, option| {
            let counter = b.add(option, b.lowering.option_layout.offered_counters().start as Value);
            b.perform(Op::Count(Bounds::Checked), &[counter]);
        });
    }

    /// The player follows a rule with its pick, if it has one, or passes. A decision may come up for nobody.
    pub fn count_decided(&mut self, id: ChoiceId, rule: Option<RuleId>, picked: Operand) {
        let Some((_, family)) = self.family(id, rule) else { return };
        let player = self.bound(self.game.choices[id].player).unwrap_or(constant(NONE));
        let fields = Vec::from_iter(family.of.map(|_| picked));
        self.when(Test::Less, 0, player, |b| b.count_taking(id, rule, player, &fields));
    }

    /// A decision is made as usual, and so its options are never known.
    pub fn count_unlisted(&mut self, id: ChoiceId, player: Operand) {
        if !self.lowering.option_layout.is_empty() {
            let counter = constant(self.lowering.option_layout.unlisted_counter(id) as Value);
            self.when(Test::Less, 0, player, |b| b.perform(Op::Count(Bounds::Checked), &[counter]));
        }
    }

    fn count_taking(&mut self, id: ChoiceId, rule: Option<RuleId>, player: Operand, fields: &[Operand]) {
        let Some((family_id, family)) = self.family(id, rule) else { return };
        let arguments = [&[player], fields].concat();
        self.count_option(&family, fields, (Counting::Taken(family_id), &arguments), |b, domain, option| {
            let layout = &b.lowering.option_layout;
            let (seats, first) = (layout.seats as Value, layout.taken_counters().start as Value);
            match layout.log {
                Some(log) if domain.first >= layout.scanned => b.log_taking(constant(log.handle()), player, option),
                _ => {
                    let row = b.pure(Pure::Multiply, option, seats);
                    let cell = b.add(row, player);
                    let counter = b.add(cell, first - 1);
                    b.perform(Op::Count(Bounds::Checked), &[counter]);
                }
            }
        });
    }

    fn log_taking(&mut self, log: Operand, player: Operand, option: Operand) {
        let length = self.length(log);
        self.when(Test::AtMost, LONGEST_LOG, length, |b| {
            b.count_by_routine(Counting::Spill, &[log]);
            b.clear(log);
        });
        let seat = self.pure(Pure::Multiply, player, OptionLayout::SEAT_IN_LOG);
        let entry = self.add(seat, option);
        self.push(log, entry);
    }

    /// `count` is given the number of an option that is in the family's domain. The routine counts any other.
    fn count_option(
        &mut self,
        family: &Family,
        fields: &[Operand],
        (routine, arguments): (Counting, &[Operand]),
        count: impl FnOnce(&mut Self, &Domain, Operand),
    ) {
        let Some(domain) = &family.domain else { return self.count_by_routine(routine, arguments) };
        let [outside, done] = [(); 2].map(|()| self.new_block());
        let key = self.key_of(family, fields);
        // A condition is 0 or 1, though the passes cannot always tell.
        if !family.is_yes_or_no {
            for (field, values) in key.iter().zip(&domain.fields) {
                self.require(Test::AtMost, values.start, *field, outside);
                self.require(Test::Less, *field, values.end, outside);
            }
        }
        let option = self.option_number(domain, &key);
        count(self, domain, option);
        self.jump(done);
        self.resume_at(outside);
        self.count_by_routine(routine, arguments);
        self.fall_into(done);
    }

    fn option_number(&mut self, domain: &Domain, key: &[Operand]) -> Operand {
        let (mut number, mut lowest): (Operand, Value) = (constant(0), 0);
        for (field, values) in key.iter().zip(&domain.fields) {
            let size = values.end - values.start;
            let earlier = self.pure(Pure::Multiply, number, size);
            (number, lowest) = (self.add(earlier, *field), lowest.wrapping_mul(size).wrapping_add(values.start));
        }
        self.add(number, (domain.first as Value).wrapping_sub(lowest))
    }

    fn key_of(&mut self, family: &Family, fields: &[Operand]) -> Vec<Operand> {
        let (types, mut key) = (&self.game.types, fields.to_vec());
        for (index, field) in key.iter_mut().enumerate() {
            let of = family.of.as_ref().map(|of| types.part(of, index).unwrap_or(of));
            if of == Some(&Type::Piece) {
                *field = self.piece_in_key(*field);
            }
        }
        key
    }

    /// As `Game::piece_in_key`.
    fn piece_in_key(&mut self, piece: Operand) -> Operand {
        let value = self.variable(NONE);
        self.when(Test::Less, 0, piece, |b| {
            let [kind, square] = [Column::KIND, Column::SQUARE]
                .map(|column| b.compute(Op::Load(Table::Pieces, column, Bounds::Checked), &[piece]));
            let row = b.add(square, 1);
            let first = b.pure(Pure::Multiply, row, b.game.kinds_of_piece());
            let sum = b.add(first, kind);
            b.assign(value, sum);
        });
        value.into()
    }

    /// A list of records is packed, so each has a header before its fields.
    fn fields_at(&mut self, family: &Family, domain: &Domain, listed: Operand, index: Operand) -> Vec<Operand> {
        if !family.is_by_fields {
            return vec![self.item(listed, index)];
        }
        let width = domain.fields.len() as Value;
        let header = self.pure(Pure::Multiply, index, width + 1);
        let field = |offset| {
            let position = self.add(header, offset);
            self.item(listed, position)
        };
        (1..=width).map(field).collect()
    }

    fn count_by_routine(&mut self, work: Counting, arguments: &[Operand]) {
        self.routine(Routine::CountOptions(work), arguments);
    }

    fn family(&self, id: ChoiceId, rule: Option<RuleId>) -> Option<(FamilyId, Family)> {
        let layout = &self.lowering.option_layout;
        layout.family(id, rule).map(|family| (family, layout.families[family].clone()))
    }
}
