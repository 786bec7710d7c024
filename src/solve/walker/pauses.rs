//! Where the walker may pause: at a draw, a choice, and a look at an unseen item.

use super::{Break, Kind, Walker};
use crate::lang::ir::Value;
use crate::solve::code::Use;
use crate::solve::model::Sight;
use crate::solve::unseen::is_token;
use crate::vm::flat::{Cell, DrawKind};
use crate::vm::runtime::{Fault, Outcomes};

impl Walker<'_> {
    #[inline(always)]
    pub(super) fn item(&mut self, list: Value, index: Value, used: Use) -> Result<Value, Break> {
        let items = self.memory.list(list)?;
        let item = items.get(index).ok_or_else(|| Fault::no_item(index, items.len()))?;
        if is_token(item) && used == Use::Seen { self.look_at(item) } else { Ok(item) }
    }

    #[inline(never)]
    fn look_at(&mut self, mut item: Value) -> Result<Value, Break> {
        while is_token(item) && self.model.listing.shuffles {
            let token = item;
            self.work += 4 * self.unseen.pool(token).len() as u64;
            let index = self.outcome(Outcomes::of_items(self.unseen.pool(token)), Kind::Draw)?;
            item = self.unseen.reveal(token, index as usize);
            self.memory.replace_in_lists(token, item);
        }
        Ok(item)
    }

    pub(super) fn look_at_list(&mut self, list: Value) -> Result<(), Break> {
        let length = self.memory.list(list)?.len() as Value;
        self.work += length as u64 / 2;
        if self.model.listing.shuffles {
            for at in 0..length {
                self.item(list, at, Use::Seen)?;
            }
        }
        Ok(())
    }

    /// The only outcome, or else the answer. Without that, it pauses.
    #[inline]
    fn outcome(&mut self, outcomes: Outcomes, kind: Kind) -> Result<u64, Break> {
        if outcomes.count() < 2 {
            return Ok(outcomes.get(0).0);
        }
        self.answer.take().ok_or_else(|| {
            self.outcomes = outcomes;
            Break::Pause(kind)
        })
    }

    pub(super) fn draw(&mut self, kind: DrawKind, count: Value, detail: Value) -> Result<Value, Break> {
        let total = count as u64;
        let outcomes = match kind {
            // The first swap of a shuffle stands for all of it, and each leaves its item in place.
            DrawKind::Swap => {
                let items = self.memory.list_to_change(detail)?.items_mut();
                if items.len() as Value == count {
                    self.work += count as u64;
                    self.unseen.shuffle(items);
                }
                return Ok(count - 1);
            }
            _ if kind.has_a_list() => {
                self.work += total;
                Outcomes::of_draw(kind, total, detail, Some(self.memory.list(detail)?.items()))
            }
            _ => Outcomes::of_draw(kind, total, detail, None),
        };
        Ok(self.outcome(outcomes, Kind::Draw)? as Value)
    }

    /// `None` if the program answers for this seat.
    pub(super) fn ask(&mut self, player: Value, options: Value, width: usize) -> Result<Option<Value>, Break> {
        if !self.model.is_best(player) {
            return Ok(None);
        }
        let (model, count) = (self.model, self.memory.list(options)?.len() / width);
        if count < 2 {
            return Ok(Some(0));
        }
        self.memory.touch(Cell::SEALED.0)?;
        self.look_at_list(options)?;
        // Whoever chooses knows the order of a list that is open to them.
        for list in model.state_lists.iter().filter(|_| model.listing.shuffles) {
            let handle = (list - model.first_list()).into();
            let is_open = [Sight::Everyone, Sight::Only(player)].contains(&model.sights[*list as usize]);
            let items = self.memory.machine.state.list(handle);
            if is_open && self.memory.is_right(*list) && items.iter().any(|item| is_token(*item)) {
                self.look_at_list(handle)?;
            }
        }
        Ok(Some(self.outcome(Outcomes::all(count as u64), Kind::Choice)? as Value))
    }
}
