//! Who knows a value.

use super::sight::{holders, sees, surely_sees};
use crate::lang::ir::{Expr, Game, NONE, Op, Place, Slot, Table};

/// One thing that a player must be or see.
#[derive(Clone, Debug, PartialEq)]
enum Witness {
    Player(Expr),
    /// State with a `seen_by`.
    Viewer(Place),
    /// A condition on the player in the game's `viewer`.
    /// It holds only at once; later on, those who are known in the lasting way take its place.
    Whoever(Expr, Known),
    Nobody,
}

/// Those who are all of its witnesses at once. By default, everyone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Known(Vec<Witness>);

impl Known {
    pub fn to_nobody() -> Self {
        Self(vec![Witness::Nobody])
    }

    pub fn to(player: &Expr) -> Self {
        if player.has_side_effects() { Self::to_nobody() } else { Self(vec![Witness::Player(player.clone())]) }
    }

    /// A line that is told at once may go by this wider condition.
    pub fn or_at_once(self, condition: Expr) -> Self {
        Self(vec![Witness::Whoever(condition, self)])
    }

    /// To the player whose state it is.
    pub fn to_holder(place: &Place) -> Self {
        match place {
            Place::Field(Table::Players | Table::Pairs, ..) => Self::to(&holders(place)[0]),
            _ => Self::to_nobody(),
        }
    }

    pub fn of_state(game: &Game, place: &Place) -> Self {
        match game.variable(place) {
            Some(_) if game.is_hidden => Self::to_nobody(),
            Some(variable) if variable.seen_by.is_some() => {
                let is_unseen = sees(game, &Expr::slot(game.viewer), place) == Expr::FALSE;
                if is_unseen || holders(place).iter().any(Expr::has_side_effects) {
                    return Self::to_nobody();
                }
                Self(vec![Witness::Viewer(place.clone())])
            }
            Some(variable) if variable.is_secret => Self::to_holder(place),
            _ => Self::default(),
        }
    }

    pub fn is_to_all(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_to_nobody(&self) -> bool {
        self.0.contains(&Witness::Nobody)
    }

    /// Whether it takes the secrets of no player or of several, on any way that play may go.
    pub fn may_be_to_nobody(&self) -> bool {
        let on_any_way = self.renamed(&|holder| Some(holder.clone()));
        on_any_way.is_to_nobody() || on_any_way.0.iter().filter(|one| matches!(one, Witness::Player(_))).count() > 1
    }

    /// Leaves it to those who know both. Says whether they may be fewer.
    pub fn narrow(&mut self, other: &Self) -> bool {
        if self.is_to_nobody() {
            return false;
        } else if other.is_to_nobody() {
            *self = Self::to_nobody();
            return true;
        }
        let before = self.0.len();
        for witness in &other.0 {
            if !self.0.contains(witness) {
                self.0.push(witness.clone());
            }
        }
        self.0.len() > before
    }

    pub fn surely_includes(&self, game: &Game, player: &Expr) -> bool {
        self.0.iter().all(|witness| match witness {
            Witness::Player(only) => only == player,
            Witness::Viewer(place) => surely_sees(game, player, place) == Some(true),
            Witness::Whoever(..) | Witness::Nobody => false,
        })
    }

    /// That the player in the game's `viewer` knows it.
    pub fn condition(&self, game: &Game) -> Expr {
        let viewer = Expr::slot(game.viewer);
        let condition = |witness: &Witness| match witness {
            Witness::Player(only) => viewer.clone().equals(only.clone()),
            Witness::Viewer(place) => {
                // It may have been read in a branch that was not taken.
                let exists = |holder: &Expr| Expr::op(Op::Not, [holder.clone().equals(Expr::Const(NONE))]);
                holders(place).iter().map(exists).fold(Expr::TRUE, Expr::and).and(sees(game, &viewer, place))
            }
            Witness::Whoever(condition, _) => condition.clone(),
            Witness::Nobody => Expr::FALSE,
        };
        self.0.iter().map(condition).fold(Expr::TRUE, Expr::and)
    }

    /// With each player or square named anew. What rests on one that has no name any more is known to nobody.
    pub fn renamed(&self, name: &impl Fn(&Expr) -> Option<Expr>) -> Self {
        let mut renamed = Self::default();
        for witness in &self.0 {
            let witness = match witness {
                Witness::Player(player) => name(player).map(Witness::Player),
                Witness::Viewer(place) => with_holders(place, name).map(Witness::Viewer),
                Witness::Whoever(_, lasting) => {
                    renamed.narrow(&lasting.renamed(name));
                    continue;
                }
                Witness::Nobody => None,
            };
            renamed.narrow(&Self(vec![witness.unwrap_or(Witness::Nobody)]));
        }
        renamed
    }

    pub fn depends_on(&self, slot: Slot) -> bool {
        self.0.iter().any(|witness| match witness {
            Witness::Player(expr) | Witness::Whoever(expr, _) => expr.reads(slot),
            Witness::Viewer(place) => holders(place).iter().any(|holder| holder.reads(slot)),
            Witness::Nobody => false,
        })
    }
}

fn with_holders(place: &Place, name: &impl Fn(&Expr) -> Option<Expr>) -> Option<Place> {
    let Place::Field(table, column, _, at) = place else { return Some(place.clone()) };
    let mut named: Vec<Expr> = holders(place).iter().map(name).collect::<Option<_>>()?;
    let row = if named.len() == 2 { Expr::op(Op::PairRow, named) } else { named.remove(0) };
    Some(Place::Field(*table, *column, Box::new(row), *at))
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Knowledge {
    /// Who sees the secret state, or the roll that was peeked at, that it comes from.
    pub secret: Known,
    /// Who may know it while an answer is sealed.
    pub sealed: Known,
    /// It comes from chance or from an answer, and has not been shown.
    pub is_drawn: bool,
    /// The slot of a field of the input that it comes from.
    pub input: Option<Slot>,
}

impl Knowledge {
    pub fn secret(secret: Known) -> Self {
        Self { secret, ..Self::default() }
    }

    /// Says whether that was news.
    pub fn narrow(&mut self, other: &Self) -> bool {
        let before = (self.is_drawn, self.input);
        (self.is_drawn, self.input) = (self.is_drawn || other.is_drawn, self.input.or(other.input));
        self.secret.narrow(&other.secret) | self.sealed.narrow(&other.sealed) | (before != (self.is_drawn, self.input))
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.narrow(other);
        self
    }

    /// Once it is laid on the table.
    pub fn opened(self) -> Self {
        Self { sealed: self.sealed, ..Self::default() }
    }

    pub fn renamed(&self, name: &impl Fn(&Expr) -> Option<Expr>) -> Self {
        Self { secret: self.secret.renamed(name), sealed: self.sealed.renamed(name), ..*self }
    }

    /// The slot is about to hold something else.
    pub fn forget(&mut self, slot: Slot) {
        for known in [&mut self.secret, &mut self.sealed] {
            if known.depends_on(slot) {
                *known = Known::to_nobody();
            }
        }
    }
}
