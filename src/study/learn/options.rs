//! How often each option is offered and taken. All offers of one rule of a decision are one option here.

use std::hash::BuildHasher;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::lang::ir::{ChoiceId, ChoiceKind, NONE, RuleId, Type, Value};
use crate::vm::runtime::{Executable, Machine, Question, packed};

/// Further options are not counted.
const MOST_OPTIONS: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OptionId(u64);

#[derive(Clone, Debug)]
pub struct Counted {
    pub choice: ChoiceId,
    /// The option, packed, or the rule of a decision.
    values: Vec<Value>,
    pub offered: u64,
    pub taken: u64,
}

#[derive(Clone, Debug, Default)]
pub struct OptionTally(pub IndexMap<OptionId, Counted, FxBuildHasher>);

impl OptionTally {
    /// For a probed decision, that of usual play follows. A player or a piece has none, being another for each seat.
    pub fn ids(&mut self, m: &Machine, question: &Question) -> Vec<Option<OptionId>> {
        let (choice, options, types) =
            (&m.game.choices[question.choice], m.state.list(question.options), &m.game.types);
        let mut id = |values: &[Value]| {
            let id = OptionId(FxBuildHasher.hash_one((question.choice, values)));
            if self.0.len() < MOST_OPTIONS {
                let new = || Counted { choice: question.choice, values: values.to_vec(), offered: 0, taken: 0 };
                self.0.entry(id).or_insert_with(new);
            }
            Some(id)
        };
        match choice.called().map(|called| &called.of) {
            None => options.iter().step_by(2).chain(question.values.last()).map(|rule| id(&[*rule])).collect(),
            Some(of) if *of == Type::Player || types.holds_a_piece(of) => vec![None; options.len()],
            Some(of) if of.is_compound() => {
                options.iter().map(|option| id(&packed(&m.state, types, *option, of))).collect()
            }
            Some(_) => options.iter().map(|option| id(&[*option])).collect(),
        }
    }

    pub fn count(&mut self, offered: &[Option<OptionId>], taken: Option<OptionId>) {
        // The offers of one rule stand together.
        for id in offered.chunk_by(PartialEq::eq).filter_map(|alike| alike[0]) {
            if let Some(counted) = self.0.get_mut(&id) {
                counted.offered += 1;
                counted.taken += u64::from(taken == Some(id));
            }
        }
    }

    pub fn add(&mut self, other: Self) {
        for (id, counted) in other.0 {
            let own = self.0.entry(id).or_insert(Counted { offered: 0, taken: 0, ..counted.clone() });
            own.offered += counted.offered;
            own.taken += counted.taken;
        }
    }
}

impl Counted {
    pub fn name(&self, executable: &Executable, m: &mut Machine) -> String {
        let game = executable.game();
        let called = match (&game.choices[self.choice].kind, self.values.first()) {
            (ChoiceKind::Decision { pass }, Some(&NONE)) => return pass.clone().unwrap_or_default(),
            (ChoiceKind::Decision { .. }, rule) => {
                let path = game.rule_name(RuleId(rule.copied().unwrap_or(0) as u32));
                return path.strip_prefix("rules.").unwrap_or(path).to_owned();
            }
            (ChoiceKind::Called(called), _) => called,
        };
        let mut show = |value: Value, of: &Type| {
            m.refuel(crate::limits::RANDOM_STEPS);
            executable.show(m, value, of).unwrap_or_default()
        };
        match (&called.of, &called.pass, &self.values[..]) {
            (_, Some(pass), [NONE]) => pass.clone(),
            (Type::Bool, _, values) => if values == [0] { "no" } else { "yes" }.to_owned(),
            (Type::List(_), _, []) => "none".to_owned(),
            (of @ Type::Record(id), _, values) if !game.types.is_nested(of) => {
                let fields = game.types.records[*id].0.iter().zip(values);
                Vec::from_iter(fields.map(|((name, of), value)| format!("{name} {}", show(*value, of)))).join(", ")
            }
            (of, _, values) if of.is_compound() => {
                let list = m.state.new_list(values.to_vec());
                executable.show(m, list, of).unwrap_or_default()
            }
            (of, _, values) => show(values[0], of),
        }
    }
}
