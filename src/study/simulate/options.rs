//! How often each option was offered and taken, and how those who took it fared.

use std::collections::{HashMap, HashSet};

use super::option_texts::OptionTexts;
use super::sums::GameSums;
use super::{Rate, Variant};
use crate::lang::ir::{Type, Value};
use crate::vm::runtime::{OptionCount, OptionTally};

pub struct ChoiceOptions<'a> {
    pub name: &'a str,
    /// Those that came up.
    pub options: Vec<OptionFigures>,
    /// If there were too many to count: how often one that is left out was taken.
    pub left_out: Option<u64>,
}

pub struct OptionFigures {
    /// No two of a choice are alike.
    pub text: String,
    /// Present if the options of its choice are squares.
    pub square: Option<Value>,
    /// `None` in a decision that was made without listing its options.
    pub offered: Option<u64>,
    pub taken: u64,
    /// Of the players who took it in a game, however often. `None` if nobody did.
    pub wins: Option<Rate>,
}

impl<'a> ChoiceOptions<'a> {
    /// For each choice, unless the variant counts no options.
    pub(super) fn of(variant: &'a Variant, tally: &OptionTally) -> Vec<Self> {
        let (game, layout) = (variant.game(), &variant.executable.program.option_layout);
        if layout.is_empty() {
            return Vec::new();
        }
        let mut texts = OptionTexts::new(&variant.executable, variant.series.start());
        let mut choices: Vec<Self> = game
            .choices
            .iter()
            .map(|choice| Self { name: &choice.name, options: Vec::new(), left_out: None })
            .collect();
        let mut full_texts = vec![Vec::new(); choices.len()];
        for (id, family) in layout.families.iter().enumerate() {
            let (own, counts) = (&mut choices[family.choice], tally.of_family(layout, id.into()));
            let is_called = game.choices[family.choice].called().is_some();
            let is_listed = is_called || tally.was_always_listed(layout, family.choice);
            if let Some(taken) = counts.left_out {
                *own.left_out.get_or_insert(0) += taken;
            }
            for (key, count) in &counts.options {
                let has_squares = is_called && family.of == Some(Type::Square);
                own.options.push(OptionFigures {
                    text: texts.text(family, key),
                    square: has_squares.then(|| key[0]),
                    offered: is_listed.then_some(count.offered),
                    taken: count.taken,
                    wins: win_rate(count),
                });
                full_texts[family.choice].push(texts.full_text(family, key));
            }
        }
        choices.iter_mut().zip(full_texts).for_each(|(choice, full_texts)| choice.tell_apart(&full_texts));
        choices
    }

    /// Options with the same text get what they stand for after it, or else a number.
    fn tell_apart(&mut self, full_texts: &[String]) {
        let mut times: HashMap<String, usize> = HashMap::new();
        self.options.iter().for_each(|option| *times.entry(option.text.clone()).or_default() += 1);
        let mut given = HashSet::new();
        let mut numbers: HashMap<String, usize> = HashMap::new();
        for (option, full) in self.options.iter_mut().zip(full_texts) {
            if times[&option.text] > 1 && option.text != *full {
                option.text = format!("{} ({full})", option.text);
            }
            let wanted = option.text.clone();
            while !given.insert(option.text.clone()) {
                let number = numbers.entry(wanted.clone()).or_insert(1);
                *number += 1;
                option.text = format!("{wanted} ({number})");
            }
        }
    }

    pub fn taken(&self) -> u64 {
        self.options.iter().map(|option| option.taken).sum::<u64>() + self.left_out.unwrap_or(0)
    }
}

/// The players of one game win with each other or against each other, so its noise is that of whole games.
fn win_rate(count: &OptionCount) -> Option<Rate> {
    let sums = GameSums::of_takers(&count.takers);
    (sums.games > 0).then(|| Rate::over_games(&sums, sums.games))
}
