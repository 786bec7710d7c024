//! How a measure's values are spread, in bounded memory. The result doesn't depend on their order.

use super::sums::Products;
use crate::lang::ir::Value;

/// The bins are as narrow as a power of ten can be, with no more than this many.
const MOST_BINS: u64 = 400;

#[derive(Clone, Debug)]
pub struct Spread {
    least: Value,
    greatest: Value,
    pub(super) squares: Products,
    width: Value,
    /// The number of the bin that holds `least`. Bin 0 starts at 0.
    first: Value,
    bins: Vec<u64>,
}

/// The values from `from` to `to`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Band {
    pub from: Value,
    pub to: Value,
    pub count: u64,
}

impl Default for Spread {
    fn default() -> Self {
        let squares = Products::default();
        Self { least: Value::MAX, greatest: Value::MIN, squares, width: 1, first: 0, bins: Vec::new() }
    }
}

impl Spread {
    #[inline]
    pub fn add(&mut self, value: Value) {
        if value < self.least || value > self.greatest {
            self.reach(value, value);
        }
        self.squares.add(value.into(), value.into());
        let bin = if self.width == 1 { value } else { value.div_euclid(self.width) };
        self.bins[(bin - self.first) as usize] += 1;
    }

    #[cold]
    fn reach(&mut self, least: Value, greatest: Value) {
        let (least, greatest) = (least.min(self.least), greatest.max(self.greatest));
        let bins_between = |width: Value| greatest.div_euclid(width).abs_diff(least.div_euclid(width));
        let mut width = self.width;
        while bins_between(width) >= MOST_BINS {
            width *= 10;
        }
        let (first, bins) = (least.div_euclid(width), vec![0; bins_between(width) as usize + 1]);
        let narrower = std::mem::replace(self, Self { least, greatest, squares: self.squares, width, first, bins });
        self.pour_in(&narrower);
    }

    /// The other's bins must be within these, and no wider.
    fn pour_in(&mut self, other: &Self) {
        for (index, count) in other.bins.iter().enumerate() {
            let bin = (other.first + index as Value).div_euclid(self.width / other.width);
            self.bins[(bin - self.first) as usize] += count;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if let Some([least, greatest]) = other.ends() {
            self.reach(least, greatest);
            self.pour_in(other);
            self.squares.merge(&other.squares);
        }
    }

    pub fn ends(&self) -> Option<[Value; 2]> {
        (!self.bins.is_empty()).then_some([self.least, self.greatest])
    }

    /// At most `most` bands of one round width. `most` is at least 2.
    pub fn histogram(&self, most: u64) -> Vec<Band> {
        let Some([least, greatest]) = self.ends().map(|ends| ends.map(i128::from)) else { return Vec::new() };
        let narrowest = i128::from(self.width);
        let mut widths = (0..4).flat_map(|power| [1, 2, 5].map(|digit| narrowest * digit * 10_i128.pow(power)));
        let fits = |width: &i128| greatest.div_euclid(*width) - least.div_euclid(*width) < i128::from(most);
        let width = widths.find(fits).unwrap_or(narrowest);
        let first = least.div_euclid(width);
        let band = |index: i128| Band {
            from: least.max(index * width) as Value,
            to: greatest.min(index * width + width - 1) as Value,
            count: 0,
        };
        let mut bands: Vec<Band> = (first..=greatest.div_euclid(width)).map(band).collect();
        for (bin, count) in (i128::from(self.first)..).zip(&self.bins) {
            bands[((bin * narrowest).div_euclid(width) - first) as usize].count += count;
        }
        bands
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(values: &[Value]) -> Spread {
        let mut spread = Spread::default();
        values.iter().for_each(|value| spread.add(*value));
        spread
    }

    #[test]
    fn neither_order_nor_merging_changes_a_histogram() {
        let mut merged = of(&[1999, -1]);
        merged.merge(&of(&[0, 3]));
        merged.merge(&of(&[-1001, 999]));
        for spread in [merged, of(&[0, 3, -1, 999, 1999, -1001])] {
            let bands: Vec<_> = spread.histogram(5).iter().map(|band| (band.from, band.to, band.count)).collect();
            assert_eq!(bands, [(-1001, -1001, 1), (-1000, -1, 1), (0, 999, 3), (1000, 1999, 1)]);
        }
    }

    #[test]
    fn the_whole_range_of_numbers_fits() {
        let bands = of(&[Value::MAX, Value::MIN]).histogram(2);
        assert_eq!(bands, [Band { from: Value::MIN, to: -1, count: 1 }, Band { from: 0, to: Value::MAX, count: 1 }]);
    }
}
