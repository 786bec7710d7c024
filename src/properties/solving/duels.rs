//! Best play on random graphs with cycles, against the best of all pairs of strategies.

use rayon::prelude::*;

use super::{assert_close, files, problem, solved};
use crate::runtime::Chance;
use crate::solve::Request;

const PLACES: usize = 9;
/// The last places end the game, with these payoffs for seat 1.
const PAYOFFS: [i64; 3] = [2, -1, -3];
const OPEN: usize = PLACES - PAYOFFS.len();

/// Each open place has a mover, who is 0 for chance, and two places that it leads to.
struct Duel {
    movers: [u64; OPEN],
    next: [[usize; 2]; OPEN],
}

impl Duel {
    fn rules(&self) -> String {
        let next = Vec::from_iter(self.next.as_flattened().iter().map(|place| place + 1));
        format!(
            "params = {{ players = 2, movers = {:?}, onward = {next:?}, payoffs = {PAYOFFS:?} }}\n\
            game.payoff = 'payoffs[game.at - {OPEN}] * (3 - 2 * player.seat)'\n\
            state.game.at = 1\nchoices.left = {{}}\nendings.over.when = 'game.at > {OPEN}'\n\
            [rules.move]\non = 'turn'\ndo = '''\nlet is_left = false\n\
            if movers[game.at] == 0 {{ is_left = chance(1, 3) }} else {{ is_left = left(players[movers[game.at]]) }}\n\
            game.at = onward[2 * game.at - (if is_left {{ 1 }} else {{ 0 }})]\n'''",
            self.movers
        )
    }

    /// Each bit of `lefts` is what is chosen at one place. The chances are those after 2^24 steps.
    fn payoff(&self, lefts: usize) -> f64 {
        let mut chances = [[0.0; PLACES]; PLACES];
        for (place, row) in chances.iter_mut().enumerate() {
            let Some([left, right]) = self.next.get(place) else {
                row[place] = 1.0;
                continue;
            };
            let to_the_left = if self.movers[place] == 0 { 1.0 / 3.0 } else { (lefts >> place & 1) as f64 };
            row[*left] += to_the_left;
            row[*right] += 1.0 - to_the_left;
        }
        for _ in 0..24 {
            chances =
                chances.map(|row| std::array::from_fn(|to| (0..PLACES).map(|by| row[by] * chances[by][to]).sum()));
        }
        chances[0][OPEN..].iter().zip(PAYOFFS).map(|(chance, payoff)| chance * payoff as f64).sum()
    }

    fn value(&self) -> f64 {
        let strategies = |seat: u64| {
            let own: usize = (0..OPEN).filter(|place| self.movers[*place] == seat).map(|place| 1 << place).sum();
            (0..1 << OPEN).filter(move |lefts| lefts & !own == 0)
        };
        let worst = |own: usize| strategies(2).map(|other| self.payoff(own | other)).fold(f64::MAX, f64::min);
        strategies(1).map(worst).fold(f64::MIN, f64::max)
    }
}

#[test]
fn best_play_gets_the_value_of_the_game_also_where_it_can_go_on_for_ever() {
    let compare = |number: u64| {
        let mut chance = Chance::new(6, number);
        let movers = std::array::from_fn(|_| chance.below(3));
        let duel = Duel {
            movers,
            next: std::array::from_fn(|_| [OPEN, PLACES].map(|places| chance.below(places as u64) as usize)),
        };
        let rules = duel.rules();
        let solution = solved(&problem(&rules, &["best"]).expect(&rules), Request::default()).unwrap();
        assert!(solution.error < 1e-9, "the error is {} in\n{rules}", solution.error);
        assert_close(&solution.shares.payoffs, &[duel.value(), -duel.value()], 1e-9, &rules);
        solution.shares.endless.is_some()
    };
    let endless: Vec<bool> = (0..files(100)).into_par_iter().map(compare).collect();
    assert!(endless.contains(&true) && endless.contains(&false));
}
