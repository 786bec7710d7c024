//! The order of play: rounds, phases, turns and steps.

use super::builder::Builder;
use super::events::{Occasion, Watch};
use super::{Lowering, Shared, TERMS_PER_STEP, constant};
use crate::lang::ir::{
    Column, EventId, Expr, FormulaId, Input, ListId, NONE, Phase, SiteId, Slot, Table, Target, Value,
};
use crate::vm::flat::{BlockId, Bounds, Cause, Cell, FunctionId, Note, Op, Operand, Pure, Test};
use crate::vm::picture::Beat;

/// Passing a player over costs as much as this many terms, at least.
const TERMS_PER_PLAYER: u64 = 8;

impl Lowering<'_> {
    pub fn opening_stages(&mut self) -> Vec<(EventId, FunctionId)> {
        let mut stages = vec![(EventId::SETUP, self.function(|b| b.test_endings_of_step(EventId::SETUP)))];
        for phase in self.game.phases.iter().filter(|phase| phase.once) {
            stages.push((phase.event, self.function(|b| b.phase(phase))));
        }
        stages
    }
}

impl Builder<'_, '_> {
    pub fn rounds(&mut self) {
        let again = self.new_block();
        self.fall_into(again);
        self.call(Shared::Round, &[]);
        self.jump(again);
    }

    pub fn round(&mut self) {
        let game = self.game;
        let phases = || game.phases.iter().filter(|phase| !phase.once);
        let [starts, ends] = [EventId::ROUND_START, EventId::ROUND_END]
            .map(|event| !self.lowering.effects.events[event].is_idle() || self.tests_unnamed_endings(event));
        if !(starts || ends) && game.timers.is_empty() && phases().all(|phase| phase.players.is_some()) {
            let living = self.length(constant(ListId::LIVING.handle()));
            self.guard(living, 1, Value::MAX, Cause::NobodyLeft);
        }
        let formulas = phases().flat_map(|phase| phase.players.into_iter().chain([phase.when]));
        let terms: u64 = formulas.map(|formula| game.formulas[formula].expr.size() % TERMS_PER_STEP).sum();
        let last_rule = game.phases.last().and_then(|phase| self.last_rule(phase.event));
        self.at_site(last_rule, |b| b.spend_on_terms(TERMS_PER_STEP + terms));
        self.add_to(Cell::of_slot(Slot::ROUND), 1);
        self.look_at_watches();
        if !game.timers.is_empty() {
            self.timers();
            self.unseal();
        }
        if starts {
            self.call(Shared::Event(EventId::ROUND_START, Occasion::Step), &[]);
            self.unseal();
        } else {
            self.take_measures(EventId::ROUND_START, &[]);
        }
        phases().for_each(|phase| self.phase(phase));
        if ends {
            self.call(Shared::Event(EventId::ROUND_END, Occasion::Step), &[]);
            self.unseal();
        } else {
            self.take_measures(EventId::ROUND_END, &[]);
        }
        self.take_frame(Beat::Round);
    }

    /// An endless game has no one culprit, but a rule that it was about to run is a place to start.
    fn last_rule(&self, event: EventId) -> Option<SiteId> {
        self.game.events[event].rules.last().map(|rule| self.game.rules[*rule].site)
    }

    fn phase(&mut self, phase: &Phase) {
        match phase.until {
            Some(until) => self.steps_until(phase, until),
            None => self.steps_of(phase, |_| {}, |_| {}),
        }
        self.unseal();
    }

    /// It also ends once it has gone round without a step.
    fn steps_until(&mut self, phase: &Phase, until: FormulaId) {
        let [again, done] = [(); 2].map(|()| self.new_block());
        let leave_if_over = |b: &mut Self| {
            let goes_on = b.new_block();
            b.require_formula(until, goes_on);
            b.jump(done);
            b.resume_at(goes_on);
        };
        self.fall_into(again);
        self.spend(1);
        leave_if_over(self);
        let has_stepped = self.variable(0);
        self.steps_of(phase, leave_if_over, |b| b.assign(has_stepped, 1));
        self.require(Test::Equal, has_stepped, 0, again);
        self.fall_into(done);
    }

    fn steps_of(&mut self, phase: &Phase, before_seat: impl FnOnce(&mut Self), before_step: impl FnOnce(&mut Self)) {
        let Some(players) = phase.players else {
            let skipped = self.new_block();
            self.require_formula(phase.when, skipped);
            before_step(self);
            self.call(Shared::Event(phase.event, Occasion::Step), &[]);
            return self.fall_into(skipped);
        };
        let formula = &self.game.formulas[players];
        let players = self.at_site(formula.site, |b| {
            b.spend_on_terms(formula.expr.size());
            b.items(&formula.expr)
        });
        let terms_each = (self.game.formulas[phase.when].expr.size() % TERMS_PER_STEP).max(TERMS_PER_PLAYER);
        let terms = self.pure(Pure::Multiply, players.count, terms_each as Value);
        self.spend_on_many(terms, TERMS_PER_STEP as Value);
        let goes_round = self.game.changes_order && formula.expr == Expr::list(ListId::PLAYERS);
        let due = (goes_round && !phase.turns).then(|| self.seat_due()).map(|seat| self.variable(seat));
        self.each_item(players, |b, mut player, pass| {
            before_seat(b);
            if let Some(due) = due {
                player = b.variable(due).into();
                let next = b.seat_beside(player, 1);
                b.assign(due, next);
            } else if goes_round {
                player = b.come_to_next_seat();
            }
            if players.may_hold_nobody() {
                b.require(Test::Less, 0, player, pass.next);
            }
            b.require_due(phase, player, pass.next);
            before_step(b);
            if phase.turns {
                b.turns(phase, player, pass.next);
            } else {
                b.call(Shared::Event(phase.event, Occasion::Step), &[player]);
            }
        });
    }

