//! Writes a rule file that uses a little of everything, as some bytes decide. Nearly all are valid, and many have faults
//! in play. It needs nothing of the crate, so that tests of the binary can use it too.

use std::fmt::Write;

/// The parts that the last release lacks. They are left out for a comparison with it.
const UNRELEASED: [&str; 11] =
    ["insert(", "show(", "few(", "axes", "first = ", "until = ", "hex", ".plan", "offer(", "pairs(", "distance("];

pub fn random_rules(decisions: &[u8], has_choices: bool, is_released: bool) -> String {
    let mut writer = Writer {
        decisions,
        is_graph: false,
        is_grid: false,
        has_choices,
        is_released,
        scope: Scope::default(),
        names: 0,
    };
    let choices = if has_choices { writer.choices() } else { String::new() };
    let components = writer.components();
    writer.game() + &choices + &components
}

/// What the code that is being written may use.
#[derive(Clone, Default)]
struct Scope {
    numbers: Vec<String>,
    /// Those of the numbers that may be assigned.
    variables: Vec<String>,
    players: Vec<String>,
    squares: Vec<String>,
    may_draw: bool,
    may_change: bool,
    is_in_loop: bool,
}

struct Writer<'d> {
    decisions: &'d [u8],
    is_graph: bool,
    is_grid: bool,
    has_choices: bool,
    is_released: bool,
    scope: Scope,
    names: usize,
}

/// Each `%` and a letter in these is a part that is written in turn; see `Writer::part`.
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "(%n + %n)", "(%n - %n)", "(%n * %n)", "(%n / %n)", "(%n %% %n)", "(%n / 3)", "(%n %% 4)", "min(%n, %n)", "max(%n, %n)",
    "abs(%n)", "(if %b { %n } else { %n })", "%p.cash", "%p.cash", "%p.seat", "%p.trust[%p]", "%p.fuse", "%s.number", "%s.level",
    "count(%l)", "count(%P)", "sum(%l)", "count(%q)", "sum(%q: %n%.)", "max(%r: %n%.)", "min(%l)", "first(%l)", "last(%l)", "%l[%n]",
    "twice(%n)", "prices[1 + %n %% 3]", "%t.number", "first(links).to", "peek(die)", "peek(pack)",
];
const DRAWN_NUMBERS: &[&str] = &["random(%n..%n)", "random(1..4)", "random(%l)"];
const TAKEN_NUMBERS: &[&str] = &["roll(die)", "roll(die)", "roll(pack)", "take(game.pile)", "take(%p.hand)"];
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "%n < %n", "%n <= %n", "%n > %n", "%n >= %n", "%n == %n", "%n != %n", "(%b and %b)", "(%b or %b)", "(not %b)", "%p == %p",
    "%p != %p", "%p.alive", "%p.flag", "%s == %s", "%t == 'a'", "%s.owner == nobody", "(%n in %l)", "(%p in %P)", "(%n in 1..%n)",
    "any(%q)", "any(%r: %b%.)", "all(%r: %b%.)", "any(%l)", "%l == %l", "%p.role == 'seer'", "%p.camp == 'good'", "is_on",
    "peek(chit) == 'go'",
];
const PLAYERS: &[&str] = &[
    "next(%p)",
    "previous(%p)",
    "players[1]",
    "first(living)",
    "last(%P)",
    "%s.owner",
    "(if %b { %p } else { %p })",
    "players[%n]",
];
#[rustfmt::skip]
const LISTS: &[&str] = &[
    "game.pile", "%p.hand", "prices", "[%n, %n]", "(1..%n %% 9)", "(%n %% 5..4)", "(%r: %n%.)", "(%R if %b%.)", "sorted(%R: %n%.)",
    "most(%R: %n%.)", "least(%R: %n%.)", "sole(%l)",
];
const PLAYER_LISTS: &[&str] = &["living", "players", "(%Q if %b%.)", "most(%Q: %n%.)", "sorted(%Q: %n%.)", "[%p, %p]"];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "%p.cash += %n", "%p.cash -= %n", "%p.cash = %n", "game.pot += %n", "game.pot = %n %% 7", "%s.level += 1", "%s.owner = %p",
    "%p.trust[%p] += %n", "%p.flag = %b", "%p.square = %s", "%p.fuse = 2", "game.clock = 3", "pay(%p, %n)", "pay(%p, %n)", "ask(%p)",
    "land(%p)", "%w", "%w", "if %b { %d }", "if %b { %d } else { %d }", "if %b { stop }", "if %b { eliminate(%p) }",
    "%p.turns_to_miss += 1", "if chance(1, 3) { %p.extra_turns += 1 }", "repeat %n %% 4 { %D }", "for %q { %D%. }", "for %R { %D%. }",
    "for %Q { %D%. }", "while game.pot < %n { game.pot += 1; %D }", "match roll(chit) { 'go' { %d } 'jail' { %d } else { } }",
    "add(game.pile, %n)", "add(%p.hand, %l)", "remove(%p.hand, %n)", "shuffle(game.pile)", "%p.hand = %l", "clear(%p.hand)",
    "game.pile[%n] = %n", "%p.hand = take(game.pile, %n %% 3)", "%v", "%v", "%a", "%a", "print '%T'", "say '%T'", "warn '%T'",
    "%s.tile = 'b'", "if %b { %p.role = 'seer' }", "if %b and %b { fail '%T' }",
];
#[rustfmt::skip]
const COMPOUND_NUMBERS: &[&str] = &[
    "count(%L)", "%c.n", "sum(%c.l)", "%c.z", "count(%p.camp.living)", "%p.camp.fame", "peek(face).worth", "peek(fixed)",
    "count(x in %l for y in 1..3 if y < x)", "sum(x in %L: count(x))", "last(game.notes).n",
];
const COMPOUND_CONDITIONS: &[&str] =
    &["%L == %L", "(%l in %L)", "%c == %c", "(%c in game.notes)", "text(%n) == '2'", "next(%p, %P) == %p"];
