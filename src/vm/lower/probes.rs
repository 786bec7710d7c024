//! The features that `learn` is told at each choice. [`FeatureProbe`] says how.

use std::ops::Range;

use super::builder::Builder;
use super::{Shared, constant};
use crate::lang::ir::{ChoiceId, FeatureProbe, NONE, Policy};
use crate::vm::flat::{BlockId, Op, Operand, Pure, Register, Test};

impl Builder<'_, '_> {
    pub fn feature(&mut self, index: usize) {
        let feature = &self.game.features[index];
        let (player, option) = (self.take_values(feature.choice), self.parameter());
        self.bindings.extend(feature.option.map(|slot| (slot, option)));
        let value = self.at_site(feature.site, |b| b.as_seen_by(player, |b| b.expr(&feature.expr)));
        self.give_back(value);
    }

    /// For a policy with a probe, sets `index` and jumps to `chosen`.
    pub fn probe_choice(&mut self, id: ChoiceId, policy: Operand, options: Operand, index: Register, chosen: BlockId) {
        let game = self.game;
        let Some(called) = game.choices[id].called() else { return };
        for (number, strategy) in game.strategies.iter().enumerate() {
            let Some(probe) = strategy.probes.get(&id) else { continue };
            self.when(Test::Equal, policy, Policy::Strategy(number.into()).code(), |b| {
                let list = b.begin_probe(id, probe);
                for (_, features) in &probe.of_options {
                    let items = b.items_of(options);
                    b.each_item(items, |b, option, pass| {
                        if called.pass.is_some() {
                            b.require(Test::NotEqual, option, NONE, pass.next);
                        }
                        let option = b.as_option(option, &called.of);
                        b.push_features(id, list, features, option);
                    });
                }
                let answer = b.ask_with(id, options, constant(0), &[list]);
                b.assign(index, answer);
                b.jump(chosen);
            });
        }
    }

    pub fn probe_decision(&mut self, id: ChoiceId, probe: &FeatureProbe, options: Operand, usual: Operand) -> Operand {
        let list = self.begin_probe(id, probe);
        self.each_offer(options, probe.of_options.clone(), |b, features, pick, _, _| {
            b.push_features(id, list, &features, pick.map_or(constant(0), |(_, pick)| pick));
        });
        let length = self.length(options);
        let count = self.pure(Pure::Quotient, length, 2);
        self.ask_with(id, options, count, &[list, usual])
    }

    fn begin_probe(&mut self, id: ChoiceId, probe: &FeatureProbe) -> Operand {
        let list = self.new_list();
        self.clear(list);
        self.push_features(id, list, &probe.of_question, constant(0));
        list
    }

    fn push_features(&mut self, id: ChoiceId, list: Operand, features: &Range<usize>, option: Operand) {
        let arguments = [self.values_of(id), vec![option]].concat();
        self.spend(features.len() as i64);
        for feature in features.clone() {
            let value = self.call(Shared::Feature(feature), &arguments);
            self.push(list, value);
        }
    }

    fn ask_with(&mut self, id: ChoiceId, options: Operand, proposed: Operand, more: &[Operand]) -> Operand {
        let player = self.bound(self.game.choices[id].player).unwrap_or(constant(NONE));
        let arguments = [&[proposed, player, options], self.values_of(id).as_slice(), more].concat();
        self.compute(Op::Ask(id), &arguments)
    }
}
