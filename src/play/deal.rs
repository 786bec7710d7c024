//! Deals camps and roles, unless the input or a scenario has.

use crate::effects::EffectTable;
use crate::ir::{Column, Deal, EnumId, FormulaId, NONE, Table, Value};
use crate::limits;
use crate::runtime::{Fault, Halt, Machine};

/// A role and a camp.
type Card = (Value, Value);

pub fn deal(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    let Some(deal) = &table.game.deal else { return Ok(()) };
    let held = |player| (m.cell(Table::Players, player, Column::ROLE), m.cell(Table::Players, player, Column::CAMP));
    let mut cards: Vec<Card> = match &table.game.scenario {
        Some(scenario) if !scenario.seats.is_empty() => scenario.seats.clone(),
        _ => (1..=m.player_count).map(held).collect(),
    };
    if cards.iter().all(|card| *card == (NONE, NONE)) {
        cards = make_cards(m, table, deal).map_err(|Halt| m.blame(deal.site))?;
        m.chance.shuffle(&mut cards);
    }
    for (player, (role, camp)) in (1..=m.player_count).zip(cards) {
        *m.cell_mut(Table::Players, player, Column::ROLE) = role;
        let own_camp = deal.role_camps.get(role as usize).copied().filter(|_| camp == NONE);
        *m.cell_mut(Table::Players, player, Column::CAMP) = own_camp.unwrap_or(camp);
    }
    Ok(())
}

fn make_cards(m: &mut Machine, table: &EffectTable, deal: &Deal) -> Result<Vec<Card>, Halt> {
    let (camp_seats, role_seats) = (seats(m, table, &deal.camp_seats)?, seats(m, table, &deal.role_seats)?);
    let roles_of =
        |camp: Value| (0..).zip(&role_seats).filter(move |(role, _)| deal.role_camps[*role as usize] == camp);
    // A camp that gives no number has those of its roles, unless one of them gives none either.
    let size = |camp: Value| {
        let of_roles = roles_of(camp).next().and_then(|_| roles_of(camp).map(|(_, seats)| *seats).sum());
        camp_seats.get(camp as usize).copied().flatten().or(of_roles)
    };
    let camps: Vec<Value> = if camp_seats.is_empty() { vec![NONE] } else { (0..camp_seats.len() as Value).collect() };
    let open = camps.iter().filter(|camp| size(**camp).is_none()).count();
    let rest = m.player_count - camps.iter().filter_map(|camp| size(*camp)).sum::<Value>();
    if rest < 0 || (rest > 0 && open != 1) {
        let message = match open {
            2.. if rest > 0 => "the players cannot be dealt, because more than one camp leaves out `seats`".to_owned(),
            _ => format!(
                "the camps and roles have {} seats, but the game has {}",
                m.player_count - rest,
                crate::diagnostics::plural(m.player_count, "player")
            ),
        };
        return Err(m.fail(Fault::Deal(message)));
    }
    let mut cards = Vec::new();
    for camp in camps {
        let fixed: Value = roles_of(camp).filter_map(|(_, seats)| *seats).sum();
        let free = size(camp).unwrap_or(rest) - fixed;
        if free < 0 {
            let name = table.game.types.enums[EnumId::CAMP].member(camp).map_or("game", |camp| &camp.name);
            return Err(m.fail(Fault::Deal(format!(
                "the roles of `{name}` need {fixed} seats, but it has only {}",
                fixed + free
            ))));
        }
        for (role, seats) in roles_of(camp) {
            cards.extend(std::iter::repeat_n((role, camp), seats.unwrap_or(0) as usize));
        }
        // No role comes twice before all have come once.
        let mut pool: Vec<Value> = roles_of(camp).filter(|(_, seats)| seats.is_none()).map(|(role, _)| role).collect();
        m.chance.shuffle(&mut pool);
        cards.extend(
            pool.into_iter().cycle().chain(std::iter::repeat(NONE)).take(free as usize).map(|role| (role, camp)),
        );
    }
    Ok(cards)
}

fn seats(m: &mut Machine, table: &EffectTable, formulas: &[Option<FormulaId>]) -> Result<Vec<Option<Value>>, Halt> {
    let mut count =
        |formula| table.work_out(m, formula).and_then(|count| m.within("a number of seats", count, 0, limits::PLAYERS));
    formulas.iter().map(|formula| formula.map(&mut count).transpose()).collect()
}