#[rustfmt::skip]
const COMPOUND_LISTS: &[&str] = &[
    "reversed(%l)", "%l[1..1]", "first(%L)", "%L[1 + %n %% 2]", "%c.l", "(x in %L for y in x: y)", "sorted(x in %l: [x %% 2, text(x)])",
    "(x in most(x in game.notes: [x.n, x.l]): x.z)",
];
#[rustfmt::skip]
const NESTED_LISTS: &[&str] = &[
    "game.rows", "[[1, 2], [], [3]]", "[%l, %l]", "subsets(prices)", "subsets(1..5, %n)", "sorted(%L)", "reversed(%L)",
    "(x in %L if any(x))", "(x in 1..3: %l)", "%L[1..1]", "sole(%L)",
];
const RECORDS: &[&str] = &["game.note", "first(game.notes)", "{ n = %n, l = %l, z = %n }"];
#[rustfmt::skip]
const COMPOUND_STATEMENTS: &[&str] = &[
    "add(game.rows, %l)", "game.rows = %L", "add(game.rows[1], %n)", "game.rows[2] = %l", "remove(game.rows, %l)", "shuffle(game.rows)",
    "game.pile = take(game.rows)", "add(game.rows, take(game.rows, 2))", "game.note = %c", "game.note.z += %n", "add(game.note.l, %n)",
    "add(game.notes, %c)", "game.notes[1].l = random(%L)", "for x in %L { %D; game.pot += count(x) }", "hand_over(%p, %l)",
    "revive(%p)", "give_turn(%p)", "reverse_order()", "%p.camp.fame += roll(fixed)", "print '{game.rows} {game.notes} {text(game.pot)}'",
];
#[rustfmt::skip]
const BOX_NUMBERS: &[&str] = &[
    "count(%p.pieces)", "count(%s.pieces)", "%m.age", "count(%p.cards)", "first(game.stock).worth",
    "count(x in %l while x < %n)", "longest_run(x in %l: x > %n)", "count(x in %L while any(x))",
];
#[rustfmt::skip]
const BOX_STATEMENTS: &[&str] = &[
    "%m.square = %s", "%m.square = nowhere", "%m.age += 1", "%m.kind = 'king'", "%m.owner = %p", "land(%m)", "deal(game.stock, %p.cards, %n %% 3)",
    "put(first(%p.cards), %p.cards, game.stock)", "put('joker', %p.cards)", "insert(%p.hand, 1 + %n %% 2, %n)", "insert(game.rows, 1, %l)", "show(%p, first(game.stock))",
    "print '{last(pieces)} {game.stock} {last(squares).name}'", "%p.plan += %n", "%p.cash += %p.plan %% 3", "say '{%p.plan}'",
];
#[rustfmt::skip]
const TRIED_NUMBERS: &[&str] = &[
    "count(group(%s, x in squares if x.level < %n))", "count(group(%s, [%s, %s] + neighbours(%s)))", "sum(%l + %l)", "count(%L + [%l])",
    "(game.pot + %p.cash after { %p.cash += %n; if %b { game.pot = %p.cash } else { %p.cash = 1 } })",
    "(%p.trust[%p] + sum(x in squares: x.level) after { let s = %s; s.level = %n; %p.trust[%p] = s.level })",
    "(sum(x in squares: x.level) + %p.cash after { for s in neighbours(%s) if %b { s.level += %n; %p.cash += s.level } })",
    "(game.pot + %p.trust[%p] after { let n = %n %% 5; while n > 0 { n -= 1; %p.trust[%p] += n; if %b { break }; game.pot += 2 } })",
    "(sum(%p.hand) + count(%L) after { repeat %n %% 3 { add(%p.hand, take(game.pile)) }; add(game.rows, %l); game.note.z = %n })",
    "(sum(c in game.stock: c.worth) after { deal(game.stock, game.stock, 2); put('ace', game.stock); %p.camp.fame += 1 })",
    "(count(%s.pieces) after { for m in %p.pieces { m.square = %s; m.age += 1 } })",
];
const MEN: &[&str] = &["pieces[1]", "last(%p.pieces)", "first(%p.pieces)"];
#[rustfmt::skip]
const GRID_SQUARES: &[&str] = &[
    "ahead(%s, 'east')", "at(1 + %n %% 4, 2)", "first(x in column(%s.column) if x.level < %n)", "last(line(%s, directions[1 + %n %% 8]))",
    "first(neighbours(%s, axes))", "last(x in row(%s.row) while x.level < 2)", "board[1 + count(ray(%s, 'south_west'))]",
    "board[1 + distance(%s, %s)]", "last(group(%s, squares, axes))",
];
const DICE: &[&str] = &[
    "sides = 6",
    "sides = 6",
    "sides = 2",
    "sides = 30",
    "min = -3, max = 4",
    "sides = 3, count = 2",
    "faces = [1, 2, 2, 5]",
];
const TRACKS: &[&str] = &["shape = 'ring'", "past_end = 'stop'", "past_end = 'stay'", "past_end = 'bounce'"];
const TILE_EFFECTS: &[&str] =
    &["player.square = 3", "player.square = square.link", "player.square = square.link", "%d", "%d"];

