//! A view as programs get it, from `program:` and from `serve`.

use serde_json::{Map, Value as Json, json};

use super::{Told, View};
use crate::JSON_FORMAT;
use crate::vm::runtime::{Fallible, Shown};

impl View<'_> {
    /// `news` is the part of the seat's record that is to be told.
    pub fn message(&mut self, game: u64, seed: Option<u64>, news: &[Shown]) -> Fallible<Map<String, Json>> {
        let mut message = Map::new();
        let mut add = |key: &str, value: Json| message.insert(key.to_owned(), value);
        add("format", json!(JSON_FORMAT));
        add("game", json!(game));
        add("seat", if self.player > 0 { json!(self.player) } else { Json::Null });
        let position = match self.question.as_ref().map(|question| question.choice) {
            Some(choice) => {
                let labels = self.labels()?;
                add("choice", json!(self.executable.game().choices[choice].name));
                add("question", json!(self.question()?));
                add("values", json!(self.values()));
                add("options", json!(self.options(&labels)));
                add("labels", json!(labels));
                self.position(false)?
            }
            // A position need only make sense at its player's questions.
            None => self.position(false).unwrap_or_default(),
        };
        if let Some(seed) = seed {
            add("seed", json!(seed));
        }
        let mut sees = self.state();
        sees.insert("position".into(), position.into());
        add("sees", json!(sees));
        let (story, moves): (Vec<_>, Vec<_>) =
            self.story(news).into_iter().partition(|told| matches!(told, Told::Line(..)));
        add("story", story.into_iter().map(Told::into_text).collect());
        add("moves", moves.into_iter().map(Told::into_text).collect());
        Ok(message)
    }
}

/// The index of the option that a program names, by its value or its label. `text` is its answer without quotes.
pub fn option_named(value: Option<&Json>, text: &str, options: &[Json], labels: &[String]) -> Option<usize> {
    let by_value = options.iter().position(|option| Some(option) == value || option.as_str() == Some(text));
    by_value.or_else(|| labels.iter().position(|label| label == text))
}
