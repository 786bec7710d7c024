//! Follows the draws that were not shown through phases, events and rules, in a game whose state is all open.

use std::collections::{HashMap, HashSet};

use super::doubt::{Doubt, Doubts, Need};
use crate::lang::ir::cells;
use crate::lang::ir::{
    Column, EventId, Expr, Game, Op, Owner, Phase, Place, Rule, Slot, Stmt, Table, TimerPlace, Variable, visit_all,
};
use crate::lang::secrecy::reads::{Slots, conditions, slots_in, slots_read, written_by};

/// How an event may be reached, over all that raise it.
#[derive(Clone, Default)]
pub struct Arrival {
    pub control: Doubt,
    /// What those that raised it still need afterwards.
    pub held: Doubt,
    pub values: HashMap<Slot, Doubt>,
    /// There are several ways to it, or passes of a loop, between which its player has to tell.
    pub is_ambiguous: bool,
}

pub struct Walker<'g> {
    pub game: &'g Game,
    /// How many places raise each event, and call each choice.
    pub raisers: Vec<usize>,
    pub callers: Vec<usize>,
    /// By event: the state that may change while it runs.
    changed_by: HashMap<EventId, HashSet<cells::Place>>,

    // These only grow, from one pass over the game to the next.
    pub arrivals: Vec<Arrival>,
    /// State that a draw may have decided, without a line to tell it.
    pub drawn: HashSet<cells::Place>,
    /// By its body: the doubts with which a loop may begin a pass.
    pub loop_heads: HashMap<*const Vec<Stmt>, Doubts>,
    pub has_grown: bool,
    pub leaves_doubt: bool,

    pub event: EventId,
    pub here: Doubts,
    /// For each variable, how many tests were around its `let`.
    pub depths: HashMap<Slot, usize>,
    /// How many loops around the present code keep count of their passes.
    pub counted_loops: usize,
}

/// Whether a player who is asked may be unable to tell a variable, a loop, the place of the call or the order of play.
pub fn leaves_doubt(game: &Game) -> bool {
    let mut walker = Walker {
        game,
        raisers: vec![0; game.events.len()],
        callers: vec![0; game.choices.len()],
        changed_by: HashMap::new(),
        arrivals: vec![Arrival::default(); game.events.len()],
        drawn: HashSet::new(),
        loop_heads: HashMap::new(),
        has_grown: true,
        leaves_doubt: false,
        event: EventId::SETUP,
        here: Doubts::default(),
        depths: HashMap::new(),
        counted_loops: 0,
    };
    walker.count_callers();
    // Any roll may raise it, whatever its rule holds.
    walker.arrivals[EventId::OUT_OF_DICE].held = Doubt::of(Need::Lost);
    while std::mem::take(&mut walker.has_grown) && !walker.leaves_doubt {
        walker.starting_values();
        game.phases.iter().for_each(|phase| walker.phase(phase));
        walker.timers();
        (0..game.events.len()).for_each(|event| walker.follow_event(event.into()));
    }
    // An ending's record of past positions has state in it that nobody was asked in front of.
    walker.leaves_doubt || (!walker.drawn.is_empty() && game.variables().any(Variable::is_bookkeeping))
}

/// The state that a statement changes, without the events that it raises.
pub fn state_changed_by(game: &Game, statement: &Stmt) -> Vec<cells::Place> {
    let written = written_by(statement).into_iter().filter(|place| game.variable(place).is_some());
    let moved = match statement {
        Stmt::Walk(Expr::Op(Op::ByPiece, ..), ..) => Some(cells::Place::Column(Table::Pieces, Column::SQUARE)),
        Stmt::Walk(..) => Some(cells::Place::Column(Table::Players, Column::SQUARE)),
        Stmt::Eliminate(..) => Some(cells::Place::Column(Table::Players, Column::ALIVE)),
        _ => None,
    };
    written.map(cells::Place::of).chain(moved).collect()
}

impl<'g> Walker<'g> {
    fn count_callers(&mut self) {
        let game = self.game;
        game.phases.iter().for_each(|phase| self.raisers[phase.event] += 1);
        game.timers.iter().for_each(|timer| self.raisers[timer.event] += 1);
        for rule in &game.rules {
            let mut expressions = Vec::from_iter(conditions(rule));
            visit_all(&rule.body, &mut |statement| {
                statement.raises().iter().for_each(|event| self.raisers[*event] += 1);
                expressions.extend(statement.expressions());
            });
            for expr in expressions {
                expr.visit(&mut |part| {
                    if let Expr::Op(Op::Choose(id), ..) = part {
                        self.callers[*id] += 1
                    }
                });
            }
        }
    }

