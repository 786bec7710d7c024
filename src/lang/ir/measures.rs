//! What a designer asks of a game. Play never depends on any of it.

use super::{EventId, Expr, Fold, ListId, Op, SiteId, Slot, Table, TemplateId, Type};

#[derive(Clone, Debug)]
pub struct Measure {
    pub name: String,
    pub site: SiteId,
    pub event: EventId,
    pub each: Option<(Slot, Expr)>,
    pub when: Expr,
    pub value: Expr,
    /// The value is a condition.
    pub is_rate: bool,
    pub by: Option<Grouping>,
    /// Holds the steps that it has taken in this game, or `NONE` once it has failed.
    pub steps: Slot,
    /// It picks out games, and is no figure of the report.
    pub is_search: bool,
}

#[derive(Clone, Debug)]
pub struct Grouping {
    pub key: Expr,
    pub of: Type,
    /// As the file has it.
    pub text: String,
}

/// A value that a trace tells whenever it changes.
#[derive(Clone, Debug)]
pub struct Watched {
    pub text: String,
    /// It has a value for each row of this table, which the slot holds.
    pub each: Option<(Table, Slot)>,
    pub shown: TemplateId,
}

impl Measure {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let (list, key) = (self.each.iter().map(|(_, list)| list), self.by.iter().map(|by| &by.key));
        list.chain([&self.when, &self.value]).chain(key)
    }

    fn is_taken_once(&self) -> bool {
        matches!(self.event, EventId::SETUP | EventId::END)
    }

    /// Whether a game gives it one value at most.
    pub fn is_of_a_game(&self) -> bool {
        self.is_taken_once() && self.each.is_none()
    }

    /// Whether a game gives it one value at most for each seat.
    pub fn is_of_a_seat(&self) -> bool {
        self.is_taken_once() && self.each.as_ref().is_some_and(|(_, list)| has_no_player_twice(list))
    }

    /// How many numbers make a reading: the value, then its group if there are groups, then its seat if it has one.
    pub fn reading_size(&self) -> usize {
        1 + usize::from(self.by.is_some()) + usize::from(self.is_of_a_seat())
    }
}

/// False for a list of anything but players.
fn has_no_player_twice(list: &Expr) -> bool {
    match list {
        Expr::Const(_) => [ListId::PLAYERS, ListId::LIVING, ListId::WINNERS].map(Expr::list).contains(list),
        Expr::Op(Op::WithRole(_), ..) => true,
        Expr::Op(Op::Copy(_) | Op::Sole(_), inner, _) => has_no_player_twice(&inner[0]),
        Expr::Query(query) => {
            let keeps_items = !matches!(query.fold, Fold::Collect(_)) || query.value == Expr::slot(query.slot);
            keeps_items && has_no_player_twice(&query.source)
        }
        _ => false,
    }
}
