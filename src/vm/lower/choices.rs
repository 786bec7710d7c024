//! Choices that rules call.

use super::builder::Builder;
use super::distinct::{are_distinct_records, are_plainly_distinct};
use super::{Shared, constant};
use crate::lang::ir::{self, Callable, Channel, ChoiceId, Expr, ListId, NONE, Policy, Segment, Type, Value, Way};
use crate::vm::flat::{Bounds, Cause, Cell, DrawKind, Note, Op, Operand, Pure, Routine, Test};

/// Items that a step pays for telling apart.
pub const COMPARED_PER_STEP: Value = 2;

impl Builder<'_, '_> {
    /// The player is worked out first, because the other values are as that player sees them.
    pub fn call_choice(&mut self, id: ChoiceId, given: &[Expr]) -> Operand {
        let decider = self.game.choices[id].player_index();
        let player = self.expr(&given[decider]);
        self.guard(player, 1, Value::MAX, Cause::Absent(Type::Player));
        let values: Vec<Operand> = self.as_seen_by(player, |b| {
            given
                .iter()
                .enumerate()
                .map(|(index, value)| if index == decider { player } else { b.expr(value) })
                .collect()
        });
        match values.last() {
            Some(&chosen) if self.game.choices[id].called().is_some_and(|called| called.is_several) => {
                self.ask_until_passed(id, &values, chosen);
                chosen
            }
            _ => self.call(Shared::Choice(id), &values),
        }
    }

    fn ask_until_passed(&mut self, id: ChoiceId, values: &[Operand], chosen: Operand) {
        let [again, done] = [(); 2].map(|()| self.new_block());
        self.fall_into(again);
        self.spend(1);
        let answer = self.call(Shared::Choice(id), values);
        if self.game.choices[id].called().is_some_and(|called| called.is_boxed) {
            let items = self.items_of(answer);
            self.require(Test::NotEqual, items.count, 0, done);
            self.append_all(chosen, items);
        } else {
            self.require(Test::NotEqual, answer, NONE, done);
            self.push(chosen, answer);
        }
        self.jump(again);
        self.resume_at(done);
    }

    /// Binds its values to the function's parameters, and gives the player.
    pub fn take_values(&mut self, id: ChoiceId) -> Operand {
        let choice = &self.game.choices[id];
        for (.., slot) in &choice.values {
            let value = self.parameter();
            self.bindings.push((*slot, value));
        }
        self.bound(choice.player).unwrap_or(constant(NONE))
    }

    pub fn values_of(&self, id: ChoiceId) -> Vec<Operand> {
        self.game.choices[id].values.iter().map(|(.., slot)| self.bound(*slot).unwrap_or(constant(NONE))).collect()
    }

    pub fn count_asking(&mut self, id: ChoiceId) {
        self.perform(Op::Count(Bounds::Checked), &[constant((self.game.rules.len() + id.index()) as Value)]);
    }

    pub fn policy(&mut self, id: ChoiceId, player: Operand) -> Operand {
        if !self.lowering.purpose.has_agents {
            return constant(Policy::Usual.code());
        }
        self.lowering.needs_agents = true;
        self.compute(Op::Policy(id), &[player])
    }

    /// Lets whoever runs the program answer instead.
    pub fn ask(&mut self, id: ChoiceId, player: Operand, options: Operand, index: Operand) -> Operand {
        let arguments = [vec![index, player, options], self.values_of(id)].concat();
        self.compute(Op::Ask(id), &arguments)
    }

    pub fn choice(&mut self, id: ChoiceId) {
        let (choice, player) = (&self.game.choices[id], self.take_values(id));
        let Some(called) = choice.called() else { return };
        if called.is_sealed {
            self.keep_what_is_to_be_sealed();
        }
        let policy = self.policy(id, player);
        let answer = self.at_site(choice.site, |b| {
            b.as_seen_by(player, |b| {
                b.answer_by_sets((id, called), [player, policy], |b| b.answer(id, called, player, policy))
            })
        });
        if called.is_sealed {
            self.record(Note::Seal, &[player]);
        }
        if self.is_traced() {
            self.tell_answer(id, &[answer]);
        }
        if called.is_sealed {
            self.set(Cell::SEALED, 1);
        }
        self.give_back(answer);
    }

