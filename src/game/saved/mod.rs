//! A saved game: all that it takes to play it again, up to where it was left. It never holds a command.

mod fingerprints;
mod served;
mod witness;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use fingerprints::{Fingerprint, Fingerprints};
use serde::Deserialize;
pub use served::{Ahead, Served};
use toml_writer::ToTomlKey;
use witness::Difference;
pub use witness::{Point, Witness};

use crate::game::{Spec, Way};
use crate::lang::diagnostics::{Diagnostic, Place, Source, special_space};
use crate::lang::ir::Value;
use crate::limits;
use crate::vm::runtime::{Digest, Machine};

/// Format 1 is the same without `over` and the fingerprints.
const FORMAT: i64 = 2;
const KEEP_THE_RULES: &str = "resume it with the rules that it was played by";

#[derive(Clone, Debug, Default)]
pub struct Saved {
    pub seed: u64,
    /// Those of people.
    pub seats: Vec<Value>,
    /// Each is `NAME=VALUE`.
    pub settings: Vec<String>,
    pub max_steps: Option<u64>,
    /// Empty for the default. `None` if a program played, and has not been named again.
    pub agents: Option<Vec<Spec>>,
    pub input: Option<Arc<Source>>,
    pub answers: Vec<Answer>,
    pub is_over: bool,
    /// Other people or agents have the seats than when it was read.
    pub is_reseated: bool,
    pub fingerprints: Fingerprints,
    pub ahead: Vec<Ahead>,
    pub served: Option<Served>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub seat: Value,
    pub choice: String,
    /// `None` where a decision was made as usual, and so no option was listed.
    pub text: Option<String>,
    /// In the file that it was read from.
    pub place: Option<Place>,
}

/// Numbers that may be too large for TOML are written as text.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "saved_game")]
    _format: i64,
    seed: toml::Spanned<String>,
    seats: Vec<Value>,
    #[serde(default)]
    set: Vec<String>,
    max_steps: Option<toml::Spanned<String>>,
    agents: Option<Vec<toml::Spanned<String>>>,
    input: Option<String>,
    answers: Vec<toml::Spanned<(Value, String, String)>>,
    #[serde(default)]
    over: bool,
    #[serde(default)]
    fingerprints: WrittenFingerprints,
    #[serde(default)]
    ahead: Vec<Ahead>,
    served: Option<Served>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenFingerprints {
    each: Vec<(u32, u32)>,
    starts: BTreeMap<String, u32>,
    shown: BTreeMap<String, Vec<u32>>,
}

impl WrittenFingerprints {
    fn read(mut self, answers: usize) -> Fingerprints {
        // Answers have been cut from the end of the file.
        if self.each.len() > answers + 1 {
            self.each.truncate(answers + 1);
            self.shown.clear();
        }
        let fingerprint = |(course, shown)| Fingerprint { course: Digest(course), shown: Digest(shown) };
        let digests = |numbers: Vec<u32>| numbers.into_iter().map(Digest).collect();
        Fingerprints {
            each: self.each.into_iter().map(fingerprint).collect(),
            starts: self.starts.into_iter().map(|(name, number)| (name, Digest(number))).collect(),
            shown: self.shown.into_iter().map(|(name, numbers)| (name, digests(numbers))).collect(),
        }
    }
}

#[derive(Deserialize)]
struct Heading {
    saved_game: Option<i64>,
}

impl Saved {
    pub fn read(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let refuse = |cause: &str, at: Option<std::ops::Range<usize>>| {
            let place = at.map(|at| Place::new(source, at));
            let space = place.as_ref().and_then(|place| special_space(&source.text[place.line_range()]));
            let error = Diagnostic::error(format!("{} cannot be resumed: {cause}", source.name)).at(place);
            space.into_iter().fold(error, Diagnostic::help)
        };
        let unreadable = |error: toml::de::Error| refuse(error.message(), error.span());
        match toml::from_str::<Heading>(&source.text).map_err(unreadable)?.saved_game {
            Some(1..=FORMAT) => {}
            Some(other) => return Err(refuse(&format!("it has format {other}, which needs a newer houserules"), None)),
            None => return Err(refuse("it is no saved game", None).help("`play --save FILE` writes one")),
        }
        let written: Written = toml::from_str(&source.text).map_err(unreadable)?;
        let number = |text: &toml::Spanned<String>| {
            text.get_ref().parse().map_err(|_| refuse("this is no number", Some(text.span())))
        };
        let agent = |text: &toml::Spanned<String>| match text.get_ref().parse::<Spec>() {
            Ok(Spec { way: Way::Program(_), .. }) => {
                Err(refuse("a saved game may not start a program", Some(text.span())).help("name it with `--agent`"))
            }
            parsed => parsed.map_err(|error| refuse(&error.to_string(), Some(text.span()))),
        };
        let answer = |answer: toml::Spanned<(Value, String, String)>| {
            let (place, (seat, choice, text)) = (Place::new(source, answer.span()), answer.into_inner());
            Answer { seat, choice, text: Some(text).filter(|text| !text.is_empty()), place: Some(place) }
        };
        Ok(Self {
            seed: number(&written.seed)?,
            seats: written.seats,
            settings: written.set,
            max_steps: written.max_steps.as_ref().map(number).transpose()?,
            agents: written.agents.map(|agents| agents.iter().map(agent).collect()).transpose()?,
            input: written.input.map(|input| Source::new(format!("the input in {}", source.name), &input)),
            is_reseated: false,
            ahead: written.ahead,
            served: written.served,
            is_over: written.over && written.fingerprints.each.len() == written.answers.len() + 1,
            fingerprints: written.fingerprints.read(written.answers.len()),
            answers: written.answers.into_iter().map(answer).collect(),
        })
    }

