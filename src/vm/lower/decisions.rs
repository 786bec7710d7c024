//! Decisions among rules. Usual play follows the first rule that applies, as on any event with `choose`. For another
//! agent that rule is found all the same, so that the same chance is drawn, and then all offers are listed instead.

use super::builder::Builder;
use super::{TERMS_PER_STEP, constant};
use crate::lang::ir::{ChoiceId, ChoiceKind, Expr, NONE, Offer, Op, Policy, RuleId, Type, Value};
use crate::vm::flat::{BlockId, DrawKind, Operand, Pure, Recording, Register, Routine, Test};

/// A decision whose rules are being lowered.
pub struct Decision {
    id: ChoiceId,
    player: Operand,
    policy: Operand,
    /// Whether the policy is a strategy that weighs the offers. `None` if there is no such strategy.
    is_weighed: Option<Operand>,
    /// Where the offers are listed.
    listing: BlockId,
    /// The rule that usual play would follow, and its pick.
    usual: Register,
    picked: Register,
    /// Where each rule fires, once its pick is made.
    firings: Vec<(Value, BlockId)>,
    /// Listing fills the room of a pick that is a list or a record. So each such has its rule, its room and a copy.
    kept_picks: Vec<(Value, [Operand; 2])>,
}

impl Builder<'_, '_> {
    /// What follows is the usual play, up to `end_decision`.
    pub fn begin_decision(&mut self, id: ChoiceId) {
        let player = self.bound(self.game.choices[id].player).unwrap_or(constant(NONE));
        self.count_asking(id);
        if !self.lowering.purpose.has_agents {
            return;
        }
        let (policy, picked) = (self.variable(Policy::Usual.code()), self.variable(0));
        self.when(Test::Less, 0, player, |b| {
            let own = b.policy(id, player);
            b.assign(policy, own);
        });

        self.decision = Some(Decision {
            id,
            player,
            policy: policy.into(),
            is_weighed: self.weighs_offers(id, policy.into()),
            listing: self.new_block(),
            usual: self.variable(NONE),
            picked,
            firings: Vec::new(),
            kept_picks: Vec::new(),
        });
    }

    /// Goes on only for a seat that plays as usual.
    fn list_for_an_agent(&mut self) {
        if let Some(&Decision { id, player, policy, is_weighed, listing, .. }) = self.decision.as_ref() {
            self.require(Test::NotEqual, policy, Policy::Random.code(), listing);
            self.require(Test::NotEqual, policy, Policy::Outside.code(), listing);
            if let Some(is_weighed) = is_weighed {
                self.require(Test::Equal, is_weighed, 0, listing);
            }
            self.count_unlisted(id, player);
        }
    }

    /// A rule that can be offered applies, with this pick. Gives the pick with which it fires.
    pub fn offer_instead(&mut self, rule: RuleId, picked: Operand) -> Operand {
        let Some(&Decision { usual, picked: variable, .. }) = self.decision.as_ref() else { return picked };
        self.assign(usual, constant(rule.0.into()));
        self.assign(variable, picked);
        self.keep_pick(rule);
        self.list_for_an_agent();
        let firing = self.new_block();
        self.fall_into(firing);
        if let Some(decision) = &mut self.decision {
            decision.firings.push((rule.0.into(), firing));
        }
        let rule = &self.game.rules[rule];
        let offered = rule.offer.as_ref().and_then(|offer| offer.items.as_ref());
        match (&rule.pick, offered) {
            (Some((_, Expr::Op(Op::Opened(own, of), ..))), Some((_, offered))) => {
                let source = Vec::from_iter(offered.own_list().map(|list| constant(list.handle())));
                self.follow(variable.into(), of.item().unwrap_or(of), constant(own.handle()), &source)
            }
            _ => variable.into(),
        }
    }

    fn keep_pick(&mut self, rule: RuleId) {
        let Some(&Decision { is_weighed: Some(is_weighed), .. }) = self.decision.as_ref() else { return };
        let Some((_, Expr::Op(Op::Opened(own, _), ..))) = &self.game.rules[rule].pick else { return };
        let (own, copy) = (constant(own.handle()), self.new_list());
        self.when(Test::NotEqual, is_weighed, 0, |b| b.replace(copy, own));
        if let Some(decision) = &mut self.decision {
            decision.kept_picks.push((rule.0.into(), [own, copy]));
        }
    }

