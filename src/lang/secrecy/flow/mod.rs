//! Follows what is unknown through the variables of rules, and into the events that they raise.

mod asking;
mod statements;
mod values;

use std::collections::HashMap;

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Column, EventId, Expr, Game, Op, Owner, Place, Rule, RuleId, Slot, Stmt, Table, visit_all};
use crate::lang::secrecy::knowledge::{Knowledge, Known};
use crate::lang::secrecy::reads::{Slots, conditions, slots_in, slots_read};
use crate::lang::secrecy::sealed::Sealed;
use crate::lang::secrecy::{chosen_by_role, written_by};

pub struct Flow {
    pub sealed: Sealed,
    pub mistakes: Vec<Problem>,
    /// The first place where a paused game would hold something that a search cannot deal afresh.
    pub obstacle: Option<Problem>,
    /// Who knows all that a line of the story rests on, by its rule and its place.
    pub listeners: HashMap<(RuleId, Span), Known>,
    /// The lines that show nothing secret, and are kept from somebody only because of why they are told.
    pub withheld: Vec<Span>,
    pub asks_anything: bool,
}

/// How an event may be reached, over all that raise it.
#[derive(Clone, Default, PartialEq)]
struct Arrival {
    /// Who knows that it is raised.
    control: Known,
    /// What those that raised it still need afterwards.
    held: Knowledge,
    values: HashMap<Slot, Knowledge>,
}

struct Walker<'g> {
    game: &'g Game,
    flow: Flow,
    has_secrets: bool,
    arrivals: Vec<Arrival>,
    /// How many places raise each event, and call each choice.
    raisers: Vec<usize>,
    callers: Vec<usize>,

    rule: RuleId,
    /// The variables of the present rule that it puts into secret state, and who can see that.
    made_secret: HashMap<Slot, Known>,
    /// The present rule's `pick`, and who knew that the rule had got so far.
    picked: Option<(Slot, Known)>,
    here: Arrival,
    /// Who knows that no earlier `stop` was reached.
    unstopped: Known,
}

impl Flow {
    pub fn of(game: &Game) -> Self {
        let flow = Self {
            sealed: Sealed::of(game),
            mistakes: Vec::new(),
            obstacle: None,
            listeners: HashMap::new(),
            withheld: Vec::new(),
            asks_anything: false,
        };
        let mut walker = Walker {
            game,
            flow,
            has_secrets: game.has_secrets(),
            arrivals: vec![Arrival::default(); game.events.len()],
            raisers: vec![0; game.events.len()],
            callers: vec![0; game.choices.len()],
            rule: RuleId(0),
            made_secret: HashMap::new(),
            picked: None,
            here: Arrival::default(),
            unstopped: Known::ToAll,
        };
        walker.count_callers();
        walker.phases();
        // Each arrival can only become less known, and only twice, so this ends.
        let mut seen = vec![None; game.events.len()];
        while let Some(event) =
            (0..game.events.len()).find(|event| seen[*event].as_ref() != Some(&walker.arrivals[*event]))
        {
            seen[event] = Some(walker.arrivals[event].clone());
            walker.event(event.into());
        }
        walker.refuse_sealed_lists();
        walker.flow
    }
}

fn is_pile(game: &Game, place: &Place) -> bool {
    !game.is_hidden && game.variable(place).is_some_and(|variable| game.is_pile(variable))
}

