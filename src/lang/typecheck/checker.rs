//! What the type checker keeps while it works, grouped by how long it holds. stages.rs has the order of the work.

use std::collections::HashSet;
use std::rc::Rc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::code::inference::Wants;
use super::stages::Stage;
use super::{Mode, NamedScenario, Survey};
use crate::lang::diagnostics::{Problem, Span, candidates};
use crate::lang::ir::{self, Expr, Formula, FormulaId, Game, ListId, ParamId, Site, SiteId, Slot, Type, Value};
use crate::lang::rulefile::model::RuleFile;
use crate::lang::rulefile::{At, Data, RuleSet};
use crate::lang::syntax::ast::{Name, Node, TypeName};
use crate::limits;

/// A mistake was found, and is among the checker's problems.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

type Signature = Rc<[(Name, TypeName)]>;

#[derive(Clone, Debug)]
pub struct Typed {
    pub expr: Expr,
    pub of: Type,
}

impl Expr {
    pub(super) fn typed(self, of: Type) -> Typed {
        Typed { expr: self, of }
    }
}

/// A name that the whole game can read.
#[derive(Clone, Debug)]
pub enum Global {
    Param(ParamId, Typed),
    Input(Slot, Type),
    /// A field of the input that comes later than the one being checked.
    Unread,
    /// A field of each game, as a field after the games sees it.
    OfOneGame,
    /// A field of the input, in a game that is played without one.
    Absent,
    /// Its declaration has a mistake, so its uses stay silent.
    Broken,
}

#[derive(Clone)]
pub struct Local {
    pub name: String,
    pub value: Checked<Typed>,
    pub assignable: bool,
    /// The value is the [box](ir::Callable::is_boxed) of an answer, and the name stands for what is in it.
    pub is_boxed: bool,
    /// The expression that gave its value or its items, and the type of that.
    pub source: Option<(Span, Type)>,
}

impl Local {
    pub fn fixed(name: String, value: Checked<Typed>) -> Self {
        Self { name, value, assignable: false, is_boxed: false, source: None }
    }
}

/// What an expression may do besides read.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Allowed {
    #[default]
    Reading,
    Chance,
    Anything,
}

/// A player who is choosing, and so may read only what they could know.
#[derive(Clone)]
pub struct Chooser {
    pub player: Expr,
    pub sight: Sight,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    /// A rule's `pick` sees no secret of another.
    Pick,
    /// A choice sees no roll to come either.
    Choice,
    /// A strategy sees nothing that is hidden either.
    Strategy,
}

pub struct Checker<'a> {
    pub set: &'a RuleSet,
    pub file: &'a RuleFile,
    pub mode: Mode,
    pub scenarios: &'a [NamedScenario<'a>],
    pub stage: Stage,

    pub game: Game,
    pub problems: Vec<Problem>,
    /// How many problems of scenarios have been taken out of those.
    pub mistakes_set_aside: usize,
    pub needs_input: Option<Problem>,
    /// Only for an editor.
    pub survey: Option<Survey>,
    /// What earlier checks of these rules have found to be wanted, and the same with what this one finds.
    pub inferred: Wants,
    pub wants: Wants,

    pub declared: Declared,
    pub scope: Scope<'a>,
    pub usage: Usage,
    pub parsed: ParseCache<'a>,
    room: Room,
}

/// What the stages up to `Stage::Input` declare, for all code to read.
#[derive(Default)]
pub struct Declared {
    pub globals: IndexMap<String, Global>,
    pub event_ids: HashMap<String, ir::EventId>,
    /// Only those that a rule, an ending or a measure is on.
    pub die_events: HashMap<ir::DieId, ir::EventId>,
    pub input_slots: HashMap<String, Slot>,
    pub strict_slot: Option<Slot>,
    /// The fields that script choices, each with the choice that it names, if not all.
    pub scripts: Vec<(SiteId, Option<At<String>>)>,
    /// Names of state, dice and events whose declaration has a mistake.
    pub broken: HashSet<String>,
    /// The first and last square, if no input can change them.
    pub known_squares: Option<(Value, Value)>,
    /// The type of a grid's directions.
    pub direction: Option<ir::EnumId>,
    /// By strategy.
    pub strategy_params: Vec<Vec<Local>>,
    /// By card: its own `copies`, until those are worked out.
    pub copies_given: Vec<Option<At<Data>>>,
    /// The settings for fields of members, each by its type, its member and its field.
    pub field_settings: Vec<([String; 3], At<Data>)>,
}