    /// No rule applies. `offer_all` calls `list_offer` for each rule that the player has. It goes on at `done`.
    pub fn end_decision(&mut self, id: ChoiceId, done: BlockId, offer_all: impl FnOnce(&mut Self, Operand)) {
        self.list_for_an_agent();
        self.count_decided(id, None, constant(0));
        let Some(Decision { player, policy, is_weighed, listing, usual, picked, firings, kept_picks, .. }) =
            self.decision.take()
        else {
            return;
        };
        self.jump(done);
        self.resume_at(listing);
        let options = self.new_list();
        self.clear(options);
        offer_all(self, options);
        if matches!(self.game.choices[id].kind, ChoiceKind::Decision { pass: Some(_) }) {
            [NONE, 0].into_iter().for_each(|part| self.push(options, constant(part)));
            self.count_offered(id, None, &[]);
        }
        let length = self.length(options);
        let (count, index) = (self.pure(Pure::Quotient, length, 2), self.variable(0));
        self.when(Test::Equal, policy, Policy::Random.code(), |b| {
            let drawn = b.by_agent_of(player, |b| b.draw(DrawKind::Number, count, constant(0)));
            b.assign(index, drawn);
        });
        if let Some(is_weighed) = is_weighed {
            self.when(Test::NotEqual, is_weighed, 0, |b| {
                b.weigh_offers(id, policy, options, usual.into(), index);
                b.when(Test::Equal, index, count, |b| {
                    b.count_unlisted(id, player);
                    b.switch(usual.into(), kept_picks, |b, _, [own, copy]| b.replace(own, copy));
                    b.switch(usual.into(), firings.clone(), |b, _, firing| b.jump(firing));
                    b.count_decided(id, None, constant(0));
                    b.jump(done);
                });
            });
        }
        // A search keeps to the usual option until it finds a better one.
        if self.lowering.purpose.recording != Recording::Never {
            self.when(Test::Equal, policy, Policy::Outside.code(), |b| b.find_offer(options, [usual, picked], index));
        }
        let index = self.ask(id, player, options, index.into());
        self.require(Test::NotEqual, count, 0, done);
        let first = self.add(index, index);
        let second = self.add(first, 1);
        let option = [self.item(options, first), self.item(options, second)];
        if self.is_traced() {
            self.when(Test::Less, 1, count, |b| b.tell_answer(id, &option));
        }
        self.assign(picked, option[1]);
        self.switch(option[0], firings, |b, _, firing| b.jump(firing));
        self.count_decided(id, None, constant(0));
    }

    /// The option with this rule and pick, or else the first with this rule. Without one, `index` is left as it is.
    fn find_offer(&mut self, options: Operand, [rule, picked]: [Register; 2], index: Register) {
        let (length, is_found) = (self.length(options), self.variable(0));
        let count = self.pure(Pure::Quotient, length, 2);
        self.repeat(count, |b, pass| {
            let first = b.add(pass.index, pass.index);
            let second = b.add(first, 1);
            let option = [b.item(options, first), b.item(options, second)];
            b.require(Test::Equal, option[0], rule, pass.next);
            b.when(Test::NotEqual, option[1], picked, |b| b.require(Test::Equal, is_found, 0, pass.next));
            b.assign(index, pass.index);
            b.assign(is_found, constant(1));
        });
    }

    pub fn list_offer(&mut self, id: RuleId, options: Operand) {
        let rule = &self.game.rules[id];
        let Some(offer) = rule.offer.as_ref().filter(|offer| offer.when != Expr::FALSE) else { return };
        let Some(decision) = self.game.decision_of(rule) else { return };
        let (skipped, rule_id) = (self.new_block(), constant(id.0.into()));
        self.at_site(rule.site, |b| {
            b.spend_on_terms(TERMS_PER_STEP + offer.expressions().map(Expr::size).sum::<u64>());
            b.require_that(&offer.when, skipped);
            let Some((_, items)) = &offer.items else {
                b.count_offered(decision, Some(id), &[]);
                return [rule_id, constant(0)].into_iter().for_each(|part| b.push(options, part));
            };
            let listed = b.expr(items);
            let distinct = if let Expr::Op(Op::Opened(own, of), ..) = items {
                let distinct = constant(own.handle());
                b.copy_into(distinct, listed, of);
                b.routine(Routine::KeepDistinct(of.item().unwrap_or(of).clone()), &[distinct]);
                b.references(distinct, of)
            } else {
                let distinct = b.new_list();
                b.replace(distinct, listed);
                b.routine(Routine::KeepDistinct(Type::Int), &[distinct]);
                distinct
            };
            let items = b.items_of(distinct);
            b.each_item(items, |b, item, _| {
                b.count_offered(decision, Some(id), &[item]);
                [rule_id, item].into_iter().for_each(|part| b.push(options, part));
            });
        });
        self.fall_into(skipped);
    }

    /// The rest of the label's function, whose last parameters are the rule and its pick.
    pub fn word_offer(&mut self, id: ChoiceId) {
        let (game, rule, picked) = (self.game, self.parameter(), self.parameter());
        let rules = game.rules.iter().enumerate().filter(|(_, rule)| game.decision_of(rule) == Some(id));
        let offers: Vec<(Value, &Offer)> =
            rules.filter_map(|(index, rule)| Some((index as Value, rule.offer.as_ref()?))).collect();
        self.switch(rule, offers, |b, index, offer| {
            b.at_site(game.rules[index as usize].site, |b| {
                b.scoped(|b| {
                    let picked = match &offer.items {
                        Some((_, Expr::Op(Op::Opened(_, of), ..))) => b.as_option(picked, of.item().unwrap_or(of)),
                        _ => picked,
                    };
                    b.bindings.extend(offer.items.iter().map(|(slot, _)| (*slot, picked)));
                    b.template(&offer.label, &[]);
                })
            })
        });
        if let ChoiceKind::Decision { pass: Some(pass) } = &game.choices[id].kind {
            self.when(Test::Equal, rule, NONE, |b| b.routine(Routine::WriteText(pass.clone()), &[]));
        }
    }
}
