//! What the endings of a search's playouts have paid so far.

use crate::lang::ir::Value;

/// So that of two options that pay the same, the one that ends the game is chosen.
pub const TIE_BREAK: f64 = 1e-6;

#[derive(Default)]
pub struct Payoffs {
    /// From seat 1.
    seats: Vec<Paid>,
    /// The lowest and the highest of all seats.
    range: Option<(Value, Value)>,
    /// The least and the most that any ending can pay, if the rules tell.
    pub bounds: Option<(Value, Value)>,
}

#[derive(Clone, Copy)]
struct Paid {
    worst: Value,
    best: Value,
    total: f64,
    endings: f64,
}

impl Payoffs {
    /// Takes one for each seat.
    pub fn note(&mut self, payoffs: &[Value]) {
        if self.seats.is_empty() {
            self.seats.extend(payoffs.iter().map(|paid| Paid { worst: *paid, best: *paid, total: 0.0, endings: 0.0 }));
        }
        for (seat, &paid) in self.seats.iter_mut().zip(payoffs) {
            (seat.worst, seat.best) = (seat.worst.min(paid), seat.best.max(paid));
            (seat.total, seat.endings) = (seat.total + paid as f64, seat.endings + 1.0);
            self.range = Some(self.range.map_or((paid, paid), |(low, high)| (low.min(paid), high.max(paid))));
        }
    }

    /// 0 before any ending.
    pub fn seats(&self) -> Value {
        self.seats.len() as Value
    }

    /// The distance from the lowest to the highest, and at least 1.
    pub fn span(&self) -> f64 {
        self.range.map_or(1.0, |(low, high)| (high as f64 - low as f64).max(1.0))
    }

    pub fn lowest(&self) -> f64 {
        self.range.map_or(0.0, |(low, _)| low as f64)
    }

    /// Whether this is at least the seat's mean, and more than the lowest.
    pub fn is_good(&self, player: Value, paid: Value) -> bool {
        let seat = &self.seats[player as usize - 1];
        paid as f64 * seat.endings >= seat.total && paid as f64 > self.lowest()
    }

    /// What a playout without an ending pays: 0, but the worst of the endings where all of them pay less, unless another
    /// seat wins just what this one loses.
    pub fn unfinished(&self, player: Value) -> f64 {
        let Some(own) = self.seats.get(player as usize - 1) else { return 0.0 };
        let mirrors =
            |other: &Paid| (other.worst, other.best) == (own.best.saturating_neg(), own.worst.saturating_neg());
        if own.best < 0 && !self.seats.iter().any(mirrors) { own.worst as f64 } else { 0.0 }
    }
}
