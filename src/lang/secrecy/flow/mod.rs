//! Follows secrets through the variables and conditions of rules, into their lines, their choices and the events that they raise.

mod opening;
mod scope;
mod statements;
mod values;

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use opening::{Opened, opened_by, square_of};
use scope::Scope;

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::cells;
use crate::lang::ir::{
    Column, EventId, Expr, Game, Op, Owner, Phase, Place, Rule, RuleId, Slot, Stmt, Table, TimerPlace, visit_all,
};
use crate::lang::secrecy::knowledge::{Knowledge, Known};
use crate::lang::secrecy::reads::{Slots, slots_in, written_by};
use crate::lang::secrecy::sealed::{Sealed, holder};

#[derive(Default)]
pub struct Flow {
    /// The choices that are given what their player cannot know, by the place of the call.
    pub mistakes: IndexMap<Span, Problem>,
    /// The lines of the story, by their rule and their place.
    pub lines: IndexMap<(RuleId, Span), Line>,
    /// The first state that not everyone sees and that a field of the input can get into, with the slot of that field.
    pub secret_from_input: Option<(cells::Place, Slot)>,
    /// The state that gets something of a sealed answer before a question, and whether that is only its holder's own.
    pub copies_of_answers: IndexSet<(cells::Place, bool)>,
}

/// Who knows all that a line rests on.
pub struct Line {
    pub known: Known,
    /// Who may be told it while an answer is still sealed.
    pub sealed: Known,
    /// Its own values are secret, and not only the reason why it is told.
    pub shows_a_secret: bool,
}

/// How an event may be reached, over all that raise it.
#[derive(Clone, Default)]
struct Arrival {
    control: Knowledge,
    values: HashMap<Slot, Knowledge>,
}

struct LoopHead {
    scope: Scope,
    /// The variables that each pass fills afresh.
    items: Vec<Slot>,
}

struct Walker<'g> {
    game: &'g Game,
    flow: Flow,
    sealed: Sealed,
    input_slots: Slots,
    /// Nobody leaves the game or turns it round, so each player keeps their neighbours.
    are_seats_fixed: bool,

    // These only narrow, and each that does has its event followed again.
    arrivals: Vec<Arrival>,
    /// By its body: what is known when a loop begins a pass.
    loop_heads: HashMap<*const Vec<Stmt>, LoopHead>,
    pending: IndexSet<EventId>,

    /// `None` outside the rules.
    event: Option<EventId>,
    rule: RuleId,
    /// A question may come after the present step, while an answer is sealed.
    leads_up: bool,
    /// The variables of the present rule that it puts into secret state, and who can see that.
    made_secret: HashMap<Slot, Known>,
    here: Scope,
    /// For each variable, how many tests were around its `let`.
    depths: HashMap<Slot, usize>,
    /// The variables of the functions and queries that are being worked out.
    inner_variables: Vec<(Slot, Knowledge)>,
    /// What the steps around the present one lay open.
    opened: Vec<Opened>,
}

impl Flow {
    pub fn of(game: &Game) -> Self {
        Self::with(game, Sealed::of(game))
    }

    pub(super) fn with(game: &Game, sealed: Sealed) -> Self {
        let mut eliminates = false;
        for rule in &game.rules {
            visit_all(&rule.body, &mut |statement| eliminates |= matches!(statement, Stmt::Eliminate(..)));
        }
        let mut walker = Walker {
            game,
            flow: Self::default(),
            sealed,
            input_slots: game.input.iter().flat_map(|input| input.top_fields()).map(|field| field.slot).collect(),
            are_seats_fixed: !eliminates && !game.changes_order,
            arrivals: vec![Arrival::default(); game.events.len()],
            loop_heads: HashMap::new(),
            pending: (0..game.events.len()).rev().map(EventId::from).collect(),
            event: None,
            rule: RuleId(0),
            leads_up: false,
            made_secret: HashMap::new(),
            here: Scope::default(),
            depths: HashMap::new(),
            inner_variables: Vec::new(),
            opened: Vec::new(),
        };
        walker.starting_values();
        game.phases.iter().for_each(|phase| walker.phase(phase));
        walker.timers();
        while let Some(event) = walker.pending.pop() {
            walker.follow_event(event);
        }
        walker.flow
    }
}

fn of_player(slot: Slot, column: Column) -> Place {
    Place::Field(Table::Players, column, Box::new(Expr::slot(slot)), Default::default())
}

impl<'g> Walker<'g> {
    fn arrive(&mut self, event: EventId, way: Arrival) {
        let arrival = &mut self.arrivals[event];
        let mut has_narrowed = arrival.control.narrow(&way.control);
        for (slot, value) in way.values {
            has_narrowed |= arrival.values.entry(slot).or_default().narrow(&value);
        }
        if has_narrowed {
            self.pending.insert(event);
        }
    }

