//! Follows a game from its start: takes its fingerprints, and holds them against those that were saved.

use std::collections::BTreeMap;

use serde_json::json;

use super::fingerprints::{Fingerprint, Fingerprints, Shown, first_conflict};
use crate::lang::ir::{Game, Slot, Table, Value, Variable};
use crate::vm::flat::Place;
use crate::vm::runtime::{Digest, Machine, Question, as_json, option_as_json};

/// Where a fingerprint is taken.
#[derive(Clone, Copy)]
pub enum Point<'a> {
    Question(&'a Question),
    /// Before a decision that is made as usual, and so lists no options.
    UsualDecision,
    End,
}

pub struct Difference {
    /// How many answers come before it.
    pub answers: usize,
    pub cause: String,
}

pub struct Witness {
    start: Machine,
    taken: usize,
    /// They replace the saved ones once all of those have been passed.
    unconfirmed: Vec<Fingerprint>,
    /// The first whose `shown` is not as it was saved.
    first_retold: Option<usize>,
    /// By choice and by the name of a value: all that it has been given.
    given: BTreeMap<(String, String), Digest>,
}

impl Witness {
    /// In `start`, all state has its starting value, and no rule has fired.
    pub fn new(start: Machine) -> Self {
        Self { start, taken: 0, unconfirmed: Vec::new(), first_retold: None, given: BTreeMap::new() }
    }

    /// To be called once before each answer, and at the end.
    pub fn check(&mut self, saved: &mut Fingerprints, m: &Machine, point: Point<'_>) -> Result<(), Difference> {
        let index = self.taken;
        self.taken += 1;
        if index == 0 {
            self.check_starts(saved)?;
        }
        if let Point::Question(question) = point {
            self.note_values(m, question);
        }
        let shown = self.shown(m);
        let new = Fingerprint { course: self.course(m, point), shown: digest_of(&shown) };
        if let Some(old) = saved.each.get(index) {
            if old.course != new.course {
                let cause = "a draw, the state or the question is not what it was".to_owned();
                return Err(Difference { answers: index, cause });
            } else if old.shown != new.shown {
                self.first_retold.get_or_insert(index);
            }
        }
        self.unconfirmed.push(new);
        if self.taken < saved.each.len() {
            return Ok(());
        }
        if let Some(answers) = self.first_retold.take()
            && let Some(name) = first_conflict(&saved.shown, &shown)
        {
            return Err(Difference { answers, cause: format!("`{name}` shows other values than it did") });
        }
        if self.unconfirmed.len() == self.taken {
            saved.starts = self.starts();
        }
        saved.each.truncate(self.taken - self.unconfirmed.len());
        saved.each.append(&mut self.unconfirmed);
        saved.shown = shown;
        Ok(())
    }

    fn check_starts(&self, saved: &Fingerprints) -> Result<(), Difference> {
        for (name, new) in self.starts() {
            if saved.starts.get(&name).is_some_and(|old| *old != new) {
                return Err(Difference { answers: 0, cause: format!("`{name}` starts with another value") });
            }
        }
        Ok(())
    }

    fn starts(&self) -> BTreeMap<String, Digest> {
        let (m, mut starts) = (&self.start, BTreeMap::new());
        for (name, (place, variable)) in state_by_name(&m.game) {
            // What is printed on the board is like a parameter: it matters once a rule acts on it.
            if matches!(place, Place::Column(Table::Squares, _)) && !variable.is_secret {
                continue;
            }
            let digest: &mut Digest = starts.entry(name).or_default();
            addresses(m, place).for_each(|address| digest.add(as_json(m, m.state.values[address], &variable.of)));
        }
        starts
    }

    pub fn course(&self, m: &Machine, point: Point<'_>) -> Digest {
        let mut digest = m.observer.trace.facts.draws;
        digest.add(m.state.get(Slot::ROUND));
        for (name, (place, variable)) in state_by_name(&m.game) {
            for (row, address) in addresses(m, place).enumerate() {
                let (old, new) = (self.start.state.values[address], m.state.values[address]);
                let is_same = if variable.of.is_compound() {
                    self.start.state.list(old) == m.state.list(new)
                } else {
                    old == new
                };
                if !is_same {
                    digest.add(json!([name, row, as_json(m, new, &variable.of)]));
                }
            }
        }
        match point {
            Point::Question(question) => digest.add(json!([question.player, options(m, question)])),
            Point::UsualDecision => {}
            Point::End => digest.add(json!({ "winners": m.state.winners() })),
        }
        digest
    }

    fn note_values(&mut self, m: &Machine, question: &Question) {
        let choice = &m.game.choices[question.choice];
        for ((name, of, _), value) in choice.values.iter().zip(&question.values) {
            self.given.entry((choice.name.clone(), name.clone())).or_default().add(as_json(m, *value, of));
        }
    }

    fn shown(&self, m: &Machine) -> Shown {
        let mut shown = Shown::new();
        for (blank, digest) in &m.observer.trace.facts.told {
            shown.entry(m.game.sites[blank.site].name.clone()).or_default().push(*digest);
        }
        for ((choice, _), digest) in &self.given {
            shown.entry(format!("choices.{choice}")).or_default().push(*digest);
        }
        shown.values_mut().for_each(|digests| digests.sort_unstable());
        shown
    }
}

fn digest_of(shown: &Shown) -> Digest {
    let (mut all, mut digest) = (Vec::from_iter(shown.values().flatten()), Digest::default());
    all.sort_unstable();
    all.into_iter().for_each(|part| digest.add(part.0));
    digest
}

/// The choice's name, and its options in no order. Those of a decision have only their wording, and are left out.
fn options(m: &Machine, question: &Question) -> (String, Vec<String>) {
    let (choice, mut options) = (&m.game.choices[question.choice], Vec::new());
    if let Some(called) = choice.called() {
        options
            .extend(m.state.list(question.options).iter().map(|option| option_as_json(m, *option, called).to_string()));
    }
    options.sort_unstable();
    (choice.name.clone(), options)
}

fn state_by_name(game: &Game) -> BTreeMap<String, (Place, &Variable)> {
    let declared = Place::all(game).filter(|(_, variable)| !variable.is_bookkeeping());
    declared.map(|(place, variable)| (format!("{}.{}", place.holder(), variable.name), (place, variable))).collect()
}

fn addresses(m: &Machine, place: Place) -> impl Iterator<Item = usize> {
    let rows: Vec<Value> = match place {
        Place::Cell(_) => vec![0],
        Place::Column(table, _) => m.rows(table).collect(),
    };
    rows.into_iter().filter_map(move |row| m.state.address(place, row))
}
