//! Events: the built-in ones, the file's own, phases and timers.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::state::{holder, present};
use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{
    self, Arithmetic, Column, Event, EventId, Expr, Fold, Forecast, ListId, Op, Phase, Slot, Timer, TimerPlace, Type,
};
use crate::lang::rulefile::{At, Data, model};
use crate::lang::typecheck::builtins::{self, Class};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Local, Reported};
use crate::lang::typecheck::play::order::{Entry, arrange};
use crate::limits;

impl<'a> Checker<'a> {
    pub fn declare_events(&mut self) {
        for event in builtins::of_class(Class::Event) {
            let typed = |name: &str| (name.to_owned(), if name == "player" { Type::Player } else { Type::Square });
            self.declare_event(
                event.name,
                Span::default(),
                event.forms[0].split_terminator(", ").map(typed).collect(),
                false,
            );
        }
        debug_assert_eq!(self.game.events.len(), EventId::RESERVED);
        if self.game.cards.is_some() {
            let event = self.declare_event("out_of_cards", Span::default(), Vec::new(), false);
            self.game.cards.iter_mut().for_each(|cards| cards.out_of_cards = event);
        }
        let player = || vec![("player".to_owned(), Type::Player)];
        for (name, phase) in self.phases() {
            self.declare_event(
                &name,
                name.span,
                if phase.r#for.is_some() { player() } else { Vec::new() },
                phase.choose,
            );
        }
        for (name, event) in self.file.events.iter() {
            self.require_name(name);
            if self.file.functions.contains_key(name) {
                self.report(Problem::error(name.span, format!("`{name}` is both an event and a function")));
                self.declared.broken.insert(name.value.clone());
                continue;
            }
            match self.event_values("an event", name, &event.takes) {
                Ok(values) => drop(self.declare_event(name, name.span, values, event.choose)),
                Err(Reported) => drop(self.declared.broken.insert(name.value.clone())),
            }
        }
        for timer in self.declarations().iter().filter(|declaration| declaration.is_timer) {
            let name = format!("{}.{}", holder(timer.table), timer.name);
            let Some(index) = self.find_variable(timer.table, timer.name) else { continue };
            if self.find_event(&name).is_some() {
                continue;
            }
            let (place, values) = if timer.table.is_none() {
                (TimerPlace::Game(Slot::global(index)), Vec::new())
            } else {
                (TimerPlace::Player(index.into()), player())
            };
            let event = self.declare_event(&name, timer.name.span, values, false);
            self.game.timers.push(Timer { event, place });
        }
        self.declare_die_events();
    }

    /// A die that nothing listens to has no event, so that its rolls cost nothing more.
    fn declare_die_events(&mut self) {
        let file = self.file;
        let of_endings = file.all_endings().map(|ending| &ending.on);
        let lists = file.all_rules().map(|(_, rule)| &rule.on).chain(of_endings).flatten();
        let of_measures = file.measures.values().filter_map(|measure| measure.on.as_deref().map(String::as_str));
        let named = lists
            .flat_map(|on| on.items())
            .filter_map(|on| if let Data::Text(name) = &on.value { Some(&**name) } else { None });
        let heard: HashSet<&str> = named.chain(of_measures).filter_map(|name| name.strip_prefix("dice.")).collect();
        for (name, _) in file.dice.iter().filter(|(name, _)| heard.contains(name.as_str())) {
            let path = format!("dice.{name}");
            let Some(die) = self.game.dice.iter().position(|die| die.name == **name) else {
                self.declared.broken.insert(path);
                continue;
            };
            let values =
                vec![("player".to_owned(), Type::Player), ("face".to_owned(), self.game.dice[die].face.clone())];
            let event = self.declare_event(&path, name.span, values, false);
            self.declared.die_events.insert(die.into(), event);
        }
    }

    /// `what` is "an event" or "a choice".
    pub fn event_values(&mut self, what: &str, name: &At<String>, takes: &model::Text) -> Checked<Vec<(String, Type)>> {
        let values = self.signature(takes)?;
        if values.len() > limits::EVENT_VALUES {
            return self
                .fail(Problem::error(name.span, format!("{what} takes at most {} values", limits::EVENT_VALUES)));
        }
        Ok(values)
    }

    fn declare_event(&mut self, name: &str, span: Span, values: Vec<(String, Type)>, choose: bool) -> EventId {
        if self.find_event(name).is_some() {
            self.report(
                Problem::error(span, format!("there is already an event called `{name}`")).help("choose another name"),
            );
        }
        let values: Vec<_> = values.into_iter().map(|(name, of)| (name, of, self.lasting_slot(span))).collect();
        let slot_of = |wanted: &str, kind: Type| {
            values.iter().find(|(name, of, _)| name == wanted && *of == kind).map(|value| value.2)
        };
        let (player, square) = (slot_of("player", Type::Player), slot_of("square", Type::Square));
        self.declared.event_ids.entry(name.to_owned()).or_insert(self.game.events.len().into());
        ir::push(
            &mut self.game.events,
            Event { name: name.to_owned(), span, values, player, square, choose, ..Event::default() },
        )
    }

