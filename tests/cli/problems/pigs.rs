//! A solution to tests/problems/pigs.toml, written from the statement, and mistakes that solvers make.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    DeckRunsDry,
    RewardAfterTheLastRebel,
    KingKeepsHisCrossbow,
    LoyalistFightsTheKing,
    NegatingShowsNothing,
    NegatingStartsAtTheNextPig,
    RebelDuelsTheNearestFoe,
    SuspectStaysSuspect,
    DeadDuellistPlaysOn,
    HandIsNotScannedAgain,
}
use Mistake::*;

pub const MISTAKES: [Mistake; 10] = [
    DeckRunsDry,
    RewardAfterTheLastRebel,
    KingKeepsHisCrossbow,
    LoyalistFightsTheKing,
    NegatingShowsNothing,
    NegatingStartsAtTheNextPig,
    RebelDuelsTheNearestFoe,
    SuspectStaysSuspect,
    DeadDuellistPlaysOn,
    HandIsNotScannedAgain,
];

#[derive(Default)]
struct Pig {
    is_rebel: bool,
    hand: Vec<char>,
    health: i32,
    is_armed: bool,
    is_shown: bool,
    is_suspect: bool,
}

struct Table {
    pigs: Vec<Pig>,
    deck: Vec<char>,
    drawn: usize,
    mistake: Option<Mistake>,
}

impl Table {
    fn makes(&self, mistake: Mistake) -> bool {
        self.mistake == Some(mistake)
    }

    fn is_over(&self) -> bool {
        self.pigs[0].health == 0 || !self.pigs.iter().any(|pig| pig.is_rebel && pig.health > 0)
    }

    fn others(&self, pig: usize) -> Vec<usize> {
        let count = self.pigs.len();
        (1..count).map(|step| (pig + step) % count).filter(|other| self.pigs[*other].health > 0).collect()
    }

    fn draw(&mut self, pig: usize, cards: usize) {
        for _ in 0..cards {
            if self.drawn < self.deck.len() || !self.makes(DeckRunsDry) {
                self.pigs[pig].hand.push(self.deck[self.drawn.min(self.deck.len() - 1)]);
            }
            self.drawn += 1;
        }
    }

    fn discard(&mut self, pig: usize, card: char) -> bool {
        let hand = &mut self.pigs[pig].hand;
        hand.iter().position(|held| *held == card).map(|at| hand.remove(at)).is_some()
    }

    fn hates(&self, pig: usize, other: usize) -> bool {
        let other = &self.pigs[other];
        let is_suspect = other.is_suspect && (!other.is_shown || self.makes(SuspectStaysSuspect));
        (other.is_shown && other.is_rebel != self.pigs[pig].is_rebel) || (pig == 0 && is_suspect)
    }

    fn hurt(&mut self, pig: usize, by: usize) {
        if self.pigs[pig].health > 1 || !self.discard(pig, 'P') {
            self.pigs[pig].health -= 1;
        }
        if self.pigs[pig].health > 0 || (self.is_over() && !self.makes(RewardAfterTheLastRebel)) {
            return;
        }
        if self.pigs[pig].is_rebel {
            self.draw(by, 3);
        } else if by == 0 {
            self.pigs[0].hand.clear();
            self.pigs[0].is_armed &= self.makes(KingKeepsHisCrossbow);
        }
    }

    /// Whether a pig of this side negates what `from` has played, and is not negated in turn.
    fn is_negated(&mut self, from: usize, by_a_rebel: bool) -> bool {
        let mut order = self.others(from);
        order.insert(if self.makes(NegatingStartsAtTheNextPig) { order.len() } else { 0 }, from);
        for pig in order {
            if self.pigs[pig].is_rebel == by_a_rebel && self.discard(pig, 'J') {
                self.pigs[pig].is_shown |= !self.makes(NegatingShowsNothing);
                return !self.is_negated(pig, !by_a_rebel);
            }
        }
        false
    }

    fn is_saved(&mut self, from: usize, target: usize) -> bool {
        self.pigs[target].is_shown && self.is_negated(from, self.pigs[target].is_rebel)
    }

    fn duel(&mut self, pig: usize, target: usize) {
        self.pigs[pig].is_shown = true;
        if self.is_saved(pig, target) {
            return;
        }
        let yields = pig == 0 && !self.pigs[target].is_rebel && !self.makes(LoyalistFightsTheKing);
        let (mut due, mut other) = (target, pig);
        while !yields && self.discard(due, 'K') {
            (due, other) = (other, due);
        }
        self.hurt(due, other);
    }

    fn raid(&mut self, pig: usize, answer: char) {
        for target in self.others(pig) {
            if !self.is_over() && !self.is_saved(pig, target) && !self.discard(target, answer) {
                self.hurt(target, pig);
                self.pigs[pig].is_suspect |= target == 0 && !self.pigs[pig].is_shown;
            }
        }
    }

    fn turn(&mut self, pig: usize) {
        self.draw(pig, 2);
        let (mut at, mut has_struck) = (0, false);
        while at < self.pigs[pig].hand.len() && !self.is_over() {
            if self.pigs[pig].health == 0 && !self.makes(DeadDuellistPlaysOn) {
                return;
            }
            let (card, others) = (self.pigs[pig].hand[at], self.others(pig));
            let mut foe = others.iter().copied().find(|other| self.hates(pig, *other));
            if self.pigs[pig].is_rebel && !self.makes(RebelDuelsTheNearestFoe) {
                foe = Some(0);
            }
            let is_playable = match card {
                'P' => self.pigs[pig].health < 4,
                'K' => (self.pigs[pig].is_armed || !has_struck) && self.hates(pig, others[0]),
                'F' => foe.is_some(),
                _ => "NWZ".contains(card),
            };
            if !is_playable {
                at += 1;
                continue;
            }
            self.pigs[pig].hand.remove(at);
            match card {
                'P' => self.pigs[pig].health += 1,
                'Z' => self.pigs[pig].is_armed = true,
                'F' => self.duel(pig, foe.unwrap()),
                'N' => self.raid(pig, 'K'),
                'W' => self.raid(pig, 'D'),
                _ => {
                    (has_struck, self.pigs[pig].is_shown) = (true, true);
                    if !self.discard(others[0], 'D') {
                        self.hurt(others[0], pig);
                    }
                }
            }
            if card == 'Z' || !self.makes(HandIsNotScannedAgain) {
                at = 0;
            }
        }
    }
}

pub fn solve(input: &str, mistake: Option<Mistake>) -> String {
    let words: Vec<&str> = input.split_whitespace().collect();
    let cards = |words: &[&str]| words.concat().chars().collect();
    let (seats, deck) = words[2..].split_at(5 * words[0].parse::<usize>().unwrap());
    let pig = |words: &[&str]| Pig {
        is_rebel: words[0] == "FP",
        hand: cards(&words[1..]),
        health: 4,
        is_shown: words[0] == "MP",
        ..Pig::default()
    };
    let mut table = Table { pigs: seats.chunks(5).map(pig).collect(), deck: cards(deck), drawn: 0, mistake };
    for pig in (0..table.pigs.len()).cycle().take(5000) {
        if !table.is_over() && table.pigs[pig].health > 0 {
            table.turn(pig);
        }
    }
    let mut output = String::from(if table.pigs[0].health > 0 { "MP\n" } else { "FP\n" });
    for pig in &table.pigs {
        let hand: Vec<String> = pig.hand.iter().map(char::to_string).collect();
        output += &if pig.health > 0 { hand.join(" ") + "\n" } else { "DEAD\n".to_owned() };
    }
    output
}