    /// A file may come from anyone, so it can lower the limit on steps, and never raise it.
    pub fn step_limit(&self) -> u64 {
        self.max_steps.unwrap_or(u64::MAX).min(limits::RANDOM_STEPS)
    }

    /// Takes back this answer, and all after it.
    pub fn take_back(&mut self, answer: usize) {
        self.answers.truncate(answer);
        self.fingerprints.each.truncate(answer);
        self.ahead.clear();
        self.is_over = false;
    }

    /// Returns whether a person had given any.
    pub fn take_back_the_last_of_a_person(&mut self) -> bool {
        let last = self.answers.iter().rposition(|answer| self.seats.contains(&answer.seat) && answer.text.is_some());
        if self.ahead.last().is_some_and(|ahead| Some(ahead.after) > last) {
            self.ahead.pop();
            return true;
        }
        let Some(last) = last else { return false };
        self.take_back(last);
        true
    }

    /// Takes the fingerprint from before the next answer, and refuses a game that is not the one that was saved.
    pub fn check(&mut self, witness: &mut Witness, m: &Machine, point: Point<'_>) -> Result<(), Diagnostic> {
        let Err(Difference { answers, cause }) = witness.check(&mut self.fingerprints, m, point) else { return Ok(()) };
        let (from, place) = match self.answers.get(answers) {
            Some(answer) => (String::new(), answer.place.clone()),
            None => (", which is still to be given".to_owned(), None),
        };
        let message = format!("the rules have changed, and the game differs from answer {} on{from}", answers + 1);
        Err(Diagnostic::error(message).at(place).note(cause).help(KEEP_THE_RULES))
    }

    /// This answer cannot be played.
    pub fn misfit(&self, index: usize, cause: &str) -> Diagnostic {
        let Answer { seat, choice, text, place } = &self.answers[index];
        let answer = text.as_ref().map_or("the usual play".to_owned(), |text| format!("`{text}`"));
        if let Some(help) = special_space(&answer).or(special_space(choice)) {
            let message = format!("answer {} does not fit: {answer}, of player {seat} to `{choice}`", index + 1);
            return Diagnostic::error(message).at(place.clone()).note(cause).help(help);
        }
        let message = format!(
            "the rules have changed, and answer {} no longer fits: {answer}, of player {seat} to `{choice}`",
            index + 1
        );
        Diagnostic::error(message).at(place.clone()).note(cause).help(KEEP_THE_RULES)
    }

    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let quoted = |text: &str| toml::Value::from(text);
        let mut out = format!(
            "# A game of houserules. `houserules play RULES --resume FILE` goes on with it.\nsaved_game = {FORMAT}\n"
        );
        writeln!(out, "seed = \"{}\"\nseats = {}", self.seed, toml::Value::from(self.seats.clone()))?;
        writeln!(out, "set = {}", toml::Value::from(self.settings.clone()))?;
        self.max_steps.iter().try_for_each(|steps| writeln!(out, "max_steps = \"{steps}\""))?;
        if let Some(agents) = &self.agents
            && agents.iter().all(|agent| !matches!(agent.way, Way::Program(_)))
        {
            writeln!(
                out,
                "agents = {}",
                toml::Value::from(Vec::from_iter(agents.iter().map(|agent| agent.text.as_str())))
            )?;
        }
        writeln!(out, "over = {}", self.is_over)?;
        self.input.iter().try_for_each(|input| writeln!(out, "input = {}", quoted(&input.text)))?;
        writeln!(
            out,
            "# The seat, the choice and the answer. A decision with no answer was made as usual.\nanswers = ["
        )?;
        for Answer { seat, choice, text, .. } in &self.answers {
            writeln!(out, "  [{seat}, {}, {}],", quoted(choice), quoted(text.as_deref().unwrap_or_default()))?;
        }
        out += "]\n";
        for ahead in &self.ahead {
            let table = toml::to_string(ahead).map_err(|_| std::fmt::Error)?;
            write!(out, "\n# A sealed answer that waits for its turn.\n[[ahead]]\n{table}")?;
        }
        if let Some(served) = &self.served {
            let table = toml::to_string(served).map_err(|_| std::fmt::Error)?;
            write!(out, "\n# Whoever reads this has the links of `houserules serve`.\n[served]\n{table}")?;
        }
        self.write_fingerprints(&mut out)?;
        Ok(out)
    }

    fn write_fingerprints(&self, out: &mut String) -> std::fmt::Result {
        let Fingerprints { each, starts, shown } = &self.fingerprints;
        writeln!(out, "\n# These tell whether changed rules still lead to this game.\n[fingerprints]\neach = [")?;
        for Fingerprint { course, shown } in each {
            writeln!(out, "  [{:#010x}, {:#010x}],", course.0, shown.0)?;
        }
        writeln!(out, "]\n[fingerprints.starts]")?;
        for (name, digest) in starts {
            writeln!(out, "{} = {:#010x}", name.to_toml_key(), digest.0)?;
        }
        writeln!(out, "[fingerprints.shown]")?;
        for (name, digests) in shown {
            let numbers = Vec::from_iter(digests.iter().map(|digest| format!("{:#010x}", digest.0)));
            writeln!(out, "{} = [{}]", name.to_toml_key(), numbers.join(", "))?;
        }
        Ok(())
    }
}
