//! Solves a game from its seated players, on the graph of its states.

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
use super::outcome::{Outcome, Payoffs};
use super::scout::scout;
use super::size::refuse_if_vast;
use super::slice::Criterion;
use super::start::Start;
use super::strategy::{Decision, GraphStrategy, choose_evenly};
use super::tree::MixedStrategy;
use super::walker::Kind;
use super::{Budget, Refusal};
use crate::game::Series;
use crate::lang::ir::{Policy, Slot, Value};
use crate::limits;
use crate::vm::runtime::{Executable, Machine};

/// A game that counts its turns has no last state. From this depth and this many states on, or from the second depth,
/// exploring stops if the chance of getting any further is negligible. That chance is part of the error.
const DEEP: [(usize, usize); 2] = [(256, 1_000_000), (4_096, 0)];
const NEGLIGIBLE: f64 = 1e-13;
/// It also looks at that chance once exploring has taken this part of the limit on work, and this much for each edge.
const SHARE_BEFORE_A_LOOK: u64 = 50;
const COSTLY_EDGE: u64 = 10_000;
/// Solving apart gets this part of the limit on work, as the whole game may be tried after it.
const SHARE_OF_APART: u64 = 3;
/// The lengths are followed until this little chance is left, or along this many edges.
const TAIL: f64 = 1e-10;
const WORK_ON_LENGTHS: u64 = 5_000_000_000;
const LONGEST: usize = 1_000_000;

/// A game with its players seated.
#[derive(Clone, Copy)]
pub struct Seated<'a> {
    pub executable: &'a Arc<Executable>,
    pub machine: &'a Machine,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// From seat 1, one for each. `Outside` stands for best play.
    pub policies: Vec<Policy>,
    pub details: bool,
    pub fractions: bool,
    /// Even players who never affect each other are solved together.
    pub joint: bool,
    /// The error that an equilibrium may have, if not the usual one.
    pub precision: Option<f64>,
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
    /// For each seat that plays best and is asked, if it was solved by what each seat has been shown.
    pub information_sets: Option<Vec<(Value, usize)>>,
    pub(super) strategy: Option<Strategy>,
}

pub enum Strategy {
    Graph(Box<GraphStrategy>),
    Mixed(MixedStrategy),
}

impl Model {
    fn seated(&self) -> Seated<'_> {
        Seated { executable: &self.executable, machine: &self.base }
    }
}

pub struct Details {
    /// The chance that a game reaches an ending after each number of turns or, without turns, of rounds.
    pub lengths: Vec<f64>,
    /// The chance that it reaches one later than those go.
    pub longer: f64,
    pub is_in_turns: bool,
    /// What the observer's counters are expected to count in a game. `None` if play may not end.
    pub counts: Option<Vec<f64>>,
}

impl Details {
    /// The length that this share of the finished games does not exceed, if the lengths go that far.
    pub fn quantile(&self, share: f64) -> Option<usize> {
        let wanted = share * (Sum::of(self.lengths.iter().copied()) + self.longer) * (1.0 - 1e-12);
        let mut so_far = Sum::default();
        for (length, chance) in self.lengths.iter().enumerate() {
            so_far.add(*chance);
            if *chance > 0.0 && so_far.value() >= wanted {
                return Some(length);
            }
        }
        None
    }
}

impl Solution {
    pub fn forget_strategy(&mut self) {
        self.strategy = None;
    }

    /// Of the seats that play best, wherever any play can lead. None comes before one that leads to it.
    pub fn decisions(&self) -> Box<dyn Iterator<Item = Decision> + '_> {
        match &self.strategy {
            Some(Strategy::Graph(strategy)) => Box::new(strategy.decisions()),
            Some(Strategy::Mixed(strategy)) => Box::new(strategy.decisions()),
            None => Box::new(std::iter::empty()),
        }
    }

    /// Where something is hidden, there is one for each thing that its seat may hold.
    pub fn first_decisions(&self, most: usize) -> Vec<Decision> {
        match &self.strategy {
            Some(Strategy::Mixed(strategy)) => strategy.first_decisions().take(most).collect(),
            _ => self.decisions().take(1).collect(),
        }
    }
}

