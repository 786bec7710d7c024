//! Dice and decks, scripted or thrown, and the other draws of chance.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{Arithmetic, DieId, Faces, Value};
use crate::limits;
use crate::vm::flat::{Cause, Cell, DieCell, DrawKind, Note, Op, Operand, Pure, Routine, Test};

/// What a die that cannot run out has left.
const ENDLESS_ROLLS: Value = 1_000_000_000;

impl Builder<'_, '_> {
    fn die_cell(&self, die: DieId, cell: DieCell) -> Cell {
        Cell::of_die(self.game, die, cell)
    }

    fn of_die(&mut self, die: DieId, cell: DieCell) -> Operand {
        self.get(self.die_cell(die, cell))
    }

    /// Works out its faces, when a game is set up.
    pub fn ready_die(&mut self, id: DieId) {
        let die = &self.game.dice[id];
        let (lowest, highest) = match die.faces {
            Faces::Between(lowest, highest) => {
                let (lowest, highest) = (self.formula(lowest), self.formula(highest));
                self.set(self.die_cell(id, DieCell::Lowest), lowest);
                (lowest, highest)
            }
            Faces::List(faces) => {
                let faces = self.formula(faces);
                self.set(self.die_cell(id, DieCell::Lowest), faces);
                (constant(1), self.length(faces))
            }
        };
        if let Some(rolls) = die.script {
            // A scenario's own script comes first.
            let script = self.of_die(id, DieCell::Script);
            self.when(Test::Less, script, 0, |b| {
                let rolls = b.formula(rolls);
                b.set(b.die_cell(id, DieCell::Script), rolls);
            });
        }
        let count = self.formula(die.count);
        self.at_site(die.site, |b| {
            let sides = b.count_between(lowest, highest);
            b.guard(count, 1, limits::DICE, Cause::OutOfRange("the number of dice"));
            b.set(b.die_cell(id, DieCell::Sides), sides);
            b.set(b.die_cell(id, DieCell::Count), count);
        });
        if let Some(pile) = self.lowering.piles[id] {
            self.clear(constant(pile.handle()));
        }
    }

    pub fn roll(&mut self, die: DieId) {
        let (roll, has_peeked) = (self.unset_variable(), self.of_die(die, DieCell::HasPeeked));
        let [fresh, known] = [(); 2].map(|()| self.new_block());
        self.require(Test::NotEqual, has_peeked, 0, fresh);
        self.set(self.die_cell(die, DieCell::HasPeeked), 0);
        let peeked = self.of_die(die, DieCell::Peeked);
        self.assign(roll, peeked);
        self.jump(known);
        self.resume_at(fresh);
        let next = self.next_roll(die, false);
        self.assign(roll, next);
        self.fall_into(known);
        let is_scripted = self.is_scripted(die);
        self.when(Test::NotEqual, is_scripted, 0, |b| {
            b.add_to(b.die_cell(die, DieCell::ScriptIndex), 1);
        });
        self.give_back(roll);
    }

    /// A template's peek takes no card from a deck. All else that it changes is put back once the text is rendered.
    pub fn peek(&mut self, die: DieId, is_for_template: bool) {
        let has_peeked = self.of_die(die, DieCell::HasPeeked);
        self.when(Test::Equal, has_peeked, 0, |b| {
            let next = b.next_roll(die, is_for_template);
            b.set(b.die_cell(die, DieCell::Peeked), next);
            b.set(b.die_cell(die, DieCell::HasPeeked), 1);
        });
        let peeked = self.of_die(die, DieCell::Peeked);
        self.give_back(peeked);
    }

    pub fn is_scripted(&mut self, die: DieId) -> Operand {
        let script = self.of_die(die, DieCell::Script);
        self.pure(Pure::Test(Test::AtMost), 0, script)
    }

    pub fn rolls_left(&mut self, die: DieId) -> Operand {
        let (left, script, done) = (self.variable(ENDLESS_ROLLS), self.of_die(die, DieCell::Script), self.new_block());
        self.require(Test::AtMost, 0, script, done);
        let (length, index) = (self.length(script), self.of_die(die, DieCell::ScriptIndex));
        if self.game.dice[die].repeat {
            self.require(Test::Equal, length, 0, done);
        }
        let rest = self.subtract(length, index);
        self.assign(left, rest);
        self.fall_into(done);
        left.into()
    }

    fn next_roll(&mut self, die: DieId, leaves_deck: bool) -> Operand {
        let (roll, script) = (self.unset_variable(), self.of_die(die, DieCell::Script));
        let [by_chance, done] = [(); 2].map(|()| self.new_block());
        self.require(Test::AtMost, 0, script, by_chance);
        let scripted = self.scripted_roll(die, script);
        self.assign(roll, scripted);
        self.jump(done);
        self.resume_at(by_chance);
        let thrown = self.thrown_roll(die, leaves_deck);
        self.assign(roll, thrown);
        self.fall_into(done);
        roll.into()
    }

