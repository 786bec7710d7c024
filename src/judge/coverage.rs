//! What a set of cases leaves untested.

use std::sync::Arc;

use rayon::prelude::*;

use super::check::Comparison;
use crate::author::mutants::{self, Catalogue, Mutant, Part, Reach, Survey};
use crate::game::Backend;
use crate::game::loaded::{LoadedGame, Played, Settings};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::lang::ir::{Bound, Field, Input, SiteId};
use crate::lang::rulefile::RuleSet;
use crate::lang::typecheck::{self, Mode};
use crate::vm::flat::{Purpose, Tracing};
use crate::vm::runtime::Findings;

/// A valid input, with what the rules make of it.
pub struct Specimen {
    pub input: Arc<Source>,
    pub answer: String,
    /// Its answer is a forecast's.
    pub is_open: bool,
    pub steps: u64,
    /// By spot.
    pub findings: Vec<Findings>,
    pub bounds: Vec<(SiteId, Bound)>,
}

/// The rules, with their probes and their mutants.
pub struct Examiner<'a> {
    pub set: &'a RuleSet,
    pub loaded: &'a LoadedGame,
    pub catalogue: Catalogue,
    /// Those that the input's fields have.
    pub bounds: Vec<(&'a Field, Bound)>,
    probed: LoadedGame,
    settings: Settings<'a>,
    comparison: Comparison,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// By the case at this position.
    Caught(usize),
    Survives,
    /// Its place is not reached, or it is no valid game.
    Untried,
}

pub struct Coverage<'a> {
    pub examiner: &'a Examiner<'a>,
    /// Without those inside others.
    pub unreached: Vec<&'a Part>,
    pub untouched: Vec<(&'a Field, Bound)>,
    /// By mutant.
    pub fates: Vec<Fate>,
}

impl<'a> Examiner<'a> {
    pub fn new(
        set: &'a RuleSet,
        loaded: &'a LoadedGame,
        settings: Settings<'a>,
        comparison: Comparison,
    ) -> Result<Self, Diagnostics> {
        let (survey, with_probes) = Survey::of(set, loaded.game());
        let probed = LoadedGame::new(&with_probes, true, Tracing::Off)?;
        let catalogue = Catalogue::new(survey, &[&probed.executable]);
        let fields = loaded.game().input.iter().flat_map(Input::all_fields);
        let bounds = fields.flat_map(|field| Bound::ALL.map(|bound| (field, bound)));
        let bounds = bounds.filter(|(field, bound)| bound.of(field).is_some()).collect();
        Ok(Self { set, loaded, catalogue, bounds, probed, settings, comparison })
    }

    /// Plays an input with the probes, up to any forecast.
    pub fn probe(&self, input: &Arc<Source>, settings: Settings<'_>) -> Played {
        let settings =
            Settings { keeps_sightings: true, skips_forecasts: true, backend: Backend::Interpreter, ..settings };
        self.probed.run(Some(input), &settings)
    }

    /// `played` is what `probe` gave.
    pub fn specimen_of(&self, input: Arc<Source>, played: &Played) -> Specimen {
        let observer = &played.machine.observer;
        Specimen {
            input,
            answer: observer.output.clone(),
            is_open: !played.forecasts.is_empty(),
            steps: played.steps,
            findings: self.catalogue.findings(played),
            bounds: observer.sightings.as_ref().map(|sightings| sightings.bounds.clone()).unwrap_or_default(),
        }
    }

    /// The input must be known to end within the limits, because probes take steps of their own.
    pub fn examine(&self, input: Arc<Source>) -> Result<Specimen, Diagnostic> {
        let max_steps = Some(mutants::step_limit(self.settings.max_steps.unwrap_or(crate::limits::STEPS)));
        let played = self.probe(&input, Settings { max_steps, ..self.settings });
        let mut specimen = self.specimen_of(input, &played);
        played.into_output()?;
        if specimen.is_open {
            specimen.answer = self.loaded.run(Some(&specimen.input), &self.settings).into_output()?;
        }
        Ok(specimen)
    }

