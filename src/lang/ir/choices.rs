//! What players decide, and how.

use std::collections::HashMap;
use std::ops::Range;

use super::{ChoiceId, Expr, Param, RuleId, Segment, SiteId, Slot, StrategyId, Template, Type, Value};

/// A choice that rules call, or a decision among rules.
#[derive(Clone, Debug)]
pub struct Choice {
    pub name: String,
    pub site: SiteId,
    pub values: Vec<(String, Type, Slot)>,
    /// The value that is the player who decides.
    pub player: Slot,
    pub ask: Option<Template>,
    pub kind: ChoiceKind,
}

#[derive(Clone, Debug)]
pub enum ChoiceKind {
    Called(Callable),
    /// Its options are the offers of its rules and, if that has a text, doing nothing.
    Decision {
        pass: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Callable {
    /// `None` for yes or no.
    pub options: Option<Expr>,
    /// Of an option, as it is kept.
    pub of: Type,
    /// Numbers and records have no `none`, so beside passing each is kept in a list of its own. The empty list passes.
    pub is_boxed: bool,
    /// Holds the option in `label` and in a preference.
    pub option: Slot,
    pub label: Option<Template>,
    /// `None` is evenly at random.
    pub usual: Option<Way>,
    pub is_sealed: bool,
    /// The text of the option `none`, where that stands for passing.
    pub pass: Option<String>,
    /// A call asks until the player passes, and adds each answer to the list that is the last value.
    pub is_several: bool,
}

impl Callable {
    /// The type of an option, as the rule file has it.
    pub fn item(&self) -> &Type {
        match self.of.item() {
            Some(item) if self.is_boxed => item,
            _ => &self.of,
        }
    }
}

/// How a choice is made.
#[derive(Clone, Debug)]
pub struct Way {
    pub site: SiteId,
    /// The answer itself or, for a preference, the worth of an option.
    pub expr: Expr,
    pub is_preference: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Strategy {
    pub name: String,
    pub params: Vec<Param>,
    pub ways: HashMap<ChoiceId, Way>,
    /// By decision.
    pub worths: HashMap<ChoiceId, Vec<Worth>>,
    /// Only the strategy that `learn` adds has these.
    pub probes: HashMap<ChoiceId, FeatureProbe>,
}

/// What an option of a decision is worth to a strategy. Usual play is worth 0.
#[derive(Clone, Debug)]
pub struct Worth {
    /// `None` for passing.
    pub rule: Option<RuleId>,
    pub site: SiteId,
    pub expr: Expr,
}

/// Something that a strategy could read as it makes a choice.
#[derive(Clone, Debug)]
pub struct Feature {
    pub site: SiteId,
    pub choice: ChoiceId,
    /// Holds the option, or the pick of a rule.
    pub option: Option<Slot>,
    pub expr: Expr,
}

/// Works out features, and puts a question of its own to whoever runs the program. That has one more value, the list of
/// the features. For a decision, the rule of usual play follows, and the answer after the last option is to play as usual.
#[derive(Clone, Debug, Default)]
pub struct FeatureProbe {
    /// Among the game's features. These come first in the list.
    pub of_question: Range<usize>,
    /// Then come those of each option but passing: by rule, or under `None` for a choice that is called.
    pub of_options: Vec<(Option<RuleId>, Range<usize>)>,
}

/// How a rule of a decision is put to a player.
#[derive(Clone, Debug)]
pub struct Offer {
    pub when: Expr,
    /// There is an option for each item. The slot is that of the rule's `pick`.
    pub items: Option<(Slot, Expr)>,
    /// Of an item.
    pub of: Option<Type>,
    /// What the rule calls an item.
    pub name: Option<String>,
    pub label: Template,
}

/// How the program itself answers for a seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    #[default]
    Usual,
    Random,
    /// It doesn't: whoever runs it is going to.
    Outside,
    Strategy(StrategyId),
}

impl Policy {
    pub fn of_code(code: Value) -> Self {
        let own = [Self::Usual, Self::Random, Self::Outside].into_iter().find(|policy| policy.code() == code);
        own.unwrap_or_else(|| Self::Strategy(StrategyId(code as u32 - 3)))
    }

    pub const fn code(self) -> Value {
        match self {
            Self::Usual => 0,
            Self::Random => 1,
            Self::Outside => 2,
            Self::Strategy(strategy) => 3 + strategy.0 as Value,
        }
    }
}

impl Strategy {
    pub fn expressions_for(&self, choice: ChoiceId) -> impl Iterator<Item = &Expr> {
        let worths = self.worths.get(&choice).into_iter().flatten().map(|worth| &worth.expr);
        self.ways.get(&choice).map(|way| &way.expr).into_iter().chain(worths)
    }
}

impl Choice {
    pub fn called(&self) -> Option<&Callable> {
        match &self.kind {
            ChoiceKind::Called(called) => Some(called),
            ChoiceKind::Decision { .. } => None,
        }
    }

    /// Whether it is called, and its file says how it is usually answered.
    pub fn has_usual(&self) -> bool {
        self.called().is_some_and(|called| called.usual.is_some())
    }

    pub fn is_sealed(&self) -> bool {
        self.called().is_some_and(|called| called.is_sealed)
    }

    /// The position of `player` among its values.
    pub fn player_index(&self) -> usize {
        self.values.iter().position(|(.., slot)| *slot == self.player).unwrap_or(0)
    }

    /// How many values stand for one option: for a decision, a rule and what it picks.
    pub fn width(&self) -> usize {
        if self.called().is_some() { 1 } else { 2 }
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        self.ask.iter().chain(self.called().and_then(|called| called.label.as_ref()))
    }

    pub fn options_and_usual(&self) -> impl Iterator<Item = &Expr> {
        self.called()
            .into_iter()
            .flat_map(|called| called.options.iter().chain(called.usual.iter().map(|way| &way.expr)))
    }

    /// All that it works out, but for strategies and offers.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.options_and_usual().chain(self.templates().flatten().filter_map(Segment::expression))
    }
}

impl Offer {
    pub fn pick(&self) -> Option<(&str, &Type, Slot)> {
        Some((self.name.as_ref()?, self.of.as_ref()?, self.items.as_ref()?.0))
    }

    /// What decides whether it is offered, and how often.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.items.iter().map(|(_, list)| list).chain([&self.when])
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.conditions().chain(self.label.iter().filter_map(Segment::expression))
    }
}
