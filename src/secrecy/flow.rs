//! Follows what is unknown through the variables of rules, and into the events that they raise.

use std::collections::{HashMap, HashSet};

use super::knowledge::{Knowledge, Known};
use super::sealed::{Sealed, holder, raised_with};
use super::{chosen_by_role, written_by};
use crate::diagnostics::{Problem, Span};
use crate::flat;
use crate::ir::{
    Channel, ChoiceId, Column, EventId, Expr, Game, Op, Owner, Piece, Place, Rule, RuleId, Slot, Stmt, Table, visit_all,
};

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

type Slots = HashSet<Slot>;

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

fn slots_in(expr: &Expr, found: &mut Slots) {
    expr.visit(&mut |part| found.extend(if let Expr::Get(Place::Slot(slot)) = part { Some(*slot) } else { None }));
}

fn slots_read(statements: &[Stmt]) -> Slots {
    let mut read = Slots::new();
    visit_all(statements, &mut |statement| {
        statement.expressions().into_iter().for_each(|expr| slots_in(expr, &mut read));
        read.extend(if let Stmt::Update(Place::Slot(slot), ..) = statement { Some(*slot) } else { None });
    });
    read
}

fn is_pile(game: &Game, place: &Place) -> bool {
    !game.is_hidden && game.variable(place).is_some_and(|variable| game.is_pile(variable))
}