/// What the code that is being checked may see and do.
#[derive(Default)]
pub struct Scope<'a> {
    pub locals: Vec<Local>,
    pub allowed: Allowed,
    pub fold_params: bool,
    pub chooser: Option<Chooser>,
    pub may_choose: bool,
    /// The functions being written out, outermost first.
    pub calls: Vec<String>,
    pub loops: usize,
    /// The code is among the steps of an `after`, whose slots last until that ends.
    pub is_trying: bool,
    /// The code is on `enter` or `land`, so it may read `move`.
    pub has_move: bool,
    /// The names that the present rule's `pick` and `do` make, for when one is used too early.
    pub comes_later: Vec<&'a str>,
    pub is_seen_by: bool,
    /// The name of state of which only the length is being read.
    pub only_counted: Option<Span>,
    depth: usize,
}

/// What the code so far has used.
#[derive(Default)]
pub struct Usage {
    /// This and the next three are for `Stage::Whole`.
    pub read_params: HashSet<String>,
    pub read_fields: HashSet<(ir::EnumId, String)>,
    /// Parameters whose name a parent uses for something built in.
    pub passed_over: HashSet<String>,
    pub counts_heads: bool,
    /// This and the next start afresh with each field of the input.
    pub uses_players: bool,
    pub uses_board: bool,
    pub probes: u32,
}

/// A function is written out at each call, but parsed only once.
#[derive(Default)]
pub struct ParseCache<'a> {
    pub functions: HashMap<&'a str, Rc<Node>>,
    pub signatures: HashMap<(Span, String), Signature>,
}

/// How much of the limits on code and on variables is taken.
#[derive(Clone, Copy)]
struct Room {
    terms: usize,
    next_slot: u32,
    /// Slots below this belong to something else for good.
    slot_floor: u32,
    slot_ceiling: u32,
}

