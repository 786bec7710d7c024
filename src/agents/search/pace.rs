//! A win that took few moves says more than one that took many, because less was left to the playout's luck. So it
//! counts for more, and so does a quick loss. Pepels, Tak, Lanctot and Winands (2014) call this a relative bonus.

/// A playout that is shorter than the mean by a hundredth counts for so many hundredths more.
const GAIN: f32 = 8.0;
/// A long win must still be a win.
const MOST_BONUS: f32 = 0.9;
/// Where lengths vary by this part of their mean, playouts end by a sudden slip, and a short one says nothing.
const SPREAD_OF_SUDDEN_ENDS: f32 = 0.35;
/// Playouts grow shorter or longer as they learn, so older ones than about so many are forgotten.
const MOST_COUNTED: f32 = 200.0;

/// How many moves the playouts of one search have had.
#[derive(Default)]
pub struct Pace {
    count: f32,
    mean: f32,
    variance: f32,
}

impl Pace {
    /// Notes a playout of at least one move, and gives the part of its payoffs that is added to them.
    pub fn bonus(&mut self, moves: usize) -> f32 {
        self.count += f32::from(self.count < MOST_COUNTED);
        self.mean += (moves as f32 - self.mean) / self.count;
        let shorter = self.mean - moves as f32;
        self.variance += (shorter * shorter - self.variance) / self.count;
        let steadiness = (1.0 - self.variance.sqrt() / (self.mean * SPREAD_OF_SUDDEN_ENDS)).max(0.0);
        (GAIN * steadiness * shorter / self.mean).clamp(-MOST_BONUS, MOST_BONUS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(lengths: &[usize], moves: usize) -> f32 {
        let mut pace = Pace::default();
        lengths.iter().cycle().take(300).for_each(|earlier| _ = pace.bonus(*earlier));
        pace.bonus(moves)
    }

    #[test]
    fn a_short_playout_counts_for_more_and_a_long_win_is_still_a_win() {
        let [short, usual, long, longest] = [18, 20, 22, 40].map(|moves| after(&[18, 20, 22], moves));
        assert!(short > 0.5 && usual.abs() < 0.01 && long < -0.5 && longest > -1.0);
    }

    #[test]
    fn the_length_counts_for_nothing_where_playouts_end_suddenly() {
        assert_eq!(after(&[7, 20, 33], 7), 0.0);
    }
}
