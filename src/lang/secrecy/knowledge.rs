//! Who knows a value.

use crate::lang::ir::{Expr, Place, Slot};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Known {
    #[default]
    ToAll,
    /// To the player who is in this slot.
    To(Slot),
    ToNobody,
}

impl Known {
    pub fn to(player: &Expr) -> Self {
        match player {
            Expr::Get(Place::Slot(slot)) => Self::To(*slot),
            _ => Self::ToNobody,
        }
    }

    /// Who knows both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::ToAll, only) | (only, Self::ToAll) => only,
            _ if self == other => self,
            _ => Self::ToNobody,
        }
    }

    pub fn includes(self, player: Self) -> bool {
        self == Self::ToAll || (self == player && player != Self::ToNobody)
    }
}

/// A value can be unknown for three reasons, which have different consequences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Knowledge {
    /// It comes from secret state, or from a roll that was peeked at.
    pub secret: Known,
    /// It comes from chance or from an answer, and has not been shown.
    pub drawn: Known,
    /// It follows from a sealed answer.
    pub sealed: Known,
}

impl Knowledge {
    pub fn secret(secret: Known) -> Self {
        Self { secret, ..Self::default() }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            secret: self.secret.and(other.secret),
            drawn: self.drawn.and(other.drawn),
            sealed: self.sealed.and(other.sealed),
        }
    }

    /// With each player's slot replaced by the one that they have from here on, if any.
    pub fn moved(self, slot_of: impl Fn(Slot) -> Option<Slot>) -> Self {
        let moved =
            |known| if let Known::To(slot) = known { slot_of(slot).map_or(Known::ToNobody, Known::To) } else { known };
        Self { secret: moved(self.secret), drawn: moved(self.drawn), sealed: moved(self.sealed) }
    }

    /// Once this slot holds somebody else.
    pub fn without(self, gone: Slot) -> Self {
        self.moved(|slot| (slot != gone).then_some(slot))
    }
}
