//! What each seat has been shown. An agent knows its seat's record, and nothing else of the game.

use std::sync::Arc;

use super::{Audience, Executable, Fallible, Machine};
use crate::lang::ir::{ChoiceId, Slot, Value};
use crate::limits;
use crate::vm::flat::Place;

/// The seat of someone who only watches, and is shown what all players are. It is neither a player nor `nobody`.
pub const ONLOOKER: Value = -2;

/// A list of cards, by its row.
pub type Pile = (Place, Value);
/// A handle, and the items.
type ListCopy = (Value, Vec<Value>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shown {
    Line {
        round: Value,
        text: String,
    },
    /// It has come from no pile or gone to none, where a rule takes it or adds it by itself.
    Move {
        card: Value,
        from: Option<Pile>,
        to: Option<Pile>,
    },
    /// Many cards of a pile have changed at once. These are in it now, in rising order.
    Refill {
        pile: Pile,
        cards: Vec<Value>,
    },
    Question(Arc<Asked>),
    /// The seat's own, as the index of an option.
    Answer(u64),
}

impl Shown {
    /// What it counts as towards the limit of a record.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::Line { text, .. } => text.len() / 100,
            Self::Refill { cards, .. } => cards.len() / 16,
            Self::Question(asked) => (asked.state.len() + asked.labels.len()) / 4,
            Self::Move { .. } | Self::Answer(_) => 0,
        }
    }

    /// With its round.
    pub fn line(&self) -> Option<(Value, &str)> {
        if let Self::Line { round, text } = self { Some((*round, text)) } else { None }
    }
}

/// A question, with all that its seat can see at the time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asked {
    pub choice: ChoiceId,
    pub question: String,
    pub labels: Vec<String>,
    /// The choice's values, and its options. Each list or record stands as its length and its values.
    pub values: Vec<Value>,
    pub state: Vec<super::Glimpse>,
    /// The values of the slots in `CLOCK`.
    pub clock: [Value; 2],
    /// The texts of the rule file's `[position]` and of its squares.
    pub position: String,
}

impl Asked {
    pub const CLOCK: [Slot; 2] = [Slot::ROUND, Slot::TURNS];
}

#[derive(Clone, Debug)]
pub struct Record {
    pub seat: Value,
    pub shown: Vec<Shown>,
    /// How many entries came before those, if it was begun in the middle of a game.
    pub skipped: usize,
    size: usize,
    /// What others have done since a sealed choice was asked. It is shown once that phase has ended.
    held_back: Vec<Shown>,
}

impl Record {
    /// Leaves it as if the game began here.
    pub fn clear(&mut self) {
        self.shown.clear();
        self.size = 0;
    }

    fn stop(&mut self, limit: &str) {
        if std::mem::replace(&mut self.size, usize::MAX) != usize::MAX {
            let text = format!("(What this seat is told stops here, at its limit of {limit}.)");
            self.shown.push(Shown::Line { round: 0, text });
        }
    }

    fn add(&mut self, shown: Shown, is_held_back: bool) {
        if self.size > limits::RECORD_ENTRIES {
            return;
        }
        if self.size + shown.size() > limits::RECORD_ENTRIES {
            return self.stop(&format!("{} entries", limits::RECORD_ENTRIES));
        }
        self.size += shown.size();
        if is_held_back {
            self.held_back.push(shown);
        } else {
            self.shown.push(shown);
        }
    }
}

/// Those of the seats that somebody answers for from outside. Keeping them draws no chance and spends no fuel.
#[derive(Clone, Debug, Default)]
pub struct Records {
    pub kept: Vec<Record>,
    /// The card that has left a pile, until it is known where it goes.
    taken: Option<(Pile, Value)>,
    /// Since a sealed choice was asked: the lists that its answer may change, as they were.
    pub(super) before_sealing: Option<Arc<[ListCopy]>>,
    /// Something has been shown since the interpreter last paused for that.
    has_news: bool,
    /// A sealed answer has been given in another player's step, so even what a seat's own step shows is held back.
    holds_all_back: bool,
    /// The steps that rendering lines has taken.
    steps: Value,
    /// In a playout, only what the state doesn't show is of use.
    pub skips_questions: bool,
}

impl Records {
    #[inline]
    pub fn are_kept(&self) -> bool {
        !self.kept.is_empty()
    }

    pub fn keep(&mut self, seat: Value) {
        self.kept.push(Record { seat, shown: Vec::new(), skipped: 0, size: 0, held_back: Vec::new() });
    }

    pub fn of(&self, seat: Value) -> Option<&Record> {
        self.kept.iter().find(|record| record.seat == seat)
    }

    pub fn notes_questions(&self, seat: Value) -> bool {
        !self.skips_questions && self.of(seat).is_some()
    }

    /// The same records, to go on from here.
    pub fn bookmark(&self) -> Self {
        let begun_here = |record: &Record| Record {
            shown: Vec::new(),
            skipped: record.skipped + record.shown.len(),
            size: 0,
            held_back: record.held_back.clone(),
            ..*record
        };
        Self { kept: self.kept.iter().map(begun_here).collect(), before_sealing: self.before_sealing.clone(), ..*self }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.kept.clone_from(&other.kept);
        self.before_sealing.clone_from(&other.before_sealing);
        (self.taken, self.has_news, self.skips_questions) = (other.taken, other.has_news, other.skips_questions);
        (self.holds_all_back, self.steps) = (other.holds_all_back, other.steps);
    }

    pub(super) fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// Adds it to this seat's record at once, whatever is sealed.
    pub fn add(&mut self, seat: Value, shown: Shown) {
        if let Some(record) = self.kept.iter_mut().find(|record| record.seat == seat) {
            record.add(shown, false);
        }
    }
}

