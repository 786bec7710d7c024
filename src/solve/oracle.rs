//! Best play in a game that is being played. It solves from the question on, and keeps that for later questions.

use std::sync::{Arc, Mutex, PoisonError};

use super::best::{Values, may_not_finish};
use super::code::{Position, Reg};
use super::explore::Explorer;
use super::layouts::Layouts;
use super::model::Model;
use super::outcome::Payoffs;
use super::scout::scout;
use super::size::refuse_if_vast;
use super::slice::Criterion;
use super::solution::{Seated, refuse_imprecise, unfinished_payoffs};
use super::start::{Spot, Start};
use super::walker::{Control, Kind, OVER};
use super::{Budget, Choice, Refusal};
use crate::lang::ir::{Policy, Slot, Value};
use crate::vm::runtime::{Executable, Machine, PausedCall, State};

/// One for each way in which agents sit. An input with many set-ups would need one for each, so old ones are dropped.
const MOST_TABLES: usize = 8;

/// All threads share one.
pub struct Oracle {
    executable: Arc<Executable>,
    tables: Mutex<Vec<Table>>,
}

struct Table {
    model: Model,
    /// With a refusal, no later question is tried.
    solved: Result<Solved, Refusal>,
}

struct Solved {
    explorer: Explorer,
    values: Values,
    /// What endless play and a fault pay, once the whole game has had to show that.
    unfinished: Option<Vec<Value>>,
}

impl Oracle {
    pub fn new(executable: &Arc<Executable>) -> Self {
        Self { executable: executable.clone(), tables: Mutex::default() }
    }

    /// `m` waits at a question.
    pub fn rank(&self, seated: &Machine, m: Machine, budget: &Budget<'_>) -> Result<Vec<Choice>, Refusal> {
        let mut tables = self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        let policies: Vec<Policy> = m.agents.iter().map(|agent| Policy::of_code(agent.policy)).collect();
        let known = tables.iter().position(|table| table.model.criterion.policies == policies && table.fits(&m.state));
        let mut table = match known {
            Some(index) => tables.remove(index),
            None => self.table(&m, Criterion { policies, ..Criterion::default() }),
        };
        let mut ranked = table.rank(seated, &m, budget);
        while let Err(refusal) = &ranked
            && let Some(criterion) = table.model.criterion.widened(refusal)
        {
            table = self.table(&m, criterion);
            ranked = table.rank(seated, &m, budget);
        }
        tables.truncate(MOST_TABLES - 1);
        tables.insert(0, table);
        ranked
    }

    fn table(&self, m: &Machine, criterion: Criterion) -> Table {
        // With all stages, what the set-up has dealt is not taken for a constant that everyone knows.
        let model = Model::new(&self.executable, m, &self.executable.program.stages(), criterion, false);
        let explorer = Explorer::new(Layouts::new(&model), false);
        Table { solved: Ok(Solved { explorer, values: Values::default(), unfinished: None }), model }
    }
}

impl Table {
    /// Whether all that it takes for constant is as in this state.
    fn fits(&self, state: &State) -> bool {
        let (model, base) = (&self.model, &self.model.base.state);
        let changing = self.solved.as_ref().map_or(&model.changing, |solved| &solved.explorer.layouts.changing);
        let values = || model.needed.iter().flat_map(|place| base.addresses(*place)).filter(|at| !changing[*at]);
        let is_unneeded = |list| model.homes.get(&list).is_some_and(|(place, _)| !model.needed.contains(place));
        let counts = |list: &Value| !changing[model.list_part(*list) as usize] && !is_unneeded(model.list_part(*list));
        // Those before these are the rule file's constants, and room for results.
        let first = base.lists.len().min(model.base.game.lists.len() + model.executable.program.lists.len());
        let lists = (0..crate::lang::ir::ListId::RESERVED).chain(first..base.lists.len()).map(|list| list as Value);
        (state.shapes, state.lists.len(), state.values.len()) == (base.shapes, base.lists.len(), base.values.len())
            && values().all(|at| state.values[at] == base.values[at])
            && lists.filter(counts).all(|list| state.list(list) == base.list(list))
    }

