//! What comparisons and arithmetic mean, for folding and for play alike.

use super::{Arithmetic, Comparison, Value};

impl Comparison {
    #[inline(always)]
    pub fn holds(self, a: Value, b: Value) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Greater => a > b,
            Self::AtLeast => a >= b,
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    /// The comparison that holds with the operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }
}

impl Arithmetic {
    /// `None` on overflow or division by zero. Division rounds down, so a remainder has the divisor's sign.
    #[inline(always)]
    pub fn apply(self, a: Value, b: Value) -> Option<Value> {
        let rounds_up = |remainder: Value| remainder != 0 && (remainder < 0) != (b < 0);
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b).map(|quotient| quotient - Value::from(rounds_up(a % b))),
            Self::Remainder => a.checked_rem(b).map(|remainder| remainder + if rounds_up(remainder) { b } else { 0 }),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
        }
    }
}
