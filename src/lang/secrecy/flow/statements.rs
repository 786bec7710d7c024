//! What each step does to the knowledge of variables, of lines and of events.

use super::opening::{Changes, Opened, as_deal, opened_by, square_of};
use super::scope::Scope;
use super::{Arrival, Line, LoopHead, Walker};
use crate::lang::diagnostics::Span;
use crate::lang::ir::{Channel, Column, EventId, Expr, ListId, Place, Segment, Slot, Stmt, Table, Template};
use crate::lang::secrecy::knowledge::{Knowledge, Known};
use crate::lang::secrecy::reads::{unwrapped, values_shown};
use crate::lang::secrecy::sealed::raised_with;

/// The body of the loop that a `break` leaves, and how many tests are around that loop.
type Innermost = Option<(*const Vec<Stmt>, usize)>;

impl<'g> Walker<'g> {
    pub(super) fn statements(&mut self, statements: &'g [Stmt], innermost: Innermost) {
        let outer = self.here.clone();
        for (index, statement) in statements.iter().enumerate() {
            self.open(&statements[index..]);
            let (mut lasting, changes) = (self.opened.clone(), Changes::of(statement));
            lasting.retain(|opened| opened.outlasts(&changes));
            if let Stmt::Repeat(..) | Stmt::While(..) = statement {
                self.opened.clone_from(&lasting);
            }
            self.statement(statement, innermost, &lasting);
            self.opened = lasting;
        }
        self.here.leave_for(&outer);
    }

    /// Takes for shown what these steps are about to lay open.
    fn open(&mut self, steps: &[Stmt]) {
        for opened in opened_by(self.game, steps) {
            if let Opened::Value(Expr::Get(Place::Slot(slot))) = &opened
                && let Some(value) = self.here.variables.get_mut(slot)
            {
                *value = value.clone().opened();
            } else if !self.opened.contains(&opened) {
                self.opened.push(opened);
            }
        }
    }

    /// `lasting` is what has been opened, and is not changed by the statement.
    fn statement(&mut self, statement: &'g Stmt, innermost: Innermost, lasting: &[Opened]) {
        self.leads_up = self.sealed.lead_up.has(statement);
        match statement {
            Stmt::Set(place, value) | Stmt::Update(place, _, value, _) => {
                let mut value = self.value(value);
                match (statement, place) {
                    (_, Place::Field(_, _, row, _)) => _ = value.narrow(&self.value(row)),
                    (Stmt::Update(..), _) => _ = value.narrow(&self.value(&Expr::Get(place.clone()))),
                    _ => {}
                }
                self.assign(place, value);
            }
            Stmt::Discard(expr) => _ = self.value(expr),
            Stmt::If(test, then, otherwise) => self.branches(test, [then, otherwise], innermost),
            Stmt::For(slot, list, body, _) => {
                let passes = self.enter_loop(*slot, list, body);
                self.opened = lasting.to_vec();
                self.repeat(statement, body, passes);
                self.here.forget(*slot);
            }
            Stmt::Repeat(times, body, _) => {
                let mut passes = self.value(times);
                // Everyone sees how many cards are dealt.
                if as_deal(statement).is_some() && !self.game.is_hidden {
                    passes.input = None;
                }
                self.repeat(statement, body, passes);
            }
            Stmt::While(_, body, _) => self.repeat(statement, body, Knowledge::default()),
            Stmt::Stop => self.here.stops = self.here.tests_from(1).and(&self.here.stops),
            Stmt::Break => {
                let Some((body, depth)) = innermost else { return };
                self.record_loop_head(body, Some(depth));
            }
            Stmt::Tell(channel, line, at) => self.tell(*channel, line, at.0),
            Stmt::Raise(..) | Stmt::Walk(..) | Stmt::Land(..) | Stmt::Eliminate(..) => self.raise(statement),
        }
    }

    pub(super) fn assign(&mut self, place: &Place, value: Knowledge) {
        match place {
            Place::Slot(slot) if slot.0 < Slot::RESERVED => {}
            Place::Slot(slot) if self.game.variable(place).is_none() => {
                if !self.here.variables.contains_key(slot) {
                    self.depths.insert(*slot, self.here.tests.len());
                }
                // A variable that a branch has changed tells afterwards which was taken.
                let mut value = value.and(&self.here.tests_from(self.depths.get(slot).copied().unwrap_or(0)));
                value.forget(*slot);
                self.here.forget(*slot);
                self.here.variables.insert(*slot, Knowledge::default());
                self.here.variables.insert(*slot, self.with_what_it_becomes(*slot, value));
            }
            _ => self.note_change(place, &value.and(&self.here.control())),
        }
    }

