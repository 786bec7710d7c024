//! `solve`, against the plain way to solve one game by hand.

use std::time::Instant;

use crate::measure::{houserules, peak_memory};

const LINKS: [(usize, usize); 19] = [
    (1, 38),
    (4, 14),
    (9, 31),
    (21, 42),
    (28, 84),
    (36, 44),
    (51, 67),
    (71, 91),
    (80, 100),
    (16, 6),
    (47, 26),
    (49, 11),
    (56, 53),
    (62, 19),
    (64, 60),
    (87, 24),
    (93, 73),
    (95, 75),
    (98, 78),
];
const BUMP: &str = "chutes-bump --set players=3";
const GAMES: &[&str] = &[
    "chutes",
    BUMP,
    "pig --agent best",
    "ur --set pieces_each=2 --agent best",
    "connect-four --set columns=5 --set rows=4 --agent best",
    "leduc-poker --agent best --precision 1e-6",
    "liars-dice --agent best --precision 1e-6",
];

/// Seat 1's chance in `chutes-bump` for three. It lists the states, and sweeps them until no value changes by 1e-10.
fn bump_by_hand() -> f64 {
    let mut leads_to: [usize; 101] = std::array::from_fn(|square| square);
    LINKS.iter().for_each(|(from, to)| leads_to[*from] = *to);
    // The first three states stand for the win of each seat.
    let (mut numbers, mut states, mut next) = (vec![0_u32; 3_000_000], vec![(0, [0; 3]); 4], vec![[0_u32; 6]; 3]);
    numbers[0] = 3;
    while let Some(&(mover, squares)) = states.get(next.len()) {
        next.push(std::array::from_fn(|face| {
            let square = leads_to.get(squares[mover] + face + 1).copied().unwrap_or(squares[mover]);
            if square == 100 {
                return mover as u32;
            }
            let mut after = squares.map(|other| if other == square { 0 } else { other });
            after[mover] = square;
            let key = after.iter().fold((mover + 1) % 3, |key, square| key * 100 + square);
            if numbers[key] == 0 {
                numbers[key] = states.len() as u32;
                states.push(((mover + 1) % 3, after));
            }
            numbers[key]
        }));
    }
    // Each seat's chance, and the turns to come.
    let (mut values, mut change) = (vec![[0.0_f64; 4]; states.len()], 1.0);
    (0..3).for_each(|seat| values[seat][seat] = 1.0);
    while change > 1e-10 {
        change = 0.0;
        for state in (3..states.len()).rev() {
            let add = |sums: [f64; 4], to: &u32| std::array::from_fn(|index| sums[index] + values[*to as usize][index]);
            let means = next[state].iter().fold([0.0, 0.0, 0.0, 6.0], add).map(|sum| sum / 6.0);
            change = means.iter().zip(values[state]).map(|(new, old)| (new - old).abs()).fold(change, f64::max);
            values[state] = means;
        }
    }
    values[3][0]
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// Each is timed once, because they take seconds.
pub fn against_a_plain_solver() {
    let (by_hand, plain) = timed(bump_by_hand);
    println!("solve on two threads; the plain solver takes {plain:.1} s for {BUMP}, on one");
    println!("  {:<58} {:>9} {:>7} {:>9} {:>10} {:>10}", "", "states", "seconds", "of plain", "states/s", "bytes each");
    for game in GAMES {
        let arguments = Vec::from_iter(["solve", "--json", "--jobs", "2"].into_iter().chain(game.split(' ')));
        let (printed, seconds) = timed(|| houserules(&arguments));
        let report: serde_json::Value = serde_json::from_slice(&printed).expect("the report is JSON");
        let [states, wins] =
            [&report["states"], &report["seats"][0]["win_rate"]].map(|own| own.as_f64().unwrap_or(f64::NAN));
        assert!(*game != BUMP || (wins - by_hand).abs() < 1e-8, "the two must have solved the same game");
        // Linux counts in KiB.
        let (ratio, rate, bytes) = (seconds / plain, states / seconds, peak_memory(&arguments) * 1024.0 / states);
        println!("  {game:<58} {states:9} {seconds:7.2} {ratio:9.3} {rate:10.0} {bytes:10.0}");
    }
}
