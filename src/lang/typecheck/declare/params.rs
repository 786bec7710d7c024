//! Parameters: their types and values, and who may change them.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{self, Expr, Type};
use crate::lang::rulefile::{At, Data, Setting, model};
use crate::lang::syntax::words;
use crate::lang::typecheck::checker::{Checked, Checker, Global};
use crate::lang::typecheck::code::strings::literal;

impl Checker<'_> {
    pub fn declare_params(&mut self) {
        let file = self.file;
        let settings = self.settings();
        for setting in settings.iter().filter(|setting| !self.set.has_param(&setting.name)) {
            let of_strategies = file
                .strategies
                .iter()
                .flat_map(|(strategy, spec)| spec.params.keys().map(move |name| format!("{strategy}.{name}")));
            let of_members =
                if setting.name.contains('.') { self.set.settable_fields(&setting.name) } else { Vec::new() };
            let known = self
                .candidates(file.params.keys().map(|name| name.value.clone()).chain(of_strategies).chain(of_members));
            self.report(Problem::unknown(setting.name.span, "parameter", &setting.name, known));
        }
        for (name, param) in file.params.iter() {
            self.require_name(name);
            let setting = settings.iter().rfind(|setting| setting.name == *name);
            let global = self.param(name, param, setting).unwrap_or(Global::Broken);
            self.declared.globals.insert(name.value.clone(), global);
        }
    }

    /// Those of the command line, and then those of the scenario.
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = self.set.settings.clone();
        if let Some((_, scenario)) = self.scenarios.first() {
            if let Some(first) = scenario.roles.first() {
                let name = At { value: "players".to_owned(), span: first.span };
                settings.push(Setting {
                    name,
                    value: At { value: Data::Number(scenario.roles.len() as i64), span: first.span },
                });
            }
            settings.extend(
                scenario.params.iter().map(|(name, value)| Setting { name: name.clone(), value: value.clone() }),
            );
        }
        settings
    }

    pub fn param(&mut self, name: &At<String>, param: &model::Param, setting: Option<&Setting>) -> Checked<Global> {
        let site = self.site(format!("params.{name}"), name.span);
        let in_file = self.needed(&param.value, site, "value", "write it as in `name = 5`")?;
        let of = match &param.r#type {
            Some(of) => self.parse_type(of)?,
            None => self.expr(&literal(param.original.as_ref().unwrap_or(in_file)), None)?.of,
        };
        let value = setting.map_or(in_file, |setting| &setting.value);
        let expr = self.param_value(name, value, &of)?;
        if let Data::Number(number) = value.value {
            let broken = (param.min.filter(|min| number < *min).map(|min| format!("at least {min}")))
                .or(param.max.filter(|max| number > *max).map(|max| format!("at most {max}")));
            if let Some(bound) = broken {
                return self
                    .fail(Problem::error(value.span, format!("`{name}` must be {bound}, but this is {number}")));
            }
        }
        self.check_input_override(name, param, setting);
        let (min, max, shown) = (param.min, param.max, value.to_string());
        let declared = ir::Param {
            name: name.value.clone(),
            span: name.span,
            value_span: value.span,
            shown,
            value: expr.constant(),
            of: of.clone(),
            min,
            max,
        };
        Ok(Global::Param(ir::push(&mut self.game.params, declared), expr.typed(of)))
    }

    fn param_value(&mut self, name: &At<String>, value: &At<Data>, of: &Type) -> Checked<Expr> {
        let fits = matches!(
            (&value.value, of),
            (Data::Number(_), Type::Int | Type::Player | Type::Square)
                | (Data::Bool(_), Type::Bool)
                | (Data::Text(_), Type::Text | Type::Enum(_) | Type::Square)
                | (Data::List(_), Type::List(_))
                | (Data::Table(_), Type::Record(_))
        );
        if fits {
            return self.expect(&literal(value), of);
        }
        let problem = Problem::error(
            value.span,
            format!(
                "`{name}` must be {}, but this is {}",
                self.describe(of),
                crate::lang::diagnostics::shorten(&value.to_string())
            ),
        );
        self.fail(match (&value.value, of) {
            (_, Type::Bool) => problem.help("write `true` or `false`, without quotes"),
            (Data::Text(_), Type::Int) => {
                problem.help("a parameter is a plain value: write the number, without quotes")
            }
            _ => problem,
        })
    }

    /// A value that the input is going to replace must not seem to count.
    fn check_input_override(&mut self, name: &At<String>, param: &model::Param, setting: Option<&Setting>) {
        if !self.mode.with_input || self.mode.inspecting {
            return;
        }
        let Some((field, _)) = self.input_fields().find(|(field, _)| *field == name) else { return };
        let message = format!("this value of `{name}` has no effect, because the input gives `{name}`");
        let problem = match (setting, &param.value) {
            (Some(setting), _) => {
                Problem::error(setting.name.span, message).help("change the input, or play without one")
            }
            (None, Some(value)) if self.set.is_merged_later(value.span, field.span) => {
                Problem::warning(value.span, message).help("it counts only in a game without an input")
            }
            _ => return,
        };
        self.report(problem.related(field.span, "read here"));
    }

    pub fn refuse_unread_params(&mut self) {
        let (set, file) = (self.set, self.file);
        if file.params.keys().all(|name| self.usage.read_params.contains(name.as_str())) {
            return;
        }
        // Code with a mistake may not have been read to its end, and the input isn't always checked.
        let has_errors = self.needs_input.is_some() || self.problems.iter().any(Problem::is_error);
        let mut mentioned = set.replaced_words.clone();
        if let Data::Table(tables) = &set.tree {
            for (_, table) in
                tables.iter().filter(|(key, _)| key.as_str() == "input" || (has_errors && key.as_str() != "params"))
            {
                mentioned.extend(words(&table.to_string()).map(str::to_owned));
            }
        }
        let is_read = |name: &str| self.usage.read_params.contains(name) || mentioned.contains(name);
        let (read, unread): (Vec<_>, Vec<_>) = file.params.keys().partition(|name| is_read(name));
        for name in unread {
            let message = format!("nothing reads the parameter `{name}`");
            if self.usage.passed_over.contains(name.as_str()) {
                let help = format!("where a parent writes `{name}`, it still means what it meant there");
                self.report(Problem::warning(name.span, message).help(help));
                continue;
            }
            let problem = Problem::error(name.span, message);
            let problem =
                match crate::lang::diagnostics::closest(name, &Vec::from_iter(self.candidates(&read).copied())) {
                    Some(meant) => problem.did_you_mean(name, meant),
                    None => problem.help(
                        "use it in a rule, or take it out; `houserules explain` on the parent lists its parameters",
                    ),
                };
            self.report(problem);
        }
    }
}
