//! A machine's board and state, as a layout and a snapshot.

use super::{Executable, Fallible, Machine};
use crate::lang::diagnostics::plural;
use crate::lang::ir::{Column, EnumId, NONE, Owner, Slot, Table, Type, Value, Variable};
use crate::limits;
use crate::vm::flat::{Cause, Cell, Place};
use crate::vm::picture::{Field, Fields, Layout, Mark, Path, Snapshot, Standing, Token};

const MOST_ITEMS: usize = 60;
/// A larger pile is drawn as how many it has of each card.
const MOST_CARDS: usize = 15;
const MOST_CHARACTERS: usize = 300;
/// Of a holder with more state than this, what is 0, false, empty or the holder itself is left out.
const FEW_FIELDS: usize = 8;

impl Machine {
    /// `None` in a game without a board.
    pub fn layout(&self) -> Option<Layout> {
        let mut layout = self.tiled(Layout::of(self.game.board.as_ref()?.topology, self.outline(), self.squares())?);
        if layout.is_grid() {
            return Some(layout);
        }
        let named = if layout.squares_in_a_cell == 1 { &mut layout.cells[..] } else { &mut [] };
        for cell in named {
            let Some((name, title)) = self.square_names(cell.square) else { continue };
            if self.map().is_some() {
                cell.label = self.text(name).to_owned();
            }
            cell.title = Some(self.text(title).to_owned()).filter(|title| !title.is_empty() && *title != cell.label);
        }
        let Some(map) = self.map() else { return Some(layout) };
        layout.path_kinds = self.game.members(EnumId::PATH).iter().map(|kind| kind.shown().to_owned()).collect();
        for (kind, neighbours) in map.neighbours.iter().take(layout.path_kinds.len()).enumerate() {
            for (from, others) in neighbours.iter().enumerate() {
                layout.paths.extend(others.iter().filter(|to| from < **to).map(|to| Path { kind, ends: [from, *to] }));
            }
        }
        Some(layout)
    }

    fn tiled(&self, layout: Layout) -> Layout {
        let layout = layout.with_tiles(self.game.members(EnumId::TILE));
        Layout { background: self.background_tile(&layout), ..layout }
    }

    /// The board's default or else a tile without rules that most squares have.
    fn background_tile(&self, layout: &Layout) -> Option<usize> {
        let has = |tile: Value, square| self.state.field(Table::Squares, square, Column::TILE) == tile;
        let is_plain = |tile: &Value| {
            2 * layout.cells.iter().filter(|cell| has(*tile, cell.square)).count() > layout.cells.len()
                && self.game.rules.iter().all(|rule| rule.owner != Owner::Tile(*tile))
        };
        let default = Some(self.game.board.as_ref()?.default_tile).filter(|tile| *tile != NONE);
        default.or_else(|| (0..layout.tiles.len() as Value).find(is_plain)).map(|tile| tile as usize)
    }

    /// Empty if it has too many sorts of card to draw.
    fn drawn_pile(&mut self, pile: Value) -> Fallible<Vec<(String, usize)>> {
        self.spend(self.state.list(pile).len() as Value / 4)?;
        let mut counted = Vec::from_iter(self.state.list(pile).iter().map(|card| (*card, 1)));
        if counted.len() > MOST_CARDS {
            let mut counts = std::collections::BTreeMap::new();
            for (card, _) in &counted {
                *counts.entry(*card).or_default() += 1;
            }
            // Where no two are alike, their order says more.
            if counts.len() < counted.len() {
                counted = counts.into_iter().collect();
            }
        }
        let Some(cards) = self.game.cards.as_ref().filter(|_| counted.len() <= MOST_ITEMS) else {
            return Ok(Vec::new());
        };
        let title = |card| self.game.types.enums[cards.of].member(card).map_or("none", |card| card.shown());
        Ok(counted
            .into_iter()
            .map(|(card, count)| (title(card).chars().take(MOST_CHARACTERS).collect(), count))
            .collect())
    }

    fn drawn_seats(&self) -> std::ops::RangeInclusive<Value> {
        1..=self.state.player_count().min(limits::DRAWN_PLAYERS)
    }

    fn tokens(&self) -> Vec<Token> {
        let token = |seat, kind, square| Token {
            owner: Some(seat),
            kind,
            square: Some(square).filter(|square| *square != NONE),
            is_out: self.state.field(Table::Players, seat, Column::ALIVE) == 0,
        };
        let player = |seat| token(seat, None, self.state.field(Table::Players, seat, Column::SQUARE));
        let kinds = self.game.piece_kind.map_or(&[][..], |kinds| self.game.members(kinds));
        let piece = |piece| {
            let [owner, kind, square] = [Column::OWNER, Column::KIND, Column::SQUARE]
                .map(|column| self.state.field(Table::Pieces, piece, column));
            let kind = if kinds.len() > 1 { kinds.get(kind as usize) } else { None };
            token(owner, kind.map(|kind| kind.shown().to_owned()), square)
        };
        let players =
            if self.game.players_stand_on_squares() { self.drawn_seats().map(player).collect() } else { Vec::new() };
        players.into_iter().chain(self.rows(Table::Pieces).map(piece)).collect()
    }
}

