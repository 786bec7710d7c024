//! `estates` and `chutes` against small, plain models of their rules, on seeded random inputs.

use std::fmt::Write;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::harness::{Folder, folder};

struct Random(SplitMix64);

impl Random {
    fn between(&mut self, low: i64, high: i64) -> i64 {
        low + (self.0.next_u64() % (high - low + 1) as u64) as i64
    }

    fn index(&mut self, count: usize) -> usize {
        self.between(0, count as i64 - 1) as usize
    }
}

fn words(numbers: &[impl ToString]) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Copy)]
struct Estates {
    start_cash: i64,
    bonus: i64,
    fine: i64,
    estate_price: i64,
    toll_per_round: i64,
    round_limit: i64,
    delay_uses_number: bool,
    inheriting_resets_toll: bool,
}

const ESTATES: Estates = Estates {
    start_cash: 300,
    bonus: 50,
    fine: 50,
    estate_price: 100,
    toll_per_round: 5,
    round_limit: 1000,
    delay_uses_number: false,
    inheriting_resets_toll: true,
};

impl Estates {
    fn play(self, tiles: &[u8], starts: &[usize], numbers: &[usize]) -> String {
        let (mut at, mut cash, mut out, mut delayed) = (starts.to_vec(), [self.start_cash; 4], [false; 4], [false; 4]);
        let mut owners: Vec<Option<(usize, i64)>> = vec![None; 64];
        let mut numbers = numbers.iter().cycle();
        for (round, p) in (1..=self.round_limit).flat_map(|round| (0..4).map(move |p| (round, p))) {
            if out[p] || out.iter().filter(|out| !**out).count() == 1 {
                continue;
            } else if std::mem::take(&mut delayed[p]) {
                if self.delay_uses_number {
                    numbers.next();
                }
                continue;
            }
            for left in (0..*numbers.next().unwrap()).rev() {
                at[p] = at[p] % 64 + 1;
                let mut debt = (0, None);
                match (tiles[at[p] - 1], owners[at[p] - 1]) {
                    (b'E', None) if cash[p] >= self.estate_price => {
                        (cash[p], owners[at[p] - 1]) = (cash[p] - self.estate_price, Some((p, round)))
                    }
                    (b'E', Some((owner, since))) if owner != p => {
                        debt = (self.toll_per_round * (round - since), Some(owner))
                    }
                    (b'B', _) if left == 0 => cash[p] += self.bonus,
                    (b'P', _) if left == 0 => debt = (self.fine, None),
                    (b'D', _) if left == 0 => delayed[p] = true,
                    _ => {}
                }
                let (paid, creditor) = (debt.0.min(cash[p]), debt.1);
                cash[p] -= paid;
                creditor.into_iter().for_each(|creditor| cash[creditor] += paid);
                if paid < debt.0 {
                    out[p] = true;
                    for estate in owners.iter_mut().filter(|estate| estate.is_some_and(|(owner, _)| owner == p)) {
                        *estate = creditor
                            .map(|heir| (heir, if self.inheriting_resets_toll { round } else { estate.unwrap().1 }));
                    }
                    break;
                }
            }
        }
        let line = |p: usize| match out[p] {
            true => format!("Player {}: Eliminated\n", p + 1),
            false => format!(
                "Player {}: Cash={}, Estates={}\n",
                p + 1,
                cash[p],
                owners.iter().flatten().filter(|(owner, _)| *owner == p).count()
            ),
        };
        (0..4).map(line).collect()
    }

    fn cases(self) -> Folder {
        let mut random = Random(SplitMix64::seed_from_u64(1));
        (0..60).fold(folder(), |cases, case| {
            let mix: &[u8] = [&b"NBPDE"[..], b"NNNNNNBBBE", b"NEEBBD", b"NNNNNNNNNNNNNNBBPE"][case % 4];
            let starts: Vec<usize> = (0..4).map(|_| 1 + random.index(64)).collect();
            let tiles: Vec<u8> = (1..=64)
                .map(|square| if starts.contains(&square) { b'N' } else { mix[random.index(mix.len())] })
                .collect();
            let numbers: Vec<usize> = (0..=random.index(20)).map(|_| 1 + random.index([6, 64, 12][case % 3])).collect();
            let rows: Vec<_> = tiles.chunks(8).map(String::from_utf8_lossy).collect();
            let input = format!("{}\n{}\n{}\n{}\n", rows.join("\n"), words(&starts), numbers.len(), words(&numbers));
            cases.file(&format!("{case}.in"), input).file(&format!("{case}.ans"), self.play(&tiles, &starts, &numbers))
        })
    }
}

#[test]
fn estates_agrees_with_its_model() {
    assert_eq!(ESTATES.cases().run("check estates . --strict --compare exact --json").status(0).json()["passed"], 60);
}

/// The cases pass with the setting, given either way, and some fail without it.
fn assert_takes_effect(cases: Folder, game: &str, setting: &str) {
    let cases = cases.file("variant.toml", format!("extends = \"{game}\"\n[params]\n{setting}\n"));
    cases.run(&format!("check {game} . --set {setting}")).status(0);
    cases.run("check variant.toml .").status(0);
    cases.run(&format!("check {game} .")).status(1);
}