    pub fn mark_drawn(&mut self, place: cells::Place) {
        self.has_grown |= self.drawn.insert(place);
    }

    pub fn state(&self, place: cells::Place) -> Doubt {
        if self.drawn.contains(&place) { Doubt::of(Need::State(place)) } else { Doubt::default() }
    }

    pub fn column(&self, table: Table, column: Column) -> Doubt {
        self.state(cells::Place::Column(table, column))
    }

    /// What rested on this state can no longer be read from it.
    pub fn overwrite(&mut self, place: cells::Place) {
        self.here.replace(Need::State(place), &Doubt::of(Need::Lost));
    }

    pub fn overwrite_as(&mut self, event: EventId) {
        if self.drawn.is_empty() {
            return;
        }
        let game = self.game;
        let changed = self.changed_by.entry(event).or_insert_with(|| {
            let mut changed = HashSet::new();
            for reached in game.reachable_from([event]) {
                game.visit_event(reached, &mut |statement| changed.extend(state_changed_by(game, statement)));
            }
            changed
        });
        for place in Vec::from_iter(changed.intersection(&self.drawn).copied()) {
            self.overwrite(place);
        }
    }

    pub fn arrive(&mut self, event: EventId, way: Arrival) {
        let arrival = &mut self.arrivals[event];
        let is_ambiguous = way.is_ambiguous || self.raisers[event] > 1;
        self.has_grown |= arrival.control.add(&way.control) | arrival.held.add(&way.held);
        self.has_grown |= is_ambiguous && !arrival.is_ambiguous;
        arrival.is_ambiguous |= is_ambiguous;
        for (slot, value) in way.values {
            self.has_grown |= arrival.values.entry(slot).or_default().add(&value);
        }
    }

    fn starting_values(&mut self) {
        let game = self.game;
        self.here = Doubts::default();
        for (place, variable) in cells::Place::all(game) {
            for (owner, start) in &variable.starts {
                if !self.value(&game.formulas[*start].expr, &Slots::new()).and(&self.owner(*owner)).is_none() {
                    self.mark_drawn(place);
                }
            }
        }
        if game.deal.is_some() {
            self.mark_drawn(cells::Place::Column(Table::Players, Column::ROLE));
            self.mark_drawn(cells::Place::Column(Table::Players, Column::CAMP));
        }
        let tiles =
            game.board.iter().flat_map(|board| &board.placed).map(|(_, at)| (Table::Squares, Column::TILE, *at));
        let pieces = game.pieces.iter().map(|kind| (Table::Pieces, Column::SQUARE, kind.start));
        for (table, column, formula) in tiles.chain(pieces) {
            if !self.value(&game.formulas[formula].expr, &Slots::new()).is_none() {
                self.mark_drawn(cells::Place::Column(table, column));
            }
        }
    }

    fn owner(&self, owner: Owner) -> Doubt {
        match owner {
            Owner::Game => Doubt::default(),
            Owner::Role(_) => self.column(Table::Players, Column::ROLE),
            Owner::Camp(_) => self.column(Table::Players, Column::CAMP),
            Owner::Tile(_) => {
                self.column(Table::Squares, Column::TILE).and(&self.column(Table::Players, Column::SQUARE))
            }
        }
    }

    fn phase(&mut self, phase: &Phase) {
        let formulas = &self.game.formulas;
        self.here = Doubts::default();
        let mut way = Arrival { control: self.value(&formulas[phase.when].expr, &Slots::new()), ..Arrival::default() };
        if let Some((players, slot)) = phase.players.zip(self.game.events[phase.event].player) {
            let players = &formulas[players].expr;
            let list = self.list(players, &Slots::new());
            if matches!(players, Expr::Op(Op::List(_), only, _) if only.len() == 1) {
                // Who has been drawn to act knows it.
                way.values.insert(slot, list);
            } else {
                self.here.held.push(list);
                self.overwrite_as(phase.event);
                way.held = self.here.held.pop().unwrap_or_default();
            }
        }
        self.arrive(phase.event, way);
    }

