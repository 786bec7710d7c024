//! Writes a game whose rules ask much about squares and cards, as some bytes decide. Those are what shortcuts are for.

/// Each `%` and a letter is a part that is written in turn; see `Writer::part`. `%<` and a letter brings a new name into
/// scope, which `%=` repeats and `%.` takes out again.
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "%s.owner == %p", "%s.owner == nobody", "%s.owner != %p", "%s.is_lit", "%s.level == %n", "%s.level > 1", "%s.colour == 'red'",
    "%s.mark == 'x'", "%s.number > %n", "%s != game.spot", "%s.home == %p", "%s.colour in ['red', 'blue']", "%s.owner == %s.owner",
    "(%b and %b)", "(%b and %b)", "(%b or %b)", "(not %b)", "%n < %n", "%n == %n", "%n >= 2", "(if %b { %b } else { %b })",
    "any(%q: %b%.)", "any(%q: %b%.)", "all(%q: %b%.)", "any(%S)", "(%s in %S)", "is_own(%p, %s)", "has_lit(%S)",
    "(%s.owner != nobody and %s.owner.cash > 1)", "any(%k: %B%.)", "all(%k: %B%.)", "any(%C)", "(%c in %C)", "%B",
    "(%s.is_lit after { game.spot.is_lit = true })", "any(%<n in 1..6: board[%=].level > 0%.)",
];
const OF_GRIDS: &[&str] =
    &["%s.row == %n", "%s.column < %s.row", "ahead(%s, %d) == nowhere", "any(%<d in directions: %b%.)"];
const OF_CARDS: &[&str] =
    &["%c.suit == 'cups'", "%c.suit == game.suit", "%c.worth > %n", "%c == %c", "%c.rank <= %c.rank"];
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "2", "%s.level", "%s.number", "%s.colour.weight", "%p.seat", "%p.cash", "count(%S)", "count(%q: %b%.)", "sum(%q: %n%.)",
    "sum(%q: %=.number %% 5%.)", "max(%q: %=.number / 3%.)", "min(%q: if %b { %=.number } else { -2 }%.)", "(%n + %n)", "(7 / %n)",
    "(if %b { %n } else { %n })", "count(%C)", "count(%k: %B%.)", "sum(%k: %=.worth%.)", "max(%k: %=.worth%.)", "left(%c)",
];
const SQUARES: &[&str] = &[
    "game.spot",
    "first(%S + [game.spot])",
    "first(%S)",
    "last(%S)",
    "%S[2]",
    "%S[1 + %n %% 2]",
    "first(%q if %b%.)",
    "%s.twin",
];
#[rustfmt::skip]
const LISTS_OF_SQUARES: &[&str] = &[
    "squares", "(%q if %b%.)", "(%q if %b%.)", "(%q while %b%.)", "neighbours(%s)", "group(%s, %<s in squares if %b%.)",
    "(if %b { %S } else { %S })", "sorted(%q: 0 - %=.number%.)", "(%q: %=.twin%.)", "[%s, %s]", "owned(%p)", "some_or(%S, %S)",
    "(%q for %<s in neighbours(%s) if %b: %=%.%.)",
];
#[rustfmt::skip]
const LISTS_ON_GRIDS: &[&str] = &[
    "ray(%s, %d)", "ray(%s, %d)", "line(%s, %d)", "row(1 + %n %% 3)", "column(%p.seat)", "(%<s in ray(%s, %d) while %b%.)",
    "neighbours(%s, if %p.seat == 1 { ['north_east', 'east'] } else { ['west'] })", "group(%s, owned(%p), ['east', 'west'])",
];
const DIRECTIONS: &[&str] =
    &["game.way", "%p.forward", "%s.facing", "first(directions)", "directions[3]", "directions[5]"];
