//! A guess at where the goals are met, from a linear fit of how each miss changes nearby (a Gauss-Newton step).
//!
//! It pools the games of many trials, and so sees a gentle slope that is lost in the noise of any two.

use super::search::Point;

/// Of the iteration that solves a system of equations.
const PASSES: usize = 2000;

pub struct Observation {
    pub point: Point,
    pub games: u64,
    /// By how much each figure is above its goal.
    pub misses: Vec<f64>,
}

/// Fits the `count` samples that are nearest to `centre`. `None` if there is nothing to fit.
pub fn guess(samples: &[Observation], centre: &Point, lasts: &[u64], count: usize) -> Option<Point> {
    // In shares of each range, after a 1 for the constant term.
    let place = |sample: &Observation| {
        let offsets = sample.point.iter().zip(centre).zip(lasts);
        let offsets = offsets.map(|((at, centre), last)| (*at as f64 - *centre as f64) / (*last).max(1) as f64);
        Vec::from_iter([1.0].into_iter().chain(offsets))
    };
    let figures = samples.iter().rfind(|sample| sample.point == *centre)?.misses.len();
    let alike = samples.iter().filter(|sample| figures > 0 && sample.misses.len() == figures);
    let mut near: Vec<(Vec<f64>, &Observation)> = alike.map(|sample| (place(sample), sample)).collect();
    near.sort_by(|(a, _), (b, _)| dot(a, a).total_cmp(&dot(b, b)));
    near.truncate(count);
    if near.len() <= lasts.len() {
        return None;
    }
    let fit = |figure: usize| {
        let rows = near.iter().map(|(place, sample)| (place.as_slice(), sample.misses[figure], sample.games as f64));
        least_squares(&Vec::from_iter(rows), &vec![(f64::MIN, f64::MAX); lasts.len() + 1])
    };
    let fits: Vec<Vec<f64>> = (0..figures).map(fit).collect();
    let room =
        |(at, last): (&u64, &u64)| (-(*at as f64) / (*last).max(1) as f64, (last - at) as f64 / (*last).max(1) as f64);
    let rows = Vec::from_iter(fits.iter().map(|fit| (&fit[1..], -fit[0], 1.0)));
    let step = least_squares(&rows, &Vec::from_iter(centre.iter().zip(lasts).map(room)));
    let moved =
        |((at, last), step): ((&u64, &u64), f64)| ((*at as f64 + step * *last as f64).round() as u64).min(*last);
    Some(centre.iter().zip(lasts).zip(step).map(moved).collect())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Each row has its factors, its wanted value and its weight. The unknowns start at 0 and keep within their bounds,
/// by Gauss-Seidel iteration, which also copes where the rows leave some of them open.
fn least_squares(rows: &[(&[f64], f64, f64)], bounds: &[(f64, f64)]) -> Vec<f64> {
    let size = bounds.len();
    let (mut matrix, mut wanted) = (vec![vec![0.0; size]; size], vec![0.0; size]);
    for (factors, value, weight) in rows {
        for ((line, wanted), factor) in matrix.iter_mut().zip(&mut wanted).zip(*factors) {
            line.iter_mut().zip(*factors).for_each(|(entry, other)| *entry += weight * factor * other);
            *wanted += weight * factor * value;
        }
    }
    let mut unknowns = vec![0.0; size];
    for _ in 0..PASSES {
        let mut largest: f64 = 0.0;
        for (index, (line, (low, high))) in
            matrix.iter().zip(bounds).enumerate().filter(|(index, (line, _))| line[*index] > 0.0)
        {
            let better = (unknowns[index] + (wanted[index] - dot(line, &unknowns)) / line[index]).clamp(*low, *high);
            largest = largest.max((better - std::mem::replace(&mut unknowns[index], better)).abs());
        }
        if largest < 1e-6 {
            break;
        }
    }
    unknowns
}
