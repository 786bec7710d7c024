//! Learns a strategy by self-play, as text for a rule file.
//!
//! `features` proposes what the strategy may read, and `survey` keeps what is of use. `training` follows the policy gradient,
//! `selection` chooses among the formulas that it leaves, `writing` words one, and `findings` measures the written file.

mod arena;
mod chooser;
mod features;
mod findings;
mod formula;
mod habits;
mod model;
mod options;
mod selection;
mod survey;
#[cfg(test)]
mod tests;
mod training;
mod trials;
mod weights;
mod writing;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use arena::{Arena, Side, WORK_OF_A_STEP};
use features::Proposer;
pub use findings::{Contest, Findings, OptionWorth};
use model::{Model, with_probes};
use survey::Survey;
use trials::Allowance;
pub use trials::Lead;
use weights::Gradient;
pub use writing::Preference;
use writing::Writer;

use crate::game::loaded::Settings;
use crate::game::{Lineup, LoadedGame, Spec};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::lang::ir::{EnumId, Game, Policy, Value};
use crate::lang::rulefile::RuleSet;
use crate::lang::typecheck::{Examiner, Mode};
use crate::limits;
use crate::vm::flat::Purpose;
use crate::vm::runtime::{Audience, Machine, Stream};

pub const STRATEGY: &str = "learnt";
/// Added to the seed, for the games of the report.
const FRESH: u64 = 1_000_000;
/// Without a budget, the training ends after this much work, which is counted in about nanoseconds.
const USUAL_WORK: u64 = 32_000_000_000;
/// With more camps than this, seats learn and are measured one by one.
const CAMPS_AS_SIDES: usize = 8;

/// What the user has asked for.
pub struct Setting<'a> {
    pub set: &'a RuleSet,
    pub input: Option<&'a Arc<Source>>,
    pub settings: Settings<'a>,
    /// The games to learn from.
    pub budget: Option<u64>,
    pub against: Option<&'a Spec>,
    /// For an answer of a program.
    pub timeout: Duration,
    /// Once this is set, the training ends, and what follows is brief.
    pub stop: &'a AtomicBool,
    /// Told how far it has come, from 0 to 1.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

/// Loads the rules with a strategy of this name added, which has these tables.
pub type Loader<'a> = &'a dyn Fn(&str, &str) -> Result<RuleSet, Diagnostics>;

pub struct Learnt {
    /// The tables of the strategy. There are none if nothing was learnt.
    pub tables: String,
    pub terms: usize,
    pub games: u64,
    pub is_interrupted: bool,
    pub preferences: Vec<Preference>,
    pub findings: Findings,
}

struct Study<'a> {
    setting: &'a Setting<'a>,
    /// With room for the features.
    game: Game,
    survey: Survey,
    model: Model,
    /// Usual play, or the agent that is named.
    opponent: Policy,
}

impl Setting<'_> {
    pub fn seed(&self) -> u64 {
        self.settings.seed
    }

    pub fn fresh_seed(&self) -> u64 {
        self.seed().wrapping_add(FRESH)
    }

    pub fn lineup(&self) -> Lineup {
        Lineup::new(&Vec::from_iter(self.against.cloned()), self.timeout)
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn advance(&self, done: f64) {
        (self.progress)(done);
    }

    /// For the training.
    fn allowance(&self) -> Allowance {
        match self.budget {
            Some(games) => Allowance { games, work: u64::MAX },
            None => Allowance { games: limits::LEARNING_GAMES, work: USUAL_WORK },
        }
    }

    /// The rules must have had the line-up put to them. Any strategy with probes comes after those of the line-up.
    fn seat(&self, mut game: Game) -> Result<(LoadedGame, Machine), Diagnostic> {
        let (lineup, probing) = (self.lineup(), game.strategies.pop_if(|strategy| strategy.name.is_empty()));
        let policies = lineup.policies(&game);
        game.strategies.extend(probing);
        let mut loaded =
            LoadedGame::of(game, Purpose { has_agents: true, recording: lineup.recording(), ..Purpose::default() });
        (loaded.lineup, loaded.policies) = (lineup, policies);
        let (seated, _) = loaded.seat(self.input, &self.settings)?;
        Ok((loaded, seated.copy_for(Audience::Nobody)))
    }

    fn checked(&self, set: &RuleSet) -> Result<Game, Diagnostics> {
        Ok(crate::lang::typecheck::check(set, self.mode()).into_result()?.0)
    }

    fn mode(&self) -> Mode {
        Mode { with_input: self.input.is_some(), ..Mode::default() }
    }
}

