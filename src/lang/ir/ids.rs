//! Typed indices, and the places that the engine keeps for itself.

/// Every value is one of these: a number, 0 or 1, a seat, a square's number, an enumeration's
/// position, a text's index, or the handle of a list or record.
pub type Value = i64;

/// `nobody`, `nowhere` and `none`. As a row it is outside every table, so using it fails a bounds check.
pub const NONE: Value = -1;

/// Declares types that each index a `Vec` of their own.
macro_rules! ids {
    ($($(#[$about:meta])* $name:ident;)*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(index as u32)
            }
        }

        impl $name {
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        $crate::lang::ir::index_by!($name, Vec<T>);
        $crate::lang::ir::index_by!($name, [T]);
    )*};
}
pub(crate) use ids;

macro_rules! index_by {
    ($name:ident, $items:ty) => {
        impl<T> std::ops::Index<$name> for $items {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $items {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}
pub(crate) use index_by;

ids! {
    /// A variable of the game, of the input or of a rule.
    Slot;
    /// One piece of state in a row of a [`Table`].
    Column;
    /// A list that exists before play: a constant, or room for a result.
    ListId;
    /// An `add` of one item to a list, where it stands in the rules.
    AppendId;
    EnumId;
    RecordId;
    DieId;
    EventId;
    RuleId;
    EndingId;
    ChoiceId;
    StrategyId;
    MeasureId;
    ParamId;
    FormulaId;
    TemplateId;
    ScenarioId;
    /// Something in a rule file that an error can name.
    SiteId;
}

/// Appends an item and returns its id.
pub fn push<T, Id: From<usize>>(items: &mut Vec<T>, item: T) -> Id {
    items.push(item);
    (items.len() - 1).into()
}

/// Whose state a column is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Table {
    Players,
    Squares,
    Pairs,
    Pieces,
}

impl Table {
    /// In the order in which their state gets its starting values.
    pub const ALL: [Self; 4] = [Self::Squares, Self::Players, Self::Pairs, Self::Pieces];
    pub const COUNT: usize = Self::ALL.len();
}

impl Slot {
    pub const ROUND: Self = Self(0);
    pub const TURNS: Self = Self(1);
    /// The player whose beat it is.
    pub const ACTOR: Self = Self(2);
    pub const RESULT: Self = Self(3);
    pub const GAME_NUMBER: Self = Self(4);
    pub const MAP: Self = Self(5);
    /// Stands for `has_input` in a game that is checked only for reading.
    pub const HAS_INPUT: Self = Self(6);
    /// In a game that is played, the same slot is 1 from when a die's rule assigns its player's square until that event is over.
    pub const IS_PLACED: Self = Self(6);
    /// The fields of `move`.
    pub const MOVE_FROM: Self = Self(7);
    pub const MOVE_STEPS: Self = Self(8);
    pub const MOVE_DIRECTION: Self = Self(9);
    /// 1 while play goes down the seats.
    pub const IS_REVERSED: Self = Self(10);
    /// The seat that a phase of turns has come to, and the one that was given the next turn. Each is 0 for none.
    pub const LAST_SEAT: Self = Self(11);
    pub const NEXT_SEAT: Self = Self(12);
    /// The size of a grid.
    pub const ROWS: Self = Self(13);
    pub const COLUMNS: Self = Self(14);
    pub const PIECE_COUNT: Self = Self(15);
    pub const MOVE_PIECE: Self = Self(16);
    pub const RESERVED: u32 = 17;

    /// The slot of a piece of the game's state.
    pub const fn global(index: usize) -> Self {
        Self(Self::RESERVED + index as u32)
    }
}

impl Column {
    pub const ALIVE: Self = Self(0);
    pub const SQUARE: Self = Self(1);
    pub const TURNS_TO_MISS: Self = Self(2);
    pub const EXTRA_TURNS: Self = Self(3);
    pub const TURN_COUNTS: [Self; 2] = [Self::TURNS_TO_MISS, Self::EXTRA_TURNS];
    pub const ROLE: Self = Self(4);
    pub const CAMP: Self = Self(5);
    /// Of squares; those above are of players.
    pub const TILE: Self = Self(0);
    /// Of pieces, which have `SQUARE` too.
    pub const OWNER: Self = Self(0);
    pub const KIND: Self = Self(2);
}

impl ListId {
    pub const EMPTY: Self = Self(0);
    pub const PLAYERS: Self = Self(1);
    pub const LIVING: Self = Self(2);
    pub const SQUARES: Self = Self(3);
    pub const WINNERS: Self = Self(4);
    pub const RESERVED: usize = 5;

    pub const fn handle(self) -> Value {
        self.0 as Value
    }
}

impl EnumId {
    pub const TILE: Self = Self(0);
    pub const CAMP: Self = Self(1);
    pub const ROLE: Self = Self(2);
    pub const MAP: Self = Self(3);
    pub const PATH: Self = Self(4);
}

impl EventId {
    pub const SETUP: Self = Self(0);
    pub const ROUND_START: Self = Self(1);
    pub const ROUND_END: Self = Self(2);
    pub const END: Self = Self(3);
    pub const MISSED_TURN: Self = Self(4);
    pub const ENTER: Self = Self(5);
    pub const LAND: Self = Self(6);
    pub const ELIMINATED: Self = Self(7);
    pub const OUT_OF_DICE: Self = Self(8);
    pub const RESERVED: usize = 9;
}
