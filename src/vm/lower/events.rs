//! Events and their rules.

use std::collections::HashMap;

use super::builder::Builder;
use super::course::Mover;
use super::effects::{EventEntry, Selector, any_statement, raises_events, rule_size};
use super::{Shared, TERMS_PER_STEP, constant};
use crate::lang::ir::{self, Column, EventId, Expr, ListId, NONE, Place, RuleId, Slot, Stmt, Table, Value, visit_all};
use crate::limits;
use crate::vm::flat::{BlockId, Bounds, Cause, Cell, Constants, DrawKind, Note, Op, Operand, Register, Routine, Test};

/// How an event comes about. Each way has its own function, whose parameters are the event's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Occasion {
    /// By a rule, or once the game is over.
    Raised,
    /// `enter` or `land`, as a player or a piece moves.
    Visit(Table),
    /// A step of the order of play.
    Step,
    /// A step that counts as a turn.
    Turn,
}

/// What drops an event's remaining rules, besides `stop`.
#[derive(Clone, Copy)]
pub enum Watch {
    Nothing,
    /// The player is eliminated.
    Player(Operand),
    /// The player is eliminated, or the mover is no longer on the square.
    Mover(Mover, Operand),
}

impl Builder<'_, '_> {
    pub fn event(&mut self, id: EventId, occasion: Occasion) {
        let (event, effects) = (&self.game.events[id], &self.lowering.effects.events[id]);
        let values = self.event_parameters(id);
        let [player, square] = [event.player, event.square].map(|slot| self.bound(slot?));
        match (occasion, player, square) {
            (Occasion::Visit(table), Some(player), Some(square)) => {
                let row = if table == Table::Pieces { self.get(Cell::of_slot(Slot::MOVE_PIECE)) } else { player };
                let [idle, done] = [(); 2].map(|()| self.new_block());
                self.skip_idle_tiles(effects, square, idle);
                self.nested_event(id, Watch::Mover(Mover { table, row, player }, square));
                self.jump(done);
                self.resume_at(idle);
                self.take_measures(id, &values);
                self.fall_into(done);
            }
            (Occasion::Raised | Occasion::Visit(_), ..) => self.nested_event(id, Watch::Nothing),
            (Occasion::Step | Occasion::Turn, ..) => self.step(id, player, occasion == Occasion::Turn),
        }
    }

    /// Binds the event's values to the function's parameters.
    pub fn event_parameters(&mut self, id: EventId) -> Vec<Operand> {
        let slots = self.game.events[id].values.iter().map(|(.., slot)| *slot);
        let values: Vec<Operand> = slots.clone().map(|_| self.parameter()).collect();
        self.bindings.extend(slots.zip(values.iter().copied()));
        values
    }

    /// A walk may skip such squares altogether, so they must not count toward the depth of events.
    fn skip_idle_tiles(&mut self, effects: &EventEntry, square: Operand, idle: BlockId) {
        if let Some(tiles) = effects.only_tiles()
            && effects.is_recursive
        {
            let (tile, busy) = (self.load(Table::Squares, Column::TILE, square), self.new_block());
            self.switch(tile, tiles.keys().map(|tile| (*tile, ())).collect(), |b, _, ()| b.jump(busy));
            self.jump(idle);
            self.resume_at(busy);
        }
    }

    fn nested_event(&mut self, id: EventId, watch: Watch) {
        let effects = &self.lowering.effects.events[id];
        let mut held = if effects.is_recursive { held_lists(self.game, effects) } else { Vec::new() };
        // The lists that it is given are its caller's, which may fill them again while it runs.
        let given = self.game.events[id].values.iter().filter(|(_, of, _)| effects.is_recursive && of.is_compound());
        let copies: Vec<_> = given.map(|(.., slot)| (*slot, self.lowering.new_list(Vec::new()))).collect();
        held.extend(copies.iter().map(|(_, copy)| *copy));
        if effects.is_recursive {
            let depth = self.add_to(Cell::DEPTH, 1);
            self.guard(depth, Value::MIN, Value::from(limits::EVENT_DEPTH), Cause::EventDepth);
        }
        if !held.is_empty() {
            self.routine(Routine::SaveLists(held.clone()), &[]);
        }
        for (slot, copy) in copies {
            let (given, copy) = (self.expr(&Expr::slot(slot)), constant(copy.handle()));
            self.replace(copy, given);
            self.bindings.push((slot, copy));
        }
        self.rules(id, watch);
        self.count_jump(id, watch);
        self.test_endings(&effects.endings);
        if !held.is_empty() {
            self.routine(Routine::RestoreLists(held), &[]);
        }
        if effects.is_recursive {
            self.add_to(Cell::DEPTH, -1);
        }
    }

    pub fn raise(&mut self, id: EventId, occasion: Occasion, values: &[Operand]) {
        if self.lowering.effects.events[id].is_idle() {
            self.take_measures(id, values);
        } else {
            self.call(Shared::Event(id, occasion), values);
        }
    }