/// The rules must have no mistake, and have had the line-up put to them.
pub fn learn(setting: &Setting<'_>, load: Loader<'_>) -> Result<Learnt, Diagnostics> {
    let mut study = Study::new(setting)?;
    let mut arena = study.arena()?;
    let trained = study.train(&mut arena)?;
    let spent = trained.spent;
    let formula = study.select(&mut arena, &trained.formulas, spent)?;
    let writer = Writer { model: &study.model, formula: &formula, seated: &arena.ground.seated };
    let (tables, preferences) = (writer.strategy(STRATEGY), writer.preferences());

    // A strategy of the same name is replaced in the file, but may be an opponent here.
    let mut name = STRATEGY.to_owned();
    while setting.set.file.strategies.contains_key(name.as_str()) {
        name += "_anew";
    }
    let mut written = load(&name, &writer.strategy(&name))?;
    setting.lineup().put_to(&mut written)?;
    let (loaded, seated) = setting.seat(setting.checked(&written)?)?;
    let policies = [Policy::Strategy(setting.set.file.strategies.len().into()), loaded.policies[0]];
    let mut measured =
        Arena::new(setting, (loaded, seated), &study.survey, spent.part(0.2, 1).games * study.work_of_a_game())?;
    let mut findings = study.contests(&mut measured, policies, spent)?;
    drop(measured);
    findings.options = study.worth_of_options(&mut arena, &formula, spent)?;
    Ok(Learnt {
        tables,
        terms: formula.size(),
        games: spent.games,
        is_interrupted: setting.is_stopped(),
        preferences,
        findings,
    })
}

impl<'a> Study<'a> {
    /// Of the progress.
    const TRAINING_SHARE: f64 = 0.6;
    /// Each has seeds of its own.
    const TRAINING: u64 = 1;
    const SELECTION: u64 = 2;
    const HABITS: u64 = 3;

    fn new(setting: &'a Setting<'a>) -> Result<Self, Diagnostic> {
        let mut examiner = Examiner::new(setting.set, setting.mode());
        if examiner.game().choices.is_empty() {
            return Err(Diagnostic::error("this game has no choices, so there is nothing to learn")
                .help("`simulate` measures it as it is, and docs/choices.md says how to give it a choice"));
        }
        let (loaded, seated) = setting.seat(examiner.game().clone())?;
        let topics = Proposer::new(&mut examiner, setting.set, &seated).topics();
        let game = examiner.into_game();
        let mut survey = survey::survey(setting, &game, topics, (setting.allowance().games / 10).clamp(20, 200))?;
        if survey.topics.is_empty() {
            return Err(Diagnostic::error(
                "no player had a choice in any game that was tried, so there is nothing to learn",
            )
            .help("a choice with one option is not asked"));
        }
        let model = Model::new(std::mem::take(&mut survey.topics), &game);
        Ok(Self { setting, game, survey, model, opponent: loaded.policies[0] })
    }

    fn work_of_a_game(&self) -> u64 {
        (WORK_OF_A_STEP * self.survey.weight_of_a_step * self.survey.steps_with_features as f64) as u64 + 1_000
    }

    fn arena(&self) -> Result<Arena, Diagnostic> {
        /// A game that has this many times as many questions as any in the survey is taken to have stalled.
        const PATIENCE: u64 = 10;
        let Allowance { games, work } = self.setting.allowance();
        let work = work.min(games.saturating_add(5_000).saturating_mul(self.work_of_a_game()));
        let seated = self.setting.seat(with_probes(&self.game, &self.model.topics))?;
        let mut arena = Arena::new(self.setting, seated, &self.survey, work)?;
        arena.ground.most_questions = 5_000 + PATIENCE * self.survey.most_questions;
        arena.workers.iter_mut().for_each(|worker| worker.gradient = Gradient::new(&self.model));
        Ok(arena)
    }

    fn seed_for(&self, purpose: u64) -> u64 {
        Stream(self.setting.seed()).branch(purpose).0
    }

    fn has_camps(&self) -> bool {
        (2..=CAMPS_AS_SIDES).contains(&self.game.members(EnumId::CAMP).len())
    }

    /// An agent from outside needs its seats before the camps are dealt.
    fn has_camps_as_sides(&self) -> bool {
        self.has_camps() && self.opponent != Policy::Outside
    }

    /// One camp or, without one, all sides.
    fn sides_of(&self, arena: &Arena, camp: Option<Value>) -> Vec<Side> {
        match camp {
            Some(camp) if self.has_camps_as_sides() => vec![Side::Camp(camp)],
            _ => self.sides(arena),
        }
    }

    /// Those that learn against the opponent, each in turn.
    fn sides(&self, arena: &Arena) -> Vec<Side> {
        match self.has_camps_as_sides() {
            true => (0..self.game.members(EnumId::CAMP).len() as Value).map(Side::Camp).collect(),
            false => (1..=arena.players()).map(Side::Seat).collect(),
        }
    }
}