    pub fn find_event(&self, name: &str) -> Option<EventId> {
        self.declared.event_ids.get(name).copied()
    }

    pub fn event(&mut self, name: &At<String>) -> Checked<EventId> {
        self.note(name.span, |checker| checker.event_symbol(name));
        self.find_event(name).ok_or_else(|| {
            if self.declared.broken.contains(name.as_str()) {
                return Reported;
            }
            let of_dice = self.game.dice.iter().map(|die| format!("dice.{}", die.name));
            let events = self.game.events.iter().map(|event| event.name.clone()).chain(of_dice);
            let problem = Problem::unknown(name.span, "event", name, IndexSet::<_>::from_iter(self.candidates(events)));
            self.report(problem.or_help("an event of your own is declared under `[events]`"))
        })
    }

    /// Those that an `on` names, each with the name that the rule or ending at this path has on it.
    pub fn events_in(&mut self, on: &At<Data>, path: &str) -> Vec<(EventId, String)> {
        if on.items().is_empty() {
            self.report(Problem::error(on.span, "this list names no event"));
        }
        let (names, mut events) = (self.names_in(on), Vec::<(EventId, String)>::new());
        for name in &names {
            match self.event(name) {
                Ok(event) if events.iter().any(|(earlier, _)| *earlier == event) => {
                    self.report(Problem::error(name.span, format!("`{name}` is in this list twice")));
                }
                Ok(event) if names.len() == 1 => events.push((event, path.to_owned())),
                Ok(event) => events.push((event, format!("{path} on {name}"))),
                Err(Reported) => {}
            }
        }
        events
    }

    /// Brings an event's values into scope. All may be changed, but for those that select its rules, and a die's face.
    pub fn bind_event(&mut self, event: EventId) {
        self.scope.has_move = matches!(event, EventId::ENTER | EventId::LAND);
        let event = &self.game.events[event];
        self.scope.locals.extend(event.values.iter().map(|(name, of, slot)| Local {
            assignable: event.player != Some(*slot) && event.square != Some(*slot) && event.die().is_none(),
            ..Local::fixed(name.clone(), Ok(Expr::slot(*slot).typed(of.clone())))
        }));
    }

