//! The doubt about the value of an expression, and about the paused game wherever it asks.

use super::doubt::{Doubt, Need};
use super::walker::Walker;
use crate::lang::ir::cells;
use crate::lang::ir::{ChoiceId, Column, Draws, Expr, Op, Place, Query, Reads, Slot};
use crate::lang::secrecy::reads::{ALIVE, Slots, may_be_the_living, searched_column, unwrapped};

pub fn as_slot(expr: &Expr) -> Option<Slot> {
    match unwrapped(expr) {
        Expr::Get(Place::Slot(slot)) => Some(*slot),
        _ => None,
    }
}

impl Walker<'_> {
    /// `live` are the variables that may be read after a question in it.
    pub fn value(&mut self, expr: &Expr, live: &Slots) -> Doubt {
        let searched = searched_column(self.game, expr).map(|(table, column)| self.column(table, column));
        let own = match expr {
            Expr::Const(_) => Doubt::default(),
            Expr::Get(Place::Slot(slot)) if let Some(doubt) = self.here.variables.get(slot) => doubt.clone(),
            Expr::Get(place @ Place::Slot(_)) => self.state(cells::Place::of(place)),
            Expr::Get(Place::Field(table, column, row, _)) => self.value(row, live).and(&self.column(*table, *column)),
            Expr::Query(query) => self.query(query, live),
            Expr::Op(Op::Choose(id), values, _) => self.call(*id, values, live),
            Expr::Op(Op::Let(slot) | Op::LivingOf(slot), parts, _) => {
                let value = self.value(&parts[0], live);
                self.here.bind(*slot, value);
                let result = self.value(&parts[1], live);
                self.leave_scope(*slot, result)
            }
            Expr::Op(Op::And | Op::Or | Op::If, parts, _) => {
                let test = self.value(&parts[0], live);
                self.here.tests.push(test);
                let mut result = Doubt::default();
                for part in &parts[1..] {
                    let skipped = part.chooses().then(|| self.here.clone());
                    result.add(&self.value(part, live));
                    skipped.iter().for_each(|skipped| _ = self.here.join(skipped));
                }
                result.and(&self.here.tests.pop().unwrap_or_default())
            }
            Expr::Op(op, operands, _) => self.operation(op, operands, live),
        };
        own.and(&searched.unwrap_or_default())
    }

    pub fn list(&mut self, list: &Expr, live: &Slots) -> Doubt {
        let items = self.value(list, live);
        if may_be_the_living(list) { items.and(&self.column(ALIVE.0, ALIVE.1)) } else { items }
    }

    /// The values of several expressions, of which each is held while the next is worked out.
    pub fn in_order<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, live: &Slots) -> Vec<Doubt> {
        let outer = self.here.held.len();
        for expr in exprs {
            let value = self.value(expr, live);
            self.here.held.push(value);
        }
        self.here.held.split_off(outer)
    }

    /// Operands that ask or change a list are worked out before the others.
    pub fn operands(&mut self, operands: &[Expr], live: &Slots) -> Vec<Doubt> {
        let mut order = Vec::from_iter(0..operands.len());
        if operands.len() > 1 && operands.iter().any(Expr::chooses) {
            order.sort_by_key(|index| !operands[*index].chooses() && !operands[*index].changes_a_list());
        }
        let values = self.in_order(order.iter().map(|index| &operands[*index]), live);
        let mut placed = Vec::from_iter(order.into_iter().zip(values));
        placed.sort_by_key(|(index, _)| *index);
        placed.into_iter().map(|(_, value)| value).collect()
    }

    fn operation(&mut self, op: &Op, operands: &[Expr], live: &Slots) -> Doubt {
        let mut result = self.operands(operands, live).iter().fold(Doubt::default(), Doubt::and);
        let effects = op.effects();
        if let Reads::SquareOf(table) = effects.reads {
            result.add(&self.column(table, Column::SQUARE));
        }
        if effects.draws != Draws::Nothing {
            result.add(&Doubt::of(Need::Lost));
        }
        if op.changes_a_list()
            && let Expr::Get(list) = &operands[0]
        {
            self.here.held.push(result.clone());
            self.assign(list, result);
            result = self.here.held.pop().unwrap_or_default();
        }
        result
    }

    fn query(&mut self, query: &Query, live: &Slots) -> Doubt {
        let items = self.list(&query.source, live);
        self.enter_loop(query.slot, items);
        let filter = self.value(&query.filter, live);
        self.here.tests.push(filter);
        let value = self.value(&query.value, live);
        let found = value.and(&self.here.tests.pop().unwrap_or_default());
        // What it has found so far waits while it asks about the next item.
        self.leaves_doubt |= (query.filter.chooses() || query.value.chooses()) && !found.is_settled_for(None);
        let result = found.and(&self.leave_loop());
        self.leave_scope(query.slot, result)
    }

    fn leave_scope(&mut self, slot: Slot, result: Doubt) -> Doubt {
        self.here.held.push(result);
        self.here.forget(slot);
        self.here.held.pop().unwrap_or_default()
    }

    pub fn enter_loop(&mut self, slot: Slot, items: Doubt) {
        self.here.bind(slot, items.clone());
        self.count_passes(items);
    }

    pub fn count_passes(&mut self, passes: Doubt) {
        self.here.tests.push(passes.clone());
        self.here.held.push(passes);
        self.counted_loops += 1;
    }

    /// Gives the doubt about its passes.
    pub fn leave_loop(&mut self) -> Doubt {
        self.counted_loops -= 1;
        self.here.held.pop();
        self.here.tests.pop().unwrap_or_default()
    }

    /// Gives the doubt about the answer, which everyone is told.
    fn call(&mut self, id: ChoiceId, values: &[Expr], live: &Slots) -> Doubt {
        let choice = &self.game.choices[id];
        let given = self.in_order(values, live).iter().fold(Doubt::default(), Doubt::and);
        if choice.is_sealed() {
            // Whoever answers later goes back to this moment, and has not been shown the question.
            self.here.held.push(given);
            self.ask(id, None, live);
            self.here.held.pop();
            return Doubt::default();
        }
        let (player, before) = (as_slot(&values[choice.player_index()]), self.here.clone());
        for slot in values.iter().filter_map(as_slot) {
            self.here.show(slot, &Doubt::default());
        }
        self.ask(id, player, live);
        self.here = before;
        if let Some(player) = player {
            for slot in values.iter().filter_map(as_slot).filter(|slot| *slot != player) {
                self.here.show(slot, &Doubt::of(Need::Being(player)));
            }
            self.here.show(player, &Doubt::default());
        }
        Doubt::default()
    }

    pub fn ask(&mut self, id: ChoiceId, player: Option<Slot>, live: &Slots) {
        let (event, arrival) = (&self.game.events[self.event], &self.arrivals[self.event]);
        let mut held = self.held(live);
        // A player knows who they are, however they were found.
        player.iter().for_each(|player| held.replace(Need::Variable(*player), &Doubt::default()));
        let is_in_anothers_step = event.player.is_some() && event.player != player;
        let is_ambiguous =
            arrival.is_ambiguous || self.callers[id] > 1 || self.counted_loops > 0 || is_in_anothers_step;
        if is_ambiguous {
            held.add(&self.here.control());
        }
        self.leaves_doubt |= !held.is_settled_for(player);
    }

    pub fn held(&self, live: &Slots) -> Doubt {
        let variables = live.iter().filter_map(|slot| self.here.variables.get(slot));
        variables.chain(&self.here.held).fold(Doubt::default(), Doubt::and)
    }
}