impl Machine {
    /// Whether the seat is shown what these players are.
    pub(super) fn is_among(&self, seat: Value, players: &[Value]) -> bool {
        if seat == ONLOOKER {
            return (1..=self.state.player_count()).all(|player| players.contains(&player));
        }
        players.contains(&seat)
    }

    fn holds_back_from(&self, seat: Value) -> bool {
        let records = &self.observer.records;
        let is_own_step = !records.holds_all_back && self.state.get(Slot::ACTOR) == seat;
        records.before_sealing.is_some() && (!is_own_step || self.observer.is_line_sealed)
    }

    /// `index` is that of a record.
    fn show_to(&mut self, index: usize, shown: Shown) {
        let is_held_back = self.holds_back_from(self.observer.records.kept[index].seat);
        let records = &mut self.observer.records;
        records.has_news |= !is_held_back;
        records.kept[index].add(shown, is_held_back);
    }
}

impl Executable {
    /// A line that has a fault is left out.
    pub(super) fn record_line(&self, m: &mut Machine, line: impl Fn(&mut Machine) -> Fallible<String>) {
        self.record_taken_card(m);
        let observer = &mut m.observer;
        let mut fuel = limits::STORY_STEPS as Value - observer.records.steps;
        if fuel == 0 {
            return;
        }
        let before = (observer.audience, observer.has_plain_names);
        (observer.audience, observer.has_plain_names) = (Audience::Nobody, observer.has_plain_records);
        let text = self.aside(m, &mut fuel, line);
        (m.observer.audience, m.observer.has_plain_names) = before;
        m.observer.records.steps = limits::STORY_STEPS as Value - fuel;
        let (listeners, round) = (m.observer.listeners.take(), m.state.get(Slot::ROUND));
        for index in 0..m.observer.records.kept.len() {
            let seat = m.observer.records.kept[index].seat;
            if fuel == 0 {
                m.observer.records.kept[index].stop(&format!("{} steps for telling", limits::STORY_STEPS));
            } else if let Ok(text) = &text
                && listeners.as_ref().is_none_or(|listeners| m.is_among(seat, listeners))
            {
                m.show_to(index, Shown::Line { round, text: text.clone() });
            }
        }
        m.observer.is_line_sealed = false;
    }

    pub(super) fn record_leaving(&self, m: &mut Machine, pile: Pile, card: Value) {
        self.record_taken_card(m);
        m.observer.records.taken = Some((pile, card));
    }

    pub(super) fn record_entering(&self, m: &mut Machine, pile: Pile, card: Value) {
        match m.observer.records.taken {
            Some((from, taken)) if m.unseen.known(taken) == m.unseen.known(card) => {
                m.observer.records.taken = None;
                self.record_move(m, card, Some(from), Some(pile));
            }
            _ => {
                self.record_taken_card(m);
                self.record_move(m, card, None, Some(pile));
            }
        }
    }

    /// This comes before a question is put, too.
    pub fn record_taken_card(&self, m: &mut Machine) {
        if let Some((from, card)) = m.observer.records.taken.take() {
            self.record_move(m, card, Some(from), None);
        }
    }

    /// A card is seen by whoever sees either end of its way.
    fn record_move(&self, m: &mut Machine, card: Value, from: Option<Pile>, to: Option<Pile>) {
        for index in 0..m.observer.records.kept.len() {
            let seat = m.observer.records.kept[index].seat;
            if from.into_iter().chain(to).any(|(place, row)| self.sees(m, seat, place, row)) {
                let is_next = m.observer.records.kept[index].shown.is_empty() && !m.holds_back_from(seat);
                let card = if is_next { m.unseen.look_at_next_card(card) } else { m.unseen.look(card) };
                m.show_to(index, Shown::Move { card, from, to });
            }
        }
    }

    pub(super) fn record_refill(&self, m: &mut Machine, pile: Pile, list: Value) {
        self.record_taken_card(m);
        for index in 0..m.observer.records.kept.len() {
            if self.sees(m, m.observer.records.kept[index].seat, pile.0, pile.1) {
                let cards = m.unseen.contents(m.state.list(list));
                m.show_to(index, Shown::Refill { pile, cards });
            }
        }
    }

    /// This player has given a sealed answer, from which nothing has followed yet.
    pub(super) fn seal_records(&self, m: &mut Machine, player: Value) {
        self.record_taken_card(m);
        m.observer.records.holds_all_back |= m.state.get(Slot::ACTOR) != player;
        if m.observer.records.before_sealing.is_some() {
            return;
        }
        let places = self.program.sealed.iter().filter(|sealed| sealed.before.is_none());
        let lists = places.flat_map(|sealed| &m.state.values[m.state.addresses(sealed.place)]);
        m.observer.records.before_sealing = Some(lists.map(|list| (*list, m.state.list(*list).to_vec())).collect());
    }

    /// The state has been changed from outside, just before the first sealed answer.
    pub fn seal_again(&self, m: &mut Machine) {
        for sealed in &self.program.sealed {
            if let Some(before) = sealed.before {
                m.state.lists[before] = m.state.values[m.state.addresses(sealed.place)].to_vec().into();
            }
        }
    }

    pub fn unseal_records(&self, m: &mut Machine) {
        self.record_taken_card(m);
        let records = &mut m.observer.records;
        (records.before_sealing, records.holds_all_back) = (None, false);
        for record in &mut records.kept {
            records.has_news |= !record.held_back.is_empty();
            record.shown.append(&mut record.held_back);
        }
    }
}
