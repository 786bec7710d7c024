//! The values that a register may hold, as an interval. Native code leaves out the checks that these prove.

use crate::lang::ir::{Arithmetic, Value};
use crate::vm::flat::{Pure, Test};

/// With both ends, and never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: Value,
    pub high: Value,
}

impl Range {
    pub const ALL: Self = Self::new(Value::MIN, Value::MAX);

    pub const fn new(low: Value, high: Value) -> Self {
        Self { low, high }
    }

    pub const fn only(value: Value) -> Self {
        Self::new(value, value)
    }

    /// `None` if there are no values.
    pub fn of(values: &[Value]) -> Option<Self> {
        values.iter().map(|value| Self::only(*value)).reduce(Self::union)
    }

    pub fn constant(self) -> Option<Value> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn has(self, value: Value) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The part from `low` to `high`, if there is any.
    pub fn between(self, low: Value, high: Value) -> Option<Self> {
        let part = Self::new(self.low.max(low), self.high.min(high));
        (part.low <= part.high).then_some(part)
    }

    fn without(self, value: Value) -> Option<Self> {
        match self {
            _ if self == Self::only(value) => None,
            Self { low, high } if low == value => Some(Self::new(low + 1, high)),
            Self { low, high } if high == value => Some(Self::new(low, high - 1)),
            _ => Some(self),
        }
    }

    /// The ends of a sum, a difference or a product that cannot overflow.
    fn exact(self, other: Self, operation: impl Fn(i128, i128) -> i128) -> [i128; 2] {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let results = corners.map(|(a, b)| operation(a.into(), b.into()));
        results.iter().fold([i128::MAX, i128::MIN], |[low, high], result| [low.min(*result), high.max(*result)])
    }

    fn fitting([low, high]: [i128; 2]) -> Option<Self> {
        Some(Self::new(low.try_into().ok()?, high.try_into().ok()?))
    }

    fn ends(pure: Pure, a: Self, b: Self) -> [i128; 2] {
        match pure {
            Pure::Add => a.exact(b, |a, b| a + b),
            Pure::Subtract => a.exact(b, |a, b| a - b),
            _ => a.exact(b, |a, b| a * b),
        }
    }

    /// The leading zeros that all values of both have. Neither may have a value below 0.
    fn bits_above(self, other: Self) -> Value {
        (self.high | other.high).leading_zeros().into()
    }

    pub fn of_pure(pure: Pure, a: Self, b: Self) -> Self {
        let are_positive = a.low >= 0 && b.low > 0;
        match pure {
            Pure::Add | Pure::Subtract | Pure::Multiply => Self::fitting(Self::ends(pure, a, b)).unwrap_or(Self::ALL),
            Pure::Quotient if are_positive => Self::new(a.low / b.high, a.high / b.low),
            Pure::Modulo if b.low > 0 => Self::new(0, b.high - 1),
            Pure::Wrap if are_positive => Self::new(0, (b.high - 1).max(a.high - b.low)),
            Pure::Quotient | Pure::Modulo | Pure::Wrap => Self::ALL,
            Pure::And => {
                let highest = [a, b].into_iter().filter(|range| range.low >= 0).map(|range| range.high).min();
                highest.map_or(Self::ALL, |high| Self::new(0, high))
            }
            Pure::Or | Pure::Xor if a.low >= 0 && b.low >= 0 => Self::new(0, Value::MAX >> (a.bits_above(b) - 1)),
            Pure::ShiftLeft if a.low >= 0 && b.is_within(Self::new(0, a.bits_above(a) - 1)) => {
                Self::new(a.low << b.low, a.high << b.high)
            }
            Pure::ShiftRight if a.low >= 0 && b.is_within(Self::new(0, 63)) => {
                Self::new(a.low >> b.high, a.high >> b.low)
            }
            Pure::Or | Pure::Xor | Pure::ShiftLeft | Pure::ShiftRight => Self::ALL,
            Pure::Ones if a.low >= 0 => Self::new(0, 64 - a.bits_above(a)),
            Pure::Ones | Pure::LeadingZeros | Pure::TrailingZeros => Self::new(0, 64),
            Pure::Min => Self::new(a.low.min(b.low), a.high.min(b.high)),
            Pure::Max => Self::new(a.low.max(b.low), a.high.max(b.high)),
            Pure::Test(test) => Self::decide(test, a, b).map_or(Self::new(0, 1), |holds| Self::only(holds.into())),
        }
    }

    /// The operation that gives the same without a check, if it cannot fail.
    pub fn unchecked(operation: Arithmetic, a: Self, b: Self) -> Option<Pure> {
        let pure = as_pure(operation);
        match pure {
            Pure::Add | Pure::Subtract | Pure::Multiply => Self::fitting(Self::ends(pure, a, b)).map(|_| pure),
            Pure::Quotient | Pure::Modulo => (a.low >= 0 && b.low > 0).then_some(pure),
            _ => Some(pure),
        }
    }

