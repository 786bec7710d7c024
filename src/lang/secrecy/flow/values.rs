//! Who knows the value of an expression.

use super::{Walker, is_pile};
use crate::lang::ir::cells;
use crate::lang::ir::{Column, Draws, Expr, Op, Place, Reads};
use crate::lang::secrecy::knowledge::{Knowledge, Known};
use crate::lang::secrecy::sealed::holder;
use crate::lang::secrecy::{holders, surely_sees};

impl Walker<'_> {
    pub(super) fn place_known(&self, place: &Place) -> Knowledge {
        let Some(variable) = self.game.variable(place) else {
            let Place::Slot(slot) = place else { return Knowledge::default() };
            return self.here.values.get(slot).copied().unwrap_or_default();
        };
        let to_holder = holder(place).map_or(Known::ToNobody, Known::to);
        let secret = match variable {
            _ if self.game.is_hidden => Known::ToNobody,
            _ if variable.seen_by.is_some() => {
                let seeing = holders(place).iter().find(|player| surely_sees(self.game, player, place) == Some(true));
                seeing.map_or(Known::ToNobody, Known::to)
            }
            _ if variable.is_secret => to_holder,
            _ => Known::ToAll,
        };
        let is_covered =
            self.game.rules.get(self.rule.index()).is_some_and(|rule| self.flow.sealed.events.contains(&rule.event));
        let sealed = match self.flow.sealed.places.get(&cells::Place::of(place)) {
            _ if !is_covered => Known::ToAll,
            Some(true) => to_holder,
            Some(false) => Known::ToNobody,
            None => Known::ToAll,
        };
        Knowledge { secret, sealed, ..Knowledge::default() }
    }

    pub(super) fn known(&self, expr: &Expr) -> Knowledge {
        let all = |parts: &mut dyn Iterator<Item = &Expr>| {
            parts.map(|part| self.known(part)).fold(Knowledge::default(), Knowledge::and)
        };
        let drawn = Knowledge { drawn: Known::ToNobody, ..Knowledge::default() };
        match expr {
            Expr::Const(_) => Knowledge::default(),
            Expr::Get(place @ Place::Slot(_)) => self.place_known(place),
            Expr::Get(place @ Place::Field(_, _, row, _)) => self.place_known(place).and(self.known(row)),
            Expr::Query(query) => {
                all(&mut [&query.source, &query.filter, &query.value].into_iter()).without(query.slot)
            }
            Expr::Op(Op::Length, list, _)
                if let [Expr::Get(place)] = &list[..]
                    && is_pile(self.game, place) =>
            {
                let whose = if let Place::Field(_, _, row, _) = place { self.known(row) } else { Knowledge::default() };
                Knowledge { secret: Known::ToAll, ..self.place_known(place) }.and(whose)
            }
            Expr::Op(Op::Choose(id), values, _) => {
                let choice = &self.game.choices[*id];
                let only_if =
                    |is_so: bool| if is_so { Known::to(&values[choice.player_index()]) } else { Known::ToAll };
                Knowledge {
                    secret: Known::ToAll,
                    drawn: only_if(self.has_secrets && !choice.is_sealed()),
                    sealed: only_if(choice.is_sealed()),
                }
            }
            Expr::Op(Op::Seen, parts, _) => Knowledge { secret: Known::to(&parts[1]), ..self.known(&parts[0]) },
            Expr::Op(Op::Let(slot), parts, _) => all(&mut parts.iter()).without(*slot),
            Expr::Op(op, parts, _) => {
                let (effects, operands) = (op.effects(), all(&mut parts.iter()));
                let read = match effects.reads {
                    Reads::RollsToCome => return Knowledge::secret(Known::ToNobody),
                    Reads::SquareOf(table) => operands.and(self.known(&parts[0].clone().field(table, Column::SQUARE))),
                    Reads::Nothing | Reads::Tables => operands,
                };
                if effects.draws == Draws::Nothing { read } else { read.and(drawn) }
            }
        }
    }
}
