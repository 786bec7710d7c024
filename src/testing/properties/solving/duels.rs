//! Best play on random graphs with cycles, against every pair of pure strategies in exact fractions.

use num_rational::Ratio;
use num_traits::{One, ToPrimitive, Zero};
use rayon::prelude::*;

use super::{assert_close, files, problem, solved};
use crate::solve::Request;
use crate::vm::runtime::Chance;

type Exact = Ratio<i128>;

const OPEN: usize = 6;
/// The places after the open ones end the game, with these payoffs for seat 1.
const PAYOFFS: [i128; 4] = [2, -1, -3, 0];
const PLACES: usize = OPEN + PAYOFFS.len();
/// Loading takes longer than solving, so a rule file starts by drawing one of many duels.
const DUELS_IN_A_FILE: usize = 100;

/// By open place: the chance of going left.
type Play = [Exact; OPEN];

/// Each open place has a mover, who is 0 for chance, and two places that it leads to.
#[derive(Debug)]
struct Duel {
    movers: [u64; OPEN],
    /// Chance goes left once in this many times.
    odds: [i128; OPEN],
    next: [[usize; 2]; OPEN],
}

impl Duel {
    fn new(chance: &mut Chance) -> Self {
        let is_tangled = chance.below(2) == 0;
        let mut duel = Self {
            movers: std::array::from_fn(|_| chance.below(3)),
            odds: std::array::from_fn(|_| [2, 3, 6][chance.below(3) as usize]),
            next: std::array::from_fn(|_| [PLACES, OPEN].map(|places| chance.below(places as u64) as usize)),
        };
        if is_tangled {
            duel.next[..3].iter_mut().for_each(|next| next[0] %= OPEN);
        }
        // Sweeps crawl where this is the only way out.
        if chance.below(4) == 0 {
            duel.odds[chance.below(OPEN as u64) as usize] = 2_000;
        }
        duel
    }

    /// Seat 1's payoff from each place. It takes out one place after another, and one that cannot be left pays 0.
    fn payoffs(&self, play: &Play) -> [Exact; PLACES] {
        let mut ways = [[Exact::zero(); PLACES]; OPEN];
        for place in 0..OPEN {
            ways[place][self.next[place][0]] += play[place];
            ways[place][self.next[place][1]] += Exact::one() - play[place];
        }
        for place in 0..OPEN {
            let leaving = Exact::one() - std::mem::take(&mut ways[place][place]);
            if !leaving.is_zero() {
                ways[place].iter_mut().filter(|way| !way.is_zero()).for_each(|way| *way /= leaving);
            }
            let onward = ways[place];
            for from in ways.iter_mut().filter(|from| !from[place].is_zero()) {
                let share = std::mem::take(&mut from[place]);
                for to in (0..PLACES).filter(|to| !onward[*to].is_zero()) {
                    from[to] += share * onward[to];
                }
            }
        }
        std::array::from_fn(|place| match ways.get(place) {
            Some(ways) => ways[OPEN..].iter().zip(PAYOFFS).map(|(chance, payoff)| chance * payoff).sum(),
            None => PAYOFFS[place - OPEN].into(),
        })
    }

    /// The play, with each pure strategy of this seat.
    fn strategies(&self, seat: u64, play: Play) -> Vec<Play> {
        let mut plays = vec![play];
        for place in (0..OPEN).filter(|place| self.movers[*place] == seat) {
            let both = |play: &Play| {
                [0, 1].map(|left| std::array::from_fn(|at| if at == place { left.into() } else { play[at] }))
            };
            plays = plays.iter().flat_map(both).collect();
        }
        plays
    }

    /// Seat 1's payoffs, when this seat replies best to the play.
    fn best_reply(&self, seat: u64, play: Play) -> [Exact; PLACES] {
        best_for(seat, self.strategies(seat, play).iter().map(|play| self.payoffs(play)))
    }

    fn chances(&self) -> Play {
        self.odds.map(|odds| Exact::new(1, odds))
    }

    fn values(&self) -> [Exact; PLACES] {
        best_for(1, self.strategies(1, self.chances()).into_iter().map(|play| self.best_reply(2, play)))
    }
}