    fn answer(&mut self, id: ChoiceId, called: &Callable, player: Operand, policy: Operand) -> Operand {
        let listed = self.options(id, called);
        // Whoever answers is given one value for each option.
        let options = if called.of.is_compound() { self.references(listed, &called.of.clone().list()) } else { listed };
        let index = self.variable(0);
        let choose = |b: &mut Self, way: Option<&Way>| {
            let chosen = b.by_agent_of(player, |b| b.choose(id, called, [listed, options], way));
            b.assign(index, chosen);
        };
        self.take_frame(crate::vm::picture::Beat::Choice);
        self.count_asking(id);
        self.count_offers(id, listed);
        if !self.lowering.purpose.has_agents {
            choose(self, called.usual.as_ref());
        } else {
            let strategies = self.game.strategies.iter().enumerate();
            let own_ways = strategies.filter_map(|(index, strategy)| {
                Some((Policy::Strategy(index.into()).code(), Some(strategy.ways.get(&id)?)))
            });
            let chosen = self.new_block();
            let cases = [(Policy::Random.code(), None), (Policy::Outside.code(), None)].into_iter().chain(own_ways);
            self.switch(policy, cases.collect(), |b, code, way| {
                if code != Policy::Outside.code() {
                    choose(b, way);
                }
                b.jump(chosen);
            });
            self.probe_choice(id, policy, options, index, chosen);
            choose(self, called.usual.as_ref());
            self.fall_into(chosen);
            let asked = self.ask(id, player, options, index.into());
            self.assign(index, asked);
        }
        self.count_taken_at(id, player, listed, index.into());
        match called.options {
            Some(_) => self.option_at(listed, index.into(), &called.of),
            None => self.subtract(1, index),
        }
    }

    fn option_at(&mut self, listed: Operand, index: Operand, of: &Type) -> Operand {
        if !of.is_compound() {
            return self.item(listed, index);
        }
        let own = self.new_list();
        self.open_item(listed, &of.clone().list(), index, own)
    }

    /// The option that a value of a question stands for.
    pub fn as_option(&mut self, value: Operand, of: &Type) -> Operand {
        if !of.is_compound() {
            return value;
        }
        let own = self.new_list();
        self.follow(value, of, own, &[])
    }

    /// Gives a list of two or more. With just one option, the function returns it.
    fn options(&mut self, id: ChoiceId, called: &Callable) -> Operand {
        let Some(listed) = &called.options else { return constant(self.lowering.new_list(vec![1, 0]).handle()) };
        self.spend_on_terms(listed.size());
        let (mut options, of) = (self.expr(listed), called.of.clone().list());
        if are_distinct_records(self.game, listed) {
            // It costs what copying and comparing them would.
            self.pay_for_making(options);
            let length = self.length(options);
            self.spend_on_many(length, COMPARED_PER_STEP);
        } else if options == constant(ListId::LIVING.handle())
            || called.of.is_compound()
            || !are_plainly_distinct(self.game, listed)
        {
            let distinct = self.new_list();
            self.copy_into(distinct, options, &of);
            let count = self.length(distinct);
            self.spend_on_many(count, COMPARED_PER_STEP);
            self.routine(Routine::KeepDistinct(called.of.clone()), &[distinct]);
            options = distinct;
        }
        let count = if called.of.is_compound() { self.count_entries(options, &of) } else { self.length(options) };
        self.guard(count, 1, Value::MAX, Cause::NoOptions(id));
        // A log lists forced moves too.
        if self.game.script_of(id).is_none() {
            self.when(Test::Equal, count, 1, |b| {
                let only = b.option_at(options, constant(0), &called.of);
                b.give_back(only);
            });
        }
        options
    }

    /// The index of the option that this way chooses. Without a way, any is as likely as another.
    fn choose(
        &mut self,
        id: ChoiceId,
        called: &Callable,
        [listed, options]: [Operand; 2],
        way: Option<&Way>,
    ) -> Operand {
        let Some(way) = way else {
            let count = self.length(options);
            return self.draw(DrawKind::Item, count, options);
        };
        self.at_site(way.site, |b| {
            if way.is_preference {
                return b.prefer(called, options, &way.expr);
            }
            b.spend_on_terms(way.expr.size());
            let answer = b.expr(&way.expr);
            if called.options.is_none() {
                return b.subtract(1, answer);
            }
            let count = b.length(options);
            b.spend_on_many(count, 8);
            let index = match called.of.is_compound() {
                true => b.find_entry(listed, answer, &called.of),
                false => b.compute(Op::routine(Routine::Find(called.of.clone())), &[options, answer]),
            };
            b.when(Test::Less, index, 0, |b| b.fail(Cause::NoSuchOption(id), &[answer]));
            index
        })
    }

