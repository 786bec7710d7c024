//! What players decide, and how.

use std::collections::HashMap;

use super::{ChoiceId, Expr, Param, Segment, SiteId, Slot, StrategyId, Template, Type, Value};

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

#[derive(Clone, Debug)]
pub struct Strategy {
    pub name: String,
    pub params: Vec<Param>,
    pub ways: HashMap<ChoiceId, Way>,
}

/// How a rule of a decision is put to a player.
#[derive(Clone, Debug)]
pub struct Offer {
    pub when: Expr,
    /// There is an option for each item. The slot is that of the rule's `pick`.
    pub items: Option<(Slot, Expr)>,
    /// Of an item.
    pub of: Option<Type>,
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
    /// What decides whether it is offered, and how often.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.items.iter().map(|(_, list)| list).chain([&self.when])
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.conditions().chain(self.label.iter().filter_map(Segment::expression))
    }
}
