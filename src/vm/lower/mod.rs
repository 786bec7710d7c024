//! From a checked game to the flat program. What a round, a turn, a walk and an ending mean is written here, once.
//!
//! So is what everything costs: each `Spend` is placed here, and no pass may change where fuel runs out.

mod bags;
mod board;
mod builder;
mod choices;
mod course;
mod deal;
mod decisions;
mod dice;
mod distinct;
mod early;
mod effects;
mod endings;
mod events;
mod expressions;
mod grid;
mod grid_tables;
mod listeners;
mod lists;
mod looks;
mod measures;
mod nested;
mod option_counts;
mod option_domains;
mod pictures;
mod pieces;
mod probes;
mod queries;
mod records;
mod rounds;
mod sealing;
mod sets;
mod setup;
mod sight;
mod statements;
mod table;
mod templates;
mod timers;
mod walk;
mod worths;

use std::collections::HashMap;
use std::sync::Arc;

use bags::Bags;
use builder::Builder;
use early::EarlyReader;
use effects::EffectTable;
use events::Occasion;
use grid_tables::GridTable;
use indexmap::IndexMap;
use sets::Sets;
pub use sets::{Beginning, Run, WithSets, lower_with_sets};

use crate::lang::ir::{self, ChoiceId, DieId, EventId, Game, ListId, Slot, Stmt, Template, Value};
use crate::lang::secrecy::{Flow, Hidden};
use crate::vm::flat::{
    self, Constants, Formula, Function, FunctionId, Location, Operand, OptionLayout, Program, Purpose, Recording,
    SealedPlace, Tracing,
};

/// A step pays for about this many terms of code.
const TERMS_PER_STEP: u64 = 64;

pub fn lower(game: Arc<Game>, purpose: Purpose) -> Program {
    let effects = EffectTable::new(&game, purpose.has_agents);
    whole_program(&mut Lowering::new(&game, &effects, purpose), game.clone())
}

fn whole_program(lowering: &mut Lowering<'_>, game: Arc<Game>) -> Program {
    let (effects, purpose) = (lowering.effects, lowering.purpose);
    let set_up = lowering.set_up_stages();
    let opening = lowering.opening_stages();
    let [round, rounds, out_of_dice] =
        [Shared::Round, Shared::Rounds, Shared::OutOfDice].map(|shared| lowering.shared(shared));
    let is_measured = purpose.takes_measures && game.measures.iter().any(|measure| measure.event == EventId::END);
    let has_work = !effects.events[EventId::END].is_idle() || game.payoff.is_some() || is_measured;
    let end = has_work.then(|| lowering.shared(Shared::End));
    let has_worlds = lowering.keeps_records && lowering.hidden != Hidden::Nothing;
    let redeal = if has_worlds { game.redeal.as_ref() } else { None };
    let redeal = redeal.map(|(site, steps)| lowering.function(|b| b.redeal(*site, steps)));
    let recount = has_worlds.then(|| lowering.function(|b| b.recount()));
    let viewers = if purpose.has_agents { lowering.viewers() } else { Vec::new() };
    let worded = if purpose.has_agents { game.choices.len() } else { 0 };
    let wordings = (0..worded)
        .map(ChoiceId::from)
        .map(|id| flat::Wording { ask: lowering.shared(Shared::Ask(id)), label: lowering.shared(Shared::Label(id)) })
        .collect();
    let features = (0..game.features.len()).map(|index| lowering.shared(Shared::Feature(index))).collect();
    let formulas = (0..game.formulas.len()).map(|id| lowering.formula(id.into())).collect();
    let templates =
        game.templates.iter().map(|(site, template)| lowering.template(Some(*site), template, &[])).collect();
    let [player_name, square_text] =
        [game.player_name, game.board.as_ref().and_then(|board| board.show)].map(|given| {
            let (slot, (site, template)) = given.map(|(slot, template)| (slot, &game.templates[template]))?;
            Some(lowering.template(Some(*site), template, &[slot]))
        });
    let watches = game.watches.iter().map(|watch| lowering.watch(watch)).collect();
    let scenarios = game.scenarios.iter().map(|scenario| lowering.scenario(scenario)).collect();
    lowering.lower_pending();
    if has_worlds {
        looks::add_looks(&mut lowering.functions);
    }

    Program {
        purpose,
        functions: Arc::new(std::mem::take(&mut lowering.functions)),
        locations: lowering.locations.clone(),
        lists: lowering.lists.clone(),
        piles: lowering.piles.iter().flatten().copied().collect(),
        templates_peek: lowering.templates_peek,
        drawing: purpose.drawing,
        is_traced: purpose.tracing > Tracing::Off,
        keeps_records: lowering.keeps_records,
        hidden: lowering.hidden,
        viewers,
        recount,
        has_unlisted_play: (0..worded).map(|id| records::has_unlisted_play(&game, id.into())).collect(),
        sealed: lowering.sealed.clone(),
        needs_agents: lowering.needs_agents,
        payoffs: lowering.payoffs,
        readings: lowering.readings.clone(),
        open_events: lowering.open_events,
        option_layout: lowering.option_layout.clone(),
        watches,
        redeal,
        wordings,
        features,
        set_up,
        opening,
        round,
        rounds,
        out_of_dice,
        end,
        formulas,
        templates,
        player_name,
        square_text,
        scenarios,
        game,
    }
}

