//! Best play where something is hidden. The graph of states merges histories on purpose; this keeps them apart, and
//! lets a seat go only by its record. One seat gets its exact best reply, and two an equilibrium.

mod equilibrium;
mod growth;
mod sets;
mod strategy;

use equilibrium::Matrix;
use growth::{Leaf, Tree};
use num_traits::ToPrimitive;
use sets::Sets;
pub use strategy::MixedStrategy;

use super::figures::Shares;
use super::numbers::{Fraction, Number, ROUNDING};
use super::outcome::{Outcome, Payoffs};
use super::solution::{Details, Seated, Solution, Strategy};
use super::{Budget, Refusal, Request, Secret};
use crate::game::Session;
use crate::lang::ir::{Policy, Value};
use crate::lang::secrecy::obstacle_to_search;
use crate::limits;
use crate::vm::flat::Place;
use crate::vm::runtime::{Audience, Executable, Machine};

/// Options are equally good if they differ by no more than this part of what is at stake in their set.
const TIE: f64 = 1e-13;

/// The game must be lowered to keep records.
pub fn solve_tree(game: Seated<'_>, request: &Request, budget: &Budget<'_>) -> Result<Solution, Refusal> {
    let tree = growth::grow(start(game, request)?, request, budget)?;
    let players = game.machine.state.player_count();
    let unfinished = Payoffs::of_outcomes(players, tree.ends.iter().map(|(outcome, _)| outcome.clone())).unfinished();
    let payoffs_of = |seat: Value| {
        let payoff = |(outcome, _): &growth::End| match outcome {
            Outcome::Ended(ended) => ended.payoffs[seat as usize - 1],
            Outcome::Fault(_) => unfinished[seat as usize - 1],
        };
        Vec::from_iter(tree.ends.iter().map(payoff))
    };
    let payoffs = Vec::from_iter(tree.sides.iter().map(|sets| payoffs_of(sets.seat)));
    let scale = payoffs.iter().flatten().map(|payoff| (*payoff as f64).abs()).fold(1.0, f64::max);
    // Each chance is a product along a way, and each figure a sum over the leaves.
    let rounding = (tree.leaves.len() + 8 * tree.depth + 16) as f64 * 2.0 * ROUNDING * scale;
    let precision = request.precision.unwrap_or(limits::SOLVE_ERROR);

    let too_coarse =
        |error| if request.precision.is_some() { Refusal::BeyondRounding(error) } else { Refusal::Imprecise(error) };
    if rounding >= precision {
        return Err(too_coarse(rounding));
    }

    let (mut exact, mut error) = (None, rounding);
    let chances = match &tree.sides[..] {
        [first, second] => {
            let mut sums = payoffs[0].iter().zip(&payoffs[1]).map(|(a, b)| i128::from(*a) + i128::from(*b));
            let sum = sums.next();
            if sums.any(|other| Some(other) != sum) {
                return Err(Refusal::NoConstantSum([first.seat, second.seat]));
            }
            let work_left = budget.work.saturating_sub(tree.work);
            let found = equilibrium::find(
                [first, second],
                &matrices(&tree, &payoffs[0]),
                [precision, rounding],
                work_left,
                budget,
            )?;
            error = found.gap;
            found.chances.to_vec()
        }
        [only] if request.fractions => {
            let chances = best_reply(&tree, only, &payoffs[0], exact_chance, &Fraction::whole(0));
            let floats = chances.iter().map(|chance| chance.to_f64().unwrap_or_default()).collect();
            exact = Some(vec![chances]);
            vec![floats]
        }
        [only] => {
            error += TIE * scale * tree.depth as f64;
            vec![best_reply(&tree, only, &payoffs[0], float_chance, &(TIE * scale))]
        }
        _ => {
            exact = request.fractions.then(Vec::new);
            Vec::new()
        }
    };
    if error > precision {
        return Err(too_coarse(error));
    }

    let mut shares = shares_of(game, &tree, &chances, float_chance, &unfinished);
    shares.cap_chances();
    let bytes = tree.bytes();
    Ok(Solution {
        shares,
        fractions: exact.map(|exact| shares_of(game, &tree, &exact, exact_chance, &unfinished)),
        error,
        unexplored: 0.0,
        states: tree.branches,
        bytes,
        is_apart: false,
        details: request.details.then(|| details(&tree, &chances)),
        information_sets: Some(tree.sides.iter().map(|sets| (sets.seat, sets.all.len())).collect()),
        strategy: Some(Strategy::Mixed(MixedStrategy::new(tree, chances, &payoffs))),
    })
}

fn start(game: Seated<'_>, request: &Request) -> Result<Session, Refusal> {
    let mut m = game.machine.copy_for(Audience::Nobody);
    m.drop_scripts();
    m.agents.iter_mut().skip(1).zip(&request.policies).for_each(|(agent, policy)| agent.policy = policy.code());
    let seats = Vec::from_iter(
        (1..).zip(&request.policies).filter(|(_, policy)| **policy == Policy::Outside).map(|(seat, _)| seat),
    );
    for seat in &seats {
        refuse_what_no_record_holds(game.executable, &mut m, *seat)?;
    }
    let mut session = Session::new(game.executable, m);
    session.seat_from_outside(seats);
    Ok(session)
}