impl<'a> Checker<'a> {
    pub fn new(set: &'a RuleSet, mode: Mode, scenarios: &'a [NamedScenario<'a>]) -> Self {
        let file = &set.file;
        let histories = file.endings.values().filter(|ending| ending.repeated.is_some()).count();
        let globals = file.state.game.len() + file.timers.game.len() + file.state.camp.len() + histories;
        let first_free = Slot::RESERVED + globals as u32;
        let game = Game {
            sources: set.sources.clone(),
            title: file.game.title.as_ref().map(|title| title.value.clone()),
            texts: [String::new()].into(),
            lists: vec![Vec::new(); ListId::RESERVED],
            sites: vec![Site { name: "the game".into(), span: Span::default() }],
            // Formula 0 stands in for one that has a mistake.
            formulas: vec![Formula { site: SiteId(0), expr: Expr::FALSE, uses_players: false, uses_board: false }],
            slots: first_free,
            ..Game::default()
        };
        let mut checker = Self {
            set,
            file,
            mode,
            scenarios,
            game,
            problems: set.problems.clone(),
            mistakes_set_aside: 0,
            needs_input: None,
            survey: None,
            inferred: Wants::default(),
            wants: Wants::default(),
            stage: Stage::Names,
            declared: Declared::default(),
            scope: Scope { fold_params: true, ..Scope::default() },
            usage: Usage::default(),
            parsed: ParseCache::default(),
            room: Room { terms: 0, next_slot: first_free, slot_floor: first_free, slot_ceiling: first_free },
        };
        let last_state = file.state.game.keys().chain(file.timers.game.keys()).last().map(|name| name.span);
        checker.game.row_slots = [(); 2].map(|()| checker.lasting_slot(last_state.unwrap_or_default()));
        checker
    }

    pub fn report(&mut self, problem: Problem) -> Reported {
        self.problems.push(problem);
        Reported
    }

    pub fn fail<T>(&mut self, problem: Problem) -> Checked<T> {
        Err(self.report(problem))
    }

    /// The names that a "did you mean" may offer.
    pub fn candidates<I: IntoIterator>(&self, known: I) -> impl Iterator<Item = I::Item> + use<I> {
        candidates(self.mistakes_set_aside + self.problems.len(), known)
    }

    /// A key that must be there.
    pub fn needed<'k, T>(&mut self, value: &'k Option<T>, site: SiteId, key: &str, help: &str) -> Checked<&'k T> {
        value.as_ref().ok_or_else(|| {
            let Site { name, span } = &self.game.sites[site];
            self.report(Problem::error(*span, format!("`{name}` needs `{key}`")).help(help))
        })
    }

    pub fn describe(&self, of: &Type) -> String {
        self.game.types.describe(of)
    }

    pub fn site(&mut self, name: impl Into<String>, span: Span) -> SiteId {
        ir::push(&mut self.game.sites, Site { name: name.into(), span })
    }

    pub fn intern(&mut self, text: &str) -> Value {
        self.game.texts.insert_full(text.to_owned()).0 as Value
    }

    pub fn constant_list(&mut self, items: impl IntoIterator<Item = Value>) -> Expr {
        Expr::list(ir::push(&mut self.game.lists, items.into_iter().collect()))
    }

    pub fn result_list(&mut self) -> ListId {
        ir::push(&mut self.game.lists, Vec::new())
    }

    /// A variable that lasts until the present scope ends.
    pub fn slot(&mut self, span: Span) -> Slot {
        if self.room.next_slot as usize >= limits::VARIABLES {
            let message = format!("the game has more than {} variables, which is the limit", limits::VARIABLES);
            if !self.problems.iter().any(|problem| problem.message == message) {
                self.report(Problem::error(span, message));
            }
            return Slot::ACTOR;
        }
        self.note_slot(Slot(self.room.next_slot), span);
        self.room.next_slot += 1;
        self.room.slot_ceiling = self.room.slot_ceiling.max(self.room.next_slot);
        self.game.slots = self.game.slots.max(self.room.next_slot);
        Slot(self.room.next_slot - 1)
    }

    pub fn lasting_slot(&mut self, span: Span) -> Slot {
        self.seal_slots();
        let slot = self.slot(span);
        self.seal_slots();
        slot
    }

    /// Gives up all slots that were ever used, so that code which runs inside that code has its own.
    pub fn seal_slots(&mut self) {
        (self.room.next_slot, self.room.slot_floor) = (self.room.slot_ceiling, self.room.slot_ceiling);
    }

    /// Checks code that is played apart from other such code, so that neither counts against the other's limits.
    pub fn apart<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.room;
        let result = inside(self);
        self.room = outer;
        result
    }

    pub fn bind(&mut self, name: &str, value: Typed) {
        self.scope.locals.push(Local::fixed(name.to_owned(), Ok(value)));
    }

    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let Scope { allowed, has_move, .. } = self.scope;
        let (locals, chooser, next_slot) = (self.scope.locals.len(), self.scope.chooser.clone(), self.room.next_slot);
        let result = inside(self);
        self.scope.locals.truncate(locals);
        (self.scope.allowed, self.scope.has_move, self.scope.chooser) = (allowed, has_move, chooser);
        if !self.scope.is_trying {
            self.room.next_slot = next_slot.max(self.room.slot_floor);
        }
        result
    }

    pub fn allowing<T>(&mut self, allowed: Allowed, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope.allowed, allowed);
        let result = inside(self);
        self.scope.allowed = outer;
        result
    }

    /// Checks code that may call a choice.
    pub fn choosing<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope.may_choose, true);
        let result = inside(self);
        self.scope.may_choose = outer;
        result
    }

    /// Guards the size of the code, which grows as functions are written out.
    pub fn count_terms(&mut self, terms: usize, span: Span) -> Checked<()> {
        let was_within = self.room.terms <= limits::CODE_SIZE;
        self.room.terms += terms;
        if self.room.terms <= limits::CODE_SIZE {
            return Ok(());
        } else if !was_within {
            return Err(Reported);
        }
        let message =
            format!("with its functions written out, the game passes the limit of {} terms", limits::CODE_SIZE);
        self.fail(Problem::error(span, message))
    }

    /// Guards its depth too.
    pub fn deeper<T>(&mut self, span: Span, inside: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.count_terms(1, span)?;
        if self.scope.depth > 2 * limits::NESTING {
            let message =
                format!("with its functions written out, this is nested more than {} deep", 2 * limits::NESTING);
            return self.fail(Problem::error(span, message));
        }
        self.scope.depth += 1;
        let result = inside(self);
        self.scope.depth -= 1;
        result
    }

    /// Checks an expression that stands by itself, and files it.
    pub fn formula(&mut self, site: SiteId, check: impl FnOnce(&mut Self) -> Checked<Expr>) -> FormulaId {
        let outer = (std::mem::take(&mut self.usage.uses_players), std::mem::take(&mut self.usage.uses_board));
        let checked = self.scoped(check);
        self.seal_slots();
        let Usage { uses_players, uses_board, .. } = self.usage;
        self.usage.uses_players |= outer.0;
        self.usage.uses_board |= outer.1;
        checked.map_or(FormulaId(0), |expr| {
            ir::push(&mut self.game.formulas, Formula { site, expr, uses_players, uses_board })
        })
    }
}
