//! What each step does to the knowledge of variables, of lines and of events.

use std::collections::HashMap;

use super::{Arrival, Slots, Walker, is_pile, slots_read};
use crate::lang::ir::{Channel, Column, Draws, EventId, Expr, Op, Place, Segment, Slot, Stmt, Table, visit_all};
use crate::lang::secrecy::knowledge::{Knowledge, Known};
use crate::lang::secrecy::sealed::raised_with;

impl<'g> Walker<'g> {
    /// A card that is put on an open pile is no secret. If the rule picked it, neither is it one that there was a card to pick.
    fn lay_face_up(&mut self, card: Slot, statement: &Stmt) {
        self.here.values.entry(card).and_modify(|card| card.secret = Known::ToAll);
        let is_certain = self.game.rules[self.rule].body.iter().any(|own| std::ptr::eq(own, statement));
        if let Some((_, before)) = self.picked.filter(|(picked, _)| *picked == card && is_certain) {
            self.here.control = before;
        }
    }

    /// `later` are the variables that are read after these statements.
    pub(super) fn statements(&mut self, statements: &'g [Stmt], later: &Slots) {
        let (outer, mut last_reader): (Slots, _) = (self.here.values.keys().copied().collect(), HashMap::new());
        for (index, statement) in statements.iter().enumerate() {
            last_reader.extend(slots_read(std::slice::from_ref(statement)).into_iter().map(|slot| (slot, index)));
        }
        for (index, statement) in statements.iter().enumerate() {
            let is_needed =
                |slot: &Slot| (outer.contains(slot) && later.contains(slot)) || last_reader.get(slot) > Some(&index);
            let after: Slots = self.here.values.keys().copied().filter(is_needed).collect();
            self.statement(statement, &after);
        }
        for gone in Vec::from_iter(self.here.values.extract_if(|slot, _| !outer.contains(slot))) {
            self.forget(gone.0);
        }
    }

    fn forget(&mut self, slot: Slot) {
        self.here.values.values_mut().for_each(|value| *value = value.without(slot));
        self.unstopped = Knowledge::secret(self.unstopped).without(slot).secret;
    }

    fn statement(&mut self, statement: &'g Stmt, after: &Slots) {
        let live = &slots_read(std::slice::from_ref(statement)) | after;
        let values: Vec<Knowledge> =
            statement.expressions().into_iter().map(|expr| self.work_out(expr, &live)).collect();
        let value = values.iter().copied().fold(Knowledge::default(), Knowledge::and);
        match statement {
            Stmt::Set(place @ Place::Slot(slot), _) | Stmt::Update(place @ Place::Slot(slot), ..)
                if self.game.variable(place).is_none() =>
            {
                let old =
                    if matches!(statement, Stmt::Update(..)) { self.here.values.get(slot).copied() } else { None };
                self.forget(*slot);
                self.bind(*slot, value.and(old.unwrap_or_default()).without(*slot));
            }
            Stmt::Set(place, shown) | Stmt::Update(place, _, shown, _) => {
                self.show(shown, self.place_known(place).secret)
            }
            Stmt::Discard(Expr::Op(op, operands, _)) if op.changes_a_list() => {
                let known = self.known(&operands[0]).secret;
                operands[1..].iter().for_each(|shown| self.show(shown, known));
                if let (Op::Prepend, [Expr::Get(pile), Expr::Get(Place::Slot(card))]) = (op, &operands[..])
                    && is_pile(self.game, pile)
                    && known == Known::ToAll
                {
                    self.lay_face_up(*card, statement);
                }
                if let Expr::Get(Place::Slot(slot)) = operands[0] {
                    let drawn = if op.effects().draws == Draws::Nothing { Known::ToAll } else { Known::ToNobody };
                    self.here
                        .values
                        .entry(slot)
                        .and_modify(|list| *list = list.and(value).and(Knowledge { drawn, ..value }));
                }
            }
            Stmt::If(_, then, otherwise) => self.branches(value, [then, otherwise], after),
            Stmt::For(slot, list, body, _) => {
                let outer = (self.here.control, self.here.held);
                self.enter_loop(*slot, list);
                self.repeat(statement, body, value, &live);
                self.here.values.remove(slot);
                self.forget(*slot);
                (self.here.control, self.here.held) = outer;
            }
            Stmt::Repeat(_, body, _) => {
                let outer = self.here.held;
                self.here.held = outer.and(value);
                self.repeat(statement, body, value, &live);
                self.here.held = outer;
            }
            Stmt::While(_, body, _) => self.repeat(statement, body, value, &live),
            Stmt::Stop | Stmt::Break => self.unstopped = self.unstopped.and(self.here.control),
            Stmt::Tell(channel @ (Channel::Say | Channel::Print), template, at) => {
                let known = self.here.control.and(self.unstopped).and(value.secret);
                let known = match &self.game.rules[self.rule].seen_by {
                    Some(Expr::Op(Op::List(_), only, _)) if only.len() == 1 => Known::to(&only[0]),
                    Some(Expr::Const(_)) => Known::ToAll,
                    Some(_) => Known::ToNobody,
                    None => known,
                };
                if *channel == Channel::Say {
                    let is_by_default = self.game.rules[self.rule].seen_by.is_none();
                    self.flow.withheld.retain(|line| *line != at.0);
                    if is_by_default && known != Known::ToAll && value.secret == Known::ToAll {
                        self.flow.withheld.push(at.0);
                    }
                    self.flow
                        .listeners
                        .entry((self.rule, at.0))
                        .and_modify(|other| *other = other.and(known))
                        .or_insert(known);
                }
                template.iter().filter_map(Segment::expression).for_each(|shown| self.show(shown, known));
            }
            Stmt::Walk(_, steps, _) => {
                self.show(steps, Known::ToAll);
                self.raise(statement, Knowledge::secret(value.secret), after);
            }
            Stmt::Raise(..) | Stmt::Land(..) | Stmt::Eliminate(..) => {
                self.raise(statement, Knowledge::default(), after)
            }
            Stmt::Discard(_) | Stmt::Tell(..) => {}
        }
    }