    /// `None` if the mutant is no valid game.
    pub fn load(&self, mutant: &Mutant) -> Option<LoadedGame> {
        let mode = Mode { with_input: true, ..Mode::default() };
        let outcome = typecheck::check(&mutant.edit.change_rules(self.set), mode);
        if outcome.problems.iter().any(|problem| problem.is_error()) {
            return None;
        }
        let mut game = outcome.game;
        mutant.edit.change_game(&mut game);
        Some(LoadedGame::of(game, Purpose::default()))
    }

    /// Whether the mutant fails the case, and the steps that it took. Two forecasts are not compared, because chance
    /// alone may part them.
    pub fn catches(&self, specimen: &Specimen, mutant: &LoadedGame) -> (bool, u64) {
        let max_steps = Some(mutants::step_limit(specimen.steps));
        let mut played =
            mutant.run(Some(&specimen.input), &Settings { max_steps, skips_forecasts: true, ..self.settings });
        if played.error.is_none() && !played.forecasts.is_empty() {
            if specimen.is_open {
                return (false, played.steps);
            }
            played = mutant.run(Some(&specimen.input), &self.settings);
        }
        let steps = played.steps + played.forecasts.iter().map(|forecast| forecast.steps).sum::<u64>();
        (!played.into_output().is_ok_and(|output| self.comparison.passes(&specimen.answer, &output)), steps)
    }

    /// `known` gives, for a mutant's number, a case that is known to catch it. `on_progress` is told of each mutant.
    pub fn measure(
        &'a self,
        specimens: &[&Specimen],
        known: impl Fn(usize) -> Option<usize> + Sync,
        on_progress: impl Fn() + Sync,
    ) -> Coverage<'a> {
        let mut findings = vec![Findings::default(); self.catalogue.spots];
        for specimen in specimens {
            findings.iter_mut().zip(&specimen.findings).for_each(|(all, own)| all.0 |= own.0);
        }
        let is_reached = |reach: &Reach| reach.is_met(&findings);
        let mut cheapest_first: Vec<_> = specimens.iter().copied().enumerate().collect();
        cheapest_first.sort_by_key(|(_, specimen)| specimen.steps + specimen.input.text.len() as u64);
        let fate = |(number, mutant): (usize, &Mutant)| match known(number) {
            _ if !mutant.within.iter().all(is_reached) => Fate::Untried,
            Some(case) => Fate::Caught(case),
            None => self.fate(mutant, &cheapest_first),
        };
        let fates = self
            .catalogue
            .mutants
            .par_iter()
            .with_max_len(1)
            .enumerate()
            .map(fate)
            .inspect(|_| on_progress())
            .collect();
        let is_touched = |bound: (SiteId, Bound)| specimens.iter().any(|specimen| specimen.bounds.contains(&bound));
        Coverage {
            examiner: self,
            unreached: self
                .catalogue
                .parts
                .iter()
                .filter(|part| is_reached(&part.around) && !is_reached(&part.reach))
                .collect(),
            untouched: self.bounds.iter().copied().filter(|(field, bound)| !is_touched((field.site, *bound))).collect(),
            fates,
        }
    }

    fn fate(&self, mutant: &Mutant, specimens: &[(usize, &Specimen)]) -> Fate {
        let mut reaching =
            specimens.iter().filter(|(_, specimen)| mutant.trigger.is_met(&specimen.findings)).peekable();
        if reaching.peek().is_none() {
            return Fate::Survives;
        }
        let Some(game) = self.load(mutant) else { return Fate::Untried };
        reaching
            .find(|(_, specimen)| self.catches(specimen, &game).0)
            .map_or(Fate::Survives, |(case, _)| Fate::Caught(*case))
    }
}
