//! Arithmetic, tests and draws, in Cranelift's instructions.

use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};

use super::call::Context;
use super::translate::Translator;
use crate::lang::ir::{Arithmetic, Value};
use crate::vm::flat::{Cause, Operand, Pure, Test};

const fn offset_of_word(index: usize) -> usize {
    offset_of!(Context, chance) + index * size_of::<u64>()
}

fn condition(test: Test) -> IntCC {
    match test {
        Test::Equal => IntCC::Equal,
        Test::NotEqual => IntCC::NotEqual,
        Test::Less => IntCC::SignedLessThan,
        Test::AtMost => IntCC::SignedLessThanOrEqual,
        Test::Below => IntCC::UnsignedLessThan,
    }
}

impl Translator<'_, '_, '_> {
    fn test(&mut self, test: Test, a: Operand, b: Operand) -> ir::Value {
        let (a, b) = (self.value(a), self.value(b));
        self.builder.ins().icmp(condition(test), a, b)
    }

    pub fn test_fails(&mut self, test: Test, a: Operand, b: Operand) -> ir::Value {
        let (a, b) = (self.value(a), self.value(b));
        self.builder.ins().icmp(condition(test).complement(), a, b)
    }

    pub fn pure(&mut self, pure: Pure, first: Operand, second: Operand) -> ir::Value {
        let (a, b) = (self.value(first), self.value(second));
        let ins = self.builder.ins();
        match pure {
            Pure::Add => ins.iadd(a, b),
            Pure::Subtract => ins.isub(a, b),
            Pure::Multiply => ins.imul(a, b),
            Pure::Quotient => ins.udiv(a, b),
            Pure::Modulo => ins.urem(a, b),
            Pure::Min => ins.smin(a, b),
            Pure::Max => ins.smax(a, b),
            Pure::And => ins.band(a, b),
            Pure::Or => ins.bor(a, b),
            Pure::Xor if second == Operand::Constant(-1) => ins.bnot(a),
            Pure::Xor => ins.bxor(a, b),
            Pure::ShiftLeft => ins.ishl(a, b),
            Pure::ShiftRight => ins.ushr(a, b),
            Pure::Ones => ins.popcnt(a),
            Pure::LeadingZeros => ins.clz(a),
            Pure::TrailingZeros => ins.ctz(a),
            Pure::Wrap => {
                let (beyond, is_short) = (ins.isub(a, b), self.test(Test::Less, first, second));
                self.builder.ins().select(is_short, a, beyond)
            }
            Pure::Test(test) => {
                let holds = self.test(test, first, second);
                self.builder.ins().uextend(I64, holds)
            }
        }
    }

    pub fn checked(&mut self, operation: Arithmetic, first: Operand, second: Operand) -> ir::Value {
        let (a, b, details) = (self.value(first), self.value(second), [self.detail(first), self.detail(second)]);
        let cause = Arc::new(Cause::Arithmetic(operation));
        let (result, has_overflowed) = match operation {
            // One comparison is less work than reading the processor's flag.
            Arithmetic::Add | Arithmetic::Subtract if let Some(amount @ 0..) = second.constant() => match operation {
                Arithmetic::Add => {
                    (self.pure(Pure::Add, first, second), self.test(Test::Less, (Value::MAX - amount).into(), first))
                }
                _ => (
                    self.pure(Pure::Subtract, first, second),
                    self.test(Test::Less, first, (Value::MIN + amount).into()),
                ),
            },
            Arithmetic::Add => self.builder.ins().sadd_overflow(a, b),
            Arithmetic::Subtract => self.builder.ins().ssub_overflow(a, b),
            Arithmetic::Multiply => self.builder.ins().smul_overflow(a, b),
            Arithmetic::Min => return self.builder.ins().smin(a, b),
            Arithmetic::Max => return self.builder.ins().smax(a, b),
            Arithmetic::Divide | Arithmetic::Remainder => {
                if second.constant().is_none_or(|divisor| divisor == 0 || divisor == -1) {
                    let [is_zero, is_minus_one, is_lowest] = [(second, 0), (second, -1), (first, Value::MIN)]
                        .map(|(operand, value)| self.test(Test::Equal, operand, value.into()));
                    let overflows = self.builder.ins().band(is_minus_one, is_lowest);
                    let fails = self.builder.ins().bor(is_zero, overflows);
                    self.fault_if(fails, cause, &details);
                }
                let [quotient, remainder] = self.divide_rounding_down(a, b);
                return if operation == Arithmetic::Divide { quotient } else { remainder };
            }
        };
        self.fault_if(has_overflowed, cause, &details);
        result
    }

    fn divide_rounding_down(&mut self, a: ir::Value, b: ir::Value) -> [ir::Value; 2] {
        let builder = &mut self.builder;
        let quotient = builder.ins().sdiv(a, b);
        let product = builder.ins().imul(quotient, b);
        let remainder = builder.ins().isub(a, product);
        let signs = builder.ins().bxor(remainder, b);
        let signs_differ = builder.ins().icmp_imm_s(IntCC::SignedLessThan, signs, 0);
        let is_inexact = builder.ins().icmp_imm_s(IntCC::NotEqual, remainder, 0);
        let was_rounded_up = builder.ins().band(signs_differ, is_inexact);
        let (lower, larger) = (builder.ins().iadd_imm_s(quotient, -1), builder.ins().iadd(remainder, b));
        [builder.ins().select(was_rounded_up, lower, quotient), builder.ins().select(was_rounded_up, larger, remainder)]
    }

    pub fn guard(&mut self, cause: &Arc<Cause>, operands @ [value, lowest, highest]: [Operand; 3]) {
        let details = operands.map(|operand| self.detail(operand));
        let is_outside = match (lowest.constant(), highest.constant()) {
            (_, Some(Value::MAX)) => self.test(Test::Less, value, lowest),
            (Some(Value::MIN), _) => self.test(Test::Less, highest, value),
            (Some(low), Some(high)) if low <= high => {
                let offset = self.pure(Pure::Subtract, value, lowest);
                self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, offset, high.wrapping_sub(low))
            }
            _ => {
                let (is_below, is_above) =
                    (self.test(Test::Less, value, lowest), self.test(Test::Less, highest, value));
                self.builder.ins().bor(is_below, is_above)
            }
        };
        self.fault_if(is_outside, cause.clone(), &details);
    }

    /// As `Chance::below`.
    pub fn draw(&mut self, count: Operand) -> ir::Value {
        let [a, b, c, d] = match self.chance {
            Some(words) => words.map(|word| self.builder.use_var(word)),
            None => [0, 1, 2, 3].map(|index| self.field(offset_of_word(index))),
        };
        let (count, builder) = (self.value(count), &mut self.builder);
        let sum = builder.ins().iadd(a, d);
        let rotated = builder.ins().rotl_imm_u(sum, 23);
        let bits = builder.ins().iadd(rotated, a);
        let (c, d, shifted) = (builder.ins().bxor(c, a), builder.ins().bxor(d, b), builder.ins().ishl_imm_u(b, 17));
        let next = [
            builder.ins().bxor(a, d),
            builder.ins().bxor(b, c),
            builder.ins().bxor(c, shifted),
            builder.ins().rotl_imm_u(d, 45),
        ];
        for (index, word) in next.into_iter().enumerate() {
            match self.chance {
                Some(words) => self.builder.def_var(words[index], word),
                None => self.set_field(offset_of_word(index), word),
            }
        }
        self.builder.ins().umulhi(bits, count)
    }

    pub fn fetch_chance(&mut self) {
        for (index, word) in self.chance.into_iter().flatten().enumerate() {
            let value = self.field(offset_of_word(index));
            self.builder.def_var(word, value);
        }
    }

    pub fn put_chance_back(&mut self) {
        for (index, word) in self.chance.into_iter().flatten().enumerate() {
            let value = self.builder.use_var(word);
            self.set_field(offset_of_word(index), value);
        }
    }
}
