//! Values that follow from one register with few values, as a row and a diagonal follow from a square.
//!
//! Each is worked out for every value of that register. That gives its exact range and, where the arithmetic is long,
//! a table to look it up in.

use std::rc::Rc;

use super::Simplifier;
use crate::lang::ir::Value;
use crate::vm::flat::{Bounds, Constants, Op, Operand, Pure, Register};
use crate::vm::passes::facts::Key;
use crate::vm::passes::range::Range;

const HIGHEST_ROOT: Value = 400;
/// In simple instructions. Looking a value up is about two.
const COST_TO_LOOK_UP: u32 = 4;

#[derive(Clone)]
pub(super) struct Derived {
    root: Register,
    /// Of the root, wherever this is used.
    roots: Range,
    /// By the root's value, from the lowest.
    values: Rc<[Value]>,
    cost: u32,
}

impl Derived {
    fn at(&self, root: Value) -> Value {
        self.values[(root - self.roots.low) as usize]
    }
}

fn cost_of(op: &Op) -> u32 {
    match op {
        Op::Pure(Pure::Quotient | Pure::Modulo) => 4,
        Op::Pure(Pure::Add | Pure::Subtract) => 1,
        Op::Pure(Pure::And | Pure::Or | Pure::Xor | Pure::ShiftLeft | Pure::ShiftRight) => 1,
        _ => 2,
    }
}

/// `None` where it would divide by zero, which a test on the way here rules out.
fn apply(op: &Op, [a, b, c]: [Value; 3]) -> Option<Value> {
    match op {
        Op::Pure(Pure::Quotient | Pure::Modulo) if b == 0 => None,
        Op::Pure(pure) => Some(pure.apply(a, b)),
        Op::Select => Some(if a != 0 { b } else { c }),
        _ => None,
    }
}

impl Simplifier<'_, '_> {
    fn derivation_of(&self, register: Register) -> Option<Derived> {
        let roots = self.range(register.into());
        let is_root = roots.is_within(Range::new(0, HIGHEST_ROOT));
        let as_root = || Derived { root: register, roots, values: (roots.low..=roots.high).collect(), cost: 0 };
        self.known[register].derived.clone().or_else(|| is_root.then(as_root))
    }

    fn derive(&self, op: &Op, arguments: &[Operand]) -> Option<Derived> {
        let mut parts = [None, None, None];
        for (part, register) in parts.iter_mut().zip(arguments.iter().map(|argument| argument.register())) {
            *part = register.map_or(Some(None), |register| self.derivation_of(register).map(Some))?;
        }
        let root = parts.iter().flatten().next()?.root;
        let mut roots = self.range(root.into());
        for part in parts.iter().flatten() {
            if part.root != root {
                return None;
            }
            roots = roots.between(part.roots.low, part.roots.high)?;
        }
        let value_at = |root: Value| {
            let constant = |index: usize| arguments.get(index).and_then(|argument| argument.constant()).unwrap_or(0);
            apply(op, [0, 1, 2].map(|index| parts[index].as_ref().map_or(constant(index), |part| part.at(root))))
        };
        let cost = parts.iter().flatten().fold(cost_of(op), |cost, part| cost + part.cost);
        Some(Derived { root, roots, values: (roots.low..=roots.high).map(value_at).collect::<Option<_>>()?, cost })
    }

    /// Keeps a `Pure` or a `Select`, or something better in its place. `key` names it, if it may be at hand already.
    pub(super) fn keep_arithmetic(&mut self, key: Option<Key>, op: Op, arguments: &[Operand], range: Range) -> Operand {
        if let Some(result) = key.and_then(|key| self.facts.result(key)) {
            return self.resolved(result);
        }
        // A test is left for the branch that follows it.
        let is_wanted = self.makes_tables && !matches!(op, Op::Pure(Pure::Test(_)));
        let mut derived = if is_wanted { self.derive(&op, arguments) } else { None };
        let exact = derived.as_ref().and_then(|derived| Range::of(&derived.values));
        let range = exact.and_then(|exact| exact.between(range.low, range.high)).unwrap_or(range);
        let result = match &mut derived {
            _ if range.low == range.high => range.low.into(),
            Some(derived) if derived.cost >= COST_TO_LOOK_UP => {
                // What follows from this in turn is then looked up too, unless it is one step away.
                derived.cost = COST_TO_LOOK_UP - 2;
                let entries = (0..=derived.roots.high).map(|root| derived.at(root.max(derived.roots.low)));
                self.keep(Op::Lookup(Constants::new(entries, 0), Bounds::Proved), &[derived.root.into()], range)
            }
            _ => self.keep(op, arguments, range),
        };
        if let Some(result) = result.register() {
            self.known[result].derived = derived;
        }
        if let Some(key) = key {
            self.facts.remember(key, result);
        }
        result
    }

    /// Notes that an entry of a table follows from its index.
    pub(super) fn derive_entry(&mut self, entry: Register, table: &Constants, index: Operand) {
        let index = if self.makes_tables
            && let Some(index) = index.register()
        {
            self.derivation_of(index)
        } else {
            None
        };
        self.known[entry].derived = index.map(|index| Derived {
            values: index.values.iter().map(|index| table.get(*index)).collect(),
            cost: COST_TO_LOOK_UP - 2,
            ..index
        });
    }
}
