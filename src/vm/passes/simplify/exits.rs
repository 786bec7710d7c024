//! The ends of blocks, and what each way on from there teaches.

use super::{Arrival, MOST_ENTRIES, Origin, Simplifier};
use crate::lang::ir::Value;
use crate::vm::flat::{Edge, Exit, Operand, Pure, Test};
use crate::vm::passes::facts::Key;
use crate::vm::passes::range::Range;

impl Simplifier<'_, '_> {
    pub(super) fn exit(&mut self, mut exit: Exit) -> Exit {
        exit.uses_mut().for_each(|operand| *operand = self.resolved(*operand));
        match exit {
            Exit::Jump(edge) => self.jump(edge),
            Exit::Branch(test, operands, edges) => self.branch(test, operands, *edges),
            Exit::Switch(value, cases, edges) => self.switch(value, cases, edges),
            Exit::Return(_) | Exit::GameOver => exit,
        }
    }

    fn jump(&mut self, edge: Edge) -> Exit {
        self.arrive(&edge);
        Exit::Jump(edge)
    }

    fn branch(&mut self, test: Test, [a, b]: [Operand; 2], [then, otherwise]: [Edge; 2]) -> Exit {
        if let (Test::Equal | Test::NotEqual, Some(truth), Operand::Constant(0)) = (test, a.register(), b)
            && let Origin::Test(inner, a, b) = self.known[truth].origin
        {
            let edges = if test == Test::NotEqual { [then, otherwise] } else { [otherwise, then] };
            return self.branch(inner, [self.resolved(a), self.resolved(b)], edges);
        }
        let (key, of_a, of_b) = (Key::Pure(Pure::Test(test), a, b), self.range(a), self.range(b));
        let earlier = self.facts.result(key).and_then(Operand::constant).map(|holds| holds != 0);
        if let Some(holds) = Range::decide(test, of_a, of_b).or(earlier).or((a == b).then(|| test.holds(0, 0))) {
            return self.jump(if holds { then } else { otherwise });
        }
        let before = self.facts.clone();
        for (edge, holds, facts) in [(&then, true, None), (&otherwise, false, Some(before))] {
            if let Some(facts) = facts {
                self.facts = facts;
            }
            let [of_a, of_b] = Range::given(test, holds, of_a, of_b).unwrap_or([of_a, of_b]);
            self.narrow(a, of_a);
            self.narrow(b, of_b);
            self.facts.remember(key, Value::from(holds).into());
            self.arrive(edge);
        }
        Exit::Branch(test, [a, b], Box::new([then, otherwise]))
    }

    fn switch(&mut self, value: Operand, cases: Vec<Value>, mut edges: Vec<Edge>) -> Exit {
        let (range, others) = (self.range(value), edges.remove(cases.len()));
        let is_possible = |case: &Value| match value.register().map(|register| &self.known[register].origin) {
            Some(Origin::Table(table)) if table.entries.len() <= MOST_ENTRIES => {
                range.has(*case) && table.entries.contains(case)
            }
            _ => range.has(*case),
        };
        let (cases, mut edges): (Vec<Value>, Vec<Edge>) =
            cases.into_iter().zip(edges).filter(|(case, _)| is_possible(case)).unzip();
        match cases.as_slice() {
            [] => return self.jump(others),
            [only] => return self.branch(Test::Equal, [value, (*only).into()], [edges.remove(0), others]),
            [low, .., high] if high - low + 1 == cases.len() as Value && edges.iter().all(|edge| *edge == edges[0]) => {
                let offset = self.pure(Pure::Subtract, value, (*low).into());
                return self.branch(Test::Below, [offset, (high - low + 1).into()], [edges.remove(0), others]);
            }
            _ => {}
        }
        let before = self.facts.clone();
        for (case, edge) in cases.iter().zip(&edges) {
            self.narrow(value, Range::only(*case));
            self.arrive(edge);
            self.facts.clone_from(&before);
        }
        self.arrive(&others);
        edges.push(others);
        Exit::Switch(value, cases, edges)
    }

    /// Hands the facts on along an edge, and leaves none.
    fn arrive(&mut self, edge: &Edge) {
        let arguments = edge.arguments.iter().map(|argument| (Some(*argument), self.range(*argument)));
        let arguments: Vec<(Option<Operand>, Range)> = arguments.collect();
        let given = &mut self.given[edge.to];
        if given.is_empty() {
            given.extend(arguments.iter().map(|(_, range)| *range));
        }
        given.iter_mut().zip(&arguments).for_each(|(given, (_, range))| *given = given.union(*range));
        let facts = std::mem::take(&mut self.facts);
        match &mut self.arrivals[edge.to] {
            _ if edge.to <= self.block => {}
            Some(arrival) => {
                arrival.facts.meet(&facts);
                for (known, (operand, range)) in arrival.arguments.iter_mut().zip(arguments) {
                    *known = (if known.0 == operand { operand } else { None }, known.1.union(range));
                }
            }
            first => *first = Some(Arrival { facts, arguments }),
        }
    }
}