    fn require_due(&mut self, phase: &Phase, player: Operand, otherwise: BlockId) {
        self.require_alive(player, otherwise);
        self.scoped(|b| {
            b.bindings.extend(b.game.events[phase.event].player.map(|slot| (slot, player)));
            b.require_formula(phase.when, otherwise);
        });
    }

    /// Those that the input has given, in a game without turns.
    pub fn refuse_given_turn_counts(&mut self) {
        for field in self.game.input.iter().flat_map(Input::all_fields) {
            if let Some(Target::Field(Table::Players, column, _)) = field.into
                && self.lowering.refused_turn_counts.contains(&column)
            {
                let players = self.all_players();
                self.each_item(players, |b, player, _| {
                    let count = b.load(Table::Players, column, player);
                    b.at_site(field.site, |b| b.guard(count, Value::MIN, 0, Cause::NoTurns(column)));
                });
            }
        }
    }

    /// A turn and the extra turns that follow it, or else a missed one.
    fn turns(&mut self, phase: &Phase, player: Operand, done: BlockId) {
        let [turn, missed] = [(); 2].map(|()| self.new_block());
        let to_miss = self.load(Table::Players, Column::TURNS_TO_MISS, player);
        self.require(Test::AtMost, to_miss, 0, missed);

        self.fall_into(turn);
        self.call(Shared::Event(phase.event, Occasion::Turn), &[player]);
        let extra = self.load(Table::Players, Column::EXTRA_TURNS, player);
        self.require(Test::Less, 0, extra, done);
        self.require_due(phase, player, done);
        let extra = self.subtract(extra, 1);
        self.store(Table::Players, Column::EXTRA_TURNS, player, extra);
        self.jump(turn);

        self.resume_at(missed);
        if self.is_traced() {
            self.set(Cell::of_slot(Slot::ACTOR), player);
        }
        self.note(Note::BeginMissedTurn, &[]);
        self.note(Note::MissedTurn, &[player]);
        let to_miss = self.subtract(to_miss, 1);
        self.store_traced(Table::Players, Column::TURNS_TO_MISS, player, to_miss);
        self.note(Note::End, &[]);
        self.call(Shared::Event(EventId::MISSED_TURN, Occasion::Step), &[player]);
    }

    /// The event's values are bound.
    pub fn step(&mut self, event: EventId, player: Option<Operand>, is_turn: bool) {
        // On a grid or with pieces, players seldom stand anywhere themselves.
        let stands =
            |board: &crate::lang::ir::Board| board.grid.is_none() || !board.has_outside || !board.routes.is_empty();
        let lands = is_turn && self.game.pieces.is_empty() && self.game.board.as_ref().is_some_and(stands);
        // A sealed answer keeps the pieces as they were, row by row.
        if !self.game.choices.iter().any(crate::lang::ir::Choice::is_sealed) {
            self.keep_pieces_in_order();
        }
        if is_turn {
            self.add_to(Cell::of_slot(Slot::TURNS), 1);
        }
        if lands {
            self.set(Cell::LANDING_DUE, 1);
        }
        self.set(Cell::of_slot(Slot::ACTOR), player.unwrap_or(constant(NONE)));
        self.at_site(self.last_rule(event), |b| b.spend(1));
        self.look_at_watches();
        // A timer fires for an eliminated player too.
        let watched = if self.lowering.effects.events[event].is_timer { None } else { player };
        self.rules(event, watched.map_or(Watch::Nothing, Watch::Player));
        if let Some(player) = player
            && lands
        {
            let square = self.load(Table::Players, Column::SQUARE, player);
            let counter = self.add(square, self.lowering.option_layout.first_landing() as Value);
            self.perform(Op::Count(Bounds::Checked), &[counter]);
            self.set(Cell::LANDING_DUE, 0);
        }
        self.take_frame(if is_turn { Beat::Turn } else { Beat::Step });
        self.test_endings_of_step(event);
    }

    pub fn out_of_dice(&mut self) {
        let actor = self.get(Cell::of_slot(Slot::ACTOR));
        self.raise(EventId::OUT_OF_DICE, Occasion::Raised, &[actor]);
    }

    pub fn end(&mut self) {
        self.set(Cell::of_slot(Slot::ACTOR), NONE);
        self.unseal();
        self.raise(EventId::END, Occasion::Raised, &[]);
        if let Some((payoff, list)) = self.game.payoff.zip(self.lowering.payoffs) {
            let (payoffs, players) = (constant(list.handle()), self.all_players());
            self.clear(payoffs);
            self.each_item(players, |b, player, _| {
                let worth = b.with_slot(b.game.viewer, player, |b| b.formula(payoff));
                b.push(payoffs, worth);
            });
        }
    }
}
