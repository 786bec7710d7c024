//! The whole of a checked game.

use indexmap::IndexSet;

use super::{
    Board, Choice, ChoiceId, Column, Die, DieId, Draws, EndingId, EnumId, EventId, Expr, FormulaId, Input, Line,
    Measure, Member, Offer, Output, Place, Policy, Reads, RuleId, Segment, SiteId, Slot, Stmt, Strategy, Table, Target,
    Template, TemplateId, Type, Types, Value, Watched, visit_all,
};
use crate::lang::diagnostics::{Sources, Span};

#[derive(Clone, Debug, Default)]
pub struct Game {
    pub sources: Sources,
    pub title: Option<String>,
    pub types: Types,
    pub texts: IndexSet<String>,
    /// Constant lists, and empty room for results.
    pub lists: Vec<Vec<Value>>,
    pub sites: Vec<Site>,
    pub formulas: Vec<Formula>,
    pub templates: Vec<(SiteId, Template)>,

    /// How many slots there are.
    pub slots: u32,
    /// How many `AppendId`s there are.
    pub appends: usize,
    pub params: Vec<Param>,
    /// State of the game. Its slots follow the reserved ones.
    pub globals: Vec<Variable>,
    /// State of players, squares, pairs and pieces, in the order of [`Table`].
    pub columns: [Vec<Variable>; Table::COUNT],
    /// Whose starting value is being worked out: the row, and for a pair the other player.
    pub row_slots: [Slot; 2],
    pub timers: Vec<Timer>,
    pub tick: FormulaId,

    pub player_count: FormulaId,
    pub player_name: Option<(Slot, TemplateId)>,
    pub deal: Option<Deal>,
    pub board: Option<Board>,
    pub dice: Vec<Die>,
    /// By the members of `piece_kind`.
    pub pieces: Vec<super::PieceKind>,
    pub piece_kind: Option<EnumId>,
    pub cards: Option<super::Cards>,

    pub events: Vec<Event>,
    pub phases: Vec<Phase>,
    /// Rules give the turn away, or reverse the order of play.
    pub changes_order: bool,
    /// Every phase for players says `turns = false`, so missed and extra turns are meant to do nothing.
    pub declines_turns: bool,
    pub reads_move: bool,
    /// The first of the slots that count the living: of no camp, and then of each. `None` if nothing asks.
    pub headcounts: Option<Slot>,
    pub rules: Vec<Rule>,
    /// In the order in which they are tested.
    pub endings: Vec<Ending>,
    pub forecast: Option<Forecast>,

    /// Those that are called, and then the decisions.
    pub choices: Vec<Choice>,
    /// Those of the file, and then one for each that is in use, with the parameters of that use.
    pub strategies: Vec<Strategy>,
    /// Those that `learn` tries.
    pub features: Vec<super::Feature>,
    /// Holds the player whom `payoff`, `redeal` and `position` are about.
    pub viewer: Slot,
    pub payoff: Option<FormulaId>,
    pub redeal: Option<(SiteId, Vec<Stmt>)>,
    pub position: Option<Vec<Line>>,
    /// No state is shown to people and agents as it stands.
    pub is_hidden: bool,
    /// Even so, they see the plan of the board, and their own square.
    pub shows_board_in_fog: bool,

    pub measures: Vec<Measure>,
    pub watches: Vec<Watched>,

    /// `None` also when the game was checked for play without an input.
    pub input: Option<Input>,
    pub output: Output,
    /// Those that it was checked with.
    pub scenarios: Vec<Scenario>,
}

#[derive(Clone, Debug)]
pub struct Site {
    /// The TOML path.
    pub name: String,
    pub span: Span,
}

