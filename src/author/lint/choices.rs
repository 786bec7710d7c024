//! Choices that are never asked, that tell more than their author means, or that leave a rule out.

use std::collections::HashSet;

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Expr, Game, Op, Place, Stmt, Table, visit_all};
use crate::lang::rulefile::{RuleSet, model};
use crate::vm::flat;

pub fn warnings(set: &RuleSet, game: &Game) -> Vec<Problem> {
    [never_asked(game), open_piles(game), withheld_lines(game), decisions(set, game)].concat()
}

/// Where only cards are secret, the players sit at one table and mostly see what is done there.
fn withheld_lines(game: &Game) -> Vec<Problem> {
    let mut secrets = flat::Place::all(game)
        .filter(|(place, variable)| variable.is_secret && !matches!(place, flat::Place::Column(Table::Pairs, _)));
    if game.choices.is_empty() || game.cards.is_none() || game.is_hidden || !secrets.all(|(_, pile)| game.is_pile(pile))
    {
        return Vec::new();
    }
    let warn = |line| {
        Problem::warning(line, "in `play`, not everyone is told this line, because a secret decides whether it is told")
            .help("say who is told, as in `seen_by = \"players\"` or `seen_by = \"player\"`")
    };
    crate::lang::secrecy::Flow::of(game).withheld.into_iter().map(warn).collect()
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

/// State that isn't secret is public, so every agent could read what is to be drawn.
fn open_piles(game: &Game) -> Vec<Problem> {
    let is_shuffled = |expr: &Expr| expr.contains(|part| matches!(part, Expr::Op(Op::Shuffled(_), ..)));
    let (mut shuffled, mut taken_from) = (HashSet::new(), HashSet::new());
    let mut expressions: Vec<&Expr> = game.formulas.iter().map(|formula| &formula.expr).collect();
    game.rules
        .iter()
        .for_each(|rule| visit_all(&rule.body, &mut |statement: &Stmt| expressions.extend(statement.expressions())));
    for expr in expressions {
        expr.visit(&mut |part| {
            let Expr::Op(op, operands, _) = part else { return };
            let Some(Expr::Get(list @ (Place::Slot(_) | Place::Field(..)))) = operands.first() else { return };
            match op {
                Op::TakeOne | Op::TakeMany(_) => drop(taken_from.insert(flat::Place::of(list))),
                Op::Shuffle => drop(shuffled.insert(flat::Place::of(list))),
                Op::Replace | Op::Extend if is_shuffled(&operands[1]) => drop(shuffled.insert(flat::Place::of(list))),
                _ => {}
            }
        });
    }
    let open = flat::Place::all(game).filter(|(place, list)| {
        let starts_shuffled = list.starts.iter().any(|(_, start)| is_shuffled(&game.formulas[*start].expr));
        !(game.choices.is_empty() || list.is_secret || game.is_hidden)
            && taken_from.contains(place)
            && (starts_shuffled || shuffled.contains(place))
    });
    let warn = |(_, list): (_, &crate::lang::ir::Variable)| {
        let message = format!(
            "`{}` is shuffled and taken from, but isn't secret, so every player who chooses can see its order",
            list.name
        );
        Problem::warning(list.span, message).help("give it `secret = true`, or draw from a die with `deck = true`")
    };
    open.map(warn).collect()
}

fn decisions(set: &RuleSet, game: &Game) -> Vec<Problem> {
    let specs: std::collections::HashMap<_, &model::Rule> =
        set.file.all_rules().map(|(name, spec)| (name.span, spec)).collect();
    let warn = |rule: &crate::lang::ir::Rule| {
        let site = &game.sites[rule.site];
        let spec = specs.get(&site.span)?;
        let is_in_decision = rule.decision.or(game.events[rule.event].decision).is_some();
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
