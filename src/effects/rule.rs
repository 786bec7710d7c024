//! A rule, compiled.

use std::sync::Arc;

use super::action::{Action, Chain, Flow, action, count, done, is_story, size};
use super::query::TERMS_PER_STEP;
use super::table::Compiler;
use crate::ir::{self, Expr, RuleId, SiteId, Stmt};

#[derive(Clone)]
pub struct Rule {
    pub site: SiteId,
    /// Skips if the rule doesn't apply.
    pub run: Arc<Chain>,
}

/// The terms that running it may go through, apart from loops, which pay as they go.
pub fn rule_size(rule: &ir::Rule) -> u64 {
    rule.when.size() + rule.each.iter().chain(&rule.pick).map(|(_, list)| list.size()).sum::<u64>() + size(&rule.body)
}

/// The one thing that a rule does, if it always does just that.
pub fn only_statement(rule: &ir::Rule) -> Option<&Stmt> {
    let mut statements = rule.body.iter().filter(|statement| !is_story(statement));
    let is_plain = rule.each.is_empty() && rule.pick.is_none() && rule.when == Expr::TRUE;
    statements.next().filter(|_| is_plain && statements.next().is_none())
}

impl Compiler<'_> {
    /// The count for what is no rule's.
    pub fn no_rule(&self) -> RuleId {
        self.game.rules.len().into()
    }

    /// The rules on an event that aren't switched off.
    pub fn live_rules(&self, event: ir::EventId) -> impl Iterator<Item = (RuleId, &ir::Rule)> {
        self.game.events[event]
            .rules
            .iter()
            .map(|id| (*id, &self.game.rules[*id]))
            .filter(|(_, rule)| rule.when != Expr::FALSE)
    }

    pub fn rule(&self, id: RuleId) -> Rule {
        let source = &self.game.rules[id];
        let chooses = self.game.events[source.event].choose;
        let last = if chooses && source.each.is_empty() { action(|_, _| Err(Flow::Stop)) } else { done() };
        let body = self.chain(&source.body, last);
        let fire = count(id, if self.options.trace { self.traced_rule(id, body) } else { body });
        let once =
            self.guard(&source.when, source.pick.iter().fold(fire, |next, (slot, list)| self.pick(*slot, list, next)));
        // With `choose`, the outermost loop stops the event once it has gone through all its items.
        let loops = source.each.iter().enumerate();
        let run = loops
            .rfold(once, |inner, (depth, (slot, list))| self.for_each(id, *slot, list, inner, chooses && depth == 0));
        Rule { site: source.site, run: run.into() }
    }

    fn pick(&self, slot: ir::Slot, list: &Expr, next: Action) -> Action {
        let list = self.calc(list);
        action(move |m, table| {
            let list = list(m)?;
            if m.list(list).is_empty() {
                return Err(Flow::Skip);
            }
            *m.slot_mut(slot) = m.random_item(list)?;
            next(m, table)
        })
    }

    fn for_each(&self, id: RuleId, slot: ir::Slot, list: &Expr, inner: Action, stops_if_fired: bool) -> Action {
        let (list, cost) = (self.calc(list), 1 + rule_size(&self.game.rules[id]) / TERMS_PER_STEP);
        action(move |m, table| {
            let (list, before) = (list(m)?, m.fired[id]);
            for index in 0..m.list(list).len() {
                m.spend(cost)?;
                m.set(slot, m.list(list)[index]);
                inner(m, table).or_else(|flow| if flow == Flow::Skip { Ok(()) } else { Err(flow) })?;
            }
            if stops_if_fired && m.fired[id] != before { Err(Flow::Stop) } else { Ok(()) }
        })
    }
}