    fn starting_values(&mut self) {
        let game = self.game;
        let starts = cells::Place::all(game)
            .flat_map(|(place, state)| state.starts.iter().map(move |(_, start)| (place, *start)));
        let tiles = game.board.iter().flat_map(|board| &board.placed);
        let tiles = tiles.map(|(_, at)| (cells::Place::Column(Table::Squares, Column::TILE), *at));
        let pieces = game.pieces.iter().map(|kind| (cells::Place::Column(Table::Pieces, Column::SQUARE), kind.start));
        for (place, start) in starts.chain(tiles).chain(pieces) {
            let value = self.value(&game.formulas[start].expr);
            self.note_input(place, &value);
        }
    }

    /// The state gets a value that rests on this.
    fn note_input(&mut self, place: cells::Place, value: &Knowledge) {
        let Some(field) = value.input else { return };
        if cells::Place::all(self.game).any(|(own, state)| own == place && (state.is_secret || self.game.is_hidden)) {
            self.flow.secret_from_input.get_or_insert((place, field));
        }
    }

    /// A step gives the state a value that rests on this.
    fn note_change(&mut self, place: &Place, value: &Knowledge) {
        let state = cells::Place::of(place);
        self.note_input(state, value);
        if !self.leads_up || value.sealed.is_to_all() {
            return;
        }
        let is_known_to = |player: &Expr| value.sealed.surely_includes(self.game, player);
        // Before their first answer, a player's own state holds nothing of one.
        let player = self.event.and_then(|event| self.game.events[event].player).map(Expr::slot);
        let is_before_own_answer = !self.sealed.lead_up.may_have_answered && !self.sealed.places.contains_key(&state);
        if !(is_before_own_answer && player.as_ref().is_some_and(is_known_to)) {
            self.flow.copies_of_answers.insert((state, holder(place).is_some_and(is_known_to)));
        }
    }

    /// Who sees what the engine itself keeps of the player in a slot. That a player has a step shows in fog too.
    fn own_state(&self, player: Slot, column: Column) -> Knowledge {
        let is_secret = self.game.columns(Table::Players)[column].is_secret;
        Knowledge::secret(if is_secret { Known::to(&Expr::slot(player)) } else { Known::default() })
    }

    /// Likewise, for state of which the story tells only its player in fog.
    fn fogged_state(&self, player: Slot, column: Column) -> Knowledge {
        if self.game.is_hidden {
            Knowledge::secret(Known::to(&Expr::slot(player)))
        } else {
            self.own_state(player, column)
        }
    }

    fn phase(&mut self, phase: &Phase) {
        let game = self.game;
        self.here = Scope::default();
        let mut control = Knowledge::default();
        if let Some((slot, players)) = game.events[phase.event].player.zip(phase.players) {
            let list = &game.formulas[players].expr;
            control = self.enter_loop(slot, list, &[]).and(&self.own_state(slot, Column::ALIVE));
            self.here.variables.insert(slot, Knowledge::default());
            if phase.turns {
                control.narrow(&self.own_state(slot, Column::TURNS_TO_MISS));
                control.narrow(&self.own_state(slot, Column::EXTRA_TURNS));
            }
        }
        control.narrow(&self.value(&game.formulas[phase.when].expr));
        if phase.turns
            && let Some((own, missing)) = game.events[phase.event].player.zip(game.events[EventId::MISSED_TURN].player)
        {
            let due = control.renamed(&|player| (*player == Expr::slot(own)).then(|| Expr::slot(missing)));
            let control = due.and(&self.fogged_state(missing, Column::TURNS_TO_MISS));
            self.arrive(EventId::MISSED_TURN, Arrival { control, ..Arrival::default() });
        }
        self.arrive(phase.event, Arrival { control, ..Arrival::default() });
    }

    fn timers(&mut self) {
        for timer in &self.game.timers {
            let place = match (timer.place, self.game.events[timer.event].player) {
                (TimerPlace::Game(slot), _) => Place::Slot(slot),
                (TimerPlace::Player(column), Some(player)) => of_player(player, column),
                (TimerPlace::Player(_), None) => continue,
            };
            let control = Knowledge::secret(Known::of_state(self.game, &place));
            self.arrive(timer.event, Arrival { control, ..Arrival::default() });
        }
    }

    /// Who knows that the rules of this owner are those that run.
    fn owner(&mut self, rule: &Rule) -> Knowledge {
        let event = &self.game.events[rule.event];
        let (row, table, column) = match rule.owner {
            Owner::Game => return Knowledge::default(),
            Owner::Role(_) => (event.player, Table::Players, Column::ROLE),
            Owner::Camp(_) => (event.player, Table::Players, Column::CAMP),
            Owner::Tile(_) => (event.square, Table::Squares, Column::TILE),
        };
        self.value(&row.map_or(Expr::FALSE, Expr::slot).field(table, column))
    }

