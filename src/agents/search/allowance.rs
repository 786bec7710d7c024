//! How many steps the playouts of one search may take. It is fitted to the game, by the playouts so far.

use crate::limits;

/// How many of an option's playouts may run to the game's own limit in vain, and how many of all options together.
const VAIN_TRIES_OF_AN_OPTION: u8 = 2;
const VAIN_TRIES: u8 = 10;
/// After those, a playout may be this many times as long as the longest that has ended.
const HEADROOM: u64 = 4;

pub struct Allowance {
    full: u64,
    longest_ended: u64,
    /// By the option of the question that is searched.
    vain_tries: Vec<u8>,
    vain_tries_left: u8,
    steps_left: u64,
}

impl Allowance {
    pub fn new(game_limit: u64, options: usize, playouts: u32) -> Self {
        Self {
            full: game_limit.min(limits::LONGEST_PLAYOUT),
            longest_ended: 0,
            vain_tries: vec![0; options],
            vain_tries_left: VAIN_TRIES,
            steps_left: u64::from(playouts) * limits::MEAN_PLAYOUT,
        }
    }

    /// For a game in which running to the limit has been tried, and has not helped.
    pub fn lose_patience(&mut self) {
        self.vain_tries_left = 0;
    }

    fn is_patient_with(&self, option: usize) -> bool {
        self.vain_tries_left > 0 && self.vain_tries[option] < VAIN_TRIES_OF_AN_OPTION
    }

    /// For the next playout of this option.
    pub fn limit(&self, option: usize) -> u64 {
        if self.is_patient_with(option) {
            return self.full;
        }
        (HEADROOM * self.longest_ended).max(limits::PLAYOUT_STEPS).min(self.full)
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left == 0
    }

    /// A playout has come to an ending or a fault.
    pub fn note_end(&mut self, steps: u64) {
        self.longest_ended = self.longest_ended.max(steps);
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    pub fn note_cut_off(&mut self, option: usize) {
        if self.is_patient_with(option) {
            self.vain_tries[option] += 1;
            self.vain_tries_left -= 1;
        } else {
            self.steps_left = self.steps_left.saturating_sub(self.limit(option));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_option_is_soon_cut_short_and_costs_the_others_nothing() {
        let mut allowance = Allowance::new(20_000_000, 2, 1_000);
        for limit in [20_000_000, 20_000_000, 100_000] {
            assert_eq!(allowance.limit(0), limit);
            allowance.note_cut_off(0);
        }
        assert_eq!(allowance.limit(1), 20_000_000);
        allowance.note_end(300_000);
        assert_eq!(allowance.limit(0), 1_200_000);
    }

    #[test]
    fn endless_playouts_are_bounded_whatever_the_options_and_the_games_limit() {
        let mut allowance = Allowance::new(u64::MAX, 500, 1_000);
        for option in 0..500 {
            assert_eq!(allowance.limit(option), if option < 10 { 1_000_000_000 } else { 100_000 });
            allowance.note_cut_off(option);
        }
    }

    #[test]
    fn long_playouts_use_up_the_steps_of_the_search() {
        let mut allowance = Allowance::new(20_000_000, 2, 3);
        allowance.note_end(2_999_999);
        assert!(!allowance.is_spent());
        allowance.note_end(1);
        assert!(allowance.is_spent());
    }
}
