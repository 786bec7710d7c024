//! `[measures]`, and what the command line asks in the same way.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{EventId, Expr, Grouping, Measure, SiteId, Style, Table, Type, Watched};
use crate::lang::rulefile::{At, model};
use crate::lang::typecheck::checker::{Checked, Checker};

impl Checker<'_> {
    pub fn check_measures(&mut self) {
        let (file, questions) = (self.file, &self.set.questions);
        for (name, spec) in file.measures.iter() {
            self.require_name(name);
            let site = self.site(format!("measures.{name}"), name.span);
            if self.needed(&spec.is, site, "is", "say what to measure, as in `is = \"count(living)\"`").is_ok() {
                self.add_measure(name, site, spec, false);
            }
        }
        if let Some(spec) = &questions.search {
            let flag = if spec.is.is_some() { "--find-max" } else { "--find" };
            let site = self.site(flag, spec.is.as_ref().or(spec.when.as_ref()).map(|at| at.span).unwrap_or_default());
            self.add_measure(flag, site, spec, true);
        }
        questions.watches.iter().for_each(|text| self.add_watch(text));
    }

    fn add_measure(&mut self, name: &str, site: SiteId, spec: &model::Measure, is_search: bool) {
        let checked = self.scoped(|checker| checker.check_measure(name, site, spec, is_search));
        self.seal_slots();
        self.game.measures.extend(checked);
    }

    fn check_measure(&mut self, name: &str, site: SiteId, spec: &model::Measure, is_search: bool) -> Checked<Measure> {
        let span = self.game.sites[site].span;
        let steps = self.lasting_slot(span);
        let event = spec.on.as_ref().map_or(Ok(EventId::END), |on| self.event(on))?;
        self.bind_event(event);
        let each = spec.r#for.as_ref().map(|list| self.binder(list)).transpose()?.map(|(slot, _, list)| (slot, list));
        let when = self.condition(&spec.when);
        let value = spec.is.as_ref().map_or(Ok((Expr::TRUE, true)), |is| {
            let node = self.parse_setting(is)?;
            let typed = self.expr(&node, Some(&Type::Int))?;
            match typed.of {
                Type::Bool => Ok((typed.expr, true)),
                Type::Int | Type::Square => Ok((self.coerce(typed, &Type::Int, node.span)?, false)),
                _ => {
                    let message = format!("expected a number or a condition, but this is {}", self.describe(&typed.of));
                    self.fail(Problem::error(node.span, message))
                }
            }
        });
        let by = spec.by.as_ref().map(|by| self.grouping(by)).transpose();
        let ((value, is_rate), when, by) = (value?, when?, by?);
        let measure = Measure { name: name.to_owned(), site, event, each, when, value, is_rate, by, steps, is_search };
        if measure.expressions().any(Expr::has_side_effects) {
            let problem = Problem::error(span, format!("`{name}` peeks at a die, but a measure cannot draw"));
            return self.fail(problem.help("keep the roll in state, and measure that"));
        }
        Ok(measure)
    }

    fn grouping(&mut self, by: &At<String>) -> Checked<Grouping> {
        let node = self.parse_expression(by)?;
        let typed = self.expr(&node, None)?;
        if matches!(typed.of, Type::List(_) | Type::Record(_)) {
            let message = format!("a group is named by a single value, but this is {}", self.describe(&typed.of));
            return self.fail(Problem::error(node.span, message));
        }
        Ok(Grouping { key: typed.expr, of: typed.of, text: by.trim().to_owned() })
    }

    /// An expression that reads `player` or `square` is watched for each of them.
    fn add_watch(&mut self, text: &At<String>) {
        let site = self.site("--watch", text.span);
        let holders = [("player", Type::Player, Table::Players), ("square", Type::Square, Table::Squares)]
            .map(|(name, of, table)| (name, of, table, self.lasting_slot(text.span)));
        let mut each = None;
        let shown = self.file_template(site, |checker| {
            for (name, of, _, slot) in &holders {
                checker.bind(name, Expr::slot(*slot).typed(of.clone()));
            }
            let node = checker.parse_expression(text)?;
            let piece = checker.shown(&node, Style::default())?;
            let mut read = holders.iter().filter(|(.., slot)| piece.expression().is_some_and(|expr| expr.reads(*slot)));
            each = read.next().map(|(_, _, table, slot)| (*table, *slot));
            if read.next().is_some() {
                return checker.fail(Problem::error(text.span, "a watch is about `player` or `square`, but not both"));
            }
            Ok(vec![piece])
        });
        self.game.watches.push(Watched { text: text.value.clone(), each, shown });
    }
}