/// A function that is lowered once, when something first calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shared {
    Event(EventId, Occasion),
    Measures(EventId),
    OpenMeasures,
    EarlyValue(flat::Place, EarlyReader),
    Round,
    Rounds,
    OutOfDice,
    End,
    /// Tests the endings that name no event.
    Endings,
    /// Likewise, those from one index up to another.
    SomeEndings,
    /// Of a player or a piece.
    Walk(ir::Table),
    Land(ir::Table),
    SortPieces,
    Eliminate,
    Choice(ChoiceId),
    /// The text of its question, and of an option.
    Ask(ChoiceId),
    Label(ChoiceId),
    Feature(usize),
    Roll(DieId),
    /// The flag says that it is for a template.
    Peek(DieId, bool),
}

struct Lowering<'g> {
    game: &'g Game,
    effects: &'g EffectTable,
    purpose: Purpose,
    keeps_records: bool,
    hidden: Hidden,
    bags: Bags,
    /// By the site of each field of the input.
    early_readers: HashMap<ir::SiteId, EarlyReader>,
    /// The counts of missed and extra turns that no rule may raise, because nothing would heed them.
    refused_turn_counts: Vec<ir::Column>,
    has_called_choices: bool,
    needs_agents: bool,
    /// Who may be told the lines of a rule without `seen_by`; `None` where nobody is kept from any.
    flow: Option<Flow>,
    sealed: Vec<SealedPlace>,
    /// The living players as they were before a sealed answer, if one can eliminate.
    living_before: Option<ListId>,
    payoffs: Option<ListId>,
    readings: Vec<ListId>,
    /// The measured events in the middle of whose rules the game may end.
    interruptible: Vec<EventId>,
    open_events: Option<ListId>,
    option_layout: OptionLayout,
    functions: Vec<Function>,
    locations: Vec<Location>,
    lists: Vec<Vec<Value>>,
    shared: HashMap<Shared, FunctionId>,
    pending: Vec<(Shared, FunctionId)>,
    /// By die: the cards of a deck that are still to come.
    piles: Vec<Option<ListId>>,
    /// By role: its players, if nothing changes a role after the deal and an ending asks for them.
    holders: HashMap<Value, ListId>,
    distances: Option<Arc<Constants>>,
    /// From the rhombus around a hexagon to its squares, and back.
    hexagon_tables: [Option<Arc<Constants>>; 2],
    grid_tables: IndexMap<GridTable, Arc<Constants>>,
    /// Each has a row for each route.
    places_on_routes: Option<Arc<Constants>>,
    squares_of_routes: Option<Arc<Constants>>,
    /// The first of the lists of each square's neighbours.
    neighbours: Option<ListId>,
    templates_peek: bool,
    /// Present when the game is lowered with shortcuts.
    sets: Option<Sets<'g>>,
}

impl<'g> Lowering<'g> {
    fn new(game: &'g Game, effects: &'g EffectTable, purpose: Purpose) -> Self {
        let hidden = match purpose.hidden {
            _ if !purpose.has_agents => Hidden::Nothing,
            Some(known) => known,
            None => Hidden::in_game(game),
        };
        let keeps_records = match purpose.recording {
            Recording::Never => false,
            Recording::WhereHidden => hidden != Hidden::Nothing,
            Recording::Always => true,
        };
        let mut lowering = Self {
            keeps_records,
            hidden,
            game,
            effects,
            purpose,
            bags: if purpose.sorts_bags { Bags::of(game) } else { Bags::default() },
            early_readers: EarlyReader::of_fields(game),
            refused_turn_counts: game.idle_turn_counts(),
            has_called_choices: game.choices.iter().any(|choice| choice.called().is_some()),
            needs_agents: false,
            flow: keeps_records.then(|| Flow::of(game)),
            sealed: Vec::new(),
            living_before: None,
            payoffs: None,
            readings: Vec::new(),
            interruptible: Vec::new(),
            open_events: None,
            option_layout: OptionLayout::default(),
            functions: Vec::new(),
            locations: vec![Location::default()],
            lists: Vec::new(),
            shared: HashMap::new(),
            pending: Vec::new(),
            piles: Vec::new(),
            holders: HashMap::new(),
            distances: None,
            hexagon_tables: [None, None],
            grid_tables: IndexMap::new(),
            places_on_routes: None,
            squares_of_routes: None,
            neighbours: None,
            templates_peek: false,
            sets: None,
        };
        lowering.piles = game.dice.iter().map(|die| die.deck.then(|| lowering.new_list(Vec::new()))).collect();
        lowering.payoffs = game.payoff.map(|_| lowering.new_list(Vec::new()));
        if purpose.takes_measures {
            lowering.readings = game.measures.iter().map(|_| lowering.new_list(Vec::new())).collect();
            lowering.make_room_for_open_events();
        }
        lowering.make_room_for_sealing();
        lowering.lay_out_options();
        lowering
    }

