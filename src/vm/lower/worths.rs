//! How a strategy makes a decision: it follows the offer that is worth most, if that is more than 0.

use super::builder::Builder;
use super::{TERMS_PER_STEP, constant};
use crate::lang::ir::{ChoiceId, NONE, Policy, RuleId, Slot, Strategy, Value, Worth};
use crate::vm::flat::{BlockId, DrawKind, Operand, Pure, Register, Test};

/// What stands for a rule, or for passing, among the options of a decision.
pub fn code_of(rule: Option<RuleId>) -> Value {
    rule.map_or(NONE, |rule| rule.0.into())
}

impl<'g> Builder<'_, 'g> {
    fn strategies_that_weigh(&self, id: ChoiceId) -> Vec<(Value, &'g Strategy)> {
        let strategies = self.game.strategies.iter().enumerate();
        strategies
            .filter(|(_, strategy)| strategy.worths.contains_key(&id) || strategy.probes.contains_key(&id))
            .map(|(index, strategy)| (Policy::Strategy(index.into()).code(), strategy))
            .collect()
    }

    /// `None` if no strategy does.
    pub fn weighs_offers(&mut self, id: ChoiceId, policy: Operand) -> Option<Operand> {
        let strategies = self.strategies_that_weigh(id);
        if strategies.is_empty() {
            return None;
        }
        let weighs = self.variable(0);
        self.switch(policy, strategies, |b, _, _| b.assign(weighs, constant(1)));
        Some(weighs.into())
    }

    /// Sets `index` to that of an option or, for usual play, to their number.
    pub fn weigh_offers(&mut self, id: ChoiceId, policy: Operand, options: Operand, usual: Operand, index: Register) {
        let player = self.bound(self.game.choices[id].player).unwrap_or(constant(NONE));
        self.switch(policy, self.strategies_that_weigh(id), |b, _, strategy| {
            let chosen = match strategy.worths.get(&id) {
                Some(worths) => b.as_seen_by(player, |b| b.by_agent_of(player, |b| b.best_offer(worths, options))),
                None => b.probe_decision(id, &strategy.probes[&id], options, usual),
            };
            b.assign(index, chosen);
        });
    }

    fn best_offer(&mut self, worths: &[Worth], options: Operand) -> Operand {
        let (best, ties) = (self.variable(1), self.new_list());
        self.clear(ties);
        let cases = worths.iter().map(|worth| (worth.rule, worth)).collect();
        let count = self.each_offer(options, cases, |b, worth, pick, index, next| {
            b.at_site(worth.site, |b| {
                b.spend_on_terms(TERMS_PER_STEP + worth.expr.size());
                let value = b.scoped(|b| {
                    b.bindings.extend(pick);
                    b.expr(&worth.expr)
                });
                b.require(Test::AtMost, best, value, next);
                b.when(Test::NotEqual, value, best, |b| b.clear(ties));
                b.assign(best, value);
                b.push(ties, index);
            })
        });
        let (tied, chosen) = (self.length(ties), self.variable(count));
        self.when(Test::Less, 0, tied, |b| {
            let tie = b.variable(0);
            b.when(Test::Less, 1, tied, |b| {
                let drawn = b.draw(DrawKind::Item, tied, ties);
                b.assign(tie, drawn);
            });
            let index = b.item(ties, tie.into());
            b.assign(chosen, index);
        });
        chosen.into()
    }

    /// Runs the case of each option's rule, with its pick, its index, and where to go on. Gives the number of options.
    pub fn each_offer<T>(
        &mut self,
        options: Operand,
        cases: Vec<(Option<RuleId>, T)>,
        mut run: impl FnMut(&mut Self, T, Option<(Slot, Operand)>, Operand, BlockId),
    ) -> Operand {
        let (game, length) = (self.game, self.length(options));
        let count = self.pure(Pure::Quotient, length, 2);
        let cases = cases.into_iter().map(|(rule, case)| (code_of(rule), (rule, case))).collect();
        self.repeat(count, |b, pass| {
            let first = b.add(pass.index, pass.index);
            let second = b.add(first, 1);
            let [rule, picked] = [b.item(options, first), b.item(options, second)];
            b.switch(rule, cases, |b, _, (rule, case)| {
                let offer = rule.and_then(|rule| game.rules[rule].offer.as_ref());
                let pick = offer.and_then(|offer| offer.pick()).map(|(_, of, slot)| (slot, b.as_option(picked, of)));
                run(b, case, pick, pass.index, pass.next);
            });
        });
        count
    }
}
