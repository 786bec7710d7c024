//! A game that is only imagined goes by a tape, and not by its chance.

use super::Session;
use crate::lang::ir::Value;
use crate::vm::flat::DrawKind;
use crate::vm::runtime::{Draw, Outcomes, Question, Subject, Tape};

impl Session {
    pub fn tape(&mut self) -> &mut Tape {
        &mut self.machine.unseen.tape
    }

    /// A shuffle is put off until something looks at its items.
    pub fn draw_by_tape(&mut self, draw: Draw) {
        let m = &mut self.machine;
        if draw.kind == DrawKind::Swap {
            // The first swap stands for the whole shuffle, and each leaves its item in place.
            if m.state.list(draw.detail).len() as u64 == draw.count {
                m.put_off_shuffle(draw.detail);
            }
            return self.answer(draw.count - 1);
        }
        let items = if draw.kind.has_a_list() { Some(m.state.list(draw.detail)) } else { None };
        let outcomes = Outcomes::of_draw(draw.kind, draw.count, draw.detail, items);
        let outcome = m.unseen.tape.pick(Subject::Draw, &outcomes, |outcome| outcome as Value);
        self.answer(outcome);
    }

    /// Each option is as likely as another, unless the one that is proposed is to be favoured.
    pub fn answer_by_tape(&mut self, question: &Question, favours_proposed: bool) {
        let m = &mut self.machine;
        let (count, options) = (question.count(m), m.state.list(question.options));
        // An option of a decision is a rule and its pick.
        let value_of = |index: u64| {
            let option = options.chunks(options.len() / count).nth(index as usize).unwrap_or_default();
            option.iter().fold(0, |all: Value, value| all.rotate_left(32) ^ value)
        };
        let count = count as u64;
        let outcomes =
            if favours_proposed { Outcomes::favouring(count, question.proposed) } else { Outcomes::all(count) };
        let index = m.unseen.tape.pick(Subject::Answer, &outcomes, value_of);
        self.answer(index);
    }
}
