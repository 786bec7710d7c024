//! Expressions as closures.

use super::operand::{Operand, constant, specialise};
use super::table::Compiler;
use crate::ir::{Arithmetic, Column, Comparison, Expr, ListId, Op, Place, Table, Value};
use crate::runtime::{Fault, Halt, Machine};

pub type Calc = Box<dyn Fn(&mut Machine) -> Result<Value, Halt> + Send + Sync>;

pub fn calc(body: impl Fn(&mut Machine) -> Result<Value, Halt> + Send + Sync + 'static) -> Calc {
    Box::new(body)
}

impl Compiler<'_> {
    pub fn calc(&self, expr: &Expr) -> Calc {
        match expr {
            &Expr::Const(value) => calc(move |_| Ok(value)),
            &Expr::Get(Place::Slot(slot)) => calc(move |m| Ok(m.get(slot))),
            Expr::Get(Place::Field(table, column, row)) => match &**row {
                Expr::Op(Op::PairRow, seats) => {
                    specialise!(holder = self.shape(&seats[0]) => specialise!(other = self.shape(&seats[1]) => {
                        let cell = self.cell(*table, *column, PairRow(holder, other));
                        calc(move |m| cell.read(m))
                    }))
                }
                _ => specialise!(row = self.shape(row) => {
                    let cell = self.cell(*table, *column, row);
                    calc(move |m| cell.read(m))
                }),
            },
            Expr::Op(op, operands) if op.changes_a_list() => self.traced_list(operands, self.operation(op, operands)),
            Expr::Op(op, operands) => self.operation(op, operands),
            Expr::Query(query) => self.query(query),
        }
    }

    fn operation(&self, op: &Op, operands: &[Expr]) -> Calc {
        match *op {
            Op::Compare(comparison) => self.comparison(comparison, operands),
            Op::Arithmetic(operation) => {
                constant!(OPERATION: Arithmetic = operation, [Add, Subtract, Multiply, Divide, Remainder, Min, Max] => {
                    self.fused(operands, |m, a, b| m.calculate(OPERATION, a, b))
                })
            }
            Op::Not => self.unary(operands, |_, a| Ok(1 - a)),
            Op::Abs => self.unary(operands, |m, a| if a < 0 { m.calculate(Arithmetic::Subtract, 0, a) } else { Ok(a) }),
            Op::And => {
                let [a, b] = self.calcs(operands);
                calc(move |m| if a(m)? != 0 { b(m) } else { Ok(0) })
            }
            Op::Or => {
                let [a, b] = self.calcs(operands);
                calc(move |m| if a(m)? != 0 { Ok(1) } else { b(m) })
            }
            Op::If => {
                let [test, then, otherwise] = self.calcs(operands);
                calc(move |m| if test(m)? != 0 { then(m) } else { otherwise(m) })
            }
            Op::Let(slot) => {
                let body = self.calc(&operands[1]);
                self.unary(operands, move |m, value| {
                    m.set(slot, value);
                    body(m)
                })
            }
            Op::Param(_) => calc(|m| Err(m.fail(Fault::Declared("this game was checked only for reading".into())))),
            Op::Lookup { ref entries, missing } => {
                let entries = entries.clone();
                self.unary(operands, move |_, key| Ok(*entries.get(key as usize).unwrap_or(&missing)))
            }
            Op::Present(ref of) => {
                let of = of.clone();
                self.unary(
                    operands,
                    move |m, value| if value < 0 { Err(m.fail(Fault::Absent(of.clone()))) } else { Ok(value) },
                )
            }

            Op::PlayerAt => self.unary(operands, Machine::player_at),
            Op::PairRow => self.fused(operands, |m, holder, other| Ok(m.pair_row(holder, other))),
            Op::Neighbour(direction) => self.unary(operands, move |m, player| m.neighbour(player, direction)),
            Op::WithRole(list) => self.unary(operands, move |m, role| with_role(m, role, list)),

            Op::SquareAt => self.unary(operands, Machine::square_at),
            Op::SquareName => self.unary(operands, |m, square| Ok(m.square_names(square).map_or(0, |(name, _)| name))),
            Op::Ahead => self.general(operands, |m, [square, steps]| Ok(m.ahead(square, steps))),
            Op::NextTile => self.general(operands, |m, [square, tile]| m.next_tile(square, tile)),
            Op::Neighbours(list) => {
                self.general(operands, move |m, [square, path]| m.neighbours(square, path, list.handle()))
            }
            Op::Distance => self.general(operands, |m, [from, to, path]| Ok(m.distance(from, to, path))),
            Op::Toward => self.general(operands, |m, [from, to, path]| m.toward(from, to, path)),

            Op::Roll(die) => calc(move |m| m.roll(die)),
            Op::Peek(die) => calc(move |m| m.peek(die)),
            Op::RollsLeft(die) => calc(move |m| Ok(m.rolls_left(die))),
            Op::Scripted(die) => calc(move |m| Ok(m.dice[die].script.is_some().into())),
            Op::Chance => {
                self.general(operands, |m, [times, out_of]| Ok((m.random_between(1, out_of)? <= times).into()))
            }
            Op::RandomBetween => self.general(operands, |m, [low, high]| m.random_between(low, high)),
            Op::RandomItem => self.unary(operands, Machine::random_item),

            Op::List(list) => {
                let items: Vec<Calc> = operands.iter().map(|item| self.calc(item)).collect();
                calc(move |m| {
                    m.lists[list].clear();
                    for item in &items {
                        let item = item(m)?;
                        m.lists[list].push_back(item);
                    }
                    Ok(list.handle())
                })
            }
            Op::Range(list) => {
                self.general(operands, move |m, [low, high]| m.fill_with_range(list.handle(), low, high))
            }
            Op::Copy(list) => self.unary(operands, move |m, from| m.replace(list.handle(), from)),
            Op::Sole(list) => self.unary(operands, move |m, from| {
                m.replace(list.handle(), if m.list(from).len() == 1 { from } else { ListId::EMPTY.handle() })
            }),
            Op::Shuffled(list) => {
                self.unary(operands, move |m, from| m.replace(list.handle(), from).and_then(|list| m.shuffle(list)))
            }
            Op::Length => self.unary(operands, |m, list| Ok(m.list(list).len() as Value)),
            Op::Item => self.general(operands, |m, [list, position]| m.item(list, position)),
            Op::RecordField(index) => self.unary(operands, move |m, record| m.item(record, index as Value + 1)),
            Op::Last => self.unary(operands, |m, list| m.item(list, m.list(list).len() as Value)),
            Op::Contains => self.general(operands, |m, [item, list]| Ok(m.find(list, item)?.is_some().into())),
            Op::SameItems => self.general(operands, |m, [a, b]| {
                let (a, b) = (m.list(a), m.list(b));
                let alike = if a.len() == b.len() { a.iter().zip(b).take_while(|(a, b)| a == b).count() } else { 0 };
                let are_equal = a.len() == b.len() && alike == a.len();
                m.spend(alike as u64 / 8).map(|()| are_equal.into())
            }),
            Op::Append => self.general(operands, |m, [list, item]| m.append(list, item)),
            Op::SetItem => self.general(operands, |m, [list, position, item]| m.set_item(list, position, item)),
            Op::Extend => self.general(operands, |m, [list, with]| m.extend(list, with)),
            Op::Replace => self.general(operands, |m, [list, with]| m.replace(list, with)),
            Op::Remove => self.general(operands, |m, [list, item]| m.remove(list, item)),
            Op::Shuffle => self.unary(operands, Machine::shuffle),
            Op::TakeOne => self.unary(operands, Machine::take_one),
            Op::TakeMany(into) => {
                self.general(operands, move |m, [list, count]| m.take_many(list, count, into.handle()))
            }
        }
    }

    fn comparison(&self, comparison: Comparison, operands: &[Expr]) -> Calc {
        constant!(COMPARISON: Comparison = comparison, [Equal, NotEqual, Less, AtMost, Greater, AtLeast] => match operands {
            // `count(living) == 1` is tested after every step of many games.
            [Expr::Op(Op::Length, list), Expr::Const(count)] if !self.options.general => {
                let count = *count;
                self.unary(list, move |m, list| Ok(COMPARISON.holds(m.list(list).len() as Value, count).into()))
            }
            _ => self.fused(operands, |_, a, b| Ok(COMPARISON.holds(a, b).into())),
        })
    }

    fn calcs<const N: usize>(&self, operands: &[Expr]) -> [Calc; N] {
        std::array::from_fn(|index| self.calc(&operands[index]))
    }

    fn unary(
        &self,
        operands: &[Expr],
        apply: impl Fn(&mut Machine, Value) -> Result<Value, Halt> + Send + Sync + 'static,
    ) -> Calc {
        specialise!(a = self.shape(&operands[0]) => calc(move |m| {
            let a = a.read(m)?;
            apply(m, a)
        }))
    }

    /// Sixteen closures for each use, so it is kept for the commonest operations.
    fn fused(
        &self,
        operands: &[Expr],
        apply: impl Fn(&mut Machine, Value, Value) -> Result<Value, Halt> + Send + Sync + 'static,
    ) -> Calc {
        specialise!(a = self.shape(&operands[0]) => specialise!(b = self.shape(&operands[1]) => calc(move |m| {
            let (a, b) = (a.read(m)?, b.read(m)?);
            apply(m, a, b)
        })))
    }

    fn general<const N: usize>(
        &self,
        operands: &[Expr],
        apply: impl Fn(&mut Machine, [Value; N]) -> Result<Value, Halt> + Send + Sync + 'static,
    ) -> Calc {
        let operands: [Calc; N] = self.calcs(operands);
        calc(move |m| {
            let mut values = [0; N];
            for (value, operand) in values.iter_mut().zip(&operands) {
                *value = operand(m)?;
            }
            apply(m, values)
        })
    }
}

struct PairRow<Holder, Other>(Holder, Other);

impl<Holder: Operand, Other: Operand> Operand for PairRow<Holder, Other> {
    #[inline(always)]
    fn read(&self, m: &mut Machine) -> Result<Value, Halt> {
        let (holder, other) = (self.0.read(m)?, self.1.read(m)?);
        Ok(m.pair_row(holder, other))
    }
}

fn with_role(m: &mut Machine, role: Value, into: ListId) -> Result<Value, Halt> {
    m.spend(m.player_count as u64 / 16)?;
    let rows = m.tables[Table::Players as usize].chunks_exact(m.widths[Table::Players as usize]);
    let holders = &mut m.lists[into];
    holders.clear();
    for (seat, _) in rows.enumerate().filter(|(_, row)| row[Column::ROLE.index()] == role) {
        holders.push_back(seat as Value);
    }
    Ok(into.handle())
}
