//! What each step does to the doubts.

use std::collections::HashMap;

use super::doubt::Doubt;
use super::expressions::as_slot;
use super::said::{is_said_next, tells_everyone, values_said_by};
use super::walker::{Arrival, Walker, state_changed_by};
use crate::lang::ir::cells;
use crate::lang::ir::{Channel, Column, EventId, Expr, Op, Place, Rule, Slot, Stmt, Table};
use crate::lang::secrecy::reads::{ALIVE, Slots, slots_read, values_shown};
use crate::lang::secrecy::sealed::raised_with;

/// The loop that a `break` leaves, and how many tests are around it.
type Innermost = Option<(*const Vec<Stmt>, usize)>;

impl<'g> Walker<'g> {
    /// `later` are the variables that are read after these statements.
    pub fn statements(&mut self, rule: &Rule, statements: &'g [Stmt], later: &Slots, innermost: Innermost) {
        let outer: Slots = self.here.variables.keys().copied().collect();
        let mut last_reader = HashMap::new();
        for (index, statement) in statements.iter().enumerate() {
            last_reader.extend(slots_read(std::slice::from_ref(statement)).into_iter().map(|slot| (slot, index)));
        }
        for (index, statement) in statements.iter().enumerate() {
            let is_needed =
                |slot: &Slot| (outer.contains(slot) && later.contains(slot)) || last_reader.get(slot) > Some(&index);
            let after: Slots = self.here.variables.keys().copied().filter(is_needed).collect();
            self.statement(rule, statement, &statements[index + 1..], &after, innermost);
        }
        for inner in Vec::from_iter(self.here.variables.keys().copied().filter(|slot| !outer.contains(slot))) {
            self.here.forget(inner);
        }
    }

    fn statement(&mut self, rule: &Rule, statement: &'g Stmt, rest: &[Stmt], after: &Slots, innermost: Innermost) {
        let live = &slots_read(std::slice::from_ref(statement)) | after;
        match statement {
            Stmt::Set(place, value) => self.set(rule, place, value, rest, &live),
            Stmt::Update(place, _, value, _) => {
                let parts = self.in_order([value, &Expr::Get(place.clone())], &live);
                self.assign(place, parts.iter().fold(Doubt::default(), Doubt::and));
            }
            Stmt::Discard(expr) => _ = self.value(expr, &live),
            Stmt::If(test, then, otherwise) => {
                let test = self.value(test, &live);
                self.here.tests.push(test);
                let before = self.here.clone();
                self.statements(rule, then, after, innermost);
                let after_then = std::mem::replace(&mut self.here, before);
                self.statements(rule, otherwise, after, innermost);
                let leaves = |branch: &[Stmt]| matches!(branch.last(), Some(Stmt::Stop | Stmt::Break));
                if leaves(then) {
                    self.here.stops.add(&after_then.stops);
                } else {
                    self.here.join(&after_then);
                }
                self.here.tests.pop();
            }
            Stmt::For(slot, list, body, _) => {
                let items = self.list(list, &live);
                self.enter_loop(*slot, items);
                self.loop_body(rule, statement, body, &live);
                self.leave_loop();
                self.here.forget(*slot);
            }
            Stmt::Repeat(times, body, _) => {
                let times = self.value(times, &live);
                self.count_passes(times);
                self.loop_body(rule, statement, body, &live);
                self.leave_loop();
            }
            Stmt::While(_, body, _) => {
                self.here.tests.push(Doubt::default());
                self.loop_body(rule, statement, body, &live);
                self.here.tests.pop();
            }
            Stmt::Stop => self.here.stops = self.here.tests_from(1).and(&self.here.stops),
            Stmt::Break => {
                let Some((head, depth)) = innermost else { return };
                self.here.tests[depth] = self.here.tests_from(depth);
                self.record_loop_head(head);
            }
            Stmt::Tell(Channel::Say, line, _) if tells_everyone(rule) => self.show_all(values_shown(line)),
            Stmt::Tell(..) => {}
            Stmt::Raise(_, values, _) => {
                let values = self.operands(values, &live);
                self.raise(statement, values, after);
                self.show_all(values_said_by(self.game, statement));
            }
            // The story tells of a walk.
            Stmt::Walk(mover, steps, _) => {
                self.in_order([mover, steps], &live);
                let walker = if let Expr::Op(Op::ByPiece, piece, _) = mover { &piece[0] } else { mover };
                self.show_all([walker, steps]);
                self.raise(statement, Vec::new(), after);
            }
            Stmt::Land(mover, _) => {
                let squares = [Table::Players, Table::Pieces].map(|table| self.column(table, Column::SQUARE));
                let mover = self.value(mover, &live);
                self.raise(statement, vec![mover.clone(), squares.iter().fold(mover, Doubt::and)], after);
            }
            Stmt::Eliminate(player, _) => {
                let player = self.value(player, &live);
                if !self.here.control().and(&player).is_none() {
                    self.mark_drawn(cells::Place::Column(ALIVE.0, ALIVE.1));
                }
                self.raise(statement, vec![player], after);
            }
        }
    }

