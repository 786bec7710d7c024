//! Follows every path of a game in the interpreter, and merges nothing.

use crate::game::finish;
use crate::lang::ir::Slot;
use crate::study::problem::Problem;
use crate::vm::runtime::{Flow, Machine, Pause, Pauses, Progress};

const MOST_PAUSES: usize = 20_000;

#[derive(Default)]
pub struct Totals {
    /// Each seat's wins, each ending, and faults.
    pub chances: Vec<f64>,
    /// Of the games that reach an ending, by turns.
    pub lengths: Vec<f64>,
    pub counts: Vec<f64>,
}

/// `None` if there are too many paths. Nothing may be drawn once the game is over.
pub fn follow(problem: &Problem) -> Option<Totals> {
    let (executable, players) = (&problem.loaded.executable, problem.players() as usize);
    let functions = [executable.program.stages(), vec![executable.program.rounds]].concat();
    let (chances, counts) =
        (vec![0.0; players + problem.game().endings.len() + 1], vec![0.0; problem.seated.observer.counts.len()]);
    let (mut totals, mut first) = (Totals { chances, counts, lengths: Vec::new() }, problem.seated.clone());
    first.state.stack.begin(&executable.code, functions[0], &[]);
    let mut pending: Vec<(Machine, usize, f64)> = vec![(first, 0, 1.0)];
    for _ in 0..MOST_PAUSES {
        let Some((mut m, stage, chance)) = pending.pop() else { return Some(totals) };
        let stopped = match executable.resume(&executable.code, &mut m, Pauses { choices: false, ..Pauses::ALWAYS }) {
            Ok(Progress::Paused(Pause::Draw(draw))) => {
                for outcome in 0..draw.count.max(1) {
                    let mut next = m.clone();
                    next.state.stack.answer(outcome);
                    pending.push((next, stage, chance / draw.count.max(1) as f64));
                }
                continue;
            }
            Ok(Progress::Stopped(Flow::Returned(_))) => {
                m.state.stack.begin(&executable.code, functions[stage + 1], &[]);
                pending.push((m, stage + 1, chance));
                continue;
            }
            over => over.map(|_| Flow::GameOver),
        };
        if let Ok(ending) = finish(&mut m, executable, stopped, |m, function| executable.call(m, function, &[])) {
            let turns = m.state.get(Slot::TURNS) as usize;
            totals.lengths.resize(totals.lengths.len().max(turns + 1), 0.0);
            totals.lengths[turns] += chance;
            totals.chances[players + ending.index()] += chance;
            m.state.winners().iter().for_each(|seat| totals.chances[*seat as usize - 1] += chance);
        } else {
            *totals.chances.last_mut()? += chance;
        }
        totals.counts.iter_mut().zip(&m.observer.counts).for_each(|(total, count)| *total += chance * *count as f64);
    }
    None
}