    /// The result, where it doesn't fail.
    pub fn of_checked(operation: Arithmetic, a: Self, b: Self) -> Self {
        match as_pure(operation) {
            pure @ (Pure::Add | Pure::Subtract | Pure::Multiply) => {
                let [low, high] =
                    Self::ends(pure, a, b).map(|end| end.clamp(Value::MIN.into(), Value::MAX.into()) as Value);
                Self::new(low, high)
            }
            Pure::Modulo if b.low >= 0 && b.high > 0 => Self::new(0, b.high - 1),
            Pure::Quotient if b.low >= 0 => Self::new(a.low.min(0), a.high.max(0)),
            _ => Self::ALL,
        }
    }

    pub fn decide(test: Test, a: Self, b: Self) -> Option<bool> {
        match [true, false].map(|holds| Self::given(test, holds, a, b).is_some()) {
            [true, true] => None,
            [holds, _] => Some(holds),
        }
    }

    /// What is left of the two when the test comes out so; `None` if it cannot.
    pub fn given(test: Test, holds: bool, a: Self, b: Self) -> Option<[Self; 2]> {
        let at_most = |a: Self, b: Self| Some([a.between(Value::MIN, b.high)?, b.between(a.low, Value::MAX)?]);
        let less = |a: Self, b: Self| {
            Some([a.between(Value::MIN, b.high.checked_sub(1)?)?, b.between(a.low.checked_add(1)?, Value::MAX)?])
        };
        let swapped = |[b, a]: [Self; 2]| [a, b];
        match (test, holds) {
            (Test::Equal, true) | (Test::NotEqual, false) => a.between(b.low, b.high).map(|both| [both, both]),
            (Test::Equal, false) | (Test::NotEqual, true) => {
                Some([b.constant().map_or(Some(a), |b| a.without(b))?, a.constant().map_or(Some(b), |a| b.without(a))?])
            }
            (Test::Less, true) => less(a, b),
            (Test::Less, false) => at_most(b, a).map(swapped),
            (Test::AtMost, true) => at_most(a, b),
            (Test::AtMost, false) => less(b, a).map(swapped),
            (Test::Below, true) if b.low >= 0 => less(a.between(0, Value::MAX)?, b),
            (Test::Below, false) if a.low >= 0 && b.low >= 0 => at_most(b, a).map(swapped),
            (Test::Below, _) => Some([a, b]),
        }
    }
}

fn as_pure(operation: Arithmetic) -> Pure {
    match operation {
        Arithmetic::Add => Pure::Add,
        Arithmetic::Subtract => Pure::Subtract,
        Arithmetic::Multiply => Pure::Multiply,
        Arithmetic::Divide => Pure::Quotient,
        Arithmetic::Remainder => Pure::Modulo,
        Arithmetic::Min => Pure::Min,
        Arithmetic::Max => Pure::Max,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [Value; 11] = [Value::MIN, Value::MIN + 1, -7, -2, -1, 0, 1, 2, 7, Value::MAX - 1, Value::MAX];
    const TESTS: [Test; 5] = [Test::Equal, Test::NotEqual, Test::Less, Test::AtMost, Test::Below];

    /// Every pair of ranges between those edges, with every pair of edges in them.
    fn each_case(check: impl Fn(Range, Range, Value, Value)) {
        let ranges = || EDGES.iter().flat_map(|low| EDGES.iter().filter_map(|high| Range::ALL.between(*low, *high)));
        let inside = |range: Range| EDGES.into_iter().filter(move |value| range.has(*value));
        for (a, b) in ranges().flat_map(|a| ranges().map(move |b| (a, b))) {
            inside(a).for_each(|x| inside(b).for_each(|y| check(a, b, x, y)));
        }
    }

    #[test]
    fn a_result_is_always_in_its_range() {
        use Arithmetic::*;
        each_case(|a, b, x, y| {
            for operation in [Add, Subtract, Multiply, Divide, Remainder, Min, Max] {
                let result = operation.apply(x, y);
                assert!(result.is_none_or(|result| Range::of_checked(operation, a, b).has(result)));
                assert!(Range::unchecked(operation, a, b).is_none_or(|pure| Some(pure.apply(x, y)) == result));
                let pure = as_pure(operation);
                assert!(y == 0 || Range::of_pure(pure, a, b).has(pure.apply(x, y)), "{pure:?} {a:?} {b:?}");
            }
            let of_bits = [Pure::And, Pure::Or, Pure::Xor, Pure::ShiftLeft, Pure::ShiftRight, Pure::Ones];
            for pure in of_bits.into_iter().chain([Pure::Wrap, Pure::LeadingZeros, Pure::TrailingZeros]) {
                assert!(Range::of_pure(pure, a, b).has(pure.apply(x, y)), "{pure:?} {a:?} {b:?}");
            }
        });
    }

    #[test]
    fn a_test_never_rules_out_values_that_pass_it() {
        each_case(|a, b, x, y| {
            for test in TESTS {
                let [a, b] = Range::given(test, test.holds(x, y), a, b).unwrap();
                assert!(a.has(x) && b.has(y), "{test:?} {x} {y}");
            }
        });
    }
}