fn best_for(seat: u64, payoffs: impl Iterator<Item = [Exact; PLACES]>) -> [Exact; PLACES] {
    let better = if seat == 1 { Exact::max } else { Exact::min };
    payoffs.reduce(|a, b| std::array::from_fn(|place| better(a[place], b[place]))).unwrap()
}

/// The open places of all duels are numbered from 1, and the others count down from -1.
fn rules(duels: &[Duel]) -> String {
    let number = |duel: usize, place: usize| {
        if place < OPEN { (duel * OPEN + place) as i64 + 1 } else { OPEN as i64 - place as i64 - 1 }
    };
    let next = duels
        .iter()
        .enumerate()
        .flat_map(|(index, duel)| duel.next.as_flattened().iter().map(move |place| number(index, *place)));
    format!(
        "params = {{ players = 2, movers = {:?}, odds = {:?}, onward = {:?}, payoffs = {PAYOFFS:?} }}\n\
        game.payoff = 'payoffs[-game.at] * (3 - 2 * player.seat)'\n\
        state.game.at = 'random(1..count(movers))'\nchoices.left = {{}}\nendings.over.when = 'game.at < 0'\n\
        [rules.move]\non = 'turn'\nwhen = 'player.seat == 1'\ndo = '''\nlet is_left = false\n\
        if movers[game.at] == 0 {{ is_left = chance(1, odds[game.at]) }} else {{ is_left = left(players[movers[game.at]]) }}\n\
        game.at = onward[2 * game.at - (if is_left {{ 1 }} else {{ 0 }})]\n'''",
        Vec::from_iter(duels.iter().flat_map(|duel| duel.movers)),
        Vec::from_iter(duels.iter().flat_map(|duel| duel.odds)),
        Vec::from_iter(next),
    )
}

fn floats(payoffs: &[Exact]) -> Vec<f64> {
    payoffs.iter().map(|payoff| payoff.to_f64().unwrap()).collect()
}

#[test]
fn best_play_makes_sure_of_the_value_of_the_game_also_where_it_can_go_on_for_ever() {
    let compare = |number: u64| {
        let mut chance = Chance::new(6, number);
        let duels = Vec::from_iter((0..DUELS_IN_A_FILE).map(|_| Duel::new(&mut chance)));
        let rules = rules(&duels);
        let solution = solved(&problem(&rules, &["best"]).expect(&rules), Request::default()).unwrap();
        assert!(solution.error < 1e-9, "the error is {} in\n{rules}", solution.error);
        assert!(solution.shares.endless.is_some());
        let values = Vec::from_iter(duels.iter().map(Duel::values));
        let mean = values.iter().flat_map(|values| floats(&values[..OPEN])).sum::<f64>() / (OPEN * duels.len()) as f64;
        assert_close(&solution.shares.payoffs, &[mean, -mean], solution.error + 1e-13, &rules);

        let mut plays = Vec::from_iter(duels.iter().map(Duel::chances));
        for decision in solution.decisions() {
            let at: usize =
                decision.state.iter().find_map(|own| own.strip_prefix("game.at=")).unwrap().parse().unwrap();
            let (index, place) = ((at - 1) / OPEN, (at - 1) % OPEN);
            let option = |label| decision.options.iter().find(|option| option.label == label).unwrap();
            let sign = if decision.seat == 1 { 1 } else { -1 };
            let expected = floats(&duels[index].next[place].map(|next| values[index][next] * sign));
            assert_close(
                &[option("yes").choice.payoff, option("no").choice.payoff],
                &expected,
                1e-9,
                &format!("{:?}", duels[index]),
            );
            plays[index][place] = Exact::new((2.0 * option("yes").choice.chance) as i128, 2);
        }
        for ((duel, play), values) in duels.iter().zip(plays).zip(values) {
            assert_eq!([1, 2].map(|seat| duel.best_reply(seat, play)), [values; 2], "{play:?} in {duel:?}");
        }
    };
    (0..files(30)).into_par_iter().for_each(compare);
}
