//! What is learnt about. An option's worth is a sum over its *atoms*, such as "it is gold" or "its cost", and what each atom
//! is worth is a sum over the *context*: 1, and the features of the question, such as the round.

use std::ops::Range;

use crate::lang::ir::{
    self, ChoiceId, Column, EnumId, Expr, FeatureProbe, Game, NONE, RuleId, Site, Strategy, Table, Type, Value,
};
use crate::vm::runtime::Machine;

/// With more values than this, a key's atoms are the same in every context.
const KEYS_IN_CONTEXT: usize = 64;
/// A number with no more values than this is a key too.
const VALUES_OF_A_MEASURE: Value = 8;
const VALUES_OF_A_NAME: Value = 32;
const FEW_VALUES: usize = 32;

/// An expression that a strategy may read.
#[derive(Clone, Debug)]
pub struct Feature {
    /// Unless it is a condition, it can stand as an operand.
    pub text: String,
    pub expr: Expr,
    /// A number, a condition, a member of an enumeration, or a square.
    pub of: Type,
    /// It is the option, or a field of the record that is.
    pub is_name: bool,
    pub spread: Spread,
    /// It is what usual play goes by. Learning from that at once would only copy it.
    pub is_advice: bool,
    /// It has had a fault, or costs much and is not used.
    pub is_retired: bool,
}

/// What a feature was in the games of the survey.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    pub mean: f32,
    pub deviation: f32,
    pub lowest: Value,
    pub highest: Value,
    /// Its share of a game's steps.
    pub cost: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    YesOrNo,
    Options,
    /// Passing is worth 0.
    OptionsOrPass,
    /// Usual play is worth 0.
    Decision,
}

/// A choice or a decision.
#[derive(Clone, Debug)]
pub struct Topic {
    pub choice: ChoiceId,
    pub kind: Kind,
    pub is_by_camp: bool,
    pub context: Vec<Feature>,
    /// One for a choice, and for a decision one for each rule and for passing.
    pub heads: Vec<Head>,
    pub atoms: Vec<Atom>,
    pub blocks: Range<usize>,
}

/// Options that have the same features.
#[derive(Clone, Debug, Default)]
pub struct Head {
    pub rule: Option<RuleId>,
    pub features: Vec<Feature>,
    /// The atom that is 1 for all of them, where some other option is worth 0.
    pub constant: Option<usize>,
    /// Each a feature and its atom.
    numbers: Vec<(usize, usize)>,
    keys: Vec<Key>,
}

/// A feature with an atom for each of its values. Each of those is followed by one for each feature of `times`.
#[derive(Clone, Debug)]
struct Key {
    feature: usize,
    values: Range<Value>,
    first: usize,
    times: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Atom {
    pub head: usize,
    /// It is 0 unless this feature has this value.
    pub key: Option<(usize, Value)>,
    /// The feature that it is. Without one, it is 1.
    pub number: Option<usize>,
    /// What makes it about 1 in size.
    pub scale: f32,
    /// It is one of many alike, so that one of them will seem to matter by chance.
    pub is_among_many: bool,
    /// Its weights within a block: one, or one more than the context has features.
    pub weights: Range<usize>,
}

/// The weights for one topic and, where camps learn apart, one camp.
#[derive(Clone, Debug)]
pub struct Block {
    pub topic: usize,
    pub camp: Option<Value>,
    pub weights: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub topics: Vec<Topic>,
    pub blocks: Vec<Block>,
    /// By choice.
    topic_of: Vec<Option<usize>>,
}

impl Feature {
    pub fn is_number(&self) -> bool {
        matches!(self.of, Type::Int | Type::Bool)
    }

    fn values_as_key(&self, game: &Game) -> Option<Range<Value>> {
        let Spread { lowest, highest, .. } = self.spread;
        let most = if self.is_name { VALUES_OF_A_NAME } else { VALUES_OF_A_MEASURE };
        match self.of {
            Type::Enum(of) => Some(lowest.min(0)..game.members(of).len() as Value),
            Type::Square => Some(lowest..highest + 1),
            Type::Int if (2..most).contains(&(highest - lowest)) => Some(lowest..highest + 1),
            _ => None,
        }
    }

    fn reads_state(&self, game: &Game) -> bool {
        self.expr.contains(|part| matches!(part, Expr::Get(place) if game.variable(place).is_some()))
    }
}

impl Head {
    pub fn new(rule: Option<RuleId>, features: Vec<Feature>) -> Self {
        Self { rule, features, ..Self::default() }
    }

    /// Adds those that are not 0, each with its value.
    #[inline]
    pub fn list_atoms(&self, row: &[Value], atoms: &mut Vec<(usize, f64)>) {
        atoms.extend(self.constant.map(|atom| (atom, 1.0)));
        for &(feature, atom) in &self.numbers {
            if row[feature] != 0 {
                atoms.push((atom, row[feature] as f64));
            }
        }
        for key in self.keys.iter().filter(|key| key.values.contains(&row[key.feature])) {
            let first = key.first + (row[key.feature] - key.values.start) as usize * (1 + key.times.len());
            atoms.push((first, 1.0));
            for (atom, feature) in (first + 1..).zip(&key.times) {
                if row[*feature] != 0 {
                    atoms.push((atom, row[*feature] as f64));
                }
            }
        }
    }
}

impl Topic {
    pub fn features(&self) -> impl Iterator<Item = &Feature> {
        self.context.iter().chain(self.heads.iter().flat_map(|head| &head.features))
    }

