//! From what the input gave to the moment after `setup`.

use std::collections::VecDeque;

use super::deal::deal;
use crate::effects::{EffectTable, Watch};
use crate::ir::{Column, EventId, Expr, Faces, FormulaId, Owner, Slot, Table, Value, Variable};
use crate::limits;
use crate::runtime::{Halt, Machine};

pub fn seat_players(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    let formula = table.game.player_count;
    let count = table.work_out(m, formula)?;
    m.seat_players(count).map_err(|Halt| m.blame(table.game.formulas[formula].site))
}

pub fn lay_board(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    let Some(board) = &table.game.board else { return Ok(()) };
    let extent = table.work_out(m, board.extent)?;
    m.lay_board(extent).map_err(|Halt| m.blame(board.site))?;
    // The input may ask about these tiles, so they are placed now as well as in their turn.
    place_tiles(m, table, |squares| squares.constant().is_some())
}

/// The players must be seated and the board laid. No ending is tested yet.
pub fn set_up(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    m.routes.clear();

    m.first_state_list = Some(m.lists.len());
    ready_dice(m, table)?;
    give_lists_room(m, table)?;
    place_tiles(m, table, |_| true)?;
    deal(m, table)?;
    give_starting_values(m, table)?;
    m.given.clear();
    table.events[EventId::SETUP].run_rules(m, table, Watch::Nothing)?;
    table.run_given(m)?;
    table.find_routes(m);
    Ok(())
}

fn ready_dice(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    for (index, spec) in table.game.dice.iter().enumerate() {
        let mut die = m.dice[index];
        let (lowest, highest) = match spec.faces {
            Faces::Between(lowest, highest) => (table.work_out(m, lowest)?, table.work_out(m, highest)?),
            Faces::List(faces) => {
                let faces = table.work_out(m, faces)?;
                die.faces = Some(faces);
                (1, m.list(faces).len() as Value)
            }
        };
        let count = table.work_out(m, spec.count)?;
        let checked = m
            .count_between(lowest, highest)
            .and_then(|sides| Ok((sides, m.within("the number of dice", count, 1, limits::DICE)?)));
        (die.sides, die.count) = checked.map_err(|Halt| m.blame(spec.site))?;
        die.lowest = lowest;
        die.pile = spec.deck.then(|| m.new_list(VecDeque::new()));
        die.settle();
        m.dice[index] = die;
    }
    Ok(())
}

/// One value of the state: a slot of the game, or a position in a table.
type Spot = (Option<Table>, usize);

fn spot_mut(m: &mut Machine, spot: Spot) -> &mut Value {
    match spot {
        (None, slot) => m.slot_mut(slot.into()),
        (Some(table), position) => &mut m.tables[table as usize][position],
    }
}

/// Calls `see` for every value of the state that is `wanted`, with its row in the game's row slots.
fn each_spot(
    m: &mut Machine,
    table: &EffectTable,
    wanted: impl Fn(&Variable) -> bool,
    mut see: impl FnMut(&mut Machine, &Variable, Spot) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let game = &table.game;
    let [row_slot, other_slot] = game.row_slots;
    for (index, variable) in game.globals.iter().enumerate().filter(|(_, variable)| wanted(variable)) {
        see(m, variable, (None, Slot::global(index).index()))?;
    }
    for kind in [Table::Squares, Table::Players, Table::Pairs] {
        let rows = if kind == Table::Squares { m.first_square..=m.last_square } else { 1..=m.player_count };
        let others = if kind == Table::Pairs { 1..=m.player_count } else { 0..=0 };
        for (column, variable) in game.columns(kind).iter().enumerate().filter(|(_, variable)| wanted(variable)) {
            for (row, other) in rows.clone().flat_map(|row| others.clone().map(move |other| (row, other))) {
                m.spend(1)?;
                m.set(row_slot, row);
                m.set(other_slot, other);
                let row = if kind == Table::Pairs { m.pair_row(row, other) } else { row };
                see(m, variable, (Some(kind), m.position(kind, row, column.into())))?;
            }
        }
    }
    Ok(())
}

/// Each list in the state becomes one of its own, because those of the input must not change.
fn give_lists_room(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    each_spot(
        m,
        table,
        |variable| variable.of.item().is_some(),
        |m, _, spot| {
            m.spend(8)?;
            let (own, given) = (m.new_list(VecDeque::new()), *spot_mut(m, spot));
            *spot_mut(m, spot) = m.replace(own, given)?;
            Ok(())
        },
    )
}

fn place_tiles(m: &mut Machine, table: &EffectTable, is_due: impl Fn(&Expr) -> bool) -> Result<(), Halt> {
    let placed = table.game.board.iter().flat_map(|board| &board.placed);
    for (tile, squares) in placed.filter(|(_, squares)| is_due(&table.game.formulas[*squares].expr)) {
        let squares = table.work_out(m, *squares)?;
        for index in 0..m.list(squares).len() {
            // A square that this map lacks is `nowhere`, and is in no row.
            let position = m.position(Table::Squares, m.list(squares)[index], Column::TILE);
            if !m.given.contains(&(Some(Table::Squares), position))
                && let Some(cell) = m.tables[Table::Squares as usize].get_mut(position)
            {
                *cell = *tile;
            }
        }
    }
    Ok(())
}

fn give_starting_values(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    for player in (1..=m.player_count).filter(|_| table.game.board.is_some()) {
        if m.square_of(player) < 0 {
            *m.cell_mut(Table::Players, player, Column::SQUARE) = m.first_square;
        }
    }
    each_spot(
        m,
        table,
        |variable| variable.starts.len() > usize::from(table.game.fixed_start(variable).is_some()),
        |m, variable, spot| {
            let Some(start) = starting_formula(m, variable).filter(|_| !m.given.contains(&spot)) else { return Ok(()) };
            let (value, present) = (table.work_out(m, start)?, *spot_mut(m, spot));
            *spot_mut(m, spot) = if variable.of.item().is_some() { m.replace(present, value)? } else { value };
            Ok(())
        },
    )
}

fn starting_formula(m: &Machine, variable: &Variable) -> Option<FormulaId> {
    let row = m.get(m.game.row_slots[0]);
    let fits = |owner: Owner| match owner {
        Owner::Game => true,
        Owner::Tile(tile) => m.cell(Table::Squares, row, Column::TILE) == tile,
        Owner::Camp(camp) => m.cell(Table::Players, row, Column::CAMP) == camp,
        Owner::Role(role) => m.cell(Table::Players, row, Column::ROLE) == role,
    };
    variable.starts.iter().rfind(|(owner, _)| fits(*owner)).map(|(_, formula)| *formula)
}
