//! A solution to tests/problems/minions.toml, written from the statement, and mistakes that solvers make.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    MinionLivesAtZero,
    HeroLivesAtZero,
    DeadDefenderDoesNotHitBack,
    NoDamageBreaksAShield,
    PoisonPassesAShield,
    PoisonWithoutAttackKills,
    DrainPassesFullHealth,
    NeighbourOfTheDeadIsNotBuried,
    RoomForSix,
    HeroStopsAtZero,
}
use Mistake::*;

pub const MISTAKES: [Mistake; 10] = [
    MinionLivesAtZero,
    HeroLivesAtZero,
    DeadDefenderDoesNotHitBack,
    NoDamageBreaksAShield,
    PoisonPassesAShield,
    PoisonWithoutAttackKills,
    DrainPassesFullHealth,
    NeighbourOfTheDeadIsNotBuried,
    RoomForSix,
    HeroStopsAtZero,
];

#[derive(Clone, Copy)]
struct Minion<'a> {
    attack: i32,
    health: i32,
    word: &'a str,
}

impl Minion<'_> {
    fn wound(&mut self, by: Minion<'_>, mistake: Option<Mistake>) {
        let is_poison = by.word == "poison" && (by.attack > 0 || mistake == Some(PoisonWithoutAttackKills));
        if self.word == "shield" && !(is_poison && mistake == Some(PoisonPassesAShield)) {
            if by.attack > 0 || mistake == Some(NoDamageBreaksAShield) {
                self.word = "plain";
            }
        } else if is_poison {
            self.health = -1;
        } else {
            self.health -= by.attack;
        }
    }
}

/// `None` is a crash.
pub fn solve(input: &str, mistake: Option<Mistake>) -> Option<String> {
    let makes = |one: Mistake| mistake == Some(one);
    let (mut heroes, mut sides, mut me) = ([30, 30], [Vec::<Minion<'_>>::new(), Vec::new()], 0);
    for line in input.lines().skip(1) {
        let words: Vec<&str> = line.split(' ').collect();
        let number = |at: usize| words[at].parse::<i32>().unwrap();
        let foe = 1 - me;
        match words[0] {
            "summon" => {
                let at = Some(number(1) as usize - 1).filter(|at| *at <= sides[me].len())?;
                sides[me].insert(at, Minion { attack: number(2), health: number(3), word: words[4] });
                sides[me].truncate(if makes(RoomForSix) { 6 } else { 7 });
            }
            "attack" => {
                let (from, to) = (number(1) as usize - 1, number(2) as usize);
                let attacker = *sides[me].get(from)?;
                if attacker.word == "drain" {
                    heroes[me] =
                        (heroes[me] + attacker.attack).min(if makes(DrainPassesFullHealth) { 9999 } else { 30 });
                }
                if to == 0 {
                    heroes[foe] -= attacker.attack;
                } else {
                    sides[foe].get_mut(to - 1)?.wound(attacker, mistake);
                    let defender = sides[foe][to - 1];
                    if defender.health > 0 || !makes(DeadDefenderDoesNotHitBack) {
                        sides[me][from].wound(defender, mistake);
                    }
                }
            }
            "blast" => {
                let spell = Minion { attack: number(1), health: 0, word: "plain" };
                sides[foe].iter_mut().for_each(|minion| minion.wound(spell, mistake));
                heroes[me] -= 1;
            }
            _ => me = foe,
        }
        for side in &mut sides {
            let mut at = 0;
            while at < side.len() {
                if side[at].health < i32::from(!makes(MinionLivesAtZero)) {
                    side.remove(at);
                    at += usize::from(makes(NeighbourOfTheDeadIsNotBuried));
                } else {
                    at += 1;
                }
            }
        }
    }
    let is_dead = |hero: usize| heroes[hero] < i32::from(!makes(HeroLivesAtZero));
    let mut output = format!("{}\n", i32::from(is_dead(1)) - i32::from(is_dead(0)));
    for (hero, side) in heroes.into_iter().zip(sides) {
        output += &format!("{}\n{}", if makes(HeroStopsAtZero) { hero.max(0) } else { hero }, side.len());
        output.extend(side.iter().map(|minion| format!(" {}", minion.health)));
        output.push('\n');
    }
    Some(output)
}
