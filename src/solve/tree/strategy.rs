//! A strategy that goes by each seat's record, with what each option is worth.

use super::growth::Tree;
use super::sets::{EMPTY, Set, Sets};
use crate::game::Seat;
use crate::lang::ir::Value;
use crate::solve::{Choice, Decision, Ranked};

/// Where the other side's strategy never leads, options are valued as if it slipped this rarely.
const SLIP: f64 = 1e-40;

pub struct MixedStrategy {
    sides: Vec<Side>,
}

/// Its lists are by sequence.
struct Side {
    sets: Sets,
    chances: Vec<f64>,
    /// To be expected after that answer.
    payoffs: Vec<f64>,
}

impl MixedStrategy {
    /// `chances` are by side and sequence, and `payoffs` by side and end.
    pub(super) fn new(tree: Tree, chances: Vec<Vec<f64>>, payoffs: &[Vec<Value>]) -> Self {
        let slipping = |(sets, chances): (&Sets, &Vec<f64>)| {
            let plans = sets.plan(chances).into_iter().zip(sets.plan(&sets.even_chances()));
            Vec::from_iter(plans.map(|(own, even)| own + SLIP * even))
        };
        let plans = Vec::from_iter(tree.sides.iter().zip(&chances).map(slipping));
        let mut sides = Vec::new();
        for (side, (sets, chances)) in tree.sides.into_iter().zip(chances).enumerate() {
            let [mut gains, mut reach] = [(); 2].map(|()| vec![0.0; sets.sequences()]);
            for ((sequences, end), leaf) in &tree.leaves {
                let others = plans.get(1 - side).map_or(1.0, |plan| plan[sequences[1 - side] as usize]);
                reach[sequences[side] as usize] += others * leaf.chance.value();
                gains[sequences[side] as usize] += others * leaf.chance.value() * payoffs[side][*end as usize] as f64;
            }
            for list in [&mut gains, &mut reach] {
                sets.add_up(list, |options, own| {
                    own.iter().zip(&chances[options]).map(|(own, chance)| own * chance).sum()
                });
            }
            let payoffs = gains.iter().zip(reach).map(|(gain, reach)| if reach > 0.0 { gain / reach } else { 0.0 });
            sides.push(Side { sets, chances, payoffs: payoffs.collect() });
        }
        Self { sides }
    }

    /// `None` if the game has gone a way that the solver didn't follow.
    pub fn options(&self, seat: &Seat<'_>) -> Option<Vec<Choice>> {
        let side = self.sides.iter().find(|side| side.sets.seat == seat.number())?;
        let options = side.sets.find(seat.record())?.options.clone();
        Some(options.map(|option| self.choice(side, option)).collect())
    }

    fn choice(&self, side: &Side, option: usize) -> Choice {
        Choice { payoff: side.payoffs[option] + 0.0, chance: side.chances[option], is_mixed: self.sides.len() > 1 }
    }

    /// Seat by seat, each set after the one that leads to it.
    pub fn decisions(&self) -> impl Iterator<Item = Decision> {
        self.sides.iter().flat_map(|side| side.sets.all.iter().map(|set| self.decision(side, set)))
    }

    /// Those of the seat that is asked first, before it has answered anything.
    pub fn first_decisions(&self) -> impl Iterator<Item = Decision> {
        let first = self.sides.iter().take(1);
        first
            .flat_map(|side| side.sets.all.iter().filter(|set| set.parent == EMPTY).map(|set| self.decision(side, set)))
    }

    fn decision(&self, side: &Side, set: &Set) -> Decision {
        let words = &set.words;
        let mut known = Vec::from_iter(words.news.iter().map(String::as_str).chain(words.position.lines()));
        let mut earlier = set;
        while let Some((before, _)) = side.sets.of_sequence(earlier.parent) {
            known.splice(..0, before.words.news.iter().map(String::as_str));
            earlier = before;
        }
        let ranked =
            |(label, option): (&String, usize)| Ranked { label: label.clone(), choice: self.choice(side, option) };
        Decision {
            seat: side.sets.seat,
            choice: words.choice.clone(),
            question: words.question.clone(),
            state: vec![known.join("; ")],
            holding: if words.holding.is_empty() { words.news.join("; ") } else { words.holding.clone() },
            options: words.labels.iter().zip(set.options.clone()).map(ranked).collect(),
        }
    }
}