    fn rank(&mut self, seated: &Machine, m: &Machine, budget: &Budget<'_>) -> Result<Vec<Choice>, Refusal> {
        let solved = self.solved.as_mut().map_err(|refusal| refusal.clone())?;
        let ranked = solved.rank(&self.model, seated, m, budget);
        if let Err(refusal) = &ranked {
            self.solved = Err(refusal.clone());
        }
        ranked
    }
}

impl Solved {
    fn rank(
        &mut self,
        model: &Model,
        seated: &Machine,
        m: &Machine,
        budget: &Budget<'_>,
    ) -> Result<Vec<Choice>, Refusal> {
        let spot = spot(model, m).ok_or(Refusal::Entangled)?;
        let start = Start { state: m.state.clone(), kind: Kind::Choice, spot, next_handover: None };
        let explorer = &mut self.explorer;
        model.meter.fill(budget);
        if explorer.graph.len() == 0 {
            scout(model, &start, &mut explorer.layouts, budget)?;
            refuse_if_vast(model, &start, &explorer.layouts, budget)?;
        }
        explorer.kept = explorer.graph.len();
        let node = explorer.explore(model, &start, budget, |_| false)?;
        let seat = explorer.graph.choosers[node as usize].into();
        if explorer.kept < explorer.graph.len() {
            model.refuse_given_secrets(seat)?;
            let unfinished = self.unfinished(model, seated, budget)?;
            self.values.update(model, &self.explorer.graph, self.explorer.kept, &unfinished, budget)?;
        }
        let (graph, values) = (&self.explorer.graph, &self.values);
        let intervals = graph.edges(node).iter().map(|edge| values.interval(edge.to, seat));
        let widest = intervals.clone().map(|[low, high]| high - low).fold(0.0, f64::max);
        refuse_imprecise(widest.max(values.loss(node)))?;
        let share = 1.0 / values.best_options(graph, node).filter(|is_best| *is_best).count() as f64;
        let choice = |([low, high], is_best): ([f64; 2], bool)| Choice {
            payoff: low.midpoint(high) + 0.0,
            chance: if is_best { share } else { 0.0 },
            is_mixed: false,
        };
        Ok(intervals.zip(values.best_options(graph, node)).map(choice).collect())
    }

    /// This goes by all endings of the game, of which some may be out of reach by now.
    fn unfinished(&mut self, model: &Model, seated: &Machine, budget: &Budget<'_>) -> Result<Vec<Value>, Refusal> {
        let graph = &self.explorer.graph;
        if self.unfinished.is_none() {
            let payoffs = Payoffs::at_endings(model, [graph]);
            let only_loses = |seat: Value| payoffs.of(seat).all(|payoff| payoff < 0);
            if graph.seats_that_choose().into_iter().any(only_loses) && may_not_finish(model, graph, budget)? {
                let game = Seated { executable: &model.executable, machine: seated };
                self.unfinished = Some(unfinished_payoffs(game, model.criterion.policies.clone(), budget)?);
            }
        }
        Ok(self.unfinished.clone().unwrap_or_else(|| vec![0; model.base.state.player_count() as usize]))
    }
}

/// Where the model is, when the interpreter is where this machine has paused.
fn spot(model: &Model, m: &Machine) -> Option<Spot> {
    let (listing, calls) = (&model.listing, m.state.stack.calls(&model.executable.code));
    let mut control = Control { actor: m.state.get(Slot::ACTOR), ..Control::default() };
    let outermost = calls.first()?.function;
    control.position = if model.end == Some(outermost) { OVER } else { model.call_of(outermost)? };
    let mut registers = Vec::new();
    for PausedCall { function, block, stop, registers: own } in calls {
        let position: Position = *listing.stops.get(&(function, block))?.get(stop)?;
        control.calls.push(std::mem::replace(&mut control.position, position));
        control.saved.append(&mut registers);
        let first: Reg = listing.entries[function].first_register;
        registers.extend(listing.live[position as usize].iter().map(|register| own[(register - first) as usize]));
    }
    Some(Spot { control, registers })
}
