//! Endings.

use super::builder::Builder;
use super::{Shared, constant};
use crate::lang::diagnostics::Span;
use crate::lang::ir::{Channel, EndingId, EventId, ListId, NONE, Slot, Value};
use crate::vm::flat::{Cell, Exit, Note, Routine, Test};

impl Builder<'_, '_> {
    /// Tests the endings that name the event and, in their places among them, those that name none.
    pub fn test_endings_of_step(&mut self, event: EventId) {
        let effects = self.lowering.effects;
        let (own, unnamed) = (&effects.events[event].endings, &effects.unnamed_endings);
        if !self.tests_unnamed_endings(event) {
            return self.test_endings(own);
        }
        let mut tested = 0;
        for ending in own {
            let earlier = unnamed.partition_point(|other| other < ending);
            self.test_unnamed_endings(std::mem::replace(&mut tested, earlier), earlier);
            self.test_endings(std::slice::from_ref(ending));
        }
        self.test_unnamed_endings(tested, unnamed.len());
    }

    /// They are tested after every step, but needn't be when nothing can have changed.
    pub fn tests_unnamed_endings(&self, step: EventId) -> bool {
        let (game, effects) = (self.game, self.lowering.effects);
        let reads_round = |ending: &EndingId| game.endings[*ending].when.reads(Slot::ROUND);
        match step {
            _ if effects.unnamed_endings.is_empty() => false,
            _ if !effects.events[step].runs.is_empty() => true,
            EventId::ROUND_START => !game.timers.is_empty() || effects.unnamed_endings.iter().any(reads_round),
            _ => step != EventId::ROUND_END,
        }
    }

    fn test_unnamed_endings(&mut self, from: usize, to: usize) {
        if to - from == self.lowering.effects.unnamed_endings.len() {
            self.call(Shared::Endings, &[]);
        } else if from < to {
            self.call(Shared::SomeEndings, &[constant(from as Value), constant(to as Value)]);
        }
    }

    pub fn all_unnamed_endings(&mut self) {
        self.test_endings(&self.lowering.effects.unnamed_endings);
    }

    pub fn some_unnamed_endings(&mut self) {
        let (from, to, done) = (self.parameter(), self.parameter(), self.new_block());
        let endings = &self.lowering.effects.unnamed_endings;
        self.pay_for_endings(endings);
        let starts: Vec<_> = (0..).zip(endings).map(|(index, _)| (index, self.new_block())).collect();
        self.switch(from, starts.clone(), |b, _, start| b.jump(start));
        for ((index, start), ending) in starts.into_iter().zip(endings) {
            self.fall_into(start);
            self.require(Test::Less, index, to, done);
            self.test_ending(*ending);
        }
        self.fall_into(done);
    }

    pub fn test_endings(&mut self, endings: &[EndingId]) {
        self.pay_for_endings(endings);
        endings.iter().for_each(|ending| self.test_ending(*ending));
    }

    fn pay_for_endings(&mut self, endings: &[EndingId]) {
        let size = |ending: &&EndingId| self.game.endings[**ending].when.size();
        let largest = endings.iter().max_by_key(size).map(|ending| self.game.endings[*ending].site);
        let terms = endings.iter().map(|ending| size(&ending)).sum();
        self.at_site(largest, |b| b.spend_on_terms(terms));
    }

    fn test_ending(&mut self, id: EndingId) {
        let (ending, open) = (&self.game.endings[id], self.new_block());
        self.at_site(ending.site, |b| {
            b.require_that(&ending.when, open);
            // Events may still be raised once the game is over.
            if !b.lowering.effects.events[EventId::END].is_idle() {
                let reached = b.get(Cell::ENDING);
                b.require(Test::Equal, reached, NONE, open);
            }
            match &ending.error {
                Some(error) => b.tell(Channel::Fail, error, Span::default(), None),
                None => b.reach(id),
            }
        });
        self.fall_into(open);
    }

    fn reach(&mut self, id: EndingId) {
        let (ending, winners) = (&self.game.endings[id], constant(ListId::WINNERS.handle()));
        if self.lowering.open_events.is_some() {
            self.call(Shared::OpenMeasures, &[]);
        }
        let named = self.items(&ending.winners);
        self.each_item(named, |b, player, pass| {
            b.require(Test::Less, 0, player, pass.next);
            b.push(winners, player);
        });
        let count = self.length(winners);
        self.when(Test::Less, 1, count, |b| b.routine(Routine::SortDistinct, &[winners]));
        self.set(Cell::of_slot(Slot::RESULT), ending.result);
        self.set(Cell::ENDING, Value::from(id.0));
        self.note(Note::BeginEnding(id), &[]);
        self.look_at_watches();
        if let Some(say) = &ending.say {
            self.tell(Channel::Say, say, Span::default(), None);
        }
        self.note(Note::Verdict(id), &[]);
        self.exit(Exit::GameOver);
    }
}
