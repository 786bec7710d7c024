//! `[strategies]`, and the uses that `--agent` makes of them.

use std::collections::HashMap;

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{ChoiceId, Param, Policy, Strategy, Way};
use crate::lang::rulefile::{At, Data, Setting, model};
use crate::lang::syntax::words;
use crate::lang::typecheck::checker::{Checked, Checker, Global, Local, Reported, Sight};

const AGENTS: [&str; 5] = ["usual", "random", "search", "program", "best"];

impl Checker<'_> {
    pub fn check_strategies(&mut self) {
        let (file, set) = (self.file, self.set);
        for (name, spec) in file.strategies.iter() {
            self.require_name(name);
            if AGENTS.contains(&name.as_str()) {
                let problem =
                    Problem::error(name.span, format!("`{name}` is an agent of its own, so it cannot name a strategy"));
                self.report(problem.help("choose another name"));
            }
            self.refuse_unread_params_of(name, spec);
            self.add_strategy(name, spec, &[]);
        }
        for used in &set.strategies_in_use {
            let Some((name, spec)) = file.strategies.get_key_value(used.name.as_str()) else {
                let known = file.strategies.keys().map(|name| name.as_str()).chain(AGENTS[..3].iter().copied());
                self.report(Problem::unknown(used.name.span, "agent or strategy", &used.name, known));
                continue;
            };
            for unknown in used.settings.iter().filter(|setting| !spec.params.contains_key(&setting.name)) {
                let message = format!("the strategy `{name}` has no parameter `{}`", unknown.name);
                self.report(Problem::error(unknown.name.span, message).suggest(&unknown.name, spec.params.keys()));
            }
            self.add_strategy(name, spec, &used.settings);
        }
    }

    /// `own` settings count for more than those of `--set`.
    fn add_strategy(&mut self, name: &At<String>, spec: &model::Strategy, own: &[Setting]) {
        let (settings, mut params, mut locals) = (self.settings(), Vec::<Param>::new(), Vec::new());
        for (param_name, param) in spec.params.iter() {
            self.require_name(param_name);
            let full = At { value: format!("{name}.{param_name}"), span: param_name.span };
            let setting = own.iter().rfind(|setting| setting.name == *param_name);
            let setting = setting.or(settings.iter().rfind(|setting| setting.name == full));
            let value = match self.param(&full, param, setting) {
                Ok(Global::Param(_, value)) => Ok(value),
                _ => Err(Reported),
            };
            params.extend(self.game.params.pop_if(|_| value.is_ok()));
            locals.push(Local::fixed(param_name.value.clone(), value));
        }
        let ways = self.scoped(|checker| {
            checker.scope.locals.extend(locals.clone());
            let way = |(choice, way)| checker.scoped(|checker| checker.way_of(name, choice, way)).ok();
            spec.choices
                .iter()
                .map(|(choice, way)| (choice, [&way.usual, &way.prefer]))
                .filter_map(way)
                .collect::<HashMap<_, _>>()
        });
        self.declared.strategy_params.push(locals);
        self.game.strategies.push(Strategy { name: name.value.clone(), params, ways, ..Strategy::default() });
    }

    fn way_of(
        &mut self,
        strategy: &str,
        name: &At<String>,
        [usual, prefer]: [&model::Formula; 2],
    ) -> Checked<(ChoiceId, Way)> {
        let Some(id) = self.find_choice(name) else {
            if self.declared.broken.contains(name.as_str()) {
                return Err(Reported);
            }
            let problem = Problem::unknown(name.span, "choice", name, self.candidates(self.file.choices.keys()));
            return self.fail(problem.or_help(
                "only what is declared under `[choices]` goes here, and a decision among rules under `decisions`",
            ));
        };
        let site = self.site(format!("strategies.{strategy}.choices.{name}"), name.span);
        let choice = self.game.choices[id].clone();
        let called = choice.called().ok_or(Reported)?;
        self.bind_choice(&choice.values, choice.player, Sight::Strategy);
        let way = self.way(site, usual, prefer, called)?;
        let help = "give the answer as `usual`, or the worth of each option as `prefer`";
        Ok((id, self.needed(&way, site, "usual", help)?.clone()))
    }

    fn refuse_unread_params_of(&mut self, strategy: &str, spec: &model::Strategy) {
        let texts = spec.choices.values().flat_map(|way| way.usual.iter().chain(&way.prefer));
        let texts = texts.chain(spec.decisions.values().flat_map(|worths| worths.values()));
        let texts = texts.filter_map(|data| if let Data::Text(text) = &data.value { Some(text) } else { None });
        let read: Vec<&str> = texts.flat_map(|text| words(text)).collect();
        let is_unread =
            |name: &&At<String>| !read.contains(&name.as_str()) && !self.set.replaced_words.contains(name.as_str());
        for name in Vec::from_iter(spec.params.keys().filter(is_unread)) {
            let problem = Problem::error(name.span, format!("nothing in `{strategy}` reads its parameter `{name}`"));
            self.report(problem.help("only a strategy's own `choices` and `decisions` can read its parameters"));
        }
    }

    /// An agent as a scenario names it.
    pub fn policy(&mut self, name: &At<String>) -> Checked<Policy> {
        match (name.as_str(), self.file.strategies.get_index_of(name.as_str())) {
            (_, Some(index)) => Ok(Policy::Strategy(index.into())),
            ("usual", _) => Ok(Policy::Usual),
            ("random", _) => Ok(Policy::Random),
            _ => {
                let known = self.file.strategies.keys().map(|name| name.as_str()).chain(AGENTS[..2].iter().copied());
                self.fail(Problem::unknown(name.span, "strategy", name, known))
            }
        }
    }
}