/// `unmeasured` is the same game without its measures, if it has any.
pub(super) fn solve_graph(
    game: Seated<'_>,
    unmeasured: Option<Seated<'_>>,
    request: &Request,
    budget: &Budget<'_>,
) -> Result<Solution, Refusal> {
    let series = Series::from_seats(game.executable, game.machine);
    let policies = [&[Policy::Usual], request.policies.as_slice()].concat();
    let criterion = Criterion { policies, counts: request.details, ..Criterion::default() };
    let model = |criterion, improves| Model::new(game.executable, series.start(), series.stages(), criterion, improves);
    let may_be_apart = !(request.joint || request.fractions || request.policies.contains(&Policy::Outside));
    let mut apart = None;
    if may_be_apart && request.policies.len() > 1 {
        let model = model(Criterion { marks_handovers: true, ..criterion.clone() }, false);
        let budget = &Budget { work: budget.work / SHARE_OF_APART, ..*budget };
        apart = solve_apart(&model, budget).and_then(|combined| sum_up(&model, combined, budget)).ok();
    }
    let mut solution = match apart {
        Some(solution) if solution.error <= limits::SOLVE_ERROR => solution,
        _ => criterion.attempt(|criterion| solve_whole(model(criterion.clone(), true), unmeasured, request, budget))?,
    };
    solution.shares.cap_chances();
    // The stages that are the same in every game have been played already.
    let before = [Slot::TURNS, Slot::ROUND].map(|slot| series.start().state.get(slot));
    solution.shares.length.iter_mut().flatten().zip(before).for_each(|(mean, before)| *mean += before as f64);
    let exact = solution.fractions.iter_mut().flat_map(|shares| shares.length.iter_mut().flatten());
    exact.zip(before).for_each(|(mean, before)| mean.increase(Fraction::whole(before)));
    if let Some(details) = &mut solution.details {
        details.longer = (solution.shares.finished() - Sum::of(details.lengths.iter().copied())).max(0.0);
        details.lengths.splice(..0, vec![0.0; before[usize::from(!details.is_in_turns)] as usize]);
        details.counts.iter_mut().flatten().zip(series.counted_before()).for_each(|(count, own)| *count += *own as f64);
    }
    Ok(solution)
}

fn sum_up(model: &Model, combined: Combined, budget: &Budget<'_>) -> Result<Solution, Refusal> {
    let (mut shares, mut counts) =
        (Shares::new(model.seated(), combined.endless), vec![0.0; model.base.observer.counts.len()]);
    // The first round has begun before the first handover.
    let (mut length, mut ends) = ([0.0, 1.0], 0);
    for solo in &combined.solos {
        let graph = &solo.explorer.graph;
        shares.add_ends(model, graph, &solo.visits);
        ends += graph.ending_nodes().count();
        length.iter_mut().zip(total_length(graph, &solo.visits)).for_each(|(all, own)| *all += own);
        if model.criterion.counts {
            let own = solo.explorer.counts(model, &solo.start, &solo.visits, budget)?;
            counts.iter_mut().zip(own).for_each(|(all, own)| *all += own);
        }
    }
    let graphs = || combined.solos.iter().map(|solo| &solo.explorer.graph);
    shares.pay_unfinished(&Payoffs::at_endings(model, graphs()).unfinished());
    shares.length = combined.endless.is_none().then_some(length);
    let details = match combined.lengths.filter(|_| length[0] > 0.0) {
        _ if !model.criterion.counts => None,
        Some(lengths) => {
            Some(Details { lengths, longer: 0.0, is_in_turns: true, counts: shares.length.map(|_| counts) })
        }
        None => return Err(Refusal::Entangled),
    };
    Ok(Solution {
        shares,
        fractions: None,
        error: combined.error + ends as f64 * ROUNDING,
        unexplored: 0.0,
        states: graphs().map(Graph::states).sum(),
        bytes: graphs().map(Graph::size).sum(),
        is_apart: true,
        details,
        information_sets: None,
        strategy: None,
    })
}