    /// The timers that are due are listed before the first fires, and all then stand at 0.
    fn timers(&mut self) {
        let timers = &self.game.timers;
        let is_drawn = |place: TimerPlace| match place {
            TimerPlace::Game(slot) => self.drawn.contains(&cells::Place::of(&Place::Slot(slot))),
            TimerPlace::Player(column) => self.drawn.contains(&cells::Place::Column(Table::Players, column)),
        };
        if timers.iter().any(|timer| is_drawn(timer.place)) {
            let lost = Doubt::of(Need::Lost);
            for timer in timers {
                self.arrive(timer.event, Arrival { control: lost.clone(), held: lost.clone(), ..Arrival::default() });
            }
        }
    }

    fn follow_event(&mut self, id: EventId) {
        let (game, event) = (self.game, &self.game.events[id]);
        let rules = Vec::from_iter(event.rules.iter().map(|rule| &game.rules[*rule]));
        let arrival = self.arrivals[id].clone();
        // Whose rules run is settled when the event is raised.
        let owners = rules.iter().fold(arrival.held, |held, rule| held.and(&self.owner(rule.owner)));
        self.event = id;
        self.here = Doubts { tests: vec![arrival.control], held: vec![owners], ..Doubts::default() };
        for (.., slot) in &event.values {
            let value = arrival.values.get(slot).cloned().unwrap_or_default();
            let is_drawn = value.has(Need::Lost) || value.has(Need::Variable(*slot));
            self.here.variables.insert(*slot, if is_drawn { Doubt::of(Need::Variable(*slot)) } else { value });
        }

        let mut needed = Slots::new();
        for ending in game.endings.iter().filter(|ending| ending.on == Some(id)) {
            [&ending.when, &ending.winners].into_iter().for_each(|expr| slots_in(expr, &mut needed));
        }
        let mut needed_after = Vec::new();
        for rule in rules.iter().rev() {
            needed.retain(|slot| self.here.variables.contains_key(slot));
            needed_after.push(needed.clone());
            needed.extend(slots_read(&rule.body));
            conditions(rule).for_each(|expr| slots_in(expr, &mut needed));
        }
        if let Some(decision) = event.decision {
            self.ask(decision, event.player, &needed);
        }
        for (rule, later) in rules.into_iter().zip(needed_after.into_iter().rev()) {
            self.follow_rule(rule, &later);
        }
    }

    fn follow_rule(&mut self, rule: &'g Rule, later: &Slots) {
        let mut live = &slots_read(&rule.body) | later;
        conditions(rule).for_each(|expr| slots_in(expr, &mut live));
        let skipped = self.here.clone();
        self.here.tests.push(self.owner(rule.owner));
        for (slot, list) in &rule.each {
            let items = self.list(list, &live);
            self.enter_loop(*slot, items);
        }
        // Each pass of a rule's own loop may follow all that the rule does.
        if !rule.each.is_empty() {
            self.recall_loop_head(&rule.body);
        }
        let decider = self.game.events[rule.event].decision.or(rule.decision).map(|id| self.game.choices[id].player);
        if let Some(decision) = rule.decision {
            self.ask(decision, decider, &live);
        }
        let mut test = self.value(&rule.when, &live);
        // Nobody else is told what a seat that plays as usual has decided.
        let decided = decider.filter(|_| rule.offer.is_some()).map(|player| Doubt::of(Need::Being(player)));
        if let Some((slot, list)) = &rule.pick {
            test.add(&self.list(list, &live));
            self.here.bind(*slot, decided.clone().unwrap_or(Doubt::of(Need::Lost)));
        }
        let test = test.and(&decided.unwrap_or_default());
        self.here.tests.push(test.clone());
        self.statements(rule, &rule.body, if rule.each.is_empty() { later } else { &live }, None);
        self.record_loop_head(&rule.body);

        rule.each.iter().chain(&rule.pick).for_each(|(slot, _)| self.here.forget(*slot));
        self.counted_loops = 0;
        let always_fires = rule.when == Expr::TRUE && conditions(rule).count() == 1 && rule.owner == Owner::Game;
        let fired = std::mem::replace(&mut self.here, skipped);
        if self.game.events[rule.event].choose {
            let passed = test.passed_on(|slot| self.here.variables.contains_key(&slot).then_some(slot));
            self.here.stops.add(&passed);
        } else if always_fires && rule.offer.is_none() {
            self.here = fired;
            self.here.tests.truncate(1);
        } else {
            self.here.join(&fired);
        }
    }
}
