//! Solves a game from its seated players.

use std::sync::Arc;

use super::apart::{Combined, solve_apart};
use super::best::Values;
use super::clock::Clock;
use super::explore::Explorer;
use super::figures::{Shares, lengths_of, total_length};
use super::flow::{Chain, Flow};
use super::graph::{Edge, Graph, Node};
use super::layouts::Layouts;
use super::model::Model;
use super::numbers::{Fraction, Number, ROUNDING, Sum};
use super::outcome::Outcome;
use super::scout::scout;
use super::size::refuse_if_vast;
use super::slice::Aim;
use super::start::Start;
use super::strategy::{Decision, Strategy, choose_evenly};
use super::walker::Kind;
use super::{Budget, Refusal};
use crate::ir::{Policy, Slot};
use crate::play::Series;
use crate::runtime::{Executable, Machine};

/// A game that counts its turns has no last state. From this depth and this many states on, or from the second depth,
/// exploring stops if the chance of getting any further is negligible. That chance is part of the error.
const DEEP: [(usize, usize); 2] = [(256, 1_000_000), (4_096, 0)];
const NEGLIGIBLE: f64 = 1e-13;
/// The lengths are followed until this little chance is left, or along this many edges.
const TAIL: f64 = 1e-10;
const WORK_ON_LENGTHS: u64 = 5_000_000_000;
const LONGEST: usize = 1_000_000;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// From seat 1, one for each. `Outside` stands for best play.
    pub policies: Vec<Policy>,
    pub details: bool,
    pub fractions: bool,
    /// Even players who never affect each other are solved together.
    pub joint: bool,
}

pub struct Solution {
    pub shares: Shares<f64>,
    /// If they were wanted, and are not too long.
    pub fractions: Option<Shares<Fraction>>,
    /// A bound on the error of each chance, and on the distance of a payoff from that of best play.
    pub error: f64,
    /// The part of that which is the chance of the states that were not explored.
    pub unexplored: f64,
    pub states: usize,
    /// Of the stored states and their edges.
    pub bytes: usize,
    /// Each player was solved alone.
    pub is_apart: bool,
    pub details: Option<Details>,
    strategy: Option<Strategy>,
}

pub struct Details {
    /// The chance that a game reaches an ending after each number of turns or, without turns, of rounds.
    pub lengths: Vec<f64>,
    pub is_in_turns: bool,
    /// What the observer's counters are expected to count in a game. `None` if play may not end.
    pub counts: Option<Vec<f64>>,
}

impl Solution {
    pub fn forget_strategy(&mut self) {
        self.strategy = None;
    }
    /// Of the seats that play best, in all states that any play can reach. Those nearest to the start come first.
    pub fn decisions(&self) -> impl Iterator<Item = Decision> {
        self.strategy.iter().flat_map(Strategy::decisions)
    }
}

pub fn solve(
    executable: &Arc<Executable>,
    seated: &Machine,
    request: &Request,
    budget: &Budget<'_>,
) -> Result<Solution, Refusal> {
    let series = Series::from_seats(executable, seated);
    let policies = [&[Policy::Usual], request.policies.as_slice()].concat();
    let aim = Aim { policies, counts: request.details, ..Aim::default() };
    let model = |aim, improves| Model::new(executable, series.start(), series.stages(), aim, improves);
    let may_be_apart = !(request.joint || request.fractions || request.policies.contains(&Policy::Outside));
    let apart = (may_be_apart && request.policies.len() > 1).then(|| {
        let model = model(Aim { marks_handovers: true, ..aim.clone() }, false);
        solve_apart(&model, budget).and_then(|combined| sum_up(&model, combined, budget))
    });
    let mut solution = match apart {
        Some(Ok(solution)) => solution,
        _ => match solve_whole(model(aim.clone(), true), request, budget) {
            Err(Refusal::Spinning) => solve_whole(model(Aim { marks_loops: true, ..aim }, true), request, budget),
            solved => solved,
        }?,
    };
    solution.shares.cap_chances();
    // The stages that are the same in every game have been played already.
    let before = [Slot::TURNS, Slot::ROUND].map(|slot| series.start().state.get(slot));
    solution.shares.length.iter_mut().flatten().zip(before).for_each(|(mean, before)| *mean += before as f64);
    let exact = solution.fractions.iter_mut().flat_map(|shares| shares.length.iter_mut().flatten());
    exact.zip(before).for_each(|(mean, before)| mean.increase(Fraction::whole(before)));
    if let Some(details) = &mut solution.details {
        details.lengths.splice(..0, vec![0.0; before[usize::from(!details.is_in_turns)] as usize]);
        details.counts.iter_mut().flatten().zip(series.counted_before()).for_each(|(count, own)| *count += *own as f64);
    }
    Ok(solution)
}