/// From seat 1: what endless play and a fault pay in this game. `policies` are by seat, from an unused 0.
pub(super) fn unfinished_payoffs(
    game: Seated<'_>,
    policies: Vec<Policy>,
    budget: &Budget<'_>,
) -> Result<Vec<Value>, Refusal> {
    let series = Series::from_seats(game.executable, game.machine);
    Criterion { policies, ..Criterion::default() }.attempt(|criterion| {
        let model = Model::new(game.executable, series.start(), series.stages(), criterion.clone(), true);
        let start = Start::of_game(&model);
        let mut explorer = explorer_of(&model, &start, false, budget)?;
        explorer.explore(&model, &start, budget, |_| false)?;
        Ok(Payoffs::at_endings(&model, [&explorer.graph]).unfinished())
    })
}

fn explorer_of(model: &Model, start: &Start, has_fractions: bool, budget: &Budget<'_>) -> Result<Explorer, Refusal> {
    let mut layouts = Layouts::new(model);
    model.meter.fill(budget);
    scout(model, start, &mut layouts, budget)?;
    refuse_if_vast(model, start, &layouts, budget)?;
    Ok(Explorer::new(layouts, has_fractions))
}

fn solve_whole(
    model: Model,
    unmeasured: Option<Seated<'_>>,
    request: &Request,
    budget: &Budget<'_>,
) -> Result<Solution, Refusal> {
    let start = Start::of_game(&model);
    let best_seats = || (1..=model.base.state.player_count()).filter(|seat| model.is_best(*seat));
    best_seats().take(2).try_for_each(|seat| model.refuse_given_secrets(seat))?;
    let (mut explorer, has_best) =
        (explorer_of(&model, &start, request.fractions, budget)?, best_seats().next().is_some());
    let (root, endless) = if has_best {
        (explorer.explore(&model, &start, budget, |_| false)?, None)
    } else {
        explore_enough(&mut explorer, &model, &start, unmeasured, budget)?
    };
    let (mut values, payoffs) = (Values::default(), Payoffs::at_endings(&model, [&explorer.graph]));
    let unfinished = payoffs.unfinished();
    if has_best {
        model.refuse_look_alikes(&explorer, budget)?;
        values.update(&model, &explorer.graph, 0, &unfinished, budget)?;
        choose_evenly(&mut explorer.graph, &values);
    }

    let graph = &explorer.graph;
    let mut chain = Chain::new(graph, root);
    let mut flow = chain.flow(budget)?;
    let unexplored = unexplored(graph, &flow, endless);
    if let Some(endless) = endless {
        (flow.endless, flow.error) = (Some(endless.chance), flow.error + endless.error);
    }
    let mut error = flow.error + unexplored + graph.ending_nodes().count() as f64 * ROUNDING;
    refuse_imprecise(error)?;
    let mut shares = Shares::new(model.seated(), flow.endless);
    shares.add_ends(&model, graph, &flow.visits);
    shares.pay_unfinished(&unfinished);
    let all_length = total_length(graph, &flow.visits);
    shares.length = match shares.finished() {
        finished if flow.endless.is_some() || finished == 0.0 => None,
        _ if shares.faults.is_empty() => Some(all_length),
        finished => Some(length_of_the_finished(&model, &mut chain, &flow, budget)?.map(|total| total / finished)),
    };
    if graph.choosers.iter().any(|chooser| *chooser != 0) {
        let seat = values.first_seat();
        let largest = payoffs.of(seat).map(|payoff| (payoff as f64).abs()).fold(1.0, f64::max);
        let distances = values.interval(root, seat).map(|end| (shares.payoffs[seat as usize - 1] - end).abs());
        // Either bounds how far the strategy's true payoff can be from the one that is reported.
        let of_strategy = ((error + 4.0 * ROUNDING) * largest).min(values.loss(root) + 4.0 * ROUNDING * largest);
        error += of_strategy + distances[0].max(distances[1]);
        // The mistakes of two sides could cancel out in the payoff.
        refuse_imprecise(error.max(values.loss(root) / largest))?;
    }
    let wants_fractions = request.fractions && explorer.is_done();
    let fractions = wants_fractions.then(|| chain.exact_flow(budget)).transpose()?.flatten();
    let details = request.details.then(|| {
        let counts =
            flow.endless.is_none().then(|| explorer.counts(&model, &start, &flow.visits, budget)).transpose()?;
        let is_in_turns = model.base.state.get(Slot::TURNS) > 0 || graph.labels.iter().any(|label| label.turns > 0);
        Ok(Details { lengths: lengths(&model, &chain, is_in_turns, budget)?, longer: 0.0, is_in_turns, counts })
    });
    Ok(Solution {
        shares,
        fractions: fractions.map(|flow| exact_shares(&model, graph, flow, &unfinished)),
        error,
        unexplored,
        states: graph.states(),
        bytes: graph.size(),
        is_apart: false,
        details: details.transpose()?,
        information_sets: None,
        strategy: has_best.then(|| Strategy::Graph(Box::new(GraphStrategy { model, explorer, values }))),
    })
}