    fn new_list(&mut self, items: Vec<Value>) -> ListId {
        self.lists.push(items);
        (self.game.lists.len() + self.lists.len() - 1).into()
    }

    fn build(&mut self, body: impl FnOnce(&mut Builder<'_, 'g>)) -> Function {
        self.build_with(false, body)
    }

    fn build_with(&mut self, uses_sets: bool, body: impl FnOnce(&mut Builder<'_, 'g>)) -> Function {
        let mut builder = Builder::new(self);
        builder.uses_sets = uses_sets;
        body(&mut builder);
        builder.finish()
    }

    fn function(&mut self, body: impl FnOnce(&mut Builder<'_, 'g>)) -> FunctionId {
        let function = self.build(body);
        ir::push(&mut self.functions, function)
    }

    fn shared(&mut self, shared: Shared) -> FunctionId {
        *self.shared.entry(shared).or_insert_with(|| {
            let id = ir::push(&mut self.functions, Function::default());
            self.pending.push((shared, id));
            id
        })
    }

    fn lower_pending(&mut self) {
        while let Some((shared, id)) = self.pending.pop() {
            let uses_sets = self.sets.as_ref().is_some_and(|sets| sets.is_live(id));
            self.functions[id] = self.build_with(uses_sets, |b| match shared {
                Shared::Event(event, occasion) => b.event(event, occasion),
                Shared::Measures(event) => b.measures(event),
                Shared::OpenMeasures => b.measure_open_events(),
                Shared::EarlyValue(place, reader) => b.early_value(place, reader),
                Shared::Round => b.round(),
                Shared::Rounds => b.rounds(),
                Shared::OutOfDice => b.out_of_dice(),
                Shared::End => b.end(),
                Shared::Endings => b.all_unnamed_endings(),
                Shared::SomeEndings => b.some_unnamed_endings(),
                Shared::Walk(table) => b.walk(table),
                Shared::Land(table) => b.land(table),
                Shared::SortPieces => b.sort_pieces(),
                Shared::Eliminate => b.eliminate(),
                Shared::Choice(id) => b.choice(id),
                Shared::Ask(id) => b.word_question(id),
                Shared::Label(id) => b.word_option(id),
                Shared::Feature(index) => b.feature(index),
                Shared::Roll(die) => b.roll(die),
                Shared::Peek(die, is_for_template) => b.peek(die, is_for_template),
            });
        }
    }

    fn formula(&mut self, id: ir::FormulaId) -> Formula {
        let formula = &self.game.formulas[id];
        match &formula.expr {
            ir::Expr::Const(value) => Formula::Constant(*value),
            ir::Expr::Get(place @ ir::Place::Slot(slot)) if self.game.variable(place).is_none() => Formula::Slot(*slot),
            _ => Formula::Function(self.function(|b| {
                b.early_reader = b.lowering.early_readers.get(&formula.site).copied();
                let value = b.formula(id);
                b.give_back(value);
            })),
        }
    }

    /// Its parameters are the values of `slots`.
    fn template(&mut self, site: Option<ir::SiteId>, template: &Template, slots: &[Slot]) -> FunctionId {
        self.function(|b| {
            b.early_reader = site.and_then(|site| b.lowering.early_readers.get(&site).copied());
            b.at_site(site, |b| b.template(template, slots))
        })
    }

    fn watch(&mut self, watch: &ir::Watched) -> FunctionId {
        let (site, template) = &self.game.templates[watch.shown];
        self.template(Some(*site), template, watch.each.map(|(_, slot)| slot).as_slice())
    }

    fn scenario(&mut self, scenario: &ir::Scenario) -> flat::Scenario {
        let mut steps = |statements: &[Stmt]| {
            self.function(|b| {
                let done = b.new_block();
                b.at_site(scenario.site, |b| b.body(statements, done));
                b.fall_into(done);
            })
        };
        flat::Scenario { given: steps(&scenario.given), play: scenario.play.as_deref().map(steps) }
    }
}

fn constant(value: Value) -> Operand {
    Operand::Constant(value)
}
