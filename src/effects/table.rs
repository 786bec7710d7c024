//! A game, compiled. It never changes, so all threads share one.

use std::sync::Arc;

use super::action::{Action, Flow};
use super::calc::Calc;
use super::event::Event;
use super::moves::MovePlan;
use super::routes::RoutePlan;
use super::show::Text;
use crate::ir::{BoardShape, EventId, FormulaId, Game, PastEnd, SiteId, TemplateId, Value};
use crate::runtime::{Halt, Machine};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Rules tell their story and record their changes.
    pub trace: bool,
    /// Leaves out the fast paths, so that tests can compare the two.
    pub general: bool,
}

pub struct EffectTable {
    pub game: Arc<Game>,
    pub options: Options,
    pub events: Vec<Event>,
    /// `None` on a ring.
    pub(super) past_end: Option<PastEnd>,
    pub(super) route_plan: Option<RoutePlan>,
    pub(super) move_plan: Option<MovePlan>,
    formulas: Vec<(SiteId, Calc)>,
    templates: Vec<(SiteId, Text)>,
    /// A scenario's `given` and `play`.
    scenario: [Option<Action>; 2],
}

/// Turns IR into closures. Its methods are in the file of what they make.
pub(super) struct Compiler<'a> {
    pub game: &'a Game,
    /// The code is that of an event, being written out where it is raised.
    pub is_inlining: bool,
    pub options: Options,
}

impl EffectTable {
    pub fn compile(game: Arc<Game>, options: Options) -> Self {
        let compiler = Compiler { game: &game, options, is_inlining: false };
        let endings = compiler.endings();
        let ids = || (0..game.events.len()).map(EventId::from);
        let scenario = game.scenario.as_ref().map(|scenario| [Some(&scenario.given), scenario.play.as_ref()]);
        Self {
            options,
            events: ids().map(|id| compiler.event(id, &endings)).collect(),
            move_plan: compiler.move_plan(),
            past_end: game.board.as_ref().filter(|board| board.shape != BoardShape::Ring).map(|board| board.past_end),
            route_plan: compiler.route_plan(),
            formulas: game.formulas.iter().map(|formula| (formula.site, compiler.calc(&formula.expr))).collect(),
            templates: game.templates.iter().map(|(site, template)| (*site, compiler.text(template))).collect(),
            scenario: scenario.unwrap_or_default().map(|steps| steps.map(|steps| compiler.block(steps))),
            game,
        }
    }

    #[inline]
    pub fn work_out(&self, m: &mut Machine, formula: FormulaId) -> Result<Value, Halt> {
        let (site, calc) = &self.formulas[formula];
        calc(m).map_err(|Halt| m.blame(*site))
    }

    pub fn holds(&self, m: &mut Machine, formula: FormulaId) -> Result<bool, Halt> {
        Ok(self.work_out(m, formula)? != 0)
    }

    pub fn render(&self, m: &mut Machine, template: TemplateId) -> Result<String, Halt> {
        let (site, text) = &self.templates[template];
        text.render(m, self).map_err(|Halt| m.blame(*site))
    }

    pub fn run_given(&self, m: &mut Machine) -> Result<(), Halt> {
        self.run_scenario_steps(m, &self.scenario[0])
    }

    pub fn run_play(&self, m: &mut Machine) -> Result<(), Halt> {
        self.run_scenario_steps(m, &self.scenario[1])
    }

    fn run_scenario_steps(&self, m: &mut Machine, steps: &Option<Action>) -> Result<(), Halt> {
        match (steps.as_ref().map(|steps| steps(m, self)), &self.game.scenario) {
            (Some(Err(Flow::Halt)), Some(scenario)) => Err(m.blame(scenario.site)),
            _ => Ok(()),
        }
    }
}