#[test]
fn every_parameter_of_estates_takes_effect() {
    for (setting, model) in [
        ("start_cash=120", Estates { start_cash: 120, ..ESTATES }),
        ("bonus=7", Estates { bonus: 7, ..ESTATES }),
        ("fine=200", Estates { fine: 200, ..ESTATES }),
        ("estate_price=150", Estates { estate_price: 150, ..ESTATES }),
        ("toll_per_round=1", Estates { toll_per_round: 1, ..ESTATES }),
        ("round_limit=3", Estates { round_limit: 3, ..ESTATES }),
        ("delay_uses_number=true", Estates { delay_uses_number: true, ..ESTATES }),
        ("inheriting_resets_toll=false", Estates { inheriting_resets_toll: false, ..ESTATES }),
    ] {
        assert_takes_effect(model.cases(), "estates", setting);
    }
}

#[test]
fn parameters_of_random_play_take_effect() {
    let variants = folder()
        .file("die.toml", "extends = 'estates'\nparams.die_sides = 1")
        .file("alone.toml", "extends = 'chutes'\nparams.players = 1");
    for rules in ["estates --set die_sides=1", "die.toml"] {
        let story = variants.run(&format!("run {rules} --random --trace")).status(0).stderr;
        assert!(story.contains("moves 1 square,") && !story.contains("squares, from"));
    }
    for rules in ["chutes --set players=1", "alone.toml"] {
        assert_eq!(
            variants.run(&format!("simulate {rules} --games 5 --json")).json()["seats"].as_array().unwrap().len(),
            1
        );
    }
}

/// The winner's seat; `None` if the throws run out or the game is stuck.
fn chutes(
    [skip_uses, overshoot_uses]: [bool; 2],
    throws: &[i64],
    players: usize,
    links: &[(i64, i64)],
    specials: &[i64],
) -> Option<usize> {
    let (mut at, mut misses, mut used, mut refusals, mut p) = (vec![0; players], vec![false; players], 0, 0, 0);
    loop {
        let before = used;
        let mut again = false;
        if std::mem::take(&mut misses[p]) {
            used += usize::from(skip_uses);
        } else if at[p] + throws.get(used)? > 100 {
            used += usize::from(overshoot_uses);
        } else {
            let square = at[p] + throws[used];
            at[p] = links.iter().find(|(from, _)| *from == square).map_or(square, |(_, to)| *to);
            (used, again, misses[p]) = (used + 1, specials.contains(&square), specials.contains(&-square));
        }
        refusals = if used == before { refusals + 1 } else { 0 };
        if at[p] == 100 || refusals > 2 * players {
            return (at[p] == 100).then_some(p + 1);
        }
        p = if again { p } else { (p + 1) % players };
    }
}

/// Inputs whose game cannot finish are in `endless`.
fn chutes_cases(reading: [bool; 2]) -> (Folder, Folder) {
    let mut random = Random(SplitMix64::seed_from_u64(2));
    let (mut cases, mut endless) = (folder(), folder());
    for case in 0..200 {
        let throws: Vec<i64> = (0..random.between(50, 500)).map(|_| random.between(1, 6)).collect();
        let (players, mut free) = (2 + random.index(4), (1..100).collect::<Vec<i64>>());
        let mut take = |random: &mut Random| free.swap_remove(random.index(free.len()));
        let mut links: Vec<(i64, i64)> =
            (0..random.index(12)).map(|_| (take(&mut random), take(&mut random))).collect();
        links.extend(links.first().map(|(from, _)| (take(&mut random), if case % 2 == 0 { *from } else { 100 })));
        let specials: Vec<i64> = (0..random.index(25)).map(|_| take(&mut random) * [1, -1][random.index(2)]).collect();
        let mut input = format!("{} 0\n{players}\n", words(&throws));
        links.iter().for_each(|(from, to)| writeln!(input, "{from} {to}").unwrap());
        writeln!(input, "0 0\n{} 0\n0", words(&specials)).unwrap();
        match chutes(reading, &throws, players, &links, &specials) {
            Some(winner) => {
                cases = cases.file(&format!("{case}.in"), input).file(&format!("{case}.ans"), format!("{winner}\n"))
            }
            None => endless = endless.file(&format!("{case}.in"), input),
        }
    }
    (cases, endless)
}

#[test]
fn each_reading_of_chutes_agrees_with_its_model() {
    for (game, reading) in
        [("chutes", [true, true]), ("chutes-handover", [true, false]), ("chutes-tabletop", [false, true])]
    {
        let (cases, endless) = chutes_cases(reading);
        let passed = cases.run(&format!("check {game} . --json")).status(0).json()["passed"].as_u64().unwrap();
        assert!(passed > 100);
        assert_eq!(endless.run(&format!("check {game} . --json")).json()["errors"], 200 - passed);
    }
}

#[test]
fn both_switches_of_chutes_take_effect() {
    assert_takes_effect(chutes_cases([false, true]).0, "chutes", "skip_uses_throw=false");
    assert_takes_effect(chutes_cases([true, false]).0, "chutes", "overshoot_uses_throw=false");
}