    fn scripted_roll(&mut self, die: DieId, script: Operand) -> Operand {
        let (length, cell) = (self.length(script), self.die_cell(die, DieCell::ScriptIndex));
        if self.game.dice[die].repeat {
            let index = self.get(cell);
            self.when(Test::Equal, index, length, |b| b.set(cell, 0));
        }
        let (index, last) = (self.get(cell), self.subtract(length, 1));
        self.guard(index, 0, last, Cause::OutOfDice(die));
        self.item(script, index)
    }

    fn thrown_roll(&mut self, die: DieId, leaves_deck: bool) -> Operand {
        let mut pile = self.lowering.piles[die].map(|pile| constant(pile.handle()));
        if self.known(self.game.dice[die].count) == Some(constant(1)) {
            return self.throw(die, pile, leaves_deck);
        }
        if let Some(real) = pile
            && leaves_deck
        {
            let copy = self.new_list();
            self.replace(copy, real);
            pile = Some(copy);
        }
        let (total, count) = (self.variable(0), self.of_die(die, DieCell::Count));
        let others = self.subtract(count, 1);
        self.spend(others);
        self.repeat(count, |b, _| {
            let face = b.throw(die, pile, false);
            let sum = b.compute(Op::Checked(Arithmetic::Add), &[total.into(), face]);
            b.assign(total, sum);
        });
        total.into()
    }

    fn throw(&mut self, die: DieId, pile: Option<Operand>, leaves_deck: bool) -> Operand {
        let (lowest, sides) = (self.of_die(die, DieCell::Lowest), self.of_die(die, DieCell::Sides));
        let has_list = matches!(self.game.dice[die].faces, Faces::List(_));
        let side = match pile {
            Some(pile) if leaves_deck => self.look_at_card(pile, sides),
            Some(pile) => self.take_card(pile, sides),
            None => self.compute(Op::Draw(if has_list { DrawKind::Face } else { DrawKind::Side }), &[sides, lowest]),
        };
        let face = if has_list { self.item(lowest, side) } else { self.add(side, lowest) };
        // The number of a face with a name depends on the layout of the file.
        self.note_drawn(if has_list { side } else { face });
        face
    }

    fn take_card(&mut self, pile: Operand, sides: Operand) -> Operand {
        let left = self.length(pile);
        self.when(Test::Equal, left, 0, |b| {
            b.guard(sides, 0, limits::LIST_LENGTH as Value, Cause::ListLength);
            b.spend(sides);
            b.repeat(sides, |b, pass| b.push(pile, pass.index));
        });
        let left = self.length(pile);
        let (index, last) = (self.draw_side(left), self.subtract(left, 1));
        let (card, bottom) = (self.item(pile, index), self.item(pile, last));
        self.perform(Op::SetItem, &[pile, index, bottom]);
        self.perform(Op::Truncate, &[pile, last]);
        card
    }

    /// The card that `take_card` would take.
    fn look_at_card(&mut self, pile: Operand, sides: Operand) -> Operand {
        let left = self.length(pile);
        let count = self.compute(Op::Select, &[left, left, sides]);
        let index = self.draw_side(count);
        let card = self.variable(index);
        self.when(Test::NotEqual, left, 0, |b| {
            let found = b.item(pile, index);
            b.assign(card, found);
        });
        card.into()
    }

    /// What is drawn inside comes from the stream of this player's agent.
    pub fn by_agent_of<T>(&mut self, player: Operand, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.drawer.replace(player);
        let result = inside(self);
        self.drawer = outer;
        result
    }

    pub fn draw(&mut self, kind: DrawKind, count: Operand, detail: Operand) -> Operand {
        let Some(player) = self.drawer else {
            let outcome = self.compute(Op::Draw(kind), &[count, detail]);
            if self.lowering.purpose.notes_facts {
                let fact =
                    if kind == DrawKind::Odds { self.pure(Pure::Test(Test::Less), outcome, detail) } else { outcome };
                self.note_drawn(fact);
            }
            return outcome;
        };
        self.lowering.needs_agents = true;
        self.compute(Op::AgentDraw(kind), &[count, detail, player])
    }

    fn note_drawn(&mut self, value: Operand) {
        if self.lowering.purpose.notes_facts && self.drawer.is_none() {
            self.routine(Routine::Trace(Note::Drawn), &[value]);
        }
    }

    pub fn draw_side(&mut self, count: Operand) -> Operand {
        self.draw(DrawKind::Side, count, constant(0))
    }

    pub fn random_between(&mut self, low: Operand, high: Operand) -> Operand {
        let count = self.count_between(low, high);
        let offset = self.draw(DrawKind::Number, count, constant(0));
        let number = self.add(offset, low);
        self.note_drawn(number);
        number
    }

    /// The number that is drawn; the chance comes true if it is less than `times`.
    pub fn draw_odds(&mut self, times: Operand, out_of: Operand) -> Operand {
        self.guard(out_of, 1, Value::MAX, Cause::NoChoice);
        self.draw(DrawKind::Odds, out_of, times)
    }

    fn count_between(&mut self, low: Operand, high: Operand) -> Operand {
        self.guard(high, low, Value::MAX, Cause::NoChoice);
        let width = self.subtract(high, low);
        let count = self.add(width, 1);
        self.when(Test::AtMost, count, 0, |b| b.fail(Cause::NoChoice, &[high, low]));
        count
    }
}
