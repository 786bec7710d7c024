//! Works out the operations whose result is known from the rule file alone.
//!
//! This is part of what a rule means: a parameter that makes a condition false switches the whole condition off,
//! so that nothing else in it can fail.

use super::{Column, Expr, Op, Place, Table, Value, Written};

pub fn fold(op: Op, mut operands: Vec<Expr>) -> Expr {
    use Expr::Const;
    let kept = match (&op, operands.as_mut_slice()) {
        (Op::Not, [Const(a)]) => return Const((*a == 0).into()),
        (Op::Not, [Expr::Op(Op::Compare(comparison), ..)]) => {
            *comparison = comparison.opposite();
            Some(0)
        }
        (Op::And, [Const(0), _] | [_, Const(1)]) | (Op::Or, [Const(1), _] | [_, Const(0)]) => Some(0),
        (Op::And | Op::Or, [Const(_), _]) => Some(1),
        (Op::And, [first, Const(0)]) | (Op::Or, [first, Const(1)]) if !first.has_side_effects() => Some(1),
        (Op::If, [Const(0), _, _]) => Some(2),
        (Op::If, [Const(_), _, _]) => Some(1),
        (Op::Compare(comparison), [Const(a), Const(b)]) => return Const(comparison.holds(*a, *b).into()),
        (Op::Arithmetic(arithmetic), [Const(a), Const(b)]) => match arithmetic.apply(*a, *b) {
            Some(result) => return Const(result),
            None => None,
        },
        (Op::Abs, [Const(a)]) if *a != Value::MIN => return Const(a.abs()),
        (Op::Lookup { entries, missing }, [Const(a)]) => return Const(*entries.get(*a as usize).unwrap_or(missing)),
        (Op::Present(_), [Const(0..) | Expr::Get(Place::Field(Table::Players, Column::SQUARE, ..))]) => Some(0),
        _ => None,
    };
    match kept {
        Some(index) => operands.swap_remove(index),
        None => Expr::Op(op, operands, Written::default()),
    }
}
