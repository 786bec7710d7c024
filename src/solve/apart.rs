//! Players who never affect each other are solved alone, and then combined.
//!
//! The handovers cut a round into stretches. Each stretch is explored as a game of its own, which goes from its end
//! straight back to its beginning. If they always follow each other in the same order, and none leaves a part changed
//! that another reads, then the whole game is those games taking turns until the first of them ends.

use std::collections::BTreeSet;

use super::clock::Clock;
use super::explore::Explorer;
use super::flow::Chain;
use super::graph::{Edge, Graph, Node};
use super::layouts::Layouts;
use super::model::{Model, Part};
use super::numbers::{ROUNDING, Sum};
use super::outcome::Outcome;
use super::scout::scout;
use super::size::refuse_if_vast;
use super::start::{Spot, Start};
use super::walker::{Kind, Walker};
use super::{Budget, Refusal};
use crate::vm::runtime::Stream;

const MOST_STRETCHES: usize = 1_024;
/// How many random games are tried for one that lasts a round, and for how many pauses.
const TRIES: usize = 32;
const PAUSES: usize = 100_000;
/// Rounds are followed until the chance that is still open is this small, or given up after this many edges.
const SETTLED: f64 = 1e-17;
const MOST_WORK: u64 = 2_000_000_000;
const MOST_ROUNDS: usize = 1_000_000;

/// One stretch of the round, as a game of its own.
pub struct Solo {
    pub start: Start,
    pub explorer: Explorer,
    root: Node,
    /// By node: how often the whole game visits it.
    pub visits: Vec<f64>,
}

pub struct Combined {
    pub solos: Vec<Solo>,
    pub endless: Option<f64>,
    pub error: f64,
    /// The chance of each number of turns, if each stretch always takes the same number.
    pub lengths: Option<Vec<f64>>,
}

/// The model must mark handovers. The refusal is `Entangled` if the game must be solved whole.
pub fn solve_apart(model: &Model, budget: &Budget<'_>) -> Result<Combined, Refusal> {
    model.meter.fill(budget);
    let (mut solos, mut footprints) = (Vec::new(), Footprints::default());
    for start in stretches(model, budget)? {
        let mut layouts = Layouts::new(model);
        let changed = scout(model, &start, &mut layouts, budget)?.memory.handed_over;
        footprints.add(&layouts, changed)?;
        solos.push(Solo { start, explorer: Explorer::new(layouts, false), root: 0, visits: Vec::new() });
    }
    // That was only a quick look. The proof is what all states read and write.
    let (mut footprints, mut left) = (Footprints::default(), *budget);
    for Solo { start, explorer, root, .. } in &mut solos {
        refuse_if_vast(model, start, &explorer.layouts, &left)?;
        *root = explorer.explore(model, start, &left, |_| false)?;
        footprints.add(&explorer.layouts, std::mem::take(&mut explorer.handed_over))?;
        let graph = &explorer.graph;
        let is_fault = |node| matches!(Outcome::of_key(model, graph.keys.get(node)), Outcome::Fault(_));
        if explorer.layouts.changing != model.changing || graph.ending_nodes().any(is_fault) {
            return Err(Refusal::Entangled);
        }
        (left.states, left.bytes) = (left.states.saturating_sub(graph.len()), left.bytes.saturating_sub(graph.size()));
    }
    combine(solos, budget)
}

/// Those of the stretches so far.
#[derive(Default)]
struct Footprints {
    read: BTreeSet<Part>,
    changed: BTreeSet<Part>,
}

impl Footprints {
    fn add(&mut self, layouts: &Layouts, changed: BTreeSet<Part>) -> Result<(), Refusal> {
        // Scouting meets the start's own point first.
        let read = &layouts.layouts[0].parts;
        if read.iter().any(|part| self.changed.contains(part)) || !changed.is_disjoint(&self.read) {
            return Err(Refusal::Entangled);
        }
        self.read.extend(read);
        self.changed.extend(changed);
        Ok(())
    }
}