impl Executable {
    /// Its only fault is to run out of fuel.
    pub fn snapshot(&self, m: &mut Machine, layout: Option<&Layout>) -> Fallible<Snapshot> {
        let mut snapshot = Snapshot { game: self.fields(m, None, 0)?, ..Snapshot::default() };
        for seat in m.drawn_seats() {
            snapshot.players.push(self.standing(m, seat)?);
        }
        snapshot.players_left_out = m.state.player_count() as usize - snapshot.players.len();
        let Some(layout) = layout else { return Ok(snapshot) };
        snapshot.tokens = m.tokens();
        m.spend(snapshot.tokens.len() as Value)?;
        for cell in &layout.cells {
            let is_one_square = layout.squares_in_a_cell == 1;
            snapshot.marks.push(if is_one_square { self.mark(m, layout, cell.square)? } else { Mark::default() });
        }
        Ok(snapshot)
    }

    /// A square has the colour of the first player whom its state names.
    fn mark(&self, m: &mut Machine, layout: &Layout, square: Value) -> Fallible<Mark> {
        let columns = self.game().columns(Table::Squares).iter().enumerate();
        let owner = columns
            .filter(|(_, variable)| variable.of == Type::Player)
            .map(|(column, _)| m.state.field(Table::Squares, square, column.into()))
            .find(|player| *player != NONE);
        let tile = layout.drawn_tile(m.state.field(Table::Squares, square, Column::TILE));
        let text = self.program.square_text.map(|text| self.render_function(m, text, &[square]));
        let text = text.map(short).transpose()?.map(|text| text.unwrap_or_else(|| "?".to_owned())).unwrap_or_default();
        // A dot is how text shows an empty square.
        let text = if text == "." && layout.is_grid() { String::new() } else { text };
        Ok(Mark { tile, text, owner, fields: self.fields(m, Some(Table::Squares), square)? })
    }

    fn standing(&self, m: &mut Machine, seat: Value) -> Fallible<Standing> {
        Ok(Standing {
            name: self.shown(m, seat, &Type::Player)?.unwrap_or_else(|| format!("Player {seat}")),
            is_out: m.state.field(Table::Players, seat, Column::ALIVE) == 0,
            has_won: m.state.winners().binary_search(&seat).is_ok(),
            fields: self.fields(m, Some(Table::Players), seat)?,
        })
    }

    /// Of one row of a table or, without a table, of the game.
    fn fields(&self, m: &mut Machine, table: Option<Table>, row: Value) -> Fallible<Fields> {
        let game = self.game();
        let place_of = |index: usize| match table {
            Some(table) => Place::Column(table, index.into()),
            None => Place::Cell(Cell::of_slot(Slot::global(index))),
        };
        let variables = table.map_or(&game.globals, |table| game.columns(table));
        let is_declared = |variable: &Variable| variable.span != Default::default();
        let keeps_blanks =
            table != Some(Table::Squares) && variables.iter().filter(|v| is_declared(v)).count() <= FEW_FIELDS;
        m.spend(1 + variables.len() as Value / 4)?;
        let mut fields = Fields::new();
        for (index, variable) in variables.iter().enumerate() {
            let (place, of) = (place_of(index), &variable.of);
            let Some(value) = m.state.address(place, row).map(|address| m.state.values[address]) else { continue };
            let items = of.item().map(|_| super::parts(&m.state, &game.types, value, of).count());
            let is_blank = items.map_or(value == of.blank(), |items| items == 0);
            let is_drawn = matches!(
                place,
                Place::Column(Table::Players, Column::ALIVE) | Place::Column(Table::Squares, Column::TILE)
            );
            let is_unused = place == Place::Column(Table::Players, Column::SQUARE) && !game.players_stand_on_squares();
            let is_holder = table == Some(Table::Players) && *of == Type::Player && value == row;
            if is_drawn
                || is_unused
                || variable.is_bookkeeping()
                || (is_holder && !keeps_blanks)
                || (is_blank && !(keeps_blanks && is_declared(variable)))
            {
                continue;
            }
            let text = match items {
                Some(0) => "none".to_owned(),
                Some(items) if items > MOST_ITEMS => plural(items, "item"),
                _ => self.shown(m, value, of)?.unwrap_or_else(|| "?".to_owned()),
            };
            let text = if *of == Type::Square { text.trim_start_matches("square ").to_owned() } else { text };
            let cards = if game.is_pile(variable) { m.drawn_pile(value)? } else { Vec::new() };
            fields.push(Field { name: variable.name.replace('_', " "), text, cards });
        }
        Ok(fields)
    }

    /// `None` if a player's name has a fault.
    fn shown(&self, m: &mut Machine, value: Value, of: &Type) -> Fallible<Option<String>> {
        short(self.show(m, value, of))
    }
}

/// `None` for a text that has a fault.
fn short(text: Fallible<String>) -> Fallible<Option<String>> {
    match text {
        Ok(text) if text.chars().count() <= MOST_CHARACTERS => Ok(Some(text)),
        Ok(text) => Ok(Some(text.chars().take(MOST_CHARACTERS).chain(['…']).collect())),
        Err(fault) if fault.cause == Cause::Steps => Err(fault),
        Err(_) => Ok(None),
    }
}
