//! What each operation reads, writes and draws. Every analysis asks here.

use super::{DieId, ListId, Op, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub reads: Reads,
    pub writes: Writes,
    pub draws: Draws,
    /// The list that it builds its result in.
    pub own_list: Option<ListId>,
}

/// What can change in play and decides the result, besides the operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reads {
    #[default]
    Nothing,
    /// The square of the player or piece that is its first operand.
    SquareOf(Table),
    /// Who is alive, the order of play, or which rows have a tile or a role.
    Tables,
    RollsToCome,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Writes {
    #[default]
    Nothing,
    /// The list that is its first operand.
    List,
    /// The positions that an ending remembers.
    History,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Draws {
    #[default]
    Nothing,
    Chance,
    /// Chance, or the die's script. A deck and a script remember the draw.
    Die(DieId),
    /// A player's answer.
    Answer,
}

impl Op {
    /// This has no arm for the rest, so that a new operation cannot pass as harmless.
    #[deny(clippy::wildcard_enum_match_arm)]
    #[rustfmt::skip]
    pub fn effects(&self) -> Effects {
        use Op::*;
        let none = Effects::default();
        match *self {
            Not | And | Or | If | Let(_) | Compare(_) | Arithmetic(_) | Abs | Param(_) | Lookup { .. } | Present(_)
            | SquareAt | PlayerAt | PairRow | SquareName | Ahead | Neighbours | Distance | RowOf | ColumnOf | At
            | Beside | Scripted(_) | Length | Item | RecordField(_) | Last | Contains | SameItems | AsText(_)
            | MaybeNowhere | Seen | Occurrences(_) | Entry(_) | Spread | Must(_) | Fail(_) | Tried | Probe(_) => none,

            List(list) | Range(list) | Copy(list) | Sole(list) | Squares(list, _) | Reversed(list) | Select(list, _)
            | Ranks(list, _) | Subsets(list, _) | Nested(list, _) | Opened(list, _) | Pack(list, _)
            | References(list, _) | Follow(list, _) => Effects { own_list: Some(list), ..none },

            Progress(table) | Further(table) => Effects { reads: Reads::SquareOf(table), ..none },
            Neighbour(_) | NextTile | ByPiece | LivingOf(_) => Effects { reads: Reads::Tables, ..none },
            WithRole(list) => Effects { reads: Reads::Tables, own_list: Some(list), ..none },
            RollsLeft(_) => Effects { reads: Reads::RollsToCome, ..none },

            Peek(die) => Effects { reads: Reads::RollsToCome, draws: Draws::Die(die), ..none },
            Roll(die) => Effects { draws: Draws::Die(die), ..none },
            Chance | RandomBetween | RandomItem | Toward => Effects { draws: Draws::Chance, ..none },
            Shuffled(list) => Effects { draws: Draws::Chance, own_list: Some(list), ..none },
            Choose(_) => Effects { draws: Draws::Answer, ..none },

            Append(_) | Prepend | SetItem | Extend | Replace | Remove | TakeOne => Effects { writes: Writes::List, ..none },
            TakeMany(list) => Effects { writes: Writes::List, own_list: Some(list), ..none },
            Shuffle => Effects { writes: Writes::List, draws: Draws::Chance, ..none },
            Recall(_) => Effects { writes: Writes::History, ..none },
        }
    }

    pub fn changes_a_list(&self) -> bool {
        self.effects().writes == Writes::List
    }
}
