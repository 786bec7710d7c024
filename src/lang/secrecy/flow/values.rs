//! Who knows the value of an expression.

use super::Walker;
use super::opening::{Opened, opens};
use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::cells;
use crate::lang::ir::{
    ChoiceId, Column, Draws, EventId, Expr, Fold, ListId, Op, Place, Query, Reads, Slot, Stmt, Table,
};
use crate::lang::secrecy::knowledge::{Knowledge, Known};
use crate::lang::secrecy::reads::{ALIVE, Slots, may_be_the_living, searched_column, slots_in, unwrapped};

impl Walker<'_> {
    /// Who knows the value, in terms that still hold when later steps have run.
    pub(super) fn value(&mut self, expr: &Expr) -> Knowledge {
        let value = self.value_now(expr);
        self.lasting(&value)
    }

    pub(super) fn lasting(&self, value: &Knowledge) -> Knowledge {
        value.renamed(&|holder| self.is_lasting(holder).then(|| holder.clone()))
    }

    /// Whether it names the same player or square for as long as its variables are left alone.
    pub(super) fn is_lasting(&self, holder: &Expr) -> bool {
        match holder {
            Expr::Const(_) => true,
            Expr::Get(Place::Slot(slot)) => self.here.variables.contains_key(slot),
            Expr::Op(Op::PlayerAt | Op::SquareAt | Op::Present(_), inner, _) => self.is_lasting(&inner[0]),
            Expr::Op(Op::Neighbour(_), inner, _) => {
                self.are_seats_fixed && inner.iter().all(|part| self.is_lasting(part))
            }
            _ => false,
        }
    }

    /// Who knows the value, in terms that hold at once. That is enough for a line, and leaves it to play which branch is taken.
    pub(super) fn value_now(&mut self, expr: &Expr) -> Knowledge {
        let mut value = match expr {
            Expr::Const(_) => Knowledge::default(),
            Expr::Get(Place::Slot(slot)) => self.slot(*slot),
            Expr::Get(place @ Place::Field(_, _, row, _)) => self.value_now(row).and(&self.state(place)),
            Expr::Query(query) => self.query(query),
            Expr::Op(Op::Length, list, _) if let Some(size) = self.size_of_pile(&list[0]) => size,
            Expr::Op(Op::Choose(id), values, at) => self.call(*id, values, at.0),
            Expr::Op(Op::Let(slot) | Op::LivingOf(slot), parts, _) => {
                let first = self.value_now(&parts[0]);
                let inner = self.with_variable(*slot, &first, |walker| walker.value_now(&parts[1]));
                let bound = |condition| Expr::op(Op::Let(*slot), [parts[0].clone(), condition]);
                first.and(&self.under(inner, &parts[0], Some(*slot), bound))
            }
            // A condition on a part of it would be worked out without the steps that are tried.
            Expr::Op(Op::Tried, inner, _) => {
                let outside = self.here.clone();
                let value = self.value_now(&inner[0]);
                self.here = outside;
                self.lasting(&value)
            }
            Expr::Op(op @ (Op::And | Op::Or | Op::If), parts, _) => {
                let mut value = self.value_now(&parts[0]);
                for (index, part) in parts.iter().enumerate().skip(1) {
                    let is_skipped = if *op == Op::Or || index == 2 { parts[0].clone() } else { not(parts[0].clone()) };
                    let inner = self.value_now(part);
                    value.narrow(
                        &self.under(inner, &parts[0], None, |known| Expr::op(Op::Or, [is_skipped.clone(), known])),
                    );
                }
                value
            }
            Expr::Op(op, operands, _) => self.operation(op, operands),
        };
        if let Some((table, column)) = searched_column(self.game, expr) {
            value.narrow(&self.whole_column(table, column));
        }
        self.less_what_is_opened(expr, value)
    }

    /// Who knows a part that is worked out only if `head` says so, or with a slot that `head` fills.
    fn under(&self, inner: Knowledge, head: &Expr, slot: Option<Slot>, wrap: impl Fn(Expr) -> Expr) -> Knowledge {
        let wrapped = |known: Known| {
            if known.is_to_all() || slot.is_some_and(|slot| !known.depends_on(slot)) {
                known
            } else if head.has_side_effects() {
                if slot.is_some() { Known::to_nobody() } else { self.lasting(&Knowledge::secret(known)).secret }
            } else {
                let condition = wrap(known.condition(self.game));
                if slot.is_some() { Known::to_nobody() } else { known }.or_at_once(condition)
            }
        };
        Knowledge { secret: wrapped(inner.secret), sealed: wrapped(inner.sealed), ..inner }
    }

    /// The variable stands for a value whose knowledge is counted already.
    fn with_variable<T>(&mut self, slot: Slot, value: &Knowledge, inside: impl FnOnce(&mut Self) -> T) -> T {
        let for_choices = self.lasting(value);
        self.inner_variables.push((slot, for_choices));
        // An earlier variable may have had this slot.
        let opened = self.opened.clone();
        self.opened.retain(|opened| !opened.reads(slot));
        let result = inside(self);
        self.opened = opened;
        self.inner_variables.pop();
        result
    }

    fn slot(&mut self, slot: Slot) -> Knowledge {
        if let Some(value) = self.here.variables.get(&slot) {
            return value.clone();
        }
        let mover = self.event.filter(|event| [EventId::ENTER, EventId::LAND].contains(event));
        match mover.and_then(|event| self.game.events[event].player) {
            Some(player) if [Slot::MOVE_FROM, Slot::MOVE_STEPS, Slot::MOVE_DIRECTION].contains(&slot) => {
                self.fogged_state(player, Column::SQUARE)
            }
            _ if self.input_slots.contains(&slot) => Knowledge { input: Some(slot), ..Knowledge::default() },
            _ => self.state(&Place::Slot(slot)),
        }
    }

    fn state(&self, place: &Place) -> Knowledge {
        let sealed = match self.is_own_row_open(cells::Place::of(place)) {
            Some(true) => Known::to_holder(place),
            Some(false) => Known::to_nobody(),
            None => Known::default(),
        };
        Knowledge { secret: Known::of_state(self.game, place), sealed, ..Knowledge::default() }
    }

    /// `None` if no sealed answer can have changed the state by now.
    fn is_own_row_open(&self, place: cells::Place) -> Option<bool> {
        let event = self.event?;
        let is_covered = self.sealed.lead_up.events.contains(&event);
        if is_covered { self.sealed.places.get(&place).copied() } else { None }
    }

    fn whole_column(&self, table: Table, column: Column) -> Knowledge {
        let to_all_unless = |is_unseen: bool| if is_unseen { Known::to_nobody() } else { Known::default() };
        // In fog, a rule that goes round the table is no secret by that.
        let is_fogged = self.game.is_hidden && (table, column) != ALIVE;
        Knowledge {
            secret: to_all_unless(is_fogged || self.game.columns(table)[column].is_secret),
            sealed: to_all_unless(self.is_own_row_open(cells::Place::Column(table, column)).is_some()),
            ..Knowledge::default()
        }
    }

    pub(super) fn list_now(&mut self, list: &Expr) -> Knowledge {
        let items = self.value_now(list);
        if may_be_the_living(list) { items.and(&self.whole_column(ALIVE.0, ALIVE.1)) } else { items }
    }

    pub(super) fn is_pile(&self, place: &Place) -> bool {
        !self.game.is_hidden && self.game.variable(place).is_some_and(|variable| self.game.is_pile(variable))
    }

    /// Everyone sees how many cards a pile has. `None` for any other list.
    fn size_of_pile(&mut self, list: &Expr) -> Option<Knowledge> {
        let Expr::Get(place) = unwrapped(list) else { return None };
        if !self.is_pile(place) {
            return None;
        }
        let whose = if let Place::Field(_, _, row, _) = place { self.value_now(row) } else { Knowledge::default() };
        Some(whose.and(&self.state(place).opened()))
    }

    fn operation(&mut self, op: &Op, operands: &[Expr]) -> Knowledge {
        let mut value = Knowledge::default();
        operands.iter().for_each(|operand| _ = value.narrow(&self.value_now(operand)));
        let effects = op.effects();
        match effects.reads {
            Reads::RollsToCome => value.secret = Known::to_nobody(),
            Reads::SquareOf(table) => {
                value.narrow(&self.state(&Place::Field(
                    table,
                    Column::SQUARE,
                    Box::new(operands[0].clone()),
                    Default::default(),
                )));
            }
            Reads::Nothing | Reads::Tables => {}
        }
        value.is_drawn |= effects.draws != Draws::Nothing;
        if op.changes_a_list()
            && let Expr::Get(list) = &operands[0]
        {
            self.assign(list, self.lasting(&value));
        }
        value
    }

    fn query(&mut self, query: &Query) -> Knowledge {
        let is_a_count = matches!(query.fold, Fold::Count | Fold::Any) && query.filter == Expr::TRUE;
        if is_a_count && let Some(size) = self.size_of_pile(&query.source) {
            return size;
        }
        let items = self.list_now(&query.source);
        let (filter, value) = self.with_variable(query.slot, &items, |walker| {
            (walker.value_now(&query.filter), walker.value_now(&query.value))
        });
        let if_passed = |known| Expr::op(Op::Or, [not(query.filter.clone()), known]);
        let for_all = |known| not(Expr::query(Fold::Any, query.slot, query.source.clone(), not(known), Expr::TRUE));
        let each = filter.and(&self.under(value, &query.filter, Some(query.slot), if_passed));
        items.and(&self.under(each, &query.source, Some(query.slot), for_all))
    }

    fn less_what_is_opened(&self, expr: &Expr, value: Knowledge) -> Knowledge {
        if value.secret.is_to_all() && value.input.is_none() {
            return value;
        } else if self.opened.iter().any(|opened| opened.shows(expr)) {
            return value.opened();
        }
        // A pile is shown whole if it has no more cards than are dealt from it.
        for opened in &self.opened {
            if let Opened::Top { pile, count } = opened
                && pile == expr
            {
                let size = Expr::op(Op::Length, [pile.clone()]);
                let is_emptied = Expr::op(Op::Compare(crate::lang::ir::Comparison::AtMost), [size, count.clone()]);
                let condition = Expr::op(Op::Or, [is_emptied, value.secret.condition(self.game)]);
                return Knowledge { secret: value.secret.or_at_once(condition), ..value };
            }
        }
        value
    }

    /// Binds the item of a loop or a pick over a list, and gives who knows that there is that pass.
    pub(super) fn enter_loop(&mut self, slot: Slot, list: &Expr, body: &[Stmt]) -> Knowledge {
        self.here.forget(slot);
        self.here.variables.insert(slot, Knowledge::default());
        let (item, pass) = match unwrapped(list) {
            _ if opens(self.game, body, slot) => {
                let items = self.list_now(list).opened();
                (items.clone(), items)
            }
            // Each item is there or not by itself, whatever the others are.
            Expr::Query(query) if matches!(query.fold, Fold::Collect(_)) && query.value == Expr::slot(query.slot) => {
                let is_everyone = query.source == Expr::list(ListId::LIVING);
                let items = if is_everyone { self.living(slot) } else { self.list_now(&query.source) };
                let test = self.with_variable(query.slot, &items, |walker| walker.value_now(&query.filter));
                let own = |holder: &Expr| {
                    Some(if *holder == Expr::slot(query.slot) { Expr::slot(slot) } else { holder.clone() })
                };
                let mut test = test.renamed(&own);
                if query.slot != slot {
                    test.forget(query.slot);
                }
                let pass = items.and(&test);
                (pass.clone(), pass)
            }
            living if *living == Expr::list(ListId::LIVING) => (self.living(slot), self.living(slot)),
            _ => {
                let items = self.list_now(list);
                (items.clone(), self.size_of_pile(list).unwrap_or(items))
            }
        };
        self.here.variables.insert(slot, self.with_what_it_becomes(slot, self.lasting(&item)));
        self.lasting(&pass)
    }

    /// Who knows that the player in the slot is among the living.
    fn living(&self, player: Slot) -> Knowledge {
        self.own_state(player, Column::ALIVE).and(&self.whole_column(ALIVE.0, ALIVE.1).opened())
    }

    /// Reports the variables among a choice's values that its player cannot know, and gives who knows the answer.
    fn call(&mut self, id: ChoiceId, values: &[Expr], span: Span) -> Knowledge {
        let (choice, mut read) = (&self.game.choices[id], Slots::new());
        let player = &values[choice.player_index()];
        for value in values {
            self.value_now(value);
            slots_in(value, &mut read);
        }
        // A player knows who they are, however they were found.
        if let Expr::Get(Place::Slot(slot)) = player {
            read.remove(slot);
        }
        let variables =
            self.here.variables.iter().chain(self.inner_variables.iter().map(|(slot, value)| (slot, value)));
        let given =
            variables.filter(|(slot, _)| read.contains(slot)).fold(Knowledge::default(), |all, (_, one)| all.and(one));
        for (known, what) in [(given.secret, "a secret"), (given.sealed, "a sealed answer")] {
            if !known.surely_includes(self.game, player) {
                let message =
                    format!("`{}` is given a value that comes from {what}, which its player cannot know", choice.name);
                let help = "give a choice only what its player sees; if they do see this, read it in the call itself";
                self.flow.mistakes.entry(span).or_insert(Problem::error(span, message).help(help));
            }
        }
        let sealed = if choice.is_sealed() { Known::to(player) } else { Known::default() };
        Knowledge { sealed, is_drawn: true, ..Knowledge::default() }
    }
}

fn not(condition: Expr) -> Expr {
    Expr::op(Op::Not, [condition])
}