    fn follow_event(&mut self, id: EventId) {
        let (game, event) = (self.game, &self.game.events[id]);
        let Arrival { control, mut values } = self.arrivals[id].clone();
        event.values.iter().for_each(|(.., slot)| _ = values.entry(*slot).or_default());
        (self.event, self.here) = (Some(id), Scope { variables: values, tests: vec![control], ..Scope::default() });
        if let Some((square, player)) = event.square.zip(event.player)
            && !self.here.variables.contains_key(&square)
        {
            self.opened.clear();
            let value = self.value(&Expr::Get(of_player(player, Column::SQUARE)));
            self.here.variables.insert(square, value);
        }
        for rule in &event.rules {
            self.rule = *rule;
            self.follow_rule(&game.rules[*rule]);
        }
    }

    fn follow_rule(&mut self, rule: &'g Rule) {
        let (game, mut outer) = (self.game, self.here.clone());
        self.leads_up = false;
        self.find_what_is_made_secret(rule);
        for (slot, value) in self.here.variables.clone() {
            self.here.variables.insert(slot, self.with_what_it_becomes(slot, value));
        }
        self.opened.clear();
        let owner = self.owner(rule);
        self.here.tests.push(owner);
        for (slot, list) in &rule.each {
            let passes = self.enter_loop(*slot, list, &rule.body);
            self.here.tests.push(passes);
        }
        if !rule.each.is_empty() {
            self.recall_loop_head(&rule.body, rule.each.iter().map(|(slot, _)| *slot).collect());
        }
        self.opened = opened_by(game, &rule.body);
        if rule.when.has_side_effects() {
            self.opened.clear();
        }
        let mut test = self.value(&rule.when);
        if let Some(offer) = &rule.offer {
            test.narrow(&self.value(&offer.when));
        }
        if let Some((slot, list)) = &rule.pick {
            test.narrow(&self.enter_loop(*slot, list, &rule.body));
            let picked = Knowledge { is_drawn: true, ..self.here.variables[slot].clone() };
            self.here.variables.insert(*slot, self.with_what_it_becomes(*slot, picked));
        }
        self.here.tests.push(test);
        self.statements(&rule.body, None);
        self.record_loop_head(&rule.body, None);

        if game.events[rule.event].choose {
            self.here.stops = self.here.tests_from(1).and(&self.here.stops);
        }
        self.here.leave_for(&outer);
        let always_fires = rule.when == Expr::TRUE && rule.each.is_empty() && rule.pick.is_none();
        if always_fires && rule.owner == Owner::Game && rule.offer.is_none() {
            for (slot, value) in &mut outer.variables {
                if self.here.variables.get(slot).is_some_and(|now| now.secret.is_to_all()) {
                    value.secret = Known::default();
                }
            }
        }
        outer.stops.narrow(&self.here.stops);
        self.here = outer;
    }

    /// A draw or an answer that the rule puts into secret state is as secret as that.
    fn find_what_is_made_secret(&mut self, rule: &Rule) {
        self.made_secret.clear();
        visit_all(&rule.body, &mut |statement| {
            // A card that leaves a pile is not made secret by that.
            let left = match statement {
                Stmt::Discard(Expr::Op(Op::Remove, operands, _)) => operands.first(),
                Stmt::Discard(Expr::Op(Op::Prepend, operands, _))
                    if let Expr::Op(Op::TakeOne, from, _) = &operands[1] =>
                {
                    from.first()
                }
                _ => None,
            };
            let mut written = Vec::from_iter(written_by(statement).into_iter().cloned());
            written.retain(|place| !(matches!(left, Some(Expr::Get(pile)) if pile == place) && self.is_pile(place)));
            if let Stmt::Walk(mover, ..) = statement {
                written.push(square_of(mover));
            }
            for place in &written {
                let (known, mut read) = (Known::of_state(self.game, place), Slots::new());
                if let (false, Some(value)) = (known.is_to_all(), statement.expressions().last()) {
                    slots_in(value, &mut read);
                }
                for slot in read {
                    self.made_secret.entry(slot).or_default().narrow(&known);
                }
            }
        });
    }

    fn with_what_it_becomes(&self, slot: Slot, mut value: Knowledge) -> Knowledge {
        if value.is_drawn
            && let Some(known) = self.made_secret.get(&slot)
        {
            // The state may be named by variables that come later, and until then it is nobody's.
            let is_named = |holder: &Expr| self.is_lasting(holder).then(|| holder.clone());
            value.secret.narrow(&known.renamed(&is_named));
        }
        value
    }
}