    /// Runs the rules of the role, the camp and the tile that there are now, and those of the game. Then takes its measures.
    pub fn rules(&mut self, id: EventId, watch: Watch) {
        let effects = &self.lowering.effects.events[id];
        let mut selected = HashMap::new();
        for selector in effects.runs.iter().filter_map(|run| run.selector) {
            selected.entry(selector).or_insert_with(|| self.select(id, selector));
        }
        self.pay_for_rules(effects, &selected);
        let outer_events = self.open_event(id);
        let done = self.new_block();
        if let Some(decision) = self.game.events[id].decision {
            self.begin_decision(decision);
        }

        self.each_rule(effects, &selected, |b, rule, is_last| {
            b.rule(rule, if is_last { Watch::Nothing } else { watch }, done)
        });

        if let Some(decision) = self.game.events[id].decision {
            self.end_decision(decision, done, |b, options| {
                b.each_rule(effects, &selected, |b, rule, _| b.list_offer(rule, options))
            });
        }
        self.fall_into(done);
        self.close_event(id, outer_events);
    }

    /// `lower` is also told whether no other rule can follow.
    fn each_rule(
        &mut self,
        effects: &EventEntry,
        selected: &HashMap<Selector, Operand>,
        mut lower: impl FnMut(&mut Self, RuleId, bool),
    ) {
        for (index, run) in effects.runs.iter().enumerate() {
            let is_last_run = index + 1 == effects.runs.len();
            let mut in_order = |b: &mut Self, _, rules: &Vec<RuleId>| {
                for (index, rule) in rules.iter().enumerate() {
                    lower(b, *rule, is_last_run && index + 1 == rules.len());
                }
            };
            match run.selector {
                None => in_order(self, 0, &run.rules[0]),
                Some(selector) => self.switch(
                    selected[&selector],
                    run.rules.iter().map(|(case, rules)| (*case, rules)).collect(),
                    in_order,
                ),
            }
        }
    }

    fn select(&mut self, id: EventId, selector: Selector) -> Operand {
        let event = &self.game.events[id];
        let player = event.player.and_then(|slot| self.bound(slot)).unwrap_or(constant(NONE));
        match selector {
            Selector::Role => self.load_or_none(Table::Players, Column::ROLE, player),
            Selector::Camp => self.load_or_none(Table::Players, Column::CAMP, player),
            Selector::Tile => {
                let square = event.square.and_then(|slot| self.bound(slot)).unwrap_or_else(|| {
                    let square = self.load_or_none(Table::Players, Column::SQUARE, player);
                    self.bindings.extend(event.square.map(|slot| (slot, square)));
                    square
                });
                self.load_or_none(Table::Squares, Column::TILE, square)
            }
        }
    }

    fn load_or_none(&mut self, table: Table, column: Column, row: Operand) -> Operand {
        let value = self.variable(NONE);
        self.when(Test::AtMost, 0, row, |b| {
            let found = b.load(table, column, row);
            b.assign(value, found);
        });
        value.into()
    }

    fn pay_for_rules(&mut self, effects: &EventEntry, selected: &HashMap<Selector, Operand>) {
        for selector in [None, Some(Selector::Role), Some(Selector::Camp), Some(Selector::Tile)] {
            let mut terms: Vec<u64> = Vec::new();
            for (value, rules) in effects.runs.iter().filter(|run| run.selector == selector).flat_map(|run| &run.rules)
            {
                terms.resize(terms.len().max(*value as usize + 1), 0);
                terms[*value as usize] += rules.iter().map(|rule| rule_size(&self.game.rules[*rule])).sum::<u64>();
            }
            match selector {
                None => self.spend_on_terms(terms.iter().sum()),
                Some(_) if terms.iter().all(|terms| *terms < TERMS_PER_STEP) => {}
                Some(selector) => {
                    let costs = Constants::new(terms.iter().map(|terms| (terms / TERMS_PER_STEP) as Value), 0);
                    let cost = self.compute(Op::Lookup(costs, Bounds::Checked), &[selected[&selector]]);
                    self.spend(cost);
                }
            }
        }
        self.spend_on_terms(effects.runs.len() as u64);
    }

    /// `done` is where the event's rules end.
    fn rule(&mut self, id: RuleId, watch: Watch, done: BlockId) {
        let rule = &self.game.rules[id];
        let is_only_one = self.game.events[rule.event].choose;
        let next_rule = self.new_block();
        self.at_site(rule.site, |b| {
            if rule.each.is_empty() {
                b.scoped(|b| b.try_rule(id, None, next_rule, done));
                if is_only_one {
                    b.jump(done);
                }
            } else {
                let has_fired = is_only_one.then(|| b.variable(0));
                b.rule_for_each(id, &rule.each, has_fired, done);
                if let Some(has_fired) = has_fired {
                    b.require(Test::Equal, has_fired, 0, done);
                }
            }
            let moves = any_statement(&rule.body, Stmt::moves_anything);
            if moves || raises_events(&rule.body) {
                b.leave_if_disturbed(watch, done);
            }
        });
        self.fall_into(next_rule);
    }

