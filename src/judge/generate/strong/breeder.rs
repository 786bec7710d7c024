//! Makes the inputs that the search tries, and plays each once.

use std::sync::Arc;

use super::edits::Editor;
use super::suite::{Candidate, Goal};
use crate::game::formats::{Style, outline_of};
use crate::game::loaded::{Played, Settings};
use crate::judge::coverage::{Examiner, Specimen};
use crate::judge::generate::maker::{Maker, STEPS_OF_A_BYTE};
use crate::judge::generate::{LARGE_STEPS, SMALL_STEPS};
use crate::judge::outlines::Format;
use crate::lang::diagnostics::{Diagnostic, Source};
use crate::vm::runtime::{Chance, Feature, Features};

/// An answer must be the same with this many other seeds.
const OTHER_SEEDS: u64 = 6;
/// Lines of an answer from this one on count as alike.
const LINES_TOLD_APART: usize = 8;

/// An input that others are made from.
#[derive(Clone)]
pub struct Parent {
    pub input: Arc<Source>,
    pub ignores_usual: bool,
    pub steps: u64,
}

impl Parent {
    pub fn of(candidate: &Candidate) -> Self {
        let Specimen { input, steps, .. } = &candidate.specimen;
        Self { input: input.clone(), ignores_usual: candidate.ignores_usual, steps: *steps }
    }
}

pub struct Attempt {
    pub outcome: Result<Candidate, Diagnostic>,
    pub has_warning: bool,
    pub work: u64,
}

pub struct Breeder<'a> {
    pub examiner: &'a Examiner<'a>,
    maker: Maker<'a>,
    format: Format,
    max_steps: Option<u64>,
}

impl<'a> Breeder<'a> {
    pub fn new(examiner: &'a Examiner<'a>, max_steps: Option<u64>) -> Self {
        Self { examiner, maker: Maker::new(examiner.loaded), format: Format::of(examiner.loaded.game()), max_steps }
    }

    pub fn fresh(&self, chance: Chance, style: Style, most_steps: u64) -> Attempt {
        let (input, work) = self.maker.make(None, chance, style);
        self.play(input, work, style, most_steps)
    }

    pub fn child(
        &self,
        [parent, donor]: [&Parent; 2],
        most_bytes: usize,
        most_steps: u64,
        mut chance: Chance,
    ) -> Attempt {
        let outline = |parent: &Parent| outline_of(&self.examiner.loaded.executable, &parent.input).ok();
        let mut draft = outline(parent).unwrap_or_default();
        Editor { format: &self.format, chance: &mut chance }.edit(&mut draft, || outline(donor));
        let ignores_usual = parent.ignores_usual || chance.below(16) == 0;
        let style = Style { ignores_usual, most_bytes: Some(most_bytes), ..Style::default() };
        let (input, work) = self.maker.make(Some(&draft), chance, style);
        self.play(
            input,
            work + 2 * STEPS_OF_A_BYTE * parent.input.text.len() as u64,
            style,
            most_steps.max(2 * parent.steps),
        )
    }

    /// What a run of this input takes besides its steps.
    pub fn overhead(&self, input: &Source) -> u64 {
        STEPS_OF_A_BYTE * input.text.len() as u64 + 200 + self.examiner.loaded.executable.size / 32
    }

    /// Probes take far longer than the steps that they are charged.
    pub fn work_of(&self, input: &Source, played: &Played) -> u64 {
        let spots = played.machine.observer.sightings.iter().flat_map(|sightings| &sightings.spots);
        self.overhead(input) + played.steps + spots.map(|(_, times)| u64::from(*times)).sum::<u64>()
    }

    fn play(&self, input: Result<String, Diagnostic>, work: u64, style: Style, most_steps: u64) -> Attempt {
        let max_steps =
            most_steps.min(self.max_steps.unwrap_or(if style.is_large { LARGE_STEPS } else { SMALL_STEPS }));
        let input = match input {
            Ok(text) => Source::new("<generated input>", &text),
            Err(cause) => return Attempt { outcome: Err(cause), has_warning: false, work: work + 200 },
        };
        let played =
            self.examiner.probe(&input, Settings { strict: true, max_steps: Some(max_steps), ..Settings::default() });
        let cost = self.work_of(&input, &played);
        let outcome = match &played.error {
            Some(error) => Err(error.clone()),
            None if !played.forecasts.is_empty() => {
                Err(Diagnostic::error("its answer would be that of a sampled forecast"))
            }
            None => Ok(self.candidate(self.examiner.specimen_of(input, &played), &played, style, cost)),
        };
        Attempt { outcome, has_warning: !played.warnings.is_empty(), work: work + cost }
    }

    fn candidate(&self, specimen: Specimen, played: &Played, style: Style, cost: u64) -> Candidate {
        let Examiner { catalogue, bounds, .. } = self.examiner;
        let parts = catalogue.parts.iter().enumerate().filter(|(_, part)| part.reach.is_met(&specimen.findings));
        let bounds =
            bounds.iter().enumerate().filter(|(_, (field, bound))| specimen.bounds.contains(&(field.site, *bound)));
        let mutants =
            catalogue.mutants.iter().enumerate().filter(|(_, mutant)| mutant.trigger.is_met(&specimen.findings));
        let mut met: Vec<_> =
            parts.map(|(part, _)| Goal::Reach(part)).chain(bounds.map(|(bound, _)| Goal::Touch(bound))).collect();
        let mut untried: Vec<_> = mutants.map(|(mutant, _)| Goal::Catch(mutant)).collect();
        if let Some(sightings) = &played.machine.observer.sightings {
            let mut marks = sightings.marks.clone();
            for (spot, (_, times)) in (0..).zip(&sightings.spots) {
                marks.add(Feature::of([spot, Feature::magnitude((*times).into()), 2]));
            }
            mark_answer(&specimen.answer, &mut marks);
            met.extend(marks.listed.into_iter().map(Goal::Have));
            untried.extend(sightings.contexts.listed.iter().copied().map(Goal::DependOn));
        }
        Candidate {
            specimen,
            ignores_usual: style.ignores_usual || style.is_large,
            is_large: false,
            cost,
            met,
            untried,
        }
    }

    pub fn rests_on_the_seed(&self, specimen: &Specimen) -> bool {
        (1..=OTHER_SEEDS).any(|seed| {
            let max_steps = Some(crate::author::mutants::step_limit(specimen.steps));
            let settings = Settings { seed, strict: true, max_steps, skips_forecasts: true, ..Settings::default() };
            !self
                .examiner
                .loaded
                .run(Some(&specimen.input), &settings)
                .into_output()
                .is_ok_and(|output| output == specimen.answer)
        })
    }
}

/// The words of each line, and the signs and sizes of its numbers.
fn mark_answer(answer: &str, marks: &mut Features) {
    for (index, line) in answer.lines().enumerate() {
        let row = index.min(LINES_TOLD_APART) as u64;
        let words: Vec<_> =
            line.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty()).collect();
        marks.add(Feature::of([row, Feature::magnitude(words.len() as i64), 3]));
        for word in words {
            let start = || word.bytes().take(2).fold(1, |hash, byte| hash << 8 | u64::from(byte));
            marks.add(Feature::of([row, word.parse().map_or_else(|_| start(), Feature::magnitude), 4]));
        }
    }
}
