//! The output format, and how a player is shown.

use super::order::{Entry, arrange};
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Comparison, Expr, Line, ListId, Op, Segment, SiteId, Type};
use crate::lang::rulefile::Named;
use crate::lang::rulefile::model::{self, Formula, Text};
use crate::lang::typecheck::checker::{Checked, Checker};

impl Checker<'_> {
    pub fn check_output(&mut self) {
        if let Some(name) = &self.file.game.player_name {
            let (site, slot) = (self.site("game.player_name", name.span), self.lasting_slot(name.span));
            let template = self.file_template(site, |checker| {
                checker.bind("player", Expr::slot(slot).typed(Type::Player));
                checker.template(name)
            });
            self.game.player_name = Some((slot, template));
        }
        let Some(output) = &self.file.output else {
            return self.announce_winners();
        };
        self.game.output.between_games = output.between_games.clone();
        self.game.output.lines = self.lines("output", &output.lines);
    }

    /// Those of `[output]` or `[position]`, in order.
    pub fn lines(&mut self, table: &str, lines: &Named<model::Line>) -> Vec<Line> {
        let path = |name: &str| format!("{table}.lines.{name}");
        let entries: Vec<Entry> =
            lines.iter().map(|(name, line)| Entry::new(path(name), &line.before, &line.after)).collect();
        let mut checked = Vec::new();
        for (name, line) in arrange(&entries, &mut self.problems).into_iter().filter_map(|index| lines.get_index(index))
        {
            let site = self.site(path(name), name.span);
            checked.extend(self.scoped(|checker| checker.line(site, line)));
        }
        checked
    }

    fn line(&mut self, site: SiteId, line: &model::Line) -> Checked<Line> {
        let each = line.r#for.as_ref().map(|items| self.filed_binder(items)).transpose()?;
        let each = each.map(|(slot, _, list)| (slot, self.formula(site, |_| Ok(list))));
        if let (Some(text), Some(_)) = (&line.text, line.cases.first()) {
            return self.fail(
                Problem::error(text.span, "a line has `text` or `cases`, but not both")
                    .help("to describe an inherited line anew, add `override = true`"),
            );
        }
        let cases: Vec<(&Formula, &Text)> = if line.cases.is_empty() {
            vec![(&None, &line.text)]
        } else {
            line.cases.iter().map(|case| (&case.when, &case.text)).collect()
        };
        let cases = self.each(cases, |checker, (when, text)| {
            let test =
                checker.formula(site, |checker| Ok(checker.condition(&line.when)?.and(checker.condition(when)?)));
            let text = checker.needed(text, site, "text", "give its template, as in `text = \"{winners} won\"`")?;
            Ok((test, checker.file_template(site, |checker| checker.template(text))))
        })?;
        Ok(Line { each, cases })
    }

    /// The output of a game that declares none.
    fn announce_winners(&mut self) {
        let winners = || Segment::Value(Expr::list(ListId::WINNERS), Type::Player.list(), Default::default());
        let text = |text: &str| Segment::Text(text.to_owned());
        let count = |comparison, count| {
            Expr::op(Op::Compare(comparison), [Expr::op(Op::Length, [Expr::list(ListId::WINNERS)]), Expr::Const(count)])
        };
        let cases = [
            (count(Comparison::Equal, 1), vec![winners(), text(" wins")]),
            (count(Comparison::Greater, 1), vec![winners(), text(" win")]),
            (Expr::TRUE, vec![text("Nobody wins")]),
        ];
        let cases = cases.map(|(test, pieces)| {
            (self.formula(SiteId(0), |_| Ok(test)), self.file_template(SiteId(0), |_| Ok(pieces)))
        });
        self.game.output.lines.push(Line { each: None, cases: cases.into() });
    }
}