    fn rule_for_each(&mut self, id: RuleId, each: &[(Slot, Expr)], has_fired: Option<Register>, done: BlockId) {
        let rule = &self.game.rules[id];
        let Some(((slot, list), inner)) = each.split_first() else {
            let skipped = self.new_block();
            self.try_rule(id, has_fired, skipped, done);
            return self.fall_into(skipped);
        };
        self.for_each(*slot, list, &rule.body, |b, _| {
            b.spend_on_terms(TERMS_PER_STEP + rule_size(rule));
            b.rule_for_each(id, inner, has_fired, done);
        });
    }

    fn try_rule(&mut self, id: RuleId, has_fired: Option<Register>, skipped: BlockId, done: BlockId) {
        let Some(decision) = self.game.rules[id].decision else {
            return self.fire_if_due(id, has_fired, skipped, done);
        };
        let [unusual, fired] = [(); 2].map(|()| self.new_block());
        self.begin_decision(decision);
        self.scoped(|b| b.fire_if_due(id, has_fired, unusual, done));
        self.jump(fired);
        self.resume_at(unusual);
        self.end_decision(decision, skipped, |b, options| b.list_offer(id, options));
        self.jump(skipped);
        self.resume_at(fired);
    }

    fn fire_if_due(&mut self, id: RuleId, has_fired: Option<Register>, skipped: BlockId, done: BlockId) {
        let rule = &self.game.rules[id];
        self.require_that(&rule.when, skipped);
        let mut picked = constant(0);
        if let Some((_, opened @ Expr::Op(ir::Op::Opened(own, of), ..))) = &rule.pick {
            let list = self.expr(opened);
            let count = self.count_entries(list, of);
            self.require(Test::NotEqual, count, 0, skipped);
            let index = self.draw(DrawKind::Number, count, constant(0));
            picked = self.open_item(list, of, index, constant(own.handle()));
        } else if let Some((_, list)) = &rule.pick {
            let list = self.expr(list);
            let length = self.length(list);
            self.require(Test::NotEqual, length, 0, skipped);
            let index = self.draw(DrawKind::Item, length, list);
            picked = self.item(list, index);
        }
        if rule.offer.is_some() {
            picked = self.offer_instead(id, picked);
            self.game.decision_of(rule).into_iter().for_each(|decision| self.count_decided(decision, Some(id), picked));
        }
        self.bindings.extend(rule.pick.iter().map(|(slot, _)| (*slot, picked)));
        self.rule = Some(id);
        if let Some(has_fired) = has_fired {
            self.assign(has_fired, 1);
        }
        self.perform(Op::Count(Bounds::Checked), &[constant(id.0.into())]);
        if !self.records_changes() {
            return self.body(&rule.body, done);
        }
        let [stopped, finished] = [(); 2].map(|()| self.new_block());
        self.note(Note::BeginRule(id), &[]);
        self.body(&rule.body, stopped);
        self.jump(finished);
        self.resume_at(stopped);
        self.note(Note::End, &[]);
        self.jump(done);
        self.resume_at(finished);
        self.note(Note::End, &[]);
    }

    pub fn leave_if_disturbed(&mut self, watch: Watch, to: BlockId) {
        if let Watch::Player(player) | Watch::Mover(Mover { player, .. }, _) = watch {
            self.require_alive(player, to);
        }
        if let Watch::Mover(mover, square) = watch {
            let now = self.square_of(mover);
            self.require(Test::Equal, now, square, to);
        }
    }

    pub fn require_alive(&mut self, player: Operand, otherwise: BlockId) {
        let alive = self.load(Table::Players, Column::ALIVE, player);
        self.require(Test::NotEqual, alive, 0, otherwise);
    }

    pub fn eliminate(&mut self) {
        let (player, done) = (self.parameter(), self.new_block());
        self.require_alive(player, done);
        let moved = self.compute(Op::routine(Routine::RemoveSorted), &[constant(ListId::LIVING.handle()), player]);
        self.store_traced(Table::Players, Column::ALIVE, player, constant(0));
        self.spend_on_many(moved, 64);
        self.raise(EventId::ELIMINATED, Occasion::Raised, &[player]);
        self.fall_into(done);
    }
}

/// The lists that a rule may still need after an event that it raises: those of its loops and its variables.
fn held_lists(game: &ir::Game, effects: &EventEntry) -> Vec<ListId> {
    let mut held = Vec::new();
    let mut hold = |list: &Expr| list.visit(&mut |part| held.extend(part.own_list()));
    for rule in effects.rules().map(|rule| &game.rules[rule]).filter(|rule| raises_events(&rule.body)) {
        rule.each.iter().for_each(|(_, list)| hold(list));
        rule.pick
            .iter()
            .filter(|(_, list)| matches!(list, Expr::Op(ir::Op::Opened(..), ..)))
            .for_each(|(_, list)| hold(list));
        visit_all(&rule.body, &mut |statement| {
            if let Stmt::For(_, list, ..) | Stmt::Set(Place::Slot(_), list) = statement {
                hold(list);
            }
        });
    }
    held.sort_unstable();
    held.dedup();
    held
}