    fn branches(&mut self, test: &Expr, branches: [&'g [Stmt]; 2], innermost: Innermost) {
        let (opened, outcome) = (self.opened.clone(), self.value(test));
        let before = self.here.clone();
        let mut ends = Vec::new();
        for branch in branches {
            self.here = before.clone();
            self.opened.clone_from(&opened);
            let mut outcome = outcome.clone();
            if test.has_side_effects() {
                self.opened.clear();
            } else if !outcome.secret.is_to_all() {
                // A branch may lay open what chose it.
                self.open(branch);
                outcome = self.value(test);
            }
            self.here.tests.push(outcome);
            self.statements(branch, innermost);
            self.here.tests.pop();
            ends.push((std::mem::take(&mut self.here), matches!(branch.last(), Some(Stmt::Stop | Stmt::Break))));
        }
        ends.sort_by_key(|(_, leaves)| *leaves);
        let [(first, _), (second, leaves)] = <[_; 2]>::try_from(ends).unwrap_or_default();
        self.here = first;
        if leaves {
            self.here.stops.narrow(&second.stops);
        } else {
            self.here.join(&second);
        }
    }

    /// Goes through the body once, from all that has been found at its head so far.
    fn repeat(&mut self, statement: &'g Stmt, body: &'g Vec<Stmt>, passes: Knowledge) {
        let depth = self.here.tests.len();
        self.here.tests.push(passes);
        self.recall_loop_head(body, if let Stmt::For(item, ..) = statement { vec![*item] } else { Vec::new() });
        if let Stmt::While(test, ..) = statement {
            let test = self.value(test);
            self.here.tests[depth].narrow(&test);
        }
        let left = self.here.clone();
        self.statements(body, Some((body, depth)));
        self.record_loop_head(body, None);
        self.here.join(&left);
        self.here.tests.pop();
    }

    pub(super) fn recall_loop_head(&mut self, body: *const Vec<Stmt>, items: Vec<Slot>) {
        let head = self.loop_heads.entry(body).or_insert_with(|| LoopHead { scope: self.here.clone(), items });
        head.scope.join(&self.here);
        self.here.join(&head.scope);
    }

    /// At the end of a pass, or at a `break`, whose loop has so many tests around it.
    pub(super) fn record_loop_head(&mut self, body: *const Vec<Stmt>, breaks_at: Option<usize>) {
        let Some(head) = self.loop_heads.get_mut(&body) else { return };
        let mut next = Scope { tests: Vec::new(), ..self.here.clone() };
        if let Some(depth) = breaks_at {
            // Whether there is another pass rests on all that led to the `break`.
            next.tests = vec![Knowledge::default(); depth];
            next.tests.push(self.here.tests_from(depth));
        }
        next.leave_for(&head.scope);
        // The next pass has another item, so what only this one's player knew is known to nobody then.
        head.items.iter().for_each(|item| next.forget(*item));
        if head.scope.join(&next) {
            self.pending.extend(self.event);
        }
    }

    fn tell(&mut self, channel: Channel, template: &Template, span: Span) {
        let mut shown = Knowledge::default();
        for segment in template {
            if let Segment::Value(value, of, _) = segment {
                shown.narrow(&if of.item().is_some() { self.list_now(value) } else { self.value_now(value) });
            }
        }
        let all = self.here.control().and(&shown);
        let is_told_to_all = match &self.game.rules[self.rule].seen_by {
            Some(listeners) => *listeners == Expr::list(ListId::PLAYERS),
            None => all.secret.is_to_all(),
        };
        if channel != Channel::Say {
            return;
        }
        let line = Line { known: all.secret, sealed: all.sealed, shows_a_secret: !shown.secret.is_to_all() };
        self.flow.lines.insert((self.rule, span), line);
        for value in values_shown(template).filter(|_| is_told_to_all) {
            if let Expr::Get(Place::Slot(slot)) = value
                && let Some(value) = self.here.variables.get_mut(slot)
            {
                *value = Knowledge { sealed: value.sealed.clone(), ..Knowledge::default() };
            }
        }
    }

    fn raise(&mut self, statement: &Stmt) {
        let game = self.game;
        let values = Vec::from_iter(statement.expressions().into_iter().map(|value| self.value(value)));
        let all = values.iter().fold(self.here.control(), Knowledge::and);
        match statement {
            Stmt::Walk(mover, ..) => self.note_change(&square_of(mover), &all),
            Stmt::Eliminate(player, at) => {
                self.note_change(&Place::Field(Table::Players, Column::ALIVE, Box::new(player.clone()), *at), &all)
            }
            _ => {}
        }
        for (id, given) in raised_with(game, statement) {
            let name = |holder: &Expr| match given.iter().find(|(_, value)| unwrapped(value) == unwrapped(holder)) {
                Some((slot, _)) => Some(Expr::slot(*slot)),
                None => (!holder.contains(|part| matches!(part, Expr::Get(_)))).then(|| holder.clone()),
            };
            let values = given.iter().zip(&values).map(|((slot, _), value)| (*slot, value.renamed(&name)));
            let mut way = Arrival { control: self.here.control().renamed(&name), values: values.collect() };
            if let (Some(player), false) = (game.events[id].player, matches!(statement, Stmt::Raise(..))) {
                let column = if id == EventId::ELIMINATED { Column::ALIVE } else { Column::SQUARE };
                let mut seen = self.fogged_state(player, column);
                // Everyone sees that a player walks or is out, whatever the reason.
                if seen.secret.is_to_all() && !matches!(statement, Stmt::Land(..)) {
                    way.control.secret = Known::default();
                    way.values.values_mut().for_each(|value| value.secret = Known::default());
                }
                (seen.sealed, seen.input) = (all.renamed(&name).sealed, all.input);
                way.control.narrow(&seen);
                way.control.narrow(&self.own_state(player, Column::ALIVE));
                way.values
                    .extend(game.events[id].square.filter(|_| column == Column::SQUARE).map(|square| (square, seen)));
            }
            self.arrive(id, way);
        }
    }
}
