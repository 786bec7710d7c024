//! Expressions that the command line asks of a game.

use super::{At, Data, RuleSet, model};
use crate::lang::diagnostics::{Diagnostic, Source};

#[derive(Clone, Debug, Default)]
pub struct Questions {
    /// `--find` is its `when`, and `--find-max` its `is`.
    pub search: Option<model::Measure>,
    pub watches: Vec<At<String>>,
}

fn as_formula(text: At<String>) -> At<Data> {
    At { value: Data::Text(text.value), span: text.span }
}

impl RuleSet {
    /// `text` is `NAME=EXPRESSION`. It replaces a measure of that name.
    pub fn add_measure(&mut self, text: &str) -> Result<(), Diagnostic> {
        let is_whole =
            |(name, rest): &(&str, &str)| crate::lang::syntax::is_name(name.trim()) && !rest.starts_with('=');
        let Some((name, expression)) = text.split_once('=').filter(is_whole) else {
            return Err(Diagnostic::error(format!("`--measure {text}` doesn't start with a name for the measure"))
                .help("write it as in `--measure 'survivors=count(living)'`"));
        };
        let expression = self.expression("--measure", expression);
        let name = At { value: name.trim().to_owned(), span: expression.span };
        self.file.measures.0.insert(name, model::Measure { is: Some(as_formula(expression)), ..Default::default() });
        Ok(())
    }

    pub fn search_for(&mut self, condition: Option<&str>, highest: Option<&str>) {
        let when = condition.map(|text| as_formula(self.expression("--find", text)));
        let is = highest.map(|text| as_formula(self.expression("--find-max", text)));
        let is_asked = when.is_some() || is.is_some();
        self.questions.search = is_asked.then(|| model::Measure { when, is, ..Default::default() });
    }

    pub fn watch(&mut self, text: &str) {
        let expression = self.expression("--watch", text);
        self.questions.watches.push(expression);
    }

    /// It is filed as a TOML string, which is where the checker looks for the places of its parts.
    fn expression(&mut self, flag: &str, text: &str) -> At<String> {
        let written = toml::Value::from(text.trim()).to_string();
        let base = self.sources.add(Source::new(flag, &written));
        At { value: text.trim().to_owned(), span: (base..base + written.len()).into() }
    }
}
