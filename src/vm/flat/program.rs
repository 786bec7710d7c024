//! A whole game, lowered.

use std::sync::Arc;

use super::{Function, FunctionId, Op, OptionLayout, Place};
use crate::lang::diagnostics::Span;
use crate::lang::ir::{Choice, EventId, Game, ListId, SiteId, Value, ids};
use crate::lang::secrecy::Hidden;

/// The observer's counters are one for each rule and choice, then these for counts that mean nothing, then those of the
/// options, then one for each square.
pub const SPARE_COUNTERS: usize = 8;

ids! {
    LocationId;
}

impl LocationId {
    /// Of code that many rules share. A fault in it belongs to the call that led there.
    pub const CALLER: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The rule, ending or setting.
    pub site: SiteId,
    /// The expression or statement in it; nowhere if the whole is meant.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tracing {
    #[default]
    Off,
    /// What rules say.
    Story,
    /// Also each rule that fires, and what it changes.
    Changes,
}

/// What is noted so that games can be drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Drawing {
    #[default]
    Nothing,
    Jumps,
    /// Also a snapshot after each turn.
    Frames,
}

/// In which games it can be kept what each seat is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recording {
    #[default]
    Never,
    WhereHidden,
    Always,
}

/// What a program is lowered for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purpose {
    /// What `Hidden::in_game` says, if the caller has asked it already.
    pub hidden: Option<Hidden>,
    pub tracing: Tracing,
    /// Without this, every choice is made as usual, and nothing else is lowered.
    pub has_agents: bool,
    pub recording: Recording,
    pub takes_measures: bool,
    /// How often each option is offered, and who takes it.
    pub counts_options: bool,
    /// Lists whose order no rule can tell are kept sorted. The odds stay the same, but text and seeded games may not.
    pub sorts_bags: bool,
    pub drawing: Drawing,
    /// What is drawn and told is noted by value, for the fingerprints of a saved game.
    pub notes_facts: bool,
}

impl From<Tracing> for Purpose {
    fn from(tracing: Tracing) -> Self {
        Self { tracing, ..Self::default() }
    }
}

/// How a choice is put to a player. Both are templates that take its values; the label takes an option too.
#[derive(Clone, Copy, Debug)]
pub struct Wording {
    pub ask: FunctionId,
    pub label: FunctionId,
}

/// State that may follow from a sealed answer.
#[derive(Clone, Copy, Debug)]
pub struct SealedPlace {
    pub place: Place,
    /// Holds its rows as they were before the first such answer. `None` for lists.
    pub before: Option<ListId>,
    pub is_own_row_open: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Formula {
    Constant(Value),
    /// Just the value in this slot.
    Slot(crate::lang::ir::Slot),
    Function(FunctionId),
}

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub given: FunctionId,
    pub play: Option<FunctionId>,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub game: Arc<Game>,
    pub purpose: Purpose,
    pub functions: Arc<Vec<Function>>,
    pub locations: Vec<Location>,
    /// The lists that come after the game's own, as they are before play.
    pub lists: Vec<Vec<Value>>,
    /// Those among them that hold the rest of a deck.
    pub piles: Vec<ListId>,
    /// Whether any template peeks at a die.
    pub templates_peek: bool,
    pub drawing: Drawing,
    pub is_traced: bool,
    pub keeps_records: bool,
    /// `Nothing` without agents.
    pub hidden: Hidden,
    /// For each variable with `seen_by`: the function that takes a row, and lists the players who see it.
    pub viewers: Vec<(Place, FunctionId)>,

    pub sealed: Vec<SealedPlace>,
    /// Whether it uses the agents' policies or streams.
    pub needs_agents: bool,
    /// Holds what the game was worth to each seat once it is over, if the file says how much.
    pub payoffs: Option<ListId>,
    /// By measure: what it has read in this game. Empty unless the program takes measures.
    pub readings: Vec<ListId>,
    /// The measured events whose rules are running, with their values, if the game may end in the middle of one.
    pub open_events: Option<ListId>,
    pub option_layout: OptionLayout,
    /// By watch: the template that shows it, which takes its player or square.
    pub watches: Vec<FunctionId>,

    /// The stages from seated players to the moment after `setup`.
    pub set_up: Vec<FunctionId>,
    /// The stages after those: the endings of `setup`, and each `once` phase.
    pub opening: Vec<(EventId, FunctionId)>,
    pub round: FunctionId,
    /// Plays rounds until the game is over.
    pub rounds: FunctionId,
    pub out_of_dice: FunctionId,
    /// `None` if nothing happens on `end`.
    pub end: Option<FunctionId>,

    /// The rest of these are only there for agents. This is the rule file's `redeal`, which takes the player.
    pub redeal: Option<FunctionId>,
    /// Works out again all that the program keeps count of, after the state has been changed from outside.
    pub recount: Option<FunctionId>,
    /// By choice.
    pub wordings: Vec<Wording>,
    /// By choice: whether its usual play can show the other seats something that none of its options would.
    pub has_unlisted_play: Vec<bool>,

    /// By feature. Each takes its choice's values, and an option.
    pub features: Vec<FunctionId>,

    pub formulas: Vec<Formula>,
    pub templates: Vec<FunctionId>,
    /// Takes the player.
    pub player_name: Option<FunctionId>,
    /// The board's `show`.
    pub square_text: Option<FunctionId>,
    pub scenarios: Vec<Scenario>,
}

impl Program {
    /// The function `out_of_dice`, if a script of the rule file can run out.
    pub fn when_a_script_ends(&self) -> Option<&FunctionId> {
        self.game.dice.iter().any(|die| die.script.is_some()).then_some(&self.out_of_dice)
    }

    /// All that comes before the first round.
    pub fn stages(&self) -> Vec<FunctionId> {
        self.set_up.iter().copied().chain(self.opening.iter().map(|(_, stage)| *stage)).collect()
    }

    /// These functions, and all that they call.
    pub fn reached_from(&self, first: impl IntoIterator<Item = FunctionId>) -> impl Iterator<Item = &Function> {
        let (mut reached, mut done) = (indexmap::IndexSet::<FunctionId>::from_iter(first), 0);
        while let Some(&id) = reached.get_index(done) {
            reached.extend(self.functions[id].callees());
            done += 1;
        }
        reached.into_iter().map(|id| &self.functions[id])
    }

    /// By choice: whether a search may answer it, far into a playout, by what other playouts have shown. That is so where
    /// usual play is random, in a game whose rounds have no chance and no secrets. With chance, such advice misleads.
    pub fn takes_advice(&self) -> Vec<bool> {
        let draws =
            |function: &Function| function.instructions().any(|instruction| matches!(instruction.op, Op::Draw(_)));
        let is_pure_skill = self.hidden == Hidden::Nothing && !self.reached_from([self.rounds]).any(draws);
        let is_random = |choice: &Choice| choice.called().is_some_and(|called| called.usual.is_none());
        self.game.choices.iter().map(|choice| is_pure_skill && is_random(choice)).collect()
    }

    pub fn size(&self) -> usize {
        self.functions.iter().map(Function::size).sum()
    }
}
