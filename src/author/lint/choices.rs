//! Choices that are never asked, or that leave a rule out.

use std::collections::HashSet;

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Expr, Game, Op};
use crate::lang::rulefile::{RuleSet, model};

pub fn warnings(set: &RuleSet, game: &Game) -> Vec<Problem> {
    [never_asked(game), super::lines::withheld(game), decisions(set, game)].concat()
}

fn never_asked(game: &Game) -> Vec<Problem> {
    let mut asked = HashSet::new();
    let mut see =
        |part: &Expr| asked.extend(if let Expr::Op(Op::Choose(id), ..) = part { Some(id.index()) } else { None });
    game.visit_expressions(&mut |expr| expr.visit(&mut see));
    let idle =
        game.choices.iter().enumerate().filter(|(index, choice)| choice.called().is_some() && !asked.contains(index));
    let warn = |(_, choice): (usize, &crate::lang::ir::Choice)| {
        let values: Vec<&str> = choice.values.iter().map(|(name, ..)| name.as_str()).collect();
        Problem::warning(game.sites[choice.site].span, format!("nothing asks the choice `{}`", choice.name))
            .help(format!("a rule asks it by calling it: `{}({})`", choice.name, values.join(", ")))
    };
    idle.map(warn).collect()
}

fn decisions(set: &RuleSet, game: &Game) -> Vec<Problem> {
    let specs: std::collections::HashMap<_, &model::Rule> =
        set.file.all_rules().map(|(name, spec)| (name.span, spec)).collect();
    let warn = |rule: &crate::lang::ir::Rule| {
        let site = &game.sites[rule.site];
        let spec = specs.get(&site.span)?;
        let is_in_decision = game.decision_of(rule).is_some();
        let (message, help) = if is_in_decision && rule.offer.is_none() && !spec.forced {
            (
                "is offered to no agent, and fires by itself whenever it is the first to apply",
                "a rule that draws or has `sees_all` needs `allowed`, and one with `for` cannot be offered; if this is meant, add `forced = true`",
            )
        } else if !is_in_decision
            && (spec.allowed.is_some() || spec.label.is_some() || spec.pass.is_some() || spec.forced)
        {
            (
                "is in no decision, so its `allowed`, `label`, `pass` or `forced` has no effect",
                "give the rule or its event an `ask`",
            )
        } else {
            return None;
        };
        Some(Problem::warning(site.span, format!("`{}` {message}", site.name)).help(help))
    };
    game.rules.iter().filter_map(warn).collect()
}