/// The input is the same in every game of the tree, but no player knows that.
fn refuse_what_no_record_holds(executable: &Executable, m: &mut Machine, seat: Value) -> Result<(), Refusal> {
    let game = executable.game();
    for (place, variable) in Place::all(game) {
        for row in m.rows_of(place) {
            if m.is_given(place, row) && (game.is_hidden || !executable.sees(m, seat, place, row)) {
                return Err(Refusal::Hidden(seat, Secret::State(format!("{}.{}", place.holder(), variable.name))));
            }
        }
    }
    if game.input.is_some() && obstacle_to_search(game).is_some() {
        return Err(Refusal::Hidden(seat, Secret::Input));
    } else if executable.program.templates_peek {
        return Err(Refusal::Hidden(seat, Secret::PeekedRoll));
    }
    Ok(())
}

fn float_chance(leaf: &Leaf) -> f64 {
    leaf.chance.value()
}

fn exact_chance(leaf: &Leaf) -> Fraction {
    leaf.exact.as_deref().cloned().unwrap_or_default()
}

/// `payoffs` are those of the first side, by end.
fn matrices(tree: &Tree, payoffs: &[Value]) -> [Matrix; 2] {
    [(0, 1.0), (1, -1.0)].map(|(side, sign)| {
        let entry = |((sequences, end), leaf): (&(growth::Sequences, u32), &Leaf)| {
            (sequences[1 - side], sequences[side], sign * float_chance(leaf) * payoffs[*end as usize] as f64)
        };
        Matrix::new(tree.sides[1 - side].sequences(), tree.leaves.iter().map(entry).collect())
    })
}

/// The chance of each option, for the only side. It picks evenly among those that are best, to within `tie`.
fn best_reply<T: Number + PartialOrd>(
    tree: &Tree,
    sets: &Sets,
    payoffs: &[Value],
    chance: impl Fn(&Leaf) -> T,
    tie: &T,
) -> Vec<T> {
    let [mut gains, mut reach, mut chances] = [T::zero(), T::zero(), T::one()].map(|each| vec![each; sets.sequences()]);
    for (([sequence, _], end), leaf) in &tree.leaves {
        gains[*sequence as usize].increase(chance(leaf) * T::whole(payoffs[*end as usize]));
        reach[*sequence as usize].increase(chance(leaf));
    }
    sets.add_up(&mut reach, |_, reach| reach[0].clone());
    sets.add_up(&mut gains, |options, gains| {
        let best = gains.iter().fold(&gains[0], |best, gain| if gain > best { gain } else { best }).clone();
        let enough = best.clone() - tie.clone() * reach[options.start].clone();
        let share = T::one() / T::whole(gains.iter().filter(|gain| **gain >= enough).count() as u64);
        for (chance, gain) in chances[options].iter_mut().zip(gains) {
            *chance = if *gain >= enough { share.clone() } else { T::zero() };
        }
        best
    });
    chances
}

/// The chance that the sides give the answers of these sequences.
fn play_of<T: Number>(tree: &Tree, chances: &[Vec<T>]) -> impl Fn(&growth::Sequences) -> T + use<T> {
    let plans = Vec::from_iter(tree.sides.iter().zip(chances).map(|(sets, chances)| sets.plan(chances)));
    move |sequences| plans.iter().zip(sequences).fold(T::one(), |all, (plan, own)| all * plan[*own as usize].clone())
}

/// By end.
fn chances_of_ends<T: Number>(tree: &Tree, chances: &[Vec<T>], chance: impl Fn(&Leaf) -> T) -> Vec<T> {
    let (play, mut ends) = (play_of(tree, chances), vec![T::zero(); tree.ends.len()]);
    tree.leaves
        .iter()
        .for_each(|((sequences, end), leaf)| ends[*end as usize].increase(play(sequences) * chance(leaf)));
    ends
}

fn shares_of<T: Number>(
    game: Seated<'_>,
    tree: &Tree,
    chances: &[Vec<T>],
    chance: impl Fn(&Leaf) -> T,
    unfinished: &[Value],
) -> Shares<T> {
    let (mut shares, mut totals) = (Shares::new(game, None), [T::zero(), T::zero()]);
    for ((outcome, length), chance) in tree.ends.iter().zip(chances_of_ends(tree, chances, chance)) {
        shares.add_outcome(game.executable.game(), outcome, &chance);
        if matches!(outcome, Outcome::Ended(_)) {
            totals.iter_mut().zip(length).for_each(|(total, own)| total.increase(chance.clone() * T::whole(*own)));
        }
    }
    shares.pay_unfinished(unfinished);
    let finished = shares.finished();
    shares.length = (!finished.is_zero()).then(|| totals.map(|total| total / finished.clone()));
    shares
}

fn details(tree: &Tree, chances: &[Vec<f64>]) -> Details {
    let is_in_turns = tree.ends.iter().any(|(_, [turns, _])| *turns > 0);
    let (mut lengths, mut counts) = (Vec::new(), Vec::new());
    for ((outcome, length), chance) in tree.ends.iter().zip(chances_of_ends(tree, chances, float_chance)) {
        if matches!(outcome, Outcome::Ended(_)) {
            let length = length[usize::from(!is_in_turns)] as usize;
            lengths.resize(lengths.len().max(length + 1), 0.0);
            lengths[length] += chance;
        }
    }
    let play = play_of(tree, chances);
    for (sequences, own) in &tree.counts {
        counts.resize(own.len(), 0.0);
        counts.iter_mut().zip(own).for_each(|(all, own)| *all += play(sequences) * own);
    }
    Details { lengths, longer: 0.0, is_in_turns, counts: Some(counts) }
}
