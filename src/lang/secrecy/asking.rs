//! That a player is being asked can give a secret away, as when only the wolves are woken.

use crate::lang::ir::{ChoiceId, EventId, Expr, Game, Op, Owner, Stmt, visit_all};

/// By choice: whether everyone can tell anyway when it is made, and by whom. In doubt, they cannot.
pub fn openly_asked(game: &Game) -> Vec<bool> {
    if !game.has_secrets() || game.is_hidden {
        return vec![!game.is_hidden; game.choices.len()];
    }
    let (mut calls, mut open_calls) = (vec![0; game.choices.len()], vec![0; game.choices.len()]);
    game.visit_expressions(&mut |expr| {
        expr.visit(&mut |part| {
            if let Expr::Op(Op::Choose(id), ..) = part {
                calls[id.index()] += 1;
            }
        })
    });
    let mut is_open = vec![false; game.choices.len()];
    for event in open_phases(game) {
        let (event, mut may_stop) = (&game.events[event], game.events[event].choose);
        if let Some(decision) = event.decision {
            is_open[decision.index()] = true;
        }
        for rule in event.rules.iter().map(|rule| &game.rules[*rule]) {
            let always_fires =
                rule.owner == Owner::Game && rule.each.is_empty() && rule.pick.is_none() && is_public(game, &rule.when);
            for statement in &rule.body {
                if always_fires && !may_stop && rule.decision.is_none() {
                    let mut count = |id: ChoiceId, values: &[Expr]| {
                        let asked = values.get(game.choices[id].player_index());
                        open_calls[id.index()] += usize::from(asked == event.player.map(Expr::slot).as_ref());
                    };
                    statement.expressions().into_iter().for_each(|expr| visit_certain_calls(expr, &mut count));
                }
                visit_all(std::slice::from_ref(statement), &mut |inner| may_stop |= *inner == Stmt::Stop);
            }
        }
    }
    for (index, is_open) in is_open.iter_mut().enumerate() {
        *is_open |= calls[index] > 0 && calls[index] == open_calls[index];
    }
    is_open
}

fn is_public(game: &Game, expr: &Expr) -> bool {
    let is_secret =
        |part: &Expr| matches!(part, Expr::Get(place) if game.variable(place).is_some_and(|it| it.is_secret));
    !expr.has_side_effects() && !expr.contains(is_secret)
}

/// Those whose steps come in an order that rests on no secret, and that no rule raises.
fn open_phases(game: &Game) -> Vec<EventId> {
    let mut raised = Vec::new();
    game.rules.iter().for_each(|rule| visit_all(&rule.body, &mut |statement| raised.extend(statement.raises())));
    let open = game.phases.iter().filter(|phase| {
        let mut formulas = [phase.players, Some(phase.when), phase.until].into_iter().flatten();
        !raised.contains(&&phase.event) && formulas.all(|formula| is_public(game, &game.formulas[formula].expr))
    });
    open.map(|phase| phase.event).collect()
}

/// The choices that are called whenever the expression is worked out.
fn visit_certain_calls(expr: &Expr, see: &mut impl FnMut(ChoiceId, &[Expr])) {
    match expr {
        Expr::Op(Op::And | Op::Or | Op::If, operands, _) => visit_certain_calls(&operands[0], see),
        Expr::Op(op, operands, _) => {
            if let Op::Choose(id) = op {
                see(*id, operands);
            }
            operands.iter().for_each(|operand| visit_certain_calls(operand, see));
        }
        Expr::Query(query) => visit_certain_calls(&query.source, see),
        Expr::Const(_) | Expr::Get(_) => {}
    }
}