    fn prefer(&mut self, called: &Callable, options: Operand, worth: &Expr) -> Operand {
        let (best, ties, items) = (self.variable(Value::MIN), self.new_list(), self.items_of(options));
        let steps = self.pure(Pure::Multiply, items.count, 1 + (worth.size() / super::TERMS_PER_STEP) as Value);
        self.spend(steps);
        self.clear(ties);
        self.each_item(items, |b, option, pass| {
            let option = b.as_option(option, &called.of);
            let worth = b.with_slot(called.option, option, |b| b.expr(worth));
            b.require(Test::AtMost, best, worth, pass.next);
            b.when(Test::NotEqual, worth, best, |b| b.clear(ties));
            b.assign(best, worth);
            b.push(ties, pass.index);
        });
        let (count, tie) = (self.length(ties), self.variable(0));
        self.when(Test::Less, 1, count, |b| {
            let drawn = b.draw(DrawKind::Item, count, ties);
            b.assign(tie, drawn);
        });
        self.item(ties, tie.into())
    }

    /// `Player 1 chooses no when asked "Hold at 12?"`. In a game with secrets, nobody else is told.
    pub fn tell_answer(&mut self, id: ChoiceId, option: &[Operand]) {
        let (site, width) = (self.game.choices[id].site, option.len());
        let [ask, label] = [Shared::Ask(id), Shared::Label(id)];
        let line = self.lowering.function(|b| {
            let player = b.take_values(id);
            let (values, option) = (b.values_of(id), Vec::from_iter((0..width).map(|_| b.parameter())));
            b.at_site(site, |b| {
                if b.game.has_secrets() {
                    b.confide_to_one(player);
                }
                b.routine(Routine::WriteValue(Type::Player, Default::default()), &[player]);
                b.routine(Routine::WriteText(" chooses ".into()), &[]);
                b.call(label, &[values.clone(), option].concat());
                b.routine(Routine::WriteText(" when asked \"".into()), &[]);
                b.call(ask, &values);
                b.routine(Routine::WriteText("\"".into()), &[]);
            });
        });

        self.routine(Routine::Tell(Channel::Say, line), &[self.values_of(id).as_slice(), option].concat());
    }

    pub fn word_question(&mut self, id: ChoiceId) {
        let (choice, player) = (&self.game.choices[id], self.take_values(id));
        let by_name = vec![Segment::Text(format!("{}?", choice.name.replace('_', " ")))];
        self.at_site(choice.site, |b| {
            b.as_seen_by(player, |b| b.template(choice.ask.as_ref().unwrap_or(&by_name), &[]))
        });
    }

    pub fn word_option(&mut self, id: ChoiceId) {
        let (choice, player) = (&self.game.choices[id], self.take_values(id));
        let Some(called) = choice.called() else { return self.word_offer(id) };
        let option = self.parameter();
        let option = self.at_site(choice.site, |b| b.as_option(option, &called.of));
        let worded = self.new_block();
        if let Some(pass) = &called.pass {
            let (sign, of_passing) = if called.is_boxed { (self.length(option), 0) } else { (option, NONE) };
            self.when(Test::Equal, sign, of_passing, |b| {
                b.routine(Routine::WriteText(pass.clone()), &[]);
                b.jump(worded);
            });
        }
        let option = match &called.label {
            None if called.is_boxed => self.at_site(choice.site, |b| b.option_at(option, constant(0), called.item())),
            _ => option,
        };
        self.at_site(choice.site, |b| match (&called.label, called.item()) {
            (Some(label), _) => {
                b.with_slot(called.option, option, |b| b.as_seen_by(player, |b| b.template(label, &[])))
            }
            (None, Type::Bool) => b.switch(option, vec![(0, "no"), (1, "yes")], |b, _, text| {
                b.routine(Routine::WriteText(text.into()), &[])
            }),
            // Where a square is only a number, that is what a person would type.
            (None, Type::Square)
                if b.game
                    .board
                    .as_ref()
                    .is_some_and(|board| board.maps.is_empty() && board.names.is_empty() && board.grid.is_none()) =>
            {
                b.routine(Routine::WriteValue(Type::Int, Default::default()), &[option])
            }
            (None, Type::Piece) => b.word_piece(option),
            (None, Type::Record(id)) => {
                for (index, (name, of)) in b.game.types.records[*id].0.iter().enumerate() {
                    let separator = if index == 0 { "" } else { ", " };
                    b.routine(Routine::WriteText(format!("{separator}{} ", name.replace('_', " "))), &[]);
                    let own = b.new_list();
                    let field = b.read_nested(&ir::Op::RecordField(index), &[option], own, called.item());
                    match of {
                        Type::Piece => b.word_piece(field),
                        _ => b.routine(Routine::WriteValue(of.clone(), Default::default()), &[field]),
                    }
                }
            }
            (None, of) => b.routine(Routine::WriteValue(of.clone(), Default::default()), &[option]),
        });
        self.fall_into(worded);
    }
}
