//! The curves of paths and arrows.

use super::geometry::Point;

/// A quadratic Bézier curve.
#[derive(Clone, Copy)]
pub struct Curve {
    pub from: Point,
    pub bend: Point,
    pub to: Point,
}

impl Curve {
    /// It bends to one side by this share of its length.
    pub fn bowed(from: Point, to: Point, share: f64) -> Self {
        let middle = [0, 1].map(|axis| from[axis].midpoint(to[axis]));
        Self { from, to, bend: [middle[0] + share * (to[1] - from[1]), middle[1] - share * (to[0] - from[0])] }
    }

    pub fn bent_toward(from: Point, to: Point, hub: Point) -> Self {
        Self { from, to, bend: toward(Self::bowed(from, to, 0.0).bend, hub, 0.3 * apart(from, to) + 30.0) }
    }

    /// `along` is from 0 to 1.
    pub fn at(self, along: f64) -> Point {
        let between = |a: f64, b: f64| a + (b - a) * along;
        [0, 1].map(|axis| between(between(self.from[axis], self.bend[axis]), between(self.bend[axis], self.to[axis])))
    }

    /// Without its ends, as far as they are within `reach`.
    pub fn trimmed(self, reach: Point) -> Self {
        let steps = || (0..=200).map(|step| f64::from(step) / 200.0);
        let start = steps().find(|along| !is_within(self.at(*along), self.from, reach)).unwrap_or(0.5);
        let end = steps().rfind(|along| !is_within(self.at(*along), self.to, reach)).unwrap_or(0.5);
        let (from, middle, to) = (self.at(start), self.at(start.midpoint(end)), self.at(end));
        Self { from, to, bend: [0, 1].map(|axis| 2.0 * middle[axis] - from[axis].midpoint(to[axis])) }
    }

    /// The `d` of an SVG path.
    pub fn line(self) -> String {
        format!("M{}Q{} {}", written(self.from), written(self.bend), written(self.to))
    }

    /// The `d` of an arrow's shaft, and of its head.
    pub fn arrow(self, head: f64) -> [String; 2] {
        let (from, tip) = (toward(self.from, self.bend, 6.0), toward(self.to, self.bend, 4.0));
        let neck = toward(tip, self.bend, head);
        let across = [(tip[1] - neck[1]) / 2.0, (neck[0] - tip[0]) / 2.0];
        let [left, right] = [1.0, -1.0].map(|side| written([0, 1].map(|axis| neck[axis] + side * across[axis])));
        [Self { from, to: neck, ..self }.line(), format!("M{}L{left}L{right}z", written(tip))]
    }
}

fn written([x, y]: Point) -> String {
    format!("{x:.1} {y:.1}")
}

fn apart(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn toward(from: Point, to: Point, distance: f64) -> Point {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * distance / apart(from, to).max(1e-6))
}

/// Whether `a` is in the box that reaches so far from `b`.
pub fn is_within(a: Point, b: Point, reach: Point) -> bool {
    (0..2).all(|axis| (a[axis] - b[axis]).abs() < reach[axis])
}