    /// The head of an option of a decision, by the code of its rule.
    #[inline]
    pub fn head_of(&self, rule: Value) -> Option<usize> {
        self.heads.iter().position(|head| head.rule.map_or(NONE, |own| own.0.into()) == rule)
    }

    /// Those that a weight goes with. The context is counted from 1.
    pub fn features_of(&self, atom: &Atom, context: usize) -> impl Iterator<Item = &Feature> {
        let of_option = atom.number.into_iter().chain(atom.key.map(|(key, _)| key));
        let of_option = of_option.map(|feature| &self.heads[atom.head].features[feature]);
        of_option.chain(context.checked_sub(1).map(|feature| &self.context[feature]))
    }

    pub fn is_retired(&self, atom: &Atom, context: usize) -> bool {
        self.features_of(atom, context).any(|feature| feature.is_retired)
    }

    /// Gives the number of weights.
    fn make_atoms(&mut self, game: &Game) -> usize {
        let (atoms, wide, mut weights) = (&mut self.atoms, 1 + self.context.len(), 0);
        for (index, Head { features, constant, numbers, keys, .. }) in self.heads.iter_mut().enumerate() {
            let mut add = |key: Option<(usize, Value)>, number: Option<usize>, width: usize| {
                let scale = number.map_or(1.0, |number| 1.0 / features[number].spread.deviation);
                let values = key.and_then(|(key, _)| features[key].values_as_key(game));
                let is_among_many = values.is_some_and(|values| values.count() > FEW_VALUES);
                atoms.push(Atom { head: index, key, number, scale, is_among_many, weights: weights..weights + width });
                weights += width;
                atoms.len() - 1
            };
            if self.kind != Kind::Options {
                *constant = Some(add(None, None, wide));
            }
            for number in (0..features.len()).filter(|number| features[*number].is_number()) {
                numbers.push((number, add(None, Some(number), wide)));
            }
            for (number, feature) in features.iter().enumerate() {
                let Some(values) = feature.values_as_key(game) else { continue };
                let is_main =
                    feature.is_name && feature.of != Type::Square && values.clone().count() <= KEYS_IN_CONTEXT;
                let mut times = Vec::new();
                if is_main {
                    let others = numbers.iter().map(|(other, _)| *other);
                    times.extend(others.filter(|other| features[*other].reads_state(game)));
                }
                let mut firsts = Vec::new();
                for value in values.clone() {
                    firsts.push(add(Some((number, value)), None, if is_main { wide } else { 1 }));
                    times.iter().for_each(|other| _ = add(Some((number, value)), Some(*other), 1));
                }
                keys.push(Key { feature: number, values, first: firsts[0], times });
            }
        }
        weights
    }
}

impl Model {
    pub fn new(mut topics: Vec<Topic>, game: &Game) -> Self {
        let (mut blocks, mut topic_of, mut weights) = (Vec::new(), vec![None; game.choices.len()], 0);
        for (index, topic) in topics.iter_mut().enumerate() {
            topic_of[topic.choice] = Some(index);
            let (size, first) = (topic.make_atoms(game), blocks.len());
            let camps = match topic.is_by_camp {
                true => (NONE..game.members(EnumId::CAMP).len() as Value).map(Some).collect(),
                false => vec![None],
            };
            for camp in camps {
                blocks.push(Block { topic: index, camp, weights: weights..weights + size });
                weights += size;
            }
            topic.blocks = first..blocks.len();
        }
        Self { topics, blocks, topic_of }
    }

    pub fn weights(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.weights.end)
    }

    #[inline]
    pub fn topic_of(&self, choice: ChoiceId) -> Option<usize> {
        self.topic_of.get(choice.index()).copied().flatten()
    }

    #[inline]
    pub fn block_of(&self, topic: &Topic, m: &Machine, player: Value) -> usize {
        let camp = if topic.is_by_camp { m.state.field(Table::Players, player, Column::CAMP) } else { NONE };
        topic.blocks.start + (camp - NONE) as usize
    }

    /// Takes a feature out of use, by its number among all. It is 0 from here on.
    pub fn retire(&mut self, number: usize) {
        let mut features = self.topics.iter_mut().flat_map(|topic| {
            topic.context.iter_mut().chain(topic.heads.iter_mut().flat_map(|head| &mut head.features))
        });
        if let Some(feature) = features.nth(number) {
            (feature.expr, feature.is_retired) = (Expr::Const(0), true);
        }
    }
}

/// The game with these features, in their order, and a last strategy whose probes have them.
pub fn with_probes(game: &Game, topics: &[Topic]) -> Game {
    let (mut probed, mut strategy) = (game.clone(), Strategy::default());
    for topic in topics {
        let mut add = |features: &[Feature], option| {
            let first = probed.features.len();
            for Feature { text, expr, .. } in features {
                let site = ir::push(&mut probed.sites, Site { name: text.clone(), span: Default::default() });
                probed.features.push(ir::Feature { site, choice: topic.choice, option, expr: expr.clone() });
            }
            first..probed.features.len()
        };
        let mut probe = FeatureProbe { of_question: add(&topic.context, None), of_options: Vec::new() };
        for head in topic.heads.iter().filter(|head| !head.features.is_empty()) {
            let option = match head.rule {
                Some(rule) => game.rules[rule].pick.as_ref().map(|(slot, _)| *slot),
                None => game.choices[topic.choice].called().map(|called| called.option),
            };
            probe.of_options.push((head.rule, add(&head.features, option)));
        }
        strategy.probes.insert(topic.choice, probe);
    }
    probed.strategies.push(strategy);
    probed
}