/// An expression that stands by itself, outside any rule.
#[derive(Clone, Debug)]
pub struct Formula {
    pub site: SiteId,
    pub expr: Expr,
    /// It can be worked out only once the players are seated, or the board is laid.
    pub uses_players: bool,
    pub uses_board: bool,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    /// Where it was first declared.
    pub span: Span,
    /// Where its present value was given.
    pub value_span: Span,
    /// The value, as TOML.
    pub shown: String,
    /// The same, unless it depends on the players or the board.
    pub value: Option<Value>,
    pub of: Type,
    pub min: Option<Value>,
    pub max: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Not everyone may know it. All pair state is so in a game with secrets.
    pub is_secret: bool,
    /// The list of the players who see a secret, with its holder in `row_slots`. Without it, only its holder does.
    pub seen_by: Option<FormulaId>,
    /// It is a list that may have been shuffled, so whoever sees it sees what it holds, and not in which order.
    pub hides_order: bool,
    /// Which order that is, a bit for each level: 1 for that of its own items, 2 for that within each of those, and so on.
    pub shuffled_levels: u64,

    pub name: String,
    /// Nowhere, for the engine's own.
    pub span: Span,
    pub of: Type,
    /// Starting values. Of those whose owner fits, the last counts.
    pub starts: Vec<(Owner, FormulaId)>,
}

