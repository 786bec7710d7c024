//! A small event of the file's own, written out where it is raised.

use super::action::size;
use super::query::TERMS_PER_STEP;
use super::rule::rule_size;
use super::table::Compiler;
use crate::ir::{EventId, Expr, Owner, Place, RuleId, Slot, Stmt, visit_all};

/// Larger bodies gain little, and are compiled once for each place that raises them.
const LARGEST: u64 = 48;

pub struct Inlined {
    /// Stores those of the event's values that could not be put straight into the body.
    pub prelude: Vec<Stmt>,
    pub rule: RuleId,
    /// The steps that raising the event costs.
    pub cost: u64,
    pub body: Vec<Stmt>,
}

impl Compiler<'_> {
    /// Possible if the event has just one rule, which always applies and runs to its end.
    pub fn inlined(&self, event: EventId, values: &[Expr]) -> Option<Inlined> {
        let game = self.game;
        let mut rules = self.live_rules(event);
        let (id, rule) = rules.next().filter(|_| self.has_fast_paths() && rules.next().is_none())?;
        let (mut stops, mut assigned) = (false, Vec::new());
        visit_all(&rule.body, &mut |statement| {
            stops |= *statement == Stmt::Stop;
            assigned.extend(statement.writes());
        });
        let is_plain =
            rule.owner == Owner::Game && rule.each.is_empty() && rule.pick.is_none() && rule.when == Expr::TRUE;
        let is_awaited = game.endings.iter().any(|ending| ending.on == Some(event));
        if !is_plain || stops || is_awaited || size(&rule.body) > LARGEST || game.reachable_from(event).contains(&event)
        {
            return None;
        }
        let stays_the_same = |slot: Slot, value: &Expr| match value {
            _ if assigned.contains(&&Place::Slot(slot)) => false,
            Expr::Get(place @ Place::Slot(_)) => game.variable(place).is_none(),
            other => other.constant().is_some(),
        };
        let slots = game.events[event].values.iter().map(|value| value.2);
        let (direct, stored): (Vec<_>, Vec<_>) =
            slots.zip(values).partition(|(slot, value)| stays_the_same(*slot, value));
        Some(Inlined {
            prelude: stored.into_iter().map(|(slot, value)| Stmt::Set(Place::Slot(slot), value.clone())).collect(),
            rule: id,
            cost: 1 + rule_size(rule) / TERMS_PER_STEP,
            body: rule.body.iter().map(|statement| statement.substitute(&direct)).collect(),
        })
    }
}
