//! The information sets of one seat. Each is a record that it may have when it is asked.
//!
//! A *sequence* is a set with one of its options, and so stands for all the seat's answers up to there.

use std::collections::HashMap;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::game::{Seat, Told};
use crate::lang::ir::Value;
use crate::solve::numbers::Number;
use crate::vm::runtime::Shown;

pub type Sequence = u32;
/// Before the seat's first answer.
pub const EMPTY: Sequence = 0;

pub struct Set {
    /// That of the seat's last answer.
    pub parent: Sequence,
    pub options: Range<usize>,
    /// Apart, so that the sets lie close together for the solver.
    pub words: Box<Words>,
}

/// A set as its player would know it.
pub struct Words {
    pub choice: String,
    pub question: String,
    pub labels: Vec<String>,
    /// What the seat has been told since its last answer.
    pub news: Vec<String>,
    pub position: String,
    /// The secrets that it sees.
    pub holding: String,
}

pub struct Sets {
    pub seat: Value,
    /// Each comes after the one that leads to it.
    pub all: Vec<Set>,
    /// By sequence: the sets that can come next, by what the seat is shown in between.
    next: Vec<HashMap<Vec<Shown>, usize, FxBuildHasher>>,
    /// A rough count.
    pub bytes: usize,
}

impl Sets {
    pub fn new(seat: Value) -> Self {
        Self { seat, all: Vec::new(), next: vec![HashMap::default()], bytes: 0 }
    }

    pub fn sequences(&self) -> usize {
        self.next.len()
    }

    /// `shown` ends with the question that the seat has now.
    pub fn find_or_add(&mut self, parent: Sequence, shown: &[Shown], seat: &Seat<'_>) -> &Set {
        if let Some(index) = self.next[parent as usize].get(shown) {
            return &self.all[*index];
        }
        let (words, first) = (Words::of(seat, shown), self.next.len());
        let texts = words.labels.iter().chain(&words.news).chain([&words.question, &words.position]);
        self.bytes += 400 + texts.map(|text| 100 + 2 * text.len()).sum::<usize>();
        self.bytes += shown.iter().map(Shown::size).sum::<usize>() * 128;
        self.next[parent as usize].insert(shown.to_vec(), self.all.len());
        self.next.resize_with(first + seat.options(), HashMap::default);
        self.all.push(Set { parent, options: first..self.next.len(), words: Box::new(words) });
        &self.all[self.all.len() - 1]
    }

    /// The set that is this whole record.
    pub fn find(&self, record: &[Shown]) -> Option<&Set> {
        let mut parent = EMPTY as usize;
        for part in record.split_inclusive(|shown| matches!(shown, Shown::Answer(_))) {
            match part {
                [shown @ .., Shown::Answer(index)] => {
                    parent = self.all[*self.next[parent].get(shown)?].options.start + *index as usize;
                }
                shown => return Some(&self.all[*self.next[parent].get(shown)?]),
            }
        }
        None
    }

    /// The set that a sequence belongs to, and its option there.
    pub fn of_sequence(&self, sequence: Sequence) -> Option<(&Set, usize)> {
        let set = self.all.get(self.all.partition_point(|set| set.options.end <= sequence as usize))?;
        Some((set, (sequence as usize).checked_sub(set.options.start)?))
    }

    /// From the chance of each option in its set, to the chance that the seat gives all answers of each sequence.
    pub fn plan<T: Number>(&self, chances: &[T]) -> Vec<T> {
        let mut plan = vec![T::one(); chances.len()];
        self.fill_plan(chances, &mut plan);
        plan
    }

    #[inline]
    pub fn fill_plan<T: Number>(&self, chances: &[T], plan: &mut [T]) {
        for set in &self.all {
            let (reach, options) = (plan[set.parent as usize].clone(), set.options.clone());
            plan[options.clone()]
                .iter_mut()
                .zip(&chances[options])
                .for_each(|(own, chance)| *own = reach.clone() * chance.clone());
        }
    }

    pub fn even_chances(&self) -> Vec<f64> {
        let mut chances = vec![1.0; self.sequences()];
        self.all.iter().for_each(|set| chances[set.options.clone()].fill(1.0 / set.options.len() as f64));
        chances
    }

    /// To what each sequence gains by itself, adds what follows from it, where `worth` gives that of a set from those
    /// of its options.
    #[inline]
    pub fn add_up<T: Number>(&self, gains: &mut [T], mut worth: impl FnMut(Range<usize>, &[T]) -> T) {
        for set in self.all.iter().rev() {
            let worth = worth(set.options.clone(), &gains[set.options.clone()]);
            gains[set.parent as usize].increase(worth);
        }
    }
}

impl Words {
    fn of(seat: &Seat<'_>, shown: &[Shown]) -> Self {
        let mut view = seat.view();
        let news = view.story(shown).into_iter().map(Told::into_text).collect();
        // A text that has a fault changes nothing in play.
        let numbered = || (1..=seat.options()).map(|number| format!("option {number}")).collect();
        Self {
            choice: seat.choice().name.clone(),
            question: view.question().unwrap_or_default(),
            labels: view.labels().unwrap_or_else(|_| numbered()),
            news,
            position: view.position(false).unwrap_or_default(),
            holding: view.holding().unwrap_or_default(),
        }
    }
}
