//! A rule, compiled.

use super::action::{Flow, Steps, action, is_story, size};
use super::calc::calc;
use super::query::{TERMS_PER_STEP, Tests};
use super::table::{Compiler, EffectTable};
use crate::ir::{self, Expr, RuleId, SiteId, Stmt};
use crate::runtime::Machine;

pub struct Rule {
    pub site: SiteId,
    /// Which count goes up when it applies.
    counter: RuleId,
    tests: Tests,
    steps: Steps,
}

impl Rule {
    /// Returns whether it applied.
    #[inline(always)]
    pub fn run(&self, m: &mut Machine, table: &EffectTable) -> Result<bool, Flow> {
        if !self.tests.pass(m)? {
            return Ok(false);
        }
        m.fired[self.counter] += 1;
        self.steps.run(m, table).map(|()| true)
    }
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
        let draw = source.pick.as_ref().map(|(slot, list)| {
            let (slot, list) = (*slot, self.calc(list));
            calc(move |m| {
                let list = list(m)?;
                if m.list(list).is_empty() {
                    return Ok(0);
                }
                m.random_item(list).map(|item| m.set(slot, item)).map(|()| 1)
            })
        });
        let steps =
            if self.options.trace { self.traced_rule(id, self.steps(&source.body)) } else { self.steps(&source.body) };
        let once = Rule { site: source.site, counter: id, tests: self.tests(&source.when).and(draw), steps };
        let mut rule = source.each.iter().rfold(once, |inner, (slot, list)| self.for_each(*slot, list, inner, id));
        if self.game.events[source.event].choose && source.each.is_empty() {
            rule.steps = rule.steps.then(action(|_, _| Err(Flow::Stop)));
        }
        rule
    }

    fn for_each(&self, slot: ir::Slot, list: &Expr, inner: Rule, id: RuleId) -> Rule {
        let source = &self.game.rules[id];
        let (list, cost) = (self.calc(list), 1 + rule_size(source) / TERMS_PER_STEP);
        // With `choose`, the outermost loop stops the event once it has gone through all its items.
        let chooses = self.game.events[source.event].choose && source.each[0].0 == slot;
        let each = action(move |m, table| {
            let (list, before) = (list(m)?, m.fired[id]);
            for index in 0..m.list(list).len() {
                m.spend(cost)?;
                m.set(slot, m.list(list)[index]);
                inner.run(m, table)?;
            }
            if chooses && m.fired[id] != before { Err(Flow::Stop) } else { Ok(()) }
        });
        Rule {
            site: source.site,
            counter: self.no_rule(),
            tests: self.tests(&Expr::TRUE),
            steps: Steps::default().then(each),
        }
    }
}
