//! What on the table stands for each option of a question, so that a person can point at it.

use super::story::names;
use super::{Scene, View};
use crate::lang::ir::{Column, Expr, NONE, Table, Type, Value, cells, grid_place};
use crate::vm::picture::Layout;
use crate::vm::runtime::parts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Cell(usize),
    /// The pieces of this seat that are off the board.
    Tray(Value),
    Card(Value),
    Player(Value),
}

/// For each tap that an option takes, the spots that will do.
pub type Taps = Vec<Vec<Spot>>;

impl View<'_> {
    /// One for each label. Marks the pile of the scene from which cards are chosen.
    pub fn taps(&self, labels: &[String], layout: Option<&Layout>, scene: &mut Scene) -> Vec<Taps> {
        let Some(question) = &self.question else { return Vec::new() };
        let called = self.executable.game().choices[question.choice].called();
        let options = self.machine.state.list(question.options);
        let mut all = Vec::new();
        for (index, label) in labels.iter().enumerate() {
            all.push(match called.map(|called| &called.of) {
                None | Some(Type::Int | Type::Text) => named_in(label, layout, scene),
                Some(of) => self.spots_of(options[index], of, layout).into_iter().map(|spot| vec![spot]).collect(),
            });
        }
        let is_in = |cards: &[Value], spot: &Spot| !matches!(spot, Spot::Card(card) if !cards.contains(card));
        let spots = Vec::from_iter(all.iter().flatten().flatten().copied());
        let source = called.and_then(|called| called.options.as_ref());
        let is_read = |place| {
            let reads = |part: &Expr| matches!(part, Expr::Get(read) if cells::Place::of(read) == place);
            source.is_none_or(|source| source.contains(reads))
        };
        if spots.iter().any(|spot| matches!(spot, Spot::Card(_))) {
            let mut piles = scene.piles(self.player);
            match piles.find(|pile| is_read(pile.place) && spots.iter().all(|spot| is_in(&pile.cards, spot))) {
                Some(pile) => pile.is_offered = true,
                None => all.iter_mut().for_each(|taps| taps.retain(|tap| is_in(&[], &tap[0]))),
            }
        }
        all
    }

    /// Of a record, the cards and pieces come first, and then the squares, by the names of its fields.
    fn spots_of(&self, value: Value, of: &Type, layout: Option<&Layout>) -> Vec<Spot> {
        let (game, state) = (self.executable.game(), &self.machine.state);
        let cell_of = |square| layout.and_then(|layout| layout.cell_of(square)).map(Spot::Cell);
        let spot = match of {
            Type::Record(_) => {
                let mut fields = Vec::from_iter(parts(state, &game.types, value, of));
                fields.sort_by_key(|(_, of)| matches!(of, Type::Square | Type::Player));
                let mut spots = Vec::from_iter(fields.iter().flat_map(|(part, of)| self.spots_of(*part, of, layout)));
                spots.dedup();
                return spots;
            }
            _ if value == NONE => None,
            Type::Square => cell_of(value),
            Type::Player => Some(Spot::Player(value)),
            Type::Piece => match state.field(Table::Pieces, value, Column::SQUARE) {
                NONE => layout.map(|_| Spot::Tray(state.field(Table::Pieces, value, Column::OWNER))),
                square => cell_of(square),
            },
            Type::Enum(kind) if game.cards.as_ref().is_some_and(|cards| cards.of == *kind) => Some(Spot::Card(value)),
            _ => None,
        };
        Vec::from_iter(spot)
    }
}

/// Where an option is only a number or a text: the card, player or column that it is, or the one square that it names.
fn named_in(label: &str, layout: Option<&Layout>, scene: &Scene) -> Taps {
    let is_number = label.parse::<Value>().is_ok();
    if let Some((card, _)) = scene.cards.iter().find(|(_, face)| face.title == label && !is_number) {
        return vec![vec![Spot::Card(*card)]];
    } else if let Some(person) = scene.players.iter().find(|person| person.name == label && !is_number) {
        return vec![vec![Spot::Player(person.seat)]];
    }
    let cells = || layout.iter().flat_map(|layout| &layout.cells).enumerate();
    let is_in_column =
        |name: &str| grid_place(name).is_some() && name.trim_end_matches(|c: char| c.is_ascii_digit()) == label;
    let column = Vec::from_iter(cells().filter(|(_, cell)| is_in_column(&cell.label)).map(|(at, _)| Spot::Cell(at)));
    if !column.is_empty() {
        return vec![column];
    }
    let named = Vec::from_iter(cells().filter(|(_, cell)| names(label, cell.name())).map(|(at, _)| Spot::Cell(at)));
    if named.len() == 1 { vec![named] } else { Vec::new() }
}