impl Writer<'_> {
    /// Once the decisions are used up, each is the first choice, which is always a simple one.
    fn below(&mut self, count: usize) -> usize {
        self.decisions.split_off_first().map_or(0, |decision| usize::from(*decision) % count)
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn fill(&mut self, pattern: &str, depth: u32) -> String {
        let (mut text, mut characters, outer) = (String::new(), pattern.chars(), self.scope.clone());
        while let Some(character) = characters.next() {
            match (character == '%').then(|| characters.next()).flatten() {
                None => text.push(character),
                Some('%') => text.push('%'),
                // The end of a query, and of the name that it gave.
                Some('.') => self.scope = outer.clone(),
                Some(kind) => text += &self.part(kind, depth.saturating_sub(1)),
            }
        }
        self.scope = outer;
        text
    }

    fn words<'w>(&mut self, choices: &[&'w str]) -> &'w str {
        let is_left_out = |words: &str| self.is_released && UNRELEASED.iter().any(|new| words.contains(new));
        let choices = Vec::from_iter(choices.iter().copied().filter(|words| !is_left_out(words)));
        self.one_of(&choices)
    }

    fn fill_one_of(&mut self, patterns: &[&str], depth: u32) -> String {
        let pattern = self.words(patterns);
        self.fill(pattern, depth)
    }

    fn new_name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn part(&mut self, kind: char, depth: u32) -> String {
        let is_leaf = depth == 0 || self.below(3) == 0;
        let is_rare = !is_leaf && self.below(8) == 7;
        match kind {
            'n' if is_rare && !self.is_released && self.below(3) == 2 => self.tried_number(depth),
            'n' if is_rare && self.scope.may_change && self.has_choices => self.fill_one_of(
                &[
                    "sum(some(%p))",
                    "count(few(%p))",
                    "(if offer(%p) == none { 0 } else { 1 })",
                    "sum(x in pairs(%p): x.n)",
                ],
                depth,
            ),
            'n' if is_rare && self.below(3) == 0 => self.fill_one_of(BOX_NUMBERS, depth),
            'n' if is_rare => self.fill_one_of(COMPOUND_NUMBERS, depth),
            'm' if self.scope.may_change && self.has_choices && self.below(3) == 0 => self.fill("which(%p)", depth),
            'm' => self.fill_one_of(MEN, depth),
            's' if is_rare && !self.is_graph => self.fill("ahead(%m, %n %% 5)", depth),
            'w' if !self.is_graph && self.below(2) == 0 => self.fill("walk(%m, %n %% 9 - 1)", depth),
            'b' if is_rare => self.fill_one_of(COMPOUND_CONDITIONS, depth),
            'l' if is_rare => self.fill_one_of(COMPOUND_LISTS, depth),
            'L' => self.fill_one_of(if is_leaf { &NESTED_LISTS[..2] } else { NESTED_LISTS }, depth),
            'c' => self.fill_one_of(if is_leaf { &RECORDS[..2] } else { RECORDS }, depth),
            'n' if is_leaf => {
                let plain = ["1", "2", "3", "0", "5", "-1", "round", "turns", "game.pot", "size"].map(str::to_owned);
                let rare = if self.below(80) == 79 { vec!["4611686018427387904".to_owned()] } else { Vec::new() };
                self.one_of(&if rare.is_empty() { [&plain, self.scope.numbers.as_slice()].concat() } else { rare })
            }
            'n' => match self.below(8) {
                5 if self.scope.may_change && self.has_choices => {
                    self.fill_one_of(&["bid(%p, size)", "aim(%p).cash"], depth)
                }
                6 if self.scope.may_draw => self.fill_one_of(DRAWN_NUMBERS, depth),
                7 if self.scope.may_change => self.fill_one_of(TAKEN_NUMBERS, depth),
                _ => self.fill_one_of(NUMBERS, depth),
            },
            'b' if self.scope.may_draw && self.below(8) == 7 => self.fill("chance(1, 2 + %n %% 3)", depth),
            'b' if self.scope.may_change && self.has_choices && self.below(4) == 3 => self.fill("dare(%p)", depth),
            'b' => self.fill_one_of(if depth == 0 { &CONDITIONS[..6] } else { CONDITIONS }, depth),
            'p' if (is_leaf || self.below(2) == 0) && !self.scope.players.is_empty() => {
                self.one_of(&self.scope.players.clone())
            }
            'p' if is_leaf => "players[1]".to_owned(),
            'p' => self.fill_one_of(PLAYERS, depth),
            's' if is_leaf && !self.scope.squares.is_empty() => self.one_of(&self.scope.squares.clone()),
            's' if is_leaf => self.fill("%p.square", depth),
            's' if self.is_grid => self.fill_one_of(GRID_SQUARES, depth),
            's' if self.is_graph => {
                let ways = ["first(neighbours(%s))", "board[1 + distance(%s, %s, 'road') %% 5]", "toward(%s, %s)"];
                self.fill_one_of(&ways[..if self.scope.may_draw { 3 } else { 2 }], depth)
            }
            's' => {
                self.fill_one_of(&["ahead(%s, %n)", "%s.link", "next_tile(%s, 'a')", "board[%n]", "%p.square"], depth)
            }
            't' => self.fill("%s.tile", depth),
            'l' if is_leaf => self.one_of(&["prices", "game.pile", "(1..3)"]).to_owned(),
            'l' if self.scope.may_draw && self.below(8) == 7 => self.fill("shuffled(%l)", depth),
            'l' => self.fill_one_of(LISTS, depth),
            'P' if is_leaf => "living".to_owned(),
            'P' => self.fill_one_of(PLAYER_LISTS, depth),
            'q' | 'r' | 'Q' | 'R' => self.query(kind, depth),
            'd' | 'D' => self.block(kind == 'D', depth),
            'w' if self.is_graph => self.fill("%p.square = toward(%s, %s); land(%p)", depth),
            'w' => self.fill_one_of(&["walk(%p, %n %% 9)", "walk(%p, -2)", "walk(%p, roll(die))"], depth),
            'a' if !self.scope.variables.is_empty() => {
                let variable = self.one_of(&self.scope.variables.clone());
                format!("{variable} {}= {}", self.one_of(&["+", "", "-", "%"]), self.fill("%n", depth + 1))
            }
            'a' | 'v' => self.variable(depth),
            _ => self.template(depth),
        }
    }

    /// Groups and `after` only read.
    fn tried_number(&mut self, depth: u32) -> String {
        let outer = self.scope.clone();
        (self.scope.may_draw, self.scope.may_change) = (false, false);
        let number = self.fill_one_of(TRIED_NUMBERS, depth);
        self.scope = outer;
        number
    }

    /// `Q` and `R` go through players and numbers, and `r` through anything; `q` has a filter too. The name stays in scope.
    fn query(&mut self, kind: char, depth: u32) -> String {
        let (name, source) =
            (self.new_name(), if matches!(kind, 'q' | 'r') { self.one_of(&['Q', 'Q', 'R', 'S']) } else { kind });
        let list = match source {
            'Q' => self.fill("%P", depth),
            'R' => self.fill("%l", depth),
            _ => "squares".to_owned(),
        };
        match source {
            'Q' => self.scope.players.push(name.clone()),
            'R' => self.scope.numbers.push(name.clone()),
            _ => self.scope.squares.push(name.clone()),
        }
        // A list that its own query changes was once gone through wrongly.
        self.scope.may_change &= kind != 'r' && source != 'R';
        let may_change = std::mem::replace(&mut self.scope.may_change, false);
        let filter = match kind {
            'q' if source == 'Q' && self.below(2) == 0 => self.fill(&format!(" if {name}.cash > %n"), 0),
            'q' => self.fill(" if %b", depth + 1),
            _ => String::new(),
        };
        self.scope.may_change = may_change;
        format!("{name} in {list}{filter}")
    }

    fn variable(&mut self, depth: u32) -> String {
        let name = self.new_name();
        let is_list = self.below(4) == 3;
        let value = self.fill(if is_list { "%l" } else { "%n" }, depth + 1);
        let outer = self.scope.clone();
        self.scope.numbers.push(if is_list { format!("sum({name})") } else { name.clone() });
        self.scope.variables.extend((!is_list).then(|| name.clone()));
        let rest = self.block(false, depth);
        self.scope = outer;
        format!("let {name} = {value}; {rest}")
    }

    fn block(&mut self, is_loop: bool, depth: u32) -> String {
        let outer = self.scope.clone();
        self.scope.is_in_loop |= is_loop;
        let statement = |_| match depth {
            _ if self.scope.is_in_loop && self.below(8) == 7 => self.fill("if %b { break }", 2),
            _ if self.below(8) == 7 => self.fill_one_of(BOX_STATEMENTS, depth.max(2)),
            _ if self.below(4) == 3 => {
                let simple = &COMPOUND_STATEMENTS[..if depth == 0 { 13 } else { COMPOUND_STATEMENTS.len() }];
                self.fill_one_of(simple, depth.max(2))
            }
            0 => self.fill_one_of(&STATEMENTS[..16], 2),
            _ => self.fill_one_of(STATEMENTS, depth),
        };
        let statements: Vec<String> = (0..1 + depth / 2).map(statement).collect();
        self.scope = outer;
        statements.join("; ")
    }

    /// It has no quotes, so that it can stand between some.
    fn template(&mut self, depth: u32) -> String {
        let outer = self.scope.clone();
        (self.scope.may_draw, self.scope.may_change) = (false, false);
        let text = self.fill_one_of(&["{%p} has {%n}", "{%l}, {%P}", "{%s} {peek(pack)} {peek(die)}"], depth.min(2));
        self.scope = outer;
        if text.contains('\'') { "text".to_owned() } else { text }
    }

    fn rule(&mut self, path: &str, event: &str, effects: &[&str]) -> String {
        let has_player = !matches!(event, "setup" | "round_start" | "round_end" | "end" | "game.clock" | "dusk");
        self.scope = Scope { may_draw: true, ..Scope::default() };
        self.scope.players.extend(
            (has_player || path.starts_with("roles") || path.starts_with("camps")).then(|| "player".to_owned()),
        );
        self.scope
            .squares
            .extend((matches!(event, "land" | "enter") || path.starts_with("tiles")).then(|| "square".to_owned()));
        if event == "pay" {
            self.scope.numbers.push("amount".to_owned());
            self.scope.variables.push("amount".to_owned());
        }
        if event.starts_with("dice.") {
            self.scope.numbers.push("face".to_owned());
        }
        if matches!(event, "land" | "enter") {
            self.scope.numbers.extend(["move.steps", "move.direction"].map(str::to_owned));
            self.scope.squares.push("move.from".to_owned());
        }
        let mut rule = format!("[{path}.{}]\non = '{event}'\n", self.new_name());
        for (key, kind) in [("for", 'q'), ("when", 'b'), ("pick", 'q'), ("say", 'T')] {
            if self.below(if key == "when" { 3 } else { 7 }) == 2 {
                let _ = writeln!(rule, "{key} = \"{}\"", self.part(kind, 2));
            }
        }
        self.scope.may_change = true;
        let depth = 2 + self.below(3) as u32;
        rule + &format!("do = \"{}\"\n", self.fill_one_of(effects, depth))
    }

    fn ending(&mut self, path: &str) -> String {
        let event = self.one_of(&["", "turn", "", "land", "pay", "round_end", "enter", "eliminated"]);
        self.scope = Scope::default();
        self.scope
            .players
            .extend((!matches!(event, "" | "round_end") || path.starts_with("roles")).then(|| "player".to_owned()));
        let on = if event.is_empty() { String::new() } else { format!("on = '{event}'\n") };
        let when = self.fill_one_of(&["round > 2 and %b", "%p.cash > 9", "turns == 17", "%p.square == 5 and %b"], 3);
        self.scope.may_draw = true;
        let winners = self.fill_one_of(&["", "winners = \"%p\"\n", "winners = \"%P\"\n"], 3);
        format!("[{path}.{}]\n{on}when = \"{when}\"\n{winners}", self.new_name())
    }

    fn game(&mut self) -> String {
        let mut game = self.declarations();
        let moves = if self.is_graph {
            "player.square = random(neighbours(player.square)); land(player)"
        } else {
            "walk(player, roll(die))"
        };
        let _ = writeln!(game, "[rules.move]\non = 'turn'\ndo = '{moves}'");
        for tile in ["a", "b", "c"] {
            let _ = writeln!(
                game,
                "[tiles.{tile}]\nat = {}",
                self.one_of(&["[2, 5]", "4", "[1, 3]", "2", "'random(1..5)'"])
            );
            for _ in 0..self.below(4).div_ceil(2) {
                let event = self.one_of(&["land", "land", "enter", "land", "enter", "turn", "round_end"]);
                let effects = if matches!(event, "land" | "enter") { TILE_EFFECTS } else { &["%d"] };
                game += &self.rule(&format!("tiles.{tile}.rules"), event, effects);
            }
        }
        #[rustfmt::skip]
        let events = [
            "turn", "turn", "pay", "pay", "ask", "ask", "setup", "round_start", "round_end", "land", "enter", "eliminated",
            "missed_turn", "player.fuse", "game.clock", "dusk", "vote", "first_words", "end",
        ];
        for _ in 0..self.below(7) {
            let (path, event) = (
                self.one_of(&["rules", "rules", "rules", "roles.seer.rules", "camps.good.rules"]),
                self.one_of(&events),
            );
            game += &self.rule(path, event, &["%d"]);
        }
        if !self.is_released && self.below(3) == 0 {
            let event = self.one_of(&["dice.die", "dice.die", "dice.pack"]);
            game += &self.rule("rules", event, &["%d"]);
        }
        for _ in 0..self.below(3) {
            let path = self.one_of(&["endings", "endings", "roles.seer.endings", "camps.bad.endings"]);
            game += &self.ending(path);
        }
        let last =
            ["on = 'round_end'\nwhen = 'round >= 12'", "when = 'round == 9'", "on = 'turn'\nwhen = 'turns >= 20'"];
        let _ = writeln!(game, "[endings.last]\n{}\nwinners = 'living'", self.one_of(&last));
        game + "[output.lines]\nall = { for = 'p in players', text = '{p} {p.square} {p.cash} {p.hand} {p.role}' }\n\
            pot = '{game.pot} {game.pile} {result} {winners}'\n"
    }

    fn components(&mut self) -> String {
        let some = "[choices.which]\noptions = 'pieces'\n[choices.some]\noptions = 'subsets(player.hand[1..min(3, count(player.hand))])'\n";
        let few = "[choices.few]\noptions = 'player.cards'\nseveral = '1..2'\n\
            [choices.offer]\noptions = '1..player.cash % 4'\npass = 'no'\nprefer = 'option - 1'\n\
            [choices.pairs]\noptions = 'n in player.hand: { n = n % 3, l = [n] }'\nseveral = '0..2'\n";
        let held = ", rules.held = { on = 'dusk', in = 'player.cards', do = 'player.cash += 1' }";
        let shown = ", rules.shown = { on = 'show', for = 'p in living', do = 'p.cash -= 1' }";
        let [few, held, shown] = if self.is_released { [""; 3] } else { [few, held, shown] };
        let deck = if self.is_released || self.below(2) == 0 {
            format!(
                "cards = {{ ace = {{ worth = 11 }}, two = {{ worth = 2, copies = 5{held} }}, joker = {{ copies = 1{shown} }} }}"
            )
        } else {
            let rows = ["Name,Worth,Copies", "Ace,11", "two,2,3 + players", "", "Joker,,1"];
            let separator = self.one_of(&[",", ";", "\t"]);
            let sheet = String::from_iter(rows.map(|row| format!("#|{}\n", row.replace(',', separator))));
            format!("from = 'deck.csv'\n{sheet}cards = {{ two = {{{}}}, joker = {{{}}} }}", &held[1..], &shown[1..])
        };
        format!(
            "[pieces]\nman = {{ each = 3, start = [2, 2] }}\nking.each = 0\n\
             [packs.deck]\ncopies = 2\n{deck}\n\
             [rules.restock]\non = 'out_of_cards'\nwhen = 'round < 9'\ndo = 'game.stock = shuffled(deck)'\n\
             [enums.grade]\nlow = {{ worth = 1 }}\nhigh = {{ worth = 9 }}\n\
             [rules.hand_over]\non = 'hand_over'\nwhen = 'count(items) in 1..3'\npick = 'row in game.rows'\n\
             do = 'game.pot += take(items) % 5; hand_over(next(player), items); add(player.hand, count(items) + count(row))'\n\
             [rules.on_either]\non = ['missed_turn', 'eliminated']\ndo = '{}'\n\
             [endings.again]\non = ['turn', 'dusk']\nrepeated = '[game.pot % 3, count(living)]'\ntimes = {}\n{}{}",
            self.one_of(&["game.pot += 1", "reverse_order()", "if round < 3 { revive(player) }"]),
            self.one_of(&[50, 12]),
            [few, some].concat().repeat(self.has_choices.into()),
            self.one_of(&["", "prefer = 'sum(option) % 3'\n"]).repeat(self.has_choices.into()),
        )
    }

    /// The release shows a sealed answer through a copy of it, and random rules make such copies.
    fn is_sealed(&mut self) -> bool {
        self.below(2) == 0 && !self.is_released
    }

    /// They use nothing that depends on the board, and nothing that a choice may not see.
    fn choices(&mut self) -> String {
        let dares = ["", "usual = 'player.cash > 3'", "usual = 'chance(1, 3)'", "prefer = 'option == player.flag'"];
        let bids = ["1..most", "[1, 2, 2, player.cash]", "n in prices if n > most", "0..player.cash % 4"];
        let ways = ["", "usual = 1", "prefer = 'option % 2'", "prefer = 'random(1..3) + game.pot'"];
        format!(
            "[choices.dare]\n{}\nsealed = {}\n\
            [choices.bid]\ntakes = 'player, most: int'\noptions = '{}'\n{}\nsealed = {}\n\
            [choices.aim]\noptions = 'living'\n{}\n\
            [strategies.bold]\nparams.nerve = 2\nchoices.dare = 'next(player).cash > nerve'\nchoices.bid.prefer = 'option'\n\
            [rules.by_itself]\non = 'turn'\nask = 'Whom?'\npass = 'none'\nwhen = 'chance(1, 4)'\npick = 'p in living'\n\
            allowed = 'p in living if p.cash > 2'\ndo = 'p.cash -= bid(player, 3)'\n",
            self.one_of(&dares),
            self.is_sealed(),
            self.one_of(&bids),
            self.one_of(&ways),
            self.is_sealed(),
            self.one_of(&["", "prefer = 'option.cash'"]),
        )
    }

    fn declarations(&mut self) -> String {
        let asks = if self.has_choices { ", ask = 'What?', pass = 'nothing'" } else { "" };
        let (mut cards, mut plan) = ("'deck[1..2]'", String::new());
        if !self.is_released {
            let sight =
                ["seen_by = 'player'", "secret = true", "seen_by = 'player.camp.living'", "seen_by = 'next(player)'"];
            let is_open = self.below(2) == 0;
            plan = if is_open {
                ", plan = 1".to_owned()
            } else {
                format!(", plan = {{ value = 1, {} }}", self.one_of(&sight))
            };
            if !is_open {
                cards = "{ value = 'deck[1..2]', secret = true }";
            }
        }
        self.is_graph = self.below(6) == 5;
        let start = if self.below(8) == 7 { "'nowhere'" } else { "2" };
        self.is_grid = !self.is_graph && self.below(4) == 3;
        let is_hexagon = self.is_grid && !self.is_released && self.below(4) == 3;
        let board = match self.is_graph {
            false if is_hexagon => "shape = 'hex', side = 2, routes = 'a1-b1 c2-a2 b3-c3'".to_owned(),
false if self.is_grid => format!(
                "shape = '{}', rows = 3, columns = 4, routes = ['a3-d3 d2-a2 a1-d1', 'a1-a3 b3-b1 c1-c3 d3-d1'], {}",
                self.words(&["grid", "grid", "hex"]), self.one_of(&TRACKS[1..])
            ),
            true => "maps.m = { squares = ['A', 'B', 'C', 'D', 'E'], paths = { road = ['A B C D'], pipe = ['E A', 'B D'] } }".to_owned(),
            false => format!("squares = {}, numbered_from = {}, {}", 6 + self.below(30), self.below(2), self.one_of(TRACKS)),
        };
        format!(
            "params = {{ players = {}, size = {}, is_on = {}, prices = [2, 7, 1], links = [{{ from = 1, to = 4 }}] }}\n\
            functions = {{ twice = {{ of = 'n: int', is = 'n * 2' }}, all_read = 'is_on and size > count(prices) + count(links)' }}\n\
            board = {{ {board}, tile = 'c', start = {start} }}\n\
            state.piece.age = 0\nstate.camp.fame = 2\n\
            dice.face = {{ type = 'grade', faces = {{ low = 2, high = 1 }} }}\n\
            dice.fixed = {{ sides = 4, script = [1, 4, 2], repeat = true }}\n\
            dice.die = {{ {} }}\n\
            dice.pack = {{ sides = 5, deck = true, count = {} }}\n\
            dice.chit = {{ faces = {{ go = 1, jail = 1, blank = 2 }}, deck = {} }}\n\
            state.game = {{ pot = 0, pile = '{}', rows = [[1], [2, 3]], note = '{{ n = 1, l = [2], z = 3 }}', \
            notes = [{{ n = 1, l = [2], z = 3 }}], stock = 'shuffled(deck)' }}\n\
            state.player = {{ cash = '{}', flag = false, hand = [4, 2], cards = {cards}{plan} }}\n\
            state.square = {{ owner = '{}', level = 0, link = 'board[1 + square.number % 4]' }}\n\
            state.pair.trust = {}\n\
            timers = {{ game.clock = {}, player.fuse = {} }}\n\
            events = {{ pay = 'player, amount: int', ask = {{ takes = 'player', choose = true{asks} }}, show = 'player, card', \
             hand_over = 'player, items: list of int' }}\n\
            phases = {{ first_words = {{ once = true, for = 'player in living' }}, dusk = {{ when = 'round % 2 == 0' }}, \
            vote = {{ for = '{}', choose = true{asks}{} }}, turn = {{ when = '{}' }} }}\n\
            [camps.good]\n[camps.bad]\nseats = {}\n[roles.plain]\ncamp = 'good'\n[roles.seer]\ncamp = 'good'\nstate.cash = 6\n",
            self.one_of(&[2, 3, 4, 1, 9]),
            self.below(9),
            self.below(2) == 0,
            self.one_of(DICE),
            1 + self.below(3) / 2,
            self.below(2) == 0,
            self.one_of(&["1..40", "shuffled(1..12)"]),
            self.one_of(&["3", "player.seat", "random(1..6)"]),
            self.one_of(&["players[1]", "players[1]", "nobody"]),
            self.one_of(&["0", "'other.seat'"]),
            self.below(3),
            self.below(3),
            self.one_of(&["player in living", "player in living if player.cash > 3"]),
            self.words(&[
                "",
                "",
                ", first = 'last(players)'",
                ", until = 'game.pot % 2 == 0 or round > 2', when = 'chance(1, 3)'"
            ]),
            self.one_of(&["true", "player.cash > -3"]),
            self.below(2),
        )
    }
}
