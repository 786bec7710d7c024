//! A `peek` in a template that may show another roll than the one that comes.
//!
//! Telling never changes the game, so a template's own peek is forgotten. It is true only if the roll was settled before.

use std::collections::HashSet;

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{DieId, Expr, Fold, Game, Op, Segment, Stmt, Template, visit_all};

/// The dice whose next roll has been drawn.
type Settled = HashSet<DieId>;

pub fn in_templates(game: &Game) -> Vec<Problem> {
    let mut finder = PeekFinder { game, warnings: Vec::new() };
    for rule in &game.rules {
        let mut settled = Settled::new();
        rule.each.iter().for_each(|(_, list)| follow(list, None, &mut settled));
        follow(&rule.when, Some(true), &mut settled);
        if let Some((_, list)) = &rule.pick {
            follow(list, None, &mut settled);
        }
        finder.statements(&rule.body, &mut settled);
    }
    let endings = game.endings.iter().flat_map(|ending| {
        ending.say.iter().chain(&ending.error).map(move |template| (&ending.when, template, ending.site))
    });
    let cases =
        game.output.lines.iter().flat_map(|line| &line.cases).map(|(when, text)| (&game.formulas[*when].expr, *text));
    let filed = cases.chain(game.player_name.map(|(_, text)| (&Expr::TRUE, text)));
    let filed = filed.map(|(when, text)| (when, &game.templates[text].1, game.templates[text].0));
    for (when, template, site) in endings.chain(filed) {
        let mut settled = Settled::new();
        follow(when, Some(true), &mut settled);
        finder.template(template, &settled, game.sites[site].span);
    }
    finder.warnings
}

struct PeekFinder<'a> {
    game: &'a Game,
    warnings: Vec<Problem>,
}

impl PeekFinder<'_> {
    fn statements(&mut self, statements: &[Stmt], settled: &mut Settled) {
        for statement in statements {
            match statement {
                Stmt::Tell(_, template, written) => self.template(template, settled, written.0),
                Stmt::If(test, then, otherwise) => {
                    let [then, otherwise] = [(true, then), (false, otherwise)].map(|(truth, branch)| {
                        let mut inside = settled.clone();
                        follow(test, Some(truth), &mut inside);
                        self.statements(branch, &mut inside);
                        inside
                    });
                    *settled = &then & &otherwise;
                }
                Stmt::For(_, head, body, _) | Stmt::Repeat(head, body, _) => {
                    follow(head, None, settled);
                    forget_rolled(body, settled);
                    self.statements(body, &mut settled.clone());
                }
                Stmt::While(test, body, _) => {
                    forget_rolled(body, settled);
                    let mut inside = settled.clone();
                    follow(test, Some(true), &mut inside);
                    self.statements(body, &mut inside);
                    follow(test, None, settled);
                }
                _ => statement.expressions().into_iter().for_each(|expr| follow(expr, None, settled)),
            }
        }
    }

    fn template(&mut self, template: &Template, settled: &Settled, span: Span) {
        let mut open = None;
        for expr in template.iter().filter_map(Segment::expression) {
            expr.visit(&mut |part| match part {
                Expr::Op(Op::Peek(die), ..) if !settled.contains(die) => open = open.or(Some(*die)),
                _ => {}
            });
        }
        let Some(die) = open.map(|die| &self.game.dice[die].name) else { return };
        let message = format!("`peek({die})` in a template settles nothing, so another roll may come");
        let help = format!(
            "peek at the die in `when` first, or write `let next = peek({die})` in `do`, and tell `next` there"
        );
        self.warnings.push(Problem::warning(span, message).help(help));
    }
}

/// What one pass of a loop rolls is open again in the next.
fn forget_rolled(body: &[Stmt], settled: &mut Settled) {
    visit_all(body, &mut |statement| {
        for expr in statement.expressions() {
            settled
                .retain(|die| !expr.contains(|part| matches!(part, Expr::Op(Op::Roll(rolled), ..) if rolled == die)));
        }
    });
}

/// Keeps the dice that are sure to be settled once `expr` has been worked out, and has had this `truth`.
fn follow(expr: &Expr, truth: Option<bool>, settled: &mut Settled) {
    let either = |settled: &mut Settled, ways: [Option<&Expr>; 2]| {
        let [first, second] = ways.map(|way| {
            let mut after = settled.clone();
            way.into_iter().for_each(|expr| follow(expr, truth, &mut after));
            after
        });
        *settled = &first & &second;
    };
    match expr {
        Expr::Op(Op::Peek(die), ..) => drop(settled.insert(*die)),
        Expr::Op(Op::Roll(die), ..) => drop(settled.remove(die)),
        Expr::Op(Op::Not, inner, _) => follow(&inner[0], truth.map(|truth| !truth), settled),
        Expr::Op(op @ (Op::And | Op::Or), sides, _) if truth == Some(*op == Op::And) => {
            sides.iter().for_each(|side| follow(side, truth, settled));
        }
        // The right side may be skipped.
        Expr::Op(Op::And | Op::Or, sides, _) => {
            follow(&sides[0], None, settled);
            either(settled, [None, Some(&sides[1])]);
        }
        Expr::Op(Op::If, parts, _) => {
            follow(&parts[0], None, settled);
            either(settled, [Some(&parts[1]), Some(&parts[2])]);
        }
        Expr::Op(Op::Let(_), parts, _) => {
            follow(&parts[0], None, settled);
            follow(&parts[1], truth, settled);
        }
        Expr::Op(_, operands, _) => operands.iter().for_each(|operand| follow(operand, None, settled)),
        // A list is taken to have an item, so that there are no false alarms.
        Expr::Query(query) => {
            follow(&query.source, None, settled);
            follow(&query.filter, if query.fold == Fold::Any { truth } else { None }, settled);
            follow(&query.value, None, settled);
        }
        Expr::Get(crate::lang::ir::Place::Field(_, _, row, _)) => follow(row, None, settled),
        Expr::Const(_) | Expr::Get(_) => {}
    }
}
