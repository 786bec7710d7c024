//! A choice that is made evenly at random draws one of its options without listing them.

use std::collections::HashSet;
use std::rc::Rc;

use super::attempts::Shortcut;
use super::bits::{Bits, WORD};
use super::fixed::Wanted;
use super::lanes::Lanes;
use super::order::Order;
use crate::lang::ir::{Callable, ChoiceId, Expr, Fold, ListId, Op, Policy, Query, Type, Value};
use crate::vm::flat::{self, DrawKind, Operand, Pure, Test};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::choices::COMPARED_PER_STEP;
use crate::vm::lower::distinct::are_plainly_distinct;
use crate::vm::lower::nested::{COPIED_PER_STEP, plain_parts};
use crate::vm::lower::{TERMS_PER_STEP, constant};

/// Of the options that one lane may have, such as the moves from one square.
const MOST_KINDS: usize = 32;

/// At most one option for each lane.
pub struct Kind {
    pub lanes: Bits,
    /// Those of a record, or just the option. Each is by lane.
    pub fields: Vec<Rc<[Value]>>,
}

impl Kind {
    pub fn option(&self, lane: usize) -> Vec<Value> {
        self.fields.iter().map(|field| field[lane]).collect()
    }
}

/// They go by lane, and within a lane by kind.
pub struct Options {
    pub kinds: Vec<Kind>,
    order: Order,
    pub last: Option<(Operand, Value)>,
    /// Takes the record that is chosen.
    room: Option<ListId>,
}

impl Builder<'_, '_> {
    /// Gives what `plain` would.
    pub fn answer_by_sets(
        &mut self,
        (id, called): (ChoiceId, &Callable),
        [player, policy]: [Operand; 2],
        plain: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        if self.lowering.sets.as_ref().is_some_and(|sets| sets.takes_advice.get(id.index()) == Some(&true)) {
            return plain(self);
        }
        let strategies = self.game.strategies.iter().enumerate();
        let without_a_way = strategies.filter(|(_, strategy)| !strategy.ways.contains_key(&id));
        let mut at_random = Vec::new();
        if called.usual.is_none() {
            at_random.push(Policy::Usual);
            at_random.extend(without_a_way.map(|(index, _)| Policy::Strategy(index.into())));
        }
        let has_a_way = at_random.len() <= self.game.strategies.len();
        at_random.extend(self.lowering.purpose.has_agents.then_some(Policy::Random));
        let Some(listed) = called.options.as_ref().filter(|_| self.may_take_a_shortcut() && !at_random.is_empty())
        else {
            return plain(self);
        };
        let written = self.or_take_back(|b| {
            let [is_random, other] = [(); 2].map(|()| b.new_block());
            at_random.iter().for_each(|own| b.require(Test::NotEqual, policy, own.code(), is_random));
            b.jump(other);
            b.resume_at(is_random);
            let is_guided = b.compute(flat::Op::IsGuided, &[]);
            b.require(Test::Equal, is_guided, 0, other);
            Some((b.shortcut(listed, &|b| b.random_option(id, called, listed, player))?, other))
        });
        let Some((Shortcut { result, careful: Some(careful) }, other)) = written else { return plain(self) };
        let (answer, done) = (self.variable(result), self.new_block());
        self.jump(done);
        let own = if has_a_way && self.lowering.purpose.has_agents {
            self.resume_at(careful);
            self.fall_into(other);
            plain(self)
        } else {
            self.resume_at(other);
            self.jump(careful);
            self.handed_over(careful, plain)
        };
        self.assign(answer, own);
        self.fall_into(done);
        answer.into()
    }

    fn random_option(&mut self, id: ChoiceId, called: &Callable, listed: &Expr, player: Operand) -> Option<Operand> {
        let options = self.options_as_sets(listed, &called.of)?;
        let mut seen: HashSet<Vec<Value>> = options.last.iter().map(|(_, last)| vec![*last]).collect();
        if !options.kinds.iter().all(|kind| kind.lanes.lanes().all(|lane| seen.insert(kind.option(lane)))) {
            return None;
        }
        let mut in_lanes = constant(0);
        for kind in &options.kinds {
            let own = self.lane_count(&kind.lanes);
            in_lanes = self.add(in_lanes, own);
        }
        let count = options.last.map_or(in_lanes, |(has_last, _)| self.add(in_lanes, has_last));
        self.rely_on(Test::NotEqual, count, 0);
        self.pay_for_options(listed, &options, count);
        self.commit();

        let index = self.variable(0);
        self.when(Test::NotEqual, count, 1, |b| {
            b.count_asking(id);
            b.count_offered_sets(id, &options);
            let drawn = b.by_agent_of(player, |b| b.draw(DrawKind::Number, count, constant(0)));
            b.assign(index, drawn);
        });
        let mut fields = self.option_with_index(&options, index.into(), in_lanes)?;
        if let Some((_, last)) = options.last {
            let is_last = self.pure(Pure::Test(Test::Equal), index, in_lanes);
            fields[0] = self.choose_between(is_last, constant(last), fields[0]);
        }
        let mut answer = fields[0];
        if let Some(room) = options.room {
            answer = constant(room.handle());
            self.clear(answer);
            fields.iter().for_each(|field| self.push(answer, *field));
        }
        self.when(Test::Equal, count, 1, |b| b.give_back(answer));
        self.count_taken(id, player, &fields);
        Some(answer)
    }

