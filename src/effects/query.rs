//! Queries as closures.

use super::calc::{Calc, calc};
use super::table::Compiler;
use crate::ir::{Arithmetic, Column, Comparison, Expr, Fold, ListId, Op, Place, Query, Slot, Table, Value};
use crate::runtime::{Fault, Halt, Machine};

/// A step pays for about this many terms of code.
pub const TERMS_PER_STEP: u64 = 64;

/// The parts of an `and`, which are tested in a loop to save a call each.
pub struct Tests(Box<[Calc]>);

impl Tests {
    #[inline(always)]
    pub fn pass(&self, m: &mut Machine) -> Result<bool, Halt> {
        for test in &self.0 {
            if test(m)? == 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The items of a list that pass a filter.
struct Items {
    slot: Slot,
    source: Calc,
    sieve: Option<Sieve>,
    filter: Tests,
    cost: u64,
}

/// A filter's first test, if it is `item.state == something fixed`. It is made without a call.
struct Sieve {
    table: Table,
    column: Column,
    wanted: Calc,
}

impl Items {
    /// `see` returns whether to go on.
    #[inline(always)]
    fn each(
        &self,
        m: &mut Machine,
        mut see: impl FnMut(&mut Machine, Value) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        let list = (self.source)(m)?;
        m.spend(m.list(list).len() as u64 * self.cost)?;
        let sieve = match &self.sieve {
            Some(sieve) if !m.list(list).is_empty() => Some((sieve.table, sieve.column, (sieve.wanted)(m)?)),
            _ => None,
        };
        let mut index = 0;
        loop {
            if let Some((table, column, wanted)) = sieve {
                // `nobody` is let through, for the filter to report.
                let (cells, width) = (m.tables[table as usize].as_slice(), m.widths[table as usize]);
                let cell = |item: Value| cells.get((item as usize).wrapping_mul(width).wrapping_add(column.index()));
                // A list that has never lost its first item is all in the first slice. The rest meets only the filter.
                let items = m.list(list).as_slices().0.get(index..).unwrap_or_default();
                index += items.iter().take_while(|item| cell(**item).is_some_and(|cell| *cell != wanted)).count();
            }
            let Some(&item) = m.list(list).get(index) else { break };
            m.set(self.slot, item);
            if self.filter.pass(m)? && !see(m, item)? {
                break;
            }
            index += 1;
        }
        Ok(())
    }
}

impl Compiler<'_> {
    pub fn tests(&self, condition: &Expr) -> Tests {
        let (mut tests, mut pending) = (Vec::new(), vec![condition]);
        while let Some(part) = pending.pop() {
            match part {
                Expr::Op(Op::And, both) => pending.extend(both.iter().rev()),
                Expr::Const(1) => {}
                _ => tests.push(self.calc(part)),
            }
        }
        Tests(tests.into())
    }

    fn sieve(&self, query: &Query) -> Option<Sieve> {
        let mut first = &query.filter;
        while let Expr::Op(Op::And, parts) = first {
            first = &parts[0];
        }
        let Expr::Op(Op::Compare(Comparison::Equal), sides) = first else { return None };
        let [Expr::Get(Place::Field(table, column, row)), wanted] = sides.as_slice() else { return None };
        let is_fixed = !(wanted.reads(query.slot) || query.filter.draws() || query.value.draws());
        (**row == Expr::slot(query.slot) && is_fixed && !self.options.general).then(|| Sieve {
            table: *table,
            column: *column,
            wanted: self.calc(wanted),
        })
    }

    pub fn query(&self, query: &Query) -> Calc {
        let cost = 1 + (query.filter.size() + query.value.size()) / TERMS_PER_STEP;
        let items = Items {
            slot: query.slot,
            source: self.calc(&query.source),
            sieve: self.sieve(query),
            filter: self.tests(&query.filter),
            cost,
        };
        let value = self.calc(&query.value);
        match query.fold {
            Fold::Count | Fold::Any => {
                let wants_all = query.fold == Fold::Count;
                calc(move |m| {
                    let mut count = 0;
                    items.each(m, |_, _| {
                        count += 1;
                        Ok(wants_all)
                    })?;
                    Ok(count)
                })
            }
            Fold::Sum => reduce(items, value, Arithmetic::Add, Some(0)),
            Fold::Min => reduce(items, value, Arithmetic::Min, None),
            Fold::Max => reduce(items, value, Arithmetic::Max, None),
            Fold::Collect(into) => {
                let value = (query.value != Expr::slot(query.slot)).then_some(value);
                calc(move |m| {
                    m.lists[into].clear();
                    items.each(m, |m, item| {
                        let item = value.as_ref().map_or(Ok(item), |value| value(m))?;
                        m.lists[into].push_back(item);
                        Ok(true)
                    })?;
                    Ok(into.handle())
                })
            }
            Fold::Most(into) => extremes(items, value, into, std::cmp::Ordering::Greater),
            Fold::Least(into) => extremes(items, value, into, std::cmp::Ordering::Less),
            Fold::Sorted(into) => sorted(items, value, into),
        }
    }
}

fn reduce(items: Items, value: Calc, operation: Arithmetic, start: Option<Value>) -> Calc {
    calc(move |m| {
        let mut total = start;
        items.each(m, |m, _| {
            let value = value(m)?;
            total = Some(total.map_or(Ok(value), |total| m.calculate(operation, total, value))?);
            Ok(true)
        })?;
        total.ok_or_else(|| m.fail(Fault::NoItem { position: 1, length: 0 }))
    })
}

/// All the items that share the best key.
fn extremes(items: Items, key: Calc, into: ListId, better: std::cmp::Ordering) -> Calc {
    calc(move |m| {
        let mut best = None;
        m.lists[into].clear();
        items.each(m, |m, item| {
            let key = key(m)?;
            if best.is_none_or(|best| key.cmp(&best) == better) {
                best = Some(key);
                m.lists[into].clear();
            }
            if best == Some(key) {
                m.lists[into].push_back(item);
            }
            Ok(true)
        })?;
        Ok(into.handle())
    })
}

/// Items with equal keys keep their order.
fn sorted(items: Items, key: Calc, into: ListId) -> Calc {
    calc(move |m| {
        // The list holds triples of key, position and item while they are sorted, so nothing is allocated.
        m.lists[into].clear();
        items.each(m, |m, item| {
            let triple = [key(m)?, m.lists[into].len() as Value, item];
            m.lists[into].extend(triple);
            Ok(true)
        })?;
        m.spend(m.lists[into].len() as u64)?;
        let list = &mut m.lists[into];
        list.make_contiguous().as_chunks_mut::<3>().0.sort_unstable();
        let count = list.len() / 3;
        (0..count).for_each(|index| list[index] = list[3 * index + 2]);
        list.truncate(count);
        Ok(into.handle())
    })
}