#[rustfmt::skip]
const LISTS_OF_CARDS: &[&str] = &[
    "%p.hand", "%p.hand", "game.stock", "(%k if %B%.)", "(%k if %B%.)", "sorted(%k: 20 * %=.suit.number + %=.rank.number%.)",
    "sorted(%k: %=.worth%.)", "(if %b { %C } else { %C })", "cards_or(%C, %C)", "pack", "(%k while %B%.)",
];
#[rustfmt::skip]
const STEPS: &[&str] = &[
    "game.pot = (game.pot + %n) %% 11", "game.pot = (game.pot + %n) %% 11", "if %b { player.cash += 1 }", "if %b { game.spot = %s }",
    "%s.level = %n %% 4", "if chance(1, 9) { %s.level = %n }", "%s.is_lit = %b", "%s.owner = nobody", "%s.colour = 'blue'",
    "%s.mark = 'x'", "for %q { %=.is_lit = not %=.is_lit%. }", "game.spot = random(%S + [game.spot])",
    "game.spot = random(%q if %b or %= == game.spot%.)", "if any(game.stock) { deal(game.stock, player.hand) }",
    "if any(player.hand) { put(last(player.hand), player.hand, game.stock) }", "add(%p.hand, %c)", "remove(game.stock, %c)",
    "shuffle(game.stock)", "player.hand = %C", "if chance(1, 20) { add(player.hand, none) }", "game.suit = %c.suit",
    "if any(player.hand) { player.hand[1] = %c }", "for %<c in several(player) { remove(player.hand, %=)%. }",
];
#[rustfmt::skip]
const BOARDS: &[&str] = &[
    "shape = 'grid', rows = 4, columns = 5", "shape = 'grid', rows = 8, columns = 8", "shape = 'grid', rows = 6, columns = 13",
    "shape = 'hex', rows = 5, columns = 5", "shape = 'hex', side = 3", "shape = 'hex', rows = 12, columns = 11",
    "shape = 'grid', rows = 3, columns = 3", "shape = 'ring', squares = 70", "shape = 'track', squares = 12",
];

/// It has a strategy `bold`, with a parameter `nerve`.
pub fn random_table(decisions: &[u8]) -> String {
    let mut writer = Writer { decisions, is_grid: false, scope: Vec::new(), names: 0 };
    let (board, players, copies) = (writer.one_of(BOARDS), writer.one_of(&["2", "3"]), writer.one_of(&["1", "1", "3"]));
    writer.is_grid = !board.contains("squares");
    let mut file = format!(
        r#"params.players = {players}
board = {{ {board} }}
enums.suit = ["cups", "coins", "swords"]
enums.rank = ["A", "B", "C", "D"]
enums.colour = {{ red.weight = 1, blue.weight = 3, green.weight = -2 }}
packs.pack = {{ of = ["rank", "suit"], copies = {copies}, cards = {{ Acups.worth = 5, Bcoins.worth = 1, Dswords.worth = 2 }} }}
state.game.pot = 0
state.game.spot = "squares[5]"
state.game.stock = "pack"
state.game.suit = "pack[2].suit"
state.player.cash = 1
state.player.hand = {{ type = "list of card" }}
state.square.owner = "if square.number % 3 == 0 {{ nobody }} else {{ players[1 + square.number % 2] }}"
state.square.home = "players[1 + square.number % 2]"
state.square.twin = "squares[1 + square.number % count(squares)]"
state.square.level = "square.number % 3"
state.square.is_lit = false
state.square.mark = "'.'"
state.square.colour = "first(colour)"
functions.is_own = {{ of = "who: player, place: square", is = "place.owner == who" }}
functions.owned = {{ of = "who: player", is = "s in squares if s.owner == who" }}
functions.has_lit = {{ of = "places: list of square", is = "any(places) and any(s in places: s.is_lit)" }}
functions.some_or = {{ of = "some: list of square, rest: list of square", is = "if any(some) {{ some }} else {{ rest }}" }}
functions.cards_or = {{ of = "some: list of card, rest: list of card", is = "if any(some) {{ some }} else {{ rest }}" }}
functions.left = {{ of = "kind: card", is = "count(c in game.stock if c == kind)" }}
strategies.bold = {{ params.nerve = 1, choices.place.prefer = "option.number % nerve" }}
rules.hands = {{ on = "setup", do = "shuffle(game.stock); for p in players {{ deal(game.stock, p.hand, 3) }}" }}
endings.over = {{ on = "round_end", when = "round >= 6", winners = "most(p in players: p.cash)" }}
"#
    );
    if writer.is_grid {
        file += "state.game.way = \"directions[2]\"\nstate.player.forward = \"directions[player.seat]\"\n";
        file += "state.square.facing = \"directions[1 + square.number % 4]\"\n";
        file += "rules.turn_round = { on = 'round_end', do = \"game.way = random(directions); game.spot.facing = game.way\" }\n";
    }
    file + &writer.play()
}

struct Writer<'d> {
    decisions: &'d [u8],
    is_grid: bool,
    /// Each name with the letter of its kind.
    scope: Vec<(char, String)>,
    names: usize,
}

