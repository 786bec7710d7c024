//! Best play goes by the whole state, so it is right only where the chooser sees all of that.

use super::layouts::Layout;
use super::model::{Model, Part, Sight};
use super::unseen::is_token;
use super::walker::Walker;
use super::{Refusal, Secret};
use crate::lang::ir::Value;
use crate::vm::flat::Cell;

impl Model {
    fn is_hidden_from(&self, part: Part, player: Value) -> bool {
        match self.sights[part as usize] {
            Sight::Only(holder) => holder != player,
            sight => sight == Sight::Nobody,
        }
    }

    /// A secret that the input gives is the same in every state, but no player knows that.
    pub fn refuse_given_secrets(&self, player: Value) -> Result<(), Refusal> {
        let is_given =
            |(place, row): &(_, usize)| self.needed.contains(place) && self.base.is_given(*place, *row as Value);
        let given = self.homes.iter().filter(|(part, home)| self.is_hidden_from(**part, player) && is_given(home));
        given.map(|(part, _)| *part).min().map_or(Ok(()), |part| Err(self.hiding(part, player)))
    }

    fn hiding(&self, part: Part, player: Value) -> Refusal {
        Refusal::Hidden(player, self.name(part, false).map_or(Secret::PeekedRoll, Secret::State))
    }

    /// Whether a card could have gone to a place that this player cannot see, other than a pile of the game.
    fn has_hiding_places(&self, player: Value) -> bool {
        let is_pile = |part: Part| part >= self.first_list() && self.sights[part as usize] == Sight::Nobody;
        let is_real = |part: Part| self.sights[part as usize] != Sight::Only(0);
        self.homes.keys().any(|part| self.is_hidden_from(*part, player) && is_real(*part) && !is_pile(*part))
    }
}

impl Walker<'_> {
    /// It has been unpacked at a choice of this player. Shuffled items that nobody has seen hide nothing.
    pub fn refuse_secrets(&self, layout: &Layout, player: Value) -> Result<(), Refusal> {
        let (model, state) = (self.model, &self.memory.machine.state);
        if state.values[Cell::SEALED] != 0 {
            return Err(Refusal::Hidden(player, Secret::SealedAnswer));
        }
        let mut has_pile = model.decks.iter().any(|(pile, _)| layout.parts.contains(pile));
        for part in layout.parts.iter().filter(|part| model.is_hidden_from(**part, player)) {
            match part.checked_sub(model.first_list()).map(|list| state.list(list.into())) {
                Some(items) if items.iter().all(|item| model.listing.shuffles && is_token(*item)) => {
                    has_pile |= !items.is_empty()
                }
                _ => return Err(model.hiding(*part, player)),
            }
        }
        if has_pile && model.has_hiding_places(player) { Err(Refusal::Hidden(player, Secret::Pile)) } else { Ok(()) }
    }
}
