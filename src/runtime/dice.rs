//! Dice and decks, scripted or seeded.

use super::{Fault, Halt, Machine};
use crate::ir::{DieId, Value};

/// Lists are held by their handles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Die {
    pub lowest: Value,
    pub sides: u64,
    /// If there is a list of faces, the die chooses a position in it.
    pub faces: Option<Value>,
    pub count: Value,
    /// The cards of a deck that are still to come.
    pub pile: Option<Value>,
    pub script: Option<Value>,
    script_at: usize,
    peeked: Option<Value>,
    /// Nothing but `lowest` and `sides` has a say in the next roll.
    is_plain: bool,
}

impl Die {
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// To be called after any field has changed.
    pub fn settle(&mut self) {
        self.is_plain = self.count == 1 && [self.faces, self.pile, self.script, self.peeked] == [None; 4];
    }
}

impl Machine {
    #[inline(always)]
    pub fn roll(&mut self, id: DieId) -> Result<Value, Halt> {
        let die = &self.dice[id];
        if die.is_plain {
            return Ok(die.lowest + self.chance.below(die.sides) as Value);
        }
        self.roll_in_full(id)
    }

    #[inline(never)]
    fn roll_in_full(&mut self, id: DieId) -> Result<Value, Halt> {
        let roll = self.next_roll(id)?;
        let die = &mut self.dice[id];
        die.script_at += 1;
        if die.peeked.take().is_some() {
            die.settle();
        }
        Ok(roll)
    }

    pub fn peek(&mut self, id: DieId) -> Result<Value, Halt> {
        let roll = self.next_roll(id)?;
        let die = &mut self.dice[id];
        (die.peeked, die.is_plain) = (Some(roll), false);
        Ok(roll)
    }

    /// A die that cannot run out has a billion rolls left.
    pub fn rolls_left(&self, id: DieId) -> Value {
        let die = &self.dice[id];
        match die.script.map(|script| self.list(script).len()) {
            Some(length) if length == 0 || !self.game.dice[id].repeat => (length - die.script_at) as Value,
            _ => 1_000_000_000,
        }
    }

    /// From here on, dice are thrown by chance.
    pub fn drop_scripts(&mut self) {
        for die in self.dice.iter_mut().filter(|die| die.script.is_some()) {
            (die.script, die.peeked) = (None, None);
            die.settle();
        }
    }

    fn next_roll(&mut self, id: DieId) -> Result<Value, Halt> {
        let die = self.dice[id];
        if let Some(peeked) = die.peeked {
            return Ok(peeked);
        }
        if let Some(script) = die.script {
            if die.script_at == self.list(script).len() && self.game.dice[id].repeat {
                self.dice[id].script_at = 0;
            }
            return self
                .list(script)
                .get(self.dice[id].script_at)
                .copied()
                .ok_or_else(|| self.fail(Fault::OutOfDice(id)));
        }
        self.spend(die.count as u64 - 1)?;
        let mut total: Value = 0;
        for _ in 0..die.count {
            let face = self.throw(&die)?;
            total = self.calculate(crate::ir::Arithmetic::Add, total, face)?;
        }
        Ok(total)
    }

    fn throw(&mut self, die: &Die) -> Result<Value, Halt> {
        let side = match die.pile {
            None => self.chance.below(die.sides) as Value,
            Some(pile) => {
                if self.list(pile).is_empty() {
                    self.fill_with_range(pile, 0, die.sides as Value - 1)?;
                }
                let drawn = self.chance.below(self.list(pile).len() as u64);
                self.list_mut(pile).swap_remove_back(drawn as usize).unwrap_or_default()
            }
        };
        Ok(die.faces.map_or(die.lowest + side, |faces| self.list(faces)[side as usize]))
    }

    /// From `low` to `high`.
    pub fn random_between(&mut self, low: Value, high: Value) -> Result<Value, Halt> {
        let count = self.count_between(low, high)?;
        Ok(low + self.chance.pick(count) as Value)
    }

    pub fn count_between(&mut self, low: Value, high: Value) -> Result<u64, Halt> {
        match high.checked_sub(low).and_then(|width| width.checked_add(1)) {
            Some(count @ 1..) => Ok(count as u64),
            _ => Err(self.fail(Fault::NoChoice(low, high))),
        }
    }
}
