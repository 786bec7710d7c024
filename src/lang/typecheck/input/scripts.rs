//! Fields of the input that are the scripts of choices.

use super::field::is_list;
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{ChoiceId, Script, SiteId, Type};
use crate::lang::rulefile::{At, model};
use crate::lang::syntax::ast::Kind;
use crate::lang::typecheck::checker::{Checked, Checker};

impl Checker<'_> {
    /// The type that the items must have, if the field goes into `choices` or `choices.NAME`.
    pub fn script_target(&mut self, spec: &model::Field, site: SiteId, in_record: bool) -> Checked<Option<Type>> {
        let Some(into) = &spec.into else { return Ok(None) };
        let node = self.parse_expression(into)?;
        let name = match &node.kind {
            _ if self.is_local("choices") => return Ok(None),
            Kind::Name(table) if table == "choices" => None,
            Kind::Field(table, name) if table.as_name() == Some("choices") => {
                Some(At { value: name.text.clone(), span: name.span })
            }
            _ => return Ok(None),
        };
        if in_record || !is_list(spec) {
            let problem =
                Problem::error(into.span, "the script of a choice is one list, of all players' moves in order");
            return self.fail(problem.help("give `into` to a field with `count` or `until` that is in no record"));
        }
        let choice = name.as_ref().and_then(|name| self.find_choice(name));
        let option = choice.and_then(|choice| self.game.choices[choice].called()).map(|called| called.of.clone());
        self.declared.scripts.push((site, name));
        let is_text = self.written_type(&spec.r#type)? == Some(Type::Text);
        Ok(Some(match option {
            Some(option) if !is_text => option,
            _ => Type::Text,
        }))
    }

    /// This waits for the rules, because decisions are declared with them.
    pub fn link_scripts(&mut self) {
        for (site, name) in std::mem::take(&mut self.declared.scripts) {
            let choices: Vec<ChoiceId> = match name.map(|name| self.scripted_choice(&name)) {
                Some(Ok(choice)) => vec![choice],
                Some(Err(_)) => continue,
                None => (0..self.game.choices.len()).map(ChoiceId::from).collect(),
            };
            let span = self.game.sites[site].span;
            if let Some(choice) = choices.iter().find(|choice| self.game.script_of(**choice).is_some()) {
                let message = format!("another field is the script of `{}` already", self.game.choices[*choice].name);
                self.report(Problem::error(span, message));
            } else if choices.is_empty() {
                self.report(Problem::error(span, "this is the script of all choices, but the game has none"));
            } else if self.file.forecast.is_some() {
                self.report(Problem::error(span, "a game with a `[forecast]` cannot take its choices from the input"));
            } else if let Some(input) = &mut self.game.input {
                let field = input.top_fields().find(|field| field.site == site).cloned();
                input.scripts.extend(field.map(|field| Script { field, choices }));
            }
        }
    }
}
