//! The effect table: for each event, the rules that each role, camp and tile has on it, and its endings.

use indexmap::IndexMap;

use crate::lang::ir::{Channel, EndingId, EventId, Expr, Game, Owner, Rule, RuleId, Stmt, Value, visit_all};

pub struct EffectTable {
    pub events: Vec<EventEntry>,
    /// The endings that name no event, in order.
    pub unnamed_endings: Vec<EndingId>,
}

#[derive(Clone, Default)]
pub struct EventEntry {
    /// In firing order, without the rules that are switched off.
    pub runs: Vec<Run>,
    /// Those that name the event, in order.
    pub endings: Vec<EndingId>,
    /// It can be raised while it is running.
    pub is_recursive: bool,
    pub is_timer: bool,
}

/// What decides whether a rule is one of those to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    Role,
    Camp,
    Tile,
}

/// Rules in a row that go by the same selector, so that one value of it chooses among them all.
#[derive(Clone)]
pub struct Run {
    /// `None` for rules of the game, which are listed under 0.
    pub selector: Option<Selector>,
    pub rules: IndexMap<Value, Vec<RuleId>>,
}

impl EffectTable {
    pub fn new(game: &Game, has_agents: bool) -> Self {
        let is_offered = |rule: &Rule| has_agents && rule.offer.as_ref().is_some_and(|offer| offer.when != Expr::FALSE);
        let mut events = vec![EventEntry::default(); game.events.len()];
        for ((effects, event), is_recursive) in events.iter_mut().zip(&game.events).zip(game.recursive_events()) {
            effects.is_recursive = is_recursive;
            for id in
                event.rules.iter().filter(|id| game.rules[**id].when != Expr::FALSE || is_offered(&game.rules[**id]))
            {
                effects.add(*id, game.rules[*id].owner);
            }
        }
        game.timers.iter().for_each(|timer| events[timer.event].is_timer = true);
        let mut unnamed_endings = Vec::new();
        for (index, ending) in game.endings.iter().enumerate().filter(|(_, ending)| ending.when != Expr::FALSE) {
            ending.on.map_or(&mut unnamed_endings, |event: EventId| &mut events[event].endings).push(index.into());
        }
        Self { events, unnamed_endings }
    }
}

impl EventEntry {
    fn add(&mut self, rule: RuleId, owner: Owner) {
        let (selector, value) = match owner {
            Owner::Game => (None, 0),
            Owner::Role(role) => (Some(Selector::Role), role),
            Owner::Camp(camp) => (Some(Selector::Camp), camp),
            Owner::Tile(tile) => (Some(Selector::Tile), tile),
        };
        match self.runs.last_mut().filter(|run| run.selector == selector) {
            Some(run) => run.rules.entry(value).or_default().push(rule),
            None => self.runs.push(Run { selector, rules: IndexMap::from([(value, vec![rule])]) }),
        }
    }

    /// Nothing happens when it is raised.
    pub fn is_idle(&self) -> bool {
        self.runs.is_empty() && self.endings.is_empty()
    }

    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        self.runs.iter().flat_map(|run| run.rules.values().flatten().copied())
    }

    /// The tiles on which something happens, if nothing does on the others.
    pub fn only_tiles(&self) -> Option<&IndexMap<Value, Vec<RuleId>>> {
        match self.runs.as_slice() {
            [Run { selector: Some(Selector::Tile), rules }] if self.endings.is_empty() => Some(rules),
            _ => None,
        }
    }
}

/// The terms that running a rule may go through. Loops pay again as they go.
pub fn rule_size(rule: &Rule) -> u64 {
    let lists = rule.each.iter().chain(&rule.pick).map(|(_, list)| list.size());
    rule.when.size() + lists.sum::<u64>() + size(&rule.body)
}

/// The terms in some statements, leaving out what only a trace tells.
pub fn size(statements: &[Stmt]) -> u64 {
    let mut size = 0;
    visit_all(statements, &mut |statement| {
        if !matches!(statement, Stmt::Tell(Channel::Say, ..)) {
            size += 1 + statement.expressions().into_iter().map(Expr::size).sum::<u64>();
        }
    });
    size
}

pub fn any_statement(statements: &[Stmt], is_wanted: impl Fn(&Stmt) -> bool) -> bool {
    let mut is_found = false;
    visit_all(statements, &mut |statement| is_found |= is_wanted(statement));
    is_found
}

pub fn raises_events(statements: &[Stmt]) -> bool {
    any_statement(statements, |statement| !statement.raises().is_empty())
}