fn conditions(rule: &Rule) -> impl Iterator<Item = &Expr> {
    rule.each.iter().chain(&rule.pick).map(|(_, list)| list).chain([&rule.when])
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
                statement.expressions().last().into_iter().for_each(|value| slots_in(value, &mut read));
                for slot in read.into_iter().filter(|_| known != Known::ToAll) {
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

    /// A card that is put on an open pile is no secret. If the rule picked it, neither is it one that there was a card to pick.
    fn lay_face_up(&mut self, card: Slot, statement: &Stmt) {
        self.here.values.entry(card).and_modify(|card| card.secret = Known::ToAll);
        let is_certain = self.game.rules[self.rule].body.iter().any(|own| std::ptr::eq(own, statement));
        if let Some((_, before)) = self.picked.filter(|(picked, _)| *picked == card && is_certain) {
            self.here.control = before;
        }
    }

    fn bind(&mut self, slot: Slot, mut value: Knowledge) {
        if let Some(known) = self.made_secret.get(&slot).filter(|_| value.drawn != Known::ToAll) {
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

    /// `later` are the variables that are read after these statements.
    fn statements(&mut self, statements: &'g [Stmt], later: &Slots) {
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
                let old = self.here.values.get(slot).copied().filter(|_| matches!(statement, Stmt::Update(..)));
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
                    let drawn = if *op == Op::Shuffle { Known::ToNobody } else { Known::ToAll };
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
                template.iter().filter_map(Piece::expression).for_each(|shown| self.show(shown, known));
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
    fn show(&mut self, shown: &Expr, to: Known) {
        if let Expr::Get(Place::Slot(slot)) = shown
            && let Some(value) =
                self.here.values.get_mut(slot).filter(|value| value.drawn != Known::ToAll && to != Known::ToNobody)
        {
            value.drawn = to;
        }
    }

    fn held(&self, live: &Slots) -> Knowledge {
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

    /// Looks at the choices in an expression, and says who knows its value.
    fn work_out(&mut self, expr: &Expr, live: &Slots) -> Knowledge {
        self.ask_all(expr, live);
        self.known(expr)
    }

    /// Operands that ask are worked out before the others, so only their answers are held meanwhile.
    fn ask_all(&mut self, expr: &Expr, live: &Slots) {
        if !expr.chooses() {
            return;
        }
        let outer = (self.here.control, self.here.held);
        match expr {
            Expr::Const(_) | Expr::Get(Place::Slot(_)) => {}
            Expr::Get(Place::Field(_, _, row, _)) => self.ask_all(row, live),
            Expr::Query(query) => {
                self.ask_all(&query.source, live);
                self.enter_loop(query.slot, &query.source);
                self.here.held = self.here.held.and(self.known(expr));
                [&query.filter, &query.value].into_iter().for_each(|part| self.ask_all(part, live));
                self.here.values.remove(&query.slot);
            }
            Expr::Op(op, operands, at) => {
                for (index, operand) in operands.iter().enumerate() {
                    let value = self.work_out(operand, live);
                    match op {
                        Op::And | Op::Or | Op::If if index == 0 => {
                            self.here.control = self.here.control.and(value.secret)
                        }
                        Op::And | Op::Or | Op::If => {}
                        Op::Let(slot) if index == 0 => self.bind(*slot, value),
                        _ if operand.chooses() || operand.changes_a_list() => {
                            self.here.held = self.here.held.and(value)
                        }
                        _ => {}
                    }
                }
                (self.here.control, self.here.held) = outer;
                if let Op::Choose(id) = op {
                    self.call(*id, operands, live, at.0);
                }
            }
        }
        (self.here.control, self.here.held) = outer;
    }

    fn call(&mut self, id: ChoiceId, values: &[Expr], live: &Slots, span: Span) {
        let (choice, mut read) = (&self.game.choices[id], Slots::new());
        let player = Known::to(&values[choice.player_index()]);
        for (index, value) in values.iter().enumerate() {
            // A player knows who they are, however they were found.
            if index == choice.player_index()
                && let Expr::Get(Place::Slot(slot)) = value
            {
                self.here.values.entry(*slot).and_modify(|value| value.drawn = Known::ToAll);
                continue;
            }
            self.show(value, player);
            slots_in(value, &mut read);
        }
        let given = read
            .iter()
            .filter_map(|slot| self.here.values.get(slot))
            .copied()
            .fold(Knowledge::default(), Knowledge::and);
        for (known, what) in [(given.secret, "a secret"), (given.sealed, "a sealed answer")] {
            let message =
                format!("`{}` is given a value that comes from {what}, which its player cannot know", choice.name);
            let problem = Problem::error(span, message).help("give a choice only what its player sees");
            if !known.includes(player) && !self.flow.mistakes.contains(&problem) {
                self.flow.mistakes.push(problem);
            }
        }
        let outer = self.here.held;
        if choice.is_sealed() {
            let unseen = values.iter().map(|value| self.known(value));
            self.here.held = unseen.fold(outer, Knowledge::and);
        }
        self.ask(id, player, live, span);
        self.here.held = outer;
    }

    fn ask(&mut self, id: ChoiceId, player: Known, live: &Slots, span: Span) {
        self.flow.asks_anything = true;
        let (choice, held) = (&self.game.choices[id], self.held(live));
        // A search goes back to before another player's sealed answer, where it must not find what only they know.
        let player = if choice.is_sealed() { Known::ToNobody } else { player };
        let (what, help) = if !held.secret.includes(player) {
            ("a variable or a loop holds a secret", "read the secret after the answer, or keep it in secret state")
        } else if !held.drawn.includes(player) {
            (
                "a variable holds what was drawn or answered, and not shown",
                "`say` it, give it to the choice as a value, or draw it after the answer",
            )
        } else if self.callers[id] > 1 && !self.here.control.includes(player) {
            ("the place of the call gives a secret away", "ask first, in one place, and then test the secret")
        } else if self.callers[id] > 1 && !self.here.control.and(self.unstopped).includes(player) {
            (
                "the place of the call shows that an earlier `stop` or `break`, which depends on a secret, was not reached",
                "`stop` ends all the rules of its event; write `if … else …` in its place",
            )
        } else {
            return;
        };
        let problem = Problem::error(span, format!("while `{}` is asked, {what}", choice.name)).help(help);
        self.flow.obstacle.get_or_insert(problem);
    }

    fn place_known(&self, place: &Place) -> Knowledge {
        let Some(variable) = self.game.variable(place) else {
            let Place::Slot(slot) = place else { return Knowledge::default() };
            return self.here.values.get(slot).copied().unwrap_or_default();
        };
        let to_holder = holder(place).map_or(Known::ToNobody, Known::to);
        let secret = match variable {
            _ if self.game.is_hidden => Known::ToNobody,
            _ if variable.is_secret => to_holder,
            _ => Known::ToAll,
        };
        let is_covered =
            self.game.rules.get(self.rule.index()).is_some_and(|rule| self.flow.sealed.events.contains(&rule.event));
        let sealed = match self.flow.sealed.places.get(&flat::Place::of(place)).filter(|_| is_covered) {
            Some(true) => to_holder,
            Some(false) => Known::ToNobody,
            None => Known::ToAll,
        };
        Knowledge { secret, sealed, ..Knowledge::default() }
    }

    fn known(&self, expr: &Expr) -> Knowledge {
        let all = |parts: &mut dyn Iterator<Item = &Expr>| {
            parts.map(|part| self.known(part)).fold(Knowledge::default(), Knowledge::and)
        };
        let drawn = Knowledge { drawn: Known::ToNobody, ..Knowledge::default() };
        match expr {
            Expr::Const(_) => Knowledge::default(),
            Expr::Get(place @ Place::Slot(_)) => self.place_known(place),
            Expr::Get(place @ Place::Field(_, _, row, _)) => self.place_known(place).and(self.known(row)),
            Expr::Query(query) => {
                all(&mut [&query.source, &query.filter, &query.value].into_iter()).without(query.slot)
            }
            Expr::Op(Op::Length, list, _)
                if let [Expr::Get(place)] = &list[..]
                    && is_pile(self.game, place) =>
            {
                let whose = if let Place::Field(_, _, row, _) = place { self.known(row) } else { Knowledge::default() };
                Knowledge { secret: Known::ToAll, ..self.place_known(place) }.and(whose)
            }
            Expr::Op(Op::Progress(table) | Op::Further(table), parts, _) => {
                all(&mut parts.iter()).and(self.known(&parts[0].clone().field(*table, Column::SQUARE)))
            }
            Expr::Op(Op::Peek(_) | Op::RollsLeft(_), ..) => Knowledge::secret(Known::ToNobody),
            Expr::Op(Op::Choose(id), values, _) => {
                let choice = &self.game.choices[*id];
                let only_if =
                    |is_so: bool| if is_so { Known::to(&values[choice.player_index()]) } else { Known::ToAll };
                Knowledge {
                    secret: Known::ToAll,
                    drawn: only_if(self.has_secrets && !choice.is_sealed()),
                    sealed: only_if(choice.is_sealed()),
                }
            }
            Expr::Op(Op::Let(slot), parts, _) => all(&mut parts.iter()).without(*slot),
            Expr::Op(
                Op::Roll(_) | Op::Chance | Op::RandomBetween | Op::RandomItem | Op::Shuffled(_) | Op::Toward,
                parts,
                _,
            ) => all(&mut parts.iter()).and(drawn),
            Expr::Op(_, parts, _) => all(&mut parts.iter()),
        }
    }

    /// Other state is seen as it was before the sealed answers, but no such copy is kept of a list.
    fn refuse_sealed_lists(&mut self) {
        let (game, Flow { sealed, mistakes, .. }) = (self.game, &mut self.flow);
        for (id, choice) in (0..).map(ChoiceId).zip(&game.choices).filter(|(_, choice)| choice.is_sealed()) {
            let of_strategies = game.strategies.iter().filter_map(|strategy| Some(&strategy.ways.get(&id)?.expr));
            for expr in choice.expressions().chain(of_strategies) {
                expr.visit(&mut |part| {
                    let Expr::Get(place) = part else { return };
                    let is_own = holder(place) == Some(&Expr::slot(choice.player));
                    if let Some(list) = game.variable(place).filter(|variable| variable.of.is_compound())
                        && sealed.places.get(&flat::Place::of(place)).is_some_and(|is_live| !(*is_live && is_own))
                    {
                        let message = format!(
                            "`{}` is sealed, but reads the list `{}`, which an answer may change",
                            choice.name, list.name
                        );
                        let help = "keep each answer in state of its player, and change the list in a later phase";
                        mistakes.push(Problem::error(game.sites[choice.site].span, message).help(help));
                    }
                });
            }
        }
    }
}