/// Play must get to the first handover without chance, and without a turn.
fn stretches(model: &Model, budget: &Budget<'_>) -> Result<Vec<Start>, Refusal> {
    let (game, mut walker, mut stream) = (Start::of_game(model), Walker::new(model, &model.changing), Stream(2));
    for _ in 0..TRIES {
        walker.begin(&game);
        let mut kind = walker.step_at_random(&game, game.kind, &mut stream)?;
        let is_plain =
            walker.turns == 0 && walker.rounds == 1 && walker.counted.is_empty() && !walker.unseen.has_pools();
        if kind != Kind::Handover || !is_plain || !walker.memory.changed_lists.is_empty() {
            break;
        }
        let (state, mut spots) = (walker.memory.machine.state.clone(), vec![walker.spot()]);
        for _ in 0..PAUSES {
            walker.go_on(budget)?;
            kind = walker.step_at_random(&game, kind, &mut stream)?;
            match kind {
                Kind::Handover if walker.spot() == spots[0] => {
                    let start = |(spot, next): (&Spot, &Spot)| Start {
                        state: state.clone(),
                        kind: Kind::Handover,
                        spot: spot.clone(),
                        next_handover: Some(next.clone()),
                    };
                    return Ok(spots.iter().zip(spots.iter().cycle().skip(1)).map(start).collect());
                }
                Kind::Handover if spots.len() == MOST_STRETCHES => return Err(Refusal::Entangled),
                Kind::Handover => spots.push(walker.spot()),
                Kind::End => break,
                _ => {}
            }
        }
    }
    Err(Refusal::Entangled)
}

/// How many turns the stretch takes, if that is always the same and they all begin with it.
fn fixed_turns(graph: &Graph, root: Node) -> Option<usize> {
    let turns = graph.label(graph.edges(root).first()?).turns;
    let fits = |node: Node| {
        let expected = if graph.kind(node) == Kind::Handover { turns } else { 0 };
        graph.edges(node).iter().all(|edge| graph.label(edge).turns == expected)
    };
    (0..graph.len() as Node).all(fits).then_some(turns as usize)
}

fn combine(mut solos: Vec<Solo>, budget: &Budget<'_>) -> Result<Combined, Refusal> {
    let graphs = || solos.iter().map(|solo| (&solo.explorer.graph, solo.root));
    let can_end: Vec<Vec<bool>> = graphs().map(|(graph, root)| Chain::new(graph, root).can_end()).collect();
    let turns: Option<Vec<usize>> = graphs().map(|(graph, root)| fixed_turns(graph, root)).collect();
    let mut visits: Vec<Vec<Sum>> = graphs().map(|(graph, _)| vec![Sum::default(); graph.len()]).collect();
    let mut clocks: Vec<_> = graphs()
        .map(|(graph, root)| Clock::new(graph, root, |edge: &Edge| (graph.kind(edge.to) == Kind::Handover).into()))
        .collect();
    // By stretch: the chance that it has not ended, were it played alone, and that it never will.
    let (mut going, mut stuck) = (vec![1.0; solos.len()], vec![0.0; solos.len()]);
    let (mut error, mut lengths, mut open) = (0.0, vec![0.0], 1.0);
    for round in 0.. {
        budget.go_on()?;
        if open <= SETTLED {
            break;
        } else if round == MOST_ROUNDS {
            return Err(Refusal::Entangled);
        }
        let mut after = vec![1.0; solos.len()];
        (1..solos.len()).rev().for_each(|index| after[index - 1] = after[index] * going[index]);
        let (mut before, mut unstuck) = (1.0, 0.0);
        for (index, clock) in clocks.iter_mut().enumerate() {
            let (others, graph, mut ended) = (before * after[index], &solos[index].explorer.graph, 0.0);
            let rounding = clock.tick(MOST_WORK / solos.len() as u64, |node, chance| {
                visits[index][node as usize].add(others * chance);
                ended += if graph.edges(node).is_empty() { others * chance } else { 0.0 };
                true
            });
            // Chance that is put in or left out of one game changes that of each outcome by no more than itself.
            error += 2.0 * others * rounding.ok_or(Refusal::Entangled)?;
            let active = clock.left(|node| can_end[index][node as usize]);
            stuck[index] = clock.left(|node| !can_end[index][node as usize]);
            going[index] = active + stuck[index];
            before *= going[index];
            unstuck += if active > 0.0 { active / going[index] } else { 0.0 };
            lengths.resize(lengths.len() + turns.as_ref().map_or(0, |turns| turns[index]), 0.0);
            if let Some(last) = lengths.last_mut() {
                *last += ended;
            }
        }
        open = before * unstuck;
    }
    let may_not_end = can_end.iter().all(|can_end| can_end.contains(&false));
    drop(clocks);
    for (solo, visits) in solos.iter_mut().zip(visits) {
        solo.visits = visits.into_iter().map(Sum::value).collect();
    }
    Ok(Combined {
        endless: may_not_end.then(|| stuck.iter().product()),
        error: 1.01 * (error + open) + (6 * solos.len() + 8) as f64 * ROUNDING,
        lengths: turns.map(|_| lengths),
        solos,
    })
}