impl Writer<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.decisions.split_off_first().map_or(0, |byte| usize::from(*byte) % count)
    }

    fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn play(&mut self) -> String {
        let places = self.one_of(&["%<s in squares if %b%.", "%S", "%<s in squares if %b or %= == game.spot%."]);
        let moves = self.one_of(&[
            "%<s in owned(player) for %<s in neighbours(%s) if %b: { from = %s, to = %= }%.%.",
            "%<s in squares if %b: { from = %=, to = %=.twin }%.",
        ]);
        let cards = self.one_of(&["%C", "cards_or(%k if %B%., player.hand)"]);
        let mut text = format!("choices.place = {{ options = \"{}\", pass = 'pass' }}\n", self.fill(places, 3));
        text += &format!("choices.move.options = \"{}\"\n", self.fill(moves, 2));
        text += &format!("choices.card.options = \"{}\"\n", self.fill(cards, 3));
        text += &format!("choices.several = {{ options = \"{}\", several = '0..2' }}\n", self.fill("%C", 2));
        let asking = [
            "let s = place(player); if s != nowhere { s.owner = player; game.spot = s }",
            "let m = move(player); m.to.owner = m.from.owner; m.from.owner = nobody",
            "if any(player.hand) { let c = card(player); remove(player.hand, c); add(game.stock, c) }",
        ];
        let first = self.one_of(&asking);
        text += &format!("rules.ask = {{ on = 'turn', do = \"{first}\" }}\n");
        for number in 0..3 {
            let step = self.one_of(STEPS);
            text += &format!("rules.r{number} = {{ on = 'turn', do = \"{}\" }}\n", self.fill(step, 3));
        }
        text
    }

    fn fill(&mut self, pattern: &str, depth: u32) -> String {
        let (mut text, mut letters, mut own) = (String::new(), pattern.chars(), Vec::new());
        let outer = self.scope.len();
        while let Some(letter) = letters.next() {
            if letter != '%' {
                text.push(letter);
                continue;
            }
            match letters.next().unwrap() {
                '%' => text.push('%'),
                '=' => text += own.last().map_or("", |(_, name): &(char, String)| name),
                '.' => {
                    own.pop();
                    self.scope.truncate(outer + own.len());
                }
                opening @ ('<' | 'q' | 'k') => {
                    let (kind, source) = match opening {
                        'q' => ('s', " in %S"),
                        'k' => ('c', " in %C"),
                        _ => (letters.next().unwrap(), ""),
                    };
                    self.names += 1;
                    own.push((kind, format!("{kind}{}", self.names)));
                    text += &own[own.len() - 1].1;
                    text += &self.fill(source, depth);
                }
                kind => {
                    // A name is in scope only after its list.
                    let is_in_its_list = text.rsplit(" in ").next().is_some_and(|rest| {
                        rest.len() < text.len()
                            && ![" if ", " while ", ": ", " { ", " for "].iter().any(|end| rest.contains(end))
                    });
                    self.scope.truncate(outer);
                    self.scope.extend(own.iter().take(own.len().saturating_sub(is_in_its_list.into())).cloned());
                    text += &self.part(kind, depth);
                }
            }
        }
        self.scope.truncate(outer);
        text
    }

    /// Mostly the innermost, so that what is asked differs from item to item.
    fn name_in_scope(&mut self, kind: char) -> Option<String> {
        let names =
            Vec::from_iter(self.scope.iter().rev().filter(|(own, _)| *own == kind).map(|(_, name)| name.clone()));
        names.get([0, 0, 0, 0, 0, 1, 1, 9][self.below(8)]).cloned()
    }

    fn part(&mut self, kind: char, depth: u32) -> String {
        if let Some(name) = self.name_in_scope(kind) {
            return name;
        }
        let on_grid = self.is_grid && self.below(3) == 1;
        let patterns: &[&str] = match (kind, depth) {
            ('p', _) => &["player", "player", "next(player)", "players[1]"],
            ('c', _) => &["pack[1]", "pack[5]", "first(player.hand + pack)"],
            ('s', 0 | 1) => &["game.spot"],
            ('d', 0) => &["game.way", "directions[4]"],
            ('n', 0) => &["1", "0", "game.pot", "player.seat"],
            ('b', 0) => &CONDITIONS[..13],
            ('S', 0) => &["squares", "neighbours(%s)"],
            ('C', 0) => &LISTS_OF_CARDS[..3],
            ('s', _) => SQUARES,
            ('d', _) => DIRECTIONS,
            ('n', _) => NUMBERS,
            ('b', _) if on_grid && self.below(3) == 1 => OF_GRIDS,
            ('b', _) => CONDITIONS,
            ('B', _) => OF_CARDS,
            ('S', _) if on_grid => LISTS_ON_GRIDS,
            ('S', _) => &LISTS_OF_SQUARES[..if self.below(3) == 0 { 1 } else { LISTS_OF_SQUARES.len() }],
            _ => LISTS_OF_CARDS,
        };
        let pattern = self.one_of(patterns);
        self.fill(pattern, depth.saturating_sub(1))
    }
}
