//! Chance that is drawn before a forecast copies the state, so that all playouts share one draw.

use indexmap::IndexSet;

use crate::diagnostics::Problem;
use crate::ir::{
    Column, DieId, Draws, EventId, Expr, Field, FormulaId, Game, ListId, Op, Phase, Repeat, Rule, Shape, SiteId, Slot,
    Table, Target, visit_all,
};

pub fn before_forecast(game: &Game) -> Vec<Problem> {
    let (Some(forecast), Some(input)) = (&game.forecast, &game.input) else { return Vec::new() };
    let mut given = Given::default();
    given.scripts.extend((0..game.dice.len()).map(DieId::from).filter(|die| game.dice[*die].script.is_some()));
    for field in input.top_fields() {
        given.note(game, field, true, &[]);
    }
    let phases = phases_up_to(game, forecast.after);
    let after = &game.events[forecast.after].name;
    let warn = |site: SiteId, what: &str, help: &str| {
        let message = format!("{what} before the forecast starts, so all playouts share one draw");
        Problem::warning(game.sites[site].span, message)
            .related(game.sites[forecast.site].span, "the forecast")
            .help(help)
    };

    let formulas = early_formulas(game, &given, &phases).into_iter().map(|formula| &game.formulas[formula]);
    let formulas = formulas.filter(|formula| given.leaves_to_chance(&formula.expr)).map(|formula| formula.site);
    let rules = early_rules(game, &phases).into_iter().filter(|rule| draws(rule, &given)).map(|rule| rule.site);
    let help = format!("draw it in a `once` phase that comes after `{after}`, or let the input give it");
    let mut warnings: Vec<Problem> = formulas.chain(rules).map(|site| warn(site, "this draws chance", &help)).collect();

    let is_mixed = |deal: &&crate::ir::Deal| deal.camp_seats.len().max(deal.role_seats.len()) > 1;
    if let Some(deal) = game.deal.as_ref().filter(is_mixed).filter(|_| !given.prevents_dealing) {
        let help = "let the input give them, in a field with `into = \"player.role\"` or `into = \"player.camp\"`";
        warnings.push(warn(deal.site, "roles or camps are dealt", help));
    }
    warnings
}

/// What every input settles.
#[derive(Default)]
struct Given {
    slots: Vec<Slot>,
    /// In all their rows.
    columns: Vec<(Table, Column)>,
    scripts: Vec<DieId>,
    prevents_dealing: bool,
}

impl Given {
    /// `loops` are the variables of the fields around this one that go through a whole table.
    fn note(&mut self, game: &Game, field: &Field, is_reached: bool, loops: &[(Table, Slot)]) {
        let is_certain = is_reached && !field.optional && field.when.is_none_or(|when| is(game, when, &Expr::TRUE));
        let mut loops = loops.to_vec();
        if let Some(Repeat::Each(slot, _, list)) = field.repeat {
            let tables = [
                (Table::Players, ListId::PLAYERS),
                (Table::Players, ListId::LIVING),
                (Table::Squares, ListId::SQUARES),
            ];
            let whole = tables.into_iter().find(|(_, rows)| is(game, list, &Expr::list(*rows)));
            loops.extend(whole.map(|(table, _)| (table, slot)));
        }
        match field.into {
            // Such a die has a script even if no roll is given.
            Some(Target::Roll(die)) => self.scripts.push(die),
            Some(Target::Script(die)) if is_certain => self.scripts.push(die),
            Some(Target::Slot(slot)) if is_certain => self.slots.push(slot),
            Some(Target::Field(table, column, row)) if is_certain => {
                self.prevents_dealing |= table == Table::Players && [Column::ROLE, Column::CAMP].contains(&column);
                if covers(&game.formulas[row].expr, table, &loops) {
                    self.columns.push((table, column));
                }
            }
            _ => {}
        }
        if let Shape::Record(parts) = &field.shape {
            parts.iter().for_each(|(part, _)| self.note(game, part, is_certain, &loops));
        }
    }

    fn leaves_to_chance(&self, expr: &Expr) -> bool {
        expr.any_effects(|effects| match effects.draws {
            Draws::Die(die) => !self.scripts.contains(&die),
            Draws::Chance => true,
            Draws::Nothing | Draws::Answer => false,
        })
    }
}

/// Whether `row` comes to every row of the table in the course of the loops.
fn covers(row: &Expr, table: Table, loops: &[(Table, Slot)]) -> bool {
    match row {
        Expr::Op(Op::Present(_), inner, _) => covers(&inner[0], table, loops),
        Expr::Op(Op::PairRow, pair, _) => {
            pair[0] != pair[1] && pair.iter().all(|one| covers(one, Table::Players, loops))
        }
        _ => loops.iter().any(|(of, slot)| *of == table && *row == Expr::slot(*slot)),
    }
}

fn is(game: &Game, formula: FormulaId, expr: &Expr) -> bool {
    game.formulas[formula].expr == *expr
}

/// The `once` phases that may be played before the state is copied.
fn phases_up_to(game: &Game, after: EventId) -> Vec<&Phase> {
    let count = game.phases.iter().position(|phase| phase.event == after).map_or(0, |last| last + 1);
    game.phases[..count].iter().filter(|phase| phase.once && !is(game, phase.when, &Expr::FALSE)).collect()
}

/// Each `at`, the starting values that the input leaves open, and who acts in the phases.
fn early_formulas(game: &Game, given: &Given, phases: &[&Phase]) -> Vec<FormulaId> {
    let globals = game.globals.iter().enumerate().filter(|(index, _)| !given.slots.contains(&Slot::global(*index)));
    let columns = Table::ALL.into_iter().flat_map(|table| {
        let columns = game.columns(table).iter().enumerate();
        columns.filter(move |(index, _)| !given.columns.contains(&(table, (*index).into())))
    });
    let starts = globals.chain(columns).flat_map(|(_, variable)| &variable.starts).map(|(_, start)| *start);
    let has_tiles = given.columns.contains(&(Table::Squares, Column::TILE));
    let places = game.board.iter().filter(|_| !has_tiles).flat_map(|board| &board.placed).map(|(_, at)| *at);
    let of_phases = phases.iter().flat_map(|phase| phase.players.into_iter().chain([phase.when]));
    places.chain(starts).chain(of_phases).collect()
}

/// The rules of `setup`, of the phases and of the events that they raise. One that only applies without an input raises nothing.
fn early_rules<'a>(game: &'a Game, phases: &[&Phase]) -> Vec<&'a Rule> {
    let mut events: IndexSet<EventId> = phases.iter().map(|phase| phase.event).chain([EventId::SETUP]).collect();
    events.extend(phases.iter().any(|phase| phase.turns).then_some(EventId::MISSED_TURN));
    let (mut rules, mut done) = (Vec::new(), 0);
    while let Some(&event) = events.get_index(done) {
        for rule in game.events[event].rules.iter().map(|rule| &game.rules[*rule]) {
            if rule.when != Expr::FALSE {
                visit_all(&rule.body, &mut |statement| events.extend(statement.raises()));
                rules.push(rule);
            }
        }
        done += 1;
    }
    rules
}

fn draws(rule: &Rule, given: &Given) -> bool {
    let mut parts: Vec<&Expr> = rule.each.iter().chain(&rule.pick).map(|(_, list)| list).chain([&rule.when]).collect();
    visit_all(&rule.body, &mut |statement| parts.extend(statement.expressions()));
    let has_choice = rule.pick.as_ref().is_some_and(|(_, list)| !matches!(list, Expr::Op(Op::Sole(_), ..)));
    has_choice || parts.into_iter().any(|part| given.leaves_to_chance(part))
}