impl Variable {
    /// The engine keeps it for an entry of the rule file, whose path is its name. No expression can read it.
    pub fn is_bookkeeping(&self) -> bool {
        self.name.starts_with("endings.")
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Timer {
    pub event: EventId,
    pub place: TimerPlace,
}

#[derive(Clone, Copy, Debug)]
pub enum TimerPlace {
    Game(Slot),
    Player(Column),
}

/// How many seats each camp and role gets.
#[derive(Clone, Debug)]
pub struct Deal {
    pub site: SiteId,
    pub camp_seats: Vec<Option<FormulaId>>,
    pub role_seats: Vec<Option<FormulaId>>,
    pub role_camps: Vec<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub name: String,
    /// Nowhere, for a built-in one.
    pub span: Span,
    pub values: Vec<(String, Type, Slot)>,
    /// The value called `player`, which selects the rules of a role and a camp.
    pub player: Option<Slot>,
    /// The value called `square` or else room for the player's square, which selects the rules of a tile.
    pub square: Option<Slot>,
    pub choose: bool,
    pub decision: Option<ChoiceId>,
    /// In firing order.
    pub rules: Vec<RuleId>,
}

impl Event {
    /// The name of the die whose rolls raise it.
    pub fn die(&self) -> Option<&str> {
        self.name.strip_prefix("dice.")
    }
}

#[derive(Clone, Debug)]
pub struct Phase {
    pub event: EventId,
    pub players: Option<FormulaId>,
    pub when: FormulaId,
    /// The phase starts again until this holds. `when` fails wherever it does.
    pub until: Option<FormulaId>,
    pub once: bool,
    pub turns: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Game,
    Tile(Value),
    Camp(Value),
    Role(Value),
}

impl Owner {
    /// Whether a player has this role or camp, or a square this tile.
    pub fn has(self, subject: Expr) -> Expr {
        match self {
            Self::Game => Expr::TRUE,
            Self::Tile(tile) => subject.field(Table::Squares, Column::TILE).equals(Expr::Const(tile)),
            Self::Camp(camp) => subject.field(Table::Players, Column::CAMP).equals(Expr::Const(camp)),
            Self::Role(role) => subject.field(Table::Players, Column::ROLE).equals(Expr::Const(role)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub site: SiteId,
    pub event: EventId,
    pub owner: Owner,
    /// Loops around the rule, outermost first.
    pub each: Vec<(Slot, Expr)>,
    pub when: Expr,
    pub pick: Option<(Slot, Expr)>,
    pub body: Vec<Stmt>,
    /// Its `say`, if that is written below its `do`.
    pub late_say: Option<Span>,
    pub seen_by: Option<Expr>,
    /// The decision that it is by itself.
    pub decision: Option<ChoiceId>,
    /// In a decision, a rule without one fires for every agent as it does in usual play.
    pub offer: Option<Offer>,
}

#[derive(Clone, Debug)]
pub struct Ending {
    pub site: SiteId,
    pub on: Option<EventId>,
    pub when: Expr,
    pub winners: Expr,
    pub is_lost: bool,
    pub result: Value,
    pub error: Option<Template>,
    pub say: Option<Template>,
}

#[derive(Clone, Debug)]
pub struct Forecast {
    pub site: SiteId,
    pub after: EventId,
    pub playouts: FormulaId,
    pub ties: Vec<String>,
}

/// The parts of a scenario that are code.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub site: SiteId,
    /// Each seat's role and camp.
    pub seats: Vec<(Value, Value)>,
    pub scripts: Vec<(DieId, Value)>,
    pub agents: Vec<Policy>,
    /// For some choices, the texts of their answers, each with its place.
    pub answers: Vec<(ChoiceId, Vec<(String, Span)>)>,
    pub given: Vec<Stmt>,
    pub play: Option<Vec<Stmt>>,
    /// Conditions, each with a template that shows the values that it compares.
    pub expect: Vec<(FormulaId, TemplateId)>,
}

impl Game {
    pub fn members(&self, of: EnumId) -> &[Member] {
        &self.types.enums[of].members
    }

    pub fn columns(&self, table: Table) -> &Vec<Variable> {
        &self.columns[table as usize]
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.globals.iter().chain(self.columns.iter().flatten())
    }

    pub fn scripts(&self) -> &[super::Script] {
        self.input.as_ref().map_or(&[], |input| &input.scripts)
    }

    /// The position among the input's scripts of the one that answers this choice.
    pub fn script_of(&self, choice: ChoiceId) -> Option<usize> {
        self.scripts().iter().position(|script| script.choices.contains(&choice))
    }

    pub fn has_secrets(&self) -> bool {
        self.is_hidden || self.variables().any(|variable| variable.is_secret)
    }

    /// How many things the observer counts before its spare counters: the rules, and then the choices.
    pub fn counted(&self) -> usize {
        self.rules.len() + self.choices.len()
    }

    /// The starting value that everyone has, if it is known before play. Tables are filled with it.
    pub fn fixed_start(&self, variable: &Variable) -> Option<Value> {
        let (owner, formula) = variable.starts.first()?;
        if *owner == Owner::Game { self.formulas[*formula].expr.constant() } else { None }
    }

    /// Whether set-up has more to do for it than the tables hold already.
    pub fn works_out_start(&self, variable: &Variable) -> bool {
        variable.starts.len() > usize::from(self.fixed_start(variable).is_some())
    }

    /// The state that a place belongs to; `None` for a variable of a rule or of the input.
    pub fn variable(&self, place: &Place) -> Option<&Variable> {
        match place {
            Place::Slot(slot) => self.globals.get(slot.0.checked_sub(Slot::RESERVED)? as usize),
            Place::Field(table, column, ..) => Some(&self.columns(*table)[*column]),
        }
    }

    pub fn decision_of(&self, rule: &Rule) -> Option<ChoiceId> {
        rule.decision.or(self.events[rule.event].decision)
    }

    pub fn kinds_of_piece(&self) -> Value {
        self.piece_kind.map_or(1, |kinds| self.members(kinds).len().max(1) as Value)
    }

    /// One number for a piece of this kind on this square, or off the board.
    pub fn piece_in_key(&self, kind: Value, square: Value) -> Value {
        (square + 1) * self.kinds_of_piece() + kind
    }

    /// The reverse of `piece_in_key`.
    pub fn kind_and_square(&self, key: Value) -> (Value, Value) {
        (key % self.kinds_of_piece(), key / self.kinds_of_piece() - 1)
    }

    /// The rules that are options of a decision.
    pub fn offers_of(&self, decision: ChoiceId) -> impl Iterator<Item = (RuleId, &Offer)> {
        let rules =
            (0..).map(RuleId).zip(&self.rules).filter(move |(_, rule)| self.decision_of(rule) == Some(decision));
        rules.filter_map(|(id, rule)| Some((id, rule.offer.as_ref()?))).filter(|(_, offer)| offer.when != Expr::FALSE)
    }

    pub fn rule_name(&self, rule: RuleId) -> &str {
        &self.sites[self.rules[rule].site].name
    }

    /// `last_standing` for `[endings.last_standing]`, and the whole path for a camp's or a role's.
    pub fn ending_name(&self, ending: EndingId) -> &str {
        let path = &self.sites[self.endings[ending].site].name;
        path.strip_prefix("endings.").unwrap_or(path)
    }

    /// Those that a scenario means by a name: the ending of that name, or else all whose path ends in it.
    pub fn endings_called(&self, wanted: &str) -> Vec<EndingId> {
        let all = || (0..self.endings.len()).map(EndingId::from);
        let named: Vec<EndingId> = all().filter(|id| is_declared_as(self.ending_name(*id), wanted)).collect();
        let ends_in_it = |id: &EndingId| {
            let path = &self.sites[self.endings[*id].site].name;
            let mut starts = [0].into_iter().chain(path.match_indices('.').map(|(dot, _)| dot + 1));
            starts.any(|start| is_declared_as(&path[start..], wanted))
        };
        if named.is_empty() { all().filter(ends_in_it).collect() } else { named }
    }

    /// Calls `see` on every statement of the rules on an event.
    pub fn visit_event<'a>(&'a self, event: EventId, see: &mut impl FnMut(&'a Stmt)) {
        self.events[event].rules.iter().for_each(|rule| visit_all(&self.rules[*rule].body, see));
    }

    /// Calls `see` on every expression that is read, outermost only: those of the rules, endings, formulas and templates.
    pub fn visit_expressions<'a>(&'a self, see: &mut impl FnMut(&'a Expr)) {
        self.rules.iter().for_each(|rule| visit_reads(&rule.body, see));
        self.visit_deciding_expressions(see);
        let of_choices = self.choices.iter().flat_map(Choice::templates);
        let of_offers = self.rules.iter().flat_map(|rule| &rule.offer).map(|offer| &offer.label);
        let of_endings = self.endings.iter().flat_map(|ending| &ending.say);
        let shown =
            self.templates.iter().map(|(_, template)| template).chain(of_choices).chain(of_offers).chain(of_endings);
        shown.flatten().filter_map(Segment::expression).for_each(see);
    }

    /// All of those but the steps of rules, and text that is only shown.
    pub fn visit_deciding_expressions<'a>(&'a self, see: &mut impl FnMut(&'a Expr)) {
        for rule in &self.rules {
            rule.each.iter().chain(&rule.pick).map(|(_, list)| list).chain([&rule.when]).for_each(&mut *see);
            rule.offer.iter().flat_map(Offer::conditions).chain(&rule.seen_by).for_each(&mut *see);
        }
        self.choices.iter().flat_map(Choice::options_and_usual).for_each(&mut *see);
        self.strategies.iter().flat_map(|strategy| strategy.ways.values()).for_each(|way| see(&way.expr));
        let worths = self.strategies.iter().flat_map(|strategy| strategy.worths.values()).flatten();
        worths.map(|worth| &worth.expr).chain(self.features.iter().map(|feature| &feature.expr)).for_each(&mut *see);
        self.redeal.iter().for_each(|(_, steps)| visit_reads(steps, see));
        self.endings.iter().flat_map(|ending| [&ending.when, &ending.winners]).for_each(&mut *see);
        self.measures.iter().flat_map(Measure::expressions).for_each(&mut *see);
        self.formulas.iter().for_each(|formula| see(&formula.expr));
        self.endings.iter().flat_map(|ending| &ending.error).flatten().filter_map(Segment::expression).for_each(see);
    }

    pub fn ever_assigns(&self, table: Table, column: Column) -> bool {
        let mut assigns = false;
        for rule in &self.rules {
            visit_all(&rule.body, &mut |statement| assigns |= statement.writes_column(table, column));
        }
        assigns
    }

    /// Of `turns_to_miss` and `extra_turns`, those that are given but that neither a phase nor the rules heed.
    pub fn idle_turn_counts(&self) -> Vec<Column> {
        if self.declines_turns || self.phases.iter().any(|phase| phase.turns) {
            return Vec::new();
        }
        let fields: Vec<_> = self.input.iter().flat_map(Input::all_fields).collect();
        let is_given = |count: Column| {
            self.ever_assigns(Table::Players, count)
                || fields
                    .iter()
                    .any(|field| matches!(field.into, Some(Target::Field(Table::Players, own, _)) if own == count))
        };
        Column::TURN_COUNTS.into_iter().filter(|count| is_given(*count) && !self.rules_heed(*count)).collect()
    }

    /// Whether a count of turns is read for anything but its own next value.
    pub fn rules_heed(&self, count: Column) -> bool {
        let reads = |expr: &Expr| {
            expr.contains(|part| matches!(part, Expr::Get(Place::Field(Table::Players, own, ..)) if *own == count))
        };
        let mut readers = 0;
        self.visit_expressions(&mut |expr| readers += usize::from(reads(expr)));
        for rule in &self.rules {
            visit_all(&rule.body, &mut |statement| {
                if statement.writes_column(Table::Players, count) {
                    readers -= statement.expressions().into_iter().filter(|expr| reads(expr)).count();
                }
            });
        }
        readers > 0
    }

    /// Whether every game that gets through set-up has the same tiles from then on. In doubt, it has not.
    pub fn has_tiles_without_chance(&self) -> bool {
        let is_certain = |expr: &Expr| {
            let reads_state = |part: &Expr| match part {
                Expr::Get(Place::Field(Table::Squares, Column::TILE, ..)) => false,
                Expr::Get(place) => self.variable(place).is_some(),
                _ => false,
            };
            !expr.contains(reads_state)
                && !expr.any_effects(|effects| effects.draws != Draws::Nothing || effects.reads != Reads::Nothing)
        };
        let setup = &self.events[EventId::SETUP];
        // A rule that stops or eliminates may change what those after it do.
        let (mut is_undisturbed, mut are_certain) = (!setup.choose, true);
        for rule in setup.rules.iter().map(|rule| &self.rules[*rule]) {
            let mut expressions: Vec<&Expr> = rule.each.iter().map(|(_, list)| list).chain([&rule.when]).collect();
            let mut lays_tiles = false;
            visit_all(&rule.body, &mut |statement| {
                expressions.extend(statement.expressions());
                lays_tiles |= statement.writes_column(Table::Squares, Column::TILE);
                is_undisturbed &= *statement != Stmt::Stop
                    && statement.raises().is_empty()
                    && !statement.writes_column(Table::Players, Column::ALIVE);
            });
            let always_fires = rule.owner == Owner::Game && rule.pick.is_none() && rule.offer.is_none();
            are_certain &= !lays_tiles || (is_undisturbed && always_fires && expressions.into_iter().all(is_certain));
        }
        let mut placed = self.board.iter().flat_map(|board| &board.placed);
        are_certain
            && placed.all(|(_, squares)| !self.formulas[*squares].expr.has_side_effects())
            && !self.changes_in_play(Table::Squares, Column::TILE)
    }

    /// Whether a rule may assign a column of a table once `setup` is over.
    pub fn changes_in_play(&self, table: Table, column: Column) -> bool {
        let mut changes = false;
        for rule in self.rules.iter().filter(|rule| rule.event != EventId::SETUP) {
            visit_all(&rule.body, &mut |statement| changes |= statement.writes_column(table, column));
        }
        changes
    }
}

fn visit_reads<'a>(steps: &'a [Stmt], see: &mut impl FnMut(&'a Expr)) {
    visit_all(steps, &mut |statement| match statement {
        // Adding to a list is not reading it.
        Stmt::Discard(Expr::Op(op, operands, _)) if op.changes_a_list() => {
            if let Expr::Get(Place::Field(_, _, row, _)) = &operands[0] {
                see(row);
            }
            operands[1..].iter().for_each(&mut *see);
        }
        _ => statement.expressions().into_iter().for_each(&mut *see),
    });
}

/// The last part of a path, as a player would read it: "no bad left" for `camps.good.endings.no_bad_left`.
pub fn in_words(path: &str) -> String {
    let declared = path.split(" on ").next().unwrap_or(path);
    declared.rsplit('.').next().unwrap_or(declared).replace('_', " ")
}

/// A rule or an ending on several events is one for each, called as in `rules.toll on land`.
pub fn is_declared_as(name: &str, path: &str) -> bool {
    name.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(" on "))
}
