//! Pieces and cards.

use super::{Column, EnumId, EventId, FormulaId, Game, SiteId, Table, Type, Value, Variable};

/// Both formulas are about the player in the first of the game's `row_slots`.
#[derive(Clone, Copy, Debug)]
pub struct PieceKind {
    pub site: SiteId,
    pub each: Option<FormulaId>,
    /// A list of squares.
    pub start: FormulaId,
}

/// The cards of all packs are the members of one enumeration.
#[derive(Clone, Debug)]
pub struct Cards {
    pub of: EnumId,
    /// By card: the pack that it belongs to, and how often that has it.
    pub packs: Vec<Value>,
    pub copies: Vec<Value>,
    pub out_of_cards: EventId,
}

impl Game {
    /// Not where only pieces move, or only squares are marked.
    pub fn players_stand_on_squares(&self) -> bool {
        self.board.as_ref().is_some_and(|board| {
            (self.pieces.is_empty() && (board.grid.is_none() || !board.routes.is_empty()))
                || !self.columns(Table::Players)[Column::SQUARE].starts.is_empty()
                || self.ever_assigns(Table::Players, Column::SQUARE)
        })
    }

    /// A list of cards. Everyone can see how many it has, and their backs. Pair state only notes cards, and holds none.
    pub fn is_pile(&self, variable: &Variable) -> bool {
        self.cards.as_ref().is_some_and(|cards| variable.of.item() == Some(&Type::Enum(cards.of)))
            && !self.columns(Table::Pairs).iter().any(|note| note.span == variable.span)
    }

    /// Whether two pieces with the same state can stand for each other. They cannot if any state could name one of them,
    /// and lists are not compared.
    pub fn pieces_are_interchangeable(&self) -> bool {
        !self.pieces.is_empty()
            && !self.variables().any(|variable| self.types.holds_a_piece(&variable.of))
            && !self.columns(Table::Pieces).iter().any(|variable| variable.of.is_compound())
    }
}