    fn show_all<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
        for slot in values.into_iter().filter_map(as_slot) {
            self.here.show(slot, &Doubt::default());
        }
    }

    fn set(&mut self, rule: &Rule, place: &Place, value: &Expr, rest: &[Stmt], live: &Slots) {
        let row = if let Place::Field(_, _, row, _) = place { &**row } else { &Expr::FALSE };
        let [doubt, whose] = <[Doubt; 2]>::try_from(self.in_order([value, row], live)).unwrap_or_default();
        if self.game.variable(place).is_none() {
            return self.assign(place, doubt);
        }
        let is_said = is_said_next(self.game, rule, place, rest);
        self.assign(place, if is_said { whose.clone() } else { doubt.and(&whose) });
        if let Some(slot) = as_slot(value) {
            self.here.show(slot, &self.state(cells::Place::of(place)).and(&whose));
        }
    }

    pub fn assign(&mut self, place: &Place, value: Doubt) {
        match place {
            // No view has the order of play in it.
            Place::Slot(slot) if slot.0 < Slot::RESERVED => {
                self.leaves_doubt |= !self.here.control().and(&value).is_none()
            }
            Place::Slot(slot) if self.game.variable(place).is_none() => {
                if !self.here.variables.contains_key(slot) {
                    self.depths.insert(*slot, self.here.tests.len());
                }
                let tests = self.here.tests_from(self.depths.get(slot).copied().unwrap_or(0));
                self.here.bind(*slot, value.and(&tests));
            }
            _ => {
                if !self.here.control().and(&value).is_none() {
                    self.mark_drawn(cells::Place::of(place));
                }
                self.overwrite(cells::Place::of(place));
            }
        }
    }

    /// Goes through it once, from all that earlier passes over the game have found at its head.
    fn loop_body(&mut self, rule: &Rule, statement: &'g Stmt, body: &'g Vec<Stmt>, live: &Slots) {
        let depth = self.here.tests.len() - 1;
        self.recall_loop_head(body);
        if let Stmt::While(test, ..) = statement {
            let test = self.value(test, live);
            self.here.tests[depth].add(&test);
        }
        let left = self.here.clone();
        self.statements(rule, body, live, Some((body, depth)));
        self.record_loop_head(body);
        self.here.join(&left);
    }

    pub fn recall_loop_head(&mut self, head: *const Vec<Stmt>) {
        let known = self.loop_heads.entry(head).or_insert_with(|| self.here.clone());
        known.join(&self.here);
        self.here.join(known);
    }

    pub fn record_loop_head(&mut self, head: *const Vec<Stmt>) {
        let Some(known) = self.loop_heads.get_mut(&head) else { return };
        let mut here = self.here.clone();
        for inner in self.here.variables.keys().filter(|slot| !known.variables.contains_key(slot)) {
            here.forget(*inner);
        }
        self.has_grown |= known.join(&here);
    }

    fn raise(&mut self, statement: &Stmt, values: Vec<Doubt>, after: &Slots) {
        for place in state_changed_by(self.game, statement) {
            self.overwrite(place);
        }
        for (id, given) in raised_with(self.game, statement) {
            let renamed = |own| given.iter().find(|(_, value)| as_slot(value) == Some(own)).map(|(slot, _)| *slot);
            let (from, event) = (&self.game.events[self.event], &self.game.events[id]);
            // A walk lands after all that it has entered.
            if id == EventId::LAND && matches!(statement, Stmt::Walk(..)) {
                self.overwrite_as(EventId::ENTER);
            }
            let changes_player = from.player.is_some() && from.player.and_then(renamed) != event.player;
            let slots = event.values.iter().map(|(.., slot)| *slot);
            let way = Arrival {
                control: self.here.control().passed_on(renamed),
                held: self.held(after).passed_on(renamed),
                values: slots.zip(values.iter().map(|value| value.passed_on(renamed))).collect(),
                is_ambiguous: self.arrivals[self.event].is_ambiguous || self.counted_loops > 0 || changes_player,
            };
            self.arrive(id, way);
            self.overwrite_as(id);
        }
    }
}