    /// A variable that a branch may have changed tells afterwards which was taken.
    fn branches(&mut self, test: Knowledge, branches: [&'g [Stmt]; 2], after: &Slots) {
        let (before, mut joined) = (self.here.clone(), None::<HashMap<Slot, Knowledge>>);
        for branch in branches {
            self.here = Arrival { control: before.control.and(test.secret), ..before.clone() };
            self.statements(branch, after);
            if !matches!(branch.last(), Some(Stmt::Stop)) {
                self.taint_assigned(branch, test);
                let joined = joined.get_or_insert_with(|| self.here.values.clone());
                joined.iter_mut().for_each(|(slot, value)| {
                    *value = value.and(self.here.values.get(slot).copied().unwrap_or_default())
                });
            }
        }
        self.here = Arrival { values: joined.unwrap_or(before.values), ..before };
    }

    fn taint_assigned(&mut self, statements: &[Stmt], test: Knowledge) {
        visit_all(statements, &mut |statement| {
            if let Some(Place::Slot(slot)) = statement.writes() {
                self.here.values.entry(*slot).and_modify(|value| *value = value.and(test));
            }
        });
    }

    /// Goes through the body until its variables get no less known.
    fn repeat(&mut self, statement: &'g Stmt, body: &'g [Stmt], mut test: Knowledge, live: &Slots) {
        let outer = self.here.control;
        loop {
            let before = self.here.values.clone();
            if let Stmt::While(condition, ..) = statement {
                test = test.and(self.work_out(condition, live));
            }
            if !matches!(statement, Stmt::For(..)) {
                self.here.control = outer.and(test.secret);
            }
            self.statements(body, live);
            self.here
                .values
                .iter_mut()
                .for_each(|(slot, value)| *value = value.and(before.get(slot).copied().unwrap_or_default()));
            if self.here.values == before {
                break;
            }
        }
        self.here.control = outer;
        self.taint_assigned(body, test);
    }

    /// What is drawn stops being unknown to those who see it as it is.
    pub(super) fn show(&mut self, shown: &Expr, to: Known) {
        if let Expr::Get(Place::Slot(slot)) = shown
            && let Some(value) =
                self.here.values.get_mut(slot).filter(|value| value.drawn != Known::ToAll && to != Known::ToNobody)
        {
            value.drawn = to;
        }
    }

    pub(super) fn held(&self, live: &Slots) -> Knowledge {
        live.iter().filter_map(|slot| self.here.values.get(slot)).copied().fold(self.here.held, Knowledge::and)
    }

    fn raise(&mut self, statement: &Stmt, held_meanwhile: Knowledge, after: &Slots) {
        let control = Knowledge::secret(self.here.control.and(self.unstopped));
        for (event, given) in raised_with(self.game, statement) {
            let moved = |value: Knowledge| {
                value.moved(|own| given.iter().find(|(_, given)| **given == Expr::slot(own)).map(|(slot, _)| *slot))
            };
            // Which of several places raised it would show how a test came out.
            let held = self.held(after).and(held_meanwhile).and(if self.raisers[event] > 1 {
                control
            } else {
                Knowledge::default()
            });
            let values: Vec<_> = given.iter().map(|(slot, value)| (*slot, moved(self.known(value)))).collect();
            // Everyone sees that a player is out, whatever the reason.
            let is_seen = event == EventId::ELIMINATED
                && !(self.game.is_hidden || self.game.columns(Table::Players)[Column::ALIVE].is_secret);
            let (control, arrival) = (if is_seen { Knowledge::default() } else { control }, &mut self.arrivals[event]);
            (arrival.control, arrival.held) =
                (arrival.control.and(moved(control).secret), arrival.held.and(moved(held)));
            for (slot, value) in values {
                arrival.values.entry(slot).and_modify(|other| *other = other.and(value)).or_insert(value);
            }
        }
    }
}