    /// The file's phases, with `turn` first if rules are waiting for it or there is no other.
    fn phases(&self) -> Vec<(At<String>, model::Phase)> {
        let mut phases: Vec<_> = self.file.phases.iter().map(|(name, phase)| (name.clone(), phase.clone())).collect();
        let is_awaited = self
            .owned_rules()
            .iter()
            .any(|rule| rule.spec.on.iter().flat_map(|on| on.items()).any(|on| on.plain() == "turn"));
        let everyone = At { value: "player in living".to_owned(), span: Span::default() };
        match phases.iter_mut().find(|(name, _)| name.as_str() == "turn") {
            Some((_, turn)) => turn.r#for = turn.r#for.take().or(Some(everyone)),
            None if self.file.events.contains_key("turn") || !(is_awaited || self.file.phases.is_empty()) => {}
            None => {
                let name = At { value: "turn".to_owned(), span: Span::default() };
                phases.insert(0, (name, model::Phase { r#for: Some(everyone), ..model::Phase::default() }));
            }
        }
        phases
    }

    pub fn check_phases(&mut self) {
        let phases = self.phases();
        let entries: Vec<Entry> = phases
            .iter()
            .map(|(name, phase)| Entry::new(format!("phases.{name}"), &phase.before, &phase.after))
            .collect();
        for index in arrange(&entries, &mut self.problems) {
            let (name, phase) = &phases[index];
            let Some(event) = self.find_event(name) else { continue };
            let site = self.site(format!("phases.{name}"), name.span);
            self.allowing(Allowed::Chance, |checker| {
                let players = phase
                    .r#for
                    .as_ref()
                    .map(|list| checker.formula(site, |checker| checker.phase_players(list, &phase.first)));
                let until = phase.until.as_ref().map(|until| {
                    checker.allowing(Allowed::Reading, |checker| checker.setting_formula(site, until, &Type::Bool))
                });
                let when = checker.formula(site, |checker| {
                    checker.bind_event(event);
                    let is_over = until.map_or(Expr::FALSE, |until| checker.game.formulas[until].expr.clone());
                    Ok(Expr::op(Op::Not, [is_over]).and(checker.condition(&phase.when)?))
                });
                if let (Some(first), None) = (&phase.first, players) {
                    checker.report(
                        Problem::error(first.span, "`first` needs `for`").help("add `for = \"player in living\"`"),
                    );
                }
                let turns = phase.turns.unwrap_or(name.as_str() == "turn");
                if turns && players.is_none() {
                    checker.report(
                        Problem::error(name.span, "a phase of turns needs `for`")
                            .help("add `for = \"player in living\"`"),
                    );
                }
                checker.game.phases.push(Phase { event, players, when, until, once: phase.once, turns });
            });
        }
        self.game.forecast = self.file.forecast.as_ref().and_then(|forecast| self.forecast(forecast).ok());
    }

    /// Missed and extra turns would do nothing in a game without turns, so its one phase for players gets them.
    pub fn find_phase_of_turns(&mut self) {
        let (game, phases) = (&mut self.game, &self.file.phases);
        let for_players: Vec<usize> = (0..game.phases.len())
            .filter(|index| !game.phases[*index].once && game.phases[*index].players.is_some())
            .collect();
        let declines = |index: &usize| {
            let spec = phases.get(game.events[game.phases[*index].event].name.as_str());
            spec.is_some_and(|spec| spec.turns.is_some())
        };
        game.declines_turns =
            !for_players.is_empty() && for_players.iter().all(declines) && !game.phases.iter().any(|phase| phase.turns);
        if let [only] = for_players[..]
            && !game.idle_turn_counts().is_empty()
            && !Column::TURN_COUNTS.into_iter().any(|count| game.rules_heed(count))
        {
            game.phases[only].turns = true;
        }
    }

    fn phase_players(&mut self, list: &At<String>, first: &model::Text) -> Checked<Expr> {
        let node = self.parse_expression(list)?;
        if let Some(query) = node.as_query().filter(|query| query.name.text != "player" && query.value.is_none()) {
            return self.fail(
                Problem::error(query.name.span, "whoever acts in a phase is called `player`")
                    .help("write `player in ...`"),
            );
        }
        let players = self.one_or_many(&node, &Type::Player)?;
        // A phase skips the eliminated anyway, and the list of all players needs no copy.
        let players = if players == Expr::list(ListId::LIVING) { Expr::list(ListId::PLAYERS) } else { players };
        if let Some(first) = first {
            let node = self.parse_expression(first)?;
            let first = present(self.expect(&node, &Type::Player)?, Type::Player).written_at(node.span);
            return Ok(self.round_the_table(players, first, node.span));
        }
        Ok(self.unchanging(players))
    }

    /// In the order of play, from the seat of `first`.
    fn round_the_table(&mut self, players: Expr, first: Expr, span: Span) -> Expr {
        let [start, player] = [(); 2].map(|()| self.lasting_slot(span));
        let work = |operation, a, b| Expr::op(Op::Arithmetic(operation), [a, b]);
        let way = Expr::op(Op::If, [Expr::slot(Slot::IS_REVERSED), Expr::Const(-1), Expr::Const(1)]);
        let (everyone, one) = (Expr::list(ListId::PLAYERS), Expr::Const(1));
        if players == everyone {
            // That needs no sorting.
            let steps = work(Arithmetic::Multiply, work(Arithmetic::Subtract, Expr::slot(player), one.clone()), way);
            let beyond = work(Arithmetic::Add, work(Arithmetic::Subtract, Expr::slot(start), one.clone()), steps);
            let seat =
                work(Arithmetic::Add, work(Arithmetic::Remainder, beyond, Expr::op(Op::Length, [everyone])), one);
            let in_order = Expr::query(Fold::Collect(self.result_list()), player, players, Expr::TRUE, seat);
            return Expr::op(Op::Let(start), [first, in_order]);
        }
        let apart = work(Arithmetic::Multiply, work(Arithmetic::Subtract, Expr::slot(player), Expr::slot(start)), way);
        let seats_on = work(Arithmetic::Remainder, apart, Expr::op(Op::Length, [everyone]));
        let in_order = Expr::query(Fold::Sorted(self.result_list()), player, players, Expr::TRUE, seats_on);
        Expr::op(Op::Let(start), [first, in_order])
    }

    fn forecast(&mut self, forecast: &At<model::Forecast>) -> Checked<Forecast> {
        let site = self.site("forecast", forecast.span);
        let playouts = self.number_or(site, &forecast.playouts, 1001);
        let after = self.needed(&forecast.after, site, "after", "name the `once` phase that replays the input")?;
        let name = after.strip_prefix("phases.").unwrap_or(after);
        let once: Vec<EventId> = self.game.phases.iter().filter(|phase| phase.once).map(|phase| phase.event).collect();
        let candidates = || once.iter().copied().chain([EventId::SETUP]);
        match candidates().find(|event| self.game.events[*event].name == name) {
            Some(after) => Ok(Forecast { site, after, playouts, ties: forecast.ties.clone() }),
            None => {
                let problem = Problem::unknown(
                    after.span,
                    "`once` phase",
                    name,
                    candidates().map(|event| &self.game.events[event].name),
                );
                self.fail(problem)
            }
        }
    }
}