fn sum_up(model: &Model, combined: Combined, budget: &Budget<'_>) -> Result<Solution, Refusal> {
    let (mut shares, mut counts) = (Shares::new(model, combined.endless), vec![0.0; model.base.observer.counts.len()]);
    // The first round has begun before the first handover.
    let (mut length, mut ends) = ([0.0, 1.0], 0);
    for solo in &combined.solos {
        let graph = &solo.explorer.graph;
        shares.add_ends(model, graph, &solo.visits);
        ends += graph.ending_nodes().count();
        length.iter_mut().zip(total_length(graph, &solo.visits)).for_each(|(all, own)| *all += own);
        if model.aim.counts {
            let own = solo.explorer.counts(model, &solo.start, &solo.visits, budget)?;
            counts.iter_mut().zip(own).for_each(|(all, own)| *all += own);
        }
    }
    shares.length = combined.endless.is_none().then_some(length);
    let details = match combined.lengths.filter(|_| length[0] > 0.0) {
        _ if !model.aim.counts => None,
        Some(lengths) => Some(Details { lengths, is_in_turns: true, counts: shares.length.map(|_| counts) }),
        None => return Err(Refusal::Entangled),
    };
    let graphs = || combined.solos.iter().map(|solo| &solo.explorer.graph);
    Ok(Solution {
        shares,
        fractions: None,
        error: combined.error + ends as f64 * ROUNDING,
        unexplored: 0.0,
        states: graphs().map(Graph::states).sum(),
        bytes: graphs().map(Graph::size).sum(),
        is_apart: true,
        details,
        strategy: None,
    })
}

fn solve_whole(model: Model, request: &Request, budget: &Budget<'_>) -> Result<Solution, Refusal> {
    let (start, mut layouts) = (Start::of_game(&model), Layouts::new(&model));
    let best_seats = || (1..=model.base.state.player_count()).filter(|seat| model.is_best(*seat));
    best_seats().take(2).try_for_each(|seat| model.refuse_given_secrets(seat))?;
    scout(&model, &start, &mut layouts, budget)?;
    refuse_if_vast(&model, &start, &layouts, budget)?;
    let (mut explorer, has_best) = (Explorer::new(layouts, request.fractions), best_seats().next().is_some());
    let root = explore(&mut explorer, &model, &start, budget, !has_best)?;
    let mut values = Values::default();
    if has_best {
        values.update(&model, &explorer.graph, 0, budget)?;
        choose_evenly(&mut explorer.graph, &values);
    }

    let graph = &explorer.graph;
    let mut chain = Chain::new(graph, root);
    let flow = chain.flow(budget)?;
    let mut shares = Shares::new(&model, flow.endless);
    shares.add_ends(&model, graph, &flow.visits);
    let all_length = total_length(graph, &flow.visits);
    shares.length = match shares.finished() {
        finished if flow.endless.is_some() || finished == 0.0 => None,
        _ if shares.faults.is_empty() => Some(all_length),
        finished => Some(length_of_the_finished(&model, &mut chain, &flow, budget)?.map(|total| total / finished)),
    };
    let unexplored = unexplored(graph, &flow);
    let mut error = flow.error + unexplored + graph.ending_nodes().count() as f64 * ROUNDING;
    if graph.choosers.iter().any(|chooser| *chooser != 0) {
        let seat = values.sides.first;
        let payoffs = graph.ending_nodes().map(|node| Outcome::of_key(&model, graph.keys.get(node)).payoff(seat));
        let largest = payoffs.map(|payoff| (payoff as f64).abs()).fold(1.0, f64::max);
        let distances = values.interval(root, seat).map(|end| (shares.payoffs[seat as usize - 1] - end).abs());
        error = (error + 4.0 * ROUNDING) * largest + distances[0].max(distances[1]);
    }
    let wants_fractions = request.fractions && explorer.is_done();
    let fractions = wants_fractions.then(|| chain.exact_flow(budget)).transpose()?.flatten();
    let details = request.details.then(|| {
        let counts =
            flow.endless.is_none().then(|| explorer.counts(&model, &start, &flow.visits, budget)).transpose()?;
        let is_in_turns = model.base.state.get(Slot::TURNS) > 0 || graph.labels.iter().any(|label| label.turns > 0);
        Ok(Details { lengths: lengths(&model, &chain, is_in_turns, budget)?, is_in_turns, counts })
    });
    Ok(Solution {
        shares,
        fractions: fractions.map(|flow| exact_shares(&model, graph, flow)),
        error,
        unexplored,
        states: graph.states(),
        bytes: graph.size(),
        is_apart: false,
        details: details.transpose()?,
        strategy: has_best.then_some(Strategy { model, explorer, values }),
    })
}

