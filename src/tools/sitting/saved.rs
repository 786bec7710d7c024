//! A saved game: all that it takes to play it again, up to where it was left. It never holds a command.

use std::fmt::Write;
use std::sync::Arc;

use serde::Deserialize;

use crate::agents::{Spec, Way};
use crate::diagnostics::{Diagnostic, Place, Source};
use crate::ir::Value;

const FORMAT: i64 = 1;

#[derive(Clone, Debug, Default)]
pub struct Saved {
    pub seed: u64,
    /// Those of people.
    pub seats: Vec<Value>,
    /// Each is `NAME=VALUE`.
    pub settings: Vec<String>,
    pub max_steps: Option<u64>,
    /// Empty for the default.
    pub agents: Vec<Spec>,
    pub input: Option<Arc<Source>>,
    pub answers: Vec<Answer>,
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
    #[serde(default)]
    agents: Vec<toml::Spanned<String>>,
    input: Option<String>,
    answers: Vec<toml::Spanned<(Value, String, String)>>,
}

#[derive(Deserialize)]
struct Heading {
    saved_game: Option<i64>,
}

impl Saved {
    pub fn read(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let refuse = |cause: &str, at: Option<std::ops::Range<usize>>| {
            Diagnostic::error(format!("{} cannot be resumed: {cause}", source.name))
                .at(at.map(|at| Place::new(source, at)))
        };
        let unreadable = |error: toml::de::Error| refuse(error.message(), error.span());
        match toml::from_str::<Heading>(&source.text).map_err(unreadable)?.saved_game {
            Some(FORMAT) => {}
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
            agents: written.agents.iter().map(agent).collect::<Result<_, _>>()?,
            input: written.input.map(|input| Source::new(format!("the input in {}", source.name), &input)),
            answers: written.answers.into_iter().map(answer).collect(),
        })
    }

    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let quoted = |text: &str| toml::Value::from(text);
        let mut out = format!(
            "# A game of houserules. `houserules play RULES --resume FILE` goes on with it.\nsaved_game = {FORMAT}\n"
        );
        writeln!(out, "seed = \"{}\"\nseats = {}", self.seed, toml::Value::from(self.seats.clone()))?;
        writeln!(out, "set = {}", toml::Value::from(self.settings.clone()))?;
        self.max_steps.iter().try_for_each(|steps| writeln!(out, "max_steps = \"{steps}\""))?;
        if self.agents.iter().all(|agent| !matches!(agent.way, Way::Program(_))) {
            writeln!(
                out,
                "agents = {}",
                toml::Value::from(Vec::from_iter(self.agents.iter().map(|agent| agent.text.as_str())))
            )?;
        }
        self.input.iter().try_for_each(|input| writeln!(out, "input = {}", quoted(&input.text)))?;
        writeln!(
            out,
            "# The seat, the choice and the answer. A decision with no answer was made as usual.\nanswers = ["
        )?;
        for Answer { seat, choice, text, .. } in &self.answers {
            writeln!(out, "  [{seat}, {}, {}],", quoted(choice), quoted(text.as_deref().unwrap_or_default()))?;
        }
        Ok(out + "]\n")
    }
}