pub(super) fn refuse_imprecise(error: f64) -> Result<(), Refusal> {
    if error <= limits::SOLVE_ERROR { Ok(()) } else { Err(Refusal::Imprecise(error)) }
}

/// The chance that play never ends, as the game without its measures has shown it.
#[derive(Clone, Copy)]
struct Endless {
    chance: f64,
    error: f64,
}

/// Explores until nothing is left, or the chance of getting any further is negligible. A measure can keep states apart
/// long after play has got stuck, so the chance of that is found without the measures, and counts as explored.
fn explore_enough(
    explorer: &mut Explorer,
    model: &Model,
    start: &Start,
    mut unmeasured: Option<Seated<'_>>,
    budget: &Budget<'_>,
) -> Result<(Node, Option<Endless>), Refusal> {
    let (mut next_depth, mut next_work, mut endless) = (0, budget.work / SHARE_BEFORE_A_LOOK, None);
    loop {
        let is_time_to_look = |explorer: &Explorer| {
            let (depth, graph) = (explorer.depth(), &explorer.graph);
            let is_deep = depth >= next_depth && DEEP.iter().any(|deep| depth >= deep.0 && graph.len() >= deep.1);
            is_deep || explorer.work >= next_work.max(COSTLY_EDGE * graph.edges.len() as u64)
        };
        let root = explorer.explore(model, start, budget, is_time_to_look)?;
        if explorer.is_done() {
            return Ok((root, None));
        }
        let flow = Chain::new(&explorer.graph, root).flow(budget)?;
        if unexplored(&explorer.graph, &flow, None) > NEGLIGIBLE
            && explorer.depth() >= DEEP[0].0
            && let Some(plain) = unmeasured.take()
        {
            let request = Request { policies: model.criterion.policies[1..].to_vec(), ..Request::default() };
            let Solution { shares, error, .. } = solve_graph(plain, None, &request, budget)?;
            endless = shares.endless.map(|chance| Endless { chance, error });
        }
        let doubt = endless.map_or(0.0, |endless| endless.error + flow.error);
        if unexplored(&explorer.graph, &flow, endless) <= NEGLIGIBLE + doubt {
            return Ok((root, endless));
        }
        (next_depth, next_work) = (explorer.depth() * 3 / 2, explorer.work + explorer.work / 16);
    }
}

fn unexplored(graph: &Graph, flow: &Flow<f64>, endless: Option<Endless>) -> f64 {
    let open = (graph.ends.len()..graph.len()).filter(|node| graph.kind(*node as Node) != Kind::End);
    let open = Sum::of(open.map(|node| flow.visits[node]));
    match endless {
        Some(endless) => (open + flow.endless.unwrap_or(0.0) - endless.chance).max(0.0),
        None => open,
    }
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
fn exact_shares(model: &Model, graph: &Graph, flow: Flow<Fraction>, unfinished: &[Value]) -> Shares<Fraction> {
    let mut shares = Shares::new(model.seated(), flow.endless);
    shares.add_ends(model, graph, &flow.visits);
    shares.pay_unfinished(unfinished);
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