fn explore(
    explorer: &mut Explorer,
    model: &Model,
    start: &Start,
    budget: &Budget<'_>,
    may_stop: bool,
) -> Result<Node, Refusal> {
    let mut next_look = 0;
    loop {
        let is_deep = |explorer: &Explorer| {
            let is_past =
                |(depth, states): &(usize, usize)| explorer.depth() >= *depth && explorer.graph.len() >= *states;
            may_stop && explorer.depth() >= next_look && DEEP.iter().any(is_past)
        };
        let root = explorer.explore(model, start, budget, is_deep)?;
        if explorer.is_done()
            || unexplored(&explorer.graph, &Chain::new(&explorer.graph, root).flow(budget)?) <= NEGLIGIBLE
        {
            return Ok(root);
        }
        next_look = explorer.depth() + explorer.depth() / 2;
    }
}

fn unexplored(graph: &Graph, flow: &Flow<f64>) -> f64 {
    let open = (graph.ends.len()..graph.len()).filter(|node| graph.kind(*node as Node) != Kind::End);
    Sum::of(open.map(|node| flow.visits[node]))
}

fn has_ended(model: &Model, graph: &Graph, node: Node) -> bool {
    graph.kind(node) == Kind::End && matches!(Outcome::of_key(model, graph.keys.get(node)), Outcome::Ended(_))
}

/// Each turn is sent on through the game as chance is, and counts if it comes to an ending.
fn length_of_the_finished(
    model: &Model,
    chain: &mut Chain<'_>,
    flow: &Flow<f64>,
    budget: &Budget<'_>,
) -> Result<[f64; 2], Refusal> {
    let (graph, mut totals) = (chain.graph, [0.0; 2]);
    for (unit, total) in totals.iter_mut().enumerate() {
        let mut begun = vec![Sum::default(); graph.len()];
        for (node, visits) in (0..).zip(&flow.visits) {
            for edge in graph.ways(node) {
                begun[edge.to as usize].add(visits * graph.chance(edge) * f64::from(lengths_of(graph, edge)[unit]));
            }
        }
        let arrived = chain.spread(begun, budget)?.visits;
        *total =
            Sum::of(graph.ending_nodes().filter(|end| has_ended(model, graph, *end)).map(|end| arrived[end as usize]));
    }
    Ok(totals)
}

/// They have no length where there are faults.
fn exact_shares(model: &Model, graph: &Graph, flow: Flow<Fraction>) -> Shares<Fraction> {
    let mut shares = Shares::new(model, flow.endless);
    shares.add_ends(model, graph, &flow.visits);
    let total = |unit: usize| {
        let begun =
            |edge: &Edge| Some(graph.label(edge).exact.as_deref()? * Fraction::whole(lengths_of(graph, edge)[unit]));
        (0..)
            .zip(&flow.visits)
            .map(|(node, visits)| visits * graph.ways(node).filter_map(begun).sum::<Fraction>())
            .sum()
    };
    shares.length = (shares.endless.is_none() && shares.faults.is_empty()).then(|| [0, 1].map(total));
    shares
}

fn lengths(model: &Model, chain: &Chain<'_>, is_in_turns: bool, budget: &Budget<'_>) -> Result<Vec<f64>, Refusal> {
    let (graph, can_end, mut lengths) = (chain.graph, chain.can_end(), Vec::new());
    let mut clock = Clock::new(graph, chain.root, |edge: &Edge| lengths_of(graph, edge)[usize::from(!is_in_turns)]);
    while lengths.len() < LONGEST && clock.left(|node| can_end[node as usize]) > TAIL {
        budget.go_on()?;
        let mut ended = Sum::default();
        let ticked = clock.tick(WORK_ON_LENGTHS, |node, chance| {
            if graph.edges(node).is_empty() && has_ended(model, graph, node) {
                ended.add(chance);
            }
            can_end[node as usize]
        });
        let Some(_) = ticked else { break };
        lengths.push(ended.value());
    }
    Ok(lengths)
}