    /// What the plain code spends, apart from working the list out.
    fn pay_for_options(&mut self, listed: &Expr, options: &Options, count: Operand) {
        self.pay((listed.size() / TERMS_PER_STEP) as Value, 1);
        let pay_for_many = |b: &mut Self, count: Operand, per_step: Value| {
            let steps = b.pure(Pure::Quotient, count, per_step);
            b.pay(steps, 1);
        };
        if options.room.is_some() {
            let fields = options.kinds[0].fields.len() as Value;
            let length = self.pure(Pure::Multiply, count, 1 + fields);
            self.pay(1 + fields / COPIED_PER_STEP, 1);
            pay_for_many(self, length, COPIED_PER_STEP);
            pay_for_many(self, length, COMPARED_PER_STEP);
            // With two or more, there is a reference to each.
            let is_open = self.pure(Pure::Test(Test::NotEqual), count, 1);
            self.pay(is_open, 1);
            pay_for_many(self, count, COPIED_PER_STEP);
        } else if !are_plainly_distinct(self.game, listed) {
            self.pay(count, 1);
            pay_for_many(self, count, COMPARED_PER_STEP);
        }
    }

    fn options_as_sets(&mut self, listed: &Expr, of: &Type) -> Option<Options> {
        match listed {
            _ if !of.is_compound() => {
                let set = self.any_set(listed, Wanted::ItemsOfABuiltList)?;
                let kinds = vec![Kind { lanes: set.members, fields: vec![set.items] }];
                Some(Options { kinds, order: set.order, last: set.last, room: None })
            }
            Expr::Op(Op::Let(slot), parts, _) => self.with_let(*slot, &parts[0], |b| b.options_as_sets(&parts[1], of)),
            Expr::Query(query) if let (Fold::Collect(room), Type::Record(_)) = (query.fold, of) => {
                let (set, mut kinds) = (self.matches(query)?, Vec::new());
                self.among(query, &set, |b| b.records(query, &set.members, &mut kinds))?;
                kinds.retain(|kind| !kind.lanes.is_empty());
                let options = Options { kinds, order: set.order, last: None, room: Some(room) };
                (1..=MOST_KINDS).contains(&options.kinds.len()).then_some(options)
            }
            _ => None,
        }
    }

    /// Those that the value of a query makes for these lanes.
    fn records(&mut self, query: &Query, active: &Bits, kinds: &mut Vec<Kind>) -> Option<()> {
        if let Some(parts) = plain_parts(self.game, &query.value) {
            let mut fields = Vec::new();
            for part in parts {
                let values = Some(self.lanes(part, active)?).filter(Lanes::is_known)?;
                fields.push((0..active.0.len() * WORD).map(|lane| values.at(lane).unwrap_or(0)).collect());
            }
            self.pay_for_each(active, (1 + parts.len() as Value) / COPIED_PER_STEP);
            kinds.push(Kind { lanes: active.clone(), fields });
            return Some(());
        }
        let Expr::Op(Op::Spread, inner, _) = &query.value else { return None };
        let Expr::Query(inner) = &inner[0] else { return None };
        let (Fold::Collect(_), first) = (inner.fold, kinds.len()) else { return None };
        self.each_inner_match(inner, active, &mut |b, lanes| b.records(inner, lanes, kinds))?;
        // Each is copied, with its header, into the outer list.
        kinds[first..].iter().for_each(|kind| self.pay_for_each(&kind.lanes, 1 + kind.fields.len() as Value));
        Some(())
    }

    /// With an index past those in the lanes, it gives any values.
    fn option_with_index(&mut self, options: &Options, index: Operand, count: Operand) -> Option<Vec<Operand>> {
        let sets = Vec::from_iter(options.kinds.iter().map(|kind| kind.lanes.clone()));
        let (lane, within) = self.lane_at(&options.order, &sets, index, count)?;
        let (last, earlier) = options.kinds.split_last()?;
        if earlier.is_empty() {
            return Some(last.fields.iter().map(|field| self.value_of_lane(field, lane, &last.lanes)).collect());
        }
        let all = Bits::all(sets[0].0.len() * WORD);
        let (only, mut seen, mut kind) = (self.only_lane(lane, &all), constant(0), constant(0));
        for own in earlier {
            let here = self.both(&own.lanes, &only);
            let here = self.lane_count(&here);
            seen = self.add(seen, here);
            let is_beyond = self.pure(Pure::Test(Test::AtMost), seen, within);
            kind = self.add(kind, is_beyond);
        }
        let start = self.pure(Pure::Multiply, kind, last.fields[0].len() as Value);
        let entry = self.add(start, lane);
        let field = |field: usize| {
            self.look_up(options.kinds.iter().flat_map(|kind| kind.fields[field].iter().copied()), entry)
        };
        Some((0..last.fields.len()).map(field).collect())
    }
}