impl<'g> Walker<'g> {
    fn count_callers(&mut self) {
        let game = self.game;
        game.phases.iter().for_each(|phase| self.raisers[phase.event] += 1);
        for rule in &game.rules {
            let mut expressions = vec![&rule.when];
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

    fn phases(&mut self) {
        for phase in &self.game.phases {
            self.here = Arrival::default();
            let (slot, formulas) = (self.game.events[phase.event].player, &self.game.formulas);
            if let Some((slot, players)) = slot.zip(phase.players) {
                self.enter_loop(slot, &formulas[players].expr);
                // Who has been drawn to act is seen as they do.
                self.here.held.drawn = Known::ToAll;
            }
            let due = self.known(&formulas[phase.when].expr).secret;
            self.arrivals[phase.event] =
                Arrival { control: self.here.control.and(due), held: self.here.held, values: HashMap::new() };
        }
    }

    fn owner_known(&self, rule: &Rule) -> Known {
        let (table, column) = match rule.owner {
            Owner::Game => return Known::ToAll,
            Owner::Role(_) => (Table::Players, Column::ROLE),
            Owner::Camp(_) => (Table::Players, Column::CAMP),
            Owner::Tile(_) => (Table::Squares, Column::TILE),
        };
        let row = self.game.events[rule.event].player.map_or(Expr::FALSE, Expr::slot);
        self.known(&row.field(table, column)).secret
    }

    fn event(&mut self, id: EventId) {
        let (game, event) = (self.game, &self.game.events[id]);
        let (mut arrival, rules) =
            (self.arrivals[id].clone(), Vec::from_iter(event.rules.iter().map(|rule| &game.rules[*rule])));
        event.values.iter().for_each(|(.., slot)| _ = arrival.values.entry(*slot).or_default());
        let mut last_reader: HashMap<Slot, usize> = HashMap::new();
        for (index, rule) in rules.iter().enumerate() {
            let mut read = slots_read(&rule.body);
            conditions(rule).for_each(|expr| slots_in(expr, &mut read));
            last_reader.extend(read.into_iter().map(|slot| (slot, index)));
        }
        let mut for_endings = Slots::new();
        let endings = game.endings.iter().filter(|ending| ending.on == Some(id));
        endings.flat_map(|ending| [&ending.when, &ending.winners]).for_each(|expr| slots_in(expr, &mut for_endings));
        let last_secret_owner = rules.iter().rposition(|rule| self.owner_known(rule) != Known::ToAll);

        (self.here, self.unstopped) = (arrival.clone(), Known::ToAll);
        if let Some(decision) = event.decision {
            self.ask(
                decision,
                event.player.map_or(Known::ToNobody, Known::To),
                &last_reader.keys().copied().collect(),
                event.span,
            );
        }
        for (index, rule) in rules.iter().enumerate() {
            let is_needed =
                |slot: &Slot| for_endings.contains(slot) || last_reader.get(slot).is_some_and(|last| *last > index);
            let later: Slots = event.values.iter().map(|(.., slot)| *slot).filter(is_needed).collect();
            (self.here.control, self.here.held) = (arrival.control.and(self.owner_known(rule)), arrival.held);
            // Whose rules run was settled when the event was raised.
            if let Some(last) = last_secret_owner.filter(|last| *last > index) {
                self.here.held = self.here.held.and(Knowledge::secret(self.owner_known(rules[last])));
            }
            self.rule = event.rules[index];
            self.follow_rule(rule, &later);
            self.here.values.retain(|slot, _| arrival.values.contains_key(slot));
            if event.choose {
                self.unstopped = self.unstopped.and(self.here.control);
            }
            self.unstopped = Knowledge::secret(self.unstopped)
                .moved(|slot| arrival.values.contains_key(&slot).then_some(slot))
                .secret;
        }
    }

    fn follow_rule(&mut self, rule: &'g Rule, later: &Slots) {
        self.made_secret.clear();
        visit_all(&rule.body, &mut |statement| {
            // A card that leaves a pile is not made secret by that.
            let leaves = matches!(statement, Stmt::Discard(Expr::Op(Op::Remove, ..)));
            for place in written_by(statement).into_iter().filter(|place| !(leaves && is_pile(self.game, place))) {
                let (known, mut read) = (self.place_known(place).secret, Slots::new());
                if known != Known::ToAll
                    && let Some(value) = statement.expressions().last()
                {
                    slots_in(value, &mut read);
                }
                for slot in read {
                    self.made_secret.entry(slot).and_modify(|other| *other = other.and(known)).or_insert(known);
                }
            }
        });
        self.here.values.clone().into_iter().for_each(|(slot, value)| self.bind(slot, value));
        rule.each.iter().for_each(|(slot, list)| self.enter_loop(*slot, list));
        let mut live = &slots_read(&rule.body) | later;
        rule.pick.iter().for_each(|(_, list)| slots_in(list, &mut live));
        if let Some(decision) = rule.decision {
            self.ask(decision, Known::To(self.game.choices[decision].player), &live, self.game.sites[rule.site].span);
        }
        let when = self.work_out(&rule.when, &live);
        self.here.control = self.here.control.and(when.secret);
        self.picked = rule.pick.as_ref().map(|(slot, _)| (*slot, self.here.control));
        if let Some((slot, list)) = &rule.pick {
            let decision = rule.decision.or(self.game.events[rule.event].decision);
            let drawn = decision.map_or(Known::ToNobody, |decision| Known::To(self.game.choices[decision].player));
            let items = self.known(list);
            self.here.control = self.here.control.and(items.secret);
            self.bind(*slot, Knowledge { drawn, ..items });
        }
        let control = self.here.control;
        self.statements(&rule.body, later);
        self.here.control = control;
    }

    fn bind(&mut self, slot: Slot, mut value: Knowledge) {
        if let Some(known) = self.made_secret.get(&slot)
            && value.drawn != Known::ToAll
        {
            value.secret = value.secret.and(*known);
        }
        self.here.values.insert(slot, value);
    }

    fn enter_loop(&mut self, slot: Slot, list: &Expr) {
        let (items, test) = match chosen_by_role(self.game, list) {
            Some(query) => (Knowledge::default(), self.known(&query.filter).moved(|_| Some(slot))),
            None => (self.known(list), self.known(list)),
        };
        (self.here.control, self.here.held) = (self.here.control.and(test.secret), self.here.held.and(items));
        self.bind(slot, items);
    }
}
